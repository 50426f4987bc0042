"""Shrinks Markdown, YAML-like or plain text to the lines that say the most."""

from __future__ import annotations

from context_refresh.parsers.frontmatter import split_key
from context_refresh.text.markdown import Block, Kind, blocks, headings, opens_block
from context_refresh.text.strings import count_tokens

_KEY_WORDS = frozenset(
    "must mustn't never always don't cannot required requires shall forbidden prohibited "  # noqa: SIM905
    "mandatory avoid important critical warning".split()
)
_KEY_PHRASES = ("do not ", "should not ", "必须", "必須", "禁止", "不要", "不得", "必ず", "❌")
_PUNCTUATION_TO_SPACES = str.maketrans('*_-`"()[]{}:;,.!?/|’', " " * 19 + "'")
_MAX_LINES = 30_000  # later lines are never kept
_TITLE_RANKS = 7
_RULES = "-=*_#|: "  # a line of these alone says nothing
_MAX_EXAMPLE_LINES = 20
_MAX_WRAPPED_LINES = 5


class _Piece:
    """Lines that are kept or left out together, and the piece that they make no sense without."""

    __slots__ = ("is_key", "kept", "parent", "rows", "tokens")

    def __init__(self, rows: range, parent: _Piece | None) -> None:
        self.rows = rows
        self.parent = parent
        self.tokens = 0
        self.is_key = self.kept = False


