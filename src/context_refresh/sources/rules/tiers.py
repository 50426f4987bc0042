"""The five tiers of rule files."""

from context_refresh.model import Tier

CORE = Tier(
    "core",
    "Core context loaded (from plugin):",
    place=10,
    is_always_counted=True,
    is_default=True,
    has_short_paths=True,
)
USER = Tier(
    "user",
    "User context loaded (from ~/.claude/context/):",
    place=11,
    folder="~/.claude/context/",
    has_moments=True,
)
PROJECT = Tier(
    "project",
    "Project context loaded (from .claude/context/):",
    place=12,
    folder=".claude/context/",
    is_always_counted=True,
    has_moments=True,
    returns_with_new_task=True,
)
NATIVE = Tier(
    "native",
    "Instruction files repeated:",
    place=13,
    label="instructions",
    is_digested=True,
    has_moments=True,
    returns_with_new_task=True,
)
INCLUDED = Tier(
    "included",
    "Included rules loaded:",
    place=14,
    label="project",
    is_digested=True,
    has_moments=True,
    returns_with_new_task=True,
)
