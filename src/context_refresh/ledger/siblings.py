"""The hooks of one event: which of them runs the engine, and which need not start at all.

A host starts them side by side with the same payload, and none knows of the others.
"""

from __future__ import annotations

from context_refresh.base import system

TYPE_CHECKING = False
if TYPE_CHECKING:
    from context_refresh.state import Agent

_MOST_EVENTS = 100


def key_of(payload: bytes) -> str:
    from zlib import crc32

    return f"{crc32(payload):x}-{len(payload):x}"


def is_first(agent: Agent, key: str, number: int) -> bool:
    """Payloads can be equal, so a hook that finds its own number noted has a new event."""
    return number in agent.events.get(key, [number])


def note(agent: Agent, key: str, number: int) -> None:
    others = [] if is_first(agent, key, number) else agent.events[key]
    agent.events[key] = [*others, number]
    agent.events = dict(list(agent.events.items())[-_MOST_EVENTS:])


def is_idle(folder: str, event: str, role: str) -> bool:
    """The launchers look for the same file, and then start no Python."""
    return system.exists(_marker(folder, event, role))


def set_idle(folder: str, event: str, role: str, idle: bool) -> None:
    if not idle:
        system.remove(_marker(folder, event, role))
    elif not is_idle(folder, event, role):
        system.write_private(_marker(folder, event, role), b"")


def _marker(folder: str, event: str, role: str) -> str:
    return f"{folder}/idle.{event}.{role}"
