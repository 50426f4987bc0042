"""One conversation on the real engine, kept apart from the user's own state and memory."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from context_refresh.cli.simulation.edits import play_edits
from context_refresh.config.settings import Settings
from context_refresh.core import receipts
from context_refresh.core.history import Delivery
from context_refresh.events import AfterTools, Event, Origin, is_fresh_start
from context_refresh.hosts.protocol import Host
from context_refresh.model import Problem
from context_refresh.reports.status import deliveries
from context_refresh.runtime.engine import Engine, Outcome
from context_refresh.store.conversation import Conversation

_SESSION = "simulation"
_PLACES = {"CONTEXT_REFRESH_STATE_DIR": "state", "CONTEXT_REFRESH_DATA_DIR": "data"}


class Setup(NamedTuple):
    """What is being tried."""

    host: Host
    folder: str
    root: str  # of its project
    settings: Settings


class Refresh(NamedTuple):
    notice: str
    parts: list[str]


class Result(NamedTuple):
    deliveries: list[Delivery]
    prompts: int
    subagents: int
    edits: int  # of rule files
    own_tokens: int  # the conversation's, without the plugin; 0 if they are not known
    first_refresh: Refresh
    problems: list[Problem]

    @property
    def tokens(self) -> int:
        return sum(delivery.tokens for delivery in self.deliveries)


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """Hold state and memory too, or else a recorded `forget` would erase the user's real memory."""
    before = {name: os.environ[name] for name in _PLACES if name in os.environ}
    with tempfile.TemporaryDirectory(prefix="context-refresh-") as folder:
        os.environ.update({name: f"{folder}/{below}" for name, below in _PLACES.items()})
        try:
            yield Path(folder)
        finally:
            for name in _PLACES:
                del os.environ[name]
            os.environ.update(before)


class Run:
    """Plays the host's part. Use it inside `scratch_folder`."""

    def __init__(self, setup: Setup) -> None:
        self.origin = Origin(_SESSION, folder=setup.folder, cwd=setup.folder, can_inject=True)
        self._conversation = Conversation(_SESSION)
        self._engine = Engine(setup.host, self._conversation, lambda _: setup.settings)
        self._latest: Outcome | None = None
        self._first_refresh = Refresh("", [])
        self._problems: list[Problem] = []
        self._edits = 0

    def play(self, event: Event, now: float) -> int:
        """Return the tokens that the engine took off the agent's growth for its own text."""
        if isinstance(event, AfterTools) and (latest := self._latest):
            items = latest.facts.catalog.items
            self._edits += play_edits(event.calls, event.origin.cwd, items, latest.scanner)
        outcome = self._latest = self._engine.handle(event, now)
        agent = self._conversation.ledger.agent(event)
        grown = agent.clocks.grown
        parts = self._engine.take_all(outcome)
        receipts.forget_all(agent.receipts)  # no transcript will show that these parts arrived
        if is_fresh_start(event):
            self._problems += outcome.facts.catalog.problems
        elif parts and outcome.facts.is_main and not self._first_refresh.parts:
            self._first_refresh = Refresh(outcome.shown, parts)
        return grown - agent.clocks.grown

    def result(self, own_tokens: int) -> Result:
        ledger = self._conversation.ledger
        return Result(
            deliveries(self._conversation.history()),
            ledger.main.clocks.prompts,
            len(ledger.agents) - 1,
            self._edits,
            own_tokens,
            self._first_refresh,
            self._problems,
        )
