"""A pack, as its manifest, its files and the registry describe it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from context_refresh.disk import pathnames
from context_refresh.sources.knowledge.documents import LARGEST_OUTLINE, OUTLINE_OVER, Resource
from context_refresh.text.strings import printable

LEVEL_1, LEVEL_2, LEVEL_3 = 200, 1500, 5000  # the most tokens of each
LEFT_OUT_NOTE = 150
HEADER = 15  # about what the line above an item costs
_SMALL_OUTLINE, _FAIR_OUTLINE = 200, 600


@dataclass(eq=False)
class Pack:
    name: str  # its path under knowledge/
    folder: str
    shown: str  # relative to the project
    listed: dict[str, dict[str, Any]]
    manifest: str = ""  # its file, unless it is derived from the headings
    id: str = ""
    title: str = ""
    description: str = ""
    priority: int = 100
    always: bool = False
    on_request: bool = False  # its condition is false, so only its name or a contract selects it
    indexed: bool = False  # its manifest says which task needs what
    trusted: bool = False
    topics: Sequence[str] = ()
    # A text loads many times faster than lists do.
    cue_table: str = ""  # a line for each cue: its kind, stems, file and section, between tabs

    @cached_property
    def files(self) -> dict[str, Resource]:
        files = {name: self.resource(name) for name in self.listed}
        _share_level_3([file for file in files.values() if file.tokens])
        return files

    @property
    def readable(self) -> list[Resource]:
        return [file for file in self.files.values() if not file.error and file.tokens]

    @property
    def tokens(self) -> int:
        return sum(fields.get("tokens", 0) for fields in self.listed.values())

    def resource(self, name: str) -> Resource:
        plain = printable(name)
        return Resource(
            label=f"{self.name}/{plain}",
            path=pathnames.absolute(name, self.folder),
            shown=f"{self.shown}/{plain}",
            trusted=self.trusted,
            **self.listed.get(name, {}),
        )


def _share_level_3(files: list[Resource]) -> None:
    """Give each file its tokens: first a little to all, then small files whole, then the rest."""
    room = LEVEL_3 - LEFT_OUT_NOTE
    admitted = []
    for file in sorted(files, key=lambda file: not file.required):
        least = min(file.tokens, _SMALL_OUTLINE)
        file.share = least if least + HEADER <= room else 0
        if file.share:
            room -= least + HEADER
            admitted.append(file)
    for file in sorted(admitted, key=lambda file: file.tokens <= OUTLINE_OVER):
        wanted = _FAIR_OUTLINE if file.tokens > OUTLINE_OVER else file.tokens
        if wanted - file.share <= room:
            room -= wanted - file.share
            file.share = wanted
    outlined = [file for file in admitted if file.share < file.tokens]
    for file in outlined:
        file.share = min(file.share + room // len(outlined), LARGEST_OUTLINE)
