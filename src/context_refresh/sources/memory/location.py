"""Where a repository's memory is."""

import os

from context_refresh.disk import pathnames, places
from context_refresh.text.strings import version_of

DATABASE = ".sqlite"
MARKER = ".changed"  # rewritten when pins change: a stat is cheaper than a query
WITHHELD = ".withheld"


def stem_of(repository: str) -> str:
    """Return the path of its files, less their endings."""
    return f"{places.data_root()}/{file_stem(pathnames.resolve(repository))}"


def file_stem(real: str) -> str:
    return f"{label_of(real)}-{version_of(real)}"


def label_of(real: str) -> str:
    name = "".join(c for c in os.path.basename(real) if c.isascii() and (c.isalnum() or c in "-_"))
    return name[:40] or "project"
