"""Forgetting an entry, with every quotation of it."""

import re

from context_refresh.sources.memory.nodes import RETIRED, SHORT_TERM, TEXT_DETAILS, Node
from context_refresh.sources.memory.store import Store
from context_refresh.sources.memory.terms import terms_of
from context_refresh.text.pasting import sentences
from context_refresh.text.words import searchable, spaced, words

_RUN = 4  # this many of an entry's words in a row are a quotation of it
_SHORT = 16  # characters; another line that has so few of a line's words does not quote it
_STATEMENTS = ("instruction", "decision", "task", "subgoal", "file")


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
    # To the user, a line and the decision that was drawn from it are the same entry.
    drawn = {_source(node) for node in ranked if node.kind == "decision" and node.tier != RETIRED}
    ranked = [node for node in ranked if node.kind != "said" or _source(node) not in drawn]
    best = [node for node in ranked if max(1, _rank(node)) == max(1, _rank(ranked[0]))]
    return list({spaced(node.content): node for node in reversed(best)}.values())[::-1]


def words_meant(target: Node, what: str) -> str:
    """Of a line in the record, words name only the sentences that have them all."""
    wanted = searchable(what).split()
    parts = [part for line in target.content.split("\n") for part in sentences(line)]
    meant = [part for part in parts if all(_has(searchable(part), word) for word in wanted)]
    return " ".join(meant) if meant and target.kind == "said" else target.content


def _source(node: Node) -> tuple[str, int, str]:
    return node.session, node.position, node.timestamp


def _has(text: str, word: str) -> bool:
    return (f" {word} " if word.isascii() else word) in text


def _rank(node: Node) -> int:
    if node.kind == "pin":
        return 0
    if node.tier in (SHORT_TERM, RETIRED) or node.kind == "summary":
        return 3
    return 1 if node.kind in (*_STATEMENTS, "said") else 2


def erase(store: Store, nodes: list[Node], target: Node, text: str) -> set[str]:
    """Take the target's text out of every node. Return the times of the rows that had it."""
    quotation, exact = _Quotation(text), _Quotation(text, is_exact=True)
    gone, edited = list[Node](), list[Node]()
    for node in nodes:
        if node is target and text == node.content:
            gone.append(node)
            continue
        is_same_source = _source(node) == _source(target)
        if node.kind == "pin" or not (is_same_source or terms_of(text)):  # "no" quotes no one
            continue
        before = (node.content, dict(node.detail))
        for key in TEXT_DETAILS:
            if quotation.is_in(node.detail.get(key, "")):
                del node.detail[key]
        # Another statement in similar words must stay.
        words_left = spaced(node.content)
        if node.kind in _STATEMENTS and node.tier != RETIRED:
            is_part = is_same_source and words_left in quotation.whole
            node.content = "" if is_part or quotation.whole in words_left else node.content
        elif node.kind == "said" and (node is target or not is_same_source):
            is_spared = target.kind == "said" and node is not target and len(text) < _SHORT
            node.content = node.content if is_spared else exact.taken_out_of(node.content)
        else:
            node.content = quotation.taken_out_of(node.content)
        if not node.content or before != (node.content, node.detail):
            (edited if node.content else gone).append(node)
    store.delete(node.id for node in gone)
    store.put(edited)
    return {node.timestamp for node in gone + edited if "originalNodes" not in node.detail}


class _Quotation:
    def __init__(self, text: str, is_exact: bool = False) -> None:
        self.whole = spaced(text)
        parts = [part for line in text.split("\n") for part in sentences(line)]
        self.runs = [self.whole, *(spaced(part) for part in parts if terms_of(part))]
        found = [] if is_exact else words(text)
        runs = (" ".join(found[start : start + _RUN]) for start in range(len(found) - _RUN + 1))
        self.runs += (f" {run} " for run in runs if terms_of(run))
        # Scripts written without spaces.
        self.runs += (word for word in found if len(word) > 5 and max(word) >= "\u0e00")

    def is_in(self, text: str) -> bool:
        found = spaced(text)
        cut = (part for part in re.split(r"[.!?;] |\n", text) if part.endswith("…"))
        starts = (spaced(part).rstrip() for part in cut if terms_of(part))
        return any(run in found for run in self.runs) or any(map(self.whole.startswith, starts))

    def taken_out_of(self, text: str) -> str:
        return (
            "\n".join(filter(None, map(self._rest_of, text.split("\n"))))
            if self.is_in(text)
            else text
        )

    def _rest_of(self, line: str) -> str:
        parts = (part for part in sentences(line) if spaced(part) not in self.whole)
        kept = " ".join(part for part in parts if not self.is_in(part))
        return "" if self.is_in(kept) else kept
