"""The native tier: the instruction files that the host loads itself."""

from __future__ import annotations

import os
from collections.abc import Sequence
from contextlib import suppress

from context_refresh.disk import pathnames, spelling
from context_refresh.disk.pathnames import from_home
from context_refresh.disk.reader import is_rule_file
from context_refresh.model import Activation, HostLoads, Item, Problem, Traits
from context_refresh.parsers.globs import expand, matches
from context_refresh.sources.rules.files import Rules, limit_to_folder
from context_refresh.sources.rules.formats import dialect_of
from context_refresh.sources.rules.headers import Scope
from context_refresh.sources.rules.host_settings import values_of
from context_refresh.sources.rules.tiers import NATIVE
from context_refresh.text import markdown

IMPORT_DEPTH = 5
_MOST_NAMES = 20
_EVERY_FILE = {"**", "**/*"}


class Native:
    def __init__(self, rules: Rules, traits: Traits, absent: Sequence[str]) -> None:
        self.rules = rules
        self.traits = traits
        self.found: list[Item] = []  # each importer before its imports
        self.importer_of: dict[str, Item] = {}  # by an item's name
        self.rule_folder_of: dict[str, str] = {}
        self._absent = absent  # from the host's list
        project = rules.project
        upward = pathnames.upward(project.start)
        self.folders = [step for step in upward if pathnames.within(step, project.root) is not None]
        above = upward[len(self.folders) :] if traits.reads_above_project else []
        self.above = [step for step in above if step != pathnames.top_of(step)]
        if project.checkout != project.root:  # a worktree inside the main checkout has its own
            self.above = [s for s in self.above if pathnames.within(s, project.checkout) is None]
        self._set_names = _plain_names(self._setting(traits.names_key))
        self.names = [
            *dict.fromkeys([*self._names_in_use(), *traits.local_names, *self._set_names])
        ]
        self._skipped = self._read_skipped()

    @property
    def markers(self) -> list[str]:
        """The names that give a subfolder instructions of its own."""
        traits = self.traits
        usual = [*self.names, *traits.rule_folders] if traits.reads_subfolders else []
        return [*usual, *traits.subfolder_names]

    def add_users(self) -> None:
        traits, paths = self.traits, list(self.traits.user_instructions)
        if folder := traits.names_apply_in:  # a repository may not choose a file there
            own = _plain_names(self._setting(traits.names_key, is_users=True))
            paths += [f"{folder}/{name}" for name in own if name in self._set_names]
        for path in paths:
            self._add_path(path, users_own=True)
            if traits.reads_one_per_folder and self.rules.by_file.get(path):
                break

    def add_projects(self, subfolders: Sequence[str]) -> None:
        for folder in reversed(self.above):
            for name in self.names:
                self._add_above(f"{folder}/{name}")
        files: list[str] = []
        for folder in reversed(self.folders):
            base = pathnames.within(folder, self.rules.project.root) or ""
            own = self._files_in(folder)
            for path in (*own, *(f"{folder}/{name}" for name in self.traits.rule_folders)):
                self._add_path(path, base)
            files += own
        if self.traits.instruction_bytes:
            self._take_over_cut(files)
        for base in subfolders:
            for name in self.markers:
                self._add_path(f"{self.rules.project.root}/{base}/{name}", base, nested=True)

    def _files_in(self, folder: str) -> list[str]:
        files = [f"{folder}/{name}" for name in self.names]
        found = [file for file in files if self.rules.reader.exists(file)]
        return found[:1] if self.traits.reads_one_per_folder else found

    def _take_over_cut(self, files: Sequence[str]) -> None:
        """Send the files of which the host has room for only a part, or for nothing."""
        room = self._setting(self.traits.size_key)
        room = room if isinstance(room, int) else self.traits.instruction_bytes
        for file in files if room else ():  # with no room at all, they are turned off
            with suppress(OSError):
                room -= os.path.getsize(file) if self.rules.reader.admits(file) else 0
            if room < 0 and (item := self.rules.by_file.get(file)) and not item.error:
                item.host_loads = HostLoads.NEVER
                item.note = f"the host cuts it at {self.traits.size_key}, so the plugin sends it"

    def _setting(self, key: str, is_users: bool = False) -> object:
        """Return what the host's settings make of the key: the nearest file wins."""
        traits = self.traits
        folders = self.folders[::-1] if traits.reads_settings_above else [self.rules.project.start]
        if is_users:
            traits = traits._replace(settings_files=traits.settings_files[:1])
        return [None, *values_of(key, traits, folders, self.rules.reader)][-1]

    def _names_in_use(self) -> Sequence[str]:
        groups = self.traits.instruction_names
        exists = self.rules.reader.exists
        in_use: list[str] = []
        for names in groups:
            in_use += names  # a subfolder may use an earlier group than the project does
            if any(exists(f"{folder}/{name}") for folder in self.folders for name in names):
                break
        return in_use

    def _add_above(self, file: str) -> None:
        """A file above the project is not the repository's, but it can reach nothing else."""
        if self.rules.reader.exists(file):
            real = pathnames.resolve(file)
            users = map(pathnames.resolve, self.traits.user_instructions)
            if not any(spelling.is_same(real, path) for path in users):
                is_beside = pathnames.parent(real) == pathnames.parent(file)
                self.rules.reader.folders.append(real if is_beside else file)
                self._add_path(file)

    def _add_path(
        self, path: str, base: str = "", nested: bool = False, users_own: bool = False
    ) -> None:
        ending = ".instructions.md" if path.endswith("/instructions") else ".md"
        for file in self.rules.reader.walk(path, trusted=users_own):
            if (file == path or file.lower().endswith(ending)) and not self._host_skips(file):
                dialect = dialect_of(file)
                item = self.rules.add(
                    NATIVE, file, "unscoped" if dialect == "unscoped" else "native", base, users_own
                )
                if item and not item.error:
                    item.host_loads = item.host_loads or HostLoads.AT_START
                    if ending != ".md":
                        _follow_apply_to(item)
                    if nested:
                        item.host_loads = HostLoads.ON_TOUCH
                        limit_to_folder(item, base)
                    if file != path:
                        self.rule_folder_of[item.name] = path
                        if not nested and self._is_linked(item) and self._is_beyond_start(item):
                            item.host_loads = HostLoads.NEVER
                    self.found.append(item)
                    importers = self.traits.imports_only_in
                    if not importers or os.path.basename(file) in importers:
                        self._add_imports(item, IMPORT_DEPTH)

    def _is_linked(self, item: Item) -> bool:
        return not spelling.is_same(self.rules.reader.real_path(item.file), item.file)

    def _is_beyond_start(self, item: Item) -> bool:
        if not self.traits.stays_in_start or item.users_own:
            return False
        real, start = self.rules.reader.real_path(item.file), self.rules.project.start
        return spelling.within(real, start) is None and self.rules.is_in_project(real)

    def _host_skips(self, file: str) -> bool:
        if not self._skipped:
            return False
        return any(matches(glob, file.lstrip("/")) for glob in self._skipped)

    def _read_skipped(self) -> list[str]:
        """Return the globs that the host's own settings exclude."""
        rules, traits = self.rules, self.traits
        globs: list[str] = []
        for written in values_of(traits.exclusion_key, traits, [rules.project.start], rules.reader):
            for entry in written[:50] if isinstance(written, list) else ():
                with suppress(ValueError):
                    globs += [glob.lstrip("/") for glob in expand(str(entry))]
        return globs[:256]

    def _add_imports(self, importer: Item, depth: int) -> None:
        if not self.traits.follows_imports or "@" not in importer.text:
            return
        # With no word from the host that an import has arrived, only our own copy is sure to.
        is_unsure = importer.host_loads is HostLoads.ON_TOUCH and not self.traits.names_each_file
        inherited = Scope(
            activation=importer.activation,
            paths=importer.paths,
            globs=importer.globs,
            host_loads=HostLoads.NEVER if is_unsure else importer.host_loads,
        )
        for written in imports_in(importer.text):
            file = from_home(written, pathnames.parent(importer.file))
            # Most words that start with @ are handles and package names, not imports.
            if not is_rule_file(file) or not self.rules.reader.exists(file):
                continue
            if self._host_skips(file):
                continue
            if depth == 0:
                message = f"imports go more than {IMPORT_DEPTH} deep, so the rest are left out"
                self.rules.problems.append(Problem(importer.path, message, "import them directly"))
                return
            item = self.rules.add(NATIVE, file, "native", "", importer.users_own, inherited)
            if item:
                item.is_imported = True
                if item.host_loads is HostLoads.AT_START and self._is_beyond_start(item):
                    item.host_loads = HostLoads.NEVER
            if item := item or self._adopt(file, importer):
                self.found.append(item)
                self.importer_of[item.name] = importer
                self._add_imports(item, depth - 1)

    def _adopt(self, file: str, importer: Item) -> Item | None:
        """Note that the host loads a file that another tier has already."""
        item = self.rules.by_file.get(file)
        is_at_start = importer.host_loads is HostLoads.AT_START
        if item is None or item.host_loads or item.error or not is_at_start:
            return None
        if item.name in self._absent or self._is_beyond_start(item):
            return None
        adopt(item)
        return item


