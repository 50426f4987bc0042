"""The ledger: what each agent in a conversation has been given, and its clocks.

Each part is written by the module of its name. Only the dataclasses, and their lists and dicts,
are changed in place, which is what lets `clone` be shallow below them.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, is_dataclass
from typing import Any, NamedTuple, Optional, TypeVar

from context_refresh.core.due import Due
from context_refresh.events import MAIN, Event
from context_refresh.model import Form, Item, Word

Record = TypeVar("Record")


class Copy(NamedTuple):
    """An agent's latest copy of an item."""

    version: str = ""
    form: Form = Form.WHOLE
    trigger: str = ""
    at: float = 0.0
    turn: int = 0
    call: int = 0
    times: int = 0  # that we have sent it
    delivery: int = 0
    outlined: bool = False  # as the item was then
    uncut: bool = False  # as it was asked for
    stale: bool = False  # compacted away, lost, or left out of a full refresh
    sections: Mapping[str, str] = {}  # the version of each; none for a short item
    position: int = 0  # by `Clocks.odometer`


class Reminder(NamedTuple):
    """When a section last went without the rest of its file, and why."""

    turn: int
    reason: str


class Moments(NamedTuple):
    """Those that an item speaks of, each with where it was last sent, by `Clocks.odometer`."""

    version: str = ""
    positions: Mapping[str, int] = {}
    rows: Mapping[str, Sequence[int]] = {}  # of its statements, so that the text is ranked once


@dataclass(eq=False, repr=False)
class Excerpts:
    """What an agent has been reminded of, by item."""

    digests: int = 0
    # Fingerprints of the statements in the latest digests, each with its digest's number.
    repeated: dict[str, Mapping[str, int]] = field(default_factory=dict)
    reminded: dict[str, Mapping[str, Reminder]] = field(default_factory=dict)  # by section
    moments: dict[str, Moments] = field(default_factory=dict)


@dataclass(eq=False, repr=False)
class Clocks:
    """An agent's counts, and how they stood at its last refresh."""

    prompts: int = 0  # the user's, so only the main agent has any
    calls: int = 0
    asked_at: int = -1  # `calls`, when a hook last saw one asked for
    asked: str = ""  # that call's tool and id
    messages: int = 0  # since the last compaction
    context: int = 0  # the latest request's size; 0 if not known
    opening: int = 0  # the size of the window's first request
    grown: int = 0  # tokens since the last full refresh, ours aside
    grown_before: int = 0  # until then
    active: float = 0.0  # seconds
    last_event: float = 0.0

    calls_at_refresh: int = 0
    active_at_refresh: float = 0.0
    interval_from: int = 0  # the prompt from which the interval runs
    last_refresh_at: int = 0
    last_refresh_time: float = 0.0
    manual_at: int = -1
    skip_shown: bool = False
    fired: dict[str, int] = field(default_factory=dict)  # each trigger's latest prompt

    @property
    def odometer(self) -> int:
        return self.grown_before + self.grown


class Awaited(NamedTuple):
    """A part, or a file that the host should load, that the transcript has yet to show."""

    number: int
    mark: str
    names: Sequence[str]
    offset: int = 0  # how far the transcript had been read when it went out
    at: float = 0.0
    events: int = 0


@dataclass(eq=False, repr=False)
class Receipts:
    """What the transcript has shown of our text, and what it has yet to show."""

    offset: int = 0  # how far the transcript has been read
    catching_up: bool = False  # its next rows are a history that is not news
    awaited: list[Awaited] = field(default_factory=list)
    landed: dict[str, int] = field(default_factory=dict)  # a delivery's number to its offset
    losses: int = 0  # since a delivery last arrived whole
    closing_words: int = 0  # a fingerprint of a reply that was acted on before its row was read


class Passage(NamedTuple):
    """A stretch of a part. Its text is kept apart from the ledger."""

    names: Sequence[str]  # the items that it speaks for; none for the part's heading
    weight: int


