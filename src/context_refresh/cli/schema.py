"""The config's JSON Schema. `python -m context_refresh.cli.schema` prints the published file."""

from __future__ import annotations

import json
from typing import Any

from context_refresh.config.keys import LARGEST, Key
from context_refresh.config.load import Loaded
from context_refresh.config.settings import KEYS


def schema_of(key: Key) -> dict[str, Any]:
    strings = {"type": "array", "items": {"type": "string"}}
    number = {"type": "number", "minimum": key.least, "maximum": LARGEST}
    shapes: dict[str, dict[str, Any]] = {
        "boolean": {"type": "boolean"},
        "integer": {**number, "type": "integer"},
        "number": number,
        "share": {**number, "maximum": 1},
        "minutes": {"anyOf": [{"const": "auto"}, number]},
        "choice": {"enum": list(key.choices)},
        "text": {"type": "string"},
        "list": strings,
        "core": {"anyOf": [{"type": "boolean"}, strings]},
    }
    if key.follows:
        return {"description": f"{key.meaning} (default: {key.follows})", **shapes[key.kind]}
    return {"description": key.meaning, **shapes[key.kind], "default": Loaded().value_of(key)}


def config_schema() -> dict[str, Any]:
    """Other tools keep keys in the same file, so unknown ones are allowed."""
    context: dict[str, Any] = {"type": "object", "properties": {}}
    for key in KEYS:
        *groups, name = key.name.split(".")
        holder = context
        for group in groups:
            holder = holder["properties"].setdefault(group, {"type": "object", "properties": {}})
        holder["properties"][name] = schema_of(key)
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "context-refresh settings in .claude/config.json",
        "type": "object",
        "properties": {"context": context},
    }


if __name__ == "__main__":
    print(json.dumps(config_schema(), indent=2))
