"""How a host's module here says what installing takes."""

from __future__ import annotations

import shlex
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from typing import Any

from context_refresh.disk import fileio, pathnames
from context_refresh.parsers import jsonc
from context_refresh.setups import windows

PLUGIN = "context-refresh"
PLUGIN_ID = f"{PLUGIN}@{PLUGIN}"
_LAUNCHER = "/hooks/launch.sh"
# A missing script would end in status 2, which blocks the user's prompt.
_LAUNCH = f'plugin=$0; [ -r "$plugin{_LAUNCHER}" ] || exit 0; . "$plugin{_LAUNCHER}"'


@dataclass(frozen=True)
class Target:
    plugin: Path  # the copy of the plugin that the host is to run
    project: Path | None  # None for all of the user's projects
    python: str = ""  # that hooks start on Windows; elsewhere the launcher finds one

    def direct(self, host: str, hint: str) -> windows.Direct:
        return windows.Direct(self.python, self.plugin.as_posix(), host, hint)

    @property
    def plugin_word(self) -> str:
        """The plugin's path as a shell word, from $HOME where it can be."""
        below = pathnames.within(self.plugin.as_posix(), pathnames.home())
        return f'"$HOME"/{shlex.quote(below)}' if below else shlex.quote(self.plugin.as_posix())


@dataclass(frozen=True)
class Edit:
    """A value that a JSON settings file is to hold."""

    keys: Sequence[str]
    value: Any
    in_list: bool = False  # as one more element of the list at those keys
    unless_set: bool = False  # the file needs one, and any that is there is the user's


VERSION_EDIT = Edit(("version",), 1, unless_set=True)


@dataclass(frozen=True)
class Setup:
    title: str
    settings: Path  # the file that registers the plugin; if it ends in .json, we keep its layout
    program: str = ""  # must be on the PATH
    home: Path | None = None  # must exist, for a host that has no program
    edits: Sequence[Edit] = ()
    files: Mapping[Path, str] = field(default_factory=dict)  # ours, beside the plugin's copy
    add: Sequence[Sequence[str]] = ()  # arguments for the program
    remove: Sequence[Sequence[str]] = ()  # undoes `add`, last step first
    tidy: Callable[[str], str] | None = None  # takes what `remove` left out of other settings
    asks: bool = False  # adding puts a question to the user
    is_registered: Callable[[], bool] | None = None  # by default, whether the edits are in place
    fault: Callable[[], tuple[str, str] | None] = lambda: None  # why hooks can't run, and the fix
    folders: Callable[[], Sequence[Path]] | None = None  # that it runs; by default, our copy
    scopes_add_up: bool = True  # installed in both scopes, every hook would run twice
    status_line: Callable[[Callable[[Path], object]], Sequence[Edit]] | None = None
    advice: str = ""
    obstacle: tuple[str, str] | None = None  # why it can't be installed here, and the fix


class SetupError(Exception):
    """The install can't be done; the message names the cause and the fix."""


def setup_for(host: str, target: Target) -> Setup:
    """Say what installing takes; SetupError if the host has no such scope."""
    setup: Setup = import_module(f"context_refresh.setups.{host}").setup(target)
    return setup


def hook_command(plugin_word: str, host: str, hint: str) -> str:
    """Return a command line that means the same in whichever shell the user has."""
    return f"sh -c '{_LAUNCH}' {plugin_word} {host} {hint} alone"


def hook_edits(hooks: Mapping[str, object]) -> list[Edit]:
    return [Edit(("hooks", event), entry, in_list=True) for event, entry in hooks.items()]


def marketplace_edits(plugin: Path) -> list[Edit]:
    source = {"source": {"source": "directory", "path": str(plugin)}}
    return [
        Edit(("extraKnownMarketplaces", PLUGIN), source),
        Edit(("enabledPlugins", PLUGIN_ID), True),
    ]


def status_command(target: Target, theirs: str) -> str:
    """Return the command for our status line, below the user's own if there is one."""
    if not target.python:
        return _sh_below(theirs, hook_command(target.plugin_word, "statusline", "full"))
    # The host runs it with Git Bash if there is one, and that can change after the install.
    ours = target.direct("statusline", "full")
    return windows.sh_or_powershell(
        _sh_below(theirs, ours.sh()), windows.powershell_below(theirs, ours)
    )


def has_our_status_line(text: str) -> bool:
    return _LAUNCHER in text or " statusline full alone" in text


def _sh_below(theirs: str, ours: str) -> str:
    if not theirs:
        return ours
    feed = "printf '%s\\n' \"$status_input\""
    above = f"above=$({feed} | (eval {shlex.quote(theirs)}))"
    show = '[ -z "$above" ] || printf \'%s\\n\' "$above"'
    return f"status_input=$(cat); {above}; {show}; {feed} | {ours}"


def peek_text(path: Path) -> str:
    """Return a file's text, or "" if it can't be read."""
    try:
        return fileio.decode(fileio.read_bytes(str(path)))
    except (OSError, ValueError):
        return ""


def peek(path: Path) -> object:
    """Return a JSON file's value, or None if it can't be read."""
    try:
        return jsonc.loads(peek_text(path))
    except ValueError:
        return None
