"""The cheap checks that run on every prompt."""

from __future__ import annotations

from context_refresh.sources.memory.terms import has, phrases
from context_refresh.text.words import word_set, words

_PIN = "remember:"
_SCANNED = 4000  # characters at each end; a later capture reads the rest
_CUE_WORDS = word_set("""always never dont avoid must mustnt whenever rule prefer decided decision
    chose opted settled instead anymore disregard scratch forget stop switch switching""")
_CUE_PHRASES = phrases("""do not, from now on, going forward, from here on, no longer, any more
    go with, going with, lets use, well use, we will use, after all, every time, off limits, you can
    changed my mind, stick with""")


def is_pin_line(line: str) -> bool:
    return line[: len(_PIN)].lower() == _PIN


def pins_in(prompt: str) -> list[str]:
    """Return the text of each line that the user typed which starts with `remember:`."""
    if _PIN not in prompt.lower():
        return []
    from context_refresh.sources.memory.speech import typed_lines

    pins = (line[len(_PIN) :].strip() for line in typed_lines(prompt) if is_pin_line(line))
    return [pin for pin in pins if pin]


def worth_capturing(text: str) -> bool:
    """Tell whether the text may hold a decision or a standing instruction, or undo one."""
    found = words(text if len(text) <= 2 * _SCANNED else f"{text[:_SCANNED]} {text[-_SCANNED:]}")
    return not _CUE_WORDS.isdisjoint(found) or has(f" {' '.join(found)} ", _CUE_PHRASES)
