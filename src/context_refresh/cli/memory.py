"""The `memory` commands."""

from __future__ import annotations

import json
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

from context_refresh import hosts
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
from context_refresh.cli.memory_json import analysis_of, describe, share_of, threads_of
from context_refresh.sources.memory import brief, forgetting, optimiser, reading, transfer
from context_refresh.sources.memory.conversation import Memory
from context_refresh.sources.memory.nodes import TIERS, Node
from context_refresh.sources.memory.record import FOR_SUBAGENT, Record
from context_refresh.sources.memory.restoring import SUBAGENT_TOKENS
from context_refresh.sources.memory.search import listing, search, visible_nodes
from context_refresh.sources.memory.store import Store, storable
from context_refresh.sources.memory.withheld import Mark, Withheld
from context_refresh.store.records import from_json, to_json
from context_refresh.text.masking import mask
from context_refresh.text.strings import counted, one_line


@click.group()
def memory() -> None:
    """See, add to and erase what is remembered about this project."""


@memory.command()
@project_option
@session_option
@json_option
def show(folder: Path, session: str | None, as_json: bool) -> None:
    """Show a conversation's record, open work and decisions, and the pins."""
    with _opened(folder, session) as kept:
        notebook = kept.notebook()
        pins = kept.read(Store.pins) or []
        if as_json:
            more = {
                "record": [describe(line) for line in notebook.record()],
                "instructions": [line.content for line in notebook.record()],
                "pins": [pin.content for pin in pins],
            }
            print_json({**analysis_of(notebook), **more, "counts": kept.counts()})
        else:
            parts = [Record(notebook).best(kept.settings.record_tokens), brief.brief_of(notebook)]
            parts += listing(notebook.of("goal", "decision") + pins)
            say("\n".join(filter(None, parts)) or "Nothing is remembered yet.")


@memory.command()
@click.argument("text", nargs=-1, required=True)
@project_option
def add(text: tuple[str, ...], folder: Path) -> None:
    """Pin TEXT: every conversation in the project gets it until it is forgotten."""
    _refuse_agents("pin", "Start a line of your prompt with `remember:`")
    with _opened(folder) as kept:
        number = kept.pin(" ".join(text))
        if number is not None:
            say(f"Pinned ({number}): {one_line(mask(' '.join(text)))}")


@memory.command("list")
@click.option("--tier", type=click.Choice(TIERS), help="Only this tier.")
@project_option
@session_option
@json_option
def list_nodes(tier: str | None, folder: Path, session: str | None, as_json: bool) -> None:
    """List a conversation's entries and the project's long-term ones, with their ids."""
    with _opened(folder, session) as kept:
        nodes = [node for node in _visible(kept) if tier in (None, node.tier)]
        _print_nodes(nodes, as_json, "Nothing is remembered yet.")


@memory.command("search")
@click.argument("words", nargs=-1, required=True)
@project_option
@session_option
@json_option
def search_nodes(words: tuple[str, ...], folder: Path, session: str | None, as_json: bool) -> None:
    """List the entries that have any of WORDS, best first."""
    with _opened(folder, session) as kept:
        _print_nodes(search(_visible(kept), storable(" ".join(words))), as_json, "Nothing matches.")


@memory.command()
@click.argument("what", nargs=-1)
@click.option("--all", "everything", is_flag=True, help="Erase the project's whole memory.")
@project_option
def forget(what: tuple[str, ...], everything: bool, folder: Path) -> None:
    """Erase one entry and its quotations. WHAT is its id, or words that only it has."""
    if bool(what) == everything:
        raise click.UsageError("Give an id, some words, or --all.")
    with _opened(folder) as kept:
        forgotten = (
            forgetting.forget_all(kept) if everything else forgetting.forget(kept, " ".join(what))
        )
        for text in forgotten:
            say(f"Forgotten: {one_line(text)}")
        if not forgotten and not kept.problems:
            raise click.ClickException("Nothing matches. `memory list` shows the ids.")


@memory.command()
@project_option
@session_option
@json_option
def threads(folder: Path, session: str | None, as_json: bool) -> None:
    """List the conversation's active thread and the project's finished ones."""
    with _opened(folder, session) as kept:
        found = threads_of(_visible(kept))
        if as_json:
            print_json({"threads": found})
        else:
            lines = [f"[{t['id']}] {t['status']}: {t['title']}" for t in found]
            say("\n".join(lines) or "There are no threads yet.")


@memory.command()
@click.argument("task", nargs=-1, required=True)
@click.option("--recipient", default="subagent", metavar="NAME", help="Who it is for.")
@project_option
@session_option
@json_option
def share(
    task: tuple[str, ...], recipient: str, folder: Path, session: str | None, as_json: bool
) -> None:
    """Show what a subagent with this TASK would be given, besides the pins."""
    with _opened(folder, session) as kept:
        notebook, text = kept.notebook(), " ".join(task)
        if as_json:
            print_json(share_of(notebook, text, recipient))
        else:
            limit = min(SUBAGENT_TOKENS, kept.settings.record_tokens)
            parts = [
                Record(notebook, FOR_SUBAGENT).best(limit, text),
                brief.share_text(notebook, text),
            ]
            say("\n".join(filter(None, parts)) or "Nothing bears on that task.")


