"""Writes what the user has been told, and what waits for an event that can tell them."""

from collections.abc import Sequence

from context_refresh.core.facts import Facts
from context_refresh.core.ledger import Ledger
from context_refresh.text.strings import version_of

_MOST_WARNINGS = 8  # at one event
_MORE = "There are more problems; /context-refresh:status lists them all."


def gather(ledger: Ledger, facts: Facts) -> None:
    """Queue the event's messages. Each problem is told once in a conversation."""
    responses = facts.responses.values()
    problems = [
        *facts.catalog.problems,
        *facts.problems,
        *(p for r in responses for p in r.problems),
    ]
    warned = set(ledger.warned)
    keyed = {version_of(str(problem)): str(problem) for problem in problems}
    new = {key: text for key, text in keyed.items() if key not in warned}
    warnings = list(new.values())
    if len(warnings) > _MOST_WARNINGS:
        warnings[_MOST_WARNINGS:] = [_MORE]
    ledger.warned = (*ledger.warned, *new)
    ledger.unshown = (*ledger.unshown, *warnings, *(text for r in responses for text in r.messages))


def take(ledger: Ledger) -> Sequence[str]:
    messages, ledger.unshown = ledger.unshown, ()
    return messages
