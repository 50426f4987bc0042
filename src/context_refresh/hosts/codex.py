"""Codex CLI. Its events and replies are Claude Code's, with an event after each tool call."""

from __future__ import annotations

from context_refresh.base.fastjson import list_at, number_at, object_at, text_at
from context_refresh.hosts import claude, defaults
from context_refresh.model import MAIN, Entry, Event, ToolCall, Traits

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from context_refresh.hosts.setup import Setup, Target

NAME = "codex"
SESSION_VARIABLE = "CODEX_SESSION_ID"
AGENT_VARIABLE = "CODEX_THREAD_ID"
BULK_ROWS: tuple[bytes, ...] = ()

_KINDS = {
    "SessionStart": "start",
    "UserPromptSubmit": "prompt",
    "PreToolUse": "before_tool",
    "PostToolUse": "after_tools",
    "SubagentStart": "subagent_start",
    "Stop": "stop",
    "PreCompact": "before_compact",
}
_CARRY_TEXT = ("start", "prompt", "after_tools", "subagent_start")
_NOTIFICATIONS = ("<subagent_notification>", "<turn_aborted>")
_EXIT_CODES = ("Process exited with code ", "Exit code: ")

guest = defaults.no_guest
write_reply = claude.write_reply
branch_point = defaults.no_branch_point
subagent_transcripts = defaults.no_subagent_transcripts


def _home() -> str:
    return defaults.folder_from("CODEX_HOME", ".codex")


def traits() -> Traits:
    return Traits(
        part_size=defaults.UNCAPPED,  # by additionalContextLimit, which a denial does not heed
        counts_bytes=True,
        announces_compaction=True,
        instruction_names=(("AGENTS.override.md",), ("AGENTS.md",)),
        user_instructions=(f"{_home()}/AGENTS.md",),
    )


def read_event(payload: dict[str, Any], hint: str) -> Event | None:
    name = text_at(payload, "hook_event_name")
    kind = _KINDS.get(name)
    if kind is None:
        return None
    agent, prompt = text_at(payload, "agent_id"), text_at(payload, "prompt")
    tool, given = text_at(payload, "tool_name"), object_at(payload, "tool_input")
    return Event(
        kind=kind,
        name=name,
        session=text_at(payload, "session_id"),
        source=text_at(payload, "source"),
        folder=text_at(payload, "cwd"),
        cwd=text_at(payload, "cwd"),
        transcript=text_at(payload, "transcript_path"),
        agent=agent or MAIN,
        agent_type=text_at(payload, "agent_type"),
        turn=text_at(payload, "turn_id"),
        prompt=prompt,
        from_user=kind == "prompt" and not agent and not prompt.startswith(_NOTIFICATIONS),
        reply=text_at(payload, "last_assistant_message"),
        calls=[_call(tool, given, text_at(payload, "tool_use_id"))] if tool else [],
        can_inject=kind in _CARRY_TEXT,
    )


def _call(name: str, given: dict[str, Any], call_id: str) -> ToolCall:
    if name == "apply_patch":
        return defaults.patch_call(text_at(given, "command") or text_at(given, "input"), call_id)
    if name in ("exec_command", "shell_command"):
        name, given = "Bash", {"command": text_at(given, "cmd") or text_at(given, "command")}
    elif name == "spawn_agent":
        kind = text_at(given, "agent_type") or "default"
        name, given = "Agent", {"prompt": text_at(given, "message"), "subagent_type": kind}
    elif name == "update_plan":
        name, given = "TodoWrite", defaults.todo_input(given, "plan", "step")
    return defaults.tool_call("Read" if name == "view_image" else name, given, call_id)


def read_row(row: dict[str, Any]) -> list[Entry]:
    item = object_at(row, "payload")
    if row.get("type") == "compacted":
        return [Entry(kind="compacted")]
    if row.get("type") == "response_item":
        return _item_entries(item)
    if text_at(item, "item", "type") == "UserMessage":  # the user's role also has the host's text
        return [Entry(kind="prompt", text=_text_of(item["item"], "content"))]
    if item.get("type") == "user_message":
        return [Entry(kind="prompt", text=text_at(item, "message"))]
    usage = object_at(item, "info", "last_token_usage")
    if tokens := number_at(usage, "input_tokens"):
        response = str(number_at(item, "info", "total_token_usage", "total_tokens"))
        output = number_at(usage, "output_tokens")
        return [Entry(kind="usage", id=response, tokens=tokens, output_tokens=output)]
    return []


