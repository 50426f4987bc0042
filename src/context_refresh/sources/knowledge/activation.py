"""Carrying out a contract: session state, required, conditional, and then the report."""

from __future__ import annotations

from context_refresh.disk import spelling
from context_refresh.model import REPORT, Activation, Item
from context_refresh.parsers.globs import GlobError, matches
from context_refresh.sources.knowledge.conditions import evaluate
from context_refresh.sources.knowledge.contracts import Contract, Source
from context_refresh.sources.knowledge.documents import OUTLINE, SKILL
from context_refresh.sources.knowledge.levels import Load, Standing, fitted
from context_refresh.sources.knowledge.matching import Match
from context_refresh.sources.knowledge.packs import Pack
from context_refresh.sources.knowledge.shelf import Shelf
from context_refresh.sources.knowledge.targets import Target, locate, resolve
from context_refresh.sources.knowledge.task import Task
from context_refresh.sources.knowledge.tier import TIER
from context_refresh.sources.rules.scope import compile_globs
from context_refresh.text.strings import one_line
from context_refresh.text.words import mentions, searchable, words

_REQUIRED, _LOADED, _PENDING = "Required", "Conditional (loaded)", "Conditional (pending)"
_NEGATIONS = ("no", "not", "doesnt", "dont", "unless", "without", "never")
_AROUND_A_PATH = "`'\"()[]<>,;:!?@"


