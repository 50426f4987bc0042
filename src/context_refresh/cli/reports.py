"""`status`, `stats` and `statusline`: reports on a conversation."""

from __future__ import annotations

import sys
import time
from pathlib import Path

import click

from context_refresh import hosts
from context_refresh.cli import common
from context_refresh.cli.common import json_option, project_option, session_option
from context_refresh.engine.scene import Scene
from context_refresh.model import Event
from context_refresh.reports import wording
from context_refresh.reports.stats import stats as measure
from context_refresh.reports.status import status as registry
from context_refresh.statusline import read_input, status_line
from context_refresh.store.archive import read_conversation


def _scene_of(folder: Path, session: str | None) -> Scene:
    found = common.find_session(common.project_at(folder), session)
    conversation = read_conversation(found) if found else None
    if conversation is None:
        missing = (
            f"No conversation has the id {session}." if session else "No conversation yet here."
        )
        raise click.ClickException(f"{missing} `context-refresh doctor` checks the install.")
    ledger = conversation.ledger
    event = Event(kind="end", session=ledger.session)
    scene = Scene(event, hosts.load(ledger.host), conversation, time.time())
    scene.agent.folder = scene.agent.folder or ledger.folders[0]
    scene.scan()
    return scene


@click.command()
@project_option
@session_option
@json_option
def status(folder: Path, session: str | None, as_json: bool) -> None:
    """Show what a conversation was sent, when, and why the rest was not."""
    report = registry(_scene_of(folder, session))
    if as_json:
        common.print_json(report)
    else:
        common.say(wording.status_text(report))


@click.command()
@project_option
@session_option
@json_option
def stats(folder: Path, session: str | None, as_json: bool) -> None:
    """Show what a conversation's refreshes cost and saved."""
    report = measure(_scene_of(folder, session))
    if as_json:
        common.print_json(report)
    else:
        common.say(wording.stats_text(report))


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
