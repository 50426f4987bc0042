"""The ledger stays true when hooks are lost, rows are huge, and files come and go."""

import json
import os
from unittest import mock

import pytest

from context_refresh.core import step
from tests.rig.chat import Chat, commands_for
from tests.rig.in_process import run_hook
from tests.rig.rules import write_rules

RULE = "Migrations are reversible."


@pytest.fixture
def project(project):
    project.rule("db.md", RULE)
    return project


def count_of(project):
    return project.json("status")["interaction_count"]


def test_an_error_of_our_own_is_raised_and_costs_no_count(project):
    chat = project.start_chat()
    chat.prompts(3)
    data = chat.payload("UserPromptSubmit", prompt="refresh context")
    with mock.patch.object(step, "deliver", side_effect=TypeError), pytest.raises(TypeError):
        run_hook(["claude", "prompt", "alone"], data, chat.env)
    answer = chat.prompt()
    assert (answer.to_model + answer.shown, count_of(project)) == ("", 4)


def leaves(value, path=()):
    if isinstance(value, (dict, list)):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield from leaves(value[key], (*path, key))
    yield path


@pytest.mark.parametrize("wrong", [None, "x", -1, 1e30, [], {"a": [1]}])
def test_a_ledger_with_any_one_field_wrong_is_used_or_reported_but_raises_nothing(project, wrong):
    project.configure(core=False, memory={"enabled": False})
    chat = project.start_chat()
    write_rules(project, 15_000, 1)
    chat.bash()  # so that a part waits, and another is awaited
    (file,) = project.state.glob("conversations/*/ledger.json")
    sound = file.read_text()
    data = chat.payload("UserPromptSubmit", prompt="refresh context")
    for *above, last in filter(None, leaves(json.loads(sound))):
        holder = fields = json.loads(sound)
        for key in above:
            holder = holder[key]
        holder[last] = wrong
        file.write_text(json.dumps(fields))
        printed = run_hook(["claude", "prompt", "alone"], data, chat.env)
        assert printed or last == "enabled", (above, last)


@pytest.mark.parametrize("damage", [b"", b"{", b"[]", b'{"record": 1}', "another release"])
def test_an_alarm_that_cannot_be_used_wakes_the_engine_and_costs_nothing(project, damage):
    project.configure(periodicRefresh={"interval": 6})
    chat = project.start_chat()
    chat.prompts(4)
    (alarm,) = project.state.glob("conversations/*/alarm-main.json")
    other = {**json.loads(alarm.read_text()), "release": "0.0", "rings": {"prompt": []}}
    alarm.write_bytes(damage if isinstance(damage, bytes) else json.dumps(other).encode())
    answers = chat.prompts(2)
    assert [(RULE in it.to_model, "damaged" in it.shown) for it in answers] == [(0, 0), (1, 0)]


def test_a_damaged_tally_is_reported_once_and_costs_only_its_own_counts(project):
    chat = project.start_chat()
    chat.prompts(4), chat.prompt("refresh context"), chat.prompts(6)
    (tally,) = project.state.glob("conversations/*/tally-main.json")
    tally.write_bytes(b"\0" * tally.stat().st_size)  # as after a power cut
    answers = chat.prompts(2)
    assert ["counts were lost" in answer.shown for answer in answers] == [True, False]
    assert (answers[0].to_model, 7 <= count_of(project) < 13) == ("", True)


@pytest.mark.parametrize("next_event", [Chat.prompt, Chat.bash])
def test_when_the_hook_after_a_compaction_is_lost_the_next_event_brings_the_rules(
    project, next_event
):
    chat = project.start_chat()
    for _ in range(2):
        chat.prompts(2), chat.compact(), chat.prompt()
        chat.add_row("system", subtype="compact_boundary")
        assert [RULE in next_event(chat).to_model for _ in range(3)] == [True, False, False]


def test_a_compaction_whose_row_follows_its_hook_brings_the_rules_once(project):
    chat = project.start_chat()
    chat.prompts(2)
    sent = chat.send("SessionStart", chat.payload("SessionStart", source="compact"))
    chat.add_row("system", subtype="compact_boundary")
    chat.land("SessionStart", sent)
    assert [RULE in it.to_model for it in (sent, *chat.prompts(3))] == [True, False, False, False]


def test_a_compaction_whose_row_is_read_before_its_hook_brings_the_rules_once(project):
    chat = project.start_chat()
    for _ in range(2):
        chat.prompts(2)
        chat.add_row("system", subtype="compact_boundary")
        early = chat.send("PostToolBatch", chat.payload("PostToolBatch", tool_calls=[]))
        chat.land("PostToolBatch", early)
        answers = [early, chat.start("compact"), *chat.prompts(2)]
        assert [RULE in it.to_model for it in answers] == [True, False, False, False]


@pytest.mark.parametrize("is_row_late", [False, True])
def test_closing_words_count_once_and_then_again_in_a_later_turn(project, is_row_late):
    project.rule("tone.md", "No flattery.", watch="absolutely right", topics="tone")
    chat, reply = project.start_chat(), {"type": "text", "text": "You're absolutely right!"}
    chat.prompt()
    steps = [lambda: chat.model_says(reply), lambda: chat.stop(reply["text"])]
    for act in reversed(steps) if is_row_late else steps:
        act()
    assert ["No flattery." in it.to_model for it in chat.prompts(4)] == [True, False, False, False]
    chat.model_says(reply)
    assert "No flattery." in chat.bash().to_model


