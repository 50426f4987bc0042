"""The real Codex with a model that calls its tools from scripts, and whose subagents are forks."""

import json
import sys

import pytest

from tests.rig import mcp_server
from tests.rig.codex import CodeModeCodex, Codex

pytestmark = pytest.mark.host
CHECKS = """\
- {name: uv, rule: UV-RULE, forbid: Bash(echo pip*)}
- {name: logger, rule: LOGGER-RULE, forbid: Edit(*.py), containing: print(}
- {name: queries, rule: QUERY-RULE, forbid: mcp__db__*}
- {name: alone, rule: ALONE-RULE, forbid: Agent}
"""


@pytest.fixture
def host(project):
    project.rule("style.yml", "indent: TABS-ONLY\n")
    with CodeModeCodex(project) as running:
        yield running


def copies(turn, text):
    return [step.count(text) for step in turn.steps]


def test_a_subagent_has_each_rule_once_whatever_it_inherits(host, project):
    host.install()
    project.write("AGENTS.md", "OWN-FILE\n")
    project.rule("helpers.md", "HELPER-RULE\n", agents="[default]")
    project.rule("billing.md", "BILLING-RULE\n", topics="[billing]")

    fresh = host.delegate("fresh", *host.delegate("heir_of_fresh"), fork_turns="none")
    host.say("one", *host.delegate("heir", host.shell("ls")), *fresh)
    host.compact()
    host.say("two", *host.delegate("check_billing"))

    rules = ("TABS-ONLY", "OWN-FILE", "HELPER-RULE", "BILLING-RULE")
    for task in ("heir", "fresh", "heir_of_fresh", "check_billing"):
        text = host.first_text_of(task)
        assert [text.count(rule) for rule in rules] == [1, 1, 1, "billing" in task], task
    assert all(str(request["input"]).count("TABS-ONLY") == 1 for request in host.requests)


def test_calls_in_scripts_are_held_followed_and_remembered(host, project):
    host.install()
    project.rule("helpers.md", "AGENT-RULE\n", before="Agent")
    project.rule("old.md", "OLD-NAME-RULE\n", before="collaborationspawn_agent")
    project.rule("touch.md", "TOUCH-RULE\n", before="Bash(touch*)")
    project.rule("sql.md", "SQL-RULE\n", paths="db/**")

    patch = host.patch("*** Add File: db/a.sql", "+x", "*** Add File: db/b.sql", "+x")
    calls = [host.shell("touch held"), patch, host.delegate("look")[0]]
    turn = host.say("Set up the store.", *calls)
    assert copies(turn, "TOUCH-RULE") == [0, 1, 0, 0]
    assert copies(turn, "SQL-RULE") == [0, 0, 1, 0]
    assert copies(turn, "AGENT-RULE") == copies(turn, "OLD-NAME-RULE") == [0, 0, 0, 1]
    assert not (project.root / "held").exists()
    assert {host.task_of(request) for request in host.requests} == {"root"}

    host.compact()
    brief = host.say("go on").model_text.rpartition("[Context refresh: after compaction]")[2]
    assert "db/a.sql" in brief and "db/b.sql" in brief


def test_the_audit_sees_calls_in_scripts_and_in_subagents_once(host, project):
    server = {"command": sys.executable, "args": [mcp_server.__file__], "required": True}
    table = "".join(f"{key} = {json.dumps(value)}\n" for key, value in server.items())
    with (project.home / host.SETTINGS[2:]).open("a") as settings:
        settings.write(f"[mcp_servers.db]\n{table}")
    host.calls = [
        host.shell("echo pip one"),
        host.write_file("a.py", "x = 1"),
        host.patch("*** Update File: a.py", "@@", "-x = 1", "+print(1)"),
        host.script(("mcp__db__query", {})),
        *host.delegate("heir", host.shell("echo pip two")),
    ]
    host.ask_once("one")

    project.write(".claude/checks.yml", CHECKS)
    found = {it["name"]: it["breaches"] for it in project.json("audit")["checks"]}
    assert found == {"uv": 2, "logger": 1, "queries": 1, "alone": 1}


def test_a_fork_under_an_older_model_has_the_rules_once_too(project):
    project.rule("style.yml", "indent: TABS-ONLY\n")
    with Codex(project) as host:
        host.install()
        fork = host.call("spawn_agent", message="THE-TASK", fork_context=True)
        host.say("one", {**host.delegate(""), **fork})

        def forks():
            texts = ["\n".join(host.texts_of(request)) for request in host.requests]
            return [text for text in texts if "THE-TASK" in text]

        host.wait("the fork", forks)
        assert forks()[0].count("TABS-ONLY") == 1
