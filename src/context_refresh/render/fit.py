"""Fitting items to the budget: whole where they can be, then as outlines, then as names."""

from __future__ import annotations

from collections.abc import Collection, Sequence

from context_refresh.model import Activation, Form, Item, Priority
from context_refresh.text.strings import count_tokens

SMALLEST_OUTLINE = 60
LONG_FILE_OUTLINE = 800


class Piece:
    """An item, and how much of it goes out."""

    def __init__(self, item: Item, form: Form, tokens: int, text: str = "") -> None:
        self.item = item
        self.form = form
        self.tokens = tokens
        self.text = text
        self.shrunk = False  # by the budget


def fit(
    items: Sequence[Item], budget: int, users_budget: int, in_full: Collection[str] = ()
) -> list[Piece]:
    """Return a piece for each item, in order. Those named in `in_full` were asked for whole."""
    pieces = [_natural(item, item.name in in_full) for item in items]
    rules = [piece for piece in pieces if not piece.item.beside_budget]
    spared: list[Piece] = []
    if users_budget > budget:  # a repository's lower budget must not squeeze the user's own rules
        spared = [piece for piece in rules if piece.item.users_own]
        _shrink(spared, users_budget)
    room = max(0, budget - sum(piece.tokens for piece in spared))
    _shrink([piece for piece in rules if not (spared and piece.item.users_own)], room)
    for piece in pieces:
        if piece.form is Form.OUTLINE:
            from context_refresh.text.outline import outline

            piece.text = outline(piece.item.text, piece.tokens)
            piece.tokens = count_tokens(piece.text)
            piece.form = Form.OUTLINE if piece.text.strip() else Form.NAME
    return pieces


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
    """Serve each priority in turn; within one, keep as many whole as leaves the rest an outline."""
    for rank in reversed(Priority):
        group = [
            piece for piece in pieces if rank_of(piece) == rank and piece.form is not Form.NAME
        ]
        group.sort(key=lambda piece: piece.tokens)
        least = [min(piece.tokens, SMALLEST_OUTLINE) for piece in group]
        reserved = sum(least)
        for position, piece in enumerate(group):
            reserved -= least[position]
            is_tiny = piece.tokens <= SMALLEST_OUTLINE
            if piece.tokens > budget - (0 if is_tiny else reserved):
                piece.shrunk = True
                share = max(budget // (len(group) - position), SMALLEST_OUTLINE)
                piece.form = Form.OUTLINE if share <= budget else Form.NAME
                piece.text, piece.tokens = "", min(share, piece.tokens) if share <= budget else 0
            budget -= piece.tokens
