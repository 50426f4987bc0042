"""Nodes and notebooks to and from their tables, inside a transaction."""

from collections.abc import Iterable
from sqlite3 import Connection
from typing import Any

from context_refresh.parsers.fields import json_bytes, read_json
from context_refresh.sources.memory.database import DamageError
from context_refresh.sources.memory.nodes import LONG_TERM, TIERS, Node, Notebook
from context_refresh.text.strings import encode

Row = tuple[Any, ...]


class Store:
    def __init__(self, connection: Connection, now: float) -> None:
        self.connection = connection
        self.now = now
        self._loaded: dict[str, dict[int, Row]] = {}

    def rows(self, query: str, *values: object) -> list[Row]:
        return self.connection.execute(query, values).fetchall()

    def nodes(self, where: str = "1", *values: object) -> list[Node]:
        rows = self.rows(f"SELECT * FROM nodes WHERE {where} ORDER BY id", *values)
        return [_node(row) for row in rows]

    def pins(self) -> list[Node]:
        return self.nodes("session = ''")

    def position(self, session: str) -> int:
        found = self.rows("SELECT position FROM conversations WHERE session = ?", session)
        return _whole(found[0][0]) if found else 0

    def state(self, session: str) -> dict[str, Any]:
        found = self.rows("SELECT state FROM conversations WHERE session = ?", session)
        return _object(found[0][0]) if found else {}

    def counts(self, session: str) -> dict[str, int]:
        query = """SELECT count(*) FROM nodes WHERE tier = ?1 AND (session = ?2 OR tier = ?3)
            AND kind != 'said'"""  # the record has a limit of its own
        return {tier: self.rows(query, tier, session, LONG_TERM)[0][0] for tier in TIERS}

    def next_id(self) -> int:
        found = self.rows("SELECT next_id FROM project")
        return _whole(found[0][0] if found else None)

    def reserve_ids_below(self, next_id: int) -> None:
        """Ids are never used twice, so that an old listing can't name another entry."""
        self.rows("UPDATE project SET next_id = ?1 WHERE next_id < ?1", next_id)

    def announce(self) -> bool:
        """Return True the first time only."""
        return (
            self.connection.execute("UPDATE project SET announced = 1 WHERE NOT announced").rowcount
            > 0
        )

    def put(self, nodes: Iterable[Node]) -> None:
        self._put_rows(map(_row, nodes))

    def delete(self, ids: Iterable[int]) -> None:
        self.connection.executemany("DELETE FROM nodes WHERE id = ?", [(id,) for id in ids])

    def load(self, session: str) -> Notebook:
        rows = self.rows("SELECT * FROM nodes WHERE session = ? ORDER BY id", session)
        rows = rows if session else []  # the pins are no conversation's
        self._loaded[session] = {row[0]: row for row in rows}
        notebook = Notebook(session, [_node(row) for row in rows], self.next_id(), self.now)
        notebook.position, notebook.state = self.position(session), self.state(session)
        return notebook

    def save(self, notebook: Notebook, active: bool = True) -> None:
        """Write what changed. `active` restarts the conversation's retention period."""
        before = self._loaded[notebook.session]
        after = {node.id: _row(node) for node in notebook.nodes}
        self.delete(before.keys() - after.keys())
        self._put_rows(row for id, row in after.items() if row != before.get(id))
        self._loaded[notebook.session] = after
        self.reserve_ids_below(notebook.next_id)
        if active:
            self.put_conversation(notebook.session, notebook.position, self.now, notebook.state)

    def put_conversation(self, session: str, position: int, updated: float, state: object) -> None:
        query = "INSERT OR REPLACE INTO conversations VALUES (?, ?, ?, ?)"
        self.rows(query, session, position, updated, json_bytes(state))

    def latest_session(self) -> str:
        found = self.rows("SELECT session FROM conversations ORDER BY updated DESC LIMIT 1")
        return str(found[0][0]) if found else ""

    def conversations(self) -> list[dict[str, Any]]:
        return [
            {"session": session, "position": position, "updated": updated, "state": _object(state)}
            for session, position, updated, state in self.rows("SELECT * FROM conversations")
        ]

    def _put_rows(self, rows: Iterable[Row]) -> None:
        query = "INSERT OR REPLACE INTO nodes VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"
        self.connection.executemany(query, list(rows))


def storable(text: str) -> str:
    """Return the text without the lone surrogates and NULs that SQLite refuses or cuts at."""
    return (text if text.isascii() else encode(text).decode()).replace("\0", " ")


def _row(node: Node) -> Row:
    return (
        *(node.id, node.session, node.kind, storable(node.content), storable(node.timestamp)),
        *(node.tier, node.thread, node.status, node.relevance, node.position),
        json_bytes(node.detail) if node.detail else b"",
    )


def _node(row: Row) -> Node:
    if len(row) != 11 or not (isinstance(row[3], str) and isinstance(row[9], int)):
        raise DamageError
    node = Node(*row)
    node.detail = _object(row[10]) if row[10] else {}
    return node


def _whole(value: object) -> int:
    if not isinstance(value, int):
        raise DamageError
    return value


def _object(data: object) -> dict[str, Any]:
    try:
        found = read_json(data) if isinstance(data, bytes) else None
    except ValueError:
        found = None
    if not isinstance(found, dict):
        raise DamageError
    return found
