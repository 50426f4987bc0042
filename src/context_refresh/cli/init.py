"""`init`: a starter config and context file."""

from __future__ import annotations

import os
from pathlib import Path

import click

from context_refresh.cli.common import claude_folder, project_at, project_option, say
from context_refresh.cli.survey import formats_not_included, survey
from context_refresh.config.load import shown_path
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
def init(folder: Path) -> None:
    """Write a starter config and context file. Nothing is overwritten."""
    project = project_at(folder)
    for name, text in _STARTERS.items():
        path = Path(claude_folder(project, name), name)
        shown = shown_path(path.as_posix(), project)
        if os.path.lexists(path):
            say(f"Kept     {shown}")
        else:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(text.encode())
            say(f"Created  {shown}")
    found = formats_not_included(survey(folder))
    for name, files in found.items():
        say(f"Found    {counted(len(files), f'{name} rule file')}, such as {files[0]}")
    if found:
        say(f"\nTo keep them in view too: context-refresh config include {','.join(found)}")
    say("\nPut your rules in .claude/context/, then try: context-refresh preview")
