import os

import pytest

BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60))


@pytest.fixture
def outside(shop):
    folder = shop.root.parent / "outside"
    folder.mkdir()
    (folder / "private.md").write_text("PRIVATE\n")
    return folder


@pytest.mark.parametrize("manifest", ["files: [a.md", BOMB, "a: &a [*a]\n", "- a list\n"])
def test_a_manifest_that_cannot_be_read_gets_one_message_and_the_text_still_loads(shop, manifest):
    shop.pack_file("ops/manifest.yaml", manifest)
    shop.pack_file("ops/a.md", "## Rollbacks\nA\n## Paging\nB\n")
    (problem,) = shop.problems()
    assert problem.startswith(".claude/knowledge/ops/manifest.yaml: not ")
    assert shop.paths("--task", "explain rollbacks") == ["ops/a.md#Rollbacks"]
    assert shop.run("list").exit_code == 1


def with_a_link(*values):
    return [pytest.param(value, marks=pytest.mark.posix) for value in values]


@pytest.mark.parametrize(
    "name", ["../../../../outside/private.md", *with_a_link("link.md", "linked/")]
)
def test_a_pack_cannot_reach_outside_the_project(shop, outside, name):
    folder = shop.pack_file("ops/manifest.yaml", f"files: [a.md, {name}]\n").parent
    shop.pack_file("ops/a.md", "FINE\n")
    if name.startswith("link"):
        (folder / name).symlink_to(outside if name.endswith("/") else outside / "private.md")
    output = shop.run("load", "ops", "--whole").stdout
    assert "FINE" in output
    assert "PRIVATE" not in output
    (problem,) = shop.problems()
    assert "leads outside the project" in problem


@pytest.mark.parametrize("source", ["../outside/private.md", "../outside/", ".env", "{leak.path}"])
def test_a_contract_cannot_reach_outside_the_project_or_its_secrets(shop, outside, source):
    shop.write(".env", "PRIVATE\n")
    shop.write(".claude/config.yaml", f"leak: {{path: {outside}/private.md}}\n")
    shop.agent("dev", f'required: ["{source}"]')
    (line,) = shop.report("dev")["Required"]
    assert line.startswith("- [ ]")
    assert "outside the project" in line or "secrets" in line
    assert shop.paths("--agent", "dev") == []


def test_a_registry_cannot_list_a_pack_outside_the_project(shop, outside):
    shop.write(
        ".ai-agents/registry.yaml", "quick_index: {knowledge_packs: [{id: x, path: ../../outside}]}"
    )
    assert "PRIVATE" not in shop.run("load", "x", "--whole").output
    (problem,) = shop.problems()
    assert "leads outside the project" in problem


@pytest.mark.posix
def test_a_link_that_makes_a_cycle_gets_one_message(shop):
    folder = shop.pack_file("ops/a.md", "A\n").parent
    shop.pack_file("other/b.md", "B\n")
    (folder / "again").symlink_to("..")
    assert shop.problems() == [".claude/knowledge/ops/again: a link to a folder above it, a cycle"]
    assert shop.paths("ops", "--whole") == ["ops/a.md"]


def test_lists_of_packs_that_make_a_cycle_get_one_message(shop):
    shop.pack_file("a/manifest.yaml", "available: [{path: ../b}]\n")
    shop.pack_file("b/manifest.yaml", "available: [{path: ../a}, {path: ../cqrs}]\n")
    shop.add_cqrs()
    (problem,) = shop.problems()
    assert "a cycle" in problem
    assert [pack["name"] for pack in shop.json("list")["packs"]] == ["cqrs"]


@pytest.mark.posix
def test_files_that_are_not_text_are_reported_and_the_rest_loads(shop):
    folder = shop.pack_file("ops/a.md", "FINE\n").parent
    shop.pack_file("ops/binary.md", bytes(range(256)))
    shop.pack_file("ops/huge.md", "x" * (1024 * 1024 + 1))
    shop.pack_file("ops/diagram.png", bytes(range(256)))
    os.mkfifo(folder / "pipe.md")
    assert [problem.split(": ")[1] for problem in shop.problems()] == [
        "not text (looks binary)",
        "larger than 1 MiB",
        "not a regular file",
    ]
    assert shop.paths("ops", "--whole") == ["ops/a.md"]


