"""The manual says what the product does."""

import json
import os
import re
import subprocess

import pytest

from context_refresh import __version__
from context_refresh.cli.main import COMMANDS
from tests.rig.chat import PLUGIN, SHELL
from tests.rig.claude import Host
from tests.rig.claude_api import Tool
from tests.rig.git_server import commit_all, git, served_plugin

PAGES = [PLUGIN / "README.md", *sorted(PLUGIN.glob("docs/*.md"))]


def read(name):
    return (PLUGIN / name).read_text(encoding="utf-8")


def rows_of(schema, prefix=""):
    for name, key in schema["properties"].items():
        if "properties" in key:
            yield from rows_of(key, f"{prefix}{name}.")
        else:
            meaning, _, follows = key["description"].partition(" (default: ")
            default = follows[:-1] or f"`{json.dumps(key['default'])}`"
            yield f"| `{prefix}{name}` | {default} | {meaning} |"


def test_the_config_reference_is_the_schema():
    schema = json.loads(read("schema/config.schema.json"))["properties"]["context"]
    table = read("docs/config.md").partition("|---|---|---|\n")[2].partition("\n\n")[0]
    assert table.split("\n") == list(rows_of(schema))


def test_every_command_is_in_the_manual():
    assert [name for name in COMMANDS if f"`{name}" not in read("docs/commands.md")] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target in re.findall(r"\]\((?!https?:)([^)]+)\)", page.read_text(encoding="utf-8")):
        file, _, anchor = target.partition("#")
        path = page.parent / file if file else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]


def blocks_of(page, kind):
    return re.findall(rf"```{kind}\n(.*?)```", read(page), re.DOTALL)


def shell_beside(claude, source):
    """Return a function that runs a block's lines with the host on the PATH."""
    (claude.home / "bin").mkdir()
    (claude.home / "bin/claude").symlink_to(claude.claude)
    (claude.home / "bin/context-refresh").symlink_to(PLUGIN / "scripts/context-refresh")
    offline = {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": os.environ["TEST_WHEELHOUSE"]}
    path = f"{claude.home}/bin:{claude.env['PATH']}"
    env = {**claude.env, **offline, "PATH": path, "SOURCE": str(source)}

    def run(block):
        words = [SHELL, "-ec", block]
        return subprocess.check_output(words, cwd=claude.project, env=env, input="y\n", text=True)

    return run


@pytest.mark.host
@pytest.mark.parametrize("source", ["clone", "url"])
def test_the_readmes_commands_and_config_work_in_a_fresh_copy(tmp_path, source):
    install, upgrade, uninstall, trial = blocks_of("README.md", "sh")
    with served_plugin(tmp_path) as (clone, url), Host(None, clone) as claude:
        run = shell_beside(claude, url)
        run(install if source == "clone" else install.replace("./", url))
        simulated = run(trial.replace("scripts/test", ""))  # which is running this
        assert "[Periodic context refresh at interaction 20]" in simulated
        assert "HEREDOC" in claude.say("one").new_text

        (clone / ".claude").mkdir(exist_ok=True)
        (clone / ".claude/config.json").write_text(blocks_of("README.md", "json")[0])
        assert "no longer applies" in claude.say("two").new_text

        (clone / ".claude/config.json").unlink()
        (clone / "context/git.yml").write_text("subject: NEWER-RULE\n")
        for manifest in (clone / "plugin.json", clone / ".claude-plugin/plugin.json"):
            manifest.write_text(manifest.read_text().replace(__version__, "9.9.9"))
        commit_all(clone)
        for block, is_sent in ((upgrade, True), (uninstall, False)):
            claude.stop()
            claude.session_id = None
            run(block)
            assert ("NEWER-RULE" in claude.say("three").model_text) is is_sent


@pytest.mark.host
def test_the_recipes_work_one_after_another(project, tmp_path):
    install, audit, check, cut_cost, roll_out = blocks_of("docs/getting-started.md", "sh")
    project.write("CLAUDE.md", "## Before you commit\n\n- Run `make fmt`.\n")
    commit_all(project.root)
    with served_plugin(tmp_path) as (_, url), Host(None, project.root) as claude:

        def work(name):
            edit = Tool("Write", {"file_path": str(project.root / name), "content": "x"})
            return claude.say("go on", [edit, Tool("Bash", {"command": "git commit --dry-run"})])

        run = shell_beside(claude, url)
        work("before.py")
        claude.stop()
        run(blocks_of("README.md", "sh")[0].replace("./", url))
        assert "0 problems" in run(install)
        assert "1 breach of 1 check in 1 conversation" in run(audit)
        assert "fires  check fmt" in run(check)
        assert "`after.py` was edited" in work("after.py").model_text
        assert claude.session_id in run(cut_cost)
        assert project.json("config")["periodicRefresh.interval"]["value"] == 40
        run(roll_out)
        assert url in git(project.root, "diff", "--cached")
