"""Nodes, and one conversation's nodes as they are worked on."""

from __future__ import annotations

import time
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from context_refresh.sources.memory.terms import terms_of

SHORT_TERM, WORKING, LONG_TERM = TIERS = ("short_term", "working", "long_term")
RETIRED = "retired"  # no longer true, and kept for a while only so that a rewind can restore it

TIER_OF = {
    **dict.fromkeys(("prompt", "action", "merged"), SHORT_TERM),
    **dict.fromkeys(("said", "instruction", "goal", "plan", "task", "subgoal", "file"), WORKING),
    **dict.fromkeys(("failure", "insight", "risk", "summary"), WORKING),
    **dict.fromkeys(("pin", "decision", "thread_summary"), LONG_TERM),
}
RECORDED = ("said", "instruction")  # the second is the first release's, and is no longer made
OPEN = ("pending", "in_progress", "blocked")
TEXT_DETAILS = ("rationale", "impact", "reverses", "then", "question", "refusing")
_UNDO_DEPTH = 6


@dataclass(eq=False, repr=False)
class Node:
    """Its fields are in the order of the table's columns."""

    id: int
    session: str  # empty for a pin, which is the project's
    kind: str
    content: str
    timestamp: str
    tier: str
    thread: int = 0  # the id of its goal
    status: str = ""
    relevance: float = 1.0
    position: int = 0  # the transcript offset that it was learnt at
    detail: dict[str, Any] = field(default_factory=dict)


def _repeats(line: Node, prompt: Node) -> bool:
    return line.position == prompt.position and line.content in prompt.content


def iso_time(seconds: float) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(seconds))


class Notebook:
    """One conversation's nodes, oldest first. It does no I/O: the store loads and saves it."""

    def __init__(self, session: str, nodes: list[Node], next_id: int, now: float) -> None:
        self.session = session
        self.nodes = nodes
        self.next_id = next_id
        self.now = now
        self.timestamp = iso_time(now)  # of the entry being read
        self.position = 0  # how far the transcript has been read
        self.state: dict[str, Any] = {}  # counters and marks, never anyone's words
        self.is_cut = False  # some of the user's words have just been left out for want of room

    def of(self, *kinds: str) -> list[Node]:
        return [node for node in self.nodes if node.kind in kinds and node.tier != RETIRED]

    def in_tier(self, tier: str) -> list[Node]:
        return [node for node in self.nodes if node.tier == tier]

    def record(self) -> list[Node]:
        """Return the user's lines in order. From the first release, its latest prompts count."""
        old = [node for node in self.of("prompt") if "line" not in node.detail]
        lines = [n for n in self.of(*RECORDED) if not any(_repeats(n, prompt) for prompt in old)]
        return sorted(lines + old, key=lambda node: (node.detail.get("line", 0), node.id))

    def goal(self) -> Node | None:
        goals = self.of("goal")
        return goals[-1] if goals else None

    def add(self, kind: str, content: str, status: str = "", **detail: Any) -> Node:
        thread = self.state.get("thread", 0)
        node = Node(
            self.next_id, self.session, kind, content, self.timestamp, TIER_OF[kind], thread
        )
        node.status, node.detail, node.position = status, detail, self.position
        self.next_id += 1
        self.nodes.append(node)
        return node

    def remove(self, nodes: Iterable[Node]) -> None:
        gone = {node.id for node in nodes}
        if gone:
            self.nodes = [node for node in self.nodes if node.id not in gone]

    def change(self, node: Node, status: str, tier: str = "") -> None:
        """Change a node in a way that a rewind can undo."""
        if (status, tier or node.tier) != (node.status, node.tier):
            earlier = node.detail.get("undo", [])[1 - _UNDO_DEPTH :]
            node.detail["undo"] = [*earlier, [self.position, node.status, node.tier]]
            node.status, node.tier = status, tier or node.tier

    def retire(self, nodes: Iterable[Node]) -> None:
        for node in nodes:
            self.change(node, node.status, RETIRED)

    def rewind(self, back_to: int) -> None:
        self.nodes = [node for node in self.nodes if node.position <= back_to]
        for node in self.nodes:
            undo = node.detail.get("undo", [])
            while undo and undo[-1][0] > back_to:
                _, node.status, node.tier = undo.pop()
        goal = self.goal()
        self.state["thread"] = goal.id if goal else 0

    def score(self, nodes: Iterable[Node]) -> None:
        """Set each node's relevance to the current goal."""
        goal = self.goal()
        wanted = terms_of(goal.content) if goal else frozenset()
        for node in nodes:
            terms = terms_of(node.content)
            if node.kind in ("goal", *RECORDED):
                continue
            if shared := len(terms & wanted):
                node.relevance = 1.0 if shared > 1 or len(terms) <= 2 else 0.7
            else:
                node.relevance = 0.4 if node.thread == (goal.id if goal else 0) else 0.1
