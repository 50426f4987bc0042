"""The four clocks: prompts, tool calls, tokens and active time."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from context_refresh.config.settings import Settings
from context_refresh.model import MAIN, Due
from context_refresh.state import Agent, Ledger

if TYPE_CHECKING:
    from context_refresh.schedule.moment import Moment

NAMES = ("interval", "tool_calls", "tokens", "time_based")
MANUAL = ("user_request", "user_indication")
LONGEST_GAP = 300.0
_FIRST_MINUTES, _LATER_MINUTES, _LONG_RUN_MINUTES = 22.5, 20, 30


def advance(moment: Moment, now: float) -> None:
    event, agent = moment.event, moment.agent
    if agent.last_event:
        agent.active += min(max(now - agent.last_event, 0.0), LONGEST_GAP)
    agent.last_event = now
    agent.grown += event.added_tokens
    if event.kind == "after_tools":
        agent.calls += len(event.calls)
    if event.from_user and agent.id == MAIN:
        moment.ledger.interactions += 1
        agent.turns += 1
    if event.from_user or event.kind == "stop":
        agent.messages += 1


def note_size(agent: Agent, tokens: int) -> None:
    if agent.context:
        agent.grown += max(0, tokens - agent.context)
    agent.context = tokens


def restart(moment: Moment, dues: Sequence[Due], now: float, counts: bool) -> None:
    """Start the clocks again after a full refresh; one that failed only waits its turn again."""
    ledger, agent = moment.ledger, moment.agent
    agent.calls_at_refresh, agent.active_at_refresh, agent.grown = agent.calls, agent.active, 0
    if agent.id != MAIN:
        return
    triggers = [due.trigger for due in dues if due.full]
    if any(trigger not in MANUAL for trigger in triggers):
        ledger.interval_from, ledger.manual_at = ledger.interactions, -1
    elif counts:
        ledger.manual_at = ledger.interactions
    ledger.skip_shown = False
    if counts:
        ledger.last_refresh_at, ledger.last_refresh_time = ledger.interactions, now


def next_refresh(ledger: Ledger, settings: Settings) -> int:
    """Return the interaction at which the interval next refreshes; 0 if it never does."""
    if not settings.periodic:
        return 0
    after_cooldown = ledger.manual_at + settings.cooldown if ledger.manual_at >= 0 else 0
    return max(ledger.interval_from + settings.interval * settings.pace, after_cooldown)


def is_put_off(moment: Moment) -> bool:
    """Tell whether this prompt would refresh, were it not for a recent manual refresh."""
    ledger, settings = moment.ledger, moment.settings
    usual = ledger.interval_from + settings.interval * settings.pace
    return _is_interaction(moment) and usual <= ledger.interactions < next_refresh(ledger, settings)


def _is_interaction(moment: Moment) -> bool:
    return moment.event.from_user and moment.agent.id == MAIN


def interval(moment: Moment) -> list[Due]:
    ledger = moment.ledger
    due_at = next_refresh(ledger, moment.settings)
    if not _is_interaction(moment) or not 0 < due_at <= ledger.interactions:
        return []
    return [Due("interval", f"{ledger.interactions - ledger.interval_from} prompts", full=True)]


def tool_calls(moment: Moment) -> list[Due]:
    calls = moment.agent.calls - moment.agent.calls_at_refresh
    if not _has_run_out(moment, calls, moment.settings.tool_calls):
        return []
    return [Due("tool_calls", f"{calls} tool calls", full=True)]


def tokens(moment: Moment) -> list[Due]:
    if not _has_run_out(moment, moment.agent.grown, moment.settings.tokens):
        return []
    return [Due("tokens", f"{moment.agent.grown:,} tokens of growth", full=True)]


def time_based(moment: Moment) -> list[Due]:
    agent, settings = moment.agent, moment.settings
    minutes = (agent.active - agent.active_at_refresh) / 60
    if not isinstance(settings.minutes, str):
        is_due = _has_run_out(moment, minutes, settings.minutes)
    else:
        usual = _LATER_MINUTES if agent.active_at_refresh else _FIRST_MINUTES
        wait = _LONG_RUN_MINUTES if is_long_run(moment) else usual
        is_due = _has_run_out(moment, minutes, wait * settings.interval / 20)
        # Time alone buries nothing: the refresh must be small beside what has piled up.
        is_due = is_due and agent.grown >= 5 * _refresh_tokens(moment)
    return [Due("time_based", f"{minutes:.0f} active minutes", full=True)] if is_due else []


def is_long_run(moment: Moment) -> bool:
    return moment.agent.active > 3600 * moment.settings.pace * moment.settings.interval / 20


def _refresh_tokens(moment: Moment) -> int:
    always_on = (item for item in moment.items.values() if item.activation == "always")
    return min(sum(item.tokens for item in always_on), moment.settings.budget)


def _has_run_out(moment: Moment, elapsed: float, limit: float) -> bool:
    # A batch carries one part, so a new refresh would keep the last one's end from ever going.
    kind = moment.event.kind
    is_step = kind == "prompt" or (kind == "after_tools" and not moment.agent.outbox)
    return is_step and moment.settings.periodic and 0 < limit * moment.settings.pace <= elapsed


CHECKS = (interval, tool_calls, tokens, time_based)
