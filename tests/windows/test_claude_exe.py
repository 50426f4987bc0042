"""The real claude.exe, after `context-refresh install claude`. scripts/test-windows runs these."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.rig.chat import Project
from tests.rig.claude import Host, text_of
from tests.rig.claude_api import Tool
from tests.rig.network import system_variables
from tests.rig.rules import assert_each_once, write_rules


@pytest.fixture
def project(tmp_path):
    made = Project(tmp_path.resolve(), "my shöp")
    del made.env["CONTEXT_REFRESH_PYTHON"]
    made.env["CONTEXT_REFRESH_DATA_DIR"] = str(made.home / "it's my $dätä & 100%")
    return made


@pytest.fixture
def host(project):
    # The host won't start with no shell at all. This one is never run.
    stub = project.write("~/bin/pwsh.exe", Path(os.environ["COMSPEC"]).read_bytes())
    folders = [project.env["PATH"], str(stub.parent), os.path.dirname(shutil.which("claude"))]
    project.env.update(system_variables(), PATH=os.pathsep.join(folders))
    project.env["CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC"] = "1"
    with Host(None, project.root, env=project.env) as running:
        yield running


def cli(project, *arguments, **env):
    done = project.cli(*arguments, **env)
    assert done.returncode == 0, done.stdout + done.stderr


def say(host, *arguments):
    turn = host.say(*arguments)
    assert [hook for hook in turn.hooks if hook["outcome"] != "success" or hook["stderr"]] == []
    return turn


def read(file):
    return Tool("Read", {"file_path": str(file)})


def test_long_rules_arrive_whole_and_once_at_each_trigger(host, project):
    project.configure(periodicRefresh={"interval": 3}, budget=11_500)
    lines = write_rules(project, 36_000, files=4)
    cli(project, "install", "claude")
    assert project.json("doctor")["problems"] == []

    assert_each_once(lines, say(host, "one").new_text)
    assert lines[0] not in say(host, "two").new_text
    assert_each_once(lines, say(host, "three").new_text)
    assert_each_once(lines, say(host, "refresh context").new_text)

    assert say(host, "/compact").compacted
    assert_each_once(lines, say(host, "go on").model_text)


def test_a_paths_rule_arrives_once_a_before_rule_holds_and_a_pin_is_kept(host, project):
    project.rule("db.md", "OUR-RULE", paths="db/**")
    project.write(".claude/rules/db.md", "---\npaths: db/**\n---\nNATIVE-RULE")
    project.rule("api.md", "WRITE-RULE", before="Write(api/**)")
    cli(project, "install", "claude")
    assert "-RULE" not in say(host, "remember: the café is PINNED").model_text

    turn = say(host, "look", [read(project.write(f"db/{name}.sql", "a")) for name in "abc"])
    later = say(host, "go on")
    for seen in (text_of(turn.requests[1]), later.model_text):
        assert (seen.count("OUR-RULE"), seen.count("NATIVE-RULE")) == (1, 1)
    assert "did not arrive" not in later.model_text

    file = project.root / "api/a.py"
    write = Tool("Write", {"file_path": str(file), "content": "a"})
    held, look, retry = say(host, "write it", [write, read(file), write]).tool_results
    assert "WRITE-RULE" in held[1]
    assert (held[2], look[2], retry[2], file.exists()) == (True, True, False, True), retry

    host.stop()
    host.session_id = None
    assert "the café is PINNED" in say(host, "a new day").model_text


def test_a_project_install_with_a_status_line_works_and_is_taken_back(host, project):
    project.rule("style.yml", "indent: TABS-ONLY\n")
    saved = '{"statusLine": {"type": "command", "command": "node line.js"}}'
    settings = project.write(".claude/settings.local.json", saved)
    cli(project, "install", "claude", "--scope", "project", "--statusline")
    installed = settings.read_bytes()
    assert b"node line.js" in installed and b"statusline full" in installed

    cli(project, "install", "claude", "--scope", "project")
    assert settings.read_bytes() == installed
    assert say(host, "one").new_text.count("TABS-ONLY") == 1

    host.stop()
    cli(project, "uninstall", "claude", "--scope", "project")
    assert settings.read_text() == saved


def test_a_python_that_is_gone_blocks_nothing_and_install_mends_it(host, project):
    project.rule("style.yml", "indent: TABS-ONLY\n")
    other = project.home / "other"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", other], check=True)
    cli(project, "install", "claude", CONTEXT_REFRESH_PYTHON=str(other / "Scripts/python.exe"))
    shutil.rmtree(other)

    file = project.root / "a.txt"
    turn = host.say("one", [Tool("Write", {"file_path": str(file), "content": "a"})])
    assert (file.exists(), "TABS-ONLY" in turn.model_text) == (True, False)
    assert "is gone" in project.json("doctor")["problems"][0]["message"]

    host.stop()
    cli(project, "install", "claude")
    assert "TABS-ONLY" in say(host, "two").model_text
