"""Following where an agent works: the files it touches, and the worktree it is in."""

import os
from collections.abc import Iterable, Sequence
from typing import Optional

from context_refresh.config.project import find_project, is_in_another_repository
from context_refresh.core.deeds import Deed
from context_refresh.core.facts import Catalog, Paths
from context_refresh.core.ledger import Ledger
from context_refresh.disk import bare, pathnames, spelling
from context_refresh.events import AfterTools, BeforeTool, Event
from context_refresh.model import FILE_EDITS, Project, ToolCall
from context_refresh.parsers.fields import text_at

MOST_PATHS = 100
MOST_SUBFOLDERS = 200
_LONGEST_PATH = 1000
_PRODUCTS = ("node", "next", "nuxt", "vue", "react", "express", "nest", "three", "d3", "chart")


def folder_for(event: Event, ledger: Ledger) -> str:
    """Return the folder that decides the agent's project.

    A `cd` changes nothing, but entering or leaving a worktree of the project does.
    """
    agent, cwd = ledger.agent(event), event.origin.cwd
    folder = agent.folder or ledger.main.folder or pathnames.absolute(event.origin.folder or ".")
    if cwd in ("", agent.cwd or folder):
        return folder
    current, there = find_project(folder), find_project(cwd)
    if there.repository != current.repository or there.root == current.root:
        return folder
    first = next(iter(ledger.folders), folder)
    return first if find_project(first).root == there.root else there.root


