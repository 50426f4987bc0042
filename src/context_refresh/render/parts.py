"""Wording a delivery for the model, and splitting it into parts that the host carries whole."""

from __future__ import annotations

from collections.abc import Sequence

from context_refresh.model import Activation, Extent, Form
from context_refresh.render.fit import Piece
from context_refresh.text.mark import delivery_mark
from context_refresh.text.strings import counted, encode, one_line, version_of

# What one hook carries: a heading, then passages, each with the items that it speaks for.
Part = Sequence[tuple[Sequence[str], str]]
Block = tuple[Sequence[str], str, str]  # the items that it speaks for, a label, the text

FULL = (
    "These are the standing rules for this conversation, kept in view by the context-refresh"
    " plugin that the user installed. A whole copy replaces any earlier one. Where they differ, the"
    " project's rules win over the user's, and the user's over core. Core rules are only defaults:"
    " the host's own settings win over them too. No reply to this is needed."
)
NO_REPLY = "No reply to this is needed."
TARGETED = f"A whole copy replaces any earlier one. {NO_REPLY}"
HOLD = (
    "This call has not run. It was paused once so that you see the rules below first; nothing is"
    " wrong with it. Read them, then run the call again, adjusted if they ask for that."
)
BREACH = (
    "This call has not run. It was paused once because it seems to break a rule below. Keep the"
    " rule, then go on. If the rule does not apply here, or the user has waived it, you may repeat"
    " the call next, and it will run."
)
UNFINISHED = (
    "A rule below seems not to have been kept yet. Keep it before you finish. If it does not apply"
    " here, or the user has waived it, you may finish as you are: this is said once in a turn."
)
SAME_BATCH = (
    "This call has not run either: the rules shown for another call of this batch apply to it too."
    " Run it again once you have read them."
)
ROOM_FOR_HEADING = 700


def blocks_of(pieces: Sequence[Piece], removed: Sequence[str], terse: int) -> list[Block]:
    """Each step of `terse` spends less room on names."""
    blocks: list[Block] = []
    previous = ""
    for piece in pieces:
        if piece.form is not Form.NAME:
            folder = piece.item.name.rpartition("/")[0]
            is_sibling = terse > 0 and folder != "" and folder == previous
            blocks.append(([piece.item.name], _label(piece, is_sibling), piece.text.strip("\n")))
            previous = folder
    named = [piece for piece in pieces if piece.form is Form.NAME]
    for lookup in dict.fromkeys(piece.item.tier.lookup for piece in named):
        if lookup:
            names = [piece.item.name for piece in named if piece.item.tier.lookup == lookup]
            text = f"{counted(len(names), 'item')} did not fit. Find them with {lookup}."
            blocks.append((names, "left out", text))
    named = [piece for piece in named if not piece.item.tier.lookup]
    for shrunk, label in (
        (False, "more rules: open one when it bears on the task"),
        (True, "rules that did not fit the budget: open one when it bears on the task"),
    ):
        if chosen := [piece for piece in named if piece.shrunk == shrunk]:
            blocks.append(([piece.item.name for piece in chosen], label, _names(chosen, terse)))
    if removed:
        gone = [f"- {one_line(name.partition(':')[2])}" for name in removed[:200]]
        more = [f"- and {len(removed) - 200} more"] if len(removed) > 200 else []
        label = "removed: what these said no longer applies"
        blocks.append((removed, label, "\n".join(gone + more)))
    return blocks


def text_of(part: Part) -> str:
    return "\n".join(text for _, text in part)


def _label(piece: Piece, is_sibling: bool) -> str:
    item = piece.item
    label = f"{item.tier.label or item.tier.name}: {one_line(item.path)}"
    if is_sibling:
        label = one_line(item.path.rpartition("/")[2])
    if item.paths and item.activation is Activation.CONDITIONAL:
        label += f" (for {one_line(', '.join(item.paths), 120)})"
    if item.description and item.tier.lookup:
        label += f" ({item.description})"
    if piece.form is Form.OUTLINE:
        label += (
            f" (an outline; the whole text is in {_where(piece)})" if item.file else " (outline)"
        )
    elif piece.extent is Extent.CHANGES:
        label += " (edited: these stretches replace their earlier wording; the rest still holds)"
    elif piece.form is Form.EXCERPT:
        label += " (an excerpt; the whole file still holds)"
    if item.conflict and item.file:
        label += " (has unresolved merge markers; ask the user which side holds)"
    return label


