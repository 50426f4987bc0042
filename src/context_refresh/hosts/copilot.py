"""GitHub Copilot CLI, and the editors' sessions that run on it."""

from __future__ import annotations

import time
from itertools import accumulate, islice
from typing import Any

from context_refresh.events import MAIN, Event, Origin
from context_refresh.hosts import defaults
from context_refresh.hosts.nearby import Nearby
from context_refresh.hosts.protocol import Hearing
from context_refresh.model import Entry, EntryKind, ToolCall, Traits
from context_refresh.parsers.fields import number_at, object_at, text_at
from context_refresh.text.mark import TITLE, from_mark

NAME = "copilot"
SESSION_VARIABLE = "COPILOT_AGENT_SESSION_ID"
AGENT_VARIABLE = "COPILOT_CLI"

# A payload does not name its event, so the hook's own word for it is all there is.
KINDS = {
    "sessionStart": "start",
    "userPromptSubmitted": "prompt",
    "preToolUse": "before_tool",
    "postToolUse": "after_tools",
    "postToolUseFailure": "after_tools",
    "subagentStart": "subagent_start",  # for VS Code alone
    "agentStop": "stop",
    "preCompact": "before_compact",
    "sessionEnd": "end",
}
_TOOL_NAMES = {
    "bash": "Bash",
    "powershell": "Bash",
    "view": "Read",
    "create": "Write",
    "edit": "Edit",
    "str_replace_editor": "Edit",
    "grep": "Grep",
    "rg": "Grep",
    "glob": "Glob",
    "web_fetch": "WebFetch",
    "web_search": "WebSearch",
    "skill": "Skill",
    "task": "Agent",
}
_NOTIFICATIONS = (
    *("<system_notification>", "<system_reminder>", "[Scheduled prompt #"),
    "You have not yet marked the task as complete using the task_complete tool",  # autopilot
    TITLE,  # our reason for going on with a turn
)
_OWN_PROMPT = "You are the GitHub Copilot CLI"  # a program built on it may bring another
_PLANNING = "[[PLAN]] "
_REFUSED = "The user rejected this tool call. User feedback: "
_INVOKED = 'The user explicitly invoked the "/'
_ROOM_AFTER_A_TOOL = 10_000
_KEPT_PROMPTS, _KEPT_CHARACTERS = 10, 21_000  # in all; the host keeps at least that much whole
_LAG_TRIES = 25
_FURTHEST_KEPT = 8 * 1024 * 1024

HEARING = Hearing(
    {},
    defaults.heard_as(_TOOL_NAMES),
    tool_key="toolName",
    input_key="toolArgs",
    reply_key="",
    odd_prompts=(*_NOTIFICATIONS, _INVOKED, _PLANNING),
    bulk_rows=('{"type":"model.', '{"type":"hook.start"'),
    waking_marks=('"session.compaction_complete"', '"system.message"', '"instruction_discovered"'),
    feedback_mark='"decision":"block"',
    reply_mark='"assistant.message"',
    size_mark='"conversation-agent"',
    size_fields=("data.usage.inputTokens",),
    size_where={"data.usage.interactionType": "conversation-agent", "agentId": None},
)

branch_point = defaults.no_branch_point
write_task = defaults.no_task
subagent_transcripts = defaults.no_subagent_transcripts


def folder() -> str:
    return defaults.folder_from("COPILOT_HOME", ".copilot")


def traits() -> Traits:
    return Traits(
        part_size=defaults.UNCAPPED,
        hold_size=20_000,
        counts_bytes=True,
        late_start=True,
        bare_agents=("explore",),
        instruction_names=(
            (".github/copilot-instructions.md", "AGENTS.md", "CLAUDE.md", "GEMINI.md"),
        ),
        subfolder_names=(".claude/CLAUDE.md",),
        rule_folders=(".github/instructions", ".claude/rules"),
        user_instructions=(f"{folder()}/copilot-instructions.md", f"{folder()}/instructions"),
        reads_subfolders=True,
        keeps_comments=True,
        follows_imports=True,
        imports_only_in=("copilot-instructions.md", "AGENTS.md", "CLAUDE.md"),
    )


def guest(payload: dict[str, Any]) -> str | None:
    """VS Code's own agent runs these hooks too. Its clock is text, where the CLI's is a number."""
    return "vscode" if text_at(payload, "timestamp") else None


