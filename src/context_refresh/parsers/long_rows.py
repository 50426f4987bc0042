"""Making a huge row of JSON small enough to parse, by cutting the middle out of long strings.

A screenshot or a tool's output can take many megabytes, beside the few words that we need.
"""

from __future__ import annotations

import re
from collections.abc import Iterable

KEPT = 64 * 1024  # of each end of a string
_LONGEST_RESULT = 4 * 1024 * 1024
_STRING = rb'[^"\\]*(?:\\.[^"\\]*){0,2000}'  # bounded, since each repeat costs the matcher memory


def shortened(pieces: Iterable[bytes]) -> bytes:
    """Return the row that these pieces make up; nothing if even its structure is too large."""
    inside = re.compile(_STRING, re.DOTALL)
    row = bytearray()
    opened = -1  # where the string that is being read starts
    is_cut, rest = False, b""
    for piece in pieces:
        piece, position, rest = rest + piece, 0, b""
        while position < len(piece):
            if opened < 0:
                end = piece.find(b'"', position) + 1
                row += piece[position : end or None]
                position, opened = (end, len(row)) if end else (len(piece), -1)
            elif piece.startswith(b'"', position):
                if is_cut:
                    _mend_cut(row, opened + KEPT)
                row += b'"'
                position, opened, is_cut = position + 1, -1, False
            elif (match := inside.match(piece, position)) and match[0]:
                row += match[0]
                position = match.end()
                if len(row) - opened > 4 * KEPT:
                    del row[opened + KEPT : -KEPT]
                    is_cut = True
            else:  # a backslash, whose letter is in the next piece
                position, rest = len(piece), piece[position:]
        if len(row) > _LONGEST_RESULT:
            return b""
    return bytes(row)


def _mend_cut(row: bytearray, cut: int) -> None:
    """Drop the half of an escape that may lie on either side of the cut."""
    escape = row.rfind(b"\\", cut - 6, cut)
    head = row[: cut if escape < 0 else escape].rstrip(b"\\")
    row[:] = head + b"\\n" + row[cut:].lstrip(b'\\"')
