"""Which items a set of findings comes to."""

from collections.abc import Collection, Mapping, Sequence

from context_refresh.core import copies
from context_refresh.core.due import Cause, Due
from context_refresh.core.facts import Facts
from context_refresh.core.ledger import Agent, Ledger, Window
from context_refresh.model import Activation, Extent, Form, HostLoads, Item
from context_refresh.parsers.globs import covers

_ALWAYS_LISTED = (Activation.ALWAYS, Activation.DESCRIBED)


class Choice:
    def __init__(self) -> None:
        self.items: list[Item] = []  # to send
        self.by_host: list[Item] = []  # the agent has these without us
        self.attached: Collection[str] = ()  # the host should attach these to this batch
        self.unreadable: list[Item] = []
        self.removed: list[str] = []  # to be declared void
        self.lapsed: list[str] = []  # to be sent again once they apply
        self.uncut: set[str] = set()
        self.triggers: dict[str, str] = {}
        self.extents: dict[str, set[Extent]] = {}
        self.has_failed = False


def choose(facts: Facts, ledger: Ledger, dues: Sequence[Due]) -> Choice:
    choice, agent = Choice(), ledger.agent(facts.event)
    items = {**facts.items, **facts.offered}
    for due in dues:
        names = _full_refresh(facts, agent, due) if due.full else due.names
        for name in [*names, *(_recaps(facts) if due.with_recap else ())]:
            choice.triggers.setdefault(name, due.trigger)
            is_whole = due.extent is Extent.DIGEST and not facts.catalog.tier_of(name).is_digested
            extent = Extent.WHOLE if is_whole else due.extent
            choice.extents.setdefault(name, set()).add(extent)
        choice.uncut.update(due.names if due.uncut else ())

    is_fresh = any(due.fresh_window for due in dues)
    given = _given_at_start(facts, ledger) if is_fresh else ()
    in_view = agent.versions_in_view() if is_fresh else {}
    if not any(due.cause is Cause.LOSS or (due.full and not due.fresh_window) for due in dues):
        choice.attached = _attached_by_host(facts, agent)
    for name in choice.triggers:
        item, copy = items.get(name), agent.copies.get(name)
        if item is None or (item.same_as and name not in given):
            is_void = copy and copy.form is not Form.REMOVED
            if is_void and not (item and copy and item.version == copy.version):
                choice.removed.append(name)
        elif item.error:
            choice.unreadable.append(item)
        elif name in given or name in choice.attached:
            choice.by_host.append(item)
        elif in_view.get(name) != item.version:
            choice.items.append(item)
    if any(due.full for due in dues):
        _close_full_refresh(facts.items, agent, choice)
    _set_copies_aside(choice)
    return choice


def _given_at_start(facts: Facts, ledger: Ledger) -> set[str]:
    """A subagent gets the copies that the host read for the main agent, not the files on disk."""
    if ledger.agent(facts.event).type in facts.traits.bare_agents:
        return set()
    return {
        name
        for name, item in facts.items.items()
        if item.host_loads is HostLoads.AT_START
        if facts.is_main or ledger.host_versions.get(name) == item.version
    }


def _attached_by_host(facts: Facts, agent: Agent) -> set[str]:
    met = (facts.items[name] for name in set(facts.met) - agent.outbox.waiting())
    return {
        item.name
        for item in met
        if item.host_loads is HostLoads.ON_TOUCH and covers(item.globs, facts.paths.seen_by_host)
        if not agent.has(item)  # it attaches a file once
    }


def applying(facts: Facts, agent: Agent, every_met: bool = False) -> list[str]:
    """Return the items that are always on, or whose conditions have held of late."""
    recent = facts.settings.interval * facts.settings.pace
    since = 0 if every_met else max(0, agent.clocks.prompts - recent)

    def applies(item: Item) -> bool:
        if item.activation is Activation.CONDITIONAL:
            return agent.met.get(item.name, -1) >= since
        if item.activation is Activation.MANUAL:
            return item.tier.stays_once_given and item.name in agent.copies
        return item.activation in _ALWAYS_LISTED

    return [name for name, item in facts.items.items() if applies(item)]


def _full_refresh(facts: Facts, agent: Agent, due: Due) -> list[str]:
    has_past = facts.is_main and (agent.window is not Window.NEW or not due.fresh_window)
    left_to_host = agent.loading.may_return if due.fresh_window else ()
    names = [name for name in applying(facts, agent, due.every_met) if name not in left_to_host]
    return [*names, *(_recaps(facts) if has_past else ()), *copies.gone(agent, facts.items)]


def _recaps(facts: Facts) -> list[str]:
    return [name for name, item in facts.items.items() if item.activation is Activation.RECAP]


def _close_full_refresh(items: Mapping[str, Item], agent: Agent, choice: Choice) -> None:
    for name, item in items.items():
        is_left_out = item.activation is Activation.CONDITIONAL and name not in choice.triggers
        if item.activation is Activation.BULLETIN and name not in agent.copies:
            choice.by_host.append(item)  # the recap, or a subagent's share of it, covers it
        elif item.error or is_left_out:
            choice.lapsed.append(name)
    readable = [item for item in items.values() if item.file and not item.error]
    choice.has_failed = bool(choice.unreadable) and all(item.tier.is_default for item in readable)


def _set_copies_aside(choice: Choice) -> None:
    seen = {
        item.text.strip() for item in choice.by_host if item.activation is not Activation.BULLETIN
    }
    unique: list[Item] = []
    for item in sorted(choice.items, key=lambda item: item.activation is Activation.DESCRIBED):
        (choice.by_host if item.text.strip() in seen else unique).append(item)
        seen.add(item.text.strip())
    choice.items = unique
