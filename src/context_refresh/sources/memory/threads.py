"""Threads: one a task. A thread is its goal while it is active, and its summary afterwards."""

from context_refresh.sources.memory.nodes import SHORT_TERM, Node, Notebook
from context_refresh.sources.memory.terms import terms_of
from context_refresh.text.intents import Intent
from context_refresh.text.strings import counted, one_line

_GOAL_LENGTH = 320


def follow_goal(notebook: Notebook, prompt: str, intent: Intent) -> None:
    """Start a thread at the first prompt that has a subject, and where the user says so."""
    if len(terms_of(prompt)) >= 2 and (intent is Intent.NEW_TASK or notebook.goal() is None):
        start_thread(notebook, prompt)


def start_thread(notebook: Notebook, text: str) -> None:
    complete_thread(notebook)
    goal = notebook.add("goal", one_line(text, _GOAL_LENGTH))
    goal.thread = notebook.state["thread"] = goal.id
    notebook.score(notebook.in_tier(SHORT_TERM) + notebook.of("task"))


def complete_thread(notebook: Notebook) -> None:
    """Put the active thread's summary into long-term memory, in place of its working nodes."""
    goal = notebook.goal()
    if goal is None:
        return
    done = [task for task in notebook.of("task") if task.status == "completed"]
    files = notebook.of("file")
    facts = (
        ("Done", [task.content for task in done[-5:]]),
        ("Found", [node.content for node in notebook.of("insight")[-2:]]),
        ("Edited", [file.content for file in files if file.status == "edited"][-6:]),
    )
    lines = [goal.content, *(f"{label}: {'; '.join(texts)}" for label, texts in facts if texts)]
    replaced = [goal, *done, *files, *notebook.of("subgoal", "failure", "insight", "risk")]
    replaced += notebook.of("summary", "plan")
    recent = [node for node in notebook.in_tier(SHORT_TERM) if node.thread == goal.id]
    add_summary(notebook, "thread_summary", "\n".join(lines), replaced).status = "completed"
    notebook.nodes[-1].detail["nodeCount"] += len(recent)
    notebook.retire(replaced)
    notebook.state["thread"] = 0


def add_summary(notebook: Notebook, kind: str, content: str, replaced: list[Node]) -> Node:
    count = sum(node.detail.get("nodeCount", 1) for node in replaced)
    named = [node.id for node in replaced]
    return notebook.add(kind, content, originalNodes=named, nodeCount=count)


def summarise(notebook: Notebook, nodes: list[Node]) -> None:
    """Fold nodes into the running summary, which keeps the prompts nearest to the goal."""
    if not nodes:
        return
    replaced = [*notebook.of("summary"), *nodes]
    asked = [line for node in notebook.of("summary") for line in node.content.split("\n")[1:]]
    prompts = sorted((node for node in nodes if node.kind == "prompt"), key=lambda n: n.relevance)
    asked += [one_line(node.content, 120) for node in prompts[-2:]]
    summary = add_summary(notebook, "summary", "", replaced)
    heading = f"{counted(summary.detail['nodeCount'], 'earlier step')} of this task."
    summary.content = "\n".join([heading, *list(dict.fromkeys(asked))[-4:]])
    # As old as its newest part: a rewind keeps it exactly when it would have kept them all.
    summary.position = max(node.position for node in replaced)
    notebook.remove(replaced)
