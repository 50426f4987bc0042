"""One line for the host's status bar. It reads the ledger and nothing else."""

from __future__ import annotations

import _thread
import os
import sys
import time
from typing import NoReturn

from context_refresh.disk import bare
from context_refresh.parsers.fields import number_at, read_json, text_at
from context_refresh.state import Ledger
from context_refresh.store.conversation import Conversation, StateError

_GREEN, _ORANGE = "32", "38;5;208"
_TIERS = (("STM", "short_term"), ("WM", "working"), ("LTM", "long_term"))
_LARGEST_INPUT = 1024 * 1024


def status_line(payload: object, session: str = "", short: bool = False) -> str:
    session = session or text_at(payload, "session_id")
    conversation = Conversation(session, bare.conversation_folder(session) if session else "")
    try:
        conversation.load()
        return _describe(conversation.ledger, payload, short)
    except (StateError, TypeError, AttributeError):
        return f"{_coloured('○', _ORANGE)} context-refresh: state not readable"


def _describe(ledger: Ledger, payload: object, short: bool) -> str:
    if not ledger.enabled:
        return "context-refresh is off"
    agent = ledger.main
    left = max(1, ledger.next_refresh_at - ledger.interactions) if ledger.next_refresh_at else 0
    is_due = not agent.started or bool(agent.pending or agent.outbox) or left == 1
    dot = _coloured("○", _ORANGE) if is_due else _coloured("●", _GREEN)
    refresh = f"refresh in {left}" if left else "clocks off" if agent.started else "refresh due"
    if short:
        return f"{dot} {refresh}"

    limit = ledger.compression_trigger
    counts = [f"{label}: {ledger.memory_counts.get(tier, 0)}" for label, tier in _TIERS if limit]
    messages = f"CTX: {agent.messages} msgs"
    fields = [
        *counts,
        _coloured(messages, _ORANGE) if 0 < limit < agent.messages else messages,
        refresh,
    ]
    if tokens := number_at(payload, "context_window", "total_input_tokens") or agent.context:
        fields.append(f"{tokens / 1000:.1f}k tokens" if tokens >= 1000 else f"{tokens} tokens")
    return f"{dot} {' │ '.join(fields)}"


def _coloured(text: str, colour: str) -> str:
    return text if os.environ.get("NO_COLOR", "") else f"\x1b[{colour}m{text}\x1b[0m"


def read_input() -> object:
    try:
        return read_json(sys.stdin.buffer.read(_LARGEST_INPUT))
    except (OSError, ValueError):
        return None


def _give_up() -> None:
    time.sleep(5)
    os._exit(0)


def main() -> NoReturn:
    _thread.start_new_thread(_give_up, ())
    line = status_line(read_input(), short=sys.argv[2] == "short")
    os.write(1, f"{line}\n".encode())
    os._exit(0)
