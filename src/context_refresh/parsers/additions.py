"""The lines that a file tool adds and removes, from its input in any host's shape."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

from context_refresh.parsers.fields import list_at, text_at

PATCH_HEADS = ("*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: ")
_LONGEST, _MOST_LINES, _MOST_FILES = 100_000, 5000, 100  # that are read of one call
_NEW = ("new_string", "new_str", "newString", "content", "file_text", "new_source", "contents")
_OLD = ("old_string", "old_str", "oldString")


class Change(NamedTuple):
    """Each line is given once, less its indent. One that has only moved is in neither text."""

    file: str  # "" for the call's own
    added: str
    removed: str


def changes_in(given: dict[str, Any]) -> list[Change]:
    by_file: dict[str, tuple[list[str], list[str]]] = {}
    for file, *texts in _texts(given):
        for lines, text in zip(by_file.setdefault(file, ([], [])), texts):
            lines += map(str.strip, text.split("\n"))
    changed = [(file, old, new) for file, (old, new) in by_file.items() if any(new)][:_MOST_FILES]
    return [
        Change(file, _beyond(new, old, len(changed)), _beyond(old, new, len(changed)))
        for file, old, new in changed
    ]


def searched(text: str, among: int = 1) -> str:
    """Return as much of a text as is searched, if it is one among several."""
    lines = islice(dict.fromkeys(text[: _LONGEST // among].split("\n")), _MOST_LINES // among)
    return "\n".join(lines)


def _beyond(lines: list[str], others: list[str], among: int) -> str:
    kept = {"", *others}
    return searched("\n".join(line for line in lines if line not in kept), among)


def _texts(given: dict[str, Any]) -> Iterator[tuple[str, str, str]]:
    for change in (given, *list_at(given, "edits"), *list_at(given, "replacements")):
        old, new = ("".join(text_at(change, key) for key in keys) for keys in (_OLD, _NEW))
        yield "" if change is given else text_at(change, "filePath"), old, new
    file = ""
    for line in text_at(given, "patch").split("\n"):
        if line.startswith(PATCH_HEADS):
            file = line.partition(": ")[2].strip()
        elif line.startswith(("-", "+")):
            yield (file, line[1:], "") if line[0] == "-" else (file, "", line[1:])