def read_event(payload: dict[str, Any], hint: str) -> Event | None:
    if hint not in KINDS.values() or hint == "subagent_start":
        return None
    agent, prompt = text_at(payload, "agentId"), _as_typed(text_at(payload, "prompt"))
    session = (agent and text_at(payload, "parentAgentId")) or text_at(payload, "sessionId")
    # A subagent's first prompt brings its task, and comes for kinds that have no start event.
    kind = "subagent_start" if agent and hint == "prompt" else hint
    tool = text_at(payload, "toolName")
    call = _call(tool, payload.get("toolArgs"))._replace(failed="error" in payload)
    call = call._replace(loads_instructions=tool == "view" and not agent)
    source = text_at(payload, "source")
    usual = f"{folder()}/session-state/{session}/events.jsonl"
    origin = Origin(
        session=session,
        name=hint,
        agent=agent or MAIN,
        agent_type=text_at(payload, "agentType"),
        folder=text_at(payload, "cwd"),
        cwd=text_at(payload, "cwd"),
        transcript="" if agent else text_at(payload, "transcriptPath") or usual,
        can_inject=hint in ("start", "prompt", "after_tools"),
        room=_ROOM_AFTER_A_TOOL if kind == "after_tools" else 0,
    )
    return defaults.event_of(
        kind,
        origin,
        source="startup" if source == "new" else source,
        prompt=prompt,
        notifications=_NOTIFICATIONS,
        is_typed=not (kind == "prompt" and _is_feedback(prompt, _written(origin.transcript))),
        calls=[call] if tool else [],
        was_continued=payload.get("stop_hook_active") is True,
    )


def _as_typed(prompt: str) -> str:
    """A slash command reaches the hook as its skill, and in plan mode a prompt has a preface."""
    if prompt.startswith(_PLANNING):
        return prompt.partition("\n\nMy request: ")[2] or prompt[len(_PLANNING) :]
    if not prompt.startswith(_INVOKED):
        return prompt
    command = prompt[len(_INVOKED) :].partition('"')[0]
    arguments = prompt.partition("\nARGUMENTS: ")[2].rpartition("\n</skill-context>")[0]
    return f"/{command} {arguments}".strip()


def _written(transcript: str) -> Nearby:
    """Give the host a moment to write how the last turn's stop hooks ended."""
    nearby = Nearby(transcript)
    for _ in range(_LAG_TRIES):
        last = next(nearby.before(), {})
        step = (last.get("type"), text_at(last, "data", "hookType"))
        if step not in (("assistant.turn_end", ""), ("hook.start", "agentStop")):
            break
        time.sleep(0.02)
    return nearby


def _is_feedback(prompt: str, nearby: Nearby) -> bool:
    """A hook that keeps the agent from stopping has its reason sent as the user's message."""
    for row in nearby.before():
        if row.get("type") == "user.message" and not row.get("agentId"):
            break
        output = object_at(row, "data", "output") if row.get("type") == "hook.end" else {}
        reason = text_at(output, "reason").strip() if output.get("decision") == "block" else ""
        if reason and reason in prompt:
            return True
    return False


def _call(name: str, raw: object, call_id: str = "") -> ToolCall:
    given = defaults.arguments(raw)
    if name == "apply_patch":
        return defaults.patch_call(text_at(given, "input") or text_at(given, "patch"), call_id)
    if name == "task":
        given = {**given, "subagent_type": text_at(given, "agent_type")}
    return defaults.tool_call(_TOOL_NAMES.get(name, name), given, call_id)


def write_reply(event_name: str, text: str, notice: str, hold: bool) -> list[dict[str, Any]]:
    lines: list[dict[str, Any]] = [{"type": "progress", "message": notice}] if notice else []
    if text and event_name == "stop":
        lines.append({"decision": "block", "reason": text})
    elif text:
        denial = {"permissionDecision": "deny", "permissionDecisionReason": text}
        lines.append(denial if hold else {"additionalContext": text})
    return lines


