"""The hooks of one event: which of them runs the engine, and which need not start at all.

A host starts them side by side with the same payload, and none knows of the others.
"""

from __future__ import annotations

import os
from collections.abc import Mapping

from context_refresh.disk import bare, fileio
from context_refresh.state import Agent

_MOST_EVENTS = 100
_MOST_WATCHED = 100  # each spare hook's shell reads the list at every prompt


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
    """The launchers ask the same, and then start no Python."""
    marker = _marker(folder, event, role)
    is_marked = os.path.lexists(marker)
    if is_marked and event == "prompt":  # the first hook may have seen a change, and acted on it
        return not _has_newer_file(f"{folder}/watched") and os.path.lexists(marker)
    return is_marked


def set_idle(folder: str, event: str, role: str, idle: bool) -> None:
    marker = _marker(folder, event, role)
    if not idle:
        fileio.remove(marker)
    elif not os.path.lexists(marker):
        fileio.write_private(marker, b"")


def watch(folder: str, stamps: Mapping[str, str]) -> None:
    """List the paths whose change wakes a prompt's spare hooks, since it may need more parts.

    The list has the time of the newest of them, so that only their own clock matters.
    """
    paths = [path for path in stamps if path.isprintable()][:_MOST_WATCHED]
    # A file that was still being saved has no stamp, and so counts as newer.
    times = [int(stamps[path].split()[0]) for path in paths if " " in stamps[path]]
    draft = f"{folder}/.watched.draft"
    fileio.write_private(draft, "".join(f"{path}\n" for path in paths).encode())
    os.utime(draft, ns=(max(times, default=0),) * 2)
    fileio.rename(draft, f"{folder}/watched")


def _has_newer_file(listing: str) -> bool:
    try:
        paths = fileio.read_bytes(listing).decode("utf-8", "replace").splitlines()
    except OSError:
        return False
    since = _modified(listing)
    return any(_modified(path) > since for path in paths)


def _modified(path: str) -> int:
    return int(bare.stamp(path).partition(" ")[0] or 0)


def _marker(folder: str, event: str, role: str) -> str:
    return f"{folder}/idle.{event}.{role}"
