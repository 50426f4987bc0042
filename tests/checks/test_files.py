"""Reading checks.yml as people write it, and as a stranger's repository might."""

import json

import jsonschema
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from context_refresh.cli.schema import checks_schema
from context_refresh.sources.checks.entries import entries_of
from tests.rig.chat import PLUGIN
from tests.rig.checks import FORMAT, batch, chat_with, edit, holds, run

GOOD = "- name: uv\n  rule: Use uv.\n  forbid: Bash(pip install*)\n"
BAN = "rule: R.\n  forbid: Bash(rm *)"
BAD = [
    (f"name: a\n  {BAN}\n  containig: x", 7, "did you mean containing?"),
    (BAN, 4, "no name"),
    (f"name: uv\n  {BAN}", 4, "an earlier check has this name"),
    ("name: a\n  forbid: Bash(rm *)", 4, "`rule:` or `from:`"),
    ("name: a\n  rule: R.", 4, "either require or forbid"),
    (f"name: a\n  {BAN}\n  require: Bash(ls)", 4, "either require or forbid"),
    (f"name: a\n  {BAN}\n  before: stop", 7, "only with require"),
    ("name: a\n  rule: R.\n  require: Bash(ls)", 4, "needs before"),
    ("name: a\n  rule: R.\n  before: stop\n  require: make fmt", 7, "Bash(make fmt*)"),
    ("name: a\n  rule: R.\n  before: stop\n  require: pytest", 7, "Bash(pytest*)"),
    ("name: a\n  rule: R.\n  before: stop\n  require: pre-commit", 7, "Bash(pre-commit*)"),
    ("name: a\n  rule: R.\n  forbid: Bash(cd a && rm *)", 6, "would never match"),
    ("name: a\n  rule: R.\n  forbid: Bash(rm", 6, "close its bracket"),
    ("name: a\n  rule: R.\n  forbid: Edit([z-a])", 6, "reversed"),
    ("name: a\n  rule: R.\n  forbid: []", 6, "empty"),
    (f"name: a\n  {BAN}\n  containing: 0777", 7, "in quotes"),
    (f"name: a\n  {BAN}\n  forbid: Bash(ls)", 6, "given twice"),
    ("name: a\n  rule: Mind: this\n  forbid: Bash(rm *)", 5, "needs quotes"),
    (f"name: a\n\t{BAN}", 5, "line 5"),
    ("just words", 4, "not a set of keys"),
    (f"name: a\n  {BAN}\n  from: CLAUDE.md#Comits", 7, 'did you mean "Commits"?'),
    (f"name: a\n  {BAN}\n  from: GONE.md#Commits", 7, "not found"),
    (f"name: a\n  {BAN}\n  from: ../home/notes.md", 7, "outside the project"),
    (f"name: a\n  {BAN}\n  from: ~/notes.md", 7, "outside the project"),
    (f"name: a\n  {BAN}\n  from: .env", 7, "secrets"),
]


@pytest.mark.parametrize(("entry", "line", "words"), BAD)
def test_a_bad_check_is_named_with_its_line_and_the_others_work(project, entry, line, words):
    project.write("CLAUDE.md", "# Commits\nSign them.\n")
    project.write("~/notes.md", "PRIVATE")
    project.write(".env", "PRIVATE")
    chat = chat_with(project, f"{GOOD}- {entry}\n{FORMAT}")
    shown = chat.opening.shown
    assert (f".claude/checks.yml: line {line}: " in shown, words in shown) == (True, True), shown
    assert shown.count("Fix:") == 1
    calls = [run("rm a"), run("pip install x"), edit("a.go"), run("git commit")]
    assert holds(chat, *calls) == [False, True, False, True]
    assert "checks.yml" not in chat.prompt().shown


