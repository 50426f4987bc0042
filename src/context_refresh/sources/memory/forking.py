"""Giving a fork what its parent knew."""

from context_refresh.model import Entry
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
    child.state = {key: parent.state[key] for key in ("said", "windows") if key in parent.state}
    child.state["thread"] = goal.id if goal else 0
    if mark := parent.state.get("inherited") or parent.state.get("latest"):
        child.state["inherited"] = mark


def is_inherited(notebook: Notebook, entry: Entry) -> bool:
    """Tell whether a fork's parent has read this entry, and keep the mark that tells it.

    Offsets differ between the two transcripts, so the mark is the latest time read and how many
    entries had that time.
    """
    state, time = notebook.state, entry.time[:40]
    latest, count = state.get("latest", ("", 0))
    if time >= latest:
        state["latest"] = latest, count = [time, count + 1 if time == latest else 1]
    if "inherited" not in state:
        return False
    if [latest, count] > state["inherited"]:
        del state["inherited"]
        return False
    for node in notebook.nodes:  # so that a rewind into the parent's history works
        if not node.position and node.timestamp == time:
            node.position = entry.end
    return True
