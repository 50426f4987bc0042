"""Gathering the rule files of every tier."""

from __future__ import annotations

from collections.abc import Sequence

from context_refresh.config.load import shown_path
from context_refresh.core.ledger import Loaded
from context_refresh.disk.reader import MAX_WALKED
from context_refresh.model import Item, Problem
from context_refresh.sources.protocol import Site
from context_refresh.sources.rules import formats, host_list, other_tools
from context_refresh.sources.rules.attribution import yield_attribution
from context_refresh.sources.rules.context_folders import add_context_folders
from context_refresh.sources.rules.files import Rules
from context_refresh.sources.rules.native import Native
from context_refresh.sources.rules.tiers import NATIVE


def add_all_tiers(rules: Rules, site: Site, loaded: Loaded, subfolders: Sequence[str]) -> list[str]:
    """Fill `rules`, and return the names that give a subfolder rules of its own."""
    settings, traits = rules.settings, site.host.traits()
    markers: list[str] = []
    rules.keeps_comments = traits.keeps_comments
    add_context_folders(rules)
    if settings.native or settings.user_native:
        native = Native(rules, traits, loaded.absent)
        native.add_users()
        if settings.native:
            native.add_projects(subfolders)
            markers += native.markers
        host_list.judge_unlisted(native, loaded, site)
    native_formats = traits.rule_formats if settings.native else ()
    if settings.include or native_formats:
        for name in native_formats:
            formats.add_format(rules, NATIVE, name, subfolders)
        formats.add_included(rules, subfolders)
        markers += other_tools.markers_of([*native_formats, *settings.include])
    host_list.add_listed(rules, loaded, site)

    for folder in rules.reader.cut_short:
        message = f"holds more than {MAX_WALKED:,} entries, so the rest are not looked at"
        problem = Problem(shown_path(folder, rules.project), message, "name a smaller folder")
        rules.problems.append(problem)
    yield_attribution(rules, traits)
    rules.items.sort(key=lambda item: item.tier.place)
    _mark_copies(rules.items)
    return markers


def _mark_copies(items: list[Item]) -> None:
    """Of equal texts with one scope, keep the one that the host loads, or else the first."""
    first: dict[tuple[object, ...], Item] = {}
    for item in sorted(items, key=lambda item: item.tier is not NATIVE):
        if item.error:
            continue
        scope = (item.globs, item.topics, item.before, item.watch, item.agents)
        original = first.setdefault((item.text.strip(), item.activation, *map(tuple, scope)), item)
        if original is not item:
            item.same_as, item.note = original.name, f"the same text as {original.path}"
            if item.users_own:
                original.users_own = True
