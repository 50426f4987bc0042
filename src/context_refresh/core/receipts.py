"""Writes an agent's receipts: checks against the transcript that what was sent is still there."""

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from context_refresh.core.facts import News
from context_refresh.core.ledger import Agent, Awaited, Receipts
from context_refresh.model import Entry, EntryKind
from context_refresh.text.mark import delivery_in

EVENTS_ALLOWED = 2
GIVE_UP_AFTER = 3  # losses in a row mean that the host drops our text, or we misread it
_RECEIPTS = (EntryKind.INJECTED, EntryKind.LOADED)


class Loss(NamedTuple):
    number: int
    names: Sequence[str]


def expect(receipts: Receipts, number: int, mark: str, names: Sequence[str], now: float) -> None:
    receipts.awaited.append(Awaited(number, mark, names, receipts.offset, now))


def stop_expecting(receipts: Receipts, names: Collection[str]) -> None:
    rest = ((part, [n for n in part.names if n not in names]) for part in receipts.awaited)
    receipts.awaited = [part._replace(names=kept) for part, kept in rest if kept]


def confirm(receipts: Receipts, name: str, number: int) -> None:
    """The host names a linked file by its target, which the awaited mark does not match."""
    if number:
        stop_expecting(receipts, [name])
        receipts.landed.setdefault(str(number), receipts.offset)


def note_landed(receipts: Receipts, number: int, news: News) -> None:
    """For what the agent has from the present step itself, and a rewind would take away."""
    receipts.landed[str(number)] = news.offset


def forget_all(receipts: Receipts) -> None:
    receipts.awaited, receipts.landed = [], {}


def deliveries_in_use(agent: Agent) -> set[int]:
    """Return those whose rows matter. A reminder's don't: no copy depends on it."""
    numbers = {copy.delivery for copy in agent.copies.values()}
    return numbers.union(queued.number for queued in agent.outbox.queue) - {0}


def forget_unused(agent: Agent) -> None:
    in_use, landed = set(map(str, deliveries_in_use(agent))), agent.receipts.landed
    agent.receipts.landed = {number: at for number, at in landed.items() if number in in_use}


def catch_up(receipts: Receipts) -> None:
    receipts.catching_up = True


def read(agent: Agent, news: News) -> list[Loss]:
    """Take the receipts in the news, and return what a rewind has removed."""
    receipts = agent.receipts
    if news.has_gap:
        forget_all(receipts)
    rewound = []
    for entry in news.entries:
        if entry.kind in _RECEIPTS:
            _take_receipt(agent, entry)
        elif entry.kind is EntryKind.REPLY:
            receipts.closing_words = 0
        elif entry.kind is EntryKind.REWOUND and not news.is_history:
            rewound += _rewind(agent, entry.back_to)
    if news.offset != receipts.offset:
        receipts.offset, receipts.catching_up = news.offset, False
    return rewound


def _opening(entry: Entry) -> str:
    # Marks name files with slashes, and Windows does not.
    return entry.text.replace("\\", "/") if entry.kind is EntryKind.LOADED else entry.text[:600]


def _take_receipt(agent: Agent, entry: Entry) -> None:
    receipts, opening = agent.receipts, _opening(entry)
    arrived = {part.number for part in receipts.awaited if part.mark in opening}
    receipts.awaited = [part for part in receipts.awaited if part.mark not in opening]
    for number in arrived:
        receipts.landed.setdefault(str(number), entry.end)
    if entry.kind is EntryKind.INJECTED and (ours := delivery_in(opening)) is not None:
        receipts.landed[str(ours)] = entry.end
        to_come = {part.number for part in receipts.awaited}
        if ours in arrived - to_come - {queued.number for queued in agent.outbox.queue}:
            receipts.losses = 0


def _rewind(agent: Agent, back_to: int) -> list[Loss]:
    losses = []
    for key, offset in list(agent.receipts.landed.items()):
        if offset > back_to:
            del agent.receipts.landed[key]
            names = [name for name, copy in agent.copies.items() if str(copy.delivery) == key]
            for queued in agent.outbox.queue:
                names += queued.versions if str(queued.number) == key else ()
            losses.append(Loss(int(key), names))
    return losses


def overdue(receipts: Receipts, news: News) -> list[Awaited]:
    """Return what one more step finds missing, although the transcript has gone on without it."""
    shown = [_opening(entry) for entry in news.entries if entry.kind in _RECEIPTS]
    return [
        part
        for part in receipts.awaited
        if part.events + 1 >= EVENTS_ALLOWED and news.offset > part.offset
        if not news.has_gap and not any(part.mark in opening for opening in shown)
    ]


def settle(receipts: Receipts) -> list[Loss]:
    """Count a step, and return what has never arrived."""
    lost = overdue(receipts, News(offset=receipts.offset))
    # A transcript that we can't read, or that stands still, counts as delivered.
    receipts.awaited = [
        part._replace(events=part.events + 1)
        for part in receipts.awaited
        if part not in lost and part.events + 1 < 3 * EVENTS_ALLOWED
    ]
    if not lost or receipts.losses >= GIVE_UP_AFTER:
        return []
    receipts.losses += 1
    missing: dict[int, list[str]] = {}
    for part in lost:
        missing.setdefault(part.number, []).extend(part.names)
    return [Loss(number, names) for number, names in missing.items()]


def note_closing_words(receipts: Receipts, reply: str, news: News) -> None:
    """If the reply's row is yet to come, it must not count again."""
    shown = {_fingerprint(entry.text) for entry in news.entries if entry.kind is EntryKind.REPLY}
    closing = _fingerprint(reply)
    receipts.closing_words = 0 if closing in shown else closing


def new_replies(receipts: Receipts, entries: Iterable[Entry]) -> list[str]:
    replies = (entry.text for entry in entries if entry.kind is EntryKind.REPLY)
    return [reply for reply in replies if _fingerprint(reply) != receipts.closing_words]


def _fingerprint(reply: str) -> int:
    """Enough to know a reply again when the transcript shows it, without storing its words."""
    return int.from_bytes(reply.strip()[-200:].encode("utf-8", "replace"), "big") % (2**31 - 1)
