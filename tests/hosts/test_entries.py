"""Whose words a transcript's rows hold. The rows are the real hosts', less their other fields."""

import json

import pytest

from context_refresh import hosts
from context_refresh.events import Notification, Prompt
from context_refresh.hosts.transcript import Transcript

SPOKEN = ("prompt", "plan", "refusal", "answer", "summary")
REFUSED = "The user doesn't want to proceed with this tool use. To proceed, the user said:\n"
ANSWERED = "User has answered your questions: {}. You can now continue with the answers in mind."
PLAN_ENDS = "\n\nIf you need specific details from before exiting plan mode, read: t.jsonl"
FEEDBACK = "\n\nUser feedback on this plan: "


@pytest.fixture
def path(tmp_path):
    return tmp_path / "transcript.jsonl"


def write(path, rows):
    path.write_text("".join(json.dumps(row, separators=(",", ":")) + "\n" for row in rows))


def said(path, host, *rows):
    write(path, rows)
    return [
        " | ".join(filter(None, [entry.kind.value, entry.question, entry.text]))
        if not entry.refused
        else "refused"
        for entry in Transcript(hosts.load(host), str(path)).entries(0)
        if entry.kind.value in SPOKEN or entry.refused
    ]


def user(*texts, **fields):
    blocks = [{"type": "text", "text": text} for text in texts]
    return {"type": "user", "message": {"content": blocks}, **fields}


def result(text, is_error=False, **fields):
    block = {"type": "tool_result", "tool_use_id": "c", "content": text, "is_error": is_error}
    return {"type": "user", "message": {"content": [block]}, **fields}


def decided(decision, source):
    return {"permissionDecision": {"decision": decision, "source": source}}


def queued(**fields):
    command = {"type": "queued_command", "commandMode": "prompt", "prompt": "wait"}
    return {"type": "attachment", "attachment": {**command, **fields}}


def command(name, arguments):
    return f"<command-name>/{name}</command-name>\n<command-args>{arguments}</command-args>"


@pytest.mark.parametrize(("row", "expected"), [
    (user("<ide_opened_file>a.py</ide_opened_file>", "fix it"), ["prompt | fix it"]),
    (user("<ide_selection>a</ide_selection>b</ide_selection> fix it"), ["prompt | fix it"]),
    (user("<system-reminder>a</system-reminder>fix it\n<system-reminder>b</system-reminder>"),
     ["prompt | fix it"]),
    (user("<system-reminder>a</system-reminder>"), []),
    (user("<div> is misaligned"), ["prompt | <div> is misaligned"]),
    (user(command("compact", "keep X")), ["prompt | /compact keep X"]),
    (user(command("compact", "")), []),
    (user(command("model", "opus")), []),
    (user("tick", isMeta=True, promptSource="system"), []),
    (user("<command-message>a</command-message>" + command("a", "b")), ["prompt | /a b"]),
    (user("<command-message>a</command-message>" + command("a", "b"), turnOrigin="scheduled"), []),
    (queued(), ["prompt | wait"]),
    (queued(isMeta=True), []),
    (queued(origin={"kind": "peer"}), []),
    (user(f"Implement the following plan:\n\nP{PLAN_ENDS}{FEEDBACK}be quick"),
     ["plan | P", "prompt | be quick"]),
    (user(f"Implement the following plan:\n\nP{FEEDBACK}x{PLAN_ENDS}"), [f"plan | P{FEEDBACK}x"]),
    (user("", planContent="P", planFeedback="be quick", origin={"kind": "auto-continuation"}),
     ["plan | P", "prompt | be quick"]),
    (result(REFUSED + "use uv. Note", True, userFeedback="use uv", feedbackTyped=True),
     ["refused", "refusal | use uv"]),
    (result("", toolUseResult={"answers": {"A?": "Yes"}, "annotations": {"A?": {"notes": "now"}}}),
     ["answer | A? | Yes\nnow"]),
    (result(REFUSED + "use uv", True), ["refused", "refusal | use uv"]),
    (result(REFUSED + "use uv", True, **decided("accept", "config")), []),
    (result(REFUSED + "use uv", True, **decided("reject", "hook")), ["refused"]),
    (result(REFUSED + "use uv"), []),
    (result("<tool_use_error>Denied", True, **decided("reject", "config")), ["refused"]),
    (result(ANSWERED.format('"A?"="Yes. You bet", "B?"="say "no"" user notes: for now')),
     ["answer | A? | Yes. You bet", 'answer | B? | say "no"\nfor now']),
    (result(ANSWERED.format('"A?"="Yes"'), toolUseResult={"stdout": ""}), []),
])  # fmt: skip
def test_claude(path, row, expected):
    assert said(path, "claude", row) == expected


def codex(kind, **payload):
    return {"type": kind, "payload": payload}


