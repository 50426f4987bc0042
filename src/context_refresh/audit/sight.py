"""Whether a check's rule was in an agent's context, and how far back."""

from collections.abc import Mapping, Sequence
from typing import Optional

from context_refresh.core.judging import command_in
from context_refresh.model import Check, Entry, EntryKind
from context_refresh.text.mark import MARK

_SHORTEST_LINE, _SHORTEST_COMMAND = 20, 4
_READ = (EntryKind.INJECTED, EntryKind.SUMMARY)


def words_of(check: Check) -> list[str]:
    """Return texts, any of which shows the rule: its own words, or a line that has its command."""
    patterns = (*check.require.written, *check.forbid.written)
    named = [*check.containing] or [command_in(pattern) for pattern in patterns]
    named = [it for it in named if len(it) >= _SHORTEST_COMMAND]
    lines = [line.strip() for line in check.quote.split("\n")]
    telling = [line for line in lines if any(it in line for it in named)]
    long = [line for line in lines if len(line) >= _SHORTEST_LINE]
    return list(filter(None, [check.rule, *(telling or long or named), check.quote]))


def shown_in(text: str, words: Mapping[str, Sequence[str]]) -> set[str]:
    return {name for name, own in words.items() if any(it in text for it in own)}


class Sight:
    """Follows one agent's transcript. `standing` are the checks in its host's own files."""

    def __init__(self, words: Mapping[str, Sequence[str]], standing: set[str]) -> None:
        self.has_plugin = False
        self._words = words
        self._standing = standing
        self._has_list = False
        self._seen_at: dict[str, int] = {}
        self._context = self._opening = 0

    def note(self, entry: Entry) -> None:
        if entry.kind is EntryKind.USAGE:
            self._context, self._opening = entry.tokens, self._opening or entry.tokens
        elif entry.kind in _READ:
            self.read(entry.text)
        elif entry.kind is EntryKind.COMPACTED:
            self._seen_at, self._has_list = {}, False
            self._context = self._opening = 0
        elif entry.kind is EntryKind.LISTED:
            self._standing = shown_in("\n".join(it.text for it in entry.files), self._words)
            self._has_list = True
        elif entry.kind is EntryKind.LIST_ENDED and not self._has_list:
            self._standing = set()

    def read(self, text: str) -> None:
        self.has_plugin = self.has_plugin or MARK in text
        self._seen_at.update(dict.fromkeys(shown_in(text, self._words), self._context))

    def has(self, name: str) -> bool:
        return name in self._standing or name in self._seen_at

    def tokens_back(self, name: str) -> Optional[int]:
        if not (self.has(name) and self._context):
            return None
        return max(0, self._context - max(self._seen_at.get(name, 0), self._opening))
