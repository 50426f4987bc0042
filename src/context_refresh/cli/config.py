"""`config`: show the settings, or set one."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

import click
import jsonschema

from context_refresh.cli import common
from context_refresh.cli.saving import save_like_before
from context_refresh.config import keys
from context_refresh.config.load import Loaded, load_settings, parse, shown_path
from context_refresh.config.settings import BY_NAME, KEYS, nearest
from context_refresh.disk import places
from context_refresh.disk.reader import Reader, UnreadableError
from context_refresh.model import Project
from context_refresh.parsers.globs import split_list
from context_refresh.parsers.jsonc_edit import set_value
from context_refresh.reports.wording import table


@click.command(context_settings={"ignore_unknown_options": True})  # a VALUE such as -5
@click.argument("name", metavar="[KEY]", required=False)
@click.argument("value", required=False)
@click.option(
    "--scope",
    type=click.Choice(["user", "project", "local"]),
    default="project",
    show_default=True,
    help="The file to set it in; local is .claude/config.local.json.",
)
@common.project_option
@common.json_option
def config(name: str | None, value: str | None, scope: str, folder: Path, as_json: bool) -> None:
    """Show the settings and where each came from, or set KEY to VALUE.

    A list is written as JSON or with commas: `config include cursor,docs/*.md`.
    """
    project = common.project_at(folder)
    chosen = [_key_named(name)] if name else list(KEYS)
    if value is not None:
        _set(project, scope, chosen[0], _checked(chosen[0], value))
    loaded = load_settings(project, Reader([project.root, project.checkout]))
    common.warn(loaded.problems)
    shown = {key.name: _setting(loaded, key) for key in chosen}
    if as_json:
        common.print_json(shown)
    else:
        rows = [(key, json.dumps(it["value"]), it["source"]) for key, it in shown.items()]
        common.say("\n".join(table(rows)))


def _setting(loaded: Loaded, key: keys.Key) -> dict[str, Any]:
    files = [file for file, _ in loaded.origins.get(key.name, [])]
    source = ", ".join(files if key.kind == "list" else files[-1:]) or "default"
    return {"value": loaded.value_of(key), "source": source}


def _key_named(name: str) -> keys.Key:
    wanted = keys.plain(name).removeprefix("context.")
    if key := BY_NAME.get(wanted) or BY_NAME.get(f"periodicrefresh.{wanted}"):
        return key
    meant = nearest(wanted, cutoff=0.6)
    hint = f"did you mean {meant.name}?" if meant else "`context-refresh config` lists them."
    raise click.UsageError(f"{name} is not a setting; {hint}")


def _checked(key: keys.Key, written: str) -> object:
    """Return the value in its published form, or refuse it."""
    try:
        value = written if key.kind == "text" else json.loads(written)
    except ValueError:
        is_list = key.kind == "list" or (key.kind == "core" and "," in written)
        value = split_list(written) if is_list else written
    try:
        value = key.read(value)
        schema = json.loads(Path(places.plugin_root(), "schema/config.schema.json").read_bytes())
        document: object = value
        for name in reversed(["context", *key.name.split(".")]):
            document = {name: document}
        jsonschema.validate(document, schema)
    except (ValueError, jsonschema.ValidationError):
        raise click.UsageError(f"{key.name} must be {key.expects}, not {written!r}.") from None
    return value


def _set(project: Project, scope: str, key: keys.Key, value: object) -> None:
    if key.field == "allow_outside" and scope != "user":
        raise click.UsageError("allowOutside counts only in the user's file; add --scope user.")
    name = "config.local.json" if scope == "local" else "config.json"
    is_users = scope == "user"
    path = f"{project.user_folder if is_users else common.claude_folder(project)}/{name}"
    shown = shown_path(path, project)
    reader = Reader([project.root, project.checkout])
    try:
        text = reader.text(path, is_users, ending=".json") if reader.exists(path) else ""
        if reader.not_unicode:
            raise ValueError("it is not Unicode text; save it as UTF-8")
        edited = set_value(text, _as_spelled(parse(text), ["context", *key.name.split(".")]), value)
    except (UnreadableError, ValueError) as error:
        raise click.ClickException(f"{shown} was left as it is: {error}") from None
    save_like_before(Path(path), edited)


def _as_spelled(document: object, names: list[str]) -> list[str]:
    """Reuse the file's own spelling of each key, so that an edit never adds a rival."""
    if not names:
        return []
    if not isinstance(document, dict):
        return names
    for count in range(len(names), 0, -1):  # "periodicRefresh.interval" may be one key
        for written in reversed(list(document)):
            if keys.plain(written) == keys.plain(".".join(names[:count])):
                return [written, *_as_spelled(document[written], names[count:])]
    return names
