"""A step that is owed before a call, or before the turn ends."""

import pytest

from tests.rig.chat import Chat, bytes_under
from tests.rig.checks import FAILED, FORMAT, REFUSED, batch, chat_with, edit, finish, holds, run

COMMIT, FMT, GO = run("git commit -m x"), run("make fmt"), edit("api.go")
FINISH = "- {name: tests, rule: Feed the otter., before: stop, require: Bash(pytest*)}\n"


@pytest.fixture
def chat(project):
    return chat_with(project, FORMAT)


@pytest.mark.parametrize(
    ("command", "is_held"),
    [
        ("git commit -m x", True),
        ("git add . && git -C . commit", True),
        ("cd pkg && git commit", True),
        ("git commit -m x && make fmt", True),
        ("git commit -m 'make fmt'", True),
        ("echo make fmt; git commit", True),
        ("which gofmt; ls gofmt; git commit", True),
        ("make fmt && git commit -m x", False),
        ("gofmt -w . ; git commit", False),
        ("sh -c 'make fmt' && git commit", False),
        ("quietly make fmt && git commit", False),
        ("docker compose exec app gofmt -w . && git commit", False),
        ("cd /elsewhere && git init && git commit", False),
        ("make -j4 -C pkg lint fmt && git commit", False),
        ("find . -name '*.go' | xargs gofmt -w; git commit", False),
        ("go install x/gofmt && git commit", True),
        ("git -C ../other commit", False),
        ("GIT_DIR=/x git commit; env -C /x git commit; git --git-dir=/x commit", False),
        ("cd .claude/worktrees/w && git commit", False),
        ("git commit --help", False),
        ("cd $(mktemp -d) && git commit", False),
        ("git commit -m 'never closed", False),
        ("echo 'git commit'", False),
    ],
)
def test_formatting_is_owed_after_an_edit(chat, command, is_held):
    assert holds(chat, GO, run(command)) == [False, is_held]


@pytest.mark.parametrize(
    ("calls", "is_held"),
    [
        ([], False),
        ([edit("notes.md")], False),
        ([edit("/elsewhere/api.go")], False),
        ([edit(".claude/worktrees/w/api.go")], False),
        ([edit("api.go", result=FAILED)], False),
        ([edit("api.go", result=REFUSED)], False),
        ([GO, FMT], False),
        ([GO, run("make fmt", "Exit code 2")], False),
        ([GO, run("make fmt", REFUSED)], True),
        ([GO, FMT, GO], True),
        ([edit("a.go", result=FAILED), GO], True),
    ],
)
@pytest.mark.parametrize("play", [holds, batch])
def test_only_what_ran_counts_in_one_batch_or_in_several(chat, play, calls, is_held):
    if calls:
        play(chat, *calls)
    assert holds(chat, COMMIT) == [is_held]


@pytest.mark.parametrize(
    ("required", "command"),
    [
        ("uv run pytest", "uv run --frozen python -m pytest"),
        ("npm run lint", "npm run -s lint"),
        ("pnpm run lint", "pnpm --filter web lint"),
        ("cargo fmt", "cargo +nightly fmt"),
        ("tsc", "pnpm tsc"),
        ("bash scripts/check.sh", "./scripts/check.sh"),
        ("./check.sh", "bash ./check.sh"),
        ("python scripts/check.py", "uv run scripts/check.py"),
    ],
)
def test_the_step_counts_however_it_is_spelt(project, required, command):
    chat = chat_with(project, FORMAT.replace("make fmt", required))
    assert holds(chat, GO, run(command), COMMIT, GO, COMMIT) == [False] * 4 + [True]


def test_a_repository_inside_the_project_is_another(chat, project):
    project.write("vendor/lib/.git/HEAD", "")
    assert holds(chat, GO, run("git -C vendor/lib commit"), run("git -C vendor commit")) == [
        0,
        0,
        1,
    ]


def test_order_counts_within_a_batch(chat):
    assert list(map(bool, batch(chat, GO, FMT, COMMIT))) == [False] * 3
    assert list(map(bool, batch(chat, FMT, GO, COMMIT))) == [False, False, True]
    assert holds(chat, COMMIT) == [False]


