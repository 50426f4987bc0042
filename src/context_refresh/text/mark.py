"""The words that open each part of a delivery, and by which a transcript shows that it arrived."""

from __future__ import annotations

MARK = "context-refresh delivery "
TITLE = "[Context refresh"  # opens all but a periodic or a manual refresh


def delivery_mark(number: int, part: int) -> str:
    return f"{MARK}{number}, part {part} of"


def delivery_in(text: str) -> int | None:
    """Return the number in the text's first mark."""
    number = text.partition(MARK)[2].partition(",")[0]
    return int(number) if number.isdecimal() and len(number) < 10 else None


def from_mark(text: str) -> str:
    """Return the text less what other hooks put before ours."""
    return text[max(0, text.find(MARK)) :]
