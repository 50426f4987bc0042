"""Drafting checks from the commands that the project's rules say to run."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from context_refresh.core.facts import Catalog
from context_refresh.disk.reader import Reader
from context_refresh.model import Activation, Check, Item
from context_refresh.sources.checks.loading import Loader
from context_refresh.sources.checks.must_run import Step, steps_in
from context_refresh.text.moments import COMMIT
from context_refresh.text.strings import listed

_MOST_DRAFTS = 20


class Draft(NamedTuple):
    check: Check
    text: str  # as an entry of the checks.yml at the project's top


def drafts_for(catalog: Catalog) -> list[Draft]:
    """Return those that no check covers yet."""
    project, drafts = catalog.project, list[Draft]()
    checks = [item.check for item in catalog.items if item.check]
    reader = Reader([project.root, project.checkout])
    for item, step in _steps(catalog):
        loader = Loader(project, reader)
        text = _entry(item, step, _name_for(step, [check.name for check in checks]))
        loader.add_text(text, item.path, project.root)
        for check in loader.checks if len(drafts) < _MOST_DRAFTS else ():
            if not any(_covers(other, check) for other in checks):
                checks.append(check)
                drafts.append(Draft(check, text))
    return drafts


def _steps(catalog: Catalog) -> Iterator[tuple[Item, Step]]:
    """The user's own rules are for every project, so they draft nothing for this one."""
    for item in sorted(catalog.items, key=lambda item: item.activation is not Activation.ALWAYS):
        is_in_force = item.activation is Activation.ALWAYS or (
            item.activation is Activation.CONDITIONAL and (item.globs or item.before)
        )
        if is_in_force and item.tier.has_moments and not (item.users_own or item.same_as):
            yield from ((item, step) for step in steps_in(item.text))


def _covers(check: Check, other: Check) -> bool:
    is_same_step = not set(check.require.compiled).isdisjoint(other.require.compiled)
    return is_same_step and check.at_stop == other.at_stop


def _name_for(step: Step, taken: Sequence[str]) -> str:
    program, *arguments = [word for word in step.commands[0].fixed.split() if word != "run"]
    short = re.sub(r"\W+", "-", " ".join(arguments or [program]).rpartition("/")[2])
    whole = re.sub(r"\W+", "-", " ".join([program, *arguments]))
    numbered = (f"{short}-{number}" for number in range(2, len(taken) + 3))
    return next(name for name in (short, whole, *numbered) if name not in taken)


def _entry(item: Item, step: Step, name: str) -> str:
    is_commit, commands = step.moment == COMMIT, listed(it.written for it in step.commands)
    is_scoped = item.activation is Activation.CONDITIONAL and item.paths
    fields = {
        "name": [name],
        "rule": [f"Run {commands} before you {'commit' if is_commit else 'finish'}."],
        "from": [f"{item.path}#{step.heading}".removesuffix("#")],
        "before": ["Bash(git commit*)" if is_commit else "stop"],
        "require": [f"Bash({command.fixed}*)" for command in step.commands],
        "after": [*(f"Edit({it})" for it in (item.paths if is_scoped else ["**"])), "Edit(!*.md)"],
    }
    lines = (f"{key}: {_written(list(dict.fromkeys(values)))}" for key, values in fields.items())
    return "- " + "\n  ".join(lines) + "\n"


def _written(values: Sequence[str]) -> str:
    """Return YAML, in quotes only where they may be needed."""
    plain = r"(?i)(?!(yes|no|on|off|true|false|null)$)[a-z]([\w ()*!./`-]|(?<! )#|:(?! |$))*(?<! )"
    texts = [it if re.fullmatch(plain, it) else json.dumps(it, ensure_ascii=False) for it in values]
    return texts[0] if len(texts) == 1 else f"[{', '.join(texts)}]"
