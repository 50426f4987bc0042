"""The ledger's records: what each agent in a conversation has been given, and its clocks."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from context_refresh.model import MAIN, Due, Item, Problem, Project, Record

# What one hook carries: a heading, then passages, each with the items that it speaks for.
Part = Sequence[tuple[Sequence[str], str]]

MARK = "context-refresh delivery "
SHARED_EVENTS = ("start", "prompt", "subagent_start")  # a host may give these several hooks


def delivery_mark(number: int, part: int) -> str:
    """Return the words that open a part, and by which the transcript shows that it arrived."""
    return f"{MARK}{number}, part {part} of"


class Held(Record):
    """An agent's latest copy of an item."""

    version = ""
    form = "whole"  # or outline, name, host (the host or the user gave it), removed
    trigger = ""
    at = 0.0
    turn = 0
    call = 0
    count = 0
    delivery = 0
    outlined = False  # as the item was then
    stale = False  # compacted away, lost, or left out of a full refresh


class Awaited(Record):
    """A part, or a file that the host should load, that the transcript has yet to show."""

    number = 0
    trigger = ""
    marks: Sequence[str] = ()
    names: Sequence[str] | None = None  # the items in it; None for all of the delivery's
    offset = 0  # how far the transcript had been read when it went out
    at = 0.0
    events = 0


class Queued(Record):
    """A delivery in the outbox."""

    number = 0
    trigger = ""
    parts = 0
    taken = 0
    taken_earlier = 0  # before the present event
    versions: dict[str, str]  # of the items that wait, as the catalog had them; "" if it did not
    copies: dict[str, Held]  # what the ledger is to say of each, once all of it is taken


class Agent(Record):
    id = MAIN
    type = ""
    started = False
    folder = ""  # decides the project
    cwd = ""

    turns = 0
    calls = 0
    calls_at_refresh = 0
    context = 0  # the latest request's size; 0 if not known
    grown = 0  # tokens since the last full refresh, ours aside
    active = 0.0  # seconds
    active_at_refresh = 0.0
    last_event = 0.0
    messages = 0  # since the last compaction

    transcript = ""
    offset = 0
    catching_up = False  # the next rows are a history that is not news

    deliveries = 0
    losses = 0  # in a row
    recent_turn = ""
    recent: Sequence[str] = ()  # what the latest prompt or batch sent
    holding: Sequence[str] = ()  # the rules for which a call of this batch was held
    held_calls: Sequence[str] = ()
    closing_words = 0  # a fingerprint of the reply that the last stop event brought
    task = ""  # in progress, or "done" once it is completed

    def __init__(self, **fields: Any) -> None:
        self.held: dict[str, Held] = {}
        self.met: dict[str, int] = {}  # the interaction at which an item's condition last held
        self.pending: list[Due] = []  # waiting for an event that can carry text
        self.outbox: list[Queued] = []  # the next to go is first
        self.events: dict[str, list[int]] = {}  # by payload, the hooks that have had their turn
        self.awaited: list[Awaited] = []
        self.landed: dict[str, int] = {}  # delivery number to transcript offset
        super().__init__(**fields)

    def versions_in_view(self) -> dict[str, str]:
        return {name: held.version for name, held in self.held.items() if not held.stale}

    def waiting(self) -> set[str]:
        return {name for queued in self.outbox for name in queued.versions}

    def enter(self, name: str, copy: Held, now: float) -> None:
        """Note that the agent has been given this copy of an item."""
        earlier = self.held.get(name)
        copy.at, copy.turn, copy.call = round(now, 3), self.turns, self.calls
        copy.count = (earlier.count if earlier else 0) + (copy.form != "host")
        self.held[name] = copy


class Ledger(Record):
    session = ""
    host = ""
    checkout = ""
    started_at = 0.0

    interactions = 0
    interval_from = 0  # the interaction from which the interval runs
    last_refresh_at = 0
    last_refresh_time = 0.0
    manual_at = -1
    skip_shown = False
    transition_at = -1
    indication_at = -1
    unreadable_at = -1  # when a file first failed to load
    captured_at = 0
    captured_size = 0
    capture_due = False
    is_unrecorded = False  # memory is off, or was at the last event
    record_from = 0  # the transcript offset at which it came back on
    branch = ""
    hook_seconds = 0.0
    # How many of a prompt's hooks start; 0 for all. It only grows: they read it at different times.
    prompt_hooks = 0

    # For the status line, which reads nothing else.
    enabled = True
    next_refresh_at = 0  # 0 if the clocks are off
    compression_trigger = 0

    def __init__(self, **fields: Any) -> None:
        self.main = Agent()
        self.folders: list[str] = []  # each has a catalog
        self.subfolders: list[str] = []  # touched, and found to hold rules of their own
        self.knowledge: list[str] = []  # loaded by any agent
        self.host_versions: dict[str, str] = {}  # of the files as the host last read them
        self.tasks: list[dict[str, Any]] = []  # for subagents about to start
        self.warned: list[str] = []
        self.unshown: list[str] = []
        self.memory_counts: dict[str, int] = {}
        super().__init__(**fields)


class Catalog(Record):
    """All that a scan found. Stored without the texts, it serves until a watched path changes."""

    project: Project
    settings: dict[str, Any]
    items: list[Item]
    watched: dict[str, str]
    problems: Sequence[Problem] = ()
    release = ""
    branch = ""
    markers: Sequence[str] = ()  # names that give a subfolder rules of its own
    is_partial = False  # a config file or the memory could not be read
    has_knowledge = False
    knowledge_cues = ""
    most_parts = 0  # that a delivery from it could need; 0 for as many as the host carries
