"""`preview`: what a full refresh would send."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import click

from context_refresh.cli import preview_sections as sections
from context_refresh.cli.common import json_option, print_json, project_option, say, warn
from context_refresh.cli.survey import host_option, survey
from context_refresh.core.facts import is_for
from context_refresh.events import MAIN
from context_refresh.model import Activation, Form, Item
from context_refresh.render import parts as render
from context_refresh.render.pack import Order, pack
from context_refresh.reports.status import why_not_yet
from context_refresh.reports.wording import table
from context_refresh.text.strings import count_tokens


@click.command()
@project_option
@host_option
@json_option
@click.option("--text", "as_text", is_flag=True, help="Print the text that the model would get.")
@click.option(
    "--sections",
    "by_section",
    is_flag=True,
    help="Show each section's tokens and moments, and what the next digest would hold.",
)
def preview(folder: Path, host: str, as_json: bool, as_text: bool, by_section: bool) -> None:
    """Show what a full refresh would send, and what waits for its moment."""
    surveyed = survey(folder, host)
    items = [item for item in surveyed.catalog.items if not item.error]
    going = [
        item
        for item in items
        if item.activation in (Activation.ALWAYS, Activation.DESCRIBED) and is_for(item, MAIN, "")
        if not item.same_as
    ]
    order = Order(title="[Context refresh: preview]", intro=render.FULL, number=1, items=going)
    pieces, parts = pack(order, surveyed.settings, surveyed.traits) if going else ([], [])
    forms = {piece.item.name: piece.form for piece in pieces}
    texts = [render.text_of(part) for part in parts]
    tokens = sum(map(count_tokens, texts))
    digest = sections.next_digest(going, surveyed) if by_section else []
    warn(surveyed.catalog.problems)

    if as_json:
        listed = [_described(item, forms.get(item.name)) for item in items]
        problems = [problem._asdict() for problem in surveyed.catalog.problems]
        report = {"items": listed, "tokens": tokens, "problems": problems}
        for item, entry in zip(items, listed) if by_section else ():
            entry["sections"] = sections.described(item)
        print_json({**report, "digest": digest} if by_section else report)
    elif by_section:
        say(sections.as_text(items, digest))
    elif as_text:
        say("\n\n".join(texts))
    elif not surveyed.settings.enabled:
        say("context-refresh is off here: context.enabled is false.")
    else:
        rows = [(item.tier.name, item.path, item.tokens, _when(item, forms)) for item in items]
        say("\n".join(table([("tier", "path", "tokens", "sent"), *rows])))
        budget = surveyed.settings.budget
        say(f"\nA full refresh is about {tokens:,} tokens; the budget is {budget:,}.")


def _described(item: Item, form: Form | None) -> dict[str, Any]:
    return {
        "name": item.name,
        "tier": item.tier.name,
        "path": item.path,
        "activation": item.activation,
        "paths": item.paths,
        "tokens": item.tokens,
        "description": item.description,
        "note": item.note,
        "form": form,
    }


def _when(item: Item, forms: dict[str, Form]) -> str:
    form = forms.get(item.name)
    if form is Form.WHOLE:
        return "always"
    if form:
        shown = "as an outline" if form is Form.OUTLINE else "by name"
        is_listed = item.activation is Activation.DESCRIBED
        reason = "for the model to open" if is_listed else "over the budget"
        return f"{shown} ({item.note or reason})"
    if item.same_as:
        return f"no: {item.note}"
    if item.activation is Activation.ALWAYS:
        return f"only to {', '.join(item.agents)}"
    return why_not_yet(item)
