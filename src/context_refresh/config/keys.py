"""Every config key, declared once: the reader, the schema and the docs' table come from here."""

from __future__ import annotations

from collections.abc import Sequence

from context_refresh.model import Record

LARGEST = 1_000_000_000
SWITCHES = (
    "change",
    "task_transition",
    "scope_change",
    "knowledge_creation",
    "user_indication",
    "conflict",
    "before_tool",
    "subagent",
)
PRESETS = {
    "minimal": (10, 20, 50, 10),
    "balanced": (20, 50, 100, 15),
    "extended": (30, 100, 200, 20),
    "maximum": (50, 200, 500, 25),
}
PRESET_FIELDS = (
    "max_short_term_items",
    "max_working_items",
    "max_long_term_items",
    "compression_trigger",
)
_BOOLEANS = {
    **dict.fromkeys(("true", "yes", "on", "1"), True),
    **dict.fromkeys(("false", "no", "off", "0"), False),
}


class Key(Record):
    name: str
    field: str  # of Settings
    kind: str  # boolean, integer, number, share, minutes, choice, text, list or core
    meaning: str
    least = 0
    choices: Sequence[str] = ()
    follows = ""  # the default in words, where another setting decides it

    @property
    def expects(self) -> str:
        return {
            "boolean": "true or false",
            "integer": f"a whole number of {self.least} or more",
            "number": "a number of 0 or more",
            "share": "a number from 0 to 1",
            "minutes": '"auto" or a number of 0 or more',
            "choice": "one of " + ", ".join(self.choices),
            "text": "a path",
            "list": "a list of strings",
            "core": "true, false or a list of file names",
        }[self.kind]

    def read(self, value: object) -> object:
        """Return what a user means by the value, such as 10 for "10"; ValueError if unclear."""
        word = str(value).strip().lower()
        if self.kind in ("boolean", "core") and word in _BOOLEANS:
            return _BOOLEANS[word]
        if self.kind == "choice" and (choice := self._choice_for(word)):
            return choice
        if self.kind == "text" and _is_text(value):
            return value
        if self.kind in ("list", "core"):
            return _read_list(value)
        if self.kind == "minutes" and word == "auto":
            return word
        if self.kind in ("integer", "number", "share", "minutes"):
            return self._read_number(word)
        raise ValueError(value)

    def _choice_for(self, word: str) -> str:
        wanted = "off" if word == "false" else plain(word)
        return next((choice for choice in self.choices if plain(choice) == wanted), "")

    def _read_number(self, word: str) -> float:
        number = float(word)
        if not self.least <= number <= (1 if self.kind == "share" else LARGEST):
            raise ValueError(word)
        if number.is_integer():
            return int(number)
        if self.kind == "integer":
            raise ValueError(word)
        return number


def _is_text(value: object) -> bool:
    return isinstance(value, str) and value.replace("\t", "").replace("\xa0", "").isprintable()


def _read_list(value: object) -> list[str]:
    entries = [value] if isinstance(value, str) else value
    if not isinstance(entries, list) or not all(map(_is_text, entries)):
        raise ValueError(value)
    return [entry.strip() for entry in entries if entry.strip()]


def plain(name: str) -> str:
    """Return the form in which keys are compared."""
    return name.strip().lower().replace("_", "").replace("-", "").replace(" ", "")


def _key(name: str, field: str, kind: str, meaning: str, **more: object) -> Key:
    return Key(name=name, field=field, kind=kind, meaning=meaning, **more)


# fmt: off
KEYS = (
    _key("enabled", "enabled", "boolean", "false turns the whole plugin off"),
    _key("periodicRefresh.enabled", "periodic", "boolean",
         "false stops the four clocks below, and nothing else"),
    _key("periodicRefresh.interval", "interval", "integer",
         "user prompts between refreshes", least=1),
    _key("periodicRefresh.cooldown", "cooldown", "integer",
         "prompts after a manual refresh in which the interval is put off",
         follows="10, at most the interval"),
    _key("periodicRefresh.toolCalls", "tool_calls", "integer",
         "tool calls between refreshes; 0 is off", follows="5 × interval"),
    _key("periodicRefresh.tokens", "tokens", "integer",
         "growth of the conversation between refreshes, the plugin's own text aside; 0 is off",
         follows="3,000 × interval"),
    _key("periodicRefresh.minutes", "minutes", "minutes",
         "active minutes between refreshes: auto, a number, or 0 for off"),
    *(_key(f"triggers.{name}", f"trigger_{name}", "boolean", f"false turns off the {name} trigger")
      for name in SWITCHES),
    _key("mode", "mode", "choice",
         "analysis doubles the clocks; restricted-edit shows a file's rules before it is edited",
         choices=("general", "analysis", "restricted-edit")),
    _key("core", "core", "core", "the plugin's own rules: false, or the file names to keep"),
    _key("native", "native", "boolean", "repeat the instruction files that the host loads itself"),
    _key("include", "include", "list",
         "more rule files: globs, or cursor, copilot, windsurf, cline, kiro, memory-bank"),
    _key("exclude", "exclude", "list", "rule files to leave out, written as for include"),
    _key("budget", "budget", "integer",
         "tokens of rules in one delivery; past it, files shrink to outlines", least=1),
    _key("notice", "notice", "choice", "what the user sees: brief is one line, off only warnings",
         choices=("full", "brief", "off")),
    _key("registry", "registry", "text", "path of a knowledge registry.yaml",
         follows="found by itself"),
    _key("allowOutside", "allow_outside", "list",
         "user file only: folders outside the project that links and imports may reach"),
    _key("memory.enabled", "memory_enabled", "boolean", "false stores and recalls nothing"),
    _key("memory.preset", "memory_preset", "choice", "sets the next four keys",
         choices=tuple(PRESETS)),
    _key("memory.maxShortTermItems", "max_short_term_items", "integer",
         "entries in short-term memory", least=1, follows="10, 20, 30 or 50"),
    _key("memory.maxWorkingItems", "max_working_items", "integer",
         "entries in working memory", least=1, follows="20, 50, 100 or 200"),
    _key("memory.maxLongTermItems", "max_long_term_items", "integer",
         "entries in long-term memory", least=1, follows="50, 100, 200 or 500"),
    _key("memory.compressionTrigger", "compression_trigger", "integer",
         "messages past which old entries are compressed", least=1, follows="10, 15, 20 or 25"),
    _key("memory.maxTokens", "memory_max_tokens", "integer",
         "tokens that a conversation's memory may hold", least=1),
    _key("memory.summarizeThreshold", "summarize_threshold", "share",
         "the share of maxTokens past which the oldest entries are summarised"),
    _key("memory.pruneThreshold", "prune_threshold", "share",
         "the relevance below which old entries are pruned"),
    _key("memory.retentionDays", "retention_days", "number",
         "days for which an idle conversation's memory is kept"),
)
# fmt: on
BY_NAME = {plain(key.name): key for key in KEYS}
GROUPS = {plain(key.name.partition(".")[0]) for key in KEYS if "." in key.name}


def nearest(name: str, cutoff: float = 0.8) -> Key | None:
    """Return the key that was probably meant: misspelt, or put at the wrong level."""
    from difflib import get_close_matches

    spellings = {spelling.rpartition(".")[2]: key for spelling, key in reversed(BY_NAME.items())}
    group, _, last = plain(name[:80]).rpartition(".")
    for spelling, key in BY_NAME.items():
        if spelling.rpartition(".")[0] == group:
            spellings[spelling.rpartition(".")[2]] = key
    close = get_close_matches(last, list(spellings), n=1, cutoff=cutoff)
    return spellings[close[0]] if close else None
