"""A team's set-up, in the real Claude Code's terminal."""

import shutil
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.rig.chat import PLUGIN, Project
from tests.rig.claude_terminal import ClaudeTerminal
from tests.rig.network import loopback_up

pytestmark = pytest.mark.host


def git(folder, *arguments):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
    words = ["git", "-C", folder, *identity, *arguments]
    return subprocess.check_output(words, env={"HOME": str(folder)}, text=True)


def commit_all(folder):
    for step in (["init", "-q"], ["add", "."], ["commit", "-qm", "All"]):
        git(folder, *step)


class GitHandler(BaseHTTPRequestHandler):
    def do_GET(self):
        path, _, query = self.path.partition("?")
        env = {
            "GIT_PROJECT_ROOT": str(self.server.folder),
            "GIT_HTTP_EXPORT_ALL": "1",
            "REQUEST_METHOD": self.command,
            "PATH_INFO": path,
            "QUERY_STRING": query,
            "CONTENT_TYPE": self.headers.get("Content-Type", ""),
        }
        given = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        answer = subprocess.check_output(["git", "http-backend"], input=given, env=env)
        self.wfile.write(b"HTTP/1.0 200 OK\r\n" + answer)

    do_POST = do_GET  # noqa: N815


@pytest.fixture
def url(tmp_path):
    """Where a git server on loopback has the plugin."""
    loopback_up()
    served = tmp_path / "served/context-refresh.git"
    shutil.copytree(
        PLUGIN, served, ignore=shutil.ignore_patterns(".git", ".*_cache", "__pycache__")
    )
    commit_all(served)
    server = ThreadingHTTPServer(("127.0.0.1", 0), GitHandler)
    server.folder = served.parent
    threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
    yield f"http://127.0.0.1:{server.server_port}/{served.name}"
    server.shutdown()
    server.server_close()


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
