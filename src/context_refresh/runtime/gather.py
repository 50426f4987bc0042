"""Gathering an event's facts: the catalog, the transcript's news, paths, the sources' answers."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Optional

from context_refresh.core import conditions, copies, receipts, windows
from context_refresh.core.deeds import Deed
from context_refresh.core.facts import Catalog, Facts, items_for
from context_refresh.core.ledger import Agent, Ledger, Loaded, Window
from context_refresh.core.request import read_request
from context_refresh.core.step import forecast
from context_refresh.disk import bare, pathnames
from context_refresh.disk.reader import is_rule_file
from context_refresh.events import (
    CHECKPOINTS,
    MAIN,
    STEPS,
    AfterTools,
    BeforeTool,
    Event,
    How,
    Prompt,
    Start,
    Stop,
    SubagentStart,
    Task,
    is_fresh_start,
)
from context_refresh.hosts.transcript import Transcript
from context_refresh.model import FILE_EDITS, Item, Problem, ToolCall, Traits
from context_refresh.runtime import host_loading, locating, memos, news, tasks
from context_refresh.runtime.scanner import Scanner
from context_refresh.sources.protocol import Moment, Site
from context_refresh.sources.rules.host_list import real_name
from context_refresh.store.conversation import Conversation

_DAMAGED = Problem(
    "context-refresh",
    "this conversation's state was damaged, so its count starts again",
    "none is needed",
)
_UNCOUNTED = _DAMAGED._replace(message="the latest counts were lost, so a refresh may come late")


def gather(event: Event, now: float, traits: Traits, scanner: Scanner) -> Facts:
    conversation = scanner.site.conversation
    ledger = conversation.ledger
    parent = _parent(event, ledger, scanner)
    basis = replace(parent or ledger, loaded=_loaded_before(event, ledger, parent))
    catalog = scanner.catalog(basis, basis.subfolders)
    facts = Facts(
        event=event,
        now=now,
        host=scanner.site.host.NAME,
        settings=scanner.settings,
        traits=_limits(event, traits),
        catalog=catalog,
        items={},
        parent=parent,
        forked_from=_forked_from(event, conversation),
        problems=_state_problems(conversation),
    )
    if not facts.is_served:
        resting = () if facts.settings.enabled else scanner.sources
        return replace(
            facts, responses={source.NAME: source.rest(event, ledger) for source in resting}
        )

    facts = _with_words(_with_news(facts, ledger, scanner), ledger, scanner)
    found = locating.new_subfolders(catalog, [*facts.paths.touched, *facts.paths.named])
    basis = replace(basis, loaded=_loaded_after(facts, basis, scanner))
    catalog = scanner.catalog(basis, [*catalog.subfolders, *found])
    facts = _with_memos(_with_catalog(facts, catalog, ledger, scanner), conversation)
    return _with_responses(facts, ledger, scanner)


def _with_memos(facts: Facts, conversation: Conversation) -> Facts:
    project = facts.catalog.project
    file = memos.file_of(conversation.folder, project.root)
    if file in conversation.spent or not (conversation.folder and bare.exists(file)):
        return facts
    conversation.spent.append(file)
    return replace(facts, memos=list(memos.read(file, project)))


def _state_problems(conversation: Conversation) -> list[Problem]:
    if conversation.was_damaged:
        return [_DAMAGED]
    return [_UNCOUNTED] if conversation.lost_counts else []


def _parent(event: Event, ledger: Ledger, scanner: Scanner) -> Optional[Ledger]:
    site = scanner.site
    if isinstance(event, Start) and event.how is How.FORK and site.settings.enabled:
        is_new = ledger.agent(event) is ledger.main and ledger.main.window is Window.NEW
        repository = site.project.repository
        return news.find_parent(site.host, repository, event.context_tokens) if is_new else None
    return None


def _forked_from(event: Event, conversation: Conversation) -> Optional[Agent]:
    name = event.forked_from if isinstance(event, SubagentStart) else ""
    if name == MAIN:
        return conversation.ledger.main
    return conversation.stored_agent(name) if name else None


def _loaded_before(event: Event, ledger: Ledger, parent: Optional[Ledger]) -> Loaded:
    if parent:  # no rewind in a fork goes back to before its parent's skills
        return parent.loaded._replace(skills=dict.fromkeys(parent.loaded.skills, 0))
    return Loaded() if is_fresh_start(event) and event.origin.agent == MAIN else ledger.loaded


def _loaded_after(facts: Facts, ledger: Ledger, scanner: Scanner) -> Loaded:
    site, main, entries = scanner.site, ledger.main, facts.news.entries
    if facts.is_main:
        transcript = facts.event.origin.transcript or main.transcript
        loaded = host_loading.with_files(ledger, entries, transcript, facts.catalog, site)
        return host_loading.with_skills(loaded, entries)
    if isinstance(facts.event, SubagentStart) and not ledger.loaded.is_current:
        # One that the first response starts comes before the main agent's next event.
        unread = news.read_news(Transcript(site.host, main.transcript), main.receipts.offset, False)
        return host_loading.with_files(ledger, unread.entries, main.transcript, facts.catalog, site)
    return ledger.loaded


def _limits(event: Event, traits: Traits) -> Traits:
    if isinstance(event, BeforeTool):
        return traits._replace(part_size=traits.hold_size, parts=1)
    if isinstance(event, Stop):
        return traits._replace(part_size=min(traits.hold_size, traits.part_size), parts=1)
    if isinstance(event, Task) and event.is_ahead:
        traits = traits._replace(parts=1)
    return traits._replace(part_size=event.origin.room or traits.part_size)


def _with_news(facts: Facts, ledger: Ledger, scanner: Scanner) -> Facts:
    event, agent = facts.event, ledger.agent(facts.event)
    if not isinstance(event, CHECKPOINTS):
        return facts
    transcript = Transcript(scanner.site.host, event.origin.transcript or agent.transcript)
    is_history = bool(facts.parent) or windows.is_catching_up(ledger, event)
    found = news.read_news(transcript, 0 if facts.parent else agent.receipts.offset, is_history)
    if isinstance(event, STEPS):
        found = news.wait_for_rows(transcript, found, agent, facts.now)
    said = [] if found.is_history else receipts.new_replies(agent.receipts, found.entries)
    said += [event.reply] if isinstance(event, Stop) and event.reply else []
    return _with_textless(replace(facts, news=found, said=said), ledger, scanner)


def _with_textless(facts: Facts, ledger: Ledger, scanner: Scanner) -> Facts:
    parts = scanner.site.conversation.parts
    return replace(facts, textless=parts.textless(ledger.agent(facts.event)))


def _with_words(facts: Facts, ledger: Ledger, scanner: Scanner) -> Facts:
    event, agent = facts.event, ledger.agent(facts.event)
    task, stand_in = tasks.find_task(event, agent, facts.news, scanner.site.conversation)
    locator = locating.Locator(facts.catalog.project, event.origin.cwd, agent.cwd)
    text = event.text if isinstance(event, Prompt) else task
    paths = locator.paths_of(event, text, facts.settings.mode == "restricted-edit")
    return replace(facts, request=read_request(event), task=task, stand_in=stand_in, paths=paths)


def _with_catalog(facts: Facts, catalog: Catalog, ledger: Ledger, scanner: Scanner) -> Facts:
    event, agent, settings = facts.event, ledger.agent(facts.event), facts.settings
    items = items_for(agent.id, event.origin.agent_type or agent.type, catalog.items, settings)
    deeds = _deeds(facts, items.values(), agent)
    if isinstance(event, BeforeTool):
        met = conditions.guarding(items.values(), settings, deeds, facts.paths)
    else:
        text = event.text if isinstance(event, Prompt) else facts.task
        met = conditions.met_by(items.values(), facts.paths, text)
    # An agent that is starting may take copies over from any of these.
    holders = filter(
        None, [agent, ledger.main, facts.stand_in, facts.forked_from, (facts.parent or ledger).main]
    )
    known = {*ledger.host_versions, *(name for it in holders for name in copies.gone(it, items))}
    still_true = scanner.still_true(known - items.keys())
    attached = host_loading.attached(facts.news.entries, items.values(), scanner.site)
    facts = replace(facts, catalog=catalog, items=items, met=met, still_true=still_true)
    return replace(facts, attached=attached, deeds=deeds, written=_written(facts, scanner.site))


def _deeds(facts: Facts, items: Iterable[Item], agent: Agent) -> list[Deed]:
    event = facts.event
    if isinstance(event, (BeforeTool, AfterTools)) and any(it.before or it.check for it in items):
        locator = locating.Locator(facts.catalog.project, event.origin.cwd, agent.cwd)
        calls = [event.call] if isinstance(event, BeforeTool) else event.calls
        return [locator.deed_of(call) for call in calls]
    return []


def _written(facts: Facts, site: Site) -> dict[str, list[ToolCall]]:
    """Return the calls that wrote each item's file, however they spelled its path."""
    by_file: dict[str, list[ToolCall]] = {}
    for call in (call for call in facts.calls if call.name in FILE_EDITS):
        for path in call.paths[: locating.MOST_PATHS]:
            file = pathnames.absolute(path, facts.event.origin.cwd or site.project.root)
            if "\0" not in file and is_rule_file(file) and bare.is_local_path(file):
                by_file.setdefault(real_name(file, site), []).append(call)
    items = (item for item in facts.items.values() if item.file and by_file)
    return {it.name: calls for it in items if (calls := by_file.get(real_name(it.file, site)))}


def _with_responses(facts: Facts, ledger: Ledger, scanner: Scanner) -> Facts:
    moment = Moment(facts, *forecast(ledger, facts))
    for source in scanner.sources:
        response = source.respond(moment)
        facts = replace(facts, responses={**facts.responses, source.NAME: response})
        if response.relist:
            scanner.relist(source)
            basis = replace(facts.parent or ledger, loaded=facts.catalog.loaded)
            catalog = scanner.catalog(basis, facts.catalog.subfolders)
            facts = _with_textless(_with_catalog(facts, catalog, ledger, scanner), ledger, scanner)
        if response.dues or response.relist or response.replaces_refresh:
            moment = Moment(facts, *forecast(ledger, facts))
    return facts
