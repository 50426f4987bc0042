"""The structure of a Markdown text: its code, comments and headings."""

from __future__ import annotations

import re
from collections.abc import Iterator
from enum import Enum
from typing import NamedTuple

from context_refresh.parsers import frontmatter

FENCES = ("```", "~~~")

_CODE_INDENT = 4
_MAX_NESTING = 20  # keeps the work for a line bounded
_QUOTE = 0  # among the containers, where a list item is the indent of its content
_CONTAINER = re.compile(r" {0,3}(?:(>) ?|(?:[-*+]|[0-9]{1,9}[.)])(?: {1,4}(?! )| |$))")


class Kind(Enum):
    FENCED = "fenced"
    INDENTED = "indented"
    COMMENT = "comment"


class Block(NamedTuple):
    kind: Kind
    rows: range
    is_closed: bool = True


class Section:
    """A heading and what stands under it; `text[start:end]` has its subsections too."""

    __slots__ = ("end", "level", "start", "title", "trail")

    def __init__(self, level: int, title: str, trail: list[str], start: int, end: int) -> None:
        self.level = level
        self.title = title
        self.trail = trail
        self.start = start
        self.end = end


def sections(text: str) -> list[Section]:
    """Return the sections in the order of their headings."""
    lines = text.split("\n")
    offsets = [0]
    for line in lines:
        offsets.append(offsets[-1] + len(line) + 1)
    found = []
    unclosed: list[Section] = []
    for rows, level, title in headings(lines):
        start = offsets[rows.start]
        while unclosed and unclosed[-1].level >= level:
            unclosed.pop().end = start
        trail = [*(section.title for section in unclosed), title]
        found.append(Section(level, title, trail, start, len(text)))
        unclosed.append(found[-1])
    return found


def headings(lines: list[str]) -> list[tuple[range, int, str]]:
    """Return the rows, level and title of each heading outside code and frontmatter."""
    code = _code_rows(lines)
    found = []
    start = paragraph = _first_body_row(lines)
    for row in range(start, len(lines)):
        line = lines[row].strip()
        indented = lines[row].startswith(("    ", "\t"))
        level = len(line) - len(line.lstrip("#"))
        if not line or row in code or (indented and row == paragraph):
            paragraph = row + 1
        elif indented:
            continue
        elif 1 <= level <= 6 and line[level : level + 1] in " \t":
            found.append((range(row, row + 1), level, _without_closing_hashes(line[level:])))
            paragraph = row + 1
        elif not line.strip("=") or not line.strip("-"):
            above = [text.strip() for text in lines[paragraph:row]]
            if above and not any(map(opens_block, above)):
                found.append((range(paragraph, row + 1), 1 + (line[0] == "-"), " ".join(above)))
            paragraph = row + 1
    return found


def prose(text: str) -> list[str]:
    """Return the lines outside code blocks."""
    lines = text.split("\n")
    code = _code_rows(lines)
    return [line for row, line in enumerate(lines) if row not in code]


def without_code_spans(line: str) -> str:
    """Return the line with a space in place of each `span`."""
    pieces = re.split("(`+)", line)
    last = {piece: index for index, piece in enumerate(pieces)}
    kept, index = [], 0
    while index < len(pieces):
        piece = pieces[index]
        if piece.startswith("`") and last[piece] > index:
            index, piece = pieces.index(piece, index + 1), " "
        kept.append(piece)
        index += 1
    return "".join(kept)


def blocks(lines: list[str]) -> Iterator[Block]:
    """Yield the code blocks and the HTML comments that start a line, in their order.

    This follows CommonMark, except that other HTML is a paragraph, since rule files wrap Markdown
    in tags, and that a fence may be indented by any amount, as it is in YAML.
    """
    last_comment_end = max((row for row, line in enumerate(lines) if "-->" in line), default=-1)
    containers: list[int] = []
    in_paragraph = False
    row = 0
    while row < len(lines):
        line, depth = _inside(containers, lines[row])
        line, opened = _open_containers(line, _MAX_NESTING - depth)
        content = line.lstrip(" ")
        is_indented = len(line) - len(content) >= _CODE_INDENT
        around = containers[:depth] + opened
        block = None
        if fence := _opening_fence(content):
            block = _fenced(lines, row, around + [_CODE_INDENT] * is_indented, fence, line)
        elif is_indented and (opened or not in_paragraph):
            block = _indented(lines, row, [*around, _CODE_INDENT])
        elif not is_indented and content.startswith("<!--") and row <= last_comment_end:
            block = _comment(lines, row, around)
        is_text = bool(content) and not block and (is_indented or not _stands_alone(content))
        if opened or not (in_paragraph and is_text):  # a paragraph may go on without its indent
            containers = around
        in_paragraph = is_text
        if block:
            yield block
        row = block.rows.stop if block else row + 1


