"""Installing into Gemini CLI: an extension for the user, or hooks in a project's settings."""

from __future__ import annotations

import json
from pathlib import Path

from context_refresh import __version__
from context_refresh.disk import places
from context_refresh.hosts import gemini
from context_refresh.parsers.fields import list_at, object_at
from context_refresh.setups import plan as how


def setup(target: how.Target) -> how.Setup:
    def entry(kind: str) -> object:
        if target.python:
            command = target.direct(gemini.NAME, kind).powershell()
        else:
            command = how.hook_command(target.plugin_word, gemini.NAME, kind)
        hook = {"name": how.PLUGIN, "type": "command", "command": command, "timeout": 10_000}
        return {"hooks": [hook]}

    hooks = {event: entry(kind) for event, kind in gemini.KINDS.items()}
    home = Path(gemini.folder())

    def fault() -> tuple[str, str] | None:
        for folder in filter(None, [home, target.project and target.project / ".gemini"]):
            config = object_at(how.peek(folder / "settings.json"), "hooksConfig")
            if config.get("enabled") is False or how.PLUGIN in list_at(config, "disabled"):
                return "hooksConfig keeps the plugin from running", "remove that setting"
        return None

    if target.project:  # its extensions are installed for the user
        file = target.project / ".gemini/settings.json"
        advice = "Gemini CLI runs a project's hooks only in a folder that you have trusted."
        return how.Setup(
            "Gemini CLI", file, gemini.NAME, edits=how.hook_edits(hooks), advice=advice, fault=fault
        )

    # An extension needs a root of its own: Gemini warns of every foreign event in hooks.json.
    root = target.plugin.with_name(gemini.NAME)
    files = {
        root / "gemini-extension.json": json.dumps({"name": how.PLUGIN, "version": __version__}),
        root / "hooks/hooks.json": json.dumps({"hooks": {e: [h] for e, h in hooks.items()}}),
    }
    for skill in sorted(Path(places.plugin_root(), "skills").glob("*/SKILL.md")):
        name, about = skill.parent.name, how.peek_text(skill).partition("\ndescription: ")[2]
        fields = {
            "description": about.partition("\n")[0],
            "prompt": f"/{how.PLUGIN}:{name} {{{{args}}}}",  # the hook answers it
        }
        lines = (f"{key} = {json.dumps(value)}\n" for key, value in fields.items())
        files[root / f"commands/{how.PLUGIN}/{name}.toml"] = "".join(lines)

    installed = home / "extensions" / how.PLUGIN
    add, remove = [("extensions", "install", str(root))], [("extensions", "uninstall", how.PLUGIN)]
    is_current = all(how.peek_text(installed / f.relative_to(root)) == files[f] for f in files)
    return how.Setup(
        title="Gemini CLI",
        program=gemini.NAME,
        settings=home / "settings.json",
        files=files,
        add=[] if is_current else [*remove, *add] if installed.exists() else add,
        remove=remove,
        asks=True,
        is_registered=(installed / "gemini-extension.json").is_file,
        fault=fault,
    )
