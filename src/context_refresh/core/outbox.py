"""Writes what is due and has yet to go out. Each hook takes one part, and only then is it given.

The ledger names the items that wait. Their text, cut into parts, is only a cache.
"""

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple, Optional

from context_refresh.core import clocks, copies, receipts
from context_refresh.core.due import Cause, Due
from context_refresh.core.facts import Facts
from context_refresh.core.history import PartTaken
from context_refresh.core.ledger import Agent, Carrier, Copy, Outbox, Passage, Queued
from context_refresh.events import STEPS
from context_refresh.text.mark import delivery_mark
from context_refresh.text.strings import tokens_in


class Taken(NamedTuple):
    number: int
    part: int  # from 0
    passages: Sequence[int]  # those that still go
    row: PartTaken


def note_carrier(agent: Agent, facts: Facts) -> None:
    origin = facts.event.origin
    has_receipt = origin.can_inject and bool(agent.transcript)  # a hold's reason has none
    agent.outbox.carrier = Carrier(
        facts.now, origin.turn, isinstance(facts.event, STEPS), has_receipt
    )


def defer(outbox: Outbox, dues: Iterable[Due]) -> None:
    """Keep these for an event that can carry text."""
    kept = [(due.trigger, [*due.names]) for due in outbox.pending]
    outbox.pending += [
        due
        for due in dues
        if due.cause is not Cause.STATE
        if (due.trigger, [*due.names]) not in kept
    ]


def take_pending(outbox: Outbox) -> list[Due]:
    pending, outbox.pending = outbox.pending, []
    return pending


def send_again(agent: Agent, names: Sequence[str], reason: str) -> bool:
    """Make due again those of the items that the agent was thought to have."""
    lost = {name: agent.copies[name] for name in names if name in agent.copies}
    copies.lapse(agent, lost)
    if names:  # an item that was made for one event has no copy, but its source may make it again
        trigger = next((copy.trigger for copy in lost.values()), "compaction")
        agent.outbox.pending.append(_again(trigger, reason, list(names), lost.values()))
    return bool(lost)


def _again(trigger: str, reason: str, names: Sequence[str], lost: Iterable[Copy]) -> Due:
    return Due(trigger, reason, names, Cause.LOSS, uncut=any(copy.uncut for copy in lost))


def next_number(outbox: Outbox) -> int:
    outbox.deliveries += 1
    return outbox.deliveries


def put(agent: Agent, queued: Queued) -> None:
    """Queue a delivery ahead of the older ones, since it bears on what is happening now."""
    void(agent, queued.versions.keys() - set(queued.excerpts))
    agent.outbox.queue.insert(0, queued)


def void(agent: Agent, names: Collection[str]) -> None:
    """Stop sending, and stop awaiting, older copies of these items."""
    rest = (
        queued._replace(versions={n: v for n, v in queued.versions.items() if n not in names})
        for queued in agent.outbox.queue
    )
    agent.outbox.queue = [queued for queued in rest if queued.versions]
    receipts.stop_expecting(agent.receipts, names)


def abandon(agent: Agent) -> None:
    """Void what waits. An item of which the agent is left with no good copy is due again."""
    for queued in agent.outbox.queue:
        in_view = agent.versions_in_view()
        kept = (name for name in queued.versions if name in queued.copies)
        _make_due(agent, queued, [n for n in kept if in_view.get(n) != queued.copies[n].version])
    agent.outbox.queue = []


def note_compaction(agent: Agent) -> None:
    """What waited, or was lost, is covered by the refresh that follows."""
    outbox = agent.outbox
    outbox.pending = [due for due in outbox.pending if due.cause is not Cause.LOSS]
    outbox.queue, outbox.recent = [], ()


def _make_due(agent: Agent, queued: Queued, names: Sequence[str]) -> None:
    """An excerpt is not: if it matters, its trigger finds it again."""
    if names := [name for name in names if name not in queued.excerpts]:
        reason = "the rest of an earlier delivery"
        agent.outbox.pending.append(_again(queued.trigger, reason, names, queued.copies.values()))


def review(agent: Agent, facts: Facts) -> None:
    """At a new event, make due again what has changed while it waited, or has lost its text."""
    outbox = agent.outbox
    outbox.recent = () if isinstance(facts.event, STEPS) else outbox.recent
    outbox.queue = [queued._replace(taken_earlier=queued.taken) for queued in outbox.queue]
    for queued in outbox.queue:
        outdated = [
            name
            for name, version in queued.versions.items()
            if queued.number in facts.textless or version != version_listed(name, facts)
        ]
        void(agent, set(outdated))
        _make_due(agent, queued, outdated)


def version_listed(name: str, facts: Facts) -> str:
    return facts.items[name].version if name in facts.items else ""


def take(agent: Agent, textless: Collection[int] = ()) -> Optional[Taken]:
    """Take the next part. A passage goes only if every item that it speaks for still waits."""
    queue = agent.outbox.queue
    while queue and queue[0].number not in textless:
        queued = queue[0]
        part, later = queued.parts[queued.taken], _names_in(queued.parts[queued.taken + 1 :])
        going = [i for i, passage in enumerate(part) if queued.versions.keys() >= {*passage.names}]
        versions = {name: v for name, v in queued.versions.items() if name in later}
        queue[:1] = [queued._replace(versions=versions, taken=queued.taken + 1)] if versions else []
        if len(going) > 1 or len(part) == 1:  # the first is the heading
            return _give(agent, queued, going, later)
    return None


def _give(agent: Agent, queued: Queued, going: Sequence[int], later: set[str]) -> Taken:
    outbox, carrier, part = agent.outbox, agent.outbox.carrier, queued.parts[queued.taken]
    carried = _names_in([[part[index] for index in going]])
    unfinished = later | (_names_in([part]) - carried)
    finished = [name for name in queued.versions if name not in unfinished]
    for name, copy in queued.copies.items():
        if name in queued.versions and name not in unfinished:
            copies.enter(agent, name, copy, carrier.at)
        elif name in carried:
            copies.enter_half(agent, name, copy)
    receipts.forget_unused(agent)
    awaited = carried - (set(queued.excerpts) - queued.copies.keys())  # a reminder is not
    if carrier.has_receipt and (awaited or not carried):
        mark = delivery_mark(queued.number, queued.taken + 1)
        receipts.expect(agent.receipts, queued.number, mark, sorted(awaited), carrier.at)
    if carrier.is_step:
        begun_earlier = _names_in(queued.parts[: queued.taken_earlier])
        whole = [name for name in finished if name not in (*begun_earlier, *queued.excerpts)]
        outbox.recent_turn, outbox.recent = carrier.turn, (*outbox.recent, *whole)
    tokens = tokens_in(sum(part[index].weight + 1 for index in going) - 1)
    clocks.discount(agent.clocks, tokens)
    row = PartTaken(agent.id, queued.number, finished, tokens)
    return Taken(queued.number, queued.taken, going, row)


def _names_in(parts: Sequence[Sequence[Passage]]) -> set[str]:
    return {name for part in parts for passage in part for name in passage.names}
