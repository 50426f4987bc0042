"""Wording what was chosen, and writing it in the ledger."""

from __future__ import annotations

from context_refresh.base.text import count_tokens, one_line
from context_refresh.model import MAIN, TIERS, Reply, Traits
from context_refresh.schedule import clocks
from context_refresh.selection import render
from context_refresh.selection.notice import Notice
from context_refresh.selection.pack import Order, pack
from context_refresh.state import Awaited, Held, delivery_mark

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from context_refresh.engine.scene import Scene
    from context_refresh.model import Due, Item
    from context_refresh.schedule.choice import Choice
    from context_refresh.selection.fit import Piece


def record(scene: Scene, item: Item, form: str, trigger: str, delivery: int = 0) -> Held:
    agent = scene.agent
    earlier = agent.held.get(item.name)
    agent.held[item.name] = held = Held(
        version=item.version,
        form=form,
        trigger=trigger,
        at=round(scene.now, 3),
        turn=agent.turns,
        call=agent.calls,
        count=(earlier.count if earlier else 0) + (form != "host"),
        delivery=delivery,
    )
    if item.outlined:
        held.outlined = True
    return held


def _title(scene: Scene, dues: Sequence[Due]) -> str:
    first = dues[0]
    if first.full and first.trigger in clocks.NAMES:
        return f"[Periodic context refresh at interaction {scene.ledger.interactions}]"
    if first.full and first.trigger == "user_request":
        return f"[Manual context refresh at interaction {scene.ledger.interactions}]"
    reasons = [first.reason] if first.full else dict.fromkeys(due.reason for due in dues)
    return f"[Context refresh: {one_line('; '.join(reasons))}]"


def _in_order(scene: Scene, items: list[Item]) -> list[Item]:
    if scene.settings.mode != "analysis":
        return sorted(items, key=lambda item: TIERS.index(item.tier))
    for item in items:
        if item.tier in ("memory", "knowledge"):
            item.priority = "high"
    return sorted(items, key=lambda item: (item.tier != "memory", item.tier != "knowledge"))


def send(scene: Scene, dues: list[Due], choice: Choice, hold: bool) -> Reply:
    going = {item.name for item in choice.items}.union(choice.removed)
    dues = [due for due in dues if due.full or going.intersection(due.names)]
    agent, first = scene.agent, dues[0]
    agent.deliveries += 1
    order = Order(
        title=_title(scene, dues),
        intro=render.HOLD if hold else render.FULL if first.full else render.TARGETED,
        number=agent.deliveries,
        items=_in_order(scene, choice.items),
        removed=choice.removed,
        in_full=choice.in_full,
    )
    traits = scene.traits
    if hold:
        traits = Traits(part_size=traits.hold_size, counts_bytes=traits.counts_bytes)
    pieces, parts = pack(order, scene.settings, traits)
    tokens = sum(map(count_tokens, parts))
    _write_down(scene, choice, pieces, tokens)
    if not hold:
        marks = [delivery_mark(order.number, part + 1) for part in range(len(parts))]
        agent.awaited.append(
            Awaited(number=order.number, marks=marks, offset=agent.offset, at=scene.now)
        )
    scene.conversation.log(
        time=scene.now,
        agent=agent.id,
        delivery=order.number,
        interaction=scene.ledger.interactions,
        trigger=first.trigger,
        reason=first.reason,
        full=first.full,
        scope=[piece.item.name for piece in pieces] + choice.removed,
        tokens=tokens,
        success=not choice.has_failed,
    )
    notice = Notice(title=order.title, pieces=pieces, unreadable=choice.unreadable, tokens=tokens)
    return Reply(parts=parts, notice=_shown(scene, notice, first), hold=hold)


def _write_down(scene: Scene, choice: Choice, pieces: Sequence[Piece], tokens: int) -> None:
    agent, event = scene.agent, scene.event
    for piece in pieces:
        item = piece.item
        if item.tier == "knowledge" and item.name not in scene.ledger.knowledge:
            scene.ledger.knowledge.append(item.name)
        if item.tier == "knowledge" or item.name not in scene.extras:
            record(scene, item, piece.form, choice.triggers[item.name], agent.deliveries)
    for name in choice.removed:
        agent.held[name].form, agent.held[name].delivery = "removed", agent.deliveries
    if any(item.tier == "knowledge" for item in scene.extras.values()):
        scene.scan()  # so that the catalog has, and watches, what was just loaded
    if event.kind in ("prompt", "after_tools"):
        agent.recent_turn, agent.recent = event.turn, [piece.item.name for piece in pieces]
    if agent.context:  # or else a large refresh would set off the next
        agent.grown -= tokens
    in_use = {str(held.delivery) for held in agent.held.values()}
    agent.landed = {number: offset for number, offset in agent.landed.items() if number in in_use}


def _shown(scene: Scene, notice: Notice, first: Due) -> str:
    style = scene.settings.notice
    if style == "off" or (
        all(piece.item.tier == "report" for piece in notice.pieces) and notice.pieces
    ):
        return ""
    if (
        style == "full"
        and first.full
        and scene.event.from_user
        and scene.agent.id == MAIN
        and first.trigger != "session_start"
    ):
        notice.next_refresh = clocks.next_refresh(scene.ledger, scene.settings)
        return notice.full()
    if any(item.path in message for item in notice.unreadable for message in scene.ledger.unshown):
        notice.unreadable = ()  # the warning below says more
    return notice.brief()
