"""Reading a host's transcript, a JSON row a line, from a byte offset."""

from __future__ import annotations

import os
from collections.abc import Iterator
from itertools import chain
from typing import BinaryIO

from context_refresh.disk import bare
from context_refresh.hosts.nearby import Nearby
from context_refresh.hosts.protocol import Host
from context_refresh.model import Entry, EntryKind
from context_refresh.parsers.fields import read_json, text_at
from context_refresh.parsers.long_rows import shortened

LONGEST_ROW = 1024 * 1024  # that is parsed as it stands
_BLOCK = 64 * 1024
_FURTHEST_BACK = 64 * 1024 * 1024


class Transcript:
    """A transcript that can't be read has no size and no entries."""

    def __init__(self, host: Host, path: str, is_past: bool = False) -> None:
        """Of a past one, the last row counts with no line end, and rewinds are not looked for."""
        self.host = host
        self.path = path
        self._is_past = is_past
        self._bulk = tuple(start.encode() for start in host.HEARING.bulk_rows)
        self.offset = 0  # after the last whole row read

    def size(self) -> int:
        try:
            return os.stat(self.path).st_size
        except (OSError, ValueError):
            return 0

    def entries(self, offset: int, most_bytes: int = -1) -> Iterator[Entry]:
        """Yield what the rows from `offset` on show, skipping those that are broken.

        Past `most_bytes` it stops, but only after an entry, from whose end a reader can go on.
        """
        self.offset = offset
        try:
            with open(bare.open_file(self.path), "rb", _BLOCK) as file:
                file.seek(offset)
                parsed = 0
                while (line := self._next_row(file)) is not None:
                    start, self.offset = self.offset, file.tell()
                    entries = self._read(line, start) if line else []
                    yield from entries
                    parsed += len(line)
                    if entries and 0 <= most_bytes <= parsed:
                        return
        except (OSError, ValueError):
            return

    def _next_row(self, file: BinaryIO) -> bytes | None:
        """Return the next row, empty if it is of no use; None if the host is still writing it."""
        line = file.readline(LONGEST_ROW)
        is_wanted = line.startswith(b"{") and not line.startswith(self._bulk)
        if line.endswith(b"\n"):
            return line if is_wanted else b""
        if len(line) < LONGEST_ROW:
            return line if self._is_past and is_wanted else None
        rest = _pieces_of_row(file)
        line = shortened(chain([line], rest)) if is_wanted else b""
        for _ in rest:
            pass
        file.seek(-1, os.SEEK_CUR)
        return line if file.read(1) == b"\n" else None

    def _read(self, line: bytes, start: int) -> list[Entry]:
        try:
            row = read_json(line)
        except ValueError:
            return []
        entries = self.host.read_row(row)
        if entries:
            entries = self.host.revise(entries, Nearby(self.path, start, self.offset))
        parent = None if self._is_past else self.host.branch_point(row)
        if parent is not None and start:
            back_to = self._end_of_row_with(parent, start) if parent else 0
            if 0 <= back_to < start:
                entries.insert(0, Entry(EntryKind.REWOUND, back_to=back_to))
        time, folder, end = text_at(row, "timestamp"), text_at(row, "cwd"), self.offset
        return [it._replace(start=start, end=end, time=time, folder=folder) for it in entries]

    def _end_of_row_with(self, spellings: tuple[bytes, ...], before: int) -> int:
        """Search backward; in a conversation that was not rewound, the first block has it."""
        with open(bare.open_file(self.path), "rb") as file:
            for end in range(before, max(0, before - _FURTHEST_BACK), -_BLOCK):
                start = file.seek(max(0, end - _BLOCK))
                block = file.read(min(end + 256, before) - start)
                for spelling in spellings:
                    if (found := block.rfind(spelling)) >= 0:
                        file.seek(start + found)
                        for _ in _pieces_of_row(file):
                            pass
                        return file.tell()
        return -1


def _pieces_of_row(file: BinaryIO) -> Iterator[bytes]:
    while piece := file.readline(_BLOCK):
        yield piece
        if piece.endswith(b"\n"):
            return
