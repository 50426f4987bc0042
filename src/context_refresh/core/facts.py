"""All that the core knows of an event. The runtime gathers it, and does all of the I/O."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Optional

from context_refresh.config.settings import Settings
from context_refresh.core.deeds import Deed
from context_refresh.core.due import Due
from context_refresh.core.ledger import Agent, Ledger, Loaded
from context_refresh.core.request import Request
from context_refresh.events import MAIN, AfterTools, Event
from context_refresh.model import Entry, Item, Problem, Project, Tier, ToolCall, Traits


class Catalog(NamedTuple):
    """What the sources list for a folder."""

    folder: str
    project: Project
    branch: str = ""
    items: Sequence[Item] = ()
    tiers: Sequence[Tier] = ()
    problems: Sequence[Problem] = ()
    subfolders: Sequence[str] = ()  # whose own rules are among the items
    markers: Sequence[str] = ()  # names that give a subfolder rules of its own
    figures: Mapping[str, int] = {}  # for the status line
    spare_tokens: int = 0  # that an event may offer beyond the items
    loaded: Loaded = Loaded()  # by the host, as the items reflect it

    def tier_of(self, name: str) -> Tier:
        """Return an item's tier from its name alone: the item may be gone."""
        wanted = name.partition(":")[0]
        return next((tier for tier in self.tiers if tier.name == wanted), Tier(wanted))


class News(NamedTuple):
    """What the agent's transcript has gained."""

    entries: Sequence[Entry] = ()
    offset: int = 0  # after them
    is_history: bool = False  # they tell of the time before we were listening
    has_gap: bool = False  # some rows were skipped, or the file was replaced


class Paths(NamedTuple):
    """The project's files that an event concerns, relative to the project."""

    here: str = ""  # the agent's present folder
    touched: Sequence[str] = ()  # by its calls
    changed: Sequence[str] = ()  # by the call that is about to run
    seen_by_host: Sequence[str] = ()  # the host answers these with their instruction files
    named: Sequence[str] = ()  # in a prompt or a task
    has_edited: bool = False  # a call has written to the repository, in any of its worktrees


class Memo(NamedTuple):
    """A call that was asked for while the engine slept."""

    agent: str
    calls: int  # its count then
    deed: Deed


class Response(NamedTuple):
    """A source's answer to an event."""

    items: Sequence[Item] = ()  # made for this event, and in no catalog
    dues: Sequence[Due] = ()
    messages: Sequence[str] = ()  # for the user
    problems: Sequence[Problem] = ()  # for the user, once in the conversation
    notes: Optional[Mapping[str, int]] = None  # to keep in the ledger, in place of the old ones
    known: Sequence[str] = ()  # items that the agent has without being sent them
    relist: bool = False  # the source's own items have changed
    replaces_refresh: bool = False  # this is what the request for a refresh meant


@dataclass(frozen=True, eq=False, repr=False)
class Facts:
    """Gathered once for each event."""

    event: Event
    now: float
    host: str
    settings: Settings
    traits: Traits  # with this event's own limits
    catalog: Catalog
    items: Mapping[str, Item]  # those of the catalog that this agent may get, by name
    hooks: int = 1  # that this event has, and so the parts that it carries

    request: Request = field(default_factory=Request)
    task: str = ""  # that a subagent is given
    paths: Paths = field(default_factory=Paths)
    deeds: Sequence[Deed] = ()  # its calls, if any item has a pattern to try on them
    memos: Sequence[Memo] = ()
    met: Sequence[str] = ()  # the items whose conditions this event meets
    news: News = field(default_factory=News)
    attached: Sequence[str] = ()  # the scoped files and skills that the news shows the host loading
    written: Mapping[str, Sequence[ToolCall]] = field(default_factory=dict)  # by item, its edits
    said: Sequence[str] = ()  # by the agent, since its last event

    parent: Optional[Ledger] = None  # of a conversation that is being forked
    earlier_timers: Sequence[str] = ()  # as the ledger before a clear or a fork had them
    forked_from: Optional[Agent] = None  # whose history this starting subagent inherits
    stand_in: Optional[Agent] = None  # it took what was added to this subagent's task
    still_true: Collection[str] = ()  # copies whose items are gone, without their being void
    textless: Collection[int] = ()  # queued deliveries whose text has been erased
    problems: Sequence[Problem] = ()  # beyond the catalog's
    responses: Mapping[str, Response] = field(default_factory=dict)  # by source

    @property
    def is_main(self) -> bool:
        return self.event.origin.agent == MAIN

    @property
    def is_served(self) -> bool:
        """Whether the plugin is on for this agent."""
        return self.settings.enabled and (self.is_main or self.settings.allows("subagent", True))

    @property
    def calls(self) -> list[ToolCall]:
        """The calls that have just run."""
        calls = self.event.calls if isinstance(self.event, AfterTools) else ()
        return [call for call in calls if not call.failed]

    @property
    def offered(self) -> dict[str, Item]:
        return {item.name: item for answer in self.responses.values() for item in answer.items}

    def listed(self, names: Sequence[str]) -> str:
        """Return a few items' names as a person would say them."""
        said = [
            path.rpartition("context/")[2].rpartition("rules/")[2]
            if self.catalog.tier_of(name).has_files
            else path.replace("/", " ")
            for name, path in ((name, name.partition(":")[2]) for name in names[:3])
        ]
        return ", ".join(said) + (f" and {len(names) - 3} more" if len(names) > 3 else "")


def is_for(item: Item, agent_id: str, agent_type: str) -> bool:
    if not item.agents:
        return True
    kind = agent_type.lower()
    known_as = {kind, kind.rpartition(":")[2], MAIN if agent_id == MAIN else kind}
    return any(name.lower() in known_as for name in item.agents)


def items_for(
    agent_id: str, agent_type: str, items: Iterable[Item], settings: Settings
) -> dict[str, Item]:
    return {
        item.name: item
        for item in items
        if is_for(item, agent_id, agent_type)
        if agent_id == MAIN or settings.allows("subagent", item.users_own)
    }
