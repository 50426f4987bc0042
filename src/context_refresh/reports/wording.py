"""The status and stats reports as text, for a terminal and for the slash commands."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from context_refresh.events import MAIN
from context_refresh.model import Problem
from context_refresh.reports.check_list import standing_in_words
from context_refresh.text.strings import counted, one_line

_WIDTH = 60
_MOST_SECTIONS = 4
_MOST_EVENTS = 12
_MOST_PROBLEMS = 100
_CLOCKS = ("interval", "tool_calls", "tokens", "time_based")
_OPENINGS = ("session_start", "compaction")


def table(rows: Sequence[Sequence[object]]) -> list[str]:
    """Return aligned lines: numbers to the right, the rest to the left."""
    cells = [[f"{c:,}" if isinstance(c, int) else one_line(str(c)) for c in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells)]
    numeric = [isinstance(cell, int) for cell in rows[-1]] if rows else []
    return [
        "  ".join(
            cell.rjust(width) if right else cell.ljust(width)
            for cell, width, right in zip(row, widths, numeric)
        ).rstrip()
        for row in cells
    ]


def timeline(events: Sequence[dict[str, Any]], interactions: int) -> list[str]:
    """Draw a mark for each prompt, or for several in a long conversation."""
    step = interactions // _WIDTH + 1
    marks = ["·"] * (interactions // step + 1)
    for event in events:
        trigger, at = event["trigger"], min(event["interaction"] // step, len(marks) - 1)
        if trigger in _OPENINGS or trigger in _CLOCKS:
            marks[at] = "◆" if trigger in _OPENINGS else "●"
        elif marks[at] == "·":
            marks[at] = "○"
    return [f"0 {''.join(marks)} {interactions}", "  ◆ start or compaction  ● clock  ○ other"]


def status_text(status: dict[str, Any]) -> str:
    count, upcoming = status["interaction_count"], status["next_refresh_at"]
    events = status["refresh_events"]
    is_on = status["refresh_enabled"]
    recent = [
        (
            event["interaction"],
            event["timestamp"][11:19],
            event["trigger"],
            event["tokens"],
            event["reason"]
            + ("" if event["agent"] == MAIN or event["trigger"] == "subagent" else " (subagent)")
            + ("" if event["success"] else " (failed)"),
        )
        for event in events[-_MOST_EVENTS:]
    ]
    lines = [
        f"Conversation {status['session_id']}",
        f"Interaction {count}. "
        + (f"Next refresh at {upcoming}." if is_on else "The clocks are off."),
        "",
        *timeline([event for event in events if event["agent"] == MAIN], count),
    ]
    lines += _registry_lines(status["context_registry"])
    if status["checks"]:
        lines += ["", "Checks:"]
        lines += (f"  {it['name']} - {standing_in_words(it)}" for it in status["checks"])
    for problem in status["problems"][:_MOST_PROBLEMS]:
        lines += ["", str(Problem(**problem))]
    if recent:
        lines += ["", *table([("at", "UTC", "trigger", "tokens", "reason"), *recent])]
    return "\n".join(lines)


def _registry_lines(registry: dict[str, dict[str, Any]]) -> list[str]:
    """Group the items by what happened to them, which keeps the lines short."""
    groups: dict[str, list[str]] = {}
    waiting, in_part = [], []
    for name, entry in registry.items():
        path, why = one_line(name.partition(":")[2]), entry["why"]
        if why.startswith(("waits for", "not sent")):
            waiting.append(f"  {path} - {one_line(why.removeprefix('not sent: '))}")
        else:
            times = f", sent {entry['refresh_count']} times" if entry["refresh_count"] > 1 else ""
            groups.setdefault(why, []).append(
                f"  {path} - {counted(entry['tokens'], 'token')}{times}"
            )
        for reason, names in _by_reason(entry["sections"]).items():
            more = f" and {len(names) - _MOST_SECTIONS} more" if names[_MOST_SECTIONS:] else ""
            listed = "; ".join(names[:_MOST_SECTIONS])
            in_part.append(f"  {path}: {listed}{more} - {reason.removeprefix('sent ')}")
    if in_part:
        groups["sections sent"] = in_part
    if waiting:
        groups["not sent"] = waiting
    return [
        line
        for why, items in groups.items()
        for line in ["", f"{why[0].upper()}{why[1:]}:", *items]
    ]


def _by_reason(sections: Sequence[dict[str, str]]) -> dict[str, list[str]]:
    names: dict[str, list[str]] = {}
    for section in sections:
        names.setdefault(section["why"], []).append(section["name"])
    return names


def stats_text(stats: dict[str, Any]) -> str:
    tokens, freshness = stats["tokens"], stats["freshness"]
    mean, oldest = _duration(freshness["mean_seconds"]), _duration(freshness["max_seconds"])
    use = f"{tokens['prompt']:,} tokens in, {tokens['completion']:,} out"
    rows = [
        ("Refreshes", f"{stats['refreshes']}, {stats['refreshes_per_hour']:.1f} an hour"),
        ("Arrived", f"{stats['success_rate']:.0%}"),
        ("Coverage", f"{stats['coverage']:.0%} of the rules that apply are current"),
        ("Age of the rules", f"{mean} on average, {oldest} at most"),
        ("Saved", f"{tokens['saved_share']:.0%} against sending everything with every prompt"),
        ("Requests", f"{counted(stats['api_calls'], 'API call')}; {use}"),
        ("Time in hooks", f"{stats['hook_seconds']:.2f} s"),
    ]
    if checks := stats["checks"]:
        totals = {key: sum(it[key] for it in checks) for key in ("kept", "holds", "overridden")}
        rows.append(("Checks", standing_in_words({**totals, "owed": None})))
    drawing = timeline(stats["timeline"], stats["interaction_count"])
    added = f"About {tokens['injected']:,} tokens added"
    if tokens["conversation"]:
        added += f": {tokens['added_share']:.1%} of the conversation's {tokens['conversation']:,}"
    title = f"Conversation {stats['session_id']}"
    return "\n".join([f"{added}.", "", title, *drawing, "", *table(rows)])


def _duration(seconds: float) -> str:
    return f"{seconds:.0f} s" if seconds < 120 else f"{seconds / 60:.0f} min"