def test_codex(path):
    def output(text):
        return codex("response_item", type="function_call_output", call_id="c", output=text)

    def prompt(text):
        return codex("event_msg", item={"type": "UserMessage", "content": [{"text": text}]})

    handover = "Read the approved plan at /a/approved-plan.md and implement it."
    pair = {"question": "Which?", "answer": "Postgres\nuser_note: version 17"}
    assert said(
        path,
        "codex",
        prompt("# Context from my IDE setup:\n\na.py\n\n## My request for Codex:\nfix it"),
        output("Wall time: 3.0 seconds\naborted by user"),
        output("Chunk ID: 1\nOutput:\nCommand blocked by PreToolUse hook: no"),
        codex("retained_context", type="verified_answer", call_id="c", questions=[pair]),
        codex("event_msg", item={"type": "CommandExecution", "id": "c", "status": "declined"}),
        output("Wall time: 3.0 seconds\naborted by user"),
        prompt(handover),
    ) == [
        "prompt | fix it",
        "answer | Which? | Postgres\nversion 17",
        "refused",
        f"plan | {handover}",
    ]


def gemini(text, **fields):
    return {"type": "user", "content": [{"text": text}], **fields}


def response(name, **outcome):
    return [{"functionResponse": {"id": "c", "name": name, "response": outcome}}]


def test_gemini(path):
    def ended(name, status, **outcome):
        call = {"id": "c", "name": name, "args": {"questions": [{"question": "Which?"}]}}
        call.update(status=status, result=response(name, **outcome))
        return {"type": "gemini", "content": "", "toolCalls": [call]}

    answers = '{"answers":{"0":"Postgres"}}\n\n<hook_context>A rule.</hook_context>'
    rejected = "Plan rejected. User feedback: too big\n\nThe plan is stored at: p.md"
    assert said(
        path,
        "gemini",
        ended("ask_user", "success", output=answers),
        ended("read_file", "success", output=answers),
        ended("replace", "cancelled", error="[Operation Cancelled] Reason: User denied execution."),
        {"type": "user", "content": response("exit_plan_mode", output=rejected)},
        {"type": "user", "content": response("read_file", output=rejected)},
    ) == ["answer | Which? | Postgres", "refused", "refused", "refusal | too big"]


def test_the_history_that_gemini_writes_again_is_part_of_its_summary(path):
    kept = "kept " * 5000
    reply = {"type": "gemini", "content": [{"text": "Got it."}]}
    rows = [gemini("<state_snapshot>S"), reply, gemini(kept), gemini("too"), {"$patch": {}}]
    assert said(path, "gemini", *rows, gemini("new")) == [
        f"summary | <state_snapshot>S\n\n{kept}\n\ntoo",
        "prompt | new",
    ]


@pytest.mark.parametrize(
    ("prompt", "second", "kind"),
    [("try again", 9, Notification), ("its reason", 0, Notification), ("typed", 9, Prompt)],
)
def test_a_prompt_after_geminis_warning(path, prompt, second, kind):
    warning = {"type": "warning", "content": "Agent execution blocked: try again"}
    write(path, [{**warning, "timestamp": "2026-01-01T00:00:00.000Z"}])
    payload = {"hook_event_name": "BeforeAgent", "transcript_path": str(path), "prompt": prompt}
    payload["timestamp"] = f"2026-01-01T00:00:0{second}.020Z"
    assert isinstance(hosts.load("gemini").read_event(payload, "prompt"), kind)


def test_copilot(path):
    def row(kind, **data):
        return {"type": kind, "data": {"toolCallId": "c", **data}}

    rejected = "The user rejected this tool call. User feedback: use uv"
    form = {"responseKind": "ask_user", "message": "Which?", "content": {"db": ["a", "b"]}}
    assert said(
        path,
        "copilot",
        row("tool.execution_complete", error={"code": "denied", "message": rejected}),
        row("tool.execution_complete", error={"code": "failure", "message": rejected}),
        row("human_response.recorded", actor="human_response", response=form),
        row("user.message", content="[Scheduled prompt #1]\ntick", source="schedule-1"),
        row("tool.execution_complete", success=True, result={"content": "Plan not approved."}),
        row("human_response.recorded", response={"approved": False, "feedback": "too big"}),
        row("tool.execution_complete", success=True, result={"content": "Plan not approved."}),
    ) == ["refused", "refusal | use uv", "answer | Which? | a, b", "refused", "refusal | too big"]


@pytest.mark.parametrize(
    ("host", "row"),
    [
        ("codex", codex("response_item", type="function_call", name="request_user_input")),
        ("gemini", {"type": "gemini", "toolCalls": [{"name": "ask_user", "status": "scheduled"}]}),
        ("copilot", {"type": "tool.execution_start", "data": {"toolName": "ask_user"}}),
    ],
)
def test_a_question_has_one_name_in_transcripts_and_the_hosts_own_in_hooks(host, row):
    adapter = hosts.load(host)
    assert adapter.read_row(row)[0].call.name == "AskUserQuestion"
    name = "request_user_input" if host == "codex" else "ask_user"
    event = "BeforeTool" if host == "gemini" else "PreToolUse"
    payload = {"hook_event_name": event, "tool_name": name, "toolName": name}
    assert adapter.read_event(payload, "before_tool").call.name == name


@pytest.mark.parametrize(
    ("prompt", "words"),
    [
        ("[Scheduled prompt #1]\nremember: x", None),
        ("You have not yet marked the task as complete using the task_complete tool. If", None),
        ("[[PLAN]] I want to create a plan. Please:\n1. Analyze\n\nMy request: fix it", "fix it"),
    ],
)
def test_what_copilot_writes_in_a_prompt_is_not_the_users(prompt, words):
    event = hosts.load("copilot").read_event({"prompt": prompt}, "prompt")
    assert getattr(event, "own_words", None) == words
