"""Finding packs, and the files in them."""

from __future__ import annotations

import os

from context_refresh.disk import fileio, pathnames
from context_refresh.disk.reader import MAX_FILES, Reader, UnreadableError, is_rule_file

_MANIFESTS = ("manifest.yaml", "manifest.yml")
_NEVER_ENTERED = ("node_modules", "__pycache__", "venv")
_DEEPEST = 16


class Lister:
    """Lists folders, each once. `faults` has a path, a cause and a fix for what it refused."""

    def __init__(self, reader: Reader, trusted: bool = False) -> None:
        self.reader = reader
        self.trusted = trusted
        self.faults: list[list[str]] = []
        self.is_cut_short = False
        self._seen: set[str] = set()

    def packs_in(self, root: str) -> list[str]:
        """Return the folders that have a manifest, and the outermost others that have text."""
        found = []
        waiting = [(root, False)]
        while waiting:
            folder, in_pack = waiting.pop()
            files, folders = self._list(folder)
            texts = [path for path in files if _is_text(path)]
            if folders or folder == root:  # there, a README is about the packs
                texts = [p for p in texts if not os.path.basename(p).lower().startswith("readme")]
            if manifest_in(folder) or (texts and not in_pack):
                found.append(folder)
                in_pack = folder != root and not self._is_index(folder, texts)
            if folder.count("/") - root.count("/") < _DEEPEST:
                waiting += [(below, in_pack) for below in reversed(folders)]
        return found

    def files_in(self, pack: str, deep: bool = True) -> list[str]:
        """Return a pack's text files, less those of any pack inside it."""
        found: list[str] = []
        waiting = [pack]
        while waiting:
            folder = waiting.pop()
            files, folders = self._list(folder)
            found += filter(_is_text, files)
            if len(found) > MAX_FILES:
                cause = f"has over {MAX_FILES:,} files, and only the first are read"
                self.faults.append([pack, cause, "split it into packs"])
                self.is_cut_short = True
                break
            if deep and folder.count("/") - pack.count("/") < _DEEPEST:
                waiting += [below for below in reversed(folders) if not manifest_in(below)]
        return found[:MAX_FILES]

    def _is_index(self, folder: str, texts: list[str]) -> bool:
        try:
            return not texts and "available:" in self.reader.text(manifest_in(folder), self.trusted)
        except UnreadableError:
            return False

    def _list(self, folder: str) -> tuple[list[str], list[str]]:
        real = pathnames.resolve(folder)
        above = pathnames.upward(pathnames.parent(folder)) if real != folder else []
        if any(pathnames.within(pathnames.resolve(step), real) is not None for step in above):
            self.faults.append([folder, "a link to a folder above it, a cycle", "remove the link"])
            return [], []
        if real in self._seen or len(self._seen) > MAX_FILES:
            return [], []
        self._seen.add(real)
        if len(self._seen) > MAX_FILES:
            cause = f"comes after {MAX_FILES:,} other folders, so it and the rest are not read"
            self.faults.append([folder, cause, "keep only knowledge here"])
            self.is_cut_short = True
            return [], []
        files = self.reader.walk(folder, self.trusted, depth=1)
        if files == [folder]:
            self._refuse(folder)
            return [], []
        names = (name for name in fileio.names_in(folder) if name not in _NEVER_ENTERED)
        paths = (f"{folder}/{name}" for name in names if not name.startswith((".", "_")))
        return files, [path for path in paths if os.path.isdir(path)]

    def _refuse(self, folder: str) -> None:
        try:
            self.reader.text(folder, self.trusted)
        except UnreadableError as error:
            self.faults.append([folder, error.cause, error.fix])


def manifest_in(folder: str) -> str:
    name = next((name for name in fileio.names_in(folder) if name.lower() in _MANIFESTS), "")
    return name and f"{folder}/{name}"


def _is_text(path: str) -> bool:
    name = os.path.basename(path).lower()
    return is_rule_file(path) and name not in _MANIFESTS and not name.startswith((".", "_"))
