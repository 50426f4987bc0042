"""The way in for a host's hooks. Whatever happens, it prints at most one reply and exits 0."""

from __future__ import annotations

import _thread
import os
import sys
import time
from typing import NoReturn

from context_refresh import hosts
from context_refresh.disk import bare
from context_refresh.model import Event, Reply
from context_refresh.parsers.fields import json_bytes, read_json
from context_refresh.store.conversation import Conversation, StateError

SECONDS_ALLOWED = 5.0
LARGEST_PAYLOAD = 32 * 1024 * 1024
_MOST_GUESSES = 8  # at whether the input is whole; each parses all of it
_REPORT_IT = "if it happens again, report it with the host's version"


class PayloadError(Exception):
    """The host's input can't be used."""


class Hook:
    """One run. The launcher passes the host, its word for the event, and the hook's role."""

    def __init__(self, host: str, hint: str, role: str) -> None:
        self.host = hosts.load(host)
        self.hint = hint
        self.role = role
        self.number = int(role) if role.isdecimal() else 1
        self.event_name = hint
        self.stage = "waiting for the host's input"
        self._leaving = _thread.allocate_lock()

    def run(self) -> NoReturn:
        _thread.start_new_thread(self._give_up_in_time, ())
        try:
            data, payload = _read_payload()
            event = self._read_event(data, payload)
            self.stage = "reading the rules"
            if event is None:
                self._leave(Reply())
            self._answer(event, data)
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
            os._exit(0)

    def _read_event(self, data: bytes, payload: object) -> Event | None:
        if not isinstance(payload, dict):
            raise PayloadError("is not a JSON object" if data.strip() else "is empty")
        sender = hosts.sender(self.host, payload)
        self.host = sender or self.host
        event = sender.read_event(payload, self.hint) if sender else None
        if event and not event.session:
            raise PayloadError("names no conversation")
        self.event_name = event.name if event else self.hint
        return event

    def _answer(self, event: Event, data: bytes) -> NoReturn:
        from context_refresh.engine.turns import answer_in_turn
        from context_refresh.ledger.siblings import is_idle

        began, start_up = time.monotonic(), time.process_time()
        conversation = Conversation(event.session, bare.conversation_folder(event.session))
        if is_idle(conversation.folder, self.hint, self.role):  # started with no launcher
            self._leave(Reply())
        try:
            conversation.lock()
            reply = answer_in_turn(event, self.host, conversation, self.role, data)
            conversation.ledger.hook_seconds += start_up + time.monotonic() - began
            conversation.write_drafts()
        except (StateError, OSError) as error:
            from context_refresh.engine.faults import answer_without_state

            conversation.unlock()
            cause = (error.strerror if isinstance(error, OSError) else None) or str(error)
            self._leave(answer_without_state(event, self.host, self.number, cause.lower()))
        self._leave(reply, conversation)

    def _encode(self, reply: Reply) -> bytes:
        notice = reply.notice
        if notice:
            from context_refresh.text.strings import printable

            notice = printable(notice)
        text = reply.parts[0] if reply.parts else ""
        output = self.host.write_reply(self.event_name, text, notice, reply.hold)
        lines = output if isinstance(output, list) else [output]
        return b"".join(json_bytes(line) + b"\n" for line in lines if line)

    def _fail(self, cause: str, fix: str) -> NoReturn:
        notice = f"context-refresh: {cause}.\nFix: {fix}"
        self._leave(Reply(notice=notice if self.number == 1 else ""))

    def _leave(self, reply: Reply, conversation: Conversation | None = None) -> NoReturn:
        """Print, and only then commit: what a killed hook had taken is still due."""
        output = self._encode(reply)
        try:
            if self._leaving.acquire(timeout=1):  # for good: the other thread must not print too
                while output:
                    output = output[os.write(1, output) :]
                if conversation:
                    conversation.commit()
        except OSError:
            from context_refresh.engine.faults import log_fault

            log_fault()
        finally:
            os._exit(0)  # tearing the interpreter down costs a fifth of its start


def _read_payload() -> tuple[bytes, object]:
    """Read to the end of the input, or of a whole document if the host leaves it open."""
    data, guesses = bytearray(), 0
    while chunk := os.read(0, 256 * 1024):
        data += chunk
        if len(data) > LARGEST_PAYLOAD:
            raise PayloadError("is larger than 32 MiB")
        if chunk.rstrip().endswith(b"}") and guesses < _MOST_GUESSES:
            guesses += 1
            if (payload := _parse(data)) is not None:
                return bytes(data.rstrip()), payload
    return bytes(data.rstrip()), _parse(data)


def _parse(data: bytearray) -> object:
    try:
        return read_json(bytes(data))
    except ValueError:
        return None


def main() -> NoReturn:
    if bare.variable("CONTEXT_REFRESH_DISABLE") not in ("", "0", "false", "no", "off"):
        sys.exit()
    Hook(*sys.argv[1:4]).run()
