"""A past transcript, written out again row by row, so that the engine reads it as it would live."""

from __future__ import annotations

import json
import os
import re
from contextlib import suppress
from itertools import islice
from pathlib import Path

from context_refresh.config.project import find_project
from context_refresh.disk import bare, pathnames
from context_refresh.hosts.protocol import Host
from context_refresh.hosts.transcript import Transcript
from context_refresh.model import Entry, EntryKind

_FOLDER = re.compile(rb'"cwd": ?("(?:[^"\\]|\\.)+")')
_ROWS_WITH_A_FOLDER = 50  # every host that names one has done so by then


class Recording:
    """`path` is the copy that grows. Raises OSError if the original can't be read."""

    def __init__(self, host: Host, original: str, root: str, copy: Path) -> None:
        self.path = copy.as_posix()
        self._whole, self._written = copy.with_suffix(".whole"), 0
        self.cwd, self.is_cut_off = _copy_into_project(original, self._whole, root)
        self.entries: list[Entry] = list(Transcript(host, str(self._whole)).entries(0))
        copy.touch()

    @property
    def first_prompt(self) -> str | None:
        opening = (EntryKind.PROMPT, EntryKind.PLAN)
        return next((entry.text for entry in self.entries if entry.kind in opening), None)

    def write_up_to(self, end: int) -> None:
        if end > self._written:
            with self._whole.open("rb") as whole, open(self.path, "ab") as copy:
                whole.seek(self._written)
                copy.write(whole.read(end - self._written))
            self._written = end


def _copy_into_project(original: str, copy: Path, root: str) -> tuple[str, bool]:
    """Return the folder that the copy starts in, and whether it breaks off in a row.

    The paths of a conversation in another checkout become this one's, so that its rules apply.
    """
    with open(bare.open_file(original), "rb") as rows, copy.open("wb") as written:
        cwd = _first_folder(b"".join(islice(rows, _ROWS_WITH_A_FOLDER)))
        is_elsewhere = bool(cwd) and not (os.path.isdir(cwd) and find_project(cwd).root == root)
        old = re.compile(rb"(?<![\w./-])" + re.escape(_as_json(cwd)) + rb"(?![\w.-])")
        new, row = _as_json(root).replace(b"\\", b"\\\\"), b"\n"
        rows.seek(0)
        for row in rows:
            written.write(old.sub(new, row) if is_elsewhere else row)
        is_cut_off = not row.endswith(b"\n") and not _is_json(row)
        written.write(b"" if is_cut_off else b"\n")
    return root if is_elsewhere else cwd, is_cut_off


def _first_folder(rows: bytes) -> str:
    if found := _FOLDER.search(rows):
        with suppress(ValueError):
            folder: str = json.loads(found[1])
            return "" if "\0" in folder or folder == pathnames.top_of(folder) else folder
    return ""


def _as_json(text: str) -> bytes:
    return json.dumps(text, ensure_ascii=False)[1:-1].encode("utf-8", "replace")


def _is_json(row: bytes) -> bool:
    try:
        json.loads(row)
    except (ValueError, RecursionError):
        return False
    return True
