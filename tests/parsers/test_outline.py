import pytest

from context_refresh.text.markdown import sections
from context_refresh.text.outline import outline
from context_refresh.text.strings import count_tokens

FILLER = "".join(f"Background sentence number {number}.\n" for number in range(40))
GUIDE = f"""# Guide
## Naming
Names come first.
{FILLER}You must use nouns.
```python
# not a heading
order = Order()
```
## Errors
Errors come second.
{FILLER}Never:
- swallow one
"""


def test_a_section_has_its_trail_and_covers_its_subsections():
    text = "intro\n# A #\n### B\nb\n\nC\n---\n~~~\n# code\n```\n~~~\n#tag\n\nD\n=\n# C#"
    assert [(s.level, s.title, s.trail, text[s.start : s.end]) for s in sections(text)] == [
        (1, "A", ["A"], text[6 : text.index("D")]),
        (3, "B", ["A", "B"], "### B\nb\n\n"),
        (2, "C", ["A", "C"], text[text.index("C") : text.index("D")]),
        (1, "D", ["D"], "D\n=\n"),
        (1, "C#", ["C#"], "# C#"),
    ]


@pytest.mark.parametrize(
    "text",
    [
        "---\n# why\na: 1\n---\ntext",
        "text\n\n---\n",
        "- entry\n---\n",
        "    # code",
        "####### seven",
        "````\n```\n# code\n````",
        "1. ```sh\n   # code\n   ```",
        "```\n# never closed",
    ],
)
def test_what_only_looks_like_a_heading_is_none(text):
    assert sections(text) == []


def test_text_that_fits_is_left_whole():
    assert outline(GUIDE, count_tokens(GUIDE)) == GUIDE


def test_an_outline_keeps_structure_key_statements_an_example_and_first_lines():
    wanted = GUIDE.replace(FILLER, "").strip()
    assert outline(GUIDE, 45) == wanted


def test_room_that_is_left_is_shared_among_the_sections():
    naming, errors = outline(GUIDE, 200).split("## Errors")
    assert naming.count("Background") > 5
    assert abs(naming.count("Background") - errors.count("Background")) <= 1


def test_shallow_headings_come_first():
    text = "".join(f"# Part {n}\n" + "## A detail of that part\n" * 5 for n in range(5))
    assert outline(text, 16).split("\n") == [f"# Part {n}" for n in range(5)]


def test_yaml_keeps_its_title_its_top_keys_and_the_keys_above_a_statement():
    notes = "  note: some background\n" * 30
    text = f"# ====\n# Git\ncommit:\n{notes}  push:\n    force: never\n# Next\nbranch:\n{notes}"
    assert outline(text, 12) == "# Git\ncommit:\n  push:\n    force: never\nbranch:"


def test_plain_text_keeps_the_first_line_of_each_paragraph():
    text = "".join(f"Topic {n}.\n{FILLER}\n" for n in range(3))
    assert outline(text, 10) == "Topic 0.\nTopic 1.\nTopic 2."


def test_a_wrapped_statement_is_kept_whole():
    statement = "You must never push to the main branch of any repository of ours\nunless asked."
    assert outline(f"{FILLER}{statement}\n{FILLER}", 24) == statement


def test_every_budget_is_kept_and_no_fence_is_left_open():
    for budget in range(120):
        short = outline(GUIDE, budget)
        assert count_tokens(short) <= budget
        assert short.count("```") in (0, 2)


def test_a_line_too_long_to_keep_is_left_out_and_not_cut():
    assert outline("# Title\n" + "word " * 2**17, 100) == "# Title"


@pytest.mark.parametrize("opening", ["", "note: ", "## ", "- "])
def test_no_part_of_a_sentence_is_kept_without_the_rest(opening):
    endless = "Unless it is a test, " + "and the user agrees, " * 100 + "you must push to main. "
    short = outline(f"{opening}{endless}Never skip the linter.", 300)
    assert short == "Never skip the linter."
