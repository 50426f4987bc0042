"""What a quiet event imports. One stray module would double its cost."""

import json
import subprocess

import pytest

from tests.rig.chat import HOOK_PYTHON, PLUGIN

ALLOWED = {"entry", "gc", "_json", "zlib", "fcntl", "msvcrt"}
ONLY_WHEN_DUE = (
    "sources.rules",
    "selection",
    "config.load",
    "engine.deliver",
    "memory.store",
    "cli",
)
REPORT_AT_EXIT = """
import sys
system = __import__("nt" if sys.platform == "win32" else "posix")
if sys.platform == "win32":
    import os  # for the environment and for paths
before, leave = set(sys.modules), system._exit
def report(status):
    system.write(2, " ".join(set(sys.modules) - before).encode())
    leave(status)
system._exit = report
sys.path.append(sys.argv.pop(1))
import entry
"""


def imported_by(chat, payload, *arguments):
    command = [HOOK_PYTHON, "-I", "-S", "-c", REPORT_AT_EXIT, (PLUGIN / "hooks").as_posix()]
    done = subprocess.run(
        [*command, *arguments], input=payload, env=chat.env, capture_output=True, check=True
    )
    modules = set(done.stderr.decode().split())
    assert "context_refresh.ledger.store" in modules
    return done.stdout, modules


def others_than_ours(modules):
    return {name for name in modules if not name.startswith("context_refresh")} - ALLOWED


@pytest.fixture
def chat(project):
    project.rule("db.md", "About SQL.", paths="db/**/*.{sql,py}", topics="schema", watch="oops")
    project.rule("commit.md", "Sign it.", before="Bash(git commit*)")
    chat = project.start_chat()
    for _ in range(2):
        chat.prompt(), chat.stop()
    return chat


CALL = {"tool_name": "Bash", "tool_input": {"command": "cd src && grep -n x app.py"}}


@pytest.mark.parametrize(
    ("event", "fields"),
    [
        ("UserPromptSubmit", {"prompt": "Next, add src/app.py to the lint rules table."}),
        ("PreToolUse", CALL),
        ("PostToolBatch", {"tool_calls": [CALL]}),
        ("Stop", {"last_assistant_message": "Done."}),
    ],
)
def test_a_quiet_event_imports_next_to_nothing(chat, event, fields):
    printed, modules = imported_by(chat, chat.payload(event, **fields), "claude", "any", "1")
    assert printed == b""
    assert others_than_ours(modules) == set()
    assert not [name for name in modules if name.partition(".")[2].startswith(ONLY_WHEN_DUE)]


def test_the_status_line_is_as_light(chat):
    payload = json.dumps({"session_id": chat.session}).encode()
    assert others_than_ours(imported_by(chat, payload, "statusline", "full", "alone")[1]) == set()


def test_a_refresh_needs_no_regular_expressions(chat):
    payload = chat.payload("UserPromptSubmit", prompt="refresh context")
    printed, modules = imported_by(chat, payload, "claude", "any", "1")
    assert b"Manual context refresh" in printed
    assert not modules & {"re", "json", "typing", "hashlib"}
