"""The cheap checks that run on every prompt."""

from __future__ import annotations

from context_refresh.text.words import shows_any

PIN = "remember:"
PIN_SIGN = " remember "
_CUES = """always, never, dont, avoid, must, mustnt, whenever, rule, prefer, decided, decision,
    chose, opted, settled, instead, anymore, disregard, scratch, forget, stop, switch, switching,
    do not, from now on, going forward, from here on, no longer, any more, go with, going with,
    lets use, well use, we will use, after all, every time, off limits, you can, changed my mind,
    stick with"""
SIGNS = tuple(f" {cue.strip()} " for cue in _CUES.split(","))


def is_pin_line(line: str) -> bool:
    return line[: len(PIN)].lower() == PIN


def worth_capturing(text: str) -> bool:
    """Tell whether the text may hold a decision or a standing instruction, or undo one."""
    return shows_any(text, SIGNS)
