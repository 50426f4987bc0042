"""One line for the host's status bar, from the ledger and the door's tally."""

import _thread
import sys
import time

from context_refresh.disk import bare
from context_refresh.door import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, NoReturn

_GREEN, _ORANGE = "32", "38;5;208"
_LARGEST_INPUT = 1024 * 1024
_LEDGER_FORMAT = 2


def status_line(payload: object, session: str = "", short: bool = False) -> str:
    given: dict[str, Any] = payload if isinstance(payload, dict) else {}
    try:
        folder = bare.conversation_folder(session or str(given.get("session_id")))
        window = given.get("context_window")
        tokens = window.get("total_input_tokens") if isinstance(window, dict) else 0
        return _describe(folder, _read_ledger(folder), tokens, short)
    except Exception:
        return f"{_coloured('○', _ORANGE)} context-refresh: state not readable"


def _read_ledger(folder: str) -> "Any":
    ledger = files.parse(files.read(f"{folder}/ledger.json"))
    if isinstance(ledger, dict) and ledger.get("format") == _LEDGER_FORMAT:
        return ledger
    from context_refresh.store.conversation import in_present_format

    return in_present_format(folder)


def _describe(folder: str, ledger: "Any", tokens: object, short: bool) -> str:
    glance, agent = ledger["glance"], ledger["agents"]["main"]
    if not glance.get("enabled", True):
        return "context-refresh is off"
    counts = files.read_tally(folder, "main", agent["hooks"].get("serial")) or agent["clocks"]
    upcoming, box = glance.get("next_refresh_at"), agent["outbox"]
    left = max(1, upcoming - counts["prompts"]) if upcoming else 0
    parts = sum(len(queued["parts"]) - queued.get("taken", 0) for queued in box["queue"])
    has_started = agent["window"] != "new"
    is_due = not has_started or box["pending"] or parts > counts.get("taken", 0) or left == 1
    dot = _coloured("○", _ORANGE) if is_due else _coloured("●", _GREEN)
    refresh = f"refresh in {left}" if left else "clocks off" if has_started else "refresh due"
    if short:
        return f"{dot} {refresh}"

    messages = f"CTX: {counts['messages']:d} msgs"
    is_many = 0 < glance.get("message_limit", 0) < counts["messages"]
    fields = [f"{label}: {figure:d}" for label, figure in glance.get("figures", {}).items()]
    fields += [_coloured(messages, _ORANGE) if is_many else messages, refresh]
    if size := (tokens if isinstance(tokens, int) else 0) or counts["context"]:
        fields.append(f"{size / 1000:.1f}k tokens" if size >= 1000 else f"{size} tokens")
    return f"{dot} {' │ '.join(fields)}"


def _coloured(text: str, colour: str) -> str:
    return text if bare.variable("NO_COLOR") else f"\x1b[{colour}m{text}\x1b[0m"


def read_input() -> object:
    try:
        return files.parse(sys.stdin.buffer.read(_LARGEST_INPUT))
    except OSError:
        return None


def _give_up() -> None:
    time.sleep(5)
    bare.system._exit(0)


def main() -> "NoReturn":
    if not bare.is_disabled():
        _thread.start_new_thread(_give_up, ())
        line = status_line(read_input(), short=sys.argv[2] == "short")
        bare.system.write(1, f"{line}\n".encode())
    bare.system._exit(0)
