"""One hook's turn at a conversation: run the engine, unless another hook of this event has."""

from __future__ import annotations

import time

from context_refresh.hosts.protocol import Host
from context_refresh.ledger import siblings
from context_refresh.model import Event, Reply
from context_refresh.state import SHARED_EVENTS, Catalog
from context_refresh.store.conversation import Conversation


def answer_in_turn(
    event: Event, host: Host, conversation: Conversation, role: str, payload: bytes
) -> Reply:
    """Return this hook's reply. The caller holds the conversation's lock."""
    if event.kind == "before_tool":
        from context_refresh.engine.before_tool import wait_for_turn

        wait_for_turn(event, conversation)
    has_siblings = role.isdecimal() and event.kind in SHARED_EVENTS
    key, number = (siblings.key_of(payload), int(role)) if has_siblings else ("", 1)
    try:
        return _answer(event, host, conversation, key, number)
    except (TypeError, AttributeError, LookupError, ValueError):  # state that is valid JSON only
        conversation.start_afresh(event.agent)
        return _answer(event, host, conversation, key, number)


def _answer(event: Event, host: Host, conversation: Conversation, key: str, number: int) -> Reply:
    agent = conversation.agent(event.agent)
    reply = Reply()
    if siblings.is_first(agent, key, number):
        had_hooks = conversation.ledger.prompt_hooks
        reply = _run_engine(event, host, conversation)
        # A hook that slept or died at an earlier event must not take its next for that one. This
        # agent's lone hook shows that those are over, and sleepers wake when the number grows.
        if not key or conversation.ledger.prompt_hooks != had_hooks:
            agent.events = {}
        agent.events.pop(key, None)
    elif agent.outbox and event.can_inject:
        from context_refresh.ledger import outbox

        reply.parts = outbox.take_up_to(1, conversation, agent, event, time.time())
    if key:
        siblings.note(agent, key, number)
    return reply


def _run_engine(event: Event, host: Host, conversation: Conversation) -> Reply:
    from context_refresh.engine.loop import handle
    from context_refresh.engine.scene import Scene

    ledger, folder = conversation.ledger, conversation.folder
    had_hooks = ledger.prompt_hooks
    scene = Scene(event, host, conversation, time.time())
    reply = handle(scene)
    if scene.traits.parts > 1:
        siblings.set_idle(folder, "before_tool", "guard", not scene.is_guarded())
    if ledger.prompt_hooks != had_hooks:
        for number in range(2, scene.traits.parts + 1):
            siblings.set_idle(folder, "prompt", str(number), number > ledger.prompt_hooks)
    has_spares = ledger.prompt_hooks < scene.traits.parts
    if has_spares and scene.has_texts and scene.agent.folder == ledger.main.folder:
        siblings.watch(folder, _where_rules_grow(scene.catalog))
    return reply


def _where_rules_grow(catalog: Catalog) -> dict[str, str]:
    """Most watched paths do not exist, and each would cost every spare hook's shell some time."""
    core = {item.file for item in catalog.items if item.tier == "core"}
    likely = (f"{catalog.project.root}/CLAUDE.md", "/.claude/context", "/.claude/rules")
    return {
        path: stamp
        for path, stamp in catalog.watched.items()
        if path not in core and (stamp or path.endswith(likely))
    }
