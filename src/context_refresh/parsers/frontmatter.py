"""Headers of rule files: YAML where they are YAML, and what the author meant where they are not."""

from __future__ import annotations

from context_refresh.parsers.globs import split_list

MAX_LENGTH = 65_536

_MAX_DEPTH = 4  # how far down a value that is not YAML is still taken apart


class HeaderError(ValueError):
    """A header that can't be understood; the message is the cause."""


def split(text: str) -> tuple[str | None, str]:
    """Return the frontmatter between its `---` lines, or None, and the rest of the text."""
    opening, _, rest = text.lstrip().partition("\n")
    if opening.rstrip() != "---":
        return None, text
    lines = rest.split("\n")
    for end, line in enumerate(lines):
        if line.rstrip() in ("---", "..."):
            if not _is_header(lines[:end]):
                return None, text
            return "\n".join([*lines[:end], ""]), "\n".join(lines[end + 1 :])
    if _opens_with_key(lines):
        raise HeaderError("the opening --- has no closing ---")
    return None, text


def read(block: str) -> dict[str, object]:
    """Return the keys and values of a frontmatter block."""
    from context_refresh.parsers.yaml_subset import YamlError, loads

    if len(block) > MAX_LENGTH:
        raise HeaderError(f"the header is over {MAX_LENGTH:,} characters long")
    try:
        header = loads(block, text_keys=True)
    except YamlError:
        header = block
    if header is None:
        return {}
    if isinstance(header, dict):
        return {str(key): value for key, value in header.items()}
    return _mapping([_untab(line) for line in block.split("\n")], 0)


def read_comments(text: str) -> dict[str, object]:
    """Return the `# key: value` lines of the comment that opens a YAML or text file."""
    entries: list[tuple[str, str, list[str]]] = []
    open_indent = None  # of the last key, while more lines can add to its value
    for line in _opening_comment(text):
        if open_indent is not None and (
            _indent(line) > open_indent or _is_entry(line) or line.strip() == "]"
        ):
            entries[-1][2].append(line)
            continue
        key, head = split_key(line.strip())
        if key:
            entries.append((key, head, []))
        unfinished = head.rstrip("+-") in ("", "|", ">") or (head[0] == "[" and "]" not in head)
        open_indent = _indent(line) if key and unfinished else None
    header = {}
    for key, head, more in entries:
        try:
            header[key] = _value(head, more, 0)
        except HeaderError:
            header[key] = _raw(head, more)
    return header


def split_key(line: str) -> tuple[str, str]:
    """Return the one-word key that starts a line and the text after its colon, or two ""."""
    key, colon, rest = line.partition(":")
    key = key.rstrip(" \t")
    if key[:1] in ("'", '"') and key[-1] == key[0]:
        key = key[1:-1]
    is_word = key.replace("-", "_").replace(".", "_").isidentifier() and key[0] not in "-."
    return (key, rest.strip()) if colon and is_word and not rest.startswith("//") else ("", "")


def _split_any_key(line: str) -> tuple[str, str]:
    """Like `split_key`, and also for a key of several words, such as `Last updated: May`."""
    key, head = split_key(line)
    if key or not line[:1].isalnum():
        return key, head
    key, colon, head = f"{line} ".partition(": ")
    return (key.rstrip(), head.strip()) if colon else ("", "")


def _is_header(lines: list[str]) -> bool:
    """Tell frontmatter, even broken, from prose between two horizontal rules."""
    if _opens_with_key(lines) or not "".join(lines).strip():
        return True
    if all(line.strip() for line in lines) and not lines[0].startswith("#"):
        return True
    content = [line for line in lines if not _is_blank(line)]
    has_heading = any(line.startswith("#") for line in lines)
    return bool(content) and not has_heading and all(split_key(line)[0] for line in content)


def _opens_with_key(lines: list[str]) -> bool:
    for row, line in enumerate(lines):
        if not _is_blank(line):
            key = split_key(line.strip())[0]
            return bool(key) and (row == 0 or key[0].islower())  # `Note:` opens a paragraph
    return False


