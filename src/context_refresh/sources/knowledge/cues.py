"""The prefilter: could this prompt select any knowledge? It runs on every prompt.

A cue is a run of stems, all of which a prompt must have. Cues are filed in buckets by their first
stem, so that the text is never parsed. It is stored as JSON, where a line end would be slow to
read, so its separators are punctuation, which no stem has.
"""

from __future__ import annotations

from collections.abc import Iterable

from context_refresh.text.words import stem, words

UNSPACED = "\u0e00"  # from here on, scripts are written without spaces between words
_PARTICLES = ("back", "down", "in", "off", "out", "over", "up")
_LONGEST_END = 4000  # people put the request before or after what they paste
_BUCKETS = 251


def is_cued(cues: str, prompt: str) -> bool:
    text = ends_of(prompt)
    present = set(positions(text))
    buckets = cues.split("|")
    if len(buckets) <= _BUCKETS:
        return False
    for word in present:
        bucket = buckets[_bucket_of(word)]
        if f",{word} " in bucket and any(
            present.issuperset(cue.split()) for cue in bucket.split(",")[1:]
        ):
            return True
    if any(is_hinted(hints, present) for hints in buckets[_BUCKETS + 1 :]):
        return True
    joined = "" if text.isascii() else "".join(words(text))
    return bool(joined) and any(cue[1:-1] in joined for cue in buckets[_BUCKETS].split(",")[1:])


def is_hinted(hints: str, present: set[str]) -> bool:
    """Tell whether a prompt has a word that a pack declares, and two words of one section."""
    declared, *sections = hints.split(",")
    return not present.isdisjoint(declared.split()) and any(
        len(present.intersection(section.split())) >= 2 for section in sections
    )


def compile_cues(cues: Iterable[str], hints: Iterable[str]) -> str:
    buckets: list[list[str]] = [[] for _ in range(_BUCKETS + 1)]
    for cue in dict.fromkeys(cues):
        number = _BUCKETS if cue.startswith(UNSPACED) else _bucket_of(cue.partition(" ")[0])
        buckets[number].append(f",{cue} ")
    text = "|".join([*map("".join, buckets), *filter(None, hints)])
    return text if text.strip("|") else ""


def ends_of(prompt: str) -> str:
    if len(prompt) <= 2 * _LONGEST_END:
        return prompt
    return f"{prompt[:_LONGEST_END]}\n{prompt[-_LONGEST_END:]}"


def positions(text: str) -> dict[str, list[int]]:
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


def _bucket_of(word: str) -> int:
    return int.from_bytes(word.encode(errors="replace"), "big") % _BUCKETS
