"""What a diagnosis yields."""

from __future__ import annotations

from collections.abc import Iterable
from difflib import get_close_matches
from typing import NamedTuple

from context_refresh.model import Problem


class Finding(NamedTuple):
    problem: Problem
    is_error: bool  # or else it may be meant


def error(file: str, message: str, fix: str) -> Finding:
    return Finding(Problem(file, message, fix), is_error=True)


def advice(file: str, message: str, fix: str) -> Finding:
    return Finding(Problem(file, message, fix), is_error=False)


def nearest(word: str, known: Iterable[str], cutoff: float = 0.75) -> str:
    spellings = {it.lower(): it for it in known}
    close = get_close_matches(word[:200].lower(), spellings, n=1, cutoff=cutoff)
    # In a short word, two swapped letters are more than the cutoff allows.
    close = close or [it for it in spellings if sorted(it) == sorted(word.lower())]
    return spellings[close[0]] if close else ""


def misspelt(file: str, message: str, meant: str, otherwise: str) -> Finding:
    """With nothing like it, the name may be of something that only another machine has."""
    return (
        error(file, message, f"did you mean {meant}?")
        if meant
        else advice(file, message, otherwise)
    )
