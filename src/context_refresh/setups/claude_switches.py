"""The settings and variables with which Claude Code runs none of our hooks."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

from context_refresh.config.load import shown_path
from context_refresh.model import Problem, Project
from context_refresh.parsers.fields import value_at
from context_refresh.setups.plan import PLUGIN_ID, peek

_MANAGED = {
    "darwin": "/Library/Application Support/ClaudeCode",
    "win32": "C:/Program Files/ClaudeCode",
}
_VARIABLES = ("CLAUDE_CODE_SIMPLE", "CLAUDE_CODE_SAFE_MODE")  # as --bare and --safe-mode set them
_UNSET = ("", "0", "false", "no", "off")


def managed_files() -> list[Path]:
    folder = Path(_MANAGED.get(sys.platform, "/etc/claude-code"))
    return [
        *sorted(folder.glob("managed-settings.d/*.json"))[::-1],
        folder / "managed-settings.json",
    ]


def turned_off(project: Project) -> Iterator[Problem]:
    managed, folders = managed_files(), dict.fromkeys([project.start, project.root])
    names = ("settings.local.json", "settings.json")
    files = [*managed, *(Path(it, ".claude", name) for name in names for it in folders)]
    settings = {file: peek(file) for file in (*files, Path(project.user_folder, names[1]))}

    def in_force(*keys: str, among: Iterable[Path] = settings) -> tuple[str, object]:
        """Return the file that wins, and its value."""
        found = ((file, value_at(settings[file], *keys)) for file in among)
        file, value = next((it for it in found if it[1] is not None), (Path(), None))
        return shown_path(file.as_posix(), project), value

    silent = "so Claude Code runs none of the plugin's hooks"
    file, value = in_force("disableAllHooks")
    if value is True:
        yield Problem(file, f"disableAllHooks is true, {silent}", "remove that setting")
    file, value = in_force("enabledPlugins", PLUGIN_ID)
    if value is False:
        yield Problem(
            file, f"the plugin is disabled, {silent}", f"claude plugin enable {PLUGIN_ID}"
        )
    file, value = in_force("allowManagedHooksOnly", among=managed)
    if value is True and not in_force("enabledPlugins", PLUGIN_ID, among=managed)[1]:
        fix = f"have your administrator add {PLUGIN_ID} to enabledPlugins there"
        yield Problem(file, f"allowManagedHooksOnly is true, {silent}", fix)
    for name in (*_VARIABLES, "CONTEXT_REFRESH_DISABLE"):
        file, value = in_force("env", name)
        written = "" if value in (None, False) else str(value)
        if (written.lower() if name in _VARIABLES else written) not in _UNSET:
            yield Problem(file, f"env.{name} is set, so every hook is silent", "remove it")
        elif name in _VARIABLES and os.environ.get(name, "").lower() not in _UNSET:
            yield Problem(name, f"is set, {silent}", "unset it")