def _plain_names(written: object) -> list[str]:
    """Return the names in a setting that can't lead out of a folder."""
    listed = written[:_MOST_NAMES] if isinstance(written, list) else [written]
    names = (name.strip().removeprefix("./") for name in listed if isinstance(name, str))
    return [
        name
        for name in names
        if name.isprintable() and not {"\\", ":"} & set(name)
        if not {"", ".", ".."} & set(name.split("/"))
    ]


def _follow_apply_to(item: Item) -> None:
    """Copilot CLI loads an *.instructions.md at the start, unless it is for some files only."""
    if _EVERY_FILE.intersection(item.paths):
        adopt(item)
    elif item.paths:
        item.host_loads = HostLoads.ON_TOUCH


def adopt(item: Item) -> None:
    """The host loads this file whole at the start, whatever its header or its length."""
    item.host_loads, item.activation = HostLoads.AT_START, Activation.ALWAYS
    item.outlined, item.note = False, ""


def imports_in(text: str) -> list[str]:
    """Return the `@path` words outside code."""
    found = []
    for line in markdown.prose(text):
        if "@" in line:
            outside_code = markdown.without_code_spans(line).replace("\\ ", "\0")
            words = [word for word in outside_code.split() if word.startswith("@")]
            found += [word[1:].partition("#")[0].rstrip(".,;:)") for word in words]
    return [word.replace("\0", " ") for word in dict.fromkeys(found) if word][:500]
