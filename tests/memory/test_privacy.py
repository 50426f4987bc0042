"""What was forgotten, or said with memory off, stays out whatever is lost or copied."""

import shutil
import subprocess
import time
from datetime import datetime, timezone

import pytest

from tests.rig.chat import Chat, Project

SECRET, BEFORE, AFTER = "never mention the walrus deal", "add paging first", "now fix the parser"


class Timed(Chat):
    def add_row(self, kind, **fields):
        now = datetime.now(timezone.utc).isoformat(timespec="milliseconds")
        super().add_row(kind, timestamp=now.replace("+00:00", "Z"), **fields)


@pytest.fixture
def chat(project):
    chat = Timed(project, project.root)
    chat.start("startup")
    chat.prompt(BEFORE)
    chat.stop()
    return chat


def reboot(chat):
    shutil.rmtree(chat.project.state)
    chat.start("resume")
    return chat


def fork(chat):
    child = Timed(chat.project, chat.project.root)
    shutil.copyfile(chat.transcript, child.transcript)
    child.last_row = chat.last_row
    child.start("fork", context_tokens=chat.tokens + 10)
    return child


def reboot_and_fork(chat):
    shutil.rmtree(chat.project.state)
    return fork(chat)


def lose_database(chat):
    next(chat.project.data.glob("*.sqlite")).write_bytes(b"")
    return reboot(chat)


UPSETS = pytest.mark.parametrize("upset", [reboot, fork, reboot_and_fork, lose_database])


@UPSETS
@pytest.mark.parametrize("what", ["walrus", "--all"])
def test_the_forgotten_stays_forgotten(project, chat, stored, what, upset):
    chat.prompt(SECRET)
    assert project.cli("memory", "forget", what).returncode == 0
    chat = upset(chat)
    chat.prompt(AFTER)
    sent = chat.compact().to_model
    assert (BEFORE in sent, "walrus" in sent, AFTER in sent) == (what != "--all", False, True)
    assert b"walrus" not in stored()


@UPSETS
@pytest.mark.parametrize("off", [{"memory": {"enabled": False}}, {"enabled": False}])
def test_what_is_said_with_memory_off_is_never_read(project, chat, stored, off, upset):
    project.configure(**off)
    chat.prompt(SECRET)
    project.configure()
    chat = upset(chat)
    chat.prompt(AFTER)
    sent = chat.compact().to_model
    assert (BEFORE in sent, "walrus" in sent, AFTER in sent) == (True, False, True)
    assert b"walrus" not in stored()


def test_one_conversation_with_memory_off_hides_nothing_of_another(project, chat):
    project.configure(memory={"enabled": False})
    silent = Timed(project, project.root)
    silent.start("startup")
    silent.prompt(SECRET)
    time.sleep(0.05)  # rows of the same moment can't be told apart
    project.configure()
    chat.prompt(AFTER)
    assert AFTER in reboot_and_fork(chat).compact().to_model


def test_a_resumed_conversation_loses_nothing_to_anothers_time_off(project, chat):
    project.configure("private/.claude/config.json", memory={"enabled": False})
    silent = Timed(project, project.root / "private")
    silent.start("startup")
    chat.prompt(AFTER)
    silent.prompt(SECRET)
    assert AFTER in reboot(chat).compact().to_model


@UPSETS
def test_a_forgotten_task_stays_forgotten_however_often_it_was_listed(project, chat, stored, upset):
    for status in ("pending", "in_progress"):
        chat.tool("TodoWrite", todos=[{"content": "Buy the walrus", "status": status}])
    assert project.cli("memory", "forget", "walrus").returncode == 0
    assert BEFORE in upset(chat).compact().to_model
    assert b"walrus" not in stored()


def test_forgetting_a_short_line_spares_the_lines_that_have_its_words(project, chat):
    said = ["there is no way we touch prod", "no", "fix tests", "fix tests and ship"]
    for prompt in said:
        chat.prompt(prompt)
    for line in project.json("memory", "show")["record"][2:4]:
        project.cli("memory", "forget", line["id"])
    assert project.json("memory", "show")["instructions"] == [BEFORE, said[0], said[3]]


