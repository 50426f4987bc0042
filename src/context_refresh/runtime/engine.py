"""Running the core on a conversation's events. The hooks and `simulate` both come through here."""

from dataclasses import replace
from typing import NamedTuple, Optional

from context_refresh.core import outbox, timers
from context_refresh.core.facts import Facts
from context_refresh.core.ledger import Agent
from context_refresh.core.plan import Plan
from context_refresh.core.step import step
from context_refresh.events import SHARED, End, Event, How, Start, SubagentStart, is_fresh_start
from context_refresh.hosts.protocol import Host
from context_refresh.model import Activation
from context_refresh.render.pack import most_parts
from context_refresh.runtime import locating
from context_refresh.runtime.gather import gather
from context_refresh.runtime.scanner import Adjust, Scanner
from context_refresh.store import archive, parts
from context_refresh.store.conversation import Conversation


class Outcome(NamedTuple):
    facts: Facts
    plan: Plan
    scanner: Scanner
    prompt_hooks: int  # that a delivery from its catalog could need

    @property
    def shown(self) -> str:
        return "\n".join(filter(None, [self.plan.notice, *self.plan.messages]))


class Engine:
    def __init__(
        self, host: Host, conversation: Conversation, adjust: Optional[Adjust] = None
    ) -> None:
        self.host = host
        self.traits = host.traits()
        self.conversation = conversation
        self._adjust = adjust
        self._scanners: dict[str, Scanner] = {}

    def handle(self, event: Event, now: float) -> Outcome:
        """Bring the conversation up to date in memory. What is due then waits in the outbox."""
        conversation = self.conversation
        conversation.open_agent(event.origin.agent)
        event = timers.as_heard(event, conversation.ledger)
        folder = locating.folder_for(event, conversation.ledger)
        if folder not in self._scanners:
            self._scanners[folder] = Scanner(folder, self.host, conversation, now, self._adjust)
        scanner = self._scanners[folder]
        facts = gather(event, now, self.traits, scanner)
        if isinstance(event, Start) and event.how in (How.CLEAR, How.FORK):
            facts = replace(facts, earlier_timers=self._earlier_timers(facts))
        prompt_hooks = self._prompt_hooks(facts)
        if isinstance(event, SHARED):
            awake = self.traits.parts if isinstance(event, (Start, SubagentStart)) else prompt_hooks
            facts = replace(facts, hooks=min(awake, facts.traits.parts))

        conversation.ledger, plan = step(conversation.ledger, facts)
        agent = conversation.ledger.agent(event)
        conversation.log(plan.history)
        conversation.parts.keep(agent, agent.outbox.deliveries, plan.parts)
        if isinstance(event, End):  # its subagents end with it
            conversation.parts.discard()
        elif is_fresh_start(event) and conversation.folder and facts.is_served:
            archive.sweep(now, conversation.folder)
        return Outcome(facts, plan, scanner, prompt_hooks)

    def take(self, agent: Agent) -> str:
        """Return the text of the agent's next part, and enter what it completes in the ledger."""
        shelf = self.conversation.parts
        taken = outbox.take(agent, shelf.textless(agent))
        if taken is None:
            return ""
        self.conversation.log([taken.row])
        return shelf.text(parts.file_of(agent, taken.number, taken.part), taken.passages)

    def take_all(self, outcome: Outcome) -> list[str]:
        """Return what the event's hooks would carry between them."""
        facts, plan = outcome.facts, outcome.plan
        count = facts.hooks if facts.event.origin.can_inject or plan.parts else 0
        agent = self.conversation.ledger.agent(facts.event)
        return [text for _ in range(count) if (text := self.take(agent))]

    def _earlier_timers(self, facts: Facts) -> list[str]:
        """Timers outlive a clear, whose start does not name the conversation that set them."""
        if not self.host.HEARING.timer_key:
            return []
        latest = archive.conversations_of(facts.catalog.project.repository)
        others = (it.ledger for it in latest if it.ledger.session != facts.event.origin.session)
        return next((list(ledger.timers) for ledger in others), [])

    def _prompt_hooks(self, facts: Facts) -> int:
        if self.traits.parts == 1 or not self.conversation.folder:
            return self.traits.parts
        catalog = facts.catalog
        items = [i for i in catalog.items if not i.same_as and i.activation is not Activation.RECAP]
        items = [item for item in items if not item.check]  # no prompt sends one
        needed = most_parts(items, facts.settings, self.traits, catalog.spare_tokens)
        return max(self.conversation.ledger.prompt_hooks, needed)
