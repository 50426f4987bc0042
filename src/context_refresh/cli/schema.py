"""The published JSON Schemas. `python -m context_refresh.cli.schema [checks]` prints one."""

from __future__ import annotations

import json
import sys
from typing import Any

from context_refresh.config.keys import LARGEST, Key
from context_refresh.config.load import Loaded
from context_refresh.config.settings import KEYS
from context_refresh.sources.checks import keys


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


def checks_schema() -> dict[str, Any]:
    text = {"type": "string", "minLength": 1, "maxLength": keys.LONGEST_VALUE}
    listed = {"type": "array", "items": text, "minItems": 1, "maxItems": keys.MOST_VALUES}
    properties: dict[str, dict[str, Any]] = {
        **{key: {"description": it, **text} for key, it in keys.TEXT_KEYS.items()},
        **{key: {"description": it, "anyOf": [text, listed]} for key, it in keys.LIST_KEYS.items()},
    }
    properties["rule"]["maxLength"] = keys.LONGEST_RULE
    needs = {key: [owner] for key, owner in keys.GOES_WITH.items()}
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "context-refresh checks in .claude/checks.yml",
        "type": "array",
        "items": {
            "type": "object",
            "properties": properties,
            "additionalProperties": False,
            "required": ["name"],
            "anyOf": [{"required": ["rule"]}, {"required": ["from"]}],
            "oneOf": [{"required": ["require"]}, {"required": ["forbid"]}],
            "dependentRequired": {"require": ["before"], **needs},
        },
    }


if __name__ == "__main__":
    print(json.dumps(checks_schema() if sys.argv[1:] == ["checks"] else config_schema(), indent=2))
