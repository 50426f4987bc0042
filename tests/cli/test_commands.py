import codecs
import json
import re
import subprocess
import sys

import pytest

from context_refresh.cli.main import COMMANDS
from context_refresh.setups.plan import hook_command
from tests.hosts.dialects import words_of
from tests.rig.chat import PLUGIN


@pytest.mark.parametrize("command", sorted(COMMANDS.keys() - {"checks", "knowledge", "memory"}))
def test_every_command_has_help_and_a_project_option(project, command):
    assert "--project" in project.cli(command, "--help").stdout


def test_init_overwrites_nothing_and_points_out_other_tools_rules(project):
    project.write(".claude/config.json", '{"name": "shop"}')
    project.write(".cursor/rules/a.mdc", "Rule.")
    assert "config include cursor" in project.cli("init").stdout
    assert (project.root / ".claude/config.json").read_text() == '{"name": "shop"}'
    assert ".claude/context/project.yml" in [i["path"] for i in project.json("preview")["items"]]


def test_config_keeps_other_keys_comments_spelling_and_encoding(project):
    text = '{\r\n  //\r\n  "n": "é",\r\n  "Context": {"periodic_refresh": {"interval": 5}}\r\n}'
    file = project.write(".claude/config.json", codecs.BOM_UTF16_LE + text.encode("utf-16-le"))
    assert project.cli("config", "periodicRefresh.interval", "30").returncode == 0
    assert file.read_bytes() == codecs.BOM_UTF16_LE + text.replace("5", "30").encode("utf-16-le")


def test_patterns_names_and_letters_pass_through_the_command_line_as_typed(project):
    project.write("docs/a.md", "Rule.")
    project.rule("日é.md", "Rule.")
    for typed in ("docs/*.md", "a/$HOME/%HOME%/日é.md"):
        project.cli("config", "include", typed)
        assert project.json("config")["include"]["value"] == [typed]
    assert "日é.md" in project.cli("preview").stdout


def test_config_says_where_each_setting_came_from(project):
    project.cli("config", "interval", "8", "--scope", "user")
    project.cli("config", "include", "cursor,docs/*.{md,txt}", "--scope", "local")
    shown = project.json("config")
    assert shown["periodicRefresh.interval"] == {"value": 8, "source": "~/.claude/config.json"}
    assert shown["periodicRefresh.toolCalls"] == {"value": 40, "source": "default"}
    assert shown["periodicRefresh.cooldown"]["value"] == 8
    assert shown["include"]["value"] == ["cursor", "docs/*.{md,txt}"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["periodicRefresh.interval", "-5"], "a whole number of 1 or more"),
        (["periodicRefresh.intervl", "5"], "did you mean periodicRefresh.interval?"),
        (["mode", "fast"], "one of general"),
        (["allowOutside", "/"], "--scope user"),
    ],
)
def test_config_refuses_bad_usage(project, arguments, message):
    done = project.cli("config", *arguments)
    assert (done.returncode, message in done.stderr) == (2, True)
    assert not (project.root / ".claude").exists()


def test_config_leaves_a_broken_file_alone(project):
    file = project.write(".claude/config.json", '{"a": ')
    assert (project.cli("config", "budget", "5").returncode, file.read_text()) == (1, '{"a": ')


@pytest.mark.posix
def test_no_command_writes_through_a_link_that_leaves_the_project(project):
    (project.root / ".claude").symlink_to(project.home)
    assert [project.cli(*line).returncode for line in (["init"], ["config", "budget", "5"])] == [
        1,
        1,
    ]
    assert not list(project.home.iterdir())


def test_status_says_why_each_item_was_or_was_not_sent(project):
    assert project.cli("status").returncode == 1
    project.write("CLAUDE.md", "Use tabs.")
    project.rule("db.md", "About SQL.", paths="*.sql")
    project.rule("review.md", "About reviews.", agents="reviewer")
    first = project.start_chat()
    first.prompts(2)
    project.start_chat()
    assert project.json("status")["interaction_count"] == 0
    running = project.cli("status", "--json", CLAUDE_CODE_SESSION_ID=first.session)
    status = json.loads(running.stdout)
    assert status == project.json("status", "--session", first.session)
    assert (status["interaction_count"], status["next_refresh_at"]) == (2, 20)
    why = {name: entry["why"] for name, entry in status["context_registry"].items()}
    assert why["core:git.yml"] == "sent at interaction 0 (session_start)"
    assert why["native:CLAUDE.md"] == "left to the host, unconfirmed"
    assert why["project:.claude/context/db.md"] == "waits for files *.sql"
    assert why["project:.claude/context/review.md"] == "not sent: only for reviewer"


