"""What earlier scans worked out, kept for as long as the files behind it are unchanged."""

from __future__ import annotations

import time
from collections.abc import Callable
from typing import Any

from context_refresh import __version__
from context_refresh.disk import bare, fileio, pathnames
from context_refresh.disk.reader import Reader
from context_refresh.parsers.fields import json_bytes, number_at, object_at, read_json, value_at

FORMAT = 2
_MOST_ENTRIES = 5000
_SAVE_EVERY = 1.0  # seconds, so that a hook that is killed still leaves progress
_MOST_SECONDS = 2.5  # of the five that a hook has


class Index:
    def __init__(self, folder: str, reader: Reader) -> None:
        self._file = f"{folder}/knowledge.json" if folder else ""
        self._is_for_a_hook = bool(folder)
        self._reader = reader
        self._header = {"format": FORMAT, "plugin": __version__, "folders": reader.folders}
        self._entries = self._load()
        self._used: set[str] = set()
        self._changed = False
        self._opened_at = self._saved_at = time.monotonic()

    @property
    def is_out_of_time(self) -> bool:
        return self._is_for_a_hook and time.monotonic() - self._opened_at >= _MOST_SECONDS

    def must_wait(self, key: str) -> bool:
        """Tell whether work on this is better left to the next event, which goes on from here."""
        if not (self._file and self.is_out_of_time):
            return False
        self._used.add(key)
        return key not in self._entries

    def recall(self, key: str, build: Callable[[Reader], Any], given: object = None) -> Any:
        """Return the JSON value that `build` makes from `given` and the files that it reads."""
        entry = self._entries.get(key)
        self._used.add(key)
        if not _is_current(entry, given):
            reader = self._reader.apart()
            value = build(reader)
            self._entries[key] = {"given": given, "value": value, "read": reader.watched}
            self._changed = True
            if time.monotonic() - self._saved_at > _SAVE_EVERY:
                self.save()
        return self._entries[key]["value"]

    def stamps_behind(self, key: str) -> dict[str, str]:
        return object_at(self._entries, key, "read")

    def save(self) -> None:
        if not (self._changed and self._file):
            return
        kept = self._entries
        if len(kept) > min(_MOST_ENTRIES, 2 * len(self._used) + 200):
            kept = {key: entry for key, entry in kept.items() if key in self._used}
        try:
            bare.make_folder(pathnames.parent(self._file))
            fileio.replace_file(self._file, json_bytes({**self._header, "entries": kept}))
        except OSError:  # the index only saves time
            self._file = ""
        self._changed = False
        self._saved_at = time.monotonic()

    def _load(self) -> dict[str, Any]:
        try:
            stored = read_json(fileio.read_bytes(self._file))
        except (OSError, ValueError):
            return {}
        if number_at(stored, "format") > FORMAT:
            self._file = ""
        if any(value_at(stored, key) != value for key, value in self._header.items()):
            return {}
        return object_at(stored, "entries")


def _is_current(entry: object, given: object) -> bool:
    if not isinstance(entry, dict) or "value" not in entry or entry.get("given") != given:
        return False
    stamps = object_at(entry, "read")
    return all(bare.stamp(path) == stamp for path, stamp in stamps.items())