class Queued(NamedTuple):
    """A delivery in the outbox."""

    number: int
    trigger: str
    parts: Sequence[Sequence[Passage]]
    versions: Mapping[str, str]  # of the items that wait, as the catalog had them; "" if it did not
    copies: Mapping[str, Copy]  # what the ledger is to say of each, once all of it is taken
    taken: int = 0
    taken_earlier: int = 0  # before the present event
    excerpts: Sequence[str] = ()  # of the items, those that go only in part


class Carrier(NamedTuple):
    """The event whose hooks are taking parts."""

    at: float = 0.0
    turn: str = ""
    is_step: bool = False
    has_receipt: bool = False


@dataclass(eq=False, repr=False)
class Outbox:
    """What is due and has yet to go out."""

    pending: list[Due] = field(default_factory=list)  # until an event can carry text
    queue: list[Queued] = field(default_factory=list)  # the next to go is first
    deliveries: int = 0
    carrier: Carrier = field(default_factory=Carrier)
    recent: Sequence[str] = ()  # what the latest prompt or batch carried whole
    recent_turn: str = ""

    def waiting(self) -> set[str]:
        return {name for queued in self.queue for name in queued.versions}

    def parts_left(self) -> int:
        return sum(len(queued.parts) - queued.taken for queued in self.queue)


class Holds(NamedTuple):
    """What was held in the present batch of calls."""

    rules: Sequence[str] = ()
    calls: Sequence[str] = ()  # fingerprints


class Debt(NamedTuple):
    """How a check stands in one worktree."""

    cause: str = ""  # what has made its step owed, in words; "" if that is not owed
    is_open: bool = False  # its next `before` moment is a chance
    waivers: Mapping[str, int] = {}  # by held agent, the count of calls up to which a retry passes


class DebtChange(NamedTuple):
    earlier: Debt  # as the batch found it
    cause: str  # as the batch left it
    call: str  # the id of the last call to change it, if the host gives one


class Unconfirmed(NamedTuple):
    """What the calls of a batch did to the debts when they were asked for. They may not run."""

    calls: int = -1  # the agent's count when the batch began
    changes: Mapping[str, DebtChange] = {}


class Window(Word):
    NEW = "new"  # it has yet to get the rules
    OPEN = "open"
    COMPACTED = "compacted"  # it has lost them


class Loading(NamedTuple):
    """Scoped files and skills that the host has loaded for an agent."""

    shown: Sequence[str] = ()  # by the transcript, in this window
    may_return: Sequence[str] = ()  # from the last window; we wait one step for the host


class Work(NamedTuple):
    task: str = ""  # in progress, or "done" once it is completed
    branch: str = ""


class HookNotes(NamedTuple):
    """What the hooks note about themselves. The core only carries it."""

    serial: str = ""  # new with each save; the door's tally must name it
    seconds: float = 0.0
    turns: Mapping[str, Sequence[int]] = {}  # by payload, the hooks that have had their turn


@dataclass(eq=False, repr=False)
class Agent:
    """The main agent, or a subagent: one context window."""

    id: str = MAIN
    # These are written by `windows`.
    type: str = ""
    folder: str = ""  # decides the project
    cwd: str = ""
    transcript: str = ""
    window: Window = Window.NEW
    unannounced: int = 0  # compactions in the transcript, less those that a hook has reported
    awaits_task: bool = False

    copies: dict[str, Copy] = field(default_factory=dict)
    met: dict[str, int] = field(default_factory=dict)  # by `copies`: when a condition last held
    clocks: Clocks = field(default_factory=Clocks)
    receipts: Receipts = field(default_factory=Receipts)
    outbox: Outbox = field(default_factory=Outbox)
    excerpts: Excerpts = field(default_factory=Excerpts)
    holds: Holds = field(default_factory=Holds)
    loading: Loading = field(default_factory=Loading)
    work: Work = field(default_factory=Work)
    hooks: HookNotes = field(default_factory=HookNotes)

    def copy_in_force(self, name: str) -> Optional[Copy]:
        """Return its copy, unless that is out of view or has been declared void."""
        copy = self.copies.get(name)
        return None if copy is None or copy.stale or copy.form is Form.REMOVED else copy

    def has(self, item: Item) -> bool:
        """Tell whether some text of the item, as it now is, is in view."""
        copy = self.copy_in_force(item.name)
        return copy is not None and copy.form is not Form.NAME and copy.version == item.version

    def versions_in_view(self) -> dict[str, str]:
        return {name: copy.version for name, copy in self.copies.items() if not copy.stale}


