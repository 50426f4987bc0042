"""Turning what is due into a reply, and writing it in the ledger."""

from __future__ import annotations

from context_refresh.base import system
from context_refresh.base.text import count_tokens, one_line
from context_refresh.config.load import from_home
from context_refresh.engine import openings
from context_refresh.model import MAIN, TIERS, Reply, Traits
from context_refresh.schedule import clocks
from context_refresh.schedule.changes import BRIEF, is_capture_overdue
from context_refresh.schedule.choice import choose
from context_refresh.schedule.moment import is_for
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
    from context_refresh.schedule.moment import Moment
    from context_refresh.selection.fit import Piece

# The ledger itself shows these to be due, so an event that can't carry text need not keep them.
_FOUND_AGAIN = ("change", "knowledge_creation", "tool_calls", "tokens", "time_based")


def deliver(scene: Scene, moment: Moment, dues: list[Due], hold: bool = False) -> Reply:
    agent = scene.agent
    if moment.compacted:
        _forget_window(scene)
    if not scene.event.can_inject and not hold:
        waiting = [(due.trigger, due.names) for due in agent.pending]
        agent.pending += [
            d for d in dues if d.trigger not in _FOUND_AGAIN and (d.trigger, d.names) not in waiting
        ]
        return Reply()
    if not hold:
        dues, agent.pending = sorted(agent.pending + dues, key=_precedence), []

    _gather(scene, dues)
    dues += openings.extras_for(scene, dues)
    moment.items = {item.name: item for item in scene.catalog.items if is_for(item, agent)}
    moment.items.update(scene.extras)
    moment.still_on_disk = [
        name
        for name in agent.held
        if name.startswith("native:") and name not in moment.items
        if system.exists(from_home(name.partition(":")[2], scene.catalog.project.root))
    ]
    forecast = _loaded_by_host(scene, moment)
    choice = choose(moment, dues, scene.traits, forecast)
    _credit_host(scene, choice, forecast)

    is_full = any(due.full for due in dues)
    if is_full:
        clocks.restart(moment, dues, scene.now, counts=not choice.has_failed)
        if dues[0].trigger == "session_start" and scene.ledger.interactions == 1:
            scene.ledger.interval_from = 0  # a start that had to wait for the first prompt
    _note_triggers(scene, dues)
    if not choice.items and not choice.removed and not (is_full and choice.unreadable):
        if dues[0].trigger == "user_request":
            scene.tell("There are no rules to refresh. Put some in .claude/context/.")
        return Reply()
    return _send(scene, dues, choice, hold)


def _precedence(due: Due) -> tuple[bool, bool]:
    return not due.full, due.trigger != "user_request"


def _forget_window(scene: Scene) -> None:
    agent, event = scene.agent, scene.event
    keeps = scene.traits.keeps_last_delivery and event.turn and event.turn == agent.recent_turn
    for name, held in agent.held.items():
        held.stale = not (keeps and name in agent.recent)
    agent.awaited, agent.landed, agent.recent = [], {}, ()
    agent.pending = [due for due in agent.pending if not due.again]
    agent.context = agent.messages = 0


def _gather(scene: Scene, dues: Sequence[Due]) -> None:
    """Save memory where the brief or a share may go out, and read the texts."""
    recalls = any(due.full or BRIEF in due.names for due in dues)
    if recalls and scene.settings.memory_enabled and _is_memory_behind(scene, dues):
        from context_refresh.engine import remember

        if remember.capture(scene):
            scene.has_texts = False
    scene.need_texts()


def _is_memory_behind(scene: Scene, dues: Sequence[Due]) -> bool:
    """The last few prompts are still before the main agent, so its brief can do without them."""
    ledger = scene.ledger
    if scene.event.source in ("startup", "clear"):
        return False
    if scene.agent.id != MAIN or any(due.trigger == "compaction" for due in dues):
        return True
    return ledger.capture_due or is_capture_overdue(ledger) or scene.event.kind == "after_tools"


def _loaded_by_host(scene: Scene, moment: Moment) -> list[str]:
    """Return the instruction files that the host attaches to this batch by itself."""
    natives = [moment.items[name] for name in moment.met if name in moment.items]
    natives = [item for item in natives if item.host_loads == "touch"]
    if not natives:
        return []
    from context_refresh.engine.whereabouts import touched_by
    from context_refresh.schedule.scope import covers

    calls = [call for call in scene.event.calls if call.loads_instructions and not call.failed]
    paths = touched_by(scene, calls)
    return [item.name for item in natives if covers(item.globs, paths)]


def _credit_host(scene: Scene, choice: Choice, forecast: Sequence[str]) -> None:
    agent = scene.agent
    for item in choice.by_host:
        held = record(scene, item, "host", choice.triggers.get(item.name, ""))
        if item.name in forecast:  # check that it came true, like a delivery
            held.delivery = agent.deliveries = agent.deliveries + 1
            marks = [item.path.removeprefix("~")]
            agent.awaited.append(
                Awaited(number=held.delivery, marks=marks, offset=agent.offset, at=scene.now)
            )
    for name in choice.lapsed:
        agent.held[name].stale = True


def _note_triggers(scene: Scene, dues: Sequence[Due]) -> None:
    ledger = scene.ledger
    scene.agent.started = scene.agent.started or any(due.full for due in dues)
    for due in dues:
        if due.trigger == "task_transition":
            ledger.transition_at = ledger.interactions
        elif due.trigger == "user_indication":
            ledger.indication_at = ledger.interactions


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


def _send(scene: Scene, dues: list[Due], choice: Choice, hold: bool) -> Reply:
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
