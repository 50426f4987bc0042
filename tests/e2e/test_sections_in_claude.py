"""Digests, moments and edits in the real Claude Code: what is in the model's request."""

import pytest

from tests.rig.claude_api import Tool
from tests.rig.handbook import COMMITTING, RULES, handbook

LAST_NOTE = "`login/part39.go`"


@pytest.fixture(autouse=True)
def instructions(project):
    return project.write("CLAUDE.md", handbook())


def test_the_interval_sends_a_digest_and_a_request_the_whole_file(project, claude):
    project.configure(periodicRefresh={"interval": 2, "tokens": 0})
    assert LAST_NOTE in claude.say("one").new_text
    digest = claude.say("two").new_text
    assert all(rule in digest for rule in RULES)
    assert LAST_NOTE not in digest
    assert LAST_NOTE in claude.say("refresh context").new_text


def test_the_commit_rule_comes_back_at_git_status_once_it_is_far_back(claude):
    status = Tool("Bash", {"command": "git status"})
    claude.say("hello")
    assert COMMITTING not in claude.say("look", tools=[status]).new_text
    claude.say("Read this: " + "word " * 16_000)
    text = claude.say("look again", tools=[status, status]).new_text
    assert (text.count(COMMITTING), RULES[0] in text) == (1, False)


def test_an_edit_sends_its_section_unless_the_agent_made_it(project, claude, instructions):
    file = {"file_path": str(instructions)}
    claude.say("hello", tools=[Tool("Read", file)])
    own = Tool("Edit", {**file, "old_string": "make tidy", "new_string": "make neat"})
    assert "context-refresh delivery" not in claude.say("rename it", tools=[own]).new_text

    instructions.write_text(instructions.read_text().replace(RULES[0], "- Never squash."))
    ours = claude.say("go on").new_text.partition("context-refresh delivery")[2]
    assert "## Conventions\n- Never squash." in ours
    assert LAST_NOTE not in ours


def test_explore_gets_the_digest(claude):
    explore = Tool("Agent", {"subagent_type": "Explore", "prompt": "Find it."}, subagent=[])
    text = claude.say("go", tools=[explore]).subagent_text
    assert [text.count(line) for line in (*RULES, LAST_NOTE)] == [1, 1, 1, 0]
