"""Scanning a whole project for a command. Hooks find subfolders' rules only when touched."""

from __future__ import annotations

import os
import time
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import click

from context_refresh import hosts
from context_refresh.config.settings import Settings
from context_refresh.core.facts import Catalog
from context_refresh.disk import pathnames
from context_refresh.disk.reader import MAX_WALKED, NEVER_WALKED, Reader
from context_refresh.model import Traits
from context_refresh.runtime.locating import known_folders
from context_refresh.runtime.scanner import Scanner
from context_refresh.sources.rules import other_tools
from context_refresh.store.conversation import Conversation

host_option = click.option(
    "--host",
    type=click.Choice(hosts.HOSTS),
    default=hosts.DEFAULT,
    show_default=True,
    help="Whose instruction files and limits apply.",
)


class Survey(NamedTuple):
    catalog: Catalog
    settings: Settings
    traits: Traits
    reader: Reader  # with all the paths that the scan looked at


def survey(folder: Path, host: str = hosts.DEFAULT) -> Survey:
    """Return a catalog that holds every rule of the project."""
    adapter, conversation = hosts.load(host), Conversation("")
    scanner = Scanner(pathnames.absolute(str(folder)), adapter, conversation, time.time())
    catalog = scanner.catalog(conversation.ledger, ())
    found, known = _subfolders_with(catalog.project.root, catalog.markers), known_folders(catalog)
    catalog = scanner.catalog(conversation.ledger, [base for base in found if base not in known])
    return Survey(catalog, scanner.settings, adapter.traits(), scanner.reader)


def enabled_survey(folder: Path) -> Survey:
    surveyed = survey(folder)
    if not surveyed.settings.enabled:
        raise click.ClickException("context-refresh is off here: context.enabled is false.")
    return surveyed


def _subfolders_with(root: str, markers: Sequence[str]) -> list[str]:
    found = []
    for folder, below, _ in islice(os.walk(root), MAX_WALKED if markers else 0):
        below[:] = sorted(name for name in below if name not in (*NEVER_WALKED, ".claude"))
        if any(os.path.lexists(os.path.join(folder, name)) for name in markers):
            found.append(Path(folder).relative_to(root).as_posix())
    return [base for base in found if base != "."]


def formats_not_included(surveyed: Survey) -> dict[str, list[str]]:
    """Return other tools' rule files that no setting mentions, by `include` name."""
    root, settings = surveyed.catalog.project.root, surveyed.settings
    known = {item.file for item in surveyed.catalog.items}
    mentioned = [other_tools.places_of(entry) for entry in (*settings.include, *settings.exclude)]
    found = {}
    for name, places in other_tools.FORMATS.items():
        files = [
            file for file in other_tools.files_of(name, root, Reader([root])) if file not in known
        ]
        if files and places not in mentioned:
            found[name] = [file[len(root) + 1 :] for file in files]
    return found
