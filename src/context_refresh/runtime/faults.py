"""Telling the user that an event could not be handled, and recording our own faults."""

import sys

from context_refresh import hosts
from context_refresh.disk import bare, fileio, places
from context_refresh.door.visit import Visit
from context_refresh.hosts.protocol import Output
from context_refresh.parsers.fields import json_bytes
from context_refresh.text.strings import printable


class PayloadError(Exception):
    """The host's input can't be used."""


def answer_error(visit: Visit, error: Exception) -> bytes:
    if isinstance(error, PayloadError):
        cause = f"the hook's input {error}, so this event was skipped"
    else:
        cause = f"an internal error ({type(error).__name__}); see {log_fault()}"
    return _tell(visit, cause, "if it happens again, report it with the host's version")


def answer_timeout(visit: Visit, cause: str) -> bytes:
    return _tell(visit, cause, f"run `{places.command()} doctor` if it happens again")


def _tell(visit: Visit, cause: str, fix: str) -> bytes:
    payload = visit.payload if isinstance(visit.payload, dict) else {}
    host = hosts.sender(hosts.load(visit.host), payload)
    if host is None:  # a reply in another host's dialect could block its call
        return b""
    notice = printable(f"context-refresh: {cause}.\nFix: {fix}") if visit.number == 1 else ""
    return encode(host.write_reply(visit.hint, "", notice, hold=False))


def encode(output: Output) -> bytes:
    lines = output if isinstance(output, list) else [output]
    return b"".join(json_bytes(line) + b"\n" for line in lines if line)


def log_fault() -> str:
    """Write the traceback being handled where the user can find it, and say where that is."""
    import traceback

    path = f"{bare.state_root()}/fault.log"
    try:
        fileio.replace_file(path, traceback.format_exc().encode("utf-8", "replace"))
    except OSError:
        traceback.print_exc(file=sys.stderr)
        sys.stderr.flush()
        return "the hook's error output"
    return path
