"""A small pattern language for the shape of a clause. `re` is too dear to import in a hook.

A shape is matched from the start of a clause. Its steps are separated by spaces:

    a|b_c|LIST   the word "a", the phrase "b c", or any phrase of a named list
    step?        optional
    !step        must not come next
    *            any words of this clause
    **           any words, across clauses
    $            the end of a clause

`grammar.labels_at` adds the parts of speech, such as VERB and KIND.
"""

from __future__ import annotations

from collections.abc import Mapping

from context_refresh.sources.memory.grammar import labels_at

Step = tuple[str, list[str]]

END = "$"
_LONGEST_PHRASE = 5


class Parsed:
    """A sentence as the labels that start at each word, each with where it ends.

    A label is a phrase, the name of a list that has the phrase, or a part of speech.
    """

    def __init__(self, clauses: list[str], lists: Mapping[str, frozenset[str]]) -> None:
        self.starts: list[int] = []
        self.labels: list[list[tuple[str, int]]] = []
        for clause in clauses:
            words, start = clause.split(), len(self.labels)
            self.starts.append(start)
            for at in range(len(words)):
                ends = range(at + 1, min(at + _LONGEST_PHRASE, len(words)) + 1)
                found = [("_".join(words[at:end]), end) for end in ends] + labels_at(words, at)
                self.labels.append([(label, start + end) for label, end in found])
            self.labels.append([(END, len(self.labels) + 1)])
        self.present = {label for found in self.labels for label, _ in found}
        for name, listed in lists.items():
            if met := listed & self.present:
                self.present.add(name)
                for found in self.labels:
                    found += [(name, end) for label, end in found if label in met]


class Shapes:
    """Shapes written one a line; what follows a # is an example."""

    def __init__(self, listing: str) -> None:
        lines = (line.partition("#")[0].split() for line in listing.splitlines())
        self._shapes = [list(map(_step, line)) for line in lines if line]

    def starts_in(self, parsed: Parsed) -> set[int]:
        """Return the starts of the clauses that have one of the shapes."""
        found: set[int] = set()
        for steps in self._shapes:
            for mode, labels in steps:
                if not mode and parsed.present.isdisjoint(labels):
                    break
            else:
                found |= {start for start in parsed.starts if _matches(steps, parsed, start)}
        return found


def _step(text: str) -> Step:
    if text[0] == "*":
        return text, []
    return "!" if text[0] == "!" else "?" if text[-1] == "?" else "", text.strip("!?").split("|")


def _matches(steps: list[Step], parsed: Parsed, start: int) -> bool:
    """Follow every way of matching at once, so that no sentence can make it backtrack."""
    size = len(parsed.labels)
    reached = {start}
    for mode, wanted in steps:
        if mode == "**":
            reached = set(range(min(reached), size))
        elif mode == "*":
            for at in range(min(reached), size):
                if at in reached and parsed.labels[at][0][0] != END:
                    reached.add(at + 1)
        else:
            found = [
                (at, end)
                for at in reached
                if at < size
                for label, end in parsed.labels[at]
                if label in wanted
            ]
            if mode == "!":
                reached -= {at for at, _ in found}
            else:
                reached = {end for _, end in found} | (reached if mode == "?" else set())
        if not reached:
            return False
    return True
