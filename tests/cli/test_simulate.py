import json
import shutil

import pytest

from tests.rig.chat import Chat, Project, bytes_under


def timeline(project, *arguments):
    events = project.json("simulate", *arguments)["events"]
    return [(event["interaction"], event["trigger"]) for event in events]


def test_simulate_shows_the_main_job_and_stores_nothing(project):
    assert timeline(project) == [(0, "session_start"), (20, "interval"), (40, "interval")]
    assert "[Periodic context refresh at interaction 20]" in project.cli("simulate").stdout
    assert not project.state.exists()
    assert not project.data.exists()


def test_simulate_shows_the_time_clock(project):
    slow = ("--prompts", 40, "--seconds-per-prompt", 180)
    assert timeline(project, *slow)[1:] == [(n, "time_based") for n in (8, 15, 25, 35)]
    assert timeline(project, *slow, "--tokens-per-prompt", 0)[1:] == [
        (20, "interval"),
        (40, "interval"),
    ]
    project.configure(periodicRefresh={"interval": 100})
    assert timeline(project, *slow)[1:] == [(38, "time_based")]


def test_simulate_replays_a_transcript_under_the_present_config(project):
    chat = project.start_chat()
    chat.prompts(4), chat.read("db/a.sql"), chat.compact(), chat.prompt("refresh context")
    with chat.transcript.open("a") as file:
        file.write('{"type": "new-kind"}\n{"type": "user", "mess')
    project.configure(periodicRefresh={"interval": 3})
    project.rule("db.md", "About SQL.", paths="*.sql")
    assert timeline(project, "--transcript", chat.transcript) == [
        (0, "session_start"),
        (3, "interval"),
        (4, "scope_change"),
        (4, "compaction"),
        (5, "user_request"),
    ]
    assert project.cli("simulate", "--transcript", project.write("x", "text")).returncode == 1


def test_an_interval_is_tried_as_if_it_were_in_the_config(project):
    busy = ("--prompts", 6, "--tools-per-prompt", 12, "--tokens-per-prompt", 0)
    assert timeline(project, "--interval", 4)[1:] == [(n, "interval") for n in (4, 8, 12)]
    tried = timeline(project, "--interval", 4, *busy)
    assert "tool_calls" in dict(tried).values()
    assert not (project.root / ".claude").exists()

    project.configure(periodicRefresh={"interval": 4})
    assert timeline(project, *busy) == tried
    project.configure(periodicRefresh={"toolCalls": 500})
    assert timeline(project, "--interval", 4, *busy)[1:] == [(4, "interval")]


def delegate(chat, task, kind="general-purpose"):
    """Start a subagent, with the row for its call. Call the second value when it is done."""
    given = {"prompt": task, "subagent_type": kind}
    chat.model_says({"type": "tool_use", "id": task, "name": "Agent", "input": given})

    def finish():
        block = {"type": "tool_result", "tool_use_id": task, "content": "ok"}
        chat.add_row("user", message={"content": [block]})
        chat.event("PostToolBatch", tool_calls=[{"tool_name": "Agent", "tool_input": given}])

    return chat.subagent(task, kind), finish


def test_a_replay_sends_what_the_hooks_sent(project):
    project.configure(periodicRefresh={"interval": 4, "toolCalls": 6, "tokens": 9000})
    project.write("CLAUDE.md", "Always use tabs.\n" * 300)
    project.rule("db.md", "About SQL.", paths="*.sql")
    chat = project.start_chat()
    chat.prompt("Never touch the ledger table."), chat.prompts(4), chat.read("db/a.sql")
    chat.bash(grows=8500), chat.bash(grows=600), chat.bash()
    helper, finish = delegate(chat, "Look around.", "Explore")
    helper.bash(times=7), helper.read("b.sql"), finish()
    chat.compact(), chat.prompts(2)

    sent = project.json("status")["refresh_events"]
    replayed = project.json("simulate", "--transcript", chat.transcript)
    assert {"tokens", "tool_calls", "subagent", "compaction"} <= {it["trigger"] for it in sent}
    assert [(it["interaction"], it["trigger"]) for it in replayed["events"]] == [
        (it["interaction"], it["trigger"]) for it in sent
    ]
    tokens = project.json("stats")["tokens"]
    assert replayed["tokens"]["injected"] == pytest.approx(tokens["injected"], rel=0.02)
    assert replayed["tokens"]["added_share"] == pytest.approx(tokens["added_share"], rel=0.05)


def test_a_subagent_with_no_transcript_counts_its_start(project):
    chat = project.start_chat()
    chat.prompt()
    helper, finish = delegate(chat, "Look around.")
    finish()
    helper.transcript.unlink()
    assert timeline(project, "--transcript", chat.transcript)[1:] == [(1, "subagent")]
    assert "1 subagent" in project.cli("simulate", "--transcript", chat.transcript).stdout


