"""Finding a phrase in lines of code: `*` stands for anything, and no end falls inside a word."""

import re
from functools import cache

_LETTER = r"[0-9A-Za-z_\xc0-\u058f]"  # of the scripts that are written with spaces


def lines_with(text: str, phrase: str) -> set[str]:
    if not all(piece in text for piece in phrase.split("*")):
        return set()
    return {found[0] for found in _pattern_of(phrase).finditer(text)}


@cache
def _pattern_of(phrase: str) -> re.Pattern[str]:
    """A hyphen goes on with an option, so `--force` is not in `--force-with-lease`."""
    pieces = list(map(re.escape, phrase.split("*")))
    if re.match(rf"{_LETTER}|-+\w", phrase):
        pieces[0] = f"(?<!{_LETTER}{'|-' * (phrase[0] == '-')}){pieces[0]}"
    if re.match(_LETTER, phrase[-1:]):
        is_option = bool(re.match(r"-+\w", phrase.rpartition(" ")[2]))
        pieces[-1] += f"(?!{_LETTER}{'|-' * is_option})"
    # A look-ahead is never tried again, so each line is read once.
    steps = (f"(?=(?P<p{n}>.*?{piece}))(?P=p{n})" for n, piece in enumerate(pieces) if piece)
    return re.compile(f"(?m)^{''.join(steps)}.*")
