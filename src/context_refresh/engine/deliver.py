"""From what is due to what goes out: now, later, or through the host itself."""

from __future__ import annotations

from collections.abc import Sequence

from context_refresh.disk import fileio
from context_refresh.disk.pathnames import from_home
from context_refresh.engine import openings
from context_refresh.engine.scene import Scene
from context_refresh.engine.send import copy_of, send
from context_refresh.ledger import outbox
from context_refresh.model import MAIN, Due, Reply
from context_refresh.schedule import clocks
from context_refresh.schedule.changes import BRIEF, is_capture_overdue
from context_refresh.schedule.choice import Choice, choose
from context_refresh.schedule.moment import Moment
from context_refresh.state import Awaited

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

    if scene.traits.late_start and dues[0].trigger == "session_start":
        dues[0].fresh_window = True
    _gather(scene, dues)
    dues += openings.extras_for(scene, dues)
    moment.items = {**scene.agents_items(), **scene.extras}
    moment.still_true = [n for n in agent.held if n not in moment.items and _still_holds(scene, n)]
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
        if dues[0].trigger == "user_request" and not dues[0].again:
            scene.tell("There are no rules to refresh. Put some in .claude/context/.")
        return Reply()
    return send(scene, dues, choice, hold)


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


def _still_holds(scene: Scene, name: str) -> bool:
    """Only a rule or a pin that is really gone is void; the rest just stop being repeated."""
    tier, _, path = name.partition(":")
    catalog = scene.catalog
    if tier == "memory":
        return (
            not path.startswith("pin/") or catalog.is_partial or not scene.settings.memory_enabled
        )
    if tier == "knowledge":
        return True
    if tier != "native" and not catalog.is_partial:
        return False
    files = [from_home(path, top) for top in (catalog.project.root, catalog.project.checkout)]
    return any(map(_has_text, files))


def _has_text(file: str) -> bool:
    try:
        return bool(fileio.read_bytes(file, 4096).strip())
    except OSError:
        return False


def _loaded_by_host(scene: Scene, moment: Moment) -> list[str]:
    """Return the instruction files that the host attaches to this batch by itself."""
    natives = [moment.items[name] for name in moment.met if name in moment.items]
    natives = [item for item in natives if item.host_loads == "touch"]
    if not natives:
        return []
    from context_refresh.engine.whereabouts import touched_by
    from context_refresh.parsers.globs import covers

    calls = [call for call in scene.event.calls if call.loads_instructions and not call.failed]
    paths = touched_by(scene, calls)
    return [item.name for item in natives if covers(item.globs, paths)]


def _credit_host(scene: Scene, choice: Choice, forecast: Sequence[str]) -> None:
    agent = scene.agent
    outbox.void(agent, {item.name for item in choice.by_host})
    for item in choice.by_host:
        held = copy_of(item, "host", choice.triggers.get(item.name, ""))
        agent.enter(item.name, held, scene.now)
        if item.name in forecast:  # check that it came true, like a delivery
            held.delivery = agent.deliveries = agent.deliveries + 1
            marks = [item.path.removeprefix("~")]
            agent.awaited.append(
                Awaited(number=held.delivery, marks=marks, offset=agent.offset, at=scene.now)
            )
    for name in choice.lapsed:
        agent.held[name].stale = True
    for name in choice.retired:
        agent.held[name].form = "removed"


def _note_triggers(scene: Scene, dues: Sequence[Due]) -> None:
    ledger = scene.ledger
    scene.agent.started = scene.agent.started or any(due.full for due in dues)
    for due in dues:
        if due.trigger == "task_transition":
            ledger.transition_at = ledger.interactions
        elif due.trigger == "user_indication":
            ledger.indication_at = ledger.interactions
