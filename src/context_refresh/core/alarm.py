"""Plain data that tells the door when to wake the engine."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple, Optional

from context_refresh.events import Kinds
from context_refresh.text.words import spaced, words

_WILDCARDS = re.compile(r"\[!?\]?[^\]]*\]|\\.|[*?]")


class Alarm(NamedTuple):
    """It rings when all that it states holds. One that states nothing rings at once.

    It may ring for nothing, but must not stay silent when there is something to do. The counts
    are those of `Clocks`, with the event at the door counted in. Signs are looked for in text as
    `words.spaced` gives it: " git " is a whole word, and " test" the start of one.
    """

    on: Kinds = ()  # the events; by default, all at which its trigger or source is asked
    prompts: Optional[int] = None
    calls: Optional[int] = None
    context: Optional[int] = None
    grown: Optional[int] = None
    active: Optional[float] = None
    signs: tuple[str, ...] = ()  # in the prompt, or in the calls' input; a tool's name is <bash>
    said: tuple[str, ...] = ()  # in what the agent has written
    written: tuple[str, ...] = ()  # in any text of the calls' input, as it stands but case-folded
    memo: str = ""  # a tool pattern: the door only notes the call, for the next `Facts.memos`


def for_any(signs: Iterable[str], alarm: Alarm) -> Iterator[Alarm]:
    """Yield alarms that between them ring for any one of the signs."""
    return (alarm._replace(signs=(sign,)) for sign in signs)


def signs_of_pattern(pattern: str) -> tuple[str, ...]:
    """Return what any path or command has that matches this glob or wildcard pattern."""
    marked = words(_WILDCARDS.sub("\0", pattern))
    # Other letters have several spellings, which a file system may take for one.
    pieces = (piece for word in marked if word.isascii() for piece in f" {word} ".split("\0"))
    return tuple(dict.fromkeys(piece for piece in pieces if piece.strip()))


def for_globs(globs: Iterable[str], here: str, alarm: Alarm) -> Iterator[Alarm]:
    """Yield alarms for paths that match. From the folder `here`, its own name need not be said."""
    understood = spaced(here)
    for glob in globs:
        if not glob.startswith("!"):
            signs = (sign for sign in signs_of_pattern(glob) if sign not in understood)
            yield alarm._replace(signs=(*alarm.signs, *signs))


def for_tool_patterns(patterns: Iterable[str], here: str) -> Iterator[Alarm]:
    for pattern in patterns:
        tool, _, argument = pattern[:-1].partition("(")
        for name in ("edit", "write") if tool == "edit" else (tool,):
            named = tuple(filter(None, f"<{name}>".split("*")))
            if name in ("read", "edit", "write"):
                yield from for_globs([argument], here, Alarm(signs=named))
            elif name == "bash":
                yield from _for_command(argument)
            else:
                yield Alarm(signs=named)


def _for_command(pattern: str) -> Iterator[Alarm]:
    from context_refresh.parsers.powershell import is_cmdlet

    yield Alarm(signs=("<bash>", *signs_of_pattern(pattern)))
    program, _, arguments = pattern.partition(" ")
    if "*" in program or is_cmdlet(program):  # there, `del` is `rm` too
        for shell in ("powershell", " pwsh ", " cmd "):
            yield Alarm(signs=("<bash>", shell, *signs_of_pattern(arguments)))


def pieces_of(phrase: str) -> tuple[str, ...]:
    """Return what any text has, once case-folded, that has this phrase."""
    return tuple(filter(None, re.split("[*'’]", phrase.casefold())))
