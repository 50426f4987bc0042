"""Following what a transcript says that the host loaded: instruction files and skills."""

import re
from collections.abc import Iterable, Mapping, Sequence

from context_refresh.core.facts import Catalog
from context_refresh.core.ledger import HostFile, Ledger, Loaded, Window
from context_refresh.disk import pathnames, spelling
from context_refresh.model import Entry, EntryKind, HostLoads, InstructionFile, Item
from context_refresh.sources.protocol import Site
from context_refresh.sources.rules.host_list import real_name
from context_refresh.sources.skills import MOST_SKILLS, is_ours

_MOST_FILES = 2000
_OPENING = 1000  # characters


def with_files(
    ledger: Ledger, entries: Sequence[Entry], transcript: str, catalog: Catalog, site: Site
) -> Loaded:
    """Return what the host has loaded after the main agent's entries. A repeat changes nothing."""
    loaded, root = catalog.loaded, site.project.root
    for entry in entries:
        if entry.kind is EntryKind.COMPACTED:
            loaded = loaded._replace(is_current=False)
        elif entry.kind is EntryKind.LOADED and loaded.absent:
            is_projects = spelling.within(pathnames.absolute(entry.text, root), root)
            loaded = loaded._replace(attaches=loaded.attaches or bool(is_projects))
        elif _is_news_of_files(entry, loaded):
            forecast = _forecast(ledger, catalog, site)
            if entry.files and not entry.files[0].path:
                entry, forecast = _by_text(entry, forecast, ledger, catalog)
            loaded = _with_list(loaded, entry, forecast, site)
            loaded = loaded._replace(transcript=transcript, is_current=True)
    return loaded


def _is_news_of_files(entry: Entry, loaded: Loaded) -> bool:
    if entry.kind is EntryKind.LIST_CHANGED:  # of no use without the list that it changes
        return bool(loaded.transcript)
    is_empty_list = entry.kind is EntryKind.LIST_ENDED and not loaded.is_current
    return is_empty_list or entry.kind is EntryKind.LISTED


def _forecast(ledger: Ledger, catalog: Catalog, site: Site) -> dict[str, str]:
    """Return the real name of each item that the list should have. One made since is not."""
    is_new = ledger.main.window is Window.NEW
    expected = {*ledger.host_versions, *catalog.loaded.absent}
    return {
        item.name: real_name(item.file, site)
        for item in catalog.items
        if item.name in expected or (is_new and item.host_loads is HostLoads.AT_START)
        if not item.error
    }


def _by_text(
    entry: Entry, forecast: Mapping[str, str], ledger: Ledger, catalog: Catalog
) -> tuple[Entry, dict[str, str]]:
    """Name the files whose text the host shows. One edited since it was loaded can't be told."""
    shown = "".join(entry.files[0].text.split())
    items = [
        item
        for item in catalog.items
        if item.name in forecast
        and ledger.host_versions.get(item.name, item.version) == item.version
    ]
    files = [InstructionFile(it.file, "", it.users_own) for it in items if _is_in(shown, it)]
    return entry._replace(files=files), {item.name: forecast[item.name] for item in items}


def _is_in(shown: str, item: Item) -> bool:
    """Most of its opening will do: a host may cut a file, and put imports inside its lines."""
    pieces = ["".join(it.split()) for it in re.split(r"\n|@\S+", item.text[:_OPENING])]
    return 2 * sum(len(it) for it in pieces if it in shown) >= sum(map(len, pieces))


def _with_list(loaded: Loaded, entry: Entry, forecast: Mapping[str, str], site: Site) -> Loaded:
    files = dict(loaded.files) if entry.kind is EntryKind.LIST_CHANGED else {}
    for path in entry.removed[:_MOST_FILES]:
        files.pop(real_name(path, site), None)
    found = set(forecast.values())
    for file in entry.files[:_MOST_FILES]:
        name = real_name(file.path, site)
        earlier = loaded.files.get(name)
        files[name] = HostFile(entry.start, earlier.was_found if earlier else name in found)
    expected = dict.fromkeys([*loaded.absent, *forecast])
    absent = tuple(name for name in expected if forecast.get(name) not in files)
    attaches = loaded.attaches and not entry.removed
    return loaded._replace(files=files, absent=absent, attaches=attaches)


def with_skills(loaded: Loaded, entries: Iterable[Entry]) -> Loaded:
    skills = dict(loaded.skills)
    for entry in entries:
        if entry.kind is EntryKind.REWOUND:
            skills = {file: at for file, at in skills.items() if at <= entry.back_to}
        elif entry.kind is EntryKind.SKILL and not is_ours(file := pathnames.absolute(entry.text)):
            if not entry.is_restored:
                skills[file] = skills.pop(file, entry.end)
            elif len(skills) < MOST_SKILLS:  # it was used before we were listening
                skills.setdefault(file, entry.end)
    return loaded._replace(skills=dict([*skills.items()][-MOST_SKILLS:]))


def attached(entries: Iterable[Entry], items: Iterable[Item], site: Site) -> list[str]:
    """Return the items that the host has loaded whole, for a touch or a use, and still shows."""
    shown: list[Entry] = []
    for entry in entries:
        if entry.kind in (EntryKind.COMPACTED, EntryKind.REWOUND):
            shown = [earlier for earlier in shown if earlier.end <= entry.back_to]
        elif entry.kind in (EntryKind.LOADED, EntryKind.SKILL) and not entry.failed:
            shown.append(entry)
    names = {real_name(entry.text, site) for entry in shown}
    return [
        item.name
        for item in (items if names else ())
        if item.host_loads in (HostLoads.ON_TOUCH, HostLoads.ON_USE)
        if real_name(item.file, site) in names
    ]
