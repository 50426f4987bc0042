"""JSON as people write it in config files: with comments and trailing commas."""

from __future__ import annotations

MAX_DEPTH = 100

_MAX_DIGITS = 4300  # int() refuses more
_WORDS = {"true": True, "false": False, "null": None}
_ESCAPES = dict(zip('"\\/bfnrt', '"\\/\b\f\n\r\t'))
_HEX = "0123456789abcdefABCDEF"
_STRAYS = {
    "": "the text ends too early; a value, } or ] is missing",
    "'": "single quotes are not JSON; use double quotes",
    **dict.fromkeys("“”„‘’", 'curly quotes are not JSON; use straight ones (")'),
    **dict.fromkeys("\xa0\u3000\u200b\ufeff", "an invisible character stands here; delete it"),
    **dict.fromkeys("，：", "a full-width comma or colon is not JSON; use the ASCII one"),
}


class JsonError(ValueError):
    """Text that can't be read; the message has the place and the cause, and none of the text."""


def loads(text: str) -> object:
    """Return the value that the text holds."""
    reader = Reader(text)
    if not reader.peek():
        raise reader.error("there is no value; write {} for no settings")
    value = reader.value()
    if reader.peek():
        raise reader.unexpected("there is more text after the end; check that the braces pair up")
    return value


class Reader:
    """A position in a text, moved on by reading what stands there."""

    __slots__ = ("position", "text")

    def __init__(self, text: str, position: int = 0) -> None:
        self.text = text
        self.position = position

    def peek(self) -> str:
        """Move past spaces and comments, and return the next character, or "" at the end."""
        text, index = self.text, self.position
        while index < len(text):
            character = text[index]
            if character in " \n\t\r":
                index += 1
            elif character == "#" or (character == "/" and text.startswith("//", index)):
                index = text.find("\n", index) + 1 or len(text)
            elif character == "/" and text.startswith("/*", index):
                self.position = index
                index = text.find("*/", index + 2) + 2
                if index == 1:
                    raise self.error("a /* comment is never closed")
            else:
                self.position = index
                return character
        self.position = index
        return ""

    def value(self, depth: int = 0) -> object:
        character = self.peek()
        if character == '"':
            return self._string()
        if character not in ("{", "["):
            return self._word()
        if depth >= MAX_DEPTH:
            raise self.error(f"values are nested more than {MAX_DEPTH} deep")
        self.position += 1
        members: dict[str, object] = {}
        entries: list[object] = []
        closer = "}" if character == "{" else "]"
        while self.peek() != closer:
            if character == "{":
                key = self.key()
                members[key] = self.value(depth + 1)
            else:
                entries.append(self.value(depth + 1))
            following = self.peek()
            if following == ",":
                self.position += 1
            elif following != closer:
                missing = f"a {closer}" if following in "]}" else "a comma"
                raise self.unexpected(f"{missing} is missing before this")
        self.position += 1
        return members if character == "{" else entries

    def key(self) -> str:
        """Read a key and its colon."""
        character = self.peek()
        if character != '"':
            doubled = character == ","
            raise self.unexpected("a comma too many" if doubled else "a key needs double quotes")
        key = self._string()
        if self.peek() != ":":
            raise self.unexpected("a colon is missing after the key")
        self.position += 1
        return key

    def error(self, cause: str) -> JsonError:
        line = self.text.count("\n", 0, self.position) + 1
        column = self.position - self.text.rfind("\n", 0, self.position)
        return JsonError(f"line {line}, column {column}: {cause}")

    def unexpected(self, cause: str) -> JsonError:
        """Return an error with this cause, unless the next character shows a likelier one."""
        if self.text.startswith(("<<<<<<<", "=======", ">>>>>>>"), self.position):
            return self.error("a merge conflict is not resolved")
        return self.error(_STRAYS.get(self.text[self.position : self.position + 1], cause))

    def _string(self) -> str:
        text, start = self.text, self.position + 1
        pieces = []
        quote = -1
        while True:
            if quote < start:
                quote = text.find('"', start)
            backslash = text.find("\\", start, max(quote, start))
            piece = text[start : quote if backslash < 0 else backslash]
            if quote < 0 or "\n" in piece:
                raise self.error("a string is not closed on its line by a straight double quote")
            pieces.append(piece)
            if backslash < 0:
                self.position = quote + 1
                return "".join(pieces)
            character, start = self._escape(backslash)
            pieces.append(character)

    def _escape(self, index: int) -> tuple[str, int]:
        if self.text[index + 1] in _ESCAPES:
            return _ESCAPES[self.text[index + 1]], index + 2
        code = self._code_unit(index)
        if code < 0:
            self.position = index
            raise self.error("a backslash in a string must be doubled")
        if 0xD800 <= code < 0xDC00 and 0xDC00 <= (low := self._code_unit(index + 6)) < 0xE000:
            return chr(0x10000 + (code - 0xD800) * 0x400 + low - 0xDC00), index + 12
        return chr(code), index + 6

    def _code_unit(self, index: int) -> int:
        digits = self.text[index + 2 : index + 6]
        sound = self.text.startswith("\\u", index) and len(digits) == 4 and not digits.strip(_HEX)
        return int(digits, 16) if sound else -1

    def _word(self) -> object:
        text, end = self.text, self.position
        while end < len(text) and (text[end].isalnum() or text[end] in "+-."):
            end += 1
        word = text[self.position : end]
        if word in _WORDS:
            self.position = end
            return _WORDS[word]
        if _is_number(word):
            if len(word) > _MAX_DIGITS:
                raise self.error("a number is too long")
            self.position = end
            return int(word) if word.lstrip("-").isdigit() else float(word)
        if word.lower() in (*_WORDS, "none"):
            raise self.error("write true, false and null in just that way, in lower case")
        if not word:
            raise self.unexpected("a value is missing")
        raise self.error("this is not a JSON number, and text needs double quotes")


def _is_number(word: str) -> bool:
    mantissa, has_exponent, exponent = word.removeprefix("-").lower().partition("e")
    whole, has_fraction, fraction = mantissa.partition(".")
    return (
        word.isascii()
        and whole.isdigit()
        and (whole == "0" or whole[0] != "0")
        and (not has_fraction or fraction.isdigit())
        and (not has_exponent or exponent[exponent.startswith(("+", "-")) :].isdigit())
    )
