"""Reading the calls that the door has noted since any agent in the worktree woke the engine."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from context_refresh.core.deeds import NotedRun
from context_refresh.core.facts import Memo
from context_refresh.door import files
from context_refresh.door.memos import FORMAT
from context_refresh.model import Project, ToolCall
from context_refresh.runtime.locating import Locator
from context_refresh.store.records import from_json
from context_refresh.text.strings import version_of


class _Row(NamedTuple):
    format: int
    agent: str
    calls: int
    tool: str
    found: Sequence[str]
    cwd: str
    id: str


def file_of(folder: str, worktree: str) -> str:
    return f"{folder}/memos-{version_of(worktree)}.jsonl"


def read(file: str, project: Project) -> Iterator[Memo]:
    for line in files.read(file).splitlines():
        with suppress(ValueError):  # cut short by a kill
            version, agent, calls, tool, found, cwd, call_id = from_json(_Row, files.parse(line))
            if version != FORMAT:
                continue
            if tool == "Bash":
                yield Memo(agent, calls, NotedRun(found, call_id))
            else:
                call = ToolCall(tool, {"file_path": "".join(found)}, call_id, found)
                yield Memo(agent, calls, Locator(project, cwd, "").deed_of(call))
