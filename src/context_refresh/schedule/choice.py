"""Which items a set of findings comes to."""

from __future__ import annotations

from collections.abc import Collection, Sequence

from context_refresh.model import MAIN, Due, Item, Traits
from context_refresh.schedule.changes import BRIEF, gone
from context_refresh.schedule.clocks import is_long_run
from context_refresh.schedule.moment import Moment


class Choice:
    def __init__(self) -> None:
        self.items: list[Item] = []  # to send
        self.by_host: list[Item] = []  # the agent has these without us
        self.unreadable: list[Item] = []
        self.removed: list[str] = []  # to be declared void
        self.retired: list[str] = []  # no longer repeated, but not void
        self.lapsed: list[str] = []  # to be sent again once they apply
        self.in_full: set[str] = set()
        self.triggers: dict[str, str] = {}
        self.has_failed = False


def choose(
    moment: Moment, dues: Sequence[Due], traits: Traits, host_attaches: Collection[str]
) -> Choice:
    choice = Choice()
    agent = moment.agent
    for due in dues:
        names = _full_refresh(moment, due) if due.full else due.names
        for name in names:
            choice.triggers.setdefault(name, due.trigger)
        if not due.full and due.trigger in ("user_request", "conflict", "before_tool"):
            choice.in_full.update(names)

    is_fresh = any(due.fresh_window for due in dues)
    host_starts = is_fresh and agent.type not in traits.bare_agents
    given = {name for name in choice.triggers if host_starts and _host_gives(moment, name)}
    is_compaction = any(due.trigger == "compaction" for due in dues)
    is_forced = any(due.again or (due.full and not due.fresh_window) for due in dues)
    versions = {item.version for item in moment.items.values()}
    for name in choice.triggers:
        item, held = moment.items.get(name), agent.held.get(name)
        if item is None or (item.same_as and name not in given):
            _drop(moment, choice, name, versions)
        elif item.error:
            choice.unreadable.append(item)
        elif name in given or (name in host_attaches and not is_forced):
            choice.by_host.append(item)
        elif not (is_compaction and held and not held.stale and held.version == item.version):
            choice.items.append(item)
    if any(due.full for due in dues):
        _close_full_refresh(moment, choice)
    _set_copies_aside(choice)
    return choice


def _host_gives(moment: Moment, name: str) -> bool:
    """A subagent gets the copies that the host read for the main agent, not the files on disk."""
    item = moment.items.get(name)
    if item is None or item.host_loads != "start":
        return False
    return moment.agent.id == MAIN or moment.ledger.host_versions.get(name) == item.version


def _full_refresh(moment: Moment, due: Due) -> list[str]:
    agent, settings = moment.agent, moment.settings
    since = moment.ledger.interactions - settings.interval * settings.pace
    if due.trigger == "time_based" and is_long_run(moment):
        since = 0
    names = [
        name
        for name, item in moment.items.items()
        if item.activation in ("always", "described")
        or (item.activation == "conditional" and agent.met.get(name, -1) >= max(0, since))
        or (item.tier == "knowledge" and item.activation == "manual" and name in agent.held)
    ]
    has_past = agent.id == MAIN and (agent.started or not due.fresh_window or moment.compacted)
    return [*names, *([BRIEF] if has_past else []), *gone(moment)]


def _drop(moment: Moment, choice: Choice, name: str, versions: Collection[str]) -> None:
    held = moment.agent.held.get(name)
    if held and held.form != "removed":
        has_moved = held.version in versions
        (choice.retired if has_moved or name in moment.still_true else choice.removed).append(name)


def _close_full_refresh(moment: Moment, choice: Choice) -> None:
    held = moment.agent.held
    for name, item in moment.items.items():
        if item.activation == "news" and name not in held:  # the brief or the share covers it
            choice.by_host.append(item)
        elif name in held and (
            item.error or (item.activation == "conditional" and name not in choice.triggers)
        ):
            choice.lapsed.append(name)
    readable = [item for item in moment.items.values() if item.file and not item.error]
    choice.has_failed = bool(choice.unreadable) and all(item.tier == "core" for item in readable)


def _set_copies_aside(choice: Choice) -> None:
    seen = {item.text.strip() for item in choice.by_host if item.activation != "news"}
    unique: list[Item] = []
    for item in sorted(choice.items, key=lambda item: item.activation == "described"):
        (choice.by_host if item.text.strip() in seen else unique).append(item)
        seen.add(item.text.strip())
    choice.items = unique
