"""Claude Code."""

from __future__ import annotations

import os
from contextlib import suppress
from typing import Any

from context_refresh.disk import fileio, pathnames, places
from context_refresh.door import listening
from context_refresh.events import MAIN, Event, Origin
from context_refresh.hosts import claude_loading as loading
from context_refresh.hosts import claude_speech as speech
from context_refresh.hosts import cursor, defaults
from context_refresh.hosts.protocol import Hearing
from context_refresh.model import Entry, EntryKind, ToolCall, Traits
from context_refresh.parsers.fields import list_at, number_at, object_at, read_json, text_at

NAME = "claude"
SESSION_VARIABLE = "CLAUDE_CODE_SESSION_ID"
AGENT_VARIABLE = "CLAUDECODE"

KINDS = {
    "SessionStart": "start",
    "UserPromptSubmit": "prompt",
    "PreToolUse": "before_tool",
    "PostToolBatch": "after_tools",
    "SubagentStart": "subagent_start",
    "Stop": "stop",
    "PreCompact": "before_compact",
    "SessionEnd": "end",
}
CARRY_TEXT = ("start", "prompt", "after_tools", "subagent_start")
_TOOL_NAMES = {
    "Task": "Agent",
    "MultiEdit": "Edit",
    "NotebookEdit": "Edit",
    "PowerShell": "Bash",
    "Monitor": "Bash",  # it runs a command, and reports each line of its output
}
_FAILURES = ("<tool_use_error>", *speech.NOT_RUN)
_ERRORS = ("Exit code ",)
_LONGEST_TIMER_FILE = 1024 * 1024
_SETTINGS = ("settings.json", "settings.local.json")
_VIEWERS = ("cat ", "head ", "tail ", "sed -n ", "grep ")
_SIZES = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")

HEARING = Hearing(
    KINDS,
    _TOOL_NAMES,
    batch_key="tool_calls",
    result_key="tool_response",
    outcomes={listening.FAILED: _FAILURES, listening.ERRED: _ERRORS},
    odd_prompts=(*speech.NOTIFICATIONS, *(f"<{tag}" for tag in speech.WRAPPERS)),
    timer_key="session_crons",
    timer_tools=("CronCreate", "ScheduleWakeup"),
    timer_file=".claude/scheduled_tasks.json",
    bulk_rows=('{"type":"api-request',),
    waking_marks=('"compact_boundary"', *loading.MARKS),
    reply_mark='"assistant"',
    size_mark='"usage"',
    size_fields=[f"message.usage.{key}" for key in _SIZES],
    size_where={"type": "assistant"},
    turn_marks=('"user"', '"SessionStart"'),
    result_mark='"tool_use_id"',
)

revise = defaults.no_revision


def traits() -> Traits:
    user = places.user_folder()
    return Traits(
        parts=5,
        hold_size=48_000,
        task_room=30_000,
        batches=True,
        keeps_last_delivery=True,
        restores_loaded=True,
        bare_agents=("Explore", "Plan"),
        forked_agents=("fork",),
        instruction_names=(("CLAUDE.md", ".claude/CLAUDE.md"), ("AGENTS.md",)),
        local_names=("CLAUDE.local.md",),
        rule_folders=(".claude/rules",),
        user_instructions=(f"{user}/CLAUDE.md", f"{user}/rules"),
        settings_files=(f"{user}/settings.json", *(f".claude/{name}" for name in _SETTINGS)),
        exclusion_key="claudeMdExcludes",
        attribution_keys=("attribution", "includeCoAuthoredBy"),
        reads_above_project=True,
        reads_subfolders=True,
        follows_imports=True,
        names_each_file=True,
        stays_in_start=True,
    )


def guest(payload: dict[str, Any]) -> str | None:
    is_cursor = "cursor_version" in payload if payload else os.environ.get("CURSOR_VERSION")
    if not is_cursor:
        return None
    return "" if cursor.has_own_hooks(payload) else cursor.NAME


