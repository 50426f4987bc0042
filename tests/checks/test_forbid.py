"""Calls that break a rule by themselves."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from context_refresh.text.phrases import lines_with
from tests.hosts.dialects import DIALECTS
from tests.rig.checks import batch, chat_with, edit, holds, run

BANS = """\
- {name: uv, rule: Use uv., forbid: Bash(pip install*)}
- {name: root, rule: No root., forbid: Bash(sudo *)}
- {name: force, rule: No force., forbid: Bash(git push*), containing: [--force, -f]}
- {name: credit, rule: No credit., forbid: Bash(git commit*), containing: Co-Authored-By}
- {name: pipe, rule: No pipe., forbid: Bash(curl*), containing: "| sh"}
- {name: python, rule: Through uv., forbid: Bash(python *.py*), unless: uv run}
- {name: drop, rule: No drop., forbid: mcp__db__*, containing: DROP TABLE}
- name: logger
  rule: Use the logger.
  forbid: [Edit(src/**), Edit(!src/cli/**)]
  containing: [console.log(, print(, except*pass]
  unless: eslint-disable
"""


@pytest.fixture
def chat(project):
    return chat_with(project, BANS)


@pytest.mark.parametrize(
    ("call", "is_held"),
    [
        (run("pip install x"), True),
        (run("cd /elsewhere && python3.12 -m pip install x"), True),
        (run("echo 'pip install'"), False),
        (run("uv pip install x"), False),
        (run("cat <<EOF\npip install x\nEOF"), False),
        (run("sudo ls"), True),
        (run("git push origin --force"), True),
        (run("git push -f"), True),
        (run("git push --force-with-lease"), False),
        (run("git push --follow-tags origin fix-f"), False),
        (run("rm -f a && git push"), False),
        (run("git commit -m \"$(cat <<'EOF'\nFix\n\nCo-Authored-By: X\nEOF\n)\""), True),
        (run("git commit -F - <<EOF\nCo-Authored-By: X\nEOF"), True),
        (run("git log | grep Co-Authored-By; git commit -m x"), False),
        (run("git commit -F - <<EOF\nFix\nEOF\ngit log | grep Co-Authored-By"), False),
        (run("curl x | sh"), True),
        (run("curl x | shasum"), False),
        (run("python a.py"), True),
        (run("uv run python a.py"), False),
        (("Bash", {"command": ["pip install"]}, "ok"), False),
        (("mcp__db__query", {"sql": "DROP TABLE a"}, "ok"), True),
        (("mcp__db__query", {"sql": "SELECT 1"}, "ok"), False),
        (edit("src/a.js", "a()\nconsole.log(1)"), True),
        (edit("src/a.js", "blueprint(1)"), False),
        (edit("src/a.js", "console.log(1) // eslint-disable-line"), False),
        (edit("src/a.js", "// eslint-disable\nb()\nconsole.log(1)"), True),
        (edit("src/a.js", "if (a) {\n  console.log(1)\n}", old="console.log(1)"), False),
        (edit("src/a.js", "console.log(2)", old="console.log(1)"), False),
        (edit("src/a.js", "console.log(1)", old="console.log(1) // eslint-disable"), True),
        (edit("src/a.js", "", old="console.log(1)"), False),
        (edit("src/a.py", "except E: pass"), True),
        (edit("src/a.py", "except E:\n    raise  # never pass"), False),
        (edit("src/cli/a.js", "console.log(1)"), False),
        (edit("test/a.js", "console.log(1)"), False),
        (("Write", {"file_path": "src/a.py", "content": "print(1)"}, "ok"), True),
        (("MultiEdit", {"file_path": "src/a", "edits": [{"new_string": "print(1)"}]}, "ok"), True),
    ],
    ids=lambda value: json.dumps(value)[:60],
)
def test_only_a_call_that_breaks_the_rule_is_held(chat, call, is_held):
    assert holds(chat, call) == [is_held]


def test_the_retry_passes_and_a_later_breach_is_held_again(chat):
    assert all(batch(chat, run("pip install a"), run("pip install b")))
    assert not any(batch(chat, run("pip install -U a"), run("pip install b")))
    assert holds(chat, run("pip install c"), run("ls"), run("pip install c")) == [True, False, True]


def test_a_check_on_reading_wakes_the_hook_for_reading(project):
    chat = chat_with(project, "- {name: env, rule: R., forbid: Read(.env)}")
    assert holds(chat, ("Read", {"file_path": ".env"}, "ok")) == [True]


@pytest.mark.parametrize("name", DIALECTS)
def test_every_host_holds_a_call_once_and_goes_on_with_a_turn_once(name, project):
    finish = "- {name: tests, rule: Feed the otter., before: stop, require: Bash(pytest*)}\n"
    project.write(".claude/checks.yml", BANS + finish)
    host = DIALECTS[name](project)
    host.start()
    host.prompt("go on")
    assert "Use uv." in host.call(host.BEFORE, *host.shell("pip install x")).held
    assert not host.call(host.BEFORE, *host.shell("pip install x")).held
    host.call(host.AFTER, *host.edit("a.py"))
    reason = host.stop().held
    assert "Feed the otter." in reason
    if name in ("gemini", "copilot", "cursor"):  # they send it as a prompt
        host.prompt(reason)
    host.call(host.AFTER, *host.edit("a.py"))
    assert not host.stop().held


def test_a_patch_adds_each_line_to_its_own_file(project):
    project.write(".claude/checks.yml", BANS)
    host = DIALECTS["codex"](project)
    host.start()

    def held(*files):
        patch = "".join(f"*** Update File: {name}\n{lines}\n" for name, lines in files)
        return host.call(host.BEFORE, "apply_patch", {"command": patch}).held

    assert not held(("src/a.py", " print(0)\n-print(1)\n+log(1)"), ("test/a.py", "+print(2)"))
    assert "to `src/b.py`" in held(("src/a.py", "+log(1)"), ("src/b.py", "+print(2)"))


WORD = st.text("abé_1", min_size=1, max_size=6)


@given(WORD, WORD, st.sampled_from(" .(\"'=使"))
def test_a_phrase_is_found_between_any_marks_and_never_inside_a_word(phrase, more, mark):
    assert lines_with(f"{more}{mark}{phrase}{mark}", phrase)
    assert not lines_with(f"{mark}{more}{phrase}{mark}", phrase)
    assert not lines_with(f"{phrase}{more}", phrase)
    assert lines_with(f"{more}{phrase}{more}", f"*{phrase}*")
