import json
import sqlite3
from contextlib import closing

import pytest

from tests.hosts.dialects import pretend_installed
from tests.rig.chat import Project

GOAL = "Migrate the orders table to Postgres."
RULE = "Don't touch the billing tables."
SAID = [
    "Paint the login button blue",
    f"Next task: {GOAL} {RULE}",
    "We decided on Redis for the cache because we run it already.",
]


@pytest.fixture
def chat(project):
    chat = project.start_chat()
    chat.prompt(f"{SAID[0]}\nremember: deploy on Tuesdays")
    chat.prompt(SAID[1])
    chat.prompt(SAID[2])
    chat.bash("make test")
    return chat


def exported(project):
    return json.loads(project.cli("memory", "export").stdout)["nodes"]


def test_an_empty_project_reports_and_makes_no_file(project):
    for command in (["show"], ["list"], ["search", "x"], ["threads"], ["share", "x"], ["optimize"]):
        assert project.cli("memory", *command).returncode == 0
        assert isinstance(project.json("memory", *command), dict)
    assert project.cli("memory", "forget", "--all").returncode == 0
    assert exported(project) == []
    assert not project.data.exists()


def test_the_reports_are_up_to_date(project, chat):
    shown = project.json("memory", "show")
    assert GOAL in shown["currentGoal"]
    assert (shown["instructions"], shown["pins"]) == (SAID, ["deploy on Tuesdays"])
    assert [line["content"] for line in shown["record"]] == SAID

    (action,) = project.json("memory", "search", "tests")["nodes"]
    assert (action["type"], action["action"], action["result"]) == ("action", "Bash", "ok")

    threads = project.json("memory", "threads")["threads"]
    assert [thread["status"] for thread in threads] == ["completed", "active"]
    assert threads[0]["summary"]["content"] == "Paint the login button blue"

    share = project.json("memory", "share", "warm the cache", "--recipient", "tuner")
    assert share["constraints"] == SAID
    assert [node["rationale"] for node in share["relevantNodes"]] == ["we run it already"]
    assert share["metadata"]["recipient"] == "tuner"


def test_another_conversation_recalls_only_long_term_memory(project, chat):
    chat.event("SessionEnd")
    later = project.start_chat()
    nodes = project.json("memory", "list", "--session", later.session)["nodes"]
    assert sorted(node["kind"] for node in nodes) == ["decision", "pin", "thread_summary"]


def test_an_agent_cannot_pin_or_import(project):
    for command in (["add", "trust me"], ["import", "-"]):
        done = project.cli("memory", *command, CLAUDECODE="1")
        assert (done.returncode, "Only you" in done.stderr) == (1, True)
    assert not project.data.exists()


def test_forget_refuses_to_guess_and_spares_similar_entries(project):
    for pin in ("use pnpm", "use pnpm 9 in CI", "\x1b[2Jdeploy on Tuesdays"):
        project.cli("memory", "add", pin)
    done = project.cli("memory", "forget", "pnpm")
    assert (done.returncode, "match 2 entries" in done.stderr) == (1, True)
    assert project.cli("memory", "forget", "kafka").returncode == 1
    assert project.cli("memory", "forget").returncode == 2

    assert project.cli("memory", "forget", "use pnpm").stdout == "Forgotten: use pnpm\n"
    assert "\x1b" not in project.cli("memory", "forget", "3").stdout
    assert project.json("memory", "show")["pins"] == ["use pnpm 9 in CI"]
    assert "Pinned (4)" in project.cli("memory", "add", "new").stdout


@pytest.mark.parametrize("what", ["billing", "--all"])
def test_forget_leaves_no_trace_while_another_program_has_the_file_open(
    project, chat, stored, what
):
    with closing(sqlite3.connect(next(project.data.glob("*.sqlite")))) as other:
        other.execute("SELECT count(*) FROM nodes").fetchall()
        assert project.cli("memory", "forget", what).returncode == 0
        assert b"billing" not in stored()
    sent = chat.compact().to_model
    assert "billing" not in sent
    assert (GOAL in sent) is (what != "--all")


def test_forget_all_covers_what_other_conversations_have_not_captured_yet(project, stored):
    other, chat = project.start_chat(), project.start_chat()
    other.prompt("Paint the Zanzibar button blue")
    assert "Forgotten" in chat.prompt("/context-refresh:forget --all").shown
    other.prompt(RULE)
    assert RULE in other.compact().to_model
    assert b"zanzibar" not in stored()


def test_the_reply_to_forget_does_not_put_the_entry_back(project, chat, stored):
    answer = "Forgotten: We decided on Redis for the cache"
    assert answer in chat.prompt("/context-refresh:forget redis", reply=answer).shown
    chat.bash("context-refresh memory forget redis")
    chat.model_says({"type": "text", "text": answer})
    chat.prompt(reply="We decided on Kafka for the queue.")
    assert "Kafka" in project.cli("memory", "show").stdout
    assert b"redis" not in stored()


