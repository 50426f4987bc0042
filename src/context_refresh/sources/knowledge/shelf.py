"""All of a project's packs, in the order in which they load."""

from __future__ import annotations

import os
from collections.abc import Callable
from functools import cached_property
from typing import Any

from context_refresh.disk import pathnames
from context_refresh.disk.reader import UNSETTLED, Reader
from context_refresh.parsers.wildcards import wildcard
from context_refresh.sources.knowledge.locate import named_folders
from context_refresh.sources.knowledge.packs import Pack
from context_refresh.sources.knowledge.ranking import Ranking
from context_refresh.sources.knowledge.workspace import Workspace
from context_refresh.text.strings import one_line

_ROOT_PACK = "knowledge"  # the name for files that lie loose in a knowledge folder
_DEEPEST_INDEX = 8


class Shelf:
    def __init__(self, space: Workspace) -> None:
        self.space = space
        self._roots = [f"{base}/knowledge" for base in space.bases]
        self._by_folder: dict[str, Pack] = {}
        self._names: set[str] = set()
        self._indexes: set[str] = set()
        self._keys: list[str] = []
        self._named = named_folders(space.project, space.settings, space.reader)
        self._entries = {
            pathnames.absolute(entry["path"], space.registry_folder): entry
            for entry in space.registry.get("packs", ())
        }
        for folder, entry in self._entries.items():
            if os.path.lexists(folder):
                self._add(folder, [])
                continue
            space.watch({folder: ""})
            if not entry["generated"]:
                cause = f"lists the pack {entry['path']}, which is not there"
                space.report(space.registry_file, cause, "correct its path, or remove it")
        for root in filter(space.reader.exists, self._roots):
            for folder in self._packs_in(root):
                self._add(folder, [])
        for folder, trusted in self._named.items():
            self._add_named(folder, trusted)
        self.packs = sorted(self._by_folder.values(), key=self._rank)

    @cached_property
    def ranking(self) -> Ranking:
        return Ranking(self.space, self.packs)

    def watch(self) -> None:
        """Watch what is likeliest to change a choice first: manifests, then folders, then text."""
        self.space.watch(self._stamps({pack.manifest for pack in self.packs}))
        self.space.watch(self._stamps({pack.folder for pack in self.packs}))
        for key in self._keys:
            self.space.watch(self.space.index.stamps_behind(key))

    def named(self, name: str) -> Pack | None:
        """Return the pack with this path, id or title."""
        wanted = name.strip("/").casefold()
        paths = (wanted, wanted.removeprefix("knowledge/"))
        for pack in self.packs:
            if pack.name.casefold() in paths or pack.shown.casefold() == wanted:
                return pack
        for pack in self.packs:
            aliases = (pack.id, pack.title, os.path.basename(pack.name))
            if wanted and wanted in map(str.casefold, aliases):
                return pack
        return None

    def owner(self, path: str) -> Pack | None:
        """Return the innermost pack that a path lies in."""
        packs = (self._by_folder.get(folder) for folder in pathnames.upward(path))
        return next((pack for pack in packs if pack), None)

    def at(self, folder: str, trusted: bool) -> list[Pack]:
        """Return the packs in a folder that a contract names; any folder of text makes one."""
        if folder in self._by_folder and folder not in self._roots:
            return [self._by_folder[folder]]
        inside = [pack for pack in self.packs if pathnames.within(pack.folder, folder) is not None]
        if inside:
            return inside
        fields = self._digest(folder, trusted)
        if "members" in fields:
            return []
        owner = self.owner(folder)
        name = owner.name + folder[len(owner.folder) :] if owner else self.free_name(folder)
        return [self._pack(folder, one_line(name, 300), fields, trusted)]

    def free_name(self, path: str) -> str:
        """Return a name for what is in no pack, that can't be taken for part of one."""
        shown = self.space.shown(path)
        is_taken = any(pathnames.within(shown, name) is not None for name in self._names)
        return f"./{shown}" if is_taken else shown

    def _stamps(self, paths: set[str]) -> dict[str, str]:
        behind = (self.space.index.stamps_behind(key) for key in self._keys)
        return {path: stamps[path] for stamps in behind for path in paths.intersection(stamps)}

    def _packs_in(self, root: str) -> list[str]:
        def build(reader: Reader) -> dict[str, object]:
            from context_refresh.sources.knowledge.listing import Lister

            lister = Lister(reader)
            return {"folders": lister.packs_in(root), "faults": lister.faults}

        return list(self._recall(f"packs:{root}", build)["folders"])

    def _digest(self, folder: str, trusted: bool) -> dict[str, Any]:
        listed = self._entries.get(folder, {}).get("files", [])
        deep, is_limited = folder not in self._roots, folder in self._named

        def build(reader: Reader) -> object:
            from context_refresh.sources.knowledge.digest import digest

            return digest(reader, folder, listed, deep, trusted, is_limited)

        return self._recall(f"pack:{folder}", build, [listed, deep, trusted, is_limited])

    def _recall(
        self, key: str, build: Callable[[Reader], object], given: object = None
    ) -> dict[str, Any]:
        fields = dict(self.space.index.recall(key, build, given))
        self._keys.append(key)
        for fault in fields.pop("faults"):
            self.space.report(*fault)
        return fields

    def _add_named(self, folder: str, trusted: bool) -> None:
        if not (trusted or self.space.is_inside(folder)):
            cause = "context.knowledge names it, but it leads outside the project"
            self.space.report(folder, cause, "copy it in, or name it in ~/.claude/config.json")
        elif not os.path.isdir(folder):
            cause = "context.knowledge names it, but there is no such folder"
            self.space.report(folder, cause, "correct the path, which starts at the project's root")
        else:
            self._add(folder, [], trusted)

    def _add(self, folder: str, listed_by: list[str], trusted: bool = False) -> None:
        if folder in listed_by:
            cycle = " → ".join(map(self.space.shown, [*listed_by, folder]))
            cause = f"its list of packs leads back to itself, a cycle: {cycle}"
            self.space.report(f"{listed_by[-1]}/manifest.yaml", cause, "remove that entry")
        if folder in self._by_folder or folder in self._indexes:
            return
        if self.space.index.must_wait(f"pack:{folder}"):
            self.space.reader.watched[folder] = UNSETTLED  # so the next event scans again
            return
        fields = self._digest(folder, trusted)
        if "members" in fields:
            self._indexes.add(folder)
            for member in fields["members"] if len(listed_by) < _DEEPEST_INDEX else ():
                if os.path.lexists(member):
                    self._add(member, [*listed_by, folder], trusted)
            return
        name = self._name_of(folder)
        self._names.add(name)
        self._by_folder[folder] = self._pack(folder, name, fields, trusted)
        self._apply_registry(self._by_folder[folder], fields)

    def _name_of(self, folder: str) -> str:
        for above in (*self._roots, *self.space.bases):
            relative = pathnames.within(folder, above)
            if relative is not None and (relative or _ROOT_PACK) not in self._names:
                return one_line(relative, 300) or _ROOT_PACK
        name = one_line(os.path.basename(folder), 300)
        is_outside = not pathnames.within(folder, self.space.project.root)
        return name if is_outside and name not in self._names else self.free_name(folder)

    def _pack(self, folder: str, name: str, fields: dict[str, Any], trusted: bool) -> Pack:
        known = {k: v for k, v in fields.items() if v is not None and k in Pack.__annotations__}
        shown = self.space.shown(folder)
        return Pack(**known, name=name, folder=folder, shown=shown, trusted=trusted)

    def _apply_registry(self, pack: Pack, fields: dict[str, Any]) -> None:
        """Where the registry and a manifest disagree, the registry wins."""
        entry = self._entries.get(pack.folder, {})
        pack.id = entry.get("id") or pack.id
        if entry.get("summary") and not (pack.manifest and pack.description):
            pack.description = entry["summary"]
        if entry.get("priority") is not None:
            pack.priority = entry["priority"]
        if entry.get("condition"):
            pack.on_request = not self._holds(entry["condition"], pack)
        elif not entry.get("always"):
            pack.on_request = self._place_in("knowledge.lazy_load", pack) is not None
        always = fields["auto_load"] if entry.get("always") is None else entry["always"]
        pack.always = bool(always) and not pack.on_request

    def _holds(self, condition: str, pack: Pack) -> bool:
        from context_refresh.sources.knowledge.conditions import evaluate

        outcome = evaluate(condition, self.space.value_of)
        if outcome is None:
            cause = f"the condition of {pack.name} is not understood, so it loads only when named"
            self.space.report(self.space.registry_file, cause, "write it as key == 'value'")
        return bool(outcome)

    def _rank(self, pack: Pack) -> tuple[float, int, str]:
        place = self._place_in("knowledge.loading_order", pack)
        return float("inf") if place is None else place, pack.priority, pack.name

    def _place_in(self, key: str, pack: Pack) -> int | None:
        """Return the place of the first pattern for this pack, in a list in config.yaml."""
        patterns = self.space.setting(key) if self.space.registry_file else ""
        if not patterns:
            return None
        active = self.space.setting("pattern.active")
        for place, written in enumerate(patterns.split("\n")):
            pattern = written.replace("{active}", active).removesuffix("*").rstrip("/") + "/*"
            is_active = wildcard(pattern.replace("{inactive}", active), f"{pack.name}/")
            is_any = wildcard(pattern.replace("{inactive}", "*"), f"{pack.name}/")
            if is_any and not ("{inactive}" in pattern and is_active):
                return place
        return None
