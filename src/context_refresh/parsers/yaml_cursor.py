"""A position in a YAML text, and the scalars that can be read from there."""

from __future__ import annotations

from context_refresh.parsers.yaml_scalars import fold, unescape

_INDICATORS = ",[]{}#&*!|>'\"%@`"
_MARK_FLOW_STOPS = dict.fromkeys(map(ord, ",[]{}:#"), ",")


class YamlError(ValueError):
    """Text that can't be read; the message has the line and the cause."""


class Cursor:
    """Each method reads one thing, and leaves the cursor on the next token.

    `character` is that token's first, or "" at the end of the document; `fresh` says that it is
    the first token on its line.
    """

    __slots__ = ("character", "column", "fresh", "line", "lines", "marks", "row")

    def __init__(self, text: str) -> None:
        self.lines = text.split("\n")
        self.start_at(0)

    def error(self, cause: str, row: int | None = None) -> YamlError:
        return YamlError(
            f"line {min(self.row if row is None else row, len(self.lines) - 1) + 1}: {cause}"
        )

    def start_at(self, row: int) -> None:
        """Go to the first token in or after a row."""
        lines = self.lines
        self.fresh, self.marks = True, ""
        while row < len(lines):
            line = lines[row]
            content = line.lstrip(" \t")
            if content and content[0] != "#":
                self.row, self.line, self.column = row, line, len(line) - len(content)
                self.character = "" if content[0] in "-." and _is_marker(line) else content[0]
                return
            row += 1
        self.row, self.line, self.column, self.character = row, "", 0, ""

    def move_to(self, column: int) -> None:
        """Go to the first token at or after a column of this line."""
        line = self.line
        while column < len(line):
            character = line[column]
            if character == "#":
                break
            if character not in " \t":
                self.column, self.character, self.fresh = column, character, False
                return
            column += 1
        self.start_at(self.row + 1)

    def at(self, indicator: str) -> bool:
        """Say whether the token is this character, standing alone."""
        return self.character == indicator and self.line[self.column + 1 : self.column + 2] in " \t"

    def at_plain(self) -> bool:
        character = self.character
        return character not in _INDICATORS and not (character in "-?:" and self.at(character))

    def key_end(self) -> int:
        """Return the column of the colon if a one-line key starts here, or else -1."""
        line, start = self.line, self.column
        if self.character in "&!*\"'":
            start = self._skip_key_start()
        elif not (self.character.isalpha() or self.at_plain()):
            return -1
        if start < 0:
            return -1
        end = _block_plain_end(line, start)
        return end if line.startswith(":", end) else -1

    def name(self) -> str:
        """Read an anchor, an alias or a tag, with its sign."""
        end = _name_end(self.line, self.column)
        name = self.line[self.column : end]
        self.move_to(end)
        return name

    def plain(self, indent: int, in_flow: bool) -> str:
        """Read an unquoted scalar, which goes on over lines that are indented beyond `indent`."""
        pieces: list[str] = []
        while True:
            row, line = self.row, self.line
            end = self._flow_plain_end() if in_flow else _block_plain_end(line, self.column)
            if end == self.column:
                return "".join(pieces[:-1])
            pieces.append(line[self.column : end].rstrip(" \t"))
            self.move_to(end)
            if end < len(line) or not self.character or (self.column <= indent and not in_flow):
                return "".join(pieces)
            between = self.lines[row + 1 : self.row]
            if "#" in "".join(between):
                return "".join(pieces)
            pieces.append("\n" * len(between) or " ")

    def quoted(self) -> str:
        quote, first_row = self.character, self.row
        row, line, start = self.row, self.line, self.column + 1
        pieces = []
        while (end := _closing_quote(line, start, quote)) < 0:
            piece, joint = _trim_quoted_line(line[start:], quote)
            following = row + 1
            while following < len(self.lines) - 1 and not self.lines[following].strip(" \t"):
                following += 1
            if following == len(self.lines) or _is_marker(self.lines[following]):
                raise self.error("a quote is never closed", first_row)
            pieces.append(piece + ("\n" * (following - row - 1) or joint))
            row, line = following, self.lines[following]
            start = len(line) - len(line.lstrip(" \t"))
        text = "".join(pieces) + line[start:end]
        if row != first_row:
            self.row, self.line, self.marks = row, line, ""
        self.move_to(end + 1)
        if quote == "'":
            return text.replace("''", "'")
        try:
            return unescape(text) if "\\" in text else text
        except ValueError:
            raise self.error("a backslash in double quotes must be doubled", first_row) from None

    def block_scalar(self, parent: int) -> str:
        """Read a `|` or `>` scalar in a collection that is indented by `parent`."""
        header = self.line[self.column :].partition(" #")[0].rstrip(" \t")
        digit = header[1:].strip("+-")
        if len(digit) > 1 or digit not in "123456789" or len(header) - len(digit) > 2:
            raise self.error("text can't follow | or > on the same line; put the value in quotes")
        lines, row = self.lines, self.row + 1
        least = max(parent + 1, 1)
        indent = least + int(digit) - 1 if digit else max(least, self._first_indent(row))
        body = []
        while row < len(lines) and not lines[row][:indent].strip(" "):
            body.append(lines[row][indent:])
            row += 1
        breaks = len(body) - (row == len(lines))  # the text's last line has no line end
        while body and not body[-1]:
            body.pop()
        breaks -= max(len(body) - 1, 0)
        self.start_at(row)
        if "+" not in header:
            breaks = 0 if "-" in header or not body else min(breaks, 1)
        return ("\n".join(body) if header[0] == "|" else fold(body)) + "\n" * breaks

    def _first_indent(self, row: int) -> int:
        indent = 0
        for index in range(row, len(self.lines)):
            content = self.lines[index].lstrip(" ")
            indent = max(indent, len(self.lines[index]) - len(content))
            if content:
                break
        return indent

    def _skip_key_start(self) -> int:
        """Return the column after a key's anchor, tag and quoted text; -1 if it is no key."""
        line, index = self.line, self.column
        while line.startswith(("&", "!", "*"), index):
            index = _name_end(line, index)
            while line.startswith((" ", "\t"), index):
                index += 1
        if line.startswith(("'", '"'), index):
            end = _closing_quote(line, index + 1, line[index]) + 1
            return end if end and line[end:].lstrip(" \t").startswith(":") else -1
        return -1 if line[index : index + 1] in _INDICATORS else index

    def _flow_plain_end(self) -> int:
        line, index = self.line, self.column
        if not self.marks:  # one find() then reaches the next character that may end a scalar
            self.marks = line.translate(_MARK_FLOW_STOPS)
        while (index := self.marks.find(",", index)) >= 0:
            if line[index] == ":":
                if line[index + 1 : index + 2] in " \t,[]{}":
                    return index
            elif line[index] != "#" or line[index - 1] in " \t":
                return index
            index += 1
        return len(line)


