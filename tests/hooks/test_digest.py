"""A clock sends a digest of the files that are in view already."""

import pytest

from context_refresh.text.strings import count_tokens
from tests.rig.handbook import RULES, handbook, notes


def chat_with(project, text, **settings):
    project.configure(core=False, periodicRefresh={"interval": 1, "cooldown": 0}, **settings)
    project.write("CLAUDE.md", text)
    return project.start_chat()


def quoted(answer):
    return answer.to_model.partition("still holds) ===\n")[2].split("\n")


def test_a_clock_sends_the_rules_word_for_word_under_their_headings(project):
    project.rule("db.yml", "migrations: reversible")
    answer = chat_with(project, handbook()).prompt()

    lines = quoted(answer)
    assert "migrations: reversible" in answer.to_model
    assert "CLAUDE.md (an excerpt; the whole file still holds)" in answer.to_model
    assert "\n".join(["## Conventions", *RULES]) in answer.to_model
    assert "or the build fails:\n```sh\nmake tidy\n```" in answer.to_model
    assert lines == [line for line in handbook().split("\n") if line in lines]
    assert count_tokens("\n".join(lines)) <= 1500


def test_the_notice_keeps_its_list_and_gives_the_digest_one_line(project):
    project.rule("db.yml", "migrations: reversible")
    shown = chat_with(project, handbook()).prompt().shown
    assert "✓ db.yml" in shown
    assert "= 1 context file successfully" in shown
    assert [line for line in shown.split("\n") if "CLAUDE.md" in line] == [
        "Digest of CLAUDE.md: about 1,500 of 4,000 tokens."
    ]


@pytest.mark.parametrize(
    ("text", "digest"), [(notes("mail"), 1500), (handbook(), 0)], ids=["fit", "off"]
)
def test_files_go_whole_if_they_fit_or_the_digest_is_off(project, text, digest):
    sent = chat_with(project, text, digest=digest).prompt().to_model
    assert set(text.strip().split("\n")) <= set(sent.split("\n"))
    assert "excerpt" not in sent


def test_a_request_sends_everything(project):
    sent = chat_with(project, handbook()).prompt("refresh context").to_model
    assert set(handbook().split("\n")) <= set(sent.split("\n"))


def test_successive_digests_cover_the_rest(project):
    rules = [
        f"- Never let worker {n} write outside its own folder of the cache." for n in range(200)
    ]
    chat = chat_with(project, "\n".join(["# Rules", *rules]))
    first, *later = (set(quoted(answer)) for answer in chat.prompts(3))
    assert not set(rules) <= first
    assert set(rules) <= first.union(*later)


def test_the_work_at_hand_draws_its_rules_in(project):
    rules = [
        f"- Never let worker {n} write outside its own folder of the cache." for n in range(200)
    ]
    rules.append("- Never let the invoice renderer write outside its folder of the cache.")
    assert rules[-1] not in quoted(chat_with(project, "\n".join(rules)).prompt())
    assert rules[-1] in quoted(project.start_chat().prompt("fix the invoice renderer"))


def test_an_exception_goes_with_its_rule(project):
    pairs = [
        (f"Always lock table {n} first.", f"Unless it is table {n}'s copy.") for n in range(200)
    ]
    lines = quoted(chat_with(project, "\n\n".join(map("\n".join, pairs))).prompt())
    assert 0 < sum(rule in lines for rule, _ in pairs) < 200
    assert all((rule in lines) == (exception in lines) for rule, exception in pairs)


def test_structure_carries_a_file_with_no_cue_words(project):
    rules = ["- Pidä funktiot lyhyinä ja nimeä ne verbillä.", "- Kirjoita testi ennen korjausta."]
    text = handbook("\n".join(["## Käytännöt", *rules]))
    assert set(rules) <= set(quoted(chat_with(project, text, digest=300).prompt()))


@pytest.mark.parametrize(
    "rule",
    [
        "- Bump the schema's number.",
        "- New column: rebuild the views.",
        "- Then regenerate the index.",
        "- The views lag behind their tables by a minute on the main server;\n  wait for them.",
        "- Eliminar los archivos temporales.",
        "- 設定は同じ場所に置く。",
    ],
)
def test_a_plain_order_goes_before_shorter_descriptions(project, rule):
    facts = [f"- Shard {n} lives in bay {n}." for n in range(200)]
    text = "\n".join(["## Storage", *facts, rule])
    assert rule in "\n".join(quoted(chat_with(project, text, digest=200).prompt()))