def _item_entries(item: dict[str, Any]) -> list[Entry]:
    kind, call_id = item.get("type"), text_at(item, "call_id")
    if kind in ("function_call", "custom_tool_call"):
        given = defaults.arguments(item.get("arguments") or item.get("input"))
        return [Entry(kind="call", id=call_id, call=_call(text_at(item, "name"), given, call_id))]
    if kind in ("function_call_output", "custom_tool_call_output"):
        text = _text_of(item, "output")
        codes = [text[:300].partition(words)[2][:1] for words in _EXIT_CODES]
        failed = any(code not in ("", "0") for code in codes) or text.startswith("Command blocked")
        return [Entry(kind="result", id=call_id, text=text, failed=failed)]
    said = {"assistant": "reply", "developer": "injected"}.get(text_at(item, "role"))
    return [Entry(kind=said, text=_text_of(item, "content"))] if said else []


def _text_of(holder: object, key: str) -> str:
    return text_at(holder, key) or "\n".join(text_at(b, "text") for b in list_at(holder, key))


def hooks(target: Target | None) -> dict[str, object]:
    """Return the hooks of an install or, with no target, those of the plugin's own file."""
    from context_refresh.hosts import windows
    from context_refresh.hosts.setup import hook_command

    def entry(kind: str) -> object:
        command = hook_command(target.plugin_word if target else '"$PLUGIN_ROOT"', NAME, kind)
        hook: dict[str, object] = {"type": "command", "command": command, "timeout": 10}
        if not target or target.python:  # run by the session's PowerShell, or else by cmd.exe
            start = target.direct(NAME, kind) if target else windows.Launched(NAME, kind)
            hook["commandWindows"] = windows.powershell_or_cmd(start)
        return {"hooks": [{**hook, "additionalContextLimit": 0} if kind in _CARRY_TEXT else hook]}

    return {event: entry(kind) for event, kind in _KINDS.items()}


def setup(target: Target) -> Setup:
    import re
    from pathlib import Path

    from context_refresh.hosts import setup as how

    config = Path(_home(), "config.toml")
    review = "start codex, and trust the hooks when it asks, or under /hooks"
    advice = f"Codex skips hooks that you have not reviewed: {review}."
    obstacle = None
    for path, variable in ((str(target.plugin), "DATA_DIR"), (target.python, "PYTHON")):
        if target.python and "%" in path:
            cause = f"Codex may run hooks with cmd.exe, which can't quote the % in {path}"
            obstacle = cause, f"set CONTEXT_REFRESH_{variable} to a path with no %"
    if target.project:  # its plugins have no project scope
        file, edits = target.project / ".codex/hooks.json", how.hook_edits(hooks(target))
        return how.Setup("Codex CLI", file, "codex", edits=edits, advice=advice, obstacle=obstacle)

    def table() -> str | None:
        _, found, rest = how.peek_text(config).partition(f'[plugins."{how.PLUGIN_ID}"]')
        return "".join(rest.partition("\n[")[0].split()) if found else None

    def fault() -> tuple[str, str] | None:
        if table() is None:
            return None
        if "enabled=false" in (table() or ""):
            return "the plugin is disabled", "enable it under /plugins in codex"
        is_reviewed = f'[hooks.state."{how.PLUGIN_ID}' in how.peek_text(config)
        return None if is_reviewed else ("Codex skips the hooks until you review them", review)

    def without_reviews(text: str) -> str:
        ours = rf'\n*^\[hooks\.state\."{how.PLUGIN_ID}:.*\](\n\w+ = .*)*'
        tidied = re.sub(ours, "", text, flags=re.MULTILINE)
        is_alone = tidied != text and "[hooks.state." not in tidied
        return re.sub(r"\n*\[hooks\.state\](?=\s*(\[|$))", "", tidied) if is_alone else tidied

    return how.Setup(
        title="Codex CLI",
        program="codex",
        settings=config,
        add=[
            ("plugin", "marketplace", "add", str(target.plugin)),
            ("plugin", "add", how.PLUGIN_ID),
        ],
        remove=[
            ("plugin", "remove", how.PLUGIN_ID),
            ("plugin", "marketplace", "remove", how.PLUGIN),
        ],
        is_registered=lambda: table() is not None,
        tidy=without_reviews,
        fault=fault,
        advice=advice,
        obstacle=obstacle,
    )
