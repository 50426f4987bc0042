"""Whether the hooks run: each installed copy is given a sample event."""

from __future__ import annotations

import json
import os
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from context_refresh import hosts
from context_refresh.cli import install
from context_refresh.cli.diagnosis.finding import Finding, error
from context_refresh.cli.programs import direct_python, find_program, run_program
from context_refresh.disk import bare, pathnames, places
from context_refresh.model import Project
from context_refresh.parsers.fields import list_at, text_at
from context_refresh.setups import claude_switches
from context_refresh.setups.plan import hook_command, peek
from context_refresh.setups.windows import Direct
from context_refresh.text.strings import one_line

_RULE = "A sample rule."
_SECONDS_ALLOWED = 60
_FIX_PYTHON = "install one, or set CONTEXT_REFRESH_PYTHON to its path"


def faults(project: Project) -> Iterator[Finding]:
    if bare.is_disabled():
        yield error("CONTEXT_REFRESH_DISABLE", "is set, so every hook is silent", "unset it")
    if hosts.DEFAULT in (install.installed_hosts(project) or hosts.HOSTS):
        yield from (Finding(it, is_error=True) for it in claude_switches.turned_off(project))
    broken = install.check_installs(project)
    yield from (Finding(problem, is_error=True) for problem in broken)
    # With no install, as in a project's CI, this copy's own hooks are tried.
    copies = install.running_copies(project) or [(hosts.DEFAULT, Path(places.plugin_root()))]
    yield from dict.fromkeys(it for copy in ([] if broken else copies) for it in _tried(*copy))
    yield from _state()


def _tried(host: str, plugin: Path) -> Iterator[Finding]:
    kinds = {kind: name for name, kind in reversed(hosts.load(host).KINDS.items())}
    hint = "prompt" if host == "gemini" else "start"  # which carries no text there
    command = _command(host, hint, plugin)
    with tempfile.TemporaryDirectory() as folder:
        printed = _run(command, kinds[hint], plugin, Path(folder)) if command else ""
    if not command or "context-refresh is off" in printed:
        yield error("python3", "the hooks find no Python 3.9 or later", _FIX_PYTHON)
    elif _RULE not in printed:
        said = f": {one_line(printed.strip()[-200:])}" if printed.strip() else ""
        yield error(
            str(plugin), f"its hook gave no rules for a sample event{said}", "install it again"
        )


def _command(host: str, hint: str, plugin: Path) -> list[str]:
    """Only the plugin's own files say what is run; a project's hook settings never do."""
    listed = list_at(peek(plugin / "hooks/hooks.json"), "hooks", "SessionStart")
    hook = next((it for group in listed for it in list_at(group, "hooks")), None)
    hook = hook if host == hosts.DEFAULT else None
    line = text_at(hook, "command") or ("exit" if host == hosts.DEFAULT else "")
    if arguments := list_at(hook, "args"):
        return [line, *(it.replace("${CLAUDE_PLUGIN_ROOT}", plugin.as_posix()) for it in arguments)]
    if not pathnames.WINDOWS:
        line = line or hook_command('"$CLAUDE_PLUGIN_ROOT"', host, hint)
        return [find_program("sh") or "/bin/sh", "-c", line]
    shell = find_program("pwsh") or find_program("powershell")
    if shell and text_at(hook, "command"):
        options = ("-NoProfile", "-NonInteractive", "-ExecutionPolicy", "Bypass", "-Command")
        return [shell, *options, line]
    python = direct_python()
    return [python, *Direct(python, plugin.as_posix(), host, hint).arguments] if python else []


def _run(command: list[str], event: str, plugin: Path, folder: Path) -> str:
    """Use a project, a state and a memory of its own, so that nothing is left behind."""
    project = folder / "project"
    (project / ".claude/context").mkdir(parents=True)
    (project / ".claude/context/sample.md").write_text(_RULE)
    names = dict.fromkeys(("session_id", "sessionId", "conversation_id"), "doctor")
    payload = {**names, "hook_event_name": event, "source": "startup", "cwd": str(project)}
    own = {
        "CONTEXT_REFRESH_STATE_DIR": folder / "state",
        "CONTEXT_REFRESH_DATA_DIR": folder / "data",
        "CLAUDE_CONFIG_DIR": folder / "user",
        "CLAUDE_PLUGIN_ROOT": plugin.as_posix(),
        "CONTEXT_REFRESH_DISABLE": 0,
        **dict.fromkeys(("CLAUDE_PROJECT_DIR", "CURSOR_PROJECT_DIR"), project),
    }
    try:
        done = run_program(
            command,
            input=json.dumps(payload).encode(),
            capture_output=True,
            cwd=project,
            env={**os.environ, **{name: str(value) for name, value in own.items()}},
            timeout=_SECONDS_ALLOWED,
        )
    except (OSError, subprocess.TimeoutExpired) as fault:
        return getattr(fault, "strerror", None) or "it did not end"
    return (done.stdout + done.stderr).decode("utf-8", "replace")


def _state() -> Iterator[Finding]:
    root = Path(bare.state_root())
    try:
        tempfile.TemporaryFile(dir=next(p for p in (root, *root.parents) if p.exists())).close()
    except OSError as fault:
        fix = "set CONTEXT_REFRESH_STATE_DIR to a folder of your own"
        yield error(str(root), f"state can't be written ({fault.strerror})", fix)
