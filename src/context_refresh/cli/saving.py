"""Saving a file that a person also edits."""

from __future__ import annotations

import codecs
import os
import shutil
from pathlib import Path

from context_refresh.disk import fileio

_MARKS = (
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)


def save_like_before(path: Path, text: str) -> None:
    """Replace the file in one step, keeping its byte order mark, line ends and permissions."""
    path = path.resolve()
    before = path.read_bytes() if path.exists() else b""
    mark, encoding = next((pair for pair in _MARKS if before.startswith(pair[0])), (b"", "utf-8"))
    if "\r\n".encode(encoding) in before:
        text = text.replace("\n", "\r\n")
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        with draft.open("xb") as file:
            file.write(mark + text.encode(encoding))
        if before:
            shutil.copymode(path, draft)
        fileio.rename(str(draft), str(path))
    finally:
        draft.unlink(missing_ok=True)
