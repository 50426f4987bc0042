"""Triggers for something having changed: a file, a pin, a decision, the task."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from context_refresh.model import MAIN, Due, Item
from context_refresh.state import Ledger

if TYPE_CHECKING:
    from context_refresh.schedule.moment import Moment

BRIEF = "memory:brief"
_QUIET_PROMPTS = 3
_CAPTURE_EVERY = 5  # prompts


def differences(moment: Moment) -> dict[str, str]:
    """Return each item that the agent lacks the present state of, with what happened to it."""
    agent = moment.agent
    if not agent.started:
        return {}
    found = {}
    for name, item in moment.items.items():
        held = agent.held.get(name)
        is_same = held and held.version == item.version and held.outlined == item.outlined
        if held and is_same and not held.stale and held.form != "removed":
            continue
        if what := _what_happened(moment, item):
            found[name] = what
    found.update(dict.fromkeys(gone(moment), "removed"))
    waiting = agent.waiting()
    return {name: what for name, what in found.items() if name not in waiting}


def gone(moment: Moment) -> list[str]:
    """Return what the agent holds that is no longer an item of its own."""
    items = moment.items
    return [
        name
        for name, held in moment.agent.held.items()
        if held.form != "removed"
        if name not in items or (items[name].same_as and items[name].version != held.version)
    ]


def _what_happened(moment: Moment, item: Item) -> str:
    held = moment.agent.held.get(item.name)
    if item.error or item.same_as or item.name == BRIEF:
        return ""
    if item.activation == "news":  # the main agent was there when a decision was made
        return "added" if not held and (item.conflict or moment.agent.id != MAIN) else ""
    if held is None or held.form == "removed":
        return "added" if item.activation in ("always", "described") else ""
    if held.stale:
        return "missing" if item.activation == "always" else ""
    return "" if item.activation == "described" and held.form == "name" else "changed"


def changed(moment: Moment) -> list[Due]:
    off = moment.settings.triggers_off
    groups: dict[tuple[str, str], list[str]] = {}
    for name, what in differences(moment).items():
        item = moment.items.get(name)
        if item and item.conflict and "conflict" not in off:
            key = ("conflict", "was reversed" if item.tier == "memory" else "has merge markers")
        elif name.startswith("memory:"):
            key = ("knowledge_creation", "forgotten" if what == "removed" else "recorded")
        else:
            key = ("change", what)
        groups.setdefault(key, []).append(name)
    return [
        Due(trigger, f"{listed(names)} {what}", names) for (trigger, what), names in groups.items()
    ]


def listed(names: Sequence[str]) -> str:
    """Return a few items' names as a person would say them."""
    said = [
        name[len("memory:") :].replace("/", " ")
        if name.startswith("memory:")
        else name.partition(":")[2].rpartition("context/")[2].rpartition("rules/")[2]
        for name in names[:3]
    ]
    return ", ".join(said) + (f" and {len(names) - 3} more" if len(names) > 3 else "")


def user_indication(moment: Moment) -> list[Due]:
    ledger = moment.ledger
    is_recent = (
        ledger.indication_at >= 0 and ledger.interactions - ledger.indication_at < _QUIET_PROMPTS
    )
    if moment.intent != "user_indication" or is_recent:
        return []
    names = list(differences(moment))
    if names:
        return [Due("user_indication", f"{listed(names)} changed", names)]
    return [Due("user_indication", "you mentioned the rules", full=True)]


def task_after(moment: Moment) -> str:
    """Return the task in progress once this event's calls have run; "done" between tasks."""
    task = moment.agent.task
    for call in moment.event.calls:
        if call.name == "TaskUpdate" and not call.failed:
            status = call.input.get("status")
            if status in ("in_progress", "completed"):
                task = "done" if status == "completed" else f"#{call.input.get('taskId')}"[:80]
        elif call.name == "TodoWrite" and isinstance(todos := call.input.get("todos"), list):
            statuses = [todo.get("status") if isinstance(todo, dict) else "" for todo in todos]
            if "in_progress" in statuses:
                task = f"#{statuses.count('completed')}"  # its words may be a secret
            elif "completed" in statuses:
                task = "done"
    return task


def _transition(moment: Moment) -> str:
    if moment.intent == "task_transition" and moment.ledger.interactions > 1:
        return "a new task"
    if moment.branch and moment.ledger.branch not in ("", moment.branch):
        return "the branch changed"
    if any(call.name == "ExitPlanMode" and not call.failed for call in moment.event.calls):
        return "a plan was approved"
    has_moved_on = moment.agent.task and task_after(moment) not in (moment.agent.task, "done")
    return "the next task started" if has_moved_on else ""


def task_transition(moment: Moment) -> list[Due]:
    ledger = moment.ledger
    reason = _transition(moment) if moment.agent.id == MAIN else ""
    latest = max(ledger.transition_at, ledger.last_refresh_at)
    if not reason or ledger.interactions - latest < moment.settings.cooldown:
        return []
    names = [
        item.name
        for item in moment.items.values()
        if item.tier in ("project", "native", "included") and item.activation == "always"
        if not item.users_own
    ]
    return [Due("task_transition", reason, [*names, BRIEF])]


def is_capture_overdue(ledger: Ledger) -> bool:
    return not ledger.captured_at or ledger.interactions - ledger.captured_at >= _CAPTURE_EVERY
