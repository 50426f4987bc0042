"""`install` and `uninstall`, where no real host is needed."""

import json
import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from context_refresh.cli import install_edits
from context_refresh.parsers import jsonc
from context_refresh.setups.plan import Edit
from tests.hosts.dialects import pretend_installed

CURSOR = """\
{
\t// Ours, from long ago.
\t"version": 1,
\t"hooks": {
\t\t"preToolUse": [
\t\t\t// Checks each call.
\t\t\t{"command": "./audit.sh"}, // keep
\t\t],
\t\t"postToolUse": []
\t}
}
"""
POSIX_CURSOR = pytest.param("cursor", marks=pytest.mark.posix)
COPILOT, COPILOT_HOOKS = ("copilot", "--scope", "project"), ".github/hooks/context-refresh.json"
EDITED = [
    pytest.param("cursor", "user", "~/.cursor/hooks.json", marks=pytest.mark.posix),
    pytest.param("cursor", "project", ".cursor/hooks.json", marks=pytest.mark.posix),
    ("copilot", "user", "~/.copilot/settings.json"),
    ("copilot", "project", ".github/hooks/context-refresh.json"),
    ("codex", "project", ".codex/hooks.json"),
    ("gemini", "project", ".gemini/settings.json"),
]


def everything(project):
    paths = project.root.parent.rglob("*")
    return {path: path.is_file() and path.read_bytes() for path in paths}


def run(project, *arguments):
    done = project.cli(*arguments)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def refused(project, *arguments):
    before = everything(project)
    done = project.cli(*arguments)
    assert done.returncode == 1
    assert "Fix: " in done.stderr
    assert {p: c for p, c in everything(project).items() if p != project.data} == before
    return done.stderr


@pytest.mark.parametrize(("host", "scope", "file"), EDITED)
def test_comments_stay_a_second_install_is_idle_and_uninstall_restores(project, host, scope, file):
    pretend_installed(project, host)
    saved = b"\xef\xbb\xbf" + CURSOR.replace("\n", "\r\n").encode()
    settings = project.write(file, saved)

    run(project, "install", host, "--scope", scope)
    installed = settings.read_bytes()
    assert all(kept in installed for kept in (b"long ago", b"each call", b"keep", b"audit.sh"))
    assert project.json("doctor")["installed"] == [host]

    run(project, "install", host, "--scope", scope)
    assert settings.read_bytes() == installed

    run(project, "uninstall", host, "--scope", scope)
    assert settings.read_bytes() == saved


@pytest.mark.parametrize(("host", "scope", "_file"), [("vscode", "user", ""), *EDITED])
def test_a_dry_run_changes_nothing_and_uninstall_leaves_nothing(project, host, scope, _file):
    pretend_installed(project, host)
    project.data.mkdir()
    before = everything(project)

    assert "Would edit" in run(project, "install", host, "--scope", scope, "--dry-run")
    assert everything(project) == before

    run(project, "install", host, "--scope", scope)
    installed = everything(project)
    assert "Would edit" in run(project, "uninstall", host, "--scope", scope, "--dry-run")
    assert everything(project) == installed

    run(project, "uninstall", host, "--scope", scope)
    assert everything(project) == before
    assert "not installed" in run(project, "uninstall", host, "--scope", scope)


@pytest.mark.parametrize(
    "saved",
    ['{"version": 1, "hooks": {}}', '{"version": 1}', '{"version": 2}', "", "// Nothing yet.\n"],
)
def test_settings_with_no_hooks_of_their_own_come_back_as_they_were(project, saved):
    pretend_installed(project, "copilot")
    file = project.write(COPILOT_HOOKS, saved)

    run(project, "install", *COPILOT)
    assert jsonc.loads(file.read_text())["version"] == (2 if "2" in saved else 1)
    assert project.json("doctor")["problems"] == []

    run(project, "uninstall", *COPILOT)
    assert file.read_text() == saved


@pytest.mark.posix
def test_a_projects_link_cannot_steer_the_edit_to_another_file(project):
    pretend_installed(project, "cursor")
    (project.root / ".cursor").symlink_to(project.write("~/other/hooks.json", "{}").parent)

    assert "outside the project" in refused(project, "install", "cursor", "--scope", "project")


@pytest.mark.posix
def test_the_users_link_to_a_file_that_is_not_there_yet_stays(project):
    pretend_installed(project, "cursor")
    link = project.home / ".cursor/hooks.json"
    link.symlink_to(project.home / "hooks.json")

    run(project, "install", "cursor")
    run(project, "uninstall", "cursor")
    assert link.is_symlink()
    assert not link.exists()


def test_a_project_that_is_gone_does_not_keep_the_copy(project):
    pretend_installed(project, "copilot")
    other = project.write("~/other/.git/HEAD", "").parents[1]
    run(project, "install", "copilot", "--scope", "project", "--project", other)
    shutil.rmtree(other)

    assert "still installed" not in run(project, "uninstall", "copilot")
    assert list(project.data.iterdir()) == []


