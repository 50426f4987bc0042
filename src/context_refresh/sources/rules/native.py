"""The native tier: the instruction files that the host loads itself."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress

from context_refresh.disk import pathnames, spelling
from context_refresh.disk.pathnames import from_home
from context_refresh.disk.reader import is_rule_file
from context_refresh.model import Activation, HostLoads, Item, Problem, Traits
from context_refresh.parsers.globs import expand, matches
from context_refresh.sources.rules.files import Rules, limit_to_folder
from context_refresh.sources.rules.headers import Scope
from context_refresh.sources.rules.host_settings import values_of
from context_refresh.sources.rules.tiers import NATIVE
from context_refresh.text import markdown

IMPORT_DEPTH = 5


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
        self.names = [*self._names_in_use(), *traits.local_names]
        self._skipped = self._read_skipped()

    @property
    def markers(self) -> list[str]:
        """The names that give a subfolder instructions of its own."""
        return [*self.names, *self.traits.rule_folders] if self.traits.reads_subfolders else []

    def add_users(self) -> None:
        for path in self.traits.user_instructions:
            self._add_path(path, users_own=True)

    def add_projects(self, subfolders: Sequence[str]) -> None:
        for folder in reversed(self.above):
            for name in self.names:
                self._add_above(f"{folder}/{name}")
        for folder in reversed(self.folders):
            base = pathnames.within(folder, self.rules.project.root) or ""
            for name in (*self.names, *self.traits.rule_folders):
                self._add_path(f"{folder}/{name}", base)
        for base in subfolders:
            for name in self.markers:
                self._add_path(f"{self.rules.project.root}/{base}/{name}", base, nested=True)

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
        for file in self.rules.reader.walk(path, trusted=users_own):
            if (file == path or file.lower().endswith(".md")) and not self._host_skips(file):
                item = self.rules.add(NATIVE, file, "native", base, users_own)
                if item and not item.error:
                    item.host_loads = item.host_loads or HostLoads.AT_START
                    if nested:
                        item.host_loads = HostLoads.ON_TOUCH
                        limit_to_folder(item, base)
                    if file != path:
                        self.rule_folder_of[item.name] = path
                        if not nested and self._is_linked(item) and self._is_beyond_start(item):
                            item.host_loads = HostLoads.NEVER
                    self.found.append(item)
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
        inherited = Scope(
            activation=importer.activation,
            paths=importer.paths,
            globs=importer.globs,
            host_loads=importer.host_loads,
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
