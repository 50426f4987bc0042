"""Codex CLI. Its events and replies are Claude Code's, with an event after each tool call."""

from __future__ import annotations

from typing import Any

from context_refresh.events import MAIN, Event, Origin
from context_refresh.hosts import claude, defaults
from context_refresh.hosts.protocol import Hearing
from context_refresh.model import Entry, EntryKind, ToolCall, Traits
from context_refresh.parsers.fields import list_at, number_at, object_at, text_at

NAME = "codex"
SESSION_VARIABLE = "CODEX_SESSION_ID"
AGENT_VARIABLE = "CODEX_THREAD_ID"

KINDS = {
    "SessionStart": "start",
    "UserPromptSubmit": "prompt",
    "PreToolUse": "before_tool",
    "PostToolUse": "after_tools",
    "SubagentStart": "subagent_start",
    "Stop": "stop",
    "PreCompact": "before_compact",
}
CARRY_TEXT = ("start", "prompt", "after_tools", "subagent_start")
_NOTIFICATIONS = ("<subagent_notification>", "<turn_aborted>")
_ROLES = {"assistant": EntryKind.REPLY, "developer": EntryKind.INJECTED}
_EXIT_CODES = ("Process exited with code ", "Exit code: ")
_TOOL_NAMES = {
    "exec_command": "Bash",
    "shell_command": "Bash",
    "spawn_agent": "Agent",
    "update_plan": "TodoWrite",
    "view_image": "Read",
}

HEARING = Hearing(
    KINDS,
    defaults.heard_as(_TOOL_NAMES),
    odd_prompts=_NOTIFICATIONS,
    waking_marks=('"compacted"',),
    reply_mark='"assistant"',
    size_mark='"last_token_usage"',
    size_fields=("payload.info.last_token_usage.input_tokens",),
)

guest = defaults.no_guest
write_reply = claude.write_reply
branch_point = defaults.no_branch_point
write_task = defaults.no_task
subagent_transcripts = defaults.no_subagent_transcripts


def folder() -> str:
    return defaults.folder_from("CODEX_HOME", ".codex")


def traits() -> Traits:
    return Traits(
        part_size=defaults.UNCAPPED,  # by additionalContextLimit, which a denial does not heed
        counts_bytes=True,
        announces_task=True,
        instruction_names=(("AGENTS.override.md",), ("AGENTS.md",)),
        user_instructions=(f"{folder()}/AGENTS.md",),
    )


def read_event(payload: dict[str, Any], hint: str) -> Event | None:
    name = text_at(payload, "hook_event_name")
    kind = KINDS.get(name)
    if kind is None:
        return None
    tool, given = text_at(payload, "tool_name"), object_at(payload, "tool_input")
    origin = Origin(
        session=text_at(payload, "session_id"),
        name=name,
        agent=text_at(payload, "agent_id") or MAIN,
        agent_type=text_at(payload, "agent_type"),
        folder=text_at(payload, "cwd"),
        cwd=text_at(payload, "cwd"),
        transcript=text_at(payload, "transcript_path"),
        turn=text_at(payload, "turn_id"),
        can_inject=kind in CARRY_TEXT,
    )
    return defaults.event_of(
        kind,
        origin,
        source=text_at(payload, "source"),
        prompt=text_at(payload, "prompt"),
        notifications=_NOTIFICATIONS,
        calls=[_call(tool, given, text_at(payload, "tool_use_id"))] if tool else [],
        reply=text_at(payload, "last_assistant_message"),
    )


def _call(name: str, given: dict[str, Any], call_id: str) -> ToolCall:
    if name == "apply_patch":
        return defaults.patch_call(text_at(given, "command") or text_at(given, "input"), call_id)
    if name in ("exec_command", "shell_command"):
        given = {"command": text_at(given, "cmd") or text_at(given, "command")}
    elif name == "spawn_agent":
        kind = text_at(given, "agent_type") or "default"
        given = {"prompt": text_at(given, "message"), "subagent_type": kind}
    elif name == "update_plan":
        given = defaults.todo_input(given, "plan", "step")
    return defaults.tool_call(_TOOL_NAMES.get(name, name), given, call_id)


def read_row(row: dict[str, Any]) -> list[Entry]:
    item = object_at(row, "payload")
    if row.get("type") == "compacted":
        return [Entry(EntryKind.COMPACTED)]
    if row.get("type") == "response_item":
        return _item_entries(item)
    if text_at(item, "item", "type") == "UserMessage":  # the user's role also has the host's text
        return [Entry(EntryKind.PROMPT, text=_text_of(item["item"], "content"))]
    if item.get("type") == "user_message":
        return [Entry(EntryKind.PROMPT, text=text_at(item, "message"))]
    response = str(number_at(item, "info", "total_token_usage", "total_tokens"))
    output = number_at(item, "info", "last_token_usage", "output_tokens")
    return defaults.usage(row, HEARING, response, output)


def _item_entries(item: dict[str, Any]) -> list[Entry]:
    kind, call_id = item.get("type"), text_at(item, "call_id")
    if kind in ("function_call", "custom_tool_call"):
        given = defaults.arguments(item.get("arguments") or item.get("input"))
        return [
            Entry(EntryKind.CALL, id=call_id, call=_call(text_at(item, "name"), given, call_id))
        ]
    if kind in ("function_call_output", "custom_tool_call_output"):
        text = _text_of(item, "output")
        codes = [text[:300].partition(words)[2][:1] for words in _EXIT_CODES]
        failed = any(code not in ("", "0") for code in codes) or text.startswith("Command blocked")
        return [Entry(EntryKind.RESULT, id=call_id, text=text, failed=failed)]
    said = _ROLES.get(text_at(item, "role"))
    return [Entry(said, text=_text_of(item, "content"))] if said else []


def _text_of(holder: object, key: str) -> str:
    return text_at(holder, key) or "\n".join(text_at(b, "text") for b in list_at(holder, key))
