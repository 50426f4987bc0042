"""The three levels: a pack's manifest, its matching sections, and all of it."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence

from context_refresh.model import Activation, Item
from context_refresh.sources.knowledge.documents import (
    LARGEST_OUTLINE,
    OPENING,
    OUTLINE,
    OUTLINE_OVER,
    SKILL,
    Part,
    Resource,
    not_in_view,
)
from context_refresh.sources.knowledge.matching import Match
from context_refresh.sources.knowledge.packs import HEADER, LEFT_OUT_NOTE, LEVEL_1, LEVEL_2, Pack
from context_refresh.sources.knowledge.tier import TIER
from context_refresh.sources.knowledge.workspace import Workspace
from context_refresh.text.strings import count_tokens, one_line

MANIFEST = "manifest.yaml"
LEFT_OUT = "(files left out)"


class Load:
    """Collects what an agent lacks. What it is given counts as in view from then on."""

    def __init__(self, space: Workspace, in_view: Mapping[str, str]) -> None:
        self.space = space
        self.in_view = dict(in_view)
        self.items: list[Item] = []

    def add(self, items: Iterable[Item]) -> None:
        for item in not_in_view(list(items), self.in_view):
            self.in_view[item.name] = item.version
            self.items.append(item)

    def by_need(self, match: Match) -> int:
        """Load a pack that is needed at the level that the task calls for, and return that."""
        pack = match.pack
        if pack.always or (not pack.indexed and pack.tokens <= LEVEL_2):
            return self.level_3(pack)  # there is nothing to choose, or nothing to save
        return self.by_task(match)

    def by_task(self, match: Match) -> int:
        if parts := match.sections(is_needed=True):
            return self.level_2(match, parts)
        if parts := match.ranked():
            return self.level_2(match, parts, is_ranked=True)
        return self.level_3(match.pack) if match.task.is_clear else self.level_1(match.pack)

    def level_1(self, pack: Pack, again: bool = False) -> int:
        """Load the manifest, unless the agent is past that level."""
        if again or Standing(self.space, pack, self.in_view).level < 2:
            self.add([manifest_item(pack)])
        return 1

    def level_2(self, match: Match, parts: Sequence[Part], is_ranked: bool = False) -> int:
        """Load the first sections that fit, in view or not, so a repeat sends none.

        A section is ranked by its own text, so a ranked one goes without its subsections.
        """
        room = LEVEL_2
        taken: set[Part] = set()
        waiting = list(reversed(parts))
        while waiting:
            part = waiting.pop()
            if not taken.isdisjoint((part, *part.above)):
                continue
            tokens = part.item().tokens
            opening = part.opening()
            if is_ranked and opening and opening.tokens <= room:
                room -= opening.tokens + HEADER
                self._add_piece(part, opening)
                continue
            if tokens <= room:
                self.add(part.lacking(self.in_view))
            elif part.children and (tokens > LEVEL_2 or not part.key):
                if opening and opening.tokens <= room // 3:
                    room -= opening.tokens
                    self._add_piece(part, opening)
                waiting += reversed(match.best_first(part.children))
                continue
            elif tokens > LEVEL_2 and room >= LARGEST_OUTLINE:
                tokens = part.outline().tokens
                self.add(part.lacking(self.in_view, outlined=True))
            else:
                continue
            room -= tokens + HEADER
            taken.add(part)
        return 2

    def level_3(self, pack: Pack, whole: bool = False) -> int:
        for file in pack.readable:
            document = self.space.document(file) if file.share or whole else None
            if document:
                outlined = file.share < file.tokens and not whole
                self.add(document.whole.lacking(self.in_view, outlined))
        note = left_out_item(pack)
        self.add([note] if note and not whole else [])
        return 3

    def resource(self, resource: Resource, section: str = "", whole: bool = False) -> str:
        """Load a file, or a section of it; return the cause if that can't be done."""
        document = self.space.document(resource)
        if document is None:
            return resource.error
        parts = document.find(section)[1] if section else [document.whole]
        for part in parts:
            if part.body.strip():
                outlined = count_tokens(part.body) > OUTLINE_OVER and not whole
                self.add(part.lacking(self.in_view, outlined))
        return "" if parts else "no heading fits"

    def _add_piece(self, part: Part, piece: Item) -> None:
        if not part.holder(self.in_view):
            self.add([piece])


