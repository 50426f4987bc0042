"""Gemini CLI."""

from __future__ import annotations

from typing import Any

from context_refresh.disk import bare
from context_refresh.door import listening
from context_refresh.events import MAIN, Event, Origin
from context_refresh.hosts import defaults
from context_refresh.hosts.protocol import Hearing
from context_refresh.model import Entry, EntryKind, ToolCall, Traits
from context_refresh.parsers.fields import list_at, number_at, object_at, read_json, text_at
from context_refresh.text.mark import from_mark

NAME = "gemini"
SESSION_VARIABLE = ""
AGENT_VARIABLE = "GEMINI_CLI"

# PreCompress is no use: it fires before every request, whether or not that compresses.
KINDS = {
    "SessionStart": "start",
    "BeforeAgent": "prompt",
    "BeforeTool": "before_tool",
    "AfterTool": "after_tools",
    "AfterAgent": "stop",
    "SessionEnd": "end",
}
_TOOL_NAMES = {
    "run_shell_command": "Bash",
    "read_file": "Read",
    "replace": "Edit",
    "write_file": "Write",
    "grep_search": "Grep",
    "glob": "Glob",
    "web_fetch": "WebFetch",
    "google_web_search": "WebSearch",
    "exit_plan_mode": "ExitPlanMode",
    "invoke_agent": "Agent",
    "activate_skill": "Skill",
    "write_todos": "TodoWrite",
}
_OURS = "<hook_context>"
_LONGEST_RESULT, _LEAST_ROOM = 39_900, 8_000

HEARING = Hearing(
    KINDS,
    defaults.heard_as(_TOOL_NAMES),
    reply_key="prompt_response",
    odd_prompts=(_OURS,),
    bulk_rows=('{"$set"', '{"$patch"'),
    waking_marks=("<state_snapshot>", '"$rewindTo"'),
    tail_mark='"invoke_agent"',
    reply_mark='"gemini"',
    size_mark='"tokens"',
    size_fields=("tokens.input",),
    size_where={"type": "gemini", "toolCalls": None},
)

guest = defaults.no_guest
write_task = defaults.no_task
subagent_transcripts = defaults.no_subagent_transcripts


def folder() -> str:
    return defaults.folder_from("GEMINI_CLI_HOME", ".") + "/.gemini"


def traits() -> Traits:
    return Traits(
        part_size=defaults.UNCAPPED,
        hold_size=_LONGEST_RESULT,
        instruction_names=(("GEMINI.md",),),
        user_instructions=(f"{folder()}/GEMINI.md",),
        reads_subfolders=True,
        follows_imports=True,
    )


def read_event(payload: dict[str, Any], hint: str) -> Event | None:
    name = text_at(payload, "hook_event_name")
    kind = KINDS.get(name)
    if kind is None:
        return None
    tool, transcript = text_at(payload, "tool_name"), text_at(payload, "transcript_path")
    failed = bool(object_at(payload, "tool_response").get("error"))
    call = _call(tool, object_at(payload, "tool_input"))._replace(failed=failed)
    delegation = _running_subagent(transcript, payload) if tool else None
    prompt = text_at(payload, "prompt") if kind == "prompt" else ""
    if prompt.startswith(_OURS):  # with -p, other extensions' start text is put in front
        prompt = prompt.rpartition("</hook_context>")[2].lstrip()
    room = _room_after(tool, payload) if kind == "after_tools" else defaults.UNCAPPED
    origin = Origin(
        session=text_at(payload, "session_id"),
        name=name,
        agent=text_at(delegation, "id") or MAIN,
        agent_type=text_at(delegation, "args", "agent_name"),
        folder=text_at(payload, "cwd"),
        cwd=text_at(payload, "cwd"),
        # The start of a resumed conversation names a new file, which is then thrown away.
        transcript="" if delegation or kind == "start" else transcript,
        # Not at the start: with -p that text joins the prompt, which a resume then drops.
        can_inject=kind == "prompt" or (kind == "after_tools" and room >= _LEAST_ROOM),
        room=max(room, _LEAST_ROOM),
    )
    return defaults.event_of(
        kind,
        origin,
        source=text_at(payload, "source"),
        prompt=prompt,
        calls=[call] if tool else [],
        reply=text_at(payload, "prompt_response"),
    )


def _room_after(tool: str, payload: dict[str, Any]) -> int:
    """Our text joins the result, and the host cuts a long one from the shell or an MCP server."""
    if tool != "run_shell_command" and not tool.startswith("mcp_"):
        return defaults.UNCAPPED
    result = object_at(payload, "tool_response")
    parts = [text_at(part, "text") for part in list_at(result, "llmContent")]
    return _LONGEST_RESULT - sum(map(len, [text_at(result, "llmContent"), *parts]))


