"""Measuring and cleaning text."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable


def encode(text: str) -> bytes:
    """Return UTF-8, also for the lone surrogates that JSON and file names can hold."""
    return text.encode("utf-8", "replace")


def count_tokens(text: str) -> int:
    """Estimate tokens: four ASCII characters each; other scripts cost more."""
    return tokens_in(weight_of(text))


def weight_of(text: str) -> int:
    """Return the text's size in quarters of a token, which add up with no rounding."""
    extra_bytes = 0 if text.isascii() else len(encode(text)) - len(text)
    return len(text) + 2 * extra_bytes


def tokens_in(weight: int) -> int:
    return (weight + 3) // 4


def version_of(text: str) -> str:
    """Return the first 8 bytes of the text's SHA-256, in hex."""
    return hashlib.sha256(encode(text)).hexdigest()[:16]


def printable(text: str) -> str:
    """Return the text with everything that could steer a terminal replaced; line ends stay."""
    if text.replace("\n", "").isprintable():
        return text
    return "".join(c if c.isprintable() or c == "\n" else " " if c.isspace() else "?" for c in text)


def one_line(text: str, limit: int = 200) -> str:
    """Return the text as one printable line of at most `limit` characters."""
    line = printable(" ".join(text[: limit * 8].split()))
    return line if len(line) <= limit else line[: limit - 1].rstrip() + "…"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listed(texts: Iterable[str]) -> str:
    """Return them as alternatives. A glob that takes matches back is an exception."""
    texts = list(dict.fromkeys(texts))
    excepted = [text.replace("(!", "(") for text in texts[1:] if "(!" in text]
    *others, last = (in_code(text) for text in texts if "(!" not in text or text is texts[0])
    but = f" (but not {listed(excepted)})" if excepted else ""
    return (f"{', '.join(others)} or {last}" if others else last) + but


def in_code(text: str) -> str:
    return f"`{one_line(text)}`"
