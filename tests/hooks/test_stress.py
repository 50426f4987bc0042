"""Faults that come from the machine. `scripts/bench stress` runs the first at length."""

import os
import shutil
import subprocess
import sys

import pytest

from benchmarks.stress import Run
from tests.rig import chat as rig
from tests.rig.rules import assert_each_once, write_rules

pytestmark = [pytest.mark.posix, pytest.mark.real_hooks]


def under_limits(monkeypatch, project, limits):
    """Run every later hook in a shell with these `ulimit` settings."""
    script = f'#!/bin/sh\ntrap "" XFSZ\n{limits}\nexec {shutil.which("sh")} "$@"\n'
    shell = project.write("~/limited-sh", script)
    shell.chmod(0o755)
    monkeypatch.setattr(rig, "SHELL", str(shell))


def test_random_faults_break_no_hook_and_lose_no_count(tmp_path):
    run = Run(tmp_path.resolve(), seed=7)
    for _ in range(150):
        run.step()  # raises at the first broken promise
    assert len(run.faults) >= 7


def test_a_hook_killed_at_any_point_loses_no_edit(project):
    chat = project.start_chat()
    for number in range(12):
        project.rule("db.yml", f"version: {number}.")
        hooks = chat.launch("PostToolBatch")
        hooks[0].stdin.write(chat.payload("PostToolBatch", tool_calls=[]))
        hooks[0].stdin.close()
        try:
            hooks[0].wait(number * 0.01)
        except subprocess.TimeoutExpired:
            hooks[0].kill()
        for hook in hooks:
            with hook:
                hook.kill()
        assert sum(f"version: {number}." in chat.bash().to_model for _ in range(3)) == 1


def test_a_full_disk_warns_once_and_the_start_still_goes_whole(project, monkeypatch):
    lines = write_rules(project, 36_000, 4)
    running = project.start_chat()
    running.prompt()
    under_limits(monkeypatch, project, "ulimit -f 0")
    assert ["state can't be kept" in answer.shown for answer in running.prompts(2)] == [True, False]
    opening = project.start_chat().opening
    assert_each_once(lines, opening.to_model)
    assert "state can't be kept" in opening.shown
    monkeypatch.undo()
    running.prompt()
    assert project.json("status", "--session", running.session)["interaction_count"] == 2


def test_input_at_each_limit_is_handled_under_a_cap_on_memory_and_time(project, monkeypatch):
    memory = "ulimit -v 500000" if sys.platform == "linux" else ""  # macOS has no such limit
    under_limits(monkeypatch, project, f"ulimit -t 5\n{memory}")
    project.rule("largest.md", "Keep it short.\n" * (1024 * 1024 // 15) + "x")
    assert os.path.getsize(project.root / ".claude/context/largest.md") == 1024 * 1024
    project.rule("stars.md", "About stars.", paths="*a" * 400 + "b", watch='"' + "*a" * 400 + 'b"')
    chat = project.start_chat()
    assert ("Keep it short." in chat.opening.to_model, "Fix" in chat.opening.shown) == (True, False)
    chat.prompt("a" * 900 + ".c", reply="a" * 100_000)
    largest = chat.bash("cat " + "a" * 900 + ".c", result="x" * (32 * 1024 * 1024 - 3000))
    assert largest.shown == ""
    assert chat.prompt("word " * 1_000_000).shown == ""


def test_a_database_whose_schema_is_no_longer_text_is_set_aside(project):
    project.start_chat().prompt("remember: use tabs")
    database = next(project.data.glob("*.sqlite"))
    database.write_bytes(database.read_bytes().replace(b"CREATE TABLE", b"CREATE \x9c\x9cBLE"))
    opening = project.start_chat().opening
    assert ("HEREDOC" in opening.to_model, "set aside" in opening.shown) == (True, True)