def _opening_comment(text: str) -> list[str]:
    text = text.lstrip().removeprefix("---\n").lstrip()
    lines = []
    start = 0
    while text.startswith("#", start):
        end = text.find("\n", start) + 1 or len(text)
        if end > MAX_LENGTH:
            break
        lines.append(_untab(text[start + 1 : end].rstrip()))
        start = end
    return lines


def _mapping(lines: list[str], depth: int) -> dict[str, object]:
    entries: list[tuple[str, str, list[str]]] = []
    indent = next((_indent(line) for line in lines if not _is_blank(line)), 0)
    for row, line in enumerate(lines):
        key, head = _split_any_key(line.strip()) if _indent(line) <= indent else ("", "")
        if key:
            entries.append((key, head, []))
        elif entries and (
            _indent(line) > indent
            or _is_blank(line)
            or _is_entry(line)
            or entries[-1][1].startswith(("[", "{", '"', "'"))
        ):
            entries[-1][2].append(line)
        elif not _is_blank(line):
            raise HeaderError(f"line {row + 1} of the header is not `key: value`")
    header = {}
    for key, head, more in entries:
        try:
            header[key] = _value(head, more, depth)
        except HeaderError as error:
            raise HeaderError(str(error) if depth else f"{error} in `{key[:40]}`") from None
    return header


def _value(head: str, more: list[str], depth: int) -> object:
    """Return the value that starts with `head`, after a key or a dash, and goes on in `more`."""
    from context_refresh.parsers.yaml_subset import YamlError, loads

    try:
        parsed = loads("".join([f"key: {head}\n", *(f" {line}\n" for line in more)]))
        if isinstance(parsed, dict):
            return parsed["key"]
    except YamlError:
        pass
    content = [line for line in more if not _is_blank(line)]
    if _is_blank(head) and content and depth < _MAX_DEPTH:
        if _is_entry(content[0]):
            return _entries(content, depth + 1)
        if all(
            split_key(line.strip())[0] for line in content if _indent(line) <= _indent(content[0])
        ):
            return _mapping(more, depth + 1)
        if len(content) > 1 and all(line.lstrip().startswith("*") for line in content):
            return [_raw(line, []) for line in content]  # globs, one a line
    return _loose(_raw(head, content))


def _entries(lines: list[str], depth: int) -> list[object]:
    entries: list[list[str]] = []
    in_map = False
    for line in lines:
        if _is_entry(line) and not (in_map and _indent(line) > _indent(lines[0])):
            entries.append([line.replace("-", " ", 1)])
            key, head = split_key(entries[-1][0].strip())
            in_map = bool(key) and (not head or ": " in line)
        else:
            entries[-1].append(line)
    return [_value("", entry, depth) for entry in entries]


def _raw(head: str, more: list[str]) -> str:
    # In prose, `#12` is no comment.
    comment = " #" if "".join([head, *more]).lstrip().startswith(("*", "[", "{")) else " # "
    lines = (f" {line}".partition(comment)[0].strip() for line in (head, *more))
    return " ".join(line for line in lines if line)


def _loose(text: str) -> object:
    """Return a value that is not YAML as its text, or as a list of texts if it is in brackets."""
    if text.startswith(("'", '"')):
        if text[0] not in text[1:]:
            raise HeaderError("a quote is never closed")
        if text[-1] == text[0] and text.count(text[0]) == 2:
            return text[1:-1]
    elif text.startswith("["):
        depth = 0
        for index, character in enumerate(text):
            depth += (character == "[") - (character == "]")
            if depth == 0:
                return split_list(text[1:-1]) if index == len(text) - 1 else text
        raise HeaderError("a [ is never closed")
    return text


def _untab(line: str) -> str:
    content = line.lstrip(" \t")
    return line[: len(line) - len(content)].expandtabs(4) + content


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip(" "))


def _is_blank(line: str) -> bool:
    return line.lstrip()[:1] in ("", "#")


def _is_entry(line: str) -> bool:
    return line.lstrip()[:2] in ("-", "- ", "-\t")
