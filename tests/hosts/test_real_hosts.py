"""What the real Codex, Gemini and Copilot binaries send to their model once we are installed.

Starting a host takes seconds, so each test is one conversation that shows several things.
"""

import shutil

import pytest

from tests.rig.chat import PLUGIN
from tests.rig.codex import Codex
from tests.rig.copilot import Copilot
from tests.rig.gemini import Gemini

pytestmark = pytest.mark.host
MARK = "context-refresh delivery"
LONG_RULES = [f"rule_{number:04}: keep clause {number:04} in mind" for number in range(1000)]


@pytest.fixture(params=[Codex, Gemini, Copilot], ids=lambda kind: kind.NAME)
def host(request, project):
    with request.param(project) as running:
        yield running


def copies(turn, text):
    return [step.count(text) for step in turn.steps]


def test_rules_arrive_when_due_and_at_no_other_time(host, project):
    settings = project.home / host.SETTINGS[2:]
    before = settings.read_bytes()
    host.install()
    installed = settings.read_bytes()
    assert project.cli("install", host.NAME).returncode == 0  # with nobody to answer a question
    assert settings.read_bytes() == installed
    project.configure(periodicRefresh={"interval": 3, "toolCalls": 3}, memory={"enabled": False})
    project.rule("style.yml", "indent: TABS-ONLY\n")
    project.rule("db.yml", "migrations: reversible\n")
    project.write(host.INSTRUCTIONS, "OWN-FILE: be brief\n")
    project.write(".cursorrules", "FOREIGN-FILE\n")

    first = host.say("one")
    assert copies(first, "TABS-ONLY") == copies(first, "OWN-FILE") == [1]
    assert MARK not in host.say("two").new_text

    third = host.say("three")
    assert copies(third, "TABS-ONLY") == copies(third, "OWN-FILE") == [1]
    assert "Periodic context refresh at interaction 3" in third.screen

    project.rule("db.yml", "migrations: FORWARD-ONLY\n")
    edited = host.say("four")
    assert (copies(edited, "FORWARD-ONLY"), copies(edited, "TABS-ONLY")) == ([1], [0])

    assert copies(host.say("refresh context"), "TABS-ONLY") == [1]

    long_turn = host.say("six", *[host.shell(f"echo step {step}") for step in range(4)])
    assert copies(long_turn, "TABS-ONLY") == copies(long_turn, MARK) == [0, 0, 0, 1, 0]
    assert "FOREIGN-FILE" not in long_turn.model_text
    assert project.json("status")["interaction_count"] == 6

    pinning = host.say(f"{host.COMMAND_MARK}context-refresh:pin PINNED-FACT holds")
    assert "Memory is off" in pinning.new_text

    host.stop()
    assert project.cli("uninstall", host.NAME).returncode == 0
    assert project.json("doctor")["installed"] == []
    if host.NAME != "codex":  # it notes in its settings what it has shown the user
        assert settings.read_bytes() == before


def test_long_rules_pins_conditions_compaction_and_subagents(host, project):
    host.install()
    project.configure(core=False)
    project.rule("long.yml", "\n".join(LONG_RULES) + "\n")
    project.rule("sql.md", "SQL-RULE\n", paths="db/**")
    project.write("db/.keep", "")
    project.rule("push.md", "PUSH-RULE\n", before="Bash(touch*)")
    project.rule("helpers.md", "HELPER-RULE\n", agents="[default, generalist, general-purpose]")
    assert len("\n".join(LONG_RULES)) > 35_000

    first = host.say("remember: PINNED-FACT holds")
    assert all(first.new_text.count(line) == 1 for line in LONG_RULES)

    calls = [host.shell("touch held"), host.shell("touch ran"), host.write_file("db/a.sql", "x")]
    working = host.say("Never touch the BILLING tables.", *calls)
    assert copies(working, "PUSH-RULE") == [0, 1, 0, 0]
    assert copies(working, "SQL-RULE") == [0, 0, 0, 1]
    assert [(project.root / name).exists() for name in ("held", "ran")] == [False, True]

    host.say("go on")
    host.compact()
    after = host.say("and again")
    assert all(after.model_text.count(line) == 1 for line in LONG_RULES)
    ours = after.model_text.rpartition("[Context refresh: after compaction]")[2]
    assert "PINNED-FACT" in ours
    assert after.model_text.count("Never touch the BILLING tables") == 1  # the host's, or ours
    assert "HELPER-RULE" not in after.model_text

    project.configure(core=False, periodicRefresh={"toolCalls": 1})
    refresh = host.say("keep going", host.write_file("db/b.txt", "x")).steps[1]
    assert (LONG_RULES[-1] in refresh) == (host.NAME != "copilot")  # it cuts at 10 KB
    project.configure(core=False)

    host.stop()
    host.start(*host.RESUME)
    assert host.say("welcome back").model_text.count(MARK) == after.model_text.count(MARK) + 1

    host.say("hand it over", host.delegate("look around"), host.shell("echo working"))
    host.wait("the subagent's rules", lambda: "HELPER-RULE" in str(host.requests[-4:]))


def test_the_project_scope_reaches_the_model_once(host, project):
    project.rule("style.yml", "indent: TABS-ONLY\n")
    assert "keep that change out of commits" in host.install("--scope", "project").stdout

    assert host.ask_once("one").count("TABS-ONLY") == 1


def test_codex_runs_the_hooks_once_the_user_has_reviewed_them(project):
    project.rule("style.yml", "indent: TABS-ONLY\n")
    with Codex(project) as host:
        settings = project.home / host.SETTINGS[2:]
        before = settings.read_text()
        assert "/hooks" in host.install().stdout
        assert "review" in project.json("doctor")["problems"][0]["message"]

        host.start_and_trust_hooks()
        assert project.json("doctor")["problems"] == []
        assert copies(host.say("one"), "TABS-ONLY") == [1]

        host.stop()
        project.cli("uninstall", "codex")
        added = settings.read_text().removeprefix(before)
        assert all(table.startswith("tui") for table in added.split("[")[1:])  # the host's own


@pytest.mark.parametrize("kind", [Codex, Copilot], ids=lambda kind: kind.NAME)
def test_a_clone_works_as_a_marketplace(kind, project, tmp_path):
    clone = shutil.copytree(
        PLUGIN, tmp_path / "clone", ignore=shutil.ignore_patterns(".git", ".*_cache")
    )
    project.rule("style.yml", "indent: TABS-ONLY\n")
    with kind(project) as host:
        host.cli("plugin", "marketplace", "add", clone)
        verb = {"codex": "add", "copilot": "install"}[host.NAME]
        host.cli("plugin", verb, "context-refresh@context-refresh")
        assert project.json("doctor")["installed"] == [host.NAME]
        assert host.ask_once("one").count("TABS-ONLY") == 1
