"""What a trigger finds."""

from collections.abc import Sequence
from typing import NamedTuple

from context_refresh.model import Extent, Word


class Cause(Word):
    """The kinds of reason that the core treats differently."""

    EVENT = "event"  # something happened
    STATE = "state"  # the ledger shows it, so it is found again until it has been sent
    OPENING = "opening"  # a window with none of our text in it
    REQUEST = "request"  # someone asked
    HINT = "hint"  # the user all but asked
    CLOCK = "clock"
    LOSS = "loss"  # an earlier delivery did not arrive, or was cut short


class Due(NamedTuple):
    trigger: str  # its name in reports, and in the config if it has a switch
    reason: str  # in words, for the notice and for `status`
    names: Sequence[str] = ()  # of the items
    cause: Cause = Cause.EVENT
    full: bool = False  # everything that applies, and the clocks start again
    fresh_window: bool = False  # the host has just loaded its own instruction files
    uncut: bool = False  # whole, even if the items are usually outlined or only named
    with_recap: bool = False  # the recap too, which a source may bring up to date for it
    every_met: bool = False  # with `full`: every conditional item that has ever applied
    extent: Extent = Extent.WHOLE  # less goes only to an agent that has had the rest


def by_the_clock(trigger: str, reason: str, every_met: bool = False) -> Due:
    return Due(
        trigger, reason, cause=Cause.CLOCK, full=True, every_met=every_met, extent=Extent.DIGEST
    )
