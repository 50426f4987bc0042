"""A rule file's lines, with its headings and its code, be it Markdown, YAML-like or plain."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from context_refresh.parsers.frontmatter import split_key
from context_refresh.text.markdown import Kind, blocks, headings

DECORATION = "-=*_#|:> "  # a line of these alone says nothing
_LONGEST_LINE = 2000  # characters; a longer one is taken a sentence at a time
_SENTENCE = r"(?s)(.{1,600}?(?:[.!?] |[。！？\n]))|(.{1,600})"


class Layout:
    def __init__(self, text: str) -> None:
        self._written: list[str] = []  # each with its line end, if it has one
        self.fragments: set[int] = set()  # rows that are less than a sentence
        for line in text.split("\n"):
            if len(line) <= _LONGEST_LINE:
                self._written.append(f"{line}\n")
                continue
            lacks_start = False
            for ended, cut in re.findall(_SENTENCE, f"{line}\n"):
                if cut or lacks_start or ended.rstrip()[-1:] not in ".!?。！？":
                    self.fragments.add(len(self._written))
                self._written.append(ended or cut)
                lacks_start = bool(cut)
        self.lines = [line.rstrip("\n") for line in self._written]
        # Indented lines are not set apart: the text may be YAML.
        self.code = {it.rows.start: it for it in blocks(self.lines) if it.kind is Kind.FENCED}
        self.titles = {rows.start: (rows, level, title) for rows, level, title in self._titles()}

    def text_of(self, rows: Iterable[int]) -> str:
        """Return these rows in their order, word for word."""
        kept = set(rows)
        return "".join(
            self._written[row] if row + 1 in kept else f"{self.lines[row]}\n"
            for row in sorted(kept)
        ).strip("\n")

    def _titles(self) -> list[tuple[range, int, str]]:
        """Return the top-level keys, if most lines there are; or else the headings."""
        lines, outer = self.lines, list(self._outer_rows())
        keys = [(row, 3, key) for row in outer if (key := _key_of(lines[row]))]
        is_markdown = any(not indent_of(lines[row]) for row in self.code)
        if len(keys) * 3 <= len(outer) * 2 or is_markdown:
            return headings(lines)
        comments = {row: it.strip(DECORATION) for row, it in enumerate(lines) if it[:1] == "#"}
        groups = [(row, 2, it) for row, it in comments.items() if it and lines[row][:3] == "## "]
        first = min([*groups, *keys])[0]
        title = [(row, 1, it) for row, it in comments.items() if it and row < first][:1]
        return [(range(row, row + 1), level, it) for row, level, it in title + groups + keys]

    def _outer_rows(self) -> Iterator[int]:
        """Yield the rows at the margin, but for comments, code and the list under a bare key."""
        fenced = {row for fence in self.code.values() for row in fence.rows}
        is_under_key = False
        for row, line in enumerate(self.lines):
            if line[:1] in " \t#" or row in fenced or not line.strip(DECORATION):
                continue
            if line[0] != "-":
                is_under_key = line.rstrip().endswith(":")
            if line[0] != "-" or not is_under_key:
                yield row


def _key_of(line: str) -> str:
    return "" if line.startswith("-") else split_key(line)[0]


@lru_cache(maxsize=64)
def layout_of(text: str) -> Layout:
    return Layout(text)


def indent_of(line: str) -> int:
    return len(line) - len(line.lstrip())
