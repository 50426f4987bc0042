"""Carrying on where state can't be kept: the rules go out when a window opens, and when asked."""

import os
import time
from dataclasses import replace

from context_refresh.core.request import read_request
from context_refresh.disk import bare
from context_refresh.events import Event, How, Prompt, Start, SubagentStart
from context_refresh.hosts.protocol import Host
from context_refresh.model import Problem
from context_refresh.runtime.engine import Engine
from context_refresh.store.conversation import Conversation
from context_refresh.text.intents import Intent


def answer_without_state(event: Event, host: Host, number: int, cause: str) -> tuple[str, str]:
    """Return this hook's part, and what the user is shown.

    With no outbox to share, each of an event's hooks makes the delivery and takes its own part.
    """
    request, is_opening = read_request(event), isinstance(event, (Start, SubagentStart))
    wants_rules = is_opening or request.intent is Intent.REFRESH
    if not (is_opening or isinstance(event, Prompt)):
        return "", ""
    if number > 1 and not wants_rules:  # a pin or a `forget` must be carried out once
        return "", ""
    engine = Engine(
        host, Conversation(event.origin.session), lambda it: replace(it, periodic=False)
    )
    if not wants_rules:
        engine.traits = engine.traits._replace(parts=1)
    if isinstance(event, Prompt):  # take it that the start was sent all that it should have been
        origin = event.origin._replace(can_inject=True)
        engine.handle(Start(origin, How.RESUME), time.time())
        while engine.take(engine.conversation.ledger.main):
            pass
    outcome = engine.handle(event, time.time())
    is_wanted = wants_rules or request.commands or request.intent is Intent.HINT
    parts = engine.take_all(outcome) if is_wanted else []
    text = "".join(parts[number - 1 : number])
    if number > 1:
        # A source says some things once, to whichever hook reaches it first.
        return text, "\n".join(
            said for it in outcome.facts.responses.values() for said in it.messages
        )
    shown = outcome.shown if is_wanted else "\n".join(outcome.plan.messages)
    if outcome.facts.settings.enabled and (_is_first_failure(event) or is_opening or parts):
        message = f"state can't be kept ({cause}), so rules go out only at the start and on request"
        fix = "free some space, or set CONTEXT_REFRESH_STATE_DIR to a folder of your own"
        shown = f"{shown}\n{Problem(bare.state_root(), message, fix)}".strip()
    return text, shown


def _is_first_failure(event: Event) -> bool:
    """An empty file still fits on a full disk. Where none does, the start event has warned."""
    marker = f"{bare.conversation_folder(event.origin.session)}/warned"
    try:
        os.close(os.open(marker, os.O_CREAT | os.O_EXCL, 0o600))
    except OSError:
        return False
    return True
