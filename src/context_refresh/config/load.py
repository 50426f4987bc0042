"""Reading the config files and merging them into settings."""

from __future__ import annotations

from typing import Any

from context_refresh.config.keys import Key, plain
from context_refresh.config.settings import (
    BY_NAME,
    GROUPS,
    PRESET_FIELDS,
    PRESETS,
    SWITCHES,
    Settings,
    nearest,
)
from context_refresh.disk import pathnames
from context_refresh.disk.pathnames import from_home
from context_refresh.disk.reader import Reader, UnreadableError
from context_refresh.model import Problem, Project
from context_refresh.parsers.fields import json_bytes, read_json
from context_refresh.text.strings import encode, one_line

_ONLY_THE_USER_TURNS_ON = ("enabled", "memory_enabled")
_ADDED_UP = ("include", "exclude", "knowledge")
_MOST_PROBLEMS = 20


class Loaded:
    """Settings, and where each came from."""

    def __init__(self) -> None:
        self.values: dict[str, Any] = {}  # by Key.field
        self.origins: dict[str, list[tuple[str, object]]] = {}  # by Key.name: file and value
        self.problems: list[Problem] = []
        self.settings = Settings()
        self.off_by_user: set[str] = set()  # fields that no repository can turn on again
        self.is_partial = False  # a whole file could not be used

    def settings_with(self, **values: object) -> Settings:
        """Return the settings as they would be if a config file also set these fields."""
        return _complete({**self.values, **values})

    def value_of(self, key: Key) -> object:
        if key.name.startswith("triggers."):
            return self.values.get(key.field, True)
        return getattr(_complete(self.values), key.field)


def config_files(project: Project) -> list[str]:
    """Return the config files in the order in which they merge; the first is the user's."""
    names = ("config.json", "config.local.json")
    in_project = [f"{home}/.claude/{name}" for home in project.homes for name in names]
    return [f"{project.user_folder}/config.json", *in_project]


def shown_path(path: str, project: Project) -> str:
    for folder in (project.root, project.checkout):
        relative = pathnames.within(path, folder)
        if relative and folder != pathnames.home():
            return relative
    relative = pathnames.within(path, pathnames.home())
    return f"~/{relative}" if relative else path


def load_settings(project: Project, reader: Reader) -> Loaded:
    """Read the settings, and let the reader into the folders that the user allows."""
    loaded = Loaded()
    for position, path in enumerate(config_files(project)):
        if reader.exists(path):
            _File(loaded, shown_path(path, project), is_users=position == 0).merge(path, reader)
        if position == 0:
            users = _complete(loaded.values)
            for field in (*_ADDED_UP, "budget", "native", "triggers_off"):
                loaded.values[f"user_{field}"] = getattr(users, field)
            for folder in loaded.values.get("allow_outside", ()):
                reader.folders.append(pathnames.resolve(from_home(folder, pathnames.home())))
    loaded.settings = _complete(loaded.values)
    return loaded


def parse(text: str) -> object:
    """Parse a config file's text; ValueError names the line and the cause."""
    if text.isspace() or not text:
        return {}
    try:
        return read_json(encode(text))
    except ValueError:
        from context_refresh.parsers import jsonc

        return jsonc.loads(text)


def _complete(values: dict[str, Any]) -> Settings:
    """Fill in the defaults that follow from other settings."""
    interval = values.get("interval", Settings.interval)
    preset = PRESETS[values.get("memory_preset", Settings.memory_preset)]
    fields = {
        "tool_calls": 5 * interval,
        "tokens": 3000 * interval,
        **dict(zip(PRESET_FIELDS, preset)),
        **{field: value for field, value in values.items() if not field.startswith("trigger_")},
        "cooldown": min(values.get("cooldown", Settings.cooldown), interval),
        "triggers_off": [name for name in SWITCHES if not values.get(f"trigger_{name}", True)],
    }
    return Settings(**fields)


def _shown(value: object) -> str:
    if isinstance(value, (dict, list, tuple)) and value:
        return "an object" if isinstance(value, dict) else "a list"
    return one_line(json_bytes(value).decode(), 40)


