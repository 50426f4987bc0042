"""The first sign of a moment that a section speaks of, when that section is far back."""

from collections.abc import Iterator

from context_refresh.core import moments
from context_refresh.core.alarm import Alarm, for_any, for_globs
from context_refresh.core.due import Cause, Due
from context_refresh.core.facts import Facts
from context_refresh.core.ledger import Ledger, Window
from context_refresh.core.trigger import Trigger
from context_refresh.events import CHECKPOINTS, STEPS, AfterTools, Prompt
from context_refresh.model import FILE_EDITS, Extent


def check(facts: Facts, ledger: Ledger) -> Iterator[Due]:
    agent = ledger.agent(facts.event)
    found = moments.reminders(facts, agent).moments if agent.window is Window.OPEN else {}
    for moment, items in found.items():
        reason = f"rules on {moments.signs_of(moment).subject}"
        names = [item.name for item in items]
        yield Due(moments.TRIGGER, reason, names, Cause.STATE, extent=Extent.MOMENT)


def alarm(facts: Facts, ledger: Ledger) -> Iterator[Alarm]:
    agent = ledger.agent(facts.event)
    before = agent.clocks.grown_before
    for item in moments.sources(facts, agent):
        if moments.opens_the_window(agent, item) and not agent.clocks.context:
            yield Alarm(on=CHECKPOINTS, context=1)  # the first size shows how far back it lies
        known = agent.excerpts.moments.get(item.name)
        if not known or known.version != item.version:  # it is yet to be read
            yield Alarm(grown=moments.whole_at(agent, item) + moments.NEAR - before)
        for moment, position in moments.far_at(agent, item).items():
            yield from _for_signs(moments.signs_of(moment), facts, position - before)


def _for_signs(signs: moments.Signs, facts: Facts, grown: int) -> Iterator[Alarm]:
    after_tools = Alarm(on=(AfterTools,), grown=grown)
    yield from for_any((f"<{tool.lower()}>" for tool in FILE_EDITS if signs.edits), after_tools)
    for command in signs.commands:
        yield after_tools._replace(signs=("<bash>", *(f" {word} " for word in command.split())))
    yield from for_any(signs.said, Alarm(on=(Prompt,), grown=grown))
    yield from for_globs(signs.globs, facts.paths.here, Alarm(grown=grown))


TRIGGER = Trigger(check, alarm, on=STEPS)