@pytest.mark.parametrize("written", ["Keep it short.", "Words that have gone since."])
def test_a_subagents_edit_of_a_rule_reaches_the_main_agent(project, written):
    rule = project.rule("style.md", "Use tabs.\nKeep it short.\n")
    chat = project.start_chat()
    chat.prompt()
    helper, finish = delegate(chat, "Mend the rule.")
    helper.tool("Edit", file_path=str(rule), old_string="Be brief.", new_string=written)
    finish()

    replayed = project.json("simulate", "--transcript", chat.transcript)
    changes = [it["agent"] for it in replayed["events"] if it["trigger"] == "change"]
    assert (replayed["rule_edits"], changes) == (1, ["main"])
    assert rule.read_text() == "Use tabs.\nKeep it short.\n"


def test_an_edit_by_a_command_counts_and_others_files_do_not(project):
    project.write("CLAUDE.md", "Use tabs.\n")
    chat = project.start_chat()
    chat.prompt()
    chat.bash("cat CLAUDE.md"), chat.bash("echo more >> notes.md")
    chat.prompt(), chat.bash("echo more >> CLAUDE.md")
    assert timeline(project, "--transcript", chat.transcript)[1:] == [(2, "change")]


def test_a_conversation_from_another_checkout_meets_this_ones_rules(project, tmp_path):
    project.rule("db.md", "About SQL.", paths="db/*.sql")
    elsewhere = Project(tmp_path / "elsewhere", in_process=True)
    chat = elsewhere.start_chat()
    chat.add_row("user", message={"content": "go on"}, cwd=str(elsewhere.root))
    chat.read("db/a.sql")
    assert timeline(project, "--transcript", chat.transcript)[1:] == [(1, "scope_change")]


def test_a_replay_leaves_memory_and_state_as_they_are(project):
    past = project.start_chat()
    past.prompt("remember: use tabs"), past.prompt("/context-refresh:forget --all")
    project.start_chat().prompt("remember: the port is 8123")
    before = bytes_under(project.data, project.state)
    assert project.cli("simulate", "--transcript", past.transcript).returncode == 0
    assert bytes_under(project.data, project.state) == before


def past_conversation(project, name, prompts):
    chat = Chat(project, project.root, f"history/{name}")
    for _ in range(prompts):
        chat.add_row("user", message={"content": "go on"})
        chat.model_says({"type": "text", "text": "Done."}, grows=100)
    return chat.transcript


def test_a_folder_of_transcripts_is_added_up(project):
    folder = past_conversation(project, "short", 2).parent
    past_conversation(project, "below/long", 7)
    past_conversation(project, "short/subagents/agent-1", 1)

    found = project.json("simulate", "--transcripts", folder, "--interval", 3)
    assert [(it["file"], it["interaction"]) for it in found["events"]] == [
        *(("below/long.jsonl", n) for n in (0, 3, 6)),
        ("short.jsonl", 0),
    ]
    added, own = sum(it["tokens"] for it in found["events"]), 10_200 + 10_700
    share = round(added / (own + added), 4)
    assert found["tokens"] == {"injected": added, "own": own, "added_share": share}
    assert project.cli("simulate", "--transcripts", folder, "--interval", 3).stdout.startswith(
        "2 conversations, 9 prompts, with an interval of 3.\n"
        f"About {added:,} tokens added to the conversations' own 20,900: {share:.1%} of the whole."
    )
    assert project.json("simulate", "--transcripts", folder)["tokens"]["injected"] < added


def test_transcripts_that_cannot_be_played_are_skipped_and_counted(project):
    whole = past_conversation(project, "whole", 2)
    folder, rows = whole.parent, whole.read_bytes()
    (folder / "no-line-end.jsonl").write_bytes(rows.rstrip())
    (folder / "half.jsonl").write_bytes(rows[:-20])
    (folder / "empty.jsonl").touch()
    (folder / "binary.jsonl").write_bytes(bytes(range(256)) * 9)
    (folder / "other.jsonl").write_text(json.dumps({"cwd": "\0", "type": "user"}) + "\n[1]\n")
    (folder / "folder.jsonl").mkdir()

    found = project.json("simulate", "--transcripts", folder)
    assert (found["conversations"], found["prompts"], found["skipped"]) == (2, 4, 5)
    done = project.cli("simulate", "--transcripts", folder)
    assert (done.returncode, done.stderr) == (0, "")
    for words in ("5 transcripts skipped", "half.jsonl is half-written", "folder.jsonl can't be"):
        assert words in done.stdout

    whole.unlink(), (folder / "no-line-end.jsonl").unlink()
    assert project.cli("simulate", "--transcripts", folder).returncode == 1
    shutil.rmtree(folder), folder.mkdir()
    assert "holds no transcripts" in project.cli("simulate", "--transcripts", folder).stderr


def test_simulate_refuses_bad_usage(project):
    file = past_conversation(project, "one", 1)
    both = ("--transcript", file, "--transcripts", file.parent)
    for arguments in (both, ("--interval", 0), ("--transcripts", file)):
        assert project.cli("simulate", *arguments).returncode == 2
