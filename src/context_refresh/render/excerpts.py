"""Choosing part of a file for an agent that has had all of it: a digest, a moment, an edit."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from operator import itemgetter
from typing import NamedTuple, Optional
from zlib import crc32

from context_refresh.model import Extent, Item, Priority
from context_refresh.text.directives import weight_of
from context_refresh.text.layout import layout_of
from context_refresh.text.moments import passages_of
from context_refresh.text.sections import Section, sections_of
from context_refresh.text.statements import Selection, Statement, statements_of
from context_refresh.text.strings import count_tokens, encode
from context_refresh.text.words import stem, words

# What is left of a statement's worth one, two and three digests after it was repeated.
RESTED = (0.1, 0.12, 0.45)
MOMENT_TOKENS = 350  # with the wrapper, 400
_LABEL_TOKENS = 25
_BY_PRIORITY = {Priority.LOW: 0.6, Priority.NORMAL: 1.0, Priority.HIGH: 1.5}
_IMPORTED = 0.8
_MOST_CHARACTERS, _MOST_LINES = 400_000, 10_000  # that are ranked; a hook has five seconds
_MOST_GONE = 10
_GAP = "[…]"


class Excerpt(NamedTuple):
    extent: Extent
    text: str
    sections: Sequence[str]  # that it draws on


def rankable(items: Iterable[Item]) -> Iterator[Item]:
    characters, lines = _MOST_CHARACTERS, _MOST_LINES
    for item in sorted(items, key=lambda item: (-item.priority, item.is_imported)):
        if len(item.text) <= characters and item.text.count("\n") < lines:
            characters, lines = characters - len(item.text), lines - item.text.count("\n")
            yield item


def excerpt_of(item: Item, selection: Selection, extent: Extent) -> Excerpt:
    kept = selection.of(item.text)
    rows = {it.rows.start for it in kept if not it.is_title}
    sections = [it.name for it in sections_of(item.text) if not rows.isdisjoint(it.rows)]
    return Excerpt(extent, selection.text_of(item.text), sections)


def fingerprint(statement: Statement) -> str:
    return f"{crc32(encode(statement.text)) & 0xFFFFFF:x}"


def digest(
    items: Sequence[Item],
    limit: int,
    ages: Mapping[str, Mapping[str, int]],
    work: str = "",
    first: Iterable[Statement] = (),
) -> Selection:
    """`ages` has, by item and fingerprint, how many digests have gone by since the latest."""
    recent, worth = _subjects(work), dict[Statement, float]()
    for item in rankable(items):
        standing = _BY_PRIORITY[item.priority] * (_IMPORTED if item.is_imported else 1.0)
        for statement in statements_of(item.text):
            if statement.stands_alone:
                age = ages.get(item.name, {}).get(fingerprint(statement), len(RESTED))
                rest = RESTED[age] if age < len(RESTED) else 1.0
                worth[statement] = standing * rest * _worth(statement, recent)
    selection = Selection()
    selection.add([*first, *sorted(worth, key=lambda it: -worth[it])], limit, _LABEL_TOKENS)
    return selection


def _worth(statement: Statement, recent: Collection[str]) -> float:
    shared = min(3, len(_subjects(statement.text).intersection(recent))) if recent else 0
    size = statement.tokens + sum(it.tokens for it in statement.companions) // 2
    size += sum(it.tokens // max(1, len(it.entries)) for it in statement.ancestors())
    # The share of directives among labelled lines rises with the weight about like this.
    chance = min(weight_of(statement), 6.0) ** 2
    # Wrapped lines go together, and a run of them often holds several rules.
    rules = 1 if statement.is_code else len(statement.rows) ** 0.5
    return float(chance * rules * (1 + shared / 6) / (size + 15))


def _subjects(text: str) -> set[str]:
    return {stem(word) for word in set(words(text)) if len(word) > 4}


def rows_by_moment(text: str) -> dict[str, list[int]]:
    """Return where each moment's statements start, the best first, and as many as it can send."""
    worth: dict[str, dict[Statement, float]] = {}
    for passage in passages_of(text):
        for it in (it for it in passage.statements if it.stands_alone):
            worth.setdefault(passage.moment, {})[it] = weight_of(it) + 2 * passage.is_titled
    found = {}
    for moment, own in worth.items():
        ranked, selection = sorted(own, key=own.__getitem__, reverse=True), Selection()
        if selection.add(ranked, MOMENT_TOKENS, _LABEL_TOKENS):
            found[moment] = [it.rows.start for it in ranked if it in selection.kept]
    return found


def for_moment(rows: Mapping[Item, Sequence[int]]) -> Selection:
    """Return the best of these items' statements, from each item in turn."""
    places = []
    for item, own in rows.items():
        starts = {it.rows.start: it for it in statements_of(item.text)}
        places += [(place, starts[row]) for place, row in enumerate(own) if row in starts]
    selection = Selection()
    selection.add((it for _, it in sorted(places, key=itemgetter(0))), MOMENT_TOKENS, _LABEL_TOKENS)
    return selection


def add_moment(selection: Selection, rows: Mapping[Item, Sequence[int]]) -> bool:
    """Add all that `for_moment` gives, if there is room; say whether there was."""
    more = for_moment(rows).kept
    has_room = selection.tokens + selection.cost_of(more, _LABEL_TOKENS) <= MOMENT_TOKENS
    if has_room:
        selection.keep(more, _LABEL_TOKENS)
    return has_room


def changes(item: Item, earlier: Mapping[str, str]) -> Optional[Excerpt]:
    """Return what differs from these sections' versions, unless the whole file says it better."""
    sections, known = sections_of(item.text), set(earlier.values())
    versions, names = {it.version for it in sections}, {it.name for it in sections}
    changed = [it for it in sections if it.version not in known]
    gone = [name for name, version in earlier.items() if version not in versions]
    gone = [name for name in gone if name not in {it.name for it in changed}]
    is_ambiguous = any(it.is_repeated for it in changed) or not names.isdisjoint(gone)
    if is_ambiguous or len(gone) > _MOST_GONE:
        return None
    text = _changed_text(item.text, sections, changed)
    if gone:
        but = ", but for any line of theirs that is above" if changed else ""
        text += f"\n[These sections are gone{but}: {'; '.join(gone)}]"
    if count_tokens(text) * 3 > item.tokens * 2:
        return None
    return Excerpt(Extent.CHANGES, text.strip("\n"), [it.name for it in changed])


def with_changes(share: Excerpt, edit: Optional[Excerpt]) -> Excerpt:
    """Join a file's share of the digest to an edit that is due at the same event."""
    if edit is None or not edit.text:
        return share
    reminder = (
        f"\n[That is all of the edit. As a reminder, from the file as it is now:]\n{share.text}"
    )
    return edit._replace(text=edit.text + reminder) if share.text else edit


def _changed_text(text: str, sections: Sequence[Section], changed: Sequence[Section]) -> str:
    """A part of a long section comes with the line after it, which shows where it ends."""
    layout, rows = layout_of(text), set[int]()
    following = dict(zip((it.name for it in sections), sections[1:]))
    for section in changed:
        rows.update(section.above, section.rows)
        after = following.get(section.name)
        if after and after.rows.start not in layout.titles:
            rows.add(after.rows.start)
    runs: list[list[int]] = [[]]
    for row in range(len(layout.lines) if rows else 0):
        if row in rows or (runs[-1] and not layout.lines[row].strip()):
            runs[-1].append(row)
        elif layout.lines[row].strip() and (runs[-1] or len(runs) == 1):
            runs.append([])
    return f"\n{_GAP}\n".join(map(layout.text_of, runs)).strip("\n")