def test_stats_compare_with_sending_everything_with_every_prompt(project):
    project.configure(core=False)
    project.rule("a.md", "x" * 4000)
    project.start_chat().prompts(10)
    tokens = project.json("stats")["tokens"]
    assert tokens["saved_share"] == pytest.approx(1 - tokens["injected"] / 10_000)
    assert "Saved" in project.cli("stats", PYTHONIOENCODING="ascii").stdout


def test_stats_lead_with_the_share_of_the_conversation_that_was_added(project):
    project.rule("a.md", "x" * 4000)
    chat = project.start_chat()
    assert project.json("stats")["tokens"]["added_share"] is None
    assert re.match(r"About [\d,]+ tokens added\.\n", project.cli("stats").stdout)
    chat.prompt(grows=30_000), chat.prompt(grows=5000)
    first_window = chat.tokens
    chat.compact(), chat.prompt()
    helper = chat.subagent()
    helper.bash()

    tokens, whole = project.json("stats")["tokens"], first_window + chat.tokens + helper.tokens
    assert tokens["conversation"] == whole
    assert tokens["added_share"] == round(tokens["injected"] / whole, 4)
    assert project.cli("stats").stdout.startswith(
        f"About {tokens['injected']:,} tokens added:"
        f" {tokens['added_share']:.1%} of the conversation's {whole:,}.\n"
    )


def test_doctor_tells_problems_from_advice(project):
    project.rule("a.yml", "tests:\n  runner: pytest\n")
    project.rule("b.yml", "tests:\n  runner: unittest\n")
    project.rule("c.yml", 'say: "this" or that\n')
    project.write(".windsurfrules", "Rule.")
    project.configure(budget=5000)
    project.configure(".claude/config.local.json", budget=6000)
    done = project.cli("doctor")
    assert done.returncode == 0, done.stdout
    for words in (
        'tests.runner is "unittest" here but "pytest" in .claude/context/a.yml',
        "c.yml: not valid YAML (line 1",
        "config include windsurf",
        "context.budget is 5000 in .claude/config.json and 6000 in .claude/config.local.json",
    ):
        assert words in done.stdout
    project.rule("d.yml", b"\0\1\2" * 99)
    done = project.cli("doctor", "--json", CONTEXT_REFRESH_PYTHON="no-such-python")
    errors = [p["file"] for p in json.loads(done.stdout)["problems"] if p["severity"] == "error"]
    assert (done.returncode, errors) == (1, [".claude/context/d.yml", "python3"])


def test_the_status_line(project):
    project.configure(periodicRefresh={"interval": 10}, memory={"compressionTrigger": 6})
    chat = project.start_chat()
    payload = json.dumps(
        {"session_id": chat.session, "context_window": {"total_input_tokens": 15624}}
    )

    def line(*options, **env):
        return project.cli("statusline", *options, stdin=payload, **env).stdout

    for _ in range(4):
        chat.prompt("Add a basket."), chat.stop()
    shape = r"● STM: \d+ │ WM: \d+ │ LTM: \d+ │ CTX: 8 msgs │ refresh in 6 │ 15.6k tokens\n"
    assert re.fullmatch(shape, line(NO_COLOR="1"))
    assert "\x1b[38;5;208mCTX: 8 msgs" in line()
    command = words_of(hook_command('"$CLAUDE_PLUGIN_ROOT"', "statusline", "full"))
    assert subprocess.check_output(command, input=payload.encode(), env=chat.env).decode() == line()
    chat.prompts(5)
    assert line("--short", NO_COLOR="1") == "○ refresh in 1\n"
    assert project.cli("statusline", stdin="{broken").returncode == 0


def test_the_published_schema_is_current(project):
    command = [sys.executable, "-m", "context_refresh.cli.schema"]
    made = subprocess.check_output(command, env={**project.env, "PYTHONPATH": str(PLUGIN / "src")})
    assert json.loads(made) == json.loads((PLUGIN / "schema/config.schema.json").read_text())
