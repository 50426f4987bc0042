"""One event: bring the ledger up to date, ask what is due, and deliver it. Start reading here."""

from collections.abc import Iterator

from context_refresh.core import (
    checking,
    clocks,
    copies,
    excerpts,
    holds,
    loading,
    messages,
    outbox,
    own_edits,
    receipts,
    timers,
    windows,
    work,
)
from context_refresh.core.alarm import Alarm
from context_refresh.core.delivery import deliver
from context_refresh.core.due import Cause, Due
from context_refresh.core.facts import Facts
from context_refresh.core.history import Lost
from context_refresh.core.judging import Finding
from context_refresh.core.ledger import Agent, Glance, Ledger, clone
from context_refresh.core.plan import Plan
from context_refresh.core.triggers import TRIGGERS
from context_refresh.events import (
    CHECKPOINTS,
    STEPS,
    AfterTools,
    BeforeTool,
    End,
    Prompt,
    Start,
    Stop,
    SubagentStart,
)
from context_refresh.render import notice, parts


def step(ledger: Ledger, facts: Facts) -> tuple[Ledger, Plan]:
    """Return the ledger after the event, and what to do. The one passed in is left as it was."""
    ledger = clone(ledger)
    lost = _observe(ledger, facts)
    plan = _act(ledger, facts) if facts.is_served else Plan()
    if facts.is_main:
        settings = facts.settings
        limit = settings.compression_trigger if settings.memory_enabled else 0
        upcoming = clocks.next_refresh(ledger.main.clocks, settings)
        ledger.glance = Glance(settings.enabled, upcoming, limit, facts.catalog.figures)
    elif facts.catalog.figures:  # a subagent's event may have added to memory
        ledger.glance = ledger.glance._replace(figures=facts.catalog.figures)
    return ledger, plan._replace(history=[*lost, *plan.history])


def forecast(ledger: Ledger, facts: Facts) -> tuple[Ledger, list[Due]]:
    """Return the ledger with the event counted in, and what would go out. It is for sources."""
    ledger = clone(ledger)
    _observe(ledger, facts)
    return ledger, _to_deliver(ledger, facts) if facts.is_served else []


def alarms(ledger: Ledger, facts: Facts) -> Iterator[Alarm]:
    """Yield all that should wake the engine, given the ledger as an event has left it."""
    yield from timers.alarm(ledger)
    if not facts.is_served:
        return
    agent = ledger.agent(facts.event)
    box = agent.outbox
    is_unfinished = box.pending or box.queue or box.recent or agent.holds.calls
    if is_unfinished or agent.receipts.awaited or (facts.is_main and ledger.unshown):
        yield Alarm(on=CHECKPOINTS)
    for trigger in TRIGGERS:
        for alarm in trigger.alarm(facts, ledger):
            yield alarm._replace(on=alarm.on or trigger.on)


def _observe(ledger: Ledger, facts: Facts) -> list[Lost]:
    """Enter what has happened, and return the deliveries that turn out to be lost."""
    event = facts.event
    windows.arrive(ledger, facts)
    agent = ledger.agent(event)
    clocks.advance(agent.clocks, facts)
    timers.note(ledger, event, facts.earlier_timers)
    messages.gather(ledger, facts)
    answers = facts.responses.items()
    ledger.notes = {**ledger.notes, **{n: it.notes for n, it in answers if it.notes is not None}}
    outbox.note_carrier(agent, facts)
    if not facts.is_served or isinstance(event, (Start, SubagentStart, End)):
        outbox.abandon(agent)
    if not facts.is_served:
        windows.stand_by(agent, facts)
        return []

    loading.correct_versions(ledger, facts)
    windows.start(ledger, facts)
    if facts.stand_in:
        copies.take_over(agent, facts.stand_in)
    copies.note_known(agent, facts)
    copies.note_sections(agent, facts)
    copies.note_met(agent, facts.met)
    loading.correct_copies(ledger, facts)
    checking.observe(ledger, facts)
    if isinstance(event, (AfterTools, Prompt)):
        holds.end_batch(agent)
    return _read_news(agent, facts) if isinstance(event, CHECKPOINTS) else []


