"""A project on a file system that ignores case and Unicode form, whichever one the tests are on."""

import os
import unicodedata
from pathlib import Path

import pytest

from context_refresh.config.project import find_project
from context_refresh.config.settings import Settings
from context_refresh.disk import pathnames, spelling
from context_refresh.model import Entry, EntryKind
from context_refresh.parsers.globs import covers
from context_refresh.sources.memory.conversation import Memory
from context_refresh.sources.memory.forgetting import forget_all
from context_refresh.sources.memory.respelt import other_stems
from tests.memory.conftest import project_at

STORED = "Code/Shop caf\u00e9"
OTHERS = ["code/shop caf\u00e9", "CODE/Shop cafe\u0301"]


def by_any_spelling(call, top, listdir=os.listdir):
    """Return a file call that finds a name below `top` whatever its case and form."""

    def key(name):
        return unicodedata.normalize("NFD", name).casefold()

    def find(path):
        if not str(path).startswith(top):
            return path
        found = Path(top)
        for name in str(path).removeprefix(top).split("/"):
            found /= {key(entry): entry for entry in listdir(found)}.get(key(name), name)
        return found

    return lambda path, **options: call(find(path), **options)


@pytest.fixture
def top(tmp_path, monkeypatch):
    monkeypatch.setenv("CONTEXT_REFRESH_DATA_DIR", str(tmp_path / "data"))
    monkeypatch.setenv("CONTEXT_REFRESH_STATE_DIR", str(tmp_path / "state"))
    (tmp_path / STORED / ".git").mkdir(parents=True)
    return tmp_path.resolve().as_posix()


@pytest.fixture
def lenient(top, monkeypatch):
    for name in ("stat", "lstat", "listdir"):
        monkeypatch.setattr(os, name, by_any_spelling(getattr(os, name), f"{top}/"))
    monkeypatch.setattr(pathnames, "resolve", lambda path: path)  # macOS keeps the spelling too


def memory_of(checkout):
    return Memory(project_at(checkout), "one", Settings(), 1_800_000_000)


def pin_as_typed(checkout, text):
    """Store a pin as earlier releases did: under the path as it is written."""
    with memory_of(checkout) as memory:
        memory.pin(text)
    return Path(memory.database.path)


def pins(memory):
    return sorted(item.text for item in memory.items()[0])


@pytest.mark.parametrize("other", OTHERS)
def test_any_spelling_leads_to_the_one_project(top, lenient, other):
    project = find_project(f"{top}/{other}")
    assert project.checkout == f"{top}/{STORED}"
    relative = spelling.within(f"{top}/{other}/DB/cafe\u0301.sql", project.root)
    assert covers(
        ["db/caf\u00e9.*"], [spelling.loosen(relative, project.root, project.ignores_case)]
    )


def test_what_each_spelling_stored_becomes_one_memory(top, lenient):
    for number, name in enumerate([STORED, *OTHERS]):
        file = pin_as_typed(f"{top}/{name}", f"pin {number}")
    assert len(list(file.parent.glob("*.sqlite"))) == 3
    with memory_of(f"{top}/{STORED}") as memory:
        assert pins(memory) == ["pin 0", "pin 1", "pin 2"]
    assert (memory.problems, len(list(file.parent.glob("*.sqlite")))) == ([], 1)


def test_an_unlikely_spelling_is_found_once_it_is_used(top, lenient):
    typed = f"{top}/cOdE/sHop caf\u00e9"
    pin_as_typed(typed, "deploy on Tuesdays")
    with memory_of(f"{top}/{STORED}") as memory:
        memory.take_over(other_stems(memory.project, [f"{typed}/src"]))
        assert pins(memory) == ["deploy on Tuesdays"]


def test_forgetting_reaches_another_spellings_files(top, lenient, stored):
    file = pin_as_typed(f"{top}/{OTHERS[0]}", "deploy on Tuesdays")
    Path(f"{file}.damaged-1").write_bytes(file.read_bytes())
    with memory_of(f"{top}/{STORED}") as memory:
        forget_all(memory)
    assert b"tuesdays" not in stored()


def test_a_lone_file_keeps_its_ids_and_the_users_files_beside_it_stay(top, lenient):
    file = pin_as_typed(f"{top}/{OTHERS[0]}", "deploy on Tuesdays")
    backup, identity = Path(f"{file}.bak"), file.stat().st_ino
    backup.write_text("mine")
    with memory_of(f"{top}/{STORED}") as memory:
        assert pins(memory) == ["deploy on Tuesdays"]
    assert Path(memory.database.path).stat().st_ino == identity
    assert (file.exists(), backup.exists()) == (False, True)


@pytest.mark.parametrize("further", [STORED, OTHERS[0]])
def test_of_a_conversation_in_both_files_the_longer_record_is_kept(top, lenient, further):
    said = ["Add a cart page.", "Never touch the billing tables.", "Always run the linter."]
    rows = [Entry(EntryKind.PROMPT, text=text, end=end) for end, text in enumerate(said, 1)]
    for name in (STORED, OTHERS[0]):
        with memory_of(f"{top}/{name}") as memory:
            memory.capture(lambda at, name=name: rows if name == further else rows[:2])
    with memory_of(f"{top}/{STORED}") as memory:
        kept = [node.content for node in memory.notebook().record()]
    assert kept == said


def test_a_bare_clones_worktree_brings_the_memory_that_it_had_alone(top):
    pin_as_typed(f"{top}/{STORED}", "deploy on Tuesdays")
    project = project_at(f"{top}/{STORED}")._replace(repository=f"{top}/shop.git")
    with Memory(project, "one", Settings(), 0):
        pass
    with memory_of(f"{top}/shop.git") as memory:
        assert pins(memory) == ["deploy on Tuesdays"]


def test_a_file_that_cannot_be_read_yet_is_kept(top, lenient):
    with memory_of(f"{top}/{OTHERS[0]}") as newer:
        newer.write(lambda store: store.rows("PRAGMA user_version = 99"))
    with memory_of(f"{top}/{STORED}") as memory:
        (problem,) = memory.problems
    assert "newer version" in problem.message
    assert Path(problem.file).exists()


def test_another_project_of_the_same_name_keeps_its_memory(top, lenient):
    file = pin_as_typed(f"{top}/Other/Shop caf\u00e9", "deploy on Tuesdays")
    with memory_of(f"{top}/{STORED}") as memory:
        assert pins(memory) == []
    assert file.exists()
