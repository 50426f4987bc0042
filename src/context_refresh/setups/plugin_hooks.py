"""The hook files of a plugin that is installed on Windows, where they start Python directly."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from pathlib import Path

from context_refresh.disk import places
from context_refresh.setups import codex, copilot
from context_refresh.setups.plan import Target
from context_refresh.setups.windows import Direct

_LAUNCHER_ARGUMENTS = re.compile(r"set -- (\w+) (\w+) (\w+);")


def direct_hook_files(target: Target) -> dict[str, str]:
    """Return each file's text, by its path in the plugin."""
    files = {
        "hooks/hooks.json": _claudes(target.python),
        "hooks/codex.json": {"hooks": _listed(codex.hooks(target))},
        "hooks/copilot.json": {"version": 1, "hooks": _listed(copilot.hooks(target))},
    }
    return {path: json.dumps(value, indent=2) + "\n" for path, value in files.items()}


def _listed(hooks: Mapping[str, object]) -> dict[str, list[object]]:
    return {event: [entry] for event, entry in hooks.items()}


def _claudes(python: str) -> object:
    """With `args`, Claude Code starts no shell."""
    stored = json.loads(Path(places.plugin_root(), "hooks/hooks.json").read_bytes())
    for groups in stored["hooks"].values():
        for hook in (hook for group in groups for hook in group["hooks"]):
            words = _LAUNCHER_ARGUMENTS.findall(hook["command"])[0]
            direct = Direct(python, "${CLAUDE_PLUGIN_ROOT}", *words)
            hook.update(command=python, args=direct.arguments)
    return stored
