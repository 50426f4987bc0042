"""Making one memory of two files."""

import os
from contextlib import suppress
from sqlite3 import Connection

from context_refresh.disk import fileio
from context_refresh.sources.memory import transfer
from context_refresh.sources.memory.database import SET_ASIDE, Database
from context_refresh.sources.memory.location import DATABASE, MARKER
from context_refresh.sources.memory.store import Store


def move_into(own: Database, stem: str, now: float) -> bool:
    """Take in the file with this stem, and remove it. Return False, and keep it, if that fails."""
    other = Database(stem + DATABASE, own.problems)
    if not _rename(other, own, now) and not _copy(other, own, now) and other.exists():
        return False
    folder, _, name = other.path.rpartition("/")
    for found in fileio.names_in(folder):
        if found.startswith(name + SET_ASIDE):  # kept, where forget_all looks
            with suppress(OSError):  # it is tried again the next time
                os.replace(f"{folder}/{found}", own.path + found.removeprefix(name))
    for ending in (DATABASE, f"{DATABASE}-wal", f"{DATABASE}-shm", MARKER):
        fileio.remove(stem + ending)
    return True


def _rename(other: Database, own: Database, now: float) -> bool:
    """The usual case takes no time at any size, and keeps the ids."""
    if own.exists():
        return False
    is_sound = other.read(lambda connection: Store(connection, now).next_id()) is not None
    other.close()
    if not is_sound or os.path.lexists(f"{other.path}-wal"):  # another program has it open
        return False
    try:
        os.link(other.path, own.path)  # unlike a rename, it replaces nothing
    except OSError:
        return False
    return True


def _copy(other: Database, own: Database, now: float) -> bool:
    document = other.read(lambda connection: transfer.export(Store(connection, now)))
    other.close()
    if document is None:
        return False

    def job(connection: Connection) -> int:
        store = Store(connection, now)
        store.announce()  # the user was told when the other file was made
        for conversation in document["conversations"]:
            # Both files read it from the one transcript, so the one that read further has it all.
            session = conversation["session"]
            if conversation["position"] > store.position(session):
                store.rows("DELETE FROM nodes WHERE session = ?", session)
        return transfer.restore(store, document, clean=str)  # it was masked when it was stored

    return own.write(job, durable=True) is not None
