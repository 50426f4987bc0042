"""What the `memory` commands print as JSON."""

from typing import Any

from context_refresh.sources.memory.brief import bearing_on, line_of
from context_refresh.sources.memory.nodes import TEXT_DETAILS, Node, Notebook, iso_time
from context_refresh.sources.memory.terms import terms_of
from context_refresh.text.strings import count_tokens

_TYPES = {"action": "action", "merged": "merged", "summary": "summary", "thread_summary": "summary"}


def analysis_of(notebook: Notebook) -> dict[str, Any]:
    def contents(kind: str, status: str = "") -> list[str]:
        return [node.content for node in notebook.of(kind) if status in ("", node.status)]

    steps = contents("subgoal", "approved") + contents("task", "pending")
    return {
        "currentGoal": "".join(contents("goal")[-1:]),
        "subgoals": list(dict.fromkeys(steps)),
        "progress": {
            "completed": contents("task", "completed"),
            "inProgress": contents("task", "in_progress"),
            "blocked": contents("task", "blocked") + [line_of(n) for n in notebook.of("failure")],
        },
        "decisions": [
            {
                "decision": node.content,
                "rationale": node.detail.get("rationale", ""),
                "impact": node.detail.get("impact", ""),
            }
            for node in notebook.of("decision")
        ],
        "keyInsights": contents("insight"),
        "risks": contents("risk"),
    }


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


def share_of(notebook: Notebook, task: str, recipient: str) -> dict[str, Any]:
    goal = notebook.goal()
    return {
        "summary": goal.content if goal and terms_of(goal.content) & terms_of(task) else "",
        "relevantNodes": [describe(node) for node in bearing_on(notebook, task)],
        "constraints": [line.content for line in notebook.record()],
        "metadata": {
            "task": task,
            "timestamp": iso_time(notebook.now),
            "source": notebook.session,
            "recipient": recipient,
        },
    }
