"""The included tier: other tools' rule files, and globs."""

from __future__ import annotations

import os
from collections.abc import Sequence

from context_refresh.disk import pathnames, spelling
from context_refresh.disk.pathnames import from_home
from context_refresh.disk.reader import NEVER_WALKED, Reader, is_rule_file
from context_refresh.model import Activation, HostLoads, Problem, Tier
from context_refresh.parsers.globs import expand, matches
from context_refresh.sources.rules.files import Rules, limit_to_folder
from context_refresh.sources.rules.headers import Dialect
from context_refresh.sources.rules.other_tools import (
    ALSO_IN_SUBFOLDERS,
    FORMATS,
    files_of,
    places_of,
)
from context_refresh.sources.rules.tiers import INCLUDED, NATIVE

_MOST_GLOBS = 200  # one with ** counts as ten, since it walks a whole tree
_MOST_WATCHED_FOLDERS = 300


def add_format(rules: Rules, tier: Tier, name: str, subfolders: Sequence[str]) -> None:
    project = rules.project
    in_homes = [pathnames.within(home, project.root) or "" for home in project.homes]
    for base in dict.fromkeys(["", *in_homes, *subfolders]):
        is_nested = base not in ("", *in_homes)
        for file in files_of(name, f"{project.root}/{base}".rstrip("/"), rules.reader):
            if is_nested and not any(f"/{place}/" in file for place in ALSO_IN_SUBFOLDERS):
                continue
            if tier is NATIVE and "/.cursor/rules/" in file and not file.lower().endswith(".mdc"):
                continue  # Cursor ignores it, though `include` may still name it
            item = rules.add(tier, file, dialect_of(file), base)
            if item is None:
                continue
            if "/.github/instructions/" in file and not file.lower().endswith(".instructions.md"):
                item.activation, item.note = (
                    Activation.MANUAL,
                    "its tool reads only *.instructions.md",
                )
            if is_nested:
                limit_to_folder(item, base)
            if tier is NATIVE:
                is_scoped = item.activation is Activation.CONDITIONAL
                item.host_loads = HostLoads.ON_TOUCH if is_scoped else HostLoads.AT_START


def dialect_of(file: str) -> Dialect:
    name = file.lower()
    if name.endswith(("/.cursorrules", "/.windsurfrules", "/.github/copilot-instructions.md")):
        return "unscoped"  # their tools apply them whatever a header says
    if name.endswith(".mdc") or "/.cursor/rules/" in name:
        return "cursor"
    return "copilot" if name.endswith(".instructions.md") else "other"


def add_included(rules: Rules, subfolders: Sequence[str]) -> None:
    globs = 0
    for entry in rules.settings.include:
        if places_of(entry):
            add_format(rules, INCLUDED, entry, subfolders)
            continue
        try:
            alternatives = expand(entry)
            globs += sum(10 if "**" in glob else 1 for glob in alternatives)
            if globs > _MOST_GLOBS:
                message = f'has too many globs, so "{entry[:60]}" and the rest are not used'
                rules.problems.append(Problem("context.include", message, "use fewer, wider ones"))
                return
            _add_glob(rules, entry, alternatives)
        except ValueError as error:
            message = f'the glob "{entry[:60]}" is not valid: {error}'
            rules.problems.append(Problem("context.include", message, "correct the glob"))


def _add_glob(rules: Rules, entry: str, globs: list[str]) -> None:
    # The user may name any place; a glob that only runs through the repository is not trusted.
    is_on_windows_drive = pathnames.WINDOWS and (entry[1:3] in (":/", ":\\") or entry[:2] == "~\\")
    is_absolute = entry.startswith(("~/", "/")) or is_on_windows_drive
    is_users = entry in rules.settings.user_include and is_absolute
    files = [file for glob in globs for file in _matching(rules, glob, is_users)]
    for file in files:
        rules.add(INCLUDED, file, dialect_of(file), users_own=is_users)
    if not files and entry not in rules.settings.user_include:
        fix = f"correct or remove it; the tools' names are {', '.join(FORMATS)}"
        rules.problems.append(Problem("context.include", f'"{entry[:60]}" matches no file', fix))


def _matching(rules: Rules, glob: str, trusted: bool) -> list[str]:
    names = glob.replace("\\", "/").split("/")
    fixed = next((i for i, name in enumerate(names) if set(name) & set("*?[")), len(names))
    folder = from_home("/".join([*names[:fixed], "."]), rules.project.root)
    rest = "/".join(names[fixed:])
    if not rest and not os.path.isdir(folder):
        return [folder] if rules.reader.exists(folder) else []

    rest = rest or "**"
    walker = Reader(rules.reader.folders, skipped=NEVER_WALKED)
    found = walker.walk(folder, trusted, depth=32 if "**" in rest else rest.count("/") + 1)
    rules.reader.cut_short += walker.cut_short
    if len(walker.watched) <= _MOST_WATCHED_FOLDERS:  # past that, a refresh finds new files
        rules.reader.watched.update(walker.watched)
    is_caseless = spelling.ignores_case(folder)

    def is_wanted(file: str) -> bool:
        relative = pathnames.within(file, folder) or ""
        return is_rule_file(file) and matches(rest, spelling.loosen(relative, folder, is_caseless))

    return [file for file in found if file == folder or is_wanted(file)]
