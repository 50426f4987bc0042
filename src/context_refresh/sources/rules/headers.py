"""What a rule file's header means, in our own dialect and in other tools'."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal, TypedDict

from context_refresh.config.keys import plain
from context_refresh.model import Activation, HostLoads, Priority
from context_refresh.parsers import frontmatter
from context_refresh.parsers.globs import split_list
from context_refresh.sources.rules import lookalikes, scope
from context_refresh.sources.rules.lookalikes import PATH_KEYS
from context_refresh.text.strings import one_line

# Whose conventions a header follows. An unscoped file is always on, whatever its header says.
Dialect = Literal["own", "native", "cursor", "copilot", "unscoped", "other"]

MOST_ENTRIES = 100
_LIST_KEYS = ("topics", "watch", "agents")
_KEYS = (*PATH_KEYS, *_LIST_KEYS, "before", "description", "priority", "alwaysapply")
_OTHERS_KEYS = ("trigger", "triggers", "inclusion", "invokedby", "name", "title")
KNOWN_KEYS = _KEYS + _OTHERS_KEYS
TEXT_ENDINGS = (".yml", ".yaml", ".txt")
# Windsurf's `trigger` and Kiro's `inclusion`; a conditional one leaves it to the globs.
_STATED = {
    "alwayson": Activation.ALWAYS,
    "always": Activation.ALWAYS,
    "modeldecision": Activation.DESCRIBED,
    "auto": Activation.DESCRIBED,
    "manual": Activation.MANUAL,
    "glob": Activation.CONDITIONAL,
    "filematch": Activation.CONDITIONAL,
}


class Scope(TypedDict, total=False):
    """The fields of an Item that a header or an importer can set."""

    description: str
    activation: Activation
    paths: Sequence[str]
    globs: Sequence[str]
    topics: Sequence[str]
    before: Sequence[str]
    watch: Sequence[str]
    agents: Sequence[str]
    priority: Priority
    host_loads: HostLoads


def split_header(text: str, name: str) -> tuple[dict[str, object], str]:
    """Return the header, with keys in plain form, and the text to send; ValueError if unclear."""
    header: dict[str, object] = {}
    if name.lower().endswith(TEXT_ENDINGS):
        header = comment_header(text, name)
        lookalikes.check_comment(header)
    else:
        block, body = frontmatter.split(text)
        if block is not None:
            written = frontmatter.read(block)
            header = lookalikes.without_remarks(written)
            # Between two rules, "Important: never push" is part of the text.
            if not written or any(plain(key) in KNOWN_KEYS for key in header):
                text = body.lstrip("\n")
            else:
                header = {}
    return {plain(key): value for key, value in header.items()}, text


def opening_comment(text: str) -> list[str]:
    lines = []
    for line in text[:8000].lstrip().split("\n"):
        if line.startswith("#"):
            lines.append(line.lstrip("#").strip())
        elif line.strip() not in ("", "---"):
            break
    return lines


def comment_header(text: str, name: str) -> dict[str, object]:
    """Return the header of a YAML or text file, with its keys as they are written."""
    lines = opening_comment(text) if name.lower().endswith(TEXT_ENDINGS) else []
    if not any(plain(line.partition(":")[0]) in _KEYS for line in lines):
        return {}
    header = frontmatter.read_comments(text)
    return lookalikes.without_remarks({k: v for k, v in header.items() if plain(k) in _KEYS})


def scope_of(header: dict[str, object], dialect: Dialect, base: str) -> Scope:
    """Return what a header sets; ValueError names what is wrong with it."""
    if not header:
        return Scope(activation=_activation(header, dialect, False))
    fields = Scope(
        topics=_entries(header, "topics"),
        watch=_entries(header, "watch"),
        agents=_entries(header, "agents"),
        priority=_priority(header, dialect),
    )
    if header.get("description") not in (None, ""):
        fields["description"] = one_line(str(header["description"]), 300)
    fields.update(_patterns(header, base))
    is_scoped = any(fields.get(key) for key in ("globs", "topics", "before"))
    fields["activation"] = _activation(header, dialect, is_scoped)
    return fields


def _priority(header: dict[str, object], dialect: Dialect) -> Priority:
    written = plain(str(header.get("priority") or ""))
    if written in ("high", "low"):
        return Priority[written.upper()]
    if dialect == "own" and written not in ("", "normal", "medium"):
        raise ValueError(f'priority is "{written[:20]}", not high, normal or low')
    return Priority.NORMAL


def _patterns(header: dict[str, object], base: str) -> Scope:
    written = [entry for key in PATH_KEYS for entry in _entries(header, key)]
    before = _entries(header, "before")
    paths = [glob for entry in written for glob in split_list(entry)]
    only_negative = bool(paths) and all(glob.startswith("!") for glob in paths)
    return Scope(
        paths=[f"{base}/{glob}" for glob in paths] if base else paths,
        globs=scope.compile_globs(["**", *paths] if only_negative else paths, base),
        before=[form for entry in before for form in scope.compile_tool_pattern(entry, base)],
    )


def _activation(header: dict[str, object], dialect: Dialect, is_scoped: bool) -> Activation:
    always = str(header.get("alwaysapply") or False).strip().lower()
    if always in ("true", "yes", "on", "1") or dialect == "unscoped":
        return Activation.ALWAYS
    if always not in ("false", "no", "off"):
        raise ValueError(f'alwaysApply is "{always[:20]}", not true or false')
    stated = _STATED.get(plain(str(header.get("trigger") or header.get("inclusion"))))
    by_globs = stated is Activation.CONDITIONAL
    if stated and not by_globs and dialect != "native":
        return stated
    if is_scoped:
        return Activation.CONDITIONAL
    if by_globs or (dialect == "other" and header.keys() & {"invokedby", "triggers"}):
        return Activation.MANUAL  # scoped to no file at all, or a skill that its agent calls
    if dialect in ("cursor", "copilot"):
        return Activation.DESCRIBED if header.get("description") else Activation.MANUAL
    return Activation.ALWAYS


def _entries(header: dict[str, object], key: str) -> list[str]:
    value = header.get(key)
    if isinstance(value, str) and key not in PATH_KEYS:
        value = split_at_commas(value)
    listed = value if isinstance(value, list) else [value]
    if any(isinstance(entry, (dict, list)) for entry in listed):
        raise ValueError(f"{key} is not a list of strings")
    entries = [str(entry).strip() for entry in listed if entry is not None and str(entry).strip()]
    if len(entries) > MOST_ENTRIES or any(len(entry) > 4000 for entry in entries):
        raise ValueError(f"{key} has more than {MOST_ENTRIES} entries, or a very long one")
    return entries


def split_at_commas(text: str) -> list[str]:
    """Split a list written on one line, leaving the commas inside brackets alone."""
    entries: list[str] = []
    depth = 0
    for piece in text.split(",", 4 * MOST_ENTRIES):
        if depth > 0:
            entries[-1] += f",{piece}"
        else:
            entries.append(piece)
        depth += piece.count("(") - piece.count(")")
    return [_unquoted(entry.strip()) for entry in entries]


def _unquoted(text: str) -> str:
    return text[1:-1] if len(text) > 1 and text[0] == text[-1] and text[0] in "\"'" else text