def outline(text: str, max_tokens: int) -> str:
    """Return whole lines of the text, in their order, within `max_tokens`."""
    if count_tokens(text) <= max_tokens:
        return text
    document = _Document(text.split("\n", _MAX_LINES)[:_MAX_LINES])
    structure = [piece for level in document.levels for piece in _spread(level)]
    statements = _in_turns([[p for p in body if p.is_key] for body in document.bodies])
    # Each kind first gets a share, so that a wealth of headings leaves room for the others.
    document.keep(structure, max_tokens * 6 // 10)
    document.keep(statements, max_tokens * 17 // 20)
    for example in document.examples:
        if example.tokens <= max_tokens // 3 and document.keep([example], max_tokens):
            break
    document.keep(structure + statements + _in_turns(document.bodies), max_tokens)
    return document.kept_text()


class _Document:
    __slots__ = ("bodies", "examples", "levels", "lines", "rows", "tokens")

    def __init__(self, lines: list[str]) -> None:
        self.lines = lines
        self.levels: list[list[_Piece]] = [[] for _ in range(_TITLE_RANKS)]  # of structure
        self.bodies: list[list[_Piece]] = [[]]  # the other pieces, by section
        self.examples: list[_Piece] = []
        self.rows: list[int] = []
        self.tokens = 0
        self._divide()

    def keep(self, pieces: list[_Piece], limit: int) -> bool:
        """Keep each piece that fits, with its ancestors; say whether any did."""
        before = self.tokens
        for piece in pieces:
            chain, tokens = [], self.tokens
            link: _Piece | None = piece
            while link and not link.kept and tokens <= limit:
                chain.append(link)
                tokens += link.tokens
                link = link.parent
            if tokens <= limit:
                self.tokens = tokens
                for link in chain:
                    link.kept = True
                    self.rows.extend(link.rows)
        return self.tokens > before

    def kept_text(self) -> str:
        return "\n".join(self.lines[row] for row in sorted(self.rows))

    def _divide(self) -> None:
        lines = self.lines
        # Indented lines are not set apart: the text may be YAML.
        code = {block.rows.start: block for block in blocks(lines) if block.kind is Kind.FENCED}
        titles = {rows.start: (rows, level) for rows, level in _structure(lines, code)}
        # Headings rank by level, below zero; other lines by their indent.
        ancestors: list[tuple[int, _Piece]] = []
        row = 0
        while row < len(lines):
            content = lines[row].strip()
            if row in code:
                rows = code[row].rows
                if code[row].is_closed and 2 < len(rows) <= _MAX_EXAMPLE_LINES:
                    self.examples.append(self._piece(rows, 2 * _indent(lines[row]) + 1, ancestors))
            elif row in titles:
                rows, level = titles[row]
                self.levels[level].append(self._piece(rows, level - _TITLE_RANKS, ancestors))
                self.bodies.append([])
            elif content.strip(_RULES):
                rows = self._sentence(row, titles)
                rank = 2 * _indent(lines[row]) + opens_block(content)
                self.bodies[-1].append(self._piece(rows, rank, ancestors))
            else:
                rows = range(row, row + 1)
                if not titles:  # paragraphs are the sections of plain text
                    self.bodies.append([])
            row = rows.stop

    def _piece(self, rows: range, rank: int, ancestors: list[tuple[int, _Piece]]) -> _Piece:
        while ancestors and ancestors[-1][0] >= rank:
            ancestors.pop()
        piece = _Piece(rows, ancestors[-1][1] if ancestors else None)
        text = "\n".join(self.lines[rows.start : rows.stop])
        piece.tokens = count_tokens(text + "\n")
        # The entries under `Never:` are key statements, though none has the word.
        piece.is_key = _is_key_statement(text) or bool(piece.parent and piece.parent.is_key)
        if rank == -_TITLE_RANKS + 1 and not text.rstrip().endswith(":"):
            piece.is_key = False  # "# Critical rules" does not single out any of them
        if rank < 0 or rank % 2 or text.rstrip("*_ |>-").endswith((":", "：")):
            ancestors.append((rank, piece))
        return piece

    def _sentence(self, start: int, titles: dict[int, tuple[range, int]]) -> range:
        """Return a line's row, with those onto which its sentence is wrapped."""
        lines, end = self.lines, start + 1
        while end < min(len(lines), start + _MAX_WRAPPED_LINES) and end not in titles:
            above, line = lines[end - 1].rstrip(), lines[end].lstrip()
            if len(above) < 60 or above[-1] in ".!?:" or not line[:1].islower():
                break
            if split_key(line)[0]:
                break
            end += 1
        return range(start, end)


def _structure(lines: list[str], code: dict[int, Block]) -> list[tuple[range, int]]:
    """Return the rows and level of the top-level keys, if most lines there are; or of headings."""
    fenced = {row for fence in code.values() for row in fence.rows}
    outer = [r for r, line in enumerate(lines) if line[:1] not in " \t#-" and r not in fenced]
    keys = [row for row in outer if split_key(lines[row])[0]]
    is_markdown = any(not _indent(lines[row]) for row in code)
    if len(keys) * 3 <= len(outer) * 2 or is_markdown:
        return [(rows, level) for rows, level, _ in headings(lines)]
    comments = [row for row in range(keys[0]) if lines[row].startswith("#")]
    title = [row for row in comments if lines[row].strip(_RULES)][:1]
    return [(range(row, row + 1), 1) for row in title + keys]


def _is_key_statement(text: str) -> bool:
    words = text.lower().translate(_PUNCTUATION_TO_SPACES) + " "
    return not _KEY_WORDS.isdisjoint(words.split()) or any(p in words for p in _KEY_PHRASES)


def _in_turns(groups: list[list[_Piece]]) -> list[_Piece]:
    """Return the first piece of every group, then every second piece, and so on."""
    turns: list[list[_Piece]] = [[] for _ in range(max(map(len, groups)))]
    for group in groups:
        for turn, piece in zip(turns, group):
            turn.append(piece)
    return [piece for turn in turns for piece in _spread(turn)]


def _spread(pieces: list[_Piece]) -> list[_Piece]:
    """Reorder the pieces so that any first few come from all over the text."""
    ordered = pieces[:1]
    for power in reversed(range(len(pieces).bit_length())):
        ordered += pieces[1 << power :: 2 << power]
    return ordered


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
