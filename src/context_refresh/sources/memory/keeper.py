"""What an event does to the project's memory: capturing, pinning, and the three commands."""

from collections.abc import Sequence

from context_refresh.core.facts import Response
from context_refresh.core.request import Command
from context_refresh.hosts.transcript import Transcript
from context_refresh.model import REPORT, Activation, Item, Problem
from context_refresh.sources.memory import brief
from context_refresh.sources.memory.conversation import Memory
from context_refresh.sources.memory.progress import Progress
from context_refresh.sources.memory.reading import Reading
from context_refresh.sources.memory.tier import TIER
from context_refresh.sources.protocol import Moment, Site, answering, joined
from context_refresh.text.strings import counted, one_line

MOST_SECONDS = 2.5  # of a hook's five
_OFF = "Memory is off (context.memory.enabled is false), so nothing was stored."
_BEHIND = Problem(
    "memory",
    "this conversation's transcript is very long, so your earlier words wait until it is read",
    "none is needed; it goes on at each step",
)


class Keeper:
    """Does one event's work, and gathers the response."""

    def __init__(self, site: Site, memory: Memory, moment: Moment, progress: Progress) -> None:
        self.memory = memory
        self.moment = moment
        self.progress = progress
        self._transcript = Transcript(site.host, moment.ledger.main.transcript)
        self._answers: list[Response] = []
        self._pinned: list[str] = []
        self._has_written = False

    def response(self) -> Response:
        told = Response(messages=self.memory.notices, problems=self.memory.problems)
        return joined([told, *self._answers])._replace(
            notes=self.progress._asdict(),
            known=self._pinned,  # the user has just said them
            relist=self._has_written,
        )

    def capture(self) -> bool:
        """Store what the main transcript has gained; return whether that was all of it."""
        ledger, start = self.moment.ledger, self.progress.record_from
        reading = Reading(self._transcript, start, ledger.started_at, MOST_SECONDS)
        self._has_written |= reading.into(self.memory)
        self.progress = self.progress._replace(
            captured_at=ledger.main.clocks.prompts, capture_due=int(reading.is_behind)
        )
        self._answers.append(Response(problems=reading.warnings + [_BEHIND] * reading.is_behind))
        return not (reading.is_behind or self.memory.problems)

    def restore(self, is_whole: bool) -> None:
        """Offer the record. One that lacks the latest words could mislead, and so waits."""
        from context_refresh.sources.memory import restoring

        moment, notebook = self.moment, self.memory.notebook()
        self.progress = restoring.owe(moment, self.progress, notebook, is_whole)
        if is_whole and moment.facts.is_main:
            answer, self.progress = restoring.for_main(moment, self.progress, notebook)
            self._answers.append(answer)
        elif is_whole:
            self._answers.append(restoring.for_subagent(moment, notebook))
        if moment.has_first_task and (text := brief.share_text(notebook, moment.facts.task)):
            items = [Item(TIER, "share", text, activation=Activation.MANUAL)]
            self._answers.append(Response(items, moment.for_new_agent(items)))

    def pin(self, texts: Sequence[str], pasted: int) -> None:
        told = [
            f"Not pinned: {counted(pasted, '`remember:` line')} in what looks like pasted text."
        ]
        self._answers.append(Response(messages=(self._pin(texts) if texts else []) + told[:pasted]))

    def run(self, command: Command) -> None:
        text = self._answer(command.name, command.arguments)
        item = Item(REPORT, command.name, text, activation=Activation.MANUAL)
        self._answers.append(answering(command, [item], is_shown=True))

    def fork_from(self, parent: str) -> None:
        self.memory.fork_from(parent)
        self._has_written = True

    def start_over(self) -> None:
        self.memory.start_over(self._transcript.size())
        self._has_written = True

    def _pin(self, texts: Sequence[str]) -> list[str]:
        if not self.memory.settings.memory_enabled:
            return [_OFF]
        from context_refresh.text.masking import mask

        numbers = [self.memory.pin(text) for text in texts]
        self._pinned += (f"memory:pin/{number}" for number in numbers)
        self._has_written = True
        confirmed = [
            f"Not pinned: {one_line(mask(text), 80)}"
            if number is None
            else f"Pinned ({number}): {one_line(mask(text))}"
            for number, text in zip(numbers, texts)
        ]
        return confirmed + self._take_problems()

    def _answer(self, name: str, arguments: str) -> str:
        from context_refresh.sources.memory.forgetting import forget, forget_all
        from context_refresh.sources.memory.search import recall

        memory = self.memory
        if name != "recall" and not arguments:
            return f"Say what to {name}: /context-refresh:{name} TEXT"
        if name == "pin" or (name == "recall" and not memory.settings.memory_enabled):
            return "\n".join(self._pin([arguments]))
        self.capture()
        if name == "recall":
            lines = [recall(memory, arguments) or "Nothing is remembered about that."]
        else:
            forgotten = forget_all(memory) if arguments == "--all" else forget(memory, arguments)
            lines = [f"Forgotten: {one_line(text)}" for text in forgotten]
            self._has_written = True
        lines += self._take_problems()
        return "\n".join(lines) or "Nothing matches. /context-refresh:recall shows the ids."

    def _take_problems(self) -> list[str]:
        """An answer says each time what went wrong, where a warning would say it only once."""
        told = [str(problem) for problem in self.memory.problems]
        self.memory.problems.clear()
        return told
