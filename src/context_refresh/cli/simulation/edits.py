"""Playing a recorded edit of a rule file, without touching the file.

Today's text may or may not hold the edit already, and it is today's rules that are being tried. So
the lines that the edit wrote are marked, which changes their sections and hardly their size.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from context_refresh.disk import pathnames
from context_refresh.disk.reader import UnreadableError
from context_refresh.model import FILE_EDITS, Item, ToolCall
from context_refresh.parsers import shell
from context_refresh.parsers.fields import text_at
from context_refresh.runtime.scanner import Scanner

_MARK = " (edited)"


def play_edits(calls: Sequence[ToolCall], cwd: str, items: Iterable[Item], scanner: Scanner) -> int:
    """Change the rule files that these calls changed, and return the number of edits."""
    by_file = {item.file: item for item in items if item.file and item.text}
    edits = 0
    for call in calls:
        for file in by_file.keys() & {pathnames.absolute(path, cwd) for path in _written_by(call)}:
            try:
                lines = scanner.reader.text(file, trusted=True).split("\n")
            except UnreadableError:
                continue
            changed = _changed_lines(by_file[file], call)
            marked = (line.rstrip() + _MARK if line.strip() in changed else line for line in lines)
            scanner.reader.stand_ins[file] = "\n".join(marked)
            edits += 1
    for source in scanner.sources if edits else ():
        scanner.relist(source)
    return edits


def _written_by(call: ToolCall) -> Sequence[str]:
    if call.failed:
        return ()
    if call.name == "Bash":
        return shell.changed_paths(text_at(call.input, "command"), call.is_powershell)
    return call.paths if call.name in FILE_EDITS else ()


def _changed_lines(item: Item, call: ToolCall) -> set[str]:
    """Where the edit can't be found in today's text, one line at the end stands for it."""
    lines = [line for line in map(str.strip, item.text.split("\n")) if line]
    # A mark would rename a heading, or keep a fence from closing.
    lines = [line for line in lines if not line.startswith(("#", "```", "~~~"))] or lines
    old, new = (_lines_of(text_at(call.input, key)) for key in ("old_string", "new_string"))
    differing = old ^ new
    found = {line for line in lines if line.partition(_MARK)[0] in differing}
    return found or set(lines[-1:])


def _lines_of(text: str) -> set[str]:
    """Return the lines of several words: a lone brace or rule says nothing of the place."""
    return {line for line in map(str.strip, text.split("\n")) if " " in line}
