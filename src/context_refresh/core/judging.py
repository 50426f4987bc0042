"""What the checks make of a call, or of a turn's end. The hooks and `audit` both ask here."""

from collections.abc import Iterator, MutableMapping, Sequence
from typing import NamedTuple

from context_refresh.core.bans import offence_in
from context_refresh.core.deeds import Deed
from context_refresh.core.ledger import Debt
from context_refresh.model import Check, Patterns, Word
from context_refresh.text.strings import in_code, listed

# Where a host does not say when a response ends, a retry may come this many calls after its hold.
RETRY_WITHIN = 10


class Finding(Word):
    KEPT = "kept"  # a chance at which nothing had to be said
    BREACH = "breach"
    HEEDED = "heeded"  # after a hold, the step that was owed is taken
    OVERRIDDEN = "overridden"  # after a hold, the agent goes ahead


class Verdict(NamedTuple):
    check: Check
    finding: Finding
    evidence: str = ""  # it quotes only paths and the check's own words, so it can be stored
    command: str = ""  # the one of a line that it is about, as written


class Ruling(NamedTuple):
    verdicts: Sequence[Verdict]
    debts: dict[str, Debt]  # those that change if the call runs

    @property
    def breaches(self) -> list[Verdict]:
        return [verdict for verdict in self.verdicts if verdict.finding is Finding.BREACH]


class Judge(NamedTuple):
    """The checks, as they stand for one agent at one moment."""

    checks: Sequence[Check]
    debts: MutableMapping[str, Debt]  # the conversation's
    worktree: str
    agent: str
    now: int  # in the count that waivers use

    def key(self, check: Check) -> str:
        return f"{self.worktree}\n{check.name}"

    def debt(self, check: Check) -> Debt:
        return self.debts.get(self.key(check), _NO_DEBT)

    def on_call(self, deed: Deed) -> Ruling:
        verdicts: list[Verdict] = []
        debts = {}
        for check in self.checks:
            debt = self.debt(check)
            is_waived = self.now <= debt.waivers.get(self.agent, -1)
            if check.is_ban:
                found = list(_on_ban(check, deed, is_waived))
                is_used = any(verdict.finding is Finding.OVERRIDDEN for verdict in found)
                later = self._waived(debt, self.now) if is_used else debt
            else:
                found, later = _on_requirement(check, debt, deed, is_waived)
            verdicts += found
            if later != debt:
                debts[self.key(check)] = later
        return Ruling(verdicts, debts)

    def on_stop(self, was_continued: bool) -> Ruling:
        """A turn goes on only once, so at its second end nothing is a breach."""
        checks = [check for check in self.checks if check.at_stop]
        verdicts = [
            verdict
            for check in checks
            for verdict in _at_moment(check, self.debt(check), was_continued)
            if verdict.finding is not Finding.OVERRIDDEN or self.agent in self.debt(check).waivers
        ]
        return Ruling(verdicts, {self.key(check): _NO_DEBT for check in checks})

    def let_run(self, ruling: Ruling) -> None:
        self.debts.update(ruling.debts)

    def hold(self, ruling: Ruling, until: int) -> None:
        """Waive every check that objects, or else two of them could hold the call in turn."""
        for check, finding, *_ in ruling.verdicts:
            if finding in (Finding.BREACH, Finding.OVERRIDDEN):
                self.waive(self.key(check), until)

    def waived_since(self, since: int) -> list[str]:
        return [key for key, it in self.debts.items() if it.waivers.get(self.agent, -1) >= since]

    def waive(self, key: str, until: int) -> None:
        debt = self.debts.get(key, _NO_DEBT)
        self.debts[key] = self._waived(debt, until)._replace(is_open=False)

    def _waived(self, debt: Debt, until: int) -> Debt:
        return debt._replace(waivers={**debt.waivers, self.agent: until})


_NO_DEBT = Debt()


def _on_requirement(
    check: Check, debt: Debt, deed: Deed, is_waived: bool
) -> tuple[list[Verdict], Debt]:
    """Go through the call's commands in order, and return the debt as they leave it."""
    verdicts: list[Verdict] = []
    paying = deed.places(check.require.compiled, is_lenient=True)
    judged = _surely(deed, check.before)
    is_idle = deed.call.has_erred or not deed.is_in_this_worktree
    owing = () if is_idle else _surely(deed, check.after)
    for place in sorted({*paying, *judged, *owing}):
        if place in paying:
            verdicts += [Verdict(check, Finding.HEEDED)] if debt.waivers else []
            debt = Debt(is_open=debt.is_open)
            continue
        if place in judged:
            found = _at_moment(check, debt, is_waived)
            verdicts += (it._replace(command=deed.text_at(place)) for it in found)
            debt = _NO_DEBT
        if place in owing:
            debt = debt._replace(cause=debt.cause or _cause(check, deed), is_open=True)
    return verdicts, debt


def _surely(deed: Deed, patterns: Patterns) -> list[int]:
    """A command that may run in another project, or that we may have misread, holds nothing."""
    places = deed.places(patterns.compiled)
    return [it for it in places if it not in deed.elsewhere] if places and deed.is_legible else []


def _at_moment(check: Check, debt: Debt, is_waived: bool) -> Iterator[Verdict]:
    if debt.cause:
        finding = Finding.OVERRIDDEN if is_waived else Finding.BREACH
        yield Verdict(check, finding, f"{debt.cause}, and {_not_done(check.require)} since")
    elif debt.is_open:
        yield Verdict(check, Finding.KEPT)


def _cause(check: Check, deed: Deed) -> str:
    if files := deed.matching_files(check.after.compiled):
        return f"{in_code(files[0])} was {'read' if deed.call.name == 'Read' else 'edited'}"
    return f"a call matched {listed(check.after.written)}"


def _not_done(require: Patterns) -> str:
    commands = list(filter(None, map(command_in, require.written)))
    if len(commands) < len(require.written):
        return f"no call has matched {listed(require.written)}"
    return (
        f"no {listed(commands)} has been run"
        if commands[1:]
        else f"{listed(commands)} has not been run"
    )


def command_in(pattern: str) -> str:
    """Return `make fmt` for `Bash(make fmt*)`; "" for another tool's pattern."""
    tool, _, argument = pattern.partition("(")
    is_shell = tool.strip().lower() in ("bash", "powershell")
    return argument[:-1].removesuffix(":*").strip("* ") if is_shell else ""


def _on_ban(check: Check, deed: Deed, is_waived: bool) -> Iterator[Verdict]:
    """With no phrases to look for, every call of the tool is a chance."""
    places = deed.places(check.forbid.compiled) if deed.is_legible else ()
    if evidence := offence_in(deed, check) if places else "":
        finding = Finding.OVERRIDDEN if is_waived else Finding.BREACH
        yield Verdict(check, finding, evidence, deed.text_at(min(places)) * (len(places) == 1))
    elif places or (deed.is_of(check.forbid.compiled) and not (check.containing or check.unless)):
        yield Verdict(check, Finding.KEPT)
