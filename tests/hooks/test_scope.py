"""Headers: rules that wait for their moment."""

import pytest

RULE = "Keep it reversible."


@pytest.mark.parametrize(
    "touch",
    [
        lambda chat: chat.read("db/001.sql"),
        lambda chat: chat.tool("Write", file_path="db/new.sql"),
        lambda chat: chat.bash("cd db && sed -i s/a/b/ 001.sql"),
        lambda chat: chat.prompt("look at `db/001.sql`, please"),
        lambda chat: chat.prompt("Add two MIGRATIONS."),
    ],
    ids=["read", "write", "shell", "named", "topic"],
)
def test_a_scoped_rule_arrives_once_when_it_applies(project, touch):
    project.rule("db.md", RULE, globs="db/**/*.{sql,py}, *.prisma", topics="migration")
    chat = project.start_chat()
    unrelated = [chat.opening, chat.read("src/app.py"), chat.prompt("refresh context")]
    assert not any(RULE in answer.to_model for answer in unrelated)
    assert [touch(chat).to_model.count(RULE) for _ in range(2)] == [1, 0]


def test_a_scoped_rule_joins_refreshes_only_while_it_applied_lately(project):
    project.configure(periodicRefresh={"interval": 2})
    project.rule("db.yml", f"# paths: *.sql, !vendor/**\nrule: {RULE}")
    chat = project.start_chat()
    chat.prompt()
    assert [RULE in chat.read(path).to_model for path in ("vendor/a.sql", "x/a.sql")] == [0, 1]
    assert [RULE in answer.to_model for answer in chat.prompts(3)] == [True, False, False]
    assert RULE in chat.read("a.sql").to_model


def test_native_scoped_rules_are_sent_only_where_the_host_does_not(project):
    project.write(".claude/rules/db.md", f"---\npaths:\n  - db/**\n---\n{RULE}")
    project.write("api/CLAUDE.md", "Version it.")
    chat = project.start_chat()
    assert RULE not in chat.prompt("refresh context").to_model
    assert chat.prompt("fix api/app.py").to_model + chat.read("api/app.py").to_model == ""
    chat.add_row("attachment", attachment={"type": "nested_memory", "path": "/p/api/CLAUDE.md"})
    assert RULE in chat.bash("sed -i s/a/b/ db/a.sql").to_model
    assert chat.bash().to_model == ""
    assert "Version it." in chat.prompt("refresh context").to_model


def test_a_rule_that_the_host_was_expected_to_load_and_did_not_is_sent(project):
    project.write("api/CLAUDE.md", "Version it.")
    chat = project.start_chat()
    answers = [chat.read("api/app.py"), chat.bash(), chat.bash(), chat.bash()]
    assert ["Version it." in answer.to_model for answer in answers] == [0, 0, 1, 0]


@pytest.mark.parametrize(
    ("command", "is_held"),
    [
        ("git commit -m x", True),
        ("cd x && git commit", True),
        ("git -C x commit", True),
        ("git -c k=v commit", True),
        ("VAR=1 git commit", True),
        ("echo 'git commit'", False),
        ("git log --grep commit", False),
    ],
)
def test_before_holds_a_call_once(project, command, is_held):
    project.rule("commit.md", RULE, before="Bash(git commit*), Edit(db/**)")
    chat = project.start_chat()
    chat.prompt()
    first, retry = (chat.before("Bash", command=command).held for _ in range(2))
    assert (RULE in first, "run the call again" in first, retry) == (is_held, is_held, "")


def test_before_holds_again_in_a_new_turn_or_after_ten_calls_but_never_loops(project):
    project.rule("db.md", RULE, before="Edit(db/**)")
    chat = project.start_chat()

    def is_held(path="db/a.sql"):
        return bool(chat.before("Write", file_path=path).held)

    chat.prompt()
    assert [is_held("src/a.py"), is_held(), is_held("db/sibling.sql")] == [False, True, True]
    chat.bash(times=15)  # the held calls' own batch
    assert [is_held(), is_held("db/sibling.sql")] == [False, False]
    chat.bash(times=11)
    assert is_held()
    chat.bash()
    chat.prompt()
    assert is_held()


