"""A team's set-up, in the real Claude Code's terminal."""

import shutil

import pytest

from tests.rig.chat import PLUGIN, Project
from tests.rig.claude_terminal import ClaudeTerminal
from tests.rig.git_server import commit_all, git, served_plugin

pytestmark = pytest.mark.host


@pytest.fixture
def url(tmp_path):
    with served_plugin(tmp_path) as (_, address):
        yield address


def test_a_teammate_who_clones_gets_the_rules_after_the_hosts_own_consent(project, tmp_path, url):
    project.rule("style.yml", "indent: TABS-ONLY\n")
    assert project.cli("init", "--team", "--source", url).returncode == 0
    project.write(".claude/config.local.json", "{}")
    commit_all(project.root)
    assert "config.local.json" not in git(project.root, "ls-files")
    assert not any(str(it) in git(project.root, "show") for it in (tmp_path, PLUGIN))

    git(tmp_path, "clone", "-q", project.root, "teammate/project")
    with ClaudeTerminal(Project(tmp_path / "teammate")) as host:
        host.start_and_trust()
        known = host.project.home / ".claude/plugins/known_marketplaces.json"
        host.wait("the marketplace", lambda: known.exists() and url in known.read_text())
        host.stop()
        (fix,) = [it["fix"] for it in host.project.json("doctor")["problems"]]
        host.cli(*fix.split()[1:])
        host.start()
        assert host.ask("one")[0].count("TABS-ONLY") == 1
        assert host.project.json("doctor") == {"problems": [], "installed": ["claude"]}
        assert git(host.project.root, "diff", "-w", "--stat") == ""

        shutil.rmtree(host.project.home / ".claude/plugins/cache")
        done = host.project.cli("doctor")
        assert (done.returncode, "is missing" in done.stdout) == (1, True)
