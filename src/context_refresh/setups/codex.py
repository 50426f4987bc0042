"""Installing into Codex CLI."""

from __future__ import annotations

import os
import re
from pathlib import Path

from context_refresh.hosts import codex
from context_refresh.setups import plan as how
from context_refresh.setups import windows


def hooks(target: how.Target | None) -> dict[str, object]:
    """Return the hooks of an install or, with no target, those of the plugin's own file."""

    def entry(kind: str) -> object:
        command = how.hook_command(
            target.plugin_word if target else '"$PLUGIN_ROOT"', codex.NAME, kind
        )
        hook: dict[str, object] = {"type": "command", "command": command, "timeout": 10}
        if not target or target.python:  # run by the session's PowerShell, or else by cmd.exe
            start = (
                target.direct(codex.NAME, kind) if target else windows.Launched(codex.NAME, kind)
            )
            hook["commandWindows"] = windows.powershell_or_cmd(start)
        return {
            "hooks": [{**hook, "additionalContextLimit": 0} if kind in codex.CARRY_TEXT else hook]
        }

    return {event: entry(kind) for event, kind in codex.KINDS.items()}


def setup(target: how.Target) -> how.Setup:
    config = Path(codex.folder(), "config.toml")
    review = "start codex, and trust the hooks when it asks, or under /hooks"
    advice = f"Codex skips hooks that you have not reviewed: {review}."
    obstacle = None
    for path, variable in ((str(target.plugin), "DATA_DIR"), (target.python, "PYTHON")):
        if target.python and "%" in path:
            cause = f"Codex may run hooks with cmd.exe, which can't quote the % in {path}"
            obstacle = cause, f"set CONTEXT_REFRESH_{variable} to a path with no %"
    if target.project:  # its plugins have no project scope
        file, edits = target.project / ".codex/hooks.json", how.hook_edits(hooks(target))
        return how.Setup("Codex CLI", file, "codex", edits=edits, advice=advice, obstacle=obstacle)

    cache = Path(codex.folder(), "plugins/cache", how.PLUGIN, how.PLUGIN)

    def table() -> str | None:
        _, found, rest = how.peek_text(config).partition(f'[plugins."{how.PLUGIN_ID}"]')
        return "".join(rest.partition("\n[")[0].split()) if found else None

    def fault() -> tuple[str, str] | None:
        if table() is None:
            return None
        features = how.peek_text(config).partition("[features]")[2].partition("\n[")[0]
        if re.search(r"(?m)^\s*(codex_)?hooks\s*=\s*false", features):
            return "features.hooks keeps the plugin from running", "remove that setting"
        if "enabled=false" in (table() or ""):
            return "the plugin is disabled", "enable it under /plugins in codex"
        is_reviewed = f'[hooks.state."{how.PLUGIN_ID}' in how.peek_text(config)
        return None if is_reviewed else ("Codex skips the hooks until you review them", review)

    def without_reviews(text: str) -> str:
        ours = rf'\n*^\[hooks\.state\."{how.PLUGIN_ID}:.*\](\n\w+ = .*)*'
        tidied = re.sub(ours, "", text, flags=re.MULTILINE)
        is_alone = tidied != text and "[hooks.state." not in tidied
        return re.sub(r"\n*\[hooks\.state\](?=\s*(\[|$))", "", tidied) if is_alone else tidied

    return how.Setup(
        title="Codex CLI",
        program="codex",
        settings=config,
        add=[
            ("plugin", "marketplace", "add", str(target.plugin)),
            ("plugin", "add", how.PLUGIN_ID),
        ],
        remove=[
            ("plugin", "remove", how.PLUGIN_ID),
            ("plugin", "marketplace", "remove", how.PLUGIN),
        ],
        is_registered=lambda: table() is not None,
        tidy=without_reviews,
        fault=fault,
        folders=lambda: sorted(cache.glob("*"), key=os.path.getmtime)[-1:] or [cache],
        advice=advice,
        obstacle=obstacle,
    )
