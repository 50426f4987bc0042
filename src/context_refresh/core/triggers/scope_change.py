"""A file is touched or named, or a topic comes up, that a conditional item is for."""

from collections.abc import Iterator
from typing import Optional

from context_refresh.core import conditions
from context_refresh.core.alarm import Alarm, for_globs
from context_refresh.core.due import Due
from context_refresh.core.facts import Facts
from context_refresh.core.ledger import Copy, Ledger
from context_refresh.core.trigger import Trigger
from context_refresh.events import CHECKPOINTS, AfterTools, Prompt, Task
from context_refresh.model import Form
from context_refresh.text.words import signs_of_phrase

_NAME = "scope_change"


def check(facts: Facts, ledger: Ledger) -> Iterator[Due]:
    agent = ledger.agent(facts.event)
    waiting = agent.outbox.waiting()
    names = [n for n in facts.met if n not in waiting and _is_missing(agent.copy_in_force(n))]
    if names:
        verb = "applies" if len(names) == 1 else "apply"
        yield Due(_NAME, f"{facts.listed(names)} {verb} now", names)


def alarm(facts: Facts, ledger: Ledger) -> Iterator[Alarm]:
    agent = ledger.agent(facts.event)
    prompts = agent.clocks.prompts
    for item in conditions.scoped(facts.items.values()):
        # An item that is not to be sent still notes when it last applied, once in each turn.
        is_allowed = facts.settings.allows(_NAME, item.users_own)
        would_go = is_allowed and _is_missing(agent.copy_in_force(item.name))
        is_noted = agent.met.get(item.name) == prompts and not would_go
        ring = Alarm(on=(Prompt, AfterTools), prompts=prompts + 1 if is_noted else None)
        yield from for_globs(item.globs, facts.paths.here, ring)
        for topic in item.topics:
            yield Alarm(on=(Prompt,), signs=signs_of_phrase(topic))


def _is_missing(copy: Optional[Copy]) -> bool:
    """One that the budget cut down may fit alone."""
    return copy is None or (copy.form in (Form.NAME, Form.OUTLINE) and copy.trigger != _NAME)


TRIGGER = Trigger(check, alarm, on=(*CHECKPOINTS, Task))
