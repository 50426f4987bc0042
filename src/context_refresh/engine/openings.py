"""Setting up an agent's ledger when a conversation or a subagent starts, resumes or compacts."""

from __future__ import annotations

from context_refresh.engine.scene import Scene
from context_refresh.hosts.transcript import Transcript
from context_refresh.model import MAIN, Due
from context_refresh.schedule.moment import Moment
from context_refresh.state import Agent, Held
from context_refresh.store import archive
from context_refresh.store.conversation import Conversation

OWN_AGENT = "context-refresh:context-refresh"
_FORK_CANDIDATES = 20
_TAIL = 2 * 1024 * 1024
_NOT_INHERITED = ("session", "main", "folders", "tasks", "hook_seconds", "started_at")


def prepare(scene: Scene, moment: Moment) -> None:
    event, agent = scene.event, scene.agent
    if event.kind == "subagent_start":
        _start_subagent(scene)
    elif event.source == "compact":
        moment.compacted = True
    elif event.source == "fork" and not agent.started:
        _take_over_from_parent(scene)
    elif event.source in ("startup", "clear"):
        _start_anew(scene)
    if agent.id == MAIN:
        loaded = (item for item in scene.catalog.items if item.host_loads == "start")
        scene.ledger.host_versions = {item.name: item.version for item in loaded}
    if agent.started and event.source in ("resume", "fork"):
        for name, version in scene.ledger.host_versions.items():  # it brings its changed files
            agent.held.setdefault(name, Held(form="host", at=scene.now)).version = version


def _start_anew(scene: Scene) -> None:
    """Some hosts keep the conversation's id through a clear."""
    ledger, agent = scene.ledger, scene.agent
    if agent.started and not scene.traits.late_start:
        kept = ("id", "type", "folder", "cwd", "transcript", "offset", "deliveries")
        fields = {name: getattr(agent, name) for name in kept}
        vars(agent).clear()
        vars(agent).update(vars(Agent(**fields)))
        ledger.interactions = ledger.interval_from = ledger.last_refresh_at = 0
        ledger.manual_at = ledger.transition_at = ledger.indication_at = -1
    if scene.conversation.folder:
        archive.sweep(scene.now, scene.conversation.folder)


def _take_over_from_parent(scene: Scene) -> None:
    parent = _find_parent(scene)
    if parent is None:
        return
    inherited = {k: v for k, v in vars(parent.ledger).items() if k not in _NOT_INHERITED}
    vars(scene.ledger).update(inherited)
    # The fork's transcript repeats the parent's history, at other offsets.
    own = {"folder": scene.agent.folder, "offset": 0, "catching_up": True}
    vars(scene.agent).update(vars(parent.ledger.main), **own, awaited=[], landed={})
    if scene.settings.memory_enabled:
        from context_refresh.engine import remember

        remember.fork_from(scene, parent.ledger.session)
    scene.scan()


def _find_parent(scene: Scene) -> Conversation | None:
    """A fork does not name its parent, but it gives the size of the parent's last exchange."""
    conversations = archive.conversations_of(scene.catalog.project.checkout)
    for _, candidate in zip(range(_FORK_CANDIDATES), conversations):
        transcript = Transcript(scene.host, candidate.ledger.main.transcript)
        entries = transcript.entries(max(0, transcript.size() - _TAIL))
        sizes = [entry.tokens + entry.output_tokens for entry in entries if entry.kind == "usage"]
        if sizes[-1:] == [scene.event.context_tokens] and candidate.ledger.main.started:
            return candidate
    return None


def _start_subagent(scene: Scene) -> None:
    agent, ledger = scene.agent, scene.ledger
    if agent.started:  # resumed
        return
    task = next((task for task in ledger.tasks if task["type"].lower() == agent.type.lower()), None)
    if task:
        ledger.tasks.remove(task)
        scene.event.prompt = task["text"]
    if agent.type not in scene.traits.bare_agents:  # so that a file removed since is declared void
        for name, version in ledger.host_versions.items():
            agent.held[name] = Held(version=version, form="host")
    if agent.type in scene.traits.forked_agents:
        agent.started = True
        agent.held = {
            name: Held(**{**vars(held), "delivery": 0, "turn": -1})
            for name, held in ledger.main.held.items()
        }
        agent.met = dict(ledger.main.met)
        for item in scene.catalog.items:
            if item.activation == "news":
                agent.held[item.name] = Held(version=item.version, form="host")


def extras_for(scene: Scene, dues: list[Due]) -> list[Due]:
    """Return what an agent gets beside the rules when its window is new."""
    opening = next(
        (due for due in dues if due.trigger in ("session_start", "subagent", "compaction")), None
    )
    if opening is None or not scene.settings.allows(opening.trigger):
        return []
    agent, task = scene.agent, scene.event.prompt if scene.event.kind == "subagent_start" else ""
    names: list[str] = []
    if scene.catalog.has_knowledge:
        from context_refresh.engine import knowledge

        names += knowledge.for_agent(scene, task)
    if agent.id != MAIN and scene.settings.memory_enabled:
        from context_refresh.engine import remember

        names += remember.share(scene, task)
    if agent.type == OWN_AGENT:
        from context_refresh.engine import requests

        names += requests.reports(scene, ("status", "stats"))
    return [Due(opening.trigger, opening.reason, names)] if names else []
