"""What a simulation found, as JSON and as text."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from context_refresh.cli.simulation.run import Refresh, Result
from context_refresh.config.settings import Settings
from context_refresh.core.history import Delivery
from context_refresh.events import MAIN
from context_refresh.reports.stats import added_share
from context_refresh.reports.wording import table, timeline
from context_refresh.text.strings import counted, one_line

_LINES_SHOWN = 70
_MOST_NAMED = 5
_NOTHING = "Nothing would be sent: the plugin is off here, or there are no rules."


def json_for_one(result: Result, settings: Settings) -> dict[str, Any]:
    events = [_event(delivery) for delivery in result.deliveries]
    return {"interval": settings.interval, **_totals([result]), "events": events}


def json_for_many(
    results: Mapping[str, Result], skipped: Mapping[str, str], settings: Settings
) -> dict[str, Any]:
    return {
        "interval": settings.interval,
        "conversations": len(results),
        "skipped": len(skipped),
        **_totals(list(results.values())),
        "transcripts": [{"file": name, **_totals([result])} for name, result in results.items()],
        "skipped_transcripts": [{"file": name, "why": why} for name, why in skipped.items()],
        "events": [
            {**_event(delivery), "file": name}
            for name, result in results.items()
            for delivery in result.deliveries
        ],
    }


def _event(delivery: Delivery) -> dict[str, Any]:
    keys = ("interaction", "trigger", "tokens", "reason", "agent")
    return {key: getattr(delivery, key) for key in keys}


def _totals(results: Sequence[Result]) -> dict[str, Any]:
    added, own = sum(it.tokens for it in results), sum(it.own_tokens for it in results)
    compared = sum(it.tokens for it in results if it.own_tokens)
    return {
        "prompts": sum(it.prompts for it in results),
        "subagents": sum(it.subagents for it in results),
        "rule_edits": sum(it.edits for it in results),
        "tokens": {
            "injected": added,
            "own": own,
            "added_share": added_share(compared, own + compared),
        },
    }


def text_for_one(result: Result, settings: Settings) -> list[str]:
    if not result.deliveries:
        return [_NOTHING]
    rows = [(it.interaction, it.trigger, it.tokens, _why(it)) for it in result.deliveries]
    return [
        *timeline([_event(it) for it in result.deliveries if it.agent == MAIN], result.prompts),
        "",
        *table([("prompt", "trigger", "tokens", "why"), *rows]),
        "",
        *_summary([result], settings),
        *_sample(result.first_refresh),
    ]


def _why(delivery: Delivery) -> str:
    is_plain = delivery.agent == MAIN or delivery.trigger == "subagent"
    return delivery.reason if is_plain else f"{delivery.reason} (subagent)"


def text_for_many(
    results: Mapping[str, Result], skipped: Mapping[str, str], settings: Settings
) -> list[str]:
    sizes: dict[str, list[int]] = {}
    for delivery in (it for result in results.values() for it in result.deliveries):
        sizes.setdefault(delivery.trigger, []).append(delivery.tokens)
    if not sizes:
        return [_NOTHING if results else "No transcript could be replayed.", *_skipped(skipped)]
    by_trigger = sorted(sizes.items(), key=lambda pair: -sum(pair[1]))
    dearest = sorted(results.items(), key=lambda pair: -pair[1].tokens)[:_MOST_NAMED]
    triggers = [(trigger, len(tokens), sum(tokens)) for trigger, tokens in by_trigger]
    files = [(name, it.prompts, it.own_tokens, it.tokens) for name, it in dearest]
    return [
        *_summary(list(results.values()), settings),
        "",
        *table([("trigger", "times", "tokens"), *triggers]),
        "",
        *table([("most added", "prompts", "own tokens", "added"), *files]),
        *_skipped(skipped),
    ]


def _summary(results: Sequence[Result], settings: Settings) -> list[str]:
    totals = _totals(results)
    tokens, is_one = totals["tokens"], len(results) == 1
    counts = {
        "conversation": 0 if is_one else len(results),
        "prompt": totals["prompts"],
        "subagent": totals["subagents"],
        "rule edit": totals["rule_edits"],
    }
    played = [counted(n, noun) for noun, n in counts.items() if n or noun == "prompt"]
    pace = f"an interval of {settings.interval}" if settings.periodic else "the clocks off"
    added = f"About {tokens['injected']:,} tokens added"
    if tokens["own"]:
        whose = "conversation's" if is_one else "conversations'"
        added += f" to the {whose} own {tokens['own']:,}: {tokens['added_share']:.1%} of the whole"
    return [f"{', '.join(played)}, with {pace}.", f"{added}."]


def _skipped(skipped: Mapping[str, str]) -> list[str]:
    lines = [f"  {one_line(name)} {why}" for name, why in skipped.items()]
    if len(lines) > _MOST_NAMED:
        lines[_MOST_NAMED:] = ["  … `--json` lists them all."]
    return ["", f"{counted(len(skipped), 'transcript')} skipped:", *lines] if skipped else []


def _sample(refresh: Refresh) -> list[str]:
    lines = (
        ["", "At the first refresh you would see:", "", refresh.notice] if refresh.notice else []
    )
    if refresh.parts:
        sent = "\n\n".join(refresh.parts).split("\n")
        lines += ["", "The model would get:", ""]
        lines += (f"  {line}".rstrip() for line in sent[:_LINES_SHOWN])
        if len(sent) > _LINES_SHOWN:
            lines.append("  … `context-refresh preview --text` prints it all.")
    return lines
