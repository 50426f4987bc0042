"""Each host's side of a conversation, in its own payloads, played against its installed hooks.

Those of Claude Code, Codex, Gemini and Copilot are as the binaries send them; those of Cursor and
VS Code are as their makers document them.
"""

import json
import os
import re
import subprocess
import sys
from dataclasses import dataclass

from context_refresh import hosts
from context_refresh.setups.plan import Target, setup_for
from context_refresh.setups.windows import Direct
from tests.rig.chat import HOOK_PYTHON, PLUGIN, SHELL
from tests.rig.network import WINDOWS, system_variables

SESSION = "11111111-2222-3333-4444-555555555555"
NOW = "2026-01-01T00:00:00.000Z"
PATCH = "*** Begin Patch\n*** Update File: {}\n+x\n*** End Patch"


@dataclass
class Answer:
    to_model: str = ""
    shown: str = ""
    held: str = ""


def commands_in(entries):
    for entry in entries:
        yield from commands_in(entry.get("hooks", ()))
        yield from filter(None, (entry.get("command"), entry.get("bash")))


def words_of(command):
    """Wine has no shell for a hook, so on Windows its arguments go straight to Python."""
    if not WINDOWS:
        return [SHELL, "-c", command]
    arguments = re.search(rf"(statusline|{'|'.join(hosts.HOSTS)}) (\w+) (\w+)", command).groups()
    return [HOOK_PYTHON, *Direct(HOOK_PYTHON, PLUGIN.as_posix(), *arguments).arguments]


class Dialect:
    """By default, what Claude Code began and others took up."""

    HOOKS = ""  # in the plugin; else `install --scope project` writes PROJECT_HOOKS
    START, PROMPT, BEFORE, AFTER = "SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse"
    STOP = "Stop"
    NATIVE, FOREIGN = "AGENTS.md", "GEMINI.md"
    SHOWS_NOTICES = True

    def __init__(self, project):
        self.project = project
        self.env = {**project.env, "PLUGIN_ROOT": PLUGIN.as_posix()}
        self.env["CLAUDE_PLUGIN_ROOT"] = PLUGIN.as_posix()
        self.hooks = self.load_hooks()

    def load_hooks(self):
        file = PLUGIN / self.HOOKS if self.HOOKS else self.install()
        return json.loads(file.read_text(encoding="utf-8"))["hooks"]

    def install(self):
        pretend_installed(self.project, self.NAME)
        assert self.project.cli("install", self.NAME, "--scope", "project").returncode == 0
        return self.project.root / self.PROJECT_HOOKS

    def payload(self, event, **fields):
        common = {"session_id": SESSION, "cwd": str(self.project.root), "transcript_path": None}
        return {**common, "hook_event_name": event, **fields}

    def commands(self, event):
        return list(commands_in(self.hooks[event][:1]))

    def send(self, event, payload):
        data = payload if isinstance(payload, bytes) else json.dumps(payload).encode()
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        hooks = [
            subprocess.Popen(words_of(command), env=self.env, cwd=self.project.root, **pipes)
            for command in self.commands(event)
        ]
        answer = Answer()
        for hook in hooks:
            printed, complaint = hook.communicate(data)
            assert (hook.returncode, complaint) == (0, b"")
            assert b"internal error" not in printed
            for line in printed.splitlines():
                self.read(json.loads(line), event, answer)
        return answer

    def read(self, reply, event, answer):
        answer.shown += reply.pop("systemMessage", "")
        output = reply.pop("hookSpecificOutput", {"hookEventName": event})
        verdict = output if self.NAME == "vscode" else reply
        if event == self.STOP and verdict.pop("decision", None) == "block":
            answer.held += verdict.pop("reason")
        assert not reply and output["hookEventName"] == event  # Codex drops it all otherwise
        if "permissionDecision" in output:
            assert output["permissionDecision"] == "deny"
            answer.held += output.get("additionalContext") or output["permissionDecisionReason"]
        else:
            answer.to_model += output.get("additionalContext", "")

    def event(self, event, **fields):
        return self.send(event, self.payload(event, **fields))

    def start(self):
        return self.event(self.START, source="startup")

    def prompt(self, text):
        return self.event(self.PROMPT, prompt=text)

    def stop(self):
        return self.event(self.STOP, status="completed")

    def call(self, event, name, given):
        return self.event(event, tool_name=name, tool_input=given)

    def turn(self, text="go on", call=None):
        """A prompt and one tool call: every host can carry text on one or the other."""
        first, second = self.prompt(text), self.call(self.AFTER, *(call or self.shell("ls")))
        return Answer(first.to_model + second.to_model, first.shown + second.shown)

    def shell(self, command):
        return "Bash", {"command": command}


class Claude(Dialect):
    NAME, HOOKS, AFTER, NATIVE = "claude", "hooks/hooks.json", "PostToolBatch", "CLAUDE.md"

    def commands(self, event):
        return super().commands(event)[:1]  # the first leads, and small rules need no other

    def call(self, event, name, given):
        call = {"tool_name": name, "tool_input": given}
        return self.event(event, **({"tool_calls": [call]} if event == self.AFTER else call))

    def edit(self, path):
        return "Edit", {"file_path": path}


