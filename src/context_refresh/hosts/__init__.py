"""One adapter for each coding agent. An adapter translates and decides nothing."""

from __future__ import annotations

import os
from importlib import import_module

from context_refresh.hosts.protocol import Host

# Each name is a module here.
HOSTS = ("claude", "codex", "gemini", "copilot", "cursor", "vscode")
DEFAULT = HOSTS[0]
# Answers its stdin with the user's own model. Safe mode leaves out their hooks, plugins, MCP
# servers, skills and instruction files; unlike --bare, it keeps every login.
MODEL_COMMAND = ("claude", "-p", "--tools", "", "--no-session-persistence", "--safe-mode")


def load(name: str) -> Host:
    host: Host = import_module(f"{__name__}.{name}")
    return host


def sender(host: Host, payload: dict[str, object]) -> Host | None:
    """Return the host that is running `host`'s hooks; None if hooks of its own serve it."""
    name = host.guest(payload)
    return host if name is None else load(name) if name else None


def running_session() -> str:
    """Return the id of the conversation whose shell this process runs in, if any."""
    return next(
        filter(None, (os.environ.get(load(name).SESSION_VARIABLE, "") for name in HOSTS)), ""
    )


def inside_agent() -> bool:
    """Tell whether an agent, rather than a person, started this process."""
    return any(os.environ.get(load(name).AGENT_VARIABLE, "") for name in HOSTS)