def _read_news(agent: Agent, facts: Facts) -> list[Lost]:
    clocks.note_sizes(agent.clocks, facts.news)
    for loss in receipts.read(agent, facts.news):
        outbox.send_again(agent, loss.names, "the conversation was rewound")
    own_edits.note(agent, facts)
    windows.note_compactions(agent, facts)
    loading.note_attached(agent, facts)
    lost = []
    for loss in receipts.settle(agent.receipts) if isinstance(facts.event, STEPS) else ():
        if outbox.send_again(agent, loss.names, "the last copy did not arrive"):
            lost.append(Lost(agent.id, loss.number))
    copies.retire(agent, facts)
    outbox.review(agent, facts)
    excerpts.note_far(agent, facts)
    return lost


def _to_deliver(ledger: Ledger, facts: Facts) -> list[Due]:
    """Return what goes out now, the most telling first, and defer what can't."""
    event, box = facts.event, ledger.agent(facts.event).outbox
    dues = [
        due
        for trigger in TRIGGERS
        if isinstance(event, trigger.on)
        for due in trigger.dues(facts, ledger)
    ]
    if isinstance(event, Stop) and dues:
        receipts.note_closing_words(ledger.agent(event).receipts, event.reply, facts.news)
    dues += (due for response in facts.responses.values() for due in response.dues)
    if isinstance(event, BeforeTool):
        return dues
    if not event.origin.can_inject:
        holding = [due for due in dues if due.trigger == checking.TRIGGER]
        outbox.defer(box, [due for due in dues if due not in holding])
        return holding
    dues = outbox.take_pending(box) + dues
    return sorted(dues, key=lambda due: (not due.full, due.cause is not Cause.REQUEST))


def _act(ledger: Ledger, facts: Facts) -> Plan:
    event, agent = facts.event, ledger.agent(facts.event)
    dues = _to_deliver(ledger, facts)
    plan = deliver(ledger, facts, dues) if dues else Plan()
    windows.note_task(ledger, facts)
    loading.note_step(agent, facts)
    if isinstance(event, CHECKPOINTS):
        work.follow(agent, facts)
    if isinstance(event, (BeforeTool, Stop)):
        plan = _note_hold(ledger, facts, dues, plan)
    # An answer to a prompt never waits: it may quote memory, which `forget` could not erase here.
    can_tell = facts.is_main and (event.origin.can_inject or isinstance(event, Prompt))
    told = messages.take(ledger) if can_tell else ()
    shown = "\n".join(filter(None, [plan.notice, _skip_notice(agent, facts)]))
    return plan._replace(notice=shown, messages=[*told, *plan.messages])


def _note_hold(ledger: Ledger, facts: Facts, dues: list[Due], plan: Plan) -> Plan:
    event, agent = facts.event, ledger.agent(facts.event)
    ruling = checking.ruling_on(facts, ledger)
    if isinstance(event, BeforeTool):
        rules = [*facts.met, *checking.names_of(ruling, Finding.OVERRIDDEN, facts)]
        if dues:
            holds.note(agent, event.call, [name for due in dues for name in due.names])
        elif facts.traits.batches and holds.was_written_blind(agent, event.call, rules):
            holds.note(agent, event.call)
            plan = Plan(hold=True, reminder=parts.SAME_BATCH)
    checking.note_ruling(ledger, facts, ruling, plan.hold)
    return plan


def _skip_notice(agent: Agent, facts: Facts) -> str:
    """Say once that this prompt would refresh, were it not for a recent manual refresh."""
    times, settings = agent.clocks, facts.settings
    upcoming = clocks.next_refresh(times, settings)
    is_put_off = clocks.usual_refresh(times, settings) <= times.prompts < upcoming
    if not is_put_off or times.skip_shown or settings.notice == "off":
        return ""
    if not isinstance(facts.event, Prompt):
        return ""
    clocks.note_skip(times)
    text = notice.skipped(times.manual_at, upcoming)
    return text.replace("\n", " ") if settings.notice == "brief" else text
