"""Playing past conversations to the checks, one at a time and a row at a time."""

import gzip
import heapq
import math
import shutil
import tempfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import Any, NamedTuple, Optional

from context_refresh import hosts
from context_refresh.audit.finding import Record, check_time, open_rows, start_of
from context_refresh.audit.moves import Move, Moves
from context_refresh.audit.places import Places
from context_refresh.audit.sight import Sight, shown_in, words_of
from context_refresh.audit.tally import Tally
from context_refresh.core.alarm import for_tool_patterns
from context_refresh.core.deeds import Deed, is_of_tool
from context_refresh.core.judging import RETRY_WITHIN, Judge, Ruling
from context_refresh.core.ledger import Debt
from context_refresh.door.listening import as_a_shell_may_join_it
from context_refresh.hosts.transcript import LONGEST_ROW, Transcript
from context_refresh.model import Check, Entry, Project, ToolCall
from context_refresh.parsers.fields import read_json, text_at
from context_refresh.reports.status import timestamp
from context_refresh.text.words import spaced

Debts = dict[str, Debt]
_NOTHING = Ruling((), {})
_NO_COMMAND = Deed(ToolCall("Bash", {}), {}, bool)


class _SkippedError(Exception):
    """The message says what is wrong with the transcript, and follows its name."""


class _Agent(NamedTuple):
    record: Record
    sight: Sight
    places: Places


class Audit:
    def __init__(
        self,
        checks: Sequence[Check],
        project: Project,
        instructions: Callable[[str], str],
        days: Optional[int] = None,
    ) -> None:
        """`instructions` gives what a host loads today, for a transcript that does not say."""
        self._checks, self._project = checks, project
        self._on_other_commands = Judge(checks, {}, "", "", 0).on_call(_NO_COMMAND)
        self._standing = cache(lambda host: shown_in(instructions(host), self._words))
        self._since = (timestamp(start_of(days)) or "")[:-1]
        patterns = {pattern for check in checks for pattern in check.patterns}
        self._tools = frozenset(pattern.partition("(")[0] for pattern in patterns)
        self._signs = {alarm.signs for alarm in for_tool_patterns(patterns, "")}
        self._words = {check.name: words_of(check) for check in checks}
        self._tallies = {check.name: Tally(check) for check in checks}
        self._conversations = 0
        self._skipped: dict[str, str] = {}
        self._family, self._deadline = "", math.inf
        self._shared: dict[tuple[str, str], tuple[str, Debts]] = {}

    def report(self) -> dict[str, Any]:
        return {
            "conversations": self._conversations,
            "skipped": len(self._skipped),
            "skipped_transcripts": [{"file": it, "why": why} for it, why in self._skipped.items()],
            "checks": [tally.report() for tally in self._tallies.values()],
        }

    def play(self, record: Record, deadline: float = math.inf) -> None:
        """Raises TimeoutError at the deadline, with part of the conversation counted."""
        self._deadline = deadline
        if not record.family or record.family != self._family:
            self._family, self._shared = record.family, {}
        try:
            with _readable(record) as readable:
                self._conversations += self._play(readable, record.name)
        except TimeoutError:
            self._conversations += 1
            raise
        except _SkippedError as error:
            self._skipped[record.file] = str(error)
        for tally in self._tallies.values():
            tally.end_conversation()

    def _play(self, record: Record, name: str) -> bool:
        """Tell whether any of it falls in the days that were asked for."""
        debts: Debts = {}
        running: set[str] = set()
        if _first_entry(record) is None:
            raise _SkippedError("holds no conversation")
        is_recent = not self._since
        streams = [self._moves(it, record, running) for it in (record, *record.subagents)]
        for _, agent, move in heapq.merge(*streams, key=lambda it: it[0]):
            check_time(self._deadline)
            if move is None or (move.call is None and (agent.record is not record or running)):
                continue
            key = move.time, move.call.id if move.call else ""
            if (earlier := self._shared.get(key)) and earlier[0] != record.session:
                debts = dict(earlier[1])  # a fork repeats its parent's history
                continue
            is_counted = move.time >= self._since or not move.time
            is_recent = is_recent or is_counted
            ruling = self._judge(agent, move, debts)
            for verdict in ruling.verdicts if is_counted else ():
                tally = self._tallies[verdict.check.name]
                tally.add(verdict, move, agent.sight, name, agent.record.file)
            if move.hold:
                agent.sight.read(move.hold)
            if record.has_forks:
                self._shared[key] = record.session, dict(debts)
        return is_recent

    def _moves(
        self, record: Record, main: Record, running: set[str]
    ) -> Iterator[tuple[str, _Agent, Optional[Move]]]:
        """A subagent's file is not held open until its time has come."""
        sight = Sight(self._words, self._standing(record.host))
        agent = _Agent(record, sight, Places(self._project, main.folder))
        if record is not main:
            first = _first_entry(record)
            yield first.time if first else "", agent, None
            running.add(record.file)
        yield from ((move.time, agent, move) for move in Moves(sight).of(_entries(record)))
        running.discard(record.file)

    def _judge(self, agent: _Agent, move: Move, debts: Debts) -> Ruling:
        call, record = move.call, agent.record
        if call and not any(_is_among(name, self._tools) for name in call.names):
            return _NOTHING
        if call and self._has_no_signs(call):  # but it may be a chance to keep a ban
            return _NOTHING if call.failed else self._on_other_commands
        folder = move.folder or record.folder
        judge = Judge(
            self._checks, debts, agent.places.worktree(folder), record.file, move.response
        )
        if call is None:
            ruling = judge.on_stop(move.was_continued)
        else:
            ruling = judge.on_call(agent.places.deed(call, folder))
        if move.hold:
            until = move.response + _retry_within(record.host)
            for key in judge.waived_since(move.response):
                judge.waive(key, until)
            judge.hold(ruling, until)
        if move.hold or (call and call.failed):  # it did nothing, but it was tried
            return ruling._replace(verdicts=ruling.breaches)
        judge.let_run(ruling)
        return ruling

    def _has_no_signs(self, call: ToolCall) -> bool:
        """Like the door, look for signs before parsing a command: most have none."""
        if call.name != "Bash" or call.is_powershell:
            return False
        heard = spaced(as_a_shell_may_join_it(text_at(call.input, "command"))) + "<bash>"
        return not any(all(map(heard.__contains__, signs)) for signs in self._signs)


