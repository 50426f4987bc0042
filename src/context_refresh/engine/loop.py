"""One event: bring the ledger up to date, ask what is due, and deliver it."""

from __future__ import annotations

from context_refresh.disk import pathnames
from context_refresh.engine import whereabouts
from context_refresh.engine.observe import fingerprint, observe
from context_refresh.engine.scene import Scene
from context_refresh.hosts.transcript import Transcript
from context_refresh.model import MAIN, Due, Problem, Reply
from context_refresh.schedule import changes, clocks
from context_refresh.schedule.moment import Moment, intent_of, what_is_due

_RETRY_AFTER = (1, 3, 7)  # prompts since the failure: waits of 1, 2 and 4


def handle(scene: Scene, for_all_hooks: bool = False) -> Reply:
    """Answer the scene's event, changing its ledger in memory. A hook takes just its own part."""
    event, agent = scene.event, scene.agent
    _arrive(scene)
    moment = Moment(event=event, ledger=scene.ledger, agent=agent, settings=scene.settings)
    clocks.advance(moment, scene.now)
    is_served = agent.id == MAIN or scene.settings.allows("subagent", users_own=True)
    if not scene.settings.enabled or not is_served:
        agent.started = agent.started and event.kind != "start"
        scene.ledger.enabled = scene.settings.enabled
        _abandon_outbox(scene)
        _count_prompt_hooks(scene)
        return Reply()

    if event.kind == "before_tool":
        from context_refresh.engine.before_tool import before_tool

        reply = before_tool(scene, moment)
    elif event.kind in ("before_compact", "end"):
        _capture(scene)
        if event.kind == "end":  # its subagents end with it
            _abandon_outbox(scene)
            scene.conversation.discard_parts()
        reply = Reply()
    else:
        reply = _step(scene, moment)
    if agent.outbox and (event.can_inject or reply.hold) and not reply.parts:
        from context_refresh.ledger import outbox

        count = scene.hooks() if for_all_hooks else 1
        reply.parts = outbox.take_up_to(count, scene.conversation, agent, event, scene.now)
    return _leave(scene, reply)


def _arrive(scene: Scene) -> None:
    event, ledger, agent = scene.event, scene.ledger, scene.agent
    agent.type = event.agent_type or agent.type
    agent.transcript = event.transcript or agent.transcript
    agent.folder = agent.folder or ledger.main.folder or pathnames.absolute(event.folder or ".")
    if not ledger.started_at:
        ledger.started_at, ledger.host = scene.now, scene.host.NAME
        agent.catching_up = event.source not in ("startup", "clear")
    if event.kind == "start":
        scene.scan()
    else:
        scene.open_catalog()
    if event.cwd and event.cwd != (agent.cwd or agent.folder):
        whereabouts.follow_worktree(scene)
    ledger.checkout = scene.catalog.project.checkout
    is_recorded = scene.settings.enabled and scene.settings.memory_enabled
    if is_recorded and ledger.is_unrecorded:
        ledger.record_from = Transcript(scene.host, ledger.main.transcript).size()
    ledger.is_unrecorded = not is_recorded
    if scene.conversation.was_damaged:
        message = "this conversation's state was damaged, so its count starts again"
        scene.warn([Problem("context-refresh", message, "none is needed")])


def _step(scene: Scene, moment: Moment) -> Reply:
    event, ledger, agent = scene.event, scene.ledger, scene.agent
    if event.kind in ("start", "subagent_start"):
        from context_refresh.engine import openings

        openings.prepare(scene, moment)
        _abandon_outbox(scene)
    observe(scene, moment)
    if event.kind == "stop":
        _end_turn(scene, moment)
    elif event.kind == "after_tools":
        _end_batch(scene)
    unreadable_for = ledger.interactions - ledger.unreadable_at if ledger.unreadable_at >= 0 else 0
    if event.from_user and unreadable_for in _RETRY_AFTER:
        scene.need_texts()
    asked = _what_was_asked(scene, moment)
    _review_outbox(scene, moment)
    _meet_conditions(scene, moment)

    moment.settings, moment.branch = scene.settings, scene.catalog.branch
    dues = what_is_due(moment) + asked
    if event.kind == "after_tools":
        agent.task = changes.task_after(moment)
    if agent.id == MAIN:
        ledger.branch = scene.catalog.branch or ledger.branch
    if event.kind in ("prompt", "after_tools"):
        agent.recent = ()
    if not dues and not (agent.pending and event.can_inject):
        return _quiet(scene, moment)
    from context_refresh.engine.deliver import deliver

    reply = deliver(scene, moment, dues)
    if skip := _quiet(scene, moment).notice:
        reply.notice = f"{reply.notice}\n{skip}".strip()
    return reply


def _abandon_outbox(scene: Scene) -> None:
    if scene.agent.outbox:
        from context_refresh.ledger import outbox

        outbox.abandon(scene.agent)


