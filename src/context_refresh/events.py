"""What a host reports, in the same terms for every host."""

from collections.abc import Sequence
from typing import NamedTuple, Union

from context_refresh.model import ToolCall, Word

MAIN = "main"


class Origin(NamedTuple):
    """Whose event it is, and what a reply to it can carry."""

    session: str
    name: str = ""  # the host's own word for the event
    agent: str = MAIN
    agent_type: str = ""
    folder: str = ""  # where the conversation started
    cwd: str = ""
    transcript: str = ""  # this agent's
    turn: str = ""  # the host's id for the current prompt
    added_tokens: int = 0  # estimated growth, from a host that reports no sizes
    can_inject: bool = False  # whether text can reach the model
    room: int = 0  # for that text, where this event carries less than the host's others
    timers: Sequence[str] = ()  # texts that the host is to send later, as if they were typed


class How(Word):
    """Why a conversation starts."""

    STARTUP = "startup"
    CLEAR = "clear"
    RESUME = "resume"
    FORK = "fork"
    COMPACT = "compact"
    UNKNOWN = ""


class Start(NamedTuple):
    origin: Origin
    how: How
    context_tokens: int = 0  # the conversation's size, where the payload gives it


class Prompt(NamedTuple):
    """The user has said something to the main agent."""

    origin: Origin
    text: str
    is_handover: bool = False  # of a plan that the agent wrote and the user approved

    @property
    def own_words(self) -> str:
        """Return the text if the user wrote it. Only that can pin, or ask anything of us."""
        return "" if self.is_handover else self.text


class Notification(NamedTuple):
    """The host, a timer, a hook or another agent has woken an agent with a message."""

    origin: Origin


class BeforeTool(NamedTuple):
    origin: Origin
    call: ToolCall


class AfterTools(NamedTuple):
    origin: Origin
    calls: Sequence[ToolCall]


class SubagentStart(NamedTuple):
    origin: Origin
    task: str = ""  # few hosts say
    forked_from: str = ""  # the agent whose history it inherits, where its type does not tell


class Task(NamedTuple):
    """A subagent is told what to do."""

    origin: Origin
    text: str
    is_ahead: bool = False  # of its start, so the origin names a stand-in for it


class Stop(NamedTuple):
    origin: Origin
    reply: str = ""  # the agent's closing words
    is_finished: bool = True  # or else it has only spoken, been interrupted, or waits for others
    was_continued: bool = False  # a hook has already kept this turn from ending


class BeforeCompact(NamedTuple):
    origin: Origin


class End(NamedTuple):
    origin: Origin


Event = Union[
    Start,
    Prompt,
    Notification,
    BeforeTool,
    AfterTools,
    SubagentStart,
    Task,
    Stop,
    BeforeCompact,
    End,
]
Kinds = tuple[type[Event], ...]

# The model's next request follows one of these.
STEPS: Kinds = (Prompt, Notification, AfterTools)
# At these the transcript is read, and most triggers are asked.
CHECKPOINTS: Kinds = (*STEPS, Start, SubagentStart, Stop)
# A host may give these several hooks, each of which carries a part.
SHARED: Kinds = (Start, Prompt, Notification, SubagentStart, Task)


def is_fresh_start(event: Event) -> bool:
    return isinstance(event, Start) and event.how in (How.STARTUP, How.CLEAR)
