"""The text of the parts that wait. It is a cache, erased as each part goes."""

from collections.abc import Collection, Sequence
from typing import Optional

from context_refresh.core.ledger import Agent
from context_refresh.disk import bare, fileio
from context_refresh.door import files
from context_refresh.parsers.fields import json_bytes, list_at, value_at
from context_refresh.render.parts import Part

FORMAT = 1
_PREFIX = "part"


def file_of(agent: Agent, delivery: int, part: int) -> str:
    return f"{_files_of(agent)}{delivery}.{part}"


def _files_of(agent: Agent) -> str:
    return f"{_PREFIX}.{bare.file_name(agent.id)}."


def _in_use(agent: Agent) -> dict[str, int]:
    """Return the files of the parts that wait, each with its number of passages."""
    return {
        file_of(agent, queued.number, index): len(queued.parts[index])
        for queued in agent.outbox.queue
        for index in range(queued.taken, len(queued.parts))
    }


class Parts:
    """A file's first line has a part's passages. The rest is a reply for the door to print."""

    def __init__(self, folder: str) -> None:
        self.folder = folder
        self._parts: dict[str, Part] = {}
        self._replies: dict[str, bytes] = {}  # of those that are to be written

    def keep(self, agent: Agent, delivery: int, parts: Sequence[Part]) -> None:
        for index, part in enumerate(parts):
            self._parts[file_of(agent, delivery, index)] = part
            self._replies[file_of(agent, delivery, index)] = b""

    def keep_reply(self, name: str, reply: bytes) -> None:
        self._replies[name] = reply

    def text(self, name: str, passages: Sequence[int]) -> str:
        return "\n".join(self._parts[name][index][1] for index in passages)

    def textless(self, agent: Agent) -> set[int]:
        """Read the agent's waiting parts, and return the deliveries that have lost any."""
        lost = [name for name, size in _in_use(agent).items() if len(self._read(name)) != size]
        return {int(name.split(".")[2]) for name in lost}

    def _read(self, name: str) -> Part:
        if name not in self._replies:  # read it each time, since a `forget` may have erased it
            self._parts[name] = _parsed(f"{self.folder}/{name}") or ()
        return self._parts[name]

    def drafts(self, agent: Agent) -> dict[str, bytes]:
        return {
            name: json_bytes({"format": FORMAT, "passages": self._parts[name]}) + b"\n" + reply
            for name, reply in self._replies.items()
            if name in _in_use(agent)
        }

    def remove_unused(self, agent: Agent) -> None:
        in_use = _in_use(agent)
        for name in fileio.names_in(self.folder):
            is_of_format_1 = name.startswith("parts-")
            if is_of_format_1 or (name.startswith(_files_of(agent)) and name not in in_use):
                fileio.remove(f"{self.folder}/{name}")

    def discard(self, holding: Collection[bytes] = (b"",)) -> None:
        """Erase the waiting text, of any agent, that has one of these. Rules are then cut anew."""
        for name in fileio.names_in(self.folder):
            path = f"{self.folder}/{name}"
            try:
                text = fileio.read_bytes(path) if name.lstrip(".").startswith(_PREFIX) else None
            except OSError:  # it has just gone
                continue
            if text is not None and any(sign in text for sign in holding):
                fileio.remove(path)


def _parsed(path: str) -> Optional[Part]:
    try:
        fields = files.parse(files.read(path).partition(b"\n")[0])
        passages = [(list(names), text + "") for names, text in list_at(fields, "passages")]
    except (OSError, ValueError, TypeError):
        return None
    return passages if value_at(fields, "format") == FORMAT else None
