"""`knowledge list`, `load` and `cache`."""

from __future__ import annotations

from datetime import datetime, timezone
from pathlib import Path
from typing import Any

import click
import yaml

from context_refresh.cli.common import (
    find_session,
    json_option,
    open_project,
    print_json,
    project_option,
    say,
    session_option,
    warn,
)
from context_refresh.model import REPORT, Item
from context_refresh.sources.knowledge.levels import Load, Standing
from context_refresh.sources.knowledge.library import Library
from context_refresh.sources.knowledge.matching import Match
from context_refresh.sources.knowledge.packs import Pack
from context_refresh.sources.knowledge.requests import WHOLE, RefusedError, Request
from context_refresh.sources.knowledge.targets import resolve
from context_refresh.sources.knowledge.task import Task
from context_refresh.store import archive
from context_refresh.text.strings import counted, one_line
from context_refresh.text.words import words


@click.group()
def knowledge() -> None:
    """Look at knowledge packs, and at what is loaded from them."""


@knowledge.command("list")
@project_option
@json_option
def list_packs(folder: Path, as_json: bool) -> None:
    """List the packs, and the agents that have a contract."""
    library = _open(folder)
    packs = [_describe(pack) for pack in library.shelf.packs]
    agents = [
        {
            "name": contract.agent,
            "file": library.space.shown(contract.file),
            "required": [s.source for s in contract.sources if s.is_required],
            "conditional": [s.source for s in contract.sources if not s.is_required],
        }
        for contract in library.contracts.values()
    ]
    library.survey(())  # finds the faults in contracts' conditions
    if as_json:
        problems = [problem._asdict() for problem in library.problems]
        print_json({"packs": packs, "agents": agents, "problems": problems})
    else:
        _print_list(packs, agents)
        warn(library.problems)
    if library.problems:
        raise SystemExit(1)


@knowledge.command()
@click.argument("name", required=False)
@click.option("--level", type=click.IntRange(1, 3), help="1: manifest, 2: sections, 3: all.")
@click.option("--task", default="", metavar="TEXT", help="Choose as for this task.")
@click.option("--whole", is_flag=True, help="Level 3, with no file outlined.")
@click.option("--agent", metavar="TYPE", help="Carry out this agent's contract instead.")
@project_option
@json_option
def load(
    name: str | None,
    level: int | None,
    task: str,
    whole: bool,
    agent: str | None,
    folder: Path,
    as_json: bool,
) -> None:
    """Print what an agent would be sent. No conversation is changed.

    NAME is a pack, a file or FILE#SECTION. With --task alone, the task chooses the packs.
    """
    if (name and agent) or not (name or task or agent):
        raise click.UsageError("Give a NAME, --task or --agent; a NAME can't go with --agent.")
    if (level or whole) and not name:
        raise click.UsageError("--level and --whole need a NAME.")
    if whole and level in (1, 2):
        raise click.UsageError("--whole is level 3.")
    library = _open(folder)
    try:
        if name:
            items = _load_named(library, name, WHOLE if whole else level or 0, task)
        elif agent:
            items = _load_contract(library, agent, task)
        else:
            items = library.for_task(task, {}).items
    except RefusedError as refusal:
        warn(library.problems)
        say(str(refusal), err=True)
        raise SystemExit(1) from None
    _print_items(library, items, as_json)
    warn(library.problems)


@knowledge.command()
@project_option
@session_option
@json_option
def cache(folder: Path, session: str | None, as_json: bool) -> None:
    """Print what a conversation's agents have loaded, as a knowledge-cache.yaml."""
    library = _open(folder)
    found = find_session(library.space.project, session)
    conversation = archive.read_conversation(found) if found else None
    if session and not conversation:
        raise click.ClickException(f"There is no conversation {one_line(session, 80)}.")
    document: dict[str, Any] = {
        "cache": {"session_id": "", "created_at": ""},
        "loaded": [],
        "pending_load": [],
    }
    if conversation:
        ledger = conversation.ledger
        started = datetime.fromtimestamp(ledger.started_at, timezone.utc)
        names = {*ledger.given, *ledger.main.versions_in_view()}
        held = {item.name: item.version for item in library.present(names)}
        document["cache"] = {
            "session_id": ledger.session,
            "created_at": started.strftime("%Y-%m-%dT%H:%M:%SZ"),
        }
        document["loaded"] = _loaded(library, held)
        document["pending_load"] = _pending(library, ledger.main.type, held)
    if as_json:
        print_json(document)
    else:
        say(yaml.safe_dump(document, sort_keys=False, allow_unicode=True).rstrip())
    warn(library.problems)


