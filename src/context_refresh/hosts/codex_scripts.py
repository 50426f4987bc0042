"""Codex's code mode: the model runs a script, and the transcript has a row for each call in it."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from context_refresh.hosts import defaults
from context_refresh.model import Entry, EntryKind, ToolCall
from context_refresh.parsers.additions import PATCH_HEADS
from context_refresh.parsers.fields import list_at, object_at, text_at

TOOL = "exec"  # runs the script; no hook fires for it
_ADD, _UPDATE, _DELETE, _MOVE = PATCH_HEADS


def entries_of(item: dict[str, Any]) -> list[Entry]:
    """Return a finished call with its result. One that a hook held leaves no such row."""
    call_id, status = text_at(item, "id"), text_at(item, "status")
    # A call that the model made itself has rows of its own as well.
    call = _call(item, call_id) if call_id.startswith(f"{TOOL}-") else None
    if call is None:
        return []
    text = text_at(item, "aggregated_output") or text_at(item, "stdout") + text_at(item, "stderr")
    failed, refused = status in ("failed", "declined"), status == "declined"
    return [
        Entry(EntryKind.CALL, id=call_id, call=call),
        Entry(EntryKind.RESULT, text, call_id, failed=failed, refused=refused),
    ]


def _call(item: dict[str, Any], call_id: str) -> ToolCall | None:
    kind = item.get("type")
    if kind == "CommandExecution":  # the shell and its flags come first
        command = "".join(map(str, list_at(item, "command")[-1:]))
        return defaults.tool_call("Bash", {"command": command}, call_id)
    if kind == "FileChange":
        return defaults.patch_call("\n".join(_patch(object_at(item, "changes"))), call_id)
    if kind == "McpToolCall":
        name = f"mcp__{text_at(item, 'server')}__{text_at(item, 'tool')}"
        return defaults.tool_call(name, object_at(item, "arguments"), call_id)
    return None


def _patch(changes: dict[str, Any]) -> Iterator[str]:
    """Yield the lines of a patch that makes these changes, as the hooks were given one."""
    for path, change in changes.items():
        if text_at(change, "type") == "add":
            yield _ADD + path
            yield from (f"+{line}" for line in text_at(change, "content").splitlines())
        elif text_at(change, "type") == "delete":
            yield _DELETE + path
        else:
            yield _UPDATE + path
            if moved_to := text_at(change, "move_path"):
                yield _MOVE + moved_to
            yield text_at(change, "unified_diff")
