"""Checks and their audit in the real Codex, Gemini and Copilot binaries."""

import pytest

from tests.rig.codex import Codex
from tests.rig.copilot import Copilot
from tests.rig.gemini import Gemini

pytestmark = pytest.mark.host
CHECKS = """\
- {name: format, rule: IBEX-RULE, before: Bash(touch commit*), require: Bash(echo fmt*)}
- {name: uv, rule: UV-RULE, forbid: Bash(pip install*)}
- {name: logger, rule: LOGGER-RULE, forbid: Edit(*.py), containing: print(}
- {name: tests, rule: OTTER-RULE, before: stop, require: Bash(echo test*), after: Edit(*.ts)}
"""


@pytest.fixture(params=[Codex, Gemini, Copilot], ids=lambda kind: kind.NAME)
def host(request, project):
    with request.param(project) as running:
        yield running


def copies(turn, text):
    return [step.count(text) for step in turn.steps]


def test_a_breach_is_held_once_and_the_audit_finds_the_same(host, project):
    host.install()
    project.write(".claude/checks.yml", CHECKS)
    edit, shell = host.write_file, host.shell

    turn = host.say("one", edit("a.go", "x"), shell("touch commit1"), shell("touch commit2"))
    assert copies(turn, "IBEX-RULE") == [0, 0, 1, 0]
    assert [(project.root / f"commit{n}").exists() for n in "12"] == [False, True]

    calls = [edit("b.go", "x"), shell("echo fmt"), shell("touch commit3")]
    calls += [edit("c.go", "x"), shell("echo fmt && touch commit4")]
    calls += [shell("echo 'pip install'"), edit("a.py", "blueprint(1)")]
    assert "-RULE" not in host.say("two", *calls).new_text

    assert copies(host.say("three", edit("b.py", "print(1)")), "LOGGER-RULE") == [0, 1]

    begun = len(host.requests)
    host.say("four", edit("a.ts", "x"))
    host.wait("the turn to go on", lambda: "OTTER-RULE" in str(host.requests[-1]))
    host.wait_for_quiet()
    assert len(host.requests) - begun == 3
    assert host.say("five").model_text.count("OTTER-RULE") == 1
    assert project.json("status")["interaction_count"] == 5

    host.stop()
    found = {it["name"]: it for it in project.json("audit")["checks"]}
    counts = {name: (it["breaches"], it["holds"]) for name, it in found.items()}
    assert counts == {"format": (1, 1), "uv": (0, 0), "logger": (1, 1), "tests": (1, 1)}
    assert found["format"]["chances"] == 3
