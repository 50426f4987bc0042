"""Every setting, declared once with its key and its default. The schema comes from here too."""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from typing import Optional, TypeVar, Union

from context_refresh.config.keys import Key, Kind, plain

Value = TypeVar("Value")

SWITCHES = (
    "change",
    "task_transition",
    "scope_change",
    "knowledge_creation",
    "user_indication",
    "conflict",
    "before_tool",
    "subagent",
    "moment",
    "check",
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
_BUDGET = 10_000


def _key(
    name: str,
    kind: Kind,
    default: Value,
    meaning: str,
    least: int = 0,
    choices: Sequence[str] = (),
    follows: str = "",
) -> Value:
    key = Key(name, "", kind, meaning, least, choices, follows)
    return field(default=default, metadata={"keys": [key]})


def _switches() -> Sequence[str]:
    keys = [
        Key(f"triggers.{name}", f"trigger_{name}", "boolean", f"false turns off the {name} trigger")
        for name in SWITCHES
    ]
    return field(default=(), metadata={"keys": keys})


# fmt: off
@dataclass(frozen=True, eq=False, repr=False)
class Settings:
    """The settings in force. `config.load` fills in the defaults that follow from another one."""

    enabled: bool = _key("enabled", "boolean", True,
        "false turns the whole plugin off")
    periodic: bool = _key("periodicRefresh.enabled", "boolean", True,
        "false stops the four clocks below, and nothing else")
    interval: int = _key("periodicRefresh.interval", "integer", 20,
        "user prompts between refreshes", least=1)
    cooldown: int = _key("periodicRefresh.cooldown", "integer", 10,
        "prompts after a manual refresh in which the interval is put off",
        follows="10, at most the interval")
    tool_calls: int = _key("periodicRefresh.toolCalls", "integer", 100,
        "tool calls between refreshes; 0 is off", follows="5 × interval")
    tokens: int = _key("periodicRefresh.tokens", "integer", 60_000,
        "growth of the conversation between refreshes, the plugin's own text aside; 0 is off",
        follows="3,000 × interval")
    minutes: Union[float, str] = _key("periodicRefresh.minutes", "minutes", "auto",
        "active minutes between refreshes: auto, a number, or 0 for off")
    triggers_off: Sequence[str] = _switches()
    mode: str = _key("mode", "choice", "general",
        "analysis doubles the clocks; restricted-edit shows a file's rules before it is edited",
        choices=("general", "analysis", "restricted-edit"))
    core: Union[bool, Sequence[str]] = _key("core", "core", True,
        "the plugin's own rules: false, or the file names to keep")
    native: bool = _key("native", "boolean", True,
        "repeat the instruction files that the host loads itself")
    include: Sequence[str] = _key("include", "list", (),
        "more rule files: globs, or cursor, copilot, windsurf, cline, kiro, memory-bank")
    exclude: Sequence[str] = _key("exclude", "list", (),
        "rule files to leave out, written as for include")
    budget: int = _key("budget", "integer", _BUDGET,
        "tokens of rules in one delivery; past it, files shrink to outlines", least=1)
    digest: int = _key("digest", "integer", 1500,
        "tokens of instruction files, included rules and skills on a clock; 0 sends them whole")
    notice: str = _key("notice", "choice", "full",
        "what the user sees: brief is one line, off only warnings",
        choices=("full", "brief", "off"))
    registry: str = _key("registry", "text", "",
        "path of a knowledge registry.yaml", follows="found by itself")
    knowledge: Sequence[str] = _key("knowledge", "list", (),
        "further folders to use as knowledge packs, such as docs")
    allow_outside: Sequence[str] = _key("allowOutside", "list", (),
        "user file only: folders outside the project that links and imports may reach")

    memory_enabled: bool = _key("memory.enabled", "boolean", True,
        "false stores and recalls nothing")
    memory_preset: str = _key("memory.preset", "choice", "balanced",
        "sets the next four keys", choices=tuple(PRESETS))
    max_short_term_items: int = _key("memory.maxShortTermItems", "integer", 20,
        "entries in short-term memory", least=1, follows="10, 20, 30 or 50")
    max_working_items: int = _key("memory.maxWorkingItems", "integer", 50,
        "entries in working memory", least=1, follows="20, 50, 100 or 200")
    max_long_term_items: int = _key("memory.maxLongTermItems", "integer", 100,
        "entries in long-term memory", least=1, follows="50, 100, 200 or 500")
    compression_trigger: int = _key("memory.compressionTrigger", "integer", 15,
        "messages past which old entries are compressed", least=1, follows="10, 15, 20 or 25")
    memory_max_tokens: int = _key("memory.maxTokens", "integer", 100_000,
        "tokens that a conversation's memory may hold", least=1)
    summarize_threshold: float = _key("memory.summarizeThreshold", "share", 0.8,
        "the share of maxTokens past which the oldest entries are summarised")
    prune_threshold: float = _key("memory.pruneThreshold", "share", 0.3,
        "the relevance below which old entries are pruned")
    record_tokens: int = _key("memory.recordTokens", "integer", 2000,
        "tokens of your own words that come back after compaction; 0 sends none")
    retention_days: float = _key("memory.retentionDays", "number", 7,
        "days for which an idle conversation's memory is kept")

    # What the user's own file says, which a repository's files can't override for their rules.
    user_include: Sequence[str] = ()
    user_exclude: Sequence[str] = ()
    user_knowledge: Sequence[str] = ()
    user_budget: int = _BUDGET
    user_native: bool = True
    user_triggers_off: Sequence[str] = ()

    @property
    def pace(self) -> int:
        """The factor by which the mode slows the four clocks."""
        return 2 if self.mode == "analysis" else 1

    def allows(self, trigger: str, users_own: bool = False) -> bool:
        """Tell whether the trigger is on; a repository can't turn it off for the user's rules."""
        return trigger not in self.triggers_off or (
            users_own and trigger not in self.user_triggers_off
        )
# fmt: on


KEYS: Sequence[Key] = [
    key._replace(field=key.field or setting.name)
    for setting in fields(Settings)
    for key in setting.metadata.get("keys", ())
]
BY_NAME = {plain(key.name): key for key in KEYS}
GROUPS = {plain(key.name.partition(".")[0]) for key in KEYS if "." in key.name}


def nearest(name: str, cutoff: float = 0.8) -> Optional[Key]:
    """Return the key that was probably meant: misspelt, or put at the wrong level."""
    from difflib import get_close_matches

    spellings = {spelling.rpartition(".")[2]: key for spelling, key in reversed(BY_NAME.items())}
    group, _, last = plain(name[:80]).rpartition(".")
    for spelling, key in BY_NAME.items():
        if spelling.rpartition(".")[0] == group:
            spellings[spelling.rpartition(".")[2]] = key
    close = get_close_matches(last, list(spellings), n=1, cutoff=cutoff)
    return spellings[close[0]] if close else None