def test_restricted_edit_shows_a_files_rules_before_it_is_edited(project):
    project.rule("db.md", RULE, paths="db/**")
    chat = project.start_chat()
    assert chat.before("Edit", file_path="db/a.sql").held == ""
    project.configure(mode="restricted-edit")
    chat.prompt()
    assert chat.before("Read", file_path="db/a.sql").held == ""
    assert chat.before("Bash", command="grep '=>' db/a.sql 2>/dev/null").held == ""
    assert RULE in chat.before("Bash", command="sed -i s/a/b/ db/a.sql").held


def test_a_watched_phrase_brings_its_rule_back_once(project):
    project.rule("tone.md", RULE, watch='["you\'re * right", "should work now"]')
    chat = project.start_chat()
    chat.prompt(reply="You’re absolutely RIGHT!")
    chat.stop("You’re absolutely RIGHT!")
    answers = [chat.prompt(), chat.prompt(reply="It should work now."), chat.bash(), chat.bash()]
    assert [answer.to_model.count(RULE) for answer in answers] == [1, 0, 1, 0]


def test_merge_markers_are_reported_once(project):
    project.rule("db.md", RULE)
    project.rule("howto.md", "```\n<<<<<<< HEAD\na\n=======\nb\n>>>>>>> other\n```\n")
    chat = project.start_chat()
    project.rule("db.md", "<<<<<<< HEAD\na\n=======\nb\n>>>>>>> other\n")
    answers = [chat.opening, *chat.prompts(2), chat.prompt("refresh context")]
    assert [a.shown.count("unresolved merge markers") for a in answers] == [0, 1, 0, 0]
    assert project.json("status")["refresh_events"][1]["trigger"] == "conflict"


@pytest.mark.parametrize("switch", ["scope_change", "before_tool", "conflict", "user_indication"])
def test_each_trigger_has_a_switch(project, switch):
    project.configure(triggers={switch: False})
    project.rule("a.md", "Text A", paths="db/**")
    project.rule("b.md", "Text B", before="Bash")
    project.rule("c.md", "Text C", watch="oops")
    chat = project.start_chat()
    fired = {
        "scope_change": chat.read("db/a").parts,
        "before_tool": chat.before("Bash", command="ls").held,
        "conflict": (chat.stop("oops"), chat.prompt())[1].parts,
        "user_indication": chat.prompt("you forgot our conventions").parts,
    }
    assert [name for name, text in fired.items() if not text] == [switch]


@pytest.mark.parametrize(
    ("header", "cause"),
    [
        ("paths: [a, b", "header can't be used"),
        ("paths: src/{a,b", 'the glob "src/{a,b"'),
        ("before: Bash(git commit", 'the tool pattern "Bash(git commit"'),
        ("paths: " + "{a,b}" * 20, "the glob"),
        ("paths: '" + "{a,b}" * 6 + "*?[c]" * 20 + "'", "too intricate"),
        ("paths: a/**\npriority: urgent", "not high, normal or low"),
    ],
)
def test_a_bad_header_leaves_its_file_always_on_with_one_warning(project, header, cause):
    project.rule("db.md", f"---\n{header}\n---\n{RULE}")
    chat = project.start_chat()
    assert RULE in chat.opening.to_model
    assert ".claude/context/db.md: its header" in chat.opening.shown
    assert cause in chat.opening.shown
    assert "Fix" not in chat.prompt("refresh context").shown


@pytest.mark.parametrize(
    ("path", "header", "activation"),
    [
        (".cursorrules", "globs: *.ts", "always"),
        (".cursor/rules/a.mdc", "globs: *.ts\nalwaysApply: true", "always"),
        (".cursor/rules/a.mdc", "description: Style: ours\nglobs: **/*.ts, *.tsx", "conditional"),
        (".cursor/rules/a.mdc", "description: Style\nglobs:\nalwaysApply: false", "described"),
        (".cursor/rules/a.mdc", "description:\nglobs:", "manual"),
        ("web/.cursor/rules/a.mdc", "alwaysApply: true", "conditional"),
        (".github/copilot-instructions.md", "", "always"),
        (".github/instructions/a.instructions.md", "applyTo: '**/*.cs'", "conditional"),
        (".github/instructions/a.instructions.md", "", "manual"),
        (".github/instructions/a.md", "applyTo: '**'", "manual"),
        (".windsurf/rules/a.md", "trigger: model_decision\ndescription: Style", "described"),
        (".windsurf/rules/a.md", "trigger: glob\nglobs: *.ts", "conditional"),
        (".clinerules", "", "always"),
        (".clinerules/a.md", "paths: [src/**]", "conditional"),
        (".kiro/steering/a.md", "inclusion: manual", "manual"),
        (".kiro/steering/a.md", "inclusion: fileMatch\nfileMatchPattern: 'a|b'", "conditional"),
        ("memory-bank/progress.md", "", "always"),
        ("docs/team/a.md", "", "always"),
    ],
)
def test_other_tools_rules_keep_their_own_scope(project, path, header, activation):
    project.write(path, f"---\n{header}\n---\n{RULE}" if header else RULE)
    tools = ["cursor", "copilot", "windsurf", "cline", "kiro", "memory-bank", "docs/**/*.md"]
    project.configure(include=tools, core=False)
    items = project.json("preview")["items"]
    assert [(item["path"], item["activation"]) for item in items] == [(path, activation)]
    sent = project.start_chat().opening.to_model
    assert (RULE in sent, path in sent) == (
        activation == "always",
        activation in ("always", "described"),
    )


