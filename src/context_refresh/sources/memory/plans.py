"""Plans. One counts only once it is approved, and no line of it is parted from its heading."""

import re

from context_refresh.sources.memory.nodes import Node, Notebook
from context_refresh.sources.memory.threads import start_thread
from context_refresh.text import markdown
from context_refresh.text.masking import mask
from context_refresh.text.pasting import list_item
from context_refresh.text.strings import count_tokens, one_line

_TOKENS = 400
_HOLDS_STEPS = r"(?i)(implementation )?(steps|plan|changes|tasks)|implementation"


def propose(notebook: Notebook, text: str, **detail: str) -> list[Node]:
    """Note the plan, whole if it is short and otherwise as its headings, and its steps."""
    lines = mask(text[:40_000]).strip().splitlines()
    headings = markdown.headings(lines)
    kept = lines
    if count_tokens("\n".join(kept)) > _TOKENS:
        kept = ["#" * level + f" {one_line(title, 120)}" for _, level, title in headings]
        while count_tokens("\n".join(kept)) > _TOKENS:
            kept.pop()
        kept.append("(Its text is left out.)")
    nodes = [notebook.add("plan", "\n".join(kept), "proposed", **detail)] if lines else []
    return nodes + [
        notebook.add("subgoal", one_line(step.replace("**", ""), 160), "proposed", **detail)
        for step in _steps(lines, headings)[:10]
    ]


def _steps(lines: list[str], headings: list[tuple[range, int, str]]) -> list[str]:
    """Return what is numbered directly under the title, or under a heading such as "Steps"."""
    titles = {rows[0]: (level, title) for rows, level, title in headings}
    steps, above = [], list[tuple[int, str]]()
    for row, line in enumerate(lines):
        level, text = titles.get(row, (7, line))
        above = [heading for heading in above if heading[0] < level]
        holds_steps = all(n == 1 or re.fullmatch(_HOLDS_STEPS, title) for n, title in above)
        if holds_steps and text[:1].isdigit() and (step := list_item(text)):
            steps.append(step)
        above += [(level, text)] if row in titles else []
    return steps


def approve(notebook: Notebook, proposed: list[Node], starts_thread: bool = False) -> None:
    notebook.retire([node for node in notebook.of("plan", "subgoal") if node not in proposed])
    title = proposed[0].content.partition("\n")[0] if proposed else ""
    if title.startswith("# ") and (starts_thread or notebook.goal() is None):
        notebook.remove(proposed)  # they are the new thread's
        start_thread(notebook, title[2:])
        notebook.nodes += proposed
    for node in proposed:
        node.thread = notebook.state.get("thread", 0)
        notebook.change(node, "approved")
