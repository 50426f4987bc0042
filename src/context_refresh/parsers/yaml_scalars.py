"""What a YAML 1.1 scalar means: its type, its escapes and its folded lines."""

from __future__ import annotations

_MAX_NUMBER_LENGTH = 200  # anything longer stays text: converting it is slow, or overflows
_DECIMAL = "0123456789_"
_HEX = "0123456789abcdefABCDEF"
_ESCAPES = dict(zip('0abt\tnvfre "\\/N_LP', '\0\a\b\t\t\n\v\f\r\x1b "\\/\x85\xa0\u2028\u2029'))
_CODE_LENGTHS = {"x": 2, "u": 4, "U": 8}
_WORDS: dict[str, object] = {
    spelling: value
    for words, value in (
        ("yes Yes YES true True TRUE on On ON", True),
        ("no No NO false False FALSE off Off OFF", False),
        ("~ null Null NULL", None),
        (".inf .Inf .INF +.inf +.Inf +.INF", float("inf")),
        ("-.inf -.Inf -.INF", float("-inf")),
        (".nan .NaN .NAN", float("nan")),
    )
    for spelling in words.split()
}


def resolve(text: str) -> object:
    """Return the null, boolean, number or string that an unquoted scalar stands for."""
    if not text:
        return None
    if text[0] not in "0123456789+-." or text in _WORDS:
        return _WORDS.get(text, text)
    unsigned = text[text[0] in "+-" :]
    if len(text) > _MAX_NUMBER_LENGTH or not text.isascii() or text.startswith(("+.", "-.", "._")):
        return text
    try:
        number = _float(unsigned) if "." in unsigned else _integer(unsigned)
    except ValueError:
        return text
    return -number if text[0] == "-" else number


def unescape(text: str) -> str:
    """Return a double-quoted scalar's text; ValueError for an escape that YAML lacks."""
    pieces = []
    start = 0
    while (index := text.find("\\", start)) >= 0:
        pieces.append(text[start:index])
        letter = text[index + 1 : index + 2]
        start = index + 2 + _CODE_LENGTHS.get(letter, 0)
        digits = text[index + 2 : start]
        if letter in _ESCAPES:
            pieces.append(_ESCAPES[letter])
        elif start > len(text) or digits.strip(_HEX) or int(digits, 16) > 0x10FFFF:
            raise ValueError(letter)
        else:
            pieces.append(chr(int(digits, 16)))
    return "".join(pieces) + text[start:]


def fold(lines: list[str]) -> str:
    """Join the lines of a `>` scalar: a break is a space, but not beside an indented line."""
    pieces = []
    previous, blanks = "", 0
    for line in lines:
        if not line:
            blanks += 1
            continue
        if previous and (previous[0] in " \t" or line[0] in " \t"):
            blanks += 1
        pieces.append(("\n" * blanks or (" " if previous else "")) + line)
        previous, blanks = line, 0
    return "".join(pieces)


def _integer(text: str) -> int:
    if text.startswith(("0x", "0b")):
        return _digits(text[2:], 16 if text[1] == "x" else 2)
    if text.startswith("0"):
        return _digits(text, 8)
    return _sexagesimal(text)


def _float(text: str) -> float:
    whole, _, rest = text.partition(".")
    fraction, has_exponent, exponent = rest.lower().partition("e")
    signed = exponent.startswith(("+", "-")) and exponent[1:].isdigit() and ":" not in whole
    if fraction.strip(_DECIMAL) or (has_exponent and not signed):
        raise ValueError(text)
    return float(f"{_sexagesimal(whole) if whole else ''}.{rest.replace('_', '')}")


def _sexagesimal(text: str) -> int:
    """Read a decimal number, or one in base 60 such as `1:30`."""
    first, *rest = text.split(":")
    if first.startswith("_") or not all(p.isdigit() and len(p) < 3 and int(p) < 60 for p in rest):
        raise ValueError(text)
    number = _digits(first, 10)
    for part in rest:
        number = number * 60 + int(part)
    return number


def _digits(text: str, base: int) -> int:
    if text.lower().strip(_HEX[:base] + "_"):
        raise ValueError(text)
    return int(text.replace("_", ""), base)
