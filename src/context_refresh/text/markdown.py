"""The headings and code fences of a Markdown text."""

from __future__ import annotations

from context_refresh.parsers import frontmatter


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
    code = {row for fence in fences(lines) for row in fence}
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


def fences(lines: list[str]) -> list[range]:
    """Return the rows of each fenced block; one that is never closed runs one past the last."""
    found = []
    start, opener, indent = 0, "", 0
    for row, line in enumerate(lines):
        if "```" not in line and "~~~" not in line:
            continue
        content = line.lstrip() if opener else line.lstrip(" \t-*+.)0123456789")
        if not content.startswith(("```", "~~~")):
            continue
        info = content.lstrip(content[0])
        run, column = content[: len(content) - len(info)], len(line) - len(content)
        if not opener:
            if run[0] == "~" or "`" not in info:
                start, opener, indent = row, run, column
        elif run.startswith(opener) and not info.strip() and column < indent + 4:
            found.append(range(start, row + 1))
            opener = ""
    return [*found, range(start, len(lines) + 1)] if opener else found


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
