"""A delivery of several parts: what waits, what voids it, and which hook carries what."""

import os
import re
import subprocess
import time

import pytest

from benchmarks.deliveries import run
from tests.rig.chat import Chat, bytes_under, commands_for, feed, without_a_shell
from tests.rig.rules import assert_each_once, write_rules

PROMPT = "UserPromptSubmit"
REQUEST = {"event": PROMPT, "prompt": "refresh context"}
COMPACTION = {"event": "SessionStart", "source": "compact"}


@pytest.fixture
def lines(project):
    project.configure("~/.claude/config.json", budget=11_000, periodicRefresh={"toolCalls": 50})
    return write_rules(project, 39_000, 4)  # five parts, one for each hook


@pytest.fixture
def chat(project, lines):
    chat = project.start_chat()
    chat.prompt()
    return chat


def begin_a_refresh(chat):
    """Run the tool clock out. The first part goes, and the rest wait."""
    first = chat.bash(times=50)
    assert "more parts to come" in first.shown
    return first.to_model


def list_task(chat, task):
    """The brief has it from now on."""
    chat.tool("TodoWrite", todos=[{"content": task, "status": "pending"}]), chat.stop()


def steps(chat, count=6):
    return "\n".join(part for _ in range(count) for part in chat.bash().parts)


def test_a_part_goes_with_each_step_and_the_notice_with_the_first(chat, lines, project):
    answers = [chat.bash(times=50), *(chat.bash() for _ in range(5))]
    assert [len(answer.parts) for answer in answers] == [1, 1, 1, 1, 1, 0]
    assert [bool(answer.shown) for answer in answers] == [True] + [False] * 5
    assert_each_once(lines, "\n".join(answer.to_model for answer in answers))
    assert lines[-1].encode() not in bytes_under(project.state)


def test_a_prompt_carries_all_that_the_turn_left(chat, lines):
    sent = begin_a_refresh(chat)
    assert chat.stop().to_model == ""
    assert_each_once(lines, f"{sent}\n{chat.prompt().to_model}")


def test_a_request_takes_the_place_of_what_waits(chat, lines):
    begin_a_refresh(chat)
    assert_each_once(lines, chat.prompt("refresh context").to_model)
    assert steps(chat) == ""


def test_a_clock_that_runs_out_at_every_step_lets_a_refresh_finish(chat, lines, project):
    project.configure(periodicRefresh={"toolCalls": 1})
    assert_each_once(lines, steps(chat, 5))


def test_what_matters_most_goes_first(project, lines):
    project.rule("zz-vital.md", "Never drop a table.", priority="high")
    project.rule("aa-minor.md", "Prefer short names.", priority="low")
    project.rule("sql.md", "About SQL.", paths="*.sql")
    chat = project.start_chat()
    first = begin_a_refresh(chat)
    assert ("Never drop" in first, "Prefer short" in first) == (True, False)
    assert chat.read("a.sql").to_model.endswith("About SQL.")
    assert_each_once([*lines, "Prefer short names."], f"{first}\n{steps(chat)}")


def test_a_long_scoped_rule_is_not_begun_again_by_each_touch(project):
    lines = write_rules(project, 30_000, 1)
    project.rule("rule0.yml", "# paths: db/**\n" + "\n".join(lines))
    chat = project.start_chat()
    assert_each_once(lines, "\n".join(chat.read("db/a.sql").to_model for _ in range(6)))


def test_what_is_queued_is_not_yet_delivered(project, lines):
    project.rule("zz.md", "Sign it.", before="Bash(git commit*)", alwaysApply="true")
    chat = project.start_chat()
    chat.prompt()
    first = begin_a_refresh(chat)
    status = project.json("status")
    waiting = status["context_registry"]["project:.claude/context/zz.md"]
    assert (waiting["refresh_count"], waiting["why"]) == (1, "due at the next event")
    assert status["refresh_events"][-1]["tokens"] == pytest.approx(len(first) / 4, abs=1)

    assert "Sign it." in chat.before("Bash", command="git commit").held
    rest = steps(chat)
    assert "Sign it." not in rest
    assert_each_once(lines, f"{first}\n{rest}")