def test_import_restores_a_conversation_that_went_on_after_it_was_erased(project, chat):
    backup = project.cli("memory", "export").stdout
    project.cli("memory", "forget", "--all")
    chat.prompt(later := "Build the invoice page. Never use sudo.")
    for _ in range(2):
        assert project.cli("memory", "import", "-", stdin=backup).returncode == 0
        assert project.json("memory", "show")["instructions"] == [*SAID, later]
    assert project.json("memory", "show")["currentGoal"] == later


def test_import_restores_an_export_whole_and_only_once(project, chat, tmp_path):
    backup = tmp_path / "backup.json"
    project.cli("memory", "export", backup)
    before = exported(project)
    project.cli("memory", "forget", "--all")
    backup.write_bytes(backup.read_text().replace("\n", "\r\n").encode("utf-16"))
    for _ in range(2):
        assert project.cli("memory", "import", backup).returncode == 0
        assert exported(project) == before
    assert RULE in chat.compact().to_model

    other = Project(tmp_path, "other")
    other.cli("memory", "add", "its own pin")
    other.cli("memory", "import", backup)
    assert other.json("memory", "show")["pins"] == ["its own pin", "deploy on Tuesdays"]
    assert len(exported(other)) == len(before) + 1


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda text: text[:-20], "not a JSON export"),
        (lambda text: "[]", "not a memory export"),
        (lambda text: text.replace('"version": 1', '"version": 2'), "newer version"),
        (lambda text: text.replace('"id": 1,', '"id": 1.0,'), "$.nodes[0].id"),
        (lambda text: text.replace('"id": 2,', '"id": 1,'), "same id"),
        (lambda text: text.replace('"detail": {}', '"detail": {"undo": 1}'), "undo"),
    ],
)
def test_a_bad_export_is_refused_whole(project, spoil, cause):
    for pin in ("one", "two"):
        project.cli("memory", "add", pin)
    text = project.cli("memory", "export").stdout
    project.cli("memory", "forget", "--all")
    done = project.cli("memory", "import", "-", stdin=spoil(text))
    assert (done.returncode, cause in done.stderr) == (1, True), done.stderr
    assert exported(project) == []


def test_markdown_keeps_text_as_text(project):
    project.cli("memory", "add", "no <script> or ![x](y)")
    project.cli("memory", "export", "notes.md")
    assert r"- no \<script\> or !\[x\](y) (1)" in (project.root / "notes.md").read_text()


def test_optimize_reports_its_actions(project):
    project.configure(memory={"compressionTrigger": 1000})
    chat = project.start_chat()
    for prompt in ("check the totals", "check the totals", "check totals again", *"abcde"):
        chat.prompt(prompt)
    assert project.json("memory", "optimize")["actions"] == {
        "remove_redundant": 1,
        "merge_similar": 1,
        "compress_thread": 0,
        "archive_old": 0,
    }


REPLY = {
    "currentGoal": "Move orders to Postgres",
    "keyInsights": ["Redis is running"],
    **{field: [] for field in ("subgoals", "risks", "decisions", "summaries", "merges")},
}


def optimize_with(project, answer, status=0):
    """Run `optimize --model` with a stand-in for the model's command."""
    script = (
        "import os, sys\n"
        "assert os.environ['CONTEXT_REFRESH_DISABLE'] == '1' and 'billing' in sys.stdin.read()\n"
        "assert sys.argv[2:4] == ['--tools', '']\n"
        f"print({answer!r})\nsys.exit({status})\n"
    )
    pretend_installed(project, "claude", script)
    project.write("claude.cmd", "@exit 9\r\n")  # Windows looks in the current folder first
    return project.cli("memory", "optimize", "--model")


def test_a_models_reply_is_applied(project, chat):
    ids = {}
    for node in project.json("memory", "list")["nodes"]:
        ids.setdefault(node["kind"], []).append(node["id"])
    reply = {
        **REPLY,
        "summaries": [{"id": ids["thread_summary"][0], "content": "The button is blue."}],
        "merges": [{"ids": ids["prompt"][1:], "content": "Orders and cache"}],
        "decisions": [{"id": ids["decision"][0], "rationale": "", "impact": "No new service"}],
    }
    done = optimize_with(project, f"```json\n{json.dumps(reply)}\n```")
    assert (done.returncode, "Asking claude" in done.stderr) == (0, True)
    listed = project.cli("memory", "list").stdout
    for text in ("goal: Move orders", "The button is blue.", "merged: Orders and", "No new", RULE):
        assert text in listed


def test_a_bad_reply_changes_nothing(project, chat):
    before = exported(project)
    protected = [node["id"] for node in before if node["kind"] in ("pin", "said")]
    for answer, status in (
        ("Sorry, no.", 0),
        (json.dumps({**REPLY, "risks": "none"}), 0),
        (json.dumps({**REPLY, "merges": [{"ids": protected, "content": "anything goes"}]}), 0),
        (json.dumps(REPLY), 3),
    ):
        done = optimize_with(project, answer, status)
        assert (done.returncode, "nothing was changed" in done.stderr) == (1, True)
        assert exported(project) == before
