"""The way in for a host's hooks. Whatever happens, it prints at most one reply and exits 0."""

import _thread
import sys
import time

from context_refresh.disk import bare
from context_refresh.door import files
from context_refresh.door.visit import Visit

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import NoReturn

    from context_refresh.door.visit import Answer

SECONDS_ALLOWED = 5.0
LARGEST_PAYLOAD = 32 * 1024 * 1024
_MOST_GUESSES = 8  # at whether the input is whole; each parses all of it


def answer(visit: Visit) -> "Answer":
    if quiet := visit.at_the_door():
        return quiet
    from context_refresh.runtime import turn

    return turn.answer(visit)


class Hook:
    def __init__(self, visit: Visit) -> None:
        self.visit = visit
        self.stage = "waiting for the host's input"
        self._leaving = _thread.allocate_lock()

    def run(self) -> "NoReturn":
        _thread.start_new_thread(self._give_up_in_time, ())
        try:
            self.visit.receive(*_read_payload())
            self.stage = "reading the rules"
            self._leave(answer(self.visit))
        except Exception as error:
            from context_refresh.runtime import faults

            self._leave((faults.answer_error(self.visit, error), self.visit.leave))

    def _give_up_in_time(self) -> None:
        time.sleep(SECONDS_ALLOWED)
        try:
            from context_refresh.runtime import faults

            cause = f"gave up after {SECONDS_ALLOWED:.0f} seconds {self.stage}"
            self._leave((faults.answer_timeout(self.visit, cause), lambda: None))
        finally:
            bare.system._exit(0)

    def _leave(self, answer: "Answer") -> "NoReturn":
        """Print, and only then commit: what a killed hook had taken is still due."""
        output, commit = answer
        try:
            if self._leaving.acquire(timeout=1):  # for good: the other thread must not print too
                while output:
                    output = output[bare.system.write(1, output) :]
                commit()
        except Exception:
            from context_refresh.runtime import faults

            faults.log_fault()
        finally:
            bare.system._exit(0)  # tearing the interpreter down costs a fifth of its start


def _read_payload() -> "tuple[bytes, object]":
    """Read to the end of the input, or of a whole document if the host leaves it open."""
    data, guesses = bytearray(), 0
    while chunk := bare.system.read(0, 256 * 1024):
        data += chunk
        if len(data) > LARGEST_PAYLOAD:
            from context_refresh.runtime.faults import PayloadError

            raise PayloadError("is larger than 32 MiB")
        if chunk.rstrip().endswith(b"}") and guesses < _MOST_GUESSES:
            guesses += 1
            if (payload := files.parse(bytes(data))) is not None:
                return bytes(data), payload
    return bytes(data), files.parse(bytes(data))


def main() -> "NoReturn":
    if bare.is_disabled():
        sys.exit()
    host, hint, role = sys.argv[1:4]
    Hook(Visit(host, hint, role, began=time.monotonic() - time.process_time())).run()
