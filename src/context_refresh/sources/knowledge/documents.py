"""A knowledge file as a tree of sections, each of which can be sent as an item."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from context_refresh.model import Activation, Item
from context_refresh.sources.knowledge.tier import TIER
from context_refresh.text.markdown import sections
from context_refresh.text.strings import count_tokens, one_line
from context_refresh.text.words import searchable

SKILL = "context-refresh:knowledge"
OUTLINE = " (outline)"
OPENING = " (opening)"  # what stands above a section's first subsection
OUTLINE_OVER = 2000
LARGEST_OUTLINE = 1400
_MOST_SECTIONS = 5000


@dataclass
class Resource:
    """A file of a pack, or one that a contract names."""

    label: str  # the pack's name and the path in it; outside a pack, the same as `shown`
    path: str
    shown: str  # relative to the project
    trusted: bool = False
    description: str = ""
    required: bool = False
    tokens: int = 0
    error: str = ""
    version: str = ""  # of its text and its keywords
    keywords: dict[str, str] = field(default_factory=dict)  # the manifest's, by section
    share: int = LARGEST_OUTLINE  # its tokens at level 3: an outline if it has more, left out at 0


class Part:
    """A heading with all that stands under it, or a whole file, whose key is ""."""

    def __init__(self, document: Document, key: str, title: str, start: int, end: int) -> None:
        self.document = document
        self.key = key
        self.title = title
        self.start = start
        self.end = end
        self.above: list[Part] = []  # outermost first
        self.children: list[Part] = []

    @property
    def label(self) -> str:
        return self.document.resource.label + (f"#{self.key}" if self.key else "")

    @property
    def name(self) -> str:
        return f"{TIER.name}:{self.label}"

    @property
    def plain_title(self) -> str:
        """Its heading less the targets of links, and the anchor that a site may give it."""
        return re.sub(r"\[([^]]*)\]\([^)]*\)?|\{ ?#[^}]*\}?", r"\1", self.title).strip()

    @property
    def body(self) -> str:
        return self.document.text[self.start : self.end]

    @property
    def own_text(self) -> str:
        """Its text above its first subsection."""
        return self.document.text[
            self.start : self.children[0].start if self.children else self.end
        ]

    @property
    def has_own_text(self) -> bool:
        """Whether that is more than a heading."""
        text = self.own_text
        rest = text.partition("\n")[2] if self.key else text
        return bool(rest.strip(" \t\n-="))

    def below(self) -> Iterator[Part]:
        for child in self.children:
            yield child
            yield from child.below()

    def holder(self, in_view: Mapping[str, str]) -> Part | None:
        """Return the outermost part that is in view whole and has this one, which may be itself."""
        return next((part for part in (*self.above, self) if part.name in in_view), None)

    def item(self) -> Item:
        return self._item("", self.body)

    def opening(self) -> Item | None:
        """Return the text above the first subsection, unless that is only the heading."""
        return self._item(OPENING, self.own_text) if self.children and self.has_own_text else None

    def outline(self) -> Item:
        from context_refresh.text.outline import outline

        resource = self.document.resource
        size = LARGEST_OUTLINE if self.key else resource.share or LARGEST_OUTLINE
        where = (
            f"[An outline of about {count_tokens(self.body):,} tokens. "
            f"The rest is in {resource.shown}]"
        )
        kept = outline(self.body, max(size - count_tokens(where) - 1, 0))
        return self._item(OUTLINE, f"{kept.rstrip()}\n{where}")

    def lacking(self, in_view: Mapping[str, str], outlined: bool = False) -> list[Item]:
        """Return what an agent needs in order to have all of this part, or its outline."""
        if holder := self.holder(in_view):
            return not_in_view([holder.item()], in_view)
        rest = self._rest(in_view)
        if outlined:
            summary = self.outline()
            if summary.name in in_view or sum(item.tokens for item in rest) > summary.tokens:
                return not_in_view([summary], in_view)
        return rest

    def _rest(self, in_view: Mapping[str, str]) -> list[Item]:
        names = (part.name for part in (self, *self.below()))
        if self.name in in_view or not any(
            name in in_view or name + OPENING in in_view for name in names
        ):
            return not_in_view([self.item()], in_view)
        opening = self.opening()
        rest = not_in_view([opening] if opening else [], in_view)
        return rest + [item for child in self.children for item in child._rest(in_view)]

    def _item(self, form: str, text: str) -> Item:
        trail = "".join(f"{'#' * n} {part.title}\n" for n, part in enumerate(self.above) if n)
        text = text.strip("\n").rstrip()
        if self.key:
            text = text.removesuffix("\n\n---")
        resource = self.document.resource
        return Item(
            TIER,
            self.label + form,
            f"{trail}{text}\n",
            file=resource.path,
            activation=Activation.MANUAL,
            description="" if self.key else resource.description,
        )


class Document:
    def __init__(self, resource: Resource, text: str) -> None:
        self.resource = resource
        self.text = text
        self.whole = Part(self, "", "", 0, len(text))
        self.parts = {"": self.whole}
        self._headings: list[tuple[Part, list[str], list[str]]] = []
        self.top = self.whole  # or the title, if one heading stands over all the others
        if not resource.path.lower().endswith((".yaml", ".yml")):  # there, # starts a comment
            self._divide()

    def item_at(self, label: str) -> Item | None:
        """Return the present text of an item that was once made from this file."""
        for form in ("", OUTLINE, OPENING):
            key = label[len(self.resource.label) :].removesuffix(form)
            part = self.parts.get(key[1:]) if key[:1] in ("", "#") else None
            if part:
                return (
                    part.opening() if form == OPENING else part.outline() if form else part.item()
                )
        return None

    def find(self, wanted: str) -> tuple[int, list[Part]]:
        """Return how well the best headings fit a loose name, from 3 to 0, and those headings."""
        words = searchable(wanted).split()
        joined, needed = "".join(words), set(words)
        best = (0, 0)
        found: list[Part] = []
        if not self._headings:
            self._headings = [
                (part, searchable(part.title).split(), searchable(part.key).split())
                for part in self.whole.below()
            ]
        for part, title, trail in self._headings:
            if words in (title, trail) or joined == "".join(title):
                fit = 3
            elif needed.issubset(title):
                fit = 2 if part is not self.top else 1
            else:
                continue
            rank = (fit, -len(part.above))
            if rank > best:
                best, found = rank, []
            if rank == best:
                found.append(part)
        return (best[0], found) if words else (0, [])

    def _divide(self) -> None:
        found = sections(self.text)
        while len(found) > _MOST_SECTIONS:  # the deepest stay part of the sections above them
            deepest = max(section.level for section in found)
            found = [section for section in found if section.level < deepest]
        titled = bool(found) and found[0].level == 1 and found[0].end == len(self.text)
        path = [self.whole]
        repeats: dict[str, int] = {}
        for section in found:
            del path[len(section.trail) :]
            title = one_line(section.title, 100) or "(untitled)"
            key = title if path[-1] in (self.whole, self.top) else f"{path[-1].key} > {title}"
            while key in self.parts:
                repeats[key] = repeats.get(key, 1) + 1
                key = f"{key} ({repeats[key]})"
            part = self.parts[key] = Part(self, key, title, section.start, section.end)
            part.above = path[:]
            path[-1].children.append(part)
            path.append(part)
            if titled and section is found[0]:
                self.top = part


def best_fitting(documents: list[Document], name: str) -> list[Part]:
    """Return the headings, of all these files, that fit a loose name best."""
    found = [document.find(name) for document in documents]
    best = max((fit for fit, _ in found), default=0)
    return [part for fit, parts in found if fit == best for part in parts]


def not_in_view(items: list[Item], in_view: Mapping[str, str]) -> list[Item]:
    return [item for item in items if in_view.get(item.name) != item.version]
