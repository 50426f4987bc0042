"""A section comes back at the first sign of the moment that it speaks of."""

import textwrap

import pytest

from context_refresh.text.strings import count_tokens
from tests.rig.handbook import COMMITTING, RULES, handbook

PUSHING = "## Pull requests\nAlways link the ticket."
FINISHING = "## Definition of done\n- Update the changelog."
PACKAGES = "## Adding dependencies\nAsk first."
FOLDER = "## Storage\nWhen editing `db/`, keep every migration reversible."


def far_into(project, text=None, **settings):
    project.configure(core=False, **settings)
    project.write("CLAUDE.md", text or handbook(PUSHING, FINISHING, PACKAGES, FOLDER))
    chat = project.start_chat()
    chat.prompt()
    assert chat.bash(grows=16_000).to_model == ""
    return chat


def edit(chat, path="api.go"):
    return chat.tool("Edit", file_path=str(chat.project.root / path))


@pytest.mark.parametrize(
    ("sign", "sections"),
    [
        (lambda chat: chat.bash("git status --short"), [COMMITTING]),
        (lambda chat: chat.bash("cd web && git -C .. diff"), [COMMITTING]),
        (lambda chat: chat.prompt("Commit that, please"), [COMMITTING]),
        (edit, [COMMITTING, FINISHING]),
        (lambda chat: chat.bash("git commit -m x"), [PUSHING]),
        (lambda chat: chat.prompt("open a PR"), [PUSHING]),
        (lambda chat: chat.bash("npm install left-pad"), [PACKAGES]),
        (lambda chat: chat.read("web/package.json"), [PACKAGES]),
        (lambda chat: chat.read("db/a.sql"), [FOLDER]),
        (lambda chat: chat.bash("git log"), []),
        (lambda chat: edit(chat, chat.project.home / ".claude/plans/cart.md"), []),
        (lambda chat: chat.prompt("why is it slow?"), []),
    ],
)
def test_a_sign_brings_its_section_and_no_other(project, sign, sections):
    sent = sign(far_into(project)).to_model
    every = (COMMITTING, PUSHING, FINISHING, PACKAGES, FOLDER, *RULES)
    assert [section for section in every if section in sent] == sections


@pytest.mark.parametrize(("is_worktree", "is_sent"), [(True, True), (False, False)])
def test_an_edit_beside_the_project_counts_in_a_worktree_of_it(project, is_worktree, is_sent):
    chat, beside = far_into(project), project.root.parent / "feature"
    if is_worktree:
        project.write("../feature/.git", f"gitdir: {project.root}/.git/worktrees/feature\n")
        project.write(".git/worktrees/feature/gitdir", f"{beside}/.git\n")
    else:
        project.write("../feature/.git/HEAD", "ref: refs/heads/main\n")
    assert (COMMITTING in edit(chat, beside / "api.go").to_model) == is_sent


def test_a_plan_that_is_written_beside_a_read_is_no_edit_in_the_project(project):
    paths = {"Write": project.home / ".claude/plans/cart.md", "Read": project.root / "api.go"}
    calls = [
        {"tool_name": name, "tool_use_id": name, "tool_input": {"file_path": str(path)}}
        for name, path in paths.items()
    ]
    assert far_into(project).event("PostToolBatch", tool_calls=calls).to_model == ""


def test_a_section_is_sent_again_only_once_it_is_far_back(project):
    chat = far_into(project, periodicRefresh={"enabled": False})
    assert COMMITTING in chat.bash("git status").to_model
    assert chat.bash("git diff", grows=14_000).to_model == ""
    assert COMMITTING in chat.bash("git diff", grows=1_500).to_model


@pytest.mark.parametrize("how", ["start", "request", "digest", "compaction"])
def test_a_section_that_has_just_come_another_way_is_not_sent(project, how):
    chat = far_into(project, periodicRefresh={"interval": 2, "tokens": 0})
    if how == "start":
        chat = project.start_chat()
    elif how == "compaction":
        chat.compact()
    else:
        assert COMMITTING in chat.prompt("refresh context" if how == "request" else "go").to_model
    assert chat.bash("git status").to_model == ""


def test_a_moment_holds_no_call_and_sends_400_tokens_at_most(project):
    steps = [f"- Always check that gate {n} of the release is open." for n in range(100)]
    chat = far_into(project, handbook("\n".join(["## Commit checklist", *steps]), FINISHING))
    assert chat.before("Bash", command="git commit -m x").held == ""
    assert 300 < count_tokens(edit(chat).to_model) <= 400
    assert FINISHING in edit(chat).to_model
    assert edit(chat).to_model == ""


