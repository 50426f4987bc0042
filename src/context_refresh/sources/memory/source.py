"""Working memory as a source of items: pins, decisions, the brief, and a subagent's share."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from context_refresh.core.alarm import Alarm, for_any
from context_refresh.core.due import Due
from context_refresh.core.facts import Facts, Response
from context_refresh.core.ledger import Ledger
from context_refresh.disk import pathnames
from context_refresh.events import AfterTools, BeforeCompact, End, Prompt, Stop, is_fresh_start
from context_refresh.hosts.transcript import Transcript
from context_refresh.sources.memory import cues
from context_refresh.sources.memory.location import database_path, pins_marker
from context_refresh.sources.memory.progress import NAME, Progress, progress_of
from context_refresh.sources.memory.respelt import other_stems
from context_refresh.sources.memory.tier import BRIEF_TOKENS, TIER
from context_refresh.sources.protocol import Listing, Moment, Source

if TYPE_CHECKING:
    from context_refresh.sources.memory.keeper import Keeper

_COMMANDS = ("recall", "pin", "forget")
_FIGURES = {"STM": "short_term", "WM": "working", "LTM": "long_term"}


class WorkingMemory(Source):
    NAME = NAME
    TIERS = (TIER,)

    _was_unreadable = False

    def items(self, ledger: Ledger, subfolders: Sequence[str]) -> Listing:
        site, checkout = self.site, self.site.project.checkout
        if not site.settings.memory_enabled:
            return Listing()
        # The brief may be written at the very prompt that sends it, so it counts at its largest.
        empty = Listing(figures=dict.fromkeys(_FIGURES, 0), spare_tokens=BRIEF_TOKENS)
        site.reader.exists(pins_marker(checkout))
        others = other_stems(checkout, [pathnames.resolve(site.folder), ledger.checkout])
        if not others and not os.path.lexists(database_path(checkout)):
            return empty
        with self._keeper(Progress()).open() as memory:
            memory.take_over(others)
            items, counts = memory.items(), memory.counts()
        self._was_unreadable = bool(memory.problems)
        figures = {label: counts.get(tier, 0) for label, tier in _FIGURES.items()}
        return empty._replace(items=items, problems=memory.problems, figures=figures)

    def respond(self, moment: Moment) -> Response:
        facts, is_on = moment.facts, self.site.settings.memory_enabled
        progress = self._progress_at(moment)
        text = facts.event.text if isinstance(facts.event, Prompt) else ""
        commands = [command for command in facts.request.commands if command.name in _COMMANDS]
        shares = is_on and not facts.is_main and bool(moment.opening or moment.has_first_task)
        captures = is_on and (shares or _is_time_to_capture(moment, progress))
        if not (captures or commands or facts.parent or cues.PIN in text.lower()):
            return Response(notes=progress._asdict())

        keeper = self._keeper(progress)
        if facts.parent and is_on:
            keeper.fork_from(facts.parent.session)
        keeper.pin_lines_of(text)
        for command in commands:
            keeper.run(command, moment.ledger)
        if captures:
            keeper.capture(moment.ledger)
        if shares:
            keeper.share(moment)
        return keeper.response()

    def rest(self, ledger: Ledger) -> Response:
        return Response(notes=progress_of(ledger)._replace(is_unrecorded=1)._asdict())

    def alarm(self, facts: Facts, ledger: Ledger) -> Iterator[Alarm]:
        yield Alarm(on=(Prompt,), signs=(cues.PIN_SIGN,))
        progress = progress_of(ledger)
        if not (facts.is_main and facts.settings.memory_enabled and ledger.main.transcript):
            return
        yield Alarm(on=(Stop,), prompts=0 if progress.capture_due else progress.overdue_at)
        if not progress.capture_due:
            yield from for_any(cues.SIGNS, Alarm(on=(Prompt,)))
            yield from (Alarm(on=(Stop,), said=(sign,)) for sign in cues.SIGNS)

    def still_holds(self, name: str) -> bool:
        """Only a pin that is really gone is void; the rest just stop being repeated."""
        is_whole = self.site.has_all_settings and not self._was_unreadable
        return not (
            name.startswith("memory:pin/") and is_whole and self.site.settings.memory_enabled
        )

    def _progress_at(self, moment: Moment) -> Progress:
        progress, event = progress_of(moment.ledger), moment.facts.event
        if not self.site.settings.memory_enabled:
            return progress._replace(is_unrecorded=1)
        if progress.is_unrecorded:
            size = Transcript(self.site.host, moment.ledger.main.transcript).size()
            progress = progress._replace(is_unrecorded=0, record_from=size)
        is_cued = isinstance(event, Prompt) and cues.worth_capturing(event.text)
        return progress._replace(capture_due=1) if is_cued else progress

    def _keeper(self, progress: Progress) -> Keeper:
        from context_refresh.sources.memory.keeper import Keeper

        return Keeper(self.site, progress)


def _is_time_to_capture(moment: Moment, progress: Progress) -> bool:
    facts, event = moment.facts, moment.facts.event
    is_behind = (
        bool(progress.capture_due) or moment.ledger.main.clocks.prompts >= progress.overdue_at
    )
    if isinstance(event, (BeforeCompact, End)):
        return True
    if isinstance(event, Stop):
        return facts.is_main and (is_behind or any(map(cues.worth_capturing, facts.said)))
    if is_fresh_start(event) or not any(map(_may_carry_brief, moment.dues)):
        return False
    # The last few prompts are still before the main agent, so its brief can do without them.
    has_lost_them = any(due.trigger == "compaction" for due in moment.dues)
    return is_behind or has_lost_them or not facts.is_main or isinstance(event, AfterTools)


def _may_carry_brief(due: Due) -> bool:
    return due.full or due.with_recap
