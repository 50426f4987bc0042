"""A tool call is about to run that a rule is for, and the rule is not fresh."""

from collections.abc import Iterator

from context_refresh.core import conditions
from context_refresh.core.alarm import Alarm, for_globs, signs_of_pattern
from context_refresh.core.due import Due
from context_refresh.core.facts import Facts
from context_refresh.core.ledger import Agent, Ledger
from context_refresh.core.trigger import Trigger
from context_refresh.events import BeforeTool
from context_refresh.model import Form, Item

_NAME = "before_tool"
FRESH_FOR_CALLS = 10


def check(facts: Facts, ledger: Ledger) -> Iterator[Due]:
    agent = ledger.agent(facts.event)
    unseen = [name for name in facts.met if not _is_fresh(facts.items[name], agent)]
    if unseen and isinstance(facts.event, BeforeTool):
        reason = f"{facts.event.call.name} call paused once, to show {facts.listed(unseen)}"
        yield Due(_NAME, reason, unseen, uncut=True)


def alarm(facts: Facts, ledger: Ledger) -> Iterator[Alarm]:
    here = facts.paths.here
    for item in conditions.guards(facts.items.values(), facts.settings):
        for pattern in item.before:
            yield from _for_pattern(pattern, here)
        if facts.settings.mode == "restricted-edit":
            yield from for_globs(item.globs, here, Alarm())


def _is_fresh(item: Item, agent: Agent) -> bool:
    copy = agent.copies.get(item.name)
    if copy is None or copy.stale or copy.version != item.version or copy.form is Form.REMOVED:
        return False
    # A rule that the budget cut down is shown again, unless a hold is what cut it down.
    if copy.form not in (Form.WHOLE, Form.HOST) and copy.trigger != _NAME:
        return False
    return copy.turn == agent.clocks.prompts and agent.clocks.calls - copy.call <= FRESH_FOR_CALLS


def _for_pattern(pattern: str, here: str) -> Iterator[Alarm]:
    tool, _, argument = pattern[:-1].partition("(")
    for name in ("edit", "write") if tool == "edit" else (tool,):
        named = tuple(filter(None, f"<{name}>".split("*")))
        if name in ("read", "edit", "write"):
            yield from for_globs([argument.lstrip("!")], here, Alarm(signs=named))
        elif name == "bash":
            yield from _for_command(argument)
        else:
            yield Alarm(signs=named)


def _for_command(pattern: str) -> Iterator[Alarm]:
    from context_refresh.parsers.powershell import is_cmdlet

    yield Alarm(signs=("<bash>", *signs_of_pattern(pattern)))
    program, _, arguments = pattern.partition(" ")
    if "*" in program or is_cmdlet(program):  # there, `del` is `rm` too
        for shell in ("powershell", " pwsh ", " cmd "):
            yield Alarm(signs=("<bash>", shell, *signs_of_pattern(arguments)))


TRIGGER = Trigger(check, alarm, on=(BeforeTool,))
