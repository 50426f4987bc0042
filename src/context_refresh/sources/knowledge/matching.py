"""Which sections a task calls for.

Only what a pack declares selects it. Each section is then weighed: its cues and the words that it
shares with the task count for it, and the task's words that the pack never uses count against.
"""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence

from context_refresh.sources.knowledge import phrases
from context_refresh.sources.knowledge.cues import UNSPACED, is_hinted, positions
from context_refresh.sources.knowledge.documents import Part
from context_refresh.sources.knowledge.packs import SMALL_PACK, Pack
from context_refresh.sources.knowledge.task import Task, subjects_of
from context_refresh.sources.knowledge.task_words import EVERYDAY
from context_refresh.sources.knowledge.workspace import Workspace

# A word weighs 1, or half if it is an everyday one. The other figures are on that scale.
_ENOUGH = 1.5
_SIGN = 0.5  # for each sign that a lone keyword or heading is meant
_CERTAIN = 4.0  # a whole phrase or an acronym, which nothing outweighs
_AGAINST_EVERYDAY, _AGAINST_OTHER = 2.5, 0.75  # if all of a task's words were of that kind
_CLOSE = 0.75  # of the best score; a section with no cue of its own must come so near
_SHORT_TASK, _FEWEST_JUDGED, _LONG_TASK = 3, 5, 20  # words
_LONG_WORD = 8  # letters; a longer word has fewer senses

_STRONG = (phrases.KEYWORD, phrases.HEADING)
_SLACK = {phrases.KEYWORD: 4, phrases.SCENARIO: 4, phrases.HEADING: 3}
_LARGEST_SEARCHED = 50_000  # tokens
_FEWEST_TO_CONFIRM = 15  # words; a shorter section shares none even with a task about it
_MOST_CUES_TRIED = 60


def cues_of(pack: Pack) -> list[str]:
    """Return the cues by which a prompt can select the pack."""
    names = [cue[1] for cue in _name_cues(pack)]
    return names + ([] if pack.on_request else pack.cue_list.splitlines())


