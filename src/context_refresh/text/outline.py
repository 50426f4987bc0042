"""Shrinks Markdown, YAML-like or plain text to the lines that say the most."""

from context_refresh.text.directives import FIRM, LIKELY, weight_of
from context_refresh.text.statements import LEVELS, Selection, Statement, statements_of
from context_refresh.text.strings import count_tokens

_MOST_LINES = 10_000  # later lines are never kept; a hook has five seconds


def outline(text: str, max_tokens: int, headings_first: bool = True) -> str:
    """Return whole lines of the text, in their order, within `max_tokens`.

    Reference text is found again by its headings. Of rules, the directives are the last to go.
    """
    if count_tokens(text) <= max_tokens:
        return text
    text = "\n".join(text.split("\n", _MOST_LINES)[:_MOST_LINES])
    statements, selection = statements_of(text), Selection()
    levels = [[it for it in statements if it.rank == level - LEVELS] for level in range(LEVELS)]
    structure = [heading for level in levels for heading in _spread(level)]
    bodies = _bodies(statements)
    firm = _in_turns([[it for it in body if weight_of(it) >= FIRM] for body in bodies])
    firm = sorted((it for it in firm if not it.entries), key=lambda it: -int(weight_of(it)))
    if headings_first:  # each kind gets a share, so that a wealth of one leaves room for the others
        selection.add(structure, max_tokens * 6 // 10)
    selection.add(firm, max_tokens * 17 // 20 if headings_first else max_tokens)
    selection.add(structure, selection.tokens + (max_tokens - selection.tokens) * 6 // 10)
    for example in (it for it in statements if it.is_code and it.tokens <= max_tokens // 3):
        if selection.add([example], max_tokens):
            break
    rest = sorted(_in_turns(bodies), key=lambda it: weight_of(it) < LIKELY)
    selection.add(structure + rest, max_tokens)
    return selection.text_of(text)


def _bodies(statements: list[Statement]) -> list[list[Statement]]:
    """Return the prose under each heading; in plain text, of each paragraph."""
    bodies: list[list[Statement]] = [[]]
    for it in statements:
        is_paragraph = not it.layout.titles and not it.layout.lines[it.rows.start - 1].strip()
        if it.is_heading or is_paragraph:
            bodies.append([])
        if not (it.is_heading or it.is_code):
            bodies[-1].append(it)
    return bodies


def _in_turns(groups: list[list[Statement]]) -> list[Statement]:
    """Return the first of every group, then every second, and so on."""
    turns: list[list[Statement]] = [[] for _ in range(max(map(len, groups)))]
    for group in groups:
        for turn, statement in zip(turns, group):
            turn.append(statement)
    return [statement for turn in turns for statement in _spread(turn)]


def _spread(statements: list[Statement]) -> list[Statement]:
    """Reorder them so that any first few come from all over the text."""
    ordered = statements[:1]
    for power in reversed(range(len(statements).bit_length())):
        ordered += statements[1 << power :: 2 << power]
    return ordered
