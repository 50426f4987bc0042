"""Plays Claude Code's part without the binary: runs the plugin's hooks as hooks.json gives them,
and keeps a transcript. Fast enough for thousands of events.
"""

from __future__ import annotations

import json
import os
import re
import shutil
import subprocess
import sys
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from context_refresh.door.siblings import is_idle
from tests.rig.in_process import run_hook
from tests.rig.network import clean_path

PLUGIN = Path(__file__).resolve().parents[2]
HOOK_PYTHON = os.environ.get("HOOK_PYTHON") or sys.executable
SHELL = shutil.which("sh")
START = "import sys; sys.path.append(sys.argv.pop(1)); import entry"


@dataclass
class Answer:
    """What all the hooks of one event printed."""

    parts: list[str] = field(default_factory=list)
    shown: str = ""
    held: str = ""  # the reason, if the tool call or the turn's end was held
    task: str = ""  # what a subagent is to be told, if the hook changed that

    @property
    def to_model(self):
        return "\n".join(self.parts)


class Project:
    """A git project with a throwaway home and state folder."""

    def __init__(self, folder, name="project", in_process=False):
        self.root, self.home = folder / name, folder / "home"
        self.state, self.data = folder / "state", folder / "data"
        for made in (self.root / ".git", self.home):
            made.mkdir(parents=True, exist_ok=True)
        self.write(".git/HEAD", "ref: refs/heads/main\n")
        self.in_process, self.with_door = in_process, True
        self.runner = without_a_shell if os.name == "nt" else in_sh  # from a command to its argv
        self.env = {
            **{name: os.environ[name] for name in ("SYSTEMROOT", "OS") if name in os.environ},
            "PATH": clean_path(),
            "HOME": str(self.home),
            "USERPROFILE": str(self.home),
            "CONTEXT_REFRESH_PYTHON": HOOK_PYTHON,
            "CONTEXT_REFRESH_STATE_DIR": str(self.state),
            "CONTEXT_REFRESH_DATA_DIR": str(self.data),
        }

    def write(self, path, content):
        """Write a file in the project, or in the home folder if the path opens with ~/."""
        file = self.home / path[2:] if path.startswith("~/") else self.root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content if isinstance(content, bytes) else content.encode())
        return file

    def rule(self, name, text, **header):
        lines = "".join(f"{key}: {value}\n" for key, value in header.items())
        return self.write(f".claude/context/{name}", f"---\n{lines}---\n{text}" if lines else text)

    def configure(self, file=".claude/config.json", **settings):
        self.write(file, json.dumps({"context": settings}))

    def start_chat(self, folder="", **payload):
        chat = Chat(self, self.root / folder)
        chat.opening = chat.start("startup", **payload)
        return chat

    def cli(self, *arguments, stdin="", **env):
        return subprocess.run(
            [sys.executable, "-m", "context_refresh.cli", *map(str, arguments)],
            cwd=self.root,
            env={**self.env, "PYTHONPATH": str(PLUGIN / "src"), **env},
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            check=False,
        )

    def json(self, *arguments):
        done = self.cli(*arguments, "--json")
        assert done.stdout, done.stderr
        return json.loads(done.stdout)


def bytes_under(*folders):
    files = (file for folder in folders for file in folder.rglob("*") if file.is_file())
    return b"".join(file.read_bytes() for file in files)


def commands_for(event, tool=""):
    groups = json.loads((PLUGIN / "hooks/hooks.json").read_text())["hooks"][event]
    chosen = [group for group in groups if re.search(group.get("matcher", ""), tool)]
    return [hook["command"] for group in chosen for hook in group["hooks"]]


def in_sh(command):
    return [SHELL, "-c", command]


def arguments_of(command):
    return re.search(r"set -- (\w+ \w+ \w+);", command)[1].split()


def without_a_shell(command):
    """Start a command's Python directly, as the hooks do that `install` writes on Windows."""
    arguments = arguments_of(command)
    return [HOOK_PYTHON, "-I", "-S", "-X", "utf8", "-c", START, str(PLUGIN / "hooks"), *arguments]


