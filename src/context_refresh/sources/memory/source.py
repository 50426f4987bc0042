"""Memory as a source of items: pins, decisions, the brief, the record and a subagent's share."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from context_refresh.core.alarm import Alarm, for_any
from context_refresh.core.facts import Facts, Response
from context_refresh.core.ledger import Ledger
from context_refresh.disk import pathnames
from context_refresh.events import STEPS, BeforeCompact, End, Event, How, Prompt, Start, Stop
from context_refresh.hosts.transcript import Transcript
from context_refresh.model import Problem
from context_refresh.sources.memory import cues
from context_refresh.sources.memory.location import DATABASE, MARKER, WITHHELD, stem_of
from context_refresh.sources.memory.progress import (
    NAME,
    UNCOUNTED,
    Progress,
    is_record_due,
    progress_of,
)
from context_refresh.sources.memory.respelt import other_stems
from context_refresh.sources.memory.tier import TIER
from context_refresh.sources.protocol import Listing, Moment, Source
from context_refresh.text.typed import pin_lines

if TYPE_CHECKING:
    from context_refresh.sources.memory.conversation import Memory

_COMMANDS = ("recall", "pin", "forget")
_FIGURES = {"STM": "short_term", "WM": "working", "LTM": "long_term"}
_UNCAPTURED = 1000  # tokens that the brief and the record may gain at the prompt that sends them


class WorkingMemory(Source):
    NAME = NAME
    TIERS = (TIER,)

    _faults: Sequence[Problem] = ()  # kept, since a second listing finds the file mended

    def items(self, ledger: Ledger, subfolders: Sequence[str]) -> Listing:
        site = self.site
        if not site.settings.memory_enabled:
            return Listing()
        stem = stem_of(site.project.repository)
        site.reader.exists(stem + MARKER)
        others = other_stems(site.project, [pathnames.resolve(site.folder), ledger.checkout])
        if not others and not os.path.lexists(stem + DATABASE):
            return Listing(figures=dict.fromkeys(_FIGURES, 0), spare_tokens=_UNCAPTURED)
        with self._open() as memory:
            memory.take_over(others)
            (items, problems), counts = memory.items(), memory.counts()
            spare = memory.record_tokens() + _UNCAPTURED
        self._faults = [*self._faults, *memory.problems]
        figures = {label: counts.get(tier, 0) for label, tier in _FIGURES.items()}
        return Listing(items, [*self._faults, *problems], figures=figures, spare_tokens=spare)

    def respond(self, moment: Moment) -> Response:
        facts, event, is_on = moment.facts, moment.facts.event, self.site.settings.memory_enabled
        switched = self._switch(is_on, event, moment.ledger)
        progress = Progress(**switched.notes or {})
        text = event.own_words if isinstance(event, Prompt) else ""
        if cues.may_hold_decision(text):
            progress = progress._replace(capture_due=1)
        commands = [command for command in facts.request.commands if command.name in _COMMANDS]
        pins, pasted = pin_lines(text)
        is_cleared = isinstance(event, Start) and event.how is How.CLEAR
        restores = is_on and is_record_due(moment, progress)
        captures = restores or (is_on and _is_time_to_capture(moment, progress))
        if not (captures or commands or pins or pasted or (is_on and (facts.parent or is_cleared))):
            return switched._replace(notes=progress._asdict())

        from context_refresh.sources.memory.keeper import Keeper

        with self._open() as memory:
            memory.problems += switched.problems
            keeper = Keeper(self.site, memory, moment, progress)
            if facts.parent:
                keeper.fork_from(facts.parent.session)
            if is_cleared:
                keeper.start_over()
            if pins or pasted:
                keeper.pin(pins, pasted)
            for command in commands:
                keeper.run(command)
            is_whole = captures and keeper.capture()
            if restores:
                keeper.restore(is_whole)
        return keeper.response()

    def rest(self, event: Event, ledger: Ledger) -> Response:
        return self._switch(False, event, ledger)

    def alarm(self, facts: Facts, ledger: Ledger) -> Iterator[Alarm]:
        yield Alarm(on=(Prompt,), signs=(cues.PIN_SIGN,))
        progress = progress_of(ledger)
        if not (facts.is_main and facts.settings.memory_enabled and ledger.main.transcript):
            return
        if progress.owed:  # where the database has failed, only a prompt tries it again
            has_failed = progress.owed == UNCOUNTED and not progress.capture_due
            yield Alarm(on=(Prompt,) if has_failed else STEPS)
        yield Alarm(on=(Stop,), prompts=0 if progress.capture_due else progress.overdue_at)
        if not progress.capture_due:
            yield from for_any(cues.SIGNS, Alarm(on=(Prompt,)))
            yield from (Alarm(on=(Stop,), said=(sign,)) for sign in cues.SIGNS)

    def still_holds(self, name: str) -> bool:
        """Only a pin that is really gone is void; the rest just stop being repeated."""
        is_whole = self.site.has_all_settings and not self._faults
        return not (
            name.startswith("memory:pin/") and is_whole and self.site.settings.memory_enabled
        )

    def _switch(self, is_on: bool, event: Event, ledger: Ledger) -> Response:
        """Log that memory goes off or comes on. A new ledger does not know how it stood."""
        site, progress = self.site, progress_of(ledger)
        stem, is_main = stem_of(site.project.repository), ledger.agent(event) is ledger.main
        path = (is_main and event.origin.transcript) or ledger.main.transcript
        if NAME not in site.conversation.ledger.notes and os.path.lexists(stem + WITHHELD):
            progress = progress._replace(is_unsure=1)
        if is_on:
            has_news = progress.is_unrecorded or progress.is_unsure
        else:
            progress = progress._replace(is_unrecorded=1, owed=0)
            has_news = not progress.is_logged_off
        if not (has_news and path):  # some hosts name the transcript only at the first prompt
            return Response(notes=progress._asdict())

        from context_refresh.sources.memory.withheld import Withheld

        withheld, transcript = Withheld(stem), Transcript(site.host, path)
        try:
            if not is_on:
                withheld.note_off(ledger.session, transcript, site.now)
            elif not withheld.note_on(ledger.session, transcript) and progress.is_unrecorded:
                progress = progress._replace(record_from=transcript.size())
        except OSError as error:
            return Response(problems=[withheld.problem(error.strerror)], notes=progress._asdict())
        is_off = int(not is_on)
        progress = progress._replace(is_unrecorded=is_off, is_logged_off=is_off, is_unsure=0)
        return Response(notes=progress._asdict())

    def _open(self) -> Memory:
        from context_refresh.sources.memory.conversation import Memory

        site = self.site
        return Memory(site.project, site.conversation.ledger.session, site.settings, site.now)


def _is_time_to_capture(moment: Moment, progress: Progress) -> bool:
    facts, event = moment.facts, moment.facts.event
    is_behind = progress.capture_due or moment.ledger.main.clocks.prompts >= progress.overdue_at
    if isinstance(event, Stop):
        return facts.is_main and bool(is_behind or any(map(cues.may_hold_decision, facts.said)))
    # The brief lists what is open, so it must be up to date.
    carries_brief = any(
        due.with_recap or (due.full and not due.fresh_window) for due in moment.dues
    )
    return carries_brief or isinstance(event, (BeforeCompact, End))
