"""The prefilter: could this prompt select any knowledge? It runs on every prompt.

A cue is a line of stems, all of which a prompt must have. The lines are sorted, so that a
prompt's words are looked up by bisection and the text is never parsed.
"""

from __future__ import annotations

from context_refresh.base.words import singular, words

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

UNSPACED = "\u0e00"  # from here on, scripts are written without spaces between words
_IRREGULAR = {"sold": "sell", "paid": "pay", "held": "hold", "uilt": "uild", "rote": "rite"}
_LONGEST_END = 4000  # people put the request before or after what they paste


def is_cued(cues: str, prompt: str) -> bool:
    text = ends_of(prompt)
    present = set(positions(text))
    for word in present:
        for line in _lines_from(cues, f"{word} "):
            if not line.startswith(f"{word} "):
                break
            if present.issuperset(line.split()):
                return True
    if text.isascii():
        return False
    joined = "".join(words(text))
    return any(line[1:].strip() in joined for line in _lines_from(cues, UNSPACED))


def compile_cues(cues: Iterable[str]) -> str:
    return "".join(sorted({f"{cue} \n" for cue in cues}))


def ends_of(prompt: str) -> str:
    if len(prompt) <= 2 * _LONGEST_END:
        return prompt
    return f"{prompt[:_LONGEST_END]}\n{prompt[-_LONGEST_END:]}"


def stem(word: str) -> str:
    """Return a form that "cache", "caches", "cached" and "caching" share."""
    if len(word) < 4:
        return singular(word) if word.endswith("y") else word
    word = singular(word[:-4] + _IRREGULAR.get(word[-4:], word[-4:]))
    for ending in ("ing", "ed"):
        if word.endswith(ending) and len(word) - len(ending) >= 3 and not word.endswith("eed"):
            word = word[: -len(ending)]
            if word[-1] == word[-2] and word[-1] in "bgmnprt":
                return word[:-1]
            return singular(word) if word[-1] in "sy" else word
    return word


def positions(text: str) -> dict[str, list[int]]:
    """Return where each stem stands. "roll back" gives "rollback" too, and "OrderId" "order"."""
    found: dict[str, list[int]] = {}
    place, last = 0, ""
    for chunk in text.split():
        forms = words(chunk)
        for word in forms:
            place += 1
            found.setdefault(stem(word), []).append(place)
            if last:
                found.setdefault(stem(last + word), []).append(place)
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


def _lines_from(cues: str, least: str) -> Iterator[str]:
    low, high = 0, len(cues)
    while low < high:
        start = cues.rfind("\n", 0, (low + high) // 2) + 1
        end = cues.index("\n", start) + 1
        if cues[start:end] < least:
            low = end
        else:
            high = start
    while low < len(cues):
        end = cues.index("\n", low)
        yield cues[low:end]
        low = end + 1