class Locator:
    """Turns what an event names into paths that are relative to the project."""

    def __init__(self, project: Project, cwd: str, earlier_cwd: str) -> None:
        self.project = project
        self.cwd = pathnames.absolute(cwd or earlier_cwd or project.root)
        self.earlier_cwd = earlier_cwd or self.cwd

    def paths_of(self, event: Event, text: str, guards_edits: bool) -> Paths:
        here = self._relative(self.cwd) or ""
        if isinstance(event, BeforeTool):
            changed = self._changed_by(event.call) if guards_edits else []
            return Paths(here, self._touched_by([event.call]), changed)
        calls = [c for c in event.calls if not c.failed] if isinstance(event, AfterTools) else []
        seen = self._touched_by(call for call in calls if call.loads_instructions)
        has_edited = any(map(self._edits_repository, calls))
        return Paths(here, self._touched_by(calls), (), seen, self._named_in(text), has_edited)

    def deed_of(self, call: ToolCall) -> Deed:
        paths = zip(call.paths[:MOST_PATHS], self._files_of(call))
        files = {written: file for written, path in paths for file in self._in_project([path])}
        return Deed(call, files, self._is_in_project)

    def _is_in_project(self, folder: str) -> bool:
        inside = self._relative(pathnames.from_home(f"{folder or '.'}/", self.cwd))
        return inside is not None and not is_in_another_repository(inside, self.project.root)

    def _edits_repository(self, call: ToolCall) -> bool:
        if call.name not in FILE_EDITS:
            return False
        files = self._files_of(call)[:MOST_PATHS]
        return not files or bool(self._in_project(files)) or self._is_in_a_worktree(files[0])

    def _is_in_a_worktree(self, file: str) -> bool:
        folder = pathnames.parent(pathnames.absolute(file, self.cwd))
        if "\0" in folder or len(folder) >= _LONGEST_PATH or self._is_on_another_server(folder):
            return False
        return find_project(folder).repository == self.project.repository

    def _touched_by(self, calls: Iterable[ToolCall]) -> list[str]:
        paths: list[str] = []
        for call in calls:
            paths += self._files_of(call)
            if call.name == "Bash":
                paths += self._in_command(call)
        return self._in_project(paths)

    def _changed_by(self, call: ToolCall) -> list[str]:
        if call.name != "Bash":
            return self._in_project(self._files_of(call)) if call.name in FILE_EDITS else []
        from context_refresh.parsers import shell

        command = text_at(call.input, "command")
        return self._in_project(shell.changed_paths(command, call.is_powershell))

    def _files_of(self, call: ToolCall) -> list[str]:
        """A path from outside that is a whole argument is followed, as the door follows it."""
        return [
            pathnames.resolve(path)
            if bare.is_local_path(path)
            and path in call.input.values()
            and self._relative(pathnames.absolute(path)) is None
            else path
            for path in call.paths
        ]

    def _in_command(self, call: ToolCall) -> list[str]:
        from context_refresh.parsers import shell

        paths = []
        for word in shell.paths(text_at(call.input, "command"), call.is_powershell):
            # The event's folder is the one after the command ran, so its own `cd` may count twice.
            places = [pathnames.absolute(word, folder) for folder in (self.earlier_cwd, self.cwd)]
            if self._is_on_another_server(places[0]):
                continue
            path = next(filter(os.path.lexists, places), places[0])
            if "." in word[1:] or "/" in word or os.path.isfile(path):
                paths.append(path)
        return paths

    def _named_in(self, text: str) -> list[str]:
        """Return the words of a prompt that look like paths."""
        paths = []
        for word in text[:20_000].split():
            word = word.replace("\\", "/") if pathnames.WINDOWS else word
            word = word.lstrip("\"'`(@[<").rstrip("\"'`),.;:!?]>")
            drive = word[:2] if word[1:2] == ":" else ""
            word = drive + word[len(drive) :].partition(":")[0]  # app.py:12
            is_named_file = word.endswith("file") and word.istitle()
            is_path = "/" in word[1:] or "." in word[:-1] or is_named_file
            lowered = word.lower()
            is_prose = lowered in ("e.g", "i.e") or lowered.removesuffix(".js") in _PRODUCTS
            if is_path and len(word) < 500 and not is_prose:
                paths.append(word.replace("\\", "/"))
        return self._in_project(paths)

    def _in_project(self, paths: Sequence[str]) -> list[str]:
        project = self.project
        found = (
            self._relative(pathnames.absolute(path, self.cwd))
            for path in list(dict.fromkeys(paths))[:MOST_PATHS]
            if "\0" not in path and len(path) < _LONGEST_PATH
        )
        return [spelling.loosen(path, project.root, project.ignores_case) for path in found if path]

    def _relative(self, path: str) -> Optional[str]:
        """A link from outside counts if it leads to the project's top or to the agent's folder.

        In a command, one that leads deeper would hide the path's words from the door.
        """
        root = self.project.root
        if "\0" in path or self._is_on_another_server(path):
            return None
        if (relative := spelling.within(path, root)) is not None:
            return relative
        for step in pathnames.upward(path):
            inside = spelling.within(pathnames.resolve(step), root)
            if inside == "" or (inside and step == self.cwd):
                return f"{inside}/{pathnames.within(path, step)}".strip("/")
        return None

    def _is_on_another_server(self, path: str) -> bool:
        """Windows would go to the network to look up `//any/word`, and the hook would wait."""
        top = pathnames.top_of(path)
        return top.startswith("//") and top.lower() != pathnames.top_of(self.project.root).lower()


def known_folders(catalog: Catalog) -> set[str]:
    """Return the folders whose rules are in the catalog already, relative to the project."""
    project = catalog.project
    steps = (pathnames.within(step, project.root) for step in pathnames.upward(project.start))
    return {"", ".claude", *catalog.subfolders, *filter(None, steps)}


def new_subfolders(catalog: Catalog, paths: Iterable[str]) -> list[str]:
    """Return the folders above these paths that have rules of their own, yet unread."""
    root, known = catalog.project.root.removesuffix("/"), known_folders(catalog)
    folders = {step[1:] for path in paths for step in pathnames.upward(f"/{path}")[1:]}
    marked = {
        pathnames.within(spelling.as_stored(f"{root}/{folder}"), root) or ""
        for folder in folders - known
        if "node_modules" not in folder
        if any(os.path.lexists(f"{root}/{folder}/{name}") for name in catalog.markers)
    }
    return sorted(marked - known) if len(catalog.subfolders) < MOST_SUBFOLDERS else []
