"""The folders that knowledge lives in, and the settings and session state beside it."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from context_refresh.config.settings import Settings
from context_refresh.disk import pathnames, spelling
from context_refresh.disk.reader import Reader, UnreadableError
from context_refresh.model import Problem, Project
from context_refresh.sources.knowledge import values
from context_refresh.sources.knowledge.documents import Document, Resource
from context_refresh.sources.knowledge.index import Index
from context_refresh.sources.knowledge.locate import find_registry
from context_refresh.sources.knowledge.registry import digest_registry
from context_refresh.text.strings import one_line

_SESSION = "workspace/state/session.yaml"
_CONFIG = "config.yaml"
_STATE_FILES = (_CONFIG, _SESSION, "workspace/state/active-change.yaml")
_PLACEHOLDERS = {"active": "pattern.active", "change-id": "change.id"}
_MOST_WATCHED = 200  # each costs a stat on every event


class Workspace:
    def __init__(self, project: Project, settings: Settings, reader: Reader, cache: str) -> None:
        self.project = project
        self.reader = reader
        self.settings = settings
        self.cache = cache
        self.index = Index(cache, reader)
        self.problems: list[Problem] = []
        self._faults: set[tuple[str, str]] = set()
        self._watches_left = _MOST_WATCHED
        self._documents: dict[str, Document] = {}
        self._state: dict[str, dict[str, str]] = {}
        self.registry_file = find_registry(project, settings, reader)
        self.registry_folder = pathnames.parent(self.registry_file)
        homes = [f"{home}/.claude" for home in reversed(project.homes)]
        self.bases = [base for base in dict.fromkeys([*homes, self.registry_folder]) if base]
        self.registry: dict[str, Any] = {}
        if self.registry_file:
            self.registry = self.digest_of(self.registry_file, "registry", digest_registry)

    def digest_of(
        self, path: str, kind: str, digest: Callable[[dict[str, Any]], dict[str, Any]]
    ) -> dict[str, Any]:
        """Return what `digest` makes of a YAML file, or {} and a problem."""

        def build(reader: Reader) -> dict[str, object]:
            try:
                return {"fields": digest(values.read_mapping(reader, path))}
            except UnreadableError as error:
                return {"fault": [path, error.cause, error.fix]}

        found = self.index.recall(f"{kind}:{path}", build)
        self.watch(self.index.stamps_behind(f"{kind}:{path}"))
        if "fault" in found:
            self.report(*found["fault"])
        return dict(found.get("fields", {}))

    def watch(self, stamps: dict[str, str]) -> None:
        for path, stamp in stamps.items():
            if self._watches_left and path not in self.reader.watched:
                self.reader.watched[path] = stamp
                self._watches_left -= 1

    def report(self, path: str, cause: str, fix: str) -> None:
        if (path, cause) not in self._faults:
            self._faults.add((path, cause))
            self.problems.append(Problem(self.shown(path), one_line(cause, 300), fix))

    def shown(self, path: str) -> str:
        return one_line(pathnames.within(path, self.project.root) or path, 300)

    def is_inside(self, path: str) -> bool:
        real = pathnames.resolve(path)
        return any(spelling.within(real, folder) is not None for folder in self.reader.folders)

    def document(self, resource: Resource) -> Document | None:
        """Return a file's sections, or None and set its `error`."""
        if resource.label not in self._documents:
            try:
                text = self.reader.text(resource.path, resource.trusted)
            except UnreadableError as error:
                resource.error = error.cause
                if error.cause != "not found":
                    self.report(resource.path, error.cause, error.fix)
                return None
            self._documents[resource.label] = Document(resource, text)
        return self._documents[resource.label]

    def setting(self, key: str) -> str:
        return self._state_in(_CONFIG).get(key, "")

    def value_of(self, key: str) -> str:
        """Return a dotted key's value in the configuration or the session state, or ""."""
        key = key.lower().replace("-", "_")
        for name in _STATE_FILES:
            state = self._state_in(name)
            value = state.get(key) or state.get(key.removeprefix("session."))
            if value:
                return value
        return ""

    def fill(self, source: str) -> tuple[str, str]:
        """Return the source with its placeholders filled, and the first key that has no value."""
        filled, *pieces = source.split("{")
        for piece in pieces:
            name, closed, rest = piece.partition("}")
            key = _PLACEHOLDERS.get(name, name)
            value = self.value_of(key) if closed else "{" + name
            if not value:
                return source, key
            filled += value + rest
        return filled, ""

    def session_state(self) -> Resource | None:
        """Return the session state, unless it is as blank as in a fresh checkout."""
        if all(value in ("", "false") for value in self._state_in(_SESSION).values()):
            return None
        path = self._find(_SESSION)
        return Resource(label=self.shown(path), path=path, shown=self.shown(path))

    def _state_in(self, name: str) -> dict[str, str]:
        if name not in self._state:
            path = self._find(name)
            self._state[name] = self.digest_of(path, "state", values.flatten) if path else {}
        return self._state[name]

    def _find(self, name: str) -> str:
        bases = [self.registry_folder] if self.registry_file else self.bases
        paths = (f"{base}/{name}" for base in bases)
        return next((path for path in paths if self.reader.exists(path)), "")