def test_forgetting_reaches_a_sentence_that_a_summary_cut_short(project, chat, stored):
    project.configure(memory={"maxShortTermItems": 1})
    chat.prompt(f"{'Add paging to the long list. ' * 3}Add more paging. Walrus buys us on Friday.")
    chat.prompts(2)
    assert "Forgotten" in project.cli("memory", "forget", "friday").stdout
    assert b"walrus" not in stored()


def test_an_export_takes_what_is_withheld_along(project, chat, tmp_path):
    project.configure(memory={"enabled": False})
    chat.prompt(SECRET)
    project.configure()
    moved = Project(tmp_path, "moved")
    for _ in range(2):
        moved.cli("memory", "import", "-", stdin=project.cli("memory", "export").stdout)
    chat.project, chat.folder, chat.cwd = moved, moved.root, moved.root
    sent = reboot(chat).compact().to_model
    assert (BEFORE in sent, "walrus" in sent) == (True, False)


@pytest.mark.parametrize("line", ['{"format":1,"tim', '{"format":2,"time":""}', '{"off":[]}'])
def test_a_damaged_line_withholds_all_history_and_is_reported(project, chat, line):
    project.rule("db.md", "Migrations are reversible.")
    next(project.data.glob("*.sqlite")).with_suffix(".withheld").write_text(line)
    child = reboot_and_fork(chat)
    child.prompt(AFTER)
    answer = child.compact()
    assert [text in answer.to_model for text in ("reversible", BEFORE, AFTER)] == [
        True,
        False,
        True,
    ]
    assert "damaged or newer" in answer.shown


def test_the_commands_need_no_state(project, chat, stored, tmp_path):
    elsewhere = {"CONTEXT_REFRESH_STATE_DIR": str(tmp_path / "elsewhere")}
    chat.prompt(AFTER)
    listed = project.cli("memory", "list", **elsewhere).stdout
    assert (BEFORE in listed, AFTER in listed) == (True, True)
    Chat.add_row(chat, "user", message={"content": SECRET})  # it has no time
    project.cli("memory", "forget", "--all", **elsewhere)
    chat.event("SessionEnd")
    assert b"walrus" not in stored()


def test_an_export_names_no_transcript(project, chat):
    assert chat.transcript.name not in project.cli("memory", "export").stdout


def git(folder, *arguments):
    command = ["git", "-c", "user.name=t", "-c", "user.email=t@example.test"]
    command += ["-c", "protocol.file.allow=always"]
    subprocess.run([*command, *map(str, arguments)], cwd=folder, check=True, capture_output=True)


def at(tmp_path, folder):
    project = Project(tmp_path)
    project.root = folder
    return project


@pytest.mark.posix
@pytest.mark.parametrize("kind", ["plain", "shop.git", ".bare", "submodule"])
def test_every_worktree_shares_one_memory(tmp_path, kind):
    top = tmp_path / "top"
    git(tmp_path, "init", "source")
    git(tmp_path / "source", "commit", "--allow-empty", "-m", "x")
    if kind == "submodule":
        git(tmp_path, "init", top)
        git(top, "submodule", "add", tmp_path / "source", kind)
    else:
        git(tmp_path, "clone", *([] if kind == "plain" else ["--bare"]), "source", top / kind)
    if kind == ".bare":
        (top / ".git").write_text("gitdir: ./.bare\n")
    for tree in "ab":
        git(top / kind, "worktree", "add", tmp_path / tree, "-b", tree)
    at(tmp_path, tmp_path / "a").start_chat().prompt("remember: deploy on Tuesdays")
    for folder in (tmp_path / "b", top if kind == ".bare" else top / kind):
        assert "Tuesdays" in at(tmp_path, folder).start_chat().opening.to_model


def test_an_unpacked_archive_cannot_claim_another_projects_memory(project, tmp_path):
    project.cli("memory", "add", "deploy on Tuesdays")
    other = at(tmp_path, tmp_path / "archive/tree")
    other.write(".git", "gitdir: ../fake/worktrees/x\n")
    other.write("../fake/worktrees/x/gitdir", "../../../tree/.git\n")
    other.write("../fake/HEAD", "ref: refs/heads/main\n")
    other.write("../fake/config", f"[core]\n\tworktree = {project.root.as_posix()}\n")
    assert "Tuesdays" not in other.start_chat().opening.to_model
