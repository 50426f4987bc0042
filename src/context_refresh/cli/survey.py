"""Scanning a whole project for a command. Hooks find subfolders' rules only when touched."""

from __future__ import annotations

import os
import time
from collections.abc import Sequence
from itertools import islice
from pathlib import Path

import click

from context_refresh import hosts
from context_refresh.disk import pathnames
from context_refresh.disk.reader import MAX_WALKED, NEVER_WALKED, Reader
from context_refresh.engine.scene import Scene
from context_refresh.model import Event
from context_refresh.sources.rules import other_tools
from context_refresh.store.conversation import Conversation

host_option = click.option(
    "--host",
    type=click.Choice(hosts.HOSTS),
    default=hosts.DEFAULT,
    show_default=True,
    help="Whose instruction files and limits apply.",
)


def survey(folder: Path, host: str = hosts.DEFAULT) -> Scene:
    """Return a scene whose catalog holds every rule of the project."""
    scene = Scene(Event(kind="start", session=""), hosts.load(host), Conversation(""), time.time())
    scene.agent.folder = pathnames.absolute(str(folder))
    scene.scan()
    project = scene.catalog.project
    found = _subfolders_with(project.root, scene.catalog.markers)
    scene.ledger.subfolders = [
        base for base in found if pathnames.within(project.start, f"{project.root}/{base}") is None
    ]
    if scene.ledger.subfolders:
        scene.scan()
    return scene


def _subfolders_with(root: str, markers: Sequence[str]) -> list[str]:
    found = []
    for folder, below, _ in islice(os.walk(root), MAX_WALKED if markers else 0):
        below[:] = sorted(name for name in below if name not in (*NEVER_WALKED, ".claude"))
        if any(os.path.lexists(os.path.join(folder, name)) for name in markers):
            found.append(Path(folder).relative_to(root).as_posix())
    return [base for base in found if base != "."]


def formats_not_included(scene: Scene) -> dict[str, list[str]]:
    """Return other tools' rule files that no setting mentions, by `include` name."""
    root, settings = scene.catalog.project.root, scene.settings
    known = {item.file for item in scene.catalog.items}
    mentioned = [other_tools.places_of(entry) for entry in (*settings.include, *settings.exclude)]
    found = {}
    for name, places in other_tools.FORMATS.items():
        files = [
            file for file in other_tools.files_of(name, root, Reader([root])) if file not in known
        ]
        if files and places not in mentioned:
            found[name] = [file[len(root) + 1 :] for file in files]
    return found
