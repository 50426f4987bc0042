"""Dividing a checks.yml into its entries, so that a mistake in one spoils no other."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from context_refresh.parsers.yaml_subset import YamlError, loads

_OPENS_ENTRY = re.compile(r"( *)-(\s|$)")
_KEY = re.compile(r"(\s*(?:- +)?)(\w+) *:(\s|$)")


class Entry(NamedTuple):
    line: int
    value: object = None
    lines: Sequence[str] = ()
    fault: str = ""  # that keeps it from being read; `line` is then where that is

    def line_of(self, key: str) -> int:
        return next((self.line + row for row, it in _keys_of(self.lines) if it == key), self.line)


def entries_of(text: str) -> list[Entry]:
    lines = text.split("\n")
    opening = [(row, dash[1]) for row, it in enumerate(lines) if (dash := _OPENS_ENTRY.match(it))]
    starts = [row for row, indent in opening if len(indent) <= len(opening[0][1])]
    spans = list(zip(starts, [*starts[1:], len(lines)]))
    whole = _parsed(lines, 0)
    values = _listed(whole.value)
    if whole.fault and spans:
        above = _parsed(lines[: starts[0]], 0)
        found = [_parsed(lines[start:end], start) for start, end in spans]
        found = [it if it.fault else it._replace(value=_listed(it.value)[0]) for it in found]
        found += [above] if above.fault or any(_listed(above.value)) else []
    elif whole.fault or len(values) != len(spans):  # in brackets, or one check with no dash
        found = [whole] if whole.fault else [Entry(1, value) for value in values]
    else:
        found = [Entry(start + 1, it, lines[start:end]) for it, (start, end) in zip(values, spans)]
    return [_with_repeated_key(entry) for entry in found]


def _parsed(lines: Sequence[str], start: int) -> Entry:
    try:
        return Entry(start + 1, loads("\n".join(lines)), lines)
    except YamlError as error:
        number, _, cause = str(error).removeprefix("line ").partition(": ")
        return Entry(start + int(number), fault=cause)


def _listed(value: object) -> list[object]:
    if isinstance(value, dict) and [str(key).lower() for key in value] == ["checks"]:
        (value,) = value.values()
    return value if isinstance(value, list) else [] if value is None else [value]


def _keys_of(lines: Sequence[str]) -> Iterator[tuple[int, str]]:
    keys = [(row, found) for row, line in enumerate(lines) if (found := _KEY.match(line))]
    return ((row, it[2].lower()) for row, it in keys if len(it[1]) == len(keys[0][1][1]))


def _with_repeated_key(entry: Entry) -> Entry:
    """YAML would keep the last, and say nothing."""
    counts = Counter(key for _, key in _keys_of(entry.lines))
    key = next((key for key, count in counts.items() if count > 1), "")
    fault = f"{key} is given twice; use a list, or open the next check with a dash"
    return Entry(entry.line_of(key), fault=fault) if key else entry
