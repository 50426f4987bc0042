"""Choosing which of the user's lines go out when not all of them can."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache

from context_refresh.sources.memory.terms import terms_of
from context_refresh.text.strings import count_tokens

CUT = "[…]"
_FOLLOWERS = 2
_WORDS_TO_ONE = 4
_LONGEST_ORDER = 120  # characters
# These only raise a line's chances, so a wrong guess misleads no one.
_LASTING = (
    r"\b(always|never|don.?t|do not|must|avoid|prefer|remember|rule|from now|going forward|whenever"
    r"|sempre|nunca|siempre|toujours|jamais|immer|nie|всегда|никогда)\b"
    r"|必ず|常に|ないで|禁止|今後|注意|留意|不要|必须|总是|항상|하지 마"
)
_ORDERING = (
    r"\b(should|before|only|instead|every|make sure|keep|use|stop|no|not|without|não|nicht|не)\b"
    "|ように"
)


def score(text: str, task: Collection[str] = ()) -> float:
    """Guess how much it would matter to lose these words. Long text is most often pasted."""
    lowered = text.lower()
    cues = min(5, 3 * len(re.findall(_LASTING, lowered)) + 2 * len(re.findall(_ORDERING, lowered)))
    bearing = min(3, len(terms_of(text).intersection(task))) if task else 0
    return cues + bearing - text.endswith(("?", "？")) - min(3, len(text) / 400)


def pieces(text: str) -> list[str]:
    """Cut the text into sentences, and long ones further. Together they are the text."""
    most = 40 * len(text) // max(1, count_tokens(text)) or 1  # characters in about 40 tokens
    some = f".{{1,{most}}}"
    return re.findall(rf"(?s){some}?(?:[.!?]\s+|[。！？\n]|$)|{some}[\s、，]|{some}", text)


def excerpt(text: str, tokens: int) -> str:
    """Return the text, or else its best sentences in order, with a mark at each gap."""
    if count_tokens(text) <= tokens:
        return text
    found = pieces(text)
    ends = (0, len(found) - 1)
    kept = set()
    for index in sorted(range(len(found)), key=lambda i: -score(found[i]) - 3 * (i in ends)):
        if (cost := count_tokens(f"{found[index]} {CUT} ")) <= tokens - 3:
            kept.add(index)
            tokens -= cost
    marked = "".join(part if index in kept else "\0" for index, part in enumerate(found))
    return re.sub(r" *\0+", f" {CUT} ", marked).strip()


@lru_cache(maxsize=1000)
def _is_order(text: str) -> bool:
    return len(text) < _LONGEST_ORDER and "?" not in text and score(text) > 0


class Followers:
    """What may correct a line: the next two, and the later ones that share its rarer words."""

    def __init__(self, texts: Sequence[str]) -> None:
        self._texts = texts
        self._terms = [terms_of(text) for text in texts]
        counts = Counter(term for terms in self._terms for term in terms)
        most = min(max(2, len(texts) // 10), 8)
        self._rare = {term for term, n in counts.items() if 1 < n <= most}

    def group_of(self, index: int) -> set[int]:
        own, later = self._terms[index], range(index, len(self._terms))
        group, rare = set(later[: _FOLLOWERS + 1]), own & self._rare
        for following in later[_FOLLOWERS + 1 :][:_FOLLOWERS]:  # a run must not end on an order
            if not _is_order(self._texts[following - 1]) or "?" in self._texts[following]:
                break
            group.add(following)
        for other in later if rare else ():
            # Between two long lines, one word in common is chance.
            shared = len(rare & self._terms[other])
            if shared and _WORDS_TO_ONE * shared >= min(len(own), len(self._terms[other])):
                group.add(other)
        return group


def choose(
    ranked: Iterable[int], followers: Followers, costs: Sequence[int], limit: int
) -> set[int]:
    """Take each line in turn, if it fits together with its followers."""
    chosen: set[int] = set()
    for index in ranked:
        if index in chosen or costs[index] <= limit:
            group = followers.group_of(index) - chosen
            if (cost := sum(costs[member] for member in group)) <= limit:
                chosen |= group
                limit -= cost
    return chosen