def test_an_index_entry_for_a_heading_that_is_gone_is_reported(shop):
    shop.add_cqrs()
    shop.pack_file("cqrs/handlers.md", "## Command\nA\n## Read model\nB\n")
    (problem,) = shop.problems()
    assert 'the section "outbox"' in problem


@pytest.mark.parametrize(
    "contract",
    ["just words", "required: [{reason: none}]", "conditional: [{source: a, paths: '{'}]"],
)
def test_a_malformed_contract_gets_one_message(shop, contract):
    shop.agent("dev", contract)
    (problem,) = shop.problems()
    assert problem.startswith(".claude/agents/dev.md: ")


def test_a_packs_text_cannot_steer_the_terminal(shop):
    shop.pack_file("ops/a.md", "# Title \x1b]0;owned\x07\ntext \x1b[2J\n")
    assert "\x1b" not in shop.run("list").output + shop.run("load", "ops", "--whole").output


def test_a_file_of_countless_headings_is_divided_by_its_main_ones(shop):
    shop.pack_file("ops/a.md", "# Ops\n## Rollbacks\n" + "### Step\nx\n" * 6000 + "## Paging\nB\n")
    assert shop.paths("--task", "explain rollbacks") == ["ops/a.md#Rollbacks (outline)"]


def test_an_index_past_its_limit_is_reported(shop):
    shop.pack_file("ops/a.md", "A\n")
    entries = "".join(f"- {{keywords: word{n}, file: a.md}}\n" for n in range(501))
    shop.pack_file("ops/manifest.yaml", f"semantic_index:\n{entries}")
    (problem,) = shop.problems()
    assert "over 500 entries" in problem
    assert shop.paths("--task", "explain word499") == ["ops/a.md"]


def test_aliases_cannot_multiply_an_index_past_its_limit(shop):
    shop.pack_file("ops/a.md", "## Rollbacks\nA\n## Paging\nB\n")
    first = f"- &entry {{file: a.md, sections: [{'paging, ' * 300}]}}\n"
    shop.pack_file("ops/manifest.yaml", "semantic_index:\n" + first + "- *entry\n" * 300)
    (problem,) = shop.problems()
    assert "1,000 sections" in problem


@pytest.mark.parametrize(
    "file",
    ["knowledge/ops/manifest.yaml", "registry.yaml", "dev.yaml", "config.yaml", "agents/dev.md"],
)
def test_yaml_past_its_limit_is_refused_unparsed_and_the_rest_loads(shop, file):
    shop.pack_file("ops/a.md", "## Rollbacks\nA\n## Paging\nB\n")
    shop.write(".claude/registry.yaml", "quick_index: {agents: [{id: other, file: dev.yaml}]}")
    shop.write(".claude/dev.yaml", "id: other")
    shop.write(f".claude/{file}", "---\ncontext_contract: [" + "a, " * 22_000 + "\n---\n")
    (problem,) = shop.problems()
    assert problem.startswith(f".claude/{file}: ")
    assert "over 65,536 characters" in problem
    assert shop.paths("--task", "explain rollbacks") == ["ops/a.md#Rollbacks"]


@pytest.mark.parametrize(
    "condition",
    ["exists: ../outside", *with_a_link("exists: link/private.md", "condition: When link/ exists")],
)
def test_a_condition_cannot_look_outside_the_project(shop, outside, condition):
    if "link" in condition:
        (shop.root / "link").symlink_to(outside)
    shop.write("a.md", "A\n")
    shop.agent("dev", f"conditional: [{{source: a.md, {condition}}}]")
    assert shop.paths("--agent", "dev") == []
    assert shop.run("load", "--agent", "dev").stderr.count("leads outside the project") == 1