def read_event(payload: dict[str, Any], hint: str) -> Event | None:
    name = text_at(payload, "hook_event_name")
    kind = KINDS.get(name)
    if kind is None:  # hosts add events faster than we release
        return None
    agent, transcript = text_at(payload, "agent_id"), text_at(payload, "transcript_path")
    if agent and transcript:
        transcript = f"{transcript.removesuffix('.jsonl')}/subagents/agent-{agent}.jsonl"
    given = [payload] if kind == "before_tool" else list_at(payload, "tool_calls")
    calls = [_finished_call(call) for call in given]
    folder = os.environ.get("CLAUDE_PROJECT_DIR", "") or text_at(payload, "cwd")
    origin = Origin(
        session=text_at(payload, "session_id"),
        name=name,
        agent=agent or MAIN,
        agent_type=text_at(payload, "agent_type"),
        folder=folder,
        cwd=text_at(payload, "cwd"),
        transcript=transcript,
        turn=text_at(payload, "prompt_id"),
        can_inject=kind in CARRY_TEXT,
        timers=_timers(payload, calls if kind == "after_tools" else [], folder),
    )
    prompt = text_at(payload, "prompt")
    words = speech.unwrapped(prompt)
    return defaults.event_of(
        kind,
        origin,
        source=text_at(payload, "source"),
        prompt=words,
        notifications=speech.NOTIFICATIONS,
        handovers=(speech.HANDOVER,),
        is_typed=bool(words) or not prompt,
        calls=calls,
        reply=text_at(payload, "last_assistant_message"),
        context_tokens=number_at(payload, "context_tokens"),
        is_finished=not any(map(_is_subagent, list_at(payload, "background_tasks"))),
        was_continued=payload.get("stop_hook_active") is True,
    )


def _is_subagent(task: object) -> bool:
    """Its report will wake the main agent, whose turn then ends again. A server may never end."""
    return text_at(task, "type") == "subagent"


def _timers(payload: dict[str, Any], calls: list[ToolCall], folder: str) -> list[str]:
    """A turn's end lists those in memory, but not those on the disk, and may never come."""
    timers = [call.input for call in calls if call.name in HEARING.timer_tools and not call.failed]
    timers += list_at(payload, HEARING.timer_key)
    path = f"{folder}/{HEARING.timer_file}"
    with suppress(OSError, ValueError):
        # A repository's link must not lead out of it.
        if os.path.lexists(path) and pathnames.within(*map(pathnames.resolve, (path, folder))):
            timers += list_at(read_json(fileio.read_bytes(path, _LONGEST_TIMER_FILE)), "tasks")
    return [speech.unwrapped(text_at(timer, "prompt")) for timer in timers]


def _finished_call(call: object) -> ToolCall:
    name, call_id = text_at(call, "tool_name"), text_at(call, "tool_use_id")
    made, result = (
        _call(name, object_at(call, "tool_input"), call_id),
        text_at(call, "tool_response"),
    )
    return made._replace(failed=result.startswith(_FAILURES), has_erred=result.startswith(_ERRORS))


def _call(tool: str, given: dict[str, Any], call_id: str) -> ToolCall:
    is_powershell = tool == "PowerShell"
    name = _TOOL_NAMES.get(tool, tool)
    if name == "Agent":
        given = {"subagent_type": "general-purpose", **given}
    path = text_at(given, "file_path") or text_at(given, "notebook_path")
    command = text_at(given, "command")
    views = (
        tool != "Monitor"
        and not is_powershell
        and "|" not in command
        and ">" not in command
        and any(step.lstrip().startswith(_VIEWERS) for step in command.split("&&"))
    )
    return ToolCall(
        name=name,
        input=given,
        id=call_id,
        paths=[path] if path else [],
        is_powershell=is_powershell,
        loads_instructions=bool(path) or views,
    )


def write_reply(event_name: str, text: str, notice: str, hold: bool) -> dict[str, Any]:
    reply: dict[str, Any] = {"systemMessage": notice} if notice else {}
    if text and event_name == "Stop":
        reply.update(decision="block", reason=text)
    elif text:
        denial = {"permissionDecision": "deny", "permissionDecisionReason": text}
        output = denial if hold else {"additionalContext": text}
        reply["hookSpecificOutput"] = {"hookEventName": event_name, **output}
    return reply


def write_task(payload: dict[str, Any], task: str, notice: str) -> dict[str, Any]:
    """With no permissionDecision beside it, a changed input grants nothing."""
    changed = {**object_at(payload, "tool_input"), "prompt": task}
    output = {"hookEventName": "PreToolUse", "updatedInput": changed}
    return {**write_reply("", "", notice, hold=False), "hookSpecificOutput": output}


def read_row(row: dict[str, Any]) -> list[Entry]:
    kind = row.get("type")
    if kind == "assistant":
        return _model_entries(row)
    if kind == "user":
        return _user_entries(row)
    if kind == "attachment":
        return _attached_entries(object_at(row, "attachment")) or loading.attached_entries(row)
    return [Entry(EntryKind.COMPACTED)] if row.get("subtype") == "compact_boundary" else []


