"""Following where an agent works: the files it touches, and the worktree it is in."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence

from context_refresh.disk import pathnames, spelling
from context_refresh.engine.scene import Scene
from context_refresh.model import Project, ToolCall
from context_refresh.parsers.fields import text_at

MOST_PATHS = 100
_MOST_SUBFOLDERS = 200
_PRODUCTS = ("node", "next", "nuxt", "vue", "react", "express", "nest", "three", "d3", "chart")


def follow_worktree(scene: Scene) -> None:
    """A `cd` changes nothing, but entering or leaving a worktree of the project does."""
    from context_refresh.config.project import find_project

    current, there = scene.catalog.project, find_project(scene.event.cwd)
    if there.checkout == current.checkout and there.root != current.root:
        first = scene.ledger.folders[0]
        scene.agent.folder = first if find_project(first).root == there.root else there.root
        scene.open_catalog()


def touched_by(scene: Scene, calls: Iterable[ToolCall]) -> list[str]:
    """Return the project's files that the calls name, relative to it."""
    paths: list[str] = []
    for call in calls:
        paths += call.paths
        if call.name == "Bash":
            paths += _in_command(scene, call)
    return _in_project(scene, paths)


def changed_by(scene: Scene, call: ToolCall) -> list[str]:
    """Return the project's files that the call would write, move or delete."""
    if call.name != "Bash":
        return _in_project(scene, call.paths) if call.name in ("Edit", "Write") else []
    from context_refresh.parsers import shell

    command = text_at(call.input, "command")
    return _in_project(scene, shell.changed_paths(command, call.is_powershell))


def _in_command(scene: Scene, call: ToolCall) -> list[str]:
    from context_refresh.parsers import shell

    # The event's folder is the one after the command ran, so its own `cd` may count twice.
    folders = [scene.agent.cwd or scene.event.cwd, scene.event.cwd]
    paths = []
    for word in shell.paths(text_at(call.input, "command"), call.is_powershell):
        candidates = [pathnames.absolute(word, folder) for folder in folders]
        if _is_on_another_server(candidates[0], scene.catalog.project):
            continue
        path = next(filter(os.path.lexists, candidates), candidates[0])
        if "." in word[1:] or "/" in word or os.path.isfile(path):
            paths.append(path)
    return paths


def named_in(scene: Scene, text: str) -> list[str]:
    """Return the words of a prompt that look like paths, relative to the project."""
    if pathnames.WINDOWS:
        text = text.replace("\\", "/")
    if "/" not in text and "." not in text.rstrip(".") and "file" not in text:
        return []
    paths = []
    for word in text[:20_000].split():
        word = word.lstrip("\"'`(@[<").rstrip("\"'`),.;:!?]>")
        drive = word[:2] if word[1:2] == ":" else ""
        word = drive + word[len(drive) :].partition(":")[0]  # app.py:12
        is_path = "/" in word[1:] or "." in word[:-1] or (word.endswith("file") and word.istitle())
        is_prose = word.lower() in ("e.g", "i.e") or word.lower().removesuffix(".js") in _PRODUCTS
        if is_path and len(word) < 500 and not is_prose:
            paths.append(word.replace("\\", "/"))
    return _in_project(scene, paths)


def _in_project(scene: Scene, paths: Sequence[str]) -> list[str]:
    project = scene.catalog.project
    found = []
    for path in list(dict.fromkeys(paths))[:MOST_PATHS]:
        if "\0" not in path and len(path) < 1000:
            found.append(
                _relative(pathnames.absolute(path, scene.event.cwd or project.root), project)
            )
    return [spelling.loosen(path, project.root, project.ignores_case) for path in found if path]


def _relative(path: str, project: Project) -> str | None:
    if _is_on_another_server(path, project):
        return None
    root = project.root
    return spelling.within(path, root) or spelling.within(pathnames.resolve(path), root)


def _is_on_another_server(path: str, project: Project) -> bool:
    """Windows would go to the network to look up `//any/word`, and the hook would wait."""
    top = pathnames.top_of(path)
    return top.startswith("//") and top.lower() != pathnames.top_of(project.root).lower()


def discover_subfolders(scene: Scene, paths: Iterable[str]) -> None:
    """Scan again if a touched file lies under a folder with rules of its own."""
    project, known = scene.catalog.project, scene.ledger.subfolders
    root = project.root.removesuffix("/")
    folders = {step[1:] for path in paths for step in pathnames.upward(f"/{path}")[1:]}

    def is_new(folder: str) -> bool:
        is_skipped = folder in ("", ".claude", *known) or "node_modules" in folder
        return not is_skipped and pathnames.within(project.start, f"{root}/{folder}") is None

    marked = {
        pathnames.within(spelling.as_stored(f"{root}/{folder}"), root) or ""
        for folder in filter(is_new, folders)
        if any(os.path.lexists(f"{root}/{folder}/{name}") for name in scene.catalog.markers)
    }
    found = sorted(filter(is_new, marked))
    if found and len(known) < _MOST_SUBFOLDERS:
        known += found
        scene.scan()
