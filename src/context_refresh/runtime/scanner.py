"""Asking every source for a folder's items."""

from collections.abc import Callable, Iterable, Sequence
from typing import Optional

from context_refresh.config.load import load_settings, shown_path
from context_refresh.config.project import find_project, read_branch
from context_refresh.config.settings import Settings
from context_refresh.core.facts import Catalog
from context_refresh.core.ledger import Ledger
from context_refresh.disk.reader import Reader
from context_refresh.hosts.protocol import Host
from context_refresh.model import Problem
from context_refresh.render.pack import largest_budget
from context_refresh.sources.protocol import Listing, Site, Source
from context_refresh.sources.table import SOURCES
from context_refresh.store.conversation import Conversation

Adjust = Callable[[Settings], Settings]


class Scanner:
    """It reads each file once, so it serves one hook, one command or one simulation."""

    def __init__(
        self,
        folder: str,
        host: Host,
        conversation: Conversation,
        now: float,
        adjust: Optional[Adjust] = None,
    ) -> None:
        project = find_project(folder)
        self.reader = Reader([project.root, project.checkout])
        loaded = load_settings(project, self.reader)
        self.settings = adjust(loaded.settings) if adjust else loaded.settings
        self.site = Site(
            folder,
            project,
            self.settings,
            not loaded.is_partial,
            self.reader,
            host,
            conversation,
            now,
        )
        self.sources = [make(self.site) for make in SOURCES]
        self._problems = list(loaded.problems)
        most = largest_budget(host.traits())
        if self.settings.budget > most and (origins := loaded.origins.get("budget")):
            message = f"context.budget is more than this host can carry, so {most:,} is used"
            self._problems.append(Problem(origins[-1][0], message, f"set it to {most} or less"))
        head = project.head or f"{project.root}/.git/HEAD"  # watched, for a `git init`
        is_in_git = self.settings.enabled and self.reader.exists(head)
        self._branch = read_branch(project) if is_in_git else ""
        self._listings: dict[str, Listing] = {}
        self._listed_for: object = None

    def catalog(self, ledger: Ledger, subfolders: Sequence[str]) -> Catalog:
        project = self.site.project
        if not self.settings.enabled:
            return Catalog(self.site.folder, project, subfolders=subfolders, loaded=ledger.loaded)
        if self._listed_for != (wanted := (tuple(subfolders), tuple(ledger.given), ledger.loaded)):
            self._listings, self._listed_for = {}, wanted
        for source in self.sources:
            if source.NAME not in self._listings:
                self._listings[source.NAME] = source.items(ledger, subfolders)
        listings = [self._listings[source.NAME] for source in self.sources]
        problems = self._problems + [problem for it in listings for problem in it.problems]
        for path in self.reader.not_unicode:
            message = "not Unicode text, so some of its letters are replaced"
            problems.append(Problem(shown_path(path, project), message, "save it as UTF-8"))
        return Catalog(
            folder=self.site.folder,
            project=project,
            branch=self._branch,
            items=[item for listing in listings for item in listing.items],
            tiers=[tier for source in self.sources for tier in source.TIERS],
            problems=problems,
            subfolders=tuple(subfolders),
            markers=[marker for listing in listings for marker in listing.markers],
            figures={label: n for listing in listings for label, n in listing.figures.items()},
            spare_tokens=sum(listing.spare_tokens for listing in listings),
            loaded=ledger.loaded,
        )

    def relist(self, source: Source) -> None:
        del self._listings[source.NAME]

    def still_true(self, names: Iterable[str]) -> set[str]:
        """Return those of the items that are not void. Only its own source can say that one is."""
        owners = {tier.name: source for source in self.sources for tier in source.TIERS}
        return {
            name
            for name in names
            if not (owner := owners.get(name.partition(":")[0])) or owner.still_holds(name)
        }