def _review_outbox(scene: Scene, moment: Moment) -> None:
    if moment.compacted:
        _abandon_outbox(scene)
    elif scene.agent.outbox:
        from context_refresh.ledger import outbox

        outbox.review(scene.conversation, scene.agent, scene.versions())


def _count_prompt_hooks(scene: Scene) -> None:
    left = sum(queued.parts - queued.taken for queued in scene.agent.outbox)
    scene.ledger.prompt_hooks = min(max(scene.prompt_hooks(), left), scene.traits.parts)


def _quiet(scene: Scene, moment: Moment) -> Reply:
    ledger = scene.ledger
    if ledger.skip_shown or not clocks.is_put_off(moment) or scene.settings.notice == "off":
        return Reply()
    from context_refresh.render.notice import skipped

    ledger.skip_shown = True
    notice = skipped(ledger.manual_at, clocks.next_refresh(ledger, scene.settings))
    return Reply(notice=notice.replace("\n", " ") if scene.settings.notice == "brief" else notice)


def _what_was_asked(scene: Scene, moment: Moment) -> list[Due]:
    """Return what the user's words, a skill, or a subagent's task call for."""
    event = scene.event
    dues: list[Due] = []
    if event.from_user and event.agent == MAIN:
        moment.intent = intent_of(event.prompt)
        if scene.settings.memory_enabled or "remember" in event.prompt.lower():
            _listen(scene)
    is_command = event.from_user and event.prompt.lstrip().startswith(("/", "$"))
    if is_command or moment.intent or any(call.name == "Skill" for call in event.calls):
        from context_refresh.engine import requests

        dues += requests.answer(scene, moment)
    if event.from_user and scene.catalog.knowledge_cues and not dues:
        from context_refresh.sources.knowledge.cues import is_cued

        if is_cued(scene.catalog.knowledge_cues, event.prompt):
            from context_refresh.engine import knowledge

            dues += knowledge.for_task(scene, event.prompt)
    return dues


def _listen(scene: Scene) -> None:
    from context_refresh.sources.memory import cues

    prompt = scene.event.prompt
    scene.ledger.capture_due = scene.ledger.capture_due or cues.worth_capturing(prompt)
    if pins := cues.pins_in(prompt):
        from context_refresh.engine import remember

        remember.pin(scene, pins)


def _meet_conditions(scene: Scene, moment: Moment) -> None:
    event = scene.event
    text = event.prompt if event.from_user or event.kind == "subagent_start" else ""
    calls = [call for call in event.calls if not call.failed]
    touched, named = whereabouts.touched_by(scene, calls), whereabouts.named_in(scene, text)
    whereabouts.discover_subfolders(scene, touched + named)
    moment.items = scene.agents_items()
    scoped = [i for i in moment.items.values() if i.activation == "conditional" and not i.same_as]
    if scoped and (touched or text):
        from context_refresh.schedule.scope import conditions_met

        met, waiting = conditions_met(scoped, touched, named, text), scene.agent.waiting()
        scene.agent.met.update(dict.fromkeys(met, scene.ledger.interactions))
        moment.met = [name for name in met if name not in waiting]


def _end_batch(scene: Scene) -> None:
    agent = scene.agent
    for name in agent.holding:  # however large the batch was, the retry must pass
        if name in agent.held:
            agent.held[name].call = agent.calls
    agent.holding = agent.held_calls = ()
    failed = [call.id for call in scene.event.calls if call.failed]
    scene.ledger.tasks = [task for task in scene.ledger.tasks if task["call"] not in failed]


def _end_turn(scene: Scene, moment: Moment) -> None:
    ledger, reply = scene.ledger, scene.event.reply
    if reply:
        moment.said = [*moment.said, reply]
        scene.agent.closing_words = fingerprint(reply)
    if scene.settings.memory_enabled and scene.agent.id == MAIN:
        from context_refresh.sources.memory.cues import worth_capturing

        is_due = ledger.capture_due or changes.is_capture_overdue(ledger)
        if is_due or any(map(worth_capturing, moment.said)):
            _capture(scene)
            scene.scan()


def _capture(scene: Scene) -> None:
    if scene.settings.memory_enabled:
        from context_refresh.engine import remember

        remember.capture(scene)


def _leave(scene: Scene, reply: Reply) -> Reply:
    event, ledger, settings = scene.event, scene.ledger, scene.settings
    scene.agent.cwd = event.cwd
    _count_prompt_hooks(scene)
    if scene.has_texts:
        has_errors = any(item.error for item in scene.catalog.items)
        if not has_errors or ledger.unreadable_at < 0:
            ledger.unreadable_at = ledger.interactions if has_errors else -1
    if event.agent == MAIN:
        ledger.enabled = True
        ledger.next_refresh_at = clocks.next_refresh(ledger, settings)
        ledger.compression_trigger = settings.compression_trigger if settings.memory_enabled else 0
        if event.can_inject and ledger.unshown:
            reply.notice = "\n".join(filter(None, [reply.notice, *ledger.unshown]))
            ledger.unshown = []
    return reply
