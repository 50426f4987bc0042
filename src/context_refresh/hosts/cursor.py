"""Cursor, from its documented hooks. Its transcript has no documented format, so none is read."""

from __future__ import annotations

import os
from typing import Any

from context_refresh.disk import fileio, pathnames
from context_refresh.door import listening
from context_refresh.events import Event, Origin
from context_refresh.hosts import defaults
from context_refresh.hosts.protocol import Hearing
from context_refresh.model import Traits
from context_refresh.parsers.fields import list_at, text_at
from context_refresh.text.mark import TITLE

NAME = "cursor"
SESSION_VARIABLE = ""
AGENT_VARIABLE = "CURSOR_AGENT"

KINDS = {
    "sessionStart": "start",
    "beforeSubmitPrompt": "prompt",
    "preToolUse": "before_tool",
    "postToolUse": "after_tools",
    "afterAgentResponse": "stop",  # after each reply, even in the middle of a turn
    "stop": "stop",
    "preCompact": "start",  # nothing follows it, so it stands for the new window
}
_TOOL_NAMES = {"Shell": "Bash", "Task": "Agent", "StrReplace": "Edit", "Delete": "Edit"}

HEARING = Hearing(
    KINDS,
    defaults.heard_as(_TOOL_NAMES),
    reply_key="text",
    odd_prompts=(TITLE,),  # our reason for going on with a turn
    sized_keys=("prompt", "text", "tool_output"),
)

guest = defaults.no_guest
read_row = defaults.no_entries
revise = defaults.no_revision
branch_point = defaults.no_branch_point
write_task = defaults.no_task
subagent_transcripts = defaults.no_subagent_transcripts


def traits() -> Traits:
    return Traits(
        counts_bytes=True,
        instruction_names=(("AGENTS.md", "CLAUDE.md"),),
        subfolder_names=("AGENTS.md",),
        rule_formats=("cursor",),
    )


def _project(payload: dict[str, Any]) -> str:
    roots = [root for root in list_at(payload, "workspace_roots") if isinstance(root, str)]
    return os.environ.get("CURSOR_PROJECT_DIR", "") or next(iter(roots), "")


def has_own_hooks(payload: dict[str, Any]) -> bool:
    """Tell whether `install cursor` was run, so that Claude Code's hooks have nothing to add."""
    for folder in filter(None, (pathnames.home(), _project(payload))):
        try:
            if b" cursor start alone" in fileio.read_bytes(f"{folder}/.cursor/hooks.json", 1 << 20):
                return True
        except (OSError, ValueError):
            continue
    return False


def read_event(payload: dict[str, Any], hint: str) -> Event | None:
    name = text_at(payload, "hook_event_name")
    kind = KINDS.get(name)
    if kind is None:
        return None
    tool, given = text_at(payload, "tool_name"), defaults.arguments(payload.get("tool_input"))
    call = defaults.tool_call(_TOOL_NAMES.get(tool, tool), given, text_at(payload, "tool_use_id"))
    origin = Origin(
        session=text_at(payload, "conversation_id") or text_at(payload, "session_id"),
        name=name,
        folder=_project(payload),
        cwd=text_at(payload, "cwd"),
        turn=text_at(payload, "generation_id"),
        added_tokens=listening.growth_in(payload, HEARING.sized_keys),
        can_inject=name in ("sessionStart", "postToolUse"),
    )
    return defaults.event_of(
        kind,
        origin,
        source={"sessionStart": "startup", "preCompact": "compact"}.get(name, ""),
        prompt=text_at(payload, "prompt"),
        calls=[call] if tool else [],
        reply=text_at(payload, "text"),
        notifications=(TITLE,),
        is_finished=name == "stop" and text_at(payload, "status") == "completed",
    )


def write_reply(event_name: str, text: str, notice: str, hold: bool) -> dict[str, Any]:
    if text and event_name == "stop":
        return {"followup_message": text}
    if text and hold:
        return {"permission": "deny", "agent_message": text, "user_message": notice}
    # Before a call, "allow" would grant it and any other object block it. No output does neither.
    return {"additional_context": text} if text and event_name != "preToolUse" else {}
