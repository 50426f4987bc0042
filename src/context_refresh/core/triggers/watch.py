"""The agent has written a phrase that a rule's `watch` header names."""

from collections.abc import Iterator

from context_refresh.core.alarm import Alarm
from context_refresh.core.due import Due
from context_refresh.core.facts import Facts
from context_refresh.core.ledger import Ledger
from context_refresh.core.trigger import Trigger
from context_refresh.parsers.globs import wildcard
from context_refresh.text.words import ends_of, words


def check(facts: Facts, ledger: Ledger) -> Iterator[Due]:
    watching = [item for item in facts.items.values() if item.watch]
    said = _folded(ends_of("\n".join(facts.said))) if watching else ""
    for item in watching:
        if phrase := next((phrase for phrase in item.watch if _has(said, _folded(phrase))), ""):
            yield Due("conflict", f'the agent wrote "{phrase[:60]}"', [item.name], uncut=True)


def alarm(facts: Facts, ledger: Ledger) -> Iterator[Alarm]:
    for item in facts.items.values():
        for phrase in item.watch:
            yield Alarm(said=tuple(words(phrase)) or (" ",))  # any reply has that


def _folded(text: str) -> str:
    return text.casefold().replace("’", "'")


def _has(text: str, phrase: str) -> bool:
    pieces = [piece for piece in phrase.split("*") if piece]
    if not pieces or not all(piece in text for piece in pieces):
        return False
    return len(pieces) == 1 or any(wildcard(f"*{phrase}*", line) for line in text.split("\n"))


TRIGGER = Trigger(check, alarm)
