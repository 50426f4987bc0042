"""What every adapter owes, shown through the hooks that its host would run."""

import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from context_refresh import hosts
from context_refresh.events import BeforeTool
from context_refresh.setups import codex, copilot
from tests.hosts.dialects import (
    DIALECTS,
    Answer,
    Codex,
    Copilot,
    Cursor,
    Gemini,
    VSCode,
    commands_in,
)
from tests.rig.chat import PLUGIN, bytes_under


@pytest.fixture(params=hosts.HOSTS)
def host(request, project):
    project.rule("style.yml", "indent: TABS-ONLY\n")
    return DIALECTS[request.param](project)


def opened(host):
    """Start, take the first turn, and return all that reached the model."""
    return host.start().to_model + host.turn().to_model


def test_rules_go_out_at_the_start_and_at_the_interval(host, project):
    project.configure(periodicRefresh={"interval": 3})
    assert opened(host).count("TABS-ONLY") == 1

    turns = [host.turn() for _ in range(5)]
    assert [turn.to_model.count("TABS-ONLY") for turn in turns] == [0, 1, 0, 0, 1]
    assert ("refresh at interaction 3]" in turns[1].shown) == host.SHOWS_NOTICES


def test_a_request_repeats_the_rules_and_this_hosts_own_file(host, project):
    project.write(host.NATIVE, "OWN-FILE\n")
    project.write(host.FOREIGN, "FOREIGN-FILE\n")
    assert "-FILE" not in opened(host)

    sent = host.turn("refresh context").to_model
    assert [sent.count(text) for text in ("TABS-ONLY", "OWN-FILE", "FOREIGN-FILE")] == [1, 1, 0]


def test_an_edited_rule_is_sent_once_and_alone(host, project):
    opened(host)
    project.rule("db.yml", "migrations: FORWARD-ONLY\n")

    sent = host.turn().to_model
    assert (sent.count("FORWARD-ONLY"), sent.count("TABS-ONLY")) == (1, 0)
    assert host.turn().to_model == ""


def test_a_long_turn_is_refreshed(host, project):
    project.configure(periodicRefresh={"toolCalls": 4})
    opened(host)

    calls = [host.call(host.AFTER, *host.shell("ls")) for _ in range(4)]
    assert [call.to_model.count("TABS-ONLY") for call in calls] == [0, 0, 1, 0]


def test_tool_patterns_and_paths_mean_the_same_everywhere(host, project):
    project.rule("commit.md", "COMMIT-RULE\n", before="Bash(git commit*)")
    project.rule("schema.md", "SCHEMA-RULE\n", before="Edit(db/**)")
    project.rule("ui.md", "UI-RULE\n", paths="ui/**")
    assert "-RULE" not in opened(host)

    assert host.call(host.BEFORE, *host.shell("git status")).held == ""
    assert "COMMIT-RULE" in host.call(host.BEFORE, *host.shell("git commit -m x")).held
    assert host.call(host.BEFORE, *host.shell("git commit -m x")).held == ""
    assert "SCHEMA-RULE" in host.call(host.BEFORE, *host.edit("db/schema.sql")).held
    assert "UI-RULE" in host.call(host.AFTER, *host.edit("ui/app.css")).to_model


def test_a_pin_reaches_the_next_conversation(host, project):
    opened(host)
    host.turn("remember: PINNED-FACT holds")

    assert "PINNED-FACT" in project.start_chat().opening.to_model


def test_a_forgotten_pin_is_nowhere_on_the_disk(host, project):
    host.start(), host.prompt("remember: the walrus is purple")
    assert "walrus" in project.cli("memory", "forget", "walrus").stdout
    assert b"walrus" not in bytes_under(project.state, project.data)


def test_what_a_newer_host_adds_is_ignored(host):
    opened(host)
    if host.NAME != "copilot":  # its payloads name no event
        unknown = host.send(host.PROMPT, host.payload("NewEvent", prompt="refresh context"))
        assert (unknown.to_model, unknown.shown) == ("", "")

    asked = host.event(host.PROMPT, prompt="refresh context", new_field={"a": [1]})
    assert "TABS-ONLY" in asked.to_model + host.call(host.AFTER, *host.shell("ls")).to_model


@pytest.mark.parametrize("kind", [Cursor, VSCode], ids=lambda kind: kind.NAME)
def test_with_no_event_after_compaction_the_next_tool_result_has_the_rules(kind, project):
    project.rule("style.yml", "indent: TABS-ONLY\n")
    host = kind(project)
    opened(host)

    assert host.event(host.COMPACT, trigger="auto").to_model == ""
    assert host.turn().to_model.count("TABS-ONLY") == 1
    assert host.turn().to_model == ""


