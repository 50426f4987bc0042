"""What a prompt says about the rules or the task."""

import time

import pytest

from context_refresh.text.intents import RULE_SIGNS, TASK_SIGNS, Intent, named_file, read_intent
from context_refresh.text.words import shows_any

REQUESTS = [
    "refresh context",
    '"refresh context"',
    "Refresh your context, please!",
    "pls refersh ctx",
    "context refresh",
    "Could you re-read the project's conventions before the next edit?",
    "you might want to reload your instructions",
    "I'd like you to reload all of our coding standards now",
    "commit that and refresh the context",
    "don't forget to refresh context",
    "don't commit yet, but do refresh the context",
    "read through the rules again",
    "go through AGENTS.md one more time",
    "read docs/CLAUDE.md again",
    "take another look at our guidelines",
    "refresh your memory of the conventions",
    "remind yourself of the rules for this repo",
    "bring the rules back into context",
    "reload .claude/context/db.yml",
    "refresh context from docs/api_notes.md",
    "- refresh context\n- run the tests",
    "it fails:\n```\nKeyError\n```\nreload the rules, then look",
]
HINTS = [
    "I updated the rules",
    "fyi I've just edited CLAUDE.md, have a look",
    "I added two lines to AGENTS.md",
    "our conventions have changed",
    "you forgot our conventions",
    "You keep ignoring the project rules.",
    "you aren't following my instructions",
    "have you forgotten the rules?",
    "that goes against our guidelines",
]
NEW_TASKS = [
    "Next task: the invoices.",
    "New task: fix the emails",
    "ok, the next task is the export",
    "Good. Moving on.",
    "push it, then let's move on to the importer",
    "switching gears: the build is slow",
]
NEITHER = [
    # Negated, quoted or pasted.
    "don't refresh the context",
    "do not stop and refresh the context",
    "no need to reload the rules",
    "never re-read CLAUDE.md",
    'what does "refresh context" do?',
    "the log says `you forgot our conventions`",
    "> Next task: the invoices",
    "why?\n2026-01-02 10:00:01 INFO refresh context",
    "I haven't updated the rules",
    "don't move on to the importer",
    # About the user's own software.
    "fix the refresh context button",
    "call refresh_context() on login",
    "reload the firewall rules",
    "reload the rules table",
    "check the eslint rules again",
    "the rules again",
    "another convention: no tabs",
    "put the rules back",
    "go back to the rules",
    "I read the rules again",
    "refresh the context in the provider",
    "the worker should reconnect and reload the rules",
    "I refresh the context and then it breaks",
    "I changed the context",
    "I updated the rules for shipping",
    "add a new task button",
    "if a row is empty, move on to the next one",
    # A question, or not yet.
    "have you updated the rules?",
    "changes were made to CLAUDE.md by the script",
    "add this to CLAUDE.md",
    "test it or move on to the importer?",
    "before we move on, run the tests",
    "good enough for now",
]


@pytest.mark.parametrize(
    ("prompt", "intent"),
    [
        *((prompt, Intent.REFRESH) for prompt in REQUESTS),
        *((prompt, Intent.HINT) for prompt in HINTS),
        *((prompt, Intent.NEW_TASK) for prompt in NEW_TASKS),
        *((prompt, Intent.NONE) for prompt in NEITHER),
    ],
)
def test_a_prompt_is_read(prompt, intent):
    assert read_intent(prompt) is intent


def test_each_intent_shows_a_sign_that_its_own_trigger_listens_for():
    assert all(shows_any(prompt, RULE_SIGNS) for prompt in REQUESTS + HINTS)
    assert all(shows_any(prompt, TASK_SIGNS) for prompt in NEW_TASKS)


@pytest.mark.parametrize(
    "prompt", ["now let's start the new page", "done, what next?", "try something different"]
)
def test_everyday_words_are_no_sign(prompt):
    assert not shows_any(prompt, RULE_SIGNS + TASK_SIGNS)


@pytest.mark.parametrize("run", ["a ", "the ", "you need ", "really need ", "rules, "])
def test_a_long_run_of_known_words_is_read_quickly(run):
    started = time.process_time()
    assert read_intent(f"{run * 5000}x rules x next task x\n" * 6) is Intent.NONE
    assert time.process_time() - started < 1


@pytest.mark.parametrize(
    ("prompt", "file"),
    [
        ("refresh context from docs/api.md.", "docs/api.md"),
        ("refresh context from @style.yml please", "style.yml"),
        ('refresh context from "api notes"', "api notes"),
        ("refresh context from scratch", ""),
    ],
)
def test_a_request_may_name_a_file(prompt, file):
    assert named_file(prompt) == file
