import pytest
import yaml
from hypothesis import strategies as st

from context_refresh.parsers.frontmatter import HeaderError, read, read_comments, split

TEXTS = st.text("ab1 :#-'\"[{,*/.é", max_size=12)
HEADERS = st.dictionaries(
    st.sampled_from(["description", "paths", "alwaysApply", "x-tool"]),
    st.none() | st.booleans() | st.integers() | TEXTS | st.lists(TEXTS, max_size=3),
    min_size=1,
)


def test_a_header_that_is_yaml_is_read_as_pyyaml_reads_it(for_all):
    def agree(header, flow):
        text = yaml.safe_dump(header, default_flow_style=flow, allow_unicode=True)
        block, body = split(f"---\n{text}---\nbody\n")
        assert (read(block), body) == (header, "body\n")

    for_all(agree, HEADERS, st.sampled_from([None, False]))


def test_one_loose_value_does_not_disturb_the_others(for_all):
    def holds(header):
        text = "globs: **/*.ts\n" + yaml.safe_dump(header, allow_unicode=True)
        assert read(text) == {"globs": "**/*.ts", **header}
        comments = "".join(f"# {line}\n" for line in text.splitlines())
        assert read_comments(comments) == {"globs": "**/*.ts", **header}

    for_all(holds, HEADERS)


@pytest.mark.parametrize(
    ("block", "header"),
    [
        ("", {}),
        (
            "globs: **/*.ts, *.tsx\nalwaysApply: no",
            {"globs": "**/*.ts, *.tsx", "alwaysApply": False},
        ),
        ("globs: *.ts # web only", {"globs": "*.ts"}),
        ("globs: [*.ts] #web\nnote: a: see #12", {"globs": ["*.ts"], "note": "a: see #12"}),
        ("Last updated: May\nglobs: *.ts", {"Last updated": "May", "globs": "*.ts"}),
        ("globs:\n  *.ts\n  *.js", {"globs": ["*.ts", "*.js"]}),
        ("globs:*.ts", {"globs": "*.ts"}),
        ("globs: {a,b}/*.ts", {"globs": "{a,b}/*.ts"}),
        ('globs: "a", "b"', {"globs": '"a", "b"'}),
        ('globs: "src\\*.cs"', {"globs": "src\\*.cs"}),
        ("globs: [**/*.{a,b}, '*.c']", {"globs": ["**/*.{a,b}", "*.c"]}),
        ("globs: [\n  *.a,\n  *.b\n]", {"globs": ["*.a", "*.b"]}),
        ("paths:\n  - **/*.py\n  # no\n  - 'a'", {"paths": ["**/*.py", "a"]}),
        ("paths:\n- *.py\n- *.c\nx: 1", {"paths": ["*.py", "*.c"], "x": 1}),
        ("paths:\n\t- a\n  -\tb\nx:\t1", {"paths": ["a", "b"], "x": 1}),
        ("description: Use when: a\n  or b", {"description": "Use when: a or b"}),
        ("description: [WIP] rules", {"description": "[WIP] rules"}),
        ("a:\n  b:\n    - c: *.py\n      d: 1", {"a": {"b": [{"c": "*.py", "d": 1}]}}),
        ("On: 1\nApply-To: x\n2: y", {"On": 1, "Apply-To": "x", "2": "y"}),
    ],
)
def test_a_header_is_read_as_its_author_meant_it(block, header):
    assert read(block) == header


@pytest.mark.parametrize(
    ("block", "cause"),
    [
        ("just words", "line 1 of the header is not `key: value`"),
        ("- a\n- b", "not `key: value`"),
        ("a: 1\nalwaysApply true", "line 2 of the header"),
        ("paths: [a, b\nx: 1", r"a \[ is never closed in `paths`"),
        ('paths:\n  - "a', "a quote is never closed in `paths`"),
        ("a: " + "b" * 65_534, "over 65,536 characters"),
    ],
    ids=lambda value: value[:20],
)
def test_a_hopeless_header_is_refused_with_its_cause(block, cause):
    with pytest.raises(HeaderError, match=cause):
        read(block)


@pytest.mark.parametrize(
    ("text", "block", "body"),
    [
        ("---\na: 1\n---\nbody\n---\nmore", "a: 1\n", "body\n---\nmore"),
        ("\n--- \n# why\na: 1\n\nb: |\n  ---\n...", "# why\na: 1\n\nb: |\n  ---\n", ""),
        ("---\n---\nbody", "", "body"),
        ("---\npaths src\n---\nbody", "paths src\n", "body"),
    ],
)
def test_frontmatter_is_split_from_the_body(text, block, body):
    assert split(text) == (block, body)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "# Title\n---\na: 1\n---\n",
        "---\nSome prose.",
        "---\n\nNote: prose.\n",
        "---\n# Title\n---\n",
        "---\n\n# Title\n\nNote: prose.\n\n---\nMore.",
        "----\na: 1\n----\n",
    ],
)
def test_a_horizontal_rule_opens_no_header(text):
    assert split(text) == (None, text)


def test_a_header_that_is_never_closed_is_refused():
    with pytest.raises(HeaderError, match="no closing ---"):
        split("---\npaths: src/**\n# Title\n")


@pytest.mark.parametrize(
    ("text", "header"),
    [
        ("# Git rules\n# See also: a.md\n# https://a.b\n#priority: high\n", {"priority": "high"}),
        ("# paths:\n#   - *.py\n# - b\n# A remark\n#   - c\n", {"paths": ["*.py", "b"]}),
        ("# topics: a\n#   an indented remark\n", {"topics": "a"}),
        ("\n---\n# paths: [a,\n#   b]\nkey: 1\n# topics: c\n", {"paths": ["a", "b"]}),
        ("# Title\n\n# before: a remark on the next key\nkey: 1", {}),
        ("# paths: [a\n# description: 'tis", {"paths": "[a", "description": "'tis"}),
        ("paths: a", {}),
    ],
)
def test_the_opening_comment_is_a_header(text, header):
    assert read_comments(text) == header
