"""The hooks' real command lines, under each shell that a host may run them with."""

import json
import os
import shutil
import time

import pytest

from tests.rig.chat import HOOK_PYTHON, PLUGIN, Chat, collect, commands_for, feed
from tests.rig.rules import assert_each_once, write_rules
from tests.rig.shells import POWERSHELL_ENV, SHELLS, runner_for

pytestmark = [pytest.mark.posix, pytest.mark.real_hooks]
RULE = "migrations: reversible"
POSIX_SHELLS = [name for name in SHELLS if name != "pwsh"]
# As release 0.1 wrote them. A running host keeps them, and a settings file may for good.
CACHED = (
    'plugin="${{CLAUDE_PLUGIN_ROOT}}"; set -- claude {} {}; '
    '[ -r "$plugin/hooks/launch.sh" ] || exit 0; . "$plugin/hooks/launch.sh"'
)
STATUS_LINE = (
    """sh -c 'plugin=$0; [ -r "$plugin/hooks/launch.sh" ] || exit 0; """
    """. "$plugin/hooks/launch.sh"' "$CLAUDE_PLUGIN_ROOT" statusline full alone"""
)


@pytest.fixture(params=SHELLS)
def shell(request, project):
    project.runner = runner_for(request.param)
    project.env.update(POWERSHELL_ENV)
    project.rule("db.yml", RULE)
    return request.param


def with_programs(project, tools=("mkdir", "mv", "rm"), **scripts):
    """Leave only these scripts, and the launcher's few tools, on the PATH."""
    folder = project.home / "bin"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    for name, script in scripts.items():
        project.write(f"~/bin/{name}", f"#!/bin/sh\n{script}\n").chmod(0o755)
    for tool in tools:
        (folder / tool).symlink_to(shutil.which(tool))
    project.env["PATH"] = str(folder)
    project.env.pop("CONTEXT_REFRESH_PYTHON", None)


def test_long_rules_a_hold_and_any_letters_get_through(shell, project):
    lines = write_rules(project, 36_000, 4)
    project.rule("commit.md", "Sign as Zoë 語.", before="Bash(git commit*)")
    chat = project.start_chat()
    assert_each_once(lines, chat.opening.to_model)
    assert_each_once(lines, chat.prompt("refresh context").to_model)
    assert "Pinned (1): café 語" in chat.prompt("remember: café 語").shown
    assert "Sign as Zoë 語." in chat.before("Bash", command="git commit").held
    assert chat.bash().to_model == ""


def test_odd_paths_stay_text(shell, project, monkeypatch):
    folder = project.home / "it's $HOME [é] `x` & co"
    folder.mkdir()
    (folder / "plugin").symlink_to(PLUGIN)
    monkeypatch.setattr("tests.rig.chat.PLUGIN", folder / "plugin")
    project.env["CONTEXT_REFRESH_STATE_DIR"] = str(folder / "state")
    with_programs(project, python3=f'exec "{HOOK_PYTHON}" "$@"')
    chat = project.start_chat()
    with_programs(project)
    assert RULE in chat.opening.to_model
    assert RULE in chat.prompt("refresh context").to_model  # with the remembered Python


def test_a_failing_stub_is_passed_over_and_a_shim_is_not_run_again(shell, project):
    shim = f'shift; exec "{HOOK_PYTHON}" "$@"'
    with_programs(project, python3="exit 49", python="exit 1", py=shim)
    chat = project.start_chat()
    log = project.home / "runs"
    with_programs(project, **dict.fromkeys(("python3", "python", "py"), f'echo run >>"{log}"'))
    assert RULE in chat.prompt("refresh context").to_model
    assert RULE in project.start_chat().opening.to_model
    assert not log.exists()


def test_with_no_python_the_user_is_told_once(shell, project):
    with_programs(project, python3="exit 49")
    chat = project.start_chat()
    assert chat.opening.shown.count("no Python 3.9 or later") == 1
    assert chat.prompt().shown + chat.before("Agent").shown == ""

    with_programs(project, python3=f'exec "{HOOK_PYTHON}" "$@"')
    assert RULE in chat.start("resume").to_model


def test_a_python_that_is_gone_is_looked_for_again(shell, project):
    with_programs(project, python3=f'exec "{HOOK_PYTHON}" "$@"')
    chat = project.start_chat()
    (project.state / "python").write_text(f"\n{project.home}/gone\n")
    assert RULE in chat.prompt("refresh context").to_model


