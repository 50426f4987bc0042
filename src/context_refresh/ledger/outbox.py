"""What is due and has yet to go out. Each hook takes one part, and only then is it delivered.

An agent's record names the items that wait. Their text, cut into parts, is only a cache.
"""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence

from context_refresh.model import Due, Event
from context_refresh.state import Agent, Awaited, Held, Part, Queued, delivery_mark
from context_refresh.store.conversation import Conversation
from context_refresh.text.strings import count_tokens


def put(conversation: Conversation, agent: Agent, queued: Queued, parts: Sequence[Part]) -> None:
    """Queue a delivery ahead of the older ones, since it bears on what is happening now."""
    void(agent, queued.versions)
    queued.parts = len(parts)
    agent.outbox.insert(0, queued)
    conversation.keep_parts(agent, queued.number, parts)


def void(agent: Agent, names: Collection[str]) -> None:
    """Stop sending, and stop awaiting, older copies of these items."""
    for queued in agent.outbox:
        queued.versions = {name: v for name, v in queued.versions.items() if name not in names}
    agent.outbox = [queued for queued in agent.outbox if queued.versions]
    for awaited in agent.awaited:
        if awaited.names is not None:
            awaited.names = [name for name in awaited.names if name not in names]


def abandon(agent: Agent) -> None:
    """Void what waits. An item of which the agent is left with no good copy is due again."""
    in_view = agent.versions_in_view()
    for queued in agent.outbox:
        kept = (name for name in queued.versions if name in queued.copies)
        lacking = [name for name in kept if in_view.get(name) != queued.copies[name].version]
        _make_due(agent, queued, lacking)
    agent.outbox = []


def _make_due(agent: Agent, queued: Queued, names: Sequence[str]) -> None:
    if names:
        reason = "the rest of an earlier delivery"
        agent.pending.append(Due(queued.trigger, reason, names, again=True))


def review(conversation: Conversation, agent: Agent, versions: Mapping[str, str]) -> None:
    """At a new event, make due again what has changed while it waited, or has lost its text."""
    for queued in list(agent.outbox):
        queued.taken_earlier = queued.taken
        has_text = bool(conversation.parts(agent, queued.number))
        outdated = [
            name
            for name, version in queued.versions.items()
            if not has_text or versions.get(name, "") != version
        ]
        void(agent, set(outdated))
        _make_due(agent, queued, outdated)


def take_up_to(
    count: int, conversation: Conversation, agent: Agent, event: Event, now: float
) -> list[str]:
    """Return the texts of the next parts, and enter what they complete in the ledger."""
    return [text for _ in range(count) if (text := _take(conversation, agent, event, now))]


def _take(conversation: Conversation, agent: Agent, event: Event, now: float) -> str:
    """A passage goes only if every item that it speaks for still waits."""
    while agent.outbox and (parts := conversation.parts(agent, agent.outbox[0].number)):
        queued = agent.outbox[0]
        (_, heading), *passages = parts[queued.taken]
        queued.taken += 1
        current = [(names, text) for names, text in passages if queued.versions.keys() >= {*names}]
        carried, later = _names_in([current]), _names_in(parts[queued.taken :])
        unfinished = later | (_names_in([passages]) - carried)
        finished = [name for name in queued.versions if name not in unfinished]
        queued.versions = {name: v for name, v in queued.versions.items() if name in later}
        if not queued.versions:
            del agent.outbox[0]
        if passages and not current:  # all of it was voided
            continue

        text = "\n".join([heading, *(text for _, text in current)])
        tokens = count_tokens(text)
        _enter_copies(agent, queued, finished, carried & later, now)
        if event.can_inject:  # a hold's reason has no receipt
            marks = [delivery_mark(queued.number, queued.taken)]
            awaited = Awaited(number=queued.number, marks=marks, offset=agent.offset, at=now)
            awaited.names = sorted(carried)
            agent.awaited.append(awaited)
        if event.kind in ("prompt", "after_tools"):
            begun_earlier = _names_in(parts[: queued.taken_earlier])
            whole = [name for name in finished if name not in begun_earlier]
            agent.recent_turn, agent.recent = event.turn, [*agent.recent, *whole]
        if agent.context:  # or else a large refresh would set off the next
            agent.grown -= tokens
        conversation.log(agent=agent.id, part_of=queued.number, scope=finished, tokens=tokens)
        return text
    return ""


def _names_in(parts: Sequence[Part]) -> set[str]:
    return {name for part in parts for names, _ in part for name in names}


def _enter_copies(
    agent: Agent, queued: Queued, finished: Sequence[str], begun: Collection[str], now: float
) -> None:
    for name in finished:
        copy = queued.copies.pop(name, None)
        if copy and copy.form != "removed":
            agent.enter(name, copy, now)
        elif copy and name in agent.held:
            agent.held[name].form, agent.held[name].delivery = "removed", queued.number
    for name in begun:  # half a copy is none, but if its file goes it must be declared void
        if name in queued.copies and name not in agent.held:
            agent.held[name] = Held(**{**vars(queued.copies[name]), "stale": True})
    in_use = {str(held.delivery) for held in agent.held.values()}
    in_use.update(str(waiting.number) for waiting in agent.outbox)
    agent.landed = {number: offset for number, offset in agent.landed.items() if number in in_use}
