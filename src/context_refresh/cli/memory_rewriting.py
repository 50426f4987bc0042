"""What a model is asked to improve, and how its checked reply is applied."""

from __future__ import annotations

from typing import Any

from context_refresh.cli.memory_json import analysis_of
from context_refresh.sources.memory.brief import line_of
from context_refresh.sources.memory.nodes import RETIRED, SHORT_TERM, Notebook
from context_refresh.sources.memory.optimiser import merge
from context_refresh.sources.memory.threads import start_thread
from context_refresh.text.masking import mask
from context_refresh.text.strings import one_line

_SUMMARIES = ("summary", "thread_summary")
_LENGTH = 400


def material(notebook: Notebook) -> dict[str, Any]:
    """Return what the model is shown. Pins are not among it."""
    nodes = [node for node in notebook.nodes if node.tier != RETIRED]
    return {
        "analysis": analysis_of(notebook),
        "nodes": [{"id": node.id, "kind": node.kind, "content": line_of(node)} for node in nodes],
    }


def fault_in(reply: dict[str, Any], notebook: Notebook) -> str:
    """Return why a reply of the right shape can't be applied, or "" if it can."""
    allowed = (
        ("summaries", [entry["id"] for entry in reply["summaries"]], notebook.of(*_SUMMARIES)),
        ("merges", [id for m in reply["merges"] for id in m["ids"]], notebook.in_tier(SHORT_TERM)),
        ("decisions", [entry["id"] for entry in reply["decisions"]], notebook.of("decision")),
    )
    for field, ids, nodes in allowed:
        free = {node.id for node in nodes}
        for id in ids:
            if id not in free:
                return f"{field} names node {id}, which it may not change, or names it twice"
            free.remove(id)
    return ""


def apply(reply: dict[str, Any], notebook: Notebook) -> None:
    """Apply a reply. Tasks and the record stay as the transcript showed them."""
    nodes = {node.id: node for node in notebook.nodes}
    for entry in reply["summaries"]:
        node = nodes[entry["id"]]
        heading = node.content.partition("\n")[0]
        node.content = f"{heading}\n{_clean(entry['content'])}"
    for entry in reply["merges"]:
        merge(notebook, [nodes[id] for id in sorted(entry["ids"])], _clean(entry["content"]))
    for entry in reply["decisions"]:
        reasons = {key: _clean(entry[key]) for key in ("rationale", "impact") if entry[key].strip()}
        nodes[entry["id"]].detail.update(reasons)
    if text := _clean(reply["currentGoal"]):
        if goal := notebook.goal():
            goal.content = text
        else:
            start_thread(notebook, text)
    for field, kind in (("subgoals", "subgoal"), ("keyInsights", "insight"), ("risks", "risk")):
        if reply[field]:
            notebook.retire(notebook.of(kind))
        for text in reply[field]:
            notebook.add(kind, _clean(text), "approved" if kind == "subgoal" else "")


def _clean(text: str) -> str:
    return one_line(mask(text), _LENGTH)
