"""Bringing working memory into an event."""

from __future__ import annotations

import os
import time
from collections.abc import Iterator, Sequence

from context_refresh.config.settings import Settings
from context_refresh.disk import pathnames, spelling
from context_refresh.disk.reader import Reader
from context_refresh.engine.scene import Scene
from context_refresh.hosts.transcript import Transcript
from context_refresh.model import Entry, Problem, Project
from context_refresh.sources.memory.conversation import Memory
from context_refresh.sources.memory.location import database_path, pins_marker
from context_refresh.sources.memory.respelt import other_stems
from context_refresh.state import Catalog, Held
from context_refresh.text.strings import one_line

MOST_BYTES = 16 * 1024 * 1024  # of transcript in one hook
MOST_SECONDS = 3  # of a hook's five
_OFF = "Memory is off (context.memory.enabled is false), so nothing was stored."


def _open(scene: Scene, project: Project | None = None, settings: Settings | None = None) -> Memory:
    from context_refresh.sources.memory.conversation import Memory

    checkout = (project or scene.catalog.project).checkout
    return Memory(checkout, scene.ledger.session, settings or scene.settings, scene.now)


def add_to_catalog(
    scene: Scene, catalog: Catalog, settings: Settings, reader: Reader
) -> list[Problem]:
    checkout = catalog.project.checkout
    reader.exists(pins_marker(checkout))
    others = other_stems(checkout, [pathnames.resolve(scene.agent.folder), scene.ledger.checkout])
    if not others and not os.path.lexists(database_path(checkout)):
        return []
    with _open(scene, catalog.project, settings) as memory:
        memory.take_over(others)
        items = memory.items()
        scene.ledger.memory_counts = memory.counts()
    catalog.is_partial = catalog.is_partial or bool(memory.problems)  # unread is not forgotten
    if not memory.problems:  # or the ledger, which every event reads, grows with each decision
        current = {item.name for item in items}
        for name in list(scene.agent.held):
            if name.startswith("memory:decision/") and name not in current:
                del scene.agent.held[name]
    catalog.items += items
    return memory.problems


def capture(scene: Scene) -> bool:
    """Store what the main transcript has gained; tell whether it had gained anything."""
    ledger = scene.ledger
    transcript = Transcript(scene.host, ledger.main.transcript)
    size = transcript.size()
    if size in (0, ledger.captured_size):
        return False
    began = time.monotonic()
    with _open(scene) as memory:
        is_first = memory.capture(
            lambda at: _in_time(transcript, max(at, ledger.record_from), began)
        )
    ledger.captured_at, ledger.capture_due = ledger.interactions, False
    ledger.captured_size = 0 if memory.problems or _is_late(began) else transcript.offset
    scene.warn(memory.problems)
    if is_first:
        scene.tell(
            "context-refresh now keeps this project's goals and decisions on this machine."
            " `context-refresh memory forget --all` erases them; memory.enabled turns it off."
        )
    return True


def _in_time(transcript: Transcript, offset: int, began: float) -> Iterator[Entry]:
    """Yield whole rows until time is up; the next capture goes on from there."""
    for entry in transcript.entries(offset, MOST_BYTES):
        if entry.end != offset and _is_late(began):
            return
        offset = entry.end
        yield entry


def _is_late(began: float) -> bool:
    return time.monotonic() - began > MOST_SECONDS


def pin(scene: Scene, texts: Sequence[str]) -> None:
    for line in _pin(scene, texts):
        scene.tell(line)


def _pin(scene: Scene, texts: Sequence[str]) -> list[str]:
    if not scene.settings.memory_enabled:
        return [_OFF]
    from context_refresh.text.masking import mask

    with _open(scene) as memory:
        numbers = [memory.pin(text) for text in texts]
    scene.scan()
    stored = {f"memory:pin/{number}" for number in numbers}
    for item in scene.catalog.items:
        if item.name in stored:  # the user has just said it
            scene.agent.held[item.name] = Held(version=item.version, form="host", at=scene.now)
    confirmed = [
        f"Not pinned: {one_line(mask(text), 80)}"
        if number is None
        else f"Pinned ({number}): {one_line(mask(text))}"
        for number, text in zip(numbers, texts)
    ]
    return confirmed + [str(problem) for problem in memory.problems]


def command(scene: Scene, name: str, arguments: str) -> str:
    """Run the recall, pin or forget command, and return its answer."""
    if name != "recall" and not arguments:
        return f"Say what to {name}: /context-refresh:{name} TEXT"
    if name == "pin" or (name == "recall" and not scene.settings.memory_enabled):
        return "\n".join(_pin(scene, [arguments]))
    capture(scene)
    with _open(scene) as memory:
        if name == "recall":
            lines = [memory.recall(arguments) or "Nothing is remembered about that."]
        else:
            forgotten = forget_all(memory) if arguments == "--all" else memory.forget(arguments)
            lines = [f"Forgotten: {one_line(text)}" for text in forgotten]
            if forgotten:
                from context_refresh.store.archive import discard_waiting_text

                discard_waiting_text(memory.checkout)
    scene.scan()
    lines += map(str, memory.problems)
    return "\n".join(lines) or "No single entry matches. /context-refresh:recall shows their ids."


def forget_all(memory: Memory) -> list[str]:
    """Erase the project's memory, and with it what its conversations have yet to capture."""
    from context_refresh import hosts
    from context_refresh.store.archive import conversations_of

    ledgers = [conversation.ledger for conversation in conversations_of(memory.checkout)]
    return memory.forget_all(
        {it.session: Transcript(hosts.load(it.host), it.main.transcript).size() for it in ledgers}
    )


def share(scene: Scene, task: str) -> list[str]:
    if not os.path.lexists(database_path(scene.catalog.project.checkout)):
        return []
    with _open(scene) as memory:
        item = memory.share(task, scene.agent.type)
    return scene.offer([item] if item else [])


def fork_from(scene: Scene, parent: str) -> None:
    scene.ledger.captured_size = 0
    with _open(scene) as memory:
        memory.fork_from(parent)


def catch_up(project: Project, session: str, settings: Settings) -> list[Problem]:
    """Bring a conversation's memory up to date, for a command that is about to show it."""
    from context_refresh import hosts
    from context_refresh.sources.memory.conversation import Memory
    from context_refresh.store.archive import read_conversation

    conversation = read_conversation(session)
    if (
        conversation
        and settings.memory_enabled
        and not conversation.ledger.is_unrecorded
        and spelling.is_same(conversation.ledger.checkout, project.checkout)
    ):
        ledger = conversation.ledger
        transcript = Transcript(hosts.load(ledger.host), ledger.main.transcript)
        with Memory(project.checkout, session, settings, time.time()) as memory:
            memory.capture(lambda at: transcript.entries(max(at, ledger.record_from)))
        return memory.problems
    return []
