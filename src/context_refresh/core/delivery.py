"""From what is due to what goes out: through the outbox, or through the host itself."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from context_refresh.core import checking, clocks, copies, excerpts, outbox, receipts, windows
from context_refresh.core.choice import Choice, choose
from context_refresh.core.due import Cause, Due
from context_refresh.core.facts import Facts
from context_refresh.core.history import Delivery
from context_refresh.core.ledger import Agent, Copy, Ledger, Passage, Queued, Window
from context_refresh.core.plan import Plan
from context_refresh.events import BeforeTool, Event, Prompt, Stop
from context_refresh.model import Extent, Form, Item, Priority
from context_refresh.render import parts as render
from context_refresh.render.excerpts import Excerpt
from context_refresh.render.fit import Piece
from context_refresh.render.notice import Notice
from context_refresh.render.pack import Order, pack
from context_refresh.text.mark import TITLE
from context_refresh.text.strings import count_tokens, one_line, weight_of

_NOTHING = "There are no rules to refresh. Put some in .claude/context/."


def deliver(ledger: Ledger, facts: Facts, dues: Sequence[Due]) -> Plan:
    """Queue what the findings come to. The first of them names the delivery."""
    agent = ledger.agent(facts.event)
    choice = choose(facts, ledger, dues)
    _credit_host(agent, choice, facts.now)
    in_part = _cut_down(agent, choice, facts)
    clocks.note_fired(agent.clocks, dues)
    is_full, is_first = any(due.full for due in dues), agent.window is Window.NEW
    is_first = is_first and dues[0].cause is Cause.OPENING
    if is_full:
        clocks.restart(agent.clocks, dues, facts.now, not choice.has_failed, is_first)
        windows.note_refresh(agent)
    if choice.items or choice.removed or (is_full and choice.unreadable):
        return _send(ledger, facts, dues, choice, in_part, is_first)
    return Plan(messages=[_NOTHING] if dues[0].cause is Cause.REQUEST else [])


def _credit_host(agent: Agent, choice: Choice, now: float) -> None:
    outbox.void(agent, {item.name for item in choice.by_host})
    for item in choice.by_host:
        number = 0
        if item.name in choice.attached and agent.transcript:  # check it, like a delivery
            number = outbox.next_number(agent.outbox)
            receipts.expect(agent.receipts, number, item.path.removeprefix("~"), [item.name], now)
        trigger = choice.triggers.get(item.name, "")
        copy = copies.sent_copy(agent, item, Form.HOST, trigger, number)
        copies.enter(agent, item.name, copy, now)
        excerpts.note_whole(agent, item.name)
    copies.lapse(agent, choice.lapsed)


def _cut_down(agent: Agent, choice: Choice, facts: Facts) -> Mapping[str, Excerpt]:
    """Return the excerpts that stand for their items, and drop the items of which nothing goes."""
    parts = excerpts.choose(facts, agent, choice.items, choice.extents)
    excerpts.note_sent(agent, facts, parts, choice.triggers)
    idle = {name for name, excerpt in parts.excerpts.items() if not excerpt.text}
    for item in choice.items:
        if item.name not in parts.excerpts:
            excerpts.note_whole(agent, item.name)
        elif item.name in idle and parts.excerpts[item.name].extent is Extent.CHANGES:
            copies.note_same(agent, item)
        elif item.name in idle and not agent.has(item):  # a first digest names every file
            idle.remove(item.name)
    choice.items = [item for item in choice.items if item.name not in idle]
    return parts.excerpts


def _send(
    ledger: Ledger,
    facts: Facts,
    dues: Sequence[Due],
    choice: Choice,
    in_part: Mapping[str, Excerpt],
    is_first: bool,
) -> Plan:
    going = {item.name for item in choice.items}.union(choice.removed)
    dues = [due for due in dues if due.full or due.with_recap or going.intersection(due.names)]
    agent, first = ledger.agent(facts.event), dues[0]
    is_hold = isinstance(facts.event, (BeforeTool, Stop))
    prompts = ledger.main.clocks.prompts
    order = Order(
        title=_title(dues, prompts),
        intro=_intro(first, facts.event, going <= in_part.keys()),
        number=outbox.next_number(agent.outbox),
        items=_in_order(choice.items, facts.settings.mode == "analysis"),
        removed=choice.removed,
        in_full=choice.uncut,
        urgent={name for due in dues for name in due.names},
        excerpts=in_part,
    )
    pieces, parts = pack(order, facts.settings, facts.traits)
    copies.note_given(ledger, (piece.item for piece in pieces))
    outbox.put(agent, _queued(agent, facts, order.number, first, choice, pieces, parts))
    row = Delivery(
        time=facts.now,
        agent=agent.id,
        delivery=order.number,
        interaction=prompts,
        trigger=first.trigger,
        reason=first.reason,
        full=first.full,
        scope=(),
        tokens=0,
        success=not choice.has_failed,
    )
    tokens = sum(count_tokens(render.text_of(part)) for part in parts)
    notice = Notice(
        order.title, pieces, choice.unreadable, tokens, max(0, len(parts) - facts.hooks)
    )
    is_long = first.full and isinstance(facts.event, Prompt) and not is_first
    return Plan(parts, _shown(notice, is_long, ledger, facts), is_hold, history=[row])


def _intro(first: Due, event: Event, is_all_excerpts: bool) -> str:
    if isinstance(event, Stop):
        return render.UNFINISHED
    if isinstance(event, BeforeTool):
        return render.BREACH if first.trigger == checking.TRIGGER else render.HOLD
    return render.FULL if first.full else render.NO_REPLY if is_all_excerpts else render.TARGETED


def _title(dues: Sequence[Due], prompts: int) -> str:
    first = dues[0]
    if first.full and first.cause in (Cause.CLOCK, Cause.REQUEST):
        kind = "Periodic" if first.cause is Cause.CLOCK else "Manual"
        return f"[{kind} context refresh at interaction {prompts}]"
    reasons = [first.reason] if first.full else dict.fromkeys(due.reason for due in dues)
    return f"{TITLE}: {one_line('; '.join(reasons))}]"


def _in_order(items: Sequence[Item], is_analysis: bool) -> list[Item]:
    favoured = {
        item.name: item.tier.place_in_analysis
        for item in items
        if is_analysis and item.tier.place_in_analysis is not None
    }
    ordered = sorted(items, key=lambda item: favoured.get(item.name, item.tier.place))
    return [replace(i, priority=Priority.HIGH) if i.name in favoured else i for i in ordered]


def _queued(
    agent: Agent,
    facts: Facts,
    number: int,
    first: Due,
    choice: Choice,
    pieces: Sequence[Piece],
    parts: Sequence[render.Part],
) -> Queued:
    versions = {name: outbox.version_listed(name, facts) for name in choice.removed}
    kept = {name: Copy(form=Form.REMOVED, delivery=number) for name in choice.removed}
    offered = facts.offered
    for piece in pieces:
        item = piece.item
        if item.name in offered and not item.tier.stays_once_given:
            versions[item.name] = outbox.version_listed(item.name, facts)
        else:
            versions[item.name] = item.version
            if piece.extent is Extent.WHOLE or not agent.has(item):
                copy = _copy(agent, piece, choice.triggers[item.name], number)
                kept[item.name] = copy._replace(uncut=item.name in choice.uncut)
    layout = [[Passage(names, weight_of(text)) for names, text in part] for part in parts]
    in_order = [*(piece.item.name for piece in pieces), *choice.removed]
    versions = {name: versions[name] for name in in_order}
    in_part = tuple(it.item.name for it in pieces if it.extent is not Extent.WHOLE)
    return Queued(number, first.trigger, layout, versions, kept, excerpts=in_part)


def _copy(agent: Agent, piece: Piece, trigger: str, number: int) -> Copy:
    item = piece.item
    if piece.extent is not Extent.CHANGES:
        return copies.sent_copy(agent, item, piece.form, trigger, number)
    earlier = agent.copies[item.name]
    form = Form.WHOLE if earlier.form is Form.HOST else earlier.form
    return copies.copy_of(item, form, trigger, number)._replace(position=earlier.position)


def _shown(notice: Notice, is_long: bool, ledger: Ledger, facts: Facts) -> str:
    style = facts.settings.notice
    is_an_answer = notice.pieces and not any(piece.item.tier.heading for piece in notice.pieces)
    if style == "off" or is_an_answer:
        return ""
    if style == "full" and is_long:
        upcoming = clocks.next_refresh(ledger.main.clocks, facts.settings)
        return notice.full(facts.catalog.tiers, upcoming)
    is_warned_of = any(item.path in text for item in notice.unreadable for text in ledger.unshown)
    return (notice._replace(unreadable=()) if is_warned_of else notice).brief()