def test_a_newer_version_replaces_the_one_that_waits(project, lines):
    project.rule("zz.md", "Use spaces.")
    chat = project.start_chat()
    first = begin_a_refresh(chat)
    project.rule("zz.md", "Use tabs.")
    rest = steps(chat)
    assert (rest.count("Use tabs."), rest.count("Use spaces.")) == (1, 0)
    assert_each_once(lines, f"{first}\n{rest}")


def test_a_file_that_goes_when_half_sent_is_declared_void(project):
    chat = project.start_chat()
    lines = write_rules(project, 30_000, 1)
    assert lines[0] in chat.bash().to_model
    (project.root / ".claude/context/rule0.yml").unlink()
    rest = steps(chat)
    assert ("no longer applies" in rest, lines[-1] in rest) == (True, False)


@pytest.mark.parametrize("source", ["compact", "clear"])
def test_a_new_window_voids_what_waits(chat, lines, source):
    begin_a_refresh(chat)
    chat.turn = "another"
    assert_each_once(lines, chat.start(source).to_model)
    assert steps(chat) == ""


def test_compaction_keeps_only_what_the_last_hook_carried_whole(project):
    project.configure(periodicRefresh={"toolCalls": 50})
    lines = write_rules(project, 36_000, 12)
    chat = project.start_chat()
    chat.prompt()
    begin_a_refresh(chat)
    kept = chat.bash().to_model
    sent = chat.start("compact").to_model
    assert set(lines) <= {*kept.split("\n"), *sent.split("\n")}
    assert 0 < sum(line not in sent for line in lines) < sum(line in kept for line in lines)


def test_the_conversations_end_voids_what_waits_for_every_agent(chat, lines, project):
    begin_a_refresh(chat), begin_a_refresh(chat.subagent())
    chat.event("SessionEnd", reason="other")
    assert lines[-1].encode() not in bytes_under(project.state)
    assert chat.start("resume").to_model + steps(chat) == ""


@pytest.mark.parametrize("how", ["command", "prompt"])
@pytest.mark.parametrize("said", ["remember: the vault is in Oslo", "Open the Oslo vault."])
def test_what_is_forgotten_while_it_waits_is_erased_and_not_sent(project, lines, how, said):
    for number in range(4):  # so that memory is not in the first part
        project.rule(f"rule{number}.yml", "# priority: high\n" + "\n".join(lines[number::4]))
    chat = project.start_chat()
    chat.prompt(said) if said.startswith("remember") else list_task(chat, said)
    first = begin_a_refresh(chat)
    assert (b"Oslo" in bytes_under(project.state), "Oslo" in first) == (True, False)

    if how == "command":
        assert project.cli("memory", "forget", "--all").returncode == 0
    else:
        project.start_chat().prompt("/context-refresh:forget --all")
    assert b"Oslo" not in bytes_under(project.state)
    rest = steps(chat)
    assert "Oslo" not in rest
    assert set(lines) <= set(f"{first}\n{rest}".split("\n"))


def test_a_call_is_held_although_a_forget_has_erased_what_waits(project, lines):
    project.rule("git.md", "About commits.", before="Bash(git commit*)")
    chat = project.start_chat()
    chat.prompt("remember: the walrus is purple"), chat.stop()
    begin_a_refresh(chat)
    assert project.cli("memory", "forget", "--all").returncode == 0
    assert "About commits." in chat.before("Bash", command="git commit -m x").held


def test_the_hook_that_forgets_leaves_no_such_text_for_the_others(project, lines):
    chat = project.start_chat()
    chat.prompt(), list_task(chat, "Feed the walrus.")
    begin_a_refresh(chat)
    assert b"walrus" in bytes_under(project.state)
    chat.in_turn([1], "UserPromptSubmit", prompt="/context-refresh:forget --all")
    assert b"walrus" not in bytes_under(project.state)