def test_a_hold_gives_the_rule_its_source_and_the_evidence(project):
    project.write("CLAUDE.md", "# Shop\n## Before you commit\nRun the formatter.\n## Other\nNo.\n")
    chat = chat_with(project, FORMAT + "  from: CLAUDE.md#before-you-commit\n")
    holds(chat, GO)
    (reason,) = batch(chat, COMMIT)
    evidence = "`api.go` was edited, and no `make fmt` or `gofmt` has been run since"
    for words in ("Comb the ibex.", ".claude/checks.yml, line 1", evidence, "you may repeat"):
        assert words in reason
    assert reason.endswith("## Before you commit\nRun the formatter.")
    assert (evidence in chat.asked.shown, "\n" in chat.asked.shown) == (True, False)
    assert (chat.finished.shown, chat.finished.to_model) == ("", "")


def test_a_kept_rule_costs_no_token(chat):
    for call in (GO, FMT, COMMIT):
        assert (batch(chat, call), chat.finished.to_model) == ([""], "")
    assert "ibex" not in chat.opening.to_model + chat.prompt("refresh context").to_model


def test_the_next_response_may_go_ahead_and_the_debt_is_then_dropped(chat):
    reworded = run("git commit -am y")
    assert holds(chat, GO, COMMIT, reworded, COMMIT) == [False, True, False, False]
    assert holds(chat, GO, COMMIT, run("ls"), COMMIT) == [False, True, False, True]
    finish(chat)
    chat.prompt("skip it this once")
    assert holds(chat, COMMIT) == [False]


def test_taking_the_step_ends_the_waiver(chat):
    assert holds(chat, GO, COMMIT) == [False, True]
    assert list(map(bool, batch(chat, FMT, GO, COMMIT))) == [False, False, True]


def test_a_second_commit_of_the_batch_was_written_without_the_rule(chat):
    holds(chat, GO)
    first, second = batch(chat, COMMIT, run("git commit -m y"), *[run("ls")] * 20)[:2]
    assert ("ibex" in first, "has not run either" in second) == (True, True)
    assert holds(chat, COMMIT) == [False]


def test_a_line_that_is_held_takes_no_step_and_checks_do_not_hold_in_turn(project):
    lint = "- {name: lint, rule: Lint., before: Bash(git commit*), require: Bash(make lint*)}\n"
    chat = chat_with(project, FORMAT + lint)
    holds(chat, GO)
    assert "ibex" not in batch(chat, run("make fmt && git commit"))[0]
    assert holds(chat, COMMIT, COMMIT) == [True, False]


@pytest.mark.parametrize(("result", "is_held"), [(REFUSED, True), ("ok", False)])
def test_where_a_batch_has_no_end_the_transcript_says_what_was_refused(chat, result, is_held):
    holds(chat, GO)
    for command, text in (("make fmt", result), ("sleep 100", REFUSED)):
        chat.before("Bash", command=command)
        block = {"type": "tool_result", "tool_use_id": chat.asked_id, "content": text}
        chat.add_row("user", message={"content": [{**block, "is_error": text != "ok"}]})
    chat.prompt("just commit")
    assert holds(chat, COMMIT) == [is_held]


def test_an_edit_counts_if_only_its_end_was_seen(chat):
    chat.tool("Write", file_path="api.go")
    assert holds(chat, COMMIT) == [True]


def test_the_debt_is_the_conversations(chat):
    holds(chat.subagent(), GO)
    chat.compact()
    assert holds(chat, COMMIT) == [True]
    holds(chat, GO)
    first, second = chat.subagent(), chat.subagent()
    assert holds(first, COMMIT) + holds(second, COMMIT) + holds(first, COMMIT) == [1, 1, 0]
    holds(chat, GO)
    holds(second, FMT)
    assert holds(chat, COMMIT, GO) == [False, False]
    assert holds(chat.project.start_chat(), COMMIT) == [False]


