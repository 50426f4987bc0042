"""What an adapter module provides."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Optional, Protocol, Union

from context_refresh.events import Event
from context_refresh.hosts.nearby import Nearby
from context_refresh.model import Entry, Traits

Output = Union[dict[str, Any], list[dict[str, Any]]]  # a list is printed an object a line


class Hearing(NamedTuple):
    """How the door reads this host, as plain data: it can't afford to load the adapter.

    The door may wake the engine for nothing, but must never sleep through something. A field is
    named by its keys with dots between; a mark is text to look for in a transcript's row.
    """

    kinds: Mapping[str, str]  # by hook_event_name; with none, the hook's own word counts
    tool_names: Mapping[str, str]  # all that the adapter may call each tool, between spaces
    tool_key: str = "tool_name"
    input_key: str = "tool_input"
    server_keys: Sequence[str] = ()  # of an MCP call's server and tool, if its name is not mcp__…
    batch_key: str = ""  # holds the calls, if the payload is not itself one
    result_key: str = ""  # where a host has batches
    outcomes: Mapping[str, Sequence[str]] = {}  # by sign, how such a result starts
    reply_key: str = "last_assistant_message"
    odd_prompts: Sequence[str] = ()  # how those start that are not just the user's words
    sized_keys: Sequence[str] = ()  # whose length stands for growth, where no sizes are reported
    # Where timers show: a payload's list, the tools that set one, a file in the starting folder.
    timer_key: str = ""
    timer_tools: Sequence[str] = ()
    timer_file: str = ""

    bulk_rows: Sequence[str] = ()  # how the rows start that are not worth parsing
    waking_marks: Sequence[str] = ()  # of a compaction, a rewind, or what the host has loaded
    tail_mark: str = ""  # near the transcript's end, it puts in doubt whose event this is
    feedback_mark: str = ""  # near the transcript's end, it puts in doubt who wrote a prompt
    reply_mark: str = ""
    size_mark: str = ""
    size_fields: Sequence[str] = ()  # add up to a request's size
    size_where: Mapping[str, Optional[str]] = {}  # what other fields must be, for those to count
    # Where rows name their parents: the marks of a row that may follow a rewind, and one that
    # rules it out.
    turn_marks: Sequence[str] = ()
    result_mark: str = ""


class Host(Protocol):
    NAME: str
    SESSION_VARIABLE: str  # holds the conversation's id in the agent's shell; "" if none does
    AGENT_VARIABLE: str  # set in the agent's shell
    KINDS: dict[str, str]  # the hook's word for each of its events
    HEARING: Hearing

    def traits(self) -> Traits: ...

    def guest(self, payload: dict[str, Any]) -> Optional[str]:
        """Name the other host that is running this one's hooks, if any; "" to ignore it."""

    def read_event(self, payload: dict[str, Any], hint: str) -> Optional[Event]:
        """Translate a payload; None for an event we have no use for. `hint` is the hook's word."""

    def write_reply(self, event_name: str, text: str, notice: str, hold: bool) -> Output:
        """Return the hook's output; empty if there is nothing that the host could use.

        A hold keeps a call from running, or a turn from ending.
        """

    def write_task(self, payload: dict[str, Any], task: str, notice: str) -> Output:
        """Return the output that gives a subagent this task in place of its call's own."""

    def read_row(self, row: dict[str, Any]) -> list[Entry]:
        """Translate one transcript row."""

    def revise(self, entries: list[Entry], nearby: Nearby) -> list[Entry]:
        """Correct one row's entries by what the rows around it show."""

    def branch_point(self, row: dict[str, Any]) -> Optional[tuple[bytes, ...]]:
        """For a row that can follow a rewind, return spellings of its parent row's id field."""

    def subagent_transcripts(self, transcript: str) -> list[str]: ...
