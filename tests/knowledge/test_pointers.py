"""A folder of docs that the `knowledge` setting names, and pointers into it."""

import itertools
import json
import sqlite3
import sys
import time
from contextlib import closing

import pytest

from context_refresh.text.strings import count_tokens

GUIDE = """\
---
title: Running
---
# Running the shop

## Shipping
The canary takes traffic for ten minutes.

### Aborting
Drain the pool and page whoever is on duty.

## Commit
Say why in the body. Yes, always.

## Refreshing context
A worker reloads its context when the token expires.
"""
QUESTION = "how much traffic does the canary get?"
POINTER = "- docs/ops.md:6-7 Shipping"


@pytest.fixture
def docs(project):
    project.write("docs/ops.md", GUIDE)
    project.configure(knowledge=["docs"])
    return project


def pointers(answer):
    return [line for line in answer.to_model.splitlines() if line.startswith("- docs/")]


def test_a_fuzzy_match_is_a_path_a_range_and_a_heading(docs):
    answer = docs.start_chat().prompt(QUESTION)
    assert pointers(answer) == [POINTER]
    assert "ten minutes" not in answer.to_model
    assert answer.shown == ""


def test_the_best_three_are_given_and_a_repeat_gets_no_others(docs):
    for number in range(9):
        docs.write(f"docs/more/{number}.md", f"## Part\n{'canary traffic ' * (number + 1)}\n")
    chat = docs.start_chat()
    given = pointers(chat.prompt(QUESTION))
    assert given == [f"- docs/more/{number}.md:1-2 Part" for number in (8, 7, 6)]
    assert count_tokens("\n".join(given)) <= 60
    assert chat.prompt(QUESTION).to_model == ""


def test_no_refresh_repeats_a_pointer_and_a_new_window_can_get_it_again(docs):
    chat = docs.start_chat()
    chat.prompt(QUESTION)
    docs.write("docs/ops.md", f"{GUIDE}\n## Later\nMore.\n")
    assert pointers(chat.prompt("refresh context")) == []
    assert pointers(chat.subagent(QUESTION).opening) == [POINTER]
    assert chat.prompt(QUESTION).to_model == ""
    assert pointers(chat.compact()) == []
    assert pointers(chat.prompt(QUESTION)) == [POINTER]


def test_a_changelog_comes_after_the_manual(docs):
    docs.write("docs/CHANGELOG.md", "## 1.2\nCanary traffic.\n")
    assert pointers(docs.start_chat().prompt(QUESTION))[0] == POINTER


def test_one_shared_word_is_enough_only_in_a_heading(docs):
    docs.write("docs/build.md", "# Building with Bazel\nIt wraps Gradle.\n## Flags\n")
    chat = docs.start_chat()
    assert chat.prompt("we are moving to gradle").to_model == ""
    assert pointers(chat.prompt("we are moving to bazel")) == [
        "- docs/build.md:1-2 Building with Bazel"
    ]


def test_a_section_in_view_is_not_pointed_to(docs):
    chat = docs.start_chat()
    assert "Drain the pool" in chat.prompt("explain shipping").to_model
    assert chat.prompt(QUESTION).to_model == ""
    assert chat.prompt("who is on duty for the pool?").to_model == ""


@pytest.mark.parametrize(
    "prompt",
    [
        "yes",
        "commit this",
        "ok, go on",
        "はい",
        "paint the pool house, its fence and its gate blue",
    ],
)
def test_a_prompt_that_is_not_about_the_docs_costs_nothing(docs, prompt):
    assert docs.start_chat().prompt(prompt).to_model == ""


def test_refresh_context_loads_nothing_by_its_words_but_the_rest_of_the_prompt_does(docs):
    chat = docs.start_chat()
    assert "docs/ops.md" not in chat.prompt("Please refresh context.").to_model
    both = chat.prompt(f"refresh context, then tell me: {QUESTION}")
    assert pointers(both) == [POINTER]
    assert "token expires" not in both.to_model


@pytest.mark.parametrize(
    ("prompt", "expected"),
    [
        ("在庫が足りないときに注文をキャンセルしたい", ["- docs/ja.md:1-2 その一"]),
        ("APIキーの有効期限はいつですか", ["- docs/ja.md:3-4 その二"]),
        ("退款多久才能回到银行卡", ["- docs/zh.md:1-2 甲"]),
        ("コミットしてください", []),
    ],
)
def test_japanese_and_chinese(docs, prompt, expected):
    ja = "在庫がない注文は自動でキャンセルされます。\n## その二\nAPIキーの有効期限は九十日です。"
    docs.write("docs/ja.md", f"## その一\n{ja}\n## その三\nコミットは小さくしてください。\n")
    docs.write("docs/zh.md", "## 甲\n退款会在三天内退回原银行卡。\n## 乙\n每天备份数据库。\n")
    assert pointers(docs.start_chat().prompt(prompt)) == expected


def test_an_edit_or_a_removal_is_seen_by_the_next_prompt(docs):
    other = docs.write("docs/old.md", "Canary traffic, once.\n")
    assert len(pointers(docs.start_chat().prompt(QUESTION))) == 2
    chat = docs.start_chat()
    other.unlink()
    docs.write("docs/ops.md", GUIDE.replace("## Shipping", "Preface.\n\n## Shipping"))
    assert pointers(chat.prompt(QUESTION)) == ["- docs/ops.md:8-9 Shipping"]


def test_the_skill_points_when_its_words_name_nothing(docs):
    answer = docs.start_chat().prompt("/context-refresh:knowledge canary")
    assert pointers(answer) == [POINTER]


