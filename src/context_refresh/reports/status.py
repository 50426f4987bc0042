"""A conversation's registry: what was sent and when, and why the rest was not."""

from __future__ import annotations

import time
from typing import Any

from context_refresh.engine.scene import Scene
from context_refresh.model import MAIN, Item
from context_refresh.schedule.clocks import next_refresh
from context_refresh.schedule.moment import is_for
from context_refresh.state import Agent, Held
from context_refresh.store.conversation import Conversation

_FORMS = {"whole": "sent", "outline": "sent as an outline", "name": "named"}


def timestamp(seconds: float) -> str | None:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(seconds)) if seconds else None


def deliveries(conversation: Conversation) -> list[dict[str, Any]]:
    """Return the history's deliveries, with `success` false for those that never arrived."""
    found = []
    latest: dict[tuple[str, int], dict[str, Any]] = {}
    for row in conversation.history():
        number = row.get("delivery") or row.get("part_of") or row.get("lost")
        earlier = latest.get(key := (row["agent"], number or 0))
        if earlier and "part_of" in row:
            earlier["scope"] = list(dict.fromkeys(earlier["scope"] + row["scope"]))
            earlier["tokens"] += row["tokens"]
        elif earlier:  # lost, or its number is used again after damaged state
            earlier["success"] = False
        if "delivery" in row:
            latest[key] = dict(row)
            found.append(latest[key])
    return found


def status(scene: Scene) -> dict[str, Any]:
    ledger, settings = scene.ledger, scene.settings
    events = deliveries(scene.conversation)
    full = [
        event["time"]
        for event in events
        if event["full"] and event["success"] and event["agent"] == MAIN
    ]
    waiting = ledger.main.waiting()
    return {
        "session_id": ledger.session,
        "host": ledger.host,
        "session_start_time": timestamp(ledger.started_at),
        "last_global_refresh": timestamp(full[-1] if full else ledger.last_refresh_time),
        "interaction_count": ledger.interactions,
        "last_refresh_at": ledger.last_refresh_at,
        "next_refresh_at": next_refresh(ledger, settings) or None,
        "refresh_interval": settings.interval * settings.pace,
        "refresh_enabled": settings.enabled and settings.periodic,
        "context_registry": {
            item.name: _entry(item, ledger.main, waiting)
            for item in [*scene.catalog.items, *scene.agents_items().values()]
            if item.activation != "news"
        },
        "refresh_events": [
            {
                "timestamp": timestamp(event["time"]),
                **{key: event[key] for key in ("interaction", "agent", "trigger", "reason")},
                **{key: event[key] for key in ("scope", "tokens", "success")},
            }
            for event in events
        ],
    }


def _entry(item: Item, agent: Agent, waiting: set[str]) -> dict[str, Any]:
    held = agent.held.get(item.name)
    return {
        "last_refresh": timestamp(held.at) if held else None,
        "version": held.version if held else item.version,
        "refresh_count": held.count if held else 0,
        "tokens": item.tokens,
        "why": _why(item, held, agent, waiting),
    }


def _why(item: Item, held: Held | None, agent: Agent, waiting: set[str]) -> str:
    if item.error:
        return f"not sent: {item.error}"
    if item.same_as:
        return f"not sent: {item.note}"
    if not is_for(item, agent):
        return f"not sent: only for {', '.join(item.agents)}"
    if item.name in waiting:
        return "due at the next event"
    if held and not held.stale and held.form != "removed":
        if held.version != item.version and item.activation != "described":
            return "changed since it was sent"
        if held.form == "host":
            return "loaded by the host" if item.tier == "native" else "already in the conversation"
        return f"{_FORMS[held.form]} at interaction {held.turn} ({held.trigger})"
    return why_not_yet(item)


def why_not_yet(item: Item) -> str:
    if item.activation == "manual":
        return item.note or "sent only when asked for"
    if item.activation != "conditional":
        return "due at the next event"
    conditions = {"files": item.paths, "topics": item.topics, "calls": item.before}
    return "waits for " + "; ".join(
        f"{kind} {', '.join(v[:4])}" for kind, v in conditions.items() if v
    )
