"""A tool call as tool patterns see it."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cache, cached_property, lru_cache
from typing import TYPE_CHECKING

from context_refresh.model import ToolCall
from context_refresh.parsers.additions import Change, changes_in
from context_refresh.parsers.fields import text_at
from context_refresh.parsers.globs import covers
from context_refresh.parsers.wildcards import wildcard

if TYPE_CHECKING:
    from context_refresh.parsers.command_line import CommandLine

_LONGEST_COMPARED = 2000


class Deed:
    """A command line has a *place* for each of its commands, in order. Any other call has one."""

    def __init__(
        self, call: ToolCall, files: Mapping[str, str], is_in_project: Callable[[str], bool]
    ) -> None:
        """`is_in_project` takes a folder as `cd` would."""
        self.call = call
        self.files = files  # from each path as written to the same in the project, if it is there
        self._names = call.names
        self.line: CommandLine | None = None
        self.elsewhere: Collection[int] = ()  # places that may be outside the project, or idle
        if call.name == "Bash":
            from context_refresh.parsers import command_line, shell

            self.line = command_line.CommandLine(text_at(call.input, "command"), call.is_powershell)
            folders = list(shell.folders(self.line.commands[: len(self.line.steps)]))
            inside = {it for it in set(folders) if it is not None and is_in_project(it)}
            self.elsewhere = {
                place
                for place, (step, folder) in enumerate(zip(self.line.steps, folders))
                if folder not in inside or step.only_asks_for_help
            }

    @cached_property
    def changes(self) -> list[Change]:
        return changes_in(self.call.input)

    @property
    def is_in_this_worktree(self) -> bool:
        """Git's own files, and the host's other worktrees, lie inside the project."""
        files = self.files.values()
        return not (files and all(it.startswith((".git/", ".claude/worktrees/")) for it in files))

    @property
    def is_legible(self) -> bool:
        return self.line is None or self.line.is_whole

    def places(self, patterns: Sequence[str], is_lenient: bool = False) -> Collection[int]:
        """Return the places that match."""
        arguments = _arguments(tuple(patterns), self._names)
        if not arguments:
            return ()
        if self.line:
            return {it for own in arguments for it in self.line.places(own or "*", is_lenient)}
        if "" in arguments:
            return (0,)
        if self.call.paths:
            return (0,) if any(_covers(arguments, it) for it in self.files.values()) else ()
        values = [it[:_LONGEST_COMPARED] for it in self.call.input.values() if isinstance(it, str)]
        return (0,) if any(wildcard(own, it) for own in arguments for it in values) else ()

    def text_at(self, place: int) -> str:
        return self.line.steps[place].text.strip() if self.line else ""

    def matching_files(self, patterns: Sequence[str]) -> list[str]:
        globs = _arguments(tuple(patterns), self._names)
        return [file for file in self.files.values() if _covers(globs, file)]

    def is_of(self, patterns: Sequence[str]) -> bool:
        """Tell whether any of them is for its tool."""
        return bool(_arguments(tuple(patterns), self._names))


class NotedRun(Deed):
    """A command of which the door has kept only the `require` patterns that it matches."""

    def __init__(self, matched: Sequence[str], call_id: str) -> None:
        super().__init__(ToolCall("Bash", {}, call_id), {}, bool)
        self._matched = set(matched)

    def places(self, patterns: Sequence[str], is_lenient: bool = False) -> Collection[int]:
        return (0,) if is_lenient and not self._matched.isdisjoint(patterns) else ()


@lru_cache(maxsize=4096, typed=True)  # a path's type says whether its spelling matters
def _covers(globs: Sequence[str], file: str) -> bool:
    return covers(globs, [file])


@cache
def _arguments(patterns: Sequence[str], names: Sequence[str]) -> Sequence[str]:
    split = (pattern[:-1].partition("(") for pattern in patterns)
    return tuple(
        argument for tool, _, argument in split if any(is_of_tool(tool, name) for name in names)
    )


def is_of_tool(pattern: str, name: str) -> bool:
    """Both are in lower case."""
    return wildcard(pattern, name) or (pattern, name) == ("edit", "write")
