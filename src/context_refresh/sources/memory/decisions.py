"""Stated decisions, their reasons, and which earlier one a new one reverses."""

from __future__ import annotations

import re

from context_refresh.sources.memory.cues import DECIDES, USER_DECIDES, may_hold_decision
from context_refresh.sources.memory.nodes import Notebook
from context_refresh.sources.memory.terms import likeness, terms_of
from context_refresh.text.masking import mask
from context_refresh.text.pasting import own_lines, sentences
from context_refresh.text.strings import one_line
from context_refresh.text.words import spaced

# A decision opens its sentence, after a word or two such as "OK" or "actually".
_OPENING = r" (?:(?:ok|okay|so|then|and|yes|yeah|no|great|good|fine|right|actually|alright) )*"
_WHO = r"(?:(?:i|we|ive|weve|im|were|ill|well|lets|the) (?:(?:have|will|am|are) )?)?"
_REASONS = (" because ", " since ", " so that ", " as it ", " given that ")
_EFFECTS = (" which means ", " this means ", " meaning ", " so we ", " so it ")
_REJECTS = (" instead of ", " rather than ", " over ", " from ", " not ", " against ")
_REVERSES = "instead|actually|after all|switch|switching|no longer"
_CUE_TERMS = terms_of(f"{DECIDES} {USER_DECIDES} {_REVERSES}")
_LENGTH = 240
_COMPARED = 20  # earlier decisions with a word in common


def note_decisions(notebook: Notebook, text: str, by_user: bool) -> None:
    if not may_hold_decision(text):
        return
    # From the agent, "let's use" mostly narrates its next step.
    stated = f"{_OPENING}{_WHO}(?:{DECIDES}|{USER_DECIDES if by_user else DECIDES}) "
    for line in own_lines(text):
        said = sentences(mask(line[:2000])) if may_hold_decision(line) else []
        for sentence, following in zip(said, [*said[1:], ""]):
            is_statement = not sentence.endswith(("?", ":")) and not sentence.startswith("#")
            is_decision = is_statement and re.match(stated, spaced(sentence))
            if is_decision and terms_of(sentence) - _CUE_TERMS:
                _note(notebook, sentence, following, by_user)


def _note(notebook: Notebook, sentence: str, following: str, by_user: bool) -> None:
    """Record a decision; `following` is the next sentence, which may give its reason."""
    stated, impact = _split(sentence, _EFFECTS)
    stated, rationale = _split(stated, _REASONS)
    lowered = f" {following.lower()}"
    if lowered.startswith((" because ", " reason:", " rationale:", " the reason ")):
        rationale = rationale or following
    elif lowered.startswith((" this means ", " that means ", " impact:")):
        impact = impact or following
    earlier = notebook.of("decision")
    new = _Choice(stated)
    subject = terms_of(stated) - _CUE_TERMS
    related = [node for node in earlier if not subject.isdisjoint(terms_of(node.content))]
    choices = [(node, _Choice(node.content)) for node in related[-_COMPARED:]]
    if any(new.repeats(choice) for _, choice in choices):
        return
    node = notebook.add("decision", one_line(stated.rstrip(",;"), _LENGTH))
    detail = {"rationale": rationale, "impact": impact, "by": "user" if by_user else "agent"}
    node.detail = {key: one_line(text, _LENGTH) for key, text in detail.items() if text}
    undone = [old for old, choice in choices if new.reverses(choice)][-1:]
    if undone:
        node.detail["reverses"] = undone[0].content
        notebook.retire(undone)


def _split(text: str, cues: tuple[str, ...]) -> tuple[str, str]:
    """Return what comes before and after the first of these cues."""
    lowered = "".join(c.lower()[0] for c in text) if not text.isascii() else text.lower()
    found = [(lowered.find(cue), len(cue)) for cue in cues if cue in lowered]
    if not found:
        return text, ""
    start, length = min(found)
    return text[:start], text[start + length :].strip(" .,;")


class _Choice:
    """A decision taken apart: "use CHOSEN for TOPIC instead of REJECTED"."""

    def __init__(self, text: str) -> None:
        words = spaced(text)
        kept, rejected = _split(words, _REJECTS)
        rejected, adopted = _split(f" {rejected} ", (" to ",))  # from REJECTED to CHOSEN
        rejected, late_topic = _split(f"{rejected} ", (" for ", " as "))
        chosen, topic = _split(f"{kept} {adopted} ", (" for ", " as "))
        self.chosen = terms_of(chosen) - _CUE_TERMS
        self.topic = terms_of(f"{topic} {late_topic}") - _CUE_TERMS
        self.rejected = terms_of(rejected) - _CUE_TERMS
        self.is_turnabout = bool(re.search(f" ({_REVERSES}) ", words))

    def repeats(self, old: _Choice) -> bool:
        return (self.chosen, self.topic) == (old.chosen, old.topic) and bool(
            self.chosen or self.rejected == old.rejected
        )

    def reverses(self, old: _Choice) -> bool:
        if self.topic and old.topic and not self.topic & old.topic:
            return False
        if self.rejected & (old.chosen - self.chosen):
            return True
        if self.topic and self.topic == old.topic:
            return not self.chosen & old.chosen or self.is_turnabout
        overlap = likeness(self.chosen | self.topic, old.chosen | old.topic)
        return self.is_turnabout and overlap >= 0.25
