"""Writes who each agent is, and how its context window stands: new, open, or compacted."""

from context_refresh.core import clocks, copies, loading, outbox, receipts
from context_refresh.core.facts import Facts
from context_refresh.core.ledger import (
    Agent,
    Briefed,
    Checking,
    HookNotes,
    Ledger,
    Loading,
    Outbox,
    Receipts,
    Window,
    clone,
)
from context_refresh.events import MAIN, Event, How, Start, SubagentStart, Task, is_fresh_start
from context_refresh.model import EntryKind, Form, HostLoads
from context_refresh.text.mark import delivery_in

_BRIEFING_LASTS = 600.0  # seconds; the call may have been refused


def is_catching_up(ledger: Ledger, event: Event) -> bool:
    """Tell whether the agent's transcript goes back to before we were listening."""
    is_late = not ledger.started_at and not is_fresh_start(event)
    is_heir = isinstance(event, SubagentStart) and bool(event.forked_from)
    return is_late or is_heir or ledger.agent(event).receipts.catching_up


def arrive(ledger: Ledger, facts: Facts) -> None:
    """Note where the event comes from, and start a new record if it opens one."""
    event, origin = facts.event, facts.event.origin
    is_late = is_catching_up(ledger, event)
    if facts.parent:
        _fork(ledger, facts.parent)
    elif isinstance(event, Task) and event.is_ahead:
        numbered = Outbox(deliveries=ledger.agent(event).outbox.deliveries)  # a task may recur
        ledger.agents[origin.agent] = Agent(origin.agent, outbox=numbered)
    elif is_fresh_start(event) and not facts.traits.late_start:
        _clear(ledger, ledger.agent(event))
    agent = ledger.agent(event)
    agent.type = origin.agent_type or agent.type
    agent.transcript = origin.transcript or agent.transcript
    agent.folder, agent.cwd = facts.catalog.folder, origin.cwd or agent.cwd
    if is_late:
        receipts.catch_up(agent.receipts)
    if not ledger.started_at:
        ledger.started_at, ledger.host = facts.now, facts.host
    ledger.folders = tuple(dict.fromkeys([*ledger.folders, agent.folder]))
    ledger.checkout, ledger.subfolders = facts.catalog.project.repository, facts.catalog.subfolders
    ledger.loaded = facts.catalog.loaded


def _clear(ledger: Ledger, old: Agent) -> None:
    """Some hosts keep the conversation's id through a clear."""
    if old.window is not Window.NEW:
        new = Agent(old.id, old.type, old.folder, old.cwd, old.transcript, hooks=old.hooks)
        new.receipts = Receipts(offset=old.receipts.offset)
        new.outbox = Outbox(deliveries=old.outbox.deliveries)
        ledger.agents[old.id], ledger.checking = new, Checking()


def _fork(ledger: Ledger, parent: Ledger) -> None:
    main = clone(parent.main)
    # The fork's transcript repeats the parent's history, at other offsets.
    main.transcript, main.receipts, main.hooks = "", Receipts(catching_up=True), HookNotes()
    ledger.agents[MAIN] = main
    ledger.given, ledger.notes = parent.given, parent.notes
    ledger.checking = Checking(debts=dict(parent.checking.debts))
    ledger.warned, ledger.unshown = parent.warned, parent.unshown


def stand_by(agent: Agent, facts: Facts) -> None:
    """While the plugin is off, a start may take all that the agent had."""
    if isinstance(facts.event, Start):
        agent.window, agent.loading = Window.NEW, Loading()
        copies.lapse(agent, agent.copies)


def start(ledger: Ledger, facts: Facts) -> None:
    """Note what the host itself gives an agent that starts."""
    event, agent = facts.event, ledger.agent(facts.event)
    if isinstance(event, Start) and facts.is_main:
        loaded = (i for i in facts.catalog.items if i.host_loads is HostLoads.AT_START)
        ledger.host_versions = {item.name: item.version for item in loaded if not item.error}
        if agent.window is not Window.NEW and event.how in (How.RESUME, How.FORK):
            copies.note_host_copies(agent, ledger.host_versions, facts.now)
    is_ahead = isinstance(event, Task) and event.is_ahead
    if (is_ahead or isinstance(event, SubagentStart)) and agent.window is Window.NEW:
        agent.awaits_task = True
        if agent.type not in facts.traits.bare_agents:  # a file removed since is declared void
            copies.note_host_copies(agent, ledger.host_versions, 0.0)
        if agent.type in facts.traits.forked_agents:
            agent.window = Window.OPEN
            copies.inherit(agent, ledger.main, facts)
        elif facts.forked_from:
            _inherit_shown(agent, facts.forked_from, facts)