class Match:
    """What a task says about one pack."""

    def __init__(self, space: Workspace, pack: Pack, task: Task) -> None:
        self.space = space
        self.pack = pack
        self.task = task
        names = {cue[1]: cue[0] for cue in _name_cues(pack) if task.has(cue[1], 0)}
        self.is_named = bool(names)
        self.is_called = phrases.CALL in names.values()
        has_hint = is_hinted(pack.hints, task.stems)
        may_meet = UNSPACED in pack.cue_list or not task.stems.isdisjoint(pack.cue_list.split())
        table = pack.cue_table.split("\n") if has_hint or may_meet else ()
        self.met = [
            cue
            for cue in (line.split("\t") for line in table if line)
            if task.has(cue[1], _SLACK.get(cue[0], 1))
            and not (cue[1] in names and _only_repeats_the_name(cue))
        ]
        self.is_near = has_hint or any(cue[0] != phrases.FRAGMENT for cue in self.met)
        self.strength = 0.0
        self._words: dict[Part, set[str]] = {}

    def sections(self, is_needed: bool = False, rivals: Iterable[Match] = ()) -> list[Part]:
        """Return the matching sections, best first. `is_needed` says that the pack is selected."""
        is_selected = is_needed or self.is_named
        if not self.is_near or (self.pack.on_request and not is_selected):
            return []
        # "exchange rate" is no mention of "exchange"
        longer = [
            set(cue[1].split())
            for match in (self, *rivals)
            for cue in match.met
            if cue[0] in (phrases.KEYWORD, phrases.HEADING) and " " in cue[1]
        ]
        met = [cue for cue in self.met if not any(set(cue[1].split()) < other for other in longer)]
        met.sort(key=lambda cue: (cue[0] not in _STRONG, " " not in cue[1]))
        cued: dict[Part, dict[str, float]] = {}
        scenarios, keyed = [], []
        for kind, cue, file, key in met[:_MOST_CUES_TRIED]:
            part = self._part(file, key) if kind != phrases.TITLE else None
            if part and kind == phrases.SCENARIO:
                scenarios.append(part)
            elif part:
                keyed += [part] if kind == phrases.KEYWORD else []
                worths, stems = cued.setdefault(part, {}), cue.split()
                worth = self._worth(kind, cue, part, is_selected) if kind in _STRONG else 0
                for word in stems:
                    worths.setdefault(word, worth / len(stems) or _weight(word))
        scores = self._weigh(cued)
        self.strength = max(scores.values(), default=0)
        parts = [
            part
            for part in sorted(scores, key=lambda part: -scores[part])
            if scores[part] >= _ENOUGH
            and (
                scores[part] >= _CLOSE * self.strength
                or sum(cued.get(part, {}).values()) >= _ENOUGH
            )
        ]
        if is_needed and not parts:  # the only other choice is all of the pack
            parts = list(dict.fromkeys(keyed))
        # A scenario names whole files; the index, where it speaks, is more exact.
        narrowed = {part.document for part in parts if part in keyed and part.key}
        return parts + [s for s in scenarios if s.document not in narrowed] or self._by_title()

    def nearest(self, least: float) -> list[Part]:
        """Return the section that shares the most words with the task, if it shares enough."""
        return self._best(self._mains(_LARGEST_SEARCHED), least)

    def shared(self, part: Part) -> float:
        return sum(map(_weight, self.task.subjects & self._words_of(part)))

    def _worth(self, kind: str, cue: str, part: Part, is_selected: bool) -> float:
        """Return what a keyword or a heading proves by itself."""
        if " " in cue or cue.startswith(UNSPACED) or cue in self.task.acronyms:
            return _CERTAIN
        is_short = len(self._words_of(part)) < _FEWEST_TO_CONFIRM
        if is_short and kind == phrases.KEYWORD:  # there is no telling, and it costs little
            return _CERTAIN
        signs = (
            cue in positions(part.title),
            len(cue) >= _LONG_WORD and cue not in EVERYDAY,
            len(self.task.subjects) <= _SHORT_TASK,
        )
        return _weight(cue) + _SIGN * (1 + sum(signs)) + (is_selected or is_short)

    def _weigh(self, cued: dict[Part, dict[str, float]]) -> dict[Part, float]:
        """Score the sections, given what each word of their cues is worth."""
        mains, subjects = self._mains(SMALL_PACK), self.task.subjects
        foreign = subjects.difference(*map(self._words_of, [*mains, *cued]), *cued.values())
        foreign.difference_update(self.pack.hints.partition(",")[0].split())
        against = sum(_AGAINST_EVERYDAY if w in EVERYDAY else _AGAINST_OTHER for w in foreign)
        against /= max(len(subjects), _FEWEST_JUDGED)
        homes = {word: sum(word in self._words_of(main) for main in mains) for word in subjects}
        scores = {}
        for part in dict.fromkeys([*cued, *mains]):
            worths = cued.get(part, {})
            shared = sorted((subjects & self._words_of(part)).difference(worths))
            backing = sum(_weight(word) / max(homes[word], 1) ** 0.5 for word in shared)
            backing /= max(1, len(subjects) / _LONG_TASK)  # which shares a word with anything
            scores[part] = sum(worths.values()) + backing - against
        return scores

    def _mains(self, most_tokens: int) -> list[Part]:
        files = self.pack.readable if self.pack.tokens <= most_tokens else []
        documents = filter(None, map(self.space.document, files))
        return [part for d in documents for part in d.top.children or [d.whole]]

    def _by_title(self) -> list[Part]:
        titled = [cue for cue in self.met if cue[0] == phrases.TITLE][:3]
        wholes = filter(None, (self._part(cue[2], "") for cue in titled))
        self.is_named = self.is_named or bool(titled)
        return self._best([part for whole in wholes for part in whole.document.top.children], 3)

    def _best(self, parts: list[Part], least: float) -> list[Part]:
        best = max(parts, key=self.shared, default=None)
        return [best] if best and self.shared(best) >= least else []

    def _part(self, file: str, key: str) -> Part | None:
        document = self.space.document(self.pack.files[file])
        return document.parts.get(key) if document else None

    def _words_of(self, part: Part) -> set[str]:
        if part not in self._words:
            self._words[part] = subjects_of(part.body)
        return self._words[part]


def _weight(word: str) -> float:
    return 0.5 if phrases.is_plain(word) else 1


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
