"""The host's own list of what it loaded corrects our search."""

import pytest

ROOT, PLAIN, SCOPED = "Mind the moonlight.", "Keep the quokka.", "Feed the narwhal."


def why(project, name):
    return project.json("status")["context_registry"][name]["why"]


def refreshed(chat):
    return chat.prompt("refresh context").to_model


def started(project, *listed, folder="", **texts):
    """Return a chat in which the host has just listed these, as it does after the first hooks."""
    chat = project.start_chat(folder)
    chat.prompt()
    chat.host_lists(*listed, **texts)
    return chat


def test_status_says_loaded_only_once_the_host_has_said_so(project):
    project.write("CLAUDE.md", ROOT)
    project.write("src/CLAUDE.md", SCOPED)
    chat = project.start_chat()
    chat.read("src/a.py")
    names = ("native:CLAUDE.md", "native:src/CLAUDE.md")
    assert {why(project, name) for name in names} == {"left to the host, unconfirmed"}
    chat.host_lists("CLAUDE.md")
    chat.host_loads("src/CLAUDE.md")
    assert chat.bash().to_model == ""
    assert {why(project, name) for name in names} == {"loaded by the host"}


def test_files_that_were_turned_off_stay_out(project):
    project.write("CLAUDE.md", f"{ROOT} @docs/more.md")
    project.write("docs/more.md", PLAIN)
    project.write("src/CLAUDE.md", SCOPED)
    chat = started(project)
    sent = [chat.subagent(kind="Explore").opening, chat.read("src/a.py"), *chat.prompts(3)]
    project.write("CLAUDE.md", f"{ROOT} Edited. @docs/more.md")
    project.write(".claude/rules/new.md", PLAIN)
    sent += [chat.prompt(), chat.prompt("refresh context"), chat.compact(), chat.prompt()]
    assert not any("instructions:" in it.to_model or "removed" in it.to_model for it in sent)
    assert "turned off" in why(project, "native:CLAUDE.md")
    assert ROOT in chat.prompt("refresh context from CLAUDE.md").to_model


def test_one_file_can_be_off_beside_another(project):
    project.write("CLAUDE.md", ROOT)
    project.write("CLAUDE.local.md", PLAIN)
    sent = refreshed(started(project, "CLAUDE.md"))
    assert (ROOT in sent, PLAIN in sent) == (True, False)


def test_a_scoped_file_that_the_host_loads_is_not_off(project):
    project.write("CLAUDE.local.md", PLAIN)
    project.write("src/CLAUDE.md", SCOPED)
    chat = started(project)
    chat.read("src/a.py")
    chat.host_loads("src/CLAUDE.md")
    assert chat.bash().to_model == ""
    assert SCOPED in refreshed(chat)


def test_include_wins_over_the_hosts_switch(project):
    project.write("CLAUDE.md", ROOT)
    project.configure(include=["CLAUDE.md"])
    assert ROOT in started(project).bash().to_model


def test_an_older_host_that_lists_nothing_keeps_the_forecast(project):
    project.write("CLAUDE.md", ROOT)
    chat = project.start_chat()
    chat.add_row("attachment", attachment={"type": "session_context"}, version="2.1.99")
    chat.attach("instructions", files=[], changed=True)
    assert ROOT in refreshed(chat)


def test_what_the_host_passed_over_is_supplied_once(project):
    project.write("CLAUDE.md", f"{ROOT} @docs/more.md")
    project.write("docs/more.md", "Count in pelicans.")
    project.write(".claude/rules/a.md", PLAIN)
    project.write(".claude/rules/b.md", "Name tests after herons.")
    chat = started(project, "CLAUDE.md", ".claude/rules/a.md")
    for answer in (chat.bash(), chat.subagent().opening, chat.compact()):
        words = ("pelicans", "herons", ROOT, PLAIN)
        assert [answer.to_model.count(word) for word in words] == [1, 1, 0, 0]
    assert why(project, "native:docs/more.md").startswith("sent")


@pytest.mark.posix
def test_what_the_host_skips_in_a_subfolder_goes_at_the_start(project):
    project.write("CLAUDE.md", "@AGENTS.md @pkg/near.md")
    project.write("AGENTS.md", "Count in pelicans.")
    project.write("pkg/near.md", SCOPED)
    plain = project.write(".claude/rules/plain.md", PLAIN)
    plain.with_name("style.md").symlink_to(project.write("shared/style.md", "Name the herons."))
    words = ("pelicans", "herons", SCOPED, PLAIN)
    assert [word in project.start_chat("pkg").opening.to_model for word in words] == [1, 1, 0, 0]

    chat = started(project, "CLAUDE.md", "AGENTS.md", "pkg/near.md", plain, "shared/style.md")
    assert chat.opening.to_model.count("instructions:") == 0
    assert chat.bash().to_model == ""
    assert why(project, "native:.claude/rules/style.md") == "loaded by the host"


