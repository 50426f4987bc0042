"""`status`, `stats` and `statusline`: reports on a conversation."""

from __future__ import annotations

import sys
import time
from pathlib import Path

import click

from context_refresh import hosts
from context_refresh.cli import common
from context_refresh.cli.common import json_option, project_option, session_option
from context_refresh.core.checking import enter_memos
from context_refresh.core.judging import Judge
from context_refresh.events import MAIN
from context_refresh.reports import wording
from context_refresh.reports.check_list import checks_in
from context_refresh.runtime import memos
from context_refresh.runtime.scanner import Scanner
from context_refresh.sources.reports import report_on
from context_refresh.statusline import read_input, status_line
from context_refresh.store.archive import read_conversation


def _show(kind: str, folder: Path, session: str | None, as_json: bool) -> None:
    found = common.find_session(common.project_at(folder), session)
    conversation = read_conversation(found) if found else None
    if conversation is None:
        missing = (
            f"No conversation has the id {session}." if session else "No conversation yet here."
        )
        raise click.ClickException(f"{missing} `context-refresh doctor` checks the install.")
    ledger = conversation.ledger
    host, place = hosts.load(ledger.host), ledger.main.folder or next(iter(ledger.folders), ".")
    scanner = Scanner(place, host, conversation, time.time())
    catalog = scanner.catalog(ledger, ledger.subfolders)
    file = memos.file_of(conversation.folder, catalog.project.root)
    judge = Judge(checks_in(catalog), ledger.checking.debts, catalog.project.root, MAIN, 0)
    enter_memos(ledger.checking, judge, memos.read(file, catalog.project))
    report = report_on(kind, conversation, catalog, scanner.settings, host)
    if as_json:
        common.print_json(report)
    else:
        common.say(wording.status_text(report) if kind == "status" else wording.stats_text(report))


@click.command()
@project_option
@session_option
@json_option
def status(folder: Path, session: str | None, as_json: bool) -> None:
    """Show what a conversation was sent, when, and why the rest was not."""
    _show("status", folder, session, as_json)


@click.command()
@project_option
@session_option
@json_option
def stats(folder: Path, session: str | None, as_json: bool) -> None:
    """Show the tokens added to a conversation, and what they achieved."""
    _show("stats", folder, session, as_json)


@click.command()
@project_option
@session_option
@click.option("--short", is_flag=True, help="Only the dot and the prompts left.")
def statusline(folder: Path, session: str | None, short: bool) -> None:
    """Print one line for the host's status bar, from its JSON on stdin.

    `install claude --statusline` sets up a faster launcher for the same line.
    """
    payload = None if sys.stdin.isatty() else read_input()
    if not isinstance(payload, dict) or "session_id" not in payload:
        session = common.find_session(common.project_at(folder), session)
    click.echo(status_line(payload, session or "", short), color=True)