def _open(folder: Path) -> Library:
    project, settings, reader = open_project(folder)
    return Library(project, settings, reader, "")


def _describe(pack: Pack) -> dict[str, Any]:
    return {
        "name": pack.name,
        "id": pack.id or pack.name.rpartition("/")[2],
        "path": f"{pack.shown}/",
        "description": pack.description,
        "loads": "always" if pack.always else "when named" if pack.on_request else "by need",
        "tokens": pack.tokens,
        "topics": list(pack.topics),
        "files": [
            {"path": name, "tokens": file.tokens, "error": file.error or None}
            for name, file in pack.files.items()
            if file.required or file.error != "not found"
        ],
    }


def _print_list(packs: list[dict[str, Any]], agents: list[dict[str, Any]]) -> None:
    if not packs:
        say("No knowledge packs. A folder of Markdown under .claude/knowledge/ makes one.")
    for pack in packs:
        files = counted(sum(not file["error"] for file in pack["files"]), "file")
        say(f"{pack['name']} ({pack['loads']}; {files}, {counted(pack['tokens'], 'token')})")
        if pack["description"]:
            say(f"  {pack['description']}")
        for file in pack["files"]:
            if file["error"]:
                say(f"  ✗ {one_line(file['path'])} - {file['error']}")
    if agents:
        say("\nContracts:")
    for agent in agents:
        counts = f"{len(agent['required'])} required, {len(agent['conditional'])} conditional"
        say(f"  {one_line(agent['name'])} ({counts}; {agent['file']})")


def _load_named(library: Library, name: str, level: int, task: str) -> list[Item]:
    loading = Load(library.space, {})
    request = Request(library.shelf, loading, library.targets)
    pack = library.shelf.named(name)
    file, _, section = name.partition("#")
    if pack and not level:
        loading.by_task(Match(library.shelf, pack, Task(task)))
    elif pack:
        request.from_pack(pack, level, task)
    elif not request.send(file, level, section):
        raise RefusedError(f'No pack or file is named "{one_line(name, 80)}".\n{request.listing()}')
    return loading.items


def _load_contract(library: Library, agent: str, task: str) -> list[Item]:
    items = library.for_agent(agent, task, {})
    if not items:
        others = ", ".join(contract.agent for contract in library.contracts.values()) or "none"
        raise RefusedError(f'"{one_line(agent, 80)}" has no contract. Those that do: {others}.')
    return items


def _print_items(library: Library, items: list[Item], as_json: bool) -> None:
    tokens = sum(item.tokens for item in items)
    if as_json:
        listed = [
            {
                "name": i.name,
                "tier": i.tier.name,
                "path": i.path,
                "tokens": i.tokens,
                "text": i.text,
            }
            for i in items
        ]
        loaded = _loaded(library, {item.name: item.version for item in items})
        print_json({"items": listed, "loaded": loaded, "tokens": tokens})
        return
    for item in items:
        say(item.text if item.tier is REPORT else f"--- {item.path}\n{item.text}")
    summary = f"{counted(len(items), 'item')}, about {counted(tokens, 'token')}."
    say(summary if items else "Nothing would be sent.", err=True)


def _loaded(library: Library, held: dict[str, str]) -> list[dict[str, Any]]:
    entries = []
    for pack in library.shelf.packs:
        standing = Standing(library.space, pack, held)
        fragments = [
            {"file": file, "sections": ["_".join(words(key)) or key for key in keys]}
            for file, keys in standing.sections.items()
        ]
        parts = {"files_loaded": standing.files, "fragments_loaded": fragments}
        if standing.level:
            present = {key: value for key, value in parts.items() if value}
            entries.append({"pack": pack.name, "level": standing.level, **present})
    return entries


def _pending(library: Library, agent: str, held: dict[str, str]) -> list[dict[str, Any]]:
    """Return the packs that the main agent's contract names, and that have not been needed."""
    contract = library.contracts.get(agent.casefold())
    if not contract:
        return []
    return [
        {"pack": pack.name, "sections": [], "reason": source.condition or "in the contract"}
        for source in contract.sources
        for pack in resolve(library.shelf, contract, source.source).packs
        if not Standing(library.space, pack, held).level
    ]
