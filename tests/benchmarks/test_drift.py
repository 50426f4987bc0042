import pytest

from benchmarks import drift
from benchmarks.drift_measure import Request, Run, distances, misses, rules_in, serialise
from benchmarks.drift_notes import large_file
from benchmarks.drift_workloads import PULLED_EDIT, USERS_EDIT, Script, rule_files, tools

RULE = 'Say "café" twice.'


def request_of(*texts, system=""):
    return serialise({"system": system, "messages": [{"content": text} for text in texts]})


def test_distance_grows_by_a_token_for_four_characters():
    (near,) = distances(request_of(RULE, ""), [RULE])
    (far,) = distances(request_of(RULE, "x" * 4000), [RULE])

    assert near < 10
    assert far - near == 1000


def test_the_latest_copy_counts_and_the_system_prompt_comes_first():
    filler = "x" * 4000

    assert distances(request_of(filler, system=RULE), [RULE])[0] >= 1000
    assert distances(request_of(filler, RULE, system=RULE), [RULE])[0] < 10


@pytest.mark.parametrize("edit", [USERS_EDIT, PULLED_EDIT])
def test_an_edit_makes_one_rule_absent_although_its_old_text_is_there(edit):
    before = rule_files()["backend.md"]
    after = rules_in([before.replace(*edit)])

    assert distances(request_of(before), after).count(None) == 1


def test_no_rule_can_stand_in_for_another():
    rules = rules_in(rule_files().values())

    assert len(rules) == 64
    assert all(sum(rule in other for other in rules) == 1 for rule in rules)


def test_the_large_file_has_the_same_rules_and_is_mostly_notes():
    text, files = large_file(), rule_files().values()

    assert rules_in([text]) == rules_in(files)
    assert len(text) > 3 * sum(map(len, files))
    assert [text.count(old) for old, _ in (USERS_EDIT, PULLED_EDIT)] == [1, 1]


@pytest.mark.parametrize(
    ("is_bare", "missed"),
    [(True, []), (False, ["mix: 1 requests lack a rule of the large CLAUDE.md"])],
)
def test_only_an_agent_with_just_the_digest_may_lack_a_rule_of_the_large_file(is_bare, missed):
    run = Run([Request("agent", [None, 10], is_bare)], injected=0)

    assert misses({("mix", "plugin-claude-md"): run}) == missed


def test_an_absent_rule_counts_as_lacking_and_not_as_a_distance():
    run = Run([Request("main", [10, 20]), Request("agent", [None, 90])], injected=0)

    assert (run.median, run.longest, run.lacking) == (20, 90, 1)


@pytest.mark.parametrize(
    ("distance", "injected", "missed"),
    [
        (79_999, 100, []),
        (80_000, 100, ["prompts: a rule was 80,000 tokens back"]),
        (None, 100, ["prompts: 1 of 1 requests lack a rule"]),
        (5, 101, ["prompts: only 89.9% fewer tokens than with every prompt"]),
    ],
)
def test_each_target_can_be_missed_and_only_by_the_plugin(distance, injected, missed):
    runs = {
        ("prompts", "plugin"): Run([Request("main", [distance])], injected),
        ("prompts", "every-prompt"): Run([Request("main", [None, 500_000])], 1000),
    }

    assert misses(runs) == missed


def test_the_long_turn_has_300_calls(tmp_path):
    (prompt,) = tools(Script(tmp_path, tmp_path / "CLAUDE.md"))

    assert drift.count_calls(prompt.tools) == 300
