"""The `before_tool` trigger: which rules a tool call must wait for."""

from __future__ import annotations

from collections.abc import Sequence

from context_refresh.model import Item, ToolCall
from context_refresh.parsers.fields import text_at
from context_refresh.parsers.globs import covers, matches, wildcard
from context_refresh.parsers.shell import CommandLine
from context_refresh.schedule.moment import Moment

FRESH_FOR_CALLS = 10


def guarding(
    moment: Moment, call: ToolCall, paths: Sequence[str], changed: Sequence[str]
) -> list[Item]:
    """Return the rules that apply to this call, which touches and changes these project paths."""
    line = None
    if call.name == "Bash":
        from context_refresh.parsers import shell

        line = shell.CommandLine(text_at(call.input, "command"), call.is_powershell)
    return [
        item
        for item in moment.items.values()
        if not item.error and not item.same_as
        if moment.settings.allows("before_tool", item.users_own)
        if any(_applies(pattern, call, line, paths) for pattern in item.before)
        or (moment.settings.mode == "restricted-edit" and covers(item.globs, changed))
    ]


def is_fresh(moment: Moment, item: Item) -> bool:
    held = moment.agent.held.get(item.name)
    if held is None or held.stale or held.version != item.version:
        return False
    # A rule that the budget cut down is shown again, unless a hold is what cut it down.
    if held.form not in ("whole", "host") and held.trigger != "before_tool":
        return False
    is_this_turn = held.turn == moment.agent.turns
    return is_this_turn and moment.agent.calls - held.call <= FRESH_FOR_CALLS


def _applies(pattern: str, call: ToolCall, line: CommandLine | None, paths: Sequence[str]) -> bool:
    tool, _, argument = pattern[:-1].partition("(")
    name = call.name.lower()
    if not (wildcard(tool, name) or (tool, name) == ("edit", "write")):
        return False
    if not argument:
        return True
    if line:
        return line.runs(argument)
    if call.paths:
        return any(matches(argument, path) for path in paths)
    values = (value for value in call.input.values() if isinstance(value, str))
    return any(wildcard(argument, value[:2000]) for value in values)
