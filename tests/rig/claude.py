"""Drives the real Claude Code binary against the mock API.

    with Host(PLUGIN, project) as host:
        turn = host.say("fix it", tools=[Tool("Bash", {"command": "ls"})])
        assert "my rule" in turn.new_text

The host runs with a throwaway home, a clean environment and a dummy key. Scripted tool calls
really run, and every permission request is granted.
"""

from __future__ import annotations

import itertools
import json
import os
import queue
import shutil
import signal
import subprocess
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Union

from tests.rig.claude_api import Json, Model, Step, inputs_of, texts_of
from tests.rig.network import WINDOWS, clean_path, loopback_up, system_variables

StrPath = Union[str, "os.PathLike[str]"]


class RigError(RuntimeError):
    """The host did not start, exited, or did not finish a turn in time."""


@dataclass
class Turn:
    """Everything that happened between one prompt and the host going idle."""

    new_text: str = ""  # reached the main model for the first time, the prompt excepted
    model_text: str = ""  # the last main request: system prompt and messages
    subagent_text: str = ""  # what reached subagents, each block once
    shown: list[str] = field(default_factory=list)  # hook messages shown to the user
    requests: list[Json] = field(default_factory=list)  # bodies of the main model's requests
    subagent_requests: dict[str, list[Json]] = field(default_factory=dict)  # by agent id
    hooks: list[Json] = field(default_factory=list)  # hook_event, exit_code, stdout, stderr...
    events: list[Json] = field(default_factory=list)  # the host's raw output stream
    compacted: bool = False
    tool_results: list[tuple[str, str, bool]] = field(default_factory=list)  # subagents' too


def text_of(request: Json) -> str:
    """Return all the text in a request."""
    parts = [request.get("system"), *(message["content"] for message in request["messages"])]
    return "\n".join(text for part in parts for text in texts_of(part))


def _unseen(texts: Sequence[str], seen: Sequence[str]) -> list[str]:
    """Return `texts` minus `seen`, counting copies."""
    left, new = Counter(seen), []
    for text in texts:
        left[text] -= 1
        if left[text] < 0:
            new.append(text)
    return new


