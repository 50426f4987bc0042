"""Installing into the real Claude Code, from the checkout, a wheel and a git URL."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.rig.chat import PLUGIN, SHELL
from tests.rig.claude import Host

pytestmark = pytest.mark.host
SETTINGS = (
    '{\n\t"env": {"A": "1"},\n\t"statusLine": {"type": "command", "command": %s, "padding": 2}\n}'
)
THEIR_LINE = """printf "it's %s" "$(grep -c session_id)" # mine"""


@pytest.fixture
def host(project):
    """Claude Code with no plugin, and with the project's home."""
    project.rule("style.yml", "indent: TABS-ONLY\n")
    project.env["PATH"] += os.pathsep + str(Path(shutil.which("claude")).parent)
    project.env["CONTEXT_REFRESH_DATA_DIR"] = str(project.home / "it's my dätä")
    subprocess.run(["git", "init", "-q"], cwd=project.root, env=project.env, check=True)
    with Host(None, project.root, env=project.env) as running:
        project.env["CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC"] = "1"
        yield running


def run(project, *command, stdin="", **env):
    done = subprocess.run(
        [*map(str, command)], cwd=project.root, env={**project.env, **env}, input=stdin,
        capture_output=True, encoding="utf-8", check=False,
    )  # fmt: skip
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def ours(project, *arguments):
    command = [sys.executable, "-m", "context_refresh.cli", *arguments]
    return run(project, *command, PYTHONPATH=str(PLUGIN / "src"))


def status_lines(project, file, session):
    command = json.loads(file.read_text(encoding="utf-8"))["statusLine"]["command"]
    payload = json.dumps({"session_id": session})
    return run(project, SHELL, "-c", command, stdin=payload, NO_COLOR="1").splitlines()


def test_the_status_line_joins_the_users_and_uninstall_restores_it(host, project):
    saved = SETTINGS % json.dumps(THEIR_LINE)
    settings = project.write("~/.claude/settings.json", saved)
    ours(project, "install", "claude", "--statusline")
    installed = settings.read_bytes()
    ours(project, "install", "claude")
    assert settings.read_bytes() == installed
    assert project.json("doctor")["problems"] == []

    assert host.say("one").new_text.count("TABS-ONLY") == 1
    theirs, line = status_lines(project, settings, host.session_id)
    assert theirs == "it's 1"
    assert "refresh in 19" in line

    host.stop()
    ours(project, "uninstall", "claude")
    assert settings.read_text() == saved
    assert "context-refresh" not in host.cli("plugin", "marketplace", "list").stdout
    host.session_id = None
    assert "TABS-ONLY" not in host.say("one").model_text


def test_the_project_scope_stays_out_of_the_shared_settings(host, project):
    project.write("~/.claude/settings.json", SETTINGS % json.dumps(THEIR_LINE))
    ours(project, "install", "claude", "--scope", "project", "--statusline")

    assert host.say("one").new_text.count("TABS-ONLY") == 1
    local = project.root / ".claude/settings.local.json"
    assert status_lines(project, local, host.session_id)[0] == "it's 1"

    host.stop()
    ours(project, "uninstall", "claude", "--scope", "project")
    assert [path.name for path in (project.root / ".claude").iterdir()] == ["context"]


def test_a_plugin_from_the_users_own_marketplace_is_kept(host, project):
    host.cli("plugin", "marketplace", "add", PLUGIN, check=True)
    host.cli("plugin", "install", "context-refresh@context-refresh", check=True)
    settings = project.home / ".claude/settings.json"
    source = json.loads(settings.read_text())["extraKnownMarketplaces"]

    assert "another source" in ours(project, "install", "claude")
    ours(project, "install", "claude", "--statusline")
    assert json.loads(settings.read_text())["extraKnownMarketplaces"] == source
    assert "refresh due" in status_lines(project, settings, "none")[0]

    ours(project, "uninstall", "claude")
    assert json.loads(settings.read_text()) == {
        "extraKnownMarketplaces": source,
        "enabledPlugins": {},
    }


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_a_packaged_install_works_and_outlives_its_package(host, project, tmp_path, source):
    wheels = os.environ.get("TEST_WHEELHOUSE")
    assert wheels, "TEST_WHEELHOUSE must name a folder of wheels; scripts/test fills one"
    clone, environment = tmp_path / "clone", tmp_path / "environment"
    shutil.copytree(PLUGIN, clone, ignore=shutil.ignore_patterns(".git", ".*_cache", "__pycache__"))
    run(project, sys.executable, "-m", "venv", "--without-pip", environment)
    pip = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"]
    offline = ["--no-index", "--find-links", wheels]
    if source == "wheel":
        run(project, *pip, "wheel", *offline, "--no-deps", "--wheel-dir", tmp_path, clone)
        package = next(tmp_path.glob("*.whl"))
    else:
        git = ["git", "-C", clone, "-c", "user.name=Test", "-c", "user.email=test@example.com"]
        for step in (["init", "-q"], ["add", "."], ["commit", "-qm", "All"]):
            run(project, *git, *step)
        package = f"git+{clone.as_uri()}"
    run(project, *pip, "--python", environment, "install", "--no-compile", *offline, package)
    shutil.rmtree(clone)

    assert "TABS-ONLY" in run(project, environment / "bin/context-refresh", "simulate")
    run(project, environment / "bin/context-refresh", "install", "claude")
    shutil.rmtree(environment)

    sent = host.say("one").new_text
    assert sent.count("TABS-ONLY") == 1
    assert "behavior.yml" in sent
