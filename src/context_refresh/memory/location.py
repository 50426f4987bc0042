"""Where a project's memory is."""

from __future__ import annotations

from context_refresh.base import places, system
from context_refresh.base.text import version_of


def database_path(checkout: str) -> str:
    return f"{places.data_root()}/{file_stem(system.resolve(checkout))}.sqlite"


def pins_marker(checkout: str) -> str:
    """Return the file that is rewritten when pins change: a stat is cheaper than a query."""
    return f"{places.data_root()}/{file_stem(system.resolve(checkout))}.changed"


def file_stem(real: str) -> str:
    return f"{label_of(real)}-{version_of(real)}"


def label_of(real: str) -> str:
    name = "".join(c for c in system.basename(real) if c.isascii() and (c.isalnum() or c in "-_"))
    return name[:40] or "project"
