"""What only looks like a header, or like a rule file."""

import pytest

RULE = "naming: tables in the plural"


@pytest.mark.parametrize(
    "comment",
    [
        "Agents: always run the tests first",
        "AGENTS: READ THIS",
        "Agents: please, read this first",
        "Topics: style and naming",
        "Paths: are relative to src/ unless noted",
        "Paths: src/ holds the code, tests/ the tests",
        "Agents: README.md first, then this",
        "Globs: avoid them",
        "Before: you start, read this",
        "Priority: correctness first",
    ],
)
def test_a_comment_that_reads_as_a_sentence_is_no_header(project, comment):
    project.rule("project.yml", f"# {comment}\n{RULE}\n")
    opening = project.start_chat().opening
    assert f"# {comment}\n{RULE}" in opening.to_model
    assert "Fix:" not in opening.shown


def test_a_sentence_between_two_rules_in_markdown_is_kept(project):
    project.rule("project.md", f"---\nAgents: read this first\n---\n{RULE}\n")
    assert f"Agents: read this first\n---\n{RULE}" in project.start_chat().opening.to_model


def test_a_remark_leaves_the_header_beside_it_in_force(project):
    project.rule("db.yml", f"# Agents: read this first\n# paths: db/**\n{RULE}\n")
    chat = project.start_chat()
    assert RULE not in chat.opening.to_model
    assert RULE in chat.read("db/a.sql").to_model


@pytest.mark.parametrize("comment", ["agents: read this first", "paths: relative to the top"])
def test_a_sentence_in_lower_case_is_sent_with_a_warning(project, comment):
    project.rule("project.yml", f"# {comment}\n{RULE}\n")
    opening = project.start_chat().opening
    assert RULE in opening.to_model
    assert "reads as a sentence" in opening.shown


@pytest.mark.parametrize("comment", ["Agents: reviewer", "Topics: style, naming", "Before: Bash"])
def test_what_could_be_either_is_a_header_and_the_user_is_told(project, comment):
    project.rule("project.yml", f"# {comment}\n{RULE}\n")
    opening = project.start_chat().opening
    assert RULE not in opening.to_model
    assert "project.yml: its comment" in opening.shown


@pytest.mark.parametrize(
    "header",
    [
        "agents: [code reviewer]",
        "agents: reviewer, planner",
        "topics: style and naming",
        "Paths: db/**, *.sql",
        "paths: My Docs/**",
        "paths: My Old Docs/**",
        "paths: docs/My Old Notes/**",
        "Before: Bash(git commit -m*), Bash(gh pr create*)",
    ],
)
def test_a_plain_header_holds_with_no_warning(project, header):
    project.rule("project.yml", f"# {header}\n{RULE}\n")
    opening = project.start_chat().opening
    assert RULE not in opening.to_model
    assert "Fix:" not in opening.shown


@pytest.mark.posix
@pytest.mark.parametrize(
    "folder",
    [".claude/context", ".claude/rules", "~/.claude/rules", ".cursor/rules", "memory-bank", "docs"],
)
def test_litter_is_no_rule_in_any_folder(project, folder):
    project.configure(include=["cursor", "memory-bank", *["docs/**"] * (folder == "docs")])
    file = project.write(f"{folder}/a.md", f"---\nalwaysApply: true\n---\n{RULE}")
    for name in ("._a.md", "~$a.md", "__MACOSX/a.md", ".AppleDouble/a.md", ".DS_Store"):
        project.write(f"{folder}/{name}", b"\0\5\26\7\0\2\0\0Mac OS X")
    for name in ("#a.md#", "a.md~", ".ipynb_checkpoints/a-checkpoint.md"):
        project.write(f"{folder}/{name}", "An older draft.")
    file.with_name(".#a.md").symlink_to("me@host.123")
    chat = project.start_chat()
    refresh = chat.prompt("refresh context")
    assert "left out" not in chat.opening.shown + refresh.shown
    assert RULE in refresh.to_model
    assert "draft" not in refresh.to_model
