"""Writes what the host has given an agent by itself, as its transcript shows."""

from context_refresh.core import copies, outbox, receipts
from context_refresh.core.facts import Facts
from context_refresh.core.ledger import Agent, Copy, Ledger, Loading, Window
from context_refresh.events import STEPS, Start
from context_refresh.model import Form, HostLoads, Item


def correct_versions(ledger: Ledger, facts: Facts) -> None:
    """The host lists its files only after we have had to guess at them."""
    listed = {item.name: item.version for item in facts.catalog.items if item.is_host_listed}
    not_loaded = set(ledger.loaded.absent) - listed.keys()
    guessed = {name: v for name, v in ledger.host_versions.items() if name not in not_loaded}
    ledger.host_versions = {**listed, **guessed}


def correct_copies(ledger: Ledger, facts: Facts) -> None:
    agent, absent = ledger.agent(facts.event), set(ledger.loaded.absent)
    has_files = agent.window is Window.OPEN and agent.type not in facts.traits.bare_agents
    for name, item in facts.items.items():
        copy = agent.copies.get(name)
        if copy is None and item.is_host_listed and has_files:
            copies.note_host_copies(agent, {name: ledger.host_versions[name]}, facts.now)
        elif copy and _is_mistaken(copy, item, name in absent):
            del agent.copies[name]
            outbox.void(agent, [name])


def _is_mistaken(copy: Copy, item: Item, is_absent: bool) -> bool:
    if item.host_loads is HostLoads.TURNED_OFF:
        return not copy.uncut  # unless the user asked for it by name
    return is_absent and not item.host_loads and copy.form is Form.HOST


def note_attached(agent: Agent, facts: Facts) -> None:
    if not facts.attached or agent.unannounced < 0:  # the rows are from before a compaction
        return
    for name in facts.attached:
        copy, item = agent.copy_in_force(name), facts.items[name]
        if copy is None:
            copies.enter(agent, name, copies.copy_of(item, Form.HOST), facts.now)
            outbox.void(agent, [name])
        elif copy.form is Form.HOST:
            receipts.confirm(agent.receipts, name, copy.delivery)
        if item.host_loads is HostLoads.ON_TOUCH and name not in agent.met:
            copies.note_met(agent, [name])
    shown = tuple(dict.fromkeys([*agent.loading.shown, *facts.attached]))
    agent.loading = Loading(shown, tuple(n for n in agent.loading.may_return if n not in shown))


def note_compaction(agent: Agent, facts: Facts) -> None:
    """The host may bring back what it had loaded, but shows that only after its start hook."""
    forecast = (
        name
        for name, copy in agent.copies.items()
        if copy.form is Form.HOST and not copy.stale and name in facts.items
        if facts.items[name].host_loads is HostLoads.ON_TOUCH
    )
    had = dict.fromkeys(
        [*agent.loading.may_return, *agent.loading.shown, *facts.attached, *forecast]
    )
    is_early = isinstance(facts.event, Start) and facts.traits.restores_loaded
    agent.loading = Loading(may_return=tuple(had) if is_early else ())


def note_step(agent: Agent, facts: Facts) -> None:
    """What has not come back by the first step has just been sent."""
    if isinstance(facts.event, STEPS):
        agent.loading = agent.loading._replace(may_return=())
