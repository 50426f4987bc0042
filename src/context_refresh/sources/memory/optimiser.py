"""Keeping memory small. Nothing here touches a pin or the record."""

from context_refresh.config.settings import Settings
from context_refresh.sources.memory.nodes import (
    LONG_TERM,
    OPEN,
    RECORDED,
    RETIRED,
    SHORT_TERM,
    WORKING,
    Node,
    Notebook,
    iso_time,
)
from context_refresh.sources.memory.store import Store
from context_refresh.sources.memory.terms import likeness, terms_of
from context_refresh.sources.memory.threads import add_summary, complete_thread, summarise
from context_refresh.text.strings import count_tokens

ACTIONS = ("remove_redundant", "merge_similar", "compress_thread", "archive_old")

_ALIKE = 0.8
_RECENT = 5  # short-term nodes that are left as they are, whatever their relevance
_MAX_RETIRED = 30
_DAY = 86_400
# Who leaves a full working tier first.
_WORTH = {"file": 0, "failure": 2, "risk": 2, "insight": 2, "summary": 3, "subgoal": 3, "goal": 6}


def tidy(notebook: Notebook, settings: Settings) -> dict[str, int]:
    """Run the actions on one conversation, and return how many nodes each took away."""
    notebook.state["messages"] = 0
    return {
        "remove_redundant": remove_redundant(notebook, settings),
        "merge_similar": merge_similar(notebook),
        "compress_thread": keep_within_limits(notebook, settings),
    }


def remove_redundant(notebook: Notebook, settings: Settings) -> int:
    """Drop steps that were repeated later, and those below the relevance floor."""
    steps = notebook.in_tier(SHORT_TERM)
    last = {node.content: node for node in steps}
    spare = [
        node
        for node in steps[:-_RECENT]
        if "call" not in node.detail
        and (last[node.content] is not node or node.relevance < settings.prune_threshold)
    ]
    notebook.remove(spare)
    return len(spare)


def merge_similar(notebook: Notebook) -> int:
    """Put one node, with the newest wording, in place of steps that say nearly the same."""
    waiting = [n for n in notebook.in_tier(SHORT_TERM)[:-_RECENT] if "call" not in n.detail]
    merged = 0
    while waiting:
        newest = waiting.pop()
        terms = terms_of(newest.content)
        alike = [node for node in waiting if likeness(terms_of(node.content), terms) >= _ALIKE]
        if alike:
            waiting = [node for node in waiting if node not in alike]
            merge(notebook, [*alike, newest], newest.content)
            merged += len(alike)
    return merged


def merge(notebook: Notebook, nodes: list[Node], content: str) -> None:
    node = add_summary(notebook, "merged", content, nodes)
    node.relevance = max(old.relevance for old in nodes)
    node.position = max(old.position for old in nodes)
    node.thread = nodes[-1].thread
    notebook.remove(nodes)


def keep_within_limits(notebook: Notebook, settings: Settings) -> int:
    """Summarise the oldest steps and shed working nodes until each limit holds."""
    steps = sorted(notebook.in_tier(SHORT_TERM), key=lambda node: node.position)
    count = max(0, len(steps) - settings.max_short_term_items)
    held = [node for node in notebook.nodes if node.tier != RETIRED and node.kind != "said"]
    excess = _tokens(held) - settings.memory_max_tokens * settings.summarize_threshold
    excess -= _tokens(steps[:count])
    while excess > 0 and count < len(steps) - 1:
        excess -= _tokens([steps[count]])
        count += 1
    thread = notebook.state.get("thread", 0)
    notebook.remove(node for node in steps[:count] if node.thread != thread)  # summarised already
    summarise(notebook, [node for node in steps[:count] if node.thread == thread])

    working = sorted((n for n in notebook.in_tier(WORKING) if n.kind not in RECORDED), key=_worth)
    shed = working[: max(0, len(working) - settings.max_working_items)]
    notebook.remove(shed)
    notebook.remove(sorted(notebook.in_tier(RETIRED), key=_retired_worth)[:-_MAX_RETIRED])
    return count + len(shed)


def _tokens(nodes: list[Node]) -> int:
    return sum(count_tokens(node.content) for node in nodes)


def _worth(node: Node) -> tuple[int, bool, int]:
    if node.kind == "task":
        return 5 if node.status in OPEN else 1, False, -node.id if node.status in OPEN else node.id
    return _WORTH.get(node.kind, 4), node.status == "edited", node.id


def _retired_worth(node: Node) -> tuple[int, bool]:
    retired_at = (node.detail.get("undo") or [[0]])[-1][0]
    return retired_at, node.kind != "file"


def close(notebook: Notebook) -> int:
    """Reduce a conversation to its long-term nodes, and return how many went."""
    notebook.timestamp = notebook.nodes[-1].timestamp if notebook.nodes else notebook.timestamp
    complete_thread(notebook)
    gone = [node for node in notebook.nodes if node.tier != LONG_TERM or node.kind in RECORDED]
    notebook.remove(gone)
    return len(gone)


def archive_old(store: Store, settings: Settings, current: str) -> int:
    """Reduce idle conversations to their long-term nodes, and keep that tier within its limit."""
    cutoff = max(0, store.now - settings.retention_days * _DAY)
    idle = store.rows(
        """SELECT session FROM conversations WHERE updated < ?1 AND session != ?2 AND EXISTS
        (SELECT 1 FROM nodes WHERE session = conversations.session AND tier != ?3) LIMIT 50""",
        *(cutoff, current, LONG_TERM),
    )
    archived = 0
    for (session,) in idle:
        notebook = store.load(session)
        archived += close(notebook)
        store.save(notebook, active=False)
    store.rows(
        """UPDATE nodes SET status = 'archived' WHERE tier = ? AND kind = 'thread_summary'
        AND status = 'completed' AND timestamp < ?""",
        *(LONG_TERM, iso_time(cutoff)),
    )
    return archived + trim_long_term(store, settings, current)


def trim_long_term(store: Store, settings: Settings, current: str) -> int:
    """Drop archived threads, then the oldest; this conversation's record goes last."""
    excess = store.counts(current)[LONG_TERM] - settings.max_long_term_items
    if excess <= 0:
        return 0
    spare = store.rows(
        """SELECT id FROM nodes WHERE tier = ?1 AND session != '' ORDER BY status != 'archived',
        session = ?2 AND kind = 'instruction', id LIMIT ?3""",
        *(LONG_TERM, current, excess),
    )
    store.delete(id for (id,) in spare)
    return len(spare)