def test_everyday_words_are_neither_topics_nor_paths(project):
    project.rule("a.md", RULE, topics="notes, theme", paths="*.js")
    assert project.start_chat().prompt("Do not delete them. We use Node.js here").to_model == ""


def test_globs_that_only_take_back_match_everything_else(project):
    project.rule("a.md", RULE, paths='"!tests/**"')
    chat = project.start_chat()
    assert [RULE in chat.read(path).to_model for path in ("tests/a.py", "a.py")] == [False, True]


def test_a_before_rule_saved_during_a_reply_holds_in_the_next_turn(project):
    chat = project.start_chat()
    chat.prompt()
    project.rule("db.md", RULE, before="MultiEdit(db/**)")
    chat.stop(), chat.prompt()
    assert RULE in chat.before("Edit", file_path="db/a.sql").held


def test_a_rule_that_the_budget_cut_down_arrives_whole_when_it_next_applies(project):
    project.configure(budget=300, core=False)
    project.rule("big.md", "Always on.\n" * 100)
    project.rule("db.md", f"{RULE}\n" * 20, paths="*.sql", priority="low")
    chat = project.start_chat()
    answers = [chat.read("a.sql"), chat.compact(), chat.read("a.sql"), chat.read("a.sql")]
    assert [answer.to_model.count(RULE) for answer in answers] == [20, 0, 20, 0]


RUNNERS = ["uv run", "uv --directory a run --with x -m", "poetry run", "npx", "bunx", "time"]
RUNNERS += ["pnpm -F a exec", "python -m", ".venv/bin/python3.12 -X dev -m", "sudo -u a env A=1"]
RUNNERS += ["timeout 5 uv run python -m", "xargs -n 1"]


@pytest.mark.parametrize(
    ("command", "is_held"),
    [
        *((f"{runner} pytest -q", True) for runner in RUNNERS),
        ("npx --yes pytest@8", True),
        ("uv run bash -c 'cd a && pytest'", True),
        ("uv add pytest", False),
        ("python run.py -m pytest", False),
        ("pnpm add pytest", False),
        ("uv run --with pytest ruff", False),
    ],
)
def test_a_before_pattern_sees_through_a_runner(project, command, is_held):
    project.rule("tests.md", "Test like a stoat.", before="Bash(pytest*)")
    chat = project.start_chat()
    chat.prompts(2)
    assert bool(chat.before("Bash", command=command).held) is is_held


@pytest.mark.parametrize(
    ("tool", "given", "is_sent"),
    [
        ("Write", {"file_path": "a.js", "content": "Console.log(1)"}, True),
        ("Edit", {"file_path": "a.js", "old_string": "a", "new_string": "console.log(a)"}, True),
        ("Edit", {"file_path": "a.js", "old_string": "console.log(a)", "new_string": "a"}, False),
        ("Bash", {"command": "echo 'console.log(2)' >> b.js"}, True),
        ("Grep", {"pattern": "console.log"}, False),
    ],
)
def test_watch_sees_commands_and_added_text(project, tool, given, is_sent):
    project.rule("log.md", "Log like a puffin.", watch="console.log")
    chat = project.start_chat()
    chat.prompts(2)
    assert ["puffin" in chat.tool(tool, **given).to_model for _ in "12"] == [is_sent, False]
