"""One hook's visit to a conversation, as far as the door can take it."""

import time

from context_refresh import __version__
from context_refresh.disk import bare
from context_refresh.door import files, listening, siblings

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    # What to print, and what to do once that has been printed.
    Answer = tuple[bytes, Callable[[], None]]


class Visit:
    """The launcher passes the host, its word for the event, and the hook's role."""

    def __init__(self, host: str, hint: str, role: str, began: float) -> None:
        self.host = host
        self.hint = hint
        self.role = role
        self.began = began  # by the monotonic clock
        self.number = int(role) if role.isdecimal() else 1
        self.data = b""
        self.payload: Any = None
        self.key = ""  # shared with its siblings
        self._locks: list[int] = []

    def receive(self, data: bytes, payload: object) -> None:
        self.data, self.payload = data.rstrip(), payload
        self.key = siblings.key_of(self.hint, self.role, self.data)

    def whose(self) -> "tuple[str, str]":
        """Guess the conversation and the agent. The engine sets no alarm where this is wrong."""
        get = self.payload.get
        agent = get("agent_id") or get("agentId")
        parent = agent and get("parentAgentId")
        session = get("conversation_id") or parent or get("session_id") or get("sessionId")
        return session, agent or "main"

    def at_the_door(self) -> "Answer | None":
        """Return the answer, or None to wake the engine."""
        try:
            session, agent = self.whose()
            folder = bare.conversation_folder(session)
            if siblings.is_idle(folder, self.hint, self.role):  # started with no launcher
                return b"", self.leave
            if self.key:  # kept while the engine starts, or else each sibling would start it too
                bare.make_folder(folder)
                self._lock(f"{folder}/turn-{self.key[-1]}")
            self._lock(f"{folder}/lock")
        except Exception:  # the engine meets the same fault, and can say what it is
            return None
        try:
            answer = self._answer(folder, agent)
        except Exception:
            answer = None
        if answer is None:
            bare.system.close(self._locks.pop())
        return answer

    def leave(self) -> None:
        while self._locks:
            bare.system.close(self._locks.pop())

    def _lock(self, path: str) -> None:
        if not bare.is_own(bare.state_root()):
            raise PermissionError
        self._locks.append(bare.lock(path))

    def _answer(self, folder: str, agent: str) -> "Answer | None":
        alarm = files.parse(files.read(files.alarm_file(folder, agent)))
        record, stamp = alarm["record"]
        if [__version__, self.host, stamp] != [alarm["release"], alarm["host"], bare.stamp(record)]:
            return None
        tally = files.read_tally(folder, agent, alarm["tally"]["serial"]) or alarm["tally"]
        is_first = siblings.is_first(tally["turns"], self.key, self.number)
        if is_first and not listening.is_silent(alarm, tally, self.hint, self.payload, time.time()):
            return None
        ready = "" if is_first else "".join(alarm["ready"][tally["taken"] :][:1])
        output = files.read(f"{folder}/{ready}").partition(b"\n")[2] if ready else b""
        tally["taken"] += bool(output)
        tally["turns"] = siblings.after_turn(tally["turns"], self.key, self.number)
        tally["seconds"] += time.monotonic() - self.began

        def commit() -> None:
            files.write_tally(folder, agent, tally)
            if output:
                bare.system.unlink(f"{folder}/{ready}")

        if output:
            return output, commit
        commit()  # if this fails, the engine has yet to count the event, and says what is wrong
        return b"", self.leave
