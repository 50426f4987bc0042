"""A check has found that a rule is about to be broken."""

from collections.abc import Iterator

from context_refresh.core import checking
from context_refresh.core.alarm import Alarm, for_tool_patterns, pieces_of
from context_refresh.core.due import Due
from context_refresh.core.facts import Facts
from context_refresh.core.judging import Finding
from context_refresh.core.ledger import Debt, Ledger
from context_refresh.core.trigger import Trigger
from context_refresh.door.listening import ERRED, FAILED
from context_refresh.events import AfterTools, BeforeTool, Prompt, Stop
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
    """Only a call that could change how a check stands is worth a waking."""
    judge, here = checking.judge_for(facts, ledger), facts.paths.here
    for one in judge.checks:
        yield from _for_ban(one, here) if one.is_ban else _for_debt(one, judge.debt(one), here)
    if ledger.checking.is_continued:
        yield Alarm(on=(Prompt, Stop))
    if ledger.agent(facts.event).unconfirmed.calls == judge.now:
        yield Alarm(on=(Prompt, Stop))
        yield Alarm(on=(AfterTools,), signs=(FAILED,) if facts.traits.batches else ())
        if any(it.startswith("bash(") for one in judge.checks for it in one.after.compiled):
            yield Alarm(on=(AfterTools,), signs=(ERRED,))


def _for_ban(check: Check, here: str) -> Iterator[Alarm]:
    alarms = list(for_tool_patterns(check.forbid.compiled, here))
    is_narrowed = 0 < len(alarms) * len(check.containing) <= _MOST_PAIRS
    for phrase in check.containing if is_narrowed else [""]:
        yield from (it._replace(on=(BeforeTool,), written=pieces_of(phrase)) for it in alarms)


def _for_debt(check: Check, debt: Debt, here: str) -> Iterator[Alarm]:
    patterns = [
        *(() if debt.cause and debt.is_open else check.after.compiled),
        *(check.require.compiled if debt.cause or debt.waivers else ()),
        *(check.before.compiled if debt != Debt() else ()),
    ]
    yield from (
        it._replace(on=(BeforeTool, AfterTools)) for it in for_tool_patterns(patterns, here)
    )
    if check.at_stop and debt != Debt():
        yield Alarm(on=(Stop,))


TRIGGER = Trigger(check, alarm, on=(BeforeTool, Stop))
