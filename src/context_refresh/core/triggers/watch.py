"""The agent has written a phrase that a rule's `watch` header names: in a reply, a command or a
file."""

from collections.abc import Iterable, Iterator

from context_refresh.core.alarm import Alarm, pieces_of
from context_refresh.core.due import Due
from context_refresh.core.facts import Facts
from context_refresh.core.ledger import Agent, Ledger
from context_refresh.core.trigger import Trigger
from context_refresh.core.triggers.before_tool import is_fresh
from context_refresh.events import AfterTools
from context_refresh.model import FILE_EDITS, Item, ToolCall
from context_refresh.parsers.additions import changes_in
from context_refresh.parsers.fields import text_at
from context_refresh.parsers.wildcards import wildcard
from context_refresh.text.words import ends_of, words

_NAME = "conflict"


def check(facts: Facts, ledger: Ledger) -> Iterator[Due]:
    watching = [item for item in facts.items.values() if item.watch]
    said = _folded(ends_of("\n".join(facts.said))) if watching else ""
    written = written_in(facts.calls) if watching else ""
    for item in watching:
        is_exempt = item.name in facts.written or _was_just_told(item, ledger.agent(facts.event))
        if phrase := watched_in(said if is_exempt else f"{said}\n{written}", item):
            yield Due(_NAME, f'the agent wrote "{phrase[:60]}"', [item.name], uncut=True)


def alarm(facts: Facts, ledger: Ledger) -> Iterator[Alarm]:
    for item in facts.items.values():
        for phrase in item.watch:
            yield Alarm(said=tuple(words(phrase)) or (" ",))  # any reply has that
            yield Alarm(on=(AfterTools,), written=pieces_of(phrase))


def written_in(calls: Iterable[ToolCall]) -> str:
    lines = []
    for call in calls:
        if call.name == "Bash":
            lines.append(text_at(call.input, "command"))
        elif call.name in FILE_EDITS:
            lines += (change.added for change in changes_in(call.input))
    return _folded(ends_of("\n".join(lines)))


def watched_in(folded: str, item: Item) -> str:
    return next((phrase for phrase in item.watch if _has(folded, _folded(phrase))), "")


def _was_just_told(item: Item, agent: Agent) -> bool:
    """Twenty edits in a row need not bring twenty copies."""
    return is_fresh(item, agent) and agent.copies[item.name].trigger == _NAME


def _folded(text: str) -> str:
    return text.casefold().replace("’", "'")


def _has(text: str, phrase: str) -> bool:
    pieces = [piece for piece in phrase.split("*") if piece]
    if not pieces or not all(piece in text for piece in pieces):
        return False
    return len(pieces) == 1 or any(wildcard(f"*{phrase}*", line) for line in text.split("\n"))


TRIGGER = Trigger(check, alarm)