def _running_subagent(transcript: str, payload: dict[str, Any]) -> object:
    """A subagent's events look like the main agent's, which is then waiting for it."""
    try:
        with open(bare.open_file(transcript), "rb") as file:
            file.seek(max(0, file.seek(0, 2) - listening.TAIL))
            last = file.read().rpartition(b'\n{"id":')[2].partition(b"\n")[0]
        row = read_json(b'{"id":' + last) if b'"invoke_agent"' in last else None
    except (OSError, ValueError):
        return None
    calls, this = list_at(row, "toolCalls"), (payload["tool_name"], payload.get("tool_input"))
    if this[0] == "invoke_agent" or any(
        (text_at(call, "name"), object_at(call, "args")) == this for call in calls
    ):
        return None
    waiting = (call for call in calls if text_at(call, "status") in ("scheduled", "executing"))
    return next((call for call in waiting if text_at(call, "name") == "invoke_agent"), None)


def _call(name: str, given: dict[str, Any], call_id: str = "") -> ToolCall:
    if name == "invoke_agent":
        given = {**given, "subagent_type": text_at(given, "agent_name")}
    elif name == "activate_skill":
        given = {"skill": text_at(given, "name")}
    elif name == "write_todos":
        given = defaults.todo_input(given, "todos", "description")
    call = defaults.tool_call(_TOOL_NAMES.get(name, name), given, call_id)
    return call._replace(loads_instructions=bool(call.paths))


def write_reply(event_name: str, text: str, notice: str, hold: bool) -> dict[str, Any]:
    reply: dict[str, Any] = {"systemMessage": notice} if notice else {}
    if text and hold:
        reply.update(decision="deny", reason=text)
    elif text:
        reply["hookSpecificOutput"] = {"hookEventName": event_name, "additionalContext": text}
    return reply


def read_row(row: dict[str, Any]) -> list[Entry]:
    if row.get("type") == "user":
        return _user_entries(row)
    if row.get("type") != "gemini":
        return []
    # A response is written again when its calls are scheduled, and again as they end.
    if calls := list_at(row, "toolCalls"):
        if any(text_at(call, "status") != "scheduled" for call in calls):
            return []
        made = [_call(text_at(c, "name"), object_at(c, "args"), text_at(c, "id")) for c in calls]
        return [Entry(EntryKind.CALL, id=call.id, call=call) for call in made]
    entries = [Entry(EntryKind.REPLY, text=text)] if (text := text_at(row, "content")) else []
    output = number_at(row, "tokens", "output")
    return entries + defaults.usage(row, HEARING, text_at(row, "id"), output)


def _user_entries(row: dict[str, Any]) -> list[Entry]:
    parts = list_at(row, "content")
    texts = [text_at(part, "text") for part in parts] or [text_at(row, "content")]
    shown = list_at(row, "displayContent")
    if "<state_snapshot>" in texts[0] and not shown:
        return [Entry(EntryKind.COMPACTED)]
    typed = text_at(shown[0], "text") if shown else texts[0]  # later parts are attached files
    is_typed = typed and not typed.startswith((_OURS, "<session_context>", "System: "))
    entries = [Entry(EntryKind.PROMPT, text=typed)] if is_typed else []
    for part in parts:
        if answer := object_at(part, "functionResponse"):
            error = text_at(answer, "response", "error")
            text = error or text_at(answer, "response", "output")
            outcome = text.partition(_OURS)[0]
            failed = bool(error) or "\nExit Code: " in outcome
            entries.append(
                Entry(EntryKind.RESULT, id=text_at(answer, "id"), text=outcome, failed=failed)
            )
            texts.append(text)
    for text in texts:
        for block in text.split(_OURS)[1:]:  # the texts of several hooks share one block
            entries.append(Entry(EntryKind.INJECTED, text=from_mark(block)))
        for attached in text.split("--- Context from: ")[1:]:
            entries.append(Entry(EntryKind.LOADED, text=attached.partition(" ---\n")[0]))
    return entries


def branch_point(row: dict[str, Any]) -> tuple[bytes, ...] | None:
    # The named message goes too, so the parent is the row whose line end comes before it.
    first_gone = text_at(row, "$rewindTo")
    return (f'\n{{"id":"{first_gone}"'.encode("utf-8", "replace"),) if first_gone else None
