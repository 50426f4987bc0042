"""Where other tools keep their rule files."""

from __future__ import annotations

import os
from collections.abc import Sequence

from context_refresh.config.keys import plain
from context_refresh.disk.reader import Reader, is_rule_file

FORMATS = {
    "cursor": (".cursorrules", ".cursor/rules"),
    "copilot": (".github/copilot-instructions.md", ".github/instructions"),
    "windsurf": (".windsurfrules", ".windsurf/rules", ".devin/rules"),
    "cline": (".clinerules", ".cline/rules"),
    "kiro": (".kiro/steering",),
    "memory-bank": ("memory-bank",),
}
ALSO_IN_SUBFOLDERS = (".cursor/rules", ".windsurf/rules", ".devin/rules")
_NOT_RULES = ("/.clinerules/workflows/", "/.clinerules/hooks/", "/.clinerules/skills/")


def places_of(entry: str) -> Sequence[str]:
    """Return where the named tool keeps its rules; nothing if the entry is a glob."""
    return next((places for name, places in FORMATS.items() if plain(name) == plain(entry)), ())


def globs_for(entry: str) -> list[str]:
    places = places_of(entry)
    return [f"**/{place}{below}" for place in places for below in ("", "/**")] or [entry]


def markers_of(entries: Sequence[str]) -> list[str]:
    return [place for entry in entries for place in places_of(entry) if place in ALSO_IN_SUBFOLDERS]


def files_of(name: str, folder: str, reader: Reader) -> list[str]:
    files = [file for place in places_of(name) for file in reader.walk(f"{folder}/{place}")]
    return [
        file
        for file in files
        if (is_rule_file(file) or not os.path.isfile(file))
        and not any(part in file for part in _NOT_RULES)
    ]