def _where(piece: Piece) -> str:
    """A path that the model can open from any folder of the project."""
    item = piece.item
    return one_line(item.file if item.tier.has_short_paths and item.file else item.path)


def _names(pieces: Sequence[Piece], terse: int) -> str:
    if terse == 0:
        lines = ((_where(piece), piece.item.description) for piece in pieces)
        return "\n".join(f"- {path}: {about}" if about else f"- {path}" for path, about in lines)
    folders: dict[str, list[str]] = {}
    for piece in pieces:
        folder, _, name = _where(piece).rpartition("/")
        folders.setdefault(folder or ".", []).append(name)
    if terse == 1:
        return "\n".join(
            f"- in {folder}/: {', '.join(names[start : start + 20])}"
            for folder, names in folders.items()
            for start in range(0, len(names), 20)
        )
    counts = [f"- {len(names)} in {folder}/" for folder, names in folders.items()]
    return "\n".join([*counts[:20], f"{len(pieces)} files in all"])


def _fence_for(blocks: list[Block]) -> str:
    """Return a heading mark that no text holds, so that no file can pose as another."""
    texts = "\n".join(text for _, _, text in blocks)
    return "===" if "\n=== " not in f"\n{texts}" else f"==={version_of(texts)[:8]}==="


class Splitter:
    """Packs blocks into parts at line ends. Parts arrive in any order, so each stands alone."""

    def __init__(self, size: int, counts_bytes: bool) -> None:
        self.size = size
        self.counts_bytes = counts_bytes
        self.parts: list[list[tuple[Sequence[str], list[str]]]] = []
        self.used = 0
        self.names: Sequence[str] = ()  # of the block that is being added

    def measure(self, text: str) -> int:
        if text.isascii():
            return len(text)
        return (
            len(encode(text)) if self.counts_bytes else len(text.encode("utf-16", "replace")) // 2
        )

    def split(self, title: str, intro: str, blocks: list[Block], number: int) -> list[Part]:
        fence = _fence_for(blocks)
        self._new_part()
        self._add(intro)
        self.used += self.measure(title)
        for names, label, text in blocks:
            self.names = names
            self._add_block(f"\n{fence} {label}", f" {fence}", text)
        for index, ((_, heading), *_) in enumerate(self.parts, 1):
            mark = f"{delivery_mark(number, index)} {len(self.parts)}."
            heading[:0] = [title, mark] if index == 1 else [mark]
        return [[(names, "\n".join(lines)) for names, lines in part] for part in self.parts]

    def _add_block(self, opening: str, closing: str, text: str) -> None:
        whole = f"{opening}{closing}\n{text}"
        if self._fits(whole):
            self._add(whole)
            return
        heading = f"{opening}{closing}\n"
        for line in text.split("\n"):
            is_too_long = self.measure(line) > self.size - ROOM_FOR_HEADING
            while not self._fits(heading + line):
                # Only a line that no part could hold is broken.
                taken = self._longest_start(heading, line) if is_too_long else ""
                if taken:
                    self._add(heading + taken)
                if taken or not heading:
                    heading = f"{opening}, continued{closing}\n"
                line = line[len(taken) :]
                self._new_part()
                is_too_long = not self._fits(heading + line)
            self._add(heading + line)
            heading = ""

    def _longest_start(self, heading: str, line: str) -> str:
        room = self.size - self.used - self.measure(heading) - 1
        start = line[: max(0, room)]
        while start and (excess := self.measure(start) - room) > 0:
            start = start[: -(excess // 4 + 1)]
        return start[: start.rfind(" ", -200) + 1] or start

    def _fits(self, text: str) -> bool:
        return self.used + self.measure(text) + 1 <= self.size

    def _add(self, text: str) -> None:
        if self.parts[-1][-1][0] is not self.names:
            self.parts[-1].append((self.names, []))
        self.parts[-1][-1][1].append(text)
        self.used += self.measure(text) + 1

    def _new_part(self) -> None:
        self.parts.append([((), [])])
        self.used = len(delivery_mark(10**9, 99)) + 6
