"""Writes what an agent has of each item, and when each item's condition last held."""

from collections.abc import Iterable, Mapping

from context_refresh.core.facts import Facts
from context_refresh.core.ledger import Agent, Copy, Ledger
from context_refresh.model import Activation, Form, Item
from context_refresh.text.sections import sections_of

_IN_SECTIONS = range(300, 100_000)  # tokens; a shorter item goes whole whenever it changes
_MOST_SECTIONS = 2000


def copy_of(item: Item, form: Form, trigger: str = "", delivery: int = 0) -> Copy:
    sections = {} if form in (Form.NAME, Form.REMOVED) else _sections(item)
    return Copy(
        item.version, form, trigger, delivery=delivery, outlined=item.outlined, sections=sections
    )


def sent_copy(agent: Agent, item: Item, form: Form, trigger: str, delivery: int) -> Copy:
    """A refresh mostly repeats a version, whose sections need not be found again."""
    earlier = agent.copies.get(item.name)
    if earlier and earlier.sections and earlier.version == item.version and form is Form.WHOLE:
        copy = Copy(item.version, form, trigger, delivery=delivery, outlined=item.outlined)
        copy = copy._replace(sections=earlier.sections)
    else:
        copy = copy_of(item, form, trigger, delivery)
    # Its middle is already some way back.
    return copy._replace(position=agent.clocks.odometer - min(item.tokens // 2, 5000))


def _sections(item: Item) -> dict[str, str]:
    is_split = item.file and item.in_sections and item.tokens in _IN_SECTIONS
    found = sections_of(item.text) if is_split else []
    return {it.name: it.version for it in found} if len(found) <= _MOST_SECTIONS else {}


def note_same(agent: Agent, item: Item) -> None:
    """Count the agent's copy as up to date: it knows of the edit, or that changed no words."""
    copy = agent.copies[item.name]
    agent.copies[item.name] = copy._replace(version=item.version, sections=_sections(item))


def enter(agent: Agent, name: str, copy: Copy, now: float) -> None:
    """Note that the agent has been given this copy, or been told that its item is void."""
    earlier = agent.copies.get(name)
    if copy.form is not Form.REMOVED:
        times = (earlier.times if earlier else 0) + (copy.form is not Form.HOST)
        turn, call = agent.clocks.prompts, agent.clocks.calls
        agent.copies[name] = copy._replace(at=round(now, 3), turn=turn, call=call, times=times)
    elif earlier:
        agent.copies[name] = earlier._replace(form=Form.REMOVED, delivery=copy.delivery)


def enter_half(agent: Agent, name: str, copy: Copy) -> None:
    """Half a copy is none, but if its file goes it must be declared void."""
    agent.copies.setdefault(name, copy._replace(stale=True))


def lapse(agent: Agent, names: Iterable[str]) -> None:
    for name in agent.copies.keys() & set(names):
        agent.copies[name] = agent.copies[name]._replace(stale=True)


def renew(agent: Agent, names: Iterable[str]) -> None:
    """Count these copies as given at the present call."""
    for name in agent.copies.keys() & set(names):
        agent.copies[name] = agent.copies[name]._replace(call=agent.clocks.calls)


def note_host_copies(agent: Agent, versions: Mapping[str, str], now: float) -> None:
    for name, version in versions.items():
        copy = agent.copies.get(name, Copy(form=Form.HOST, at=now))
        sections = copy.sections if copy.version == version else {}
        agent.copies[name] = copy._replace(version=version, sections=sections)


def note_sections(agent: Agent, facts: Facts) -> None:
    """Some copies from the host are entered by their version alone."""
    for name, copy in agent.copies.items():
        item = facts.items.get(name)
        if item and copy.form is Form.HOST and not copy.sections and agent.has(item):
            agent.copies[name] = copy._replace(sections=_sections(item))


def note_known(agent: Agent, facts: Facts) -> None:
    for response in facts.responses.values():
        for name in facts.items.keys() & set(response.known):
            agent.copies[name] = copy_of(facts.items[name], Form.HOST)._replace(at=facts.now)


def note_own_edit(agent: Agent, item: Item, number: int, now: float) -> None:
    new = Copy(form=Form.HOST, trigger="own_edit", at=now, position=agent.clocks.odometer)
    agent.copies[item.name] = (agent.copy_in_force(item.name) or new)._replace(delivery=number)
    note_same(agent, item)


def note_met(agent: Agent, names: Iterable[str]) -> None:
    agent.met.update(dict.fromkeys(names, agent.clocks.prompts))


def note_given(ledger: Ledger, items: Iterable[Item]) -> None:
    lasting = [item.name for item in items if item.tier.stays_once_given]
    ledger.given = tuple(dict.fromkeys([*ledger.given, *lasting]))


def inherit(agent: Agent, main: Agent, facts: Facts) -> None:
    """Give a forked subagent what the main agent has, the bulletins so far included."""
    agent.copies = {
        name: copy._replace(delivery=0, turn=-1, position=copy.position - main.clocks.odometer)
        for name, copy in main.copies.items()
    }
    since = main.clocks.prompts - facts.settings.interval * facts.settings.pace
    agent.met = {name: 0 for name, prompt in main.met.items() if prompt >= since}
    for item in facts.catalog.items:
        if item.activation is Activation.BULLETIN:
            agent.copies[item.name] = copy_of(item, Form.HOST)


def take_over(agent: Agent, stand_in: Agent) -> None:
    """Give a subagent what came with its task."""
    for name, copy in stand_in.copies.items():
        if copy.delivery:
            agent.copies.setdefault(name, copy._replace(delivery=0))
    note_met(agent, stand_in.met)


def retire(agent: Agent, facts: Facts) -> None:
    """Forget the copies that are no longer repeated, though what they say still holds."""
    if names := gone(agent, facts.items):
        versions = {item.version for item in facts.items.values()}
        for name in names:
            has_moved = agent.copies[name].version in versions
            if has_moved or name in facts.still_true:
                del agent.copies[name]


def gone(agent: Agent, items: Mapping[str, Item]) -> list[str]:
    """Return what the agent has that is no longer an item of its own."""
    return [
        name
        for name, copy in agent.copies.items()
        if copy.form is not Form.REMOVED
        if name not in items or (items[name].same_as and items[name].version != copy.version)
    ]