def test_a_subagent_in_another_worktree_neither_owes_nor_pays(chat, project):
    project.write("wt/.git", f"gitdir: {project.root}/.git/worktrees/wt\n")
    project.write(".git/worktrees/wt/gitdir", f"{project.root}/wt/.git\n")
    away = chat.subagent()
    away.cwd = project.root / "wt"
    assert holds(away, GO) + holds(chat, COMMIT) + holds(away, COMMIT) == [0, 0, 1]
    assert holds(chat, GO) + holds(away, FMT) + holds(chat, COMMIT) == [0, 0, 1]


def test_a_subagent_that_is_not_followed_may_have_taken_the_step(chat, project):
    project.configure(triggers={"subagent": False})
    holds(chat, GO)
    holds(chat.subagent(), FMT)
    assert holds(chat, COMMIT) == [False]


def test_a_command_can_make_a_step_owed_and_an_edit_can_be_the_step(project):
    check = (
        "{name: log, rule: R., before: Bash(git push*), after: Bash(npm i*), require: Edit(NEWS)}"
    )
    chat, push = chat_with(project, f"- {check}"), run("git push")
    assert holds(chat, run("npm i x", "Exit code 1"), push) == [False, False]
    assert holds(chat, run("npm i x"), edit("NEWS"), push) == [False] * 3
    assert holds(chat, run("npm i x && git push"), run("npm i x && git push")) == [True, False]


def test_a_turn_goes_on_once_and_never_twice(project):
    chat = chat_with(project, FINISH)
    assert not finish(chat)
    holds(chat, GO)
    assert "Feed the otter." in finish(chat)
    holds(chat, run("pytest"), GO)
    assert not finish(chat)
    chat.prompt()
    assert not finish(chat)
    holds(chat, GO)
    assert not finish(chat, background_tasks=[{"type": "subagent"}])
    assert finish(chat, background_tasks=[{"type": "shell"}])
    chat.prompt("never mind")  # before the turn could end again
    assert not finish(chat)
    holds(chat, GO)
    assert not finish(chat, stop_hook_active=True)


def test_a_fork_owes_what_its_parent_did(chat, project):
    holds(chat, GO)
    finish(chat)
    chat.prompt("refresh context")
    fork = Chat(project, project.root)
    fork.start("fork", context_tokens=chat.tokens + 10)
    assert holds(fork, COMMIT) == [True]


def test_the_switch_and_the_users_own_checks(project):
    project.write("~/.claude/checks.yml", FORMAT.replace("ibex", "yak"))
    chat = chat_with(project, FORMAT)
    holds(chat, GO)
    (reason,) = batch(chat, COMMIT)
    assert ("ibex" in reason, "yak" in reason) == (True, True)
    project.configure(triggers={"check": False})
    holds(chat, FMT, GO)
    (reason,) = batch(chat, COMMIT)
    assert ("ibex" in reason, "yak" in reason) == (False, True)
    project.configure("~/.claude/config.json", triggers={"check": False})
    assert holds(chat, FMT, GO, COMMIT) == [False] * 3


def test_no_command_and_no_edits_text_is_stored(chat, project):
    project.configure(memory={"enabled": False})
    chat.prompts(2)
    holds(chat, edit("api.go", "WALRUS"), run("KEY=WALRUS make fmt WALRUS"), GO)
    assert b"WALRUS" not in bytes_under(project.state)
    assert holds(chat, run("git commit -m WALRUS")) == [True]
    assert b"WALRUS" not in bytes_under(project.state)


def test_status_and_stats_say_how_the_checks_stand(chat, project):
    holds(chat, GO, FMT, COMMIT, GO, COMMIT, COMMIT, GO)
    standing = {"name": "format", "kept": 1, "holds": 1, "overridden": 1}
    for command in ("status", "stats"):
        assert project.json(command)["checks"] == [{**standing, "owed": "`api.go` was edited"}]
        assert "kept unprompted 1 time; held 1 time" in project.cli(command).stdout
    assert project.json("status")["refresh_events"][-1]["trigger"] == "check"
