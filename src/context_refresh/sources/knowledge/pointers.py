"""Pointers: where to read the sections that a task may need, at a line each."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from context_refresh.model import Activation, Item
from context_refresh.sources.knowledge.documents import OPENING, Part
from context_refresh.sources.knowledge.tier import POINTERS
from context_refresh.text.strings import one_line, version_of

_LONGEST_HEADING = 60


def is_in_view(part: Part, in_view: Mapping[str, str]) -> bool:
    return part.name + OPENING in in_view or bool(part.holder(in_view))


def fingerprint(part: Part) -> str:
    """Return a short name for a section, which outlasts edits that move it."""
    return version_of(part.label)[:10]


def pointer_items(parts: Sequence[Part]) -> list[Item]:
    if not parts:
        return []
    text = "".join(map(_line, parts))
    about = "sections that may bear on this"
    return [Item(POINTERS, about, text, activation=Activation.MANUAL, beside_budget=True)]


def _line(part: Part) -> str:
    first = part.document.text.count("\n", 0, part.start) + 1
    last = first + part.own_text.rstrip().count("\n")
    heading = one_line(part.plain_title, _LONGEST_HEADING)
    return f"- {part.document.resource.shown}:{first}-{last} {heading}".rstrip() + "\n"
