"""Reading and writing whole files, so that no odd file hangs a hook and no kill leaves half."""

from __future__ import annotations

import json
import os
import time
from contextlib import suppress

from context_refresh.disk import bare, pathnames

_RENAME_TRIES = 25


def names_in(folder: str) -> list[str]:
    try:
        return sorted(os.listdir(folder))
    except OSError:
        return []


def read_bytes(path: str, limit: int = -1) -> bytes:
    with open(bare.open_file(path), "rb") as file:
        if limit >= 0:  # a buffered read would allocate the whole limit
            limit = min(limit, os.fstat(file.fileno()).st_size + 1)
        return file.read(limit)


def decode(data: bytes) -> str:
    """Return a file's text with LF line ends. What is not Unicode is replaced."""
    text = data.decode(json.detect_encoding(data), "replace")
    return text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def was_replaced(data: bytes, text: str) -> bool:
    return text.count("\ufffd") > data.count("\ufffd".encode())


def decode_exactly(data: bytes) -> str:
    """For a file that is to be rewritten or stored, where a replaced letter would be lost."""
    text = decode(data)
    if was_replaced(data, text):
        raise ValueError("this is not Unicode text; save it as UTF-8")
    return text


def write_private(path: str, data: bytes, append: bool = False) -> None:
    with open(path, "ab" if append else "wb", opener=bare.private) as file:
        file.write(data)


def replace_file(path: str, data: bytes) -> None:
    """Write a private file so that a reader, or a kill, never meets half of it."""
    draft = f"{pathnames.parent(path)}/.{os.getpid()}.draft"
    try:
        write_private(draft, data)
        rename(draft, path)
    except OSError:
        remove(draft)
        raise


def rename(draft: str, path: str) -> None:
    """Put a finished file in another's place, which Windows refuses while that one is open."""
    for _ in range(_RENAME_TRIES):
        try:
            os.replace(draft, path)
            return
        except PermissionError:
            if not pathnames.WINDOWS:
                raise
            time.sleep(0.01)
    # A viewer may keep it open for good, and writing to it is still allowed.
    write_private(path, read_bytes(draft))
    remove(draft)


def remove(path: str) -> None:
    with suppress(OSError):
        os.unlink(path)
