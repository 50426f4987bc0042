"""One conversation's view of the project's memory."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from typing import TypeVar

from context_refresh.config.settings import Settings
from context_refresh.disk import fileio
from context_refresh.model import Activation, Entry, Item, Priority, Problem
from context_refresh.sources.memory import brief
from context_refresh.sources.memory.database import SET_ASIDE, Database
from context_refresh.sources.memory.location import database_path, pins_marker
from context_refresh.sources.memory.nodes import LONG_TERM, TIERS, WORKING, Node, Notebook, iso_time
from context_refresh.sources.memory.respelt import other_stems
from context_refresh.sources.memory.store import Store, storable
from context_refresh.sources.memory.tier import TIER
from context_refresh.text.strings import counted, one_line

Result = TypeVar("Result")

MAX_PIN = 1000  # characters
MAX_PINS = 1000
_NEWS = 10
_BATCH = 100  # entries to a transaction: the lock is held briefly, and a kill loses little


class Memory:
    """A database that can't be used adds to `problems` and behaves as an empty one."""

    def __init__(self, checkout: str, session: str, settings: Settings, now: float) -> None:
        self.checkout = checkout
        self.session = storable(session)
        self.settings = settings
        self.now = now
        self.problems: list[Problem] = []
        self._database = Database(database_path(checkout), self.problems)

    def __enter__(self) -> Memory:
        self.take_over(other_stems(self.checkout))
        return self

    def __exit__(self, *_: object) -> None:
        self._database.close()

    def read(self, job: Callable[[Store], Result]) -> Result | None:
        return self._database.read(lambda connection: job(Store(connection, self.now)))

    def write(self, job: Callable[[Store], Result], durable: bool = False) -> Result | None:
        return self._database.write(lambda connection: job(Store(connection, self.now)), durable)

    def exists(self) -> bool:
        return self._database.exists()

    def take_over(self, stems: Sequence[str]) -> None:
        """Move into this file what the project has stored under other spellings of its path."""
        for stem in stems:
            from context_refresh.sources.memory.merging import move_into

            if move_into(self._database, stem, self.now):
                self.mark_changed()

    def notebook(self) -> Notebook:
        found = self.read(lambda store: store.load(self.session))
        return found or Notebook(self.session, [], 1, self.now)

    def capture(self, read: Callable[[int], Iterable[Entry]]) -> bool:
        """Learn from the transcript's new entries; return True the project's first time."""
        if not (self.settings.memory_enabled and self.session):
            return False
        is_first = False
        start = self._position()
        for batch in _batches(read(start)):
            announced = self._learn(batch, start)
            if announced is None:  # if the file was set aside, the new one needs it all
                return self.capture(read) if start and self._position() == 0 else is_first
            is_first = is_first or announced
        return is_first

    def _position(self) -> int:
        return self.read(lambda store: store.position(self.session)) or 0

    def _learn(self, batch: list[Entry], start: int) -> bool | None:
        from context_refresh.sources.memory.learning import learn
        from context_refresh.sources.memory.optimiser import archive_old

        def job(store: Store) -> bool | None:
            notebook = store.load(self.session)
            if notebook.position < start:
                return None
            unread = [entry for entry in batch if entry.end > notebook.position]
            learn(notebook, unread, self.settings, self.checkout)
            store.save(notebook)
            archive_old(store, self.settings, self.session)
            return bool(notebook.nodes) and store.announce()

        if not self.exists():
            trial = Notebook(self.session, [], 1, self.now)
            learn(trial, batch, self.settings, self.checkout)
            if not trial.nodes:
                return False
        return self.write(job)

    def pin(self, text: str) -> int | None:
        """Keep the text until it is forgotten; return its id once it is on the disk."""
        from context_refresh.sources.memory.optimiser import trim_long_term
        from context_refresh.text.masking import mask

        text = " ".join(storable(text).split())
        if not self.settings.memory_enabled:
            return self._refuse("memory is off, so nothing was pinned", "turn memory.enabled on")
        if not text:
            return self._refuse("a pin needs some text", "write it after `remember:`")
        if len(text) > MAX_PIN:
            message = f"a pin of {len(text):,} characters is over the limit of {MAX_PIN:,}"
            return self._refuse(message, "shorten it, or put it in a file in .claude/context/")
        content = mask(text)

        def job(store: Store) -> int | None:
            pins = store.pins()
            for pin in pins:
                if pin.content.casefold() == content.casefold():
                    return pin.id
            if len(pins) >= MAX_PINS:
                return self._refuse(
                    f"{MAX_PINS:,} pins is the limit", "forget some, then pin again"
                )
            if len(pins) + 1 >= self.settings.max_long_term_items:
                message = "pins fill long-term memory, which leaves no room for decisions"
                self._refuse(message, "forget some pins, or raise memory.maxLongTermItems")
            node = Node(store.next_id(), "", "pin", content, iso_time(self.now))
            store.put([node])
            store.reserve_ids_below(node.id + 1)
            trim_long_term(store, self.settings, self.session)
            return node.id

        number = self.write(job, durable=True)
        if number is not None:
            self.mark_changed()
        return number

    def forget(self, what: str) -> list[str]:
        """Erase the one entry that an id or some words name; return its text."""
        from context_refresh.sources.memory.erasing import candidates, erase
        from context_refresh.sources.memory.search import listing

        def job(store: Store) -> list[str]:
            nodes = store.nodes()
            found = candidates(nodes, storable(what))
            if len(found) > 1:
                shown = "; ".join(one_line(line, 80) for line in listing(found[:5]))
                message = f"those words match {len(found)} entries, so none was forgotten: {shown}"
                self._refuse(message, "give the id of the one to forget")
                return []
            for target in found:
                erase(store, nodes, target)
            return [target.content for target in found]

        forgotten = (self.write(job, durable=True) if self.exists() else None) or []
        if forgotten:
            self._leave_no_trace()
        return forgotten

    def forget_all(self, sizes: dict[str, int]) -> list[str]:
        """Erase every node. Each conversation's transcript counts as read up to its size."""

        def job(store: Store) -> int:
            for session, size in sizes.items():
                notebook = store.load(storable(session))
                if size > notebook.position:
                    store.put_conversation(notebook.session, size, self.now, notebook.state)
            return store.connection.execute("DELETE FROM nodes WHERE 1").rowcount

        has_unread = bool(sizes) and self.settings.memory_enabled
        count = self.write(job, durable=True) if self.exists() or has_unread else 0
        if count is not None and self.exists():
            self._leave_no_trace()
        folder, _, name = self._database.path.rpartition("/")
        for other in fileio.names_in(folder):
            if other.startswith(name + SET_ASIDE):
                fileio.remove(f"{folder}/{other}")
        return [] if count is None else [f"everything ({counted(count, 'node')})"]

    def recall(self, query: str) -> str:
        """Return the entries that match, a line each; with no query, the pins and the analysis."""
        from context_refresh.sources.memory.search import listing, search, visible_nodes

        nodes = self.read(lambda store: visible_nodes(store, self.session)) or []
        if query.strip():
            return "\n".join(listing(search(nodes, storable(query))))
        own = [n for n in nodes if n.session == self.session and n.tier in (WORKING, LONG_TERM)]
        shown = [n for n in own if n.kind not in ("pin", "summary") and n.status not in _UNSHOWN]
        pins = [node for node in nodes if node.kind == "pin"]
        return "\n".join(listing(pins + sorted(shown, key=lambda n: (n.kind != "goal", n.kind))))

    def items(self) -> list[Item]:
        if not self.settings.memory_enabled:
            return []
        pins = self.read(Store.pins) or []
        found = [Item(TIER, f"pin/{pin.id}", pin.content, priority=Priority.HIGH) for pin in pins]
        notebook = self.notebook()
        if text := brief.brief_of(notebook):
            found.append(Item(TIER, "brief", text, activation=Activation.RECAP))
        for node in [n for n in notebook.of("decision") if n.tier == LONG_TERM][-_NEWS:]:
            text = f"Decided: {brief.line_of(node)}"
            if undone := node.detail.get("reverses"):
                text += f"\nThis reverses the earlier decision: {undone}"
            path = f"decision/{node.id}"
            found.append(
                Item(TIER, path, text, activation=Activation.BULLETIN, conflict=bool(undone))
            )
        return found

    def share(self, task: str, recipient: str, with_instructions: bool = True) -> Item | None:
        if not self.settings.memory_enabled:
            return None
        share = brief.share_of(self.notebook(), task, recipient)
        text = brief.share_text(share if with_instructions else {**share, "constraints": []})
        return Item(TIER, "share", text, activation=Activation.MANUAL) if text else None

    def counts(self) -> dict[str, int]:
        return self.read(lambda store: store.counts(self.session)) or dict.fromkeys(TIERS, 0)

    def fork_from(self, parent_session: str) -> None:
        from context_refresh.sources.memory.forking import inherit

        def job(store: Store) -> None:
            child = store.load(self.session)
            if not child.nodes and not child.position:
                inherit(child, store.load(storable(parent_session)))
                store.save(child)

        if self.settings.memory_enabled and self.exists():
            self.write(job)

    def mark_changed(self) -> None:
        with suppress(OSError):  # other conversations then hear of it at their next refresh
            fileio.replace_file(pins_marker(self.checkout), b"1\n")

    def _leave_no_trace(self) -> None:
        self.mark_changed()
        if not self._database.wipe_free_space():
            message = "forgotten, but its log keeps the text while another program has it open"
            self._database.report(message, "close that program; the log is emptied when it does")

    def _refuse(self, message: str, fix: str) -> int | None:
        self.problems.append(Problem("memory", message, fix))
        return None


_UNSHOWN = ("read", "proposed", "title")


def _batches(entries: Iterable[Entry]) -> Iterator[list[Entry]]:
    """Group entries without parting those of one row, which share their end."""
    batch: list[Entry] = []
    for entry in entries:
        if len(batch) >= _BATCH and entry.end != batch[-1].end:
            yield batch
            batch = []
        batch.append(entry)
    if batch:
        yield batch