def test_what_the_user_adds_after_the_install_stays(project):
    pretend_installed(project, "copilot")
    run(project, "install", *COPILOT)
    file = project.root / COPILOT_HOOKS
    hooks = json.loads(file.read_text())
    hooks["hooks"]["postToolUse"].append({"command": "./mine.sh"})
    file.write_text(json.dumps(hooks, indent=4))

    run(project, "uninstall", *COPILOT)
    left = {"version": 1, "hooks": {"postToolUse": [{"command": "./mine.sh"}]}}
    assert json.loads(file.read_text()) == left


@pytest.mark.parametrize(
    "text", ['{"hooks": {', "[1]", '{"hooks": 5}', '{"hooks": {"preToolUse": 1}}']
)
def test_settings_that_cannot_take_the_hooks_are_refused(project, text):
    pretend_installed(project, "copilot")
    project.write(COPILOT_HOOKS, text)

    assert "context-refresh.json" in refused(project, "install", *COPILOT)


@pytest.mark.parametrize("host", ["claude", "codex", "gemini", "copilot", "vscode", POSIX_CURSOR])
def test_a_missing_host_is_named_and_nothing_is_written(project, host):
    project.env["PATH"] = str(project.home)

    assert "was not found" in refused(project, "install", host)


def test_a_host_that_fails_halfway_leaves_the_settings_as_they_were(project):
    project.write("~/.claude/settings.json", '{"model": "mine"}')
    script = """import pathlib, sys
pathlib.Path("~/.claude/settings.json").expanduser().write_text("{}")
sys.exit("no room" if sys.argv[2] == "install" else 0)"""
    pretend_installed(project, "claude", script)

    assert "no room" in refused(project, "install", "claude")


def test_scopes_that_would_double_every_hook_are_refused(project):
    pretend_installed(project, "copilot")
    run(project, "install", "copilot", "--scope", "project")
    assert "twice" in project.cli("install", "copilot").stderr

    run(project, "uninstall", "copilot", "--scope", "project")
    run(project, "install", "copilot")
    assert "twice" in project.cli("install", "copilot", "--scope", "project").stderr


def test_options_that_a_host_lacks_are_refused(project):
    pretend_installed(project, "copilot")

    assert "--statusline" in refused(project, "install", "copilot", "--statusline")
    assert "install copilot" in refused(project, "install", "vscode", "--scope", "project")


def test_the_copy_stays_while_any_host_needs_it(project):
    pretend_installed(project, "copilot")
    run(project, "install", *COPILOT)
    run(project, "install", "vscode")

    run(project, "uninstall", "vscode", "--purge")
    assert project.json("doctor")["problems"] == []


def test_doctor_finds_a_broken_install_and_install_mends_it(project):
    pretend_installed(project, "copilot")
    run(project, "install", *COPILOT)
    copy = next(project.data.glob("*/plugin"))
    breakages = {
        "runs release 0.0.1": lambda: (copy / "plugin.json").write_text('{"version": "0.0.1"}'),
        "no longer has": lambda: project.write(COPILOT_HOOKS, "{}"),
        "is missing": lambda: shutil.rmtree(project.data),
    }
    for symptom, break_it in breakages.items():
        break_it()
        problem = project.json("doctor")["problems"][0]
        assert symptom in problem["message"]
        run(project, "install", *COPILOT)
        assert project.json("doctor")["problems"] == []


def test_a_newer_record_is_left_alone(project):
    pretend_installed(project, "copilot")
    run(project, "install", *COPILOT)
    next(project.data.glob("*/installs.json")).write_text('{"format": 2}')
    before = everything(project)

    assert "newer release" in project.cli("uninstall", *COPILOT).stderr
    assert everything(project) == before


def test_purge_erases_state_and_memory_and_nothing_else(project):
    project.start_chat().prompt("remember: PINNED-FACT holds")
    theirs = [
        project.data / "notes.sqlite",
        project.state / "cache/a/b",
        project.state / "relay/c/d",
    ]
    ours = [project.state / "conversations/a/nopython", project.state / "relay/a/unguarded"]
    for file in [*theirs, *ours]:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text("mine")

    run(project, "uninstall", "claude")
    assert "PINNED-FACT" in project.start_chat().opening.to_model

    run(project, "uninstall", "claude", "--purge")
    left = [*project.data.rglob("*"), *project.state.rglob("*")]
    assert sorted(path for path in left if not path.is_dir()) == sorted(theirs)


names = st.sampled_from(["a", "b", "hooks"])
lists = st.lists(st.integers(0, 3), max_size=3)


@settings(derandomize=True, deadline=None, max_examples=200, database=None)
@given(
    start=st.dictionaries(names, st.dictionaries(names, lists)),
    places=st.lists(st.tuples(names, names), unique=True, max_size=3),
    in_list=st.booleans(),
    indent=st.sampled_from([None, 2, "\t"]),
)
def test_any_edit_can_be_taken_back(start, places, in_list, indent):
    text = json.dumps(start, indent=indent)
    wanted = [Edit(keys, {"ours": True}, in_list) for keys in places]

    edited, changes = install_edits.apply(text, wanted)
    assert all(install_edits.is_in_place(jsonc.loads(edited), edit) for edit in wanted)
    undone = install_edits.undo(edited, changes)
    assert undone == text if in_list else jsonc.loads(undone) == start
