"""Strict JSON through the C accelerator alone: importing `json` doubles a hook's cost."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class _Options:
    strict = False
    object_hook = object_pairs_hook = array_hook = None
    parse_float = parse_constant = float
    parse_int = int


def loads(data: bytes) -> Any:
    """Parse one JSON document; ValueError if it is not one."""
    text = data.decode("utf-8", "replace").strip("\ufeff \t\r\n")
    try:
        value, end = _scan(text, 0)
        if end == len(text):
            return value
    except Exception:  # the scanner is private, and what it raises varies with the Python
        pass
    import json

    try:
        return json.loads(text)
    except RecursionError:
        raise ValueError("nested too deeply") from None


def dumps(value: object) -> bytes:
    """Return compact ASCII JSON; a record is written as its fields."""
    try:
        quote = _json.encode_basestring_ascii
        write = _json.make_encoder(None, vars, quote, None, ":", ",", False, False, True)
        return "".join(write(value, 0)).encode()
    except (NameError, TypeError):
        import json

        return json.dumps(value, default=vars, separators=(",", ":")).encode()


def text_at(document: object, *keys: str) -> str:
    """Return the string under these keys, or "" if there is anything else."""
    found = value_at(document, *keys)
    return found if isinstance(found, str) else ""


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


try:
    _json = __import__("_json")
    _scan = _json.make_scanner(_Options)
except (ImportError, AttributeError, TypeError):  # both functions then fall back to `json`
    pass
