"""Wording what the user is shown."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from context_refresh.model import Activation, Extent, Form, HostLoads, Item, Tier
from context_refresh.render.fit import Piece
from context_refresh.text.strings import counted, one_line

_LINES_A_TIER = 15


class Notice(NamedTuple):
    title: str
    pieces: Sequence[Piece]
    unreadable: Sequence[Item] = ()
    tokens: int = 0
    parts_left: int = 0  # that this event can't carry

    def brief(self) -> str:
        sent = [piece for piece in self.pieces if piece.form is not Form.NAME or piece.shrunk]
        facts = (
            [f"{counted(len(sent), 'item')}, about {_rounded(self.tokens)} tokens."] if sent else []
        )
        if self.unreadable:
            facts.append(f"Not readable: {_few(self.unreadable)}.")
        return " ".join([self.title, *facts, *self._caveats()])

    def full(self, tiers: Iterable[Tier], next_refresh: int) -> str:
        lines = [self.title, ""]
        counts = []
        digested = [piece for piece in self.pieces if piece.extent is Extent.DIGEST]
        pieces = [piece for piece in self.pieces if piece.extent is not Extent.DIGEST]
        for tier in sorted((tier for tier in tiers if tier.heading), key=lambda tier: tier.place):
            loaded = [_line(piece) for piece in pieces if piece.item.tier == tier]
            failed = [
                f"✗ {_short(item)} - {item.error}" for item in self.unreadable if item.tier == tier
            ]
            if len(loaded) > _LINES_A_TIER + 1:
                loaded[_LINES_A_TIER:] = [f"… and {len(loaded) - _LINES_A_TIER} more"]
            if loaded or failed:
                lines += [tier.heading, *loaded, *failed[:_LINES_A_TIER], ""]
            count = sum(p.item.tier == tier and p.form is not Form.NAME for p in pieces)
            if count or tier.is_always_counted:
                counts.append((count, tier.name))
        if digested:
            lines += [_digest_line(digested), ""]
        total = sum(count for count, _ in counts)
        terms = " + ".join(f"{count} {tier}" for count, tier in counts)
        if total or not digested:
            lines += [f"Loaded {terms} = {counted(total, 'context file')} successfully."]
        upcoming = f" Next refresh at interaction {next_refresh}." if next_refresh else ""
        return "\n".join(
            [*lines, *self._caveats(), f"About {_rounded(self.tokens)} tokens.{upcoming}"]
        )

    def _caveats(self) -> list[str]:
        said = []
        for form, words in ((Form.OUTLINE, "an outline"), (Form.NAME, "a name")):
            if shrunk := [p.item for p in self.pieces if p.shrunk and p.form == form]:
                said.append(f"Over the budget, shrunk to {words}: {_few(shrunk)}.")
        if long := [p.item for p in self.pieces if p.form is Form.OUTLINE and not p.shrunk]:
            has_header = any(item.host_loads is not HostLoads.ON_USE for item in long)
            advice = " (alwaysApply: true sends a file whole)" if has_header else ""
            said.append(f"Long, so outlined: {_few(long)}{advice}.")
        if self.parts_left:
            said.append(f"{counted(self.parts_left, 'more part')} to come, with the next steps.")
        return said


def skipped(manual_at: int, next_check: int) -> str:
    return (
        f"[Periodic refresh skipped - context refreshed recently at interaction {manual_at}]\n"
        f"Next check at interaction {next_check}."
    )


def _digest_line(pieces: Sequence[Piece]) -> str:
    sent, whole = sum(it.tokens for it in pieces), sum(it.item.tokens for it in pieces)
    names = _few([piece.item for piece in pieces])
    return f"Digest of {names}: about {_rounded(sent)} of {_rounded(whole)} tokens."


def _line(piece: Piece) -> str:
    if piece.form is Form.NAME:
        return f"· {_short(piece.item)} - named, not sent"
    item = piece.item
    is_a_line = not item.tier.has_files and item.activation is Activation.ALWAYS
    about = item.description or (item.text if is_a_line else "")
    about = "outline" if piece.form is Form.OUTLINE else one_line(about, 70)
    about = "what changed" if piece.extent is Extent.CHANGES else about
    return f"✓ {_short(piece.item)} - {about}" if about else f"✓ {_short(piece.item)}"


def _short(item: Item) -> str:
    return one_line(item.path.removeprefix(item.tier.folder))


def _few(items: Sequence[Item]) -> str:
    more = f" and {len(items) - 5} more" if len(items) > 5 else ""
    return ", ".join(map(_short, items[:5])) + more


def _rounded(tokens: int) -> str:
    return f"{max(10, round(tokens, -2 if tokens >= 500 else -1)):,}"