def test_copilot_gets_after_a_tool_no_more_than_it_would_cut(project):
    project.configure(periodicRefresh={"toolCalls": 1})
    project.rule("long.yml", "".join(f"rule_{n}: keep clause {n} in mind\n" for n in range(1000)))
    host = Copilot(project)
    assert "rule_999:" in host.start().to_model

    refresh = host.call(host.AFTER, *host.shell("ls"))
    assert 0 < len(refresh.to_model.encode()) <= 10_000
    assert "long.yml" in refresh.to_model
    assert "outline" in refresh.shown


def test_a_subagent_in_vs_code_gets_the_rules_at_its_start(project):
    project.rule("style.yml", "indent: TABS-ONLY\n")
    host = VSCode(project)
    opened(host)

    assert "TABS-ONLY" in host.event("SubagentStart", agent_id="a1", agent_type="Plan").to_model
    assert host.turn().to_model == ""


def test_copilots_first_prompt_can_overtake_its_start(project):
    project.configure(periodicRefresh={"interval": 2})
    project.rule("style.yml", "indent: TABS-ONLY\n")
    project.write("AGENTS.md", "OWN-FILE\n")
    host = Copilot(project)

    sent = host.prompt("one").to_model + host.start().to_model
    assert (sent.count("TABS-ONLY"), sent.count("OWN-FILE")) == (1, 0)
    assert "interaction 2]" in host.prompt("two").to_model


def test_gemini_gets_no_more_than_fits_beside_a_shell_result(project):
    project.configure(periodicRefresh={"toolCalls": 1})
    project.rule("long.yml", "".join(f"rule_{n}: keep clause {n} in mind\n" for n in range(1000)))
    host = Gemini(project)
    opened(host)

    def after(size):
        result = {"llmContent": "x" * size}
        return host.event(host.AFTER, tool_name="run_shell_command", tool_response=result).to_model

    assert after(39_000) == ""
    assert "rule_999:" in after(100)
    assert 0 < len(after(20_000)) < 20_000


@pytest.mark.posix
def test_cursor_running_claude_codes_hooks_gets_the_rules_once(project):
    project.rule("style.yml", "indent: TABS-ONLY\n")
    cursor = Cursor(project)
    claudes = json.loads((PLUGIN / "hooks/hooks.json").read_text())["hooks"]["SessionStart"]
    own, borrowed = cursor.commands(cursor.START), list(commands_in(claudes))

    cursor.commands = lambda event: borrowed + own
    assert cursor.start().to_model.count("TABS-ONLY") == 1

    project.cli("uninstall", "cursor", "--scope", "project")
    cursor.commands = lambda event: borrowed
    assert cursor.start().to_model.count("TABS-ONLY") == 1


@pytest.mark.posix
@pytest.mark.parametrize("has_own_hooks", [True, False])
@pytest.mark.parametrize("fault", ["no python", "no input", "no conversation"])
def test_no_fault_of_ours_blocks_or_grants_a_call_in_cursor(fault, has_own_hooks, project):
    cursor = Cursor(project)
    claudes = json.loads((PLUGIN / "hooks/hooks.json").read_text())["hooks"]["PreToolUse"]
    commands = [*commands_in(claudes), *cursor.commands(cursor.BEFORE)]
    if not has_own_hooks:
        project.cli("uninstall", "cursor", "--scope", "project")
    cursor.env["CURSOR_VERSION"] = "3.0.0"
    payload = cursor.payload(cursor.BEFORE, tool_name="Shell", tool_input={"command": "ls"})
    if fault == "no python":
        cursor.env["CONTEXT_REFRESH_PYTHON"] = str(project.home / "gone")
    elif fault == "no conversation":
        del payload["conversation_id"]

    cursor.commands = lambda event: commands
    assert cursor.send(cursor.BEFORE, b"" if fault == "no input" else payload) == Answer()


def test_cursors_own_files(project):
    project.write("CLAUDE.md", "ROOT-FILE\n")
    project.write("web/AGENTS.md", "NESTED-FILE\n")
    for ending in ("mdc", "md"):
        project.write(f".cursor/rules/a.{ending}", f"---\nalwaysApply: true\n---\n{ending}-FILE\n")
    host = Cursor(project)
    assert "-FILE" not in opened(host)

    sent = host.turn("refresh context", host.edit("web/a.css")).to_model
    assert set(re.findall(r"(\w+)-FILE", sent)) == {"ROOT", "NESTED", "mdc"}

    project.configure(include=["cursor"])
    assert "md-FILE" in host.turn().to_model


