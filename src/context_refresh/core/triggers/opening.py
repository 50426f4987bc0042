"""A window with none of our text in it: a new conversation, a new subagent, a compaction."""

from collections.abc import Iterator

from context_refresh.core.alarm import Alarm
from context_refresh.core.due import Cause, Due
from context_refresh.core.facts import Facts
from context_refresh.core.ledger import Ledger, Window
from context_refresh.core.trigger import Trigger
from context_refresh.events import Start, SubagentStart
from context_refresh.model import Extent


def check(facts: Facts, ledger: Ledger) -> Iterator[Due]:
    agent = ledger.agent(facts.event)
    window, is_bare = agent.window, agent.type in facts.traits.bare_agents
    extent = Extent.DIGEST if is_bare else Extent.WHOLE
    is_start = isinstance(facts.event, (Start, SubagentStart))
    if window is Window.COMPACTED:
        yield _opening("compaction", "after compaction", True, extent)
    elif window is Window.NEW and facts.is_main:
        yield _opening("session_start", "conversation started", is_start or facts.traits.late_start)
    elif window is Window.NEW:
        yield _opening("subagent", "subagent started", is_start, extent)


def _opening(trigger: str, reason: str, fresh_window: bool, extent: Extent = Extent.WHOLE) -> Due:
    return Due(
        trigger, reason, cause=Cause.OPENING, full=True, fresh_window=fresh_window, extent=extent
    )


def alarm(facts: Facts, ledger: Ledger) -> Iterator[Alarm]:
    if ledger.agent(facts.event).window is not Window.OPEN:
        yield Alarm()


TRIGGER = Trigger(check, alarm)
