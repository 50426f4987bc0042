"""The clock of prompts."""

from collections.abc import Iterator

from context_refresh.core import clocks
from context_refresh.core.alarm import Alarm
from context_refresh.core.due import Due, by_the_clock
from context_refresh.core.facts import Facts
from context_refresh.core.ledger import Ledger
from context_refresh.core.trigger import Trigger
from context_refresh.events import Prompt


def check(facts: Facts, ledger: Ledger) -> Iterator[Due]:
    times = ledger.main.clocks
    if 0 < clocks.next_refresh(times, facts.settings) <= times.prompts:
        yield by_the_clock("interval", f"{times.prompts - times.interval_from} prompts")


def alarm(facts: Facts, ledger: Ledger) -> Iterator[Alarm]:
    times, settings = ledger.main.clocks, facts.settings
    if settings.periodic:
        yield Alarm(prompts=clocks.next_refresh(times, settings))
        if not times.skip_shown and settings.notice != "off":  # to say that it is put off
            yield Alarm(prompts=clocks.usual_refresh(times, settings))


TRIGGER = Trigger(check, alarm, on=(Prompt,))
