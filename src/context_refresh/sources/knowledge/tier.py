"""How the core treats knowledge."""

from context_refresh.model import Tier

TIER = Tier(
    "knowledge",
    "Knowledge loaded:",
    place=20,
    place_in_analysis=1,
    has_short_paths=True,
    stays_once_given=True,
)
