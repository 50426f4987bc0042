"""Path globs: `*`, `?`, `[a-z]`, `**` and `{a,b}`, matched without backtracking."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence

from context_refresh.disk.spelling import LoosePath, composed, lowered
from context_refresh.parsers.wildcards import wildcard

MAX_LENGTH = 1000
MAX_ALTERNATIVES = 256
MAX_EXPANDED_LENGTH = 16_000  # matching takes time in step with this

_TOO_MANY = f"its braces give more than {MAX_ALTERNATIVES} alternatives"
_DOTS = (".", "..")
# A set of characters is "+" (or "-" for its opposite), then the first and last of each range.
_ANY = "-"
_CLASSES = {
    "alnum": "09AZaz",
    "alpha": "AZaz",
    "ascii": "\0\x7f",
    "blank": "  \t\t",
    "cntrl": "\0\x1f\x7f\x7f",
    "digit": "09",
    "graph": "!~",
    "lower": "az",
    "print": " ~",
    "punct": "!/:@[`{~",
    "space": "  \t\r",
    "upper": "AZ",
    "word": "09AZaz__",
    "xdigit": "09AFaf",
}


class GlobError(ValueError):
    """A pattern that can't be used; the message is the cause."""


def expand(pattern: str) -> list[str]:
    """Check a pattern, and return the brace-free patterns that it stands for."""
    if len(pattern) > MAX_LENGTH:
        raise GlobError(f"it is over {MAX_LENGTH:,} characters long")
    patterns = _expand_braces(pattern) if "{" in pattern else [pattern]
    if sum(map(len, patterns)) > MAX_EXPANDED_LENGTH:
        raise GlobError(f"its braces expand to over {MAX_EXPANDED_LENGTH:,} characters")
    if "[" in pattern:
        for name in dict.fromkeys("/".join(patterns).split("/")):
            _character_sets(name)
    return patterns


def matches(pattern: str, path: str) -> bool:
    """Say whether a brace-free pattern matches the whole of a relative POSIX path."""
    is_caseless = isinstance(path, LoosePath) and path.ignores_case
    if isinstance(path, LoosePath) and path.ignores_form:
        pattern, path = composed(pattern), composed(path)
    accepts = _name_matches_in_any_case if is_caseless else _name_matches
    wanted = pattern.split("/")
    if not wanted[0] or not accepts(wanted[-1], path.rpartition("/")[2]):
        return False
    names, searched = (
        (lowered(pattern).split("/"), lowered(path)) if is_caseless else (wanted, path)
    )
    if any(name.isalnum() and name not in searched for name in names):
        return False
    if wanted[-1] == "**":
        wanted.append("*")
    steps = [None if name == "**" else name for name in wanted if name]
    return _walk(steps, path.split("/"), accepts, _DOTS)


def covers(globs: Sequence[str], paths: Iterable[str]) -> bool:
    """Tell whether any path matches; as in .gitignore, the last glob that matches decides."""
    for path in paths:
        for glob in reversed(globs):
            if matches(glob.removeprefix("!"), path):
                if not glob.startswith("!"):
                    return True
                break
    return False


def split_list(text: str) -> list[str]:
    """Split a list of globs at the commas, bars and line ends outside braces and brackets."""
    entries = []
    start = braces = 0
    in_brackets = escaped = False
    for index, character in enumerate(text):
        if escaped or character == "\\":
            escaped = not escaped
        elif character in "[]":
            in_brackets = character == "["
        elif in_brackets:
            continue
        elif character in "{}":
            braces = max(0, braces + (1 if character == "{" else -1))
        elif character in ",|\n" and not braces:
            entries.append(text[start:index])
            start = index + 1
    entries.append(text[start:])
    return [glob for entry in entries if (glob := entry.strip().strip("\"'`“”‘’ \t"))]


def _expand_braces(pattern: str) -> list[str]:
    # For each open brace: the patterns before it, its finished alternatives, where it starts.
    groups: list[tuple[list[str], list[str], int]] = []
    current, start, escaped = [""], 0, False
    for index, character in enumerate(pattern):
        if escaped or character == "\\":
            escaped = not escaped
        elif character == "{" or (groups and character in ",}"):
            current = _product(current, [pattern[start:index]])
            start = index + 1
            if character == "{":
                groups.append((current, [], start))
                current = [""]
            elif character == ",":
                groups[-1][1].extend(current)
                current = [""]
            else:
                before, finished, opened = groups.pop()
                inside = pattern[opened:index]
                if pattern.endswith("${", 0, opened):  # a variable, as in a shell
                    choices = ["{" + inside + "}"]
                elif finished:
                    choices = finished + current
                else:
                    choices = _sequence(inside) or ["{" + text + "}" for text in current]
                current = _product(before, choices)
    if groups:
        raise GlobError("a { is never closed")
    return _product(current, [pattern[start:]])


