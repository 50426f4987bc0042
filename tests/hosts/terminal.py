"""Drives an interactive host on a pseudo-terminal, against a loopback mock of its model.

    with Codex(project) as host:
        host.install()
        turn = host.say("fix it", host.shell("ls"))
        assert "my rule" in turn.new_text

The host has the project's throwaway home, a clean environment and a dummy key. Scripted tool
calls really run. Each host's own part is in tests/rig/.
"""

from __future__ import annotations

import json
import os
import re
import shutil
import signal
import struct
import subprocess
import threading
import time
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from tests.rig.network import loopback_up

TIMEOUT = 180
ESCAPE = re.compile(r"\x1b\][^\x07\x1b]*(?:\x07|\x1b\\)|\x1b\[[0-?]*[ -/]*[@-~]|\x1b[78M]")


@dataclass
class Turn:
    steps: list[str]  # for each model request, the text that the one before it lacked
    model_text: str  # all the text of the last request
    screen: str

    @property
    def new_text(self):
        return "\n".join(self.steps)


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        kind, body = self.server.host.respond(self.path, request)
        with suppress(ConnectionError):  # the host may hang up while it is stopping
            self.send_response(200)
            self.send_header("Content-Type", kind)
            self.end_headers()
            self.wfile.write(body.encode())

    def log_message(self, *_):
        pass


class Terminal:
    """One conversation. The host starts at the first `say`.

    A subclass gives its command lines, prepare, respond, texts_of, shell, write_file,
    delegate, compact, is_ready and turn_has_ended.
    """

    def __init__(self, project):
        self.project = project
        self.requests, self.calls = [], []
        self.closing_words, self.turns = "", 0
        self.next_size = 0  # reported once, in place of a request's real size
        self.output, self._shown, self._seen = bytearray(), 0, Counter()
        self._process = None

    def __enter__(self):
        loopback_up()
        self.binary = shutil.which(self.NAME)
        assert self.binary, f"{self.NAME} is not on PATH; scripts/test installs it"
        self._model = self.serve()
        threading.Thread(target=self._model.serve_forever, args=(0.05,), daemon=True).start()
        temp = self.project.home.with_name("tmp")
        temp.mkdir(exist_ok=True)
        self.env = self.project.env
        self.env["PATH"] += os.pathsep + str(Path(self.binary).parent)
        self.env.update(TMPDIR=str(temp), TERM="xterm-256color", LANG="C.UTF-8")
        subprocess.run(["git", "init", "-q"], cwd=self.project.root, env=self.env, check=True)
        self.prepare(f"http://127.0.0.1:{self._model.server_port}")
        return self

    def serve(self):
        server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        server.host = self
        return server

    def __exit__(self, *_):
        self._kill()
        self._model.shutdown()
        self._model.server_close()

    def install(self, *arguments):
        done = self.project.cli("install", self.NAME, *arguments)
        assert done.returncode == 0, done.stdout + done.stderr
        return done

    def cli(self, *arguments, stdin=""):
        done = subprocess.run(
            [self.binary, *map(str, arguments)], cwd=self.project.root, env=self.env, input=stdin,
            capture_output=True, encoding="utf-8", timeout=TIMEOUT, check=False,
        )  # fmt: skip
        assert done.returncode == 0, done.stdout + done.stderr
        return done

    def ask_once(self, prompt):
        """Run a whole conversation of one prompt with no terminal; return its last request."""
        self.closing_words = "Done."
        self.cli(*self.ONE_SHOT, prompt)
        return "\n".join(self.texts_of(self.requests[-1]))

    def say(self, prompt, *calls):
        """Send a prompt; the model makes the calls, one a response, and ends its turn."""
        if not self._process:
            self.start()
        first = len(self.requests)
        self.turns += 1
        self.calls, self.closing_words = list(calls), f"End-of-turn-{self.turns}."
        self.submit(prompt, self.turn_has_ended)
        steps, texts = [], []
        for request in self.requests[first:]:
            texts = list(self.texts_of(request))
            steps.append("\n".join((Counter(texts) - self._seen).elements()))
            self._seen = Counter(texts)
        screen, self._shown = self.screen(), len(self.output)
        return Turn(steps, "\n".join(texts), screen)

    def size_of(self, request):
        size, self.next_size = self.next_size, 0
        return size or len(json.dumps(request)) // 4

    def start(self, *arguments):
        import fcntl
        import pty
        import termios

        self._terminal, child = pty.openpty()
        fcntl.ioctl(child, termios.TIOCSWINSZ, struct.pack("HHHH", 60, 200, 0, 0))
        self._process = subprocess.Popen(
            [self.binary, *arguments, *self.FLAGS], cwd=self.project.root, env=self.env,
            start_new_session=True, stdin=child, stdout=child, stderr=child,
        )  # fmt: skip
        os.close(child)
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()
        self.wait("the input box", self.is_ready)
        self.wait_for_quiet()

    def wait_for_quiet(self):
        """A host that is still loading may take a prompt twice, or not at all."""
        deadline, size = time.monotonic() + 10, -1
        while size != len(self.output) and time.monotonic() < deadline:
            size = len(self.output)
            time.sleep(1)

    def stop(self):
        """Leave as a person does: a host that is killed leaves its conversation marked in use."""
        self.submit(self.QUIT, lambda: self._process.poll() is not None)
        self._kill()

    def _kill(self):
        if self._process:
            with suppress(ProcessLookupError):
                os.killpg(self._process.pid, signal.SIGKILL)
            self._process.wait()
            self._reader.join(5)
            os.close(self._terminal)
            self._process, self._shown = None, len(self.output)

    def submit(self, text, is_done):
        """Paste a line and press Enter; again if the host, still starting, took no notice."""
        self.press(f"\x1b[200~{text}\x1b[201~")
        asked, again_at = len(self.requests), time.monotonic() + 0.7

        def press_enter_until_done():
            nonlocal again_at
            if len(self.requests) == asked and time.monotonic() > again_at:
                with suppress(OSError):  # it may have just left
                    self.press("\r")
                again_at = time.monotonic() + 4
            return is_done()

        self.wait(f"the answer to {text!r}", press_enter_until_done)

    def press(self, keys):
        os.write(self._terminal, keys.encode())

    def screen(self):
        return ESCAPE.sub("", self.output[self._shown :].decode(errors="replace"))

    def wait(self, what, is_done):
        deadline = time.monotonic() + TIMEOUT
        while not is_done():
            is_over = self._process.poll() is not None or time.monotonic() > deadline
            if is_over and not is_done():
                raise TimeoutError(f"gave up waiting for {what}:\n{self.screen()[-3000:]}")
            time.sleep(0.1)

    def _read(self):
        with suppress(OSError):
            while chunk := os.read(self._terminal, 65536):
                self.output += chunk
                if b"\x1b[6n" in chunk:  # the host asks where the cursor is
                    self.press("\x1b[1;1R")
