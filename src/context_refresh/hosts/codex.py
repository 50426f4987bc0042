"""Codex CLI. Its events and replies are Claude Code's, with an event after each tool call."""

from __future__ import annotations

import re
from typing import Any

from context_refresh.events import MAIN, Event, Origin, SubagentStart
from context_refresh.hosts import claude, codex_scripts, defaults
from context_refresh.hosts.nearby import Nearby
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
_NAMES = ("AGENTS.override.md", "AGENTS.md")
_FEEDBACK = "<hook_prompt "
_NOTIFICATIONS = (
    *("<subagent_notification>", "<turn_aborted>"),
    *(_FEEDBACK, "<codex_internal_context"),
)
_HANDOVER = r"Read the approved plan at .*approved-plan\.md and implement it\."
_EDITORS_CONTEXT, _REQUEST = "# Context from my IDE setup:", "## My request for Codex:"
# The output of a call that has run opens with the host's own heading.
_NOT_RUN = (
    *("Command blocked by PreToolUse hook", "Tool call blocked by PreToolUse hook"),
    'exec_command failed: CreateProcess { message: "Rejected(',
    *("exec command rejected", "patch rejected"),
)
_ROLES = {"assistant": EntryKind.REPLY, "developer": EntryKind.INJECTED}
_EXIT_CODES = ("Process exited with code ", "Exit code: ")
_SPAWN = "collaborationspawn_agent"  # the host joins a tool's namespace and its name
_LONGEST_FIRST_ROW = 1024 * 1024
_TOOL_NAMES = {
    _SPAWN: "Agent",
    "exec_command": "Bash",
    "shell_command": "Bash",
    "spawn_agent": "Agent",
    "update_plan": "TodoWrite",
    "view_image": "Read",
}

