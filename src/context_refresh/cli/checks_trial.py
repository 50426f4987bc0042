"""`checks try`: what a call would set off, and why not the rest."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

import click

from context_refresh.cli.survey import Survey
from context_refresh.core import conditions
from context_refresh.core.deeds import Deed
from context_refresh.core.judging import Judge, Ruling
from context_refresh.core.ledger import Debt
from context_refresh.core.triggers.watch import watched_in, written_in
from context_refresh.events import MAIN, AfterTools, BeforeTool, Origin
from context_refresh.model import Check, Item, ToolCall
from context_refresh.reports.wording import table
from context_refresh.runtime.locating import Locator
from context_refresh.sources.checks.keys import STOP
from context_refresh.sources.rules.scope import FILE_TOOLS, compile_tool_pattern
from context_refresh.text.strings import listed

_NAMES = {name.lower(): name for name in ("Bash", "Read", "Edit", "Write", "Agent")}


def tried(calls: Sequence[str], text: str, surveyed: Survey) -> dict[str, Any]:
    project, settings = surveyed.catalog.project, surveyed.settings
    locator, items = Locator(project, project.start, ""), surveyed.catalog.items
    checks = [item.check for item in items if item.check]
    judge = Judge(checks, {}, project.root, MAIN, 0)
    *earlier, deed = [
        None if it.strip().lower() == STOP else locator.deed_of(_call(it, text)) for it in calls
    ]
    for one in earlier:
        judge.let_run(_ruling(judge, one))
    rows = []
    for item in items:
        if item.check:
            fires, why = _verdict(item.check, judge, deed, bool(earlier))
            if not settings.allows("check", item.users_own):
                fires, why = False, "context.triggers.check is false"
            rows.append({"name": item.check.name, "fires": fires, "why": why})
    rules = list(_rules(deed, locator, surveyed)) if deed else []
    return {"call": calls[-1], "checks": rows, "rules": rules}


def _call(written: str, text: str) -> ToolCall:
    tool, bracket, rest = written.strip().partition("(")
    if not tool.replace("-", "_").isidentifier() or not (
        bracket or tool[0].isupper() or "_" in tool
    ):
        return ToolCall("Bash", {"command": written})
    if bracket and not rest.endswith(")"):
        raise click.UsageError("Write a call as 'Bash(git push)', 'Edit(src/a.py)' or stop.")
    known = compile_tool_pattern(tool[:200])[0][:-2]
    name, argument = _NAMES.get(known, tool), rest[:-1]
    if known in FILE_TOOLS:
        return ToolCall(name, {"file_path": argument, "content": text}, paths=[argument])
    return ToolCall(name, {"command": argument}, is_powershell=tool.lower() == "powershell")


def _ruling(judge: Judge, deed: Deed | None) -> Ruling:
    return judge.on_call(deed) if deed else judge.on_stop(was_continued=False)


def _verdict(check: Check, judge: Judge, deed: Deed | None, has_past: bool) -> tuple[bool, str]:
    """With no calls before it, a call is tried as if the step were owed."""
    judge = judge._replace(checks=[check])
    if breaches := _ruling(judge, deed).breaches:
        return True, breaches[0].evidence
    if deed and not deed.is_legible:
        return False, "the command can't be read whole, so it is let through"
    if check.is_ban:
        return False, _why_allowed(check, deed)
    owing = judge._replace(debts={judge.key(check): Debt("an edit")})
    required, after = listed(check.require.written), listed(check.after.written)
    if _ruling(owing, deed).breaches:
        if has_past:
            return False, f"nothing is owed: no {after} has come since the last {required}"
        return True, f"if {after} has come since the last {required}"
    if deed and deed.places(check.require.compiled, is_lenient=True):
        return False, f"it takes the step, {required}"
    if deed and deed.places(check.before.compiled):
        return False, "it may run outside the project"
    if deed and _ruling(judge._replace(debts={}), deed).debts:
        return False, f"it makes {required} owed"
    return False, f"it is not {listed([*check.before.written, *[STOP] * check.at_stop])}"


def _why_allowed(check: Check, deed: Deed | None) -> str:
    if not (deed and deed.places(check.forbid.compiled)):
        return f"it is not {listed(check.forbid.written)}"
    if deed.call.paths and not deed.call.input["content"]:
        return "it depends on what the edit adds; give that with --text"
    without = Judge([check._replace(unless=())], {}, "", MAIN, 0)
    if without.on_call(deed).breaches:
        return f"it has {listed(check.unless)}"
    return f"it has no {listed(check.containing)}"


def _rules(deed: Deed, locator: Locator, surveyed: Survey) -> Iterator[dict[str, Any]]:
    items, settings, origin = surveyed.catalog.items, surveyed.settings, Origin("")
    ahead = locator.paths_of(BeforeTool(origin, deed.call), "", settings.mode == "restricted-edit")
    holding = conditions.guarding(items, settings, [deed], ahead)
    met = conditions.met_by(items, locator.paths_of(AfterTools(origin, [deed.call]), "", False), "")
    for item in items:
        if item.name in holding:
            yield _rule(item, "it is held once to show this rule, unless that was just sent")
        elif phrase := watched_in(written_in([deed.call]), item):
            yield _rule(item, f"it has `{phrase}`, so this rule is sent after it")
        elif item.name in met:
            yield _rule(item, f"it touches {listed(item.paths)}, so this rule is sent after it")
        elif item.before:
            yield _rule(item, f"it is not {listed(item.before)}", fires=False)


def _rule(item: Item, why: str, fires: bool = True) -> dict[str, Any]:
    return {"name": item.name, "fires": fires, "why": why}


def as_text(report: dict[str, Any]) -> str:
    named = [{**it, "name": f"check {it['name']}"} for it in report["checks"]]
    named += [{**it, "name": it["name"].partition(":")[2]} for it in report["rules"]]
    named.sort(key=lambda it: not it["fires"])
    rows = [("fires" if it["fires"] else "quiet", it["name"], it["why"]) for it in named]
    return "\n".join(table(rows)) or "It sets nothing off: there is no check, and no rule for it."
