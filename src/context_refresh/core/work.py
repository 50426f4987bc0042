"""Writes what an agent is working on: the task on its list, and the branch."""

from context_refresh.core.facts import Facts
from context_refresh.core.ledger import Agent, Work

DONE = "done"
TRIGGER = "task_transition"


def follow(agent: Agent, facts: Facts) -> None:
    agent.work = Work(task_after(agent, facts), facts.catalog.branch or agent.work.branch)


def earliest_transition(agent: Agent, facts: Facts) -> int:
    latest = max(agent.clocks.fired.get(TRIGGER, -1), agent.clocks.last_refresh_at)
    return latest + facts.settings.cooldown


def task_after(agent: Agent, facts: Facts) -> str:
    """Return the task in progress once this event's calls have run."""
    task, is_early = agent.work.task, agent.clocks.prompts < earliest_transition(agent, facts)
    for call in facts.calls:
        if call.name == "TaskUpdate":
            status = call.input.get("status")
            if status in ("in_progress", "completed"):
                # No task is started twice, so while none can fire, the door need not tell which.
                is_past = status == "completed" or is_early
                task = DONE if is_past else f"#{call.input.get('taskId')}"[:80]
        elif call.name == "TodoWrite" and isinstance(todos := call.input.get("todos"), list):
            statuses = [todo.get("status") if isinstance(todo, dict) else "" for todo in todos]
            if is_early:  # so that the door need not wake for each list
                task = ""
            elif "in_progress" in statuses:
                task = f"#{statuses.count('completed')}"  # its words may be a secret
            elif "completed" in statuses:
                task = DONE
    return task
