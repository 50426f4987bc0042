"""Finding nodes by their words."""

from collections import Counter

from context_refresh.sources.memory.brief import line_of
from context_refresh.sources.memory.conversation import Memory
from context_refresh.sources.memory.nodes import LONG_TERM, RECORDED, RETIRED, SHORT_TERM, Node
from context_refresh.sources.memory.record import Record
from context_refresh.sources.memory.store import Store, storable
from context_refresh.sources.memory.terms import terms_of
from context_refresh.text.words import stem, words

MAX_FOUND = 20
_MAX_TERMS = 50
_RECALLED = 2000  # tokens of the record
# These repeat the record, without what came after, or under a label that is a guess.
_GUESSED = ("prompt", "goal", "merged", "summary", "subgoal")
_LASTING = {"prompt": 0, "said": 2, "pin": 3}


def visible_nodes(store: Store, session: str) -> list[Node]:
    """Return what this conversation can recall: its own nodes, and the project's long-term ones."""
    return store.nodes("tier = ?1 OR (session = ?2 AND tier != ?3)", LONG_TERM, session, RETIRED)


def search(nodes: list[Node], query: str) -> list[Node]:
    """Return the nodes with a word that starts like one of the query's, best first."""
    wanted = sorted(terms_of(query) or set(map(stem, words(query))))[:_MAX_TERMS]
    # Of equal texts, such as a prompt and its line in the record, the one that lasts is shown.
    distinct = {n.content: n for n in sorted(nodes, key=lambda n: _LASTING.get(n.kind, 1))}
    texts = [(node, _searchable(node)) for node in distinct.values()]
    scores: Counter[Node] = Counter()
    for term in wanted:  # a rarer word counts for more
        having = [node for node, text in texts if f" {term}" in text]
        scores.update({node: len(texts) // len(having) for node in having})
    return sorted(scores, key=lambda n: (n.kind != "pin", -scores[n], -n.id))[:MAX_FOUND]


def recall(memory: Memory, query: str) -> str:
    """Return for the model what matches; with no query, the pins and this conversation's own."""
    nodes = memory.read(lambda store: visible_nodes(store, memory.session)) or []
    nodes = [node for node in nodes if node.kind not in _GUESSED and node.status != "proposed"]
    if query.strip():
        found = search(nodes, storable(query))
    else:
        own = [node for node in nodes if node.session == memory.session]
        found = [node for node in nodes if node.kind == "pin"]
        found += [node for node in own if node.tier != SHORT_TERM and node.status != "read"]
    record = Record(memory.notebook(), shows_ids=True)
    ids = {node.id for node in found}
    wanted = [index for index, line in enumerate(record.lines) if line.id in ids]
    others = listing([node for node in found if node.kind not in RECORDED])
    return "\n".join(filter(None, [*others, record.text(record.choice(wanted, _RECALLED))]))


def listing(nodes: list[Node]) -> list[str]:
    return [f"[{node.id}] {node.kind.replace('_', ' ')}: {line_of(node)}" for node in nodes]


def _searchable(node: Node) -> str:
    text = line_of(node)
    return " ".join(["", *map(stem, words(text)), *(t for t in terms_of(text) if not t.isascii())])
