"""The fuzzer's checks, on a fixed sample, and the inputs on which it has found a fault."""

import pytest
from hypothesis import strategies as st

from benchmarks import fuzz
from benchmarks.fuzz_targets import TARGETS, Target

FINDS = [
    ("jsonc", '{"a": 1\r\r\n}'),
    ("yaml_subset", "- &x !!str \n- "),
    ("yaml_subset", "- <<: >\n  <<: {a: 1}"),
    ("yaml_subset", "'x y'#b: "),
    ("yaml_subset", "&a\n" * 2000),
]


@pytest.mark.parametrize("name", TARGETS)
def test_any_text_gives_the_oracles_answer_or_the_named_error(for_all, name):
    check, words = TARGETS[name]
    for_all(check, st.lists(st.sampled_from(words), min_size=2, max_size=20).map("".join))


@pytest.mark.parametrize(("name", "text"), FINDS, ids=lambda value: repr(value)[:30])
def test_a_fault_that_was_found_stays_fixed(name, text):
    TARGETS[name].check(text)


def test_the_fuzzer_reports_its_run(capfd):
    assert fuzz.main(["jsonc", "--seconds", "0.1", "--random"]) == 0
    assert "0 finds" in capfd.readouterr().out


def test_the_fuzzer_sees_a_fault_and_shrinks_its_input():
    target = Target(lambda text: 1 / ("{" not in text), ["word"])
    assert "ZeroDivisionError" in fuzz.fault(target, b"a { b")
    assert fuzz.shrink(target, b"some \x80 { text") == b"{"
