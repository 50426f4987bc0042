import json

import pytest
from click.testing import CliRunner

from context_refresh.cli.main import main

LOADED, PENDING = "Conditional (loaded)", "Conditional (pending)"
STATE = ".claude/workspace/state/session.yaml"


def test_the_order_is_state_required_conditional_report(shop):
    shop.write(STATE, "workflow: {current_phase: design}\n")
    shop.write("docs/a.md", "A\n")
    shop.write("docs/b.md", "B\n")
    shop.agent("dev", "conditional: [{source: docs/a.md, exists: docs}]\nrequired: [docs/b.md]")
    paths = [item["path"] for item in shop.json("load", "--agent", "dev")["items"]]
    assert paths == [STATE, "docs/b.md", "docs/a.md", "Context Loaded"]


@pytest.mark.parametrize(
    ("task", "detail"),
    [("", "Level 1"), ("add a command", "Level 2: Command"), ("export invoices", "Level 3")],
)
def test_the_report_gives_levels_and_sections(shop, task, detail):
    shop.add_cqrs()
    shop.agent("dev", "required: [{source: knowledge/cqrs/}]")
    assert shop.report("dev", task)["Required"] == [f"- [x] knowledge/cqrs/ ({detail})"]


def test_a_contract_can_settle_the_level(shop):
    shop.add_cqrs()
    shop.agent("dev", "required: [{source: cqrs, level: 3}]")
    assert shop.report("dev")["Required"] == ["- [x] cqrs (Level 3)"]


def test_a_small_folder_with_no_index_goes_whole(shop):
    shop.write("docs/adr/1.md", "# One\nA\n")
    shop.write("docs/adr/2.md", "# Two\nB\n")
    shop.agent("dev", "required: [docs/adr/]")
    assert shop.paths("--agent", "dev") == ["docs/adr/1.md", "docs/adr/2.md"]


def test_a_missing_source_is_unticked_and_the_rest_loads(shop):
    shop.write("docs/b.md", "# B\ntext\n")
    shop.agent("dev", 'required: [docs/a.md, "x/{change-id}/y.md", "docs/b.md#Nope", docs/b.md]')
    assert shop.report("dev")["Required"] == [
        "- [ ] docs/a.md (not found)",
        "- [ ] x/{change-id}/y.md (change.id is not set)",
        "- [ ] docs/b.md#Nope (no heading fits)",
        "- [x] docs/b.md",
    ]


@pytest.mark.parametrize(
    ("condition", "is_met"),
    [
        ("topics: [invoice]", True),
        ("topics: refunds, tax", False),
        ("paths: db/**", True),
        ("paths: [db/**, '!*.sql']", False),
        ("paths: ui/**", False),
        ("exists: docs/guide.md", True),
        ("exists: docs/other.md", False),
        ("condition: When a SQL guide exists", True),
        ("condition: When `docs/other.md` exists.", False),
        ("condition: When no other guide exists", False),
        ("condition: workflow.current_phase == 'design'", True),
        ("condition: workflow.current_phase != design", False),
        ("condition: workflow.current_phase in [plan, 'design'] and not session.debug_mode", True),
        ("condition: session.debug_mode || lock.held_by == 'a or b'", False),
        ("topics: [invoice]\n    condition: session.debug_mode == false", True),
        ("topics: [invoice]\n    exists: docs/other.md", False),
        ("when: session.debug_mode == false", False),
        ("condition: When the design is in doubt", False),
    ],
)
def test_conditions(shop, condition, is_met):
    shop.write(STATE, "session: {debug_mode: false}\nworkflow: {current_phase: design}\n")
    shop.write("docs/guide.md", "GUIDE\n")
    shop.agent("dev", f"conditional:\n  - source: docs/guide.md\n    {condition}")
    task = "Store the invoices; see `db/0001.sql`."
    report = shop.report("dev", task)
    assert (len(report[LOADED]), len(report[PENDING])) == (is_met, not is_met)
    assert ("docs/guide.md" in shop.paths("--agent", "dev", "--task", task)) == is_met


def test_prose_is_pending_with_its_words_and_how_to_load_it(shop):
    shop.add_cqrs()
    shop.agent("dev", "conditional: [{source: knowledge/cqrs/, condition: When events matter}]")
    text = shop.run("load", "--agent", "dev", "--task", "export invoices").stdout
    assert "- [ ] knowledge/cqrs/ (Load condition: events matter)" in text
    assert "context-refresh:knowledge" in text
    assert shop.report("dev", "add a command")[LOADED] == [
        "- [x] knowledge/cqrs/ (Level 2: Command)"
    ]


def test_a_pack_stays_pending_when_another_source_brings_one_of_its_files(shop):
    shop.add_cqrs()
    shop.agent(
        "dev",
        """
        required: [knowledge/cqrs/checklist.md]
        conditional: [{source: knowledge/cqrs/, condition: When events matter}]
        """,
    )
    assert len(shop.report("dev")[PENDING]) == 1


def test_the_users_agent_may_name_the_users_files_and_a_repositorys_may_not(shop):
    (shop.user_folder / "style.md").write_text("MY-STYLE\n")
    theirs = shop.agent("theirs", f"required: [{shop.user_folder}/style.md, ~/.claude/style.md]")
    (shop.user_folder / "agents").mkdir()
    (shop.user_folder / "agents/mine.md").write_text(theirs.read_text().replace("theirs", "mine"))
    assert "MY-STYLE" in shop.run("load", "--agent", "mine").stdout
    refused = shop.run("load", "--agent", "theirs").stdout
    assert "MY-STYLE" not in refused
    assert "leads outside the project" in refused


def test_an_agent_is_known_by_its_name_rather_than_its_file(shop):
    shop.write("a.md", "A\n")
    file = shop.agent("Dev", "required: [a.md]")
    file.rename(file.with_name("other.md"))
    assert shop.paths("--agent", "dev") == ["a.md"]
    assert shop.run("load", "--agent", "other").exit_code == 1


def test_a_condition_that_is_not_text_is_reported_and_its_source_stays_pending(shop):
    shop.write("docs/guide.md", "GUIDE\n")
    shop.agent("dev", "conditional: [{source: docs/guide.md, condition: {topics: [invoice]}}]")
    (problem,) = shop.problems()
    assert "has a condition that is not text" in problem
    assert len(shop.report("dev", "store the invoice")[PENDING]) == 1


def test_preview_lists_a_source_of_two_contracts_once(shop):
    shop.write("docs/guide.md", "GUIDE\n")
    shop.agent("dev", "conditional: [{source: docs/guide.md, topics: [invoice]}]")
    shop.agent("tester", "conditional: [{source: docs/guide.md, paths: db/**}]")
    result = CliRunner().invoke(main, ["preview", "--json", "--project", str(shop.root)])
    names = [item["name"] for item in json.loads(result.stdout)["items"]]
    assert names.count("knowledge:docs/guide.md") == 1


def test_a_keyword_in_a_long_task_gets_its_section_of_a_required_pack(shop):
    shop.add_cqrs()
    text = " ".join(f"word{number}" for number in range(30))
    shop.pack_file("cqrs/handlers.md", f"## Command\n{text}\n## Read model\nB\n## Outbox\nC\n")
    shop.agent("dev", "required: [knowledge/cqrs/]")
    task = "Implement a new command for orders in the user service, with validation and unit tests"
    assert shop.paths("--agent", "dev", "--task", task) == ["cqrs/handlers.md#Command"]