def _inherit_shown(agent: Agent, parent: Agent, facts: Facts) -> None:
    """The host may hand down only part of the history, so the transcript must show a delivery."""
    injected = (it.text for it in facts.news.entries if it.kind is EntryKind.INJECTED)
    if shown := {delivery_in(text[:600]) for text in injected} - {None}:
        agent.window, agent.awaits_task = Window.OPEN, False
        copies.inherit(agent, parent, facts)
        sent = ((name, it) for name, it in parent.copies.items() if it.form is not Form.HOST)
        copies.lapse(agent, [name for name, copy in sent if copy.delivery not in (0, *shown)])


def note_compactions(agent: Agent, facts: Facts) -> None:
    """A hook reports each compaction, and the transcript shows it, before or after that.

    Whichever comes first counts, so a hook that is lost costs one step.
    """
    kinds = [] if facts.news.is_history else [entry.kind for entry in facts.news.entries]
    is_announced = isinstance(facts.event, Start) and facts.event.how is How.COMPACT
    rows, earlier = kinds.count(EntryKind.COMPACTED), agent.unannounced
    agent.unannounced += rows - is_announced
    if (is_announced and (rows or earlier <= 0)) or agent.unannounced > max(earlier, 0):
        _compact(agent, facts)
    latest = [kind for kind in kinds if kind in (EntryKind.COMPACTED, EntryKind.USAGE)][-1:]
    if latest == [EntryKind.USAGE] and not is_announced:  # the other of the two will never come
        agent.unannounced = 0


def _compact(agent: Agent, facts: Facts) -> None:
    turn = facts.event.origin.turn
    is_automatic = isinstance(facts.event, Start) and turn and turn == agent.outbox.recent_turn
    kept = agent.outbox.recent if is_automatic and facts.traits.keeps_last_delivery else ()
    agent.window = Window.COMPACTED
    loading.note_compaction(agent, facts)
    copies.lapse(agent, agent.copies.keys() - set(kept))
    outbox.note_compaction(agent)
    receipts.forget_all(agent.receipts)
    clocks.note_compaction(agent.clocks)


def note_refresh(agent: Agent) -> None:
    agent.window = Window.OPEN


def is_briefed(ledger: Ledger, facts: Facts) -> bool:
    """Tell whether what depends on this starting subagent's task goes with the task itself."""
    is_starting = isinstance(facts.event, SubagentStart) and ledger.agent(facts.event).awaits_task
    return is_starting and (facts.traits.announces_task or bool(_briefings(ledger, facts)))


def _briefings(ledger: Ledger, facts: Facts) -> list[Briefed]:
    kind = ledger.agent(facts.event).type.lower()
    return [it for it in ledger.briefed if it.type == kind and facts.now - it.at < _BRIEFING_LASTS]


def note_task(ledger: Ledger, facts: Facts) -> None:
    event, agent = facts.event, ledger.agent(facts.event)
    if isinstance(event, Task) and event.is_ahead and agent.outbox.queue:
        current = (it for it in ledger.briefed if facts.now - it.at < _BRIEFING_LASTS)
        ledger.briefed = (*current, Briefed(agent.type.lower(), facts.now))
    elif is_briefed(ledger, facts) and (own := _briefings(ledger, facts)):
        position = ledger.briefed.index(own[0])
        ledger.briefed = (*ledger.briefed[:position], *ledger.briefed[position + 1 :])
    has_begun = any(entry.kind is EntryKind.USAGE for entry in facts.news.entries)
    if facts.task or facts.stand_in or has_begun:
        agent.awaits_task = False
