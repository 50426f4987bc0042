"""The shape of a source. It may read and write files, but the ledger only through its answers."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple, Optional

from context_refresh.config.settings import Settings
from context_refresh.core.alarm import Alarm
from context_refresh.core.due import Cause, Due
from context_refresh.core.facts import Facts, Response
from context_refresh.core.ledger import Agent, Ledger
from context_refresh.core.request import Command
from context_refresh.disk.reader import Reader
from context_refresh.events import Event
from context_refresh.hosts.protocol import Host
from context_refresh.model import Item, Problem, Project, Tier
from context_refresh.store.conversation import Conversation


class Site(NamedTuple):
    """Where a source works."""

    folder: str  # the agent's, as the host spelt it
    project: Project
    settings: Settings
    has_all_settings: bool  # no config file failed to load
    reader: Reader  # a change to any path that it has looked at wakes the engine
    host: Host
    conversation: Conversation
    now: float


class Listing(NamedTuple):
    items: Sequence[Item] = ()
    problems: Sequence[Problem] = ()
    markers: Sequence[str] = ()  # names that give a subfolder items of its own
    figures: Mapping[str, int] = {}  # for the status line
    spare_tokens: int = 0  # the most that `respond` may add to a prompt's delivery


class Moment(NamedTuple):
    """An event as a source sees it."""

    facts: Facts
    ledger: Ledger  # with the event counted in
    dues: Sequence[Due]  # what is about to go out

    @property
    def agent(self) -> Agent:
        return self.ledger.agent(self.facts.event)

    @property
    def opening(self) -> Optional[Due]:
        """The finding that the agent's window is new, if more than rules may go into it."""
        found = (due for due in self.dues if due.cause is Cause.OPENING)
        return next((due for due in found if self.facts.settings.allows(due.trigger)), None)

    @property
    def has_first_task(self) -> bool:
        """Whether `facts.task` is what a subagent with a window of its own was started for."""
        facts, agent = self.facts, self.agent
        is_first = bool(facts.task) and agent.awaits_task and facts.settings.allows("subagent")
        return is_first and agent.type not in facts.traits.forked_agents

    def for_new_agent(self, items: Sequence[Item]) -> list[Due]:
        """Make these due with the opening, or else with the first task."""
        trigger, reason = self.opening[:2] if self.opening else ("subagent", "for this task")
        return [Due(trigger, reason, [item.name for item in items])] if items else []


class Source:
    """One is made each time the engine wakes. Every method has a default."""

    NAME: str  # of its `ledger.notes`
    TIERS: Sequence[Tier] = ()  # of the items that it lists

    def __init__(self, site: Site) -> None:
        self.site = site

    def items(self, ledger: Ledger, subfolders: Sequence[str]) -> Listing:
        """List what any agent may be sent. The triggers decide when."""
        return Listing()

    def respond(self, moment: Moment) -> Response:
        """Act on an event: offer items that are made for it, tell the user, keep notes."""
        return Response()

    def rest(self, event: Event, ledger: Ledger) -> Response:
        """Take the place of `respond` while the plugin is off."""
        return Response()

    def alarm(self, facts: Facts, ledger: Ledger) -> Iterable[Alarm]:
        """Say when `respond` could next have something to do. Our commands always wake it."""
        return ()

    def still_holds(self, name: str) -> bool:
        """Tell whether an item that it no longer lists is still true. If not, it is void."""
        return False


def answering(command: Command, items: Sequence[Item], is_shown: bool = False) -> Response:
    """Return the response that answers a command with these items."""
    names = [item.name for item in items]
    due = Due("user_request", f"{command.name} asked for", names, Cause.REQUEST, uncut=True)
    shown = [item.text for item in items if is_shown and command.by_user]
    return Response(items, [due] if items else [], shown)


def joined(responses: Sequence[Response]) -> Response:
    return Response(
        problems=[problem for response in responses for problem in response.problems],
        items=[item for response in responses for item in response.items],
        dues=[due for response in responses for due in response.dues],
        messages=[text for response in responses for text in response.messages],
    )
