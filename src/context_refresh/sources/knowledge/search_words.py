"""The words by which a text is ranked. FTS5 splits at spaces, which some scripts do without."""

from __future__ import annotations

import re

_KATAKANA = "\u30a1-\u30fa\u30fc"
_HIRAGANA = "\u3041-\u309f"
# Thai and Lao, Myanmar, Khmer, Han; and Hangul, whose particles are joined to their words.
_OTHERS = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005\u3400-\u9fff\uac00-\ud7a3"
_UNSPACED = f"([{_KATAKANA}]+)|([{_OTHERS}]+)|[{_HIRAGANA}]+"
_WORD = re.compile(r"[^\W_]+")
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_HUMPED = re.compile(r"\b[A-Za-z][a-z]{0,40}[A-Z]\w*")


def indexable(text: str) -> str:
    """Return the text with "OrderId" as "Order Id" too, and unspaced runs as pairs of letters."""
    text = f"{text} {_humps(text)}"
    if text.isascii():
        return text
    return re.sub(_UNSPACED, lambda run: f" {' '.join(_pairs(run[1] or run[2] or ''))} ", text)


def search_words(text: str) -> list[str]:
    """Return what to look for in `indexable` text, in order. Each is a word, or a run of pairs."""
    found: list[str] = []
    if not text.isascii():
        # A run of katakana is one word, and hiragana is mostly grammar.
        for katakana, other in re.findall(_UNSPACED, text):
            found += [" ".join(_pairs(katakana))] if katakana else _pairs(other)
        text = re.sub(_UNSPACED, " ", text)
    plain = re.sub(r"['’](?:s|t|m|d|ll|re|ve)\b", "", text.replace("n't", "nt"))
    spaced = _WORD.findall(f"{plain} {_humps(plain)}".lower())
    return list(dict.fromkeys([*(word for word in spaced if word[1:]), *found]))


def _humps(text: str) -> str:
    return " ".join(_HUMP.sub(" ", word) for word in _HUMPED.findall(text) if _HUMP.search(word))


def _pairs(run: str) -> list[str]:
    return [run[start : start + 2] for start in range(max(len(run) - 1, bool(run)))]
