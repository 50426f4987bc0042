"""`audit`: which rules were broken in past conversations."""

from __future__ import annotations

import io
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import IO, Any

import click

from context_refresh.audit import finding
from context_refresh.audit.run import Audit
from context_refresh.cli.audit_page import page
from context_refresh.cli.common import json_option, print_json, project_option, say, warn
from context_refresh.cli.survey import Survey, enabled_survey, survey
from context_refresh.disk import fileio
from context_refresh.disk.reader import MAX_BYTES, Reader, UnreadableError
from context_refresh.model import Check, Project
from context_refresh.reports.audit_text import audit_text
from context_refresh.reports.check_list import checks_in, is_about_checks
from context_refresh.sources.checks.commands import loaded_at_start
from context_refresh.sources.checks.drafts import drafts_for
from context_refresh.sources.checks.loading import Loader

_EVIDENCE_SHOWN = 5

transcripts_option = click.option(
    "--transcripts",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    metavar="DIR",
    help="Read every transcript in this folder. Default: the project's own, in every host.",
)
days_option = click.option(
    "--days", type=click.IntRange(1, 10**5), metavar="N", help="Only the last N days."
)


@click.command()
@project_option
@transcripts_option
@days_option
@click.option(
    "--checks",
    "trial",
    type=click.File("rb"),
    metavar="FILE",
    help="Try the checks in this file, or in - for stdin, in place of those in force.",
)
@click.option(
    "--html",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="FILE",
    help="Also write the report as one page, with a chart.",
)
@json_option
def audit(
    folder: Path,
    transcripts: Path | None,
    days: int | None,
    trial: IO[bytes] | None,
    html: Path | None,
    as_json: bool,
) -> None:
    """Show how often each check's rule was broken in past conversations. Nothing is stored."""
    surveyed = enabled_survey(folder)
    catalog = surveyed.catalog
    checks, problems = checks_in(catalog), list(filter(is_about_checks, catalog.problems))
    if trial:
        loader = _loaded(trial, catalog.project)
        checks, problems = loader.checks, loader.problems
    warn(problems)
    is_suggested = not (checks or problems or trial)
    checks = [draft.check for draft in drafts_for(catalog)] if is_suggested else checks
    report = {**replayed(checks, surveyed, transcripts, days), "suggested": is_suggested}
    if html:
        html.write_text(page(report, Path(catalog.project.root).name), "utf-8", "replace")
    if as_json:
        print_json(report)
    else:
        say(audit_text(report, _EVIDENCE_SHOWN))
        say(f"\nWrote {html}" if html else "\n--html FILE and --json give all the evidence.")
    if trial and problems:
        sys.exit(1)


def _loaded(trial: IO[bytes], project: Project) -> Loader:
    loader = Loader(project, Reader([project.root, project.checkout]))
    try:
        loader.add_text(fileio.decode(trial.read(MAX_BYTES)), trial.name, project.root)
    except UnreadableError as error:
        raise click.ClickException(f"{trial.name} is {error}.") from None
    return loader


def replayed(
    checks: Sequence[Check], surveyed: Survey, transcripts: Path | None, days: int | None
) -> dict[str, Any]:
    project = surveyed.catalog.project
    records = finding.in_folder(transcripts) if transcripts else finding.of_project(project)
    records = finding.in_order(records, days)

    def instructions(host: str) -> str:
        return loaded_at_start(survey(Path(project.start), host).catalog)

    run = Audit(checks, project, instructions, days)
    size = sum(record.size + 1 for record in records)
    screen = sys.stderr if sys.stderr.isatty() else io.StringIO()
    with click.progressbar(length=size, label="Reading conversations", file=screen) as bar:
        for record in records:
            run.play(record)
            bar.update(record.size + 1)
    return run.report()
