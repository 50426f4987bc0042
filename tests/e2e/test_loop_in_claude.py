"""The refresh loop in the real Claude Code: what is in the model's request, and when."""

import json
import time

import pytest

from tests.rig.chat import PLUGIN
from tests.rig.claude import Host, text_of
from tests.rig.claude_api import Tool
from tests.rig.rules import write_rules

RULE = "migrations: reversible"
LS = Tool("Bash", {"command": "ls"})
FULL_WINDOW = 990_000


@pytest.fixture(autouse=True)
def rule(project):
    project.rule("db.yml", f"# Database\n{RULE}\n")


def refreshed_at(turns, first=1):
    return [number for number, turn in enumerate(turns, first) if RULE in turn.new_text]


def shown(turn):
    return "\n".join(turn.shown).replace("UserPromptSubmit says: ", "")


@pytest.mark.host
def test_installed_from_the_marketplace_it_refreshes_at_20_and_40(project):
    project.write("CLAUDE.md", "Use tabs.")
    with Host(None, project.root, install=(PLUGIN, "context-refresh@context-refresh")) as claude:
        for manifest in (PLUGIN, PLUGIN / ".claude-plugin/plugin.json"):
            claude.cli("plugin", "validate", manifest, check=True)
        turns = [claude.say(f"Step {number}.") for number in range(1, 46)]
    assert [n for n, turn in enumerate(turns, 1) if "context-refresh deliv" in turn.new_text] == [
        1,
        20,
        40,
    ]
    assert [turns[-1].model_text.count(text) for text in (RULE, "HEREDOC", "Use tabs.")] == [3] * 3
    assert shown(turns[19]).startswith("[Periodic context refresh at interaction 20]\n")
    assert shown(turns[19]).endswith("Next refresh at interaction 40.")


def test_a_request_at_15_skips_20_and_refreshes_25(claude):
    prompts = {
        3: "fix the refresh context button",
        4: "why?\n10:42:01 INFO refresh context\n10:42:02 ERROR refresh context",
        15: "refresh context",
        26: "Please refresh the context.",
        27: "/context-refresh:context-loader",
    }
    turns = [claude.say(prompts.get(number, f"Step {number}.")) for number in range(1, 28)]
    assert refreshed_at(turns) == [1, 15, 25, 26, 27]
    assert shown(turns[19]) == (
        "[Periodic refresh skipped - context refreshed recently at interaction 15]\n"
        "Next check at interaction 25."
    )


def test_settings_and_edits_take_effect_midway(claude, project):
    claude.say("one")
    project.rule("ui.yml", "colours: red\n")
    assert "colours: red" in claude.say("two").new_text
    edit = Tool("Bash", {"command": "printf 'colours: tan\\n' >.claude/context/ui.yml"})
    sent = claude.say("three", [edit]).new_text
    assert ("colours: tan" in sent, RULE in sent) == (True, False)
    project.configure(periodicRefresh={"interval": 2})
    assert RULE in claude.say("four").new_text
    project.configure(periodicRefresh={"interval": 1}, enabled=False)
    assert RULE not in claude.say("five").new_text


def test_after_any_compaction_or_clear_the_model_has_the_rules_once(claude, project):
    project.write("CLAUDE.md", "Use tabs.")

    def copies(turn):
        return [turn.model_text.count(text) for text in (RULE, "Use tabs.")]

    claude.say("one")
    claude.say("/compact")
    assert [copies(claude.say(word)) for word in ("two", "three", "four")] == [[1, 1]] * 3
    claude.say("fill", input_tokens=FULL_WINDOW)
    turn = claude.say("five")
    assert (turn.compacted, turn.model_text.count(RULE)) == (True, 1)
    turn = claude.say("six", [LS, Tool("Bash", LS.input, input_tokens=FULL_WINDOW), LS, LS, LS])
    assert (turn.compacted, turn.model_text.count(RULE)) == (True, 1)
    claude.say("fill", input_tokens=FULL_WINDOW)
    assert claude.say("refresh context").model_text.count(RULE) == 1
    claude.say("/clear")
    assert [copies(claude.say(word)) for word in ("seven", "eight", "nine")] == [[1, 1]] * 3
    assert project.json("status")["interaction_count"] == 3


