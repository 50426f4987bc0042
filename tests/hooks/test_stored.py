"""What release 0.1.0 left on disk still serves after an upgrade."""

import json
import shutil

import pytest

from tests.rig.chat import PLUGIN, Chat

STORED = PLUGIN / "tests/stored/0.1.0"
ALWAYS = ["Migrations are reversible.", "Indent with four spaces."]
EDITED = ALWAYS[1]  # the last delivery to each agent, whose receipt is still awaited
SQL, CSS = "Name every constraint.", "Colours come from the theme."
PIN, INSTRUCTION = "deploy on Tuesdays", "Don't touch the billing tables."


def stored(name):
    return json.loads((STORED / name).read_bytes())


STATUS = stored("status.json")
SESSION = STATUS["session_id"]


def cut_to(old, new):
    """Return `new` without the fields that `old` lacks: a later release may add some."""
    if isinstance(old, dict) and isinstance(new, dict):
        return {key: cut_to(old[key], value) for key, value in new.items() if key in old}
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return list(map(cut_to, old, new))
    return new


def install_database(project):
    """Its name depends on the project's path, so have one made and overwrite it."""
    assert project.cli("memory", "add", "to be overwritten").returncode == 0
    (database,) = project.data.glob("*.sqlite")
    for log in project.data.glob("*.sqlite-*"):
        log.unlink()
    shutil.copyfile(STORED / "memory.sqlite", database)


def install_transcript(chat, name):
    rows = (STORED / "transcripts" / name).read_bytes()
    chat.transcript.parent.mkdir(parents=True, exist_ok=True)
    chat.transcript.write_bytes(rows)
    chat.last_row = json.loads(rows.splitlines()[-1])["uuid"]
    chat.tokens = 11_000


@pytest.fixture
def project(project):
    project.write(".claude/config.json", (STORED / "config.json").read_bytes())
    for rule in (STORED / "rules").iterdir():
        project.rule(rule.name, rule.read_bytes())
    return project


@pytest.fixture
def chat(project):
    """The stored conversation, after its seventh prompt."""
    install_database(project)
    folder = project.state / "conversations" / SESSION
    folder.mkdir(parents=True)
    for file in (STORED / "conversation").iterdir():
        data = file.read_bytes()
        for mark, path in ((b"{project}", project.root), (b"{home}", project.home)):
            data = data.replace(mark, json.dumps(path.as_posix())[1:-1].encode())
        (folder / file.name).write_bytes(data)
    chat = Chat(project, project.root, SESSION)
    install_transcript(chat, "main.jsonl")
    return chat


@pytest.fixture
def child(project, chat):
    """Its subagent, five tool calls into its task."""
    (agent,) = {event["agent"] for event in STATUS["refresh_events"]} - {"main"}
    child = Chat(project, project.root, SESSION)
    child.agent = {"agent_id": agent, "agent_type": "general-purpose"}
    child.transcript = project.home / SESSION / f"subagents/agent-{agent}.jsonl"
    install_transcript(child, "subagent.jsonl")
    return child


def is_silent(answer):
    return (answer.to_model, answer.shown, answer.held) == ("", "", "")


def assert_refreshes_on_time(project, chat):
    """The interval of 10 is put off until 12 by the manual refresh at prompt 2."""
    answers = dict(enumerate(chat.prompts(5), 8))
    assert [number for number, answer in answers.items() if answer.to_model] == [12]
    assert [number for number, answer in answers.items() if answer.shown] == [10, 12]
    sent = answers[12].to_model
    assert "[Periodic context refresh at interaction 12]" in sent
    assert [text for text in (*ALWAYS, SQL, PIN) if text not in sent] == []
    assert CSS not in sent  # only the subagent met it
    assert project.json("status")["interaction_count"] == 12


def test_status_shows_all_that_it_showed_before(project, chat):
    # Its brief held only a goal and an instruction, which are now the record's.
    items = {name: it for name, it in STATUS["context_registry"].items() if name != "memory:brief"}
    expected = {**STATUS, "context_registry": items}
    assert cut_to(expected, project.json("status")) == expected


def test_its_instructions_and_prompts_open_the_record(chat):
    chat.prompt("add an index")
    sent = chat.compact().to_model
    assert f"1. Migrate the orders table to Postgres. {INSTRUCTION}\n" in sent
    assert sent.endswith("6. go on\n7. add an index")


def test_an_instruction_outlasts_its_prompt_in_the_record(project, chat):
    for number in range(40):
        chat.add_row("user", message={"content": f"look at table{number}"})
    assert f"1. {INSTRUCTION}\n" in chat.compact().to_model


def test_the_conversation_keeps_its_count_and_its_history(project, chat):
    assert_refreshes_on_time(project, chat)
    status = project.json("status")
    *earlier, latest = status["refresh_events"]
    assert cut_to(STATUS["refresh_events"], earlier) == STATUS["refresh_events"]
    assert (latest["interaction"], latest["trigger"]) == (12, "interval")
    assert status["session_start_time"] == STATUS["session_start_time"]
    assert status["context_registry"]["project:.claude/context/db.md"]["refresh_count"] == 3


def test_only_what_the_conversation_lacks_is_sent(project, chat):
    assert is_silent(chat.start("resume"))
    assert is_silent(chat.read("db/orders.sql"))
    assert CSS in chat.read("web/report.css").to_model
    project.rule("db.md", "Migrations go forward only.")
    sent = chat.prompt().to_model
    assert ("forward only" in sent, EDITED in sent) == (True, False)


def test_an_awaited_delivery_that_never_arrived_is_sent_again(chat):
    rows = chat.transcript.read_bytes().splitlines(keepends=True)
    chat.transcript.write_bytes(b"".join(row for row in rows if EDITED.encode() not in row))
    sent = "".join(answer.to_model for answer in chat.prompts(3))
    assert [sent.count(text) for text in ALWAYS] == [0, 1]


@pytest.mark.parametrize("is_first", [True, False], ids=["subagent first", "main agent first"])
def test_the_subagent_keeps_its_own_ledger(project, chat, child, is_first):
    if not is_first:
        assert is_silent(chat.bash())
    assert is_silent(child.read("web/report.css"))
    assert SQL in child.read("db/orders.sql").to_model  # only the main agent had it
    assert is_silent(child.bash(times=42))
    sent = child.bash().to_model  # its 50th call
    assert [text for text in (*ALWAYS, CSS) if text not in sent] == []
    assert_refreshes_on_time(project, chat)


def assert_memory_is_whole(project):
    """There is no transcript here, so nothing can have been learnt again."""
    listed = stored("memory-list.json")
    assert cut_to(listed, project.json("memory", "list", "--session", SESSION)) == listed
    nodes = stored("memory-export.json")["nodes"]
    assert cut_to(nodes, json.loads(project.cli("memory", "export").stdout)["nodes"]) == nodes
    opening = project.start_chat().opening
    assert (PIN in opening.to_model, INSTRUCTION in opening.to_model) == (True, False)
    assert "damaged" not in opening.shown


def test_the_database_opens_whole(project):
    install_database(project)
    assert_memory_is_whole(project)


def test_the_export_imports_whole(project):
    done = project.cli("memory", "import", STORED / "memory-export.json")
    assert (done.returncode, done.stderr) == (0, "")
    assert_memory_is_whole(project)
