"""What must never be read from a transcript: the times when memory was off, and the forgotten.

A transcript is read again after a fork, or when the database is lost, so this is a file of its own.
It holds times and offsets, and no one's words. Hooks only append to it, and so need no lock.
"""

import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple, Optional

from context_refresh.disk import bare, fileio, pathnames
from context_refresh.hosts.transcript import Transcript
from context_refresh.model import Entry, EntryKind, Problem
from context_refresh.parsers.fields import json_bytes, read_json
from context_refresh.sources.memory.location import WITHHELD
from context_refresh.sources.memory.nodes import iso_time
from context_refresh.store.records import from_json, to_json

FORMAT = 1
_LAG = 10  # seconds by which a prompt's row may be older than its hook
_TAIL = 1024 * 1024
_WORDLESS = (EntryKind.REWOUND, EntryKind.COMPACTED, EntryKind.USAGE)
_AGENTS = (EntryKind.REPLY, EntryKind.CALL, EntryKind.RESULT, EntryKind.PLAN)


class Mark(NamedTuple):
    """A line of the file."""

    format: int
    time: str
    off: str = ""  # the conversation in which memory went off
    on: str = ""  # or came on again
    offset: int = 0  # in its transcript
    transcript: str = ""
    forgotten: Sequence[str] = ()  # the times of the rows that had an entry
    is_all_forgotten: bool = False


class Withheld:
    """Its methods raise OSError."""

    def __init__(self, stem: str) -> None:
        self.path = stem + WITHHELD
        self.is_damaged = False

    def note_off(self, session: str, transcript: Transcript, now: float) -> None:
        after = max(_latest_time(transcript), _exact(now - _LAG))
        self.add([Mark(FORMAT, after, session, "", transcript.size(), transcript.path)])

    def note_on(self, session: str, transcript: Transcript) -> bool:
        """Return whether the conversation was known to be off."""
        is_off = any(off.off == session and not on for off, on in _spans(self.marks()))
        if is_off:
            self.add([Mark(FORMAT, _latest_time(transcript), on=session, offset=transcript.size())])
        return is_off

    def note_forgotten(self, now: float, times: Optional[Iterable[str]]) -> None:
        """With no times, everything until now."""
        mark = Mark(FORMAT, _exact(now), forgotten=sorted(times or ()))
        self.add([mark._replace(is_all_forgotten=times is None)])

    def hide(
        self, entries: Iterable[Entry], session: str, since: float, is_anew: bool
    ) -> Iterator[Entry]:
        """Blank what is withheld. Rows from before `since` may be copies of another's: a fork's."""
        marks, began = self.marks(), _exact(since)
        forgotten = {time for mark in marks for time in mark.forgotten}
        until = max((mark.time for mark in marks if mark.is_all_forgotten), default="")
        until = max(until, began) if self.is_damaged else until
        # The agent repeats a task or a plan in rows that no node names.
        agents_until = max((mark.time for mark in marks if mark.forgotten), default="")
        spans = _spans(marks)
        own = [(a.offset, b.offset if b else sys.maxsize) for a, b in spans if a.off == session]
        others = None
        for entry in entries:
            time = entry.time[:40]
            is_hidden = any(start < entry.end <= end for start, end in own)
            if time and (time <= until or time in forgotten):
                is_hidden = True
            elif time and time <= agents_until and (is_anew or time < began):
                is_question = entry.call is not None and entry.call.name == "AskUserQuestion"
                is_hidden |= entry.kind in _AGENTS and not is_question
            if time and time < began and not is_hidden:
                others = others or [(a.time, (b or _ending(a)).time) for a, b in spans]
                is_hidden = any(start < time <= end for start, end in others)
            if is_hidden and entry.kind not in _WORDLESS:
                kind = EntryKind.PROMPT if entry.kind is EntryKind.PROMPT else EntryKind.USAGE
                entry = Entry(kind, time=entry.time, end=entry.end)
            yield entry

    def exported(self) -> list[dict[str, Any]]:
        """Return the marks with every span closed, so that they need name no file."""
        marks = self.marks()
        marks += [_ending(off) for off, on in _spans(marks) if not on]
        return [to_json(mark._replace(transcript="")) for mark in marks]

    def problem(self, cause: Optional[str] = "") -> Problem:
        if cause:
            message = f"can't be used ({cause}), so what is private can't be told apart"
            return Problem(self.path, message, "make it readable and writable, or free some space")
        message = "has a line that is damaged or newer, so no conversation's history is read anew"
        return Problem(self.path, message, "update context-refresh, or delete that line")

    def add(self, marks: Iterable[Mark]) -> None:
        # The line end comes first, so that a line which a kill cut short spoils no other.
        if data := b"".join(b"\n" + json_bytes(to_json(mark)) for mark in marks):
            bare.make_folder(pathnames.parent(self.path))
            fileio.write_private(self.path, data, append=True)

    def marks(self) -> list[Mark]:
        lines, marks = [], []
        with suppress(FileNotFoundError, NotADirectoryError):
            lines = [line for line in fileio.read_bytes(self.path).split(b"\n") if line.strip()]
        for line in lines:
            with suppress(ValueError):
                marks.append(from_json(Mark, read_json(line)))
        marks = [mark for mark in marks if mark.format == FORMAT]
        self.is_damaged = len(marks) < len(lines)
        return marks


def _spans(marks: list[Mark]) -> list[tuple[Mark, Optional[Mark]]]:
    """Pair each going off with its coming on, if it has."""
    spans, still_off = list[tuple[Mark, Optional[Mark]]](), dict[str, Mark]()
    for mark in marks:
        if mark.off:
            still_off.setdefault(mark.off, mark)
        elif mark.on in still_off:
            spans.append((still_off.pop(mark.on), mark))
    return spans + [(mark, None) for mark in still_off.values()]


def _ending(off: Mark) -> Mark:
    """A conversation that is still off has been so up to its transcript's last write."""
    try:
        file = os.stat(off.transcript)
    except (OSError, ValueError):  # nothing was said, or the host has long since deleted it
        return Mark(FORMAT, "", on=off.off)
    time = _exact(file.st_mtime + 0.02)  # a file's clock is coarse
    return Mark(FORMAT, time, on=off.off, offset=file.st_size)


def _latest_time(transcript: Transcript) -> str:
    entries = transcript.entries(max(0, transcript.size() - _TAIL))
    return max((entry.time for entry in entries), default="")


def _exact(seconds: float) -> str:
    """Return a time as the hosts write it, so that the two compare as text."""
    return f"{iso_time(seconds)[:-1]}.{int(seconds % 1 * 1000):03}Z"