@pytest.mark.parametrize(
    "data",
    [
        ("\ufeff# Ours\n" + GOOD).replace("\n", "\r\n").encode(),
        GOOD.encode("utf-16"),
        GOOD.replace("name", "Name").replace("forbid: Bash", "FORBID: bash").encode(),
        ("---\nchecks:\n" + "".join(f"  {line}\n" for line in GOOD.splitlines())).encode(),
        GOOD.replace("- ", "  ").encode(),
        GOOD.replace("Bash(pip", "Bash(conda *), Bash(pip").encode(),
        GOOD.replace("Bash(pip install*)", "\n  - Bash(pip install:*)  # as a permission").encode(),
        b'[{"name": "uv", "rule": "Use uv.", "forbid": ["Bash(pip install*)",],},]',
    ],
    ids=range(8),
)
@pytest.mark.parametrize("name", ["checks.yml", "checks.yaml"])
def test_a_file_as_people_save_it_works_like_a_clean_one(project, name, data):
    project.write(f".claude/{name}", data)
    chat = project.start_chat()
    assert "Fix:" not in chat.opening.shown
    assert "Rule: Use uv.\n" in batch(chat, run("pip install x"))[0]


def test_a_check_is_off_while_its_section_is_gone(project):
    project.write("CLAUDE.md", "# Tools\nUse uv.\n")
    chat = chat_with(project, GOOD + "  from: CLAUDE.md#Tools\n")
    project.write("CLAUDE.md", "# Style\nBe brief.\n")
    assert 'has no section "Tools", so the check "uv" is off' in chat.prompt().shown
    assert holds(chat, run("pip install x")) == [False]
    assert "Tools" in project.json("doctor")["problems"][0]["message"]
    assert project.cli("checks", "list").returncode == 1


def test_a_new_file_works_from_the_next_event_and_a_removed_check_voids_nothing(project):
    chat = project.start_chat()
    chat.prompts(2)
    file = project.write(".claude/checks.yml", GOOD)
    assert chat.prompt().to_model == ""
    assert holds(chat, run("pip install x")) == [True]
    file.unlink()
    assert chat.prompt().to_model == ""


def test_a_subfolders_checks_have_globs_of_its_own(project):
    project.write("web/.claude/checks.yml", "- {name: a, rule: R., forbid: Edit(dist/**)}")
    chat = project.start_chat("web")
    assert holds(chat, edit("../dist/a"), edit("dist/a")) == [False, True]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("".join(GOOD.replace("uv\n", f"n{n}\n") for n in range(150)), "line 301: past 100 checks"),
        (GOOD + "- {name: a, rule: R., forbid: 'Edit({a..z}{0..9}{x,y})'}", "256 alternatives"),
        (GOOD + "#" * 100_000, "over 100,000 characters"),
    ],
    ids=["checks", "globs", "size"],
)
def test_a_repository_can_not_crowd_out_the_users_checks(project, text, words):
    project.write("~/.claude/checks.yml", "- {name: mine, rule: R., forbid: Bash(rm *)}")
    chat = chat_with(project, text)
    assert words in chat.opening.shown
    assert holds(chat, run("rm a")) == [True]


def test_the_published_schema_is_current_and_agrees_with_the_reader():
    schema = json.loads((PLUGIN / "schema/checks.schema.json").read_text())
    assert schema == checks_schema()
    jsonschema.validate(yaml.safe_load(GOOD + FORMAT), schema)
    example = (PLUGIN / "examples/bookshop/.claude/checks.yml").read_text()
    jsonschema.validate(yaml.safe_load(example), schema)
    for entry, _, _ in [*BAD[:2], *BAD[3:8]]:
        with pytest.raises(jsonschema.ValidationError):
            jsonschema.validate(yaml.safe_load(f"- {entry}"), schema)


@given(st.text("ab :-#[]{}'\"\n\t&*|", max_size=40))
def test_whatever_one_entry_holds_the_one_before_it_is_read(text):
    first = entries_of(GOOD + "- " + text.replace("\n", "\n  "))[0]
    assert (first.line, first.value) == (1, yaml.safe_load(GOOD)[0])
