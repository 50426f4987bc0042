"""The `context-refresh` command."""

from __future__ import annotations

import io
import os
import sys
from importlib import import_module
from typing import Any

import click

from context_refresh import __version__

# Each command and its module, which is imported only when the command runs.
COMMANDS = {
    "init": "init",
    "config": "config",
    "preview": "preview",
    "simulate": "simulate",
    "audit": "audit",
    "checks": "checks",
    "status": "reports",
    "stats": "reports",
    "statusline": "reports",
    "doctor": "doctor",
    "knowledge": "knowledge",
    "memory": "memory",
    "install": "install",
    "uninstall": "install",
}


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module = import_module(f"context_refresh.cli.{COMMANDS[cmd_name]}")
        command: click.Command = getattr(module, cmd_name)
        return command

    def main(self, *arguments: Any, **options: Any) -> Any:
        # Windows gives a pipe its old code page, which lacks ✓ and most of the world's letters.
        is_legacy = sys.platform == "win32" and not os.environ.get("PYTHONIOENCODING")
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(encoding="utf-8" if is_legacy else None, errors="replace")
        # On Windows, click would expand the patterns and $names that settings and pins hold.
        return super().main(*arguments, windows_expand_args=False, **options)

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise
        except OSError as error:
            where = f"{error.filename}: " if error.filename else ""
            raise click.ClickException(f"{where}{error.strerror or error}") from None


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="context-refresh")
def main() -> None:
    """Keep a coding agent's rules in front of the model.

    Exit status: 0 fine, 1 a problem found, 2 bad usage.
    """
