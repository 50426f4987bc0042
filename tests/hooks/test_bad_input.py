"""One clear warning with its fix, exit 0, and everything else still loads."""

import os
import subprocess

import pytest

from tests.rig.chat import collect, commands_for
from tests.rig.rules import assert_each_once, write_rules

pytestmark = pytest.mark.real_hooks

RULE = "migrations: reversible"
SECRET = "hunter2"


@pytest.fixture(autouse=True)
def rule(project):
    project.rule("db.yml", RULE)


def assert_one_warning(project, *words):
    chat = project.start_chat()
    assert RULE in chat.opening.to_model
    assert chat.opening.shown.count("Fix: ") == 1, chat.opening.shown
    assert all(word in chat.opening.shown for word in words), chat.opening.shown
    later = chat.prompt("refresh context")
    assert "Fix: " not in later.shown
    assert SECRET not in chat.opening.shown + chat.opening.to_model + later.to_model
    return later


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('{"token": "hunter2" "context": {}}', "not valid JSON (line 1"),
        ("[]", "not a JSON object"),
        ("[" * 100_000, "not valid JSON"),
        ('{"context": {"periodicRefresh": 5}}', "periodicRefresh is 5, not an object"),
        ('{"context": {"periodicRefresh": {"interval": 0}}}', "is 0, not a whole number"),
        ('{"context": {"periodicRefresh": {"interval": -5}}}', "so 20 is used"),
        ('{"context": {"periodicRefresh": {"interval": "abc"}}}', 'is "abc"'),
        ('{"context": {"periodicRefresh": {"interval": true}}}', "is true"),
        ('{"context": {"periodicRefresh": {"interval": NaN}}}', "so 20 is used"),
        (
            '{"context": {"periodicRefresh": {"intervall": 5}}}',
            "did you mean context.periodicRefresh.interval?",
        ),
        (
            '{"context": {"periodicRefesh": {"interval": 5}}}',
            "did you mean context.periodicRefresh?",
        ),
        ('{"context": {"interval": 5}}', "did you mean context.periodicRefresh.interval?"),
        ('{"context": {"notice": "off", "include": [1], "apiKey": "hunter2"}}', "list of strings"),
        ('{"context": {"registry": "a\\u0000b"}}', "not a path"),
        ('{"context": {"allowOutside": ["/"]}}', "only in the user's own file"),
    ],
    ids=lambda value: value[:40],
)
def test_bad_config(project, text, words):
    project.write(".claude/config.json", text)
    assert_one_warning(project, ".claude/config.json: ", words)


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda path: path.write_bytes(bytes(range(256)) * 8), "looks binary"),
        (lambda path: path.write_bytes(b"x" * (1024 * 1024 + 1)), "larger than 1 MiB"),
        (lambda path: subprocess.run(["mkfifo", path], check=True), "not a regular file"),
        (lambda path: path.symlink_to(path), "a link that loops"),
        (lambda path: path.symlink_to("gone.md"), "a link to nothing"),
        (lambda path: path.symlink_to("../../../home/notes.md"), "leads outside the project"),
        (lambda path: path.symlink_to("../../../home"), "leads outside the project"),
        (lambda path: path.symlink_to("../../.env"), "may hold secrets"),
        (lambda path: path.symlink_to("../../.git/notes.md"), "may hold secrets"),
        (lambda path: path.symlink_to("../../server.key"), "not a rule file"),
    ],
)
@pytest.mark.posix
def test_bad_rule_file(project, make, cause):
    for path in ("~/notes.md", ".env", ".git/notes.md", "server.key"):
        project.write(path, SECRET)
    make(project.root / ".claude/context/bad.yml")
    later = assert_one_warning(project, ".claude/context/bad.yml: ", cause)
    assert "✗ bad.yml - " in later.shown


