"""A check has found that a rule is about to be broken."""

from collections.abc import Iterable, Iterator

from context_refresh.core import checking
from context_refresh.core.alarm import Alarm, for_tool_patterns, pieces_of
from context_refresh.core.due import Due
from context_refresh.core.facts import Facts
from context_refresh.core.judging import Finding
from context_refresh.core.ledger import Debt, Ledger, Unconfirmed
from context_refresh.core.trigger import Trigger
from context_refresh.door.listening import ASKED, ERRED, FAILED, NOTED, UNASKED
from context_refresh.events import AfterTools, BeforeTool, Event, Prompt, Stop
from context_refresh.model import Check

_MOST_PAIRS = 100  # of a pattern and a phrase, that the door tries for one check


def check(facts: Facts, ledger: Ledger) -> Iterator[Due]:
    ruling = checking.ruling_on(facts, ledger)
    if breaches := ruling.breaches:
        what = "the turn goes on" if isinstance(facts.event, Stop) else "call paused"
        names = ", ".join(f'"{verdict.check.name}"' for verdict in breaches)
        why = f"checks {names}" if breaches[1:] else f"check {names}: {breaches[0].evidence}"
        items = checking.names_of(ruling, Finding.BREACH, facts)
        yield Due(checking.TRIGGER, f"{what} once, for the {why}", items, uncut=True)


def alarm(facts: Facts, ledger: Ledger) -> Iterator[Alarm]:
    judge, here = checking.judge_for(facts, ledger), facts.paths.here
    for one in judge.checks:
        is_at_rest = judge.debt(one) == Debt()
        if one.is_ban:
            yield from _for_ban(one, here)
        elif facts.traits.batches:
            yield from _with_memos(one, is_at_rest, here)
        else:
            yield from _for_changes(one, judge.debt(one), here)
        if one.at_stop:
            yield Alarm(on=(Stop,), signs=(NOTED,) if is_at_rest else ())
    if ledger.checking.is_continued:
        yield Alarm(on=(Prompt, Stop))
    if any(not one.is_ban for one in judge.checks):
        yield Alarm(on=(Prompt, Stop), signs=(ASKED,))
    is_unconfirmed = ledger.checking.unconfirmed.get(judge.agent, Unconfirmed()).calls == judge.now
    if is_unconfirmed and not facts.traits.batches:
        yield Alarm(on=(AfterTools,))


def _for_ban(check: Check, here: str) -> Iterator[Alarm]:
    alarms = list(for_tool_patterns(check.forbid.compiled, here))
    is_narrowed = 0 < len(alarms) * len(check.containing) <= _MOST_PAIRS
    for phrase in check.containing if is_narrowed else [""]:
        yield from (it._replace(on=(BeforeTool,), written=pieces_of(phrase)) for it in alarms)


def _with_memos(check: Check, is_at_rest: bool, here: str) -> Iterator[Alarm]:
    """Edits and required runs alternate all day, so the door only notes them."""
    files = ("read(", "edit(", "write(")
    for patterns, noted in ((check.require, (*files, "bash(")), (check.after, files)):
        for pattern in patterns.compiled:
            memo = pattern if pattern.startswith(noted) else ""
            yield from (it._replace(memo=memo) for it in _ringing([pattern], here, BeforeTool))
    yield from _ringing(check.before.compiled, here, BeforeTool, *[NOTED] * is_at_rest)
    every = (*check.require.compiled, *check.after.compiled, *check.before.compiled)
    yield from _ringing(every, here, AfterTools, FAILED)
    yield from _ringing(every, here, AfterTools, UNASKED)
    commands = [pattern for pattern in check.after.compiled if pattern.startswith("bash(")]
    yield from _ringing(commands, here, AfterTools, ERRED)


def _for_changes(check: Check, debt: Debt, here: str) -> Iterator[Alarm]:
    """Only a call that could change how the check stands is worth a waking."""
    patterns = [
        *(() if debt.cause and debt.is_open else check.after.compiled),
        *(check.require.compiled if debt.cause or debt.waivers else ()),
        *(check.before.compiled if debt != Debt() else ()),
    ]
    yield from _ringing(patterns, here, BeforeTool)
    yield from _ringing(patterns, here, AfterTools)


def _ringing(patterns: Iterable[str], here: str, on: type[Event], *signs: str) -> Iterator[Alarm]:
    for one in for_tool_patterns(patterns, here):
        yield one._replace(on=(on,), signs=(*signs, *one.signs))


TRIGGER = Trigger(check, alarm, on=(BeforeTool, Stop))