class Host:
    """One conversation with one long-lived Claude Code process.

    The process starts at the first `say`, so `home` can be prepared before that, and
    the first turn includes the SessionStart hooks. `home` is deleted on exit.
    """

    timeout = 300.0  # seconds allowed for a turn or a CLI command

    def __init__(
        self,
        plugin_dir: StrPath | None,
        project_dir: StrPath,
        env: Mapping[str, str] | None = None,
        claude: StrPath | None = None,
        install: tuple[StrPath, str] | None = None,
        args: Sequence[str] | None = None,
    ) -> None:
        binary = shutil.which(os.fspath(claude or os.environ.get("CLAUDE_RIG_BINARY") or "claude"))
        if not binary:
            raise RigError("Claude Code not found: pass claude= or set CLAUDE_RIG_BINARY")
        self.claude = os.path.abspath(binary)
        self.project = Path(project_dir).resolve()
        self.session_id: str | None = None
        self._install, self._extra_env, self.args = install, dict(env or {}), list(args or ())
        if plugin_dir and not install:
            self.args += ["--plugin-dir", os.path.abspath(plugin_dir)]
        self._process: subprocess.Popen[str] | None = None
        self._seen: dict[str, list[str]] = {}
        self._tool_names: dict[str, str] = {}

    def __enter__(self) -> Host:
        loopback_up()
        self._root = Path(tempfile.mkdtemp(prefix="claude-rig-")).resolve()
        self.home = self._root / "home"
        self.home.mkdir()
        (self._root / "tmp").mkdir()
        self.model = Model()
        threading.Thread(target=self.model.serve_forever, args=(0.05,), daemon=True).start()
        home, temp = str(self.home), str(self._root / "tmp")
        posix = {"HOME": home, "TMPDIR": temp, "SHELL": "/bin/bash"}
        windows = {"USERPROFILE": home, "TEMP": temp, "TMP": temp, **system_variables()}
        self.env = {
            **(windows if WINDOWS else posix),
            "PATH": clean_path(),
            "LANG": "C.UTF-8",
            "ANTHROPIC_API_KEY": "dummy-key",
            "ANTHROPIC_BASE_URL": f"http://127.0.0.1:{self.model.server_port}",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "CLAUDE_CODE_EMIT_SESSION_STATE_EVENTS": "1",
            **self._extra_env,
        }
        try:
            if self._install:
                folder, name = self._install
                self.cli("plugin", "marketplace", "add", os.path.abspath(folder), check=True)
                self.cli("plugin", "install", name, check=True)
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *exc: object) -> None:
        self.stop()
        self.model.shutdown()
        self.model.server_close()
        shutil.rmtree(self._root, ignore_errors=True)

    @property
    def transcript(self) -> Path:
        """The current session's transcript file."""
        return next(self.home.glob(f".claude/projects/*/{self.session_id}.jsonl"))

    def cli(self, *args: StrPath, check: bool = False) -> subprocess.CompletedProcess[str]:
        """Run `claude <args>` in the project, with the same HOME and environment."""
        done = subprocess.run(
            [self.claude, *args], cwd=self.project, env=self.env, stdin=subprocess.DEVNULL,
            capture_output=True, encoding="utf-8", timeout=self.timeout,
        )  # fmt: skip
        if check and done.returncode:
            raise RigError(f"{done.args} failed: {done.stdout}{done.stderr}")
        return done

    def say(
        self,
        prompt: str,
        tools: Sequence[Step] = (),
        input_tokens: int | None = None,
        reply: str = "Done.",
    ) -> Turn:
        """Send a prompt; the model calls `tools` in order (a list is one batch), then replies.

        `input_tokens` is the usage reported with the reply: a huge one makes the host
        compact during the NEXT `say`. On a Tool, it compacts right after that call.
        """
        if not self._process:
            self.resume()
        with self.model.lock:
            self.model.steps, self.model.reply = list(tools), reply
            self.model.input_tokens = input_tokens
        self._write({"type": "user", "message": {"role": "user", "content": prompt}})
        return self._collect(prompt)

    def wait(self) -> Turn:
        """Collect the turn that a background Bash call starts when it ends, before any `say`."""
        return self._collect("")

    def resume(self, fork: bool = False, at: str = "") -> None:
        """Restart on the same conversation, on a fork of it, or rewound to the row `at`."""
        self.stop()
        command = [self.claude, "-p", "--verbose", "--include-hook-events"]
        command += ["--input-format", "stream-json", "--output-format", "stream-json"]
        command += ["--permission-mode", "acceptEdits", "--permission-prompt-tool", "stdio"]
        if self.session_id:
            command += ["--resume", self.session_id] + (["--fork-session"] if fork else [])
            command += ["--resume-session-at", at] if at else []
        with open(self._root / "stderr", "w") as stderr:
            self._process = subprocess.Popen(
                command + self.args, cwd=self.project, env=self.env, stdin=subprocess.PIPE,
                stdout=subprocess.PIPE, stderr=stderr, encoding="utf-8", start_new_session=True,
            )  # fmt: skip
        self._lines: queue.Queue[str] = queue.Queue()
        threading.Thread(
            target=_pump, args=(self._process.stdout, self._lines), daemon=True
        ).start()

    def stop(self) -> None:
        """End the process as a user would, so SessionEnd hooks run. `say` resumes it."""
        process, self._process = self._process, None
        if process and process.stdin:
            with suppress(OSError):
                process.stdin.close()
            try:
                process.wait(15)
            except subprocess.TimeoutExpired:
                process.kill() if WINDOWS else os.killpg(process.pid, signal.SIGKILL)
                process.wait()

    def _write(self, message: Json) -> None:
        assert self._process and self._process.stdin
        with suppress(BrokenPipeError):  # _events reports the exit, with stderr
            print(json.dumps(message), file=self._process.stdin, flush=True)

    def _events(self) -> Iterator[Json]:
        """Yield output events until the host has given a result and gone idle."""
        deadline, finished = time.monotonic() + self.timeout, False
        while True:
            try:
                line = self._lines.get(timeout=max(0, deadline - time.monotonic()))
            except queue.Empty:
                raise RigError(f"the turn took more than {self.timeout} s") from None
            if not line:
                raise RigError(f"the host exited: {(self._root / 'stderr').read_text()}")
            event = json.loads(line)
            yield event
            if event["type"] == "control_request":
                grant = {"behavior": "allow", "updatedInput": event["request"].get("input")}
                answer = {"subtype": "success", "request_id": event["request_id"]}
                self._write({"type": "control_response", "response": {**answer, "response": grant}})
            finished = finished or event["type"] == "result"
            if finished and event.get("state") == "idle":
                return

    def _collect(self, prompt: str) -> Turn:
        turn = Turn(events=list(self._events()))
        for event in turn.events:
            self._note(turn, event)
        with self.model.lock:
            log, self.model.log = self.model.log, []
        new: list[str] = []
        subagent: list[str] = []
        for who, body in log:
            texts = inputs_of(body) if body else []
            (new if who == "main" else subagent).extend(_unseen(texts, self._seen.get(who, [])))
            self._seen[who] = texts
            if body and who != "main":
                turn.subagent_requests.setdefault(who, []).append(body)
            if body and who == "main":
                turn.requests.append(body)
                turn.model_text = text_of(body)
        turn.new_text = "\n".join(_unseen(new, [prompt.strip()]))
        turn.subagent_text = "\n".join(subagent)
        return turn

    def _note(self, turn: Turn, event: Json) -> None:
        kind = event.get("subtype") if event["type"] == "system" else event["type"]
        if kind == "result":
            self.session_id = event["session_id"]
        elif kind == "hook_response":
            turn.hooks.append(event)
            name = event["hook_name"]
            if name.startswith("SessionStart") and name != "SessionStart:compact":
                # A terminal shows these, but the stream has no event for them.
                with suppress(ValueError, LookupError, TypeError):
                    turn.shown.append(
                        f"{name} says: {json.loads(event['stdout'])['systemMessage']}"
                    )
        elif kind == "informational":
            turn.shown.append(event["content"])
        elif kind == "compact_boundary":
            turn.compacted = True
        elif kind == "conversation_reset":
            self._seen.pop("main", None)
        elif kind in ("assistant", "user") and isinstance(event["message"]["content"], list):
            for block in event["message"]["content"]:
                if block["type"] == "tool_use":
                    self._tool_names[block["id"]] = block["name"]
                elif block["type"] == "tool_result":
                    name = self._tool_names.get(block["tool_use_id"], "")
                    text = "\n".join(texts_of(block.get("content")))
                    turn.tool_results.append((name, text, bool(block.get("is_error"))))


def _pump(stream: Any, lines: queue.Queue[str]) -> None:
    """Copy lines to a queue; an empty string marks the end."""
    with stream:
        for line in itertools.chain(stream, [""]):
            lines.put(line)