def test_of_a_delivery_only_the_lost_part_is_sent_again(project):
    project.configure(periodicRefresh={"toolCalls": 50})
    lines = write_rules(project, 36_000, 40)
    chat = project.start_chat()
    arrived = begin_a_refresh(chat)
    chat.loses_text = True
    chat.bash()
    chat.loses_text = False
    arrived += "\n" + steps(chat, 8)
    assert set(lines) <= set(arrived.split("\n"))
    assert len(re.findall("^key", arrived, re.MULTILINE)) < 1.1 * len(lines)


def test_a_long_file_that_is_no_rule_finishes_with_the_next_steps(project):
    lines = write_rules(project, 36_000, 1)
    (project.root / ".claude/context/rule0.yml").rename(project.root / "style.yml")
    chat = project.start_chat()
    first = chat.in_turn([5, 4, 3, 2, 1], PROMPT, prompt="refresh context from style.yml")
    assert "3 more parts to come" in first.shown
    assert_each_once(lines, f"{first.to_model}\n{steps(chat, 3)}")


def test_a_rewind_in_the_middle_of_a_delivery_brings_all_of_it_again(project):
    project.rule("rule0.yml", "Short, so far.")
    chat = project.start_chat()
    chat.prompt()
    earlier = chat.last_row
    chat.prompt()
    lines = write_rules(project, 30_000, 1)
    assert lines[0] in chat.bash().to_model
    chat.last_row = earlier
    assert set(lines) <= set(f"{chat.prompt().to_model}\n{steps(chat)}".split("\n"))


def test_a_rule_that_the_conversations_end_cut_short_comes_whole_on_resume(project):
    lines = write_rules(project, 30_000, 1)
    project.rule("rule0.yml", "# paths: db/**\n" + "\n".join(lines))
    chat = project.start_chat()
    assert lines[0] in chat.read("db/a.sql").to_model
    chat.event("SessionEnd", reason="other")
    assert_each_once(lines, chat.start("resume").to_model)


def test_forgetting_leaves_a_delivery_with_no_memory_in_it_alone(project):
    chat = project.start_chat()
    chat.prompt("remember: use tabs")
    lines = write_rules(project, 30_000, 1)
    sent = chat.bash().to_model
    assert project.cli("memory", "forget", "tabs").returncode == 0
    assert_each_once(lines, f"{sent}\n{steps(chat)}")


@pytest.mark.parametrize("order", [[1, 2, 3, 4, 5], [5, 4, 3, 2, 1], [3, 1, 5, 2, 4]])
def test_equal_payloads_are_each_an_event_in_whatever_order_hooks_run(chat, lines, project, order):
    for fields in (REQUEST, COMPACTION):
        chat.turn = fields["event"]
        for numbers in (sorted(order), order):
            assert_each_once(lines, chat.in_turn(numbers, **fields).to_model)
    assert project.json("status")["interaction_count"] == 3


def test_a_hook_that_died_last_time_strands_nothing(chat, lines, project):
    first = chat.in_turn([1, 2, 4, 5], **REQUEST)
    assert_each_once(lines, f"{first.to_model}\n{chat.bash().to_model}")
    assert_each_once(lines, chat.in_turn([3, 1, 2, 4, 5], **REQUEST).to_model)
    assert project.json("status")["interaction_count"] == 3


@pytest.mark.parametrize("between", [Chat.stop, Chat.prompt])
def test_hooks_that_slept_last_time_strand_nothing(project, between):
    chat = project.start_chat()
    chat.event(**REQUEST)
    lines = write_rules(project, 36_000, 4)
    between(chat)
    chat.turn = ""
    assert_each_once(lines, chat.in_turn([5, 4, 3, 2, 1], **REQUEST).to_model)
    assert project.json("status")["interaction_count"] == 2 + (between is Chat.prompt)


