"""What a contract's source stands for: packs, a file, or the reason that it is nothing."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import NamedTuple

from context_refresh.disk import pathnames, spelling
from context_refresh.sources.knowledge.contracts import Contract
from context_refresh.sources.knowledge.documents import Resource
from context_refresh.sources.knowledge.packs import Pack
from context_refresh.sources.knowledge.shelf import Shelf


class Target(NamedTuple):
    written: str  # with its placeholders filled
    packs: Sequence[Pack] = ()
    resource: Resource | None = None
    section: str = ""
    error: str = ""


def resolve(shelf: Shelf, contract: Contract, source: str) -> Target:
    written, unset = shelf.space.fill(source)
    if unset:
        return Target(written=written, error=f"{unset} is not set")
    path, trusted = locate(shelf, contract, written)
    section = ""
    if not path and "#" in written:
        name, _, section = written.partition("#")
        path, trusted = locate(shelf, contract, name)
    # The repository chooses what fills a placeholder, so the result is never the user's own.
    trusted = trusted and written == source
    if not path:
        pack = shelf.named(written)
        return Target(
            written=written, packs=[pack] if pack else (), error="" if pack else "not found"
        )
    if path == contract.file:
        shelf.space.report(
            path, "its contract names the file itself, a cycle", "remove that source"
        )
        return Target(written=written, error="it is the contract's own file, a cycle")
    if not os.path.isdir(path):
        return Target(written=written, resource=_resource(shelf, path, trusted), section=section)
    packs = [pack for pack in shelf.at(path, trusted) if pack.tokens]
    return Target(written=written, packs=packs, error="" if packs else _why_empty(shelf, path))


def locate(shelf: Shelf, contract: Contract, name: str) -> tuple[str, bool]:
    """Return the first place that has the name, or "", and whether it is the user's own."""
    space = shelf.space
    bases = space.bases
    if space.registry_file and pathnames.within(contract.file, space.registry_folder):
        bases = [space.registry_folder, *bases]
    folders = [*bases, *reversed(space.project.homes), space.project.root]
    folders += [f"{base}/knowledge" for base in bases]
    own = space.project.user_folder
    if contract.trusted:
        folders.append(own)
        name = pathnames.home() + name[1:] if name.startswith("~/") else name
    paths = dict.fromkeys(pathnames.absolute(name, folder) for folder in folders)
    found = next((path for path in paths if os.path.lexists(path)), "")
    # The repository can supply a source of the user's agent, and that one is guarded as ever.
    checkouts = (space.project.root, space.project.checkout)
    is_own = pathnames.within(found, own) or all(
        spelling.within(found, c) is None for c in checkouts
    )
    return found, contract.trusted and bool(is_own)


def _resource(shelf: Shelf, path: str, trusted: bool) -> Resource:
    pack = shelf.owner(path)
    if pack:
        name = path[len(pack.folder) + 1 :]
        return pack.files.get(name) or pack.resource(name)
    shown = shelf.space.shown(path)
    return Resource(label=shelf.free_name(path), path=path, shown=shown, trusted=trusted)


def _why_empty(shelf: Shelf, folder: str) -> str:
    shown = shelf.space.shown(folder)
    causes = (problem.message for problem in shelf.space.problems if problem.file == shown)
    return next(causes, "it has no text files")
