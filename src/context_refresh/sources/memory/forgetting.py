"""Forgetting, so that neither a waiting delivery nor a second reading brings the words back."""

import os
from collections.abc import Callable

from context_refresh.disk import fileio, places
from context_refresh.sources.memory.conversation import Memory
from context_refresh.sources.memory.database import SET_ASIDE
from context_refresh.sources.memory.erasing import candidates, erase, words_meant
from context_refresh.sources.memory.reading import known_transcripts
from context_refresh.sources.memory.search import listing
from context_refresh.sources.memory.store import Store, storable
from context_refresh.sources.memory.withheld import Withheld
from context_refresh.store import archive
from context_refresh.text.strings import counted, one_line


def forget(memory: Memory, what: str) -> list[str]:
    """Erase the one entry that an id or some words name; return its text."""
    what = storable(what)

    def job(store: Store) -> list[str]:
        nodes = store.nodes()
        found = candidates(nodes, what)
        if len(found) > 1:
            shown = "; ".join(one_line(line, 80) for line in listing(found[:5]))
            message = f"those words match {len(found)} entries, so none was forgotten: {shown}"
            memory.refuse(message, "give the id of the one to forget")
        if len(found) != 1:
            return []
        text = words_meant(found[0], what)
        Withheld(memory.stem).note_forgotten(memory.now, erase(store, nodes, found[0], text))
        return [text]

    return _for_good(memory, job) if memory.exists() else []


def forget_all(memory: Memory) -> list[str]:
    """Erase every node, and what conversations have said but not yet stored."""
    sizes = {session: it.size() for session, it in known_transcripts(memory).items()}

    def job(store: Store) -> list[str]:
        for session, size in sizes.items():  # for rows that have no time
            notebook = store.load(storable(session))
            if size > notebook.position:
                store.put_conversation(notebook.session, size, memory.now, notebook.state)
        Withheld(memory.stem).note_forgotten(memory.now, None)
        count = store.connection.execute("DELETE FROM nodes WHERE 1").rowcount
        return [f"everything ({counted(count, 'node')})"]

    is_in_use = memory.settings.memory_enabled and (sizes or os.path.isdir(places.data_root()))
    forgotten = _for_good(memory, job) if memory.exists() or is_in_use else ["everything (0 nodes)"]
    folder, _, name = memory.database.path.rpartition("/")
    for other in fileio.names_in(folder):
        if other.startswith(name + SET_ASIDE):
            fileio.remove(f"{folder}/{other}")
    return forgotten


def _for_good(memory: Memory, job: Callable[[Store], list[str]]) -> list[str]:
    forgotten = memory.write(job, durable=True) or []
    if forgotten:
        memory.mark_changed()
        archive.discard_waiting_text(memory.project.repository)
        if not memory.database.wipe_free_space():
            message = "forgotten, but its log keeps the text while another program has it open"
            memory.database.report(message, "close that program; the log is emptied when it does")
    return forgotten
