"""Triggers for a rule's own conditions: `paths`, `topics` and `watch`."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from context_refresh.model import Due, Item
from context_refresh.parsers.globs import covers, wildcard
from context_refresh.schedule.changes import listed
from context_refresh.schedule.moment import Moment
from context_refresh.state import Held

LONGEST_TEXT = 20_000  # of a prompt or a reply that is searched, from each end


def conditions_met(
    items: Iterable[Item], touched: Sequence[str], named: Sequence[str], text: str
) -> list[str]:
    searchable = ""
    met = []
    for item in items:
        # A named file is about to be read, and the host then brings its own rules for it.
        if covers(item.globs, touched) or (not item.host_loads and covers(item.globs, named)):
            met.append(item.name)
        elif text and item.topics:
            from context_refresh.text import words

            searchable = searchable or words.searchable(ends_of(text))
            if any(words.mentions(searchable, topic) for topic in item.topics):
                met.append(item.name)
    return met


def ends_of(text: str) -> str:
    if len(text) <= 2 * LONGEST_TEXT:
        return text
    return f"{text[:LONGEST_TEXT]}\n{text[-LONGEST_TEXT:]}"


def scope_change(moment: Moment) -> list[Due]:
    names = [name for name in moment.met if _is_missing(moment.agent.held.get(name))]
    verb = "applies" if len(names) == 1 else "apply"
    return [Due("scope_change", f"{listed(names)} {verb} now", names)] if names else []


def _is_missing(held: Held | None) -> bool:
    if held is None or held.stale or held.form == "removed":
        return True
    return held.form in ("name", "outline") and held.trigger != "scope_change"  # alone, it may fit


def watched_phrase(moment: Moment) -> list[Due]:
    watching = [item for item in moment.items.values() if item.watch]
    if not watching:
        return []
    said = _folded(ends_of("\n".join(moment.said)))
    dues = []
    for item in watching:
        phrase = next((phrase for phrase in item.watch if _holds(said, _folded(phrase))), "")
        if phrase:
            dues.append(Due("conflict", f'the agent wrote "{phrase[:60]}"', [item.name]))
    return dues


def _folded(text: str) -> str:
    return text.casefold().replace("’", "'")


def _holds(text: str, phrase: str) -> bool:
    pieces = [piece for piece in phrase.split("*") if piece]
    if not pieces or not all(piece in text for piece in pieces):
        return False
    return len(pieces) == 1 or any(wildcard(f"*{phrase}*", line) for line in text.split("\n"))