@cache
def _is_among(tool: str, patterns: frozenset[str]) -> bool:
    return any(is_of_tool(pattern, tool) for pattern in patterns)


@cache
def _retry_within(host: str) -> int:
    return 1 if hosts.load(host).traits().batches else RETRY_WITHIN


def _entries(record: Record) -> Iterator[Entry]:
    return Transcript(hosts.load(record.host), record.file, is_past=True).entries(0)


def _first_entry(record: Record) -> Optional[Entry]:
    return next(_entries(record), None)


@contextmanager
def _readable(record: Record) -> Iterator[Record]:
    """Unpack it if need be, and make sure that its last row is whole."""
    with ExitStack() as stack:
        try:
            if record.file.endswith(".gz"):
                plain = f"{stack.enter_context(tempfile.TemporaryDirectory())}/unpacked"
                with open_rows(record.file) as packed, open(plain, "wb") as file:
                    shutil.copyfileobj(gzip.GzipFile(fileobj=packed), file)
                record = record._replace(file=plain)
            with open_rows(record.file) as file:
                file.seek(max(0, file.seek(0, 2) - LONGEST_ROW))
                last = file.read().rpartition(b"\n")[2]
            read_json(last.strip() or b"0")
        except (ValueError, EOFError):
            raise _SkippedError("is half-written") from None
        except (OSError, zlib.error) as error:
            cause = getattr(error, "strerror", None) or str(error)
            raise _SkippedError(f"can't be read ({cause.lower()})") from None
        yield record
