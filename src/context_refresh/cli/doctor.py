"""`doctor`: check the config, the files, Python and the install."""

from __future__ import annotations

import json
import os
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

import click
import yaml

from context_refresh.cli import install
from context_refresh.cli.common import json_option, print_json, project_option, say
from context_refresh.cli.programs import direct_python, find_program, run_program
from context_refresh.cli.survey import Survey, formats_not_included, survey
from context_refresh.config.load import load_settings
from context_refresh.config.settings import KEYS
from context_refresh.disk import bare, pathnames, places
from context_refresh.disk.reader import Reader
from context_refresh.model import Activation, Item, Problem, Project
from context_refresh.reports.check_list import checks_in
from context_refresh.sources.checks.drafts import drafts_for
from context_refresh.sources.knowledge.library import Library
from context_refresh.sources.knowledge.ranking import can_rank
from context_refresh.sources.rules.tiers import PROJECT, USER
from context_refresh.text.strings import counted, one_line

_NO_FIX = "none is needed; quoting the value would mend it"
_FTS5_PROBE = "import sqlite3; sqlite3.connect('').execute('CREATE VIRTUAL TABLE t USING fts5(a)')"
_LARGEST_YAML = 200_000  # characters; PyYAML is slow, and this is only advice


@click.command()
@project_option
@json_option
def doctor(folder: Path, as_json: bool) -> None:
    """Check the config, the rule files, Python and the install.

    Exits 1 if it finds a problem; advice alone leaves the status at 0.
    """
    surveyed = survey(folder)
    project = surveyed.catalog.project
    installed = install.installed_hosts(project)
    errors = [*surveyed.catalog.problems, *_python(project), *_state()]
    errors += install.check_installs(project)
    advice = [
        *_switched_off(surveyed, installed),
        *_settings_clashes(surveyed),
        *_not_included(surveyed),
        *_checks_advice(surveyed),
    ]
    advice += [
        *_over_budget(surveyed),
        *_knowledge_advice(surveyed),
        *_yaml_advice(surveyed.catalog.items),
    ]
    if as_json:
        listed = [{**problem._asdict(), "severity": "error"} for problem in errors]
        listed += [{**problem._asdict(), "severity": "advice"} for problem in advice]
        print_json({"problems": listed, "installed": installed})
    else:
        for mark, problems in (("✗", errors), ("·", advice)):
            for problem in problems:
                fix = "" if problem.fix == _NO_FIX else f"\n  Fix: {problem.fix}"
                say(f"{mark} {problem.file}: {problem.message}{fix}")
        where = f" Installed in: {', '.join(installed)}." if installed else ""
        checks = len(checks_in(surveyed.catalog))
        checked = counted(len(surveyed.catalog.items) - checks, "item")
        checked += f" and {counted(checks, 'check')}" if checks else ""
        say(f"Checked {checked}: {counted(len(errors), 'problem')}, {len(advice)} advisory.{where}")
    if errors:
        raise SystemExit(1)


def _python(project: Project) -> Iterator[Problem]:
    plugin = places.plugin_root()
    if pathnames.WINDOWS:
        is_found = direct_python() is not None
        shell = find_program("pwsh") or find_program("powershell")
        if is_found and shell and install.uses_launcher(project):
            options = ["-NoProfile", "-NonInteractive", "-ExecutionPolicy", "Bypass"]
            is_found = _finds_python([shell, *options, "-File", f"{plugin}/hooks/launch.ps1"])
    else:
        script = 'plugin=$0; . "$plugin/hooks/launch.sh"'
        is_found = _finds_python([find_program("sh") or "/bin/sh", "-c", script, plugin])
    if not is_found:
        fix = "install one, or set CONTEXT_REFRESH_PYTHON to its path"
        yield Problem("python3", "the hooks find no Python 3.9 or later", fix)


def _finds_python(launcher: list[str]) -> bool:
    """Ask the hooks' own launcher, which may see another Python than this command does."""
    with tempfile.TemporaryDirectory() as state:
        env = {**os.environ, "CONTEXT_REFRESH_STATE_DIR": state, "CONTEXT_REFRESH_DISABLE": "0"}
        start = [*launcher, "claude", "start", "alone"]
        done = run_program(start, input=b"{}", capture_output=True, env=env)
    return b"context-refresh is off" not in done.stdout


def _state() -> Iterator[Problem]:
    root = Path(bare.state_root())
    try:
        tempfile.TemporaryFile(dir=next(p for p in (root, *root.parents) if p.exists())).close()
    except OSError as error:
        fix = "set CONTEXT_REFRESH_STATE_DIR to a folder of your own"
        yield Problem(str(root), f"state can't be written ({error.strerror})", fix)


def _switched_off(surveyed: Survey, installed: list[str]) -> Iterator[Problem]:
    if bare.is_disabled():
        yield Problem("CONTEXT_REFRESH_DISABLE", "is set, so every hook is silent", "unset it")
    if not surveyed.settings.enabled:
        yield Problem("context.enabled", "is false, so the plugin is off", "set it to true")
    if not installed:
        yield Problem("install", "no host has the plugin", "context-refresh install claude")


