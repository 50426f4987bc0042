"""The hooks of one event: which of them is first, and which need not start at all.

A host starts them side by side with the same payload, and none knows of the others.
"""

from context_refresh.disk import bare
from context_refresh.door import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

    Turns = Mapping[str, Sequence[int]]

_SHARED = ("start", "prompt", "subagent_start")
_MOST_EVENTS = 100
_PRIME = 10**18 + 9


def key_of(hint: str, role: str, payload: bytes) -> str:
    """Return what a hook's siblings know their event by; "" if it has none."""
    if hint not in _SHARED or not role.isdecimal():
        return ""
    return f"{int.from_bytes(payload, 'big') % _PRIME:x}"


def is_first(turns: "Turns", key: str, number: int) -> bool:
    """Payloads can be equal, so a hook that finds its own number noted has a new event."""
    return number in turns.get(key, [number])


def after_turn(turns: "Turns", key: str, number: int) -> "Turns":
    """A lone hook shows that the agent's earlier events are over, though a hook of theirs died."""
    if not key:
        return {}
    before = [] if is_first(turns, key, number) else turns[key]
    others = [turn for turn in turns.items() if turn[0] != key]
    return dict([*others, (key, [*before, number])][-_MOST_EVENTS:])


def idle_marker(folder: str, hint: str, role: str) -> str:
    return f"{folder}/idle.{hint}.{role}"


def is_idle(folder: str, hint: str, role: str) -> bool:
    """The launchers ask the same, and then start no Python."""
    marker = idle_marker(folder, hint, role)
    is_marked = bool(bare.stamp(marker))
    if is_marked and hint == "prompt":  # the first hook may have seen a change, and acted on it
        return not _has_newer_file(f"{folder}/watched") and bool(bare.stamp(marker))
    return is_marked


def _has_newer_file(listing: str) -> bool:
    paths = files.read(listing).decode("utf-8", "replace").splitlines()
    since = _modified(listing)
    return any(_modified(path) > since for path in paths)


def _modified(path: str) -> int:
    return int(bare.stamp(path).partition(" ")[0] or 0)
