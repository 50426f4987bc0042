"""`simulate`: the real engine on a made-up or recorded conversation, with no model."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import click

from context_refresh import hosts
from context_refresh.cli.common import json_option, print_json, project_option, say, warn
from context_refresh.cli.survey import host_option, survey
from context_refresh.disk import pathnames
from context_refresh.events import (
    AfterTools,
    BeforeTool,
    Event,
    How,
    Origin,
    Prompt,
    Start,
    Stop,
    is_fresh_start,
)
from context_refresh.hosts.transcript import Transcript
from context_refresh.model import Entry, EntryKind, ToolCall
from context_refresh.reports.status import deliveries
from context_refresh.reports.wording import table, timeline
from context_refresh.runtime.engine import Engine
from context_refresh.store.conversation import Conversation
from context_refresh.text.strings import counted

Step = tuple[float, Event]  # with its time in seconds
Command = TypeVar("Command", bound=Callable[..., Any])
_LINES_SHOWN = 70
_MOST_STEPS = 200_000


class Refresh(NamedTuple):
    notice: str
    parts: list[str]


def _count(name: str, default: int | None, meaning: str) -> Callable[[Command], Command]:
    return click.option(
        name,
        type=click.IntRange(0, 10**7),
        metavar="N",
        default=default,
        help=meaning,
        show_default=True,
    )


@click.command()
@project_option
@host_option
@_count("--prompts", None, "The conversation's length.  [default: two intervals and 5]")
@_count("--tools-per-prompt", 3, "Tool calls after each prompt.")
@_count("--seconds-per-prompt", 30, "Time from one prompt to the next.")
@_count("--tokens-per-prompt", 2500, "How much each prompt adds to the conversation.")
@click.option(
    "--transcript",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    metavar="F",
    help="Replay this transcript under the present config instead.",
)
@json_option
def simulate(folder: Path, host: str, transcript: Path | None, as_json: bool, **shape: int) -> None:
    """Show when refreshes would come in a conversation. Nothing is stored."""
    adapter = hosts.load(host)
    if shape["prompts"] is None:
        settings = survey(folder, host).settings
        shape["prompts"] = min(2 * settings.interval * settings.pace + 5, 1000)
    place = pathnames.absolute(str(folder))
    origin = Origin("simulation", folder=place, cwd=place, can_inject=True)
    if transcript:
        steps = _replay(origin, Transcript(adapter, str(transcript)).entries(0))
    elif shape["prompts"] * (shape["tools_per_prompt"] + 1) > _MOST_STEPS:
        raise click.UsageError(f"That is more than {_MOST_STEPS:,} events; ask for fewer.")
    else:
        steps = _made_up(origin, **shape)

    conversation = Conversation(origin.session)
    engine = Engine(adapter, conversation, lambda it: replace(it, memory_enabled=False))
    engine.traits = engine.traits._replace(keeps_last_delivery=False)
    first_refresh = Refresh("", [])
    for seconds, event in steps:
        outcome = engine.handle(event, seconds)
        parts = engine.take_all(outcome)
        if is_fresh_start(event):
            warn(outcome.facts.catalog.problems)
        elif parts and not first_refresh.parts:
            first_refresh = Refresh(outcome.shown, parts)

    prompts = conversation.ledger.main.clocks.prompts
    if transcript and not prompts:
        raise click.ClickException(f"{transcript} holds no prompt; is it a {host} transcript?")
    keys = ("interaction", "trigger", "tokens", "reason")
    events = [{key: getattr(it, key) for key in keys} for it in deliveries(conversation.history())]
    if as_json:
        print_json({"prompts": prompts, "events": events})
    else:
        _print(events, prompts, first_refresh)


def _print(events: list[dict[str, Any]], prompts: int, first_refresh: Refresh) -> None:
    if not events:
        say("Nothing would be sent: the plugin is off here, or there are no rules.")
        return
    rows = [tuple(event.values()) for event in events]
    say(
        "\n".join(
            [
                *timeline(events, prompts),
                "",
                *table([("prompt", "trigger", "tokens", "why"), *rows]),
            ]
        )
    )
    say(
        f"\n{counted(prompts, 'prompt')}: about {sum(e['tokens'] for e in events):,} tokens in all."
    )
    if first_refresh.notice:
        say(f"\nAt the first refresh you would see:\n\n{first_refresh.notice}")
    if first_refresh.parts:
        lines = "\n\n".join(first_refresh.parts).split("\n")
        say("\nThe model would get:\n")
        say("\n".join(f"  {line}".rstrip() for line in lines[:_LINES_SHOWN]))
        if len(lines) > _LINES_SHOWN:
            say("  … `context-refresh preview --text` prints it all.")


def _made_up(
    origin: Origin,
    prompts: int,
    tools_per_prompt: int,
    seconds_per_prompt: int,
    tokens_per_prompt: int,
) -> Iterator[Step]:
    began = 1.0
    yield began, Start(origin, How.STARTUP)
    share, rest = divmod(tokens_per_prompt, tools_per_prompt + 1)
    calls = [ToolCall("Bash", {"command": "true"})]
    for number in range(1, prompts + 1):
        now = began + number * seconds_per_prompt
        yield now, Prompt(origin._replace(added_tokens=share + rest), "")
        for _ in range(tools_per_prompt):
            yield now, AfterTools(origin._replace(added_tokens=share), calls)


def _replay(origin: Origin, entries: Iterable[Entry]) -> Iterator[Step]:
    now, size, added = 0.0, 0, 0
    running: dict[str, ToolCall] = {}
    batch: list[ToolCall] = []
    for number, entry in enumerate(entries):
        now = _seconds(entry.time) or now or 1.0
        event: Event | None = None
        carrying = origin._replace(added_tokens=added)
        mute = carrying._replace(can_inject=False)
        if number == 0:
            yield now, Start(origin, How.STARTUP)
        if entry.kind is EntryKind.USAGE:
            added, size = added + (max(0, entry.tokens - size) if size else 0), entry.tokens
        elif entry.kind in (EntryKind.PROMPT, EntryKind.PLAN):
            running, batch = {}, []
            event = Prompt(carrying, entry.text, is_handover=entry.kind is EntryKind.PLAN)
        elif entry.kind is EntryKind.REPLY:
            event = Stop(mute, entry.text)
        elif entry.kind is EntryKind.COMPACTED:
            size, event = 0, Start(carrying, How.COMPACT)
        elif entry.call:
            running[entry.id] = entry.call
            event = BeforeTool(mute, entry.call) if entry.call.name != "Agent" else None
        elif entry.kind is EntryKind.RESULT and entry.id in running:
            batch.append(running.pop(entry.id))
            if not running:
                event, batch = AfterTools(carrying, batch), []
        if event:
            yield now, event
            added = 0


def _seconds(timestamp: str) -> float:
    try:
        return datetime.fromisoformat(timestamp.replace("Z", "+00:00")).timestamp()
    except (ValueError, OverflowError, OSError):
        return 0.0
