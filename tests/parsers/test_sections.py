"""Laws of dividing a rule file, and of the excerpts made from it."""

from hypothesis import given
from hypothesis import strategies as st

from context_refresh.model import Item
from context_refresh.render.excerpts import changes, digest, for_moment, rows_by_moment
from context_refresh.sources.rules.tiers import NATIVE
from context_refresh.text.layout import layout_of
from context_refresh.text.moments import COMMIT
from context_refresh.text.sections import sections_of
from context_refresh.text.strings import count_tokens

LINES = st.sampled_from(
    [
        *("# Title {}", "## Same", "### Commits", "Setext {}\n---", "key{}:", "  inner: {}", ""),
        *("- Never do {}.", "  - unless {}", "Run this {}:", "```\ncode {}\n```", "```", "| {} |"),
        *("Plain words {} " * 30, "規則{}を守る。" * 400, "---", "x" * 2500),
    ]
)
TEXTS = st.lists(LINES, max_size=40).map(
    lambda lines: "\n".join(line.replace("{}", str(n)) for n, line in enumerate(lines))
)


def squeezed(text):
    return "".join(text.split())


@given(TEXTS | st.text())
def test_every_character_is_in_one_section_and_no_two_share_a_name(text):
    sections = sections_of(text)
    bodies = (layout_of(text).text_of(section.rows) for section in sections)
    assert squeezed("".join(bodies)) == squeezed(text)
    assert len({section.name for section in sections}) == len(sections)


@given(TEXTS | st.text(), st.integers(0, 2000))
def test_an_excerpt_is_the_files_own_text_within_its_limit(text, limit):
    item = Item(NATIVE, "CLAUDE.md", text)
    moment = for_moment({item: rows_by_moment(text).get(COMMIT, [])})
    for selection, most in ((digest([item], limit, {}), limit), (moment, 400)):
        excerpt, rest = selection.text_of(text), text
        assert count_tokens(excerpt) <= most
        for line in excerpt.split("\n"):
            rest = rest[rest.index(line) + len(line) :]


@given(TEXTS, st.integers(0, 100), LINES)
def test_an_edit_sends_every_line_that_is_new(text, place, line):
    lines, added = text.split("\n"), line.replace("{}", "new")
    edited = Item(NATIVE, "CLAUDE.md", "\n".join([*lines[:place], added, *lines[place:]]))
    excerpt = changes(edited, {section.name: section.version for section in sections_of(text)})
    assert excerpt is None or "new" not in added or squeezed(added) in squeezed(excerpt.text)
