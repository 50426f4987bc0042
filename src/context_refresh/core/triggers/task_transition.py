"""One task is over and another starts."""

from collections.abc import Iterator

from context_refresh.core import work
from context_refresh.core.alarm import Alarm, for_any
from context_refresh.core.due import Due
from context_refresh.core.facts import Facts
from context_refresh.core.ledger import Agent, Ledger
from context_refresh.core.trigger import Trigger
from context_refresh.events import AfterTools, Prompt
from context_refresh.model import Activation, Extent
from context_refresh.text.intents import TASK_SIGNS, Intent


def check(facts: Facts, ledger: Ledger) -> Iterator[Due]:
    reason = _transition(facts, ledger.main) if facts.is_main else ""
    if reason and ledger.main.clocks.prompts >= work.earliest_transition(ledger.main, facts):
        names = [
            item.name
            for item in facts.items.values()
            if item.tier.returns_with_new_task and not item.users_own
            if item.activation is Activation.ALWAYS
        ]
        yield Due(work.TRIGGER, reason, names, with_recap=True, extent=Extent.DIGEST)


def alarm(facts: Facts, ledger: Ledger) -> Iterator[Alarm]:
    agent = ledger.agent(facts.event)
    earliest = work.earliest_transition(agent, facts)
    yield from for_any(TASK_SIGNS, Alarm(on=(Prompt,), prompts=earliest))
    yield Alarm(on=(AfterTools,), prompts=earliest, signs=("<exitplanmode>",))
    from_prompt = None if agent.work.task else earliest
    yield Alarm(on=(AfterTools,), prompts=from_prompt, signs=("<todowrite>",))
    from_prompt = earliest if agent.work.task == work.DONE else None
    for status in (" in progress ", " completed "):
        yield Alarm(on=(AfterTools,), prompts=from_prompt, signs=("<taskupdate>", status))
    if facts.catalog.branch not in ("", agent.work.branch):
        yield Alarm()


def _transition(facts: Facts, agent: Agent) -> str:
    task, branch = agent.work
    if facts.request.intent is Intent.NEW_TASK and agent.clocks.prompts > 1:
        return "a new task"
    if facts.catalog.branch and branch not in ("", facts.catalog.branch):
        return "the branch changed"
    if any(call.name == "ExitPlanMode" for call in facts.calls):
        return "a plan was approved"
    has_moved_on = task and work.task_after(agent, facts) not in (task, work.DONE)
    return "the next task started" if has_moved_on else ""


TRIGGER = Trigger(check, alarm)
