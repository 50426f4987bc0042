"""Telling what a person typed from what they quoted or pasted."""

from __future__ import annotations

_PASTED_STARTS = (">", "$ ", "|", "+", "@@", "//", "/*", "{", "}", "<", "at ", 'File "', "E  ")
_LOG_LEVELS = ("ERROR", "WARN", "INFO", "DEBUG", "TRACE", "FATAL", "FAIL", "PANIC", "ERR!")
_ERROR_STARTS = ("error:", "warning:", "fatal:", "hint:", "traceback (", "remote:")
_QUOTES = (("`", "`"), ('"', '"'), ("“", "”"), ("«", "»"))


def own_lines(prompt: str) -> list[str]:
    """Return the lines outside code fences, block quotes, pasted blocks and logs."""
    lines = []
    closer = ""
    for raw in prompt.splitlines():
        line = raw.strip()
        if closer:
            closer = "" if line.startswith(closer) or line.endswith(closer) else closer
            continue
        closer = _closer_of(line)
        if line and not closer and not raw.startswith(("    ", "\t")) and not _looks_pasted(line):
            lines.append(line)
    return lines


def _closer_of(line: str) -> str:
    """Return what ends the block that this line opens, or "" if it opens none."""
    for fence in ("```", "~~~", '"""'):
        if line.startswith(fence):
            run = line[: len(line) - len(line.lstrip(fence[0]))]
            return "" if fence in line[len(run) :] else run
    if line.startswith("<pasted") and "</pasted" not in line:
        return "</pasted"
    return ""


def _looks_pasted(line: str) -> bool:
    head = line[:48]
    if line.startswith(_PASTED_STARTS) and (not line.startswith("at ") or "(" in line):
        return True
    if head.lower().startswith(_ERROR_STARTS):
        return True
    first = head.lstrip("[").split(" ", 1)[0]
    if len(first) >= 8 and first[:2].isdigit() and first.count(":") + first.count("-") >= 2:
        return True  # a date or a time of day
    if first.endswith(("Error:", "Exception:", "Warning:")) or first.count(":") >= 2:
        return True
    return line.startswith("[") or any(word.startswith(_LOG_LEVELS) for word in head.split()[:4])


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