def read_row(row: dict[str, Any]) -> list[Entry]:
    kind, data = row.get("type"), object_at(row, "data")
    if row.get("agentId"):  # subagents write to the same file
        return []
    text, call_id = text_at(data, "content"), text_at(data, "toolCallId")
    if kind == "user.message" and data.get("source") in (None, "user"):
        return [] if text.startswith(_NOTIFICATIONS) else [Entry(EntryKind.PROMPT, text=text)]
    if kind == "system.message":
        return defaults.instructions(text) if text.startswith(_OWN_PROMPT) else []
    if text_at(data, "kind", "type") == "instruction_discovered":
        return [Entry(EntryKind.LOADED, text_at(data, "kind", "sourcePath"))]
    if kind == "assistant.message" and text:
        return [Entry(EntryKind.REPLY, text=text)]
    if kind == "tool.execution_start":
        call = _call(text_at(data, "toolName"), data.get("arguments"), call_id)
        return [defaults.call_entry(call, "ask_user")]
    if kind == "tool.execution_complete":
        return _result_entries(data)
    if kind == "human_response.recorded" and data.get("actor") == "human_response":
        return _answers(object_at(data, "response"), call_id)
    output = object_at(data, "output") if kind == "hook.end" else {}
    if text := text_at(output, "additionalContext") or text_at(output, "reason"):
        return [Entry(EntryKind.INJECTED, text=from_mark(text))]
    if kind == "session.compaction_complete" and data.get("success"):
        return [
            Entry(EntryKind.COMPACTED),
            Entry(EntryKind.SUMMARY, text_at(data, "summaryContent")),
        ]
    return defaults.usage(
        row, HEARING, text_at(row, "id"), number_at(data, "usage", "outputTokens")
    )


def _result_entries(data: dict[str, Any]) -> list[Entry]:
    text = text_at(data, "result", "content") or text_at(data, "error", "message")
    text = text.partition(" Additional guidance from postToolUse")[0]
    call_id = text_at(data, "toolCallId")
    failed = not data.get("success") or number_at(data, "shellExecution", "exitCode") != 0
    refused = text_at(data, "error", "code") in ("denied", "rejected")
    entries = [Entry(EntryKind.RESULT, text, call_id, failed=failed, refused=refused)]
    if refused and text.startswith(_REFUSED):
        entries.append(Entry(EntryKind.REFUSAL, text[len(_REFUSED) :], call_id))
    return entries


def _answers(response: dict[str, Any], call_id: str) -> list[Entry]:
    """A question is a form. Where it has several fields, each one's title tells them apart."""
    fields = object_at(response, "content") if response.get("responseKind") == "ask_user" else {}
    entries = []
    for name, value in fields.items():
        title = text_at(response, "requestedSchema", "properties", name, "title") or name
        question = text_at(response, "message") + (f" ({title})" if len(fields) > 1 else "")
        words = ", ".join(map(str, value if isinstance(value, list) else [value]))
        entries.append(Entry(EntryKind.ANSWER, words, call_id, question=question))
    return [entry for entry in entries if entry.text]


def revise(entries: list[Entry], nearby: Nearby) -> list[Entry]:
    if entries[0].kind is EntryKind.COMPACTED:
        kept = "\n\n".join([*_kept_prompts(nearby), entries[1].text])
        return [entries[0], entries[1]._replace(text=kept)]
    if entries[0].kind is EntryKind.RESULT and entries[0].text.startswith("Plan not approved"):
        return _refused_plan(entries[0], nearby) or entries
    is_feedback = entries[0].kind is EntryKind.PROMPT and _is_feedback(entries[0].text, nearby)
    return [] if is_feedback else entries


def _refused_plan(result: Entry, nearby: Nearby) -> list[Entry]:
    """The call counts as a success. An earlier row has the user's verdict."""
    for row in nearby.before():
        verdict = object_at(row, "data", "response")
        if text_at(row, "data", "toolCallId") == result.id and verdict.get("approved") is False:
            refusal = Entry(EntryKind.REFUSAL, text_at(verdict, "feedback"), result.id)
            return [
                result._replace(failed=True, refused=True),
                *([refusal] if refusal.text else []),
            ]
    return []


def _kept_prompts(nearby: Nearby) -> list[str]:
    """The host puts the latest prompts before its summary, though the row does not show them."""
    rows = (row for row in nearby.before(_FURTHEST_KEPT) if not row.get("agentId"))
    messages = (row for row in rows if row.get("type") == "user.message")
    texts = [text_at(row, "data", "content") for row in islice(messages, _KEPT_PROMPTS)]
    totals = accumulate(map(len, texts))
    return [text for text, total in zip(texts, totals) if total <= _KEPT_CHARACTERS][::-1]
