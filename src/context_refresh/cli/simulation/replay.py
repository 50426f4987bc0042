"""A recorded conversation and its subagents, as the events that a host would have reported."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from context_refresh.cli.simulation.recording import Recording
from context_refresh.cli.simulation.run import Result, Run, Setup, scratch_folder
from context_refresh.events import (
    MAIN,
    AfterTools,
    BeforeTool,
    Event,
    How,
    Origin,
    Prompt,
    Start,
    Stop,
    SubagentStart,
)
from context_refresh.model import Entry, EntryKind, ToolCall
from context_refresh.parsers.fields import text_at
from context_refresh.reports.stats import conversation_tokens
from context_refresh.text.mark import delivery_in
from context_refresh.text.strings import count_tokens

_SPEECH = (EntryKind.PROMPT, EntryKind.PLAN)
_TURN_GOES_ON = (EntryKind.REPLY, EntryKind.CALL, EntryKind.RESULT)


class UnplayableError(Exception):
    """The message says what is wrong with the transcript, and follows its name."""


def replay(setup: Setup, file: Path, must_be_whole: bool) -> Result:
    with scratch_folder() as scratch:
        try:
            main = Recording(setup.host, str(file), setup.root, scratch / "main.jsonl")
        except OSError as error:
            raise UnplayableError(f"can't be read ({str(error.strerror).lower()})") from None
        if main.first_prompt is None:
            raise UnplayableError(f"holds no prompt; is it a {setup.host.NAME} transcript?")
        if must_be_whole and main.is_cut_off:
            raise UnplayableError("is half-written")
        subagents = []
        for number, path in enumerate(setup.host.subagent_transcripts(file.as_posix())):
            with suppress(OSError):  # its start still counts, as for one that left no transcript
                subagents.append(Recording(setup.host, path, setup.root, scratch / f"{number}"))
        return _Replay(setup, subagents).play(main)


class _Replay:
    def __init__(self, setup: Setup, subagents: Sequence[Recording]) -> None:
        self._run = Run(setup)
        self._batches = setup.host.traits().batches
        self._unplayed = sorted(subagents, key=_start_of)
        self._subagents = 0
        self._own_tokens = 0

    def play(self, main: Recording) -> Result:
        origin = self._run.origin
        origin = origin._replace(transcript=main.path, cwd=main.cwd or origin.cwd)
        self._play_agent(Start(origin, How.STARTUP), main, _start_of(main) or 1.0)
        return self._run.result(self._own_tokens)

    def _play_agent(self, start: Event, recording: Recording, now: float) -> None:
        """The recorded sizes hold what the plugin sent then, and lack what it sends now.

        The engine takes its own text off the growth, so `unseen` makes up for both.
        """
        entries = recording.entries
        self._own_tokens += max(0, conversation_tokens(entries) - sum(map(_sent_then, entries)))
        not_run = {it.id for it in entries if it.kind is EntryKind.RESULT and it.refused}
        unseen = self._run.play(start, now)
        for entry, event in _events(start.origin, entries, self._batches):
            now, unseen = _seconds(entry.time) or now, unseen - _sent_then(entry)
            if event is None:
                continue
            recording.write_up_to(entry.end)
            origin = event.origin._replace(added_tokens=unseen)
            unseen = self._run.play(event._replace(origin=origin), now)
            if entry.call and entry.call.name == "Agent" and entry.id not in not_run:
                self._play_subagent(start.origin, entry.call, now)

    def _play_subagent(self, parent: Origin, call: ToolCall, now: float) -> None:
        task, kind = (text_at(call.input, key).strip() for key in ("prompt", "subagent_type"))
        self._subagents += 1
        origin = parent._replace(agent=f"agent-{self._subagents}", agent_type=kind, transcript="")
        # The plugin may have added to the task, so only its start is compared.
        own = (it for it in self._unplayed if task and (it.first_prompt or "").startswith(task))
        if recording := next(own, None):
            self._unplayed.remove(recording)
            start = SubagentStart(origin._replace(transcript=recording.path), task)
            self._play_agent(start, recording, now)
        else:
            self._run.play(SubagentStart(origin, task), now)


def _events(
    origin: Origin, entries: Sequence[Entry], batches: bool
) -> Iterator[tuple[Entry, Event | None]]:
    """Yield each entry with the event that it stands for, if any."""
    mute, closing = origin._replace(can_inject=False), _closing_replies(entries)
    running: dict[str, ToolCall] = {}
    batch: list[ToolCall] = []
    for number, entry in enumerate(entries):
        event: Event | None = None
        if entry.kind in _SPEECH and origin.agent == MAIN:
            running, batch = {}, []
            event = Prompt(origin, entry.text, is_handover=entry.kind is EntryKind.PLAN)
        elif number in closing and origin.agent == MAIN:
            event = Stop(mute, entry.text)
        elif entry.kind is EntryKind.COMPACTED:
            event = Start(origin, How.COMPACT)
        elif entry.call:
            running[entry.id] = entry.call
            event = BeforeTool(mute, entry.call)
        elif entry.kind is EntryKind.RESULT and entry.id in running:
            call = running.pop(entry.id)
            # A command that exits with an error has still run.
            has_failed = entry.refused or (entry.failed and call.name != "Bash")
            batch.append(call._replace(failed=has_failed))
            if not (running and batches):
                event, batch = AfterTools(origin, batch), []
        yield entry, event


def _closing_replies(entries: Sequence[Entry]) -> set[int]:
    """Return the places of the replies that end a turn."""
    steps = [(n, it.kind) for n, it in enumerate(entries) if it.kind in (*_SPEECH, *_TURN_GOES_ON)]
    following = [*(kind for _, kind in steps[1:]), None]
    return {
        number
        for (number, kind), after in zip(steps, following)
        if kind is EntryKind.REPLY and after not in _TURN_GOES_ON
    }


def _sent_then(entry: Entry) -> int:
    is_ours = entry.kind is EntryKind.INJECTED and delivery_in(entry.text) is not None
    return count_tokens(entry.text) if is_ours else 0


def _start_of(recording: Recording) -> float:
    return next(filter(None, (_seconds(entry.time) for entry in recording.entries)), 0.0)


def _seconds(timestamp: str) -> float:
    try:
        return datetime.fromisoformat(timestamp.replace("Z", "+00:00")).timestamp()
    except (ValueError, OverflowError, OSError):
        return 0.0
