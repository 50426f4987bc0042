"""What an event does to the project's memory: capturing, pinning, and the three commands."""

import os
import time
from collections.abc import Iterator, Sequence
from typing import Optional

from context_refresh import hosts
from context_refresh.config.settings import Settings
from context_refresh.core.facts import Response
from context_refresh.core.ledger import Ledger
from context_refresh.core.request import Command
from context_refresh.disk import spelling
from context_refresh.hosts.transcript import Transcript
from context_refresh.model import REPORT, Activation, Entry, Item, Problem, Project
from context_refresh.sources.memory import cues
from context_refresh.sources.memory.conversation import Memory
from context_refresh.sources.memory.location import database_path
from context_refresh.sources.memory.progress import Progress, progress_of
from context_refresh.sources.protocol import Moment, Site, answering, joined
from context_refresh.store import archive
from context_refresh.text.strings import one_line

MOST_BYTES = 16 * 1024 * 1024  # of transcript in one hook
MOST_SECONDS = 3  # of a hook's five
_OFF = "Memory is off (context.memory.enabled is false), so nothing was stored."
_FIRST_TIME = (
    "context-refresh now keeps this project's goals and decisions on this machine."
    " `context-refresh memory forget --all` erases them; memory.enabled turns it off."
)


class Keeper:
    """Does one event's work, and gathers the response."""

    def __init__(self, site: Site, progress: Progress) -> None:
        self.site = site
        self.progress = progress
        self._answers: list[Response] = []
        self._problems: list[Problem] = []
        self._pinned: list[str] = []
        self._has_written = False

    def open(self) -> Memory:
        site = self.site
        return Memory(
            site.project.checkout, site.conversation.ledger.session, site.settings, site.now
        )

    def response(self) -> Response:
        return joined(self._answers)._replace(
            problems=self._problems,
            notes=self.progress._asdict(),
            known=self._pinned,  # the user has just said them
            relist=self._has_written,
        )

    def capture(self, ledger: Ledger) -> None:
        """Store what the main transcript has gained."""
        progress, transcript = self.progress, Transcript(self.site.host, ledger.main.transcript)
        if transcript.size() in (0, progress.captured_size):
            return
        began = time.monotonic()
        with self.open() as memory:
            is_first = memory.capture(
                lambda at: _in_time(transcript, max(at, progress.record_from), began)
            )
        self.progress = progress._replace(
            captured_at=ledger.main.clocks.prompts,
            captured_size=0 if memory.problems or _is_late(began) else transcript.offset,
            capture_due=0,
        )
        self._problems += memory.problems
        self._answers.append(Response(messages=[_FIRST_TIME] if is_first else []))
        self._has_written = True

    def pin_lines_of(self, prompt: str) -> None:
        if cues.PIN in prompt.lower():
            from context_refresh.sources.memory.speech import pins_in

            pins = pins_in(prompt)
            self._answers.append(Response(messages=self._pin(pins) if pins else []))

    def run(self, command: Command, ledger: Ledger) -> None:
        text = self._answer(command.name, command.arguments, ledger)
        item = Item(REPORT, command.name, text, activation=Activation.MANUAL)
        self._answers.append(answering(command, [item], is_shown=True))

    def share(self, moment: Moment) -> None:
        """A subagent gets the user's instructions when it starts, and the rest with its task."""
        if os.path.lexists(database_path(self.site.project.checkout)):
            with self.open() as memory:
                item = memory.share(moment.facts.task, moment.agent.type, bool(moment.opening))
            items = [item] if item else []
            self._answers.append(Response(items, moment.for_new_agent(items)))

    def fork_from(self, parent: str) -> None:
        self.progress, self._has_written = self.progress._replace(captured_size=0), True
        with self.open() as memory:
            memory.fork_from(parent)

    def _pin(self, texts: Sequence[str]) -> list[str]:
        if not self.site.settings.memory_enabled:
            return [_OFF]
        from context_refresh.text.masking import mask

        with self.open() as memory:
            numbers = [memory.pin(text) for text in texts]
        self._pinned += (f"memory:pin/{number}" for number in numbers)
        self._has_written = True
        confirmed = [
            f"Not pinned: {one_line(mask(text), 80)}"
            if number is None
            else f"Pinned ({number}): {one_line(mask(text))}"
            for number, text in zip(numbers, texts)
        ]
        return confirmed + [str(problem) for problem in memory.problems]

    def _answer(self, name: str, arguments: str, ledger: Ledger) -> str:
        if name != "recall" and not arguments:
            return f"Say what to {name}: /context-refresh:{name} TEXT"
        if name == "pin" or (name == "recall" and not self.site.settings.memory_enabled):
            return "\n".join(self._pin([arguments]))
        self.capture(ledger)
        with self.open() as memory:
            if name == "recall":
                lines = [memory.recall(arguments) or "Nothing is remembered about that."]
            else:
                forgotten = forget(memory, None if arguments == "--all" else arguments)
                lines = [f"Forgotten: {one_line(text)}" for text in forgotten]
        self._has_written = True
        lines += map(str, memory.problems)
        return (
            "\n".join(lines) or "No single entry matches. /context-refresh:recall shows their ids."
        )


def forget(memory: Memory, what: Optional[str]) -> list[str]:
    """Erase one entry; or everything, with what conversations have yet to capture."""
    if what is None:
        ledgers = [
            conversation.ledger for conversation in archive.conversations_of(memory.checkout)
        ]
        sizes = {
            it.session: Transcript(hosts.load(it.host), it.main.transcript).size() for it in ledgers
        }
        forgotten = memory.forget_all(sizes)
    else:
        forgotten = memory.forget(what)
    if forgotten:
        archive.discard_waiting_text(memory.checkout)
    return forgotten


def catch_up(project: Project, session: str, settings: Settings) -> list[Problem]:
    """Bring a conversation's memory up to date, for a command that is about to show it."""
    conversation = archive.read_conversation(session)
    if not conversation or not settings.memory_enabled:
        return []
    ledger, progress = conversation.ledger, progress_of(conversation.ledger)
    if progress.is_unrecorded or not spelling.is_same(ledger.checkout, project.checkout):
        return []
    transcript = Transcript(hosts.load(ledger.host), ledger.main.transcript)
    with Memory(project.checkout, session, settings, time.time()) as memory:
        before = memory.notebook().next_id
        memory.capture(lambda at: transcript.entries(max(at, progress.record_from)))
        if memory.notebook().next_id != before:  # a decision may now be due to a subagent
            memory.mark_changed()
    return memory.problems


def _in_time(transcript: Transcript, offset: int, began: float) -> Iterator[Entry]:
    """Yield whole rows until time is up; the next capture goes on from there."""
    for entry in transcript.entries(offset, MOST_BYTES):
        if entry.end != offset and _is_late(began):
            return
        offset = entry.end
        yield entry


def _is_late(began: float) -> bool:
    return time.monotonic() - began > MOST_SECONDS