def test_resume_and_fork_go_on_counting_and_send_only_what_changed(claude, project):
    project.configure(periodicRefresh={"interval": 7})
    turns = [claude.say("one"), claude.say("two")]
    claude.stop()
    project.rule("ui.yml", "colours: red\n")
    turns += [claude.say("three"), claude.say("four")]
    claude.resume(fork=True)
    turns += [claude.say(word) for word in ("five", "six", "seven")]
    assert refreshed_at(turns) == [1, 7]
    assert turns[5].model_text.count("colours: red") == 1


def test_what_a_rewind_lost_is_sent_again(claude, project):
    claude.say("one")
    claude.stop()
    rows = [json.loads(line) for line in claude.transcript.read_text().splitlines()]
    first_reply = next(row["uuid"] for row in rows if row["type"] == "assistant")
    claude.say("two")
    project.rule("ui.yml", "colours: red\n")
    claude.say("three")
    claude.say("four")
    claude.resume(at=first_reply)
    assert "three" not in claude.say("five").model_text.split("\n")
    time.sleep(0.5)  # the host writes its transcript a moment later
    turn = claude.say("six")
    assert (turn.model_text.count("colours: red"), turn.model_text.count(RULE)) == (1, 1)


def test_task_notifications_are_not_prompts(claude, project):
    call = {"command": "sleep 1", "description": "refresh context", "run_in_background": True}
    turn = claude.say("one", [Tool("Bash", call)])
    if "<task-notification>" not in turn.model_text:
        turn = claude.wait()
    assert "<task-notification>" in turn.model_text
    assert turn.model_text.count(RULE) == 1
    assert project.json("status")["interaction_count"] == 1


def test_one_prompt_with_250_tool_calls_is_refreshed_twice_and_the_figures_agree(claude, project):
    reads = [Tool("Read", {"file_path": str(project.write(f"f{n}", "x"))}) for n in range(250)]
    turn = claude.say("work", [reads[start : start + 5] for start in range(0, 250, 5)])
    copies = [text_of(request).count(RULE) for request in turn.requests]
    assert copies == [1] * 20 + [2] * 20 + [3] * 11
    claude.stop()

    status, stats = project.json("status"), project.json("stats")
    triggers = [event["trigger"] for event in status["refresh_events"]]
    assert triggers == ["session_start", "tool_calls", "tool_calls"]
    assert status["context_registry"]["project:.claude/context/db.yml"]["refresh_count"] == 3
    usage = claude.model.usage
    assert (stats["api_calls"], stats["tokens"]["prompt"]) == (len(usage), sum(usage))
    assert stats["tokens"]["completion"] == 10 * len(usage)
    received = [
        turn.model_text[start : turn.model_text.index(RULE, start) + len(RULE)]
        for start in range(len(turn.model_text))
        if turn.model_text.startswith(("[Periodic context", "[Context refresh"), start)
    ]
    assert stats["tokens"]["injected"] == pytest.approx(len("".join(received)) / 4, rel=0.02)
    assert (stats["coverage"], stats["success_rate"]) == (1, 1)
    assert "51 API calls" in claude.say("/context-refresh:stats").new_text
    assert "Next refresh at" in shown(claude.say("/context-refresh:status"))


def test_of_400000_characters_every_file_is_named(claude, project):
    write_rules(project, 400_000, 40)
    turn = claude.say("one")
    assert all(f"rule{number}.yml" in turn.new_text for number in range(40))
    assert "persisted-output" not in turn.new_text
    assert "shrunk to an outline" in shown(turn)


def test_entering_a_worktree_keeps_the_rules_and_the_count(claude, project):
    identity = "-c user.name=test -c user.email=test@example.com"
    commit = Tool("Bash", {"command": f"git {identity} commit -q --allow-empty -m Start"})
    turn = claude.say("one", [commit, Tool("EnterWorktree", {"name": "tree"}), LS, LS])
    assert "Created worktree" in turn.model_text
    assert "no longer applies" not in turn.model_text
    assert "interaction 2]" in claude.say("refresh context").new_text
