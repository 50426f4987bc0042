"""Conditions on the session state, such as `pattern.active == 'cqrs' and not lock.held_by`."""

from __future__ import annotations

from collections.abc import Callable

_FALSE = ("", "false", "0", "null")
_QUOTES = "'\""
_MARK = "\0"  # stands for a quoted text, which may hold operators; no file's text has it


def evaluate(condition: str, value_of: Callable[[str], str]) -> bool | None:
    """Return whether the condition holds, or None if it is prose. Nothing in it is ever run."""
    bare, quoted = _take_quotes(condition.replace(_MARK, ""))
    bare = " ".join(bare.replace("&&", " and ").replace("||", " or ").split())
    outcomes = [
        [_compare(test, quoted, value_of) for test in choice.split(" and ")]
        for choice in bare.split(" or ")
    ]
    if any(None in tests for tests in outcomes):
        return None
    return any(all(tests) for tests in outcomes)


def _take_quotes(text: str) -> tuple[str, list[str]]:
    kept: list[str] = []
    quoted: list[str] = []
    position = 0
    while position < len(text):
        end = text.find(text[position], position + 1) if text[position] in _QUOTES else -1
        if end < 0:
            kept.append(text[position])
        else:
            kept.append(f"{_MARK}{len(quoted)}{_MARK}")
            quoted.append(text[position + 1 : end])
        position = max(position, end) + 1
    return "".join(kept), quoted


def _compare(test: str, quoted: list[str], value_of: Callable[[str], str]) -> bool | None:
    for operator in ("!=", "==", " not in ", " in "):
        key, found, right = (side.strip() for side in test.partition(operator))
        if found:
            if "in" in operator and not (right.startswith("[") and right.endswith("]")):
                return None
            choices = [_literal(choice.strip(), quoted) for choice in right.strip("[]").split(",")]
            if not _is_key(key) or None in choices:
                return None
            is_equal = any(value in choices for value in value_of(key).casefold().split("\n"))
            return is_equal == (operator in ("==", " in "))
    key = test.removeprefix("not ").removeprefix("!").strip()
    if "." not in key or not _is_key(key):
        return None
    return (value_of(key).casefold() not in _FALSE) == (key == test)


def _literal(text: str, quoted: list[str]) -> str | None:
    if text.count(_MARK) == 2 and text[0] == text[-1] == _MARK:
        return quoted[int(text[1:-1])].casefold()
    if not text or any(mark in text for mark in f" ()='\"{_MARK}"):
        return None
    return "" if text == "null" else text.casefold()


def _is_key(text: str) -> bool:
    return all(name.replace("-", "_").isidentifier() for name in text.split("."))