def _is_marker(line: str) -> bool:
    return line.startswith(("---", "...")) and line[3:4] in " \t"


def _name_end(line: str, start: int) -> int:
    end = start + 1
    while end < len(line) and (line[end].isalnum() or line[end] in "-_!"):
        end += 1
    return end


def _block_plain_end(line: str, start: int) -> int:
    if "\t" in line:
        line = line.replace("\t", " ")
    end = line.find(": ", start)
    if end < 0:
        end = len(line) - (len(line) > start and line[-1] == ":")
    comment = line.find(" #", start, end)
    return end if comment < 0 else comment


def _closing_quote(line: str, start: int, quote: str) -> int:
    while (index := line.find(quote, start)) >= 0:
        if quote == "'" and line.startswith("''", index):
            start = index + 2
        elif quote == '"' and line[index - 1] == "\\" and _ends_in_escape(line[start:index]):
            start = index + 1
        else:
            break
    return index


def _ends_in_escape(text: str) -> bool:
    return (len(text) - len(text.rstrip("\\"))) % 2 == 1


def _trim_quoted_line(line: str, quote: str) -> tuple[str, str]:
    """Return a quoted line without its trailing space, and what joins it to the next."""
    trimmed = line.rstrip(" \t")
    if quote == "'" or not _ends_in_escape(trimmed):
        return trimmed, " "
    return (line[:-1], "") if trimmed == line else (line[: len(trimmed) + 1], " ")