def _code_rows(lines: list[str]) -> set[int]:
    return {row for block in blocks(lines) if block.kind is not Kind.COMMENT for row in block.rows}


def _inside(containers: list[int], line: str) -> tuple[str, int]:
    """Return the line less the marks of the containers that it goes on with, and their number."""
    line = line.rstrip().expandtabs(_CODE_INDENT)
    for depth, indent in enumerate(containers):
        if indent == _QUOTE:
            before, mark, after = line.partition(">")
            if not mark or len(before) >= _CODE_INDENT or before.strip():
                return line, depth
            line = after.removeprefix(" ")
        elif line[:indent].strip():
            return line, depth
        else:
            line = line[indent:]
    return line, len(containers)


def _open_containers(line: str, room: int) -> tuple[str, list[int]]:
    """Return the line less the quotations and list items that it opens, and those."""
    opened: list[int] = []
    while len(opened) < room and (mark := _CONTAINER.match(line)) and not _is_rule(line):
        opened.append(_QUOTE if mark[1] else mark.end() + (mark.end() == len(line)))
        line = line[mark.end() :]
    return line, opened


def _rest_of(containers: list[int], lines: list[str], start: int) -> Iterator[tuple[int, str]]:
    """Yield the rows after `start` that are inside all the containers, with their text."""
    for row in range(start + 1, len(lines)):
        line, depth = _inside(containers, lines[row])
        if depth < len(containers):
            return
        yield row, line


def _opening_fence(content: str) -> str:
    if not content.startswith(FENCES):
        return ""
    info = content.lstrip(content[0])
    return "" if content[0] == "`" and "`" in info else content[: len(content) - len(info)]


def _fenced(lines: list[str], start: int, containers: list[int], fence: str, opener: str) -> Block:
    too_deep = " " * max(_CODE_INDENT, opener.index(fence) - _CODE_INDENT + 1)
    row = start
    for row, line in _rest_of(containers, lines, start):
        content = line.lstrip(" ")
        is_closer = content.startswith(fence) and not content.strip(fence[0])
        if is_closer and not line.startswith(too_deep):
            return Block(Kind.FENCED, range(start, row + 1))
    return Block(Kind.FENCED, range(start, row + 1), is_closed=False)


def _indented(lines: list[str], start: int, containers: list[int]) -> Block:
    last = start
    for row, line in _rest_of(containers, lines, start):
        if _opening_fence(line.lstrip(" ")):
            break
        last = row if line else last
    return Block(Kind.INDENTED, range(start, last + 1))


def _comment(lines: list[str], start: int, containers: list[int]) -> Block:
    row, rest = start, _rest_of(containers, lines, start)
    while "-->" not in lines[row] and (following := next(rest, None)):
        row = following[0]
    return Block(Kind.COMMENT, range(start, row + 1), "-->" in lines[row])


def _is_rule(line: str) -> bool:
    marks = line.replace(" ", "")
    return len(marks) >= 3 and marks[0] in "-*_" and not marks.strip(marks[0])


def _stands_alone(content: str) -> bool:
    """Say whether a line is a heading, an underline or a rule, which the next can't continue."""
    title = content.lstrip("#")
    is_heading = 1 <= len(content) - len(title) <= 6 and title[:1] in ("", " ")
    return is_heading or content == "--" or not content.strip("=") or _is_rule(content)


def opens_block(line: str) -> bool:
    """Say whether a stripped line is a list entry, a quotation, a table row or HTML."""
    marker = line.partition(" ")[0]
    numbered = marker[:-1].isdigit() and marker[-1] in ".)"
    return numbered or marker in ("-", "*", "+", "***", "___") or line.startswith((">", "|", "<"))


def _first_body_row(lines: list[str]) -> int:
    try:
        block, body = frontmatter.split("\n".join(lines))
    except frontmatter.HeaderError:
        return 0
    return 0 if block is None else len(lines) - body.count("\n") - bool(body)


def _without_closing_hashes(title: str) -> str:
    bare = title.rstrip("#")
    return (bare if bare.endswith((" ", "\t")) else title).strip()