def test_a_hook_with_nothing_to_do_starts_no_python(shell, project):
    chat = project.start_chat()
    log = project.home / "runs"
    spy = project.write("~/spy", f'#!/bin/sh\necho "$@" >>"{log}"\n')
    spy.chmod(0o755)
    (project.state / "python").write_text(f"{HOOK_PYTHON}\n{spy}\n")
    chat.prompt(), chat.before("Bash", command="ls"), chat.bash()
    started = [line.rpartition(" claude ")[2] for line in log.read_text().splitlines()]
    assert started == ["prompt 1", "after_tools alone"]


def test_spare_hooks_wake_for_rules_that_have_grown_since_the_last_event(shell, project):
    chat = project.start_chat()
    time.sleep(1)  # bash 3.2 compares whole seconds
    lines = write_rules(project, 36_000, 4)
    answer = chat.in_turn([5, 4, 3, 2, 1], "UserPromptSubmit", prompt="go on")
    assert_each_once(lines, answer.to_model)
    assert "to come" not in answer.shown


@pytest.mark.parametrize("shell", POSIX_SHELLS, indirect=True)
def test_with_no_python_the_status_line_looks_once_and_leaves_the_warning_to_a_hook(shell, project):
    log = project.home / "runs"
    with_programs(project, ("mkdir", "sh"), python3=f'echo run >>"{log}"')
    chat = Chat(project, project.root)
    assert [chat.spawn(STATUS_LINE).communicate()[0] for _ in range(3)] == [b""] * 3
    assert log.read_text() == "run\n"
    assert "no Python" in chat.prompt().shown


def test_a_plugin_folder_that_is_gone_blocks_nothing(shell, project, monkeypatch):
    events = json.loads((PLUGIN / "hooks/hooks.json").read_text())["hooks"]
    commands = [commands_for(event, "Bash")[0] for event in events]
    monkeypatch.setattr("tests.rig.chat.PLUGIN", project.home / "gone")
    chat = Chat(project, project.root)
    assert not collect([feed(chat.spawn(command), b"{}") for command in commands]).shown


def test_the_disable_variable_leaves_no_output_and_no_state(shell, project):
    project.env["CONTEXT_REFRESH_DISABLE"] = "1"
    chat = project.start_chat()
    answers = [chat.opening, chat.prompt("refresh context"), chat.stop()]
    assert not any(answer.parts or answer.shown for answer in answers)
    assert not project.state.exists()


@pytest.mark.parametrize("shell", POSIX_SHELLS, indirect=True)
def test_a_quiet_batch_is_one_shell_that_becomes_python(shell, project):
    chat = project.start_chat()
    spy = project.write("~/spy", '#!/bin/sh\nprintf \'{"systemMessage": "%s"}\' $$\n')
    spy.chmod(0o755)
    (project.state / "python").write_text(f"{HOOK_PYTHON}\n{spy}\n")
    project.env["PATH"] = os.devnull  # any other program would fail, and say so
    (hook,) = chat.launch("PostToolBatch")
    assert collect([feed(hook, b"")]).shown == str(hook.pid)


@pytest.mark.parametrize("shell", POSIX_SHELLS, indirect=True)
def test_the_first_releases_commands_keep_working(shell, project):
    def send(event, hint, roles=range(1, 6), **fields):
        data = chat.payload(event, **fields)
        return collect([feed(chat.spawn(CACHED.format(hint, role)), data) for role in roles])

    lines = write_rules(project, 36_000, 4)
    project.configure(periodicRefresh={"toolCalls": 9})
    chat = Chat(project, project.root)
    assert_each_once(lines, send("SessionStart", "start", source="startup").to_model)
    assert_each_once(lines, send("UserPromptSubmit", "prompt", prompt="refresh context").to_model)
    sizes = (9, 1, 1, 1, 1)
    steps = [send("PostToolBatch", "after_tools", tool_calls=[{}] * size) for size in sizes]
    assert_each_once(lines, "\n".join(step.to_model for step in steps))

    chat.add_row("user", message={"content": "Never touch the billing tables."})
    send("PreCompact", "before_compact", ["alone"])
    assert any(b"billing" in file.read_bytes() for file in project.data.iterdir())
    line, _ = chat.spawn(STATUS_LINE).communicate(chat.payload("Status"))
    assert b"refresh in 20" in line
