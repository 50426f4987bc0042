"""The schemas that guard memory's two ways in, and its Markdown export."""

from __future__ import annotations

from typing import Any

import jsonschema

from context_refresh.sources.memory.brief import line_of
from context_refresh.sources.memory.conversation import MAX_PIN
from context_refresh.sources.memory.nodes import (
    LONG_TERM,
    RETIRED,
    TEXT_DETAILS,
    TIER_OF,
    TIERS,
    Node,
)
from context_refresh.sources.memory.record import LONGEST_LINE
from context_refresh.sources.memory.withheld import FORMAT
from context_refresh.text.strings import one_line

Schema = dict[str, Any]


def _object(optional: bool = False, **fields: Schema) -> Schema:
    required = [] if optional else list(fields)
    return {"type": "object", "properties": fields, "required": required}


def _list(items: Schema, **limits: int) -> Schema:
    return {"type": "array", "items": items, **limits}


def _tuple(*items: Schema) -> Schema:
    return {"type": "array", "prefixItems": items, "items": False, "minItems": len(items)}


_TEXT = {"type": "string", "maxLength": 4000}
_WORDS = {**_TEXT, "pattern": r"\S"}
_COUNT = {"type": "integer", "minimum": 0, "maximum": 2**53}
_TIER = {"enum": [*TIERS, RETIRED]}

REPLY = _object(
    currentGoal=_TEXT,
    subgoals=_list(_WORDS, maxItems=10),
    keyInsights=_list(_WORDS, maxItems=5),
    risks=_list(_WORDS, maxItems=5),
    decisions=_list(_object(id=_COUNT, rationale=_TEXT, impact=_TEXT)),
    summaries=_list(_object(id=_COUNT, content=_WORDS)),
    merges=_list(_object(ids=_list(_COUNT, minItems=2), content=_WORDS)),
)

_NODE = {
    **_object(
        id={**_COUNT, "minimum": 1},
        kind={"enum": list(TIER_OF)},
        content={**_WORDS, "maxLength": 4 * LONGEST_LINE},
        timestamp=_TEXT,
        session=_TEXT,
        thread=_COUNT,
        tier=_TIER,
        status=_TEXT,
        relevance={"type": "number", "minimum": 0, "maximum": 1},
        position=_COUNT,
        detail=_object(
            optional=True,
            originalNodes=_list(_COUNT),
            **dict.fromkeys(("nodeCount", "line", "window", "quoted"), _COUNT),
            undo=_list(_tuple(_COUNT, _TEXT, _TIER)),
            **dict.fromkeys((*TEXT_DETAILS, "action", "call", "number", "file"), _TEXT),
        ),
    ),
    "if": _object(kind={"const": "pin"}),
    "then": _object(
        session={"const": ""}, tier={"const": LONG_TERM}, content={"maxLength": 2 * MAX_PIN}
    ),
    "else": _object(session=_WORDS),
}
_STATE = _object(
    optional=True,
    **dict.fromkeys(("thread", "messages", "said", "windows"), _COUNT),
    asking=_list(_TEXT),
    **dict.fromkeys(("latest", "inherited"), _tuple(_TEXT, _COUNT)),
)
_MARK = _object(
    optional=True,
    format={"type": "integer", "const": FORMAT},
    **dict.fromkeys(("time", "off", "on", "transcript"), _TEXT),
    offset={**_COUNT, "maximum": 10**10},
    forgotten=_list(_TEXT),
    is_all_forgotten={"type": "boolean"},
) | {"required": ["format", "time"]}
EXPORT = _object(
    version=_COUNT,
    nodes=_list(_NODE),
    conversations=_list(_object(session=_WORDS, position=_COUNT, state=_STATE)),
    withheld=_list(_MARK),
) | {"required": ["version", "nodes", "conversations"]}

# JSON Schema takes 1.0 for an integer; an id must be one.
_Validator = jsonschema.validators.extend(  # type: ignore[no-untyped-call]
    jsonschema.Draft202012Validator,
    type_checker=jsonschema.Draft202012Validator.TYPE_CHECKER.redefine(
        "integer", lambda _, value: type(value) is int
    ),
)


def first_fault(document: object, schema: Schema) -> str:
    """Return where and how the document breaks the schema, or "" if it does not."""
    for error in _Validator(schema).iter_errors(document):
        return f"{error.json_path}: {one_line(error.message, 120)}"
    return ""


def markdown(nodes: list[Node]) -> str:
    lines = ["# Memory"]
    for session in sorted(dict.fromkeys(node.session for node in nodes), key=bool):
        lines += ["", f"## Conversation {_literal(session)}" if session else "## Pins", ""]
        for node in nodes:
            if node.session == session and node.tier != RETIRED:
                label = f"**{node.kind.replace('_', ' ')}** " if session else ""
                lines.append(f"- {label}{_literal(line_of(node))} ({node.id})")
    return "\n".join(lines) + "\n"


def _literal(text: str) -> str:
    """Return the text so that a Markdown viewer shows it, and runs or fetches nothing."""
    return "".join(f"\\{c}" if c in "\\`*_[]<>&#~" else c for c in one_line(text, 10_000))
