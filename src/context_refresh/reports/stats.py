"""What a conversation's refreshes cost, and what they achieved."""

from collections.abc import Iterable, Sequence
from typing import Any, Optional

from context_refresh.core.facts import is_for
from context_refresh.core.history import Delivery
from context_refresh.core.ledger import Ledger
from context_refresh.events import MAIN
from context_refresh.model import Activation, Entry, EntryKind, Item
from context_refresh.reports.check_list import standings

_SHORTEST_SPAN = 60.0  # seconds, so that a young conversation's rate means something


def stats(
    ledger: Ledger,
    catalog: Sequence[Item],
    events: Sequence[Delivery],
    transcripts: Sequence[Sequence[Entry]],
    hook_seconds: float,
) -> dict[str, Any]:
    """`transcripts` has each agent's entries."""
    agent, clocks = ledger.main, ledger.main.clocks
    items = [
        item
        for item in catalog
        if item.activation in (Activation.ALWAYS, Activation.CONDITIONAL)
        if is_for(item, MAIN, agent.type) and not item.same_as
    ]
    applying = [i for i in items if i.activation is Activation.ALWAYS or i.name in agent.met]
    in_view = agent.versions_in_view()
    current = [agent.copies[i.name] for i in applying if in_view.get(i.name) == i.version]
    ages = [max(0.0, clocks.last_event - copy.at) for copy in current]

    to_main = [event for event in events if event.agent == MAIN]
    every_prompt = sum(item.tokens for item in items) * clocks.prompts
    spent = sum(event.tokens for event in to_main)
    hours = max(clocks.last_event - ledger.started_at, _SHORTEST_SPAN) / 3600
    requests = _requests(transcripts)
    injected = sum(event.tokens for event in events)
    whole = sum(map(conversation_tokens, transcripts))
    return {
        "session_id": ledger.session,
        "interaction_count": clocks.prompts,
        "freshness": {
            "mean_seconds": round(sum(ages) / len(ages), 1) if ages else 0.0,
            "max_seconds": round(max(ages, default=0.0), 1),
        },
        "refreshes": len(events),
        "refreshes_per_hour": round(len(events) / hours, 2),
        "coverage": _share(len(current), len(applying)),
        "success_rate": _share(sum(event.success for event in events), len(events)),
        "hook_seconds": round(hook_seconds, 3),
        "api_calls": len(requests),
        "tokens": {
            "prompt": sum(request.tokens for request in requests),
            "completion": sum(request.output_tokens for request in requests),
            "injected": injected,
            "conversation": whole,
            "added_share": added_share(injected, whole),
            "saved_share": round(max(0.0, 1 - spent / every_prompt), 4) if every_prompt else 0.0,
        },
        "checks": standings(ledger, catalog),
        "timeline": [
            {"interaction": event.interaction, "trigger": event.trigger, "tokens": event.tokens}
            for event in to_main
        ],
    }


def conversation_tokens(entries: Iterable[Entry]) -> int:
    """Return all that has entered an agent's context, once, though each request repeats it."""
    total = size = 0
    for entry in entries:
        if entry.kind is EntryKind.USAGE:
            total, size = total + max(0, entry.tokens - size), entry.tokens
        elif entry.kind is EntryKind.COMPACTED:
            size = 0
    return total


def added_share(added: int, whole: int) -> Optional[float]:
    """The latest text may be in no request yet, so `added` can be the larger."""
    return round(min(added / whole, 1.0), 4) if whole else None


def _requests(transcripts: Sequence[Sequence[Entry]]) -> list[Entry]:
    """Return each request once, though it may have a row for each block."""
    by_id = {
        entry.id or (number, entry.end): entry
        for number, entries in enumerate(transcripts)
        for entry in entries
        if entry.kind is EntryKind.USAGE
    }
    return list(by_id.values())


def _share(part: int, whole: int) -> float:
    return round(part / whole, 4) if whole else 1.0
