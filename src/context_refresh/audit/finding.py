"""Finding past conversations: a project's, wherever each host keeps them, or those in a folder."""

import gzip
import json
import math
import os
import re
import time
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple, Optional

from context_refresh import hosts
from context_refresh.config.project import find_project
from context_refresh.disk import bare, fileio, pathnames, places, spelling
from context_refresh.hosts import codex, copilot, gemini
from context_refresh.model import Project

_OPENING_ROWS, _OPENING_BYTES = 50, 4 * 1024 * 1024  # every host has said who and where by then
_FIELD = re.compile(rb'"(cwd|sessionId|id|uuid|parent_thread_id)": ?("(?:[^"\\]|\\.){1,2000}")')
_FIRST_ROWS = {
    b'"session_meta"': "codex",
    b'"projectHash"': "gemini",
    b'"session.start"': "copilot",
}


class Record(NamedTuple):
    """A transcript, with what its first rows say."""

    file: str
    modified: float = 0.0
    size: int = 0
    host: str = hosts.DEFAULT
    session: str = ""
    folder: str = ""  # where it began, as that machine spelt it
    family: str = ""  # shared with its forks, which repeat its history
    parent: str = ""  # the session whose subagent it is
    has_forks: bool = False
    subagents: Sequence["Record"] = ()

    @property
    def name(self) -> str:
        is_named = self.session and self.session[:8] in self.file
        return self.session if is_named else Path(self.file).name.partition(".jsonl")[0]


def of_project(project: Project, deadline: float = math.inf) -> list[Record]:
    """Return the conversations in any of its folders and worktrees. It may run out of time."""

    def peek(file: Path) -> Record:
        check_time(deadline)
        return _peek(file)

    @cache
    def is_ours(folder: str) -> bool:
        if not bare.is_local_path(folder):
            return False
        if os.path.isdir(folder):
            return spelling.is_same(find_project(folder).repository, project.repository)
        return spelling.within(pathnames.absolute(folder), project.checkout) is not None

    files = [*Path(codex.folder()).glob("*sessions/**/rollout-*.jsonl")]
    files += Path(copilot.folder()).glob("session-state/*/events.jsonl")
    for marker in Path(gemini.folder()).glob("tmp/*/.project_root"):
        files += marker.parent.glob("chats/**/*.jsonl") if is_ours(_marked(marker)) else ()
    spelt = re.sub(r"[^A-Za-z0-9]", "-", project.checkout)
    for folder in Path(places.user_folder()).glob("projects/*"):
        own = sorted(folder.glob("*.jsonl"))
        # All of a folder's began in one place, but `a-b` and `a/b` share one.
        began = next(filter(None, (peek(file).folder for file in own)), "")
        files += own if folder.name.startswith(spelt) or is_ours(began) else ()
    # One that is too damaged to say where it began is known by its folder, and counted as skipped.
    return _with_subagents(
        record
        for record in map(peek, files)
        if (is_ours(record.folder) if record.folder else Path(record.file).parent.name == spelt)
    )


def in_folder(folder: Path) -> list[Record]:
    files = sorted([*folder.rglob("*.jsonl"), *folder.rglob("*.jsonl.gz")])
    mains = (file for file in files if "subagents" not in file.relative_to(folder).parts[:-1])
    return _with_subagents(map(_peek, mains))


def check_time(deadline: float) -> None:
    if time.monotonic() > deadline:
        raise TimeoutError


def start_of(days: Optional[int]) -> float:
    return time.time() - days * 86_400 if days else 0.0


def in_order(records: Iterable[Record], days: Optional[int] = None) -> list[Record]:
    """Return the latest first, but a conversation just before its forks."""
    since, families = start_of(days), dict[str, list[Record]]()
    for record in sorted(records, key=lambda it: (it.modified, it.file)):
        if not 0 < record.modified < since:
            families.setdefault(record.family or record.file, []).append(record)
    latest_first = sorted(families.values(), key=lambda family: -family[-1].modified)
    return [it._replace(has_forks=it is not own[-1]) for own in latest_first for it in own]


def _with_subagents(records: Iterable[Record]) -> list[Record]:
    by_parent: dict[str, list[Record]] = {}
    for record in records:
        by_parent.setdefault(record.parent, []).append(record)

    def below(record: Record) -> Iterator[Record]:
        for file in hosts.load(record.host).subagent_transcripts(record.file):
            yield _peek(Path(file))
        for child in by_parent.pop(record.session, []) if record.session else ():
            yield from (child, *below(child))

    return [it._replace(subagents=tuple(below(it))) for it in by_parent.pop("", [])]


def open_rows(file: str) -> BinaryIO:
    return open(bare.open_file(file), "rb")


def _peek(path: Path) -> Record:
    """One that can't be read says nothing; playing it tells why."""
    record = Record(path.as_posix())
    with suppress(OSError, ValueError, EOFError, zlib.error), open_rows(record.file) as file:
        status = os.fstat(file.fileno())
        record = record._replace(modified=status.st_mtime, size=status.st_size)
        host, fields = _opening(gzip.GzipFile(fileobj=file) if path.suffix == ".gz" else file)
        session, parent = fields.get("sessionId", ""), fields.get("parent_thread_id", "")
        folder = fields.get("cwd", "")
        if host == "codex":
            session = fields.get("id", "")
        elif host == "gemini":
            chats = next((it for it in path.parents if it.name == "chats"), path.parent)
            folder = _marked(chats.parent / ".project_root")
            parent = "" if chats == path.parent else path.parent.name
        elif path.name.startswith("agent-"):  # older releases kept these beside the main one
            session, parent = "", session or path.name
        family = fields.get("uuid", "")
        record = record._replace(
            host=host, session=session, folder=folder, family=family, parent=parent
        )
    return record


def _opening(file: Any) -> tuple[str, dict[str, str]]:
    row, fields = file.readline(_OPENING_BYTES), dict[str, str]()
    host = next((it for mark, it in _FIRST_ROWS.items() if mark in row[:300]), hosts.DEFAULT)
    for _ in range(_OPENING_ROWS if host == hosts.DEFAULT else 1):
        for key, value in _FIELD.findall(row):
            fields.setdefault(key.decode(), json.loads(value).replace("\0", ""))
        if "cwd" in fields:
            break
        row = file.readline(_OPENING_BYTES)
    return host, fields


def _marked(marker: Path) -> str:
    with suppress(OSError, ValueError):
        return fileio.decode(fileio.read_bytes(str(marker), 4096)).strip()
    return ""
