"""A copy of the plugin behind a git server on loopback."""

import shutil
import subprocess
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.rig.chat import PLUGIN
from tests.rig.network import loopback_up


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


@contextmanager
def served_plugin(folder):
    """Yield the copy and its URL."""
    loopback_up()
    copy = folder / "served/context-refresh.git"
    shutil.copytree(PLUGIN, copy, ignore=shutil.ignore_patterns(".git", ".*_cache", "__pycache__"))
    commit_all(copy)
    with ThreadingHTTPServer(("127.0.0.1", 0), GitHandler) as server:
        server.folder = copy.parent
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield copy, f"http://127.0.0.1:{server.server_port}/{copy.name}"
        finally:
            server.shutdown()