def test_a_hook_that_another_agent_wakes_does_not_count_the_prompt_again(project):
    chat = project.start_chat()
    helper = chat.subagent()
    chat.in_turn([1], PROMPT, prompt="go on")
    write_rules(project, 36_000, 4)
    helper.bash()
    chat.in_turn([2, 3, 4, 5], PROMPT, prompt="go on")
    assert project.json("status")["interaction_count"] == 1


def is_locked(path):
    with path.open("r+b") as file:
        try:
            os.lockf(file.fileno(), os.F_TEST, 0)
        except OSError:
            return True
    return False


def fill(descriptor):
    os.set_blocking(descriptor, False)
    for size in (4096, 1):
        with pytest.raises(BlockingIOError):
            while True:
                os.write(descriptor, b"x" * size)
    os.set_blocking(descriptor, True)


@pytest.mark.posix
@pytest.mark.parametrize("earlier", [[], [1, 2]], ids=["the first hook", "a later hook"])
def test_a_hook_killed_with_the_lock_and_its_part_in_hand_loses_nothing(
    chat, lines, project, earlier
):
    chat.transcript = project.home / "elsewhere"  # so that no missing receipt comes to the rescue
    before = chat.in_turn(earlier, **REQUEST)
    reader, writer = os.pipe()
    fill(writer)
    with feed(chat.spawn(commands_for(PROMPT)[2], stdout=writer), chat.payload(**REQUEST)) as stuck:
        (lock,) = project.state.glob("conversations/*/lock")
        while not (is_locked(lock) and (earlier or lock.with_name(".ledger.json.draft").exists())):
            assert stuck.poll() is None
            time.sleep(0.01)
        stuck.kill()
    os.close(reader), os.close(writer)

    after = chat.in_turn(sorted({1, 2, 4, 5} - {*earlier}), **REQUEST)
    assert_each_once(lines, "\n".join([*before.parts, *after.parts, *chat.bash().parts]))
    status = project.json("status")
    assert (status["interaction_count"], len(status["refresh_events"])) == (2, 2)


@pytest.mark.parametrize("days", [-400, 400])
def test_the_state_folders_clock_changes_nothing(chat, lines, project, days):
    def shift():
        for path in project.state.rglob("*"):
            os.utime(path, (time.time() + days * 86_400,) * 2)

    sent = begin_a_refresh(chat)
    for _ in range(5):
        shift()
        sent += "\n" + chat.bash().to_model
    assert_each_once(lines, sent)
    shift()
    assert_each_once(lines, chat.start("clear").to_model)


@pytest.mark.real_hooks
def test_python_started_directly_heeds_what_the_launchers_do(project):
    project.runner = without_a_shell
    chat = project.start_chat()
    assert not chat.in_turn([2, 3, 4, 5], **REQUEST).parts
    assert chat.in_turn([1], **REQUEST).parts
    chat.stop()
    lines = write_rules(project, 36_000, 4)
    assert_each_once(lines, chat.in_turn([5, 4, 3, 2, 1], **REQUEST).to_model)
    project.env["CONTEXT_REFRESH_DISABLE"] = "1"
    assert not chat.prompt("refresh context").parts


def test_several_agents_at_once_lose_and_double_nothing(tmp_path):
    assert len(run(tmp_path.resolve(), deliveries=24, agents=4, seed=1)) >= 3  # kinds of delivery


@pytest.mark.posix
def test_a_host_that_has_stopped_reading_leaves_the_part_due(chat, lines):
    sent = begin_a_refresh(chat)
    hook = chat.spawn(commands_for("PostToolBatch")[0], stderr=subprocess.DEVNULL)
    hook.stdout.close()
    assert feed(hook, chat.payload("PostToolBatch", tool_calls=[])).wait() == 0
    assert_each_once(lines, f"{sent}\n{steps(chat, 4)}")
