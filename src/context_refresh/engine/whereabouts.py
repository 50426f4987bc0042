"""Following where an agent works: the files it touches, and the worktree it is in."""

from __future__ import annotations

from context_refresh.base import system
from context_refresh.base.fastjson import text_at

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

    from context_refresh.engine.scene import Scene
    from context_refresh.model import ToolCall

MOST_PATHS = 100
_MOST_SUBFOLDERS = 200
_PRODUCTS = ("node", "next", "nuxt", "vue", "react", "express", "nest", "three", "d3", "chart")


def follow_worktree(scene: Scene) -> None:
    """A `cd` changes nothing, but entering or leaving a worktree of the project does."""
    from context_refresh.sources.project import find_project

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


def _in_command(scene: Scene, call: ToolCall) -> list[str]:
    from context_refresh.base import shell

    # The event's folder is the one after the command ran, so its own `cd` may count twice.
    folders = [scene.agent.cwd or scene.event.cwd, scene.event.cwd]
    paths = []
    for word in shell.paths(text_at(call.input, "command"), call.is_powershell):
        candidates = [system.absolute(word, folder) for folder in folders]
        path = next(filter(system.exists, candidates), candidates[0])
        if "." in word[1:] or "/" in word or system.is_file(path):
            paths.append(path)
    return paths


def named_in(scene: Scene, text: str) -> list[str]:
    """Return the words of a prompt that look like paths, relative to the project."""
    if "/" not in text and "." not in text.rstrip(".") and "file" not in text:
        return []
    paths = []
    for word in text[:20_000].split():
        word = word.lstrip("\"'`(@[<").rstrip("\"'`),.;:!?]>")
        word = word if word[1:2] == ":" else word.partition(":")[0]  # app.py:12
        is_path = "/" in word[1:] or "." in word[:-1] or (word.endswith("file") and word.istitle())
        is_prose = word.lower() in ("e.g", "i.e") or word.lower().removesuffix(".js") in _PRODUCTS
        if is_path and len(word) < 500 and not is_prose:
            paths.append(word)
    return _in_project(scene, paths)


def _in_project(scene: Scene, paths: Sequence[str]) -> list[str]:
    root = scene.catalog.project.root
    found = []
    for path in list(dict.fromkeys(paths))[:MOST_PATHS]:
        if "\0" not in path and len(path) < 1000:
            absolute = system.absolute(path, scene.event.cwd or root)
            found.append(
                system.within(absolute, root) or system.within(system.resolve(absolute), root)
            )
    return [path for path in found if path]


def discover_subfolders(scene: Scene, paths: Iterable[str]) -> None:
    """Scan again if a touched file lies under a folder with rules of its own."""
    project, known = scene.catalog.project, scene.ledger.subfolders
    folders = {step[1:] for path in paths for step in system.upward(f"/{path}")[1:]}
    found = [
        folder
        for folder in sorted(folders)
        if folder not in known and folder != ".claude" and "node_modules" not in folder
        if system.within(project.start, f"{project.root}/{folder}") is None
        if any(system.exists(f"{project.root}/{folder}/{name}") for name in scene.catalog.markers)
    ]
    if found and len(known) < _MOST_SUBFOLDERS:
        known += found
        scene.scan()