@pytest.mark.posix
@pytest.mark.parametrize(("link", "target"), [(".claude", "ours"), (".claude/rules", "ours/rules")])
def test_a_linked_rule_folder_is_ours_to_send_only_in_a_subfolder(project, link, target):
    project.write("ours/rules/plain.md", PLAIN)
    project.write("ours/rules/scoped.md", f"---\npaths: pkg/**\n---\n{SCOPED}")
    project.write("pkg/a.py", "")
    (project.root / link).parent.mkdir(exist_ok=True)
    (project.root / link).symlink_to(project.root / target)
    below = started(project, folder="pkg")
    assert PLAIN in below.opening.to_model
    assert SCOPED in below.read("pkg/a.py").to_model

    chat = started(project, "ours/rules/plain.md")
    sent = [chat.opening, chat.read("pkg/a.py")]
    chat.host_loads("ours/rules/scoped.md")
    assert not any("instructions:" in it.to_model for it in [*sent, *chat.prompts(4)])


def test_a_new_file_and_a_dropped_import_are_followed_as_before(project):
    project.write("CLAUDE.md", f"{ROOT} @docs/more.md")
    project.write("docs/more.md", SCOPED)
    chat = started(project, "CLAUDE.md", "docs/more.md")
    project.write("CLAUDE.local.md", PLAIN)
    assert PLAIN in chat.prompt().to_model
    project.write("CLAUDE.md", ROOT)
    assert SCOPED not in refreshed(chat)


def test_a_resume_changes_the_list(project):
    project.write("CLAUDE.md", ROOT)
    local = project.write("CLAUDE.local.md", PLAIN)
    chat = started(project, "CLAUDE.md", local)
    chat.start("resume")
    chat.attach("instructions", files=[], removed=[str(local)], changed=True)
    sent = refreshed(chat)
    assert (ROOT in sent, PLAIN in sent) == (True, False)


def test_a_file_that_only_the_host_found_is_repeated(project):
    project.write("notes/team.md", ROOT)
    memory = project.write("~/.claude/projects/p/memory/MEMORY.md", PLAIN)
    chat = started(project, "notes/team.md", memory)
    assert chat.bash().to_model == ""
    for answer in (chat.subagent().opening, chat.compact()):
        assert "instructions:" not in answer.to_model
    chat.host_lists("notes/team.md", memory)
    sent = refreshed(chat)
    assert (ROOT in sent, PLAIN in sent) == (True, True)
    project.write("notes/team.md", "Changed.")
    assert "Changed." in chat.prompt().to_model


def test_a_file_outside_is_quoted_from_the_transcript_and_never_read(project):
    outside = project.write("~/company/policy.md", "Only on the disk.")
    project.write("CLAUDE.md", f"@{outside.as_posix()}")
    chat = started(project, "CLAUDE.md", outside, policy=ROOT)
    assert chat.bash().to_model == ""
    sent = refreshed(chat)
    assert (ROOT in sent, "Only on the disk." in sent) == (True, False)
    assert why(project, "native:~/company/policy.md").startswith("sent")
    stored = b"".join(file.read_bytes() for file in project.state.rglob("*.json"))
    assert ROOT.encode() not in stored


@pytest.mark.parametrize(
    "name", [".env", "package.json", "~/.ssh/notes.md", ".claude/rules/._a.md"]
)
def test_a_listed_file_that_is_no_rule_is_not_repeated(project, name):
    answer = started(project, project.write(name, ROOT)).prompt("refresh context")
    assert ROOT not in answer.to_model
    assert "Fix:" not in answer.shown


@pytest.mark.parametrize("settings", [{"exclude": ["CLAUDE.md"]}, {"native": False}])
def test_the_settings_hold_for_listed_files_and_their_imports(project, settings):
    project.configure(**settings)
    project.write("CLAUDE.md", f"{ROOT} @docs/more.md")
    project.write("docs/more.md", PLAIN)
    assert "instructions:" not in refreshed(started(project, "CLAUDE.md", "docs/more.md"))


def test_the_list_holds_in_a_worktree(project):
    project.write("wt/.git", f"gitdir: {project.root}/.git/worktrees/wt\n")
    project.write(".git/worktrees/wt/gitdir", f"{project.root}/wt/.git\n")
    project.write("CLAUDE.md", ROOT)
    project.write("wt/CLAUDE.md", PLAIN)
    chat = started(project, "CLAUDE.md")
    chat.bash()
    chat.cwd = project.root / "wt"
    assert PLAIN in refreshed(chat)


@pytest.mark.parametrize(
    "files", [None, [None, 3, {"path": 1}], [{"path": "a\0b.md"}], [{"path": "/no/such.md"}]]
)
def test_a_malformed_list_breaks_nothing(project, files):
    project.rule("ours.md", PLAIN)
    chat = project.start_chat()
    chat.attach("instructions", files=files, removed=[None, "a\0b"])
    assert PLAIN in refreshed(chat)


@pytest.mark.parametrize("is_restored", [True, False])
def test_after_compaction_a_scoped_file_is_there_once(project, is_restored):
    project.write("src/CLAUDE.md", SCOPED)
    chat = project.start_chat()
    chat.read("src/a.py")
    chat.host_loads("src/CLAUDE.md")
    refreshed(chat)
    assert SCOPED not in chat.compact().to_model
    if is_restored:
        chat.host_loads("src/CLAUDE.md")
    assert [SCOPED in it.to_model for it in chat.prompts(3)] == [not is_restored, False, False]


def test_a_late_row_from_before_a_compaction_restores_nothing(project):
    project.write("src/CLAUDE.md", SCOPED)
    chat = project.start_chat()
    chat.read("src/a.py")
    chat.host_loads("src/CLAUDE.md")
    chat.start("compact")
    chat.add_row("system", subtype="compact_boundary")
    assert SCOPED in chat.bash().to_model
