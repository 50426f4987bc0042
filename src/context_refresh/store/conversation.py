"""Keeping each conversation's ledger in a private folder."""

from __future__ import annotations

import os
import sys
import time
from collections.abc import Sequence
from typing import Any, TypeVar

from context_refresh import __version__
from context_refresh.disk import bare, fileio
from context_refresh.model import MAIN, Due, Item, Project, Record
from context_refresh.parsers.fields import json_bytes, number_at, read_json
from context_refresh.state import Agent, Awaited, Catalog, Held, Ledger, Part, Queued

Stored = TypeVar("Stored", bound=Record)

FORMAT = 1
SHELVES = ("conversations", "cache", "relay")  # release 0.1 left files in the last
_PARTS = "parts-"


class StateError(Exception):
    """State can't be kept; the message says why."""


def _parts_file(agent: Agent, delivery: int) -> str:
    return f"{_PARTS}{bare.file_name(agent.id)}-{delivery}.json"


def _parts_of(agent: Agent) -> set[str]:
    return {_parts_file(agent, queued.number) for queued in agent.outbox}


class Conversation:
    """One conversation's state. With no folder it lives in memory alone."""

    def __init__(self, session: str, folder: str = "") -> None:
        self.folder = folder
        self.ledger = Ledger(session=session)
        self.was_damaged = False
        self._session = session
        self._agents: dict[str, Agent] = {}
        self._catalogs: dict[int, Catalog] = {}
        self._unsaved_catalogs: set[int] = set()
        self._parts: dict[str, Sequence[Part]] = {}  # by file name
        self._stored_parts: set[str] = set()  # those that the stored agents were using
        self._history: list[dict[str, Any]] = []
        self._drafts: list[str] = []
        self._lock = -1

    def lock(self) -> None:
        """Wait until no other hook has this conversation, then read it."""
        fileio.make_folder(self.folder)
        _check_private(bare.state_root())
        self._lock = os.open(f"{self.folder}/lock", os.O_RDWR | os.O_CREAT, 0o600)
        bare.lock(self._lock)
        self.load()

    def unlock(self) -> None:
        if self._lock >= 0:
            os.close(self._lock)
            self._lock = -1

    def pause(self, seconds: float) -> None:
        """Let other hooks in, and read what they wrote. Unsaved changes are lost."""
        self.unlock()
        time.sleep(seconds)
        self.lock()

    def load(self) -> None:
        self._agents.clear()
        self.ledger = self._read("ledger.json", Ledger) or Ledger(session=self._session)
        self._stored_parts = _parts_of(self.ledger.main)

    def start_afresh(self, agent: str) -> None:
        """Forget what is stored, because it made no sense."""
        self.ledger, self.was_damaged = Ledger(session=self._session), True
        self._agents = {} if agent == MAIN else {agent: Agent(id=agent)}
        self._history.clear()
        self._parts.clear()
        self._stored_parts.clear()
        self.discard_parts()

    def agent(self, identifier: str) -> Agent:
        if identifier == MAIN:
            return self.ledger.main
        if identifier not in self._agents:
            stored = self._read(f"agent-{bare.file_name(identifier)}.json", Agent)
            self._agents[identifier] = stored or Agent(id=identifier)
            self._stored_parts |= _parts_of(self._agents[identifier])
        return self._agents[identifier]

    def catalog(self, number: int) -> Catalog | None:
        """Return the stored catalog. It is only a cache, so a damaged one is no loss."""
        if number in self._catalogs or not self.folder:
            return self._catalogs.get(number)
        try:
            fields = read_json(fileio.read_bytes(f"{self.folder}/catalog-{number}.json"))
            if fields.pop("format") != FORMAT or fields["release"] != __version__:
                return None
            fields["items"] = [Item(**item) for item in fields["items"]]
            return Catalog(**{**fields, "project": Project(**fields["project"])})
        except (OSError, ValueError, LookupError, TypeError, AttributeError):
            return None

    def keep_catalog(self, number: int, catalog: Catalog) -> None:
        self._catalogs[number] = catalog
        self._unsaved_catalogs.add(number)

    def parts(self, agent: Agent, delivery: int) -> Sequence[Part]:
        """Return a queued delivery's text; none if that was discarded or is damaged."""
        name = _parts_file(agent, delivery)
        if name not in self._parts:
            try:
                fields = read_json(fileio.read_bytes(f"{self.folder}/{name}"))
                self._parts[name] = fields["parts"] if fields["format"] == FORMAT else ()
            except (OSError, ValueError, LookupError, TypeError):
                self._parts[name] = ()
        return self._parts[name]

    def keep_parts(self, agent: Agent, delivery: int, parts: Sequence[Part]) -> None:
        self._parts[_parts_file(agent, delivery)] = parts

    def discard_parts(self, holding: Sequence[bytes] = (b"",)) -> None:
        """Erase the waiting text, of any agent, that has one of these. Rules are then cut anew."""
        for name in fileio.names_in(self.folder):
            path = f"{self.folder}/{name}"
            try:
                text = fileio.read_bytes(path) if name.lstrip(".").startswith(_PARTS) else None
            except OSError:  # its last part has just gone
                continue
            if text is not None and any(sign in text for sign in holding):
                fileio.remove(path)

    def log(self, **row: Any) -> None:
        self._history.append({"format": FORMAT, **row})

    def history(self) -> list[dict[str, Any]]:
        try:
            lines = (
                fileio.read_bytes(f"{self.folder}/history.jsonl").splitlines()
                if self.folder
                else []
            )
        except OSError:
            lines = []
        rows = []
        for line in lines:
            try:
                rows.append(read_json(line))
            except ValueError:  # cut short by a kill
                continue
        stored = [row for row in rows if number_at(row, "format") == FORMAT]
        return stored + self._history

    def write_drafts(self) -> None:
        """Do all of saving that needs room on the disk. Nothing counts until `commit`."""
        for number in self._unsaved_catalogs:
            fields: dict[str, Any] = {**vars(self._catalogs[number]), "problems": []}
            fields["items"] = [
                {key: value for key, value in vars(item).items() if key != "text"}
                for item in fields["items"]
            ]
            self._write(f"catalog-{number}.json", fields)
        for name in self._parts_in_use() - self._stored_parts:
            self._write(name, {"parts": self._parts[name]})
        for identifier, agent in self._agents.items():
            self._write(f"agent-{bare.file_name(identifier)}.json", vars(agent))
        self._write("ledger.json", vars(self.ledger))

    def commit(self) -> None:
        """Put the drafts in place, the ledger last: a kill before that leaves things due."""
        for name in self._drafts:
            fileio.rename(f"{self.folder}/.{name}.draft", f"{self.folder}/{name}")
        for name in self._stored_parts - self._parts_in_use():
            fileio.remove(f"{self.folder}/{name}")
        if self._history:
            rows = b"".join(b"\n" + json_bytes(row) for row in self._history)
            fileio.write_private(f"{self.folder}/history.jsonl", rows, append=True)

    def _parts_in_use(self) -> set[str]:
        return _parts_of(self.ledger.main).union(*map(_parts_of, self._agents.values()))

    def _write(self, name: str, fields: dict[str, Any]) -> None:
        data = json_bytes({"format": FORMAT, **fields})
        fileio.write_private(f"{self.folder}/.{name}.draft", data)
        self._drafts.append(name)

    def _read(self, name: str, kind: type[Stored]) -> Stored | None:
        path = f"{self.folder}/{name}"
        if not self.folder or not os.path.lexists(path):
            return None
        try:
            fields = read_json(fileio.read_bytes(path))
            if fields.pop("format") > FORMAT:
                raise StateError("a newer release of context-refresh wrote it")
            return _revive(kind, fields)
        except (OSError, ValueError, LookupError, TypeError, AttributeError):
            self.was_damaged = True
            return None


def _revive(kind: type[Stored], fields: dict[str, Any]) -> Stored:
    record = kind(**fields)
    if isinstance(record, Ledger):
        record.main = _revive(Agent, fields["main"])
    elif isinstance(record, Agent):
        record.held = {name: Held(**held) for name, held in fields["held"].items()}
        record.pending = [Due(**due) for due in fields["pending"]]
        record.awaited = [Awaited(**awaited) for awaited in fields["awaited"]]
        record.outbox = [_revive(Queued, queued) for queued in fields.get("outbox", ())]
    elif isinstance(record, Queued):
        record.copies = {name: Held(**copy) for name, copy in fields["copies"].items()}
    return record


def _check_private(folder: str) -> None:
    if sys.platform == "win32":  # its temp folder is the user's own
        return
    found = os.stat(folder)
    if {found.st_uid, os.lstat(folder).st_uid} != {os.geteuid()}:
        raise StateError("it belongs to another user")
    # In a folder that holds other things too, it is enough that our own are private.
    if found.st_mode & 0o077 and set(fileio.names_in(folder)) <= {*SHELVES, "python"}:
        os.chmod(folder, 0o700)
