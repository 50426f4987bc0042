"""Answers to the knowledge skill: `PACK`, `PACK LEVEL`, `PACK TOPIC`, `FILE`, `FILE#SECTION`."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable

from context_refresh.sources.knowledge.documents import Resource, best_fitting
from context_refresh.sources.knowledge.levels import Load, Standing, fitted
from context_refresh.sources.knowledge.matching import Match
from context_refresh.sources.knowledge.packs import Pack
from context_refresh.sources.knowledge.shelf import Shelf
from context_refresh.sources.knowledge.targets import Target
from context_refresh.sources.knowledge.task import Task
from context_refresh.text.strings import one_line

WHOLE = 4  # level 3 with no outlines
_LEVELS = {"1": 1, "2": 2, "3": 3, "whole": WHOLE}
_LONGEST_NAME = 6  # words
_LIST_TOKENS = 1500


class RefusedError(Exception):
    """The request names nothing that can be sent; the message says what could be."""


class Request:
    def __init__(self, shelf: Shelf, load: Load, targets: Callable[[], Iterable[Target]]) -> None:
        self.shelf = shelf
        self.space = shelf.space
        self.load = load
        self.targets = targets

    def answer(self, arguments: str) -> bool:
        """Load what the arguments name; False if they start with no pack and no file."""
        said = [word.strip("`'\"") for word in arguments.split()]
        for length in range(min(len(said), _LONGEST_NAME), 0, -1):
            name, mark, section = " ".join(said[:length]).partition("#")
            level, topic = _level_and_topic([*section.split(), *said[length:]], bool(mark))
            if self.send(name.strip().rstrip(",:"), level, topic):
                return True
        return False

    def send(self, name: str, level: int, topic: str) -> bool:
        pack = self.shelf.named(name)
        if pack:
            # As a contract writes it, with a slash, it is a pending source that is wanted now.
            self.from_pack(pack, level or (3 if name.endswith("/") and not topic else 0), topic)
            return True
        resource = self._pack_file(name, self.shelf.packs)
        if resource:
            self._from_file(resource, topic)
            return True
        for target in self.targets():
            labels = [pack.name for pack in target.packs]
            labels += [target.resource.label] if target.resource else []
            if name.rstrip("/") in (target.written.partition("#")[0].rstrip("/"), *labels):
                self._from_target(target, level, topic)
                return True
        return False

    def from_pack(self, pack: Pack, level: int, topic: str) -> None:
        if level >= 3:
            if not pack.tokens:
                raise RefusedError(f"The pack {pack.name} has no files that can be read.")
            self.load.level_3(pack, whole=level == WHOLE)
        elif level == 1 or not (topic or level):
            self.load.level_1(pack, again=True)
        else:
            name, _, section = topic.partition("#")
            resource = self._pack_file(name.removesuffix(" whole"), [pack])
            if resource:
                self._from_file(resource, section)
            else:
                self._on_topic(Match(self.shelf, pack, Task(topic)), topic)

    def listing(self) -> str:
        if not self.shelf.packs:
            return "This project has no knowledge packs."
        lines = []
        for pack in self.shelf.packs:
            level = Standing(self.space, pack, self.load.in_view).level
            loaded = f" (level {level} is loaded)" if level else ""
            lines.append(f"- {pack.name}{loaded}: {one_line(pack.description, 100)}".rstrip(": "))
        if sum(map(len, lines)) > 4 * _LIST_TOKENS:
            lines = [fitted([pack.name for pack in self.shelf.packs], _LIST_TOKENS)]
        return "\n".join(["Knowledge packs:", *lines])

    def _on_topic(self, match: Match, topic: str) -> None:
        pack = match.pack
        documents = list(filter(None, map(self.space.document, pack.readable)))
        named = [best_fitting(documents, name) for name in topic.split(",")]
        parts = [part for found in named for part in found] if all(named) else []  # else a task
        if parts := parts or match.sections(is_needed=True):
            self.load.level_2(match, parts)
        elif parts := match.ranked(1):
            self.load.level_2(match, parts, is_ranked=True)
        else:
            titles = [part.title for document in documents for part in document.top.children]
            asked = f'Nothing in {pack.name} is about "{one_line(topic, 80)}".'
            asked = asked if topic else "Level 2 needs a topic."
            raise RefusedError(f"{asked} Its sections: {fitted(titles or list(pack.files), 300)}.")

    def _from_target(self, target: Target, level: int, topic: str) -> None:
        if target.error:
            raise RefusedError(f"{one_line(target.written)}: {target.error}.")
        if target.resource:
            self._from_file(target.resource, topic or target.section)
        for pack in target.packs:
            self.from_pack(pack, level or (0 if topic else 3), topic)

    def _from_file(self, resource: Resource, section: str) -> None:
        error = self.load.resource(resource, section, whole=True)
        document = self.space.document(resource) if error else None
        if document:
            titles = fitted([part.title for part in document.top.children], 300) or "none"
            error += f' "{one_line(section, 80)}". Its sections: {titles}'
        if error:
            raise RefusedError(f"{resource.shown}: {error}.")

    def _pack_file(self, name: str, packs: list[Pack]) -> Resource | None:
        wanted = name.casefold()
        found = []
        for pack in packs if "." in name else ():
            folders = (pack.name, f"knowledge/{pack.name}", pack.shown, pack.folder, pack.id)
            for file in pack.listed:
                names = (file, os.path.basename(file), *(f"{folder}/{file}" for folder in folders))
                if wanted in map(str.casefold, names):
                    found.append(pack.files[file])
        if len(found) > 1:
            choices = fitted([file.label for file in found], 200)
            raise RefusedError(f"More than one file has that name: {choices}.")
        return found[0] if found else None


def _level_and_topic(said: list[str], is_section: bool) -> tuple[int, str]:
    if not is_section:
        rest = said[1:] if said and said[0].lower() == "level" else said
        first = rest[0].lower().rstrip(":,") if rest else ""
        if first in _LEVELS and (len(rest) == 1 or first.isdigit()):
            return _LEVELS[first], " ".join(rest[1:])
    return 0, " ".join(said)
