"""Adding entries to the project's checks.yml, and leaving the rest of it as it is."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path
from textwrap import indent

import click

from context_refresh.cli.saving import save_like_before
from context_refresh.config.load import shown_path
from context_refresh.disk import fileio, pathnames
from context_refresh.model import CHECK_FILES, Project
from context_refresh.sources.checks.entries import entries_of


def add_entries(project: Project, entries: Sequence[str]) -> str:
    """Return the file's name, as shown."""
    files = [Path(project.root, ".claude", name) for name in CHECK_FILES]
    file = next(filter(Path.exists, files), files[0])
    shown = shown_path(file.as_posix(), project)
    if pathnames.within(pathnames.resolve(str(file)), project.root) is None:
        raise click.ClickException(f"{shown} leads outside the project; replace the link.")
    try:
        old = fileio.decode_exactly(fileio.read_bytes(str(file))) if file.exists() else ""
    except ValueError as error:
        raise click.ClickException(f"{shown}: {error}.") from None
    dash = re.search(r"(?m)^( *)-\s", old)
    added = "\n" * (not old.endswith("\n") and bool(old)) + indent(
        "".join(entries), dash[1] if dash else ""
    )
    before, after = ([it.value for it in entries_of(text)] for text in (old, old + added))
    if None in after or after[: len(before)] != before or len(after) != len(before) + len(entries):
        cause = "is not a plain list of checks, so it was left alone"
        raise click.ClickException(f"{shown} {cause}. Mend it, or paste the drafts in yourself.")
    save_like_before(file, old + added)
    return shown
