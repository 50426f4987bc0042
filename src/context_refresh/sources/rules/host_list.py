"""Correcting our search for instruction files by the host's own list of what it loaded."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from context_refresh.config.load import shown_path
from context_refresh.core.ledger import Loaded
from context_refresh.disk import pathnames, spelling
from context_refresh.disk.pathnames import from_home
from context_refresh.disk.reader import may_be_sent
from context_refresh.hosts.transcript import Transcript
from context_refresh.model import Activation, HostLoads, InstructionFile, Item
from context_refresh.sources.protocol import Site
from context_refresh.sources.rules.files import Rules
from context_refresh.sources.rules.native import Native, adopt, imports_in
from context_refresh.sources.rules.tiers import CORE, NATIVE


def real_name(path: str, site: Site) -> str:
    """Return one name for all the ways to a file: the host lists some links, and some targets."""
    real = site.reader.real_path(pathnames.absolute(path, site.project.root))
    return shown_path(spelling.as_stored(real) if site.project.ignores_case else real, site.project)


def judge_unlisted(native: Native, loaded: Loaded, site: Site) -> None:
    """Decide of each file that the host did not load whether it was turned off or passed over."""
    absent, rules = set(loaded.absent), native.rules
    found = [item for item in native.found if not item.error] if absent else []
    listed = {item for item in found if real_name(item.file, site) in loaded.files}
    folders_in_use = {native.rule_folder_of.get(item.name) for item in listed} - {None}
    # With none of the user's files loaded, or none of the project's, the rest of them are off too.
    silent = {it.users_own for it in found if it.name in absent} - {it.users_own for it in listed}
    for item in (item for item in found if item not in listed):
        importer = native.importer_of.get(item.name)
        if importer and importer.host_loads is HostLoads.TURNED_OFF:
            _turn_off(item)
        elif item.name in absent:
            is_passed_over = importer or native.rule_folder_of.get(item.name) in folders_in_use
            if is_passed_over and native.traits.names_each_file and rules.is_in_project(item.file):
                item.host_loads = HostLoads.NEVER
            else:
                _turn_off(item)
        elif item.users_own in silent and (item.users_own or not loaded.attaches):
            _turn_off(item)


def _turn_off(item: Item) -> None:
    if item.tier is not NATIVE:  # it is a rule of ours as well
        item.host_loads = HostLoads.NEVER
        return
    item.host_loads, item.activation = HostLoads.TURNED_OFF, Activation.MANUAL
    item.globs = item.before = item.watch = ()
    item.note = "the host did not load it, so it is taken to be turned off"


def add_listed(rules: Rules, loaded: Loaded, site: Site) -> None:
    """Confirm the files that the host loaded, and add those that our search did not find."""
    unmatched = {name: file.row for name, file in loaded.files.items() if not file.was_found}
    for item in rules.items if loaded.files else ():
        name = real_name(item.file, site)
        if name in loaded.files and not item.error and item.tier is not CORE:
            _confirm(item)
            unmatched.pop(name, None)
    if unmatched:
        for name, file in _wanted(rules, loaded, site):
            if name in unmatched:
                _add(rules, from_home(name, site.project.root), file)


def _confirm(item: Item) -> None:
    if item.host_loads is not HostLoads.AT_START:
        adopt(item)
    item.is_host_listed = True


def _wanted(rules: Rules, loaded: Loaded, site: Site) -> Iterator[tuple[str, InstructionFile]]:
    """Yield the listed files, less those that the settings leave out and what those import."""
    settings, excluded = site.settings, {real_name(file, site) for file in rules.left_out}
    for name, file in _as_listed(loaded, site).items():
        if name in excluded:
            folder = pathnames.parent(pathnames.absolute(file.path))
            excluded.update(real_name(from_home(it, folder), site) for it in imports_in(file.text))
        elif settings.native or (settings.user_native and file.is_users):
            yield name, file


def _as_listed(loaded: Loaded, site: Site) -> Mapping[str, InstructionFile]:
    """Read the lists again, so that no copy of their text need be stored."""
    transcript = Transcript(site.host, loaded.transcript)
    return {
        real_name(file.path, site): file
        for row in sorted({file.row for file in loaded.files.values()})
        for entry in transcript.entries(row, most_bytes=0)
        for file in entry.files
    }


def _add(rules: Rules, path: str, file: InstructionFile) -> None:
    if not may_be_sent(path, file.text):
        return
    in_users = rules.is_in_user_folder(path)
    is_inside = rules.is_in_project(path)
    if (in_users or is_inside) and not rules.reader.exists(path):
        return
    if not is_inside:  # our search may have been refused it
        rules.withdraw(path)
    given = None if in_users or is_inside else file.text
    users_own = in_users or (file.is_users and not is_inside)
    item = rules.add(NATIVE, path, "native", users_own=users_own, given=given)
    if item and not item.error:
        _confirm(item)
