"""A prompt, or a subagent's task, in the form that cues are tried against."""

from __future__ import annotations

from context_refresh.sources.knowledge.cues import UNSPACED, ends_of, positions
from context_refresh.sources.knowledge.task_words import EVERYDAY, FILLER, STRUCTURAL, VAGUE
from context_refresh.text.words import stem, words

_UNSPACED_SENTENCE = 8  # characters


class Task:
    def __init__(self, text: str) -> None:
        self.text = ends_of(text)
        self.places = positions(self.text)
        self.stems = set(self.places)
        self._joined = "".join(words(self.text))
        capitals = [] if self.text.isupper() else filter(str.isupper, self.text.split())
        self.acronyms = subjects_of(" ".join(capitals)) - EVERYDAY
        self.subjects = subjects_of(self.text)

    @property
    def is_clear(self) -> bool:
        """Tell "add a refund endpoint" from "take a look" and "review the code"."""
        unspaced = sum(character >= UNSPACED for character in self._joined)
        return len(self.subjects - STRUCTURAL) >= 2 or unspaced >= _UNSPACED_SENTENCE

    def has(self, cue: str, slack: int) -> bool:
        """Tell whether the cue's words are all there, with at most `slack` others among them."""
        if cue.startswith(UNSPACED):
            return cue[1:] in self._joined
        stems = cue.split()
        if stems[0] not in self.places or not all(word in self.places for word in stems):
            return False
        starts = {place for word in stems for place in self.places[word]}
        spots = [set(self.places[word]) for word in stems]
        spans = (range(start, start + len(stems) + slack) for start in starts)
        return any(not any(spot.isdisjoint(span) for spot in spots) for span in spans)


def subjects_of(text: str) -> set[str]:
    stems = {stem(word) for word in set(words(text)) if len(word) > 1 and not word.isdigit()}
    return stems - FILLER - VAGUE
