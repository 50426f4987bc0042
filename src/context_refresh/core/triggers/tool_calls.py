"""The clock of tool calls."""

from collections.abc import Iterator

from context_refresh.core import clocks
from context_refresh.core.alarm import Alarm
from context_refresh.core.due import Due, by_the_clock
from context_refresh.core.facts import Facts
from context_refresh.core.ledger import Ledger
from context_refresh.core.trigger import Trigger
from context_refresh.events import STEPS


def check(facts: Facts, ledger: Ledger) -> Iterator[Due]:
    agent = ledger.agent(facts.event)
    calls = agent.clocks.calls - agent.clocks.calls_at_refresh
    if 0 < _limit(facts) <= calls and clocks.may_refresh(agent, facts):
        yield by_the_clock("tool_calls", f"{calls} tool calls")


def alarm(facts: Facts, ledger: Ledger) -> Iterator[Alarm]:
    if limit := _limit(facts):
        yield Alarm(calls=ledger.agent(facts.event).clocks.calls_at_refresh + limit)


def _limit(facts: Facts) -> int:
    return facts.settings.tool_calls * clocks.pace(facts.settings)


TRIGGER = Trigger(check, alarm, on=STEPS)
