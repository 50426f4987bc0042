"""The plain data that the parts pass to each other."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, IntEnum
from typing import Any, NamedTuple, Optional

from context_refresh.text.strings import count_tokens, version_of


class Word(str, Enum):
    """An enum that is stored and shown as its value, in every version of Python."""

    def __str__(self) -> str:
        return str(self.value)


class Problem(NamedTuple):
    """Something for the user to mend. It is shown once in a conversation."""

    file: str
    message: str
    fix: str

    def __str__(self) -> str:
        stop = "" if self.message.endswith(("?", ".")) else "."
        return f"{self.file}: {self.message}{stop}\nFix: {self.fix}"


class Project(NamedTuple):
    root: str  # the git top level, or else the nearest folder with a .claude/
    start: str  # where the conversation began
    checkout: str  # the main checkout, if `root` is a worktree; otherwise `root`
    repository: str  # what all of its worktrees share: the main checkout, or a bare clone
    homes: list[str]  # the folders whose .claude/ applies, outermost first
    user_folder: str  # ~/.claude
    head: str = ""  # git's HEAD file
    ignores_case: bool = False  # its file system does


class Tier(NamedTuple):
    """A kind of item, with the policy that the core follows for it."""

    name: str  # opens its items' names
    heading: str = ""  # above them in the user's notice; with none, they go unannounced
    place: int = 50  # in a delivery, the lowest first
    place_in_analysis: Optional[int] = None  # that mode puts it first, and shrinks it last
    label: str = ""  # what the model reads in place of `name`
    folder: str = ""  # that the heading names, so its items' lines leave it out
    is_always_counted: bool = False  # in the notice, even at 0
    is_default: bool = False  # it ships with the plugin, so the user's rules matter more
    has_files: bool = True  # its paths are files', not labels
    lookup: str = ""  # with no files: how the model gets an item that it was not sent
    has_short_paths: bool = False  # the model can't open them, so it is given `file`
    is_digested: bool = False  # a clock sends only the digest of its items
    has_moments: bool = False  # a section is sent again at the moment that it speaks of
    returns_with_new_task: bool = False
    stays_once_given: bool = False  # what an event offered comes with every later refresh
    change_trigger: str = "change"  # announces an item that appears, changes or goes
    wording: Mapping[str, str] = {}  # its own words for added, changed, removed, conflict


# An answer to a request. It is sent once, and the ledger does not keep it.
REPORT = Tier("report", place=90, has_files=False)


CHECK_FILES = ("checks.yml", "checks.yaml")
CHECK = Tier("check", "Checks:", place=5, has_files=False, lookup="the check's name in checks.yml")


class Activation(Word):
    """When an item is sent."""

    ALWAYS = "always"
    CONDITIONAL = "conditional"  # once its paths, topics or tool patterns are met
    DESCRIBED = "described"  # listed, for the model to open
    MANUAL = "manual"  # only when asked for
    BULLETIN = "news"  # once, to the agents that were running when it appeared
    RECAP = "recap"  # with the main agent's refreshes, once it has a past; never for a change


class Priority(IntEnum):
    LOW = 0
    NORMAL = 1
    HIGH = 2


class HostLoads(Word):
    """When the host gives an item to the model itself."""

    NEVER = ""
    AT_START = "start"
    ON_TOUCH = "touch"
    ON_USE = "use"
    TURNED_OFF = "off"  # it would have, had the user not told it otherwise


class Patterns(NamedTuple):
    """Tool patterns."""

    written: Sequence[str] = ()
    compiled: Sequence[str] = ()  # as `Item.before` has them


class Check(NamedTuple):
    """What shows that a rule is about to be broken: `require`, or else `forbid`."""

    name: str
    rule: str = ""
    source: str = ""  # `from`, as written
    quote: str = ""  # of that section
    place: str = ""  # its file and line
    require: Patterns = Patterns()
    before: Patterns = Patterns()
    at_stop: bool = False
    after: Patterns = Patterns()
    forbid: Patterns = Patterns()
    containing: Sequence[str] = ()
    unless: Sequence[str] = ()

    @property
    def is_ban(self) -> bool:
        return bool(self.forbid.written)

    @property
    def patterns(self) -> list[str]:
        groups = (self.require, self.before, self.after, self.forbid)
        return [pattern for group in groups for pattern in group.compiled]


@dataclass(eq=False, repr=False)
class Item:
    """Text with a name, a version and a scope: a rule file, a knowledge section, a pin."""

    tier: Tier
    path: str  # as shown: relative to the project, or a label
    text: str
    file: str = ""  # where the model can read all of it
    description: str = ""
    activation: Activation = Activation.ALWAYS
    paths: Sequence[str] = ()  # globs as written
    globs: Sequence[str] = ()  # the same, brace-free and relative to the project
    topics: Sequence[str] = ()
    before: Sequence[str] = ()
    watch: Sequence[str] = ()
    check: Optional[Check] = None  # what makes it due
    agents: Sequence[str] = ()
    priority: Priority = Priority.NORMAL
    host_loads: HostLoads = HostLoads.NEVER
    is_host_listed: bool = False  # the host's own list of what it loaded at the start has it
    in_sections: bool = True  # an edit may send only those that changed
    is_imported: bool = False  # by another rule file, which outranks it
    users_own: bool = False  # a repository's settings can't drop or shrink it
    beside_budget: bool = False  # its source limits it; it goes whole, or is only named
    outlined: bool = False  # long, and so outlined even within the budget
    conflict: bool = False  # it has merge markers, or it reverses a decision
    same_as: str = ""  # the item that carries the same text, and so is sent in its place
    note: str = ""  # why it is not sent, or what is special about it
    error: str = ""  # why it could not be read, and the fix
    name: str = field(init=False)
    version: str = field(init=False)
    tokens: int = field(init=False)

    def __post_init__(self) -> None:
        self.name = f"{self.tier.name}:{self.path}"
        self.version, self.tokens = version_of(self.text), count_tokens(self.text)


class Form(Word):
    """How much of an item an agent was given."""

    WHOLE = "whole"
    OUTLINE = "outline"
    EXCERPT = "excerpt"  # some of its own lines, chosen for the occasion
    NAME = "name"
    HOST = "host"  # all of it, but from the host or the user
    REMOVED = "removed"  # it has been told that the item no longer applies


class Extent(IntEnum):
    """How much of an item is due. Of two reasons, the larger counts."""

    MOMENT = 0  # what it says of a moment in the work
    DIGEST = 1  # its share of the digest, if its tier has one
    CHANGES = 2  # the sections that differ from the agent's copy
    WHOLE = 3


FILE_EDITS = ("Edit", "Write")  # the tools that write a file


class ToolCall(NamedTuple):
    """A tool call in the vocabulary of `before` patterns, whatever the host calls it.

    Bash has input["command"]; Read, Edit and Write have `paths`; Agent has input["prompt"] and
    input["subagent_type"]; Skill has input["skill"] and input["args"]. The task tools are
    TodoWrite (input["todos"]: content, status), TaskCreate (subject; its result holds "#ID"),
    TaskUpdate (taskId, status, subject) and ExitPlanMode (plan, or else in its result).
    """

    name: str
    input: dict[str, Any]
    id: str = ""
    paths: Sequence[str] = ()  # files that a file tool names, as it wrote them
    is_powershell: bool = False  # of Bash: the command is written for PowerShell
    failed: bool = False  # it was refused, or did nothing
    has_erred: bool = False  # of Bash: it ran, and the host says that it ended in an error
    loads_instructions: bool = False  # the host answers it with its paths' instruction files
    alias: str = ""  # a second name, which patterns may use as well

    @property
    def names(self) -> tuple[str, ...]:
        """What patterns call it, in lower case."""
        return tuple(name.lower() for name in (self.name, self.alias) if name)


class EntryKind(Word):
    PROMPT = "prompt"  # the user's own, or a subagent's task
    PLAN = "plan"  # one that the user approved, handed over by the host as a prompt
    REFUSAL = "refusal"  # what the user typed on refusing a call
    ANSWER = "answer"  # the user's, to a question that a call named AskUserQuestion put
    WOKEN = "woken"  # by a message that is not the user's
    INTERRUPTED = "interrupted"  # so the turn has no end
    REPLY = "reply"
    CALL = "call"
    RESULT = "result"
    USAGE = "usage"
    INJECTED = "injected"  # by a hook
    LOADED = "loaded"  # an instruction file, by the host
    LISTED = "listed"  # all the instruction files that the host opens a window with
    LIST_CHANGED = "list_changed"
    LIST_ENDED = "list_ended"  # if the window has had no list by now, the host loaded nothing
    SKILL = "skill"  # its file, loaded by the host; `failed` if only in part
    COMPACTED = "compacted"
    SUMMARY = "summary"  # all that the model keeps of the time before; it follows `COMPACTED`
    REWOUND = "rewound"


class InstructionFile(NamedTuple):
    """A file as the host lists it. With no path, it is the text of them all."""

    path: str
    text: str
    is_users: bool  # or else a repository's


class Entry(NamedTuple):
    """One thing that a transcript shows."""

    kind: EntryKind
    text: str = ""
    id: str = ""  # of the call, for it and for what answers it; of the response, for usage
    call: Optional[ToolCall] = None
    failed: bool = False
    refused: bool = False  # result: the user, a hook or a rule kept the call from running
    question: str = ""  # answer: in the agent's words
    tokens: int = 0  # usage: the request's size
    output_tokens: int = 0
    time: str = ""  # ISO 8601
    folder: str = ""  # the agent's, if the row says
    end: int = 0  # the offset after its row
    back_to: int = 0  # rewound: the offset after which rows no longer count
    start: int = 0  # the offset of its row
    files: Sequence[InstructionFile] = ()  # of a list
    removed: Sequence[str] = ()  # from a list
    is_restored: bool = False  # skill: brought back after a compaction, not used anew


class Traits(NamedTuple):
    """What a host can carry, and what it does by itself."""

    part_size: int = 10_000  # of one hook's text
    counts_bytes: bool = False  # sizes are in UTF-8 bytes rather than UTF-16 units
    parts: int = 1  # hooks that can each carry a part
    hold_size: int = 10_000  # of the reason for holding a tool call
    task_room: int = 0  # for text added to the call that starts a subagent; 0 if none can be
    announces_task: bool = False  # a subagent's task has an event of its own, after its start
    batches: bool = False  # one event follows all the calls of a response, held ones too
    late_start: bool = False  # the first prompt's event can overtake the start event
    keeps_last_delivery: bool = False  # automatic compaction keeps what the hook before it sent
    restores_loaded: bool = False  # after compaction, it may bring back scoped files and skills
    bare_agents: Sequence[str] = ()  # agent types that get no instruction files
    forked_agents: Sequence[str] = ()  # agent types that inherit the conversation

    instruction_names: Sequence[Sequence[str]] = ()  # the first group that a project uses wins
    local_names: Sequence[str] = ()  # loaded beside any group
    subfolder_names: Sequence[str] = ()  # loaded in a subfolder, whatever else is
    rule_folders: Sequence[str] = ()
    rule_formats: Sequence[str] = ()  # the `include` names whose files the host loads itself
    user_instructions: Sequence[str] = ()  # absolute paths of files and folders
    settings_files: Sequence[str] = ()  # the host's own: absolute, or in the starting folder
    names_key: str = ""  # in those, of more names for instruction files
    size_key: str = ""  # in those, of `instruction_bytes`
    exclusion_key: str = ""  # in those, of the instruction files that it skips
    attribution_keys: Sequence[str] = ()  # in those, of what it adds to a commit's message
    reads_above_project: bool = False
    reads_subfolders: bool = False
    reads_settings_above: bool = False  # in each folder from the project's top to the start
    reads_one_per_folder: bool = False  # of the names, only the first that a folder has
    names_apply_in: str = ""  # the user's folder, if those under `names_key` count there too
    instruction_bytes: int = 0  # of the project's files together, if it cuts the rest
    keeps_comments: bool = False  # the model sees those in an instruction file
    follows_imports: bool = False
    imports_only_in: Sequence[str] = ()  # the names of those files; by default, in all
    names_each_file: bool = False  # that it loads, in its transcript, and imports too
    stays_in_start: bool = False  # it skips imports and linked rules outside the starting folder
