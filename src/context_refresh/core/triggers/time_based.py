"""The clock of active time."""

from collections.abc import Iterator
from typing import Optional

from context_refresh.core import clocks
from context_refresh.core.alarm import Alarm
from context_refresh.core.due import Due, by_the_clock
from context_refresh.core.facts import Facts
from context_refresh.core.ledger import Agent, Ledger
from context_refresh.core.trigger import Trigger
from context_refresh.events import STEPS
from context_refresh.model import Activation

_FIRST_MINUTES, _LATER_MINUTES, _LONG_RUN_MINUTES = 22.5, 20, 30  # at an interval of 20


def check(facts: Facts, ledger: Ledger) -> Iterator[Due]:
    agent = ledger.agent(facts.event)
    times, wait = agent.clocks, _seconds(facts, agent)
    has_run_out = wait and times.active >= times.active_at_refresh + wait
    growth = _least_growth(facts)
    if (
        has_run_out
        and (growth is None or times.grown >= growth)
        and clocks.may_refresh(agent, facts)
    ):
        reason = f"{(times.active - times.active_at_refresh) / 60:.0f} active minutes"
        yield by_the_clock("time_based", reason, every_met=_is_long_run(facts, agent))


def alarm(facts: Facts, ledger: Ledger) -> Iterator[Alarm]:
    agent = ledger.agent(facts.event)
    if wait := _seconds(facts, agent):
        yield Alarm(active=agent.clocks.active_at_refresh + wait, grown=_least_growth(facts))


def _seconds(facts: Facts, agent: Agent) -> float:
    minutes = facts.settings.minutes
    if isinstance(minutes, str):
        usual = _LATER_MINUTES if agent.clocks.active_at_refresh else _FIRST_MINUTES
        minutes = _LONG_RUN_MINUTES if _is_long_run(facts, agent) else usual
        minutes *= facts.settings.interval / 20
    return 60 * minutes * clocks.pace(facts.settings)


def _is_long_run(facts: Facts, agent: Agent) -> bool:
    return agent.clocks.active > 3600 * facts.settings.pace * facts.settings.interval / 20


def _least_growth(facts: Facts) -> Optional[int]:
    """Time alone buries nothing: left to us, the refresh must be small beside what has piled up."""
    if not isinstance(facts.settings.minutes, str):
        return None
    always_on = (item for item in facts.items.values() if item.activation is Activation.ALWAYS)
    return 5 * min(sum(item.tokens for item in always_on), facts.settings.budget)


TRIGGER = Trigger(check, alarm, on=STEPS)
