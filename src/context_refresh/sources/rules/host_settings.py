"""The host's own settings files. Their faults are its to report."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from context_refresh.config.load import parse
from context_refresh.disk import pathnames
from context_refresh.disk.reader import Reader, UnreadableError
from context_refresh.model import Traits
from context_refresh.parsers.fields import value_at


def values_of(key: str, traits: Traits, folders: Sequence[str], reader: Reader) -> Iterator[object]:
    """Yield what the key is set to, in the user's settings and in those of these folders."""
    files = (pathnames.absolute(name, it) for name in traits.settings_files for it in folders)
    for file in dict.fromkeys(files):
        try:
            is_users = file in traits.settings_files
            text = reader.text(file, is_users, ending=".json") if reader.exists(file) else ""
            value = value_at(parse(text), key) if key in text else None
        except (UnreadableError, ValueError):
            continue
        if value is not None:
            yield value
