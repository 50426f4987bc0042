"""Which sections a task calls for.

Only a cue selects: a keyword, a scenario, a heading or a pack's name. The words that a task
shares with a section confirm a doubtful cue, and order what is selected.
"""

from __future__ import annotations

from context_refresh.base import system
from context_refresh.sources.knowledge import phrases
from context_refresh.sources.knowledge.cues import UNSPACED, positions
from context_refresh.sources.knowledge.task import subjects_of
from context_refresh.sources.knowledge.vocabulary import MECHANICS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

    from context_refresh.sources.knowledge.documents import Part
    from context_refresh.sources.knowledge.packs import Pack
    from context_refresh.sources.knowledge.task import Task
    from context_refresh.sources.knowledge.workspace import Workspace

# A later group counts only where no earlier one found anything.
_GROUPS = (
    (phrases.KEYWORD, phrases.HEADING, phrases.SCENARIO),
    (phrases.MINOR, phrases.FRAGMENT),
)
_SLACK = {phrases.KEYWORD: 4, phrases.SCENARIO: 4, phrases.HEADING: 3}
_SUPPORT = {phrases.KEYWORD: 1.0, phrases.HEADING: 1.0, phrases.MINOR: 1.5, phrases.FRAGMENT: 2.0}
_LARGEST_SEARCHED = 50_000  # tokens
_FEWEST_TO_CONFIRM = 15  # words; a shorter section shares none even with a task about it
_MOST_CUES_TRIED = 60


def cues_of(pack: Pack) -> list[str]:
    """Return the cues by which a prompt can select the pack."""
    if not pack.tokens:
        return []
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
        is_near = task.shares_a_word_with(pack.cue_list)
        cues = (line.split("\t") for line in pack.cue_table.split("\n")) if is_near else ()
        self.met = [
            cue
            for cue in cues
            if task.has(cue[1], _SLACK.get(cue[0], 1))
            and not (cue[1] in names and _only_repeats_the_name(cue))
        ]
        self.strength = 0.0
        self._words: dict[Part, set[str]] = {}

    def sections(self, is_needed: bool = False, rivals: Iterable[Match] = ()) -> list[Part]:
        """Return the matching sections, best first. `is_needed` says that the pack is selected."""
        is_selected = is_needed or self.is_named
        if self.pack.on_request and not is_selected:
            return []
        # "exchange rate" is no mention of "exchange"
        longer = [
            set(cue[1].split())
            for match in (self, *rivals)
            for cue in match.met
            if cue[0] in (phrases.KEYWORD, phrases.HEADING) and " " in cue[1]
        ]
        met = [cue for cue in self.met if not any(set(cue[1].split()) < other for other in longer)]
        for kinds in _GROUPS:
            scores: dict[Part, float] = {}
            for kind, cue, file, key in [cue for cue in met if cue[0] in kinds][:_MOST_CUES_TRIED]:
                part = self._part(file, key)
                if part and self._is_meant(kind, cue, part, is_selected):
                    weight = 0 if kind == phrases.SCENARIO else 2 * len(cue.split())
                    scores[part] = scores.get(part, self.shared(part) if weight else 0) + weight
            if scores:
                self.strength = max(scores.values())
                parts = sorted(scores, key=lambda part: -scores[part])
                return parts + self._better_neighbour(parts)
        return self._by_title()

    def nearest(self, least: float) -> list[Part]:
        """Return the section that shares the most words with the task, if it shares enough."""
        files = self.pack.readable if self.pack.tokens <= _LARGEST_SEARCHED else []
        documents = filter(None, map(self.space.document, files))
        return self._best([p for d in documents for p in d.top.children or [d.whole]], least)

    def shared(self, part: Part, but: Iterable[str] = ()) -> float:
        """Count the words that a section shares with the task; an everyday one counts half."""
        common = (self.task.subjects & self._words_of(part)).difference(but)
        return sum(0.5 if phrases.is_plain(word) else 1 for word in common)

    def _is_meant(self, kind: str, cue: str, part: Part, is_selected: bool) -> bool:
        stems = cue.split()
        is_doubtful = kind in (phrases.MINOR, phrases.FRAGMENT)
        if kind == phrases.SCENARIO or not (is_doubtful or phrases.is_plain(cue)):
            return True
        subjects = self.task.subjects
        against = len((subjects & MECHANICS).difference(stems, self._words_of(part)))
        is_declared = kind == phrases.KEYWORD
        is_trusted = is_declared and (cue in positions(part.title) or len(subjects) <= 3)
        is_terse = not is_doubtful and len(self._words_of(part)) < _FEWEST_TO_CONFIRM
        if (is_trusted or is_terse) and not against:
            return True
        if is_selected and not is_doubtful and (is_declared or not against):
            return True
        # A long task shares a word or two with anything.
        wanted = _SUPPORT[kind] + against + len(subjects) // 20 - (len(stems) - 1)
        return self.shared(part, stems) >= wanted

    def _better_neighbour(self, parts: list[Part]) -> list[Part]:
        """Return the section beside a matched one that the task is plainly more about."""
        first = parts[0]
        beside = (
            [part for part in first.above[-1].children if part not in parts] if first.key else []
        )
        return self._best(beside, max(4, 2 * self.shared(first), len(self.task.subjects) / 3))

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


def _only_repeats_the_name(cue: Sequence[str]) -> bool:
    """Tell a heading such as "When to use CQRS", in the pack cqrs, from one that is its subject."""
    return cue[0] == phrases.HEADING and bool(cue[3]) and phrases.keyword_cue(cue[3]) != cue[1]


def _name_cues(pack: Pack) -> list[Sequence[str]]:
    cues: list[Sequence[str]] = []
    for name in dict.fromkeys(filter(None, (pack.id, pack.title, system.basename(pack.name)))):
        cues.append((phrases.NAME, phrases.name_cue(name)))
        called = phrases.keyword_cue(name)
        if called and not called.startswith(UNSPACED) and called != "knowledg":
            cues += [(phrases.CALL, f"{called} {word}") for word in ("pack", "knowledg")]
    return [cue for cue in cues if cue[1]]
