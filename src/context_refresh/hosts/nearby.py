"""The rows around a place in a transcript, for what one row or one payload does not tell."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from context_refresh.disk import bare
from context_refresh.door.listening import TAIL
from context_refresh.parsers.fields import read_json

_FIRST_BLOCK = 8 * 1024


class Nearby(NamedTuple):
    """A row's place; by default, the transcript's end. What can't be read is left out."""

    path: str
    start: int = -1
    end: int = -1

    def before(self, reach: int = TAIL) -> Iterator[dict[str, Any]]:
        """Yield the rows that lie whole within `reach` bytes, the nearest first."""
        with suppress(OSError, ValueError), open(bare.open_file(self.path), "rb") as file:
            at = file.seek(0, 2) if self.start < 0 else self.start
            limit, size, rest = max(0, at - reach), _FIRST_BLOCK, b""
            while at > limit:
                start = file.seek(max(limit, at - size))
                rest, *lines = (file.read(at - start) + rest).split(b"\n")
                at, size = start, size * 2
                for line in reversed(lines if at else [rest, *lines]):
                    yield from _row(line)

    def after(self, reach: int) -> Iterator[dict[str, Any]]:
        with suppress(OSError, ValueError), open(bare.open_file(self.path), "rb") as file:
            file.seek(self.end)
            while line := file.readline(self.end + reach - file.tell()):
                yield from _row(line)


def _row(line: bytes) -> list[dict[str, Any]]:
    try:
        return [read_json(line)] if line.startswith(b"{") else []
    except ValueError:
        return []
