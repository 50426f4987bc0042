import pytest


def long_guide(title, sections=30):
    filler = "This paragraph gives the history of the matter at some length.\n" * 8
    parts = (
        f"## {title} part{n}\n\n{filler}\nYou must keep {title}{n}.\n" for n in range(sections)
    )
    return f"# {title}\n\n" + "\n".join(parts) + "\n```sh\nshopctl example\n```\n"


def test_level_1_is_the_manifest_without_any_text(shop):
    shop.add_cqrs()
    text = shop.run("load", "cqrs", "--level", "1").stdout
    assert "Split reads and writes" in text
    assert "handlers.md (Commands and queries)" in text
    assert "-TEXT" not in text


@pytest.mark.parametrize(
    ("task", "level"),
    [
        ("", 1),
        ("take a look", 1),
        ("add a command to cancel orders", 2),
        ("export the invoices", 3),
    ],
)
def test_the_task_decides_the_level(shop, task, level):
    shop.add_cqrs()
    assert shop.json("load", "cqrs", "--task", task)["loaded"][0]["level"] == level


def test_a_section_comes_alone_under_its_heading_path(shop):
    shop.add_cqrs()
    (item,) = shop.json("load", "--task", "drain the outbox")["items"]
    assert item["name"] == "knowledge:cqrs/handlers.md#Delivery > Outbox"
    assert item["text"] == "# Handlers\n## Delivery\n### Outbox\n\nOUTBOX-TEXT\n"


@pytest.mark.parametrize(
    ("task", "expected"),
    [
        ("rebuild the PROJECTIONS", ["cqrs/handlers.md#Read Model"]),
        ("the OrderProjection is behind", ["cqrs/handlers.md#Read Model"]),
        ("which model do we read?", ["cqrs/handlers.md#Read Model"]),
        ("重建projection的数据", ["cqrs/handlers.md#Read Model"]),
        ("audit the refund handler", ["cqrs/checklist.md"]),
        ("what is cqrs?", ["cqrs/manifest.yaml"]),
        ("export the invoices, following the cqrs pack", ["cqrs/handlers.md", "cqrs/checklist.md"]),
        ("read the notes, tidy up every stray import and then rename the model", []),
        ("add a command for the order list page", ["cqrs/handlers.md#Command"]),
        ("add a command handler class for gift cards", ["cqrs/handlers.md#Command"]),
        ("make the footer blue", []),
    ],
)
def test_what_a_prompt_selects(shop, task, expected):
    shop.add_cqrs()
    assert shop.paths("--task", task) == expected


def test_shared_words_alone_send_no_text(shop):
    shop.pack_file("ops/a.md", "# Ops\n## Rollbacks\nthe canary takes traffic for ten minutes\n")
    assert shop.paths("--task", "the canary takes traffic for ten minutes") == []
    assert shop.paths("--task", "how do I roll back?") == ["ops/a.md#Rollbacks"]


@pytest.mark.parametrize(
    ("task", "is_loaded"),
    [
        ("the callback from the provider arrives twice for some payments", True),
        ("hoist the callback above the early exit in the tooltip widget", False),
    ],
)
def test_an_everyday_keyword_needs_another_word_of_its_section(shop, task, is_loaded):
    shop.pack_file("pay/manifest.yaml", "semantic_index: [{keywords: callback, file: a.md}]")
    shop.pack_file(
        "pay/a.md",
        "The provider posts each payment event to us. Verify its signature against the raw body, "
        "reject stale timestamps, store it, answer quickly and leave the rest to a worker.",
    )
    assert bool(shop.paths("--task", task)) == is_loaded


def test_a_task_with_commas_is_not_taken_for_a_list_of_headings(shop):
    shop.add_cqrs()
    task = "fix the projection, outbox, and so on"
    assert len(shop.paths("cqrs", "--level", "2", "--task", task)) == 2


def test_a_longer_keyword_wins_over_a_word_in_it(shop):
    shop.pack_file("money/a.md", "## Currency swaps\nA\n## Swaps\nB\n")
    assert shop.paths("--task", "price a currency swap") == ["money/a.md#Currency swaps"]


