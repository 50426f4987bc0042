"""Version 1 of the ledger and of an agent's file, as release 0.1 wrote them, in today's form.

That version left out every field that had its default.
"""

from typing import Any

from context_refresh.core.due import Cause

Fields = dict[str, Any]

_UNCUT = ("conflict", "before_tool")
_CAUSES = {
    **dict.fromkeys(("session_start", "subagent", "compaction"), Cause.OPENING),
    "user_request": Cause.REQUEST,
    "user_indication": Cause.HINT,
    "interval": Cause.CLOCK,
}
_MAINS_CLOCKS = "interval_from last_refresh_at last_refresh_time manual_at skip_shown"
_CLOCKS = "calls messages context grown active last_event calls_at_refresh active_at_refresh"
_MEMORY_NOTES = "captured_at captured_size capture_due is_unrecorded record_from"
_FIGURES = {"STM": "short_term", "WM": "working", "LTM": "long_term"}


def ledger(old: Fields) -> Fields:
    main = agent(old["main"])
    fired = {"task_transition": "transition_at", "user_indication": "indication_at"}
    main["clocks"].update(
        _same(old, _MAINS_CLOCKS),
        prompts=old.get("interactions", 0),
        fired={trigger: old[key] for trigger, key in fired.items() if old.get(key, -1) >= 0},
    )
    main["work"]["branch"] = old.get("branch", "")
    main["hooks"] = {"seconds": old.get("hook_seconds", 0)}
    limit, counts = old.get("compression_trigger", 0), old.get("memory_counts", {})
    return {
        **_same(old, "session host checkout started_at subfolders host_versions warned unshown"),
        **_same(old, "folders"),
        "agents": {"main": main},
        "given": old.get("knowledge", []),
        "notes": {
            "memory": {key: int(value) for key, value in _same(old, _MEMORY_NOTES).items()},
            "rules": _same(old, "unreadable_at"),
        },
        "glance": {
            **_same(old, "enabled next_refresh_at"),
            "message_limit": limit,
            "figures": {label: counts.get(tier, 0) for label, tier in _FIGURES.items() if limit},
        },
    }


def agent(old: Fields) -> Fields:
    copies = {
        name: {**copy, "times": copy.get("count", 0), "uncut": copy.get("trigger") in _UNCUT}
        for name, copy in old["held"].items()
    }
    awaited = [
        {**part, "mark": mark, "names": part.get("names") or _carried_by(part["number"], copies)}
        for part in old["awaited"]
        for mark in part["marks"]
    ]
    return {
        **_same(old, "id type folder cwd transcript met"),
        "window": "open" if old.get("started") else "new",
        "copies": copies,
        "clocks": _same(old, _CLOCKS),
        "receipts": {
            **_same(old, "offset catching_up landed losses closing_words"),
            "awaited": awaited,
        },
        "outbox": {
            **_same(old, "deliveries recent recent_turn"),
            "pending": [*map(_due, old["pending"]), *map(_rest_of, old.get("outbox", ()))],
        },
        "holds": {"rules": old.get("holding", []), "calls": old.get("held_calls", [])},
        "work": _same(old, "task"),
    }


def _same(old: Fields, names: str) -> Fields:
    return {name: old[name] for name in names.split() if name in old}


def _carried_by(number: int, copies: Fields) -> list[str]:
    return [name for name, copy in copies.items() if copy.get("delivery") == number]


def _due(old: Fields) -> Fields:
    cause = Cause.LOSS if old.get("again") else _CAUSES.get(old["trigger"], Cause.EVENT)
    is_uncut = old["trigger"] in (*_UNCUT, "user_request") and not old.get("full")
    return {**old, "cause": cause.value, "uncut": is_uncut}


def _rest_of(queued: Fields) -> Fields:
    names, reason = list(queued["versions"]), "the rest of an earlier delivery"
    return _due({"trigger": queued["trigger"], "reason": reason, "names": names, "again": True})