@memory.command()
@click.option("--model", is_flag=True, help="First have your own model rewrite the summaries.")
@project_option
@session_option
@json_option
def optimize(model: bool, folder: Path, session: str | None, as_json: bool) -> None:
    """Merge, summarise, prune and archive now. Pins and the record keep their wording."""
    with _opened(folder, session) as kept:
        if model:
            from context_refresh.cli.memory_model import rewrite_with_model

            rewrite_with_model(kept)

        def job(store: Store) -> dict[str, int]:
            notebook = store.load(kept.session)
            done = optimiser.tidy(notebook, kept.settings)
            store.save(notebook, active=False)
            return {
                **done,
                "archive_old": optimiser.archive_old(store, kept.settings, kept.session),
            }

        done = (kept.write(job) if kept.exists() else None) or dict.fromkeys(optimiser.ACTIONS, 0)
        if as_json:
            print_json({"actions": done, "counts": kept.counts()})
        else:
            say("\n".join(f"{action}: {counted(count, 'node')}" for action, count in done.items()))


@memory.command()
@click.argument("file", default="-")
@click.option(
    "--format",
    "form",
    type=click.Choice(["json", "markdown"]),
    help="Default: markdown for a FILE that ends in .md, otherwise json.",
)
@project_option
def export(file: str, form: str | None, folder: Path) -> None:
    """Write the project's whole memory to FILE, or print it."""
    from context_refresh.cli.memory_files import write_export
    from context_refresh.cli.memory_formats import markdown

    empty: dict[str, Any] = {"version": transfer.VERSION, "nodes": [], "conversations": []}
    with _opened(folder) as kept:
        if form == "markdown" or (not form and file.lower().endswith(".md")):
            text = markdown(kept.read(Store.nodes) or [])
        else:
            document = kept.read(transfer.export) or empty
            with _reporting(kept) as withheld:
                document["withheld"] = withheld.exported()
            text = json.dumps(document, indent=2) + "\n"
        if not kept.problems:  # an empty file must not replace a good backup
            write_export(file, text)


@memory.command("import")
@click.argument("file")
@project_option
def import_file(file: str, folder: Path) -> None:
    """Restore a JSON export. What is already here stays."""
    from context_refresh.cli.memory_files import read_export

    _refuse_agents("import pins", "Run this in your own terminal")
    document = read_export(file)
    with _opened(folder) as kept:
        if not kept.settings.memory_enabled:
            raise click.ClickException("memory.enabled is false, so nothing was imported.")
        with _reporting(kept) as withheld:
            given = [
                from_json(Mark, mark)._replace(transcript="")
                for mark in document.get("withheld", ())
            ]
            known = withheld.exported()
            withheld.add(mark for mark in given if to_json(mark) not in known)
        count = kept.write(lambda store: transfer.restore(store, document), durable=True)
        if count is not None:
            kept.mark_changed()
            skipped = len(document["nodes"]) - count
            why = "as their pin or conversation is here"
            say(f"Imported {counted(count, 'node')}; {skipped:,} skipped, {why}.")


@contextmanager
def _opened(folder: Path, session: str | None = None) -> Iterator[Memory]:
    """Give the project's memory, up to date; report its problems at the end, with exit 1."""
    project, settings, _ = open_project(folder)
    with Memory(project, find_session(project, session) or "", settings, time.time()) as kept:
        if not kept.session:  # the hooks' state is gone, or is in another temp folder
            running = hosts.running_session()
            is_stored = kept.read(lambda store: store.position(running))
            kept.session = running if is_stored else kept.read(Store.latest_session) or ""
        reading.catch_up(kept)
        if session and not kept.notebook().position and not kept.problems:
            say(f"Nothing is remembered of a conversation {one_line(session, 80)}.", err=True)
        yield kept
    warn(kept.problems)
    if kept.problems:
        raise SystemExit(1)


@contextmanager
def _reporting(kept: Memory) -> Iterator[Withheld]:
    withheld = Withheld(kept.stem)
    try:
        yield withheld
    except OSError as error:
        raise click.ClickException(str(withheld.problem(error.strerror))) from None


def _refuse_agents(doing: str, instead: str) -> None:
    if hosts.inside_agent():
        raise click.ClickException(f"Only you can {doing}, and an agent ran this. {instead}.")


def _visible(kept: Memory) -> list[Node]:
    return kept.read(lambda store: visible_nodes(store, kept.session)) or []


def _print_nodes(nodes: list[Node], as_json: bool, if_none: str) -> None:
    if as_json:
        print_json({"nodes": [describe(node) for node in nodes]})
    else:
        say("\n".join(listing(nodes)) or if_none)
