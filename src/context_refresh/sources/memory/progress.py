"""How far a conversation's transcript has been stored. These are memory's notes in the ledger."""

from typing import NamedTuple

from context_refresh.core.ledger import Ledger

NAME = "memory"
_CAPTURE_EVERY = 5  # prompts


class Progress(NamedTuple):
    captured_at: int = 0  # the prompt
    captured_size: int = 0
    capture_due: int = 0  # a prompt has sounded like an instruction or a decision
    is_unrecorded: int = 0  # memory is off, or was at the last event
    record_from: int = 0  # the offset at which it came back on

    @property
    def overdue_at(self) -> int:
        return self.captured_at + _CAPTURE_EVERY if self.captured_at else 0


def progress_of(ledger: Ledger) -> Progress:
    notes = ledger.notes.get(NAME, {})
    return Progress(*(notes.get(name, 0) for name in Progress._fields))
