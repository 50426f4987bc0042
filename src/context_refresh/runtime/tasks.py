"""Getting what depends on a subagent's task to that subagent, and to no other.

Claude Code's start event does not say which call it answers, and parallel calls start in any
order. So the text goes into the call's own task, entered in the ledger of a *stand-in*. The
subagent takes that over once its transcript shows the task.
"""

from typing import Optional

from context_refresh.core.facts import News
from context_refresh.core.ledger import Agent
from context_refresh.events import BeforeTool, Event, SubagentStart, Task
from context_refresh.model import EntryKind, Traits
from context_refresh.parsers.fields import text_at
from context_refresh.store.conversation import Conversation
from context_refresh.text.mark import TITLE
from context_refresh.text.strings import version_of

_GAP = "\n\n"


def task_ahead(event: Event, traits: Traits) -> Optional[Task]:
    """Return the task in a call that starts a subagent, if text can be added to it."""
    if not (isinstance(event, BeforeTool) and event.call.name == "Agent" and traits.task_room):
        return None
    kind, text = (text_at(event.call.input, key) for key in ("subagent_type", "prompt"))
    origin = event.origin._replace(
        agent=_stand_in(kind, text), agent_type=kind, transcript="", can_inject=True
    )
    return Task(origin._replace(room=traits.task_room), text, is_ahead=True) if text else None


def with_addition(task: Task, text: str) -> str:
    return task.text + _GAP + text


def find_task(
    event: Event, agent: Agent, news: News, conversation: Conversation
) -> tuple[str, Optional[Agent]]:
    """Return a subagent's task, or else the stand-in for which it has been dealt with."""
    if isinstance(event, Task):
        return event.text, None
    if isinstance(event, SubagentStart) and event.task:
        return event.task, None
    prompts = [entry.text for entry in news.entries if entry.kind is EntryKind.PROMPT]
    is_starting = isinstance(event, SubagentStart) and not agent.receipts.offset
    if not prompts or not (agent.awaits_task or is_starting):
        return "", None
    task, addition, _ = prompts[0].partition(_GAP + TITLE)
    kind = event.origin.agent_type or agent.type
    stand_in = conversation.stored_agent(_stand_in(kind, task)) if addition else None
    return "" if stand_in else task, stand_in


def _stand_in(kind: str, task: str) -> str:
    return f"task-{version_of(f'{kind.lower()} {task.strip()}')}"
