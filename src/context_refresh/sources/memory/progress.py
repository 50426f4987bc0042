"""Memory's notes in the ledger, and when the record is due."""

from typing import NamedTuple, Optional

from context_refresh.core.due import Cause, Due
from context_refresh.core.ledger import Ledger
from context_refresh.events import STEPS
from context_refresh.sources.memory.tier import RECORD, TIER
from context_refresh.sources.protocol import Moment

NAME = "memory"
UNCOUNTED = 10**6  # stands for a compaction's number until the transcript has been read
_CAPTURE_EVERY = 5  # prompts


class Progress(NamedTuple):
    captured_at: int = 0  # the prompt
    capture_due: int = 0  # a prompt has sounded like a decision
    is_unrecorded: int = 0  # memory is off, or was at the last event
    is_logged_off: int = 0  # and `withheld` has that
    is_unsure: int = 0  # the ledger is new, and `withheld` has yet to be asked how it stood
    record_from: int = 0  # the offset at which it came back on, where `withheld` did not have it
    owed: int = 0  # the number of the compaction whose record has yet to go out
    early_tokens: int = 0  # the limit of the part of it that has gone

    @property
    def overdue_at(self) -> int:
        return self.captured_at + _CAPTURE_EVERY if self.captured_at else 0


def progress_of(ledger: Ledger) -> Progress:
    notes = ledger.notes.get(NAME, {})
    return Progress(*(notes.get(name, 0) for name in Progress._fields))


def is_record_due(moment: Moment, progress: Progress) -> bool:
    event = moment.facts.event
    if not moment.facts.is_main:
        return bool(moment.opening or moment.has_first_task or call_for_all(moment))
    is_owed = progress.owed and isinstance(event, STEPS) and event.origin.can_inject
    return bool(is_owed or is_compacted(moment) or call_for_all(moment))


def is_compacted(moment: Moment) -> bool:
    opening = moment.opening
    return moment.facts.is_main and opening is not None and opening.trigger == "compaction"


def call_for_all(moment: Moment) -> Optional[Due]:
    """Return a request for a refresh, or the finding that the record did not arrive."""
    for due in moment.dues:
        is_lost = any(name.startswith(f"{TIER.name}:{RECORD}") for name in due.names)
        if is_lost or (due.full and due.cause is Cause.REQUEST and moment.facts.is_main):
            return due
    return None
