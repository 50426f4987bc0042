"""Agents' context contracts, as their files declare them."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import Any, NamedTuple

from context_refresh.disk import pathnames
from context_refresh.disk.reader import Reader, UnreadableError
from context_refresh.parsers import frontmatter
from context_refresh.parsers.globs import split_list
from context_refresh.sources.knowledge import values
from context_refresh.sources.knowledge.locate import CONTRACT_KEY, agent_files
from context_refresh.sources.knowledge.workspace import Workspace
from context_refresh.text.strings import one_line

_MOST_SOURCES = 200


class Source(NamedTuple):
    source: str  # as written: a file, a file#section, a folder or a pack
    is_required: bool = False
    level: int = 0  # 1 or 3, where the contract settles it
    condition: str = ""  # an expression, or prose
    exists: str = ""
    paths: Sequence[str] = ()
    topics: Sequence[str] = ()


class Contract(NamedTuple):
    agent: str
    file: str
    sources: list[Source]  # the required ones first
    trusted: bool = False  # the user's own
    error: str = ""


def read_contracts(space: Workspace) -> dict[str, Contract]:
    """Return them by agent, in lower case. The project's win, then the registry's."""
    found: dict[bool, list[Contract]] = {False: [], True: []}
    for path, trusted in agent_files(space.project, space.reader):
        found[trusted] += _recall(space, path, trusted, "")
    for agent, entry in space.registry.get("agents", {}).items():
        path = entry["file"] and pathnames.absolute(entry["file"], space.registry_folder)
        declared = _recall(space, path, False, agent) if path else []
        sources = [Source(source=source, is_required=True) for source in entry["requires"]]
        if sources and not (declared and declared[0].sources):
            file = space.registry_file
            declared = [Contract(agent=agent, file=file, sources=sources[:_MOST_SOURCES])]
        found[False] += declared
    contracts: dict[str, Contract] = {}
    for contract in (*found[False], *found[True]):
        contracts.setdefault(contract.agent.casefold(), contract)
    return contracts


def _recall(space: Workspace, path: str, trusted: bool, agent: str) -> list[Contract]:
    key = f"agent:{path}"
    fields = space.index.recall(key, lambda r: _read(r, path, trusted, agent), [trusted, agent])
    if not fields:
        return []
    space.watch(space.index.stamps_behind(key))
    for cause, fix in fields["faults"]:
        space.report(path, cause, fix)
    sources = [Source(**source) for source in fields["sources"]]
    error = fields["faults"][0][0] if fields["faults"] else ""
    return [
        Contract(agent=fields["agent"], file=path, sources=sources, trusted=trusted, error=error)
    ]


def _read(reader: Reader, path: str, trusted: bool, agent: str) -> dict[str, Any]:
    file_name = os.path.basename(path).rpartition(".")[0]
    try:
        is_markdown = path.lower().endswith(".md")
        header = (
            _header(reader, path, trusted) if is_markdown else values.read_mapping(reader, path)
        )
    except UnreadableError as error:
        if not agent and not error.cause.startswith("its header"):
            return {}  # the host's to report: nothing says that it has a contract
        return {"agent": agent or file_name, "sources": [], "faults": [[error.cause, error.fix]]}
    if header.get(CONTRACT_KEY) is None:
        return {}
    contract = values.mapping(header[CONTRACT_KEY])
    sources = [
        _source(entry, kind == "required")
        for kind in ("required", "conditional")
        for entry in values.entries(contract.get(kind))
    ]
    faults = []
    if not contract or not all(source["source"] for source in sources):
        cause = f"{CONTRACT_KEY} has an entry that is not understood"
        faults.append([cause, "list `- source: PATH` entries under required: and conditional:"])
    conditional = map(values.mapping, values.entries(contract.get("conditional")))
    if any(isinstance(entry.get("condition"), (dict, list)) for entry in conditional):
        cause = f"{CONTRACT_KEY} has a condition that is not text, so it is ignored"
        faults.append([cause, "put paths:, topics: and exists: beside condition:, not in it"])
    if len(sources) > _MOST_SOURCES:
        cause = f"{CONTRACT_KEY} has over {_MOST_SOURCES} sources, and only the first are read"
        faults.append([cause, "name folders instead of their files"])
    return {
        "agent": agent or values.text(header.get("name")) or file_name,
        "sources": [source for source in sources[:_MOST_SOURCES] if source["source"]],
        "faults": faults,
    }


def _header(reader: Reader, path: str, trusted: bool) -> dict[str, Any]:
    text = reader.text(path, trusted)
    if CONTRACT_KEY not in text:
        return {}
    try:
        return values.mapping(frontmatter.read(frontmatter.split(text)[0] or ""))
    except frontmatter.HeaderError as error:
        raise UnreadableError(f"its header can't be read ({error})", "correct it") from None


def _source(entry: object, is_required: bool) -> dict[str, object]:
    fields = values.mapping(entry) or {"source": entry}
    paths = values.texts(fields.get("paths"))
    return {
        "source": values.relative_path(fields.get("source"))[:1000],
        "is_required": is_required,
        "level": values.number(fields.get("level")) or 0,
        "condition": one_line(values.text(fields.get("condition")), 500),
        "exists": values.relative_path(fields.get("exists")),
        "paths": [glob for written in paths for glob in split_list(written)],
        "topics": values.phrases(fields.get("topics")),
    }
