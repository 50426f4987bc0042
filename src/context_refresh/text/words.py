"""Matching words and phrases in what people type. It is read at start-up, so it imports nothing."""

_APOSTROPHES = "'’"
_TO_SPACES = {
    ord(mark): " " for mark in '!"#$%&()*+,-./:;<=>?@[\\]^_`{|}~“”‘«»—–…，。、！？：；（）「」'
}
_FOR_WORDS = {**_TO_SPACES, **dict.fromkeys(map(ord, _APOSTROPHES), "")}


def words(text: str) -> list[str]:
    """Return the words in lower case, with apostrophes dropped: "Don't" gives "dont"."""
    return (
        text.casefold().replace("c++", "cpp").replace("c#", "csharp").translate(_FOR_WORDS).split()
    )


def word_set(listing: str) -> frozenset[str]:
    return frozenset(listing.split())


# These end in an s of their own, as most words in -ss, -us and -sis do.
_NOT_PLURAL = word_set("""alias atlas axis bias canvas chaos cors dns gas https ios kubernetes lens
    macos news postgres redis tls""")
_PLURALS_IN_US = ("cpus", "eaus", "gpus", "gurus", "haikus", "menus", "mtus", "skus", "tpus")
_IRREGULAR = {"built": "build", "held": "hold", "paid": "pay", "sold": "sell", "wrote": "write"}


def singular(word: str) -> str:
    """Return a form that a word's singular and plural share; it need not be a word itself.

    Less a final i, it is always a start of the word, so a plain search can rule a text out.
    """
    if len(word) < 3:
        return word
    if _is_plural(word):
        word = word[:-1]
    # "boxes" loses an e and "caches" does not, so "cache" must lose it too.
    if len(word) > 3 and word.endswith(("se", "xe", "ze", "che", "she", "oe", "ie")):
        return word[:-1]
    return word[:-1] + "i" if word.endswith("y") else word


def _is_plural(word: str) -> bool:
    if word.endswith("us"):
        return word.endswith(_PLURALS_IN_US)
    return word.endswith("s") and not word.endswith(("ss", "sis")) and word not in _NOT_PLURAL


def stem(word: str) -> str:
    """Return a form that "cache", "caches", "cached" and "caching" share."""
    if word == "them":  # which would be the stem of "theme" too
        return "thei"
    for past, present in _IRREGULAR.items():
        if word.endswith(past):  # "rebuilt" too
            word = word.removesuffix(past) + present
    form = singular(word)
    for ending in ("ing", "ed"):
        if form.endswith(ending) and len(form) >= len(ending) + 3 and not form.endswith("eed"):
            form = form.removesuffix(ending)
            if form[-1] == form[-2] and form[-1] in "bgmnprt":
                return form[:-1]
            return form[:-1] + "i" if form.endswith("y") else form
    return form[:-1] if len(form) > 3 and form.endswith("e") else form


def searchable(text: str) -> str:
    """Return the text in the form that `mentions` searches."""
    return f" {' '.join(map(singular, words(text)))} "


def mentions(searchable_text: str, phrase: str) -> bool:
    """Tell whether the text has the phrase, in any letter case, singular or plural."""
    wanted = searchable(phrase)
    if not wanted.isascii() and max(wanted) >= "\u0e00":  # scripts written without spaces
        wanted = wanted.strip()
    return not wanted.isspace() and wanted in searchable_text


# A *sign* is a piece of text to look for in `spaced` text. The door can afford no closer reading.
LONGEST_SEARCHED = 40_000


def spaced(text: str) -> str:
    return f" {' '.join(words(text))} "


def shows_any(text: str, signs: "tuple[str, ...]") -> bool:
    """Tell whether the text has one of the signs. Like the door, say yes to a very long one."""
    return len(text) > LONGEST_SEARCHED or any(map(spaced(text).__contains__, signs))


def signs_of_phrase(phrase: str) -> "tuple[str, ...]":
    """Return what every text has that `mentions` the phrase."""
    edge = " " if phrase.isascii() else ""
    return tuple(edge + singular(word).removesuffix("i") for word in words(phrase))


def ends_of(text: str) -> str:
    """Return as much of a prompt or a reply as is searched."""
    half = LONGEST_SEARCHED // 2
    return text if len(text) <= LONGEST_SEARCHED else f"{text[:half]}\n{text[-half:]}"
