"""Installing into Claude Code, through its own plugin commands."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

from context_refresh.disk import places
from context_refresh.parsers.fields import list_at, object_at, text_at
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

    def is_own(entry: object) -> bool:
        if project:
            return Path(text_at(entry, "projectPath")) == project
        return text_at(entry, "scope") == scope

    def folders() -> list[Path]:
        """The host runs a plugin from a marketplace that is a folder, or else from a cache."""
        known = object_at(how.peek(user / "plugins/known_marketplaces.json"), how.PLUGIN)
        if text_at(known, "source", "source") == "directory":
            return [Path(text_at(known, "installLocation") or text_at(known, "source", "path"))]
        return [Path(text_at(entry, "installPath")) for entry in installs() if is_own(entry)]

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
        is_registered=lambda: any(map(is_own, installs())),
        folders=folders,
        scopes_add_up=False,
        status_line=status_line,
    )
