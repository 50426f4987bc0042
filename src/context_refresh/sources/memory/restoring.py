"""How much of the record goes out, once it is due."""

from context_refresh.core.choice import choose
from context_refresh.core.due import Due
from context_refresh.core.facts import Response
from context_refresh.model import Activation, Item
from context_refresh.render.pack import room_beside
from context_refresh.sources.memory.nodes import Notebook
from context_refresh.sources.memory.progress import UNCOUNTED, Progress, call_for_all, is_compacted
from context_refresh.sources.memory.record import FOR_SUBAGENT, Record, has_substance
from context_refresh.sources.memory.tier import RECORD, TIER
from context_refresh.sources.protocol import Moment

SUBAGENT_TOKENS = 600
_REST = f"{RECORD}, further lines"


def owe(moment: Moment, progress: Progress, notebook: Notebook, is_whole: bool) -> Progress:
    """Note a compaction. Claude Code reports one before its transcript has the summary."""
    is_unanswered = not is_whole and moment.facts.is_main and call_for_all(moment)
    if not (is_compacted(moment) or is_unanswered or progress.owed == UNCOUNTED):
        return progress
    number = notebook.state.get("windows", 0) + (moment.agent.unannounced < 0)
    return progress._replace(owed=max(1, number) if is_whole else UNCOUNTED, early_tokens=0)


def for_main(moment: Moment, progress: Progress, notebook: Notebook) -> tuple[Response, Progress]:
    record, settled = Record(notebook), progress._replace(owed=0, early_tokens=0)
    limit, room = _limits(moment)
    if due := call_for_all(moment):
        return _offer(RECORD, record.best(min(limit, room)), *due[:2]), settled

    windows = [line.detail.get("window", 0) for line in record.lines]
    earlier = [index for index, window in enumerate(windows) if window < progress.owed - 1]
    if is_compacted(moment) and moment.agent.unannounced < 0:
        # A summary hardly ever quotes the windows before its own, so those need not wait for it.
        share = limit if record.fits(limit) else limit * len(earlier) // len(windows)
        progress = progress._replace(early_tokens=min(share, room))
        text = record.text(record.choice(earlier, progress.early_tokens))
        return _offer(RECORD, text, "compaction", "after compaction"), progress
    if is_compacted(moment) and room < limit and not record.fits(room):
        return Response(), progress

    sent = record.choice(earlier, progress.early_tokens)
    lacking = [
        index
        for index, line in enumerate(record.lines)
        if windows[index] < progress.owed and line.detail.get("quoted") != progress.owed
        if has_substance(line)
    ]
    left = min(room, limit - _item(RECORD, record.text(sent)).tokens)
    text = record.text(record.choice(lacking, left, sent=sent))
    return _offer(_REST if sent else RECORD, text, "compaction", "after compaction"), settled


def for_subagent(moment: Moment, notebook: Notebook) -> Response:
    """A record that fits goes at the start. One that must be ranked waits for the task."""
    record, limit = Record(notebook, FOR_SUBAGENT), min(SUBAGENT_TOKENS, *_limits(moment))
    waits = moment.agent.awaits_task and not record.fits(min(SUBAGENT_TOKENS, _limits(moment)[0]))
    if not (moment.has_first_task if waits else moment.opening or call_for_all(moment)):
        return Response()
    text = record.best(limit, moment.facts.task)
    items = [_item(RECORD, text)] if text else []
    return Response(items, moment.for_new_agent(items))


def _limits(moment: Moment) -> tuple[int, int]:
    """Return the user's limit, and the tokens that this delivery has room for."""
    facts = moment.facts
    going = choose(facts, moment.ledger, moment.dues).items
    return facts.settings.record_tokens, room_beside(going, facts.settings, facts.traits)


def _item(path: str, text: str) -> Item:
    return Item(TIER, path, text, activation=Activation.MANUAL, beside_budget=True)


def _offer(path: str, text: str, trigger: str, reason: str) -> Response:
    item = _item(path, text)
    return Response([item], [Due(trigger, reason, [item.name])]) if text else Response()
