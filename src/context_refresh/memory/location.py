"""Where a project's memory is."""

from __future__ import annotations

from context_refresh.base import places, system
from context_refresh.base.text import version_of


def database_path(checkout: str) -> str:
    return f"{_stem(checkout)}.sqlite"


def pins_marker(checkout: str) -> str:
    """Return the file that is rewritten when pins change: a stat is cheaper than a query."""
    return f"{_stem(checkout)}.changed"


def _stem(checkout: str) -> str:
    real = system.resolve(checkout)
    name = "".join(c for c in system.basename(real) if c.isascii() and (c.isalnum() or c in "-_"))
    return f"{places.data_root()}/{name[:40] or 'project'}-{version_of(real)}"
