"""`init --team`, and the command that notices name."""

import json
import re
import shutil
import subprocess

import pytest

from tests.rig.chat import PLUGIN

URL = "https://git.example.com/tools/context-refresh.git"
SETTINGS = ".claude/settings.json"


def source_in(project):
    text = re.sub(r"// .*", "", (project.root / SETTINGS).read_text())
    return json.loads(text)["extraKnownMarketplaces"]["context-refresh"]["source"]


@pytest.mark.parametrize(
    ("given", "source"),
    [
        (URL, {"source": "git", "url": URL}),
        (URL.replace("//", "//me:TOKEN@") + "#v1", {"source": "git", "url": URL, "ref": "v1"}),
        ("git@example.com:tools/a.git", {"source": "git", "url": "git@example.com:tools/a.git"}),
        ("tools/context-refresh", {"source": "github", "repo": "tools/context-refresh"}),
        ("tools/a.git@v1", {"source": "github", "repo": "tools/a", "ref": "v1"}),
        (f"git+{URL}@v1", {"source": "git", "url": URL, "ref": "v1"}),
    ],
)
def test_the_source_is_written_with_no_credentials(project, given, source):
    done = project.cli("init", "--team", "--source", given)
    assert (source_in(project), "TOKEN" in done.stdout) == (source, False)


def test_every_other_setting_stays_and_a_second_run_changes_nothing(project):
    own = '{\n  // Ours.\n  "model": "x",\n  "enabledPlugins": {"other@place": true}\n}\n'
    settings, ignore = project.write(SETTINGS, own), project.write(".gitignore", b"a\r\nb")
    project.rule("style.yml", "indent: tabs")
    project.write(".claude/checks.yml", "- {name: a, rule: R., forbid: Agent}")
    said = project.cli("init", "--team", "--source", URL).stdout
    assert "lacks 1 rule file, such as .claude/context/style.yml; 1 check" in said
    assert all(it in settings.read_text() for it in ("// Ours.", '"model": "x"', "other@place"))
    assert ignore.read_bytes() == b"a\r\nb\r\n.claude/config.local.json\r\n"
    assert not (project.root / ".claude/context/project.yml").exists()
    before = settings.read_bytes(), ignore.read_bytes()
    assert project.cli("init", "--team").returncode == 0
    assert (settings.read_bytes(), ignore.read_bytes()) == before


@pytest.mark.parametrize(
    ("settings", "source", "words"),
    [
        ("{", URL, "mend the file"),
        ('{"enabledPlugins": 3}', URL, "mend the file"),
        ("{}", "/home/me/context-refresh", "pass --source"),
        ("{}", "../context-refresh", "pass --source"),
        ("{}", "file:///srv/context-refresh", "pass --source"),
        ("{}", "C:\\tools\\context-refresh", "pass --source"),
    ],
)
def test_a_refusal_changes_nothing(project, settings, source, words):
    file = project.write(SETTINGS, settings)
    done = project.cli("init", "--team", "--source", source)
    assert (done.returncode, words in done.stderr, file.read_text()) == (1, True, settings)
    assert [path.name for path in project.root.rglob("*.json")] == ["settings.json"]


def test_a_source_that_the_project_names_keeps_its_other_fields(project):
    source = {"source": "git", "url": URL, "path": "tools/marketplace.json"}
    known = {"extraKnownMarketplaces": {"context-refresh": {"source": source}}}
    project.write(SETTINGS, json.dumps(known))
    assert (project.cli("init", "--team").returncode, source_in(project)) == (0, source)


@pytest.mark.parametrize(
    ("line", "is_enough"),
    [
        ("**/.claude/config.local.json", True),
        ("config.local.json", True),
        ("# config.local.json", False),
        ("!config.local.json", False),
        ("app/config.local.json", False),
    ],
)
def test_only_a_line_that_ignores_the_local_config_counts(project, line, is_enough):
    ignore = project.write(".gitignore", f"{line}\n")
    project.cli("init", "--team", "--source", URL)
    assert len(ignore.read_text().splitlines()) == 2 - is_enough


def test_an_ignore_file_that_cannot_be_read_is_named(project):
    (project.root / ".gitignore").mkdir()
    assert ".gitignore: " in project.cli("init", "--team", "--source", URL).stderr


@pytest.mark.posix
def test_an_ignore_file_that_is_a_link_is_not_written_through(project):
    target = project.write("run.sh", "true\n")
    (project.root / ".gitignore").symlink_to(target)
    done = project.cli("init", "--team", "--source", URL)
    assert (done.returncode, target.read_text()) == (1, "true\n")


@pytest.mark.native
def test_with_no_source_it_is_where_this_copy_came_from(project, tmp_path):
    copy = tmp_path / "copy"
    shutil.copytree(PLUGIN / "src", copy / "src")
    shutil.copytree(PLUGIN / "context", copy / "context")
    init = ("init", "--team")
    assert "pass --source" in project.cli(*init, PYTHONPATH=str(copy / "src")).stderr
    for step in (["init", "-q"], ["remote", "add", "origin", URL]):
        subprocess.run(["git", "-C", copy, *step], env=project.env, check=True)
    project.cli(*init, PYTHONPATH=str(copy / "src"))
    assert source_in(project)["url"] == URL


def test_a_notice_names_a_command_that_is_there(project):
    chat = project.start_chat()
    shown = "".join(chat.prompt(it).shown for it in ("Use tabs here.", "refresh context"))
    script = re.search(r"`[\"']?(.+?)[\"']? memory forget --all`", shown)[1]
    assert (PLUGIN / "scripts").samefile(re.sub(r"/context-refresh(\.cmd)?$", "", script))
    assert script in chat.prompt("/context-refresh:status").shown
