"""Gemini CLI."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta
from itertools import takewhile
from typing import Any

from context_refresh.disk import bare
from context_refresh.door import listening
from context_refresh.events import MAIN, Event, Origin
from context_refresh.hosts import defaults
from context_refresh.hosts.nearby import Nearby
from context_refresh.hosts.protocol import Hearing
from context_refresh.model import Entry, EntryKind, ToolCall, Traits
from context_refresh.parsers.fields import list_at, number_at, object_at, read_json, text_at
from context_refresh.text.mark import TITLE, from_mark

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
_ATTACHED = "--- Context from: "
_OURS = "<hook_context>"
_BLOCKED = "Agent execution blocked: "
_DENIED = "[Operation Cancelled] Reason: User denied execution"
_NOT_RUN = (_DENIED, "Tool execution blocked: ", "Tool execution denied by policy")
_PLAN_REFUSED, _FEEDBACK = "Plan rejected. ", "Plan rejected. User feedback: "
_ENDED = ("success", "error", "cancelled")
_SAID_ONCE = (EntryKind.PROMPT, EntryKind.RESULT, EntryKind.REFUSAL)
_LONGEST_KEPT = 8 * 1024 * 1024  # of the history that a compression writes again
_LONGEST_RESULT, _LEAST_ROOM = 39_900, 8_000

HEARING = Hearing(
    KINDS,
    defaults.heard_as(_TOOL_NAMES),
    server_keys=("mcp_context.server_name", "mcp_context.tool_name"),
    reply_key="prompt_response",
    odd_prompts=(_OURS, TITLE),
    bulk_rows=('{"$set"', '{"$patch"'),
    waking_marks=("<state_snapshot>", '"$rewindTo"', _ATTACHED),
    tail_mark='"invoke_agent"',
    feedback_mark=f'"content":"{_BLOCKED}',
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
        settings_files=(f"{folder()}/settings.json", ".gemini/settings.json"),
        names_key="context.fileName",
        names_apply_in=folder(),
        reads_subfolders=True,
        keeps_comments=True,
        follows_imports=True,
    )


def read_event(payload: dict[str, Any], hint: str) -> Event | None:
    name = text_at(payload, "hook_event_name")
    kind = KINDS.get(name)
    if kind is None:
        return None
    tool, transcript = text_at(payload, "tool_name"), text_at(payload, "transcript_path")
    failed = bool(object_at(payload, "tool_response").get("error"))
    call = _call(tool, object_at(payload, "tool_input"))._replace(
        failed=failed, alias=listening.mcp_name(payload, HEARING.server_keys)
    )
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
        notifications=(TITLE,),
        is_typed=not (prompt and _is_feedback(prompt, payload)),
        calls=[call] if tool else [],
        reply=text_at(payload, "prompt_response"),
        was_continued=payload.get("stop_hook_active") is True,
    )


def _is_feedback(prompt: str, payload: dict[str, Any]) -> bool:
    """A hook that refuses the agent's reply has its reason sent as a prompt, after a warning.

    The warning has the hook's message in place of the reason, if it gave one. A refused prompt
    leaves the same warning, so then only the time tells.
    """
    for row in Nearby(text_at(payload, "transcript_path")).before():
        if row.get("type") in ("user", "gemini"):
            break
        if (warning := text_at(row, "content")).startswith(_BLOCKED):
            return warning[len(_BLOCKED) :].strip() == prompt.strip() or _is_at_once(row, payload)
    return False


def _is_at_once(*stamped: dict[str, Any]) -> bool:
    try:
        first, second = (datetime.fromisoformat(text_at(it, "timestamp")[:23]) for it in stamped)
        return abs(second - first) < timedelta(seconds=1)
    except (ValueError, TypeError):
        return False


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
    # Only a hook is told where the server's name ends. The host itself guesses the same.
    alias = re.sub(r"^mcp_([^_]+)_", r"mcp__\1__", name) if name.startswith("mcp_") else ""
    return call._replace(loads_instructions=bool(call.paths), alias=alias)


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
            return _ended_calls(calls)
        made = [_call(text_at(c, "name"), object_at(c, "args"), text_at(c, "id")) for c in calls]
        return [defaults.call_entry(call, "ask_user") for call in made]
    entries = [Entry(EntryKind.REPLY, text=text)] if (text := text_at(row, "content")) else []
    output = number_at(row, "tokens", "output")
    return entries + defaults.usage(row, HEARING, text_at(row, "id"), output)


def _ended_calls(calls: list[Any]) -> list[Entry]:
    """Only this row has an answer beside its question, or a result if all calls were refused."""
    statuses = {text_at(call, "status") for call in calls}
    entries: list[Entry] = []
    for call in calls if statuses.issubset(_ENDED) else ():
        for part in list_at(call, "result"):
            answer = object_at(part, "functionResponse")
            if answer and statuses == {"cancelled"}:
                entries += _result_entries(answer)
            elif text_at(call, "name") == "ask_user":
                entries += _answers(call, text_at(answer, "response", "output"))
    return entries


def _answers(call: object, output: str) -> Iterator[Entry]:
    given = defaults.arguments(output.partition(f"\n\n{_OURS}")[0])
    for number, asked in enumerate(list_at(call, "args", "questions")):
        if words := text_at(given, "answers", str(number)):
            question = text_at(asked, "question")
            yield Entry(EntryKind.ANSWER, words, text_at(call, "id"), question=question)


def _result_entries(answer: dict[str, Any]) -> Iterator[Entry]:
    call_id, error = text_at(answer, "id"), text_at(answer, "response", "error")
    text = (error or text_at(answer, "response", "output")).partition(_OURS)[0]
    is_plan_refused = answer.get("name") == "exit_plan_mode" and text.startswith(_PLAN_REFUSED)
    refused = is_plan_refused or error.startswith(_NOT_RUN)
    failed = refused or bool(error) or "\nExit Code: " in text
    yield Entry(EntryKind.RESULT, text, call_id, failed=failed, refused=refused)
    if is_plan_refused and text.startswith(_FEEDBACK):
        words = text[len(_FEEDBACK) :].rpartition("\n\nThe plan is stored at: ")[0]
        yield Entry(EntryKind.REFUSAL, words, call_id)


def _typed(row: dict[str, Any], texts: list[str]) -> str:
    shown = list_at(row, "displayContent")
    typed = text_at(shown[0], "text") if shown else texts[0]  # later parts are attached files
    # A hook's feedback is shown as the prompt that began the turn. Commands and files differ too.
    is_feedback = not (typed.startswith("/") or "@" in typed or typed.strip() in "".join(texts))
    is_hosts = typed.startswith((_OURS, "<session_context>", "System: "))
    return "" if is_feedback or is_hosts else typed


def _user_entries(row: dict[str, Any]) -> list[Entry]:
    parts = list_at(row, "content")
    texts = [text_at(part, "text") for part in parts] or [text_at(row, "content")]
    if "<state_snapshot>" in texts[0] and not list_at(row, "displayContent"):
        return [Entry(EntryKind.COMPACTED), Entry(EntryKind.SUMMARY, texts[0])]
    entries = [Entry(EntryKind.PROMPT, typed)] if (typed := _typed(row, texts)) else []
    if texts[0].startswith(TITLE):  # our reason for going on with a turn
        return [Entry(EntryKind.INJECTED, texts[0])]
    for part in parts:
        if answer := object_at(part, "functionResponse"):
            entries += _result_entries(answer)
            texts.append(
                text_at(answer, "response", "error") or text_at(answer, "response", "output")
            )
    for text in texts:
        for block in text.split(_OURS)[1:]:  # the texts of several hooks share one block
            entries.append(Entry(EntryKind.INJECTED, text=from_mark(block)))
        for attached in text.split(_ATTACHED)[1:]:
            entries.append(Entry(EntryKind.LOADED, text=attached.partition(" ---\n")[0]))
    return entries


def revise(entries: list[Entry], nearby: Nearby) -> list[Entry]:
    """A compression writes the history that it keeps again, under new ids, after its summary."""
    if entries[0].kind is EntryKind.COMPACTED:
        kept = (it for row in _in_one_go(nearby.after(_LONGEST_KEPT)) for it in read_row(row))
        texts = [entries[1].text, *(it.text for it in kept if it.kind is EntryKind.PROMPT)]
        return [entries[0], entries[1]._replace(text="\n\n".join(texts))]
    if any(entry.kind in _SAID_ONCE for entry in entries):
        earlier = (it for row in _in_one_go(nearby.before(_LONGEST_KEPT)) for it in read_row(row))
        if any(entry.kind is EntryKind.COMPACTED for entry in earlier):
            return [entry for entry in entries if entry.kind not in _SAID_ONCE]
    return entries


def _in_one_go(rows: Iterable[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    """Each write of the host's ends with a row that is no message."""
    return takewhile(lambda row: isinstance(row.get("content"), list), rows)


def branch_point(row: dict[str, Any]) -> tuple[bytes, ...] | None:
    # The named message goes too, so the parent is the row whose line end comes before it.
    first_gone = text_at(row, "$rewindTo")
    return (f'\n{{"id":"{first_gone}"'.encode("utf-8", "replace"),) if first_gone else None