class Briefing:
    def __init__(self, shelf: Shelf, contract: Contract, task: Task, load: Load) -> None:
        self.shelf = shelf
        self.space = shelf.space
        self.contract = contract
        self.task = task
        self.load = load

    def run(self) -> list[Item]:
        state = self.space.session_state()
        if state:
            self.load.resource(state)
        lines: dict[str, list[str]] = {_REQUIRED: [], _LOADED: [], _PENDING: []}
        if self.contract.error:
            file = self.space.shown(self.contract.file)
            lines[_REQUIRED].append(_line(False, file, self.contract.error))
        for source in self.contract.sources:
            target = resolve(self.shelf, self.contract, source.source)
            if source.is_required:
                lines[_REQUIRED] += self.deliver(source, target)
                continue
            found = self._deliver_if_met(source, target)
            is_loaded = any(line.startswith("- [x]") for line in found)
            lines[_LOADED if is_loaded else _PENDING] += found or [self._pending(source, target)]
        text = "## Context Loaded\n" + "".join(
            f"### {heading}\n" + "\n".join(found or ["(none)"]) + "\n"
            for heading, found in lines.items()
        )
        if lines[_PENDING]:
            text += f"A pending source can be loaded with the skill {SKILL}, given its path.\n"
        return [
            *self.load.items,
            Item(REPORT, "Context Loaded", text, activation=Activation.MANUAL),
        ]

    def deliver(self, source: Source, target: Target) -> list[str]:
        """Load a source, and return its lines of the report."""
        if target.resource:
            error = self.load.resource(target.resource, target.section, whole=source.level == 3)
            return (
                [_line(False, target.written, error)] if error else self._file_lines(target, True)
            )
        lines = [_line(False, target.written, target.error)] if target.error else []
        for pack in target.packs:
            match = Match(self.shelf, pack, self.task)
            before = len(self.load.items)
            if source.level == 1:
                level = self.load.level_1(pack)
            else:
                level = self.load.level_3(pack) if source.level == 3 else self.load.by_need(match)
            lines += self._pack_lines(target, pack, self.load.items[before:] if level == 2 else [])
        return lines

    def is_open(self, source: Source, target: Target) -> bool | None:
        """Tell whether the state and the files allow a source; None if only the model can tell."""
        outcomes = []
        if source.exists:
            outcomes.append(self._exists(source.exists))
        if source.condition:
            outcome = evaluate(source.condition, self.space.value_of)
            outcome = self._read_prose(source.condition, target) if outcome is None else outcome
            outcomes += [] if outcome is None else [outcome]
        return all(outcomes) if outcomes else None

    def _deliver_if_met(self, source: Source, target: Target) -> list[str]:
        is_met = self.is_open(source, target)
        if is_met is not False and (source.paths or source.topics):
            text = searchable(self.task.text)
            is_met = any(mentions(text, t) for t in source.topics) or self._names_path(source)
        if is_met:
            return self.deliver(source, target)
        lines = self._file_lines(target, is_loaded=False)
        for pack in target.packs:
            match = Match(self.shelf, pack, self.task)
            # Prose can't be judged, but the pack's own index can.
            parts = match.sections() if is_met is None else []
            self.load.level_2(match, parts)
            standing = Standing(self.space, pack, self.load.in_view)
            if parts or standing.sections or standing.level != 2:  # not just another's file
                lines += self._pack_lines(target, pack, [])
        return lines

    def _read_prose(self, condition: str, target: Target) -> bool | None:
        """Understand "When … exists", of the path that it names or else of the source."""
        said = words(condition)
        if said[-1:] not in (["exist"], ["exists"]) or any(word in _NEGATIONS for word in said):
            return None
        paths = _paths_in(condition)
        own = [path for path in paths if target.written.endswith(path)]
        return not target.error if paths == own else all(map(self._exists, paths))

    def _exists(self, name: str) -> bool:
        filled, unset = self.space.fill(name)
        path, trusted = ("", False) if unset else locate(self.shelf, self.contract, filled)
        if path and not (trusted and filled == name) and not self.space.is_inside(path):
            cause = f"its contract asks whether {name} exists, which leads outside the project"
            self.space.report(self.contract.file, cause, "name a path in the project")
            return False
        return bool(path)

    def _names_path(self, source: Source) -> bool:
        root, is_caseless = self.space.project.root, self.space.project.ignores_case
        written = (name.replace("\\", "/") for name in _paths_in(self.task.text))
        names = ((spelling.within(name, root) or name).removeprefix("./") for name in written)
        paths = {spelling.loosen(name.partition(":")[0], root, is_caseless) for name in names}
        globs = self.globs_of(source)
        fitting = ([glob for glob in globs if matches(glob.lstrip("!"), path)] for path in paths)
        return any(found and not found[-1].startswith("!") for found in fitting)

    def globs_of(self, source: Source) -> list[str]:
        try:
            return compile_globs(source.paths) if source.paths else []
        except GlobError as error:
            cause = f"the paths of {source.source} can't be used ({error})"
            self.space.report(self.contract.file, cause, "correct the pattern")
            return []

    def _file_lines(self, target: Target, is_loaded: bool) -> list[str]:
        """Return the line for a file that the agent has, however it came by it."""
        if not target.resource:
            return []
        name, in_view = f"{TIER.name}:{target.resource.label}", self.load.in_view
        if name + OUTLINE in in_view and name not in in_view and not target.section:
            return [_line(True, target.written, "outline")]
        if target.section and not is_loaded and any(n.startswith(f"{name}#") for n in in_view):
            document = self.space.document(target.resource)
            parts = document.find(target.section)[1] if document else []
            is_loaded = bool(parts) and not any(part.lacking(in_view) for part in parts)
        return [_line(True, target.written, "")] if is_loaded or name in in_view else []

    def _pack_lines(self, target: Target, pack: Pack, matched: list[Item]) -> list[str]:
        standing = Standing(self.space, pack, self.load.in_view)
        if not standing.level:
            return []
        keys = [key for keys in standing.sections.values() for key in keys] + standing.files
        if matched and standing.level == 3:  # the task matched all that there is
            standing.level, keys = 2, [item.path.rpartition("#")[2] for item in matched]
        detail = f"Level {standing.level}"
        if standing.level == 2:
            detail += f": {fitted(list(dict.fromkeys(keys)), 60)}"
        elif standing.outlined:
            detail += f"; outlined: {fitted(standing.outlined, 60)}"
        shown = target.written if len(target.packs) == 1 else f"knowledge/{pack.name}/"
        missing = {name: f.error for name, f in pack.files.items() if f.error and f.required}
        folder = shown.rstrip("/")
        unticked = [_line(False, f"{folder}/{name}", error) for name, error in missing.items()]
        return [_line(True, shown, detail), *unticked[:10]]

    def _pending(self, source: Source, target: Target) -> str:
        said = source.condition
        if said.partition(" ")[0].lower() in ("when", "if"):
            said = said.partition(" ")[2]
        either = [f"work on {', '.join(source.paths)}"] if source.paths else []
        either += [f"a task about {', '.join(source.topics)}"] if source.topics else []
        terms = (said, source.exists and f"{source.exists} exists", " or ".join(either))
        condition = "; ".join(filter(None, terms)) or "on request"
        line = _line(False, target.written, f"Load condition: {condition}")
        return f"{line} - {target.error}" if target.error else line


def _paths_in(text: str) -> list[str]:
    names = (word.lstrip(_AROUND_A_PATH).rstrip(_AROUND_A_PATH + ".") for word in text.split())
    return [name for name in names if "/" in name or "." in name]


def _line(is_ticked: bool, source: str, detail: str) -> str:
    note = f" ({one_line(detail, 400)})" if detail else ""
    return f"- [{'x' if is_ticked else ' '}] {one_line(source, 300)}{note}"
