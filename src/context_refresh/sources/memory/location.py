"""Where a project's memory is."""

from __future__ import annotations

import os

from context_refresh.disk import pathnames, places
from context_refresh.text.strings import version_of


def database_path(checkout: str) -> str:
    return f"{places.data_root()}/{file_stem(pathnames.resolve(checkout))}.sqlite"


def pins_marker(checkout: str) -> str:
    """Return the file that is rewritten when pins change: a stat is cheaper than a query."""
    return f"{places.data_root()}/{file_stem(pathnames.resolve(checkout))}.changed"


def file_stem(real: str) -> str:
    return f"{label_of(real)}-{version_of(real)}"


def label_of(real: str) -> str:
    name = "".join(c for c in os.path.basename(real) if c.isascii() and (c.isalnum() or c in "-_"))
    return name[:40] or "project"
