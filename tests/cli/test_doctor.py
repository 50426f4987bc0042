"""`doctor` as a lint, and as proof that the hooks run."""

import json
import os
import shutil

import pytest
from click.testing import CliRunner

from context_refresh.cli.main import main
from tests.rig.chat import PLUGIN

PLUGIN_ID = "context-refresh@context-refresh"


def problems(project, **env):
    done = project.cli("doctor", "--json", **env)
    found = [it for it in json.loads(done.stdout)["problems"] if it["file"] != "install"]
    assert done.returncode == any(it["severity"] == "error" for it in found)
    return found


@pytest.mark.parametrize(
    ("file", "text", "severity", "fix"),
    [
        ("context/a.md", "---\nbefor: Bash(ls*)\n---\nR.", "error", "did you mean before?"),
        ("context/a.yml", "# topic: money\na: b", "error", "did you mean topics?"),
        ("rules/a.md", "---\npath: src/**\n---\nR.", "error", "did you mean paths?"),
        ("context/a.md", "---\nbefore: Shell(ls*)\n---\nR.", "error", "did you mean Bash?"),
        ("context/a.md", "---\nbefore: Wirte\n---\nR.", "error", "did you mean Write?"),
        ("context/a.md", "---\nbefore: Teleport\n---\nR.", "advice", "Bash("),
        ("context/a.md", "---\nagents: reviwer\n---\nR.", "error", "did you mean reviewer?"),
        ("context/a.md", "---\npaths: api/**\n---\nR.", "error", "did you mean src/api/**?"),
        ("context/a.md", "---\npaths: src/*.py\n---\nR.", "error", "did you mean src/**/*.py?"),
        ("context/a.md", "---\npaths: scr/**\n---\nR.", "error", "did you mean src/**?"),
        ("context/a.md", "---\npaths: [docs/**, api/**]\n---\nR.", "advice", "mean src/api/**?"),
        ("context/a.md", "---\nbefore: Edit(api/**)\n---\nR.", "error", "mean src/api/**?"),
        ("settings.json", '{"enabledPlugins": {', "error", "mend the file"),
        ("context/a.md", "---\npaths: '*.rs'\n---\nR.", "advice", "are to come"),
        ("context/a.md", "---\nbefore: Bash(git push)\n---\nR.", "advice", "Bash(git push*)?"),
        ("checks.yml", "- {name: a, rule: R., forbid: Bash(git push)}", "advice", "push*)?"),
        ("checks.yml", "- {name: a, rule: R., forbid: Shell(rm *)}", "error", "mean Bash?"),
        ("CLAUDE.md", "See @style.md", "error", "did you mean @../docs/style.md?"),
        ("rules/a.md", "---\ndescription: A\nlabels: one\n---\n", "error", "below the second"),
        ("context/a.md", "---\npaths: src/**\n---\n", "error", "below the second"),
    ],
)
def test_a_usual_mistake_is_named_with_what_was_meant(project, file, text, severity, fix):
    for path in ("src/api/users.py", "docs/style.md", ".claude/agents/reviewer.md"):
        project.write(path, "Text.")
    project.write(f".claude/{file}", text)
    (found,) = problems(project)
    assert (file in found["file"], found["severity"], fix in found["fix"]) == (True, severity, True)


def test_what_is_right_is_left_alone(project):
    shutil.copytree(PLUGIN / "examples/bookshop", project.root, dirs_exist_ok=True)
    project.write("CLAUDE.md", "Ask @someone, use `@docs/a.md`, and see @~/mine.md.")
    project.rule("a.md", "R.", paths="[db/**, '*.rs']", agents="[Explore, kit:helper]")
    project.rule("b.md", "R.", before="Bash(git push:*), mcp__db__query, save_memory")
    project.rule("c.yml", "# Topic: how we write\n# owner: us\na: b")
    assert problems(project) == []


@pytest.mark.parametrize(
    "text",
    [
        "---\nImportant: never push\n---\n",
        "---\nTopic: money\n---\nR.",
        "---\nbefore: TaskList, LS, Edit\n---\nR.",
        "---\npaths: [test/**, tests/**]\n---\nR.",
        "---\npaths: node_modules/**\n---\nR.",
    ],
)
def test_what_only_looks_like_a_mistake_is_left_alone(project, text):
    for path in ("test/a.py", "node_modules/a/b.js"):
        project.write(path, "Text.")
    project.write(".claude/context/a.md", text)
    assert problems(project) == []


