"""What must hold for any pack and any task; too many cases to start a hook for each."""

import json
import shutil

import yaml
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from context_refresh.config.project import find_project
from context_refresh.config.settings import Settings
from context_refresh.disk.reader import Reader
from context_refresh.sources.knowledge.conditions import evaluate
from context_refresh.sources.knowledge.library import Library
from context_refresh.sources.knowledge.tier import TIER

seeded = settings(
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=list(HealthCheck),
)
WORDS = "refund Refunds roll back rollback index the and ops pack UPS 退款 OrderId (opening) # >"
phrases = st.lists(st.sampled_from(WORDS.split()), min_size=1, max_size=3).map(" ".join)
tasks = st.lists(phrases, min_size=1, max_size=3).map(" ".join)
headings = st.lists(st.tuples(st.integers(1, 4), phrases), max_size=8)
KEYS = """files path file sections keywords semantic_index scenarios name id loading auto_load
    available attributes terminology required conditional source condition paths topics exists
    level quick_index knowledge_packs agents context_graph requires"""
NAMES = ["a.md", "..", "", "/", "knowledge/ops/", "ops", "{x", "a.md#", "\0", "a\tb", "x == 1"]
anything = st.recursive(
    st.none() | st.booleans() | st.integers(-1, 4) | st.sampled_from(NAMES) | phrases,
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS.split()), inner)
    ),
    max_leaves=12,
)


def library_of(shop, cache=""):
    project = find_project(str(shop.root))
    return Library(project, Settings(), Reader([project.root]), cache)


def write_pack(shop, titles, body=""):
    shutil.rmtree(shop.root / ".claude", ignore_errors=True)
    parts = (f"{'#' * level} {title}\n\n<{n}> {body}\n" for n, (level, title) in enumerate(titles))
    shop.pack_file("ops/a.md", "<top>\n" + "\n".join(parts))


def test_only_required_files_count_as_missing(shop):
    shop.pack_file("ops/manifest.yaml", "files: [a.md, b.md, {path: c.md, required: false}]")
    shop.pack_file("ops/a.md", "Text.")
    (problem,) = library_of(shop).missing_files()
    assert problem.file == ".claude/knowledge/ops/b.md"


def test_any_words_are_only_ever_text_to_the_ranking(shop):
    write_pack(shop, [(2, "Refunds"), (2, "Paging")], body="money returned to the card")
    library = library_of(shop)
    syntax = st.sampled_from([*"\"'*^:(){}+-,\0\ud800ー", " AND ", " NOT ", "NEAR(", "body:"])

    @seeded
    @given(st.lists(syntax | st.text(max_size=2), max_size=5).map("".join))
    def check(noise):
        assert library.for_task(f"money returned {noise} card {noise}", {}).pointed

    check()


def test_any_run_of_tasks_and_then_level_3_sends_each_line_once(shop):
    @seeded
    @given(headings, st.lists(tasks, max_size=4))
    def check(titles, prompts):
        write_pack(shop, titles)
        library, held = library_of(shop), {}
        sent, pointed = [], []
        for prompt in prompts:
            items, new = library.for_task(prompt, held, pointed)
            sent += [item for item in items if item.tier is TIER]
            pointed += new
            held.update((item.name, item.version) for item in sent)
            assert library.for_task(prompt, held, pointed).items == []
        sent += [item for item in library.for_request("ops 3", held) if item.tier is TIER]
        present = {item.name: item.text for item in library.survey([item.name for item in sent])}
        assert present == {item.name: item.text for item in sent}
        # A section that follows one of its own subsections is sent without it.
        text = "".join(item.text for item in sent)
        assert [text.count(f"<{n}>") for n in ["top", *range(len(titles))]] == [1] * (
            len(titles) + 1
        )

    check()


def test_values_of_any_shape_never_raise_and_the_index_changes_nothing(shop, tmp_path):
    def outcome(cache):
        library = library_of(shop, cache)
        items = library.survey([]) + library.for_agent("dev", "refund the order", {})
        items += library.for_request("ops refund", {}) + library.for_task("a refund", {}).items
        return [vars(item) for item in items], list(map(str, library.problems))

    @seeded
    @given(anything, anything, anything)
    def check(manifest, contract, registry):
        write_pack(shop, [(2, "Refunds")])
        shop.pack_file("ops/manifest.yaml", yaml.safe_dump(manifest))
        shop.agent("dev", json.dumps({"required": contract, "conditional": contract}))
        shop.write(".claude/registry.yaml", yaml.safe_dump({"knowledge_packs": registry}))
        outcome(str(tmp_path / "cache"))
        assert outcome(str(tmp_path / "cache")) == outcome("")

    check()


@seeded
@given(st.text("ab.'\" =!&|[],\0notinadr", max_size=20))
def test_any_condition_is_true_false_or_prose(condition):
    assert evaluate(condition, lambda key: "a") in (True, False, None)


@seeded
@given(st.text(st.characters(blacklist_characters="'\0\n"), max_size=12))
def test_a_quoted_value_is_only_ever_compared(value):
    assert evaluate(f"a.b == '{value}'", lambda key: value) is True
    assert evaluate(f"a.b == '{value}'", lambda key: value + "x") is False
