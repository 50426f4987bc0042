"""The host's own settings files. Their faults are its to report."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from context_refresh.config.load import parse
from context_refresh.disk import pathnames
from context_refresh.disk.reader import Reader, UnreadableError
from context_refresh.model import Traits
from context_refresh.parsers.fields import value_at


def values_of(key: str, traits: Traits, folders: Sequence[str], reader: Reader) -> Iterator[object]:
    """Yield what the key is set to, in the user's settings and then in those of these folders."""
    files = (pathnames.absolute(name, it) for name in traits.settings_files for it in folders)
    keys = key.split(".")
    for file in dict.fromkeys(files) if key else ():
        try:
            is_users, ending = file in traits.settings_files, file[file.rfind(".") :]
            text = reader.text(file, is_users, ending) if reader.exists(file) else ""
            if keys[-1] not in text:
                continue
            value = _in_toml(text, key) if ending == ".toml" else value_at(parse(text), *keys)
        except (UnreadableError, ValueError):
            continue
        if value is not None:
            yield value


def _in_toml(text: str, key: str) -> object:
    """Read a whole number or a list of plain strings, above the first table. 3.9 has no tomllib."""
    top = re.split(r"(?m)^[ \t]*\[", text, maxsplit=1)[0]
    found = re.search(rf"(?m)^[ \t]*{re.escape(key)}[ \t]*=[ \t]*(\d[\d_]{{0,20}}|\[)", top)
    if found is None:
        return None
    if found[1] != "[":
        return int(found[1])
    words = []
    for token in re.findall(r"""#.*|"[^"\n]*"|'[^'\n]*'|\]""", top[found.end() :][:10_000]):
        if token == "]":
            break
        words += [] if token.startswith("#") else [token[1:-1]]
    return words
