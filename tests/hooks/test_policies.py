"""Promises of the manual that no other test would miss."""

import os
from datetime import datetime, timedelta, timezone

import pytest

from tests.rig.chat import Chat

RULE = "Migrations are reversible."


def lines_of(name, count):
    """Return a text of 10 tokens a line, whose every line can be looked for."""
    return "".join(f"{name} line {number:03} ".ljust(39, ".") + "\n" for number in range(count))


def is_whole(text, sent):
    return all(line in sent for line in text.splitlines())


@pytest.mark.posix
@pytest.mark.parametrize(
    ("mended_after", "arrivals"), [(0, [1]), (1, [3]), (2, [3]), (3, [7]), (6, [7]), (7, [])]
)
def test_an_unreadable_rule_is_tried_again_after_1_2_and_4_prompts(project, mended_after, arrivals):
    # One file under two names: turning the link from one to the other changes no stamp.
    outside, inside = project.write("~/outside/db.md", RULE), project.root / "inside/db.md"
    inside.parent.mkdir()
    os.link(outside, inside)
    link = project.write("links/.keep", "").with_name("rules")
    link.symlink_to(outside.parent)
    project.configure(core=False, memory={"enabled": False})
    other = project.rule("style.md", "Indent with tabs.")
    other.with_name("db.md").symlink_to(link / "db.md")
    # A file written just before a scan is read again anyway, so a first chat lets them age.
    assert "leads outside the project" in project.start_chat().opening.shown
    chat = project.start_chat()
    chat.bash()

    answers = chat.prompts(mended_after)
    link.unlink()
    link.symlink_to(inside.parent)
    answers += chat.prompts(16 - mended_after)
    assert [n for n, answer in enumerate(answers, 1) if RULE in answer.to_model] == arrivals


def test_past_an_hour_the_time_clock_sends_every_conditional_rule_that_has_applied(project):
    # With an interval of 20, a rule met at prompt 1 is recent until prompt 21.
    project.configure(core=False, periodicRefresh={"interval": 20, "minutes": 20})
    project.rule("db.md", RULE)
    project.rule("sql.md", lines_of("sql", 100), topics="schema")
    project.rule("css.md", lines_of("css", 100), topics="stylesheet")
    chat = Chat(project, project.root)
    began = datetime(2025, 1, 1, tzinfo=timezone.utc)
    for number in range(50):
        time = (began + timedelta(seconds=100 * number)).isoformat()
        text = "go on" if number else "look at the schema"
        chat.add_row("user", message={"content": text}, timestamp=time)

    events = project.json("simulate", "--transcript", chat.transcript)["events"]
    clocked = [event for event in events if event["trigger"] == "time_based"]
    scoped_rules = {event["interaction"]: event["tokens"] // 1000 for event in clocked}
    assert scoped_rules == {13: 1, 25: 0, 37: 0, 49: 1}  # prompt 37 is at the hour exactly


@pytest.mark.parametrize(("mode", "favoured"), [("general", "rule"), ("analysis", "knowledge")])
def test_in_analysis_mode_knowledge_shrinks_last(project, mode, favoured):
    # Among equals the larger shrinks first, so only the mode can save the knowledge.
    texts = {"rule": lines_of("rule", 40), "knowledge": lines_of("knowledge", 50)}
    project.configure(core=False, mode=mode, budget=700)
    project.rule("db.md", texts["rule"])
    write_pack(project, texts["knowledge"])
    sent = project.start_chat().opening.to_model
    assert [name for name, text in texts.items() if is_whole(text, sent)] == [favoured]


@pytest.mark.parametrize(("mode", "favoured"), [("general", "rule"), ("analysis", "pin")])
def test_in_analysis_mode_memory_and_knowledge_come_first(project, mode, favoured):
    texts = {"rule": RULE, "knowledge": "Roll back by tag.", "pin": "deploy on Tuesdays"}
    project.configure(core=False, mode=mode)
    project.rule("db.md", texts["rule"])
    write_pack(project, texts["knowledge"])
    project.cli("memory", "add", texts["pin"])
    sent = project.start_chat().opening.to_model
    order = sorted(texts, key=lambda name: sent.index(texts[name]))
    assert order[0] == favoured
    assert (order[-1] == "rule") is (mode == "analysis")


def write_pack(project, text):
    manifest = "id: ops\nfiles: [{path: a.md, required: true}]\nloading: {auto_load: true}\n"
    project.write(".claude/knowledge/ops/manifest.yaml", manifest)
    project.write(".claude/knowledge/ops/a.md", text)


@pytest.mark.parametrize(
    ("header", "favoured"), [("", "user"), ("---\npriority: low\n---\n", "project")]
)
def test_the_users_own_rules_outrank_the_projects_unless_they_say_otherwise(
    project, header, favoured
):
    # The budget is the user's own, so it is the same for both; theirs is the larger file.
    texts = {"project": lines_of("project", 40), "user": lines_of("user", 50)}
    project.configure("~/.claude/config.json", core=False, budget=700)
    project.rule("db.md", texts["project"])
    project.write("~/.claude/context/mine.md", header + texts["user"])
    sent = project.start_chat().opening.to_model
    assert [name for name, text in texts.items() if is_whole(text, sent)] == [favoured]


@pytest.mark.parametrize(
    ("size", "count", "instructions"),
    [
        (30_010, 2, ["Never touch billing."] * 2),
        (50_010, 3, ["Never touch shipping."] * 3),
        (30_000, 0, []),
        (20_010, 0, []),
    ],
    ids=["the older", "the latest", "input alone", "an earlier exchange"],
)
def test_a_fork_adopts_only_the_conversation_whose_last_exchange_has_its_size(
    project, size, count, instructions
):
    project.configure(core=False)
    project.rule("db.md", RULE)
    for topic, sizes in (("billing", (20_000, 30_000)), ("shipping", (35_000, 40_000, 50_000))):
        chat = project.start_chat()
        for tokens in sizes:  # of input; each reply adds 10 of output
            chat.tokens = tokens
            chat.prompt(f"Never touch {topic}.", grows=0)
        chat.stop()

    fork = Chat(project, project.root)
    opening = fork.start("fork", context_tokens=size)
    assert (RULE in opening.to_model) is (count == 0)
    assert project.json("status", "--session", fork.session)["interaction_count"] == count
    assert project.json("memory", "show", "--session", fork.session)["instructions"] == instructions
