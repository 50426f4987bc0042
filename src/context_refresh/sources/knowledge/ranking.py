"""Sections in the order of their bearing on a task, by SQLite's FTS5 and its BM25.

The table is a cache: a file's rows are replaced when its version changes, and a table that can't
be used is made again.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing
from typing import TYPE_CHECKING

from context_refresh import __version__
from context_refresh.disk import bare, fileio, pathnames
from context_refresh.disk.reader import UnreadableError
from context_refresh.parsers import frontmatter
from context_refresh.sources.knowledge.documents import Document, Part, Resource
from context_refresh.sources.knowledge.packs import Pack
from context_refresh.sources.knowledge.phrases import is_plain
from context_refresh.sources.knowledge.search_words import indexable
from context_refresh.sources.knowledge.task import Task
from context_refresh.sources.knowledge.workspace import Workspace
from context_refresh.text.strings import version_of
from context_refresh.text.words import stem

if TYPE_CHECKING:
    from sqlite3 import Connection

BEST = 3
_FORMAT = 1
_TABLES = """
    PRAGMA synchronous = OFF;
    CREATE TABLE IF NOT EXISTS files (id INTEGER PRIMARY KEY, label TEXT UNIQUE, version TEXT);
    CREATE VIRTUAL TABLE IF NOT EXISTS sections USING fts5 (
        heading, above, body, key UNINDEXED, tokenize = 'porter unicode61'
    );
"""
_SCORE = "bm25(sections, 3, 1, 1)"  # a word of the heading counts three times
# A list of changes mentions everything and explains little, so it scores half.
_HISTORY = re.compile(r"(?:^|/)(?:change[-_]?log|changes|release[-_]?notes)[./]", re.IGNORECASE)
_ROWS_A_FILE = 10_000  # a row's id is its file's times this, plus its place in the file
_WAIT_FOR_LOCK = 0.5  # seconds


def can_rank() -> bool:
    """Tell whether this Python has SQLite, and that has FTS5."""
    try:
        import sqlite3
    except ImportError:
        return False
    try:
        with closing(sqlite3.connect(":memory:")) as database:
            database.executescript(_TABLES)
    except sqlite3.Error:
        return False
    return True


class Ranking:
    def __init__(self, space: Workspace, packs: Sequence[Pack]) -> None:
        self._space = space
        self._files = {file.label: file for pack in packs for file in pack.readable}
        # Conversations in other folders of the project may have other packs.
        name = version_of(repr((_FORMAT, space.bases)))
        self._path = space.cache and f"{space.cache}/ranking-{name}.sqlite"

    def best(self, task: Task, packs: Sequence[Pack], least: int = 0) -> list[Part]:
        """Return the best sections that have `least` of the task's words, or else enough."""
        least = least or task.enough_words
        wanted = {file.label: file for pack in packs for file in pack.readable}
        if not task.telling_words or not wanted or not can_rank():
            return []
        import sqlite3

        self._files.update(wanted)  # a contract's folder need not be on the shelf
        if self._path:
            try:
                bare.make_folder(pathnames.parent(self._path))
                fileio.write_private(self._path, b"", append=True)
                return self._search(self._path, task, wanted, least)
            except (sqlite3.Error, OSError) as error:
                if "locked" not in str(error):
                    fileio.remove(self._path)
        return self._search(":memory:", task, wanted, least)

    def _search(self, path: str, task: Task, wanted: dict[str, Resource], least: int) -> list[Part]:
        import sqlite3

        with closing(sqlite3.connect(path, timeout=_WAIT_FOR_LOCK)) as database:
            database.executescript(_TABLES)
            if dict(database.execute("SELECT label, version FROM files")) != self._versions():
                with database:
                    database.execute("BEGIN IMMEDIATE")  # another conversation may be at it too
                    self._bring_up_to_date(database)
            labels = dict(database.execute("SELECT id, label FROM files"))
            weights = {label: 0.5 if _HISTORY.search(label) else 1 for label in wanted}
            shared = _words_shared(database, task.telling_words)
            ranked = sorted(
                (round(score * weights[label], 9), label, row)
                for row, score in database.execute(
                    f"SELECT rowid, {_SCORE} FROM sections WHERE sections MATCH ?",
                    [" OR ".join(map(_quoted, task.search_words))],
                )
                if (label := labels.get(row // _ROWS_A_FILE)) in wanted
            )[:BEST]
            if not any(shared[row] >= least for _, _, row in ranked):
                return []
            key_of = "SELECT key FROM sections WHERE rowid = ?"
            keys = [
                (label, database.execute(key_of, [row]).fetchone()[0])
                for _, label, row in ranked
                if shared[row]
            ]
        documents = ((self._space.document(wanted[label]), key) for label, key in keys)
        return [it.parts[key] for it, key in documents if it and key in it.parts]

    def _versions(self) -> dict[str, str]:
        return {label: f"{__version__} {file.version}" for label, file in self._files.items()}

    def _bring_up_to_date(self, database: Connection) -> None:
        versions = self._versions()
        for number, label, version in database.execute("SELECT * FROM files").fetchall():
            if versions.get(label) == version:
                del versions[label]
            elif not self._space.index.is_out_of_time:
                rows = (number * _ROWS_A_FILE, (number + 1) * _ROWS_A_FILE - 1)
                database.execute("DELETE FROM sections WHERE rowid BETWEEN ? AND ?", rows)
                database.execute("DELETE FROM files WHERE id = ?", [number])
        for label, version in versions.items():
            if self._space.index.is_out_of_time:
                break  # the next task goes on from here
            added = database.execute("INSERT INTO files VALUES (NULL, ?, ?)", [label, version])
            database.executemany(
                "INSERT INTO sections (rowid, heading, above, body, key) VALUES (?, ?, ?, ?, ?)",
                self._rows_of(self._files[label], (added.lastrowid or 0) * _ROWS_A_FILE),
            )

    def _rows_of(self, file: Resource, first: int) -> Iterator[tuple[object, ...]]:
        try:  # apart, or the door would have to watch every file
            text = self._space.reader.apart().text(file.path, file.trusted)
        except UnreadableError:  # it has only just changed, and the next scan reports it
            return
        for place, part in enumerate(Document(file, text).parts.values()):
            if part.has_own_text and not _is_only_frontmatter(part):
                keywords = file.keywords.get(part.key, "")
                above = [f"{it.title} {file.keywords.get(it.key, '')}" for it in part.above]
                name = file.label.rpartition("/")[2].rpartition(".")[0]
                texts = (f"{part.plain_title} {keywords}", " ".join([name, *above]), part.own_text)
                yield (first + place, *map(indexable, texts), part.key)


def _is_only_frontmatter(part: Part) -> bool:
    try:
        return not part.key and not frontmatter.split(part.own_text)[1].strip()
    except frontmatter.HeaderError:
        return False


def _words_shared(database: Connection, words: Sequence[str]) -> Counter[int]:
    """Return how many of the words each row has. An uncommon one in its headings adds one more."""
    queries = list(map(_quoted, words))
    if uncommon := [_quoted(word) for word in words if not is_plain(stem(word))]:
        queries.append(f"{{heading above}}: ({' OR '.join(uncommon)})")
    select = "SELECT rowid FROM sections WHERE sections MATCH ?"
    return Counter(row for query in queries for (row,) in database.execute(select, [query]))


def _quoted(word: str) -> str:
    """Within quotes nothing is an operator."""
    return '"' + word.replace('"', '""') + '"'
