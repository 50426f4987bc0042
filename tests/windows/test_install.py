"""What `install` and the command line owe on Windows alone. scripts/test-windows runs these."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from context_refresh.cli import install_edits
from context_refresh.setups.plan import Target, setup_for
from tests.hosts.dialects import Codex, pretend_installed
from tests.hosts.test_install import refused, run
from tests.rig.chat import PLUGIN

AWKWARD = "it's my $dätä & (more) ^1"
CODEX = ("codex", "--scope", "project")


def start(project, command, stdin=b"", **env):
    done = subprocess.run(
        command, cwd=project.root, env={**project.env, **env}, input=stdin, capture_output=True,
        check=False,
    )  # fmt: skip
    assert done.returncode == 0, done.stdout + done.stderr
    return (done.stdout + done.stderr).decode()


def make_environment(folder, *options):
    subprocess.run([sys.executable, "-m", "venv", *options, folder], check=True)
    return folder / "Scripts/python.exe"


def prompt_in_cmd(project):
    """Run the project's hook for a prompt as Codex does when it has no PowerShell."""
    hooks = json.loads((project.root / ".codex/hooks.json").read_bytes())["hooks"]
    line = hooks["UserPromptSubmit"][0]["hooks"][0]["commandWindows"]
    payload = json.dumps(Codex(project).payload("UserPromptSubmit", prompt="refresh context"))
    return start(project, f'{os.environ["COMSPEC"]} /C "{line}"', payload.encode())


@pytest.mark.parametrize("gone", ["python", "plugin"])
def test_codexs_hook_runs_in_cmd_and_is_silent_once_a_part_is_gone(project, gone):
    pretend_installed(project, "codex")
    project.rule("style.yml", "indent: TABS-ONLY\n")
    folders = {part: project.home / f"{AWKWARD} {part}" for part in ("python", "plugin")}
    python = make_environment(folders["python"], "--without-pip")
    project.env["CONTEXT_REFRESH_PYTHON"] = str(python)
    project.env["CONTEXT_REFRESH_DATA_DIR"] = str(folders["plugin"])
    run(project, "install", *CODEX)
    assert (
        "TABS-ONLY" in json.loads(prompt_in_cmd(project))["hookSpecificOutput"]["additionalContext"]
    )

    shutil.rmtree(folders[gone])
    assert prompt_in_cmd(project) == ""


def test_what_cannot_work_is_refused(project):
    pretend_installed(project, "codex")
    assert "not supported on Windows" in refused(project, "install", "cursor")

    project.env["CONTEXT_REFRESH_DATA_DIR"] = str(project.home / "%OS%")
    assert "can't quote the %" in refused(project, "install", "codex")

    project.env["CONTEXT_REFRESH_PYTHON"] = "no-such-python"
    assert "not a Python" in refused(project, "install", "vscode")


def test_the_stores_python_is_refused_a_folder_that_it_would_hide(project):
    pretend_installed(project, "copilot")
    prefix = "C:/Program Files/WindowsApps/PythonSoftwareFoundation.Python.3.11_x64"
    project.write("~/site/sitecustomize.py", f"import sys; sys.base_prefix = {prefix!r}")
    path = os.pathsep.join(map(str, (PLUGIN / "src", project.home / "site")))
    del project.env["CONTEXT_REFRESH_DATA_DIR"]

    done = project.cli("install", "copilot", PYTHONPATH=path)
    assert (done.returncode, "Microsoft Store" in done.stderr) == (1, True)
    assert not (project.home / "AppData/Local").exists()


def test_a_host_that_is_a_batch_file_gets_the_path_as_text(project):
    pretend_installed(project, "claude", "import sys; sys.exit(ascii(sys.argv))")
    project.write("claude.cmd", "@echo A-STRANGERS\r\n@exit 1\r\n")
    project.env["CONTEXT_REFRESH_DATA_DIR"] = str(project.home / "R&D%OS%é")

    assert "R&D%OS%\\xe9" in project.cli("install", "claude").stderr


def test_the_installed_plugins_hooks_name_python_for_every_host(project):
    pretend_installed(project, "copilot")
    run(project, "install", "vscode")

    for name in ("hooks", "codex", "copilot"):
        text = next(project.data.glob(f"*/plugin/hooks/{name}.json")).read_text()
        assert Path(sys.executable).as_posix() in text
        assert "launch.ps1" not in text


def test_install_replaces_a_copy_that_is_in_use(project):
    pretend_installed(project, "copilot")
    run(project, "install", "copilot")
    copy = next(project.data.glob("*/plugin"))
    (copy / "plugin.json").write_text('{"version": "0.0.1"}')

    with (copy / "hooks/entry.py").open():
        run(project, "install", "copilot")
    assert project.json("doctor")["problems"] == []


def install_with_sh(project, host):
    """Leave what a release whose hooks all needed `sh` left."""
    pretend_installed(project, host)
    run(project, "install", "vscode")
    copy = next(project.data.glob("*/plugin"))
    setup = setup_for(host, Target(copy, project.root))
    text, changes = install_edits.apply("", setup.edits)
    project.write(str(setup.settings), text)
    record = {
        "host": host, "project": str(project.root), "settings": str(setup.settings),
        "changes": changes, "made": [str(setup.settings)], "status_line": False,
        "from_elsewhere": False,
    }  # fmt: skip
    copy.with_name("installs.json").write_text(json.dumps({"format": 1, "installs": [record]}))
    return setup.settings


def test_hooks_that_needed_sh_are_reported_and_replaced(project):
    settings = install_with_sh(project, "gemini")
    assert "need a POSIX shell" in project.json("doctor")["problems"][0]["message"]

    run(project, "install", "gemini", "--scope", "project")
    assert "launch.sh" not in settings.read_text()
    assert project.json("doctor")["problems"] == []


def test_an_earlier_install_in_cursor_can_be_removed(project):
    settings = install_with_sh(project, "cursor")

    run(project, "uninstall", "cursor", "--scope", "project")
    assert not settings.exists()


@pytest.fixture
def offline(project):
    pretend_installed(project, "codex")
    project.rule("style.yml", "indent: TABS-ONLY\n")
    del project.env["CONTEXT_REFRESH_PYTHON"]
    project.env.update(PIP_NO_INDEX="1", PIP_FIND_LINKS=os.environ["TEST_WHEELHOUSE"])
    project.env.update(TEMP=str(project.home), LOCALAPPDATA=str(project.home))


def test_an_install_from_a_clone_outlives_it(project, offline):
    clone = shutil.copytree(PLUGIN, project.home / "my clöne")
    script = clone / "scripts/context-refresh.cmd"

    start(project, [script, "install", *CODEX])
    assert "0 problems" in start(project, [script, "doctor"])
    assert subprocess.run([script, "nonsense"], env=project.env, check=False).returncode == 2
    for folder in (clone, project.home / ".cache"):
        shutil.rmtree(folder)
    assert "TABS-ONLY" in prompt_in_cmd(project)


def test_an_install_from_the_wheel_outlives_it(project, offline):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", project.home]
    subprocess.run(build, cwd=PLUGIN, check=True)
    python = make_environment(project.home / "environment")
    start(project, [python, "-m", "pip", "install", next(project.home.glob("*.whl"))])
    program = python.with_name("context-refresh.exe")

    assert "✓" in start(project, [program, "simulate"])
    start(project, [program, "install", *CODEX])
    shutil.rmtree(python.parents[1])
    assert "TABS-ONLY" in prompt_in_cmd(project)
