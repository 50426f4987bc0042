"""Reading and writing the files of `memory import` and `memory export`."""

from __future__ import annotations

import json
import sys
from typing import Any, NoReturn

import click

from context_refresh.cli.memory_formats import EXPORT, first_fault
from context_refresh.disk import fileio, pathnames
from context_refresh.disk.fileio import decode_exactly
from context_refresh.sources.memory.transfer import VERSION
from context_refresh.text.strings import encode, one_line

MAX_BYTES = 32 * 1024 * 1024


def read_export(name: str) -> dict[str, Any]:
    """Return a checked export, from a file or from `-`."""
    try:
        limit = MAX_BYTES + 1
        data = sys.stdin.buffer.read(limit) if name == "-" else fileio.read_bytes(name, limit)
        if len(data) > MAX_BYTES:
            raise ValueError("larger than 32 MiB")
        document: dict[str, Any] = json.loads(decode_exactly(data), parse_constant=_not_a_number)
    except OSError as error:
        raise _refusal(name, f"can't be read ({error.strerror})") from None
    except (ValueError, RecursionError) as error:
        raise _refusal(name, f"not a JSON export ({error})") from None
    version = document.get("version") if isinstance(document, dict) else None
    if isinstance(version, int) and version > VERSION:
        raise _refusal(name, "written by a newer version", "update context-refresh")
    if fault := first_fault(document, EXPORT):
        raise _refusal(name, f"not a memory export ({fault})")
    if len({node["id"] for node in document["nodes"]}) < len(document["nodes"]):
        raise _refusal(name, "two nodes have the same id")
    return document


def write_export(name: str, text: str) -> None:
    """Write to `-`, or to a file that only the user can read."""
    if name == "-":
        click.echo(text, nl=False)
        return
    try:
        fileio.replace_file(pathnames.resolve(pathnames.absolute(name)), encode(text))
    except OSError as error:
        raise click.ClickException(
            f"{one_line(name)}: can't be written ({error.strerror})."
        ) from None


def _not_a_number(name: str) -> NoReturn:
    raise ValueError(f"{name} is not a number")


def _refusal(name: str, cause: str, fix: str = "") -> click.ClickException:
    fix = fix or "give a file that `context-refresh memory export` wrote as JSON"
    return click.ClickException(f"{one_line(name)}: {cause}, so nothing was imported.\nFix: {fix}")
