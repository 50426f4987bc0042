"""What is read out of a notebook: the analysis, the brief, and a subagent's share."""

from __future__ import annotations

from typing import Any

from context_refresh.sources.memory.nodes import OPEN, Node, Notebook, iso_time
from context_refresh.sources.memory.terms import terms_of
from context_refresh.sources.memory.tier import BRIEF_TOKENS
from context_refresh.text.strings import count_tokens, one_line

Section = tuple[str, list[str], int]  # heading, lines, and the tokens it is sure of

_INSTRUCTIONS = "Standing instructions, in the user's words"
_SHARED_KINDS = ("decision", "task", "subgoal", "insight", "risk", "failure", "file")
_MAX_SHARED = 12


def analysis_of(notebook: Notebook) -> dict[str, Any]:
    goal = notebook.goal()
    tasks = notebook.of("task")
    steps = [node for node in notebook.of("subgoal") if node.status == "approved"]

    def contents(nodes: list[Node], *statuses: str) -> list[str]:
        return [node.content for node in nodes if not statuses or node.status in statuses]

    return {
        "currentGoal": goal.content if goal else "",
        "subgoals": list(dict.fromkeys(contents(steps) + contents(tasks, "pending"))),
        "progress": {
            "completed": contents(tasks, "completed"),
            "inProgress": contents(tasks, "in_progress"),
            "blocked": contents(tasks, "blocked") + [line_of(n) for n in notebook.of("failure")],
        },
        "decisions": [
            {
                "decision": node.content,
                "rationale": node.detail.get("rationale", ""),
                "impact": node.detail.get("impact", ""),
            }
            for node in notebook.of("decision")
        ],
        "keyInsights": contents(notebook.of("insight")),
        "risks": contents(notebook.of("risk")),
    }


def line_of(node: Node) -> str:
    """Return a node as one line, with what its kind adds to its content."""
    if node.kind == "failure":
        return f"`{node.content}` failed"
    notes = [node.status.replace("_", " ")] if node.kind in ("task", "action", "file") else []
    for key, label in (("rationale", "why"), ("impact", "impact")):
        notes += [f"{label}: {node.detail[key]}"] if node.detail.get(key) else []
    notes += ["the agent's choice"] if node.detail.get("by") == "agent" else []
    text = node.content.replace("\n", " | ")
    return f"{text} ({'; '.join(notes)})" if any(notes) else text


def brief_of(notebook: Notebook) -> str:
    """Return the analysis and the standing instructions, in BRIEF_TOKENS or fewer."""

    def lines(kind: str, *statuses: str) -> list[str]:
        return [line_of(n) for n in notebook.of(kind) if not statuses or n.status in statuses]

    instructions = lines("instruction")
    decisions = [line for line in lines("decision") if line not in instructions]
    edited = [node.content for node in notebook.of("file") if node.status == "edited"]
    done = [node.content for node in notebook.of("task") if node.status == "completed"]
    earlier = [n.content.partition("\n")[0] for n in notebook.of("thread_summary")[-3:]]
    return _fit(
        [
            ("Goal", lines("goal"), 120),
            (_INSTRUCTIONS, instructions, 560),
            ("Open tasks", lines("task", *OPEN), 170),
            ("Decisions", decisions[-10:], 80),
            ("Approved plan", lines("subgoal", "approved"), 0),
            ("Unresolved", lines("failure"), 0),
            ("Findings", lines("insight"), 0),
            ("Risks", lines("risk"), 0),
            ("Done", done[-5:], 0),
            ("Files edited", [", ".join(edited[-8:])] if edited else [], 0),
            ("Earlier in this conversation", [one_line(text, 160) for text in earlier], 0),
        ]
    )


def _fit(sections: list[Section]) -> str:
    """Give each section its sure share, then what is left in order. Lines stay whole."""
    sections = [section for section in sections if section[1]]
    chosen: list[set[int]] = [set() for _ in sections]
    left = BRIEF_TOKENS - 30  # for the last line
    for is_first_round in (True, False):
        for (heading, lines, sure), taken in zip(sections, chosen):
            room = min(sure, left) if is_first_round else left
            for number in _by_importance(heading, len(lines)):
                cost = count_tokens(f"- {lines[number]}\n" + ("" if taken else f"{heading}:\n"))
                if number not in taken and cost <= room:
                    taken.add(number)
                    room, left = room - cost, left - cost
    written = []
    for (heading, lines, _), taken in zip(sections, chosen):
        written += _section(heading, [lines[number] for number in sorted(taken)])
    missing = sum(len(lines) for _, lines, _ in sections) - sum(map(len, chosen))
    if missing:
        written.append(f"({missing} more did not fit; /context-refresh:recall finds them.)")
    return "\n".join(written)


def _by_importance(heading: str, count: int) -> list[int]:
    """Return line numbers, those to keep first. Ground rules come early, corrections late."""
    numbers = list(range(count))
    if heading == _INSTRUCTIONS:
        return sorted(numbers, key=lambda number: min(number, count - 1 - number))
    return numbers if heading in ("Open tasks", "Approved plan") else numbers[::-1]


def _section(heading: str, lines: list[str]) -> list[str]:
    return [f"{heading}:", *(f"- {line}" for line in lines)] if lines else []


def share_of(notebook: Notebook, task: str, recipient: str) -> dict[str, Any]:
    """Return every constraint, and the nodes that have something in common with the task."""
    wanted = terms_of(task[:20_000])
    goal = notebook.goal()
    known = [n for n in notebook.of(*_SHARED_KINDS) if n.status not in ("proposed", "title")]
    bearing = [node for node in known if terms_of(node.content) & wanted]
    bearing.sort(key=lambda node: (len(terms_of(node.content) & wanted), node.id))
    return {
        "summary": goal.content if goal and terms_of(goal.content) & wanted else "",
        "relevantNodes": sorted(bearing[-_MAX_SHARED:], key=lambda node: node.id),
        "constraints": [node.content for node in notebook.of("instruction")],
        "metadata": {
            "task": task,
            "timestamp": iso_time(notebook.now),
            "source": notebook.session,
            "recipient": recipient,
        },
    }


def share_text(share: dict[str, Any]) -> str:
    bearing = [f"{node.kind}: {line_of(node)}" for node in share["relevantNodes"]]
    return "\n".join(
        _section(_INSTRUCTIONS, share["constraints"])
        + _section("The wider goal", [share["summary"]] if share["summary"] else [])
        + _section("What bears on this task", bearing)
    )
