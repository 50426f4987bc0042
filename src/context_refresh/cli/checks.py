"""`checks`: list them, try calls on them, and draft some."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import Any

import click

from context_refresh.cli import checks_trial
from context_refresh.cli.audit import days_option, replayed, transcripts_option
from context_refresh.cli.checks_file import add_entries
from context_refresh.cli.common import json_option, print_json, project_option, say, warn
from context_refresh.cli.survey import enabled_survey
from context_refresh.reports import audit_text, check_list
from context_refresh.sources.checks.drafts import Draft, drafts_for
from context_refresh.text.strings import counted, one_line

_EVIDENCE_SHOWN = 3


@click.group()
def checks() -> None:
    """List, try and draft the checks that hold a call before it breaks a rule."""


@checks.command("list")
@project_option
@json_option
def list_checks(folder: Path, as_json: bool) -> None:
    """Show the checks in force, and the problems of those that are not. Exits 1 if any has one."""
    surveyed = enabled_survey(folder)
    found = check_list.checks_in(surveyed.catalog)
    problems = list(filter(check_list.is_about_checks, surveyed.catalog.problems))
    if as_json:
        described = list(map(check_list.described, found))
        print_json({"checks": described, "problems": [problem._asdict() for problem in problems]})
    else:
        say(check_list.checks_text(found))
        if not surveyed.settings.allows("check"):
            say("\ncontext.triggers.check is false, so the project's checks hold nothing.")
        for problem in problems:
            say(f"\n{problem}")
    if problems:
        sys.exit(1)


@checks.command("try")
@click.argument("calls", metavar="CALL...", nargs=-1, required=True)
@click.option("--text", default="", help="What an edit adds.")
@project_option
@json_option
def try_calls(calls: tuple[str, ...], text: str, folder: Path, as_json: bool) -> None:
    """Show which rules and checks a call would set off, and why not the others.

    A call is written as 'Bash(git push)', 'Edit(src/a.py)' or stop. Of several, the last is tried,
    after the others have run.
    """
    surveyed = enabled_survey(folder)
    warn(filter(check_list.is_about_checks, surveyed.catalog.problems))
    report = checks_trial.tried(calls, text, surveyed)
    if as_json:
        print_json(report)
    else:
        say(checks_trial.as_text(report))


@checks.command()
@project_option
@transcripts_option
@days_option
@click.option("--write", is_flag=True, help="Ask about each, and add those that you accept.")
@click.option("--yes", is_flag=True, help="With --write: accept them all.")
@json_option
def suggest(
    folder: Path, transcripts: Path | None, days: int | None, write: bool, yes: bool, as_json: bool
) -> None:
    """Draft checks for the commands that your rules say to run before a commit, or before
    finishing, and show what each would have held."""
    surveyed = enabled_survey(folder)
    warn(filter(check_list.is_about_checks, surveyed.catalog.problems))
    drafts = drafts_for(surveyed.catalog)
    report = replayed([draft.check for draft in drafts], surveyed, transcripts, days)
    is_asked, accepted = write and not yes, []
    for draft, found in zip(drafts, report["checks"]):
        found.update(check_list.described(draft.check), yaml=draft.text)
        if is_asked or not as_json:
            say(f"{draft.text}{_history(found, report['conversations'])}\n", err=as_json)
        if write and (yes or _is_accepted(draft)):
            accepted.append(draft)
    file = add_entries(surveyed.catalog.project, [it.text for it in accepted]) if accepted else ""
    if as_json:
        print_json({**report, "written": [draft.check.name for draft in accepted]})
    elif accepted:
        say(f"Added {counted(len(accepted), 'check')} to {file}.")
    elif drafts:
        say("Nothing was written." if write else "# --write adds those that you accept.")
    else:
        say("Your rules list no further command to run before a commit, or before finishing.")
        say("/context-refresh:checks has your agent draft checks for the other rules.")


def _history(found: dict[str, Any], conversations: int) -> str:
    """These are comments, so that the output can be pasted into checks.yml."""
    if not conversations:
        return "  # There is no past conversation to try it on."
    counts = f"{found['breaches']:,} of {counted(found['chances'], 'chance')}"
    lines = [f"In {counted(conversations, 'conversation')}, it would have held {counts}."]
    for it in reversed(found["evidence"][-_EVIDENCE_SHOWN:]):
        lines.append(f"  {audit_text.time_of(it)}  {one_line(it['call'], 50)}: {it['seen']}")
    return "\n".join(f"  # {line}" for line in lines)


def _is_accepted(draft: Draft) -> bool:
    try:
        return click.confirm(f"Add {draft.check.name}?", err=True)
    except click.Abort:
        if sys.stdin.isatty():
            raise
        cause = "Nobody answered, so nothing was written. Add --yes to accept every draft."
        raise click.ClickException(cause) from None
