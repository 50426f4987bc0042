"""Splitting a rule file into sections, each with a name and a version. Every line is in one."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple
from zlib import crc32

from context_refresh.text.layout import Layout, indent_of, layout_of
from context_refresh.text.markdown import opens_block
from context_refresh.text.strings import encode, one_line, version_of, weight_of

# In quarters of a token. A section that is long is cut into parts of these sizes.
_LONG, _LEAST, _MOST = 1600, 400, 1600
_NAME = 80


class Section(NamedTuple):
    name: str
    version: str
    rows: range
    above: Sequence[int]  # the rows of the headings that it stands under
    is_repeated: bool  # nothing but its number tells it from another


@lru_cache(maxsize=64)
def sections_of(text: str) -> list[Section]:
    found = list(_split(layout_of(text)))
    counts, seen = Counter(section.name for section in found), Counter[str]()
    for place, section in enumerate(found):
        if counts[section.name] > 1:
            seen[section.name] += 1
            name = f"{section.name} ({seen[section.name]})"
            found[place] = section._replace(name=name, is_repeated=True)
    return found


def _split(layout: Layout) -> Iterator[Section]:
    starts, uses = sorted({0, *layout.titles}), Counter(it[2] for it in layout.titles.values())
    trail: list[tuple[range, int, str]] = []
    for start, end in zip(starts, [*starts[1:], len(layout.lines)]):
        if heading := layout.titles.get(start):
            trail = [*(above for above in trail if above[1] < heading[1]), heading]
        named = trail[-2:] if trail and uses[trail[-1][2]] > 1 else trail[-1:]
        title = " > ".join(one_line(words, _NAME) for _, _, words in named)
        for rows in _parts(layout, range(start, end)):
            above = [row for own, _, _ in trail for row in own if row < rows.start]
            if body := layout.text_of(rows).strip():
                opening = f'{title}, from "{one_line(body, 40)}"'.removeprefix(", ")
                name = title if title and rows.start == start else opening
                version = version_of(f"{layout.text_of(above)}\n{body}")[:8]
                yield Section(name, version, rows, above, False)


def _parts(layout: Layout, rows: range) -> Iterator[range]:
    """The lines' own text picks the cuts, so that an edit moves none but the nearest."""
    lines, start, size, row = layout.lines, rows.start, 0, rows.start
    is_long = sum(weight_of(line) + 1 for line in lines[rows.start : rows.stop]) > _LONG
    while is_long and row < rows.stop:
        line, before = lines[row], lines[row - 1].strip()
        is_joined = row in layout.code or before.endswith(":") or indent_of(line) > 0
        opens = line.strip() and not is_joined and (not before or opens_block(line))
        is_chosen = opens and size >= _LEAST and crc32(encode(line)) % 6 == 0
        if is_chosen or (opens and size >= _MOST) or (size >= 2 * _MOST and row not in layout.code):
            yield range(start, row)
            start, size = row, 0
        stop = layout.code[row].rows.stop if row in layout.code else row + 1
        size, row = size + sum(weight_of(line) + 1 for line in lines[row:stop]), stop
    yield range(start, rows.stop)
