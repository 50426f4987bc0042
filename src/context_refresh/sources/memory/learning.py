"""Turning a transcript's entries into nodes."""

import re

from context_refresh.config.settings import Settings
from context_refresh.model import Entry, EntryKind
from context_refresh.sources.memory import actions, optimiser, plans, record
from context_refresh.sources.memory.decisions import note_decisions
from context_refresh.sources.memory.forking import is_inherited
from context_refresh.sources.memory.nodes import Notebook
from context_refresh.sources.memory.ranking import CUT
from context_refresh.sources.memory.threads import follow_goal
from context_refresh.text.intents import Intent, read_intent
from context_refresh.text.masking import mask
from context_refresh.text.pasting import own_lines, sentences
from context_refresh.text.strings import one_line
from context_refresh.text.typed import typed_text

_UNREAD = (
    *(EntryKind.USAGE, EntryKind.INJECTED, EntryKind.LOADED, EntryKind.SKILL),
    *(EntryKind.LISTED, EntryKind.LIST_CHANGED, EntryKind.LIST_ENDED),
)
_MESSAGES = (EntryKind.PROMPT, EntryKind.REPLY)
_FINDINGS = {
    "insight": r"(?i)(the )?(root cause|cause|issue|problem|bug|key insight)(:| is| was)"
    r"(?! clear| more| the same)(\s+\S+){3}",
    "risk": r"(?i)(the|one) risk is(\s+\S+){3}|(?!.*\b(not?|without)\b).*\b(could|might) break \w",
}
_ASKS_SECRET = r"(?i)\b(what|enter|paste|provide)\b.*\b(password|token|secret|api key)(\W*$| for )"
_MAY_FIND = r"cause|issue|problem|bug|insight|risk|break"
_MAX_FINDINGS = 5
_LONGEST_READ = 40_000  # characters of one prompt's own words


def learn(notebook: Notebook, entries: list[Entry], settings: Settings, root: str) -> None:
    for entry in entries:
        notebook.position = entry.end
        if entry.kind in _UNREAD or is_inherited(notebook, entry):
            continue
        notebook.timestamp = entry.time[:40] or notebook.timestamp
        first_new = notebook.next_id
        _note(notebook, entry, root)
        latest = notebook.nodes[first_new - notebook.next_id - 1 :]
        notebook.score(node for node in latest if node.id >= first_new)
        if entry.kind in _MESSAGES:
            notebook.state["messages"] = notebook.state.get("messages", 0) + 1
        if notebook.state.get("messages", 0) >= settings.compression_trigger:
            optimiser.tidy(notebook, settings)
        elif notebook.next_id // 64 != first_new // 64:
            optimiser.keep_within_limits(notebook, settings)
    optimiser.keep_within_limits(notebook, settings)
    record.prune(notebook)


def _note(notebook: Notebook, entry: Entry, root: str) -> None:
    kind, state = entry.kind, notebook.state
    if kind is EntryKind.REWOUND:
        notebook.rewind(entry.back_to)
    elif kind is EntryKind.COMPACTED:
        state["windows"] = state.get("windows", 0) + 1
    elif kind is EntryKind.SUMMARY:
        record.note_summary(notebook, entry.text)
    elif kind is EntryKind.PROMPT:
        _note_prompt(notebook, entry.text)
    elif kind is EntryKind.PLAN:
        plans.approve(notebook, plans.propose(notebook, entry.text), starts_thread=True)
    elif kind is EntryKind.REFUSAL:
        refusing = actions.refused_call(notebook, entry.id)
        record.add_line(notebook, _words(notebook, entry.text), refusing=refusing)
    elif kind is EntryKind.ANSWER:
        if entry.id in state.get("asking", ()):  # no other tool's output may pose as the user
            question = one_line(mask(entry.question[:4000]), 300)
            label = "password: " if re.search(_ASKS_SECRET, question) else ""
            words = _words(notebook, label + entry.text).removeprefix(label)
            record.add_line(notebook, words, question=question)
    elif kind is EntryKind.REPLY and "echoing" not in state:
        _note_reply(notebook, entry.text)
    elif kind is EntryKind.RESULT:
        actions.note_result(notebook, entry)
    elif entry.call is not None:
        actions.note_call(notebook, entry.call, entry.id or entry.call.id, root)


def _words(notebook: Notebook, text: str, can_pin: bool = False) -> str:
    words, half = typed_text(text, can_pin), _LONGEST_READ // 2
    if len(words) > _LONGEST_READ:  # no cut may halve a secret, or part it from its label
        head, tail = words[:half].rpartition(" ")[0], re.split(r"\n|\. ", words[-half:], maxsplit=1)
        words, notebook.is_cut = "\n".join([head, CUT, *tail[1:]]), True
    return mask(words)


def _note_prompt(notebook: Notebook, prompt: str) -> None:
    notebook.state.pop("echoing", None)
    opening = prompt.lstrip()[:100].replace("$", "/", 1)
    if opening.startswith("/context-refresh"):
        notebook.state["echoing"] = 1  # the reply repeats what was recalled or forgotten
    if opening.startswith(("/context-refresh", "/context-loader")):
        return
    words = _words(notebook, prompt, can_pin=True)
    intent = read_intent(words)
    if intent is Intent.REFRESH and len(words.split()) <= 3:
        return
    record.add_line(notebook, words)
    if words:
        follow_goal(notebook, words, intent)
        note_decisions(notebook, words, by_user=True)
        notebook.add("prompt", one_line(words, 400), line=notebook.state["said"])


def _note_reply(notebook: Notebook, reply: str) -> None:
    reply = reply[:_LONGEST_READ].replace("**", "")
    note_decisions(notebook, reply, by_user=False)
    lines = own_lines(reply) if re.search(_MAY_FIND, reply.lower()) else []
    for sentence in (sentence for line in lines for sentence in sentences(line[:1000])):
        for kind, pattern in _FINDINGS.items():
            if re.match(pattern, sentence) and not sentence.endswith((":", "?")):
                content = one_line(mask(sentence), 240)
                if not any(node.content == content for node in notebook.of(kind)):
                    notebook.add(kind, content)
                    notebook.retire(notebook.of(kind)[:-_MAX_FINDINGS])
