"""A project's memory as one JSON document, and back."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from context_refresh.sources.memory.nodes import RETIRED, TEXT_DETAILS, Node
from context_refresh.sources.memory.store import Store, storable
from context_refresh.text.masking import mask
from context_refresh.text.strings import count_tokens

VERSION = 1
_FIELDS = ("session", "thread", "tier", "status", "relevance", "position")
_TYPES = {"action": "action", "merged": "merged", "summary": "summary", "thread_summary": "summary"}


def describe(node: Node) -> dict[str, Any]:
    """Return a node as the commands print it."""
    described = {
        "id": node.id,
        "type": _TYPES.get(node.kind, "thought"),
        "kind": node.kind,
        "content": node.content,
        "timestamp": node.timestamp,
        "tier": node.tier,
        "status": node.status,
        "relevance": node.relevance,
        "tokens": count_tokens(node.content),
    }
    shown = ("action", "originalNodes", *TEXT_DETAILS)
    described.update({key: node.detail[key] for key in shown if key in node.detail})
    return {**described, "result": node.status} if node.kind == "action" else described


def threads_of(nodes: list[Node]) -> list[dict[str, Any]]:
    threads = []
    for head in nodes:
        if head.kind not in ("goal", "thread_summary"):
            continue
        thread: dict[str, Any] = {
            "id": head.thread,
            "session": head.session,
            "title": head.content.partition("\n")[0],
            "status": "active" if head.kind == "goal" else head.status,
            "nodes": [node.id for node in nodes if node.thread == head.thread],
        }
        if head.kind == "thread_summary":
            thread["summary"] = {
                "type": "thread_summary",
                "content": head.content,
                "threadId": head.thread,
                "nodeCount": head.detail.get("nodeCount", 0),
                "timestamp": head.timestamp,
            }
        threads.append(thread)
    return threads


def export(store: Store) -> dict[str, Any]:
    nodes = [
        {name: getattr(node, name) for name in ("id", "kind", "content", "timestamp", *_FIELDS)}
        | {"detail": node.detail}
        for node in store.nodes()
    ]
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
    node = Node(fields["id"], "", fields["kind"], clean(fields["content"]), fields["timestamp"])
    for name in _FIELDS:
        value = fields[name]
        setattr(node, name, storable(value) if isinstance(value, str) else value)
    node.detail = {
        key: clean(value) if key in TEXT_DETAILS else value
        for key, value in fields["detail"].items()
    }
    return node
