"""The plain data that the parts pass to each other.

Records keep their defaults on the class, so that stored JSON holds only what differs from them.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

MAIN = "main"
TIERS = ("core", "user", "project", "native", "included", "knowledge", "memory", "report")


class Record:
    def __init__(self, **fields: Any) -> None:
        self.__dict__.update(fields)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({vars(self)})"


class Problem(Record):
    """Something for the user to mend. It is shown once in a conversation."""

    file: str
    message: str
    fix: str

    def __init__(self, file: str, message: str, fix: str) -> None:
        super().__init__(file=file, message=message, fix=fix)

    def __str__(self) -> str:
        stop = "" if self.message.endswith(("?", ".")) else "."
        return f"{self.file}: {self.message}{stop}\nFix: {self.fix}"


class Project(Record):
    root: str  # the git top level, or else the nearest folder with a .claude/
    start: str  # where the conversation began
    checkout: str  # the main checkout, if `root` is a worktree; otherwise `root`
    homes: list[str]  # the folders whose .claude/ applies, outermost first
    user_folder: str  # ~/.claude
    head: str = ""  # git's HEAD file
    ignores_case = False  # its file system does


class Item(Record):
    """Text with a name, a version and a scope: a rule file, a knowledge section, a pin."""

    tier: str
    path: str  # as shown: relative to the project, or a label
    name: str  # "tier:path"
    version = ""
    tokens = 0
    text = ""  # empty in a stored catalog
    file = ""  # where the model can read all of it
    description = ""
    # always, conditional, described (listed for the model to open), manual (only when asked
    # for), or news (once, to the agents that were running when it appeared)
    activation = "always"
    paths: Sequence[str] = ()  # globs as written
    globs: Sequence[str] = ()  # the same, brace-free and relative to the project
    topics: Sequence[str] = ()
    before: Sequence[str] = ()
    watch: Sequence[str] = ()
    agents: Sequence[str] = ()
    priority = "normal"
    host_loads = ""  # "start" or "touch": when the host gives it to the model itself
    users_own = False  # a repository's settings can't drop or shrink it
    outlined = False  # long, and so outlined even within the budget
    conflict = False  # it has merge markers, or it reverses a decision
    same_as = ""  # the item that carries the same text, and so is sent in its place
    note = ""  # why it is not sent, or what is special about it
    error = ""  # why it could not be read, and the fix


def make_item(tier: str, path: str, text: str, **fields: Any) -> Item:
    from context_refresh.text.strings import count_tokens, version_of

    measures = {"version": version_of(text), "tokens": count_tokens(text)}
    return Item(tier=tier, path=path, name=f"{tier}:{path}", text=text, **{**measures, **fields})


class ToolCall(Record):
    """A tool call in the vocabulary of `before` patterns, whatever the host calls it.

    Bash has input["command"]; Read, Edit and Write have `paths`; Agent has input["prompt"] and
    input["subagent_type"]; Skill has input["skill"] and input["args"]. The task tools are
    TodoWrite (input["todos"]: content, status), TaskCreate (subject; its result holds "#ID"),
    TaskUpdate (taskId, status, subject) and ExitPlanMode (plan, or else in its result).
    """

    name: str
    input: dict[str, Any]
    id = ""
    paths: Sequence[str] = ()  # files that a file tool names, as it wrote them
    is_powershell = False  # of Bash: the command is written for PowerShell
    failed = False
    loads_instructions = False  # the host answers it with the instruction files for its paths


class Event(Record):
    """What a host reported."""

    # start, prompt, before_tool, after_tools, subagent_start, stop, before_compact or end
    kind: str
    session: str
    name = ""  # the host's own word for it
    source = ""  # of a start: startup, clear, resume, fork or compact
    folder = ""  # where the conversation started
    cwd = ""
    transcript = ""  # this agent's
    agent = MAIN
    agent_type = ""
    turn = ""  # the host's id for the current prompt
    prompt = ""
    from_user = False  # false for the host's own notifications
    reply = ""  # the agent's closing words, on stop
    calls: Sequence[ToolCall] = ()
    context_tokens = 0  # the conversation's size, where the payload gives it
    added_tokens = 0  # its estimated growth, from a host that reports no sizes
    can_inject = False  # whether text can reach the model from this event
    room = 0  # for that text, where this event carries less than the host's others


class Entry(Record):
    """One thing that a transcript shows."""

    # prompt (the user's own, or a subagent's task), reply, call, result, usage, injected (by a
    # hook), loaded (an instruction file, by the host), compacted, or rewound
    kind: str
    text = ""
    id = ""  # of the call, for call and result; of the response, for usage
    call: ToolCall | None = None
    failed = False
    tokens = 0  # usage: the request's size
    output_tokens = 0
    time = ""  # ISO 8601
    end = 0  # the offset after its row
    back_to = 0  # rewound: the offset after which rows no longer count


class Due(Record):
    """A trigger's finding."""

    trigger: str
    reason: str  # in words, for the notice and for `status`
    names: Sequence[str]  # the items; none for a full refresh
    full = False
    again = False  # an earlier delivery of these was lost
    fresh_window = False  # the host has just loaded its own instruction files

    def __init__(self, trigger: str, reason: str, names: Sequence[str] = (), **more: Any) -> None:
        super().__init__(trigger=trigger, reason=reason, names=names, **more)


class Traits(Record):
    """What a host can carry, and what it does by itself."""

    part_size = 10_000  # of one hook's text
    counts_bytes = False  # sizes are in UTF-8 bytes rather than UTF-16 units
    parts = 1  # hooks that can each carry a part
    hold_size = 10_000  # of the reason for holding a tool call
    batches = False  # one after_tools event follows all the calls of a response, held ones too
    late_start = False  # the first prompt's event can overtake the start event
    announces_compaction = False  # with a start event; otherwise the transcript shows it
    keeps_last_delivery = False  # automatic compaction keeps what the hook before it sent
    bare_agents: Sequence[str] = ()  # agent types that get no instruction files
    forked_agents: Sequence[str] = ()  # agent types that inherit the conversation

    instruction_names: Sequence[Sequence[str]] = ()  # the first group that a project uses wins
    local_names: Sequence[str] = ()  # loaded beside any group
    rule_folders: Sequence[str] = ()
    rule_formats: Sequence[str] = ()  # the `include` names whose files the host loads itself
    user_instructions: Sequence[str] = ()  # absolute paths of files and folders
    settings_files: Sequence[str] = ()  # the host's own: absolute, or in the starting folder
    exclusion_key = ""  # in those, of the instruction files that it skips
    reads_above_project = False
    reads_subfolders = False
    follows_imports = False


class Reply(Record):
    """What goes back to the host."""

    parts: Sequence[str] = ()  # for the model; each fits one hook
    notice = ""  # for the user
    hold = False  # hold the tool call, with the parts as the reason
