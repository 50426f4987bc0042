"""Triggers for a rule's own conditions: `paths`, `topics` and `watch`."""

from __future__ import annotations

from context_refresh.base.globs import matches, wildcard
from context_refresh.model import Due
from context_refresh.schedule.changes import listed

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

    from context_refresh.model import Item
    from context_refresh.schedule.moment import Moment

LONGEST_TEXT = 20_000  # of a prompt or a reply that is searched, from each end


def covers(globs: Sequence[str], paths: Iterable[str]) -> bool:
    """Tell whether any path matches; as in .gitignore, the last glob that matches decides."""
    for path in paths:
        for glob in reversed(globs):
            if matches(glob.removeprefix("!"), path):
                if not glob.startswith("!"):
                    return True
                break
    return False


def conditions_met(items: Iterable[Item], paths: Sequence[str], text: str) -> list[str]:
    searchable = ""
    met = []
    for item in items:
        if covers(item.globs, paths):
            met.append(item.name)
        elif text and item.topics:
            from context_refresh.base import words

            searchable = searchable or words.searchable(ends_of(text))
            if any(words.mentions(searchable, topic) for topic in item.topics):
                met.append(item.name)
    return met


def ends_of(text: str) -> str:
    if len(text) <= 2 * LONGEST_TEXT:
        return text
    return f"{text[:LONGEST_TEXT]}\n{text[-LONGEST_TEXT:]}"


def scope_change(moment: Moment) -> list[Due]:
    held = moment.agent.held
    names = [
        name
        for name in moment.met
        if name not in held or held[name].stale or held[name].form == "removed"
    ]
    verb = "applies" if len(names) == 1 else "apply"
    return [Due("scope_change", f"{listed(names)} {verb} now", names)] if names else []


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
