"""The command lines for Windows, in whichever real PowerShell and sh this system has."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest

from context_refresh.setups.plan import Target, setup_for, status_command
from tests.hosts.conftest import POWERSHELLS
from tests.hosts.dialects import DIALECTS, SESSION
from tests.rig.chat import HOOK_PYTHON, PLUGIN, SHELL
from tests.rig.network import system_variables
from tests.rig.shells import POWERSHELL_ENV

pytestmark = pytest.mark.native
AWKWARD = "it's ’a’ & $HOME ${HOME} %HOME% `é # [1] (x);"
KEYS = {"codex": "commandWindows", "gemini": "command", "copilot": "powershell"}


@pytest.fixture(params=POWERSHELLS, ids=lambda path: Path(path).stem)
def powershell(request):
    return [request.param, "-NoProfile", "-NonInteractive", "-Command"]


@pytest.fixture
def target(project):
    plugin = project.home / AWKWARD
    for part in ("hooks", "src", "context"):
        shutil.copytree(PLUGIN / part, plugin / part)
    project.rule("style.yml", "indent: TABS-ÖNLY\n")
    return Target(plugin, project.root, Path(HOOK_PYTHON).as_posix())


def run(project, shell, command, payload, **env):
    env = {**project.env, **system_variables(), **POWERSHELL_ENV, **env}
    done = subprocess.run(
        [*shell, command], cwd=project.root, env=env,
        input=json.dumps(payload, ensure_ascii=False).encode(), capture_output=True, check=False,
    )  # fmt: skip
    assert (done.returncode, done.stderr) == (0, b"")
    return done.stdout.decode()


def command_in(entry, host):
    return entry.get("hooks", [entry])[0][KEYS[host.NAME]]


def installed(host, event, target):
    edits = setup_for(host.NAME, target).edits
    return command_in(next(edit.value for edit in edits if edit.keys[-1] == event), host)


def pin(host):
    return host.payload(host.PROMPT, prompt="remember: the café is 日本")


@pytest.mark.parametrize("name", KEYS)
def test_an_installed_hook_gets_its_input_and_answers(project, target, powershell, name):
    host = DIALECTS[name](project)
    command = installed(host, host.PROMPT, target)

    assert name != "gemini" or "$HOME" not in command  # the host would fill it in
    assert json.dumps("TABS-ÖNLY")[1:-1] in run(project, powershell, command, pin(host))
    assert "the café is 日本" in project.start_chat().opening.to_model


@pytest.mark.parametrize("gone", ["plugin", "python"])
def test_a_hook_whose_plugin_or_python_is_gone_does_nothing(project, target, powershell, gone):
    host = DIALECTS["copilot"](project)
    broken = Target(**{**vars(target), gone: type(getattr(target, gone))(project.home / "gone")})

    assert run(project, powershell, installed(host, host.BEFORE, broken), pin(host)) == ""


@pytest.mark.parametrize("name", ["codex", "copilot"])
def test_a_clones_hook_finds_python_through_the_launcher(project, target, powershell, name):
    host = DIALECTS[name](project)
    command = command_in(host.hooks[host.PROMPT][0], host)

    assert "TABS-" in run(project, powershell, command, pin(host), PLUGIN_ROOT=str(target.plugin))
    assert run(project, powershell, command, pin(host), PLUGIN_ROOT=str(project.home)) == ""


@pytest.mark.parametrize("is_sh", [True, False], ids=["sh", "powershell"])
def test_the_status_line_joins_the_users_in_either_shell(project, target, powershell, is_sh):
    script = "import json, os, sys; os.write(1, json.load(sys.stdin.buffer)['cwd'].encode())"
    project.write("line.py", script)
    theirs = f"""{"" if is_sh else "& "}"{target.python}" 'line.py' #> it's mine"""
    shell, payload = [SHELL, "-c"] if is_sh else powershell, {"session_id": SESSION, "cwd": "é日"}

    def lines(theirs):
        printed = run(project, shell, status_command(target, theirs), payload, NO_COLOR="1")
        return list(filter(None, printed.splitlines()))

    (ours,) = lines("")
    assert ours.startswith("○ ") and "refresh due" in ours
    assert lines(theirs) == ["é日", ours]

    shutil.rmtree(target.plugin)
    assert (lines(""), lines(theirs)) == ([], ["é日"])
