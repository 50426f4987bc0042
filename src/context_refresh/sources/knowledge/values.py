"""Reading YAML that people wrote, where any value may have any shape."""

from __future__ import annotations

from typing import Any

from context_refresh.disk.reader import Reader, UnreadableError

_MOST_VALUES = 5000
_LONGEST = 65_536  # characters; parsing is slow, and a hook waits for it


def read_mapping(reader: Reader, path: str, trusted: bool = False) -> dict[str, Any]:
    """Return a YAML file's keys and values, or raise UnreadableError."""
    from context_refresh.parsers.yaml_subset import YamlError, loads

    written = reader.text(path, trusted)
    if len(written) > _LONGEST:
        raise UnreadableError(f"over {_LONGEST:,} characters long", "shorten it, or split it")
    try:
        document = loads(written, text_keys=True)
    except YamlError as error:
        raise UnreadableError(f"not valid YAML ({error})", "correct it there") from None
    if document is not None and not isinstance(document, dict):
        raise UnreadableError("not a set of `key: value` lines", "give it the documented keys")
    return mapping(document)


def mapping(value: object) -> dict[str, Any]:
    """Return a mapping whose keys match whatever their letter case, `-` or `_`."""
    if not isinstance(value, dict):
        return {}
    return {str(key).lower().replace("-", "_"): inner for key, inner in value.items()}


def text(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    return str(value).strip() if isinstance(value, (str, int, float)) else ""


def entries(value: object) -> list[Any]:
    """Return a list's entries; a lone value is a list of one."""
    return value if isinstance(value, list) else [] if value is None else [value]


def texts(value: object) -> list[str]:
    return [found for entry in entries(value) if (found := text(entry))]


def phrases(value: object) -> list[str]:
    """Return a list of texts, or the parts of one text between its commas."""
    return texts(value.split(",") if isinstance(value, str) else value)


def flag(value: object) -> bool | None:
    return {"true": True, "yes": True, "false": False, "no": False}.get(text(value).lower())


def number(value: object) -> int | None:
    digits = text(value)
    return int(digits) if digits.removeprefix("-").isdecimal() and len(digits) < 10 else None


def relative_path(value: object) -> str:
    return text(value).replace("\\", "/").replace("\0", "").removeprefix("./")


def flatten(document: dict[str, Any]) -> dict[str, str]:
    """Return each value under its dotted key; a list's entries are joined by line ends."""
    flat: dict[str, str] = {}
    waiting = list(document.items())
    while waiting and len(flat) < _MOST_VALUES:
        key, value = waiting.pop()
        waiting += [(f"{key}.{name}", inner) for name, inner in mapping(value).items()]
        flat[key] = "\n".join(texts(value))
    return flat
