"""The SQLite file: its schema, and what is done when it is locked, damaged or too new."""

from __future__ import annotations

import os
import time
from collections.abc import Callable
from typing import TypeVar

from context_refresh.disk import bare, fileio, pathnames, places
from context_refresh.model import Problem
from context_refresh.sources.memory.location import DATABASE, MARKER
from context_refresh.text.strings import counted

Result = TypeVar("Result")

try:
    import sqlite3 as sqlite
except ImportError:  # a Python can be built without it
    sqlite = None  # type: ignore[assignment]

__all__ = ["SET_ASIDE", "DamageError", "Database", "sqlite"]

LOCK_SECONDS = 1.0
SET_ASIDE = ".damaged-"

# MIGRATIONS[n] takes a file from version n to n + 1. Add to it; never edit it.
MIGRATIONS = (
    (
        """CREATE TABLE nodes (id INTEGER PRIMARY KEY, session TEXT NOT NULL, kind TEXT NOT NULL,
        content TEXT NOT NULL, timestamp TEXT NOT NULL, tier TEXT NOT NULL,
        thread INTEGER NOT NULL, status TEXT NOT NULL, relevance REAL NOT NULL,
        position INTEGER NOT NULL, detail BLOB NOT NULL)""",
        "CREATE INDEX nodes_by_session ON nodes (session)",
        "CREATE INDEX nodes_by_tier ON nodes (tier, session)",
        """CREATE TABLE conversations (session TEXT PRIMARY KEY, position INTEGER NOT NULL,
        updated REAL NOT NULL, state BLOB NOT NULL) WITHOUT ROWID""",
        "CREATE TABLE project (next_id INTEGER NOT NULL, announced INTEGER NOT NULL)",
        "INSERT INTO project VALUES (1, 0)",
    ),
)
_PINS = """SELECT id, content, timestamp FROM nodes WHERE session = '' AND kind = 'pin'
    AND typeof(content) = 'text'"""
_PUT_PIN = "INSERT INTO nodes VALUES (?, '', 'pin', ?, ?, 'long_term', 0, '', 1, 0, x'')"
_DAMAGE = ("malformed", "not a database", "no such", "already exists", "decode", "unsupported file")


class DamageError(Exception):
    """The file opens, but holds what this code never wrote."""


class _NewerError(Exception):
    pass


