"""Options and output that the commands share."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterable
from pathlib import Path

import click

from context_refresh import hosts
from context_refresh.cli.programs import find_program
from context_refresh.config.load import load_settings
from context_refresh.config.project import find_project
from context_refresh.config.settings import Settings
from context_refresh.disk import pathnames, places, spelling
from context_refresh.disk.reader import Reader
from context_refresh.model import Problem, Project
from context_refresh.store import archive
from context_refresh.text.strings import printable

project_option = click.option(
    "--project",
    "folder",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    default=".",
    metavar="DIR",
    help="The project, or a folder in it. Default: the current folder.",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
session_option = click.option(
    "--session",
    metavar="ID",
    help="The conversation. Default: the one this runs in, or else the project's latest.",
)


def project_at(folder: Path) -> Project:
    return find_project(pathnames.absolute(str(folder)))


def open_project(folder: Path) -> tuple[Project, Settings, Reader]:
    """Return the project, its settings and a reader for its files; warn of bad settings."""
    project = project_at(folder)
    reader = Reader([project.root, project.checkout])
    loaded = load_settings(project, reader)
    warn(loaded.problems)
    return project, loaded.settings, reader


def claude_folder(project: Project, to_write: str = "") -> str:
    """Return the innermost .claude/ in use. A link in a repository can't lead a write outside."""
    folders = [f"{home}/.claude" for home in project.homes]
    folder = next(filter(os.path.isdir, reversed(folders)), f"{project.root}/.claude")
    real = pathnames.resolve(pathnames.parent(f"{folder}/{to_write}"))
    if all(pathnames.within(real, top) is None for top in (project.root, project.checkout)):
        raise click.ClickException(f"{folder} leads outside the project; replace the link.")
    return folder


def find_session(project: Project, session: str | None) -> str | None:
    """Return the conversation that a command is about, or None if there has been none."""
    if session:
        return session
    running = archive.read_conversation(hosts.running_session())
    if running and spelling.is_same(running.ledger.checkout, project.repository):
        return running.ledger.session
    latest = next(archive.conversations_of(project.repository), None)
    return latest.ledger.session if latest else None


def runnable(advice: str) -> str:
    """Return advice with our command as this shell can start it."""
    command = "context-refresh" if find_program("context-refresh") else places.command()
    ours = r"(?<![\w/@-])context-refresh(?= (config|checks|install|uninstall|preview)\b)"
    return re.sub(ours, lambda _: command, advice)


def say(text: str = "", err: bool = False) -> None:
    """Print text that may come from a repository or a conversation."""
    click.echo(printable(text.expandtabs(4)), err=err)


def print_json(value: object) -> None:
    click.echo(json.dumps(value, indent=2))


def warn(problems: Iterable[Problem]) -> None:
    for problem in problems:
        say(str(problem), err=True)
