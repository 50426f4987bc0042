"""What works as it is, but could work better."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator, Sequence

import yaml

from context_refresh.cli.diagnosis.finding import Finding, advice
from context_refresh.cli.programs import direct_python, find_program, run_program
from context_refresh.cli.survey import Survey, formats_not_included
from context_refresh.config.load import load_settings
from context_refresh.config.settings import KEYS
from context_refresh.disk import pathnames
from context_refresh.disk.reader import Reader
from context_refresh.model import Activation, Item
from context_refresh.reports.check_list import checks_in
from context_refresh.sources.checks.drafts import drafts_for
from context_refresh.sources.knowledge.library import Library
from context_refresh.sources.knowledge.ranking import can_rank
from context_refresh.sources.rules.tiers import PROJECT, USER
from context_refresh.text.strings import counted, one_line

NO_FIX = "none is needed; quoting the value would mend it"
_FTS5_PROBE = "import sqlite3; sqlite3.connect('').execute('CREATE VIRTUAL TABLE t USING fts5(a)')"
_LARGEST_YAML = 200_000  # characters; PyYAML is slow, and this is only advice


def suggestions(surveyed: Survey) -> Iterator[Finding]:
    if not surveyed.settings.enabled:
        yield advice("context.enabled", "is false, so the plugin is off", "set it to true")
    yield from _settings_clashes(surveyed)
    yield from _not_included(surveyed)
    yield from _checks_advice(surveyed)
    yield from _over_budget(surveyed)
    yield from _knowledge_advice(surveyed)
    yield from _yaml_advice(surveyed.catalog.items)


def _settings_clashes(surveyed: Survey) -> Iterator[Finding]:
    project = surveyed.catalog.project
    origins = load_settings(project, Reader([project.root, project.checkout])).origins
    for key in KEYS:
        found = origins.get(key.name, [])
        if key.kind != "list" and any(value != found[-1][1] for _, value in found):
            values = " and ".join(f"{json.dumps(value)} in {file}" for file, value in found)
            message = f"context.{key.name} is {values}; the last wins"
            yield advice(found[-1][0], message, "remove the one that you don't mean")


def _not_included(surveyed: Survey) -> Iterator[Finding]:
    for name, files in formats_not_included(surveyed).items() if surveyed.settings.enabled else ():
        wanted = ",".join([*surveyed.settings.include, name])
        message = f"{counted(len(files), f'{name} rule file')} not included"
        yield advice(files[0], message, f"context-refresh config include {wanted}")


def _checks_advice(surveyed: Survey) -> Iterator[Finding]:
    catalog = surveyed.catalog
    checks = checks_in(catalog)
    if checks and not surveyed.settings.allows("check"):
        message = "is false, so the project's checks hold nothing"
        yield advice(
            "context.triggers.check", message, "context-refresh config triggers.check true"
        )
    if not checks and (drafts := drafts_for(catalog)):
        message = f"lists {counted(len(drafts), 'command')} to run, and nothing checks that"
        yield advice(drafts[0].check.source, message, "context-refresh checks suggest")


def _over_budget(surveyed: Survey) -> Iterator[Finding]:
    whole = [
        i for i in surveyed.catalog.items if i.activation is Activation.ALWAYS and not i.same_as
    ]
    whole = [item for item in whole if not item.outlined]
    tokens, budget = sum(item.tokens for item in whole), surveyed.settings.budget
    if tokens > budget:
        largest = max(whole, key=lambda item: item.tokens)
        message = f"the always-on rules are {tokens:,} tokens, over the budget of {budget:,}"
        fix = "give this, the largest, a paths or topics header, or exclude it"
        yield advice(largest.path, f"{message}, so some shrink to outlines", fix)


def _knowledge_advice(surveyed: Survey) -> Iterator[Finding]:
    project = surveyed.catalog.project
    reader = Reader([project.root, project.checkout])
    settings = load_settings(project, reader).settings
    if not settings.enabled:
        return
    library = Library(project, settings, reader, "")
    yield from (advice(*problem) for problem in library.missing_files())
    if library.shelf.packs and not (can_rank() and _hooks_can_rank()):
        message = "has no SQLite with FTS5, so knowledge has only declared matches, and no pointers"
        yield advice("python3", message, "set CONTEXT_REFRESH_PYTHON to a Python that has it")


def _hooks_can_rank() -> bool:
    """The hooks may run another Python than this command does."""
    chosen = os.environ.get("CONTEXT_REFRESH_PYTHON") or "python3"
    python = direct_python() if pathnames.WINDOWS else find_program(chosen)
    if not python:
        return True  # which is another problem
    probe = [python, "-I", "-S", "-c", _FTS5_PROBE]
    # From the root folder, as the launcher does, so that a .python-version has no say.
    return not run_program(probe, input=b"", capture_output=True, cwd="/").returncode


def _yaml_advice(items: Sequence[Item]) -> Iterator[Finding]:
    first_set: dict[str, tuple[Item, str]] = {}
    for item in items:
        is_ours = item.tier in (USER, PROJECT) and len(item.text) < _LARGEST_YAML
        if not is_ours or not item.path.lower().endswith((".yml", ".yaml")):
            continue
        try:
            # Nodes, not values: an alias is then never expanded.
            documents = list(yaml.compose_all(item.text, yaml.SafeLoader))
        except (yaml.YAMLError, RecursionError) as fault:
            mark = getattr(fault, "problem_mark", None)
            cause = f"line {mark.line + 1}: {getattr(fault, 'problem', '')}" if mark else "unclear"
            message = f"not valid YAML ({one_line(cause, 100)}); it is still sent as written"
            yield advice(item.path, message, NO_FIX)
            continue
        leaves = (leaf for document in documents for leaf in _leaves(document, "", set()))
        for name, value in leaves if item.activation is Activation.ALWAYS else ():
            other, its_value = first_set.setdefault(name, (item, value))
            if other is not item and its_value != value:
                here, there = one_line(value, 40), one_line(its_value, 40)
                message = f'{one_line(name, 80)} is "{here}" here but "{there}" in {other.path}'
                yield advice(item.path, message, "keep one, or make them agree")


def _leaves(node: yaml.Node, prefix: str, seen: set[int]) -> Iterator[tuple[str, str]]:
    if isinstance(node, yaml.ScalarNode) and prefix:
        yield prefix.rstrip("."), node.value
    elif isinstance(node, yaml.MappingNode) and id(node) not in seen:
        seen.add(id(node))
        for key, value in node.value:
            if isinstance(key, yaml.ScalarNode):
                yield from _leaves(value, f"{prefix}{key.value}.", seen)