def test_a_damaged_or_locked_table_changes_no_answer(docs):
    docs.start_chat().prompt(QUESTION)
    (table,) = docs.state.glob("cache/*/ranking-*.sqlite")
    table.write_bytes(b"not a database" * 100)
    for _ in range(2):
        assert pointers(docs.start_chat().prompt(QUESTION)) == [POINTER]
    with closing(sqlite3.connect(table)) as other:
        other.execute("BEGIN EXCLUSIVE")
        assert pointers(docs.start_chat().prompt(QUESTION)) == [POINTER]
    assert sorted(path.name for path in docs.root.rglob("*") if path.is_file()) == [
        "HEAD",
        "config.json",
        "ops.md",
    ]


def test_a_table_too_slow_to_fill_at_once_is_finished_by_later_prompts(docs, monkeypatch):
    for number in range(20):
        docs.write(f"docs/{number}.md", "Nothing of note.\n")
    docs.in_process = True
    chat = docs.start_chat()
    seconds = itertools.count(step=0.3)
    monkeypatch.setattr(time, "monotonic", lambda: next(seconds))
    given = [pointers(chat.prompt(QUESTION)) for _ in range(12)]
    assert given[0] == []
    assert [found for found in given if found] == [[POINTER]]


def test_without_sqlite_only_declared_matches_work(docs, monkeypatch):
    docs.in_process = True
    docs.configure(knowledge=["docs"], memory={"enabled": False})
    monkeypatch.setitem(sys.modules, "sqlite3", None)
    chat = docs.start_chat()
    assert chat.prompt(QUESTION).to_model == ""
    assert "ten minutes" in chat.prompt("explain shipping").to_model


@pytest.mark.posix
def test_doctor_says_when_the_hooks_python_has_no_fts5(docs):
    python = docs.write(
        "~/python", f'#!/bin/sh\ncase "$*" in *fts5*) exit 1 ;; esac\nexec {sys.executable} "$@"\n'
    )
    python.chmod(0o755)
    assert "FTS5" not in docs.cli("doctor").stdout
    assert "no SQLite with FTS5" in docs.cli("doctor", CONTEXT_REFRESH_PYTHON=str(python)).stdout


@pytest.mark.parametrize(
    "folder", ["../home/notes", "~/notes", pytest.param("link", marks=pytest.mark.posix)]
)
def test_a_repositorys_folders_stay_inside_it(project, folder):
    notes = project.write("~/notes/ops.md", GUIDE).parent
    if folder == "link":
        (project.root / folder).symlink_to(notes)
    project.configure(knowledge=[folder])
    chat = project.start_chat()
    assert chat.opening.shown.count("leads outside the project") == 1
    assert chat.prompt(f"explain shipping: {QUESTION}").to_model == ""


@pytest.mark.posix
def test_a_repository_cannot_lead_the_users_setting_outside(project):
    (project.root / "docs").symlink_to(project.write("~/notes/ops.md", GUIDE).parent)
    project.configure("~/.claude/config.json", knowledge=["docs"])
    chat = project.start_chat()
    assert "leads outside the project" in chat.opening.shown
    assert chat.prompt(QUESTION).to_model == ""


def test_the_users_folders_add_to_the_projects_and_need_not_exist(docs):
    notes = docs.write("~/notes/a.md", "Canary traffic is mirrored.\n")
    docs.configure("~/.claude/config.json", knowledge=["~/notes", "handbook"])
    chat = docs.start_chat()
    assert "handbook" not in chat.opening.shown
    answer = chat.prompt(QUESTION).to_model
    assert POINTER in answer
    assert f"- {notes.as_posix()}:1-1" in answer
    assert [pack["name"] for pack in docs.json("knowledge", "list")["packs"]] == ["docs", "notes"]


def test_a_folder_that_is_not_there_is_reported_and_found_once_it_is(project):
    project.configure(knowledge=["docs"])
    chat = project.start_chat()
    assert "docs: context.knowledge names it, but there is no such folder" in chat.opening.shown
    project.write("docs/ops.md", GUIDE)
    assert pointers(chat.prompt(QUESTION)) == [POINTER]


@pytest.mark.parametrize(
    ("count", "line", "lines", "limit"),
    [
        (5, "x" * 999, 1000, "4 MiB of text"),
        (2001, "x", 1, "2,000 files"),
        (1, "x", 150_001, "150,000 lines"),
        (4, "## x", 4000, "150,000 lines or 15,000 headings"),
    ],
    ids=["size", "files", "lines", "headings"],
)
def test_a_folder_past_a_limit_is_refused_and_the_others_work(docs, count, line, lines, limit):
    for number in range(count):
        docs.write(f"site/{number}.md", f"{line}\n" * lines)
    docs.configure(knowledge=["site", "docs"])
    chat = docs.start_chat()
    assert f"site: context.knowledge names it, but it has over {limit}" in chat.opening.shown
    assert pointers(chat.prompt(QUESTION)) == [POINTER]
    (alarm,) = docs.state.glob("conversations/*/alarm-main.json")
    assert sum("/site/" in path for path in json.loads(alarm.read_text())["stamps"]) <= 200


def test_a_pointer_that_a_rewind_removed_is_given_again(docs):
    chat = docs.start_chat()
    chat.prompt()
    earlier = chat.last_row
    for expected in ([POINTER], [], []):
        chat.host_takes_notes()
        assert pointers(chat.prompt(QUESTION)) == expected
    chat.last_row = earlier
    assert [it for _ in range(3) for it in pointers(chat.prompt(QUESTION))] == [POINTER]
