"""Where the plugin's own files, its state and its memory are."""

from __future__ import annotations

import sys

from context_refresh.base import system


def plugin_root() -> str:
    """Return the folder with hooks/ and context/: inside the package in a wheel."""
    package = system.parent(system.parent(system.absolute(__file__)))
    packed = f"{package}/plugin"
    return packed if system.is_folder(packed) else system.parent(system.parent(package))


def state_root() -> str:
    """Return the folder for conversations' state. hooks/launch.sh finds the same one."""
    chosen = system.variable("CONTEXT_REFRESH_STATE_DIR")
    if chosen:
        return from_home(chosen, system.home())
    temp = system.variable("TMPDIR") or (system.WINDOWS and system.variable("TEMP")) or "/tmp"
    user = system.variable("USER") or system.variable("USERNAME") or "user"
    return system.absolute(f"{temp}/context-refresh-{user}")


def data_root() -> str:
    """Return the folder for memory, which outlives an uninstall."""
    chosen = system.variable("CONTEXT_REFRESH_DATA_DIR")
    if chosen:
        return from_home(chosen, system.home())
    if system.WINDOWS:
        usual = system.variable("LOCALAPPDATA") or f"{system.home()}/AppData/Local"
    elif sys.platform == "darwin":
        usual = f"{system.home()}/Library/Application Support"
    else:
        usual = f"{system.home()}/.local/share"
    return system.absolute(f"{system.variable('XDG_DATA_HOME') or usual}/context-refresh")


def user_folder() -> str:
    return from_home(system.variable("CLAUDE_CONFIG_DIR") or "~/.claude", "")


def from_home(path: str, start: str) -> str:
    """Resolve a path that may open with `~/`."""
    return system.absolute(system.home() + path[1:] if path[:2] == "~/" else path, start)
