"""What Claude Code's transcript says that it loaded: instruction files and skills."""

import re
from typing import Any

from context_refresh.model import Entry, EntryKind, InstructionFile
from context_refresh.parsers.fields import list_at, object_at, text_at

_SKILL_OPENS = "Base directory for this skill: "
_SKILL_CUT = "[... skill content truncated"
MARKS = ('"instructions"', '"session_context"', '"nested_memory"', _SKILL_OPENS)
# The oldest release that was seen to list its files. In an older one, no list may mean nothing.
_ALWAYS_LISTS_FROM = [2, 1, 358]


def attached_entries(row: dict[str, Any]) -> list[Entry]:
    attachment = object_at(row, "attachment")
    kind = attachment.get("type")
    if kind == "instructions" and isinstance(attachment.get("files"), list):
        return [_listing(attachment)]
    # This row follows the list, which is not written if it is empty.
    if kind == "session_context" and not attachment.get("changed"):
        release = [int(number) for number in re.findall(r"\d{1,9}", text_at(row, "version"))]
        return [Entry(EntryKind.LIST_ENDED)] if release >= _ALWAYS_LISTS_FROM else []
    if kind == "nested_memory":
        return [Entry(EntryKind.LOADED, text=text_at(attachment, "path"))]
    skills = list_at(attachment, "skills") if kind == "invoked_skills" else []
    entries = (entry for skill in skills for entry in skill_entries(text_at(skill, "content")))
    return [entry._replace(is_restored=True) for entry in entries]


def _listing(attachment: dict[str, Any]) -> Entry:
    files = [
        InstructionFile(
            path, text_at(file, "content"), file.get("type") not in ("Project", "Local")
        )
        for file in attachment["files"]
        if (path := text_at(file, "path"))
    ]
    removed = [path for path in list_at(attachment, "removed") if isinstance(path, str)]
    kind = EntryKind.LIST_CHANGED if attachment.get("changed") else EntryKind.LISTED
    return Entry(kind, files=files, removed=removed)


def skill_entries(text: str) -> list[Entry]:
    if not text.startswith(_SKILL_OPENS):
        return []
    folder = text[len(_SKILL_OPENS) :].partition("\n")[0].strip()
    if not folder.isprintable() or len(folder) > 1000:
        return []
    return [Entry(EntryKind.SKILL, f"{folder}/SKILL.md", failed=_SKILL_CUT in text[-400:])]
