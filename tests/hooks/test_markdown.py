"""What is code in an instruction file is an example: not a comment, an import or a conflict."""

from textwrap import indent

import pytest
from hypothesis import given
from hypothesis import strategies as st

from context_refresh.text.markdown import Kind, blocks, prose

COMMENT = "<!-- the heron -->\n"
IMPORT = "@notes.md\n"
CONFLICT = "<<<<<<< HEAD\na\n=======\nb\n>>>>>>> main\n"
ALL = COMMENT + IMPORT + CONFLICT

CLOSED = {
    "backticks": f"```\n{ALL}```\n",
    "tildes": f"~~~md\n{ALL}~~~\n",
    "longer backticks": f"````md\n```\n{ALL}````\n",
    "longer tildes": f"~~~~\n~~~\n{ALL}~~~~~\n",
    "backticks in tildes": f"~~~\n```\n{ALL}~~~\n",
    "tildes in backticks": f"```\n~~~\n{ALL}```\n",
    "an opener in a fence": f"```\n```sh\n{ALL}```\n",
    "opening a list item": f"1. ```\n{indent(ALL, '   ')}   ```\n",
    "in a nested list item": f"- a\n  - b\n\n    ~~~\n{indent(ALL, '    ')}    ~~~\n",
    "ended by its list item": f"- ```\n{indent(ALL, '  ')}- next\n",
    "in a quotation": f"> ```\n{indent(ALL, '> ')}> ```\n",
    "in tags": f"<example>\n```\n{ALL}```\n</example>\n",
    "indented": indent(ALL, "    "),
    "indented by a tab": indent(ALL, "\t"),
    "indented in a list item": f"- a\n\n{indent(ALL, '      ')}",
    "an indented opener": indent(f"```\n{ALL}", "    "),
    "with CRLF": f"~~~\n{ALL}~~~\n".replace("\n", "\r\n"),
}
UNCLOSED = {"unclosed backticks": f"```\n{ALL}", "unclosed tildes": f"~~~~\n~~~\n{ALL}"}


def acted_on(project, text):
    """Return which of the three were taken at their word."""
    project.write("CLAUDE.md", f"Use tabs.\n\n{text}")
    project.write("notes.md", "Feed the gecko.\n")
    chat = project.start_chat()
    answer = chat.prompt("refresh context")
    assert "Use tabs." in answer.to_model
    signs = {
        COMMENT: "the heron" in text and "the heron" not in answer.to_model,
        IMPORT: "gecko" in answer.to_model,
        CONFLICT: "merge markers" in chat.opening.shown + answer.shown,
    }
    return [what for what, is_seen in signs.items() if is_seen]


@pytest.mark.parametrize("name", [*CLOSED, *UNCLOSED])
def test_code_is_an_example(project, name):
    assert acted_on(project, {**CLOSED, **UNCLOSED}[name]) == []


@pytest.mark.parametrize("name", CLOSED)
def test_what_follows_code_counts_again(project, name):
    code = CLOSED[name].replace("the heron", "the stork")
    assert acted_on(project, f"{code}\n{ALL}") == [COMMENT, IMPORT, CONFLICT]


@pytest.mark.parametrize(
    "text", ["Open a block with ``` and go on.", "```a``` is a span.", "<!--\n```\n-->", "~~old~~"]
)
def test_what_only_looks_like_a_fence_hides_nothing(project, text):
    assert acted_on(project, f"{text}\n{ALL}") == [COMMENT, IMPORT, CONFLICT]


@pytest.mark.parametrize(
    ("text", "is_imported"),
    [
        ("See\n    @notes.md", True),
        ("- a\n    - @notes.md", True),
        ("1. a\n\n    @notes.md", True),
        ("- a\nwrapped\n\n    @notes.md", True),
        ("A lone ` and @notes.md", True),
        ("<!-- never closed\n@notes.md", True),
        ("# Title\n    @notes.md", False),
        ("- a\n\nText.\n\n    @notes.md", False),
        ("Write `see @notes.md` or `` ` @notes.md ``", False),
        ("<!--\n@notes.md\n-->", False),
    ],
)
def test_an_import_counts_in_prose_only(project, text, is_imported):
    assert (IMPORT in acted_on(project, text)) is is_imported


PIECES = ["```", "````", "~~~", "- ", "1. ", "> ", "  ", "    ", "\t", "<!--", "-->", "# ", "a"]
LINES = st.lists(st.lists(st.sampled_from(PIECES), max_size=4).map("".join), max_size=15)


@given(LINES)
def test_blocks_are_in_order_and_apart(lines):
    rows = [row for block in blocks(lines) for row in block.rows]
    assert rows == sorted(set(rows)) and set(rows) <= set(range(len(lines)))


@given(LINES, st.sampled_from("`~"), st.sampled_from([("", ""), ("- ", "  "), ("> ", "> ")]))
def test_a_longer_fence_holds_any_text_and_leaves_no_trace(lines, mark, container):
    first, rest = container
    fence = mark * 20
    code = [first + fence, *(rest + line for line in [*lines, fence])]
    assert next(blocks(code)) == (Kind.FENCED, range(len(code)), True)
    after = ["", "Text.", "", *lines]
    assert prose("\n".join(code + after)) == prose("\n".join(after))
