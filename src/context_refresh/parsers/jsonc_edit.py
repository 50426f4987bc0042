"""Changes one value in a JSON text, and keeps the comments, order and layout around it."""

from __future__ import annotations

import json
from typing import NamedTuple

from context_refresh.parsers.jsonc import Reader, loads

_SPACE = " \t\r\n"


class _Member(NamedTuple):
    key: str
    start: int
    value_start: int
    end: int
    comma: int | None


class _Object(NamedTuple):
    opening: int
    members: list[_Member]
    closing: int

    def find(self, key: str) -> _Member | None:
        """Return the member that counts: of equal keys, the last."""
        return next((member for member in reversed(self.members) if member.key == key), None)


def set_value(text: str, keys: list[str], value: object) -> str:
    """Return the text with the value at that path; JsonError if a parent is not an object."""
    if not Reader(text).peek():
        text += ("\n" if text and not text.endswith("\n") else "") + "{}\n"
    loads(text)
    position = 0
    for depth, key in enumerate(keys):
        parent = _object_at(text, position)
        if parent is None:
            reader = Reader(text, position)
            reader.peek()
            raise reader.error("this is not an object in { }, so it can't take a key")
        member = parent.find(key)
        if member is None:
            for inner in reversed(keys[depth + 1 :]):
                value = {inner: value}
            return _add(text, parent, key, value)
        position = member.value_start
    reader = Reader(text, position)
    reader.peek()
    start = reader.position
    reader.value()
    indent = _indent_at(text, start) if "\n" in text.strip() else None
    return text[:start] + _dump(text, value, indent) + text[reader.position :]


def remove_value(text: str, keys: list[str]) -> str:
    """Return the text without the key at that path; as it was, if there is none."""
    if not keys or not Reader(text).peek():
        return text
    loads(text)
    parent = _object_at(text, 0)
    for key in keys[:-1]:
        member = parent.find(key) if parent else None
        parent = _object_at(text, member.value_start) if member else None
    while parent and (member := parent.find(keys[-1])):
        text = _remove(text, parent, member)
        parent = _object_at(text, parent.opening)
    return text


def _object_at(text: str, position: int) -> _Object | None:
    reader = Reader(text, position)
    if reader.peek() != "{":
        return None
    opening = reader.position
    reader.position += 1
    members = []
    while reader.peek() != "}":
        start = reader.position
        key = reader.key()
        reader.peek()
        value_start = reader.position
        reader.value()
        end = reader.position
        comma = reader.position if reader.peek() == "," else None
        reader.position += comma is not None
        members.append(_Member(key, start, value_start, end, comma))
    return _Object(opening, members, reader.position)


def _add(text: str, parent: _Object, key: str, value: object) -> str:
    point = len(text[: parent.closing].rstrip(_SPACE))
    last = parent.members[-1] if parent.members else None
    outer = _indent_at(text, parent.opening)
    is_blank = point == parent.opening + 1
    is_spread = "\n" in text.strip() or text[: parent.opening].strip() == ""
    if "\n" in text[point : parent.closing] or (is_blank and is_spread):
        own_lines = last and "\n" in text[parent.opening : last.start]
        indent = _indent_at(text, last.start) if last and own_lines else outer + _indent_unit(text)
        added = f"{_newline(text)}{indent}{_dump(text, key)}: {_dump(text, value, indent)}"
        added += _newline(text) + outer if is_blank else ""
    else:
        added = f"{'' if is_blank else ' '}{_dump(text, key)}: {_dump(text, value)}"
    if last is None:
        return text[:point] + added + text[point:]
    if last.comma is not None:
        return text[:point] + added + "," + text[point:]
    return text[: last.end] + "," + text[last.end : point] + added + text[point:]


def _remove(text: str, parent: _Object, member: _Member) -> str:
    before, after = text[: member.start], text[member.end :]
    if member.comma is not None:
        after = text[member.end : member.comma].lstrip(" \t") + text[member.comma + 1 :]
    trimmed = before.rstrip(_SPACE)
    is_first = len(trimmed) == parent.opening + 1
    if is_first and after.lstrip(_SPACE).startswith("}"):
        before = trimmed
        after = after.removeprefix(_newline(text) + _indent_at(text, parent.opening))
    elif after.lstrip(" \t\r").startswith("\n") or not (is_first or "\n" in before[len(trimmed) :]):
        before = trimmed
    else:  # what follows on the line takes the member's place
        after = after.lstrip(" \t")
    comma = parent.members[-2].comma if member.comma is None and parent.members[1:] else None
    return before + after if comma is None else before[:comma] + before[comma + 1 :] + after


def _dump(text: str, value: object, indent: str | None = None) -> str:
    """Return JSON on one line or, given the indent of its first line, laid out like the text."""
    unit = None if indent is None else _indent_unit(text)
    dumped = json.dumps(value, ensure_ascii=False, indent=unit)
    dumped = dumped.encode("utf-8", "backslashreplace").decode()  # lone surrogates
    return dumped.replace("\n", _newline(text) + (indent or ""))


def _newline(text: str) -> str:
    return "\r\n" if "\r\n" in text else "\n"


def _indent_at(text: str, position: int) -> str:
    line = text[text.rfind("\n", 0, position) + 1 : position]
    return line[: len(line) - len(line.lstrip(" \t"))]


def _indent_unit(text: str) -> str:
    for line in text.split("\n"):
        if line.startswith((" ", "\t")) and line.lstrip(" \t").startswith('"'):
            return _indent_at(line, len(line))
    return "  "