class Briefed(NamedTuple):
    """A subagent that has been called for with text added to its task, and has yet to start."""

    type: str
    at: float


class Score(NamedTuple):
    kept: int = 0  # chances at which nothing had to be said
    holds: int = 0
    overridden: int = 0  # holds after which the agent went ahead


@dataclass(eq=False, repr=False)
class Checking:
    """The conversation's checks."""

    debts: dict[str, Debt] = field(default_factory=dict)  # by worktree and name
    scores: dict[str, Score] = field(default_factory=dict)  # by name
    unconfirmed: dict[str, Unconfirmed] = field(default_factory=dict)  # by agent
    is_continued: bool = False  # one of them has kept the present turn from ending


class HostFile(NamedTuple):
    row: int  # the offset of the list that has its text
    was_found: bool  # by our own search, which then also tells when it stops being a rule


class Loaded(NamedTuple):
    """What the main agent's transcript says that the host loaded. The catalog depends on it."""

    transcript: str = ""
    files: Mapping[str, HostFile] = {}  # by their real paths, as shown
    absent: Sequence[str] = ()  # items that we had expected among them
    is_current: bool = False  # the present window has had its list
    attaches: bool = False  # it has loaded a scoped file of the project's, so those are not off
    skills: Mapping[str, int] = {}  # each file to where it was first used; the latest used is last


class Glance(NamedTuple):
    """What the status line needs beyond the main agent's record."""

    enabled: bool = True
    next_refresh_at: int = 0  # 0 if the clocks are off
    message_limit: int = 0
    figures: Mapping[str, int] = {}


@dataclass(eq=False, repr=False)
class Ledger:
    """A conversation. `store.records.to_json` gives a form to print or compare."""

    session: str
    # These are written by `windows`.
    host: str = ""
    checkout: str = ""  # `Project.repository`
    started_at: float = 0.0
    folders: Sequence[str] = ()  # that have decided an agent's project, the first one first
    subfolders: Sequence[str] = ()  # touched, and found to hold rules of their own
    host_versions: Mapping[str, str] = field(default_factory=dict)  # as the host last read them
    loaded: Loaded = field(default_factory=Loaded)
    briefed: Sequence[Briefed] = ()

    # The main agent, and those others that the present event concerns.
    agents: dict[str, Agent] = field(default_factory=lambda: {MAIN: Agent()})
    given: Sequence[str] = ()  # by `copies`: lasting items that were offered to any agent
    warned: Sequence[str] = ()  # by `messages`
    unshown: Sequence[str] = ()  # by `messages`
    notes: Mapping[str, Mapping[str, int]] = field(default_factory=dict)  # each source's own
    # By `timers`: a fingerprint of each one's text, to the prompts for which it is still expected.
    timers: Mapping[str, int] = field(default_factory=dict)
    checking: Checking = field(default_factory=Checking)
    glance: Glance = field(default_factory=Glance)
    # How many of a prompt's hooks start; 0 for all. It only grows: they read it at different times.
    prompt_hooks: int = 0

    @property
    def main(self) -> Agent:
        return self.agents[MAIN]

    def agent(self, event: Event) -> Agent:
        return self.agents[event.origin.agent]


def clone(record: Record) -> Record:
    """Return a ledger, or a part of one, that can be changed without touching the original."""
    return type(record)(**{name: _clone(value) for name, value in vars(record).items()})


def _clone(value: Any) -> Any:
    if isinstance(value, dict) and MAIN in value and is_dataclass(value[MAIN]):
        return {name: clone(agent) for name, agent in value.items()}
    if isinstance(value, (dict, list)):
        return value.copy()
    return clone(value) if is_dataclass(value) else value
