"""After a compaction, the host has not brought back a scoped file or a skill that it had loaded."""

from collections.abc import Iterator

from context_refresh.core.alarm import Alarm
from context_refresh.core.choice import applying
from context_refresh.core.due import Due
from context_refresh.core.facts import Facts
from context_refresh.core.ledger import Ledger
from context_refresh.core.trigger import Trigger
from context_refresh.events import STEPS


def check(facts: Facts, ledger: Ledger) -> Iterator[Due]:
    agent = ledger.agent(facts.event)
    lacking = set(agent.loading.may_return) - agent.versions_in_view().keys()
    if names := [name for name in applying(facts, agent) if name in lacking]:
        yield Due("compaction", "after compaction", names)


def alarm(facts: Facts, ledger: Ledger) -> Iterator[Alarm]:
    if ledger.agent(facts.event).loading.may_return:
        yield Alarm()


TRIGGER = Trigger(check, alarm, on=STEPS)
