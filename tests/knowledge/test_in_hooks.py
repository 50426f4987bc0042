import itertools
import json
import shutil
import time

import pytest
import yaml

from context_refresh.config.project import find_project
from context_refresh.config.settings import Settings
from context_refresh.disk import bare
from context_refresh.disk.reader import Reader
from context_refresh.sources.knowledge.library import Library
from tests.rig.chat import PLUGIN

SKILL = "context-refresh:knowledge"
ALL = ["OPENING", "COMMAND", "READ", "DELIVERY", "OUTBOX", "INBOX", "CHECKLIST"]
HANDLERS = ".claude/knowledge/cqrs/handlers.md"


@pytest.fixture
def shop(shop, project):
    shop.root = project.root
    shop.add_cqrs()
    return shop


def marks(answer):
    """Return the pack's passages that reached the model, once for each copy."""
    return [mark for mark in ALL for _ in range(answer.to_model.count(f"{mark}-TEXT"))]


def ask(chat, arguments):
    return chat.tool("Skill", skill=SKILL, args=arguments)


def test_a_task_gets_its_section_once(shop, project):
    chat = project.start_chat()
    assert marks(chat.opening) == []
    assert chat.prompt("make the footer blue").to_model == ""
    assert marks(chat.prompt("drain the outbox")) == ["OUTBOX"]
    assert chat.prompt("drain the outbox").to_model == ""


def test_going_up_a_level_sends_the_difference(shop, project):
    chat = project.start_chat()
    assert "Split reads and writes" in ask(chat, "cqrs").to_model
    assert marks(ask(chat, "cqrs outbox")) == ["OUTBOX"]
    assert marks(ask(chat, "cqrs level 3")) == [mark for mark in ALL if mark != "OUTBOX"]
    assert "already loaded" in ask(chat, "cqrs 3").to_model
    assert chat.prompt("add a command").to_model == ""


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ("cqrs read_models, command", ["COMMAND", "READ"]),
        ("CQRS 2 projections", ["READ"]),
        ('"handlers.md#Delivery"', ["DELIVERY", "OUTBOX", "INBOX"]),
        ("cqrs checklist.md", ["CHECKLIST"]),
        ("knowledge/cqrs/", ALL),
        ("the outbox", ["OUTBOX"]),
    ],
)
def test_the_skill_loads_what_it_is_asked_for(shop, project, arguments, expected):
    assert marks(project.start_chat().prompt(f"/{SKILL} {arguments}")) == expected


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ("", "- cqrs: Split reads and writes"),
        ("notes.md", "No pack, file or topic"),
        ("cqrs sagas", "Its sections: Command, Read Model, Delivery"),
    ],
)
def test_the_skill_says_what_there_is_each_time(shop, project, arguments, expected):
    project.write("notes.md", "COMMAND-TEXT")
    chat = project.start_chat()
    for answer in (ask(chat, arguments), ask(chat, arguments)):
        assert expected in answer.to_model
        assert marks(answer) == []


def test_the_skill_answers_in_a_project_with_no_packs(project):
    assert "no knowledge packs" in ask(project.start_chat(), "").to_model


def test_what_was_loaded_comes_back_after_compaction_and_in_a_refresh(shop, project):
    chat = project.start_chat()
    chat.prompt("drain the outbox")
    chat.prompt()
    assert marks(chat.compact()) == ["OUTBOX"]
    assert marks(chat.prompt("refresh context")) == ["OUTBOX"]


def test_only_an_edit_to_a_loaded_section_is_sent(shop, project):
    chat = project.start_chat()
    chat.prompt("drain the outbox")
    text = (project.root / HANDLERS).read_text()
    project.write(HANDLERS, text.replace("INBOX-TEXT", "INBOX-TEXT, edited"))
    assert chat.prompt().to_model == ""
    project.write(HANDLERS, text.replace("OUTBOX-TEXT", "OUTBOX-TEXT, edited"))
    answer = chat.prompt()
    assert marks(answer) == ["OUTBOX"]
    assert "edited" in answer.to_model


def test_a_pack_or_a_heading_added_during_the_conversation_is_found(project):
    chat = project.start_chat()
    project.write(".claude/knowledge/ops/a.md", "## Rollbacks\nROLL\n")
    assert "ROLL" in chat.prompt("explain rollbacks").to_model
    project.write(".claude/knowledge/ops/a.md", "## Rollbacks\nROLL\n## Canaries\nBIRD\n")
    assert "BIRD" in chat.prompt("add a canary").to_model


def test_a_pack_that_always_loads_reaches_every_agent_once(shop, project):
    manifest = project.root / ".claude/knowledge/cqrs/manifest.yaml"
    manifest.write_text(manifest.read_text() + "loading: {auto_load: true}\n")
    shop.agent("dev", "required: [knowledge/cqrs/, knowledge/cqrs/handlers.md#Command]")
    chat = project.start_chat()
    assert marks(chat.opening) == ALL
    assert chat.prompt("drain the outbox").to_model == ""
    for kind in ("general-purpose", "dev"):
        assert marks(chat.subagent("drain the outbox", kind).opening) == ALL


def test_each_agent_has_its_own_knowledge(shop, project):
    chat = project.start_chat()
    chat.prompt("add a command")
    assert marks(chat.subagent("drain the outbox").opening) == ["OUTBOX"]
    assert chat.prompt().to_model == ""
    assert marks(chat.prompt("drain the outbox")) == ["OUTBOX"]


