"""What the core asks the runtime to do."""

from collections.abc import Sequence
from typing import NamedTuple

from context_refresh.core.history import Row
from context_refresh.render.parts import Part


class Plan(NamedTuple):
    parts: Sequence[Part] = ()  # the text of the delivery that has just been queued
    notice: str = ""  # tells the user of it
    hold: bool = False  # hold the tool call or the turn's end, with the first part as the reason
    reminder: str = ""  # the reason for a hold that has nothing new to show
    messages: Sequence[str] = ()  # warnings and answers for the user
    history: Sequence[Row] = ()