def test_a_plain_folder_is_indexed_by_its_headings(shop):
    shop.pack_file("ops/run.md", "# Running\n## 🚀 2. Caching\nA\n## Examples\nB\n## 退款流程\nC\n")
    shop.pack_file("ops/deep/on-call.md", "Pager rota.\n")
    assert shop.paths("--task", "the cache is stale") == ["ops/run.md#🚀 2. Caching"]
    assert shop.paths("--task", "请说明退款流程的步骤") == ["ops/run.md#退款流程"]
    assert shop.paths("--task", "give me some examples") == []
    assert shop.paths("ops", "--level", "3") == ["ops/run.md", "ops/deep/on-call.md"]
    assert "Caching" in shop.run("load", "ops").stdout


def test_packs_are_found_at_any_depth_and_loose_files_make_one(shop):
    shop.pack_file("README.md", "About the packs.")
    shop.pack_file("glossary.md", "Words.")
    shop.pack_file("patterns/README.md", "About the patterns.")
    shop.pack_file("patterns/sagas/a.md", "Sagas.")
    shop.add_cqrs(".claude/knowledge/patterns")
    names = [pack["name"] for pack in shop.json("list")["packs"]]
    assert names == ["knowledge", "patterns/cqrs", "patterns/sagas"]


def test_a_long_file_is_outlined_unless_it_is_asked_for_whole(shop):
    guide = long_guide("Stock")
    shop.pack_file("big/guide.md", guide)
    (item,) = shop.json("load", "big", "--level", "3")["items"]
    assert item["tokens"] < 1500
    for kept in ("## Stock part29", "You must keep Stock17.", "shopctl example"):
        assert kept in item["text"]
    assert "The rest is in .claude/knowledge/big/guide.md" in item["text"]
    assert shop.json("load", "big", "--whole")["items"][0]["text"] == guide
    assert shop.json("load", "big/guide.md")["items"][0]["text"] == guide


def test_no_level_passes_its_limit_and_what_is_left_out_is_named(shop):
    for number in range(40):
        shop.pack_file(f"big/guide-{number:02}.md", long_guide(f"Ledger x{number}", 5 + number))
    assert shop.json("load", "big", "--level", "1")["tokens"] <= 200
    assert 500 < shop.json("load", "big", "--level", "2", "--task", "ledger")["tokens"] <= 1500
    whole = shop.json("load", "big", "--level", "3")
    assert 3000 < whole["tokens"] <= 5000
    assert "guide-39.md" in whole["items"][-1]["text"]


def test_a_section_too_long_for_level_2_is_outlined(shop):
    shop.pack_file("big/a.md", "## Chargebacks\n" + "Some words about them.\n" * 600 + "## B\nx\n")
    item, pointer = shop.json("load", "--task", "list the chargebacks")["items"]
    assert pointer["text"] == "- .claude/knowledge/big/a.md:1-601 Chargebacks\n"
    assert item["path"] == "big/a.md#Chargebacks (outline)"
    assert item["tokens"] <= 1500


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_saved_on_windows_give_the_same_result(shop, encoding):
    shop.add_cqrs()
    clean = shop.json("load", "--task", "drain the outbox")
    for file in list(shop.root.glob(".claude/knowledge/cqrs/*")):
        text = file.read_text().replace("semantic_index", "Semantic-Index").replace("\n", "\r\n")
        file.unlink()
        file.with_name(file.name.replace("manifest", "Manifest")).write_bytes(text.encode(encoding))
    assert shop.json("load", "--task", "drain the outbox") == clean
    assert shop.paths("--task", "the write side") == ["cqrs/handlers.md#Command"]


def test_an_unknown_name_lists_what_there_is(shop):
    shop.add_cqrs()
    result = shop.run("load", "cqsr")
    assert result.exit_code == 1
    assert "- cqrs: Split reads and writes" in result.stderr
    assert shop.run("load").exit_code == 2


def test_an_indexed_section_wins_over_a_scenario_for_its_whole_file(shop):
    shop.add_cqrs()
    manifest = shop.root / ".claude/knowledge/cqrs/manifest.yaml"
    manifest.write_text(manifest.read_text() + "  - {name: Add a command, files: [handlers.md]}\n")
    assert shop.paths("--task", "add a command handler") == ["cqrs/handlers.md#Command"]


@pytest.mark.parametrize("entry", ["a.md#Paging", "{files: [a.md], sections: paging}"])
def test_an_index_may_be_a_mapping_from_keywords(shop, entry):
    shop.pack_file("ops/manifest.yml", f"semantic_index:\n  night alarm: {entry}\n")
    shop.pack_file("ops/a.md", "## Rollbacks\nA\n## Paging\nB\n")
    assert shop.paths("--task", "mute the night alarm") == ["ops/a.md#Paging"]
