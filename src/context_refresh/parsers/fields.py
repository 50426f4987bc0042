"""JSON from hosts and from the disk, whose fields may have any shape."""

from __future__ import annotations

import json
from typing import Any

_DECODER = json.JSONDecoder(strict=False)


def read_json(data: bytes) -> Any:
    """Parse one document; ValueError if it is not one."""
    try:
        return _DECODER.decode(data.decode("utf-8", "replace").removeprefix("\ufeff"))
    except RecursionError:
        raise ValueError("nested too deeply") from None


def json_bytes(value: object) -> bytes:
    return json.dumps(value, separators=(",", ":")).encode()


def text_at(document: object, *keys: str) -> str:
    """Return the string under these keys, or "" if there is anything else."""
    for key in keys:  # not through `value_at`: a transcript has millions of these
        document = document.get(key) if isinstance(document, dict) else None
    return document if isinstance(document, str) else ""


def number_at(document: object, *keys: str) -> int:
    found = value_at(document, *keys)
    return found if isinstance(found, int) else 0


def object_at(document: object, *keys: str) -> dict[str, Any]:
    found = value_at(document, *keys)
    return found if isinstance(found, dict) else {}


def list_at(document: object, *keys: str) -> list[Any]:
    found = value_at(document, *keys)
    return found if isinstance(found, list) else []


def value_at(document: object, *keys: str) -> object:
    for key in keys:
        document = document.get(key) if isinstance(document, dict) else None
    return document
