"""That what is due arrives whole and once, whatever else is going on."""

import json
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.rig.chat import Chat
from tests.rig.rules import assert_each_once, write_rules


@pytest.mark.parametrize("files", [1, 40, pytest.param(400, marks=pytest.mark.native)])
def test_36000_characters_arrive_whole_on_every_trigger(project, files):
    lines = write_rules(project, 36_000, files)
    project.configure(periodicRefresh={"interval": 2, "toolCalls": 9})
    chat = project.start_chat()
    answers = [chat.opening, chat.prompts(2)[1]]
    steps = [chat.bash(times=9), *(chat.bash() for _ in range(4))]
    assert_each_once(lines, "\n".join(step.to_model for step in steps))
    answers += [chat.prompt("refresh context"), chat.compact(), chat.subagent().opening]
    for answer in answers:
        assert_each_once(lines, answer.to_model)


@pytest.mark.parametrize("line", ["word " * 6000, "😀" * 5400, "x" * 30_000])
def test_a_line_longer_than_a_part_loses_nothing(project, line):
    project.configure(core=False)
    project.rule("long.txt", line)
    parts = project.start_chat().opening.parts
    assert "".join(part.rpartition("===\n")[2] for part in parts) == line


@pytest.mark.parametrize("files", [1, 40, pytest.param(1900, marks=pytest.mark.native)])
def test_past_the_budget_every_file_is_named_and_the_notice_says_what_shrank(project, files):
    lines = set(write_rules(project, 400_000, files))
    project.rule("vital.md", "Never drop a table.\n" * 40, priority="high")
    opening = project.start_chat().opening
    assert all(f"rule{number}.yml" in opening.to_model for number in range(files))
    assert opening.to_model.count("Never drop a table.") == 40
    assert "Over the budget, shrunk to" in opening.shown
    sent = [line for line in opening.to_model.split("\n") if line.startswith("key0")]
    assert sent
    assert set(sent) <= lines


def test_a_budget_above_what_the_host_carries_is_lowered_with_a_warning(project):
    project.configure(budget=50_000)
    assert "so 11,500 is used" in project.start_chat().opening.shown


@pytest.mark.native
@pytest.mark.real_hooks
def test_64_hooks_at_once_count_64(project):
    chat = project.start_chat()
    payloads = [chat.payload("UserPromptSubmit", prompt=f"go on {n}") for n in range(64)]
    with ThreadPoolExecutor(64) as pool:
        answers = list(pool.map(lambda data: chat.send("UserPromptSubmit", data), payloads))
    assert sum(bool(answer.parts) for answer in answers) == 3
    assert project.json("status")["interaction_count"] == 64


def test_two_conversations_do_not_disturb_each_other(project):
    project.configure(periodicRefresh={"interval": 2})
    one, two = project.start_chat(), project.start_chat()
    sent = [bool(chat.prompt().parts) for chat in (one, two, one, one, two)]
    assert sent == [False, False, True, False, True]


def test_what_the_transcript_never_shows_is_sent_again(project):
    chat = project.start_chat()
    chat.prompt()
    project.rule("db.yml", "migrations: reversible")
    chat.loses_text = True
    assert chat.prompt().parts
    chat.loses_text = False
    assert ["reversible" in answer.to_model for answer in chat.prompts(4)] == [0, 1, 0, 0]
    events = project.json("status")["refresh_events"]
    assert [event["success"] for event in events] == [True, False, True]


def test_a_transcript_that_never_shows_our_text_does_not_cause_endless_repeats(project):
    chat = Chat(project, project.root)
    chat.loses_text = True
    chat.start("startup")
    sent = [bool(answer.parts) for answer in chat.prompts(12)]
    assert (sum(sent), any(sent[8:])) == (3, False)


def test_a_transcript_that_cannot_be_read_counts_as_delivered(project):
    chat = Chat(project, project.root)
    chat.transcript = project.home / "elsewhere.jsonl"
    chat.start("startup")
    assert not any(answer.parts for answer in chat.prompts(4))


def test_what_a_rewind_removed_is_sent_again(project):
    chat = project.start_chat()
    chat.prompt()
    earlier = chat.last_row
    project.rule("db.yml", "migrations: reversible")
    chat.prompts(2)
    chat.last_row = earlier
    again = "".join(answer.to_model for answer in chat.prompts(3))
    assert (again.count("reversible"), "HEREDOC" in again) == (1, False)


def test_a_clock_that_jumps_and_a_night_of_sleep_cause_no_refresh(project):
    project.configure(periodicRefresh={"minutes": 10})
    chat = project.start_chat()
    ledger = next(project.state.glob("conversations/*/ledger.json"))
    for jump in (-10 * 3600, 10 * 3600):
        stored = json.loads(ledger.read_text())
        stored["agents"]["main"]["clocks"]["last_event"] = time.time() + jump
        ledger.write_text(json.dumps(stored))
        assert not chat.prompt().parts
