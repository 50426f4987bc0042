"""How the core treats pins, decisions and the brief."""

from context_refresh.model import Tier

BRIEF_TOKENS = 1000
TIER = Tier(
    "memory",
    "Memory restored:",
    place=30,
    place_in_analysis=0,
    has_files=False,
    change_trigger="knowledge_creation",
    wording={
        **dict.fromkeys(("added", "changed", "missing"), "recorded"),
        "removed": "forgotten",
        "conflict": "was reversed",
    },
)
