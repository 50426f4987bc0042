"""A tool call is about to run: hold it for its rules, and note a subagent's task."""

from __future__ import annotations

import time

from context_refresh.engine import whereabouts
from context_refresh.engine.scene import Scene
from context_refresh.model import Due, Event, Reply, ToolCall
from context_refresh.parsers.fields import json_bytes, text_at
from context_refresh.schedule.changes import listed
from context_refresh.schedule.moment import Moment
from context_refresh.store.conversation import Conversation

_LONGEST_TASK = 8000
_START_WITHIN = 1.5  # seconds from its call to a subagent's start, unless the user is asked first
_TASK_EXPIRES = 600.0
_SAME_BATCH = (
    "This call has not run either: the rules shown for another call of this batch apply to it too."
    " Run it again once you have read them."
)


def wait_for_turn(event: Event, conversation: Conversation) -> None:
    """Let parallel subagents start one by one: a start event does not say which task is its own."""
    kinds = [_agent_type(call) for call in event.calls if call.name == "Agent"]
    deadline = time.monotonic() + 2 * _START_WITHIN
    while time.monotonic() < deadline and any(
        task["type"] in kinds and 0 <= time.time() - task["at"] < _START_WITHIN
        for task in conversation.ledger.tasks
    ):
        conversation.pause(0.015)


def _agent_type(call: ToolCall) -> str:
    return text_at(call.input, "subagent_type")


def before_tool(scene: Scene, moment: Moment) -> Reply:
    for call in scene.event.calls:
        reply = _guard(scene, moment, call)
        if reply.hold:
            return reply
        if call.name == "Agent" and scene.settings.allows("subagent", users_own=True):
            _note_task(scene, call)
    return Reply()


def _note_task(scene: Scene, call: ToolCall) -> None:
    from context_refresh.text.masking import mask

    text = mask(text_at(call.input, "prompt")[:_LONGEST_TASK])
    waiting = [task for task in scene.ledger.tasks if scene.now - task["at"] < _TASK_EXPIRES]
    task = {"call": call.id, "type": _agent_type(call), "text": text, "at": scene.now}
    scene.ledger.tasks = [*waiting[-20:], task]


def _guard(scene: Scene, moment: Moment, call: ToolCall) -> Reply:
    from context_refresh.schedule.guard import guarding, is_fresh

    agent = scene.agent
    paths = whereabouts.touched_by(scene, [call])
    whereabouts.discover_subfolders(scene, paths)
    moment.items = scene.agents_items()
    rules = guarding(moment, call, paths, whereabouts.changed_by(scene, call))
    if not rules:
        return Reply()
    from context_refresh.engine.deliver import deliver
    from context_refresh.text.strings import version_of

    agent.met.update(dict.fromkeys((rule.name for rule in rules), scene.ledger.interactions))
    signature = version_of(json_bytes(call.input).decode())
    unseen = [rule.name for rule in rules if not is_fresh(moment, rule)]
    if unseen:
        agent.holding, agent.held_calls = [*agent.holding, *unseen], [*agent.held_calls, signature]
        due = Due("before_tool", f"{call.name} call paused once, to show {listed(unseen)}", unseen)
        return deliver(scene, moment, [due], hold=True)
    # The model wrote this call in the same response as a held one, so without seeing the rule.
    is_sibling = scene.traits.batches and any(rule.name in agent.holding for rule in rules)
    if is_sibling and signature not in agent.held_calls:
        agent.held_calls = [*agent.held_calls, signature]
        return Reply(parts=[_SAME_BATCH], hold=True)
    return Reply()
