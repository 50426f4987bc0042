"""What the door counts for an agent while the engine sleeps."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from context_refresh.core import outbox
from context_refresh.core.history import Row
from context_refresh.core.ledger import Agent
from context_refresh.door.files import TALLY_FORMAT


class Tally(NamedTuple):
    """The counts are the agent's own, not additions, so reading one twice does no harm."""

    format: int
    serial: str
    prompts: int
    calls: int
    messages: int
    context: int
    grown: int
    active: float
    last_event: float
    offset: int
    seconds: float
    turns: Mapping[str, Sequence[int]]
    taken: int  # parts
    asked_at: int = -1
    asked: str = ""


_CLOCKS = (*Tally._fields[2:9], "asked_at", "asked")


def opening_tally(agent: Agent) -> Tally:
    return Tally(
        format=TALLY_FORMAT,
        serial=agent.hooks.serial,
        offset=agent.receipts.offset,
        seconds=agent.hooks.seconds,
        turns=agent.hooks.turns,
        taken=0,
        **{name: getattr(agent.clocks, name) for name in _CLOCKS},
    )


def enter_counts(agent: Agent, tally: Tally) -> None:
    vars(agent.clocks).update((name, getattr(tally, name)) for name in _CLOCKS)
    agent.receipts.offset = tally.offset
    agent.hooks = agent.hooks._replace(seconds=tally.seconds, turns=tally.turns)


def enter_parts(agent: Agent, tally: Tally) -> list[Row]:
    """Take the parts that the door has printed, and return their rows for the history."""
    count = min(tally.taken, agent.outbox.parts_left())
    return [taken.row for _ in range(count) if (taken := outbox.take(agent))]
