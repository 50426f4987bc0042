"""What a text is about, and how much two texts have in common."""

from functools import lru_cache

from context_refresh.text.words import stem, word_set, words

_COMMON = word_set("""a about actually add after again all also always am an and any anymore
    anything are as at back be because been before being both btw but by can cant code could did
    didnt do does doesnt doing done dont each either else even ever every everything file files fine
    first for from get gets give go goes going good got had has have he her here him his how i id if
    ill im in instead into is isnt it its ive just know let lets like look make may me more most
    much must my need needs never new next no not nothing now of off oh ok okay on once one only or
    other our out over please pls put quote rather really said same say see she should shouldnt
    since so some something src still such sure take tell than thanks that thats the their them then
    there these they thing things this those through to too under until up us use used uses using
    very want was way we well were weve what when whenever where whether which while who why will
    with without wont work would yes yet you your youre""")


@lru_cache(maxsize=2000)  # each new line is compared with the same old ones
def terms_of(text: str) -> frozenset[str]:
    """Return the stems of the words that carry the text's subject."""
    return frozenset([term for word in set(words(text)) - _COMMON for term in _terms(word)])


@lru_cache(maxsize=10_000)
def _terms(word: str) -> list[str]:
    if not word.isascii() and max(word) >= "\u0e00":  # scripts written without spaces
        return [word[start : start + 2] for start in range(max(1, len(word) - 1))]
    return [stem(word)] if len(word) > 1 else []


def likeness(first: frozenset[str], second: frozenset[str]) -> float:
    return len(first & second) / max(1, len(first | second))
