"""Telling the user's words from what Claude Code, an editor or another agent puts beside them."""

import re
from typing import Any

from context_refresh.model import Entry, EntryKind
from context_refresh.parsers.fields import list_at, object_at, text_at

NOTIFICATIONS = (
    *("<task-notification>", "<system-reminder>", "<channel source="),
    *("<teammate-message", "<agent-message", "<cross-session-message"),
    *("Another Claude session sent a message", "A peer session sent a message"),
    *("The coordinator sent a message", "Activity was observed in the bound conversation"),
    # What the host makes of some timers, in place of their text.
    *("# Autonomous loop ", "# /loop tick", "<<autonomous-loop", "<<loop.md"),
    *("[SCHEDULED TASK - ", "The following one-shot scheduled task"),
)
_NOT_PROMPTS = (
    *NOTIFICATIONS,
    *("<local-command-", "<command-name>", "<bash-"),
    *("[Request interrupted", "Operation stopped by hook"),
)
# What the host or an editor puts beside the user's words.
WRAPPERS = (
    *("system-reminder", "ide_opened_file", "ide_selection", "ide_diagnostics"),
    *("browser_instruction", "terminal", "browser"),
)
_WRAPPER = re.compile(rf'\s*<({"|".join(WRAPPERS)})(?:>| name="| tabGroupId=")')
HANDOVER = "Implement the following plan:"
_HANDOVER_ENDS = "\n\nIf you need specific details from before exiting plan mode"
_PLAN_FEEDBACK = "\n\nUser feedback on this plan: "
# Of the commands that the host runs itself, these take words that are meant for the model.
_SPOKEN_COMMANDS = ("/compact", "/goal", "/plan")
_REFUSED = ("The user doesn't want", "Permission for this tool use was denied")
NOT_RUN = ("PreToolUse:", *_REFUSED, "Permission to use ", "Permission for this ")
_ANSWERED = (
    *("User has answered your questions: ", "Your questions have been answered: "),
    "The user answered: ",
)
_ANSWERS_END = r"(?s)\. (?:You can now continue|Read the answers carefully)[^\"]{0,300}$"
_ANSWER = r'(?s)(.*?)"="(.*?)"(?: selected \w+:.*?)?(?: (?:user )?notes: (.*))?'
_LONGEST_ANSWERS = 20_000


def unwrapped(text: str) -> str:
    """Return the text less the blocks that open it, and the reminders that close it."""
    while opening := _WRAPPER.match(text):
        # The host escapes its own tag inside a reminder. What an editor quotes may hold any tag.
        cut = text.partition if opening[1] == "system-reminder" else text.rpartition
        _, closing, rest = cut(f"</{opening[1]}>")
        if not closing:
            break
        text = rest.lstrip()
    while text.rstrip().endswith("</system-reminder>") and "\n<system-reminder>" in text:
        text = text.rpartition("\n<system-reminder>")[0].rstrip()
    return text


def refusal_in(text: str, row: dict[str, Any]) -> str:
    if not (text_at(row, "permissionDecision", "source") or "user").startswith("user"):
        return ""
    if words := text_at(row, "userFeedback") if row.get("feedbackTyped") else "":
        return words.strip()
    if not text.startswith(_REFUSED):  # an editor's dialog passes the words on bare
        return text.strip() if row.get("holdsPersonsWords") else ""
    words = text.partition("he user said:\n")[2].partition("\n\nNote: The user's next message")[0]
    is_button = words.startswith("The user wants to clarify")
    return "" if is_button else unwrapped(words).strip()


def answers_in(text: str, row: dict[str, Any]) -> list[tuple[str, ...]]:
    """Return each question with its answer, and the note that the user added."""
    if "toolUseResult" in row:
        result = object_at(row, "toolUseResult")
        answers, notes = object_at(result, "answers"), object_at(result, "annotations")
        return [
            (question, text_at(answers, question), text_at(notes, question, "notes"))
            for question in {**answers, **notes}
        ]
    if not text.startswith(_ANSWERED):
        return []
    listed = re.sub(_ANSWERS_END, "", text[:_LONGEST_ANSWERS].partition(': "')[2])
    pairs = re.split(r', "(?=[^"]*"=")', listed)
    return [found.groups("") for pair in pairs if (found := re.fullmatch(_ANSWER, pair))]


def is_typed(row: dict[str, Any]) -> bool:
    """A timer's row is not marked `isMeta` if its text is a slash command."""
    is_timer = row.get("wakeupSource") or row.get("turnOrigin") == "scheduled"
    is_hosts = row.get("isMeta") or row.get("promptSource") == "system"
    return not (is_timer or is_hosts) and text_at(row, "origin", "kind") in ("", "human")


def prompt_entries(holder: object, key: str) -> list[Entry]:
    blocks = [text_at(holder, key), *(text_at(block, "text") for block in list_at(holder, key))]
    text = "\n".join(filter(None, map(unwrapped, blocks))).strip()
    if text.startswith(("<command-message>", "<command-name>")):
        command = text.partition("<command-name>")[2].partition("</command-name>")[0]
        arguments = text.partition("<command-args>")[2].rpartition("</command-args>")[0].strip()
        if text.startswith("<command-message>") or (arguments and command in _SPOKEN_COMMANDS):
            text = f"{command} {arguments}".strip()
    if text.startswith(HANDOVER):
        return _handover(text)
    return [Entry(EntryKind.PROMPT, text)] if text and not text.startswith(_NOT_PROMPTS) else []


def _handover(text: str) -> list[Entry]:
    """The user's comment follows the host's last words, where the plan's author can't put one."""
    body, ending, rest = text.rpartition(_HANDOVER_ENDS)
    comment = rest.partition(_PLAN_FEEDBACK)[2] if ending else ""
    return plan_entries((body if ending else text).removeprefix(HANDOVER), comment)


def plan_entries(plan: str, comment: str) -> list[Entry]:
    entries = [Entry(EntryKind.PLAN, plan.strip()), Entry(EntryKind.PROMPT, comment.strip())]
    return [entry for entry in entries if entry.text]
