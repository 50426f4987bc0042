"""What adapters share. One takes a default by assignment."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from typing import Any

from context_refresh import events
from context_refresh.disk import pathnames
from context_refresh.door import listening
from context_refresh.events import MAIN, Event, How, Origin
from context_refresh.hosts.nearby import Nearby
from context_refresh.hosts.protocol import Hearing
from context_refresh.model import Entry, EntryKind, InstructionFile, ToolCall
from context_refresh.parsers.additions import PATCH_HEADS
from context_refresh.parsers.fields import list_at, read_json, text_at

UNCAPPED = 400_000  # for a host that cuts nothing: the budget is then the only limit
_PATH_KEYS = ("file_path", "filePath", "path", "target_file")
_FILE_TOOLS = ("Read", "Edit", "Write")


def event_of(
    kind: str,
    origin: Origin,
    source: str = "",
    prompt: str = "",
    notifications: tuple[str, ...] = (),
    calls: Sequence[ToolCall] = (),
    reply: str = "",
    context_tokens: int = 0,
    handovers: tuple[str, ...] = (),
    is_typed: bool = True,
    is_finished: bool = True,
    was_continued: bool = False,
) -> Event:
    """Return the event that a hook's word stands for.

    `notifications` open the prompts that are not the user's, and `handovers` an approved plan.
    """
    spoken: Event
    if not is_typed or prompt.lstrip().startswith(notifications):
        spoken = events.Notification(origin)
    elif origin.agent == MAIN:
        spoken = events.Prompt(origin, prompt, prompt.lstrip().startswith(handovers))
    else:
        spoken = events.Task(origin, prompt)
    how = next((how for how in How if how == source), How.UNKNOWN)
    by_kind: dict[str, Event] = {
        "start": events.Start(origin, how, context_tokens),
        "prompt": spoken,
        "before_tool": events.BeforeTool(origin, calls[0] if calls else ToolCall("", {})),
        "after_tools": events.AfterTools(origin, calls),
        "subagent_start": events.SubagentStart(origin, prompt),
        "stop": events.Stop(origin, reply, is_finished, was_continued),
        "before_compact": events.BeforeCompact(origin),
        "end": events.End(origin),
    }
    return by_kind[kind]


def heard_as(names: Mapping[str, str]) -> dict[str, str]:
    """Return `Hearing.tool_names`, for an adapter that makes its calls with `tool_call`."""
    shell = "Bash PowerShell" if pathnames.WINDOWS else "Bash"
    known = {"Bash": "Bash", "apply_patch": "Edit Write", **names}
    return {name: shell if ours == "Bash" else ours for name, ours in known.items()}


def usage(row: dict[str, Any], hearing: Hearing, response: str, output: int) -> list[Entry]:
    """Return the request's size, if this row gives it, read just as the door reads it."""
    tokens = listening.size_in(row, hearing.size_fields, hearing.size_where)
    entry = Entry(EntryKind.USAGE, id=response, tokens=tokens, output_tokens=output)
    return [entry] if tokens else []


def instructions(text: str) -> list[Entry]:
    """For a host that records what it made of its instruction files, but not their names."""
    return [Entry(EntryKind.LISTED, files=[InstructionFile("", text, is_users=False)])]


def folder_from(variable: str, name: str) -> str:
    """Return a host's own folder: where the variable says, or else in the home folder."""
    return pathnames.absolute(os.environ.get(variable, "") or f"{pathnames.home()}/{name}")


def tool_call(name: str, given: dict[str, Any], call_id: str = "") -> ToolCall:
    """Return a call whose name is already ours, with the files that it names."""
    paths = [path for key in _PATH_KEYS if (path := text_at(given, key))]
    return ToolCall(
        name=name,
        input=given,
        id=call_id,
        paths=paths if name in _FILE_TOOLS else [],
        # Only Claude Code has a Bash on Windows; the others' shell tool runs PowerShell there.
        is_powershell=name == "Bash" and pathnames.WINDOWS,
    )


def patch_call(patch: str, call_id: str = "") -> ToolCall:
    """Return the call for an `apply_patch` text."""
    heads = [line for line in patch.split("\n") if line.startswith(PATCH_HEADS)]
    only_adds = bool(heads) and all(head.startswith(PATCH_HEADS[0]) for head in heads)
    paths = [head.partition(": ")[2].strip() for head in heads]
    name = "Write" if only_adds else "Edit"
    return ToolCall(name=name, input={"patch": patch}, id=call_id, paths=paths)


def call_entry(call: ToolCall, asking_tool: str) -> Entry:
    """Only here is a question renamed, so that a `before` pattern can name the host's tool."""
    name = "AskUserQuestion" if call.name == asking_tool else call.name
    return Entry(EntryKind.CALL, id=call.id, call=call._replace(name=name))


def todo_input(given: dict[str, Any], key: str, text_key: str) -> dict[str, Any]:
    steps = list_at(given, key)
    return {
        "todos": [{"content": text_at(s, text_key), "status": text_at(s, "status")} for s in steps]
    }


def arguments(given: object) -> dict[str, Any]:
    """Return a call's arguments, which some hosts pass as JSON in a string."""
    if isinstance(given, str):
        try:
            given = read_json(given.encode("utf-8", "replace"))
        except ValueError:
            return {"input": given}
    return given if isinstance(given, dict) else {}


def no_task(payload: dict[str, Any], task: str, notice: str) -> dict[str, Any]:
    return {}


def no_entries(row: dict[str, Any]) -> list[Entry]:
    return []


def no_revision(entries: list[Entry], nearby: Nearby) -> list[Entry]:
    return entries


def no_branch_point(row: dict[str, Any]) -> tuple[bytes, ...] | None:
    return None


def no_subagent_transcripts(transcript: str) -> list[str]:
    return []


def no_guest(payload: dict[str, Any]) -> str | None:
    return None
