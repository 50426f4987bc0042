"""Pins as items. They have a share of their own beside the rules, so they push none out."""

from collections.abc import Sequence

from context_refresh.config.settings import Settings
from context_refresh.model import Activation, Item, Priority, Problem
from context_refresh.sources.memory.nodes import Node
from context_refresh.sources.memory.tier import TIER
from context_refresh.text.strings import count_tokens, counted

_SHARE = 0.15  # of the budget
_LEAST = 400  # tokens, so that a small budget still leaves room for a long pin
_LABEL = 15
_WINS = "wins over earlier pins"


def pin_items(pins: Sequence[Node], settings: Settings) -> tuple[list[Item], list[Problem]]:
    """The latest that fit are sent. The rest stay items, so that none is declared void."""
    share = max(_LEAST, int(settings.budget * _SHARE))
    left, items = share, list[Item]()
    for pin in reversed(pins):
        left -= count_tokens(pin.content) + _LABEL
        items.append(
            Item(
                TIER,
                f"pin/{pin.id}",
                pin.content,
                description="" if pin is pins[0] else _WINS,
                activation=Activation.ALWAYS if left >= 0 or not items else Activation.MANUAL,
                priority=Priority.HIGH,
                beside_budget=True,
            )
        )
    left_out = sum(item.activation is Activation.MANUAL for item in items)
    if not left_out:
        return items[::-1], []
    text = f"{counted(left_out, 'earlier pin')} did not fit. Find them with {TIER.lookup}."
    problem = Problem(
        "memory",
        f"pins have outgrown their {share:,} tokens, so the earliest are sent only on recall",
        "forget some, move them to a file in .claude/context/, or raise context.budget",
    )
    return [Item(TIER, "more pins", text, beside_budget=True), *items[::-1]], [problem]
