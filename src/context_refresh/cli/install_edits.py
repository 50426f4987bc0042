"""Changing a host's JSON settings in a way that can be taken back, comments and all."""

from __future__ import annotations

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from context_refresh.disk import fileio
from context_refresh.disk.fileio import decode_exactly
from context_refresh.parsers import jsonc
from context_refresh.parsers.fields import list_at, value_at
from context_refresh.parsers.jsonc_edit import remove_value, set_value
from context_refresh.setups.plan import Edit, SetupError

# An edit's fields, with "was" (the value it replaced) and "made" (how many of its keys were new,
# and one more if the outermost braces were).
Change = dict[str, Any]


def read_settings(path: Path) -> str:
    """Return the file's text, "" if there is none; SetupError if it is no JSON object."""
    try:
        text = decode_exactly(fileio.read_bytes(str(path))) if path.exists() else ""
        if not isinstance(value_of(text), dict):
            raise ValueError("this is not an object in { }")
    except (OSError, ValueError) as error:
        cause = error.strerror if isinstance(error, OSError) else error
        raise refusal(path, str(cause)) from None
    return text


def refusal(path: Path, cause: str) -> SetupError:
    return SetupError(f"{path}: {cause}. Nothing was changed.\nFix: mend the file, and try again")


def value_of(text: str) -> object:
    return jsonc.loads(text) if jsonc.Reader(text).peek() else {}


def is_in_place(settings: object, edit: Edit) -> bool:
    if edit.in_list:
        return edit.value in list_at(settings, *edit.keys)
    return bool(value_at(settings, *edit.keys) == edit.value)


def apply(text: str, edits: Sequence[Edit]) -> tuple[str, list[Change]]:
    """Return the edited text and what `undo` needs; ValueError if the text has no room."""
    changes = []
    for edit in edits:
        settings, keys = value_of(text), list(edit.keys)
        was = value_at(settings, *keys)
        if edit.unless_set and was is not None:
            continue
        made = sum(value_at(settings, *keys[: depth + 1]) is None for depth in range(len(keys)))
        made += not jsonc.Reader(text).peek()
        change: Change = {**vars(edit), "keys": keys, "made": made}
        if not edit.in_list:
            text, change["was"] = set_value(text, keys, edit.value), was
        elif was is None:
            text = set_value(text, keys, [edit.value])
        elif not isinstance(was, list):
            raise ValueError(f"{'.'.join(keys)} is not a list in [ ]")
        elif edit.value not in was:
            text = _append(text, keys, edit.value)
        changes.append(change)
    return text, changes


def undo(text: str, changes: Sequence[Change]) -> str:
    """Take the changes back, except where the user has since put something else."""
    for change in reversed(changes):
        keys, value = change["keys"], change["value"]
        if is_in_place(value_of(text), Edit(keys, value, change["in_list"])):
            if change["in_list"]:
                text = _take_out(text, keys, value)
            elif change["was"] is not None:
                text = set_value(text, keys, change["was"])
            elif not _holds_up_users_value(text, keys, changes):
                text = remove_value(text, keys)
        for depth in range(len(keys), len(keys) - change["made"], -1):
            if value_at(value_of(text), *keys[:depth]) in ({}, []):
                text = remove_value(text, keys[:depth]) if depth else text.removesuffix("{}\n")
    return text


def _holds_up_users_value(text: str, keys: list[str], changes: Sequence[Change]) -> bool:
    """A `type` or `version` that we added is still needed once the user has built on it."""
    if keys[-1] not in ("type", "version"):
        return False
    parent = value_at(value_of(text), *keys[:-1])
    depth = len(keys) - 1
    ours = {change["keys"][depth] for change in changes if change["keys"][:depth] == keys[:depth]}
    return isinstance(parent, dict) and any(parent.get(key) for key in ours - {keys[-1]})


def _elements(text: str, keys: list[str]) -> tuple[int, list[tuple[object, int, int, int]]]:
    """Return where a list opens, and each element's value, start, end and comma (or -1)."""
    reader = jsonc.Reader(text)
    for key in keys:
        reader.peek()
        reader.position += 1
        found = 0
        while reader.peek() != "}":
            if reader.key() == key:  # of equal keys, the last counts
                found = reader.position
            reader.peek()
            reader.value()
            is_followed = reader.peek() == ","
            reader.position += is_followed
        reader.position = found
    reader.peek()
    reader.position = opening = reader.position + 1
    elements = []
    while reader.peek() != "]":
        start, value, end = reader.position, reader.value(), reader.position
        comma = reader.position if reader.peek() == "," else -1
        reader.position += comma >= 0
        elements.append((value, start, end, comma))
    return opening, elements


def _append(text: str, keys: list[str], value: object) -> str:
    opening, elements = _elements(text, keys)
    added = json.dumps(value, ensure_ascii=False)
    if not elements:
        return text[:opening] + added + text[opening:]
    _, start, end, _ = elements[-1]
    before = text[:start].rstrip(" \t")
    gap = "\n" + text[len(before) : start] if before.endswith("\n") else " "
    return f"{text[:end]},{gap}{added}{text[end:]}"


def _take_out(text: str, keys: list[str], value: object) -> str:
    _, elements = _elements(text, keys)
    index = [element[0] for element in elements].index(value)
    _, start, end, comma = elements[index]
    if index:
        earlier = elements[index - 1][3]
        between = text[earlier + 1 : start]
        return text[:earlier] + (between if between.strip() else "") + text[end:]
    return text[:start] + (text[end:comma] + text[comma + 1 :] if comma >= 0 else text[end:])
