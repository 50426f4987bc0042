"""Learning what the transcript has gained since an agent's last event."""

from __future__ import annotations

import time

from context_refresh.engine.scene import Scene
from context_refresh.hosts.transcript import Transcript
from context_refresh.ledger import receipts
from context_refresh.model import Entry
from context_refresh.schedule.clocks import note_size
from context_refresh.schedule.moment import Moment

MOST_UNREAD = 8 * 1024 * 1024
_TAIL = 256 * 1024
_LONGEST_LAG = 0.8  # seconds by which a host's writes may trail its hooks


def observe(scene: Scene, moment: Moment) -> None:
    agent = scene.agent
    _read_news(scene, moment)
    if not agent.awaited or scene.event.kind not in ("prompt", "after_tools"):
        return
    for awaited in agent.awaited:
        awaited.events += 1
    while any(0 <= time.time() - awaited.at < _LONGEST_LAG for awaited in receipts.overdue(agent)):
        time.sleep(0.02)
        _read_news(scene, moment)
    for number in receipts.settle(agent):
        scene.conversation.log(agent=agent.id, lost=number)


def fingerprint(reply: str) -> int:
    """Enough to know a reply again when the transcript shows it, without storing its words."""
    return int.from_bytes(reply.strip()[-200:].encode("utf-8", "replace"), "big") % (2**31 - 1)


def _read_news(scene: Scene, moment: Moment) -> None:
    agent = scene.agent
    transcript = Transcript(scene.host, agent.transcript)
    size = transcript.size()
    if size in (0, agent.offset):
        return
    if not 0 < size - agent.offset <= MOST_UNREAD:  # replaced, or too long to read now
        agent.offset, agent.catching_up = max(0, size - _TAIL), True
        agent.awaited, agent.landed = [], {}
    for entry in transcript.entries(agent.offset):
        if entry.kind in ("injected", "loaded"):
            receipts.take_receipt(agent, entry)
        elif not agent.catching_up:
            _take(scene, moment, entry)
        elif entry.kind == "usage":
            agent.context = entry.tokens
    agent.offset, agent.catching_up = transcript.offset, False


def _take(scene: Scene, moment: Moment, entry: Entry) -> None:
    agent = scene.agent
    if entry.kind == "usage":
        note_size(agent, entry.tokens)
    elif entry.kind == "reply":
        if fingerprint(entry.text) != agent.closing_words:
            moment.said = [*moment.said, entry.text]
    elif entry.kind == "rewound":
        receipts.rewind(agent, entry.back_to)
    elif entry.kind == "compacted":
        agent.context = agent.grown = 0
        moment.compacted = moment.compacted or not scene.traits.announces_compaction
