"""The rows of a conversation's history. Their field names are stored, so they stay."""

from collections.abc import Sequence
from typing import NamedTuple, Union


class Delivery(NamedTuple):
    time: float
    agent: str
    delivery: int
    interaction: int
    trigger: str
    reason: str
    full: bool
    scope: Sequence[str]  # each part adds its own, and its tokens, when it is taken
    tokens: int
    success: bool


class PartTaken(NamedTuple):
    agent: str
    part_of: int
    scope: Sequence[str]
    tokens: int


class Lost(NamedTuple):
    agent: str
    lost: int


Row = Union[Delivery, PartTaken, Lost]
