"""What a conversation's refreshes cost, and what they achieved."""

from __future__ import annotations

from typing import Any

from context_refresh.engine.scene import Scene
from context_refresh.hosts.transcript import Transcript
from context_refresh.model import MAIN
from context_refresh.reports.status import deliveries
from context_refresh.schedule.moment import is_for

_SHORTEST_SPAN = 60.0  # seconds, so that a young conversation's rate means something


def stats(scene: Scene) -> dict[str, Any]:
    ledger = scene.ledger
    agent, events = ledger.main, deliveries(scene.conversation)
    items = [
        item
        for item in scene.catalog.items
        if item.activation in ("always", "conditional") and is_for(item, agent) and not item.same_as
    ]
    applying = [item for item in items if item.activation == "always" or item.name in agent.met]
    copies = [(item, agent.held.get(item.name)) for item in applying]
    current = [
        held for item, held in copies if held and not held.stale and held.version == item.version
    ]
    ages = [max(0.0, max(agent.last_event, held.at) - held.at) for held in current]

    injected = sum(event["tokens"] for event in events)
    to_main = sum(event["tokens"] for event in events if event["agent"] == MAIN)
    every_prompt = sum(item.tokens for item in items) * ledger.interactions
    calls, prompt_tokens, completion_tokens = _usage(scene)
    hours = max(agent.last_event - ledger.started_at, _SHORTEST_SPAN) / 3600
    return {
        "session_id": ledger.session,
        "interaction_count": ledger.interactions,
        "freshness": {
            "mean_seconds": round(sum(ages) / len(ages), 1) if ages else 0.0,
            "max_seconds": round(max(ages, default=0.0), 1),
        },
        "refreshes": len(events),
        "refreshes_per_hour": round(len(events) / hours, 2),
        "coverage": _share(len(current), len(applying)),
        "success_rate": _share(sum(event["success"] for event in events), len(events)),
        "hook_seconds": round(ledger.hook_seconds, 3),
        "api_calls": calls,
        "tokens": {
            "prompt": prompt_tokens,
            "completion": completion_tokens,
            "injected": injected,
            "saved_share": round(max(0.0, 1 - to_main / every_prompt), 4) if every_prompt else 0.0,
        },
        "timeline": [
            {key: event[key] for key in ("interaction", "trigger", "tokens")}
            for event in events
            if event["agent"] == MAIN
        ],
    }


def _share(part: int, whole: int) -> float:
    return round(part / whole, 4) if whole else 1.0


def _usage(scene: Scene) -> tuple[int, int, int]:
    """Count each response once, although it may have a row for each of its blocks."""
    main = scene.ledger.main.transcript
    responses = {
        entry.id or f"{path}:{entry.end}": (entry.tokens, entry.output_tokens)
        for path in [main, *scene.host.subagent_transcripts(main)]
        for entry in Transcript(scene.host, path).entries(0)
        if entry.kind == "usage"
    }
    sizes = responses.values()
    return len(sizes), sum(size[0] for size in sizes), sum(size[1] for size in sizes)