def test_a_section_that_only_describes_commits_is_not_for_committing(project):
    text = "## Commit objects\nEach has a tree and its parents.\nThe store packs them at night."
    assert "tree" not in far_into(project, handbook(text)).bash("git status").to_model


@pytest.mark.parametrize("row", ["| `make` | Run the build |", "| The cart | Guests |"])
def test_a_table_that_describes_is_not_for_the_folder_in_its_heading(project, row):
    table = f"## In `web/`\n| Name | Use case |\n|---|---|\n{row}"
    assert far_into(project, handbook(table)).read("web/a.ts").to_model == ""


def test_a_table_row_that_says_when_to_run_a_command_is_for_that_moment(project):
    table = "## Commands\n| Command | When |\n|---|---|\n| `make fmt` | Run before every commit |"
    assert "make fmt" in far_into(project, handbook(table)).bash("git status").to_model


@pytest.mark.parametrize(
    ("line", "is_sent"),
    [("画面を管理している。", False), ("設定は config にある。", False), ("部品を分ける。", True)],
)
def test_a_japanese_description_is_told_from_an_order(project, line, is_sent):
    chat = far_into(project, handbook(f"## `web/`\n{line}"))
    assert (line in chat.read("web/a.ts").to_model) == is_sent


@pytest.mark.parametrize(
    "clause",
    [
        "always run `make fmt` before you commit, as the pipeline rejects anything else, ",
        "перед каждым коммитом всегда запускайте `make fmt`, иначе сборка упадёт, ",
        "コミット前に必ず `make fmt` を実行し、生成されたファイルを確認したうえで、 ",
    ],
    ids=["English", "Russian", "Japanese"],
)
def test_a_wrapped_paragraph_too_long_for_a_moment_is_sent_in_part(project, clause):
    paragraph = "\n".join(textwrap.wrap(f"1: {clause * 50}", 160)[:12])
    chat = far_into(project, f"# Shop\n## Before every commit\n{paragraph}")
    sent = chat.bash("git status").to_model
    assert (f"1: {clause[:20]}" in sent, count_tokens(sent) <= 400) == (True, True)


def test_status_says_why_each_section_was_sent(project):
    far_into(project).bash("git status")
    assert project.json("status")["context_registry"]["native:CLAUDE.md"]["sections"] == [
        {"name": "Before every commit", "why": "sent at interaction 1 (moment: committing)"}
    ]
    line = "CLAUDE.md: Before every commit - at interaction 1 (moment: committing)"
    assert line in project.cli("status").stdout


def test_the_trigger_can_be_turned_off(project):
    assert edit(far_into(project, triggers={"moment": False})).to_model == ""


def test_a_subagent_is_reminded_too(project):
    child = far_into(project).subagent()
    assert edit(child).to_model == ""
    child.bash(grows=16_000)
    assert COMMITTING in edit(child).to_model


@pytest.mark.parametrize(("first_request", "is_sent"), [(20_000, False), (45_000, True)])
def test_the_hosts_copy_is_far_back_in_a_long_first_request(project, first_request, is_sent):
    project.write("CLAUDE.md", handbook())
    chat = project.start_chat()
    chat.prompt(grows=first_request - chat.tokens)
    assert (COMMITTING in edit(chat).to_model) == is_sent
    assert edit(chat).to_model == ""


def test_a_scoped_file_that_the_host_loaded_has_its_moments_too(project):
    project.write(".claude/rules/api.md", f"---\npaths: src/**\n---\n{handbook()}")
    chat = project.start_chat()
    chat.read("src/a.go")
    chat.host_loads(".claude/rules/api.md")
    chat.bash(grows=20_000)
    assert COMMITTING in edit(chat, "src/a.go").to_model
    assert [chat.bash().to_model for _ in range(3)] == [""] * 3


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.md", "# Shop\nIMPORTANT: read this.\n## Before every commit\n- Tidy up.\n## Map\n- db"),
        ("a.yml", "# Git\n## Branches\nname: short\n## Commits\nfirst: Tidy up.\n## Map\ndb: here"),
        (
            "a.md",
            "## Commit checklist (you are reading this as you are about to)\nTidy up.\n## Map",
        ),
        ("a.md", "## Before every commit\n```sh\n" + "make x\n" * 25 + "# Tidy up.\n```\n## Map"),
    ],
    ids=["a key in Markdown", "headings in YAML", "a long heading", "a long block"],
)
def test_the_section_on_committing_is_found_however_it_is_written(project, name, text):
    project.rule(name, text)
    sent = far_into(project, "# Shop").bash("git status").to_model
    assert ("Tidy up." in sent, "Map" in sent) == (True, False)
