"""Installing into Cursor."""

from __future__ import annotations

from pathlib import Path

from context_refresh.disk import pathnames
from context_refresh.hosts import cursor
from context_refresh.setups import plan as how


def setup(target: how.Target) -> how.Setup:
    hooks = {
        event: {"command": how.hook_command(target.plugin_word, cursor.NAME, kind), "timeout": 10}
        for event, kind in cursor.KINDS.items()
    }
    home = Path(pathnames.home(), ".cursor")
    cause = "Cursor is not supported on Windows, where its hooks have no documented shell"
    return how.Setup(
        title="Cursor",
        home=home,
        settings=(target.project / ".cursor" if target.project else home) / "hooks.json",
        edits=[how.VERSION_EDIT, *how.hook_edits(hooks)],
        advice="Cursor shows no notices: `context-refresh status` and `doctor` have them.",
        obstacle=(cause, "use another host") if target.python else None,
    )
