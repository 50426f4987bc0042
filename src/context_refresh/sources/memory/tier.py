"""How the core treats pins, decisions, the brief and the record."""

from context_refresh.model import Tier

RECORD = "record"
TIER = Tier(
    "memory",
    "Memory restored:",
    place=30,
    place_in_analysis=0,
    has_files=False,
    lookup="the context-refresh:recall skill",
    change_trigger="knowledge_creation",
    wording={
        **dict.fromkeys(("added", "changed", "missing"), "recorded"),
        "removed": "forgotten",
        "conflict": "may reverse another",
    },
)
