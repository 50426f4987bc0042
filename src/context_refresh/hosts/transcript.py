"""Reading a host's transcript, a JSON row a line, from a byte offset."""

from __future__ import annotations

import os
from collections.abc import Iterator
from typing import BinaryIO

from context_refresh.disk import bare
from context_refresh.hosts.protocol import Host
from context_refresh.model import Entry
from context_refresh.parsers.fields import read_json, text_at

LONGEST_ROW = 1024 * 1024
_BLOCK = 64 * 1024
_FURTHEST_BACK = 64 * 1024 * 1024


class Transcript:
    """A transcript that can't be read has no size and no entries."""

    def __init__(self, host: Host, path: str) -> None:
        self.host = host
        self.path = path
        self.offset = 0  # after the last whole row read

    def size(self) -> int:
        try:
            return os.stat(self.path).st_size
        except (OSError, ValueError):
            return 0

    def entries(self, offset: int, most_bytes: int = -1) -> Iterator[Entry]:
        """Yield what the rows from `offset` on show, skipping those that are broken or huge."""
        self.offset = offset
        try:
            with open(bare.open_file(self.path), "rb", _BLOCK) as file:
                file.seek(offset)
                while not 0 <= most_bytes <= self.offset - offset:
                    line = _next_row(file)
                    if line is None:
                        return
                    start, self.offset = self.offset, file.tell()
                    if line.startswith(b"{") and not line.startswith(self.host.BULK_ROWS):
                        yield from self._read(line, start)
        except (OSError, ValueError):
            return

    def _read(self, line: bytes, start: int) -> list[Entry]:
        try:
            row = read_json(line)
        except ValueError:
            return []
        entries = self.host.read_row(row)
        parent = self.host.branch_point(row)
        if parent is not None and start:
            back_to = self._end_of_row_with(parent, start) if parent else 0
            if 0 <= back_to < start:
                entries.insert(0, Entry(kind="rewound", back_to=back_to))
        for entry in entries:
            entry.end, entry.time = self.offset, text_at(row, "timestamp")
        return entries

    def _end_of_row_with(self, spellings: tuple[bytes, ...], before: int) -> int:
        """Search backward; in a conversation that was not rewound, the first block has it."""
        with open(bare.open_file(self.path), "rb") as file:
            for end in range(before, max(0, before - _FURTHEST_BACK), -_BLOCK):
                start = file.seek(max(0, end - _BLOCK))
                block = file.read(min(end + 256, before) - start)
                for spelling in spellings:
                    if (found := block.rfind(spelling)) >= 0:
                        file.seek(start + found)
                        _next_row(file)
                        return file.tell()
        return -1


def _next_row(file: BinaryIO) -> bytes | None:
    """Return the next line, empty if it is too long; None if the host is still writing it."""
    line = piece = file.readline(LONGEST_ROW)
    while piece and not piece.endswith(b"\n"):
        line, piece = b"", file.readline(_BLOCK)
    return line if piece else None
