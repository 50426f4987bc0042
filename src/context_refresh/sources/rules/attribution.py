"""The core rule on attribution yields to any word on the matter from the host or the rules."""

from __future__ import annotations

from dataclasses import replace

from context_refresh.model import Activation, Item, Traits
from context_refresh.sources.rules.files import Rules
from context_refresh.sources.rules.host_settings import values_of
from context_refresh.sources.rules.tiers import CORE

_LINE = "attribution:"
_MENTIONS = ("attribution", "co-authored-by", "coauthoredby", "co-authored by")


def yield_attribution(rules: Rules, traits: Traits) -> None:
    for place, item in enumerate(rules.items):
        if item.tier is CORE and f"\n{_LINE}" in item.text and _is_settled(rules, traits):
            lines = (line for line in item.text.split("\n") if not line.startswith(_LINE))
            rules.items[place] = replace(item, text="\n".join(lines))


def _is_settled(rules: Rules, traits: Traits) -> bool:
    folders = (rules.project.start, rules.project.root)
    is_set = any(
        list(values_of(key, traits, folders, rules.reader)) for key in traits.attribution_keys
    )
    return is_set or any(map(_mentions_it, rules.items))


def _mentions_it(item: Item) -> bool:
    if item.tier is CORE or item.activation is Activation.MANUAL:
        return False
    return any(map(item.text.lower().__contains__, _MENTIONS))
