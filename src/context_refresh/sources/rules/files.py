"""Turning rule files into items: what every tier's source shares."""

from __future__ import annotations

import os
from collections.abc import Sequence

from context_refresh.config.load import shown_path
from context_refresh.config.settings import Settings
from context_refresh.disk import pathnames, spelling
from context_refresh.disk.reader import MAX_FILES, Reader, UnreadableError
from context_refresh.model import Activation, HostLoads, Item, Problem, Project, Tier
from context_refresh.parsers.globs import covers
from context_refresh.sources.rules import headers, lookalikes
from context_refresh.sources.rules.headers import Dialect, Scope
from context_refresh.sources.rules.other_tools import globs_for
from context_refresh.sources.rules.scope import compile_globs, literal
from context_refresh.sources.rules.tiers import CORE, NATIVE
from context_refresh.text import markdown
from context_refresh.text.strings import one_line

MOST_PATTERNS = 6000  # in all files together, since each is tried on every tool call
MOST_EXCLUDED = 500
MOST_CHARACTERS = 8 * 1024 * 1024  # all are read whenever the engine wakes
MOST_LINES = 100_000  # outlines and comments cost by the line
_SPLIT_CHARACTERS, _SPLIT_LINES = 500_000, 12_000  # later files are not tracked by section


class Rules:
    """The rule files of one scan."""

    def __init__(self, project: Project, settings: Settings, reader: Reader) -> None:
        self.project = project
        self.settings = settings
        self.reader = reader
        self.items: list[Item] = []
        self.problems: list[Problem] = []
        self.headed: set[str] = set()  # the names of those with a header
        self.by_file: dict[str, Item | None] = {}  # None for an empty file
        self.left_out: list[str] = []  # files that `exclude` names
        self.keeps_comments = False  # in the host's own files, as that host does
        self._core_files = 0
        self._patterns = 0
        self._characters = 0
        self._lines = 0
        self._is_full = False
        self._excluded = self._compile(settings.exclude)
        self._excluded_by_user = self._compile(settings.user_exclude)

    def add(
        self,
        tier: Tier,
        file: str,
        dialect: Dialect = "own",
        base: str = "",
        users_own: bool = False,
        inherited: Scope | None = None,
        given: str | None = None,
    ) -> Item | None:
        """Read a file as an item; None if it is excluded, empty, or already here.

        `base` is the subfolder that its globs are written for. With text `given`, nothing is read.
        """
        path = os.path.basename(file) if tier is CORE else shown_path(file, self.project)
        known = self.by_file.get(file)
        if known and known.host_loads is HostLoads.TURNED_OFF and tier is not NATIVE:
            self.withdraw(file)  # `include` names it
        if self._is_excluded(path, users_own):
            self.left_out.append(file)
            return None
        if file in self.by_file:
            return None
        if tier is not CORE and self._has_no_room(path):
            return None
        self.by_file[file] = None
        self._core_files += tier is CORE
        try:
            text = self.reader.text(file, users_own or tier is CORE) if given is None else given
        except UnreadableError as error:
            self.problems.append(Problem(path, f"{error.cause}, so it is left out", error.fix))
            item = Item(
                tier, path, "", file, error=str(error), users_own=users_own, **inherited or {}
            )
        else:
            self._characters += len(text)
            self._lines += text.count("\n")
            text, scope = self._read_header(f"{tier.name}:{path}", text, dialect, base)
            if tier is NATIVE and "<!--" in text and not self.keeps_comments:
                text = _without_comment_blocks(text)
            text = text if text.strip() else scope.get("description", "")
            if not text:
                return None
            scope.update(inherited or {})
            item = Item(tier, path, text, file, users_own=users_own, **scope)
            item.in_sections = self._characters <= _SPLIT_CHARACTERS and self._lines <= _SPLIT_LINES
            self._look_over(item)
        self.items.append(item)
        self.by_file[file] = item
        return item

    def withdraw(self, file: str) -> None:
        """Take back a file's item, and what was said of it."""
        if item := self.by_file.pop(file, None):
            self.items.remove(item)
            self.problems[:] = [problem for problem in self.problems if problem.file != item.path]

    def is_in_project(self, file: str) -> bool:
        real, tops = self.reader.real_path(file), (self.project.root, self.project.checkout)
        return any(spelling.within(real, top) is not None for top in tops)

    def is_in_user_folder(self, file: str) -> bool:
        """A project that lies in the user's folder is a stranger all the same."""
        folder, root = self.project.user_folder, self.project.root
        if spelling.within(file, root) is not None and spelling.within(folder, root) is None:
            return False
        spellings = (folder, pathnames.resolve(folder))
        return any(spelling.within(file, it) is not None for it in spellings)

    def _read_header(self, name: str, text: str, dialect: Dialect, base: str) -> tuple[str, Scope]:
        try:
            header, body = headers.split_header(text, name)
            scope = headers.scope_of(header, dialect, base)
            listed = (*scope.get("globs", ()), *scope.get("topics", ()))
            patterns = sum(
                map(_weight, (*listed, *scope.get("before", ()), *scope.get("watch", ())))
            )
            if self._patterns + patterns > MOST_PATTERNS:
                raise ValueError("the rule files have too many or too intricate patterns in all")
        except ValueError as error:
            message = f"its header can't be used ({one_line(str(error))}), so it is always on"
            self.problems.append(Problem(name.partition(":")[2], message, "correct the header"))
            return text, {}
        self._patterns += patterns
        if header:
            self.headed.add(name)
            self._doubt_header(name, text)
        if dialect == "native":  # the host knows only `paths`, and loads the rest at the start
            scope["host_loads"] = HostLoads.ON_TOUCH if header.get("paths") else HostLoads.AT_START
        return body, scope

    def _doubt_header(self, name: str, text: str) -> None:
        if key := lookalikes.doubtful_key(headers.comment_header(text, name)):
            message = f'its comment "{key}: …" is read as a header, so the file is not always sent'
            fix = f"reword the comment, or write {key.lower()}: to keep it so"
            self.problems.append(Problem(name.partition(":")[2], message, fix))

    def _look_over(self, item: Item) -> None:
        if not item.description and (title := _title_of(item)):
            item.description = title
        text = f"\n{item.text}"
        if "\n<<<<<<< " in text and "\n>>>>>>> " in text and _has_open_conflict(item.text):
            item.conflict = True
            problem = Problem(item.path, "has unresolved merge markers", "finish the merge")
            self.problems.append(problem)

    def _has_no_room(self, path: str) -> bool:
        files = len(self.by_file) - self._core_files
        if files < MAX_FILES and self._characters < MOST_CHARACTERS and self._lines < MOST_LINES:
            return False
        if not self._is_full:
            self._is_full = True
            limit = f"{MAX_FILES:,} rule files or 8 MiB or {MOST_LINES:,} lines"
            message = f"past the limit of {limit}, so it and the rest"
            fix = "narrow include, or add folders to exclude"
            self.problems.append(Problem(path, f"{message} are left out", fix))
        return True

    def _compile(self, patterns: Sequence[str]) -> list[str]:
        if not patterns:
            return []
        globs: list[str] = []
        kept = 0
        for pattern in patterns:
            try:
                globs += compile_globs(globs_for(pattern))
            except ValueError as error:
                self.problems.append(Problem("context.exclude", str(error), "correct the glob"))
            if sum(map(_weight, globs)) > MOST_EXCLUDED:
                message = f'has too many globs, so "{pattern[:60]}" and the rest are not used'
                self.problems.append(Problem("context.exclude", message, "exclude whole folders"))
                break
            kept = len(globs)
        return [glob.lower() for glob in globs[:kept]]

    def _is_excluded(self, path: str, users_own: bool) -> bool:
        globs = self._excluded_by_user if users_own else self._excluded
        if not globs:
            return False
        forms = {path.lower(), path.lower().rpartition(".claude/context/")[2]}
        folder = self.project.root
        return covers(globs, (spelling.loosen(form, folder, False) for form in forms))


