"""The way in for a host's hooks. Whatever happens, it prints at most one reply and exits 0."""

from __future__ import annotations

import _thread
import sys
import time

from context_refresh import hosts
from context_refresh.base import fastjson, system
from context_refresh.engine.loop import handle
from context_refresh.engine.scene import Scene
from context_refresh.ledger import relay
from context_refresh.ledger.store import Conversation, StateError, conversation_folder
from context_refresh.model import Reply

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import NoReturn

    from context_refresh.model import Event

SECONDS_ALLOWED = 5.0
LARGEST_PAYLOAD = 32 * 1024 * 1024
_REPORT_IT = "if it happens again, report it with the host's version"


class PayloadError(Exception):
    """The host's input can't be used."""


class Hook:
    """One run. The launcher passes the host, its word for the event, and how parts travel."""

    def __init__(self, host: str, hint: str, part: str, relay_folder: str) -> None:
        self.host = hosts.load(host)
        self.hint = hint
        self.part = int(part)  # above 1, a waiter that has to make its own part
        self.relay_folder = relay_folder
        self.relay: relay.Relay | None = None
        self.event_name = hint
        self.stage = "waiting for the host's input"
        self._leaving = _thread.allocate_lock()

    def run(self) -> NoReturn:
        _thread.start_new_thread(self._give_up_in_time, ())
        try:
            event = self._read_event()
            self.stage = "reading the rules"
            self._leave(self._answer(event) if event else Reply())
        except PayloadError as error:
            self._fail(f"the hook's input {error}, so this event was skipped", _REPORT_IT)
        except Exception as error:
            from context_refresh.engine.faults import log_fault

            self._fail(f"an internal error ({type(error).__name__}); see {log_fault()}", _REPORT_IT)

    def _give_up_in_time(self) -> None:
        time.sleep(SECONDS_ALLOWED)
        fix = "run `context-refresh doctor` if it happens again"
        try:
            self._fail(f"gave up after {SECONDS_ALLOWED:.0f} seconds {self.stage}", fix)
        finally:
            system.native._exit(0)

    def _read_event(self) -> Event | None:
        data, payload = _read_payload()
        if self.relay_folder:
            self.relay = relay.Relay(self.relay_folder, data)
        if not isinstance(payload, dict):
            raise PayloadError("is not a JSON object" if data.strip() else "is empty")
        sender = hosts.sender(self.host, payload)
        self.host = sender or self.host
        event = sender.read_event(payload, self.hint) if sender else None
        if event and not event.session:
            raise PayloadError("names no conversation")
        self.event_name = event.name if event else self.hint
        return event

    def _answer(self, event: Event) -> Reply:
        if self.part > 1:
            return self._answer_without_state(event, "")
        try:
            return self._answer_with_state(event)
        except (StateError, OSError) as error:
            if self.relay:
                self.relay.withdraw()
            cause = error.strerror if isinstance(error, OSError) else None
            return self._answer_without_state(event, (cause or str(error)).lower())

    def _answer_with_state(self, event: Event) -> Reply:
        began, start_up = time.monotonic(), time.process_time()
        conversation = Conversation(event.session, conversation_folder(event.session))
        conversation.lock()
        if event.kind == "before_tool":
            from context_refresh.engine.before_tool import wait_for_turn

            wait_for_turn(event, conversation)
        try:
            scene = self._scene(event, conversation)
            reply = handle(scene)
        except (
            TypeError,
            AttributeError,
            LookupError,
            ValueError,
        ):  # state that is valid JSON only
            conversation.start_afresh(event.agent)
            scene = self._scene(event, conversation)
            reply = handle(scene)
        if self.relay:
            self.relay.offer([self._encode(Reply(), text) for text in reply.parts[1:]])
            self.relay.set_guarded(scene.is_guarded())
        conversation.ledger.hook_seconds += start_up + time.monotonic() - began
        conversation.save()
        conversation.unlock()
        return reply

    def _scene(self, event: Event, conversation: Conversation) -> Scene:
        scene = Scene(event, self.host, conversation, time.time())
        if not self.relay and event.kind != "start":  # nothing can carry further parts
            scene.traits.parts = 1
        return scene

    def _answer_without_state(self, event: Event, cause: str) -> Reply:
        from context_refresh.engine.faults import answer_without_state

        if event.kind == "start":  # unreleased, each waiter makes its own part
            self.relay = None
        reply = answer_without_state(event, self.host, cause)
        return reply if self.part == 1 else Reply(parts=reply.parts[self.part - 1 :])

    def _encode(self, reply: Reply, text: str) -> bytes:
        notice = reply.notice
        if notice:
            from context_refresh.base.text import printable

            notice = printable(notice)
        output = self.host.write_reply(self.event_name, text, notice, reply.hold)
        lines = output if isinstance(output, list) else [output]
        return b"".join(fastjson.dumps(line) + b"\n" for line in lines if line)

    def _fail(self, cause: str, fix: str) -> NoReturn:
        self._leave(
            Reply(notice=f"context-refresh: {cause}.\nFix: {fix}" if self.part == 1 else "")
        )

    def _leave(self, reply: Reply) -> NoReturn:
        output = self._encode(reply, reply.parts[0] if reply.parts else "")
        self._leaving.acquire()  # held for good: the other thread must not print too
        try:
            if self.relay:
                self.relay.release()
            while output:
                output = output[system.native.write(1, output) :]
        finally:
            system.native._exit(0)  # tearing the interpreter down costs a fifth of its start


def _read_payload() -> tuple[bytes, object]:
    """Read to the end of the input, or of a whole document if the host leaves it open."""
    data = bytearray()
    while chunk := system.native.read(0, 256 * 1024):
        data += chunk
        if len(data) > LARGEST_PAYLOAD:
            raise PayloadError("is larger than 32 MiB")
        if chunk.endswith(b"}\n") and (payload := _parse(data)) is not None:
            return bytes(data), payload
    return bytes(data), _parse(data)


def _parse(data: bytearray) -> object:
    try:
        return fastjson.loads(bytes(data))
    except ValueError:
        return None


def main() -> NoReturn:
    Hook(*sys.argv[1:5]).run()
