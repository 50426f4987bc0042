"""The user says "refresh context", or someone calls the context-loader skill."""

from collections.abc import Iterator

from context_refresh.core.alarm import Alarm, for_any
from context_refresh.core.due import Cause, Due
from context_refresh.core.facts import Facts
from context_refresh.core.ledger import Ledger
from context_refresh.core.trigger import Trigger
from context_refresh.events import AfterTools, Prompt
from context_refresh.text.intents import RULE_SIGNS, Intent


def check(facts: Facts, ledger: Ledger) -> Iterator[Due]:
    is_answered = any(response.replaces_refresh for response in facts.responses.values())
    if facts.request.intent is Intent.REFRESH and not is_answered:
        yield Due("user_request", "asked for", cause=Cause.REQUEST, full=True)


def alarm(facts: Facts, ledger: Ledger) -> Iterator[Alarm]:
    """These ring for all our commands and skills too, whose names have "context" in them."""
    yield from for_any(RULE_SIGNS, Alarm(on=(Prompt,)))
    yield Alarm(on=(AfterTools,), signs=("<skill>", " context "))


TRIGGER = Trigger(check, alarm)