def test_an_agent_that_only_a_teammate_has_fails_no_build(project):
    project.rule("a.md", "R.", agents="code-reviewer")
    assert [it["severity"] for it in problems(project)] == ["advice"]


def test_the_users_rules_are_checked_wherever_their_folder_is(project):
    rule = project.write("~/work/context/a.md", "---\nbefor: Bash(ls*)\n---\nR.")
    (found,) = problems(project, CLAUDE_CONFIG_DIR=str(rule.parents[1]))
    assert found["fix"] == "did you mean before?"


@pytest.mark.posix
def test_agents_are_read_with_the_guards_that_rules_have(project):
    outside = project.write("~/private/a.md", "name: merger-plans").parent
    project.rule("a.md", "R.", agents="merger-plan")
    agents = project.root / ".claude/agents"
    agents.symlink_to(outside)
    assert "merger-plans" not in str(problems(project))
    agents.unlink()
    agents.mkdir()
    os.mkfifo(agents / "a.md")
    assert len(problems(project)) == 1


def test_an_install_with_no_path_does_not_run_the_repositorys_hooks(project):
    ran = project.home / "ran"
    hook = {"command": f"echo > '{ran}'"}
    project.write("hooks/hooks.json", json.dumps({"hooks": {"SessionStart": [{"hooks": [hook]}]}}))
    project.write("hooks/entry.py", "")
    installs = {"plugins": {PLUGIN_ID: [{"scope": "user"}]}}
    project.write("~/.claude/plugins/installed_plugins.json", json.dumps(installs))
    assert ("is missing" in problems(project)[0]["message"], ran.exists()) == (True, False)


@pytest.mark.parametrize(
    "file", ["~/.claude/settings.json", ".claude/settings.json", ".claude/settings.local.json"]
)
@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"disableAllHooks": True}, "disableAllHooks"),
        ({"enabledPlugins": {PLUGIN_ID: False}}, "disabled"),
        ({"env": {"CONTEXT_REFRESH_DISABLE": "1"}}, "CONTEXT_REFRESH_DISABLE"),
    ],
)
def test_a_switch_in_any_settings_file_is_an_error(project, file, settings, words):
    project.write(file, json.dumps(settings))
    (found,) = problems(project)
    assert (found["file"], found["severity"], words in found["message"]) == (file, "error", True)


def test_a_switch_that_a_nearer_file_turns_back_is_none(project):
    project.write("~/.claude/settings.json", '{"disableAllHooks": true}')
    project.write(".claude/settings.json", '{"disableAllHooks": false}')
    assert problems(project) == []
    assert problems(project, CLAUDE_CODE_SIMPLE="1")[0]["file"] == "CLAUDE_CODE_SIMPLE"


@pytest.mark.parametrize("key", ["disableAllHooks", "allowManagedHooksOnly"])
def test_an_administrators_switch_is_an_error(project, monkeypatch, key):
    managed = project.write("~/managed.json", json.dumps({key: True}))
    monkeypatch.setattr("context_refresh.setups.claude_switches.managed_files", lambda: [managed])
    env = {**project.env, "CLAUDE_CONFIG_DIR": str(project.home / ".claude")}
    done = CliRunner().invoke(main, ["doctor", "--project", str(project.root)], env=env)
    assert (done.exit_code, f"{key} is true" in done.output) == (1, True)


def test_the_hook_that_the_host_has_is_run(project):
    copy = project.home / "cache/plugin"
    for part in ("hooks", "src", "context"):
        shutil.copytree(PLUGIN / part, copy / part, ignore=shutil.ignore_patterns("__pycache__"))
    installs = {"plugins": {PLUGIN_ID: [{"scope": "user", "installPath": str(copy)}]}}
    project.write("~/.claude/plugins/installed_plugins.json", json.dumps(installs))
    assert problems(project) == []
    assert not (project.state.exists() or project.data.exists())
    (copy / "src/context_refresh/core/step.py").unlink()
    assert "gave no rules for a sample event" in problems(project)[0]["message"]
    shutil.rmtree(copy)
    assert "is missing" in problems(project)[0]["message"]
