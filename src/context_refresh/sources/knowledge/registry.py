"""What a `registry.yaml` says about packs and agents."""

from __future__ import annotations

from typing import Any

from context_refresh.disk.reader import MAX_FILES
from context_refresh.sources.knowledge import values
from context_refresh.text.strings import one_line


def digest_registry(document: dict[str, Any]) -> dict[str, Any]:
    index = values.mapping(document.get("quick_index"))
    graph = document.get("context_graph")
    agents = {
        str(name): {"file": "", "requires": values.texts(values.mapping(entry).get("requires"))}
        for name, entry in (graph.items() if isinstance(graph, dict) else ())
    }
    for entry in _entries(index.get("agents")):
        name = values.text(entry.get("id"))
        if name:
            agent = agents.setdefault(name, {"requires": []})
            agent["file"] = values.relative_path(entry.get("file"))
    packs = [_pack(entry) for entry in _entries(index.get("knowledge_packs"))]
    return {"agents": agents, "packs": [pack for pack in packs if pack["path"]]}


def _pack(entry: dict[str, Any]) -> dict[str, object]:
    name = one_line(values.text(entry.get("id")), 80)
    return {
        "id": name,
        "path": values.relative_path(entry.get("path")) or (name and f"knowledge/{name}"),
        "always": values.flag(entry.get("always_load")),
        "condition": values.text(entry.get("conditional")),
        "priority": values.number(entry.get("priority")),
        "files": values.texts(entry.get("files")),
        "summary": one_line(values.text(entry.get("summary"))),
        "generated": bool(values.flag(entry.get("generated"))),
    }


def _entries(value: object) -> list[dict[str, Any]]:
    return [values.mapping(entry) for entry in values.entries(value)[:MAX_FILES]]
