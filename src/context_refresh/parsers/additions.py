"""The lines that a file tool adds, from its input in any host's shape."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from context_refresh.parsers.fields import list_at, text_at

LONGEST = 100_000  # characters of each text that are read
PATCH_HEADS = ("*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: ")
_NEW = ("new_string", "new_str", "newString", "content", "file_text", "new_source", "contents")
_OLD = ("old_string", "old_str", "oldString")


def added_lines(given: dict[str, Any]) -> Iterator[tuple[str, str]]:
    """Yield each with its file, or with "" if that is the call's own. A moved line is not new."""
    room = LONGEST
    for file, old, new in _changes(given):
        kept = {line.strip() for line in old.split("\n")}
        for line in dict.fromkeys(map(str.strip, new[: max(room, 0)].split("\n"))):
            if line and line not in kept:
                yield file, line
        room -= len(new)


def _changes(given: dict[str, Any]) -> Iterator[tuple[str, str, str]]:
    for change in (given, *list_at(given, "edits"), *list_at(given, "replacements")):
        old, new = ("".join(text_at(change, key) for key in keys) for keys in (_OLD, _NEW))
        yield "" if change is given else text_at(change, "filePath"), old, new
    signed: dict[str, list[str]] = {}
    lines: list[str] = []
    for line in text_at(given, "patch").split("\n"):
        if line.startswith(PATCH_HEADS):
            lines = signed.setdefault(line.partition(": ")[2].strip(), [])
        else:
            lines.append(line)
    for file, lines in signed.items():
        old, new = ("\n".join(it[1:] for it in lines if it[:1] == sign) for sign in "-+")
        yield file, old, new