def _settings_clashes(surveyed: Survey) -> Iterator[Problem]:
    project = surveyed.catalog.project
    origins = load_settings(project, Reader([project.root, project.checkout])).origins
    for key in KEYS:
        found = origins.get(key.name, [])
        if key.kind != "list" and any(value != found[-1][1] for _, value in found):
            values = " and ".join(f"{json.dumps(value)} in {file}" for file, value in found)
            message = f"context.{key.name} is {values}; the last wins"
            yield Problem(found[-1][0], message, "remove the one that you don't mean")


def _not_included(surveyed: Survey) -> Iterator[Problem]:
    for name, files in formats_not_included(surveyed).items() if surveyed.settings.enabled else ():
        wanted = ",".join([*surveyed.settings.include, name])
        message = f"{counted(len(files), f'{name} rule file')} not included"
        yield Problem(files[0], message, f"context-refresh config include {wanted}")


def _checks_advice(surveyed: Survey) -> Iterator[Problem]:
    catalog = surveyed.catalog
    checks = checks_in(catalog)
    if checks and not surveyed.settings.allows("check"):
        message = "is false, so the project's checks hold nothing"
        yield Problem(
            "context.triggers.check", message, "context-refresh config triggers.check true"
        )
    if not checks and (drafts := drafts_for(catalog)):
        message = f"lists {counted(len(drafts), 'command')} to run, and nothing checks that"
        yield Problem(drafts[0].check.source, message, "context-refresh checks suggest")


def _over_budget(surveyed: Survey) -> Iterator[Problem]:
    whole = [
        i for i in surveyed.catalog.items if i.activation is Activation.ALWAYS and not i.same_as
    ]
    whole = [item for item in whole if not item.outlined]
    tokens, budget = sum(item.tokens for item in whole), surveyed.settings.budget
    if tokens > budget:
        largest = max(whole, key=lambda item: item.tokens)
        message = f"the always-on rules are {tokens:,} tokens, over the budget of {budget:,}"
        fix = "give this, the largest, a paths or topics header, or exclude it"
        yield Problem(largest.path, f"{message}, so some shrink to outlines", fix)


def _knowledge_advice(surveyed: Survey) -> Iterator[Problem]:
    project = surveyed.catalog.project
    reader = Reader([project.root, project.checkout])
    settings = load_settings(project, reader).settings
    if not settings.enabled:
        return
    library = Library(project, settings, reader, "")
    yield from library.missing_files()
    if library.shelf.packs and not (can_rank() and _hooks_can_rank()):
        message = "has no SQLite with FTS5, so knowledge has only declared matches, and no pointers"
        yield Problem("python3", message, "set CONTEXT_REFRESH_PYTHON to a Python that has it")


def _hooks_can_rank() -> bool:
    """The hooks may run another Python than this command does."""
    chosen = os.environ.get("CONTEXT_REFRESH_PYTHON") or "python3"
    python = direct_python() if pathnames.WINDOWS else find_program(chosen)
    if not python:
        return True  # which is another problem
    probe = [python, "-I", "-S", "-c", _FTS5_PROBE]
    # From the root folder, as the launcher does, so that a .python-version has no say.
    return not run_program(probe, input=b"", capture_output=True, cwd="/").returncode


def _yaml_advice(items: Sequence[Item]) -> Iterator[Problem]:
    first_set: dict[str, tuple[Item, str]] = {}
    for item in items:
        is_ours = item.tier in (USER, PROJECT) and len(item.text) < _LARGEST_YAML
        if not is_ours or not item.path.lower().endswith((".yml", ".yaml")):
            continue
        try:
            # Nodes, not values: an alias is then never expanded.
            documents = list(yaml.compose_all(item.text, yaml.SafeLoader))
        except (yaml.YAMLError, RecursionError) as error:
            mark = getattr(error, "problem_mark", None)
            cause = f"line {mark.line + 1}: {getattr(error, 'problem', '')}" if mark else "unclear"
            message = f"not valid YAML ({one_line(cause, 100)}); it is still sent as written"
            yield Problem(item.path, message, _NO_FIX)
            continue
        leaves = (leaf for document in documents for leaf in _leaves(document, "", set()))
        for name, value in leaves if item.activation is Activation.ALWAYS else ():
            other, its_value = first_set.setdefault(name, (item, value))
            if other is not item and its_value != value:
                here, there = one_line(value, 40), one_line(its_value, 40)
                message = f'{one_line(name, 80)} is "{here}" here but "{there}" in {other.path}'
                yield Problem(item.path, message, "keep one, or make them agree")


def _leaves(node: yaml.Node, prefix: str, seen: set[int]) -> Iterator[tuple[str, str]]:
    if isinstance(node, yaml.ScalarNode) and prefix:
        yield prefix.rstrip("."), node.value
    elif isinstance(node, yaml.MappingNode) and id(node) not in seen:
        seen.add(id(node))
        for key, value in node.value:
            if isinstance(key, yaml.ScalarNode):
                yield from _leaves(value, f"{prefix}{key.value}.", seen)
