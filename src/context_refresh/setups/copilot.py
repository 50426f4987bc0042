"""Installing into Copilot CLI."""

from __future__ import annotations

from pathlib import Path

from context_refresh.hosts import copilot
from context_refresh.parsers.fields import text_at, value_at
from context_refresh.setups import plan as how
from context_refresh.setups import windows


def hooks(target: how.Target | None) -> dict[str, object]:
    """Return the hooks of an install or, with no target, those of the plugin's own file."""

    def entry(kind: str) -> object:
        command = how.hook_command(
            target.plugin_word if target else '"${PLUGIN_ROOT}"', copilot.NAME, kind
        )
        hook: dict[str, object] = {"type": "command", "bash": command, "timeoutSec": 10}
        if not target or target.python:
            start = (
                target.direct(copilot.NAME, kind)
                if target
                else windows.Launched(copilot.NAME, kind)
            )
            hook["powershell"] = start.powershell()
        return hook

    return {event: entry(kind) for event, kind in copilot.KINDS.items()}


def setup(target: how.Target) -> how.Setup:
    settings = Path(copilot.folder(), "settings.json")

    def fault() -> tuple[str, str] | None:
        if value_at(how.peek(settings), "disableAllHooks") is True:
            return "disableAllHooks keeps the plugin from running", "remove that setting"
        return None

    def folders() -> list[Path]:
        path = text_at(how.peek(settings), "extraKnownMarketplaces", how.PLUGIN, "source", "path")
        return [Path(path)] if path else []

    if target.project:
        file = target.project / f".github/hooks/{how.PLUGIN}.json"
        edits = [how.VERSION_EDIT, *how.hook_edits(hooks(target))]
        advice = "Copilot runs a project's hooks only in a folder that you have trusted."
        return how.Setup("Copilot CLI", file, copilot.NAME, edits=edits, advice=advice, fault=fault)

    # `copilot plugin install` writes just these two settings, and drops the file's comments.
    return how.Setup(
        title="Copilot CLI",
        program=copilot.NAME,
        settings=settings,
        fault=fault,
        folders=folders,
        edits=how.marketplace_edits(target.plugin),
        is_registered=lambda: value_at(how.peek(settings), "enabledPlugins", how.PLUGIN_ID) is True,
    )
