"""What a task says about a pack: which of its declared words it has, and how its sections rank."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from functools import cached_property

from context_refresh.sources.knowledge import phrases
from context_refresh.sources.knowledge.documents import Part
from context_refresh.sources.knowledge.packs import Pack
from context_refresh.sources.knowledge.shelf import Shelf
from context_refresh.sources.knowledge.task import UNSPACED, Task, subjects_of

_SLACK = {phrases.KEYWORD: 4, phrases.SCENARIO: 4, phrases.HEADING: 1}  # other words among a cue's
_FEWEST_TO_CONFIRM = 15  # words; a shorter section shares none even with a task about it
_MOST_CUES_TRIED = 60


class Match:
    def __init__(self, shelf: Shelf, pack: Pack, task: Task) -> None:
        self.shelf = shelf
        self.pack = pack
        self.task = task
        names = {cue[1]: cue[0] for cue in _name_cues(pack) if task.has(cue[1], 0)}
        self.is_named = bool(names)
        self.is_called = phrases.CALL in names.values()
        self.met = [
            cue
            for cue in (line.split("\t") for line in pack.cue_table.split("\n") if line)
            if task.has(cue[1], _SLACK[cue[0]])
            and not (cue[1] in names and _only_repeats_the_name(cue))
        ]

    def sections(self, is_needed: bool = False, rivals: Iterable[Match] = ()) -> list[Part]:
        """Return the sections whose cues the task has. `is_needed` says the pack is selected."""
        is_selected = is_needed or self.is_named
        if self.pack.on_request and not is_selected:
            return []
        # "exchange rate" is no mention of "exchange"
        longer = [
            set(cue[1].split())
            for match in (self, *rivals)
            for cue in match.met
            if cue[0] != phrases.SCENARIO and " " in cue[1]
        ]
        met = [cue for cue in self.met if not any(set(cue[1].split()) < other for other in longer)]
        met.sort(key=lambda cue: (cue[0] != phrases.KEYWORD, " " not in cue[1]))
        found: dict[str, list[Part]] = {kind: [] for kind in _SLACK}
        for kind, cue, file, key in met[:_MOST_CUES_TRIED]:
            document = self.shelf.space.document(self.pack.files[file])
            part = document.parts.get(key) if document else None
            if part and (
                (is_selected and kind != phrases.HEADING) or self._is_meant(kind, cue, part)
            ):
                found[kind].append(part)
        # A scenario names whole files; the index, where it speaks, is more exact.
        narrowed = {part.document for part in found[phrases.KEYWORD] if part.key}
        scenarios = [part for part in found[phrases.SCENARIO] if part.document not in narrowed]
        return list(dict.fromkeys([*found[phrases.KEYWORD], *found[phrases.HEADING], *scenarios]))

    def ranked(self, least: int = 0) -> list[Part]:
        return self.shelf.ranking.best(self.task, [self.pack], least)

    def best_first(self, parts: Sequence[Part]) -> list[Part]:
        """Return the parts in order, but with those that hold the pack's best sections first."""
        return list(
            dict.fromkeys([*(part for part in self._holding_best if part in parts), *parts])
        )

    @cached_property
    def _holding_best(self) -> list[Part]:
        return [it for part in self.ranked(1) for it in (*part.above, part)]

    def _is_meant(self, kind: str, cue: str, part: Part) -> bool:
        """Tell a cue that the task names from words that it happens to have."""
        if kind == phrases.HEADING and self._holding_best and part not in self._holding_best:
            return False  # large docs have a heading for nearly every word
        if not phrases.is_plain(cue):
            return True
        words = subjects_of(part.body)
        is_short = kind != phrases.HEADING and len(words) < _FEWEST_TO_CONFIRM
        return is_short or bool((words & self.task.subjects) - {cue})


def _only_repeats_the_name(cue: Sequence[str]) -> bool:
    """Tell a heading such as "When to use CQRS", in the pack cqrs, from one that is its subject."""
    return cue[0] == phrases.HEADING and bool(cue[3]) and phrases.keyword_cue(cue[3]) != cue[1]


def _name_cues(pack: Pack) -> list[Sequence[str]]:
    cues: list[Sequence[str]] = []
    for name in dict.fromkeys(filter(None, (pack.id, pack.title, os.path.basename(pack.name)))):
        called = phrases.keyword_cue(name)
        cues += [(phrases.NAME, called)] if phrases.is_a_name(called) else []
        if called and not called.startswith(UNSPACED) and called != "knowledg":
            cues += [(phrases.CALL, f"{called} {word}") for word in ("pack", "knowledg")]
    return cues
