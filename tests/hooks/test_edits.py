"""An edit sends the sections that changed, and the names of those that went."""

import pytest

from tests.rig.handbook import COMMITTING, RULES, handbook

NEW_RULE = "- Never edit a migration."


@pytest.fixture
def chat(project):
    project.configure(core=False)
    project.write("CLAUDE.md", handbook())
    return project.start_chat()


def after(chat, old, new, text=None):
    chat.project.write("CLAUDE.md", (text or handbook()).replace(old, new))
    return chat.prompt().to_model


def test_only_the_edited_section_is_sent_and_only_once(chat):
    sent = after(chat, RULES[0], NEW_RULE)
    assert "\n".join(["## Conventions", NEW_RULE, *RULES[1:]]) in sent
    assert "the rest still holds" in sent
    assert "make tidy" not in sent
    assert "part1.go" not in sent
    assert chat.prompt().to_model == ""


def test_a_section_that_went_is_named(chat):
    assert after(chat, COMMITTING, "").endswith("[These sections are gone: Before every commit]")


def test_an_edit_that_changes_no_words_sends_nothing(chat):
    assert after(chat, "## Conventions", "\n\n## Conventions") == ""
    assert "changed" not in chat.project.cli("status").stdout


@pytest.mark.parametrize("tool", ["Edit", "Write"])
def test_the_agent_that_made_the_edit_is_told_nothing_and_the_others_are(chat, tool):
    other = chat.subagent()
    file = chat.project.write("CLAUDE.md", handbook().replace(RULES[0], NEW_RULE))
    assert chat.tool(tool, file_path=str(file)).to_model == ""
    assert chat.prompt().to_model == ""
    assert NEW_RULE in (sent := other.bash().to_model)
    assert "part1.go" not in sent


def test_if_the_changes_are_lost_the_whole_file_follows(chat):
    chat.loses_text = True
    after(chat, RULES[0], NEW_RULE)
    chat.loses_text = False
    sent = "\n".join(answer.to_model for answer in chat.prompts(4))
    assert NEW_RULE in sent
    assert "make tidy" in sent


def test_a_rule_that_can_hold_a_call_is_sent_whole(project):
    project.rule("big.md", handbook(), alwaysApply="true", before="Bash(git push*)")
    chat = project.start_chat()
    project.rule("big.md", handbook(NEW_RULE), alwaysApply="true", before="Bash(git push*)")
    assert "`login/part39.go`" in chat.prompt().to_model


ODD = {
    "no headings": "\n\n".join(f"Paragraph {n} says that mark{n}x is kept." for n in range(300)),
    "one line": " ".join(f"Sentence {n} keeps mark{n}x." for n in range(1200)),
    "many headings": "\n".join(f"## H{n}\nmark{n}x" for n in range(1000)),
    "same headings": "\n".join(f"## Part {n}\n### Notes\nKeep mark{n}x." for n in range(300)),
    "japanese": "".join(f"規則{n}はmark{n}xを必ず守ること。" for n in range(400)),
    "yaml": "\n".join(f"key{n}:\n  rule: keep mark{n}x" for n in range(300)),
}


@pytest.mark.parametrize("kind", ODD)
def test_an_odd_file_arrives_whole_and_its_edit_arrives_alone(project, kind):
    project.configure(core=False)
    project.rule("odd.md", ODD[kind], alwaysApply="true")
    chat = project.start_chat()
    assert chat.opening.to_model.count("mark") == ODD[kind].count("mark")

    project.rule("odd.md", ODD[kind].replace("mark150x", "changed"), alwaysApply="true")
    sent = chat.prompt().to_model
    assert "changed" in sent.partition("===\n")[2]
    assert len(sent) < len(ODD[kind]) / 4


def test_sections_that_only_their_numbers_tell_apart_make_the_file_go_whole(project):
    text = "\n".join(f"## Notes\nKeep mark{n}x." for n in range(200))
    project.write("CLAUDE.md", text)
    assert after(project.start_chat(), "mark7x", "other", text).count("Keep mark") == 199


def test_anothers_change_is_not_hidden_by_the_agents_own_edit(chat):
    pulled = handbook().replace("make tidy", "make neat")
    file = chat.project.write("CLAUDE.md", pulled.replace(RULES[0], NEW_RULE))
    edit = chat.tool("Edit", file_path=str(file), old_string=RULES[0], new_string=NEW_RULE)
    assert "make neat" in edit.to_model


@pytest.mark.parametrize("new", [NEW_RULE, ""])
def test_an_own_edit_is_sent_once_a_rewind_has_taken_it_out_of_view(chat, new):
    chat.prompt()
    earlier = chat.last_row
    chat.host_takes_notes()
    chat.prompt()
    file = chat.project.write("CLAUDE.md", handbook().replace(RULES[0], new))
    assert not chat.tool("Edit", file_path=str(file), old_string=RULES[0], new_string=new).to_model
    chat.last_row = earlier
    assert f"{new}\n{RULES[1]}" in "".join(answer.to_model for answer in chat.prompts(2))


def test_an_edit_to_a_file_that_went_as_an_outline_is_still_only_the_edit(project):
    project.configure(core=False, budget=1000)
    project.write("CLAUDE.md", handbook())
    chat = project.start_chat()
    assert "an outline" in chat.prompt("refresh context").to_model
    sent = after(chat, "the mail table, shard 17", "the mail queue")
    assert ("the mail queue" in sent, "make tidy" in sent) == (True, False)


def test_an_edit_that_is_over_the_budget_shrinks_to_its_own_lines(project):
    project.configure(core=False, budget=100)
    project.write("CLAUDE.md", handbook())
    sent = after(project.start_chat(), "the mail table", "the mail queue")
    assert ("the mail queue" in sent, RULES[0] in sent) == (True, False)


def test_an_edit_at_a_clocks_event_comes_with_the_digest(project):
    project.configure(core=False, periodicRefresh={"interval": 1})
    project.write("CLAUDE.md", handbook())
    sent = after(project.start_chat(), "make tidy", "make neat")
    edit, _, reminder = sent.partition("That is all of the edit")
    assert ("make neat" in edit, RULES[0] in edit, RULES[0] in reminder) == (True, False, True)


@pytest.mark.posix
def test_an_own_edit_is_known_through_a_link(project):
    file = project.write("AGENTS.md", handbook())
    (project.root / "CLAUDE.md").symlink_to("AGENTS.md")
    chat = project.start_chat()
    project.write("AGENTS.md", handbook().replace(RULES[0], NEW_RULE))
    assert chat.tool("Edit", file_path=str(file), new_string=NEW_RULE).to_model == ""
