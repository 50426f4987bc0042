"""Where the plugin's own files, its memory and the user's rules are."""

from __future__ import annotations

import os
import sys

from context_refresh.disk import pathnames
from context_refresh.disk.pathnames import from_home


def plugin_root() -> str:
    """Return the folder with hooks/ and context/: inside the package in a wheel."""
    package = pathnames.parent(pathnames.parent(pathnames.absolute(__file__)))
    packed = f"{package}/plugin"
    return packed if os.path.isdir(packed) else pathnames.parent(pathnames.parent(package))


def command() -> str:
    """Return how to start the command line: a plugin that a host installed is on no PATH."""
    root = plugin_root()
    script = f"{root}/scripts/context-refresh{'.cmd' if pathnames.WINDOWS else ''}"
    if not (os.path.isfile(script) and os.path.isdir(f"{root}/src")):
        return "context-refresh"
    if pathnames.WINDOWS:
        return f'"{script}"' if " " in script else script
    from shlex import quote

    return quote(script)


def data_root() -> str:
    """Return the folder for memory, which outlives an uninstall."""
    chosen = os.environ.get("CONTEXT_REFRESH_DATA_DIR", "")
    if chosen:
        return from_home(chosen, pathnames.home())
    if pathnames.WINDOWS:
        usual = os.environ.get("LOCALAPPDATA") or f"{pathnames.home()}/AppData/Local"
    elif sys.platform == "darwin":
        usual = f"{pathnames.home()}/Library/Application Support"
    else:
        usual = f"{pathnames.home()}/.local/share"
    return pathnames.absolute(f"{os.environ.get('XDG_DATA_HOME', '') or usual}/context-refresh")


def user_folder() -> str:
    return from_home(os.environ.get("CLAUDE_CONFIG_DIR") or "~/.claude", "")
