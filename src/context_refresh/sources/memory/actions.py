"""What tool calls show: files in play, tasks, plans and failures. Results give only outcomes."""

from __future__ import annotations

from context_refresh.disk import pathnames, spelling
from context_refresh.model import Entry, ToolCall
from context_refresh.parsers.fields import list_at, text_at
from context_refresh.sources.memory.nodes import OPEN, Node, Notebook
from context_refresh.sources.memory.threads import start_thread
from context_refresh.text.masking import mask
from context_refresh.text.pasting import list_item
from context_refresh.text.strings import one_line

# These fail as their way of saying "not found".
_LOOKUPS = ("grep", "rg", "ls", "cat", "find", "which", "test", "[", "diff", "head", "tail", "stat")
_MAX_LISTED = 40


def note_call(notebook: Notebook, call: ToolCall, call_id: str, checkout: str) -> None:
    if call.name == "TodoWrite":
        _replace_tasks(notebook, list_at(call.input, "todos"))
    elif call.name == "TaskCreate":
        if subject := _brief(text_at(call.input, "subject")):
            notebook.add("task", subject, "pending", call=call_id)
    elif call.name == "TaskUpdate":
        _update_task(notebook, call)
    elif call.name == "ExitPlanMode":
        notebook.add("action", "Proposed a plan", call=call_id, action=call.name)
        _propose(notebook, text_at(call.input, "plan"), call_id)
    else:
        path = pathnames.absolute(call.paths[0], checkout) if call.paths else ""
        target = text_at(call.input, "command") or spelling.within(path, checkout) or path
        if "context-refresh" in target and not path:
            if " memory forget" in target:  # neither it nor the reply may put the words back
                notebook.state["echoing"] = 1
            return
        content = f"{_brief(call.name)} {_brief(target.strip().partition(chr(10))[0])}".strip()
        notebook.add("action", content, call=call_id, action=_brief(call.name))


def note_result(notebook: Notebook, result: Entry) -> None:
    waiting = [node for node in notebook.nodes if node.detail.get("call") == result.id]
    for node in waiting:
        del node.detail["call"]
        if node.kind == "action":
            node.status = "failed" if result.failed else "ok"
            _note_outcome(notebook, node)
        elif result.failed:
            notebook.remove([node])
        elif node.kind == "task":
            number = result.text[:200].partition("#")[2].replace(":", " ").split()[:1]
            node.detail["number"] = number[0] if number and number[0].isdigit() else ""
    is_plan = any(node.detail.get("action") == "ExitPlanMode" for node in waiting)
    if is_plan and not result.failed:
        steps = [node for node in waiting if node.kind == "subgoal"]
        _approve(notebook, steps or _propose(notebook, result.text, ""))


def _brief(text: str) -> str:
    return one_line(mask(text[:4000]), 160)


def _note_outcome(notebook: Notebook, action: Node) -> None:
    tool, _, target = action.content.partition(" ")
    if tool == "Bash" and target:
        mended = [n for n in notebook.of("failure") if _program(n.content) == _program(target)]
        notebook.retire(mended)
        if action.status == "failed" and target.split()[0] not in _LOOKUPS:
            notebook.add("failure", target)
            notebook.retire(notebook.of("failure")[:-3])
    elif tool in ("Read", "Edit", "Write") and target and action.status == "ok":
        known = [node for node in notebook.of("file") if node.content == target]
        if not known:
            notebook.add("file", target, "read" if tool == "Read" else "edited")
        elif tool != "Read":
            notebook.change(known[0], "edited")


def _program(command: str) -> list[str]:
    """Return what a command runs, so that a rerun with other flags counts as the same."""
    last = command.rpartition("&& ")[2].partition("|")[0]
    return [word for word in last.split() if word.replace("_", "").isalpha()][:3] or [command]


def _replace_tasks(notebook: Notebook, todos: list[object]) -> None:
    listed = {_brief(text_at(todo, "content")): _status(todo) for todo in todos[:_MAX_LISTED]}
    listed.pop("", None)
    for task in notebook.of("task"):
        if task.content in listed:
            notebook.change(task, listed.pop(task.content))
        elif task.status in OPEN:
            notebook.retire([task])
    for content, status in listed.items():
        notebook.add("task", content, status)


def _status(fields: object) -> str:
    status = text_at(fields, "status")
    return status if status in (*OPEN, "completed", "cancelled") else "pending"


def _update_task(notebook: Notebook, call: ToolCall) -> None:
    number = str(call.input.get("taskId", "")).lstrip("#")
    for task in [node for node in notebook.of("task") if node.detail.get("number") == number][-1:]:
        task.content = _brief(text_at(call.input, "subject")) or task.content
        if text_at(call.input, "status") == "deleted":
            notebook.retire([task])
        elif text_at(call.input, "status"):
            notebook.change(task, _status(call.input))


def _propose(notebook: Notebook, plan: str, call_id: str) -> list[Node]:
    """Note a plan's title and steps, which count only once it is approved."""
    lines = mask(plan[:20_000]).splitlines()
    titles = [line[2:] for line in lines if line.startswith("# ")][:1]
    numbered = [list_item(line) for line in lines if line[:1].isdigit()]
    bullets = [list_item(line) for line in lines]
    headings = [line.lstrip("# ") for line in lines if line.startswith("##")]
    steps = next((found for found in (numbered, bullets, headings) if any(found)), lines[:1])
    mark = {"call": call_id} if call_id else {}
    return [
        notebook.add("subgoal", one_line(text.replace("**", ""), 160), status, **mark)
        for status, texts in (("title", titles), ("proposed", [s for s in steps if s][:10]))
        for text in texts
    ]


def _approve(notebook: Notebook, steps: list[Node]) -> None:
    notebook.retire([node for node in notebook.of("subgoal") if node not in steps])
    for node in steps:
        if node.status == "proposed":
            notebook.change(node, "approved")
            continue
        notebook.remove([node])
        if notebook.goal() is None:
            start_thread(notebook, node.content)
