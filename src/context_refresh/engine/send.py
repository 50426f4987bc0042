"""Wording what was chosen, and putting it in the outbox."""

from __future__ import annotations

from collections.abc import Sequence

from context_refresh.engine.scene import Scene
from context_refresh.ledger import outbox
from context_refresh.model import MAIN, TIERS, Due, Item, Reply, Traits
from context_refresh.render import parts as render
from context_refresh.render.fit import Piece
from context_refresh.render.notice import Notice
from context_refresh.render.pack import Order, pack
from context_refresh.schedule import clocks
from context_refresh.schedule.choice import Choice
from context_refresh.state import Held, Queued
from context_refresh.text.strings import count_tokens, one_line


def copy_of(item: Item, form: str, trigger: str, delivery: int = 0) -> Held:
    copy = Held(version=item.version, form=form, trigger=trigger, delivery=delivery)
    if item.outlined:
        copy.outlined = True
    return copy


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
        urgent={name for due in dues for name in due.names},
    )
    traits = scene.traits
    if hold:
        traits = Traits(part_size=traits.hold_size, counts_bytes=traits.counts_bytes)
    pieces, parts = pack(order, scene.settings, traits)
    _note_knowledge(scene, pieces)
    outbox.put(scene.conversation, agent, _queued(scene, first, choice, pieces), parts)
    scene.conversation.log(
        time=scene.now,
        agent=agent.id,
        delivery=order.number,
        interaction=scene.ledger.interactions,
        trigger=first.trigger,
        reason=first.reason,
        full=first.full,
        scope=[],  # each part adds its own, and its tokens, when it is taken
        tokens=0,
        success=not choice.has_failed,
    )
    notice = Notice(
        title=order.title,
        pieces=pieces,
        unreadable=choice.unreadable,
        tokens=sum(count_tokens(render.text_of(part)) for part in parts),
        parts_left=max(0, len(parts) - scene.hooks()),
    )
    return Reply(notice=_shown(scene, notice, first), hold=hold)


def _note_knowledge(scene: Scene, pieces: Sequence[Piece]) -> None:
    for piece in pieces:
        if piece.item.tier == "knowledge" and piece.item.name not in scene.ledger.knowledge:
            scene.ledger.knowledge.append(piece.item.name)
    if any(item.tier == "knowledge" for item in scene.extras.values()):
        scene.scan()  # so that the catalog has, and watches, what was just loaded


def _queued(scene: Scene, first: Due, choice: Choice, pieces: Sequence[Piece]) -> Queued:
    number, listed = scene.agent.deliveries, scene.versions()
    copies = {
        piece.item.name: copy_of(piece.item, piece.form, choice.triggers[piece.item.name], number)
        for piece in pieces
        if piece.item.tier == "knowledge" or piece.item.name not in scene.extras
    }
    names = [piece.item.name for piece in pieces] + choice.removed
    return Queued(
        number=number,
        trigger=first.trigger,
        versions={name: listed.get(name, "") for name in names},
        copies={**copies, **{name: Held(form="removed") for name in choice.removed}},
    )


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