def _product(heads: list[str], tails: list[str]) -> list[str]:
    if len(heads) * len(tails) > MAX_ALTERNATIVES:
        raise GlobError(_TOO_MANY)
    return [head + tail for head in heads for tail in tails]


def _sequence(text: str) -> list[str]:
    """Spell out `1..5`, `01..10..3` or `a..e`; anything else gives nothing."""
    terms = text.split("..")
    numeric = [term[term.startswith(("-", "+")) :].isdigit() for term in terms]
    if len(terms) not in (2, 3) or not text.isascii() or not all(numeric[2:]):
        return []
    ends = terms[:2]
    letters = all(len(end) == 1 and end.isalpha() for end in ends)
    if not letters and not all(numeric):
        return []
    first, last = map(ord, ends) if letters else map(int, ends)
    step = max(1, abs(int(terms[2]))) if terms[2:] else 1
    if abs(last - first) // step >= MAX_ALTERNATIVES:
        raise GlobError(_TOO_MANY)
    values = range(first, last + 1, step) if first <= last else range(first, last - 1, -step)
    if letters:
        return [chr(value) for value in values]
    padded = any(end.lstrip("-")[0] == "0" and end.lstrip("-") != "0" for end in ends)
    return [str(value).zfill(max(map(len, ends)) if padded else 0) for value in values]


def _name_matches_in_any_case(pattern: str, name: str) -> bool:
    """A bracket still heeds case: whoever writes `[A-Z]*.tsx` means the capital."""
    if "[" in pattern:
        return _name_matches(pattern, name, is_caseless=True)
    return _name_matches(lowered(pattern), lowered(name))


def _name_matches(pattern: str, name: str, is_caseless: bool = False) -> bool:
    if name in _DOTS:
        return pattern.replace("\\.", ".") == name
    if "?" not in pattern and "[" not in pattern and "\\" not in pattern:
        return wildcard(pattern, name)
    try:
        return _walk(_character_sets(pattern, is_caseless), name, _holds)
    except GlobError:
        return pattern == name


def _walk(
    steps: Sequence[str | None],
    items: Sequence[str],
    accepts: Callable[[str, str], bool],
    never_skipped: tuple[str, ...] = (),
) -> bool:
    """Match one item to each step, and any number to a None, trying every way at once.

    Bit n of `reached` says that the items so far can use up exactly n steps.
    """
    tests: list[str] = []
    loops = 0
    for step in steps:
        if step is None:
            loops |= 1 << len(tests)
        else:
            tests.append(step)
    if len(tests) > len(items):
        return False
    reached = 1
    passed: dict[str, int] = {}
    for item in items:
        if item not in passed:
            passed[item] = sum(1 << n for n, test in enumerate(tests) if accepts(test, item))
        reached = (reached & passed[item]) << 1 | (0 if item in never_skipped else reached & loops)
        if not reached:
            return False
    return bool(reached >> len(tests))


def _holds(ranges: str, character: str) -> bool:
    for index in range(1, len(ranges), 2):
        if ranges[index] <= character <= ranges[index + 1]:
            return ranges[0] == "+"
    return ranges[0] == "-"


def _character_sets(pattern: str, is_caseless: bool = False) -> list[str | None]:
    """Return a set for each character that the pattern wants, and None for each star."""
    sets: list[str | None] = []
    index = 0
    while index < len(pattern):
        if pattern[index] in "*?":
            sets.append(None if pattern[index] == "*" else _ANY)
            index += 1
        elif pattern[index] == "[":
            ranges, index = _bracket(pattern, index + 1)
            sets.append(ranges)
        else:
            character, index = _literal(pattern, index)
            other = character.swapcase() if is_caseless else character
            sets.append("+" + character * 2 + (other * 2 if len(other) == 1 else ""))
    return sets


def _bracket(pattern: str, index: int) -> tuple[str, int]:
    ranges = "-" if pattern.startswith(("!", "^"), index) else "+"
    index += ranges == "-"
    while index < len(pattern):
        if pattern[index] == "]" and len(ranges) > 1:
            return ranges, index + 1
        name, closed, _ = pattern[index + 2 : index + 10].partition(":]")
        if closed and name in _CLASSES and pattern.startswith("[:", index):
            ranges += _CLASSES[name]
            index += len(name) + 4
            continue
        first, index = _literal(pattern, index)
        last = first
        if pattern.startswith("-", index) and pattern[index + 1 : index + 2] not in ("", "]"):
            last, index = _literal(pattern, index + 1)
        if last < first:
            raise GlobError("a range in [ ] is reversed; write \\[ for a plain bracket")
        ranges += first + last
    raise GlobError("a [ is never closed")


def _literal(pattern: str, index: int) -> tuple[str, int]:
    if pattern[index] == "\\" and index + 1 < len(pattern):
        index += 1
    return pattern[index], index + 1
