"""Telling a header from a remark that opens with one of its keys: `# Agents: read this first`."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence

from context_refresh.config.keys import plain

PATH_KEYS = ("paths", "globs", "applyto", "filematchpattern")
_HIDING_KEYS = (*PATH_KEYS, "agents", "topics", "before")
# A glob, a path, a file's ending or a tool pattern.
_PATTERN = re.compile(r"[*/\\{]|\w\(|\.\w|__")


def without_remarks(header: Mapping[str, object]) -> dict[str, object]:
    """Leave out the lines that are written as sentences: with a capital, and in several words."""
    return {
        key: value
        for key, value in header.items()
        if not (_has_capital(key) and _is_in_words(key, value))
    }


def check_comment(header: Mapping[str, object]) -> None:
    """Raise ValueError for a sentence that would hide its file from every agent or path."""
    for key, value in header.items():
        if plain(key) in (*PATH_KEYS, "agents") and _is_in_words(key, value):
            raise ValueError(f"{key} reads as a sentence; write a list as [one, two]")


def doubtful_key(header: Mapping[str, object]) -> str:
    """Return a key that hides the file, but could as well be a remark: `# Topics: style`."""
    for key, value in header.items():
        is_bare = isinstance(value, str) and value and not _PATTERN.search(value)
        if is_bare and _has_capital(key) and plain(key) in _HIDING_KEYS:
            return key
    return ""


def _has_capital(key: str) -> bool:
    return key[:1].isupper()


def _is_in_words(key: str, value: object) -> bool:
    if plain(key) not in (*_HIDING_KEYS, "priority", "alwaysapply") or not isinstance(value, str):
        return False
    return any(_is_prose(plain(key), entry.split()) for entry in value.split(","))


def _is_prose(key: str, words: Sequence[str]) -> bool:
    if len(words) < 2 or (key in PATH_KEYS and "*" in words[-1]):  # as in `My Docs/**`
        return False
    if key in (*PATH_KEYS, "agents") and len(words) > 2:  # as in `src/ holds the code`
        return not all(map(_PATTERN.search, (words[0], words[-1])))
    return not any(map(_PATTERN.search, words[: 2 if len(words) == 2 else 1]))
