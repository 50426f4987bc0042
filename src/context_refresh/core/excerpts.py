"""Which items go only in part. It also writes what an agent has been reminded of."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple, Optional

from context_refresh.core import conditions, moments
from context_refresh.core.facts import Facts
from context_refresh.core.ledger import Agent, Moments, Reminder
from context_refresh.events import Prompt
from context_refresh.model import Extent, Item
from context_refresh.parsers.fields import text_at
from context_refresh.render import excerpts as render
from context_refresh.render.excerpts import Excerpt
from context_refresh.text.statements import Selection
from context_refresh.text.words import ends_of

_NEVER = -(10**9)  # the position of a moment that has not been sent


class Parts(NamedTuple):
    excerpts: dict[str, Excerpt]  # by item; an empty one means that nothing of it goes
    digest: Selection
    reminders: moments.Reminders


def choose(
    facts: Facts, agent: Agent, items: Sequence[Item], wanted: Mapping[str, Collection[Extent]]
) -> Parts:
    """An item goes whole after all, unless the agent has what the excerpt takes for granted."""
    found: dict[str, Excerpt] = {}
    pool: list[Item] = []
    has_moment = facts.settings.allows(moments.TRIGGER, True)
    due = moments.reminders(facts, agent) if has_moment else moments.Reminders(Selection(), {})
    for item in items:
        extent = max(wanted[item.name])
        if extent is Extent.MOMENT:
            found[item.name] = render.excerpt_of(item, due.selection, extent)
        elif extent is Extent.DIGEST and _may_digest(item, agent, facts):
            pool.append(item)
        elif extent is not Extent.WHOLE and (changes := _changes(item, agent, facts)):
            found[item.name] = changes
            pool += [item] if Extent.DIGEST in wanted[item.name] else []
    limit, digest = facts.settings.digest, Selection()
    edited = {item.name: found.pop(item.name) for item in pool if item.name in found}
    if needs_digest(pool, limit):
        first = [it for item in pool for it in due.selection.of(item.text)]
        ranked = list(render.rankable(pool))  # the others shrink as if over the budget
        digest = render.digest(ranked, limit, ages(agent), _work(facts), first)
        for item in ranked:
            share = render.excerpt_of(item, digest, Extent.DIGEST)
            found[item.name] = render.with_changes(share, edited.get(item.name))
    return Parts(found, digest, due)


def needs_digest(items: Sequence[Item], limit: int) -> bool:
    return 0 < limit < sum(item.tokens for item in items)


def _may_digest(item: Item, agent: Agent, facts: Facts) -> bool:
    is_withheld = bool(item.host_loads) and agent.type in facts.traits.bare_agents
    is_first = item.name not in agent.versions_in_view()
    if item.name in agent.outbox.waiting():
        return False
    return agent.has(item) or (is_withheld and is_first)


def _changes(item: Item, agent: Agent, facts: Facts) -> Optional[Excerpt]:
    copy = agent.copies.get(item.name)
    if copy is None or copy.stale or not copy.sections or copy.version == item.version:
        return None
    # A rule that was sent in this turn holds no call, so one that can must be sent whole.
    if (
        item.outlined
        or item.name in agent.outbox.waiting()
        or conditions.guards([item], facts.settings)
    ):
        return None
    return render.changes(item, copy.sections)


def ages(agent: Agent) -> dict[str, dict[str, int]]:
    latest = agent.excerpts.digests
    return {
        name: {fingerprint: latest - number for fingerprint, number in repeated.items()}
        for name, repeated in agent.excerpts.repeated.items()
    }


def _work(facts: Facts) -> str:
    """Only this event's words: the door keeps none of those that it sleeps through."""
    prompt = facts.event.text if isinstance(facts.event, Prompt) else ""
    commands = (text_at(call.input, "command")[:200] for call in facts.calls)
    return ends_of(" ".join([prompt, facts.task, *facts.paths.touched, *commands]))


def note_far(agent: Agent, facts: Facts) -> None:
    """Read a file for moments only once it is far enough back for one to matter."""
    for item in moments.sources(facts, agent):
        if moments.whole_at(agent, item) + moments.NEAR <= agent.clocks.odometer:
            agent.excerpts.moments[item.name] = _moments_of(item, agent)


def _moments_of(item: Item, agent: Agent) -> Moments:
    known = agent.excerpts.moments.get(item.name, Moments())
    if known.version == item.version:
        return known
    rows = render.rows_by_moment(item.text)
    return Moments(item.version, {it: known.positions.get(it, _NEVER) for it in rows}, rows)


def note_sent(agent: Agent, facts: Facts, parts: Parts, triggers: Mapping[str, str]) -> None:
    """A reminder counts once it is queued: nothing is lost with it, and another will come."""
    record, kept = agent.excerpts, parts.digest.kept | parts.reminders.selection.kept
    if parts.digest.kept:
        _note_digest(agent, facts, parts)
    subjects = ", ".join(moments.signs_of(moment).subject for moment in parts.reminders.moments)
    for name, excerpt in parts.excerpts.items():
        why = {Extent.MOMENT: f"moment: {subjects}", Extent.DIGEST: f"digest: {triggers[name]}"}
        reminder = Reminder(agent.clocks.prompts, why.get(excerpt.extent, "changed"))
        sent = {**record.reminded.get(name, {}), **dict.fromkeys(excerpt.sections, reminder)}
        record.reminded[name] = sent
    for item in moments.sources(facts, agent):
        if item.name in parts.excerpts and parts.excerpts[item.name].extent is not Extent.CHANGES:
            known = _moments_of(item, agent)
            near = {
                moment: agent.clocks.odometer
                for moment, rows in known.rows.items()
                if item in parts.reminders.moments.get(moment, ())
                or render.for_moment({item: rows}).kept <= kept
            }
            record.moments[item.name] = known._replace(positions={**known.positions, **near})


def _note_digest(agent: Agent, facts: Facts, parts: Parts) -> None:
    record = agent.excerpts
    record.digests += 1
    oldest = record.digests - len(render.RESTED)
    earlier, record.repeated = record.repeated, {}
    for name, excerpt in parts.excerpts.items():
        if excerpt.extent is Extent.DIGEST:
            repeated = {
                it: number for it, number in earlier.get(name, {}).items() if number > oldest
            }
            kept = map(render.fingerprint, parts.digest.of(facts.items[name].text))
            record.repeated[name] = {**repeated, **dict.fromkeys(kept, record.digests)}


def note_whole(agent: Agent, name: str) -> None:
    """What an excerpt brought is no longer the latest that the agent has of the item."""
    agent.excerpts.reminded.pop(name, None)
    agent.excerpts.moments.pop(name, None)
