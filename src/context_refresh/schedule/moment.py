"""What the triggers look at, and the order in which they are asked."""

from __future__ import annotations

from collections.abc import Sequence

from context_refresh.config.settings import Settings
from context_refresh.model import MAIN, Due, Event, Item, Record
from context_refresh.schedule import changes, clocks
from context_refresh.state import Agent, Ledger

# A prompt with none of these stems needs no closer reading.
_CUES = (
    "context", "ctx", "rule", "instruct", "convention", "guid", "standard", ".md",
    "task", "next", "nxt", "move on", "moving", "switch", "done", "new ", "different", "something",
    "finish", "complete", "wrap", "merged", "shipped", "topic", "subject", "start", "onto", "on to",
    "back to", "from here", "time to", "time for", "let", "now", "begin", "kick off", "pick up",
)  # fmt: skip


class Moment(Record):
    event: Event
    ledger: Ledger
    agent: Agent
    settings: Settings
    items: dict[str, Item]  # those that this agent may get
    said: Sequence[str] = ()  # by the agent, since the last event
    met: Sequence[str] = ()  # the conditional items that this event calls for
    still_true: Sequence[str] = ()  # held items that left the catalog without becoming void
    compacted = False
    branch = ""
    intent = ""  # what the user's prompt says: user_request, user_indication or task_transition


def intent_of(prompt: str) -> str:
    lowered = prompt.lower()
    if not any(cue in lowered for cue in _CUES):
        return ""
    from context_refresh.text.intents import read_intent

    return read_intent(prompt)


def is_for(item: Item, agent: Agent) -> bool:
    if not item.agents:
        return True
    kind = agent.type.lower()
    known_as = {kind, kind.rpartition(":")[2], MAIN if agent.id == MAIN else kind}
    return any(name.lower() in known_as for name in item.agents)


def what_is_due(moment: Moment) -> list[Due]:
    """Return every trigger's finding, the one that names the delivery first."""
    checks = [opening, user_request, *clocks.CHECKS, changes.user_indication, changes.changed]
    if moment.said or moment.met:
        from context_refresh.schedule import scope

        checks += [scope.watched_phrase, scope.scope_change]
    checks.append(changes.task_transition)
    return [due for check in checks for due in check(moment) if _is_switched_on(moment, due)]


def _is_switched_on(moment: Moment, due: Due) -> bool:
    """Where only a repository has turned a trigger off, narrow it to the user's own rules."""
    if moment.settings.allows(due.trigger):
        return True
    own = {name for name, item in moment.items.items() if item.users_own}
    due.names = [name for name in due.names if name in own]
    due.reason = due.reason if due.full else f"{changes.listed(due.names)} from your own rules"
    return moment.settings.allows(due.trigger, True) and (
        bool(due.names) or due.trigger == "subagent"
    )


def opening(moment: Moment) -> list[Due]:
    """A window with none of our text in it: a new conversation, a new subagent, a compaction."""
    event, agent = moment.event, moment.agent
    if moment.compacted:
        return [Due("compaction", "after compaction", full=True, fresh_window=True)]
    if agent.started:
        return []
    is_start = event.kind in ("start", "subagent_start")
    if agent.id == MAIN:
        return [Due("session_start", "conversation started", full=True, fresh_window=is_start)]
    return [Due("subagent", "subagent started", full=True, fresh_window=is_start)]


def user_request(moment: Moment) -> list[Due]:
    return [Due("user_request", "asked for", full=True)] if moment.intent == "user_request" else []
