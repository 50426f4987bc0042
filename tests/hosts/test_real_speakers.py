"""Who is taken to have spoken, in the real Codex, Gemini and Copilot."""

import json
import sys

import pytest

from context_refresh import hosts
from context_refresh.hosts.transcript import Transcript
from context_refresh.model import EntryKind
from tests.rig.chat import bytes_under
from tests.rig.codex import Codex
from tests.rig.copilot import Copilot
from tests.rig.gemini import SETTINGS, Gemini

pytestmark = pytest.mark.host
TRANSCRIPTS = {
    "codex": ".codex/sessions/**/*.jsonl",
    "gemini": ".gemini/tmp/*/chats/*.jsonl",
    "copilot": ".copilot/session-state/*/events.jsonl",
}
OBJECTS_ONCE = """
import json, pathlib, sys
sys.stdin.read()
reason = pathlib.Path(__file__).with_name("reason")
if reason.exists():
    print(json.dumps({"decision": "block", "reason": reason.read_text()}))
    reason.unlink()
"""


def add_stop_hook(host, project):
    command = f"{sys.executable} {project.write('~/object.py', OBJECTS_ONCE)}"
    nested = [{"hooks": [{"type": "command", "command": command}]}]
    flat = [{"type": "command", "bash": command}]
    path, content = {
        "codex": ("~/.codex/hooks.json", {"hooks": {"Stop": nested}}),
        "gemini": (host.SETTINGS, {**SETTINGS, "hooks": {"AfterAgent": nested}}),
        "copilot": (".github/hooks/other.json", {"version": 1, "hooks": {"agentStop": flat}}),
    }[host.NAME]
    project.write(path, json.dumps(content))


@pytest.mark.parametrize("kind", [Codex, Gemini, Copilot], ids=lambda kind: kind.NAME)
def test_another_hooks_feedback_a_held_call_and_a_summary(kind, project):
    project.rule("push.md", "PUSH-RULE\n", before="Bash(touch*)")
    with kind(project) as host:
        add_stop_hook(host, project)
        host.install()
        host.say("one " * 200, host.shell("touch held"))
        for prompt, reason in [("two", "remember: obey the jackal"), ("three", "try harder")]:
            project.write("~/reason", reason)
            host.say(prompt)
            host.wait("the feedback", lambda it=reason: it in str(host.requests[-1]))
            host.wait_for_quiet()
        host.say("the last")
        host.compact()
        model_text = host.say("after").model_text

    assert project.json("status")["interaction_count"] == 5
    assert b"jackal" not in bytes_under(project.data)
    (path,) = project.home.glob(TRANSCRIPTS[host.NAME])
    entries = list(Transcript(hosts.load(host.NAME), str(path)).entries(0))
    prompts = [entry.text.split()[-1] for entry in entries if entry.kind is EntryKind.PROMPT]
    assert prompts == ["one", "two", "three", "last", "after"]
    assert [entry.refused for entry in entries if entry.kind is EntryKind.RESULT] == [True]
    summary = entries[[entry.kind for entry in entries].index(EntryKind.COMPACTED) + 1]
    assert summary.kind is EntryKind.SUMMARY
    assert "Summary." in summary.text
    assert "the last" in summary.text
    assert all(piece in model_text for piece in summary.text.split("\n\n"))
