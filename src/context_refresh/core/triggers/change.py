"""An item has appeared, changed or gone: a file, a pin, a decision."""

from collections.abc import Iterator

from context_refresh.core.alarm import Alarm
from context_refresh.core.differences import differences
from context_refresh.core.due import Cause, Due
from context_refresh.core.facts import Facts
from context_refresh.core.ledger import Ledger, Window
from context_refresh.core.trigger import Trigger, switched_on
from context_refresh.model import Extent


def check(facts: Facts, ledger: Ledger) -> Iterator[Due]:
    agent = ledger.agent(facts.event)
    if agent.window is not Window.OPEN:  # all of it is due anyway
        return
    groups: dict[tuple[str, str], list[str]] = {}
    for name, what in differences(facts, agent).items():
        item, tier = facts.items.get(name), facts.catalog.tier_of(name)
        if item and item.conflict and facts.settings.allows("conflict"):
            key = ("conflict", tier.wording.get("conflict", "has merge markers"))
        else:
            key = (tier.change_trigger, tier.wording.get(what, what))
        groups.setdefault(key, []).append(name)
    for (trigger, what), names in groups.items():
        reason = f"{facts.listed(names)} {what}"
        if trigger == "conflict":
            yield Due(trigger, reason, names, Cause.STATE, uncut=True)
        else:
            yield Due(trigger, reason, names, Cause.STATE, extent=Extent.CHANGES)


def alarm(facts: Facts, ledger: Ledger) -> Iterator[Alarm]:
    """The door watches the files themselves, so only a change that is still unsent needs one."""
    if any(switched_on(check(facts, ledger), facts)):
        yield Alarm()


TRIGGER = Trigger(check, alarm)
