"""Dividing a rule file into the statements that an excerpt keeps or leaves out whole."""

import re
from collections.abc import Collection, Iterable, Iterator
from functools import cache, cached_property
from typing import Optional

from context_refresh.parsers.frontmatter import split_key
from context_refresh.text.layout import DECORATION, Layout, indent_of, layout_of
from context_refresh.text.markdown import opens_block
from context_refresh.text.strings import tokens_in, weight_of

LEVELS = 7
# At one indent, each of these stands under the kinds before it. A table's header ranks as an entry.
_LABEL, _PARAGRAPH, _ENTRY, _ROW, _KINDS = range(5)
_BOLD_LINE = r"(\*\*[^*]+\*\*|__[^_]+__)(?<![.!。]..)[:：]?"  # a sentence is no label
_LONGEST_COMMAND = 8  # lines
_MOST_WRAPPED = 280  # tokens; with its headings, a statement must fit in what a moment sends
_MOST_COMPANIONS = 4
_EXCEPTION = r"(?i)\W*((except(ions?|o)?|unless|however|but|otherwise|sauf)\b|例外|ただし|但)"


class Statement:
    """A heading, a sentence, a list's entry or a block of code."""

    def __init__(self, layout: Layout, rows: range, rank: int, parent: Optional["Statement"]):
        self.layout = layout
        self.rows = rows
        self.rank = rank  # a heading's is its level less LEVELS; another's grows with its indent
        self.parent = parent  # it makes no sense without that
        self.companions: list[Statement] = []  # its command, or its exceptions
        self.is_code = rows.start in layout.code
        self.entries: list[Statement] = []  # the prose directly under it
        self.text = "\n".join(layout.lines[rows.start : rows.stop])

    @cached_property
    def tokens(self) -> float:
        """Not rounded up, which over a hundred lines would waste fifty."""
        return weight_of(self.text + "\n") / 4

    @property
    def is_heading(self) -> bool:
        return self.rank < 0

    @property
    def is_title(self) -> bool:
        """A YAML key is a heading too, but may have a value."""
        return self.is_heading and (len(self.rows) > 1 or self.text.lstrip().startswith("#"))

    @property
    def stands_alone(self) -> bool:
        is_label = self.introduces or (self.is_bold and bool(self.entries))
        says_little = is_label and not self.companions and len(self.text.split()) < 5
        is_lead = bool(self.entries) and (self.introduces or self.names_columns)
        return not (self.is_title or says_little or is_lead)

    @property
    def names_columns(self) -> bool:
        return self.rank % _KINDS == _ENTRY and self.text.lstrip().startswith("|")

    @property
    def is_bold(self) -> bool:
        return self.rank >= 0 and self.rank % _KINDS == _LABEL

    @property
    def is_plain(self) -> bool:
        """A paragraph may qualify the list under it, but does not say what kind of list it is."""
        return self.rank >= 0 and self.rank % _KINDS == _PARAGRAPH and not self.introduces

    @property
    def introduces(self) -> bool:
        return self.text.rstrip("*_ |>-").endswith((":", "："))

    def ancestors(self) -> Iterator["Statement"]:
        link = self.parent
        while link:
            yield link
            link = link.parent


class Selection:
    """Statements that are kept, of one text or several."""

    def __init__(self) -> None:
        self.kept: set[Statement] = set()
        self.tokens = 0.0
        self._begun: set[Layout] = set()

    def add(self, statements: Iterable[Statement], limit: float, each_text: int = 0) -> bool:
        """Keep each that fits, with all that goes with it; say whether any did."""
        before = self.tokens
        for statement in statements:
            if statement in self.kept or self.tokens + statement.tokens > limit:
                continue
            chain = [statement, *statement.ancestors()]
            group = {*chain, *(it for link in chain for it in link.companions)}
            if self.tokens + self.cost_of(group, each_text) <= limit:
                self.keep(group, each_text)
        return self.tokens > before

    def cost_of(self, group: Collection[Statement], each_text: int) -> float:
        new_texts = {it.layout for it in group} - self._begun
        return sum(it.tokens for it in group if it not in self.kept) + each_text * len(new_texts)

    def keep(self, group: Collection[Statement], each_text: int) -> None:
        self.tokens += self.cost_of(group, each_text)
        self.kept.update(group)
        self._begun.update(it.layout for it in group)

    def of(self, text: str) -> list[Statement]:
        return [it for it in statements_of(text) if it in self.kept] if self.kept else []

    def text_of(self, text: str) -> str:
        own = self.of(text)
        return own[0].layout.text_of(row for it in own for row in it.rows) if own else ""


@cache  # a selection knows them by identity
def statements_of(text: str) -> list[Statement]:
    layout, found = layout_of(text), list[Statement]()
    open_ones: list[Statement] = []
    row, rule = 0, None
    while row < len(layout.lines):
        rows, rank = _next(layout, row)
        row = rows.stop
        if rank is None:
            continue
        while open_ones and open_ones[-1].rank >= rank:
            open_ones.pop()
        statement = Statement(layout, rows, rank, open_ones[-1] if open_ones else None)
        if statement.parent and not statement.is_code:
            statement.parent.entries.append(statement)
        if rule and len(rule.companions) < _MOST_COMPANIONS and _goes_with(rule, statement):
            statement.parent = rule
            rule.companions.append(statement)
        elif not statement.is_code:
            rule = None if statement.is_heading else statement
        if not statement.is_code:
            open_ones.append(statement)
        found.append(statement)
    return found


def _goes_with(rule: Statement, statement: Statement) -> bool:
    if not statement.is_code:
        return not statement.is_heading and bool(re.match(_EXCEPTION, statement.text))
    is_next = statement.rows.start - rule.rows.stop <= 1
    return is_next and rule.introduces and len(statement.rows) <= _LONGEST_COMMAND


def _next(layout: Layout, row: int) -> tuple[range, Optional[int]]:
    """Return the rows of what starts here, and its rank if it is a statement."""
    line = layout.lines[row]
    if block := layout.code.get(row):
        is_example = block.is_closed and len(block.rows) > 2
        return block.rows, _KINDS * indent_of(line) + _ENTRY if is_example else None
    if row in layout.titles and row not in layout.fragments:
        rows, level, _ = layout.titles[row]
        return rows, level - LEVELS
    if row in layout.fragments or not line.strip().strip(DECORATION):
        return range(row, row + 1), None
    return _wrapped(layout, row), _KINDS * indent_of(line) + _kind(layout, row)


def _kind(layout: Layout, row: int) -> int:
    line, below = layout.lines[row].strip(), "".join(layout.lines[row + 1 : row + 2])
    if line.startswith("|"):
        return _ENTRY if "|" in below and not below.strip(DECORATION) else _ROW
    if opens_block(line):
        return _ENTRY
    return _LABEL if re.fullmatch(_BOLD_LINE, line) else _PARAGRAPH


def _wrapped(layout: Layout, start: int) -> range:
    """Return a line's row, with those onto which its sentence is wrapped."""
    lines, end = layout.lines, start + 1
    weight = weight_of(lines[start])
    while end < len(lines) and end not in layout.titles:
        above, line = lines[end - 1].rstrip(), lines[end].lstrip()
        weight += 1 + weight_of(lines[end])
        if (
            tokens_in(weight) > _MOST_WRAPPED
            or len(above) < 60
            or above[-1] in ".!?:。"
            or end in layout.code
            or end in layout.fragments
        ):
            break
        if not line or opens_block(line) or split_key(line)[0] or line.startswith("**"):
            break
        if len(above) > 130 and not line[:1].islower():  # no one wraps so late
            break
        end += 1
    return range(start, end)
