"""Making a delivery that is within both the budget and what the host can carry."""

from __future__ import annotations

from context_refresh.model import Record
from context_refresh.selection import render
from context_refresh.selection.fit import fit

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Sequence

    from context_refresh.config.settings import Settings
    from context_refresh.model import Item, Traits
    from context_refresh.selection.fit import Piece


class Order(Record):
    """What to deliver."""

    title: str
    intro: str
    number: int
    items: Sequence[Item]
    removed: Sequence[str] = ()
    in_full: Collection[str] = ()


def largest_budget(traits: Traits) -> int:
    """Return the tokens of rules that the host can carry, leaving room for the wrapper."""
    return traits.parts * traits.part_size * 92 // 400


def pack(order: Order, settings: Settings, traits: Traits) -> tuple[list[Piece], list[str]]:
    """Return what went in, and the parts."""
    budget = min(settings.budget, largest_budget(traits))
    users_budget = min(settings.user_budget, largest_budget(traits))
    pieces = fit(order.items, budget, users_budget, order.in_full)
    terse = 0
    while True:
        blocks = render.blocks_of(pieces, order.removed, terse)
        splitter = render.Splitter(traits.part_size, traits.counts_bytes)
        parts = splitter.split(order.title, order.intro, blocks, order.number)
        has_text = budget > 0 or users_budget > 0
        if len(parts) <= traits.parts or (terse == 2 and not has_text):
            return pieces, parts[: traits.parts]
        # The wrapper did not fit: many small files, or long lines that leave parts half empty.
        if terse == 0 or not has_text:
            terse += 1
            continue
        used = sum(piece.tokens for piece in pieces)
        excess = sum(map(len, parts[traits.parts :])) // 4
        lowered = max(0, used - max(min(excess, used // 2), used // 10, 50))
        budget, users_budget = min(budget - 1, lowered), min(users_budget - 1, lowered)
        pieces = fit(order.items, max(budget, 0), users_budget, order.in_full)
