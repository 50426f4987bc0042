"""`doctor`: check that the hooks run, and that the rules say what they were meant to."""

from __future__ import annotations

from pathlib import Path

import click

from context_refresh.cli import install, team
from context_refresh.cli.common import json_option, print_json, project_option, runnable, say
from context_refresh.cli.diagnosis import hooks, tuning
from context_refresh.cli.diagnosis.finding import Finding, advice
from context_refresh.cli.diagnosis.mistakes import mistakes
from context_refresh.cli.survey import survey
from context_refresh.reports.check_list import checks_in
from context_refresh.text.strings import counted


@click.command()
@project_option
@json_option
def doctor(folder: Path, as_json: bool) -> None:
    """Run the installed hook on a sample event, and check the settings, rules and checks.

    Exits 1 if it finds a problem; advice alone leaves the status at 0. It needs no host, so a
    project's CI can run it.
    """
    surveyed = survey(folder)
    catalog = surveyed.catalog
    installed = install.installed_hosts(catalog.project)
    found = [Finding(problem, is_error=True) for problem in catalog.problems]
    found += [*hooks.faults(catalog.project), *mistakes(surveyed)]
    if not installed:
        fix = team.INSTALL if team.is_offered(catalog.project) else "context-refresh install claude"
        found.append(advice("install", "no host has the plugin", fix))
    found = sorted([*found, *tuning.suggestions(surveyed)], key=lambda it: not it.is_error)
    errors = sum(it.is_error for it in found)
    if as_json:
        listed = [
            {**problem._asdict(), "severity": "error" if is_error else "advice"}
            for problem, is_error in found
        ]
        print_json({"problems": listed, "installed": installed})
    else:
        for problem, is_error in found:
            fix = "" if problem.fix == tuning.NO_FIX else f"\n  Fix: {runnable(problem.fix)}"
            say(f"{'✗' if is_error else '·'} {problem.file}: {problem.message}{fix}")
        where = f" Installed in: {', '.join(installed)}." if installed else ""
        checks = len(checks_in(catalog))
        checked = counted(len(catalog.items) - checks, "item")
        checked += f" and {counted(checks, 'check')}" if checks else ""
        counts = f"{counted(errors, 'problem')}, {len(found) - errors} advisory"
        say(f"Checked {checked}: {counts}.{where}")
    if errors:
        raise SystemExit(1)
