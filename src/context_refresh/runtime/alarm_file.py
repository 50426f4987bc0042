"""Leaving the door an agent's alarm, as the plain data that `door.listening` reads."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any, Optional

from context_refresh import __version__
from context_refresh.core.alarm import Alarm
from context_refresh.core.ledger import Agent, Ledger
from context_refresh.core.receipts import deliveries_in_use
from context_refresh.core.step import alarms
from context_refresh.disk import bare, fileio
from context_refresh.door import files
from context_refresh.door.visit import Visit
from context_refresh.events import CHECKPOINTS, MAIN, AfterTools, BeforeTool, Prompt, Start, Stop
from context_refresh.parsers.fields import json_bytes
from context_refresh.runtime import locating, memos
from context_refresh.runtime.engine import Outcome
from context_refresh.store.conversation import record_file
from context_refresh.store.tally import opening_tally
from context_refresh.text.mark import MARK

# The events that the door may sleep through, by the hooks' words for them.
_KINDS = {"prompt": Prompt, "before_tool": BeforeTool, "after_tools": AfterTools, "stop": Stop}
_COUNTS = ("prompts", "calls", "context", "grown", "active")
_MOST_MARKS = 10  # the door looks for each in every row


def compose(visit: Visit, ledger: Ledger, outcome: Optional[Outcome]) -> dict[str, Any]:
    """With no outcome, the alarm serves only the present event's other hooks."""
    if outcome is None:
        return {"host": visit.host}
    facts, scanner = outcome.facts, outcome.scanner
    agent, catalog, hearing = ledger.agent(facts.event), facts.catalog, scanner.site.host.HEARING
    wanted = list(alarms(ledger, facts))
    if facts.is_served:
        wanted += (alarm for source in scanner.sources for alarm in source.alarm(facts, ledger))
        wanted += [Alarm(on=(BeforeTool,), signs=("<agent>",))] if facts.traits.task_room else []
    wanted += (Alarm(on=(AfterTools,), signs=(f"<{it.lower()}>",)) for it in hearing.timer_tools)
    timer_files = (
        [f"{facts.event.origin.folder}/{hearing.timer_file}"] if hearing.timer_file else []
    )
    if outcome.plan.parts and facts.offered:  # the catalog may grow by that
        wanted.append(Alarm(on=CHECKPOINTS))
    elif not facts.is_main:
        wanted.append(Alarm(on=(Prompt,)))
    transcripts = [agent.transcript]
    if not isinstance(facts.event, Start):  # a start may name a file that is then thrown away
        transcripts.append(visit.payload.get("transcript_path"))
    skill_rows = ledger.loaded.skills.values() if facts.is_main else ()
    memo_file = memos.file_of(scanner.site.conversation.folder, catalog.project.root)
    has_room = facts.is_served and len(catalog.subfolders) < locating.MOST_SUBFOLDERS
    return {
        "host": visit.host,
        "agent": agent.id,
        "memos": memo_file if any(alarm.memo for alarm in wanted) else "",
        "hearing": hearing._asdict(),
        "rings": _by_kind(wanted),
        "stamps": {**scanner.reader.watched, **{path: bare.stamp(path) for path in timer_files}},
        # If the payload has one of these keys, it must have one of these values.
        "steady": {
            "cwd": [agent.cwd],
            **dict.fromkeys(("agent_type", "agentType"), (agent.type,)),
            **dict.fromkeys(("transcript_path", "transcriptPath"), (*transcripts, None)),
        },
        "transcript": agent.transcript if facts.is_served else "",
        "wants_rows": _wants_rows(agent),
        "marks": [*_our_marks(agent), *hearing.waking_marks],
        "landed": max([*agent.receipts.landed.values(), *skill_rows], default=0),
        "tops": [
            catalog.project.root.removesuffix("/") + "/",
            agent.folder.removesuffix("/") + "/",
        ],
        "subfolders": {
            "here": facts.paths.here,
            "markers": catalog.markers if has_room else (),
            "known": [f"{name}/".lstrip("/") for name in locating.known_folders(catalog)],
        },
    }


def write(folder: str, agent: Agent, alarm: dict[str, Any], ready: Sequence[str]) -> None:
    """It names the saved record's stamp, so one that is half written or left over only wakes."""
    record, ledger = f"{folder}/{record_file(agent.id)}", f"{folder}/{record_file(MAIN)}"
    shared = {} if record == ledger else {ledger: bare.stamp(ledger)}
    whole = {
        **alarm,
        "release": __version__,
        "record": [record, bare.stamp(record)],
        "stamps": {**shared, **alarm.get("stamps", {})},
        "tally": opening_tally(agent)._asdict(),
        "ready": ready,
    }
    with suppress(OSError):
        fileio.write_private(files.alarm_file(folder, agent.id), json_bytes(whole))


def _our_marks(agent: Agent) -> list[str]:
    numbers = sorted(deliveries_in_use(agent))
    return [f"{MARK}{number}," for number in numbers] if len(numbers) <= _MOST_MARKS else [MARK]


def _wants_rows(agent: Agent) -> bool:
    """Tell whether any new row of the transcript may matter, whatever it holds."""
    receipts = agent.receipts
    return any((receipts.catching_up, receipts.closing_words, agent.awaits_task, agent.unannounced))


def _by_kind(wanted: Iterable[Alarm]) -> dict[str, list[Any]]:
    """An event at which some alarm rings at once is left out, and so wakes the engine."""
    rings: dict[str, list[Any]] = {word: [] for word in _KINDS}
    for alarm in dict.fromkeys(wanted):
        limits = alarm._asdict()
        counts = {name: limits[name] for name in _COUNTS if limits[name] is not None}
        for word in [word for word in rings if _KINDS[word] in (alarm.on or _KINDS.values())]:
            if counts or alarm.signs or alarm.said or alarm.written:
                rings[word].append([counts, alarm.signs, alarm.said, alarm.written, alarm.memo])
            else:
                del rings[word]
    return rings
