"""Writes an agent's clocks: prompts, tool calls, tokens and active time."""

from collections.abc import Sequence

from context_refresh.config.settings import Settings
from context_refresh.core.due import Cause, Due
from context_refresh.core.facts import Facts, News
from context_refresh.core.ledger import Agent, Clocks
from context_refresh.door.listening import LONGEST_GAP, mark_of_call
from context_refresh.events import AfterTools, BeforeTool, Prompt, Stop
from context_refresh.model import EntryKind, ToolCall


def advance(clocks: Clocks, facts: Facts) -> None:
    """Count an event. The door does the same for those that it sleeps through."""
    event = facts.event
    if clocks.last_event:
        clocks.active += min(max(facts.now - clocks.last_event, 0.0), LONGEST_GAP)
    clocks.last_event = facts.now
    clocks.grown += event.origin.added_tokens
    clocks.calls += len(event.calls) if isinstance(event, AfterTools) else 0
    if isinstance(event, BeforeTool):
        clocks.asked_at, clocks.asked = clocks.calls, mark_of_call(event.call.name, event.call.id)
    clocks.prompts += isinstance(event, Prompt)
    clocks.messages += isinstance(event, (Prompt, Stop))


def was_asked_for(clocks: Clocks, batch: Sequence[ToolCall]) -> bool:
    """Tell whether the hook before a call has run for a batch that has just been counted."""
    marks = [mark_of_call(call.name, call.id) for call in batch]
    return clocks.asked_at == clocks.calls - len(batch) and clocks.asked in marks


def note_sizes(clocks: Clocks, news: News) -> None:
    for entry in news.entries:
        if entry.kind is EntryKind.USAGE:
            if clocks.context and not news.is_history:
                clocks.grown += max(0, entry.tokens - clocks.context)
            clocks.opening = clocks.opening if clocks.context else entry.tokens
            clocks.context = entry.tokens
        elif entry.kind is EntryKind.COMPACTED and not news.is_history:
            clocks.context = clocks.opening = 0
            _restart_growth(clocks)


def _restart_growth(clocks: Clocks) -> None:
    clocks.grown_before, clocks.grown = clocks.odometer, 0


def note_compaction(clocks: Clocks) -> None:
    clocks.context = clocks.opening = clocks.messages = 0


def discount(clocks: Clocks, tokens: int) -> None:
    """Our own text is not growth, or else a large refresh would set off the next."""
    if clocks.context:
        clocks.grown -= tokens


def note_fired(clocks: Clocks, dues: Sequence[Due]) -> None:
    clocks.fired.update((due.trigger, clocks.prompts) for due in dues)


def restart(clocks: Clocks, dues: Sequence[Due], now: float, counts: bool, is_first: bool) -> None:
    """Start again after a full refresh; one that failed only waits its turn again."""
    clocks.calls_at_refresh, clocks.active_at_refresh = clocks.calls, clocks.active
    _restart_growth(clocks)
    if any(due.full and due.cause not in (Cause.REQUEST, Cause.HINT) for due in dues):
        clocks.interval_from, clocks.manual_at = clocks.prompts, -1
    elif counts:
        clocks.manual_at = clocks.prompts
    if is_first and clocks.prompts == 1:  # a start that had to wait for the first prompt
        clocks.interval_from = 0
    clocks.skip_shown = False
    if counts:
        clocks.last_refresh_at, clocks.last_refresh_time = clocks.prompts, now


def note_skip(clocks: Clocks) -> None:
    clocks.skip_shown = True


def usual_refresh(clocks: Clocks, settings: Settings) -> int:
    """Return the prompt at which the interval would refresh, were there no cooldown."""
    return clocks.interval_from + settings.interval * settings.pace


def next_refresh(clocks: Clocks, settings: Settings) -> int:
    """Return the prompt at which the interval next refreshes; 0 if it never does."""
    after_cooldown = clocks.manual_at + settings.cooldown if clocks.manual_at >= 0 else 0
    return max(usual_refresh(clocks, settings), after_cooldown) if settings.periodic else 0


def pace(settings: Settings) -> int:
    """Return the factor for a clock's limit; 0, which turns a clock off, if all of them are."""
    return settings.pace if settings.periodic else 0


def may_refresh(agent: Agent, facts: Facts) -> bool:
    """A batch carries one part, so a new refresh would keep the last one's end from ever going."""
    return not (isinstance(facts.event, AfterTools) and agent.outbox.queue)
