import sqlite3
import stat
from contextlib import closing
from pathlib import Path

import pytest

from context_refresh.sources.memory import database, search
from context_refresh.sources.memory.forgetting import forget
from context_refresh.sources.memory.store import Store


@pytest.fixture
def file(talk):
    talk.say("Migrate the orders table. Never touch the billing tables.")
    talk.ask(lambda memory: memory.pin("deploy on Tuesdays"))
    return Path(talk.memory().database.path)


def sql(file, statement):
    with closing(sqlite3.connect(file, isolation_level=None)) as connection:
        return connection.execute(statement).fetchall()


def use_everything(talk):
    talk.say("never use sudo")
    with talk.memory() as memory:
        memory.capture(lambda offset: talk.entries[offset:])
        pinned = memory.pin("use pnpm")
        memory.fork_from("other")
        search.recall(memory, "orders")
        forget(memory, "nothing like this")
        memory.counts()
        texts = [item.text for item in memory.items()[0] if item.path.startswith("pin/")]
    return pinned, texts, [problem.message for problem in memory.problems]


def test_no_file_is_made_until_there_is_something_to_store(talk, tmp_path):
    talk.say("remember: the engine pins this", "/context-refresh:recall x")
    talk.reply("Done.")
    assert talk.ask(lambda memory: (forget(memory, "x"), search.recall(memory, ""))) == ([], "")
    assert not (tmp_path / "data").exists()


@pytest.mark.posix
def test_the_file_is_private(file):
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    assert stat.S_IMODE(file.parent.stat().st_mode) == 0o700


def test_the_file_is_versioned_and_in_wal_mode(file):
    assert sql(file, "PRAGMA user_version") == [(1,)]
    assert sql(file, "PRAGMA journal_mode") == [("wal",)]


def test_an_older_file_is_migrated(talk, file, monkeypatch):
    later = (*database.MIGRATIONS, ("CREATE TABLE added (x)",))
    monkeypatch.setattr(database, "MIGRATIONS", later)
    assert use_everything(talk)[1:] == (["deploy on Tuesdays", "use pnpm"], [])
    assert sql(file, "SELECT count(*) FROM added") == [(0,)]
    assert sql(file, "PRAGMA user_version") == [(2,)]


def test_a_newer_file_is_left_untouched(talk, file):
    sql(file, "PRAGMA user_version = 99")
    before = file.read_bytes()
    pinned, pins, (problem,) = use_everything(talk)
    assert (pinned, pins) == (None, [])
    assert "newer version" in problem
    assert file.read_bytes() == before


def test_a_locked_file_is_still_read_and_is_caught_up_later(talk, file):
    with closing(sqlite3.connect(file, isolation_level=None)) as other:
        other.execute("BEGIN IMMEDIATE")
        pinned, pins, (problem,) = use_everything(talk)
    assert (pinned, pins) == (None, ["deploy on Tuesdays"])
    assert "locked" in problem
    assert "never use sudo" in talk.record()


@pytest.mark.parametrize(
    "damage",
    [
        lambda file: file.write_bytes(b"not a database" * 100),
        lambda file: file.write_bytes(file.read_bytes()[:5000]),
        lambda file: sql(file, "DROP TABLE nodes"),
    ],
)
def test_a_damaged_file_is_set_aside_and_the_conversation_is_read_again(talk, file, damage):
    damage(file)
    damaged = file.read_bytes()
    _, pins, (problem,) = use_everything(talk)
    (aside,) = file.parent.glob("*.damaged-*[0-9]")
    assert aside.name in problem
    assert aside.read_bytes() == damaged
    assert pins == ["use pnpm"]
    assert "billing" in talk.record()[0]


@pytest.mark.parametrize(
    "statement",
    [
        "DELETE FROM project",
        "UPDATE nodes SET detail = x'7b' WHERE kind = 'goal'",
        "UPDATE nodes SET content = CAST(x'ff' AS TEXT) WHERE kind = 'goal'",
        "UPDATE conversations SET position = 'x'",
    ],
)
def test_pins_that_can_still_be_read_move_to_the_new_file(talk, file, statement):
    sql(file, statement)
    _, pins, (problem,) = use_everything(talk)
    assert "set aside" in problem
    assert pins == ["deploy on Tuesdays", "use pnpm"]


def test_a_data_folder_that_cannot_be_made_is_one_problem(talk, tmp_path):
    (tmp_path / "data").write_text("a file")
    pinned, _, (problem,) = use_everything(talk)
    assert pinned is None
    assert "can't be used" in problem


def test_a_full_disk_is_one_problem_and_loses_nothing(talk, file):
    with talk.memory() as memory:
        memory.read(lambda store: store.rows("PRAGMA max_page_count = 1"))
        numbers = [memory.pin(f"{n} " + "long " * 150) for n in range(10)]
    assert None in numbers
    assert ["full" in problem.message for problem in memory.problems] == [True]
    assert len(talk.ask(lambda m: m.read(Store.pins))) == len(list(filter(None, numbers))) + 1


def test_search(talk, file):
    talk.say("We decided on Redis for caching.", "数据库迁移很慢")

    def recall(query):
        return talk.ask(lambda memory: search.recall(memory, query))

    assert "pin: deploy on Tuesdays" in recall("TUESDAY")
    assert "We decided on Redis" in recall("cache")
    assert "数据库迁移" in recall("迁移")
    assert "billing" in recall("""bill* AND "'; DROP TABLE nodes; --""")
    assert recall("kafka") == recall('"') == ""


def test_pins_are_masked_kept_once_and_limited(talk):
    with talk.memory() as memory:
        assert memory.pin("the password is hunter2") == memory.pin("The  password is hunter2")
        assert memory.pin("a\0b \ud800 '); --")
        assert memory.pin("x " * 501) is None
        assert [i.text for i in memory.items()[0]] == ["the password is [masked]", "a b ? '); --"]
    assert ["limit of 1,000" in problem.message for problem in memory.problems] == [True]
