"""Keeping a conversation's ledger in a private folder: one file, and one for each subagent."""

import os
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any, Optional, TypeVar

from context_refresh import hosts
from context_refresh.core.history import Row
from context_refresh.core.ledger import Agent, Ledger, clone
from context_refresh.disk import bare, fileio
from context_refresh.door import files
from context_refresh.events import MAIN
from context_refresh.parsers.fields import json_bytes, number_at, read_json
from context_refresh.store import history, tally
from context_refresh.store.parts import Parts
from context_refresh.store.records import from_json, to_json

Stored = TypeVar("Stored", Ledger, Agent)

FORMAT = 2
SHELVES = ("conversations", "cache", "relay")  # release 0.1 left files in the last
_LEDGER = "ledger.json"
_AGENT = "agent-"


class StateError(Exception):
    """State can't be kept; the message says why."""


def record_file(agent: str) -> str:
    return _LEDGER if agent == MAIN else f"{_AGENT}{bare.file_name(agent)}.json"


class Conversation:
    """One conversation's state. With no folder it lives in memory alone."""

    def __init__(self, session: str, folder: str = "") -> None:
        self.folder = folder
        self.ledger = Ledger(session)
        self.parts = Parts(folder)
        self.spent: list[str] = []  # the door's files, once they are entered in the ledger
        self.was_damaged = False
        self.lost_counts = False  # the door's, since the record was saved
        self._saved: Optional[Ledger] = None  # what need not be written again
        self._rows: list[Row] = []
        self._drafts: list[str] = []
        self._lock = -1

    def lock(self) -> None:
        """Wait until no other hook has this conversation, then read it."""
        bare.make_folder(self.folder)
        _check_private(bare.state_root())
        self._lock = bare.lock(f"{self.folder}/lock")
        self.load()

    def unlock(self) -> None:
        if self._lock >= 0:
            os.close(self._lock)
            self._lock = -1

    def load(self) -> None:
        if (stored := self._read(_LEDGER, Ledger)) is None:
            return
        counted = self._tally_of(stored.main)
        self.ledger, self._saved = stored, clone(stored)
        self._rows += tally.enter_parts(stored.main, counted) if counted else ()

    def open_agent(self, identifier: str) -> Agent:
        """Bring an agent into the ledger, to be saved with it."""
        if identifier not in self.ledger.agents:
            agent = self.stored_agent(identifier) or Agent(identifier)
            counted = self._tally_of(agent)
            self._rows += tally.enter_parts(agent, counted) if counted else ()
            self.ledger.agents[identifier] = agent
        return self.ledger.agents[identifier]

    def stored_agent(self, identifier: str) -> Optional[Agent]:
        agent = self.ledger.agents.get(identifier) or self._read(record_file(identifier), Agent)
        return agent if agent and agent.id == identifier else None

    def all_agents(self) -> list[Agent]:
        """For a report: open every agent, so that what the door did for each is counted."""
        for name in fileio.names_in(self.folder):
            if name.startswith(_AGENT) and (agent := self._read(name, Agent)):
                self.open_agent(agent.id)
        return list(self.ledger.agents.values())

    def log(self, rows: Iterable[Row]) -> None:
        self._rows += rows

    def history(self) -> list[Row]:
        return [*(history.read(self.folder) if self.folder else ()), *self._rows]

    def write_drafts(self) -> None:
        """Do all of saving that needs room on the disk. Nothing counts until `commit`."""
        shared = replace(self.ledger, agents={MAIN: self.ledger.main})
        for agent in sorted(self.ledger.agents.values(), key=lambda agent: agent.id == MAIN):
            if agent.id != MAIN or self._has_changed(shared):
                agent.hooks = agent.hooks._replace(serial=os.urandom(4).hex())
                record = {"format": FORMAT, **to_json(shared if agent.id == MAIN else agent)}
                drafts = {**self.parts.drafts(agent), record_file(agent.id): json_bytes(record)}
                for name, data in drafts.items():
                    fileio.write_private(f"{self.folder}/.{name}.draft", data)
                self._drafts += drafts

    def _has_changed(self, shared: Ledger) -> bool:
        """A subagent's event leaves the shared file alone if it can: writing wakes every agent."""
        is_mains = len(self.ledger.agents) == 1
        return is_mains or not self._saved or to_json(shared) != to_json(self._saved)

    def commit(self) -> None:
        """Put the drafts in place, each record after its parts: a kill before leaves things due."""
        for name in self._drafts:
            fileio.rename(f"{self.folder}/.{name}.draft", f"{self.folder}/{name}")
        for agent in self.ledger.agents.values():
            if record_file(agent.id) in self._drafts:
                fileio.remove(files.tally_file(self.folder, agent.id))
                self.parts.remove_unused(agent)
        for file in self.spent:
            fileio.remove(file)
        history.append(self.folder, self._rows)

    def _tally_of(self, agent: Agent) -> Optional[tally.Tally]:
        """Enter the door's counts, and return them."""
        try:
            fields = self.folder and files.read_tally(self.folder, agent.id, agent.hooks.serial)
            counted = from_json(tally.Tally, fields) if fields else None
        except (OSError, ValueError):
            self.lost_counts = True
            return None
        if counted:
            tally.enter_counts(agent, counted)
        return counted

    def _read(self, name: str, kind: type[Stored]) -> Optional[Stored]:
        path = f"{self.folder}/{name}"
        if not self.folder or not os.path.lexists(path):
            return None
        try:
            record = from_json(kind, _upgraded(read_json(fileio.read_bytes(path)), kind))
            _check_sense(record)
        except (OSError, ValueError):
            self.was_damaged = True
            return None
        return record


def in_present_format(folder: str) -> Any:
    """Return a ledger as it would be written now, for the status line."""
    conversation = Conversation("", folder)
    conversation.load()
    if conversation.was_damaged:
        raise StateError("it is damaged")
    return to_json(conversation.ledger)


def _upgraded(fields: Any, kind: type) -> object:
    version = number_at(fields, "format")
    if version > FORMAT:
        raise StateError("a newer release of context-refresh wrote it")
    if version == FORMAT:
        return fields
    from context_refresh.store import version1

    upgrade: Callable[[Any], object] = version1.ledger if kind is Ledger else version1.agent
    try:
        return upgrade(fields) if version == 1 else None
    except (LookupError, TypeError, AttributeError, OverflowError) as error:  # of another shape
        raise ValueError(error) from None


def _check_sense(record: object) -> None:
    """What the types alone do not rule out."""
    if isinstance(record, Ledger):
        if (
            list(record.agents) != [MAIN]
            or record.main.id != MAIN
            or record.host not in hosts.HOSTS
        ):
            raise ValueError("not a conversation's ledger")
        record = record.main
    queue = record.outbox.queue if isinstance(record, Agent) else []
    if not all(0 <= queued.taken < len(queued.parts) for queued in queue):
        raise ValueError("the outbox is out of step")


def _check_private(folder: str) -> None:
    if not bare.is_own(folder):
        raise StateError("it belongs to another user")
    # In a folder that holds other things too, it is enough that our own are private.
    is_open = not bare.WINDOWS and os.stat(folder).st_mode & 0o077
    if is_open and set(fileio.names_in(folder)) <= {*SHELVES, "python"}:
        os.chmod(folder, 0o700)
