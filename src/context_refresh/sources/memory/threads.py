"""Threads: one a task. A thread is its goal while it is active, and its summary afterwards."""

from __future__ import annotations

from context_refresh.sources.memory.grammar import verb_of
from context_refresh.sources.memory.nodes import OPEN, SHORT_TERM, Node, Notebook
from context_refresh.sources.memory.speech import Sentence
from context_refresh.sources.memory.terms import has, phrases, terms_of
from context_refresh.text.strings import count_tokens, counted, one_line

_MOVES_ON = phrases("""new task, next task, different task, another task, moving on, move on to
    new topic, different topic, switching gears, switch gears, switching tasks, something else
    something different, separate task, next up, now lets, lets now, on to the next
    next feature""")
_NAMES_GOAL = phrases("""the goal is, our goal is, my goal is, the task is, your task is, new goal
    the objective is, the aim is, goal for today, todays goal""")
_WANTS = phrases("""i need, we need, i want, we want, need to, im adding, were adding, were moving
    im building, were building, im working on, were working on, id like, we are, trying to""")
_CUE_TERMS = terms_of(" ".join(_MOVES_ON) + " continue proceed hello hi hey carry ahead keep")
_GOAL_LENGTH = 320


def follow_goal(notebook: Notebook, request: list[Sentence]) -> None:
    """Start a thread if this prompt, less its standing instructions, begins a task."""
    text = " ".join(sentence.text for sentence in request[:8])
    words = "".join(sentence.words for sentence in request[:8])
    subject = terms_of(text) - _CUE_TERMS
    goal = notebook.goal()
    moves_on = has(words[:80], _MOVES_ON) or has(words, _NAMES_GOAL) or text[:5].lower() == "goal:"
    if len(subject) < (1 if moves_on else 2):
        return
    is_task = has(words, _WANTS) or any(verb_of(c) for s in request[:8] for c in s.clauses())
    if (
        goal
        and goal.status == "tentative"
        and is_task
        and len(subject) >= 3
        and not notebook.of("file", "task")
    ):
        moves_on = True
    if goal is None or moves_on or (is_task and _is_over(notebook, goal, subject)):
        is_asking = not (is_task or moves_on) and (len(subject) < 3 or request[0].is_question())
        start_thread(notebook, text, "tentative" if is_asking else "")


def _is_over(notebook: Notebook, goal: Node, subject: frozenset[str]) -> bool:
    """Tell whether work was done, none is open, and the new request is about something else."""
    tasks = notebook.of("task")
    if any(task.status in OPEN for task in tasks) or len(subject) < 3:
        return False
    if any(task.thread == goal.id for task in tasks):
        return len(subject & terms_of(goal.content)) < 2
    known = notebook.of("goal", "file", "subgoal", "prompt")
    is_new = not any(subject & terms_of(node.content) for node in known if node.thread == goal.id)
    return is_new and len(subject) >= 4 and any(n.status == "edited" for n in notebook.of("file"))


def start_thread(notebook: Notebook, text: str, status: str = "") -> None:
    complete_thread(notebook)
    goal = notebook.add("goal", one_line(text, _GOAL_LENGTH), status)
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
    replaced += notebook.of("summary")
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


def tokens_in(nodes: list[Node]) -> int:
    return sum(count_tokens(node.content) for node in nodes)