def test_a_contract_and_its_report_come_back_after_compaction(shop, project):
    project.write("docs/a.md", "LOOSE\n")
    shop.agent("dev", "required: [docs/a.md, knowledge/cqrs/]")
    child = project.start_chat().subagent("drain the outbox", "dev")
    child.bash()
    for answer in (child.opening, child.compact()):
        text = answer.to_model
        assert marks(answer) == ["OUTBOX"]
        assert text.index("LOOSE") < text.index("OUTBOX-TEXT") < text.index("## Context Loaded")
        assert "- [x] knowledge/cqrs/ (Level 2: Delivery > Outbox)" in text
        assert "Split reads and writes" not in text


def test_a_condition_met_later_loads_its_source_for_that_agent_alone(shop, project):
    project.write("docs/sql.md", "SQL-GUIDE\n")
    shop.agent("dev", "conditional: [{source: docs/sql.md, paths: db/**}]")
    chat = project.start_chat()
    child = chat.subagent(kind="dev")
    assert "SQL-GUIDE" not in child.opening.to_model + chat.read("db/1.sql").to_model
    assert "SQL-GUIDE" in child.read("db/1.sql").to_model
    assert child.read("db/2.sql").to_model == ""
    assert "- [x] docs/sql.md" in child.compact().to_model


def test_an_agent_keeps_what_is_also_another_agents_conditional_source(shop, project):
    shop.agent("dev", "conditional: [{source: knowledge/cqrs/checklist.md, topics: audit}]")
    chat = project.start_chat()
    assert marks(ask(chat, "checklist.md")) == ["CHECKLIST"]
    assert chat.prompt().to_model == ""
    assert marks(chat.prompt("refresh context")) == ["CHECKLIST"]
    assert marks(chat.compact()) == ["CHECKLIST"]


def test_a_pending_source_is_loaded_by_its_path(shop, project):
    project.write("docs/design.md", "DESIGN\n")
    shop.agent("dev", "conditional: [{source: docs/design.md, condition: When in doubt}]")
    child = project.start_chat().subagent(kind="dev")
    assert "- [ ] docs/design.md (Load condition: in doubt)" in child.opening.to_model
    assert "DESIGN" in ask(child, "docs/design.md").to_model
    assert child.bash().to_model == ""


def test_a_bad_manifest_is_reported_once_and_the_other_packs_load(shop, project):
    project.write(".claude/knowledge/ops/manifest.yaml", "files: [a.md")
    chat = project.start_chat()
    answer = chat.prompt("drain the outbox")
    assert marks(answer) == ["OUTBOX"]
    assert (chat.opening.shown + answer.shown).count("ops/manifest.yaml: not valid YAML") == 1


def test_cache_prints_what_is_loaded(shop, project):
    shop.pack_file("ops/a.md", "A\n")
    shop.pack_file("later/a.md", "B\n")
    shop.agent("dev", "required: [ops]\nconditional: [{source: later, condition: When asked}]")
    chat = project.start_chat(agent_type="dev")
    chat.prompt("rebuild the projection")
    cache = yaml.safe_load(project.cli("knowledge", "cache").stdout)
    assert cache["cache"]["session_id"] == chat.session
    assert cache["loaded"] == [
        {
            "pack": "cqrs",
            "level": 2,
            "fragments_loaded": [{"file": "handlers.md", "sections": ["read_model"]}],
        },
        {"pack": "ops", "level": 3, "files_loaded": ["a.md"]},
    ]
    assert cache["pending_load"] == [{"pack": "later", "sections": [], "reason": "When asked"}]


def test_a_damaged_index_is_rebuilt_and_a_newer_one_is_left_alone(shop, project):
    project.start_chat()
    (index,) = project.state.glob("cache/*/knowledge.json")
    newer = json.dumps({"format": 99})
    for damage in (index.read_text()[:200], "[]", newer):
        index.write_text(damage)
        assert marks(project.start_chat().prompt("drain the outbox")) == ["OUTBOX"]
    assert index.read_text() == newer


def test_a_hundred_packs_add_a_bounded_number_of_watched_paths(project):
    for number in range(100):
        for name in "abcde":
            text = f"## Topic{number}{name}\n<{number}{name}>\n## Other{number}{name}\nx\n"
            project.write(f".claude/knowledge/p{number}/{name}.md", text)
    chat = project.start_chat()
    assert "<99e>" in chat.prompt("explain topic99e").to_model
    (alarm,) = project.state.glob("conversations/*/alarm-main.json")
    watched = [path for path in json.loads(alarm.read_text())["stamps"] if "/knowledge/" in path]
    assert len(watched) < 210
    project.write(".claude/knowledge/p99/e.md", "## Topic99e\nEDITED\n")
    assert "EDITED" in chat.prompt().to_model


def test_the_example_project_has_no_problems(project):
    shutil.copytree(PLUGIN / "examples/bookshop", project.root, dirs_exist_ok=True)
    listed = project.json("knowledge", "list")
    assert (len(listed["packs"]), len(listed["agents"]), listed["problems"]) == (2, 2, [])


def test_a_library_too_slow_to_index_at_once_is_finished_by_later_scans(shop, project, monkeypatch):
    def scan():
        reader = Reader([str(project.root)])
        found = find_project(str(project.root))
        library = Library(found, Settings(), reader, (project.state / "index").as_posix())
        return len(library.shelf.packs), reader.watched

    for number in range(5):
        shop.pack_file(f"p{number}/a.md", "A\n")
    seconds = itertools.count(step=0.3)
    monkeypatch.setattr(time, "monotonic", lambda: next(seconds))
    indexed, watched = scan()
    assert 0 < indexed < 6
    assert any(bare.stamp(path) != seen for path, seen in watched.items())
    assert [scan()[0] for _ in range(5)][-1] == 6