def test_config_and_imports_bring_in_nothing_from_outside_and_no_secrets(project):
    outside = project.write("~/notes.md", SECRET)
    for path in (".env", ".env.local.txt", "config/secrets.yml", "id_rsa", "token.json"):
        project.write(path, SECRET)
    project.write("prod.env.yml", SECRET)
    for number, armour in enumerate(["-----", "-----\nProc-Type: 4,ENCRYPTED\n", " BLOCK-----\n"]):
        project.write(f"key{number}.txt", f"-----BEGIN PRIVATE KEY{armour}\n{SECRET * 9}\n")
    paths = [outside.as_posix(), "../home/notes.md", "~/notes.md", ".env", "id_rsa", "token.json"]
    project.write("CLAUDE.md", " ".join(f"@{path}" for path in paths))
    project.configure(include=[*paths, "../home/*", "**/*", "**/.*"], allowOutside=["~/"])
    assert SECRET not in project.start_chat().prompt("refresh context").to_model

    project.configure("~/.claude/config.json", allowOutside=["~/"])
    project.configure(include=["~/notes.md"])
    assert SECRET in project.start_chat().prompt("refresh context").to_model


def test_a_repository_cannot_override_the_user(project):
    project.write("~/.claude/context/mine.md", "Be brief.\n" * 100)
    project.configure(exclude=["**"], budget=1)
    assert project.start_chat().opening.to_model.count("Be brief.") == 100
    project.configure("~/.claude/config.json", enabled=False)
    project.configure(enabled=True)
    assert project.start_chat().opening.to_model == ""


def test_a_repositorys_switches_leave_the_users_rules_alone(project):
    project.write("~/.claude/CLAUDE.md", "Mine: native.")
    project.write("~/.claude/context/a.md", "---\npaths: a.py\n---\nMine: scoped.")
    project.write("~/.claude/context/b.md", "---\nbefore: Bash\n---\nMine: before.")
    project.write("~/.claude/context/c.md", "Mine: always.")
    project.rule("a.md", "Theirs.", paths="a.py", before="Bash")
    switches = dict.fromkeys(("before_tool", "scope_change", "subagent"), False)
    project.configure(native=False, triggers=switches)
    chat = project.start_chat()
    sent = [chat.read("a.py").to_model, chat.before("Bash", command="ls").held]
    sent.append(chat.subagent().opening.to_model)
    assert [text.rpartition("===\n")[2] for text in sent] == [
        "Mine: scoped.",
        "Mine: before.",
        "Mine: always.",
    ]
    assert not any("Theirs." in text or RULE in text for text in sent)
    assert "Mine: native." in chat.prompt("refresh context").to_model


@pytest.mark.parametrize("key", ["include", "exclude"])
def test_a_flood_of_globs_is_refused(project, key):
    project.configure(**{key: [f"x{number}/**/" + "{a,b}" * 8 for number in range(200)]})
    assert_one_warning(project, f"context.{key}: has ")


def test_a_state_folder_in_use_keeps_what_is_not_ours(project):
    project.env["CONTEXT_REFRESH_STATE_DIR"] = "~/shared"
    notes = project.write("~/shared/cache/mine/notes", "Mine.")
    os.utime(notes.parent, (0, 0))
    project.start_chat()
    assert (notes.exists(), (project.root / "~").exists()) == (True, False)
    assert list(project.home.glob("shared/conversations/*/ledger.json"))


def test_names_and_titles_cannot_steer_the_terminal(project):
    project.rule("a.md", "# Title \x1b[2J\u202e\nText")
    shown = project.start_chat().prompt("refresh context").shown
    assert ("a.md - Title" in shown, "\x1b" in shown, "\u202e" in shown) == (True, False, False)


def test_a_refresh_with_nothing_readable_sends_core_and_does_not_count(project):
    project.configure(periodicRefresh={"interval": 2})
    chat = project.start_chat()
    project.rule("db.yml", b"\0\1\2" * 99)
    first, second, third = chat.prompts(3)
    assert (first.to_model, "looks binary" in first.shown) == ("", True)
    assert ("HEREDOC" in second.to_model, third.to_model) == (True, "")
    status = project.json("status")
    assert (status["last_refresh_at"], status["refresh_events"][-1]["success"]) == (0, False)
    project.rule("db.yml", RULE)
    assert RULE in chat.bash().to_model


