"""Bringing a conversation's memory up to date from its transcript."""

import math
import time
from collections.abc import Iterator

from context_refresh import hosts
from context_refresh.disk import spelling
from context_refresh.hosts.transcript import Transcript
from context_refresh.model import Entry, EntryKind, Problem
from context_refresh.sources.memory.conversation import Memory
from context_refresh.sources.memory.progress import progress_of
from context_refresh.sources.memory.store import Store
from context_refresh.sources.memory.withheld import Withheld
from context_refresh.store import archive

# Further back than this, only the user's words, the tasks and the plans are worth the time.
_READ_IN_FULL = 16 * 1024 * 1024
_FOLLOWED = ("AskUserQuestion", "ExitPlanMode", "TodoWrite", "TaskCreate", "TaskUpdate")
_BULK = (EntryKind.REPLY, EntryKind.CALL, EntryKind.RESULT, EntryKind.USAGE, EntryKind.INJECTED)


class Reading:
    """One capture. It stops at a row's end when time is up, and the next goes on from there."""

    def __init__(self, transcript: Transcript, start: int, since: float, seconds: float) -> None:
        self.transcript = transcript
        self.start = start  # nothing before this offset is read
        self.since = since  # when the conversation was first seen
        self.is_behind = False
        self.warnings: list[Problem] = []
        self._deadline = time.monotonic() + seconds

    def into(self, memory: Memory) -> bool:
        """Return whether there was anything new."""
        withheld, transcript = Withheld(memory.stem), self.transcript
        since = min([self.since, *memory.state().get("transcript", [])[2:]])
        try:
            has_news = memory.capture(
                lambda at: withheld.hide(self._entries(at), memory.session, since, not at),
                place=(transcript.host.NAME, transcript.path, since),
            )
        except OSError as error:
            memory.problems.append(withheld.problem(error.strerror))
            return False
        self.warnings += [withheld.problem()] if withheld.is_damaged else []
        return has_news

    def _entries(self, offset: int) -> Iterator[Entry]:
        skimmed, followed = self.transcript.size() - _READ_IN_FULL, set()
        for entry in self.transcript.entries(max(offset, self.start)):
            if entry.end != offset and time.monotonic() > self._deadline:
                self.is_behind = True
                yield Entry(EntryKind.USAGE, end=offset)  # so that what was skimmed counts as read
                return
            offset = entry.end
            if entry.call and entry.call.name in _FOLLOWED:
                followed.add(entry.id)
            if offset > skimmed or entry.kind not in _BULK or entry.id in followed:
                yield entry


def known_transcripts(memory: Memory) -> dict[str, Transcript]:
    """Return each conversation's transcript. The hooks' state may be gone, or be elsewhere."""
    stored = memory.read(Store.conversations) or []
    places = {found["session"]: found["state"].get("transcript") for found in stored}
    for conversation in archive.conversations_of(memory.project.repository):
        ledger = conversation.ledger
        places[ledger.session] = (ledger.host, ledger.main.transcript)
    return {s: Transcript(hosts.load(place[0]), place[1]) for s, place in places.items() if place}


def catch_up(memory: Memory) -> None:
    """For a command that is about to show the conversation."""
    place, start, since = memory.state().get("transcript"), 0, memory.now
    if conversation := archive.read_conversation(memory.session):
        ledger, progress = conversation.ledger, progress_of(conversation.ledger)
        place, start = (ledger.host, ledger.main.transcript), progress.record_from
        since = ledger.started_at
        if progress.is_unrecorded or not spelling.is_same(
            ledger.checkout, memory.project.repository
        ):
            return
    if place and Reading(Transcript(hosts.load(place[0]), place[1]), start, since, math.inf).into(
        memory
    ):
        memory.mark_changed()  # a decision may now be due to a subagent
