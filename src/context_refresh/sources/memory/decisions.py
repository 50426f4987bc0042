"""Stated decisions, their reasons, and which earlier one a new one reverses."""

from __future__ import annotations

from context_refresh.sources.memory.nodes import Notebook
from context_refresh.sources.memory.speech import Sentence
from context_refresh.sources.memory.terms import has, likeness, phrases, spaced, terms_of
from context_refresh.text.strings import one_line

_DECIDES = phrases("""i decided, we decided, ive decided, weve decided, i have decided
    we have decided, decided to, decided on, decided against, the decision is, i chose, we chose
    ive chosen, weve chosen, i opted, we opted, settled on, well go with, ill go with, lets go with
    we will go with, i will go with, im going with, were going with, we are going with, i went with
    we went with, well use, we will use, were switching, we are switching, we agreed""")
# From the agent, these mostly narrate its next step.
_USER_DECIDES = phrases("""lets use, lets switch, lets stick with, were going to use, go with
    going with, well stick with, well switch, were moving to, were dropping, switch back to""")
REPLY_CUES = (*_DECIDES, " decision ")
_UNSURE = phrases("""if, maybe, perhaps, might, whether, havent, not decided, once, should we, could
    until, unless, suppose, would""")
_REASONS = (" because ", " since ", " so that ", " as it ", " given that ")
_EFFECTS = (" which means ", " this means ", " meaning ", " so we ", " so it ")
_REJECTS = (
    " instead of ",
    " rather than ",
    " over ",
    " away from ",
    " from ",
    " not ",
    " against ",
)
_REVERSES = phrases("""instead, actually, after all, changed my mind, change of plan, switch
    switching, no longer, scratch that, on second thought, reverse, reversing, dropping, revert""")
_CUE_TERMS = terms_of(" ".join((*_DECIDES, *_USER_DECIDES, *_REVERSES)))
_LENGTH = 240
_COMPARED = 20  # earlier decisions with a word in common


def is_decision(sentence: Sentence, by_user: bool) -> bool:
    if sentence.words.startswith(" decision ") and ":" in sentence.text[:12]:
        return len(sentence.words.split()) > 1
    if not (has(sentence.words, _DECIDES) or (by_user and has(sentence.words, _USER_DECIDES))):
        return False
    stated = _split(sentence.words, _REASONS)[0]
    says_what = bool(terms_of(sentence.text) - _CUE_TERMS)
    return says_what and not sentence.is_question() and not has(stated, _UNSURE)


def note_decision(notebook: Notebook, sentence: Sentence, following: str, by_user: bool) -> None:
    """Record a decision; `following` is the next sentence, which may give its reason."""
    stated, impact = _split(sentence.text, _EFFECTS)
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
        self.is_turnabout = has(words, _REVERSES)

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
