"""What one event works with: its conversation, its agent, and the catalog of their project."""

from __future__ import annotations

from collections.abc import Iterable

from context_refresh.config.settings import Settings
from context_refresh.disk import bare
from context_refresh.hosts.protocol import Host
from context_refresh.model import MAIN, Event, Item, Problem
from context_refresh.schedule.moment import is_for
from context_refresh.state import SHARED_EVENTS, Catalog
from context_refresh.store.conversation import Conversation

_MOST_WARNINGS = 8


class Scene:
    catalog: Catalog
    settings: Settings

    def __init__(self, event: Event, host: Host, conversation: Conversation, now: float) -> None:
        self.event = event
        self.host = host
        self.traits = host.traits()
        self.traits.part_size = event.room or self.traits.part_size
        self.conversation = conversation
        self.now = now
        self.ledger = conversation.ledger
        self.agent = conversation.agent(event.agent)
        self.has_texts = False
        self.extras: dict[str, Item] = {}  # made for this event, and in no catalog
        self.overrides: dict[str, object] = {}  # settings that a simulation fixes
        self._warnings = 0

    def open_catalog(self) -> None:
        """Use the stored catalog if nothing that it watches has changed; otherwise scan."""
        stored = self.conversation.catalog(self._catalog_number())
        stamp = bare.stamp
        if stored and all(stamp(path) == seen for path, seen in stored.watched.items()):
            self._use(stored)
        else:
            self.scan()

    def scan(self) -> None:
        from context_refresh.engine.catalog import scan

        catalog = scan(self)
        self._use(catalog)
        self.has_texts = True
        self.conversation.keep_catalog(self._catalog_number(), catalog)
        if self.settings.enabled:
            self.warn(catalog.problems)

    def need_texts(self) -> None:
        if not self.has_texts:
            self.scan()

    def _use(self, catalog: Catalog) -> None:
        self.catalog = catalog
        self.settings = Settings(**catalog.settings)

    def _catalog_number(self) -> int:
        if self.agent.folder not in self.ledger.folders:
            self.ledger.folders.append(self.agent.folder)
        return self.ledger.folders.index(self.agent.folder)

    def agents_items(self) -> dict[str, Item]:
        is_main = self.agent.id == MAIN
        return {
            item.name: item
            for item in self.catalog.items
            if is_for(item, self.agent)
            if is_main or self.settings.allows("subagent", item.users_own)
        }

    def versions(self) -> dict[str, str]:
        return {name: item.version for name, item in self.agents_items().items()}

    def hooks(self) -> int:
        """Return how many hooks this event has, and so how many parts it carries."""
        if self.event.kind == "prompt" and self.conversation.folder:
            return self.prompt_hooks()
        return self.traits.parts if self.event.kind in SHARED_EVENTS else 1

    def prompt_hooks(self) -> int:
        return max(self.ledger.prompt_hooks, self.catalog.most_parts or self.traits.parts)

    def is_guarded(self) -> bool:
        """Tell whether any rule of this conversation could hold a tool call."""
        has_patterns = any(item.before for item in self.catalog.items)
        is_restricted = self.settings.mode == "restricted-edit"
        return has_patterns or is_restricted or len(self.ledger.folders) > 1

    def warn(self, problems: Iterable[Problem]) -> None:
        """Tell the user of each problem once in the conversation."""
        from context_refresh.text.strings import version_of

        warned = set(self.ledger.warned)
        for problem in problems:
            if (key := version_of(str(problem))) not in warned:
                warned.add(key)
                self.ledger.warned.append(key)
                self._warnings += 1
                if self._warnings <= _MOST_WARNINGS:
                    self.tell(str(problem))
                elif self._warnings == _MOST_WARNINGS + 1:
                    self.tell("There are more problems; `context-refresh doctor` lists them all.")

    def tell(self, message: str) -> None:
        """Show the user a message, with the next event that can."""
        self.ledger.unshown.append(message)

    def offer(self, items: Iterable[Item]) -> list[str]:
        """Make items that were built for this event available to it, and return their names."""
        offered = {item.name: item for item in items}
        self.extras.update(offered)
        return list(offered)
