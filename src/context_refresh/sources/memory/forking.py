"""Giving a fork what its parent knew."""

from __future__ import annotations

from context_refresh.sources.memory.nodes import LONG_TERM, RETIRED, WORKING, Notebook

_DECISIONS = 10


def inherit(child: Notebook, parent: Notebook) -> None:
    """Copy the parent's nodes. Long-term memory is shared, so copies from it become working."""
    lasting = parent.of("instruction") + parent.of("decision")[-_DECISIONS:]
    new_ids = {}
    for node in parent.nodes:
        if node.tier not in (LONG_TERM, RETIRED) or node in lasting:
            detail = {key: value for key, value in node.detail.items() if key != "undo"}
            copy = child.add(node.kind, node.content, node.status)
            copy.tier = WORKING if node.tier == LONG_TERM else node.tier
            copy.detail, copy.timestamp, copy.relevance = detail, node.timestamp, node.relevance
            new_ids[node.id] = copy.id
            copy.thread = new_ids.get(node.thread, 0)
    goal = child.goal()
    child.state = {"thread": goal.id if goal else 0}
    mark = parent.state.get("inherited") or parent.state.get("latest")
    if mark:
        child.state["inherited"] = mark
