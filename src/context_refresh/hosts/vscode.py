"""VS Code's own agent, from its documented hooks. It runs the hooks written for Copilot CLI."""

from __future__ import annotations

from typing import Any

from context_refresh.door import listening
from context_refresh.events import MAIN, Event, Origin
from context_refresh.hosts import claude, defaults
from context_refresh.hosts.protocol import Hearing
from context_refresh.model import ToolCall, Traits
from context_refresh.parsers.fields import list_at, object_at, text_at

NAME = "vscode"
SESSION_VARIABLE = AGENT_VARIABLE = ""

KINDS = {
    "SessionStart": "start",
    "UserPromptSubmit": "prompt",
    "PreToolUse": "before_tool",
    "PostToolUse": "after_tools",
    "SubagentStart": "subagent_start",
    "Stop": "stop",
    "PreCompact": "start",  # nothing follows it, so it stands for the new window
}
_TOOL_NAMES = {
    "run_in_terminal": "Bash",
    "runTerminalCommand": "Bash",
    "read_file": "Read",
    "create_file": "Write",
    "createFile": "Write",
    "editFiles": "Edit",
    "replace_string_in_file": "Edit",
    "multi_replace_string_in_file": "Edit",
    "insert_edit_into_file": "Edit",
}

HEARING = Hearing(KINDS, defaults.heard_as(_TOOL_NAMES), sized_keys=("prompt", "tool_response"))

guest = defaults.no_guest
read_row = defaults.no_entries
revise = defaults.no_revision
branch_point = defaults.no_branch_point
write_task = defaults.no_task
subagent_transcripts = defaults.no_subagent_transcripts


def traits() -> Traits:
    return Traits(
        counts_bytes=True,
        instruction_names=(("AGENTS.md", "CLAUDE.md", ".claude/CLAUDE.md"),),
        rule_folders=(".claude/rules",),
        rule_formats=("copilot",),
    )


def read_event(payload: dict[str, Any], hint: str) -> Event | None:
    name = text_at(payload, "hook_event_name") or text_at(payload, "hookEventName")
    kind = KINDS.get(name)
    if kind is None:
        return None
    tool = text_at(payload, "tool_name")
    origin = Origin(
        session=text_at(payload, "session_id") or text_at(payload, "sessionId"),
        name=name,
        agent=text_at(payload, "agent_id") or MAIN,
        agent_type=text_at(payload, "agent_type"),
        folder=text_at(payload, "cwd"),
        cwd=text_at(payload, "cwd"),
        added_tokens=listening.growth_in(payload, HEARING.sized_keys),
        can_inject=name in ("SessionStart", "UserPromptSubmit", "PostToolUse", "SubagentStart"),
    )
    return defaults.event_of(
        kind,
        origin,
        source={"SessionStart": "startup", "PreCompact": "compact"}.get(name, ""),
        prompt=text_at(payload, "prompt"),
        calls=[_call(tool, object_at(payload, "tool_input"))] if tool else [],
        was_continued=payload.get("stop_hook_active") is True,
    )


def _call(name: str, given: dict[str, Any]) -> ToolCall:
    if name == "apply_patch":
        return defaults.patch_call(text_at(given, "input"))
    call = defaults.tool_call(_TOOL_NAMES.get(name, name), given)
    if call.name == "Edit":
        more = [text_at(change, "filePath") for change in list_at(given, "replacements")]
        more += [path for path in list_at(given, "files") if isinstance(path, str)]
        return call._replace(paths=[*call.paths, *filter(None, more)])
    return call


def write_reply(event_name: str, text: str, notice: str, hold: bool) -> dict[str, Any]:
    reply = claude.write_reply(event_name, text, notice, hold)
    if "decision" in reply:
        verdict = {key: reply.pop(key) for key in ("decision", "reason")}
        reply["hookSpecificOutput"] = {"hookEventName": event_name, **verdict}
    elif text and hold:  # a denial's reason goes to the user, and only this to the model
        reply["hookSpecificOutput"].update(
            permissionDecisionReason="Held once for the project's rules.", additionalContext=text
        )
    return reply
