import json

import pytest
from hypothesis import strategies as st

from context_refresh.parsers.jsonc import JsonError, loads
from context_refresh.parsers.jsonc_edit import remove_value, set_value

TEXTS = st.text('a"\\/#*\n\0é😀', max_size=5)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(-1e300, 1e300) | TEXTS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXTS, inner, max_size=3),
    max_leaves=6,
)
INDENTS = st.sampled_from([None, 2, "\t"])


def test_valid_json_is_read_as_json_reads_it(for_all):
    def agree(value, indent, ascii_only):
        text = json.dumps(value, indent=indent, ensure_ascii=ascii_only)
        assert repr(loads(text)) == repr(value)

    for_all(agree, VALUES, INDENTS, st.booleans())


def test_comments_and_trailing_commas_are_let_pass():
    text = '// a\n{ # b\n "url": "http://x/*y*/#z", /* c\n */ "list": [1, 2,],\n} // d'
    assert loads(text) == {"url": "http://x/*y*/#z", "list": [1, 2]}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("{'secret': 1}", "line 1, column 2: single quotes"),
        ('{"a": “secret”}', "line 1, column 7: curly quotes"),
        ('{\n "a": 1\n "secret": 2\n}', "line 3, column 2: a comma is missing"),
        ('{"secret" 1}', "a colon is missing"),
        ("{secret: 1}", "a key needs double quotes"),
        ('{"a": secret}', "text needs double quotes"),
        ('{"a": "secret\n"}', "a string is not closed"),
        ('{"a": "C:\\secret"}', "backslash"),
        ('{"a": True}', "lower case"),
        ('{"a": 01}', "not a JSON number"),
        ('{"a": }', "a value is missing"),
        ('{"a": 1,,}', "a comma too many"),
        ('{"a": [1}', "a ] is missing"),
        ('{"a": 1', "ends too early"),
        ('{"a":\xa01}', "invisible character"),
        ("{} secret", "more text after the end"),
        ("{\n<<<<<<< secret\n}", "merge conflict"),
        ("{} /* secret", "never closed"),
        ("// secret", "no value"),
        ("[" * 101 + "]" * 101, "more than 100 deep"),
        ("1" * 5000, "too long"),
    ],
    ids=lambda value: value[:20],
)
def test_an_error_has_the_place_and_the_cause_and_none_of_the_text(text, message):
    with pytest.raises(JsonError, match=message) as caught:
        loads(text)
    assert "secret" not in str(caught.value)


def test_input_at_the_limits_is_read():
    assert loads("[" * 100 + "]" * 100) == json.loads("[" * 100 + "]" * 100)
    assert loads('"' + '\\"' * 2**18 + '"') == '"' * 2**18


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("{}\n", '{\n  "b": 2\n}\n'),
        ('{"a": 1}', '{"a": 1, "b": 2}'),
        ('{\n\t"a": 1 // one\n}', '{\n\t"a": 1, // one\n\t"b": 2\n}'),
        ('{\n    "a": 1,\n}', '{\n    "a": 1,\n    "b": 2,\n}'),
        ('{\r\n  "a": 1\r\n}', '{\r\n  "a": 1,\r\n  "b": 2\r\n}'),
        ("{\n  // none yet\n}", '{\n  // none yet\n  "b": 2\n}'),
    ],
)
def test_a_new_key_follows_the_layout_and_leaves_no_trace(before, after):
    assert set_value(before, ["b"], 2) == after
    assert remove_value(after, ["b"]) == before


def test_missing_parents_are_made():
    assert set_value("", ["a", "b"], 1) == '{\n  "a": {\n    "b": 1\n  }\n}\n'
    assert set_value("// mine", ["a"], 1) == '// mine\n{\n  "a": 1\n}\n'


def test_only_the_value_is_replaced():
    text = '{"a": {"b" : /* was */ 1 , "c": 1}} # end'
    assert set_value(text, ["a", "b"], "é") == text.replace("1", '"é"', 1)


def test_of_equal_keys_the_last_is_set_and_all_are_removed():
    assert set_value('{"a": 1, "a": 2}', ["a"], 3) == '{"a": 1, "a": 3}'
    assert remove_value('{"a": 1, "b": 0, "a": 2}', ["a"]) == '{"b": 0}'


@pytest.mark.parametrize("text", ["", "[]", '{"a": 1}', '{"a": {"c": 1}}'])
def test_removing_what_is_absent_changes_nothing(text):
    assert remove_value(text, ["a", "b"]) == text


@pytest.mark.parametrize("text", ['{"a": 1}', "[]", '{"a": {}'])
def test_an_edit_never_overwrites_what_it_does_not_understand(text):
    with pytest.raises(JsonError):
        set_value(text, ["a", "b"], 1)


def test_an_edit_changes_one_value_and_can_be_undone(for_all):
    def holds(inner, value, indent):
        text = json.dumps({"outer": inner, "last": 1}, indent=indent)
        edited = set_value(text, ["outer", "new"], value)
        assert json.loads(edited) == {"outer": {**inner, "new": value}, "last": 1}
        assert remove_value(edited, ["outer", "new"]) == text

    for_all(holds, st.dictionaries(TEXTS, VALUES, max_size=2), VALUES, INDENTS, examples=150)