class Chat:
    def __init__(self, project, folder, session=""):
        self.project, self.folder, self.cwd = project, folder, folder
        self.session = session or str(uuid.uuid4())
        self.transcript = project.home / f"{self.session}.jsonl"
        self.agent = {}  # agent_id and agent_type, in a subagent
        self.turn = ""
        self.asked_id = ""  # of a call whose end is yet to be reported
        self.last_row = None
        self.tokens = 10_000
        self.opening = Answer()
        self.loses_text = False  # as when the host kills a hook that has already saved

    @property
    def env(self):
        own = {"CLAUDE_PROJECT_DIR": str(self.folder), "CLAUDE_CODE_SESSION_ID": self.session}
        return {**self.project.env, "CLAUDE_PLUGIN_ROOT": PLUGIN.as_posix(), **own}

    def payload(self, event, **fields):
        main = self.project.home / f"{self.session}.jsonl"
        common = {"session_id": self.session, "transcript_path": str(main), "cwd": str(self.cwd)}
        whole = {**common, "prompt_id": self.turn, **self.agent, "hook_event_name": event, **fields}
        return json.dumps(whole).encode() + b"\n"

    def spawn(self, command, **streams):
        pipes = {**dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE), **streams}
        return subprocess.Popen(self.project.runner(command), env=self.env, cwd=self.cwd, **pipes)

    def launch(self, event, tool=""):
        commands = commands_for(event, tool)
        if os.name == "nt" and event == "UserPromptSubmit":  # a process is dear under Wine
            folder = (self.project.state / "conversations" / self.session).as_posix()
            numbered = enumerate(commands, 1)
            commands = [c for number, c in numbered if not is_idle(folder, "prompt", str(number))]
        return [self.spawn(command) for command in commands]

    def send(self, event, data, tool=""):
        """Run an event's hooks side by side on these bytes."""
        if self.project.in_process:
            hooks = map(arguments_of, commands_for(event, tool))
            return answer_from([run_hook(h, data, self.env, self.project.with_door) for h in hooks])
        return collect([feed(hook, data) for hook in self.launch(event, tool)])

    def in_turn(self, order, event, **fields):
        """Run the hooks with these numbers, each to its end before the next one starts."""
        data = self.payload(event, **fields)
        hooks = (self.spawn(commands_for(event)[number - 1]) for number in order)
        answers = [collect([feed(hook, data)]) for hook in hooks]
        parts = [part for answer in answers for part in answer.parts]
        return self.land(event, Answer(parts, "".join(answer.shown for answer in answers)))

    def event(self, event, **fields):
        answer = self.send(event, self.payload(event, **fields), fields.get("tool_name", ""))
        if event == "UserPromptSubmit":
            self.add_row("user", message={"content": fields["prompt"]})
        return self.land(event, answer)

    def land(self, event, answer):
        if answer.parts and not self.loses_text:
            attachment = {"type": "hook_additional_context", "content": answer.parts}
            self.add_row("attachment", attachment={**attachment, "hookEvent": event})
            self.tokens += len(answer.to_model) // 4
        return answer

    def add_row(self, kind, **fields):
        row = {"parentUuid": self.last_row, "type": kind, "uuid": str(uuid.uuid4()), **fields}
        self.last_row = row["uuid"]
        self.transcript.parent.mkdir(parents=True, exist_ok=True)
        with self.transcript.open("a", newline="\n") as file:
            file.write(json.dumps(row, separators=(",", ":")) + "\n")

    def model_says(self, *blocks, grows=50, response=""):
        self.tokens += grows
        usage = {"input_tokens": self.tokens, "output_tokens": 10}
        message = {"id": response or uuid.uuid4().hex, "content": blocks, "usage": usage}
        self.add_row("assistant", message=message)

    def host_takes_notes(self):
        """Write a row that is no part of the conversation, as the host does between turns."""
        with self.transcript.open("a", newline="\n") as file:
            file.write('{"type":"queue-operation"}\n')

    def start(self, source, **fields):
        return self.event("SessionStart", source=source, **fields)

    def prompt(self, text="go on", reply="Done.", grows=50):
        """Send a prompt, and have the model reply. `stop` is the event that then ends the turn."""
        self.turn = str(uuid.uuid4())
        answer = self.event("UserPromptSubmit", prompt=text)
        self.model_says({"type": "text", "text": reply}, grows=grows)
        return answer

    def prompts(self, count):
        return [self.prompt() for _ in range(count)]

    def stop(self, reply="Done."):
        return self.event("Stop", last_assistant_message=reply)

    def before(self, name, **given):
        self.asked_id = uuid.uuid4().hex
        call = {"tool_name": name, "tool_input": given, "tool_use_id": self.asked_id}
        return self.event("PreToolUse", **call)

    def tool(self, name, times=1, result="ok", grows=50, **given):
        """Report a finished batch of equal calls."""
        calls = []
        for _ in range(times):
            call, self.asked_id = self.asked_id or uuid.uuid4().hex, ""
            use = {"type": "tool_use", "id": call, "name": name, "input": given}
            self.model_says(use, grows=grows // times)
            block = {"type": "tool_result", "tool_use_id": call, "content": result}
            self.add_row("user", message={"content": [block]})
            calls.append({"tool_name": name, "tool_input": given, "tool_use_id": call})
        return self.event(
            "PostToolBatch", tool_calls=[{**c, "tool_response": result} for c in calls]
        )

    def bash(self, command="ls", **more):
        return self.tool("Bash", command=command, **more)

    def read(self, path):
        return self.tool("Read", file_path=str(self.project.root / path))

    def attach(self, kind, **fields):
        self.add_row("attachment", attachment={"type": kind, **fields}, version="2.1.358")

    def host_lists(self, *paths, **texts):
        """Write the rows that open a window. `texts` gives a file's text by its stem."""
        files = [self.project.root / path for path in paths]
        listed = [
            {
                "path": str(file),
                "type": "Project" if self.project.root in file.parents else "User",
                "content": texts.get(file.stem) or file.read_text(),
            }
            for file in files
        ]
        if listed:
            self.attach("instructions", files=listed)
        self.attach("session_context")

    def host_loads(self, path):
        self.attach("nested_memory", path=str(self.project.root / path))

    def host_loads_skill(self, folder, is_restored=False, text="Its text."):
        text = f"Base directory for this skill: {self.project.root / folder}\n\n{text}"
        if is_restored:
            self.attach("invoked_skills", skills=[{"content": text}])
        else:
            self.add_row("user", message={"content": [{"type": "text", "text": text}]}, isMeta=True)

    def compact(self):
        """Run /compact, which is a turn of its own."""
        self.turn = str(uuid.uuid4())
        self.last_row, self.tokens = None, 10_000
        self.add_row("system", subtype="compact_boundary")
        return self.start("compact")

    def subagent(self, task="Do the subtask.", kind="general-purpose"):
        """Start one. Its `opening` has all of our text in its first request."""
        call = self.before("Agent", prompt=task, subagent_type=kind)
        child = Chat(self.project, self.folder, self.session)
        child.agent, child.turn = {"agent_id": uuid.uuid4().hex[:17], "agent_type": kind}, self.turn
        name = f"{self.session}/subagents/agent-{child.agent['agent_id']}.jsonl"
        child.transcript = self.project.home / name
        child.add_row("user", message={"content": call.task or task})
        child.opening = child.event("SubagentStart")
        child.opening.parts += filter(None, [call.task.removeprefix(task).lstrip()])
        child.opening.shown += call.shown
        return child


def part_number(text):
    return [int(number) for number in re.search(r"delivery (\d+), part (\d+)", text).groups()]


def feed(hook, data):
    with suppress(OSError), hook.stdin:  # a hook may leave without reading
        hook.stdin.write(data)
    return hook


def output_of(hook):
    with hook.stdout, hook.stderr:
        return hook.stdout.read(), hook.stderr.read()


def collect(hooks):
    """Read an event's hooks side by side, and check what every hook owes the host."""
    with ThreadPoolExecutor(len(hooks)) as pool:
        outputs = list(pool.map(output_of, hooks))
    for hook, (_, complaint) in zip(hooks, outputs):
        assert (hook.wait(), complaint) == (0, b"")
    return answer_from([printed for printed, _ in outputs])


def answer_from(outputs):
    answer = Answer()
    for printed in outputs:
        reply = json.loads(printed or "{}")
        answer.shown += reply.get("systemMessage", "")
        output = reply.get("hookSpecificOutput", {})
        assert output.get("permissionDecision", "deny") == "deny"
        answer.held += output.get("permissionDecisionReason", "") or reply.get("reason", "")
        answer.task += output.get("updatedInput", {}).get("prompt", "")
        if text := output.get("additionalContext"):
            assert len(text.encode("utf-16-le", "replace")) <= 20_000
            answer.parts.append(text)
    assert "internal error" not in answer.shown, answer.shown
    answer.parts.sort(key=part_number)
    return answer
