"""Finding other conversations' state, and sweeping away the old."""

from __future__ import annotations

import os
from collections.abc import Iterator

from context_refresh.disk import bare, fileio, pathnames, spelling
from context_refresh.disk.bare import conversation_folder
from context_refresh.store.conversation import SHELVES, Conversation, StateError
from context_refresh.text.strings import version_of

KEPT_SECONDS = 30 * 24 * 3600


def read_conversation(session: str) -> Conversation | None:
    """Return a conversation to look at, without locking it."""
    return _read(conversation_folder(session))


def _read(folder: str) -> Conversation | None:
    conversation = Conversation("", folder)
    try:
        conversation.load()
    except StateError:
        return None
    return conversation if conversation.ledger.session else None


def conversations_of(repository: str) -> Iterator[Conversation]:
    """Yield a project's conversations, the most recently active first."""
    shelf = f"{bare.state_root()}/conversations"
    folders = [f"{shelf}/{name}" for name in fileio.names_in(shelf)]
    for folder in sorted(folders, key=_modified, reverse=True):
        conversation = _read(folder)
        if conversation and spelling.is_same(conversation.ledger.checkout, repository):
            yield conversation


def discard_waiting_text(repository: str) -> None:
    """After a `forget`: a delivery that is under way may quote what was forgotten."""
    for conversation in conversations_of(repository):
        conversation.parts.discard(holding=(b'"memory:', b'"report:'))


def cache_folder(root: str) -> str:
    return f"{bare.state_root()}/cache/{version_of(root)}"


def sweep(now: float, running: str) -> None:
    """Remove old state. If the disk's clock is behind, the running conversation shows that."""
    now = min(now, _modified(running))
    for shelf in SHELVES:
        for name in fileio.names_in(f"{bare.state_root()}/{shelf}"):
            folder = f"{bare.state_root()}/{shelf}/{name}"
            if now - _modified(folder) > KEPT_SECONDS and is_ours(folder):
                import shutil

                shutil.rmtree(folder, ignore_errors=True)


def is_ours(folder: str) -> bool:
    """Tell whether we made this entry of a shelf: the user may have chosen a folder in use."""
    name = os.path.basename(folder)
    if os.path.basename(pathnames.parent(folder)) == "cache":
        return name == "bytecode" or (len(name) == 16 and not name.strip("0123456789abcdef"))
    marks = ("lock", "gate", "unguarded", "nopython")
    return any(file in marks or file.endswith(".done") for file in fileio.names_in(folder))


def _modified(path: str) -> float:
    try:
        return os.lstat(path).st_mtime
    except OSError:
        return 0.0
