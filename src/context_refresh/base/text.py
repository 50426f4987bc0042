"""Decoding, measuring and cleaning text."""

from __future__ import annotations

import sys

_MARKS = (
    (b"\xef\xbb\xbf", "utf-8"),
    (b"\xff\xfe\0\0", "utf-32-le"),
    (b"\0\0\xfe\xff", "utf-32-be"),
    (b"\xff\xfe", "utf-16-le"),
    (b"\xfe\xff", "utf-16-be"),
)
_NEVER_IN_TEXT = bytes([*range(1, 7), *range(14, 26), *range(28, 32)])


def decode(data: bytes) -> str:
    """Return a file's text with LF line ends, however it was saved; ValueError if it is binary."""
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            text = data[len(mark) :].decode(encoding, "replace")
            break
    else:
        text = _decode_unmarked(data)
    if "\0" in text:
        raise ValueError("not text")
    return text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def _decode_unmarked(data: bytes) -> str:
    if b"\0" in data:  # UTF-16 puts the zeros of ASCII characters all on one side
        even, odd = data[::2].count(0), data[1::2].count(0)
        if max(even, odd) < len(data) // 8 or min(even, odd) * 10 > max(even, odd):
            raise ValueError("not text")
        return data.decode("utf-16-le" if odd > even else "utf-16-be")
    try:
        return data.decode("utf-8")
    except UnicodeDecodeError:
        if (len(data) - len(data.translate(None, _NEVER_IN_TEXT))) * 50 > len(data):
            raise ValueError("not text") from None
    mended = data.decode("utf-8", "replace")
    broken = mended.count("\ufffd")
    sound = sum(not character.isascii() for character in mended) - broken
    return mended if sound > broken else data.decode("cp1252", "replace")


def encode(text: str) -> bytes:
    """Return UTF-8, also for the lone surrogates that JSON and file names can hold."""
    return text.encode("utf-8", "replace")


def count_tokens(text: str) -> int:
    """Estimate tokens: four ASCII characters each; other scripts cost more."""
    extra_bytes = 0 if text.isascii() else len(encode(text)) - len(text)
    return (len(text) + 2 * extra_bytes + 3) // 4


def version_of(text: str) -> str:
    """Return the first 8 bytes of the text's SHA-256, in hex."""
    try:  # hashlib loads OpenSSL, which costs half an interpreter start
        module = __import__("_sha2" if sys.version_info >= (3, 12) else "_sha256")
    except ImportError:
        module = __import__("hashlib")
    return str(module.sha256(encode(text)).hexdigest()[:16])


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
