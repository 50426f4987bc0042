"""Installing into VS Code."""

from __future__ import annotations

import sys
from pathlib import Path

from context_refresh.disk import pathnames
from context_refresh.hosts import defaults
from context_refresh.setups import plan as how


def setup(target: how.Target) -> how.Setup:
    if target.project:
        fix = "context-refresh install copilot --scope project, whose hooks VS Code runs too"
        raise how.SetupError(f"VS Code has no plugins of one project.\nFix: {fix}")
    if pathnames.WINDOWS:
        settings = defaults.folder_from("APPDATA", "AppData/Roaming")
    elif sys.platform == "darwin":
        settings = f"{pathnames.home()}/Library/Application Support"
    else:
        settings = defaults.folder_from("XDG_CONFIG_HOME", ".config")
    home = Path(settings, "Code/User")
    return how.Setup(
        title="VS Code",
        home=home,
        settings=home / "settings.json",
        edits=[how.Edit(("chat.pluginLocations", str(target.plugin)), True)],
        advice="VS Code runs plugins while its setting chat.plugins.enabled is on.",
    )