def test_with_no_state_the_user_still_hears_once_that_memory_is_kept(project):
    project.state.write_text("a file, so no folder can be made")
    chat = project.start_chat()
    answers = [chat.prompt("Never touch billing."), chat.prompt(), chat.prompt("refresh context")]
    assert "".join(it.shown for it in answers).count("now keeps what you say") == 1


@pytest.mark.parametrize("mebibytes", [2, 10, 40])
def test_growth_that_comes_with_a_huge_row_counts(project, mebibytes):
    chat = project.start_chat()
    chat.prompts(2)
    chat.add_row(
        "user", message={"content": [{"tool_use_id": "t", "content": "x" * (mebibytes << 20)}]}
    )
    assert RULE in chat.bash(grows=70_000).to_model


@pytest.mark.parametrize("where", ["beside the words", "before them", "in many rows"])
def test_megabytes_of_other_things_hide_no_words_from_memory(project, where):
    chat = project.start_chat()
    words = {"type": "text", "text": "Never touch the billing tables."}
    image = {"type": "image", "source": {"data": "A" * 20_000_000}}
    if where == "before them":
        chat.add_row("progress", data=image)
    for _ in range(20 * (where == "in many rows")):
        chat.add_row("progress", data="A" * 1_000_000)
    chat.add_row(
        "user", message={"content": [image, words] if where == "beside the words" else [words]}
    )
    assert "billing tables" in chat.compact().to_model


def test_a_part_that_never_arrives_is_sent_again_three_times_at_most(project):
    write_rules(project, 25_000, 1)
    chat = Chat(project, project.root)
    land = chat.land
    chat.land = lambda event, answer: [land(event, type(answer)(answer.parts[:1])), answer][1]
    chat.start("startup")
    assert sum("did not arrive" in answer.shown for answer in chat.prompts(15)) == 3


@pytest.mark.parametrize("header", [{}, {"topics": "kafka"}, {"paths": "a.sql"}])
def test_a_rule_that_was_declared_void_is_announced_when_it_returns(project, header):
    rule = project.rule("rule.md", "About queues.", **header)
    chat = project.start_chat()
    chat.prompt("fix kafka in a.sql")
    os.rename(rule, project.root / "away")
    assert "no longer applies" in chat.prompt().to_model
    os.rename(project.root / "away", rule)
    assert ["About queues." in answer.to_model for answer in chat.prompts(2)] == [True, False]


def test_a_before_rule_holds_the_monitor_tool(project):
    project.rule("deploy.md", "About deploying.", before="Bash(make deploy*)")
    assert "About deploying." in project.start_chat().before("Monitor", command="make deploy").held


def test_a_subagent_starts_beside_megabytes_of_the_hosts_rules(project):
    for number in range(80):
        lines = (f"- Never {number} {n}{' word' * 15}\n" for n in range(1200))
        project.write(f".claude/rules/large{number}.md", "".join(lines))
    assert "HEREDOC" in project.start_chat().subagent().opening.to_model


@pytest.mark.parametrize(("files", "width", "lines"), [(9, 50, 4000), (4, 1, 25_000)])
def test_rules_past_the_limit_are_refused_by_name_and_the_rest_arrive(project, files, width, lines):
    for number in range(files):
        project.rule(f"large{number}.txt", f"{number}{' word' * width}\n" * lines)
    project.rule("z.md", "The last.")
    opening = project.start_chat().opening
    assert "z.md: past the limit of 2,000 rule files or 8 MiB or 100,000 lines" in opening.shown
    assert (RULE in opening.to_model, "The last." in opening.to_model) == (True, False)


@pytest.mark.posix
def test_a_quiet_event_imports_only_the_door(project):
    project.rule("sql.md", "About SQL.", paths="*.sql", watch="oops", before="Bash(psql*)")
    project.in_process = False
    chat = project.start_chat()
    chat.prompts(3), chat.stop(), chat.bash()
    spy = project.write(
        "~/python",
        f'#!/bin/sh\nexec "{project.env["CONTEXT_REFRESH_PYTHON"]}" -X importtime "$@"\n',
    )
    spy.chmod(0o755)
    (project.state / "python").write_text(f"{project.env['CONTEXT_REFRESH_PYTHON']}\n{spy}\n")
    call = {"tool_name": "Bash", "tool_input": {"command": "ls"}}
    events = {"UserPromptSubmit": {"prompt": "go on"}, "PreToolUse": call, "Stop": {}}
    for event, fields in {**events, "PostToolBatch": {"tool_calls": [call]}}.items():
        _, timings = chat.spawn(commands_for(event)[0]).communicate(chat.payload(event, **fields))
        loaded = {line.rpartition("|")[2].strip() for line in timings.decode().splitlines()}
        assert "context_refresh.door.listening" in loaded
        assert not loaded & {"os", "re", "json", "typing", "context_refresh.model"}
