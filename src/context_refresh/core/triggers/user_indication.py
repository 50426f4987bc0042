"""The user says that the rules have changed, or are being forgotten."""

from collections.abc import Iterator

from context_refresh.core.alarm import Alarm, for_any
from context_refresh.core.differences import differences
from context_refresh.core.due import Cause, Due
from context_refresh.core.facts import Facts
from context_refresh.core.ledger import Ledger
from context_refresh.core.trigger import Trigger
from context_refresh.events import Prompt
from context_refresh.text.intents import RULE_SIGNS, Intent

_QUIET_PROMPTS = 3


def check(facts: Facts, ledger: Ledger) -> Iterator[Due]:
    if facts.request.intent is not Intent.HINT or ledger.main.clocks.prompts < _earliest(ledger):
        return
    if names := list(differences(facts, ledger.main)):
        yield Due("user_indication", f"{facts.listed(names)} changed", names, Cause.HINT)
    else:
        yield Due("user_indication", "you mentioned the rules", cause=Cause.HINT, full=True)


def alarm(facts: Facts, ledger: Ledger) -> Iterator[Alarm]:
    return for_any(RULE_SIGNS, Alarm(prompts=_earliest(ledger)))


def _earliest(ledger: Ledger) -> int:
    return ledger.main.clocks.fired.get("user_indication", -_QUIET_PROMPTS) + _QUIET_PROMPTS


TRIGGER = Trigger(check, alarm, on=(Prompt,))
