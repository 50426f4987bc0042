"""A project's knowledge, and the questions that the engine and the commands ask of it."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from context_refresh.config.settings import Settings
from context_refresh.disk.reader import Reader
from context_refresh.model import REPORT, Activation, Item, Problem, Project
from context_refresh.sources.knowledge.contracts import Contract, read_contracts
from context_refresh.sources.knowledge.documents import Part, Resource
from context_refresh.sources.knowledge.levels import Load, left_out_item, manifest_item
from context_refresh.sources.knowledge.matching import Match
from context_refresh.sources.knowledge.packs import Pack
from context_refresh.sources.knowledge.pointers import fingerprint, is_in_view, pointer_items
from context_refresh.sources.knowledge.shelf import Shelf
from context_refresh.sources.knowledge.targets import Target, resolve
from context_refresh.sources.knowledge.task import Task
from context_refresh.sources.knowledge.tier import TIER
from context_refresh.sources.knowledge.workspace import Workspace
from context_refresh.text.strings import one_line

_PACKS_PER_TASK = 3
_MOST_PACKS_TRIED = 8


class Found(NamedTuple):
    items: list[Item]
    pointed: list[str]  # the fingerprints of the sections that they point to


class Library:
    """Bad input never raises: it is listed in `problems`, and the rest loads."""

    def __init__(
        self, project: Project, settings: Settings, reader: Reader, cache_folder: str
    ) -> None:
        self.space = Workspace(project, settings, reader, cache_folder)
        self.shelf = Shelf(self.space)
        self.problems = self.space.problems
        self.space.index.save()

    @cached_property
    def contracts(self) -> dict[str, Contract]:
        return read_contracts(self.space)

    def survey(self, loaded: Collection[str]) -> list[Item]:
        """Return what always loads, what is loaded, and what a path or a topic may bring.

        A name can recur, once for each agent whose contract makes it conditional. Of those that
        are for an agent, the last counts.
        """
        items = self._always()
        for item in items:
            item.activation = Activation.ALWAYS
        always = {item.name for item in items}
        items += self.present(name for name in loaded if name not in always)
        for contract in self.contracts.values():
            items += [item for item in self._conditional(contract) if item.name not in always]
        self.shelf.watch()
        self.space.index.save()
        return items

    def present(self, names: Iterable[str]) -> list[Item]:
        """Return the present text of each item that still exists."""
        labels = [name[len(TIER.name) + 1 :] for name in names if name.startswith(f"{TIER.name}:")]
        return list(filter(None, map(self._present, labels)))

    def missing_files(self) -> list[Problem]:
        """Return the files that a pack requires and lacks. Hooks show these in a report alone."""
        fix = "add the file, or remove its entry"
        return [
            Problem(file.shown, f"the pack {pack.name} requires it, but it is not there", fix)
            for pack in self.shelf.packs
            for file in pack.files.values()
            if file.required and file.error == "not found"
        ]

    def for_task(
        self, text: str, in_view: Mapping[str, str], pointed: Collection[str] = ()
    ) -> Found:
        """Return the text that a task selects, and pointers to the best sections beyond that."""
        always = {item.name: item.version for item in self._always()}  # sent whatever the task
        task, load = Task(text), Load(self.space, {**in_view, **always})
        self._load_for(task, load)
        best = self._best_for(task) if task.is_clear else []
        new = [p for p in best if not is_in_view(p, load.in_view) and fingerprint(p) not in pointed]
        return Found([*load.items, *pointer_items(new)], list(map(fingerprint, new)))

    def for_request(self, args: str, in_view: Mapping[str, str]) -> list[Item]:
        from context_refresh.sources.knowledge.requests import RefusedError, Request

        load = Load(self.space, in_view)
        request = Request(self.shelf, load, self.targets)
        try:
            if args.strip().lower() in ("", "list"):
                return [_answer(request.listing())]
            if not request.answer(args) and not self._load_for(Task(args), load):
                unknown = f'No pack, file or topic is named "{one_line(args, 80)}".'
                best = self._best_for(Task(args), least=1)
                return pointer_items(best) or [_answer(f"{unknown}\n{request.listing()}")]
        except RefusedError as refusal:
            return [*load.items, _answer(str(refusal))]
        finally:
            self.space.index.save()
        return load.items or [_answer(f'"{one_line(args, 80)}" is already loaded, above.')]

    def for_agent(self, agent_type: str, task: str, in_view: Mapping[str, str]) -> list[Item]:
        contract = self.contracts.get(agent_type.casefold())
        items = []
        if contract:
            from context_refresh.sources.knowledge.activation import Briefing

            items = Briefing(self.shelf, contract, Task(task), Load(self.space, in_view)).run()
        self.space.index.save()
        return items

    def targets(self) -> Iterator[Target]:
        """Yield what each source of each contract stands for."""
        for contract in self.contracts.values():
            for source in contract.sources:
                yield resolve(self.shelf, contract, source.source)

    def _load_for(self, task: Task, load: Load) -> bool:
        """Load what the task's own words select; tell whether they select anything."""
        every = (Match(self.shelf, pack, task) for pack in self.shelf.packs if pack.tokens)
        matches = [match for match in every if match.met or match.is_named]
        matches.sort(key=lambda match: (not match.is_named, -len(match.met)))
        del matches[_MOST_PACKS_TRIED:]
        rivals = [match for match in matches if not match.pack.on_request]
        found = [(match, match.sections(rivals=rivals)) for match in matches]
        found = [(match, parts) for match, parts in found if parts or match.is_named]
        found.sort(key=lambda pair: not pair[0].is_called)
        for match, parts in found[:_PACKS_PER_TASK]:
            if match.is_called and not parts:
                load.by_task(match)
            elif parts:
                load.level_2(match, parts)
            elif not any(others for _, others in found):
                load.level_1(match.pack)
        return bool(found)

    def _best_for(self, task: Task, least: int = 0) -> list[Part]:
        packs = [
            pack
            for pack in self.shelf.packs
            if not pack.on_request or Match(self.shelf, pack, task).is_named
        ]
        return self.shelf.ranking.best(task, packs, least)

    def _always(self) -> list[Item]:
        load = Load(self.space, {})
        for pack in self.shelf.packs:
            if pack.always:
                load.level_3(pack)
        return load.items

    def _conditional(self, contract: Contract) -> list[Item]:
        from context_refresh.sources.knowledge.activation import Briefing

        items: dict[str, Item] = {}
        for source in contract.sources:
            if source.is_required or not (source.paths or source.topics):
                continue
            briefing = Briefing(self.shelf, contract, Task(""), Load(self.space, {}))
            target = resolve(self.shelf, contract, source.source)
            globs = briefing.globs_of(source)
            if briefing.is_open(source, target) is False or not (globs or source.topics):
                continue
            briefing.deliver(source, target)
            for found in briefing.load.items:
                item = items.setdefault(found.name, found)
                item.activation, item.agents = Activation.CONDITIONAL, [contract.agent]
                item.topics = _joined(item.topics, source.topics)
                item.paths = _joined(item.paths, source.paths)
                item.globs = _joined(item.globs, globs)
        return list(items.values())

    def _present(self, label: str) -> Item | None:
        """Return the present text of an item. Only what is still declared can be read."""
        item = self._item_at(label, self.shelf.packs, None)
        item = item or self._item_at(label, (), self.space.session_state())
        for target in () if item else self.targets():
            item = self._item_at(label, target.packs, target.resource)
            if item:
                break
        return item

    def _item_at(self, label: str, packs: Sequence[Pack], loose: Resource | None) -> Item | None:
        packs = [pack for pack in packs if label.startswith(f"{pack.name}/")]
        for file in [*(file for pack in packs for file in pack.files.values()), loose]:
            document = self.space.document(file) if file and label.startswith(file.label) else None
            item = document.item_at(label) if document else None
            if item:
                return item
        notes = (make(pack) for pack in packs for make in (manifest_item, left_out_item))
        return next((item for item in notes if item and item.path == label), None)


def _joined(first: Sequence[str], second: Sequence[str]) -> list[str]:
    return list(dict.fromkeys([*first, *second]))


def _answer(text: str) -> Item:
    return Item(REPORT, "knowledge", f"{text}\n", activation=Activation.MANUAL)
