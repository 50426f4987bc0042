"""The settings in force, as plain data. `config.keys` says how each is written in a file."""

from __future__ import annotations

from collections.abc import Sequence

from context_refresh.model import Record


class Settings(Record):
    """The defaults; those that follow from another setting are filled in by `config.load`."""

    enabled = True
    periodic = True
    interval = 20
    cooldown = 10
    tool_calls = 100
    tokens = 60_000
    minutes: float | str = "auto"
    triggers_off: Sequence[str] = ()
    mode = "general"
    core: bool | Sequence[str] = True
    native = True
    include: Sequence[str] = ()
    exclude: Sequence[str] = ()
    budget = 10_000
    notice = "full"
    registry = ""
    allow_outside: Sequence[str] = ()

    memory_enabled = True
    memory_preset = "balanced"
    max_short_term_items = 20
    max_working_items = 50
    max_long_term_items = 100
    compression_trigger = 15
    memory_max_tokens = 100_000
    summarize_threshold = 0.8
    prune_threshold = 0.3
    retention_days: float = 7

    # What the user's own file says, which a repository's files can't override for their rules.
    user_include: Sequence[str] = ()
    user_exclude: Sequence[str] = ()
    user_budget = 10_000
    user_native = True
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
