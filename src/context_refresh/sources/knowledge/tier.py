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
# These are guesses made for one task, so no refresh repeats them and no notice tells of them.
POINTERS = Tier("pointers", place=21, has_files=False)