def limit_to_folder(item: Item, folder: str) -> None:
    """Make an always-on item of a subfolder apply only there."""
    if item.activation is Activation.ALWAYS:
        item.activation = Activation.CONDITIONAL
        item.paths, item.globs = [f"{folder}/**"], [f"{literal(folder)}**"]


def _weight(pattern: str) -> int:
    """Return about how many plain patterns this one costs to try."""
    return 2 * len(pattern) if "?" in pattern or "[" in pattern else 1 + len(pattern) // 40


def _without_comment_blocks(text: str) -> str:
    """In an instruction file, an HTML comment on lines of its own is a note for people."""
    lines = text.split("\n")
    kept, row = [], 0
    for kind, rows, _ in markdown.blocks(lines):
        if kind is markdown.Kind.COMMENT and lines[rows.start].startswith("<!--"):
            kept += lines[row : rows.start]
            after = lines[rows[-1]].partition("-->")[2]
            if after.strip():
                kept.append(after)
            row = rows.stop
    return "\n".join(kept + lines[row:])


def _title_of(item: Item) -> str:
    first = item.text[:400].lstrip().partition("\n")[0]
    is_title = first.startswith("#") and not headers.comment_header(first, "title.txt")
    title = one_line(first.lstrip("#"), 80) if is_title else ""
    return "" if title == os.path.basename(item.path) else title


def _has_open_conflict(text: str) -> bool:
    """Markers inside code are an example, not an accident."""
    return any(line.startswith("<<<<<<< ") for line in markdown.prose(text))
