"""Bringing knowledge packs and contracts into an event."""

from __future__ import annotations

from context_refresh.config.load import load_settings
from context_refresh.config.settings import Settings
from context_refresh.disk.reader import Reader
from context_refresh.engine.scene import Scene
from context_refresh.model import Due, Item, Problem, Project
from context_refresh.sources.knowledge.library import Library
from context_refresh.state import Catalog
from context_refresh.store.archive import cache_folder

# An event that loads knowledge also scans twice, and one library serves all three.
_opened: dict[tuple[Scene, str], Library] = {}


def add_to_catalog(
    scene: Scene, catalog: Catalog, settings: Settings, reader: Reader
) -> list[Problem]:
    library = _library(scene, catalog.project, settings, reader.apart())
    items = library.survey(scene.ledger.knowledge)
    if not scene.event.session:  # a command's report, with no subagents to tell apart
        items = list({item.name: item for item in items}.values())
    catalog.items += items
    reader.watched.update(library.space.reader.watched)
    catalog.has_knowledge, catalog.knowledge_cues = True, library.cues()
    return library.problems


def for_task(scene: Scene, task: str) -> list[Due]:
    library = _open(scene)
    names = _offer(scene, library, library.for_task(task, scene.agent.versions_in_view()))
    return [Due("scope_change", "knowledge for this task", names)] if names else []


def for_request(scene: Scene, arguments: str) -> list[str]:
    library = _open(scene)
    return _offer(scene, library, library.for_request(arguments, scene.agent.versions_in_view()))


def for_agent(scene: Scene, task: str) -> list[str]:
    """Return the agent's contract, and what its task calls for beyond that."""
    library, held = _open(scene), scene.agent.versions_in_view()
    # What a compaction took comes back, so the report counts it as loaded.
    lost = library.present(name for name in scene.agent.held if name not in held)
    held.update((item.name, item.version) for item in lost)
    items = lost + library.for_agent(scene.agent.type, task, held) if scene.agent.type else lost
    if task:
        items += library.for_task(task, {**held, **{item.name: item.version for item in items}})
    return _offer(scene, library, items)


def _open(scene: Scene) -> Library:
    project = scene.catalog.project
    reader = Reader([project.root, project.checkout])
    return _library(scene, project, load_settings(project, reader).settings, reader)


def _library(scene: Scene, project: Project, settings: Settings, reader: Reader) -> Library:
    if (scene, project.root) not in _opened:
        cache = cache_folder(project.root) if scene.conversation.folder else ""
        _opened.clear()
        _opened[scene, project.root] = Library(project, settings, reader, cache)
    return _opened[scene, project.root]


def _offer(scene: Scene, library: Library, items: list[Item]) -> list[str]:
    scene.warn(library.problems)
    return scene.offer(items)