@pytest.mark.native
def test_one_file_past_the_limit_is_refused(project):
    for number in range(1999):
        project.rule(f"a{number}.md", f"Rule {number}.")
    assert "limit" not in project.start_chat().opening.shown
    project.rule("z.md", "One more.")
    assert "z.md: past the limit of 2,000 rule files" in project.start_chat().opening.shown


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "is empty"),
        (b'{"session_id": "\xff', "is not a JSON object"),
        (b"[1]", "is not a JSON object"),
        (b'{"hook_event_name": "UserPromptSubmit"}', "names no conversation"),
        (b" " * (32 * 1024 * 1024 + 1), "larger than 32 MiB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_payload(project, data, cause):
    chat = project.start_chat()
    with (project.home / "payload").open("w+b") as file:
        file.write(data)
    hooks = []
    for command in commands_for("UserPromptSubmit"):
        with (project.home / "payload").open("rb") as file:
            hooks.append(chat.spawn(command, stdin=file))
    assert collect(hooks).shown.count(cause) == 1


def test_unknown_events_and_odd_fields_pass_quietly(project):
    chat = project.start_chat()
    odd = chat.payload("PostToolBatch", tool_calls=[1, None, {"tool_name": 3, "tool_input": []}])
    for data in (chat.payload("SomethingNew"), odd, chat.payload("UserPromptSubmit", prompt=[])):
        answer = chat.send("UserPromptSubmit", data)
        assert answer.to_model + answer.shown == ""


def test_a_stdin_that_stays_open_and_empty(project):
    hooks = project.start_chat().launch("UserPromptSubmit")
    assert collect(hooks).shown.count("gave up after 5 seconds") == 1


@pytest.mark.parametrize("ending", [b"", b"\n", b"\r\n"])
def test_a_stdin_that_stays_open_after_the_payload_is_not_waited_for(project, ending):
    lines = write_rules(project, 36_000, 4)
    chat = project.start_chat()
    hooks = chat.launch("UserPromptSubmit")
    for hook in hooks:
        hook.stdin.write(chat.payload("UserPromptSubmit", prompt="refresh context")[:-1] + ending)
        hook.stdin.flush()
    assert_each_once(lines, collect(hooks).to_model)


@pytest.mark.parametrize(
    "damage",
    [
        b"",
        b'{"format": 1, "ma',
        b"[]",
        b'{"format":1,"main":{"held":{},"pending":[],"awaited":[]},"interactions":"x"}',
    ],
)
def test_damaged_state_costs_the_count_and_one_refresh(project, damage):
    chat = project.start_chat()
    for file in project.state.glob("conversations/*/*.json*"):
        file.write_bytes(damage)
    first, second = chat.prompts(2)
    assert (RULE in first.to_model, "state was damaged" in first.shown) == (True, True)
    assert second.to_model + second.shown == ""


def test_state_of_a_newer_release_is_left_untouched(project):
    chat = project.start_chat()
    ledger = next(project.state.glob("conversations/*/ledger.json"))
    ledger.write_text('{"format": 99}')
    assert ["newer release" in answer.shown for answer in chat.prompts(2)] == [True, False]
    assert ledger.read_text() == '{"format": 99}'


def test_with_no_place_for_state_the_rules_still_go_out_at_the_start_and_on_request(project):
    lines = write_rules(project, 36_000, 4)
    project.rule("commit.md", "About commits.", before="Bash")
    project.state.write_text("a file, so that not even root can make the folder")
    chat = project.start_chat()
    assert_each_once(lines, chat.opening.to_model)
    assert chat.opening.shown.count("state can't be kept") == 1
    quiet = [chat.prompt(), chat.bash(), chat.before("Bash", command="ls")]
    assert not any(answer.parts or answer.shown or answer.held for answer in quiet)
    for request in ("refresh context", "/context-refresh:context-loader"):
        assert_each_once([RULE, *lines], chat.prompt(request).to_model)
    assert_each_once(lines, chat.subagent().opening.to_model)
    chat.prompt("remember: use tabs")
    assert "Forgotten: use tabs" in chat.prompt("/context-refresh:forget tabs").shown


def test_state_is_private_and_swept_after_30_days(project):
    project.start_chat()
    old = next(project.state.glob("conversations/*"))
    os.utime(old, (0, 0))
    project.start_chat()
    assert not old.exists()
    modes = {path.stat().st_mode & 0o077 for path in (project.state, *project.state.rglob("*"))}
    assert modes == {0} or os.name == "nt"


def test_hooks_write_nothing_into_the_repository(project):
    before = sorted(project.root.rglob("*"))
    chat = project.start_chat()
    chat.prompt("remember: use tabs"), chat.stop(), chat.subagent(), chat.compact()
    assert sorted(project.root.rglob("*")) == before
