"""Checks as a source of items. A hold sends one that is made for it, with the evidence."""

from collections.abc import Iterator, Sequence

from context_refresh.core import checking
from context_refresh.core.facts import Facts, Response
from context_refresh.core.judging import Verdict
from context_refresh.core.ledger import Ledger
from context_refresh.core.request import Command
from context_refresh.model import (
    CHECK,
    CHECK_FILES,
    REPORT,
    Activation,
    Check,
    Item,
    Priority,
)
from context_refresh.sources.protocol import Listing, Moment, Source, answering, joined


class Checks(Source):
    NAME = "checks"
    TIERS = (CHECK,)

    def items(self, ledger: Ledger, subfolders: Sequence[str]) -> Listing:
        project, reader = self.site.project, self.site.reader
        files = [(f"{project.user_folder}/{name}", project.user_folder) for name in CHECK_FILES]
        files += [
            (f"{home}/.claude/{name}", home) for home in project.homes for name in CHECK_FILES
        ]
        if not (files := [(path, home) for path, home in files if reader.exists(path)]):
            return Listing()
        from context_refresh.sources.checks.loading import Loader

        loader = Loader(project, reader)
        for path, home in files:
            loader.add_file(path, home)
        found = loader.found.values()
        items = [
            _item(check, f"{check.rule}\n{check.quote}", is_users) for check, is_users in found
        ]
        return Listing(items, loader.problems)

    def respond(self, moment: Moment) -> Response:
        facts = moment.facts
        if any(due.trigger == checking.TRIGGER for due in moment.dues):
            breaches = checking.ruling_on(facts, moment.ledger).breaches
            return Response(list(_with_evidence(breaches)))
        asked = (it for it in facts.request.commands if it.name in ("audit", "checks"))
        return joined([_answer(command, facts) for command in asked])

    def still_holds(self, name: str) -> bool:
        return True


def _answer(command: Command, facts: Facts) -> Response:
    from context_refresh.sources.checks import commands

    if is_audit := command.name == "audit":
        text = commands.audit_answer(facts.catalog, facts.host, command.arguments)
    else:
        text = commands.checks_answer(facts.catalog)
    item = Item(REPORT, command.name, text, activation=Activation.MANUAL)
    return answering(command, [item], is_shown=is_audit)


def _item(check: Check, text: str, is_users: bool = False) -> Item:
    return Item(
        CHECK,
        check.name,
        text.strip(),
        activation=Activation.MANUAL,
        check=check,
        priority=Priority.HIGH,
        users_own=is_users,
        beside_budget=True,
        note="sent when it is about to be broken",
    )


def _with_evidence(breaches: Sequence[Verdict]) -> Iterator[Item]:
    quoted = {""}
    for check, _, evidence, _ in breaches:
        lines = [f"Rule: {check.rule}"] if check.rule else []
        lines += [f"Seen: {evidence}.", f'Set by the check "{check.name}" in {check.place}.']
        if check.quote not in quoted:
            lines.append(f"From {check.source}:\n{check.quote}")
        elif check.source:
            lines.append(f"From {check.source}, quoted above.")
        quoted.add(check.quote)
        yield _item(check, "\n".join(lines))