def test_a_long_wrapped_sentence_goes_whole_or_not_at_all(project):
    middle = [
        f"the ledger of region {n}, the invoices that it has issued this year," for n in range(9)
    ]
    lines = ["Only once the auditors have signed and sent their report should you", *middle]
    lines.append("always delete all of them.")
    text = "\n".join(["## Audits", *lines, "", notes("mail")])
    for digest in (150, 300):
        sent = quoted(chat_with(project, text, digest=digest).prompt())
        assert [line for line in lines if line in sent] == (lines if digest == 300 else [])


def test_an_included_file_comes_whole_at_first_and_after_compaction(project):
    project.write("docs/team.md", handbook())
    chat = chat_with(project, "", include=["docs/team.md"])
    whole = set(handbook().split("\n"))
    assert whole <= set(chat.opening.to_model.split("\n"))
    assert not whole <= set(chat.prompt().to_model.split("\n"))
    assert whole <= set(chat.compact().to_model.split("\n"))


def test_a_lost_digest_does_not_bring_the_whole_file(project):
    project.configure(core=False, periodicRefresh={"toolCalls": 10})
    project.write("CLAUDE.md", handbook())
    chat = project.start_chat()
    chat.loses_text = True
    assert RULES[0] in chat.bash(times=10).to_model
    chat.loses_text = False
    assert [chat.bash().to_model for _ in range(5)] == [""] * 5


def test_an_agent_with_no_instruction_files_gets_their_digest_once(project):
    project.write("CLAUDE.md", handbook())
    chat = project.start_chat()
    explorer = chat.subagent(kind="Explore")
    assert set(RULES) <= set(quoted(explorer.opening))
    assert count_tokens(explorer.opening.to_model) < 2500
    assert [explorer.bash().to_model for _ in range(3)] == [""] * 3
    assert RULES[0] not in chat.subagent().opening.to_model


def test_over_the_budget_a_main_files_directives_outlast_what_it_imports(project):
    for name in ("a", "b", "c"):
        project.write(f"docs/{name}.md", notes(name))
    chat = chat_with(project, handbook("@docs/a.md @docs/b.md @docs/c.md"), budget=1500)
    sent = chat.prompt("refresh context").to_model
    assert all(rule in sent for rule in RULES)
    assert all(f"docs/{name}.md" in sent for name in "abc")
    assert sent.count("shard") > 5 * sum(sent.count(f"`{name}/part") for name in "abc")


def test_preview_shows_the_sections_and_the_next_digest(project):
    chat = chat_with(project, handbook())
    for _ in range(2):
        report = project.json("preview", "--sections")
        assert report["digest"][0]["text"].split("\n") == quoted(chat.prompt())
    sections = {section["name"]: section for section in report["items"][0]["sections"]}
    assert sections["Before every commit"] == {
        "name": "Before every commit",
        "tokens": 19,
        "moments": ["commit"],
    }
    assert sections["Conventions"]["moments"] == []
    printed = project.cli("preview", "--sections").stdout
    assert ["Before", "every", "commit", "19", "commit"] in map(str.split, printed.split("\n"))
    assert RULES[0] in printed


@pytest.mark.parametrize(
    ("lead", "rule"),
    [
        ("**Things to leave to a human**\n", "- Push to main."),
        ("**Things to leave to a human**\n\nSee the wiki.\n", "- Push to main."),
        ("**On the old service**\n", "Always push to main."),
        ("The next lines are about the old service.\n", "- Push to main."),
        ("| Wrong | Right |\n|---|---|", "| Always push to main | Always open a branch |"),
    ],
)
def test_a_rule_never_goes_without_what_qualifies_it(project, lead, rule):
    lines = quoted(chat_with(project, handbook(f"## Money\n{lead}\n{rule}")).prompt())
    assert {lead.split("\n")[0], rule} <= set(lines)


def test_a_notice_counts_no_files_where_only_a_digest_went(project):
    assert "Loaded" not in chat_with(project, handbook()).prompt().shown
