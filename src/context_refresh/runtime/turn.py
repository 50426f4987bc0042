"""A hook that has woken the engine: its turn at the conversation, from the lock to the alarm."""

from __future__ import annotations

import time
from typing import TYPE_CHECKING

from context_refresh import hosts
from context_refresh.core import outbox
from context_refresh.core.ledger import Agent, clone
from context_refresh.disk import bare
from context_refresh.door import siblings
from context_refresh.door.visit import Visit
from context_refresh.events import Event
from context_refresh.hosts.protocol import Host, Output
from context_refresh.runtime import alarm_file, idle_hooks, tasks
from context_refresh.runtime.engine import Engine, Outcome
from context_refresh.runtime.faults import PayloadError, encode
from context_refresh.store import parts
from context_refresh.store.conversation import Conversation, StateError
from context_refresh.text.strings import printable

if TYPE_CHECKING:
    from context_refresh.door.visit import Answer


def answer(visit: Visit) -> Answer:
    if not isinstance(visit.payload, dict):
        raise PayloadError("is not a JSON object" if visit.data else "is empty")
    host = hosts.sender(hosts.load(visit.host), visit.payload)
    event = host.read_event(visit.payload, visit.hint) if host else None
    if host is None or event is None:
        return b"", visit.leave
    if not event.origin.session:
        raise PayloadError("names no conversation")
    conversation = Conversation(
        event.origin.session, bare.conversation_folder(event.origin.session)
    )
    try:
        conversation.lock()
        return Turn(visit, event, Engine(host, conversation)).take()
    except (StateError, OSError) as error:
        from context_refresh.runtime.stateless import answer_without_state

        conversation.unlock()
        cause = (error.strerror if isinstance(error, OSError) else None) or str(error)
        text, shown = answer_without_state(event, host, visit.number, cause.lower())
        return _reply(host, event, text, shown), visit.leave
    except Exception:
        conversation.unlock()
        raise


def _reply(host: Host, event: Event, text: str, shown: str = "", hold: bool = False) -> bytes:
    return encode(host.write_reply(event.origin.name, text, printable(shown), hold))


class Turn:
    def __init__(self, visit: Visit, event: Event, engine: Engine) -> None:
        self.visit = visit
        self.event = event
        self.engine = engine
        self.conversation = engine.conversation

    @property
    def agent(self) -> Agent:
        return self.conversation.open_agent(self.event.origin.agent)

    def take(self) -> Answer:
        """Run the engine, unless another hook of this event has; then take one part."""
        visit, conversation = self.visit, self.conversation
        turns, outcome = self.agent.hooks.turns, None
        if siblings.is_first(turns, visit.key, visit.number):
            outcome = self.engine.handle(self.event, time.time())
            output = self._first_reply(outcome)
            if idle_hooks.update(conversation, outcome, self.engine.traits):
                turns = {}  # a hook that slept through an earlier event must not take this for it
        else:
            output = _reply(self.engine.host, self.event, self._next_part())
        ready = self._ready_parts()
        seconds = self.agent.hooks.seconds + time.monotonic() - visit.began
        turns = siblings.after_turn(turns, visit.key, visit.number)
        self.agent.hooks = self.agent.hooks._replace(seconds=seconds, turns=turns)
        alarm = alarm_file.compose(visit, conversation.ledger, outcome)
        conversation.write_drafts()

        def commit() -> None:
            conversation.commit()
            if visit.whose() == (self.event.origin.session, self.agent.id):
                alarm_file.write(conversation.folder, self.agent, alarm, ready)
            conversation.unlock()

        return output, commit

    def _first_reply(self, outcome: Outcome) -> bytes:
        plan = outcome.plan
        text = plan.reminder or (self.engine.take(self.agent) if plan.hold else self._next_part())
        if not plan.hold and (changed_call := self._brief_subagent()):
            return encode(changed_call)
        return _reply(self.engine.host, self.event, text, outcome.shown, plan.hold)

    def _next_part(self) -> str:
        return self.engine.take(self.agent) if self.event.origin.can_inject else ""

    def _brief_subagent(self) -> Output:
        task = tasks.task_ahead(self.event, self.engine.traits)
        if task is None:
            return {}
        outcome = self.engine.handle(task, time.time())
        for text in self.engine.take_all(outcome):
            whole = tasks.with_addition(task, text)
            return self.engine.host.write_task(self.visit.payload, whole, printable(outcome.shown))
        del self.conversation.ledger.agents[task.origin.agent]
        return {}

    def _ready_parts(self) -> list[str]:
        """Word the next parts as replies, so that this event's other hooks need only the door."""
        if not (self.visit.key and self.event.origin.can_inject):
            return []
        shelf, agent = self.conversation.parts, clone(self.agent)
        names, textless = [], shelf.textless(agent)
        for _ in range(self.engine.traits.parts - 1):
            if taken := outbox.take(agent, textless):
                names.append(parts.file_of(agent, taken.number, taken.part))
                text = shelf.text(names[-1], taken.passages)
                shelf.keep_reply(names[-1], _reply(self.engine.host, self.event, text))
        return names
