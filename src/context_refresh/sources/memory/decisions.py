"""Stated decisions, their reasons, and which earlier one a new one reverses."""

import re

from context_refresh.sources.memory.cues import DECIDES, USER_DECIDES, may_hold_decision
from context_refresh.sources.memory.nodes import Notebook
from context_refresh.sources.memory.terms import terms_of
from context_refresh.text.masking import mask
from context_refresh.text.pasting import own_lines, sentences
from context_refresh.text.strings import one_line
from context_refresh.text.words import spaced

# A decision opens its sentence, after a word or two such as "OK" or "actually".
_OPENING = r" (?:(?:ok|okay|so|then|and|yes|yeah|no|great|good|fine|right|actually|alright) )*"
_WHO = r"(?:(?:i|we|ive|weve|im|were|ill|well|lets) (?:(?:have|will|am|are) )?|(?!agreed|decision))"
_REASON = r"(?i) (?:because|since|so that|given that) "
_EFFECT = r"(?i),? (?:which means|this means|meaning|so we|so it) "
_TURNS = r" (?:instead|rather than|from|not|against|actually|after all|no longer) "
_CUE_TERMS = terms_of(f"{DECIDES} {USER_DECIDES} against longer")
_LENGTH = 240


def note_decisions(notebook: Notebook, text: str, by_user: bool) -> None:
    if not may_hold_decision(text):
        return
    # From the agent, "let's use" mostly narrates its next step.
    stated = f"{_OPENING}{_WHO}(?:{DECIDES}|{USER_DECIDES if by_user else DECIDES}) "
    for line in own_lines(text):
        for sentence in sentences(mask(line[:2000])) if may_hold_decision(line) else ():
            is_statement = not sentence.endswith(("?", ":")) and not sentence.startswith("#")
            is_labelled = sentence.lower().startswith(("decision:", "the decision is "))
            if is_statement and (is_labelled or re.match(stated, spaced(sentence))):
                _note(notebook, sentence, by="user" if by_user else "agent")


def _note(notebook: Notebook, sentence: str, by: str) -> None:
    stated, *impact = re.split(_EFFECT, sentence, maxsplit=1)
    stated, *rationale = re.split(_REASON, stated, maxsplit=1)
    earlier, subject = notebook.of("decision"), _subject(stated)
    if not subject or any(spaced(node.content) == spaced(stated) for node in earlier):
        return
    node = notebook.add("decision", one_line(stated.rstrip(",;"), _LENGTH), by=by)
    node.detail.update({"line": notebook.state["said"]} if by == "user" else {})
    for key, text in (*zip(["rationale"], rationale), *zip(["impact"], impact)):
        node.detail[key] = one_line(text.strip(" .,;"), _LENGTH)
    for undone in [old for old in earlier if _may_reverse(stated, old.content)][-1:]:
        node.detail["reverses"] = undone.content
        notebook.retire([undone])


def _may_reverse(new: str, old: str) -> bool:
    """It makes another choice "for" the same purpose, or turns against something in the old one."""
    purposes = [_subject(spaced(text).partition(" for ")[2]) for text in (new, old)]
    turns = re.search(_TURNS, spaced(new))
    if all(purposes):
        return purposes[0] == purposes[1] and bool(turns or _subject(new) != _subject(old))
    return bool(turns and _subject(new) & _subject(old))


def _subject(text: str) -> frozenset[str]:
    return terms_of(text) - _CUE_TERMS
