"""A prompt as its writer typed it: what is kept of it word for word, and its pins."""

import re

from context_refresh.text.pasting import FENCES, own_lines, without_images

PASTED = "[pasted text]"
PIN = "remember:"

# A line that ends in a colon, and has one of these, introduces someone else's text.
_QUOTES = r"(?<!i )(?<!we )\b(says|said|wrote|writes|reads|prints|printed)\b"
_REPORTS = (
    rf"{_QUOTES}|\b(got|get|getting|see|seeing|found) this\b"
    r"|(^|\b(here|this|these|following)\b.*)\b(outputs?|logs?|(stack ?)?trace(back)?)\b"
)
_MAY_REPORT = (
    rf"{_REPORTS}|\b(outputs?|logs?|errors?|warnings?|shows|email|message|ticket|issue|comment"
    "|readme|docs|page|report|response|std(err|out)|past(e|ed|ing)|snippet|excerpt|text|contents?"
    "|transcript|summari[sz]e|translate|proofread|feedback|sent|return(s|ed)|results?|console"
    r"|terminal|diff|thread|article|fail(s|ed) with|post|copy)\b"
)


def typed_text(prompt: str, can_pin: bool = True) -> str:
    """Return the prompt with a mark in place of each paste, and without its pins.

    Where it is in doubt, text is kept: that costs tokens, where a lost word could mislead.
    """
    raws = prompt.strip().lstrip("\ufeff").splitlines()
    own = own_lines(_without_introduced(raws, _REPORTS), is_lenient=True)[::-1]
    kept: list[str] = []
    for line in filter(None, (without_images(raw.strip()) for raw in raws)):
        if own and own[-1] in (line, line.rstrip("`").strip()):
            kept.append(own.pop())
        elif kept[-1:] != [PASTED]:
            kept.append(PASTED)
    pins = set(pin_lines(prompt)[0] if can_pin else ())
    lines = [line for line in kept if not (_is_pin(line) and line[len(PIN) :].strip() in pins)]
    return "\n".join(lines) if set(lines) - {PASTED} else ""


def pin_lines(prompt: str) -> tuple[list[str], int]:
    """Return what follows each `remember:` that opens a line, and how many seem pasted instead."""
    if PIN not in prompt.lower():
        return [], 0
    lines = own_lines(_without_introduced(prompt.splitlines(), _MAY_REPORT))
    pins = [line[len(PIN) :].strip() for line in lines if _is_pin(line)]
    doubted = sum(map(_is_pin, own_lines(prompt))) - len(pins)
    return list(filter(None, pins)), max(0, doubted)


def _is_pin(line: str) -> bool:
    return line[: len(PIN)].lower() == PIN


def _without_introduced(lines: list[str], introducers: str) -> str:
    """Drop the paragraph that follows a line such as "the log says:"; fences need no such care."""
    kept = []
    is_introduced = is_pasted = in_fence = False
    for line in lines:
        bare = line.strip()
        if bare.startswith(FENCES):
            in_fence = in_fence != (bare.count(bare[:3]) == 1)
            is_introduced = is_pasted = False
        elif not bare:
            is_pasted = False
        elif is_pasted or is_introduced:
            is_introduced, is_pasted = False, True
            continue
        else:
            is_heading = bare.endswith(":") and not in_fence
            is_introduced = is_heading and _introduces(bare[-60:].lower(), introducers)
        kept.append(line)
    return "\n".join(kept)


def _introduces(heading: str, introducers: str) -> bool:
    """Tell "here is the log:" from "rules for the log:"."""
    is_order = re.search(r"\b(rules?|never|always|don.?t|do not|avoid)\b", heading)
    return bool(re.search(_QUOTES if is_order else introducers, heading))
