"""An agent's transcript as the moves that checks judge: its calls, and the ends of its turns."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple, Optional

from context_refresh.audit.sight import Sight
from context_refresh.model import Entry, EntryKind, ToolCall
from context_refresh.render.parts import SAME_BATCH, UNFINISHED
from context_refresh.text.mark import MARK

_OPENS_A_TURN = (EntryKind.PROMPT, EntryKind.PLAN, EntryKind.WOKEN)
_LONGEST_BATCH = 1000


class Move(NamedTuple):
    time: str
    call: Optional[ToolCall]  # with none, the turn ends
    folder: str
    response: int  # those with calls are counted
    hold: str = ""  # what the plugin said then, if it held this
    was_continued: bool = False


class Moves:
    """A call becomes a move once its result is known."""

    def __init__(self, sight: Sight) -> None:
        self._sight = sight
        self._asked: list[Entry] = []
        self._results: dict[str, Entry] = {}
        self._response, self._response_id, self._is_new = 0, "", True
        self._closing: Optional[Entry] = None  # a reply that no call has followed
        self._was_continued = False

    def of(self, entries: Iterable[Entry]) -> Iterator[Move]:
        for entry in entries:
            kind = entry.kind
            if kind is EntryKind.USAGE:
                if entry.id != self._response_id:
                    yield from self._batch()
                    self._response_id, self._is_new = entry.id, True
            elif kind is EntryKind.CALL:
                self._response += self._is_new
                self._asked.append(entry)
                self._closing, self._is_new = None, False
            elif kind is EntryKind.RESULT:
                self._results[entry.id] = entry
                self._is_new = self._is_new or not self._response_id
                if len(self._results) >= min(len(self._asked), _LONGEST_BATCH):
                    yield from self._batch()
            else:
                yield from self._on_speech(entry)
            self._sight.note(entry)
        yield from self._batch()
        yield from self._stop()

    def _on_speech(self, entry: Entry) -> Iterator[Move]:
        if entry.kind is EntryKind.REPLY and not self._asked:
            self._closing = entry
        elif entry.kind is EntryKind.INTERRUPTED:
            self._closing = None
        elif entry.kind in _OPENS_A_TURN:
            yield from self._batch()
            yield from self._stop()
            self._is_new, self._was_continued = True, False
        elif entry.kind is EntryKind.INJECTED and UNFINISHED in entry.text:
            yield from self._stop(entry.text)

    def _stop(self, hold: str = "") -> Iterator[Move]:
        if reply := self._closing:
            yield Move(reply.time, None, reply.folder, self._response, hold, self._was_continued)
            self._closing, self._was_continued = None, bool(hold)

    def _batch(self) -> Iterator[Move]:
        asked, results, self._asked, self._results = self._asked, self._results, [], {}
        for entry in asked:
            call, result = entry.call, results.get(entry.id)
            if call is None:
                continue
            hold = result.text if result and result.refused else ""
            if result is None or result.failed:
                has_run = call.name == "Bash" and not (result and _never_ran(result))
                call = call._replace(failed=not has_run, has_erred=has_run)
            if SAME_BATCH not in hold:  # which was held with another, and is made again
                yield Move(entry.time, call, entry.folder, self._response, hold * (MARK in hold))


def _never_ran(result: Entry) -> bool:
    return result.refused or result.text.startswith("<tool_use_error>")
