"""The core, user and project tiers: the files in the `context/` folders."""

from __future__ import annotations

import os

from context_refresh.disk import pathnames, places
from context_refresh.disk.reader import is_rule_file
from context_refresh.model import Activation, Item, Problem, Tier
from context_refresh.sources.rules.files import Rules
from context_refresh.sources.rules.headers import opening_comment
from context_refresh.sources.rules.tiers import CORE, PROJECT, USER

CORE_FILES = ("README.yml", "behavior.yml", "git.yml", "sessions.yml")
LONG_TOKENS = 2000
_YAML = (".yml", ".yaml")


def add_context_folders(rules: Rules) -> None:
    project = rules.project
    replacing = _add_folder(rules, USER, f"{project.user_folder}/context")
    for home in project.homes:
        replacing += _add_folder(rules, PROJECT, f"{home}/.claude/context")
    replaced = {
        _core_name(item.path)
        for item in replacing
        if not item.error and item.activation is not Activation.DESCRIBED and not item.agents
    }
    for name in _chosen_core_files(rules):
        if _core_name(name) not in replaced:
            rules.add(CORE, f"{places.plugin_root()}/context/{name}")


def _core_name(path: str) -> str:
    return path.rpartition("context/")[2].lower().replace(".yaml", ".yml")


def _chosen_core_files(rules: Rules) -> list[str]:
    chosen = rules.settings.core
    if isinstance(chosen, bool):
        return list(CORE_FILES) if chosen else []
    by_stem = {name.lower().partition(".")[0]: name for name in CORE_FILES}
    stems = [name.lower().partition(".")[0] for name in chosen]
    if not by_stem.keys() >= set(stems):
        fix = f"choose among {', '.join(CORE_FILES)}"
        rules.problems.append(Problem("context.core", "names a file that is not a core file", fix))
    return [name for stem, name in by_stem.items() if stem in stems]


def _add_folder(rules: Rules, tier: Tier, folder: str) -> list[Item]:
    own = tier is USER
    base = pathnames.within(pathnames.parent(pathnames.parent(folder)), rules.project.root) or ""
    items = []
    for file in rules.reader.walk(folder, trusted=own):
        # What is not a plain file is passed on, so that the user hears why it can't be read.
        is_wanted = is_rule_file(file) or not os.path.isfile(file)
        if is_wanted and not _is_hidden(file[len(folder) :]):
            item = rules.add(tier, file, "own", "" if own else base, own)
            items += [item] if item else []
    _mark_long_forms(rules, items)
    return items


def _is_hidden(relative: str) -> bool:
    return "/." in relative or "/~" in relative or "/#" in relative


def _mark_long_forms(rules: Rules, items: list[Item]) -> None:
    long_forms = set()
    for item in items:
        file = item.file.lower()
        if file.endswith(_YAML):
            long_forms.add(f"{file.rpartition('.')[0]}.md")
            for word in " ".join(opening_comment(item.text)).lower().split():
                named = word.strip("()[]<>`'\",;:").rstrip(".")
                if named.endswith(".md"):
                    long_forms.add(f"{pathnames.parent(file)}/{os.path.basename(named)}")
    for item in items:
        file = item.file.lower()
        if item.error or item.name in rules.headed or not file.endswith(".md"):
            continue
        if file in long_forms or file.endswith("/readme.md"):
            item.activation, item.note = Activation.DESCRIBED, "a long form: named, not sent"
        elif item.tokens > LONG_TOKENS:
            item.outlined, item.note = True, "long, so outlined; alwaysApply: true sends it whole"
