"""A conversation's registry: what was sent and when, and why the rest was not."""

from __future__ import annotations

import time
from collections.abc import Iterable, Sequence
from typing import Any

from context_refresh.config.settings import Settings
from context_refresh.core.clocks import next_refresh
from context_refresh.core.facts import is_for, items_for
from context_refresh.core.history import Delivery, PartTaken, Row
from context_refresh.core.ledger import Agent, Copy, Ledger
from context_refresh.events import MAIN
from context_refresh.model import Activation, Form, HostLoads, Item
from context_refresh.reports.check_list import standings

_FORMS = {
    Form.WHOLE: "sent",
    Form.OUTLINE: "sent as an outline",
    Form.EXCERPT: "sent as a digest",
    Form.NAME: "named",
}


def timestamp(seconds: float) -> str | None:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(seconds)) if seconds > 0 else None


def deliveries(history: Iterable[Row]) -> list[Delivery]:
    """Return each delivery with its parts added up, and `success` false if it never arrived."""
    found: list[Delivery] = []
    latest: dict[tuple[str, int], int] = {}  # by agent and number, the place in `found`
    for row in history:
        number = row.delivery if isinstance(row, Delivery) else row[1]
        place = latest.get((row.agent, number))
        if place is not None and isinstance(row, PartTaken):
            earlier = found[place]
            scope = list(dict.fromkeys([*earlier.scope, *row.scope]))
            found[place] = earlier._replace(scope=scope, tokens=earlier.tokens + row.tokens)
        elif place is not None:  # lost, or its number is used again after damaged state
            found[place] = found[place]._replace(success=False)
        if isinstance(row, Delivery):
            latest[row.agent, number] = len(found)
            found.append(row)
    return found


def status(
    ledger: Ledger, items: Sequence[Item], settings: Settings, events: Sequence[Delivery]
) -> dict[str, Any]:
    main, clocks = ledger.main, ledger.main.clocks
    full = [event.time for event in events if event.full and event.success and event.agent == MAIN]
    waiting = main.outbox.waiting()
    return {
        "session_id": ledger.session,
        "host": ledger.host,
        "session_start_time": timestamp(ledger.started_at),
        "last_global_refresh": timestamp(full[-1] if full else clocks.last_refresh_time),
        "interaction_count": clocks.prompts,
        "last_refresh_at": clocks.last_refresh_at,
        "next_refresh_at": next_refresh(clocks, settings) or None,
        "refresh_interval": settings.interval * settings.pace,
        "refresh_enabled": settings.enabled and settings.periodic,
        "context_registry": {
            item.name: _entry(item, main, waiting)
            for item in [*items, *items_for(MAIN, main.type, items, settings).values()]
            if item.activation is not Activation.BULLETIN and not item.check
        },
        "checks": standings(ledger, items),
        "refresh_events": [
            {
                "timestamp": timestamp(event.time),
                "interaction": event.interaction,
                "agent": event.agent,
                "trigger": event.trigger,
                "reason": event.reason,
                "scope": event.scope,
                "tokens": event.tokens,
                "success": event.success,
            }
            for event in events
        ],
    }


def _entry(item: Item, agent: Agent, waiting: set[str]) -> dict[str, Any]:
    copy = agent.copies.get(item.name)
    return {
        "last_refresh": timestamp(copy.at) if copy else None,
        "version": copy.version if copy else item.version,
        "refresh_count": copy.times if copy else 0,
        "tokens": item.tokens,
        "why": _why(item, copy, agent, waiting),
        "sections": [
            {"name": name, "why": f"sent at interaction {it.turn} ({it.reason})"}
            for name, it in agent.excerpts.reminded.get(item.name, {}).items()
        ],
    }


def _why(item: Item, copy: Copy | None, agent: Agent, waiting: set[str]) -> str:
    if item.error:
        return f"not sent: {item.error}"
    if item.same_as or (item.host_loads is HostLoads.TURNED_OFF and not copy):
        return f"not sent: {item.note}"
    if not is_for(item, agent.id, agent.type):
        return f"not sent: only for {', '.join(item.agents)}"
    if item.name in waiting:
        return "due at the next event"
    if copy := agent.copy_in_force(item.name):
        if copy.version != item.version and item.activation is not Activation.DESCRIBED:
            return "changed since it was sent"
        if copy.form is Form.HOST:
            return _why_not_sent_by_us(item, agent)
        return f"{_FORMS[copy.form]} at interaction {copy.turn} ({copy.trigger})"
    return why_not_yet(item)


def _why_not_sent_by_us(item: Item, agent: Agent) -> str:
    if agent.copies[item.name].trigger == "own_edit":
        return "written by the agent itself"
    if item.is_host_listed or item.name in agent.loading.shown:
        return "loaded by the host"
    return "left to the host, unconfirmed" if item.host_loads else "already in the conversation"


def why_not_yet(item: Item) -> str:
    if item.activation in (Activation.MANUAL, Activation.RECAP):
        return item.note or "sent only when asked for"
    if item.activation is not Activation.CONDITIONAL:
        return "due at the next event"
    conditions = {"files": item.paths, "topics": item.topics, "calls": item.before}
    return "waits for " + "; ".join(
        f"{kind} {', '.join(v[:4])}" for kind, v in conditions.items() if v
    )
