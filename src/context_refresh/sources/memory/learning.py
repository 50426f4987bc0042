"""Turning a transcript's entries into nodes."""

from __future__ import annotations

from context_refresh.config.settings import Settings
from context_refresh.model import Entry, EntryKind
from context_refresh.sources.memory import actions, optimiser
from context_refresh.sources.memory.decisions import REPLY_CUES, is_decision, note_decision
from context_refresh.sources.memory.grammar import verb_of
from context_refresh.sources.memory.instructions import is_standing
from context_refresh.sources.memory.nodes import Notebook
from context_refresh.sources.memory.speech import Sentence, sentences_near, typed_sentences
from context_refresh.sources.memory.terms import has, phrases
from context_refresh.sources.memory.threads import follow_goal
from context_refresh.sources.memory.withdrawals import replaced_by, takes_back, withdrawn_by
from context_refresh.text.strings import one_line

KINDS = (EntryKind.PROMPT, EntryKind.REPLY, EntryKind.CALL, EntryKind.RESULT, EntryKind.REWOUND)

_FINDINGS = {
    "insight": phrases("""root cause, turns out, turned out, the problem is, the problem was
        the bug is, the bug was, the cause is, is caused by, was caused by, the culprit, key insight
        the issue is, the issue was"""),
    "risk": phrases("""the risk is, one risk, a risk, risk of, risks losing, is risky, could break
        might break, may break, will break, data loss, irreversible, breaking change
        could lose"""),
}
_DENIES = phrases(
    "no risk, not a risk, no data loss, without, not a breaking, let me, whether, ill"
)
_MAX_FINDINGS = 5


def learn(notebook: Notebook, entries: list[Entry], settings: Settings, checkout: str) -> None:
    for entry in entries:
        notebook.position = entry.end
        if entry.kind not in KINDS or _is_inherited(notebook, entry):
            continue
        notebook.timestamp = entry.time[:40] or notebook.timestamp
        first_new = notebook.next_id
        if entry.kind is EntryKind.REWOUND:
            notebook.rewind(entry.back_to)
        elif entry.kind is EntryKind.PROMPT:
            _note_prompt(notebook, entry.text)
        elif entry.kind is EntryKind.REPLY:
            if "echoing" not in notebook.state:
                _note_reply(notebook, entry.text)
        elif entry.kind is EntryKind.RESULT:
            actions.note_result(notebook, entry)
        elif entry.call is not None:
            actions.note_call(notebook, entry.call, entry.id or entry.call.id, checkout)
        notebook.score(
            [
                node
                for node in notebook.nodes[first_new - notebook.next_id - 1 :]
                if node.id >= first_new
            ]
        )
        if entry.kind in (EntryKind.PROMPT, EntryKind.REPLY):
            notebook.state["messages"] = notebook.state.get("messages", 0) + 1
        if notebook.state.get("messages", 0) >= settings.compression_trigger:
            optimiser.tidy(notebook, settings)
        elif notebook.next_id // 64 != first_new // 64:
            optimiser.keep_within_limits(notebook, settings)
    optimiser.keep_within_limits(notebook, settings)


def _is_inherited(notebook: Notebook, entry: Entry) -> bool:
    """Tell whether a fork's parent has read this entry, and keep the mark that tells it.

    Offsets differ between the two transcripts, so the mark is the latest time read and how many
    entries had that time.
    """
    state, time = notebook.state, entry.time[:40]
    latest, count = state.get("latest", ("", 0))
    if time >= latest:
        state["latest"] = latest, count = [time, count + 1 if time == latest else 1]
    if "inherited" not in state:
        return False
    if [latest, count] > state["inherited"]:
        del state["inherited"]
        return False
    for node in notebook.nodes:  # so that a rewind into the parent's history works
        if not node.position and node.timestamp == time:
            node.position = entry.end
    return True


def _note_prompt(notebook: Notebook, prompt: str) -> None:
    notebook.state.pop("echoing", None)
    opening = prompt.lstrip()[:100].replace("$", "/", 1)
    if opening.startswith("/context-refresh"):
        notebook.state["echoing"] = 1  # the reply repeats what was recalled or forgotten
    if opening.startswith(("/context-refresh", "/context-loader")):
        return
    said = typed_sentences(prompt)
    if not said:
        return
    text = " ".join(sentence.text for sentence in said)
    request = _note_instructions(notebook, said, text)
    follow_goal(notebook, request)
    _note_decisions(notebook, said, by_user=True)
    notebook.add("prompt", one_line(text, 400))


def _note_instructions(notebook: Notebook, said: list[Sentence], text: str) -> list[Sentence]:
    """Keep and drop standing instructions; return the rest of the prompt."""
    earlier = notebook.of("instruction")
    latest = [node for node in earlier if node.id >= notebook.state.get("prompt_began", 0)]
    notebook.state["prompt_began"] = first_new = notebook.next_id
    request = []
    for sentence in said:
        lifted = withdrawn_by(sentence, text, earlier, latest) if earlier else []
        notebook.retire(lifted)
        earlier = [node for node in earlier if node not in lifted]
        latest = [] if lifted else latest
        rule = _after_withdrawal(sentence) if lifted else sentence
        if is_standing(rule):
            standing = notebook.of("instruction")
            repeated = [node for node in standing if node.content == rule.text]
            old = [node for node in standing if node.id < first_new]
            notebook.retire(repeated + replaced_by(rule, text, old))
            notebook.add("instruction", rule.text)
            request += _task_before(sentence)
        elif not lifted:
            request.append(sentence)
    return request


def _after_withdrawal(sentence: Sentence) -> Sentence:
    """Return what follows the clause that lifts a rule: it may be the rule's replacement."""
    parts = sentence.text.replace(": ", ", ").replace(" - ", ", ").split(", ")
    lifting = [number for number, part in enumerate(parts) if takes_back(Sentence(part).words)]
    rest = ", ".join(parts[lifting[-1] + 1 :]) if lifting else ""
    return Sentence(sentence.text[len(sentence.text) - len(rest) :] if rest else "")


def _task_before(sentence: Sentence) -> list[Sentence]:
    """Return "Add paging" from "Add paging, and never touch the schema"."""
    for joint in (", ", " but ", " and "):
        opening = Sentence(sentence.text.partition(joint)[0])
        if joint in sentence.text and verb_of(opening.words) and not is_standing(opening):
            return [opening]
    return []


def _note_decisions(notebook: Notebook, said: list[Sentence], by_user: bool) -> None:
    for number, sentence in enumerate(said):
        if is_decision(sentence, by_user):
            following = "".join(later.text for later in said[number + 1 : number + 2])
            note_decision(notebook, sentence, following, by_user)


def _note_reply(notebook: Notebook, reply: str) -> None:
    said = sentences_near(reply, REPLY_CUES + _FINDINGS["insight"] + _FINDINGS["risk"])
    _note_decisions(notebook, said, by_user=False)
    for kind, cues in _FINDINGS.items():
        for sentence in said:
            if has(sentence.words, cues) and not has(sentence.words, _DENIES):
                content = one_line(sentence.text, 240)
                is_known = any(node.content == content for node in notebook.of(kind))
                if not (is_known or sentence.is_question() or content.endswith(":")):
                    notebook.add(kind, content)
                    notebook.retire(notebook.of(kind)[:-_MAX_FINDINGS])