class _File:
    def __init__(self, loaded: Loaded, name: str, is_users: bool) -> None:
        self.loaded = loaded
        self.name = name
        self.is_users = is_users
        self.problems = 0

    def merge(self, path: str, reader: Reader) -> None:
        try:
            document = parse(reader.text(path, self.is_users, ending=".json"))
        except UnreadableError as error:
            self.loaded.is_partial = True
            fix = error.fix.replace(" or add it to exclude", "")
            return self._warn(f"{error.cause}, so its settings are not used", fix)
        except ValueError as error:
            self.loaded.is_partial = True
            return self._warn(f"not valid JSON ({error}), so its settings are not used", "mend it")
        if not isinstance(document, dict):
            return self._warn("not a JSON object", 'write it as {"context": {...}}')
        for name, value in document.items():
            if plain(name) == "context":
                self._merge_group("", value)
            elif plain(name) == "periodicrefresh":
                self._warn(f"{name} has no effect at the top level", 'move it inside "context"')
            elif isinstance(value, dict) and "periodicrefresh" in map(plain, value):
                self._suggest(name, "context")
        return None

    def _merge_group(self, prefix: str, group: object) -> None:
        if not isinstance(group, dict):
            if group is not None:
                where = f"context.{prefix}".rstrip(".")
                example = '{"enabled": false}' if prefix != "triggers." else '{"change": false}'
                message = f"{where} is {_shown(group)}, not an object, so it is not used"
                self._warn(message, f"write it as an object, such as {example}")
            return
        for written, value in group.items():
            name = prefix + written
            if plain(name) in BY_NAME:
                self._merge_value(BY_NAME[plain(name)], value)
            elif plain(name) in GROUPS:
                self._merge_group(f"{name}.", value)
            elif self.problems < _MOST_PROBLEMS:
                self._look_for_slip(name, value)

    def _look_for_slip(self, name: str, value: object) -> None:
        """Other tools' keys are none of our business; only a near miss of ours is reported."""
        meant = nearest(name, cutoff=0.7 if "." in name else 0.8)
        if meant:
            self._suggest(f"context.{name}", f"context.{meant.name}")
        elif isinstance(value, dict) and "." not in name:
            from difflib import get_close_matches

            groups = ("periodicRefresh", "triggers", "memory")
            for group in get_close_matches(name[:80], groups, n=1, cutoff=0.65):
                self._suggest(f"context.{name}", f"context.{group}")
        elif plain(name).startswith("triggers."):
            fix = f"use periodicRefresh for the clocks, or one of {', '.join(SWITCHES)}"
            self._warn(f"context.{one_line(name, 60)} is not a switch", fix)

    def _merge_value(self, key: Key, written: object) -> None:
        values = self.loaded.values
        try:
            value = key.read(written)
        except ValueError:
            used = _shown(self.loaded.value_of(key))
            message = f"context.{key.name} is {_shown(written)}, not {key.expects}"
            return self._warn(f"{message}, so {used} is used", f"set it to {key.expects}")
        if not self.is_users and key.field == "allow_outside":
            message = "context.allowOutside counts only in the user's own file"
            return self._warn(message, "move it to ~/.claude/config.json")
        origins = self.loaded.origins.setdefault(key.name, [])
        if key.field in _ONLY_THE_USER_TURNS_ON:
            if self.is_users and not value:
                self.loaded.off_by_user.add(key.field)
            elif self.is_users:
                self.loaded.off_by_user.discard(key.field)
            elif key.field in self.loaded.off_by_user:
                return None
        origins.append((self.name, value))
        if key.field in _ADDED_UP and isinstance(value, list):
            value = list(dict.fromkeys([*values.get(key.field, ()), *value]))
        values[key.field] = value
        return None

    def _suggest(self, written: str, meant: str) -> None:
        message = f"{one_line(written, 60)} is not a setting; did you mean {meant}?"
        self._warn(message, f"rename it to {meant}")

    def _warn(self, message: str, fix: str) -> None:
        self.problems += 1
        if self.problems <= _MOST_PROBLEMS:
            self.loaded.problems.append(Problem(self.name, message, fix))