HEARING = Hearing(
    KINDS,
    defaults.heard_as(_TOOL_NAMES),
    odd_prompts=(*_NOTIFICATIONS, _EDITORS_CONTEXT),
    waking_marks=('"compacted"', '"agents_md"'),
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
        instruction_names=(_NAMES,),
        user_instructions=[f"{folder()}/{name}" for name in _NAMES],
        settings_files=(f"{folder()}/config.toml", ".codex/config.toml"),
        names_key="project_doc_fallback_filenames",
        size_key="project_doc_max_bytes",
        reads_settings_above=True,
        reads_one_per_folder=True,
        instruction_bytes=32 * 1024,
        keeps_comments=True,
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
    if kind == "subagent_start":
        return _subagent_start(origin)
    return defaults.event_of(
        kind,
        origin,
        source=text_at(payload, "source"),
        prompt=_as_typed(text_at(payload, "prompt")),
        notifications=_NOTIFICATIONS,
        calls=[_call(tool, given, text_at(payload, "tool_use_id"))] if tool else [],
        reply=text_at(payload, "last_assistant_message"),
        was_continued=payload.get("stop_hook_active") is True,
    )


def _subagent_start(origin: Origin) -> SubagentStart:
    """Only its transcript says whose history it inherits, and what its task is called.

    A subagent whose task has a name gets the task itself encrypted, and with no prompt event.
    """
    first = next(Nearby(origin.transcript, 0, 0).after(_LONGEST_FIRST_ROW), {})
    parent = text_at(first, "payload", "forked_from_id")
    task = _in_words(text_at(first, "payload", "agent_path"))
    return SubagentStart(origin, task, MAIN if parent == origin.session else parent)


def _in_words(task_name: str) -> str:
    return task_name.rpartition("/")[2].replace("_", " ")


def _as_typed(prompt: str) -> str:
    """An editor puts its open files and the selection first."""
    is_wrapped = prompt.lstrip().startswith(_EDITORS_CONTEXT)
    return prompt.rpartition(_REQUEST)[2].strip() if is_wrapped else prompt


def _call(name: str, given: dict[str, Any], call_id: str) -> ToolCall:
    if name == "apply_patch":
        return defaults.patch_call(text_at(given, "command") or text_at(given, "input"), call_id)
    if name in ("exec_command", "shell_command"):
        given = {"command": text_at(given, "cmd") or text_at(given, "command")}
        if re.match(r"\s*apply_patch\s*<<", given["command"]):  # the host runs no shell for it
            return defaults.patch_call(given["command"], call_id)
    elif name in ("spawn_agent", _SPAWN):
        task = _in_words(text_at(given, "task_name")) or text_at(given, "message")
        kind = text_at(given, "agent_type") or "default"
        given = {**given, "prompt": task, "subagent_type": kind}
    elif name == "update_plan":
        given = defaults.todo_input(given, "plan", "step")
    call = defaults.tool_call(_TOOL_NAMES.get(name, name), given, call_id)
    return call._replace(alias=name) if name == _SPAWN else call


def read_row(row: dict[str, Any]) -> list[Entry]:
    item = object_at(row, "payload")
    if row.get("type") == "compacted":
        return [Entry(EntryKind.COMPACTED), Entry(EntryKind.SUMMARY, _kept(item))]
    if row.get("type") == "world_state":
        return _instructions(item)
    if row.get("type") == "retained_context" and item.get("type") == "verified_answer":
        return _answers(item)
    if row.get("type") == "response_item":
        entries = _item_entries(item)
        if object_at(row, "metadata").get("inherited_user_message"):  # the parent's own doing
            return [entry for entry in entries if entry.kind is EntryKind.INJECTED]
        return entries
    if text_at(item, "item", "type") == "UserMessage":  # the user's role also has the host's text
        return _prompt(_text_of(item["item"], "content"))
    if item.get("type") == "item_completed":
        return codex_scripts.entries_of(object_at(item, "item"))
    if item.get("type") == "turn_aborted":
        return [Entry(EntryKind.INTERRUPTED)]
    if item.get("type") == "user_message":
        return _prompt(text_at(item, "message"))
    response = str(number_at(item, "info", "total_token_usage", "total_tokens"))
    output = number_at(item, "info", "last_token_usage", "output_tokens")
    return defaults.usage(row, HEARING, response, output)


def revise(entries: list[Entry], nearby: Nearby) -> list[Entry]:
    """A call that the user declines has the same output as one that is interrupted."""
    result = entries[0]
    if result.kind is EntryKind.RESULT and "aborted by user" in result.text[:100]:
        items = (object_at(row, "payload", "item") for row in nearby.before())
        if any((it.get("id"), it.get("status")) == (result.id, "declined") for it in items):
            return [result._replace(failed=True, refused=True)]
    return entries


def _instructions(world: dict[str, Any]) -> list[Entry]:
    """A window opens with the whole state. Later rows have only what has changed."""
    state = object_at(world, "state")
    text = text_at(state, "agents_md", "text")
    return (
        defaults.instructions(text) if text or (world.get("full") and "agents_md" in state) else []
    )


def _kept(compaction: dict[str, Any]) -> str:
    history = list_at(compaction, "replacement_history")
    texts = [_text_of(item, "content") for item in history if text_at(item, "role") == "user"]
    return "\n\n".join(filter(None, dict.fromkeys([*texts, text_at(compaction, "message")])))


def _prompt(text: str) -> list[Entry]:
    text = _as_typed(text)
    if re.fullmatch(_HANDOVER, text):
        return [Entry(EntryKind.PLAN, text)]
    return [] if text.lstrip().startswith(_NOTIFICATIONS) else [Entry(EntryKind.PROMPT, text)]


def _answers(item: dict[str, Any]) -> list[Entry]:
    call_id = text_at(item, "call_id")
    return [
        Entry(EntryKind.ANSWER, words, call_id, question=text_at(pair, "question"))
        for pair in list_at(item, "questions")
        if (words := re.sub(r"(?m)^user_note: ", "", text_at(pair, "answer")))
    ]


def _item_entries(item: dict[str, Any]) -> list[Entry]:
    kind, call_id = item.get("type"), text_at(item, "call_id")
    if kind in ("function_call", "custom_tool_call"):
        given = defaults.arguments(item.get("arguments") or item.get("input"))
        name = text_at(item, "name")
        call = _call(
            _SPAWN if text_at(item, "namespace") + name == _SPAWN else name, given, call_id
        )
        return (
            [] if name == codex_scripts.TOOL else [defaults.call_entry(call, "request_user_input")]
        )
    if kind in ("function_call_output", "custom_tool_call_output"):
        text = _text_of(item, "output")
        codes = [text[:300].partition(words)[2][:1] for words in _EXIT_CODES]
        refused = text.startswith(_NOT_RUN)
        failed = refused or any(code not in ("", "0") for code in codes)
        return [Entry(EntryKind.RESULT, text, call_id, failed=failed, refused=refused)]
    text = _text_of(item, "content")
    said = _ROLES.get(
        text_at(item, "role"), EntryKind.INJECTED if text.startswith(_FEEDBACK) else None
    )
    return [Entry(said, text)] if said else []


def _text_of(holder: object, key: str) -> str:
    return text_at(holder, key) or "\n".join(text_at(b, "text") for b in list_at(holder, key))
