"""A project's memory as one JSON document, and back."""

from collections.abc import Callable
from typing import Any

from context_refresh.sources.memory.nodes import RETIRED, TEXT_DETAILS, Node
from context_refresh.sources.memory.store import Store, storable
from context_refresh.text.masking import mask

VERSION = 1


def export(store: Store) -> dict[str, Any]:
    nodes = [vars(node) for node in store.nodes()]
    conversations = [{**found, "state": _portable(found)} for found in store.conversations()]
    return {"version": VERSION, "nodes": nodes, "conversations": conversations}


def _portable(conversation: dict[str, Any]) -> dict[str, Any]:
    """A transcript's place is this machine's, and an import must not name a file to be read."""
    return {key: value for key, value in conversation["state"].items() if key != "transcript"}


def restore(store: Store, document: dict[str, Any], clean: Callable[[str], str] = mask) -> int:
    """Add a checked export's nodes that are not here yet, and return how many that was.

    They keep their ids unless one is taken. A conversation that still has nodes from the time of
    the export stays as it is; one that was erased, and has gone on since, gets them back.
    """
    present = store.nodes()
    read = {storable(found["session"]): found["position"] for found in document["conversations"]}
    going_on = {node.session for node in present if node.session}
    live = {
        n.session for n in present if n.session and n.position <= read.get(n.session, n.position)
    }
    has_goal = {node.session for node in present if node.kind == "goal"}
    pinned = {node.content for node in present if node.kind == "pin"}
    nodes = []
    for node in (_node_from(fields, clean) for fields in document["nodes"]):
        if node.session not in live and not (node.kind == "pin" and node.content in pinned):
            pinned |= {node.content} if node.kind == "pin" else set()
            nodes.append(node)
    shift = store.next_id() if {n.id for n in present} & {n.id for n in nodes} else 0
    for node in nodes:
        if node.kind == "goal" and node.session in has_goal:
            node.tier = RETIRED
        node.id += shift
        node.thread += shift if node.thread else 0
        if "originalNodes" in node.detail:
            node.detail["originalNodes"] = [id + shift for id in node.detail["originalNodes"]]
    store.put(nodes)
    store.reserve_ids_below(max((node.id for node in nodes), default=0) + 1)
    for conversation in document["conversations"]:
        session, state = storable(conversation["session"]), _portable(conversation)
        if session not in going_on:
            state.update({"thread": state["thread"] + shift} if state.get("thread") else {})
            position = max(conversation["position"], store.position(session))
            # Its retention period starts again, or an old backup would be swept at once.
            store.put_conversation(session, position, store.now, state)
    return len(nodes)


def _node_from(fields: dict[str, Any], clean: Callable[[str], str]) -> Node:
    node = Node(**{name: fields[name] for name in Node.__annotations__})
    node.session, node.status = storable(node.session), storable(node.status)
    node.content = clean(node.content)
    node.detail = {k: clean(v) if k in TEXT_DETAILS else v for k, v in node.detail.items()}
    return node
