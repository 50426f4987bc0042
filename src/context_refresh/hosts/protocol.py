"""What an adapter module provides."""

from __future__ import annotations

from typing import Any, Protocol, Union

from context_refresh.model import Entry, Event, Traits

Output = Union[dict[str, Any], list[dict[str, Any]]]  # a list is printed an object a line


class Host(Protocol):
    NAME: str
    SESSION_VARIABLE: str  # holds the conversation's id in the agent's shell; "" if none does
    AGENT_VARIABLE: str  # set in the agent's shell
    BULK_ROWS: tuple[bytes, ...]  # how the transcript rows start that are not worth parsing

    def traits(self) -> Traits: ...

    def guest(self, payload: dict[str, Any]) -> str | None:
        """Name the other host that is running this one's hooks, if any; "" to ignore it."""

    def read_event(self, payload: dict[str, Any], hint: str) -> Event | None:
        """Translate a payload; None for an event we have no use for. `hint` is the hook's word."""

    def write_reply(self, event_name: str, text: str, notice: str, hold: bool) -> Output:
        """Return the hook's output; empty if there is nothing that the host could use."""

    def read_row(self, row: dict[str, Any]) -> list[Entry]:
        """Translate one transcript row."""

    def branch_point(self, row: dict[str, Any]) -> tuple[bytes, ...] | None:
        """For a row that can follow a rewind, return spellings of its parent row's id field."""

    def subagent_transcripts(self, transcript: str) -> list[str]: ...
