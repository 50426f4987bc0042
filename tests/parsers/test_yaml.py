import pytest
import yaml
from hypothesis import strategies as st

from context_refresh.parsers.yaml_subset import YamlError, loads

TEXTS = st.text("ab  \n\t:#-'\"\\[,*é", max_size=14)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | TEXTS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXTS, inner, max_size=3),
    max_leaves=8,
)


def test_what_pyyaml_writes_is_read_as_pyyaml_reads_it(for_all):
    def agree(value, flow, style, width):
        node = yaml.SafeDumper(None, default_flow_style=flow).represent_data([value, value])
        restyle(node, style)
        text = yaml.serialize(node, Dumper=yaml.SafeDumper, width=width)
        assert repr(loads(text)) == repr(yaml.safe_load(text))

    styles = st.sampled_from([None, "'", '"', "|", ">"])
    for_all(agree, VALUES, st.sampled_from([None, True, False]), styles, st.sampled_from([8, 80]))


def restyle(node, style):
    if isinstance(node, yaml.ScalarNode):
        node.style = style if node.tag.endswith(":str") else None
    else:
        for child in node.value:
            for inner in child if isinstance(child, tuple) else [child]:
                restyle(inner, style)


def test_numbers_resolve_as_in_pyyaml(for_all):
    def agree(text):
        assert repr(loads(f"a: {text}0")) == repr(yaml.safe_load(f"a: {text}0"))

    for_all(agree, st.text("0018_.:+-exb", max_size=5), examples=600)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "%YAML 1.1\n--- # start\na: [yes, No, ~, y, 1e3, 1.5e+3, 0o7, 010, 1:30, -.inf]\n...\n",
        "a:\n- b: 1\n  c:\n  - - d\n-\ne: # none\n",
        "a: one\n  two\n\n  three # end\nb: http://x/#y\n",
        "a: {b: [1,\n # c\n 2,], d, 'e': f g, \"h\":1}\n",
        "a: [b: 1, c]",
        "a: |+\n  x\n\n   y\n\nb: >-\n  x\n  y\n\n  z\n    w\nc: |1\n   x",
        "a: \"x\\\n  y \\u00e9\\t\n\n z\"\nb: 'it''s'",
        "a: &a {x: 1, y: 1}\nb: &b\n  y: 2\n  z: 2\nc:\n  z: 3\n  <<: [*a, *b]\n",
        "? a\n: b\n1: !!str 2\n",
    ],
)
def test_yaml_as_people_write_it_is_read_as_pyyaml_reads_it(text):
    assert repr(loads(text)) == repr(yaml.safe_load(text))


def test_a_timestamp_stays_text():
    assert loads("at: 2026-03-02T09:00:00Z") == {"at": "2026-03-02T09:00:00Z"}


def doubling(entry):
    return "a0: &a0 {x: y}\n" + "".join(
        f"a{n + 1}: &a{n + 1} {entry.replace('@', f'*a{n}')}\n" for n in range(70)
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a: 1\nb: [1,\n 2", r"line 2: a \[ is never closed"),
        ("a: 1\nb: 'x\n\n", "line 2: a quote is never closed"),
        ("a: b: c", "line 1: a value with a colon in it needs quotes"),
        ("a: *.py", r"starts with \* needs quotes"),
        ("a: @me", "starts with @ needs quotes"),
        ('a: "x" y', "text follows the end of a value"),
        ('a: "C:\\dir"', "backslash"),
        ("a: > 5", r"can't follow \| or >"),
        ("a:\n\tb: 1", "line 2: a tab"),
        ("a:\n    b: 1\n  c: 2", "line 3: the indentation"),
        ("a: 1\nb", "line 2: this line is not `key: value`"),
        ("a: 1\n---\nb: 2", "line 2: a second document"),
        ("a: !!python/object x", "tags are not read"),
        ("a: &a [*a]", "an anchor above it"),
        ("<<: 1", "takes a map"),
        ("{[a]: 1}", "can't be a key"),
        (f"{2**70}: 1", "needs quotes to be a key"),
        (doubling("[@, @]"), "aliases expand to over"),
        (doubling("{<<: [@, @]}"), "aliases expand to over"),
        (f"- &a {'x' * 1000}\n" + "- *a\n" * 1000, "aliases expand to over"),
        (doubling("[@]"), "more than 64 deep"),
        ("[" * 65 + "]" * 65, "more than 64 deep"),
        ("- " * 2**19, "more than 64 deep"),
        ("&a !!str &b [" * 1000, "more than 64 deep"),
    ],
    ids=lambda value: value[:20],
)
def test_an_error_has_the_line_and_the_cause(text, message):
    with pytest.raises(YamlError, match=message):
        loads(text)


def test_input_at_the_limits_is_read():
    assert repr(loads("[" * 64 + "]" * 64)) == "[" * 64 + "]" * 64
    assert loads("1" * 2**20) == "1" * 2**20
    assert loads("[" + "a, " * 2**15 + "]") == ["a"] * 2**15
