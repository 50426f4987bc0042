"""Writes which timers are set. One that fires looks like a typed prompt, but for its text."""

from collections.abc import Iterable, Iterator

from context_refresh.core.alarm import Alarm
from context_refresh.core.ledger import Ledger
from context_refresh.events import Event, Notification, Prompt, Stop
from context_refresh.text.strings import version_of

_OPENING = 400  # characters; the host lists only the start of a long text
_GRACE = 2  # prompts; a timer leaves the host's list as it fires, and may then wait behind them
_MOST = 200


def as_heard(event: Event, ledger: Ledger) -> Event:
    """Return the event, or a notification if it is a timer's prompt."""
    if not isinstance(event, Prompt):
        return event
    text, known = event.text.strip(), {*ledger.timers, *map(_fingerprint, event.origin.timers)}
    # Timers that fire together make one prompt, with a line end after each.
    ends = [at for at, letter in enumerate(text[:_OPENING]) if letter == "\n"]
    openings = [text, *(text[:end] for end in ends)] if known else []
    is_timer = any(_fingerprint(opening) in known for opening in openings)
    return Notification(event.origin) if is_timer else event


def note(ledger: Ledger, event: Event, inherited: Iterable[str]) -> None:
    """Only the end of a turn lists every timer, so only there is one forgotten."""
    left = {
        mark: max(0, prompts - isinstance(event, Prompt))
        for mark, prompts in ledger.timers.items()
        if prompts or not isinstance(event, Stop)
    }
    left.update(dict.fromkeys(inherited, _GRACE))
    left.update((_fingerprint(text), _GRACE) for text in event.origin.timers if text.strip())
    ledger.timers = dict(list(left.items())[-_MOST:])


def alarm(ledger: Ledger) -> Iterator[Alarm]:
    if ledger.timers:
        yield Alarm(on=(Prompt, Stop))


def _fingerprint(text: str) -> str:
    return version_of(text.strip()[:_OPENING].rstrip())
