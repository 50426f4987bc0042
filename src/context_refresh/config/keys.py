"""A config key, and what a user may mean by the value that they give it."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

Kind = Literal["boolean", "integer", "number", "share", "minutes", "choice", "text", "list", "core"]

LARGEST = 1_000_000_000
_BOOLEANS = {
    **dict.fromkeys(("true", "yes", "on", "1"), True),
    **dict.fromkeys(("false", "no", "off", "0"), False),
}


class Key(NamedTuple):
    name: str
    field: str  # of Settings
    kind: Kind
    meaning: str
    least: int = 0
    choices: Sequence[str] = ()
    follows: str = ""  # the default in words, where another setting decides it

    @property
    def expects(self) -> str:
        return {
            "boolean": "true or false",
            "integer": f"a whole number of {self.least} or more",
            "number": "a number of 0 or more",
            "share": "a number from 0 to 1",
            "minutes": '"auto" or a number of 0 or more',
            "choice": "one of " + ", ".join(self.choices),
            "text": "a path",
            "list": "a list of strings",
            "core": "true, false or a list of file names",
        }[self.kind]

    def read(self, value: object) -> object:
        """Return what a user means by the value, such as 10 for "10"; ValueError if unclear."""
        word = str(value).strip().lower()
        if self.kind in ("boolean", "core") and word in _BOOLEANS:
            return _BOOLEANS[word]
        if self.kind == "choice" and (choice := self._choice_for(word)):
            return choice
        if self.kind == "text" and _is_text(value):
            return value
        if self.kind in ("list", "core"):
            return _read_list(value)
        if self.kind == "minutes" and word == "auto":
            return word
        if self.kind in ("integer", "number", "share", "minutes"):
            return self._read_number(word)
        raise ValueError(value)

    def _choice_for(self, word: str) -> str:
        wanted = "off" if word == "false" else plain(word)
        return next((choice for choice in self.choices if plain(choice) == wanted), "")

    def _read_number(self, word: str) -> float:
        number = float(word)
        if not self.least <= number <= (1 if self.kind == "share" else LARGEST):
            raise ValueError(word)
        if number.is_integer():
            return int(number)
        if self.kind == "integer":
            raise ValueError(word)
        return number


def _is_text(value: object) -> bool:
    return isinstance(value, str) and value.replace("\t", "").replace("\xa0", "").isprintable()


def _read_list(value: object) -> list[str]:
    entries = [value] if isinstance(value, str) else value
    if not isinstance(entries, list) or not all(map(_is_text, entries)):
        raise ValueError(value)
    return [entry.strip() for entry in entries if entry.strip()]


def plain(name: str) -> str:
    """Return the form in which keys are compared."""
    return name.strip().lower().replace("_", "").replace("-", "").replace(" ", "")
