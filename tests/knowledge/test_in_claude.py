"""Knowledge in the real Claude Code, with a scripted model."""

import shutil

import pytest

from tests.rig.chat import PLUGIN
from tests.rig.claude import Host, text_of
from tests.rig.claude_api import Tool

SKILL = "context-refresh:knowledge"
# A phrase from each passage of the example project.
PASSAGES = {
    "project": "integer cents",
    "migrations": "never edited",
    "commits": "at most 60 characters",
    "reviewing": "Order findings by severity",
    "columns": "must be nullable",
    "indexes": "CONCURRENTLY",
    "transactions": "order of their ids",
    "replicas": "two seconds behind",
    "pagination": "opaque cursor",
    "errors": "gets 422",
    "deprecation": "`Sunset`",
    "security": "belongs to the caller",
}


@pytest.fixture(autouse=True)
def bookshop(project):
    shutil.copytree(PLUGIN / "examples/bookshop", project.root, dirs_exist_ok=True)


def passages(text):
    return [name for name, phrase in PASSAGES.items() for _ in range(text.count(phrase))]


def delegate(claude, agent, task, steps=()):
    """Return the text of each request that the subagent made."""
    call = Tool("Agent", {"subagent_type": agent, "prompt": task}, subagent=list(steps))
    (requests,) = claude.say("go on", tools=[call]).subagent_requests.values()
    return [text_of(request) for request in requests]


def test_the_walk_through_the_example(claude, project):
    assert passages(claude.say("hello").new_text) == ["project"]
    question = "Why is the query for bestsellers slow?"
    assert passages(claude.say(question).new_text) == ["indexes"]
    assert "context-refresh" not in claude.say(question).new_text
    assert passages(claude.say("Add pagination to the list of books").new_text) == ["pagination"]
    rest = claude.say(f"/{SKILL} database 3").new_text
    assert passages(rest) == ["columns", "transactions", "replicas"]

    read = Tool("Read", {"file_path": str(project.root / "db/migrations/0001_books.sql")})
    assert passages(claude.say("go on", tools=[read]).new_text) == ["migrations"]
    commit = Tool("Bash", {"command": "git commit --dry-run"})
    assert passages(claude.say("go on", tools=[commit]).tool_results[0][1]) == ["commits"]

    (first,) = delegate(claude, "migrator", "add a column for the ISBN")
    assert passages(first) == ["project", "columns"]
    assert "- [x] knowledge/database/ (Level 2: Changing columns)" in first

    first, second = delegate(claude, "reviewer", "review the last commit", [read])
    assert passages(first) == ["project", "reviewing", "security"]
    assert "- [ ] knowledge/api-style/ (Load condition: the change alters what" in first
    assert {"columns", "indexes"} < set(passages(second))


def test_an_unclear_task_gets_the_manifest_alone_and_the_skill_brings_more(claude):
    ask = Tool("Skill", {"skill": SKILL, "args": "database replicas"})
    first, second = delegate(claude, "migrator", "take a look", [ask])
    assert passages(first) == ["project"]
    assert "Topics: Changing columns, Indexes, Transactions, Replicas" in first
    assert "- [x] knowledge/database/ (Level 1)" in first
    assert passages(second) == ["project", "replicas"]


def test_what_the_model_asked_for_comes_back_after_compaction(claude):
    ask = Tool("Skill", {"skill": SKILL, "args": "api-style/http.md#error_responses"})
    assert passages(claude.say("hello", tools=[ask]).new_text) == ["project", "errors"]
    assert claude.say("/compact").compacted
    assert passages(claude.say("go on").model_text) == ["project", "errors"]


def test_a_main_agent_started_with_the_flag_gets_its_contract(claude, project):
    kept = {name: value for name, value in claude.env.items() if name.startswith("CONTEXT_")}
    with Host(PLUGIN, project.root, env=kept, args=["--agent", "migrator"]) as host:
        opening = host.say("hello").new_text
        assert passages(opening) == ["project"]
        assert "- [x] knowledge/database/ (Level 1)" in opening
        assert passages(host.say("drop the price column").new_text) == ["columns", "deprecation"]


def test_a_pointer_reaches_the_model_once_and_leads_to_its_section(claude, project):
    text = (
        "# Running\n\n## Shipping\nThe canary takes traffic\nfor ten minutes.\n\n## Paging\nRota.\n"
    )
    project.write("docs/ops.md", text)
    project.configure(knowledge=["docs"])
    question = "how much traffic does the canary get?"
    read = Tool("Read", {"file_path": str(project.root / "docs/ops.md"), "offset": 3, "limit": 3})
    turn = claude.say(question)
    assert "- docs/ops.md:3-5 Shipping" in turn.new_text
    assert "ten minutes" not in turn.model_text
    again = claude.say(question, tools=[read])
    assert again.model_text.count("docs/ops.md:3-5") == 1
    assert "ten minutes" in again.tool_results[0][1]
    assert "Paging" not in again.tool_results[0][1]

    (first,) = delegate(claude, "general-purpose", question)
    assert "- docs/ops.md:3-5 Shipping" in first
