"""Checks in the real Claude Code."""

import json
import subprocess

from tests.rig.claude_api import Tool

FORMAT = """\
- name: format
  rule: Comb the ibex.
  before: Bash(git commit*)
  require: Bash(make fmt*)
"""
FINISH = "- {name: tests, rule: Feed the otter., before: stop, require: Bash(make test*)}\n"
BANS = """\
- {name: uv, rule: Use uv., forbid: Bash(pip install*)}
- {name: logger, rule: Use the logger., forbid: Edit(src/**), containing: print(}
"""
COMMIT = "git -c user.name=test -c user.email=test@example.com commit --allow-empty -m A"


def bash(command):
    return Tool("Bash", {"command": command})


def write(project, name, content="x"):
    return Tool("Write", {"file_path": str(project.root / name), "content": content})


def audited(claude, project):
    checks = project.cli("audit", "--json", CLAUDE_CONFIG_DIR=str(claude.home / ".claude"))
    return json.loads(checks.stdout)["checks"]


def test_a_commit_is_held_once_while_the_format_step_is_owed(claude, project):
    project.write(".claude/checks.yml", FORMAT)
    project.write("Makefile", "fmt:\n\t@true\n")
    commit, fmt = bash(COMMIT), bash("make fmt")

    def holds(*steps):
        return ["ibex" in text for _, text, _ in claude.say("go on", steps).tool_results]

    turn = claude.say("go on", [write(project, "a.go"), commit, bash(f"{COMMIT}gain")])
    _, (_, reason, _), (_, _, has_failed) = turn.tool_results
    assert ("`a.go` was edited" in reason, has_failed) == (True, False)
    assert len([line for line in turn.shown if "format" in line]) == 1
    log = ["git", "log", "--format=%s"]
    assert subprocess.check_output(log, cwd=project.root, env=project.env) == b"Again\n"

    assert not any(holds(write(project, "b"), fmt, commit))
    assert not any(holds(write(project, "c"), bash(f"make fmt && {COMMIT}")))
    assert not any(holds(write(project, "d"), [fmt, commit]))
    assert holds([write(project, "e"), commit], fmt, commit) == [False, True, False, False]
    assert holds(Tool("Agent", {}, subagent=[write(project, "f")]), commit, commit).count(True) == 1
    assert not any(holds([write(project, "g"), Tool("Agent", {}, subagent=[fmt])], commit))

    claude.resume(fork=True)
    claude.say("go on")
    (found,) = audited(claude, project)
    assert (found["chances"], found["breaches"]) == (7, 3)
    assert (found["holds"], found["kept_after_hold"]) == (3, 1)


def test_a_ban_is_not_set_off_by_a_lookalike(claude, project):
    project.write(".claude/checks.yml", BANS)
    calls = [
        bash("echo 'pip install'"),
        write(project, "src/a.py", "blueprint(1)"),
        write(project, "src/b.py", "print(1)"),
        Tool("Agent", {}, subagent=[bash("pip install --help")]),
    ]
    turn = claude.say("go on", calls)
    assert [failed for _, _, failed in turn.tool_results] == [False, False, True, True, False]
    assert "Use uv." not in turn.model_text
    assert "Use uv." in str(turn.subagent_requests)
    assert [(it["breaches"], it["holds"]) for it in audited(claude, project)] == [(1, 1), (1, 1)]


def test_a_turn_goes_on_once_and_never_twice(claude, project):
    project.write(".claude/checks.yml", FINISH)
    turn = claude.say("go on", [write(project, "a")])
    assert ["Feed the otter." in str(request) for request in turn.requests] == [False, False, True]
    assert len(claude.say("thanks").requests) == 1
    assert len(claude.say("go on", [write(project, "b"), bash("make test")]).requests) == 3
    (found,) = audited(claude, project)
    assert [found[key] for key in ("chances", "breaches", "holds", "kept_after_hold")] == [
        2,
        1,
        1,
        0,
    ]


def test_a_turn_that_waits_for_a_subagent_has_not_finished(claude, project):
    project.write(".claude/checks.yml", FINISH)
    script = [bash("sleep 2"), bash("make test")]
    helper = Tool("Agent", {"run_in_background": True}, subagent=script)
    seen = claude.say("go on", [write(project, "a"), helper]).model_text
    assert ("<task-notification>" in seen, "otter" in seen) == (True, False)
    assert audited(claude, project)[0]["breaches"] == 0


def test_the_slash_commands_give_the_audit_and_the_drafts(claude, project):
    project.write("CLAUDE.md", "## Before you commit\n\n- Run `make fmt`.\n")
    claude.say("go on", [write(project, "a.go"), bash(COMMIT)])
    turn = claude.say("/context-refresh:audit")
    assert "1 breach of 1 check in 1 conversation" in "\n".join(turn.shown)
    assert "`a.go` was edited" in turn.new_text
    drafting = claude.say("/context-refresh:checks").new_text
    assert ("require: Bash(make fmt*)" in drafting, "audit --checks -" in drafting) == (True, True)
