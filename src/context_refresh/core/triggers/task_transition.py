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

_NAME = "task_transition"


def check(facts: Facts, ledger: Ledger) -> Iterator[Due]:
    reason = _transition(facts, ledger.main) if facts.is_main else ""
    if reason and ledger.main.clocks.prompts >= _earliest(facts, ledger.main):
        names = [
            item.name
            for item in facts.items.values()
            if item.tier.returns_with_new_task and not item.users_own
            if item.activation is Activation.ALWAYS
        ]
        yield Due(_NAME, reason, names, with_recap=True, extent=Extent.DIGEST)


def alarm(facts: Facts, ledger: Ledger) -> Iterator[Alarm]:
    agent = ledger.agent(facts.event)
    yield from for_any(TASK_SIGNS, Alarm(on=(Prompt,), prompts=_earliest(facts, agent)))
    tools = (f"<{tool.lower()}>" for tool in (*work.TOOLS, "ExitPlanMode"))
    yield from for_any(tools, Alarm(on=(AfterTools,)))
    if facts.catalog.branch not in ("", agent.work.branch):
        yield Alarm()


def _earliest(facts: Facts, agent: Agent) -> int:
    latest = max(agent.clocks.fired.get(_NAME, -1), agent.clocks.last_refresh_at)
    return latest + facts.settings.cooldown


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
