import pytest

REGISTRY = """\
version: "2.0"
quick_index:
  agents:
    - {id: migrator, file: agents/migrator.yaml, entry_commands: ["#migrate"]}
  knowledge_packs:
    - {id: core, path: knowledge/core/, always_load: true, priority: 1, files: [basics.md]}
    - id: cqrs
      path: knowledge/patterns/cqrs/
      conditional: "pattern.active == 'cqrs'"  # from config.yaml
      priority: 2
    - {id: house, path: knowledge/house/, always_load: false, priority: 3}
    - {id: later, path: knowledge/later/, generated: true}
context_graph:
  migrator: {requires: [knowledge/house/]}
  planner: {requires: [knowledge/core/]}
"""


@pytest.fixture
def team(shop):
    files = {
        "registry.yaml": REGISTRY,
        "config.yaml": "pattern: {active: cqrs}\n",
        "workspace/state/session.yaml": 'session: {id: "", debug_mode: false}\n',
        "workspace/state/active-change.yaml": "change: {id: c-7}\n",
        "workspace/artifacts/c-7/plan.md": "PLAN\n",
        "knowledge/core/basics.md": "BASICS\n",
        "knowledge/house/manifest.yaml": """\
            loading: {priority: 0, auto_load: true}
            files: [{path: here.md}, {path: gone.md, required: true}, {path: x.md, required: false}]
            """,
        "knowledge/house/here.md": "HERE\n",
        "knowledge/patterns/manifest.yaml": "available: [{id: cqrs, path: cqrs/}]\n",
        "knowledge/patterns/sagas/a.md": "## Compensation\nA\n## Timeouts\nB\n",
        "agents/migrator.yaml": """\
            context_contract:
              required: [{source: knowledge/core/}, {source: "knowledge/patterns/{active}/"}]
              conditional:
                - source: workspace/artifacts/{change-id}/plan.md
                  condition: When a plan exists
            """,
    }
    for path, text in files.items():
        shop.write(f".ai-agents/{path}", text)
    shop.add_cqrs(".ai-agents/knowledge/patterns")
    return shop


def test_the_registry_wins_over_a_manifest_and_an_index_of_packs_is_no_pack(team):
    listed = team.json("list")
    assert [(pack["name"], pack["loads"]) for pack in listed["packs"]] == [
        ("core", "always"),
        ("patterns/cqrs", "by need"),
        ("house", "by need"),
        ("patterns/sagas", "by need"),
    ]
    assert listed["problems"] == []


def test_a_registrys_contract_has_its_placeholders_filled(team):
    assert team.report("migrator", "add a command") == {
        "Required": [
            "- [x] knowledge/core/ (Level 3)",
            "- [x] knowledge/patterns/cqrs/ (Level 2: Command)",
        ],
        "Conditional (loaded)": ["- [x] workspace/artifacts/c-7/plan.md"],
        "Conditional (pending)": [],
    }


def test_the_context_graph_serves_an_agent_with_no_contract(team):
    assert team.paths("--agent", "planner") == ["core/basics.md"]


def test_a_packs_missing_required_file_is_unticked(team):
    team.agent("dev", "required: [knowledge/house/]")
    assert team.report("dev")["Required"] == [
        "- [x] knowledge/house/ (Level 3)",
        "- [ ] knowledge/house/gone.md (not found)",
    ]
    assert "✗ gone.md - not found" in team.run("list").stdout


def test_a_pack_whose_condition_is_false_loads_only_when_named(team):
    team.write(".ai-agents/config.yaml", "pattern: {active: sagas}\n")
    assert team.paths("--task", "drain the outbox") == []
    assert len(team.paths("--task", "drain the outbox, the CQRS way")) == 1


def test_the_configuration_orders_packs_and_makes_the_inactive_ones_lazy(team):
    team.write(
        ".ai-agents/config.yaml",
        """\
        pattern: {active: cqrs}
        knowledge: {loading_order: [house/*, core/*], lazy_load: ["patterns/{inactive}/*"]}
        """,
    )
    assert [(pack["name"], pack["loads"]) for pack in team.json("list")["packs"]] == [
        ("house", "by need"),
        ("core", "always"),
        ("patterns/cqrs", "by need"),
        ("patterns/sagas", "when named"),
    ]


def test_the_setting_names_a_registry_elsewhere(team):
    (team.root / ".ai-agents").rename(team.root / "team")
    assert team.json("list")["packs"] == []
    team.write(".claude/config.json", '{"context": {"registry": "team/registry.yaml"}}')
    assert len(team.json("list")["packs"]) == 4
    team.write(".claude/config.json", '{"context": {"registry": "gone.yaml"}}')
    assert team.problems() == ["gone.yaml: not found"]
