"""A check's keys, and what may be written for each. The schema comes from here too."""

import re
from collections.abc import Mapping, Sequence
from difflib import get_close_matches
from typing import NamedTuple

from context_refresh.core.judging import command_in
from context_refresh.model import Check, Patterns
from context_refresh.parsers.runners import essence_of
from context_refresh.sources.rules.headers import split_at_commas
from context_refresh.sources.rules.scope import FILE_TOOLS, compile_tool_pattern
from context_refresh.text.strings import one_line

MOST_VALUES = 20
LONGEST_VALUE = 300
LONGEST_RULE = 2000
STOP = "stop"
TEXT_KEYS = {
    "name": "Its name in reports",
    "rule": "The words that the model is shown",
    "from": "The section that it enforces, as FILE#HEADING; it is quoted to the model",
}
LIST_KEYS = {
    "require": "Tool patterns, one of which is owed after `after` and before `before`",
    "before": "Tool patterns for the calls that must wait for it, or stop for a turn's end",
    "after": "Tool patterns for the calls that make it owed; by default, any edit in the project",
    "forbid": "Tool patterns for the calls that break the rule",
    "containing": "With forbid: only if the command, or an added line, has one of these phrases",
    "unless": "With forbid: only if it has none of these phrases",
}
GOES_WITH = {"before": "require", "after": "require", "containing": "forbid", "unless": "forbid"}
_PLAIN_TOOLS = (*FILE_TOOLS, "bash", "agent", "skill", "webfetch", "websearch")


class BadCheckError(Exception):
    def __init__(self, cause: str, fix: str, key: str = "") -> None:
        super().__init__(cause)
        self.fix = fix
        self.key = key  # on whose line the fault is


class _Entry(NamedTuple):
    fields: Mapping[str, object]
    base: str

    def text(self, key: str, longest: int = LONGEST_VALUE) -> str:
        value = self.fields.get(key)
        if isinstance(value, (list, dict)):
            raise BadCheckError(f"{key} is not text", "put its value in quotes", key)
        text = "" if value is None else str(value).strip()
        if len(text) > longest:
            raise BadCheckError(f"{key} is over {longest:,} characters long", "shorten it", key)
        return text

    def values(self, key: str, is_pattern: bool = False) -> list[str]:
        value = self.fields.get(key, [])
        given = value if isinstance(value, list) else [value]
        listed = [it for it in given if isinstance(it, str) and it.strip(" *")]
        if listed != given or (key in self.fields and not listed):
            fix = "give it text or a list of text, in quotes if it has a colon or is a number"
            raise BadCheckError(f"{key} has a value that is empty, or is not text", fix, key)
        if is_pattern and isinstance(value, str):
            listed = [part for part in split_at_commas(value) if part]
        if len(listed) > MOST_VALUES or any(len(it) > LONGEST_VALUE for it in listed):
            cause = f"{key} has over {MOST_VALUES} values, or one over {LONGEST_VALUE} characters"
            raise BadCheckError(cause, "use fewer or shorter ones", key)
        return [it.strip() for it in listed]

    def patterns(self, key: str, written: Sequence[str] = ()) -> Patterns:
        written = written or [
            it for it in self.values(key, is_pattern=True) if not _is_stop(key, it)
        ]
        forms = [form for pattern in written for form in self._forms(key, pattern)]
        if forms and forms[0].partition("(")[2].startswith("!"):  # as in a header's `paths`
            forms[:0] = self._forms(key, written[0].partition("(")[0] + "(**)")
        if key == "require":
            commands = [it[len("bash(") : -1].split() for it in forms if it.startswith("bash(")]
            forms += [f"bash({' '.join(essence_of(words))})" for words in commands if words]
        return Patterns(tuple(written), tuple(dict.fromkeys(forms)))

    def _forms(self, key: str, pattern: str) -> list[str]:
        as_command = f"for a command, write Bash({one_line(pattern, 60).rstrip('*')}*)"
        if pattern.lower() == STOP:
            raise BadCheckError(f"{key} has stop", "use it only for before", key)
        # Taken for a tool, `pytest` would never match, and so be owed for good.
        if re.fullmatch(r"[a-z][a-z\d.-]*\*?", pattern) and pattern not in _PLAIN_TOOLS:
            raise BadCheckError(f'"{pattern[:60]}" is no tool', as_command, key)
        if re.search(r"&&|;|\|\||[\"']|^\w+=", command_in(pattern)):
            fix = "name one command, with no quotes and no variables; give each step its own check"
            raise BadCheckError(f'"{one_line(pattern, 60)}" would never match', fix, key)
        is_bare = pattern.lower().removesuffix("()") in FILE_TOOLS
        try:
            whole = f"{pattern.removesuffix('()')}(**)" if is_bare else pattern
            return compile_tool_pattern(whole, self.base)
        except ValueError as error:
            fix = (
                "close its bracket, and quote it if it has a comma"
                if "(" in pattern
                else as_command
            )
            raise BadCheckError(str(error), fix, key) from None


def _is_stop(key: str, value: str) -> bool:
    return key == "before" and value.lower() == STOP


def read_check(written: object, base: str = "") -> Check:
    """Return a check, less its quote and place. `base` is the folder that its globs are for."""
    if not isinstance(written, dict):
        raise BadCheckError("it is not a set of keys", "write it as `- name: …`, then its keys")
    entry = _Entry({str(key).strip().lower(): value for key, value in written.items()}, base)
    _check_keys(entry.fields)
    name, is_ban = one_line(entry.text("name", 80)), "forbid" in entry.fields
    rule, source = entry.text("rule", LONGEST_RULE), entry.text("from")
    if not name:
        raise BadCheckError("it has no name", "add `name:`")
    if not (rule or source):
        raise BadCheckError("it has no words for the model", "add `rule:` or `from:`")
    return Check(
        name,
        rule,
        source,
        require=entry.patterns("require"),
        before=entry.patterns("before"),
        at_stop=any(_is_stop("before", it) for it in entry.values("before", is_pattern=True)),
        after=entry.patterns("after", () if is_ban or "after" in entry.fields else ("Edit",)),
        forbid=entry.patterns("forbid"),
        containing=tuple(entry.values("containing")),
        unless=tuple(entry.values("unless")),
    )


def _check_keys(fields: Mapping[str, object]) -> None:
    known = [*TEXT_KEYS, *LIST_KEYS]
    for key in fields:
        if key not in known:
            close = get_close_matches(key[:40], known, n=1)
            fix = f"did you mean {close[0]}?" if close else f"use one of {', '.join(known)}"
            raise BadCheckError(f'"{one_line(key, 40)}" is no key', fix, key)
    if ("require" in fields) == ("forbid" in fields):
        raise BadCheckError("it needs either require or forbid", "give it just one of them")
    for key, owner in GOES_WITH.items():
        if key in fields and owner not in fields:
            raise BadCheckError(f"{key} goes only with {owner}", "remove it", key)
    if "require" in fields and "before" not in fields:
        raise BadCheckError("require needs before", "add `before: stop`, or a tool pattern")