def test_vs_code_gets_its_own_files_again_on_the_prompt_itself(project):
    project.write(".claude/CLAUDE.md", "ROOT-FILE\n")
    project.write(".claude/rules/a.md", "RULE-FILE\n")
    host = VSCode(project)
    assert "-FILE" not in opened(host)
    assert host.prompt("refresh context").to_model.count("-FILE") == 2


def test_windsurfs_rules_are_found_in_its_newer_folder(project):
    project.configure(include=["windsurf"])
    project.write(".devin/rules/a.md", "---\ntrigger: always_on\n---\nDEVIN-RULE\n")
    assert "DEVIN-RULE" in project.start_chat().opening.to_model


def test_a_repository_cannot_name_instruction_files_outside_itself(project):
    project.write("~/.gemini/notes.md", "PRIVATE-NOTES\n")
    outside = project.write("~/other.md", "PRIVATE-OTHER\n")
    project.write("TEAM.md", "TEAM-FILE\n")
    names = json.dumps(["notes.md", str(outside), "../home/other.md", 7, "", "TEAM.md"])
    project.write(".gemini/settings.json", f'{{"context": {{"fileName": {names}}}}}')
    project.write(".codex/config.toml", f"project_doc_fallback_filenames = {names}\n")

    for kind in (Gemini, Codex):
        host = kind(project)
        opened(host)
        asked = host.turn("refresh context")
        assert "TEAM-FILE" in asked.to_model and "PRIVATE" not in asked.to_model
        assert "Fix:" not in asked.shown


def test_the_door_hears_an_mcp_call_in_gemini_by_its_shared_name(project):
    project.rule("db.md", "DB-RULE\n", before="mcp__my_db__*")
    host = Gemini(project)
    opened(host), host.turn(), host.turn()

    server = {"server_name": "my_db", "tool_name": "query"}
    call = {"tool_name": "mcp_my_db_query", "tool_input": {}, "mcp_context": server}
    assert "DB-RULE" in host.event(host.BEFORE, **call).held


def test_codex_skips_an_empty_override_of_the_users_and_heeds_a_larger_limit(project):
    project.write("~/.codex/AGENTS.override.md", "\n")
    project.write("~/.codex/AGENTS.md", "USERS-FILE\n")
    project.write("~/.codex/config.toml", "project_doc_max_bytes = 65_536\n")
    project.write("AGENTS.md", "OWN-FILE\n" + "Keep this clause in mind.\n" * 1300)
    host = Codex(project)

    assert "-FILE" not in opened(host)
    assert "USERS-FILE" in host.turn("refresh context").to_model


@pytest.mark.parametrize(("adapter", "manifest"), [(codex, ".codex-plugin"), (copilot, ".plugin")])
def test_the_plugins_own_files_agree_with_the_adapters(adapter, manifest):
    fields = json.loads((PLUGIN / manifest / "plugin.json").read_text())
    stored = json.loads((PLUGIN / fields.pop("hooks")).read_text())["hooks"]

    assert stored == {event: [entry] for event, entry in adapter.hooks(None).items()}
    assert fields == json.loads((PLUGIN / "plugin.json").read_text())


WORDS = """type payload data item role content text output usage info tokens input toolCalls status
id name args arguments functionResponse response error displayContent message attachment prompt
hook_event_name tool_name tool_input toolName toolArgs tool_response transcript_path $rewindTo
workspace_roots user gemini assistant developer response_item function_call UserMessage scheduled
user.message hook.end tool.execution_start tool.execution_complete apply_patch invoke_agent task
PreToolUse PostToolUse AfterTool postToolUse editFiles files update_plan plan"""
words = st.sampled_from(WORDS.split())
values = st.recursive(
    words | st.none() | st.integers() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(words, inner, max_size=5),
    max_leaves=12,
)


@settings(derandomize=True, deadline=None, max_examples=150, database=None)
@given(row=st.dictionaries(words, values, max_size=6), kind=words)
def test_fields_of_any_shape_give_an_event_or_none(row, kind):
    row = {"type": kind, "hook_event_name": kind, **row}
    for adapter in map(hosts.load, hosts.HOSTS):
        event = adapter.read_event(row, "after_tools")
        calls = [event.call] if isinstance(event, BeforeTool) else getattr(event, "calls", ())
        assert all(isinstance(call.input, dict) for call in calls)
        assert all(isinstance(entry.text, str) for entry in adapter.read_row(row))
