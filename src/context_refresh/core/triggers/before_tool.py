"""A tool call is about to run that a rule is for, and the rule is not fresh."""

from collections.abc import Iterator

from context_refresh.core import conditions
from context_refresh.core.alarm import Alarm, for_globs, for_tool_patterns
from context_refresh.core.due import Due
from context_refresh.core.facts import Facts
from context_refresh.core.ledger import Agent, Ledger
from context_refresh.core.trigger import Trigger
from context_refresh.events import BeforeTool
from context_refresh.model import Form, Item

_NAME = "before_tool"
FRESH_FOR_CALLS = 10


def check(facts: Facts, ledger: Ledger) -> Iterator[Due]:
    agent = ledger.agent(facts.event)
    unseen = [name for name in facts.met if not is_fresh(facts.items[name], agent)]
    if unseen and isinstance(facts.event, BeforeTool):
        reason = f"{facts.event.call.name} call paused once, to show {facts.listed(unseen)}"
        yield Due(_NAME, reason, unseen, uncut=True)


def alarm(facts: Facts, ledger: Ledger) -> Iterator[Alarm]:
    here = facts.paths.here
    for item in conditions.guards(facts.items.values(), facts.settings):
        yield from for_tool_patterns(item.before, here)
        if facts.settings.mode == "restricted-edit":
            yield from for_globs(item.globs, here, Alarm())


def is_fresh(item: Item, agent: Agent) -> bool:
    copy = agent.copy_in_force(item.name)
    if copy is None or copy.version != item.version:
        return False
    # A rule that the budget cut down is shown again, unless a hold is what cut it down.
    if copy.form not in (Form.WHOLE, Form.HOST) and copy.trigger != _NAME:
        return False
    return copy.turn == agent.clocks.prompts and agent.clocks.calls - copy.call <= FRESH_FOR_CALLS


TRIGGER = Trigger(check, alarm, on=(BeforeTool,))
