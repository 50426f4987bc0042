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
