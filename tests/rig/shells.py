"""The shells that scripts/test has set up. Without it, there is just the system's `sh`."""

import json
import os
import shutil
from pathlib import Path

from tests.rig.chat import PLUGIN, SHELL

_FOLDER = os.environ.get("TEST_SHELLS")
_FOUND = sorted(Path(_FOLDER).glob("*/*sh")) if _FOLDER else []
SHELLS = {path.parent.name: path for path in _FOUND} or {"sh": Path(SHELL or "sh")}
_POWERSHELL_OPTIONS = ("-NoProfile", "-NonInteractive", "-ExecutionPolicy", "Bypass", "-Command")
POWERSHELL_ENV = {"POWERSHELL_TELEMETRY_OPTOUT": "1", "POWERSHELL_UPDATECHECK": "Off"}


def runner_for(name):
    """Return a function from a hook's command to the arguments with which Claude Code runs it."""
    options = _POWERSHELL_OPTIONS if name == "pwsh" else ("-c",)
    return lambda command: [str(SHELLS[name]), *options, command]


def plugin_for(name, folder):
    """Copy the plugin, with its commands as they are, so that the host runs them in this shell."""
    shutil.copytree(PLUGIN, folder, ignore=shutil.ignore_patterns(".git", ".*_cache", "tests"))
    file = folder / "hooks/hooks.json"
    events = json.loads(file.read_text())
    for groups in events["hooks"].values():
        for hook in (hook for group in groups for hook in group["hooks"]):
            if name == "pwsh":
                hook["shell"] = "powershell"
            else:
                hook["command"], *hook["args"] = runner_for(name)(hook["command"])
    file.write_text(json.dumps(events))
    return folder