class Standing:
    """How much of a pack an agent holds."""

    def __init__(self, space: Workspace, pack: Pack, in_view: Mapping[str, str]) -> None:
        self.files: list[str] = []  # in view whole, or as an outline
        self.outlined: list[str] = []
        self.sections: dict[str, list[str]] = {}
        prefix = f"{TIER.name}:{pack.name}/"
        names = [name for name in in_view if name.startswith(prefix)]
        self.level = int(prefix + MANIFEST in in_view)
        for name, file in pack.files.items() if names else ():
            self._place(space, name, file, in_view, names)
        if self.files or self.sections:
            planned = (name for name, file in pack.files.items() if file.tokens and file.share)
            self.level = 3 if all(name in self.files for name in planned) else 2

    def _place(
        self,
        space: Workspace,
        name: str,
        file: Resource,
        in_view: Mapping[str, str],
        names: list[str],
    ) -> None:
        whole = f"{TIER.name}:{file.label}"
        keys = [other[len(whole) + 1 :] for other in names if other.startswith(f"{whole}#")]
        document = space.document(file) if keys and whole not in in_view else None
        if whole in in_view or (document and not document.whole.lacking(in_view)):
            self.files.append(name)
        elif whole + OUTLINE in in_view:
            self.files.append(name)
            self.outlined.append(name)
        elif keys:
            plain = (key.removesuffix(OUTLINE).removesuffix(OPENING) for key in keys)
            self.sections[name] = list(dict.fromkeys(plain))


def manifest_item(pack: Pack) -> Item:
    """Return a pack's manifest, cut down to what helps to choose from it."""
    title = f" ({pack.title})" if pack.title else ""
    head = one_line(f"Knowledge pack {pack.name}{title}: {pack.description}", 200).rstrip(": ")
    tail = f'More: skill {SKILL} with "{pack.name} TOPIC", or read {pack.shown}/'
    room = LEVEL_1 - count_tokens(f"{head}\nFiles: \nTopics: \n{tail}\n")
    files = {name: file for name, file in pack.files.items() if file.required or not file.error}
    notes = {name: file.error or file.description for name, file in files.items()}
    described = [f"{name} ({note})" if note else name for name, note in notes.items()]
    if count_tokens(", ".join(described)) > room * 2 // 3:
        described = [
            f"{name} ({file.error})" if file.error else name for name, file in files.items()
        ]
    listed = fitted(described, room * 2 // 3)
    topics = fitted(pack.topics, room - count_tokens(listed))
    lines = (head, f"Files: {listed or 'none yet'}", topics and f"Topics: {topics}", tail)
    text = "".join(f"{line}\n" for line in lines if line)
    file = pack.manifest or pack.folder
    return Item(TIER, f"{pack.name}/{MANIFEST}", text, file=file, activation=Activation.MANUAL)


def left_out_item(pack: Pack) -> Item | None:
    names = [name for name, file in pack.files.items() if file.tokens and not file.share]
    if not names:
        return None
    head = f"Left out for size, and to be read in {pack.shown}/: "
    text = head + fitted(names, LEFT_OUT_NOTE - count_tokens(head)) + "\n"
    return Item(
        TIER, f"{pack.name}/{LEFT_OUT}", text, file=pack.folder, activation=Activation.MANUAL
    )


def fitted(names: Sequence[str], room: int) -> str:
    """Return as many of the names as fit in `room` tokens, and a count of the others."""
    kept: list[str] = []
    for name in names:
        if count_tokens(", ".join([*kept, name, "and 1,000 more"])) > room:
            return ", ".join([*kept, f"and {len(names) - len(kept):,} more"])
        kept.append(one_line(name, 300))
    return ", ".join(kept)
