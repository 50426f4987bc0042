"""Forgetting an entry, with every quotation of it."""

from __future__ import annotations

from context_refresh.sources.memory.nodes import RETIRED, SHORT_TERM, Node
from context_refresh.sources.memory.store import Store
from context_refresh.sources.memory.terms import spaced, terms_of
from context_refresh.text.pasting import sentences
from context_refresh.text.words import searchable, words

_RUN = 4  # this many of an entry's words in a row are a quotation of it
_STATEMENTS = ("instruction", "decision", "task", "subgoal", "file")
_TEXT_DETAILS = ("rationale", "impact", "reverses")


def candidates(nodes: list[Node], what: str) -> list[Node]:
    """Return the entries that an id or some words could mean, one for each distinct text."""
    number = what.strip("#[] ").rpartition("pin/")[2]
    if number.isascii() and number.isdigit():
        return [node for node in nodes if str(node.id) == number.lstrip("0")]
    wanted = searchable(what).split()
    texts = [(node, searchable(node.content)) for node in nodes]
    found = [(n, text) for n, text in texts if wanted and all(_has(text, w) for w in wanted)]
    exact = [node for node, text in found if text.split() == wanted]
    ranked = sorted(exact or [node for node, _ in found], key=_rank)
    # A prompt that holds an instruction is the same entry to the user.
    best = [node for node in ranked if max(1, _rank(node)) == max(1, _rank(ranked[0]))]
    return list({spaced(node.content): node for node in reversed(best)}.values())[::-1]


def _has(text: str, word: str) -> bool:
    return (f" {word} " if word.isascii() else word) in text


def _rank(node: Node) -> int:
    if node.kind == "pin":
        return 0
    if node.tier in (SHORT_TERM, RETIRED) or node.kind == "summary":
        return 3
    return 1 if node.kind in _STATEMENTS else 2


def erase(store: Store, nodes: list[Node], target: Node) -> None:
    """Delete the target, and take its words out of the other nodes."""
    quotation = _Quotation(target.content)
    gone, edited = [target.id], []
    for node in nodes:
        if node is target or node.kind == "pin":
            continue
        before = (node.content, dict(node.detail))
        for key in _TEXT_DETAILS:
            if quotation.is_in(node.detail.get(key, "")):
                del node.detail[key]
        if node.kind in _STATEMENTS and node.tier != RETIRED:
            # A statement in similar words is another statement, and must stay.
            has_same_source = (node.session, node.position) == (target.session, target.position)
            is_part = has_same_source and spaced(node.content) in quotation.whole
            node.content = (
                "" if is_part or quotation.whole in spaced(node.content) else node.content
            )
        elif quotation.is_in(node.content):
            lines = (quotation.taken_out_of(line) for line in node.content.split("\n"))
            node.content = "\n".join(line for line in lines if line)
        if not node.content:
            gone.append(node.id)
        elif before != (node.content, node.detail):
            edited.append(node)
    store.delete(gone)
    store.put(edited)


class _Quotation:
    def __init__(self, text: str) -> None:
        self.whole = spaced(text)
        found = words(text)
        runs = (" ".join(found[start : start + _RUN]) for start in range(len(found) - _RUN + 1))
        self.runs = [self.whole, *(f" {run} " for run in runs if terms_of(run))]
        self.runs += [spaced(part) for part in sentences(text) if terms_of(part)]
        if not text.isascii():  # scripts written without spaces
            self.runs += [word for word in found if len(word) > 5 and max(word) >= "\u0e00"]

    def is_in(self, text: str) -> bool:
        found = spaced(text)
        return any(run in found for run in self.runs)

    def taken_out_of(self, line: str) -> str:
        kept = " ".join(
            part
            for part in sentences(line)
            if not self.is_in(part) and spaced(part) not in self.whole
        )
        return "" if self.is_in(kept) else kept
