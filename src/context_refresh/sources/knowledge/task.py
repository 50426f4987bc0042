"""A prompt, or a subagent's task, in the form that cues and the ranking are tried against."""

from __future__ import annotations

import math

from context_refresh.sources.knowledge.search_words import search_words
from context_refresh.sources.knowledge.task_words import FILLER, STRUCTURAL, VAGUE
from context_refresh.text.words import stem, words

UNSPACED = "\u0e00"  # from here on, scripts are written without spaces between words
_UNSPACED_SENTENCE = 8  # characters
_PARTICLES = ("back", "down", "in", "off", "out", "over", "up")
_LONGEST_END = 4000  # people put the request before or after what they paste
_SEARCHED_AT_EACH_END = 50  # words


class Task:
    def __init__(self, text: str) -> None:
        if len(text) > 2 * _LONGEST_END:
            text = f"{text[:_LONGEST_END]}\n{text[-_LONGEST_END:]}"
        self.text = text
        self.places = _positions(text)
        self._joined = "".join(words(text))
        self.subjects = subjects_of(text)
        found = [word for word in search_words(text) if stem(word) not in FILLER]
        del found[_SEARCHED_AT_EACH_END:-_SEARCHED_AT_EACH_END]
        self.search_words = found
        telling = {stem(word): word for word in found if not word.isdigit()}
        self.telling_words = [word for form, word in telling.items() if form not in VAGUE]

    @property
    def enough_words(self) -> int:
        """How many telling words a section must share with the task for that to be no accident."""
        return min(max(2, math.ceil(len(self.telling_words) / 4)), 8)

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


def _positions(text: str) -> dict[str, list[int]]:
    """Return where each stem stands. "rolled back" gives "rollback" too, and "OrderId" "order"."""
    found: dict[str, list[int]] = {}
    place, last = 0, ""
    for chunk in text.split():
        forms = words(chunk)
        for word in forms:
            place += 1
            found.setdefault(stem(word), []).append(place)
            if last:
                found.setdefault(stem(last + word), []).append(place)
            if word in _PARTICLES and last.endswith(("ed", "ing")):
                found.setdefault(stem(stem(last) + word), []).append(place)
            last = word
        if not (chunk[1:].islower() or chunk.isupper()):
            humps = words("".join(f" {c}" if c.isupper() else c for c in chunk))
            for word in humps:
                if word not in forms:
                    found.setdefault(stem(word), []).append(place)
    if not text.isascii():  # a Latin word in the middle of Chinese, say
        for word in words("".join(c if c < UNSPACED else " " for c in text)):
            found.setdefault(stem(word), [0])
    return found
