"""The commands that a line of a POSIX shell or PowerShell runs, and the patterns that they match.

The door loads this for a command that a check may wait for, so it imports little. PowerShell's
reader needs `re`, and is imported only for a command that is PowerShell's.
"""

from __future__ import annotations

from context_refresh.parsers.runners import (
    layers,
    may_run,
    program_in,
    skip_options,
    unwrapped,
)
from context_refresh.parsers.shell_syntax import Command, parse
from context_refresh.parsers.wildcards import wildcard

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

    Parser = Callable[[str, tuple[int, ...]], list[Command]]

_MAX_COMMANDS = 200  # that a pattern is tried on
_MAX_COMPARED = 2000  # characters of each
_MAX_SHELLS_IN_SHELLS = 4
_MAX_INNER_TEXT = 50_000  # each inner shell has its own limit of steps, so past this none is read
_SHELLS = ("sh", "bash", "zsh", "dash", "ksh")
_WINDOWS_SHELLS = ("pwsh", "powershell", "cmd")
GIT_OPTIONS = "-C -c --git-dir --work-tree --namespace --config-env"


class Step:
    """One command of a line, in each form that a pattern may match."""

    def __init__(self, command: Command) -> None:
        self.text = command.text  # as written; "" if that is not known
        self._as_written: list[str] = []
        self._with_lower_program: list[str] = []
        self._all_lower: list[str] = []
        self._innermost: list[str] = []
        for words in layers(command.wrapped):
            self._innermost = words
            layer = Command(command.scope, command.is_powershell)
            layer.words = words
            if as_run := _as_run(layer):
                self._note(layer, " ".join(["", *as_run[1:]])[:_MAX_COMPARED])

    def _note(self, command: Command, arguments: str) -> None:
        if not command.is_powershell:
            self._as_written.append(program_of(command) + arguments)
            return
        from context_refresh.parsers import powershell

        lines = [name + arguments for name in powershell.names_of(command.words[0])]
        if powershell.is_cmdlet(command.words[0]):
            self._all_lower += [line.lower() for line in lines]
        else:  # `git branch -d` is not `git branch -D`
            self._as_written += lines
            self._with_lower_program += lines

    @property
    def forms(self) -> list[str]:
        return self._as_written + self._all_lower

    @property
    def only_asks_for_help(self) -> bool:
        return "--help" in self._innermost

    def may_run(self, pattern: str) -> bool:
        return may_run(self._innermost, pattern.split())

    def matches(self, pattern: str) -> bool:
        if any(wildcard(pattern, line) for line in self._as_written):
            return True
        program, space, arguments = pattern.partition(" ")
        trials = (
            (program.lower() + space + arguments, self._with_lower_program),
            (pattern.lower(), self._all_lower),
        )
        return any(wildcard(wanted, line) for wanted, lines in trials for line in lines)


class CommandLine:
    """A line that is read once, for any number of patterns."""

    def __init__(self, line: str, is_powershell: bool = False) -> None:
        self._whole = line.strip()[:_MAX_COMPARED]
        self._is_powershell = is_powershell
        self.commands = found = list(read_commands(line, is_powershell))
        self.is_whole = len(found) <= _MAX_COMMANDS and not any(it.is_cut for it in found)
        self.steps = [Step(command) for command in found[:_MAX_COMMANDS]]
        self._all_forms = "\n".join(form for step in self.steps for form in step.forms).lower()

    def places(self, pattern: str, is_lenient: bool = False) -> list[int]:
        """Return the numbers of the steps that match a pattern such as `git commit*`.

        Leniently, so does another spelling of it, such as `docker exec a make -j fmt`.
        """
        if "|" in pattern or ">" in pattern:  # these are gone from the split commands
            fold = str.lower if self._is_powershell else str
            return [0] if self.steps and wildcard(fold(pattern), fold(self._whole)) else []
        if not all(map(self._all_forms.__contains__, pattern.lower().replace("*", " ").split())):
            return []  # as for most patterns
        return [
            number
            for number, step in enumerate(self.steps)
            if step.matches(pattern) or (is_lenient and step.may_run(pattern))
        ]


def commands(line: str, is_powershell: bool = False) -> list[list[str]]:
    """Return each simple command as its unquoted words, starting with the program's bare name."""
    return list(filter(None, map(_as_run, read_commands(line, is_powershell))))


def read_commands(line: str, is_powershell: bool) -> Iterator[Command]:
    parser: Parser = parse
    if is_powershell:
        from context_refresh.parsers import powershell_syntax

        parser = powershell_syntax.parse
    return _unwrapped(line, parser)


def _unwrapped(
    line: str, parser: Parser, scope: tuple[int, ...] = (), shells: int = 0
) -> Iterator[Command]:
    """Yield the commands without their wrappers, and those of `sh -c` in its place."""
    room = _MAX_INNER_TEXT if shells < _MAX_SHELLS_IN_SHELLS else 0
    for number, command in enumerate(parser(line, scope)):
        command.wrapped, command.words = command.words, unwrapped(command.words)
        script = script_of(command) if room > 0 else None
        if script is not None:
            room -= len(script[0])
            if script[1] is parse:  # a rule may be about `iex` or `cmd /c` itself, so those stay
                command.words = []
            yield from _unwrapped(*script, (*command.scope, -number), shells + 1)
        yield command


def script_of(command: Command) -> tuple[str, Parser] | None:
    """Return the text that the command hands to another shell, and that shell's parser."""
    program = program_of(command)
    *_, innermost = [], *layers([program, *command.words[1:]])
    script = _script(innermost)
    if script is not None:
        return script, parse
    if command.words and (command.is_powershell or program.lower() in _WINDOWS_SHELLS):
        from context_refresh.parsers import powershell

        return powershell.script_of(command.words)
    return None


def _as_run(command: Command) -> list[str]:
    program, words = program_of(command), command.words
    if not program or (program in ("for", "select") and not command.is_powershell):
        return []
    arguments = words[skip_options(words, 1, GIT_OPTIONS) if program == "git" else 1 :]
    if command.is_powershell:
        from context_refresh.parsers.powershell_syntax import COMMA

        arguments = [word.replace(COMMA, ",") for word in arguments]
    return [program, *arguments]


def program_of(command: Command) -> str:
    if command.is_powershell and command.words:
        from context_refresh.parsers import powershell

        return powershell.program(command.words[0])
    return program_in(command.words)


def _script(words: list[str]) -> str | None:
    program = program_in(words)
    if program == "eval":
        return " ".join(words[1:])
    if program in _SHELLS:
        index = skip_options(words, 1, "-o -O --rcfile")
        if index < len(words) and any(w[1:].isalpha() and "c" in w for w in words[1:index]):
            return words[index]
    return None
