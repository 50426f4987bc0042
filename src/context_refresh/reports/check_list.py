"""The checks in force, and how they stand in a conversation."""

from collections.abc import Sequence
from typing import Any

from context_refresh.core.facts import Catalog
from context_refresh.core.ledger import Ledger, Score
from context_refresh.model import CHECK_FILES, Check, Item, Problem
from context_refresh.text.strings import counted, listed, one_line


def checks_in(catalog: Catalog) -> list[Check]:
    return [item.check for item in catalog.items if item.check]


def is_about_checks(problem: Problem) -> bool:
    return problem.file.endswith(CHECK_FILES)


def described(check: Check) -> dict[str, Any]:
    return {
        "name": check.name,
        "rule": check.rule or check.quote,
        "from": check.source or None,
        "place": check.place,
        "require": check.require.written,
        "before": [*check.before.written, *["stop"] * check.at_stop],
        "after": check.after.written,
        "forbid": check.forbid.written,
        "containing": check.containing,
        "unless": check.unless,
    }


def in_words(check: Check) -> str:
    if check.is_ban:
        having = f" with {listed(check.containing)}" if check.containing else ""
        unless = f", unless it has {listed(check.unless)}" if check.unless else ""
        return f"Holds {listed(check.forbid.written)}{having}{unless}."
    moments = [listed(check.before.written)] if check.before.written else []
    moments += ["the end of a turn"] if check.at_stop else []
    after = listed(check.after.written)
    return f"After {after}, {listed(check.require.written)} is owed before {' or '.join(moments)}."


def checks_text(checks: Sequence[Check]) -> str:
    lines = [f"{counted(len(checks), 'check')} in force." if checks else "There are no checks yet."]
    for check in checks:
        lines += ["", f"{check.name} ({check.place})", f"  {one_line(check.rule or check.source)}"]
        lines.append(f"  {in_words(check)}")
    return "\n".join(lines)


def standings(ledger: Ledger, items: Sequence[Item]) -> list[dict[str, Any]]:
    checking = ledger.checking
    owed = {key.partition("\n")[2]: it.cause for key, it in checking.debts.items() if it.cause}
    return [
        {
            "name": check.name,
            **checking.scores.get(check.name, Score())._asdict(),
            "owed": owed.get(check.name),
        }
        for check in (item.check for item in items if item.check)
    ]


def standing_in_words(standing: dict[str, Any]) -> str:
    counts = {"kept unprompted": "kept", "held": "holds", "gone ahead with": "overridden"}
    facts = [
        f"{what} {counted(standing[key], 'time')}" for what, key in counts.items() if standing[key]
    ]
    facts += [f"owed now, since {standing['owed']}"] if standing["owed"] else []
    return "; ".join(facts) or "nothing to say so far"
