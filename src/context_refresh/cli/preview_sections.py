"""`preview --sections`: how rule files are divided, and what was inferred from them."""

from collections.abc import Sequence
from typing import Any

from context_refresh.cli.common import find_session
from context_refresh.cli.survey import Survey
from context_refresh.core import excerpts, moments
from context_refresh.model import Activation, Item
from context_refresh.render.excerpts import digest
from context_refresh.reports.wording import table
from context_refresh.store.archive import read_conversation
from context_refresh.text.layout import layout_of
from context_refresh.text.moments import passages_of
from context_refresh.text.sections import sections_of
from context_refresh.text.strings import count_tokens, one_line


def described(item: Item) -> list[dict[str, Any]]:
    inferred: dict[str, list[str]] = {}
    for passage in passages_of(item.text) if moments.has_moments(item) else ():
        inferred.setdefault(passage.section.name, []).append(passage.moment)
    return [
        {
            "name": section.name,
            "tokens": count_tokens(layout_of(item.text).text_of(section.rows)),
            "moments": inferred.get(section.name, []),
        }
        for section in sections_of(item.text)
    ]


def next_digest(items: Sequence[Item], surveyed: Survey) -> list[dict[str, str]]:
    """It goes on from the project's latest conversation. The work at hand may yet shift it."""
    pool = [it for it in items if it.tier.is_digested and it.activation is Activation.ALWAYS]
    texts, limit = {item.name: item.text for item in pool}, surveyed.settings.digest
    if excerpts.needs_digest(pool, limit):
        latest = read_conversation(find_session(surveyed.catalog.project, None) or "")
        selection = digest(pool, limit, excerpts.ages(latest.ledger.main) if latest else {})
        texts = {name: selection.text_of(text) for name, text in texts.items()}
    return [{"name": name, "text": text} for name, text in texts.items() if text]


def as_text(items: Sequence[Item], next_one: Sequence[dict[str, str]]) -> str:
    lines = []
    for item in (item for item in items if item.tier.has_files and not item.tier.is_default):
        rows = [
            (one_line(it["name"], 60), it["tokens"], ", ".join(it["moments"]))
            for it in described(item)
        ]
        lines += [*table([(one_line(item.path), "tokens", "moments"), *rows]), ""]
    tokens = sum(count_tokens(entry["text"]) for entry in next_one)
    lines.append(
        f"The next digest, about {tokens:,} tokens:"
        if next_one
        else "No file here goes in a digest."
    )
    for entry in next_one:
        lines += ["", f"=== {one_line(entry['name'].partition(':')[2])} ===", entry["text"]]
    return "\n".join(lines)
