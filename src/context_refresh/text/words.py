"""Matching words and phrases in what people type. The door imports this."""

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


def singular(word: str) -> str:
    """Return a form that a word's singular and plural share; it need not be a word itself."""
    if len(word) < 3:
        return word
    if word.endswith("s") and not word.endswith("ss"):
        word = word[:-1]
    if len(word) > 3 and word.endswith(("se", "xe", "ze", "che", "she", "oe", "ie")):
        word = word[:-1]
        if word.endswith("s") and not word.endswith("ss"):  # statuses, aliases
            word = word[:-1]
    return word[:-1] + "i" if word.endswith("y") else word


def root(word: str) -> str:
    """Return the singular less a final e, which "create" shares with what "created" leaves."""
    form = singular(word)
    return form[:-1] if len(form) > 3 and form[-1] == "e" and word.endswith(("e", "es")) else form


def searchable(text: str) -> str:
    """Return the text in the form that `mentions` searches."""
    return f" {' '.join(map(singular, words(text)))} "


def mentions(searchable_text: str, phrase: str) -> bool:
    """Tell whether the text has the phrase, in any letter case, singular or plural."""
    wanted = searchable(phrase)
    if not wanted.isascii() and max(wanted) >= "\u0e00":  # scripts written without spaces
        wanted = wanted.strip()
    return not wanted.isspace() and wanted in searchable_text
