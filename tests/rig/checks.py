"""An agent that makes calls as Claude Code does: each is asked for, and then the batch ends."""

import uuid

FORMAT = """\
- name: format
  rule: Comb the ibex.
  before: Bash(git commit*)
  require: [Bash(make fmt*), Bash(gofmt*)]
  after: Edit(**/*.go)
"""
REFUSED, FAILED = "The user doesn't want to proceed", "<tool_use_error>no</tool_use_error>"


def run(command, result="ok"):
    return "Bash", {"command": command}, result


def edit(path, new="x", old="", result="ok"):
    return "Edit", {"file_path": path, "old_string": old, "new_string": new}, result


def batch(chat, *calls):
    """Return each call's reason for a hold, or ""."""
    made, reasons, response = [], [], uuid.uuid4().hex
    for name, given, result in calls:
        call = {"tool_name": name, "tool_input": given, "tool_use_id": uuid.uuid4().hex}
        use = {"type": "tool_use", "id": call["tool_use_id"], "name": name, "input": given}
        chat.model_says(use, response=response)
        chat.asked = chat.event("PreToolUse", **call)
        reasons.append(chat.asked.held)
        held = f"PreToolUse:{name} hook error: {reasons[-1]}"
        made.append({**call, "tool_response": held if reasons[-1] else result})
    for call in made:
        text = call["tool_response"]
        block = {"type": "tool_result", "tool_use_id": call["tool_use_id"], "content": text}
        chat.add_row("user", message={"content": [{**block, "is_error": text != "ok"}]})
    chat.finished = chat.event("PostToolBatch", tool_calls=made)
    return reasons


def holds(chat, *calls):
    """Make each call in a response of its own, and tell which were held."""
    return [bool(batch(chat, call)[0]) for call in calls]


def finish(chat, **fields):
    """End the turn, and return the reason for going on, or ""."""
    chat.model_says({"type": "text", "text": "Done."})
    reason = chat.event("Stop", last_assistant_message="Done.", **fields).held
    if reason:
        chat.add_row("user", message={"content": f"Stop hook feedback:\n{reason}"}, isMeta=True)
    return reason


def chat_with(project, checks):
    project.write(".claude/checks.yml", checks)
    chat = project.start_chat()
    chat.prompt()
    return chat
