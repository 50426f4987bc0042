"""The cheap checks that run on every prompt."""

from context_refresh.text.words import shows_any

PIN_SIGN = " remember "
DECIDES = "decided|decision|chose|chosen|opted|settled on|agreed|go with|going with|went with"
USER_DECIDES = "lets use|well use|we will use|lets switch|switching|stick with"
SIGNS = tuple(f" {cue} " for cue in f"{DECIDES}|{USER_DECIDES}".split("|"))


def may_hold_decision(text: str) -> bool:
    return shows_any(text, SIGNS)
