"""Turning keywords, scenarios, names and headings into cues."""

from __future__ import annotations

from context_refresh.sources.knowledge.task import UNSPACED
from context_refresh.sources.knowledge.task_words import EVERYDAY, FILLER, STRUCTURAL, VAGUE
from context_refresh.text.words import stem, words

# The kinds of cue.
KEYWORD = "keyword"  # of the semantic index, or a term of the manifest
SCENARIO = "scenario"
HEADING = "heading"  # a heading that the index does not cover
NAME = "name"  # of the pack
CALL = "call"  # "the payments pack"

_ARTICLES = ("a", "an", "the")
_BREAKS = str.maketrans(dict.fromkeys("():,&—–、（）：", "|"))
_LONGEST = 8


def keyword_cue(phrase: str) -> str:
    return _cue([word for word in _words(phrase) if word not in _ARTICLES])


def scenario_cue(name: str) -> str:
    return _cue([word for word in _words(name) if stem(word) not in FILLER])


def heading_cues(title: str) -> list[str]:
    """Return a cue for each subject: "2. Deploys and rollbacks (CD)" has three."""
    said = title.lower().split()
    while said and not any(map(str.isalpha, said[0])) and not (said[0][2:] and said[0].isdigit()):
        del said[0]  # numbering and ornaments, though not the 404 of "404 pages"
    pieces = " ".join(said).translate(_BREAKS)
    for word in ("and", "or", "vs", "vs.", "-", "/"):
        pieces = pieces.replace(f" {word} ", "|")
    cues = []
    for piece in pieces.split("|"):
        kept = [word for word in _words(piece) if stem(word) not in FILLER]
        if kept[:1] == ["key"] and len(kept) == 2 and stem(kept[1]) in STRUCTURAL:
            continue  # "Key points"
        telling = [word for word in kept if stem(word) not in STRUCTURAL]
        if len(telling) == 1 and stem(telling[0]) in EVERYDAY:
            telling = kept  # "Dependency Rule" says more than "dependency"
        if any(word[1:] and not word.isdigit() and stem(word) not in VAGUE for word in telling):
            cues.append(_cue(telling))
    return cues


def is_a_name(cue: str) -> bool:
    """Tell a pack's name from a word that people use for other things all day."""
    return not (is_plain(cue) or STRUCTURAL.issuperset(cue.split()))


def is_plain(word: str) -> bool:
    return word in EVERYDAY or word in FILLER or word in STRUCTURAL


def _words(text: str) -> list[str]:
    if not text.isascii():  # emoji and other ornaments
        text = "".join(c if c < "\u2000" or c.isalnum() or c == "’" else " " for c in text)
    return words(text)


def _cue(found: list[str]) -> str:
    joined = "".join(found)
    if not joined.isascii() and max(joined) >= UNSPACED:
        return UNSPACED + joined
    return " ".join(map(stem, found[:_LONGEST]))
