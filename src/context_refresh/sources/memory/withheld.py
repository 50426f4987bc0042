"""What must never be read from a transcript: the times when memory was off, and the forgotten.

A transcript is read again after a fork, or when the database is lost, so this is a file of its own.
It holds times and offsets, and no one's words. Hooks only append to it, and so need no lock.
"""

import math
import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

from context_refresh.disk import bare, fileio, pathnames
from context_refresh.hosts.transcript import Transcript
from context_refresh.model import Entry, EntryKind, Problem
from context_refresh.parsers.fields import json_bytes, list_at, read_json, text_at, value_at
from context_refresh.sources.memory.location import WITHHELD
from context_refresh.sources.memory.nodes import iso_time

FORMAT = 1
_LAG = 10  # seconds by which a prompt's row may be older than its hook
_TAIL = 1024 * 1024
_WORDLESS = (EntryKind.REWOUND, EntryKind.COMPACTED, EntryKind.USAGE)


class Withheld:
    """Its methods raise OSError."""

    def __init__(self, stem: str) -> None:
        self.path = stem + WITHHELD

    def note_off(self, session: str, transcript: Transcript, now: float) -> None:
        after = max(_latest_time(transcript), _exact(now - _LAG))
        self._add(off=session, offset=transcript.size(), time=after, transcript=transcript.path)

    def note_on(self, session: str, transcript: Transcript) -> bool:
        """Return whether the conversation was known to be off."""
        is_off = any(off["off"] == session and not on for off, on in _spans(self._rows()))
        if is_off:
            self._add(on=session, offset=transcript.size(), time=_latest_time(transcript))
        return is_off

    def note_forgotten(self, times: Iterable[str]) -> None:
        self._add(forgotten=sorted(times))

    def note_all_forgotten(self, now: float) -> None:
        self._add(until=_exact(now))

    def hide(self, entries: Iterable[Entry], session: str, since: float) -> Iterator[Entry]:
        """Blank what is withheld. Rows from before `since` may be copies of another's: a fork's."""
        rows, began = self._rows(), _exact(since)
        forgotten = {time for row in rows for time in list_at(row, "forgotten")}
        until = max((text_at(row, "until") for row in rows), default="")
        spans = _spans(rows)
        own = [(a["offset"], b.get("offset", math.inf)) for a, b in spans if a["off"] == session]
        others = None
        for entry in entries:
            time = entry.time[:40]
            is_hidden = any(start < entry.end <= end for start, end in own)
            if time and not is_hidden:
                is_hidden = time <= until or time in forgotten
            if time and time < began and not is_hidden:
                others = others or [(a["time"], b.get("time") or _last_write(a)) for a, b in spans]
                is_hidden = any(start < time <= end for start, end in others)
            if is_hidden and entry.kind not in _WORDLESS:
                kind = EntryKind.PROMPT if entry.kind is EntryKind.PROMPT else EntryKind.USAGE
                entry = Entry(kind, time=entry.time, end=entry.end)
            yield entry

    def problem(self, error: OSError) -> Problem:
        message = f"can't be used ({error.strerror}), so what is private can't be told apart"
        return Problem(self.path, message, "make it readable and writable, or free some space")

    def _add(self, **fields: object) -> None:
        bare.make_folder(pathnames.parent(self.path))
        # The line end comes first, so that a line which a kill cut short spoils no other.
        fileio.write_private(self.path, b"\n" + json_bytes({"format": FORMAT, **fields}), True)

    def _rows(self) -> list[dict[str, Any]]:
        rows = []
        with suppress(FileNotFoundError, NotADirectoryError):
            for line in fileio.read_bytes(self.path).split(b"\n"):
                with suppress(ValueError):
                    rows.append(read_json(line))
        return [row for row in rows if value_at(row, "format") == FORMAT]


def _spans(rows: list[dict[str, Any]]) -> list[tuple[dict[str, Any], dict[str, Any]]]:
    """Pair each going off with its coming on, which is empty if it has not."""
    spans, still_off = [], dict[str, dict[str, Any]]()
    for row in rows:
        if "off" in row:
            still_off.setdefault(row["off"], row)
        elif row.get("on") in still_off:
            spans.append((still_off.pop(row["on"]), row))
    return spans + [(row, {}) for row in still_off.values()]


def _last_write(off: dict[str, Any]) -> str:
    try:
        return _exact(os.stat(off["transcript"]).st_mtime + 0.02)  # a file's clock is coarse
    except OSError:  # nothing was said, or the host has long since deleted it
        return ""


def _latest_time(transcript: Transcript) -> str:
    entries = transcript.entries(max(0, transcript.size() - _TAIL))
    return max((entry.time for entry in entries), default="")


def _exact(seconds: float) -> str:
    """Return a time as the hosts write it, so that the two compare as text."""
    return f"{iso_time(seconds)[:-1]}.{int(seconds % 1 * 1000):03}Z"
