"""Handing the parts of a long delivery to the hooks that wait beside this one.

hooks/wait.sh is the other half; docs/architecture.md explains the protocol.
"""

from __future__ import annotations

import time

from context_refresh.base import system

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

WAITERS = 4
TICKETS = 4  # the descriptor on which the launcher holds that FIFO
SWEEP_AFTER = 5.0


def _reversed_bits() -> bytes:
    table = [0]
    for bit in (128, 64, 32, 16, 8, 4, 2, 1):
        table += [value | bit for value in table]
    return bytes(table)


def checksum(data: bytes) -> int:
    """Return what POSIX `cksum` prints: zlib's CRC with every bit order reversed."""
    from zlib import crc32

    table = _reversed_bits()
    length = len(data).to_bytes((len(data).bit_length() + 7) // 8, "little")
    value = crc32(length.translate(table), crc32(data.translate(table), 0xFFFFFFFF))
    return int.from_bytes(value.to_bytes(4, "little").translate(table), "big")


class Relay:
    def __init__(self, folder: str, payload: bytes) -> None:
        self.folder = folder
        self._payload = payload
        self._stem = ""

    @property
    def stem(self) -> str:
        """The start of the names of this event's files, which its waiters can work out too."""
        self._stem = self._stem or f"{self.folder}/{checksum(self._payload)}"
        return self._stem

    def offer(self, replies: Sequence[bytes]) -> None:
        """Leave parts 2 and up for the waiters. Raises OSError, having left none."""
        if not replies:
            return
        try:
            for number in range(2, WAITERS + 2):  # an equal payload may have had more parts
                system.remove(f"{self.stem}.{number}")
            for number, reply in enumerate(replies, 2):
                system.replace_file(f"{self.stem}.{number}", reply)
        except OSError:
            self.withdraw()
            raise

    def withdraw(self) -> None:
        for number in range(2, WAITERS + 2):
            system.remove(f"{self.stem}.{number}")

    def set_guarded(self, is_guarded: bool) -> None:
        """Tell the launcher whether a tool call that is about to run needs Python at all."""
        if is_guarded:
            system.remove(f"{self.folder}/unguarded")
        elif not system.exists(f"{self.folder}/unguarded"):
            system.write_private(f"{self.folder}/unguarded", b"")

    def release(self) -> None:
        """Tell this event's waiters that there is nothing more to come."""
        try:
            self._sweep()
            if self._stem or not _all_tickets_taken():
                system.write_private(f"{self.stem}.done", b"")
        except OSError:
            pass  # they give up by themselves

    def _sweep(self) -> None:
        oldest = time.time() - SWEEP_AFTER
        for name in system.native.listdir(self.folder):
            path = f"{self.folder}/{name}"
            try:
                if "." in name and system.native.stat(path).st_mtime < oldest:
                    system.remove(path)
            except FileNotFoundError:  # another leader swept it
                continue


def _all_tickets_taken() -> bool:
    """A waiter that has a ticket waits for this process to end, and needs no done file."""
    native = system.native
    try:
        if system.WINDOWS or native.fstat(TICKETS).st_mode & 0o170000 != 0o010000:
            return False
        native.set_blocking(TICKETS, False)
        native.write(TICKETS, native.read(TICKETS, 4096))  # they may be another event's
    except BlockingIOError:
        return True
    except OSError:
        pass
    return False