class Codex(Dialect):
    NAME, HOOKS = "codex", "hooks/codex.json"

    def edit(self, path):
        return "apply_patch", {"command": PATCH.format(path)}


class Gemini(Dialect):
    NAME, PROJECT_HOOKS = "gemini", ".gemini/settings.json"
    PROMPT, BEFORE, AFTER, STOP = "BeforeAgent", "BeforeTool", "AfterTool", "AfterAgent"
    NATIVE, FOREIGN = "GEMINI.md", "AGENTS.md"

    def read(self, reply, event, answer):
        if reply.pop("decision", None) == "deny":
            answer.held += reply.pop("reason")
        super().read(reply, event, answer)

    def shell(self, command):
        return "run_shell_command", {"command": command}

    def edit(self, path):
        return "replace", {"file_path": path}


class Copilot(Dialect):
    NAME, HOOKS, FOREIGN = "copilot", "hooks/copilot.json", ".cursorrules"
    START, PROMPT = "sessionStart", "userPromptSubmitted"
    BEFORE, AFTER, STOP = "preToolUse", "postToolUse", "agentStop"

    def payload(self, event, **fields):
        return {"sessionId": SESSION, "timestamp": 1, "cwd": str(self.project.root), **fields}

    def read(self, reply, event, answer):
        assert reply.get("permissionDecision", "deny") == "deny"
        answer.shown += reply["message"] if reply.get("type") == "progress" else ""
        answer.to_model += reply.get("additionalContext", "")
        answer.held += reply.get("permissionDecisionReason", "") or reply.get("reason", "")

    def start(self):
        return self.event(self.START, source="new")

    def call(self, event, name, given):
        return self.event(event, toolName=name, toolArgs=json.dumps(given))

    def shell(self, command):
        return "bash", {"command": command}

    def edit(self, path):
        return "edit", {"path": path}


class Cursor(Dialect):
    NAME, PROJECT_HOOKS, SHOWS_NOTICES = "cursor", ".cursor/hooks.json", False
    START, PROMPT = "sessionStart", "beforeSubmitPrompt"
    BEFORE, AFTER, COMPACT, STOP = "preToolUse", "postToolUse", "preCompact", "stop"

    def load_hooks(self):
        if not WINDOWS:
            return super().load_hooks()
        # It can't be installed there, but it may still run Claude Code's hooks.
        edits = setup_for(self.NAME, Target(PLUGIN, self.project.root)).edits
        return {edit.keys[-1]: [edit.value] for edit in edits if edit.in_list}

    def payload(self, event, **fields):
        common = {"conversation_id": SESSION, "workspace_roots": [str(self.project.root)]}
        return {**common, "cursor_version": "3.0.0", "hook_event_name": event, **fields}

    def read(self, reply, event, answer):
        assert event in (self.START, self.BEFORE, self.AFTER, self.STOP)
        assert reply.get("permission") == ("deny" if event == self.BEFORE else None)
        answer.to_model += reply.get("additional_context", "")
        answer.held += reply.get("followup_message" if event == self.STOP else "agent_message", "")

    def shell(self, command):
        return "Shell", {"command": command}

    def edit(self, path):
        return "Write", {"file_path": path}


class VSCode(Dialect):
    NAME, HOOKS, COMPACT = "vscode", "hooks/copilot.json", "PreCompact"

    def commands(self, event):
        renamed = {self.PROMPT: "userPromptSubmitted", self.STOP: "agentStop"}
        return super().commands(renamed.get(event, event[0].lower() + event[1:]))

    def payload(self, event, **fields):
        common = {"sessionId": SESSION, "timestamp": NOW, "cwd": str(self.project.root)}
        return {**common, "hookEventName": event, **fields}

    def read(self, reply, event, answer):
        assert "hookSpecificOutput" not in reply or event != self.COMPACT
        super().read(reply, event, answer)

    def shell(self, command):
        return "run_in_terminal", {"command": command}

    def edit(self, path):
        return "editFiles", {"files": [path]}


DIALECTS = {kind.NAME: kind for kind in (Claude, Codex, Gemini, Copilot, Cursor, VSCode)}


def pretend_installed(project, host, script=""):
    """Leave the signs of a host: its folders, and a Python script in place of its program."""
    folders = (".cursor", ".config/Code/User", "Library/Application Support/Code/User")
    for folder in (*folders, "AppData/Roaming/Code/User"):
        (project.home / folder).mkdir(parents=True, exist_ok=True)
    code = project.write(f"~/bin/{host}.py", script)
    program = project.write(f"~/bin/{host}", f'#!/bin/sh\nexec "{sys.executable}" "{code}" "$@"\n')
    program.chmod(0o755)
    project.write(f"~/bin/{host}.cmd", f'@"{sys.executable}" "%~dp0{host}.py" %*\r\n')
    project.env.update(system_variables())
    project.env["PATH"] = f"{program.parent}{os.pathsep}{project.env['PATH']}"
