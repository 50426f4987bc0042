"""`checks list`, `try` and `suggest`."""

import shutil

import pytest

from tests.rig.chat import PLUGIN
from tests.rig.checks import FORMAT, edit, holds, run

COMMIT = "Bash(git commit*)"
RULES = """\
## Before every commit

CI will fail if you skip these:

```sh
make fmt       # the formatter
uv run pytest -q tests/
make bench     # only if you changed the parser
git add -p
```
"""


def drafts(project):
    return {
        it["name"]: (it["before"], it["require"])
        for it in project.json("checks", "suggest")["checks"]
    }


@pytest.mark.parametrize(
    ("text", "before", "commands"),
    [
        (RULES, COMMIT, [["make fmt"], ["pytest"]]),
        (
            "- Always run `cargo clippy -- -D warnings` before committing.",
            COMMIT,
            [["cargo clippy"]],
        ),
        ("## After every change\nRun `pnpm lint`.", "stop", [["pnpm lint"]]),
        ("## Before you commit\n- Run `make a` or `just a`", COMMIT, [["make a", "just a"]]),
        ("## コミット前\n```\n./scripts/check.sh\n```", COMMIT, [["check.sh"]]),
        ("## Pre-commit hook\nHusky runs:\n- `npm test`", "", []),
        ("## Before you commit\n- Never run `make deploy`.", "", []),
        ("## Before you commit\n- If the schema changed, run `make types`.", "", []),
        ("## Before you commit\n- Run `npm install`, and update `README.md`.", "", []),
        ("## Do not run these before every commit\n- `make slow`", "", []),
        ("## Before you commit\n```\n# For the server\n# and more\nmake a\n```", "", []),
        ("## Before you commit\n```\nmake -C web a b\n```", COMMIT, [["make a"], ["make b"]]),
        ("## Commits and PRs\n- **Before opening**: run `make a`.", "", []),
        ("## Commands\n```\nmake test\n```", "", []),
    ],
)
def test_only_what_must_always_be_run_is_drafted(project, text, before, commands):
    project.write("CLAUDE.md", text + "\n")
    wanted = [([before], [f"Bash({it}*)" for it in choices]) for choices in commands]
    assert list(drafts(project).values()) == wanted


def test_only_the_drafts_that_the_user_accepts_are_written(project):
    project.write("CLAUDE.md", RULES)
    file = project.root / ".claude/checks.yml"
    assert "checks suggest" in project.cli("doctor").stdout
    assert "Run `uv run pytest -q tests/` before" in project.cli("checks", "suggest").stdout
    unanswered = project.cli("checks", "suggest", "--write")
    assert (unanswered.returncode, "--yes" in unanswered.stderr, file.exists()) == (1, True, False)

    assert project.cli("checks", "suggest", "--write", stdin="n\ny\n").returncode == 0
    assert list(drafts(project)) == ["fmt"]
    calls = [edit("README.md"), run("git commit"), edit("a.py"), run("git commit")]
    assert holds(project.start_chat(), *calls) == [False, False, False, True]


@pytest.mark.parametrize(
    "text",
    [
        "# Mine\n- {name: fmt, rule: R., forbid: Agent}",
        "checks:\n  - name: fmt\n    rule: R.\n    forbid: Agent\n",
    ],
)
def test_writing_keeps_the_file_as_it_was_saved(project, text):
    project.write("CLAUDE.md", RULES)
    before = text.replace("\n", "\r\n").encode("utf-16")
    file = project.write(".claude/checks.yml", before)
    assert project.json("checks", "suggest", "--write", "--yes")["written"] == [
        "make-fmt",
        "pytest",
    ]
    assert file.read_bytes().startswith(before)
    listed = project.json("checks", "list")
    assert (len(listed["checks"]), listed["problems"]) == (3, [])


@pytest.mark.parametrize(
    "text", ["[{name: a, rule: R., forbid: Agent}]", "- name: 'never closed\n"]
)
def test_a_file_that_can_not_be_added_to_is_left_alone(project, text):
    project.write("CLAUDE.md", RULES)
    file = project.write(".claude/checks.yml", text)
    done = project.cli("checks", "suggest", "--write", "--yes")
    assert (done.returncode, "left alone" in done.stderr, file.read_text()) == (1, True, text)


@pytest.mark.parametrize(
    ("calls", "name", "fires", "why"),
    [
        (["Bash(git commit)"], "format", True, "if `Edit(**/*.go)` has come"),
        (["Edit(a.go)", "git commit -m x"], "format", True, "`a.go` was edited"),
        (["Edit(a.md)", "Bash(git commit)"], "format", False, "nothing is owed"),
        (["Bash(make fmt && git commit)"], "format", False, "it takes the step"),
        (["Bash(cd /x && git commit)"], "format", False, "outside the project"),
        (["Edit(a.go)"], "format", False, "owed"),
        (["stop"], "format", False, "it is not `Bash(git commit*)`"),
        (["Edit(a.js)"], "log", False, "--text"),
        (["Edit(a.js)", "--text", "print(1)"], "log", True, "adds a line with `print(`"),
        (["Edit(a.js)", "--text", "print(1) # ok"], "log", False, "it has `# ok`"),
        (["Edit(a.js)", "--text", "blueprint(1)"], "log", False, "it has no `print(`"),
        (["Bash(npx git push)"], "project:.claude/context/push.md", True, "held once"),
        (["Bash(git pull)"], "project:.claude/context/push.md", False, "it is not"),
    ],
)
def test_try_says_what_would_fire_and_why_not(project, calls, name, fires, why):
    ban = "- {name: log, rule: R., forbid: Edit(*.js), containing: print(, unless: '# ok'}"
    project.write(".claude/checks.yml", FORMAT + ban)
    project.rule("push.md", "Push with care.", before="Bash(git push*)")
    report = project.json("checks", "try", *calls)
    (found,) = [it for it in report["checks"] + report["rules"] if it["name"] == name]
    assert (found["fires"], why in found["why"]) == (fires, True), found


def test_the_example_projects_checks_work(project):
    shutil.copytree(PLUGIN / "examples/bookshop", project.root, dirs_exist_ok=True)
    assert "3 checks in force" in project.cli("checks", "list").stdout
    chat = project.start_chat()
    column = "price_cents integer"
    calls = [edit("db/migrations/2.sql", it) for it in (column, "price float")]
    assert holds(chat, *calls, run("git commit")) == [False, True, True]
