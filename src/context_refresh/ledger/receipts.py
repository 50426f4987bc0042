"""Checking against the transcript that what was sent is still before the model."""

from __future__ import annotations

from context_refresh.model import Due, Entry
from context_refresh.state import MARK, Agent, Awaited

EVENTS_ALLOWED = 2
GIVE_UP_AFTER = 3  # losses in a row mean that we misread this host's transcript


def take_receipt(agent: Agent, entry: Entry) -> None:
    # Marks name files with slashes, and Windows does not.
    opening = entry.text.replace("\\", "/") if entry.kind == "loaded" else entry.text[:600]
    number = opening.partition(MARK)[2].partition(",")[0]
    if entry.kind == "injected" and number.isdecimal():
        agent.landed[number] = entry.end
        agent.losses = 0
    for awaited in agent.awaited:
        awaited.marks = [mark for mark in awaited.marks if mark not in opening]
        if not awaited.marks:
            agent.landed.setdefault(str(awaited.number), entry.end)
    agent.awaited = [awaited for awaited in agent.awaited if awaited.marks]


def overdue(agent: Agent) -> list[Awaited]:
    """Return what is still missing, although the transcript has gone on without it."""
    waited = (awaited for awaited in agent.awaited if awaited.events >= EVENTS_ALLOWED)
    return [awaited for awaited in waited if agent.offset > awaited.offset]


def settle(agent: Agent) -> list[int]:
    """Make what never arrived due again, and return those deliveries' numbers."""
    lost = overdue(agent)
    # A transcript that we can't read, or that stands still, counts as delivered.
    agent.awaited = [a for a in agent.awaited if a not in lost and a.events < 3 * EVENTS_ALLOWED]
    if not lost or agent.losses >= GIVE_UP_AFTER:
        return []
    agent.losses += 1
    missing: dict[int, list[str]] = {}
    for awaited in lost:
        names = _carried_by(agent, awaited.number) if awaited.names is None else awaited.names
        missing.setdefault(awaited.number, []).extend(names)
    reason = "the last copy did not arrive"
    return [number for number, names in missing.items() if _send_again(agent, names, reason)]


def rewind(agent: Agent, back_to: int) -> None:
    for number, offset in list(agent.landed.items()):
        if offset > back_to:
            del agent.landed[number]
            _send_again(agent, _carried_by(agent, int(number)), "the conversation was rewound")


def _carried_by(agent: Agent, number: int) -> list[str]:
    rest = [name for queued in agent.outbox if queued.number == number for name in queued.versions]
    return [name for name, held in agent.held.items() if held.delivery == number] + rest


def _send_again(agent: Agent, names: list[str], reason: str) -> bool:
    lost = {name: agent.held[name] for name in names if name in agent.held}
    for held in lost.values():
        held.stale = True
    if lost:
        agent.pending.append(Due(next(iter(lost.values())).trigger, reason, list(lost), again=True))
    return bool(lost)
