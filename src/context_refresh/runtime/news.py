"""Reading what transcripts show: an agent's news, a subagent's task, a fork's parent."""

import time
from collections.abc import Iterator
from itertools import islice
from typing import Optional

from context_refresh.core import receipts
from context_refresh.core.facts import News
from context_refresh.core.ledger import Agent, Ledger, Window
from context_refresh.hosts.protocol import Host
from context_refresh.hosts.transcript import Transcript
from context_refresh.model import EntryKind
from context_refresh.store import archive

MOST_UNREAD = 32 * 1024 * 1024
_TAIL = 2 * 1024 * 1024
_LONGEST_LAG = 0.8  # seconds by which a host's writes may trail its hooks
_FORK_CANDIDATES = 20
_NOT_NEWS = (EntryKind.CALL, EntryKind.RESULT, EntryKind.WOKEN, EntryKind.INTERRUPTED)


def read_news(transcript: Transcript, offset: int, is_history: bool) -> News:
    size = transcript.size()
    if size in (0, offset):
        return News(offset=offset, is_history=is_history)
    has_gap = not 0 < size - offset <= MOST_UNREAD
    start = max(0, size - _TAIL) if has_gap else offset
    entries = [it for it in transcript.entries(start) if it.refused or it.kind not in _NOT_NEWS]
    return News(entries, transcript.offset, is_history or size < offset, has_gap)


def wait_for_rows(transcript: Transcript, news: News, agent: Agent, now: float) -> News:
    """Before anything counts as lost, give the host time to write its row."""
    began = time.monotonic()
    while any(
        0 <= now + time.monotonic() - began - due_since < _LONGEST_LAG
        for due_since in _unwritten(agent, news)
    ):
        time.sleep(0.02)
        more = read_news(transcript, news.offset, news.is_history)
        news = more._replace(entries=[*news.entries, *more.entries])
    return news


def _unwritten(agent: Agent, news: News) -> Iterator[float]:
    """Yield the times of our parts, and of a compaction, whose rows the present step needs."""
    yield from (part.at for part in receipts.overdue(agent.receipts, news))
    is_unshown = agent.unannounced < 0 and all(
        e.kind is not EntryKind.COMPACTED for e in news.entries
    )
    if is_unshown and agent.loading.may_return:
        yield agent.clocks.last_event


def find_parent(host: Host, repository: str, size: int) -> Optional[Ledger]:
    """A fork does not name its parent, but it gives the size of the parent's last exchange."""
    for candidate in islice(archive.conversations_of(repository), _FORK_CANDIDATES):
        main = candidate.ledger.main
        transcript = Transcript(host, main.transcript)
        entries = transcript.entries(max(0, transcript.size() - _TAIL))
        sizes = [it.tokens + it.output_tokens for it in entries if it.kind is EntryKind.USAGE]
        if sizes[-1:] == [size] and main.window is not Window.NEW:
            return candidate.ledger
    return None
