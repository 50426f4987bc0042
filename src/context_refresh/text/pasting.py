"""Telling what a person typed from what they quoted or pasted."""

from __future__ import annotations

from context_refresh.text import markdown
from context_refresh.text.mark import MARK

# In a chat a fence may also open or close in the middle of a line, so Markdown's scanner won't do.
FENCES = (*markdown.FENCES, '"""', "'''")

_PASTED_STARTS = (
    *(">", "$ ", "|", "+", "@@", "//", "/*", "{", "}", "<", "at ", 'File "', "E  "),
    *("=== ", *"│├└╭╰⎿⏺"),  # a terminal's
)
_PASTED_TAGS = ("<pasted", "<system-", "<ide_", "<output>", "<log>", "<file ", "<document")
_LOG_LEVELS = ("ERROR", "WARN", "INFO", "DEBUG", "TRACE", "FATAL", "FAIL", "PANIC", "ERR!")
_ERROR_STARTS = ("error:", "warning:", "fatal:", "hint:", "traceback (", "remote:")
_DOUBTFUL_STARTS = ("+", "[", "<", "error:", "warning:")
_QUOTES = (("`", "`"), ('"', '"'), ("“", "”"), ("«", "»"))


def own_lines(prompt: str, is_lenient: bool = False) -> list[str]:
    """Return the lines outside code fences, block quotes, pasted blocks and logs.

    People too open a line with "+1", "[note]" or "Warning:". If lenient, a couple of those stay.
    """
    raws = _outside_blocks(prompt.lstrip("\ufeff").splitlines())
    doubtful = [raw for raw in raws if is_lenient and raw.lower().startswith(_DOUBTFUL_STARTS)]
    is_few = len(doubtful) <= 2 and MARK not in prompt  # our own text opens with a "[" too
    spared = [raw for raw in doubtful if is_few and not raw.startswith(_PASTED_TAGS)]
    lines: list[str] = []
    after_log = -1  # how many lines were kept when this paragraph last looked like a log
    for raw in raws:
        line = without_images(raw.strip())
        if line.startswith(MARK) and line[len(MARK)].isdigit():
            break
        if not line:
            after_log = -1
        elif _looks_pasted(line) and not line.startswith(">") and raw not in spared:
            if after_log >= 0:  # what lies between two lines of a log is part of it
                del lines[after_log:]
            after_log = len(lines)
        elif not line.startswith(">") and not (
            raw.startswith(("    ", "\t")) and _is_code(line, lines)
        ):
            lines.append(line)
    return lines


def without_images(line: str) -> str:
    """Drop the "[Image #1]" that a host writes where a picture was pasted."""
    start = 0
    while line.startswith("[Image #", start) and (end := line.find("]", start)) > 0:
        start = end + 1 + line.startswith(" ", end + 1)
    return line[start:]


def _is_code(indented: str, above: list[str]) -> bool:
    """Tell indented code from a list inside a list."""
    return not (above and list_item(above[-1]) and list_item(indented))


def list_item(line: str) -> str:
    """Return the text of a bulleted or numbered line, or "" for any other line."""
    mark, _, rest = line.partition(" ")
    is_number = mark[:-1].isdigit() and len(mark) <= 3 and mark[-1] in ".)"
    return rest.strip() if is_number or mark in ("-", "*", "•") else ""


def _outside_blocks(raws: list[str]) -> list[str]:
    """Return the lines, with a blank one in place of each fenced, tagged or quoted block."""
    last_ends = {raw.rstrip(" .,?!")[-1:]: number for number, raw in enumerate(raws)}
    kept = []
    closer = ""
    for number, raw in enumerate(raws):
        line = raw.strip()
        if closer:
            opens_another = closer.startswith(FENCES) and line.lstrip(closer[0]).isalnum()
            closes = line.startswith(closer) and not opens_another
            closes = closes or line.rstrip(" .,?!").endswith(closer)
            closer = "" if closes or (closer[0] == "<" and closer in line) else closer
            continue
        closer = _closer_of(line)
        if (
            not closer
            and line.endswith("```")
            and line.count("```") == 1
            and last_ends.get("`", 0) > number
        ):
            kept.append(raw.rstrip().rstrip("`"))
            closer = "```"
        if not closer and last_ends.get(_open_quote(line), 0) > number:
            closer = _open_quote(line)
        kept.append("" if closer else raw)
    return kept


def _closer_of(line: str) -> str:
    """Return what ends the block that this line opens, or "" if it opens none."""
    if line.startswith(FENCES):
        run = line[: len(line) - len(line.lstrip(line[0]))]
        return "" if line[:3] in line[len(run) :] else run
    if line.startswith(_PASTED_TAGS):
        closer = "</" + line[1:60].replace(">", " ").split()[0]
        return "" if closer in line else closer
    return ""


def _open_quote(line: str) -> str:
    """Return the mark that would close a quotation left open on this line, or "none"."""
    if line.count('"') % 2 and (line.startswith('"') or ' "' in line) and not _looks_pasted(line):
        return '"'
    return "”" if line.count("“") > line.count("”") else "none"


def _looks_pasted(line: str) -> bool:
    head = line[:48]
    if head.lower().startswith("remember:"):
        return False
    if line.startswith(_PASTED_STARTS) and (not line.startswith("at ") or "(" in line):
        return True
    if head.lower().startswith(_ERROR_STARTS):
        return True
    first = head.lstrip("[").split(" ", 1)[0]
    if len(first) >= 8 and first[:2].isdigit() and first.count(":") + first.count("-") >= 2:
        return True  # a date or a time of day
    is_place = first.count(":") >= 2 and "://" not in first  # file:line:column
    if is_place or first.endswith(("Error:", "Exception:", "Warning:")):
        return True
    return line.startswith("[") or _has_log_level(head.split()[:4])


def _has_log_level(opening: list[str]) -> bool:
    """Tell "app[7] WARN low disk" from "never log at DEBUG level"."""
    for number, word in enumerate(opening):
        if word.startswith(_LOG_LEVELS):
            is_prose = all(w.rstrip(",:").replace("'", "").isalpha() for w in opening[:number])
            return not number or not is_prose or not word.rstrip(",.").isalpha()
    return False


def without_quotes(line: str) -> str:
    """Return the line with each quoted span replaced by the word QUOTE."""
    for opener, closer in _QUOTES:
        line = _blank_between(line, opener, closer)
    padded = f" {line} "
    for after in ".,;:!?)":
        padded = padded.replace(f"'{after}", f"' {after}")
    return _blank_between(padded, " '", "' ").strip()


def _blank_between(line: str, opener: str, closer: str) -> str:
    kept, position = [], 0
    while (start := line.find(opener, position)) >= 0:
        end = line.find(closer, start + len(opener))
        if end < 0:
            break
        kept += [line[position:start], " QUOTE "]
        position = end + len(closer)
    return "".join(kept) + line[position:]


def sentences(line: str) -> list[str]:
    """Split a line at sentence ends; each sentence keeps its closing mark."""
    for mark in ".!?;":
        line = line.replace(f"{mark} ", f"{mark}\n")
    return [sentence.strip() for sentence in line.split("\n") if sentence.strip()]
