"""The brief and a subagent's share: what the tool calls show of the work."""

from context_refresh.sources.memory.nodes import OPEN, Node, Notebook
from context_refresh.sources.memory.terms import terms_of
from context_refresh.text.strings import count_tokens

_SHARED_KINDS = ("decision", "task", "insight", "risk", "failure", "file")
_MAX_SHARED = 12
_TASK_TOKENS, _FILE_TOKENS, _SHARE_TOKENS = 350, 120, 120


def line_of(node: Node) -> str:
    """Return a node as one line, with what its kind adds to its content."""
    text = occasion_of(node) + node.content.replace("\n", " | ")
    if node.kind == "failure":
        return f"`{text}` failed"
    if node.kind == "thread_summary":
        text = f"a task that is over, which began: {text}"
    if node.kind in ("decision", "insight", "risk"):
        is_users = node.detail.get("by") == "user"
        text = f'{"the user" if is_users else "the main agent"} said "{text}"'
    notes = [node.status.replace("_", " ")] if node.kind in ("task", "action", "file") else []
    for key, label in (("rationale", "why"), ("impact", "impact"), ("then", "and next")):
        notes += [f"{label}: {node.detail[key]}"] if node.detail.get(key) else []
    return f"{text} ({'; '.join(notes)})" if any(notes) else text


def occasion_of(line: Node) -> str:
    """Return what an answer or a refusal was a reply to."""
    if question := line.detail.get("question"):
        return f'(the agent asked "{question}") '
    return f"(refusing {line.detail['refusing']}) " if line.detail.get("refusing") else ""


def brief_of(notebook: Notebook) -> str:
    tasks = [line_of(node) for node in notebook.of("task") if node.status in OPEN]
    edited = [node.content for node in notebook.of("file") if node.status == "edited"]
    written = _section("Open on the task list", tasks, _TASK_TOKENS)
    written += _section("Among the files edited", edited[::-1], _FILE_TOKENS)
    for plan in notebook.of("plan"):
        if plan.status == "approved":
            place = f" in {plan.detail['file']}" if plan.detail.get("file") else ""
            written += [f"The latest plan that the user approved{place}; it may be done by now:"]
            written += (f"  {line}" for line in plan.content.split("\n") if line.strip())
    return "\n".join(written)


def _section(heading: str, lines: list[str], tokens: int) -> list[str]:
    written = [f"{heading}:"] if lines else []
    for number, line in enumerate(lines):
        tokens -= count_tokens(f"- {line}\n")
        if tokens < 0:
            return [*written, f"- and {len(lines) - number} more"]
        written.append(f"- {line}")
    return written


def bearing_on(notebook: Notebook, task: str) -> list[Node]:
    wanted = terms_of(task[:20_000])
    bearing = [node for node in notebook.of(*_SHARED_KINDS) if terms_of(node.content) & wanted]
    bearing.sort(key=lambda node: (len(terms_of(node.content) & wanted), node.id))
    return sorted(bearing[-_MAX_SHARED:], key=lambda node: node.id)


def share_text(notebook: Notebook, task: str) -> str:
    """The user's decisions are in the record, where what corrects them comes too."""
    lines = [
        f"{node.kind}: {line_of(node)}"
        for node in bearing_on(notebook, task)
        if node.status in (*OPEN, "edited") or node.detail.get("by") == "agent"
    ]
    return "\n".join(_section("From the main agent's work", lines, _SHARE_TOKENS))
