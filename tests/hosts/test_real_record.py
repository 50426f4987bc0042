"""The record of the user's words, as the real Codex, Gemini and Copilot send it to their model."""

import re
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from context_refresh.sources.memory.record import FOR_SUBAGENT, HISTORY
from tests.rig.chat import bytes_under
from tests.rig.codex import Codex
from tests.rig.copilot import Copilot
from tests.rig.gemini import Gemini

pytestmark = pytest.mark.host
BILLING, TABS = "Never touch the billing tables.", "Use tabs for indentation."
STORE, QUESTION = "Set up the session store.", "Which store for sessions?"
LOGS = [f"Check {name}." for name in ("albatross", "bittern", "curlew", "dunlin", "egret")]


@pytest.fixture(params=[Codex, Gemini, Copilot], ids=lambda kind: kind.NAME)
def host(request, project):
    project.configure(core=False)
    with request.param(project) as running:
        if running.NAME == "codex":  # or else it asks only in plan mode
            running.FLAGS += ("--enable", "default_mode_request_user_input")
        running.install()
        yield running


def records(text):
    """Return the numbered lines of each record in the text."""
    bodies = (re.match(r".*(\n(\d+\. |  ).*)*", rest)[0] for rest in text.split(HISTORY)[1:])
    return [re.findall(r"(?m)^\d+\. [^<\n]*", body) for body in bodies]


def numbered(lines):
    return [f"{number}. {line}" for number, line in enumerate(lines, 1)]


def texts_since(host, first):
    return ["\n".join(host.texts_of(request)) for request in host.requests[first:]]


def say_and_answer(host, prompt):
    """Have the agent ask a question, and take its first option; return the record's line."""
    stores = ["Valkey", "Postgres"]
    options = [{"label": store, "description": "A server"} for store in stores]
    asked = {"header": "Store", "question": QUESTION, "options": options}
    form = {"properties": {"store": {"type": "string", "enum": stores}}}
    call = {
        "codex": host.call("request_user_input", questions=[{**asked, "id": "store"}]),
        "gemini": host.call("ask_user", questions=[{**asked, "type": "choice"}]),
        "copilot": host.call("ask_user", message=QUESTION, requestedSchema=form),
    }[host.NAME]
    with ThreadPoolExecutor(1) as pool:
        turn = pool.submit(host.say, prompt, call)
        host.wait("the question", lambda: "Postgres" in host.screen())
        host.wait_for_quiet()
        host.press("\r")
        turn.result()
    described = " Valkey: A server" if host.NAME == "codex" else ""  # the host adds the choice
    return f'(the agent asked "{QUESTION}{described}") Valkey'


def test_what_a_compaction_drops_comes_back(host):
    host.say(BILLING)
    host.say(TABS)
    host.compact()
    after = host.say(STORE).model_text
    assert after.count(BILLING) == 1
    if host.NAME == "gemini":  # it always drops the oldest
        assert records(after) == [numbered([BILLING, TABS])]
    else:
        assert (records(after), after.count(TABS)) == ([], 1)

    answer = say_and_answer(host, "Ask me first.")
    # Codex keeps the latest 80,000 bytes of prompts, and Copilot under 24,000 characters.
    log = "a log row\n" * (2100 if host.NAME == "codex" else 700)
    for prompt in LOGS:
        host.say(f"{prompt}\n```\n{log}```")
    first, host.next_size = len(host.requests), 490_000 if host.NAME == "copilot" else 990_000
    host.say("Write the lexer.", *[host.shell(f"sleep 0.{tenths}") for tenths in (1, 9, 2, 3)])
    said = [BILLING, TABS, STORE, "Ask me first.", answer, *LOGS, "Write the lexer."]

    def check(text):
        (lines,) = records(text)
        assert lines == [line for line in numbered(said) if line in lines]
        assert {f"5. {answer}", f"6. {LOGS[0]}"} <= set(lines)
        assert [line for line in said if line not in text] == []

    compacted = [text for text in texts_since(host, first) if f"{LOGS[0]}\n```" not in text]
    check(compacted[0 if host.NAME == "codex" else 1])  # the others have no event for it
    check(compacted[-1])

    host.say(f"Write the printer.\n```\n{log[:7000]}```")
    said.append("Write the printer.")
    host.compact()
    after = host.say("Write the parser.", host.shell("true"))
    check(after.model_text)
    assert [len(records(step)) for step in after.steps] == [1, 0]


def test_a_refresh_and_a_subagent_get_all_but_what_was_said_with_memory_off(host, project):
    host.say(BILLING)
    said = [BILLING, STORE, say_and_answer(host, STORE)]
    assert records(host.say("refresh context").model_text) == [numbered(said)]

    project.configure(core=False, memory={"enabled": False})
    host.say("Never mention the jackal.")
    host.stop()
    shutil.rmtree(project.state)
    project.configure(core=False)
    host.start(*host.RESUME)
    assert "jackal" in host.say(TABS).model_text  # the host's own copy
    lines = [*numbered(said), f"5. {TABS}"]
    assert records(host.say("refresh context").new_text) == [lines]

    def subagents():
        return [text for text in texts_since(host, first) if FOR_SUBAGENT in text]

    first = len(host.requests)
    host.say("Hand it over.", host.delegate("look around"), host.shell("echo working"))
    host.wait("the subagent's record", subagents)
    assert records(subagents()[0]) == [[*lines, "6. Hand it over."]]
    assert "look around" in subagents()[0]
    assert "jackal" not in subagents()[0]
    assert b"jackal" not in bytes_under(project.data, project.state)
