"""Making a delivery that is within both the budget and what the host can carry."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from context_refresh.config.settings import Settings
from context_refresh.model import Form, Item, Traits
from context_refresh.render import parts as render
from context_refresh.render.excerpts import Excerpt
from context_refresh.render.fit import Piece, fit, rank_of
from context_refresh.render.parts import Part

_WRAPPER = 700  # characters: the title, the mark and the introduction
_LABEL = 100  # beside an item's path, globs and description


class Order(NamedTuple):
    """What to deliver."""

    title: str
    intro: str
    number: int
    items: Sequence[Item]
    removed: Sequence[str] = ()
    in_full: Collection[str] = ()
    urgent: Collection[str] = ()  # due for a reason of their own, not as part of a full refresh
    excerpts: Mapping[str, Excerpt] = {}  # these stand for their items


def largest_budget(traits: Traits) -> int:
    """Return the tokens of rules that the host can carry, leaving room for the wrapper."""
    return traits.parts * traits.part_size * 92 // 400


def room_beside(items: Sequence[Item], settings: Settings, traits: Traits) -> int:
    """Return the tokens that the host could carry beside these items."""
    labels = len(items) * _LABEL // 8
    return max(0, largest_budget(traits) - _tokens_of(items, settings) - labels)


def _tokens_of(items: Sequence[Item], settings: Settings) -> int:
    rules = sum(item.tokens for item in items if not item.beside_budget)
    beside = sum(item.tokens for item in items if item.beside_budget)
    return min(rules, max(settings.budget, settings.user_budget)) + beside


def most_parts(items: Sequence[Item], settings: Settings, traits: Traits, spare: int) -> int:
    """Return how many parts any choice of these items, and `spare` more tokens, could need."""
    tokens = _tokens_of(items, settings) + spare
    labels = sum(len(f"{item.path}{item.paths}{item.description}") + _LABEL for item in items)
    size = 4 * tokens + labels + _WRAPPER
    if size <= traits.part_size:
        return 1
    # A line that does not fit goes to the next part, and leaves that much of this one empty.
    longest = max((len(line) for item in items for line in item.text.split("\n")), default=0)
    filled = max(traits.part_size - render.ROOM_FOR_HEADING - longest, traits.part_size // 2)
    return min(-(-size // filled), traits.parts)


def pack(order: Order, settings: Settings, traits: Traits) -> tuple[list[Piece], list[Part]]:
    """Return what went in, and the parts."""
    budget = min(settings.budget, largest_budget(traits))
    users_budget = min(settings.user_budget, largest_budget(traits))
    pieces = fit(order.items, budget, users_budget, order.in_full, order.excerpts)
    terse, named = 0, 0
    beside = sorted((i for i in order.items if i.beside_budget), key=lambda item: item.priority)
    while True:
        for piece in pieces:
            if piece.item in beside[:named]:
                piece.form, piece.tokens, piece.shrunk = Form.NAME, 0, True
        blocks = render.blocks_of(_as_sent(pieces, order, traits), order.removed, terse)
        splitter = render.Splitter(traits.part_size, traits.counts_bytes)
        parts = splitter.split(order.title, order.intro, blocks, order.number)
        has_text = budget > 0 or users_budget > 0
        if len(parts) <= traits.parts or (terse == 2 and not has_text):
            return pieces, parts[: traits.parts]
        # The wrapper did not fit: many small files, or long lines that leave parts half empty.
        if terse == 0 or not has_text:
            terse += 1
            continue
        if named < len(beside):  # they push no rule out
            named += 1 + named // 2
            continue
        used = sum(piece.tokens for piece in pieces)
        excess = sum(len(render.text_of(part)) for part in parts[traits.parts :]) // 4
        lowered = max(0, used - max(min(excess, used // 2), used // 10, 50))
        budget, users_budget = min(budget - 1, lowered), min(users_budget - 1, lowered)
        pieces = fit(order.items, max(budget, 0), users_budget, order.in_full, order.excerpts)


def _as_sent(pieces: list[Piece], order: Order, traits: Traits) -> list[Piece]:
    """Later parts may wait for later steps, so a long delivery opens with what matters most."""
    if traits.parts == 1 or 4 * sum(piece.tokens for piece in pieces) <= traits.part_size:
        return pieces
    return sorted(
        pieces, key=lambda p: (p.item.name not in order.urgent, -rank_of(p), p.item.tier.is_default)
    )
