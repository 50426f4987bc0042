"""Finding a phrase in a line of code: `*` stands for anything, and no end falls inside a word."""

import re
from functools import cache

_LETTER = r"[0-9A-Za-z_\xc0-\u058f]"  # of the scripts that are written with spaces


def has_phrase(line: str, phrase: str) -> bool:
    position = 0
    for piece, pattern in _pieces_of(phrase):
        found = pattern.search(line, position) if piece in line else None
        if found is None:
            return False
        position = found.end()
    return True


@cache
def _pieces_of(phrase: str) -> list[tuple[str, re.Pattern[str]]]:
    """A hyphen goes on with an option, so `--force` is not in `--force-with-lease`."""
    pieces = phrase.split("*")
    is_option = re.match(r"-+\w", phrase.rpartition(" ")[2])
    patterns = list(map(re.escape, pieces))
    if re.match(rf"{_LETTER}|-+\w", phrase):
        before = rf"(?:{_LETTER}|-)" if phrase[0] == "-" else _LETTER
        patterns[0] += rf"(?<!{before}{patterns[0]})"  # after the text, which is found faster
    if re.match(_LETTER, phrase[-1:]):
        patterns[-1] += rf"(?!{_LETTER}|-)" if is_option else rf"(?!{_LETTER})"
    return [(piece, re.compile(pattern)) for piece, pattern in zip(pieces, patterns) if piece]
