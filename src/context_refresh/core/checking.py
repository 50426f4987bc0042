"""Writes how the conversation's checks stand.

A call is entered when it is asked for, since the next call of its batch may be judged before it
has a result. If it then turns out not to have run, that is taken back.
"""

from collections.abc import Collection, Iterable
from typing import Optional

from context_refresh.core import clocks
from context_refresh.core.facts import Facts, Memo
from context_refresh.core.judging import RETRY_WITHIN, Finding, Judge, Ruling
from context_refresh.core.ledger import (
    Agent,
    Checking,
    Debt,
    DebtChange,
    Ledger,
    Score,
    Unconfirmed,
)
from context_refresh.events import AfterTools, BeforeTool, Prompt, Stop
from context_refresh.model import Check, Item, ToolCall

TRIGGER = "check"


def in_force(facts: Facts) -> list[Item]:
    items = (item for item in facts.items.values() if item.check)
    return [item for item in items if facts.settings.allows(TRIGGER, item.users_own)]


def judge_for(facts: Facts, ledger: Ledger) -> Judge:
    checks = [_as_seen(item.check, item, facts) for item in in_force(facts) if item.check]
    agent, worktree = ledger.agent(facts.event), facts.catalog.project.root
    return Judge(checks, ledger.checking.debts, worktree, agent.id, agent.clocks.calls)


def _as_seen(check: Check, item: Item, facts: Facts) -> Check:
    """A subagent that we don't follow may have taken the step."""
    if check.is_ban or facts.settings.allows("subagent", item.users_own):
        return check
    compiled = (*check.require.compiled, "agent()")
    return check._replace(require=check.require._replace(compiled=compiled))


def ruling_on(facts: Facts, ledger: Ledger) -> Ruling:
    event, judge = facts.event, judge_for(facts, ledger)
    if isinstance(event, BeforeTool) and facts.deeds:
        return judge.on_call(facts.deeds[0])
    if isinstance(event, Stop) and event.is_finished and facts.is_main:
        return judge.on_stop(event.was_continued or ledger.checking.is_continued)
    return Ruling((), {})


def names_of(ruling: Ruling, finding: Finding, facts: Facts) -> list[str]:
    """Return the items whose checks have this finding."""
    found = {verdict.check.name for verdict in ruling.verdicts if verdict.finding is finding}
    return [item.name for item in in_force(facts) if item.path in found]


def note_ruling(ledger: Ledger, facts: Facts, ruling: Ruling, is_held: bool) -> None:
    event, judge = facts.event, judge_for(facts, ledger)
    if isinstance(event, Stop) and event.is_finished and facts.is_main:
        ledger.checking.is_continued = is_held
    for check, finding, *_ in ruling.verdicts:
        score = ledger.checking.scores.get(check.name, Score())
        if finding is Finding.BREACH:
            ledger.checking.scores[check.name] = score._replace(holds=score.holds + 1)
        elif finding is Finding.OVERRIDDEN and not is_held:
            ledger.checking.scores[check.name] = score._replace(overridden=score.overridden + 1)
        elif finding is Finding.KEPT and not (is_held or check.is_ban):  # the door lets those by
            ledger.checking.scores[check.name] = score._replace(kept=score.kept + 1)
    if is_held:
        judge.hold(ruling, judge.now + (0 if facts.traits.batches else RETRY_WITHIN))
    elif isinstance(event, BeforeTool):
        _note_asked(ledger.checking, judge, ruling, event.call, facts.traits.batches)
    else:
        judge.let_run(ruling)


def _note_asked(
    checking: Checking, judge: Judge, ruling: Ruling, call: ToolCall, batches: bool
) -> None:
    """A host with no batches says nothing of a refused edit, so there an edit waits for its end."""
    changed = {key: debt for key, debt in ruling.debts.items() if batches or not debt.cause}
    if changed:
        asked = checking.unconfirmed.get(judge.agent, Unconfirmed())
        changes = dict(asked.changes) if asked.calls == judge.now else {}
        for key, debt in changed.items():
            earlier = changes[key].earlier if key in changes else judge.debts.get(key, Debt())
            changes[key] = DebtChange(earlier, debt.cause, call.id)
        checking.unconfirmed[judge.agent] = Unconfirmed(judge.now, changes)
        judge.debts.update(changed)


def enter_memos(checking: Checking, judge: Judge, memos: Iterable[Memo]) -> None:
    for agent, calls, deed in memos:
        then = judge._replace(agent=agent, now=calls)
        _note_asked(checking, then, then.on_call(deed), deed.call, batches=True)


def observe(ledger: Ledger, facts: Facts) -> None:
    event, checking, judge = facts.event, ledger.checking, judge_for(facts, ledger)
    enter_memos(checking, judge, facts.memos)
    if isinstance(event, AfterTools):
        _note_batch(checking, ledger.agent(event), judge, facts)
    elif isinstance(event, Prompt):
        # A refusal may break the batch off, and then only the transcript tells of it.
        refused = [entry.id for entry in facts.news.entries if entry.refused]
        _take_back(checking, judge, judge.now, refused)
        if checking.is_continued:
            judge.let_run(judge.on_stop(was_continued=True))
            checking.is_continued = False
    elif isinstance(event, Stop):
        checking.unconfirmed.pop(judge.agent, None)


def _note_batch(checking: Checking, agent: Agent, judge: Judge, facts: Facts) -> None:
    """Go through the calls that ran, for the debts that they have not been entered in."""
    began, calls = judge.now - len(facts.deeds), [deed.call for deed in facts.deeds]
    waived = judge.waived_since(began)
    has_failures = any(call.failed or call.has_erred for call in calls)
    is_entered = facts.traits.batches and clocks.was_asked_for(agent.clocks, calls)
    own = [call.id for call in calls] if is_entered else None
    taken_back = _take_back(checking, judge, began, own) if has_failures else set()
    for deed in (deed for deed in facts.deeds if not deed.call.failed):
        debts = judge.on_call(deed).debts.items()
        judge.debts.update((key, it) for key, it in debts if key in taken_back or not is_entered)
    for key in waived if agent.holds.calls and facts.traits.batches else ():
        judge.waive(key, judge.now)  # the retry comes next, however large this batch was


def _take_back(
    checking: Checking, judge: Judge, began: int, calls: Optional[Collection[str]]
) -> set[str]:
    """Undo what these calls did, or else the whole batch, unless another agent has built on it."""
    asked = checking.unconfirmed.pop(judge.agent, Unconfirmed())
    undone = set()
    for key, (earlier, cause, call) in asked.changes.items() if asked.calls == began else ():
        debt = judge.debts.get(key, Debt())
        if debt.cause == cause and (calls is None or not call or call in calls):
            judge.debts[key] = earlier._replace(waivers={**earlier.waivers, **debt.waivers})
            undone.add(key)
    return undone
