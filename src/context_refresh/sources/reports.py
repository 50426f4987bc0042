"""The status and stats reports, for their slash commands and for the plugin's own agent."""

from typing import Any

from context_refresh.config.settings import Settings
from context_refresh.core.facts import Catalog, Response
from context_refresh.core.ledger import Ledger
from context_refresh.disk import places
from context_refresh.hosts.protocol import Host
from context_refresh.hosts.transcript import Transcript
from context_refresh.model import REPORT, Activation, Entry, EntryKind, Item
from context_refresh.sources.protocol import Moment, Source, answering, joined
from context_refresh.store.conversation import Conversation

OWN_AGENT = "context-refresh:context-refresh"
KINDS = ("status", "stats")


class Reports(Source):
    NAME = "reports"

    def respond(self, moment: Moment) -> Response:
        answers = [
            answering(command, [self._report(command.name, moment)], is_shown=True)
            for command in moment.facts.request.commands
            if command.name in KINDS
        ]
        if moment.opening and moment.agent.type == OWN_AGENT:
            items = [self._report(kind, moment) for kind in KINDS]
            answers.append(Response(items, moment.for_new_agent(items)))
        return joined(answers)

    def _report(self, kind: str, moment: Moment) -> Item:
        from context_refresh.reports import wording

        site = self.site
        whole = Conversation(moment.ledger.session, site.conversation.folder)  # never saved
        whole.load()
        whole.ledger = moment.ledger
        report = report_on(kind, whole, moment.facts.catalog, site.settings, site.host)
        text = wording.status_text(report) if kind == "status" else wording.stats_text(report)
        text += f"\n\nThe command line: {places.command()}" if kind == "status" else ""
        return Item(REPORT, kind, text, activation=Activation.MANUAL)


def report_on(
    kind: str, conversation: Conversation, catalog: Catalog, settings: Settings, host: Host
) -> dict[str, Any]:
    from context_refresh.reports import stats, status

    seconds = sum(agent.hooks.seconds for agent in conversation.all_agents())
    ledger, events = conversation.ledger, status.deliveries(conversation.history())
    if kind == "status":
        problems = [problem._asdict() for problem in catalog.problems]
        return {**status.status(ledger, catalog.items, settings, events), "problems": problems}
    return stats.stats(ledger, catalog.items, events, _transcripts(ledger, host), seconds)


def _transcripts(ledger: Ledger, host: Host) -> list[list[Entry]]:
    """Return what each agent's transcript shows of its size."""
    main, kinds = ledger.main.transcript, (EntryKind.USAGE, EntryKind.COMPACTED)
    return [
        [entry for entry in Transcript(host, path).entries(0) if entry.kind in kinds]
        for path in [main, *host.subagent_transcripts(main)]
    ]
