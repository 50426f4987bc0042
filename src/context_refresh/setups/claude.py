"""Installing into Claude Code, through its own plugin commands."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

from context_refresh.disk import places
from context_refresh.parsers.fields import list_at, text_at, value_at
from context_refresh.setups import plan as how


def setup(target: how.Target) -> how.Setup:
    user, project = Path(places.user_folder()), target.project
    # The marketplace is a folder of this machine, so it stays out of the project's shared file.
    scope = "local" if project else "user"
    files = [user / "settings.json"]  # the one that wins comes first
    if project:
        files[:0] = [project / ".claude/settings.local.json", project / ".claude/settings.json"]

    def installs() -> list[object]:
        return list_at(how.peek(user / "plugins/installed_plugins.json"), "plugins", how.PLUGIN_ID)

    def is_registered() -> bool:
        if project:
            return any(Path(text_at(entry, "projectPath")) == project for entry in installs())
        return any(text_at(entry, "scope") == scope for entry in installs())

    def fault() -> tuple[str, str] | None:
        settings = how.peek(files[0])
        if value_at(settings, "enabledPlugins", how.PLUGIN_ID) is False:
            return "the plugin is disabled", f"claude plugin enable {how.PLUGIN_ID}"
        if value_at(settings, "disableAllHooks") is True:
            return "disableAllHooks keeps the plugin from running", "remove that setting"
        return None

    def status_line(read: Callable[[Path], object]) -> list[how.Edit]:
        commands = (text_at(read(file), "statusLine", "command") for file in files)
        theirs = next(filter(None, commands), "")
        command = theirs if how.has_our_status_line(theirs) else how.status_command(target, theirs)
        return [
            how.Edit(("statusLine", "type"), "command"),
            how.Edit(("statusLine", "command"), command),
        ]

    # With a scope, the host only drops the declaration, and goes on listing the marketplace.
    forget_in = ("--scope", scope) if project or len(installs()) > 1 else ()
    return how.Setup(
        title="Claude Code",
        program="claude",
        settings=files[0],
        edits=how.marketplace_edits(target.plugin),
        add=[
            ("plugin", "marketplace", "add", str(target.plugin), "--scope", scope),
            ("plugin", "install", how.PLUGIN_ID, "--scope", scope),
        ],
        remove=[
            ("plugin", "uninstall", how.PLUGIN_ID, "--scope", scope),
            ("plugin", "marketplace", "remove", how.PLUGIN, *forget_in),
        ],
        is_registered=is_registered,
        fault=fault,
        scopes_add_up=False,
        status_line=status_line,
    )
