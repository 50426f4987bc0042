"""An agent knows what it has just written with a file tool, and need not be told."""

from collections.abc import Sequence

from context_refresh.core import copies, outbox, receipts
from context_refresh.core.facts import Facts
from context_refresh.core.ledger import Agent, Copy
from context_refresh.model import Activation, Item, ToolCall
from context_refresh.text.layout import layout_of
from context_refresh.text.sections import sections_of

_MOST_LINES = 2000  # of a call, that are looked for in the file


def note(agent: Agent, facts: Facts) -> None:
    for name, calls in facts.written.items():
        item = facts.items[name]
        if not (item.error or item.conflict) and _knows(agent, item, calls):
            number = outbox.next_number(agent.outbox)
            copies.note_own_edit(agent, item, number, facts.now)
            receipts.note_landed(agent.receipts, number, facts.news)


def _knows(agent: Agent, item: Item, calls: Sequence[ToolCall]) -> bool:
    """Tell whether these calls account for all that its copy lacks."""
    copy, is_rewritten = agent.copies.get(item.name), any(it.name == "Write" for it in calls)
    if copy and copy.version == item.version:
        return False
    if (copy := agent.copy_in_force(item.name)) is None:
        return is_rewritten and item.activation is Activation.ALWAYS
    return is_rewritten or not _has_others_changes(item, copy, calls)


def _has_others_changes(item: Item, copy: Copy, calls: Sequence[ToolCall]) -> bool:
    """A changed section is a call's if it has a line of it. A call that only deletes has one."""
    known = set(copy.sections.values())
    changed = [it for it in sections_of(item.text) if it.version not in known] if known else []
    texts = {layout_of(item.text).text_of([*it.above, *it.rows]) for it in changed}
    shown = [{it for it in texts if any(map(it.__contains__, own))} for own in map(_lines, calls)]
    return len(texts.difference(*shown)) > shown.count(set())


def _lines(call: ToolCall) -> list[str]:
    """Hosts name the new text differently, and some send a patch."""
    given = (text for text in call.input.values() if isinstance(text, str))
    lines = (line.strip("+- \t\r") for text in given for line in text.split("\n"))
    return [line for line in lines if line][:_MOST_LINES]