def _model_entries(row: dict[str, Any]) -> list[Entry]:
    message = object_at(row, "message")
    output = number_at(message, "usage", "output_tokens")
    entries = defaults.usage(row, HEARING, text_at(message, "id"), output)
    for block in list_at(message, "content"):
        if text_at(block, "type") == "tool_use":
            call = _call(text_at(block, "name"), object_at(block, "input"), text_at(block, "id"))
            entries.append(Entry(EntryKind.CALL, id=call.id, call=call))
        elif text_at(block, "type") == "text":
            entries.append(Entry(EntryKind.REPLY, text=text_at(block, "text")))
    return [*entries, Entry(EntryKind.INTERRUPTED)] if row.get("isApiErrorMessage") else entries


def _user_entries(row: dict[str, Any]) -> list[Entry]:
    message = object_at(row, "message")
    results = [b for b in list_at(message, "content") if text_at(b, "type") == "tool_result"]
    if results:
        return [entry for block in results for entry in _result_entries(block, row)]
    if row.get("isCompactSummary"):
        return [Entry(EntryKind.SUMMARY, text=_text_of(message, "content"))]
    if "planContent" in row:  # its origin is not the user
        return speech.plan_entries(text_at(row, "planContent"), text_at(row, "planFeedback"))
    text = _text_of(message, "content")
    if text.startswith("[Request interrupted"):
        return [Entry(EntryKind.INTERRUPTED)]
    if row.get("isMeta") and text.startswith("Stop hook feedback:"):
        return [Entry(EntryKind.INJECTED, text)]
    if row.get("isMeta") and (skills := loading.skill_entries(text)):
        return skills
    typed = speech.prompt_entries(message, "content") if speech.is_typed(row) else []
    return typed or [Entry(EntryKind.WOKEN)]


def _result_entries(block: dict[str, Any], row: dict[str, Any]) -> list[Entry]:
    call_id, text = text_at(block, "tool_use_id"), _text_of(block, "content")
    failed, decision = block.get("is_error") is True, text_at(row, "permissionDecision", "decision")
    # Older releases note no decision, so there the wording is all that tells.
    refused = failed and (decision == "reject" if decision else text.startswith(speech.NOT_RUN))
    entries = [Entry(EntryKind.RESULT, text, call_id, failed=failed, refused=refused)]
    if refused and (words := speech.refusal_in(text, row)):
        entries.append(Entry(EntryKind.REFUSAL, words, call_id))
    for question, *said in [] if failed else speech.answers_in(text, row):
        if words := "\n".join(dict.fromkeys(filter(None, map(str.strip, said)))):
            entries.append(Entry(EntryKind.ANSWER, words, call_id, question=question))
    return entries


def _attached_entries(attachment: dict[str, Any]) -> list[Entry]:
    kind = attachment.get("type")
    if kind == "hook_additional_context":
        texts = list_at(attachment, "content")
        return [Entry(EntryKind.INJECTED, text=text) for text in texts if isinstance(text, str)]
    if kind == "queued_command" and attachment.get("commandMode") == "prompt":
        return speech.prompt_entries(attachment, "prompt") if speech.is_typed(attachment) else []
    return []


def _text_of(holder: object, key: str) -> str:
    blocks = list_at(holder, key)
    return text_at(holder, key) or "\n".join(text_at(block, "text") for block in blocks).strip()


def branch_point(row: dict[str, Any]) -> tuple[bytes, ...] | None:
    # The results of parallel calls branch too, so only a row that opens a turn is a sign.
    parent = text_at(row, "parentUuid")
    if row.get("type") == "user":
        blocks = list_at(row, "message", "content")
        opens_turn = "parentUuid" in row and not any(text_at(b, "tool_use_id") for b in blocks)
    else:
        opens_turn = bool(parent) and text_at(row, "attachment", "hookEvent") == "SessionStart"
    if not opens_turn or row.get("isCompactSummary"):
        return None
    return tuple(
        f'"uuid":{gap}"{parent}"'.encode("utf-8", "replace") for gap in ("", " ") if parent
    )


def subagent_transcripts(transcript: str) -> list[str]:
    folder = f"{transcript.removesuffix('.jsonl')}/subagents"
    return [f"{folder}/{name}" for name in fileio.names_in(folder) if name.endswith(".jsonl")]
