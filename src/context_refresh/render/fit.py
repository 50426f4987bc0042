"""Fitting items to the budget: whole where they can be, then as outlines, then as names."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence

from context_refresh.model import Activation, Extent, Form, Item, Priority
from context_refresh.render.excerpts import Excerpt
from context_refresh.text.outline import outline
from context_refresh.text.strings import count_tokens

SMALLEST_OUTLINE = 60
LONG_FILE_OUTLINE = 800
_MOST_CHARACTERS, _MOST_LINES = 1_000_000, 15_000  # that one delivery's outlines draw on


class Piece:
    """An item, and how much of it goes out."""

    def __init__(self, item: Item, form: Form, tokens: int, text: str = "") -> None:
        self.item = item
        self.form = form
        self.tokens = tokens
        self.text = text
        self.offered = text or item.text  # an outline is of this: of an edit, not its whole file
        self.shrunk = False  # by the budget
        self.extent = Extent.WHOLE  # of an excerpt, less


def fit(
    items: Sequence[Item],
    budget: int,
    users_budget: int,
    in_full: Collection[str],
    excerpts: Mapping[str, Excerpt],
) -> list[Piece]:
    """Return a piece for each item, in order. Those named in `in_full` were asked for whole."""
    pieces = [
        _in_part(item, excerpts[item.name])
        if item.name in excerpts
        else _natural(item, item.name in in_full)
        for item in items
    ]
    rules = [piece for piece in pieces if not piece.item.beside_budget]
    spared: list[Piece] = []
    if users_budget > budget:  # a repository's lower budget must not squeeze the user's own rules
        spared = [piece for piece in rules if piece.item.users_own]
        _shrink(spared, users_budget)
    room = max(0, budget - sum(piece.tokens for piece in spared))
    _shrink([piece for piece in rules if not (spared and piece.item.users_own)], room)
    outlined = [piece for piece in pieces if piece.form is Form.OUTLINE]
    share = _share_to_read([it.offered for it in pieces if it.item.file]) if outlined else 1.0
    for piece in outlined:
        start = piece.offered[: max(int(len(piece.offered) * share), 8 * piece.tokens)]
        start = start if start == piece.offered else start.rpartition("\n")[0] or start
        piece.text = outline(start, piece.tokens, headings_first=not piece.shrunk)
        piece.tokens = count_tokens(piece.text)
        piece.form = Form.OUTLINE if piece.text.strip() else Form.NAME
    return pieces


def _share_to_read(texts: Sequence[str]) -> float:
    """A hook has five seconds, so of very many long texts only the start of each is ranked."""
    characters, lines = sum(map(len, texts)), sum(text.count("\n") for text in texts)
    return min(1.0, _MOST_CHARACTERS / (characters + 1), _MOST_LINES / (lines + 1))


def _in_part(item: Item, excerpt: Excerpt) -> Piece:
    piece = Piece(
        item, Form.EXCERPT if excerpt.text else Form.NAME, count_tokens(excerpt.text), excerpt.text
    )
    piece.extent = excerpt.extent
    return piece


def _natural(item: Item, in_full: bool) -> Piece:
    if item.activation is Activation.DESCRIBED and not in_full:
        return Piece(item=item, form=Form.NAME, tokens=0)
    if item.outlined and not in_full:
        return Piece(item=item, form=Form.OUTLINE, tokens=LONG_FILE_OUTLINE)
    return Piece(item=item, form=Form.WHOLE, tokens=item.tokens, text=item.text)


def rank_of(piece: Piece) -> Priority:
    item = piece.item
    return Priority.HIGH if item.users_own and item.priority is Priority.NORMAL else item.priority


def _shrink(pieces: list[Piece], budget: int) -> None:
    """Serve each priority in turn, and within one the main files first."""
    for rank in reversed(Priority):
        group = [it for it in pieces if rank_of(it) == rank and it.form is not Form.NAME]
        minor = [it for it in group if _is_minor(it.item)]
        held_back = min(sum(min(it.tokens, SMALLEST_OUTLINE) for it in minor), budget // 10)
        budget = _share([it for it in group if not _is_minor(it.item)], budget - held_back)
        budget = _share(minor, budget + held_back)


def _is_minor(item: Item) -> bool:
    return item.is_imported or item.activation is Activation.CONDITIONAL


def _share(pieces: list[Piece], budget: int) -> int:
    """Keep as many whole as leaves the rest an outline, and return what is left of the budget."""
    pieces = sorted(pieces, key=lambda piece: piece.tokens)
    least = [min(piece.tokens, SMALLEST_OUTLINE) for piece in pieces]
    reserved = sum(least)
    for position, piece in enumerate(pieces):
        reserved -= least[position]
        is_tiny = piece.tokens <= SMALLEST_OUTLINE
        if piece.tokens > budget - (0 if is_tiny else reserved):
            piece.shrunk, piece.extent = True, Extent.WHOLE
            share = max(budget // (len(pieces) - position), SMALLEST_OUTLINE)
            piece.form = Form.OUTLINE if share <= budget else Form.NAME
            piece.text, piece.tokens = "", min(share, piece.tokens) if share <= budget else 0
        budget -= piece.tokens
    return budget
