"""Scanning every source into a catalog."""

from __future__ import annotations

from context_refresh import __version__
from context_refresh.config.load import load_settings, shown_path
from context_refresh.config.project import find_project, read_branch
from context_refresh.config.settings import Settings
from context_refresh.disk.reader import Reader
from context_refresh.engine.scene import Scene
from context_refresh.model import Problem
from context_refresh.render.pack import largest_budget, most_parts
from context_refresh.schedule.changes import BRIEF
from context_refresh.sources.knowledge.locate import has_knowledge
from context_refresh.sources.memory.brief import BRIEF_TOKENS
from context_refresh.sources.rules.files import Rules
from context_refresh.sources.rules.scan import add_all_tiers
from context_refresh.state import Catalog


def scan(scene: Scene) -> Catalog:
    project = find_project(scene.agent.folder)
    reader = Reader([project.root, project.checkout])
    loaded = load_settings(project, reader)
    settings = loaded.settings
    vars(settings).update(scene.overrides)
    catalog = Catalog(
        project=project,
        settings=vars(settings),
        items=[],
        watched=reader.watched,
        release=__version__,
        is_partial=loaded.is_partial,
        most_parts=1,
    )
    if not settings.enabled:
        return catalog

    if project.head:
        reader.exists(project.head)
        catalog.branch = read_branch(project)
    rules = Rules(project, settings, reader)
    catalog.markers = add_all_tiers(rules, scene.traits, scene.ledger.subfolders)
    catalog.items = rules.items
    problems = loaded.problems + rules.problems
    most = largest_budget(scene.host.traits())
    if settings.budget > most and (origins := loaded.origins.get("budget")):
        message = f"context.budget is more than this host can carry, so {most:,} is used"
        problems.append(Problem(origins[-1][0], message, f"set it to {most} or less"))

    if has_knowledge(project, settings, reader):
        from context_refresh.engine import knowledge

        problems += knowledge.add_to_catalog(scene, catalog, settings, reader)
    if settings.memory_enabled:
        from context_refresh.engine import remember

        problems += remember.add_to_catalog(scene, catalog, settings, reader)
    for path in reader.not_unicode:
        message = "not Unicode text, so some of its letters are replaced"
        problems.append(Problem(shown_path(path, project), message, "save it as UTF-8"))
    catalog.problems = problems
    catalog.most_parts = 0 if catalog.has_knowledge else _most_parts(scene, catalog, settings)
    return catalog


def _most_parts(scene: Scene, catalog: Catalog, settings: Settings) -> int:
    """The brief may be written at the very prompt that sends it, so it counts at its largest."""
    items = [item for item in catalog.items if not item.same_as and item.name != BRIEF]
    spare = BRIEF_TOKENS if settings.memory_enabled else 0
    return most_parts(items, settings, scene.traits, spare)
