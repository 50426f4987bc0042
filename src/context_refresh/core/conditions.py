"""Which items' own conditions an event meets: `paths`, `topics` and `before`."""

from collections.abc import Callable, Iterable, Sequence
from typing import Optional

from context_refresh.config.settings import Settings
from context_refresh.core.facts import Paths
from context_refresh.model import Activation, Item, ToolCall
from context_refresh.parsers.fields import text_at
from context_refresh.parsers.globs import covers, matches, wildcard
from context_refresh.text import words


def scoped(items: Iterable[Item]) -> list[Item]:
    return [item for item in items if item.activation is Activation.CONDITIONAL if not item.same_as]


def met_by(items: Iterable[Item], paths: Paths, text: str) -> list[str]:
    """Return the items that these paths, or this prompt or task, call for."""
    candidates = scoped(items)
    has_topics = text and any(item.topics for item in candidates)
    searchable = words.searchable(words.ends_of(text)) if has_topics else ""
    return [
        item.name
        for item in candidates
        if covers(item.globs, paths.touched)
        # A named file is about to be read, and the host then brings its own rules for it.
        or (not item.host_loads and covers(item.globs, paths.named))
        or (searchable and any(words.mentions(searchable, topic) for topic in item.topics))
    ]


def guards(items: Iterable[Item], settings: Settings) -> list[Item]:
    """Return the rules that could hold a tool call."""
    guards_edits = settings.mode == "restricted-edit"
    return [
        item
        for item in items
        if item.before or (guards_edits and item.globs)
        if not item.error and not item.same_as and settings.allows("before_tool", item.users_own)
    ]


def guarding(items: Iterable[Item], settings: Settings, call: ToolCall, paths: Paths) -> list[str]:
    """Return the rules that apply to a call that is about to run."""
    rules, runs = guards(items, settings), None
    if rules and call.name == "Bash":
        from context_refresh.parsers.shell import CommandLine

        runs = CommandLine(text_at(call.input, "command"), call.is_powershell).runs
    return [
        item.name
        for item in rules
        if any(_applies(pattern, call, runs, paths.touched) for pattern in item.before)
        or covers(item.globs, paths.changed)
    ]


def _applies(
    pattern: str, call: ToolCall, runs: Optional[Callable[[str], bool]], paths: Sequence[str]
) -> bool:
    tool, _, argument = pattern[:-1].partition("(")
    name = call.name.lower()
    if not (wildcard(tool, name) or (tool, name) == ("edit", "write")):
        return False
    if not argument:
        return True
    if runs:
        return runs(argument)
    if call.paths:
        return any(matches(argument, path) for path in paths)
    values = (value for value in call.input.values() if isinstance(value, str))
    return any(wildcard(argument, value[:2000]) for value in values)
