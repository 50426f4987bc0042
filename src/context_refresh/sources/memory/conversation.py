"""One conversation's view of the project's memory."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any, TypeVar

from context_refresh.config.settings import Settings
from context_refresh.disk import fileio, places
from context_refresh.model import Activation, Entry, Item, Problem, Project
from context_refresh.sources.memory import brief
from context_refresh.sources.memory.database import Database
from context_refresh.sources.memory.location import DATABASE, MARKER, stem_of
from context_refresh.sources.memory.nodes import LONG_TERM, TIERS, Node, Notebook, iso_time
from context_refresh.sources.memory.pins import pin_items
from context_refresh.sources.memory.respelt import other_stems
from context_refresh.sources.memory.store import Store, storable
from context_refresh.sources.memory.tier import TIER

Result = TypeVar("Result")

MAX_PIN = 1000  # characters
MAX_PINS = 1000
_NEWS = 10
_FIRST_TIME = (
    "context-refresh now keeps what you say in this project on this machine, to bring it back after"
    f" compaction. `{places.command()} memory forget --all` erases it; memory.enabled turns it off."
)
_CUT = (
    "context-refresh could not keep all that you have said here: a prompt is very long, or there"
    " are very many. Start a line with `remember:` for what must last."
)
_BATCH = 200  # entries to a transaction: the lock is held briefly, and a kill loses little


class Memory:
    """A database that can't be used adds to `problems` and behaves as an empty one."""

    def __init__(self, project: Project, session: str, settings: Settings, now: float) -> None:
        self.project = project
        self.stem = stem_of(project.repository)
        self.session = storable(session)
        self.settings = settings
        self.now = now
        self.problems: list[Problem] = []
        self.notices: list[str] = []  # for the user; they stop nothing
        self._captured: Notebook | None = None  # as the latest write left it
        self.database = Database(self.stem + DATABASE, self.problems)

    def __enter__(self) -> Memory:
        self.take_over(other_stems(self.project))
        return self

    def __exit__(self, *_: object) -> None:
        self.database.close()

    def read(self, job: Callable[[Store], Result]) -> Result | None:
        return self.database.read(lambda connection: job(Store(connection, self.now)))

    def write(self, job: Callable[[Store], Result], durable: bool = False) -> Result | None:
        self._captured = None
        return self.database.write(lambda connection: job(Store(connection, self.now)), durable)

    def exists(self) -> bool:
        return self.database.exists()

    def take_over(self, stems: Sequence[str]) -> None:
        """Move into this file what the project has stored under other spellings of its path."""
        for stem in stems:
            from context_refresh.sources.memory.merging import move_into

            if move_into(self.database, stem, self.now):
                self.mark_changed()

    def notebook(self) -> Notebook:
        found = self._captured or self.read(lambda store: store.load(self.session))
        return found or Notebook(self.session, [], 1, self.now)

    def state(self) -> dict[str, Any]:
        return self.read(lambda store: store.state(self.session)) or {}

    def capture(self, read: Callable[[int], Iterable[Entry]], place: Sequence[object] = ()) -> bool:
        """Learn from the new entries, if any. `place` is kept, to find the transcript again."""
        if not (self.settings.memory_enabled and self.session):
            return False
        start, has_learnt = self._position(), False
        for batch in _batches(read(start)):
            if not self._learn(batch, start, place):  # a file that was set aside is read anew
                return self.capture(read, place) if start and not self._position() else has_learnt
            has_learnt = True
        return has_learnt

    def _position(self) -> int:
        return self.read(lambda store: store.position(self.session)) or 0

    def _learn(self, batch: list[Entry], start: int, place: Sequence[object]) -> bool:
        from context_refresh.sources.memory.learning import learn
        from context_refresh.sources.memory.optimiser import archive_old

        def job(store: Store) -> list[str] | None:
            notebook = store.load(self.session)
            if notebook.position < start:
                return None
            unread = [entry for entry in batch if entry.end > notebook.position]
            learn(notebook, unread, self.settings, self.project.root)
            told = [_CUT] if notebook.is_cut and "cut" not in notebook.state else []
            notebook.state.update({"transcript": place}, **{"cut": 1} if told else {})
            store.save(notebook)
            self._captured = None if archive_old(store, self.settings, self.session) else notebook
            return [_FIRST_TIME, *told] if notebook.nodes and store.announce() else told

        if not self.exists():
            trial = Notebook(self.session, [], 1, self.now)
            learn(trial, batch, self.settings, self.project.root)
            if not trial.nodes:
                return True
        told = self.write(job)
        self._captured = None if told is None else self._captured
        self.notices += told or ()
        if told and _FIRST_TIME in told:  # so that a file which is later found empty is noticed
            self.mark_changed()
        return told is not None

    def pin(self, text: str) -> int | None:
        """Keep the text until it is forgotten; return its id once it is on the disk."""
        from context_refresh.sources.memory.optimiser import trim_long_term
        from context_refresh.text.masking import mask

        text = " ".join(storable(text).split())
        if not self.settings.memory_enabled:
            return self.refuse("memory is off, so nothing was pinned", "turn memory.enabled on")
        if not text:
            return self.refuse("a pin needs some text", "write it after `remember:`")
        if len(text) > MAX_PIN:
            message = f"a pin of {len(text):,} characters is over the limit of {MAX_PIN:,}"
            return self.refuse(message, "shorten it, or put it in a file in .claude/context/")
        content = mask(text)

        def job(store: Store) -> int | None:
            pins = store.pins()
            same = [pin for pin in pins if pin.content.casefold() == content.casefold()]
            if same and same[0] is pins[-1]:
                return same[0].id
            store.delete(pin.id for pin in same)  # said again, it must win over those between
            pins = [pin for pin in pins if pin not in same]
            if len(pins) >= MAX_PINS:
                return self.refuse(f"{MAX_PINS:,} pins is the limit", "forget some, then pin again")
            if len(pins) + 1 >= self.settings.max_long_term_items:
                message = "pins fill long-term memory, which leaves no room for decisions"
                self.refuse(message, "forget some pins, or raise memory.maxLongTermItems")
            node = Node(store.next_id(), "", "pin", content, iso_time(self.now), LONG_TERM)
            store.put([node])
            store.reserve_ids_below(node.id + 1)
            trim_long_term(store, self.settings, self.session)
            return node.id

        number = self.write(job, durable=True)
        if number is not None:
            self.mark_changed()
        return number

    def items(self) -> tuple[list[Item], list[Problem]]:
        found, problems = pin_items(self.read(Store.pins) or [], self.settings)
        # Every waking lists these, so it leaves the record unread.
        wanted = "session = ? AND kind IN ('task', 'file', 'plan', 'decision')"
        nodes = self.read(lambda store: store.nodes(wanted, self.session)) or []
        notebook = Notebook(self.session, nodes, 0, self.now)
        if text := brief.brief_of(notebook):
            found.append(Item(TIER, "brief", text, activation=Activation.RECAP, beside_budget=True))
        for node in [n for n in notebook.of("decision") if n.tier == LONG_TERM][-_NEWS:]:
            text = f"A decision: {brief.line_of(node)}"
            if undone := node.detail.get("reverses"):
                text += f'\nIt may reverse an earlier one: "{undone}"'
            path = f"decision/{node.id}"
            found.append(
                Item(TIER, path, text, activation=Activation.BULLETIN, conflict=bool(undone))
            )
        return found, problems

    def record_tokens(self) -> int:
        """Return about what the whole record would take."""
        query = "SELECT total(length(CAST(content AS BLOB)) + 8) FROM nodes WHERE session = ?"
        size = self.read(lambda store: store.rows(f"{query} AND kind = 'said'", self.session)[0][0])
        return min(int(size or 0) // 4, self.settings.record_tokens)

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

    def start_over(self, position: int) -> None:
        """Some hosts keep the conversation's id through a clear."""
        from context_refresh.sources.memory.optimiser import close

        def job(store: Store) -> None:
            notebook = store.load(self.session)
            close(notebook)
            notebook.position = position
            store.save(notebook)

        if self._position():
            self.write(job)

    def mark_changed(self) -> None:
        with suppress(OSError):  # other conversations then hear of it at their next refresh
            fileio.replace_file(self.stem + MARKER, b"1\n")

    def refuse(self, message: str, fix: str) -> int | None:
        self.problems.append(Problem("memory", message, fix))
        return None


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
