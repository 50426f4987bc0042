"""The shape of a trigger."""

from collections.abc import Iterable, Iterator
from typing import Callable, NamedTuple

from context_refresh.core.alarm import Alarm
from context_refresh.core.due import Cause, Due
from context_refresh.core.facts import Facts
from context_refresh.core.ledger import Ledger
from context_refresh.events import CHECKPOINTS, Kinds

Check = Callable[[Facts, Ledger], Iterable[Due]]


class Trigger(NamedTuple):
    """Two pure functions, neither of which changes the ledger."""

    check: Check  # what is due, with the event counted in
    alarm: Callable[[Facts, Ledger], Iterable[Alarm]]  # when `check` could next find something
    on: Kinds = CHECKPOINTS  # at BeforeTool, a finding holds the call

    def dues(self, facts: Facts, ledger: Ledger) -> Iterator[Due]:
        return switched_on(self.check(facts, ledger), facts)


def switched_on(dues: Iterable[Due], facts: Facts) -> Iterator[Due]:
    """Where only a repository has turned a trigger off, narrow it to the user's own rules."""
    for due in dues:
        if facts.settings.allows(due.trigger):
            yield due
        elif facts.settings.allows(due.trigger, users_own=True):
            own = [n for n in due.names if n in facts.items and facts.items[n].users_own]
            if due.cause is Cause.OPENING or (own and len(own) == len(due.names)):
                yield due
            elif own:
                yield due._replace(names=own, reason=f"{facts.listed(own)} from your own rules")
