"""`init`: a starter config and context file, and a team's set-up."""

from __future__ import annotations

import os
from pathlib import Path

import click

from context_refresh.cli import team
from context_refresh.cli.common import claude_folder, project_at, project_option, runnable, say
from context_refresh.cli.saving import save_like_before
from context_refresh.cli.survey import formats_not_included, survey
from context_refresh.config.load import shown_path
from context_refresh.core.facts import Catalog
from context_refresh.model import Item
from context_refresh.text.strings import counted

_STARTERS = {
    "config.json": """\
{
  "context": {
    "periodicRefresh": {
      "enabled": true,
      "interval": 20
    }
  }
}
""",
    "context/project.yml": """\
# Project rules
conventions: follow the patterns of the surrounding code
tests: run those that cover a change before calling it done
""",
}


@click.command()
@project_option
@click.option("--team", "for_team", is_flag=True, help="Also have teammates offered the plugin.")
@click.option(
    "--source",
    metavar="URL",
    help="With --team: the plugin's git URL, or OWNER/REPO. Default: where this copy came from.",
)
def init(folder: Path, for_team: bool, source: str | None) -> None:
    """Write a starter config and context file. Nothing is overwritten."""
    if source and not for_team:
        raise click.UsageError("--source goes with --team.")
    project = project_at(folder)
    origin, texts = team.changes(project, source) if for_team else ({}, {})
    has_rules = for_team and any(map(_is_projects, survey(folder).catalog.items))
    for name, text in list(_STARTERS.items())[: 1 if has_rules else None]:
        path = Path(claude_folder(project, name), name)
        shown = shown_path(path.as_posix(), project)
        if os.path.lexists(path):
            say(f"Kept     {shown}")
        else:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(text.encode())
            say(f"Created  {shown}")
    for path, text in texts.items():
        verb = "Edited  " if path.exists() else "Created "
        save_like_before(path, text)
        say(f"{verb} {shown_path(path.as_posix(), project)}")
    surveyed = survey(folder)
    found = formats_not_included(surveyed)
    for name, files in found.items():
        say(f"Found    {counted(len(files), f'{name} rule file')}, such as {files[0]}")
    if found:
        command = runnable(f"context-refresh config include {','.join(found)}")
        say(f"\nTo keep them in view too: {command}")
    if for_team:
        _tell_team(surveyed.catalog, team.address_of(origin))
    else:
        say(runnable("\nPut your rules in .claude/context/, then try: context-refresh preview"))


def _is_projects(item: Item) -> bool:
    return not (item.users_own or item.tier.is_default) and (
        item.tier.has_moments or bool(item.check)
    )


def _tell_team(catalog: Catalog, address: str) -> None:
    say("\nCommit these. Once a teammate trusts the folder, Claude Code lists the plugin from")
    say(f"{address} under /plugin. They install it there, or with: {team.INSTALL}")
    if team.git(Path(catalog.project.root), "check-ignore", team.SETTINGS):
        say(f"Git ignores {team.SETTINGS}, so add it with git add --force.")
    unseen = [it for it in catalog.items if _is_projects(it) and not it.host_loads]
    checks = sum(bool(item.check) for item in unseen)
    files = [item.path for item in unseen if not item.check]
    lacking = [f"{counted(len(files), 'rule file')}, such as {files[0]}"] if files else []
    lacking += [counted(checks, "check")] if checks else []
    lacking.append("every refresh, knowledge and memory")
    say(f"A teammate without it gets only what the host loads, and lacks {'; '.join(lacking)}.")
