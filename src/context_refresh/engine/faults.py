"""Carrying on when state can't be kept, and recording our own faults."""

from __future__ import annotations

import os
import time

from context_refresh.disk import bare, fileio, pathnames
from context_refresh.disk.bare import conversation_folder
from context_refresh.engine.loop import handle
from context_refresh.engine.requests import LOADER
from context_refresh.engine.scene import Scene
from context_refresh.hosts.protocol import Host
from context_refresh.model import Event, Problem, Reply
from context_refresh.schedule.moment import intent_of
from context_refresh.state import Held
from context_refresh.store.conversation import Conversation


def answer_without_state(event: Event, host: Host, number: int, cause: str) -> Reply:
    """Send the rules when a window opens, and when asked. Nothing else can be known to be due.

    With no outbox to share, each of an event's hooks makes the delivery and takes its own part.
    """
    is_opening = event.kind in ("start", "subagent_start")
    if not is_opening and not event.from_user:
        return Reply()
    scene = Scene(event, host, Conversation(event.session), time.time())
    if not is_opening and not _asks_for_rules(event.prompt):
        if number > 1:  # a pin or a `forget` must be carried out once
            return Reply()
        scene.traits.parts = 1
    if not is_opening:
        _assume_all_is_held(scene)
    reply = handle(scene, for_all_hooks=True)
    if number > 1:
        return Reply(parts=reply.parts[number - 1 :])
    if scene.settings.enabled and (_is_first_failure(event) or is_opening or reply.parts):
        message = f"state can't be kept ({cause}), so rules go out only at the start and on request"
        fix = "free some space, or set CONTEXT_REFRESH_STATE_DIR to a folder of your own"
        reply.notice = f"{reply.notice}\n{Problem(bare.state_root(), message, fix)}".strip()
    return reply


def _asks_for_rules(prompt: str) -> bool:
    is_command = prompt.lstrip().startswith("/")
    return LOADER in prompt.split()[0] if is_command else intent_of(prompt) == "user_request"


def _assume_all_is_held(scene: Scene) -> None:
    scene.agent.folder = pathnames.absolute(scene.event.folder or ".")
    scene.scan()
    scene.agent.started = True
    scene.agent.held = {item.name: Held(version=item.version) for item in scene.catalog.items}
    scene.catalog.knowledge_cues = ""
    scene.settings.periodic = scene.catalog.settings["periodic"] = False
    scene.ledger.unshown = []


def _is_first_failure(event: Event) -> bool:
    """An empty file still fits on a full disk. Where none does, the start event has warned."""
    marker = f"{conversation_folder(event.session)}/warned"
    try:
        os.close(os.open(marker, os.O_CREAT | os.O_EXCL, 0o600))
    except OSError:
        return False
    return True


def log_fault() -> str:
    """Write the traceback being handled where the user can find it, and say where that is."""
    import sys
    import traceback

    path = f"{bare.state_root()}/fault.log"
    try:
        fileio.replace_file(path, traceback.format_exc().encode("utf-8", "replace"))
    except OSError:
        traceback.print_exc(file=sys.stderr)
        sys.stderr.flush()
        return "the hook's error output"
    return path
