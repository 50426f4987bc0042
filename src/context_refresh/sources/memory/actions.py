"""What tool calls show: files in play, tasks, plans and failures. Results give only outcomes."""

from context_refresh.disk import pathnames, spelling
from context_refresh.model import Entry, ToolCall
from context_refresh.parsers.fields import list_at, text_at
from context_refresh.sources.memory import plans
from context_refresh.sources.memory.nodes import OPEN, Node, Notebook
from context_refresh.text.masking import mask
from context_refresh.text.strings import one_line

# These fail as their way of saying "not found".
_LOOKUPS = ("grep", "rg", "ls", "cat", "find", "which", "test", "[", "diff", "head", "tail", "stat")
_MAX_LISTED = 40


def note_call(notebook: Notebook, call: ToolCall, call_id: str, root: str) -> None:
    if call.name == "AskUserQuestion":
        notebook.state["asking"] = [*notebook.state.get("asking", [])[-9:], call_id]
    if call.name == "TodoWrite":
        _replace_tasks(notebook, list_at(call.input, "todos"))
    elif call.name == "TaskCreate":
        if subject := _brief(text_at(call.input, "subject")):
            notebook.add("task", subject, "pending", call=call_id)
    elif call.name == "TaskUpdate":
        _update_task(notebook, call)
    elif call.name == "ExitPlanMode":
        notebook.add("action", "the plan", call=call_id, action=call.name)
        file = _brief(text_at(call.input, "planFilePath"))
        plans.propose(notebook, text_at(call.input, "plan"), call=call_id, file=file)
    else:
        for plan in notebook.of("plan") if call.name != "Read" else ():
            if plan.detail.get("file") in call.paths:  # it now holds a plan that is not approved
                del plan.detail["file"]
        command = text_at(call.input, "command")
        if "context-refresh" in command and not call.paths:
            if " memory forget" in command:  # neither it nor the reply may put the words back
                notebook.state["echoing"] = 1
            return
        # One patch may edit several files.
        paths = [pathnames.absolute(path, root) for path in call.paths[:_MAX_LISTED]]
        for target in [spelling.within(path, root) or path for path in paths] or [command]:
            content = f"{_brief(call.name)} {_brief(target.strip().partition(chr(10))[0])}".strip()
            notebook.add("action", content, call=call_id, action=_brief(call.name))


def note_result(notebook: Notebook, result: Entry) -> None:
    waiting = [node for node in notebook.nodes if node.detail.get("call") == result.id]
    for node in waiting:
        del node.detail["call"]
        if node.kind == "action":
            node.status = "refused" if result.refused else "failed" if result.failed else "ok"
            if result.refused:
                node.detail["refused"] = result.id
            else:
                _note_outcome(notebook, node)
        elif result.failed:
            notebook.remove([node])
        elif node.kind == "task":
            number = result.text[:200].partition("#")[2].replace(":", " ").split()[:1]
            node.detail["number"] = number[0] if number and number[0].isdigit() else ""
    is_plan = any(node.detail.get("action") == "ExitPlanMode" for node in waiting)
    if is_plan and not result.failed:
        proposed = [node for node in waiting if node.kind != "action"]
        # The result has the plan as it was approved, which the user may have edited.
        if approved := result.text.partition("## Approved Plan")[2].partition("\n")[2]:
            notebook.remove(proposed)
            file = proposed[0].detail.get("file", "") if proposed else ""
            proposed = plans.propose(notebook, approved, file=file)
        plans.approve(notebook, proposed)


def refused_call(notebook: Notebook, call_id: str) -> str:
    found = [node for node in notebook.of("action") if node.detail.get("refused") == call_id]
    return one_line(found[0].content, 80) if found else "a call"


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