class Database:
    """Runs jobs in transactions. A job that fails gives None and a problem, never an error."""

    def __init__(self, path: str, problems: list[Problem]) -> None:
        self.path = path
        self.problems = problems
        self._connection: sqlite.Connection | None = None
        self._patience = LOCK_SECONDS
        self._identity = ""

    def exists(self) -> bool:
        return self._connection is not None or os.path.lexists(self.path)

    def read(self, job: Callable[[sqlite.Connection], Result]) -> Result | None:
        return self._run(job, "BEGIN") if self.exists() else None

    def write(
        self, job: Callable[[sqlite.Connection], Result], durable: bool = False
    ) -> Result | None:
        return self._run(job, "BEGIN IMMEDIATE", durable)

    def wipe_free_space(self) -> bool:
        """Rewrite the file and empty its log, so that deleted text is in neither."""

        def wipe(connection: sqlite.Connection) -> bool:
            connection.execute("VACUUM")
            return not connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()[0][0]

        return bool(self._run(wipe, "", durable=True))

    def close(self) -> None:
        connection, self._connection = self._connection, None
        if connection is not None:
            connection.close()

    def report(self, message: str, fix: str) -> None:
        if not any(problem.message == message for problem in self.problems):
            self.problems.append(Problem(self.path, message, fix))

    def _run(
        self, job: Callable[[sqlite.Connection], Result], begin: str, durable: bool = False
    ) -> Result | None:
        if sqlite is None:
            fix = "set CONTEXT_REFRESH_PYTHON to a Python that has it, or memory.enabled to false"
            self.report("this Python has no sqlite3 module, so nothing is remembered", fix)
            return None
        for _attempt in ("this file", "a new one, if this is damaged"):
            try:
                return self._transact(job, begin, durable)
            except (sqlite.Error, OSError, DamageError, _NewerError, UnicodeDecodeError) as error:
                if not self._recover(error) or (begin == "BEGIN" and not self.exists()):
                    break
        return None

    def _transact(
        self, job: Callable[[sqlite.Connection], Result], begin: str, durable: bool
    ) -> Result:
        connection = self._connection or self._open()
        if begin != "BEGIN":
            # Unsynced writes survive a kill but not a power cut, which only pins can't afford:
            # the rest can be read from the transcript again.
            has_pins = connection.execute(
                "SELECT 1 FROM nodes WHERE session = '' LIMIT 1"
            ).fetchall()
            level = "FULL" if durable else "NORMAL" if has_pins else "OFF"
            connection.execute(f"PRAGMA synchronous = {level}")
        try:
            connection.execute(begin)
            result = job(connection)
            connection.commit()
        except BaseException:
            connection.rollback()
            raise
        return result

    def _open(self) -> sqlite.Connection:
        is_new = not os.path.lexists(self.path)
        if is_new:
            bare.make_folder(pathnames.parent(self.path))
            fileio.write_private(self.path, b"", append=True)  # SQLite would make it 0644
        if not os.path.isfile(self.path):
            raise OSError(0, "not a regular file")
        self._identity = bare.stamp(self.path).rpartition(" ")[2]
        connection = sqlite.connect(self.path, timeout=self._patience, isolation_level=None)
        try:
            connection.execute("PRAGMA secure_delete = ON")
            connection.execute("PRAGMA temp_store = MEMORY")
            if _version(connection) < len(MIGRATIONS):
                was_empty = self._migrate(connection) and not is_new
                if was_empty and os.path.lexists(self.path.removesuffix(DATABASE) + MARKER):
                    self.report(
                        "found empty, so its pins and decisions are lost", _how_to_restore()
                    )
        except BaseException:
            connection.close()
            raise
        self._connection = connection
        return connection

    def _migrate(self, connection: sqlite.Connection) -> bool:
        """Return True if the file held nothing."""
        deadline = time.monotonic() + self._patience
        while True:  # SQLite does not wait for the lock that this change needs
            try:
                connection.execute("PRAGMA journal_mode = WAL").fetchall()
                break
            except sqlite.OperationalError as error:
                if "locked" not in str(error) or time.monotonic() > deadline:
                    raise
                time.sleep(0.01)
        connection.execute("BEGIN IMMEDIATE")
        version = _version(connection)
        for statements in MIGRATIONS[version:]:
            for statement in statements:
                connection.execute(statement)
        connection.execute(f"PRAGMA user_version = {len(MIGRATIONS)}")
        connection.commit()
        return not version

    def _recover(self, error: Exception) -> bool:
        """Report the error; return True if a new file can take this one's place."""
        cause = (getattr(error, "strerror", "") or str(error)).lower()
        if isinstance(error, _NewerError):
            message = "written by a newer version, so it is left alone and memory is off"
            self.report(message, "update context-refresh")
        elif "locked" in cause or "locking" in cause:
            self._patience = 0  # one wait is all that a hook can afford
            if self._connection is not None:
                self._connection.execute("PRAGMA busy_timeout = 0")
            message = "locked by another program, so memory was not updated"
            self.report(message, "close the program that has it open, and try again")
        elif _is_damage(error, cause):
            return self._set_aside()
        else:
            fix = "free some space, make it writable, or move it with CONTEXT_REFRESH_DATA_DIR"
            self.report(f"can't be used ({cause}), so memory was not updated", fix)
        return False

    def _readable_pins(self) -> list[tuple[object, ...]]:
        pins = []
        try:
            for row in self._connection.execute(_PINS) if self._connection else ():
                pins.append(row)
        except (sqlite.Error, UnicodeDecodeError):  # its message may quote the damage
            pass
        return pins

    def _put_pins(self, pins: list[tuple[object, ...]]) -> bool:
        def job(connection: sqlite.Connection) -> bool:
            connection.executemany(_PUT_PIN, pins)
            connection.execute("UPDATE project SET next_id = (SELECT max(id) + 1 FROM nodes)")
            return True

        try:
            return bool(pins) and self._transact(job, "BEGIN IMMEDIATE", durable=True)
        except (sqlite.Error, OSError):
            return False

    def _set_aside(self) -> bool:
        pins = self._readable_pins()
        self.close()
        if bare.stamp(self.path).rpartition(" ")[2] != self._identity:
            return True  # another process has done it
        aside = f"{self.path}{SET_ASIDE}{time.time_ns()}"
        try:
            for ending in ("-wal", "-shm", ""):
                if os.path.lexists(self.path + ending):
                    os.replace(self.path + ending, aside + ending)
        except OSError:
            self.report("damaged, so memory is off", "move the file away or delete it")
            return False
        kept = f"its {counted(len(pins), 'readable pin')}" if self._put_pins(pins) else "no pins"
        message = (
            f"damaged, so it was set aside as {os.path.basename(aside)}; a new file has {kept}"
        )
        self.report(message, _how_to_restore())
        return True


def _how_to_restore() -> str:
    return f"pin again what is missing, or run {places.command()} memory import FILE"


def _is_damage(error: Exception, cause: str) -> bool:
    if isinstance(error, FileExistsError):  # Windows words it as SQLite does a second table
        return False
    if isinstance(error, (DamageError, UnicodeDecodeError, sqlite.IntegrityError)):
        return True
    return not cause or any(sign in cause for sign in _DAMAGE)  # 3.9 drops what it can't decode


def _version(connection: sqlite.Connection) -> int:
    version: int = connection.execute("PRAGMA user_version").fetchall()[0][0]
    if version > len(MIGRATIONS):
        raise _NewerError
    return max(0, version)
