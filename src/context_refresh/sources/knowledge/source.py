"""Knowledge packs and contracts as a source of items."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from context_refresh.core import windows
from context_refresh.core.alarm import Alarm
from context_refresh.core.due import Due
from context_refresh.core.facts import Facts, Response
from context_refresh.core.ledger import Ledger, Window
from context_refresh.events import Prompt
from context_refresh.model import EntryKind, Item
from context_refresh.sources.knowledge.locate import has_knowledge
from context_refresh.sources.knowledge.tier import TIER
from context_refresh.sources.protocol import Listing, Moment, Source, answering, joined
from context_refresh.store.archive import cache_folder
from context_refresh.text.intents import Intent, read_intent
from context_refresh.text.mark import MARK
from context_refresh.text.words import ends_of

if TYPE_CHECKING:
    from context_refresh.sources.knowledge.library import Library

_MOST_REMEMBERED = 1000  # pointers in a window


class Knowledge(Source):
    NAME = "knowledge"
    TIERS = (TIER,)

    @cached_property
    def _exists(self) -> bool:
        return has_knowledge(self.site.project, self.site.settings, self.site.reader)

    @cached_property
    def _library(self) -> Library:
        from context_refresh.sources.knowledge.library import Library

        site = self.site
        cache = cache_folder(site.project.root) if site.conversation.folder else ""
        return Library(site.project, site.settings, site.reader, cache)

    def items(self, ledger: Ledger, subfolders: Sequence[str]) -> Listing:
        if not self._exists:
            return Listing()
        items = self._library.survey(ledger.given)
        if not ledger.session:  # a command's report, with no subagents to tell apart
            items = list({item.name: item for item in items}.values())
        return Listing(items, list(self._library.problems), spare_tokens=self.site.settings.budget)

    def respond(self, moment: Moment) -> Response:
        facts, in_view = moment.facts, moment.agent.versions_in_view()
        answers = [
            answering(command, self._library.for_request(command.arguments, in_view))
            for command in facts.request.commands
            if command.name == "knowledge"
        ]
        if not self._exists:
            return joined(answers)
        if moment.opening or moment.has_first_task:
            items = self._for_new_agent(moment, in_view)
            answers.append(Response(items, moment.for_new_agent(items)))
        pointed = _pointed_to(moment)
        is_free_text = not facts.request.commands and not facts.request.file
        if isinstance(facts.event, Prompt) and is_free_text:
            text = facts.event.text
            text = _without_refresh(text) if facts.request.intent is Intent.REFRESH else text
            items, new = self._library.for_task(text, in_view, pointed)
            due = Due("scope_change", "knowledge for this task", [item.name for item in items])
            answers.append(Response(items, [due] if items else []))
            pointed.update(dict.fromkeys(new, 0))
        notes = dict(list(pointed.items())[-_MOST_REMEMBERED:])
        return joined(answers)._replace(problems=self._library.problems, notes=notes)

    def alarm(self, facts: Facts, ledger: Ledger) -> Iterator[Alarm]:
        if facts.is_main and self._exists and any(it.tokens for it in self._library.shelf.packs):
            yield Alarm(on=(Prompt,))

    def still_holds(self, name: str) -> bool:
        return True

    def _for_new_agent(self, moment: Moment, in_view: dict[str, str]) -> list[Item]:
        """Return the agent's contract, and what its task calls for beyond that."""
        library, agent, task = self._library, moment.agent, moment.facts.task
        # What a compaction took comes back, so the report counts it as loaded.
        items = library.present(name for name in agent.copies if name not in in_view)
        in_view = {**in_view, **{item.name: item.version for item in items}}
        if agent.type and (task or not windows.is_briefed(moment.ledger, moment.facts)):
            items += library.for_agent(agent.type, task, in_view)
        if task:
            in_view.update((item.name, item.version) for item in items)
            items += library.for_task(task, in_view).items
        return items


def _pointed_to(moment: Moment) -> dict[str, int]:
    """Return the main agent's pointers in this window, each with where its row ends, if known."""
    facts, pointed = moment.facts, dict(moment.ledger.notes.get(Knowledge.NAME, {}))
    if facts.is_main and moment.agent.window is not Window.OPEN:
        return {}
    for entry in facts.news.entries if facts.is_main else ():
        if entry.kind is EntryKind.INJECTED and MARK in entry.text:
            pointed = {name: end or entry.end for name, end in pointed.items()}
        elif entry.kind is EntryKind.REWOUND:
            pointed = {name: end for name, end in pointed.items() if end <= entry.back_to}
    return pointed


def _without_refresh(prompt: str) -> str:
    """Return what a request for a refresh says besides; its own words are no task."""
    clauses = re.split(r"[.,;!?]\s|\n| and | then ", ends_of(prompt))
    others = [clause for clause in clauses if read_intent(clause) is not Intent.REFRESH]
    return "\n".join(others) if len(others) < len(clauses) else ""
