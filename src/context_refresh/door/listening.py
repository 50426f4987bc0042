"""Telling whether an event rings the alarm. This knows no trigger and no host, only their data.

`core.alarm` says what an alarm means, `hosts.protocol.Hearing` how a host is read, and
`runtime.alarm_file` what the file holds.
"""

from context_refresh.disk import bare
from context_refresh.door import files
from context_refresh.text.words import LONGEST_SEARCHED, spaced

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Mapping, Sequence
    from typing import Any, BinaryIO

    Data = dict[str, Any]

LONGEST_GAP = 300.0  # seconds between two events that count as active time
# Signs beside the words: how a call has ended (see `ToolCall`), whether a hook has seen the present
# batch asked for, and whether memos wait.
FAILED, ERRED, ASKED, UNASKED, NOTED = "<failed>", "<erred>", "<asked>", "<unasked>", "<noted>"
TAIL = 64 * 1024
_LONGEST_ROW = 1024 * 1024
_MOST_UNREAD = 16 * 1024 * 1024
_MOST_FOLDERS = 200
_LONGEST_WRITTEN = 200_000
_UNQUOTED = dict.fromkeys(map(ord, "\"'`\\^"))
# These hold a file's text, which can be long, and no path or command.
_NOT_SEARCHED = frozenset(
    ("content", "old_string", "new_string", "new_source", "file_text", "old_str", "new_str")
)


def is_silent(alarm: "Data", tally: "Data", hint: str, payload: "Data", now: float) -> bool:
    """Count the event in the tally, and tell whether that is all there is to do."""
    hearing = alarm["hearing"]
    kind = hearing["kinds"].get(payload.get("hook_event_name")) if hearing["kinds"] else hint
    if kind not in alarm["rings"] or not _is_as_it_was(alarm, payload):
        return False
    rings = alarm["rings"][kind]
    prompt = _text(payload, "prompt") if kind == "prompt" else ""
    if prompt.lstrip().startswith(tuple(hearing["odd_prompts"])):
        return False
    if payload.get(hearing["timer_key"]):
        return False
    calls = _calls(hearing, kind, payload)
    states = _follow_batch(tally, hearing, kind, calls)
    states += NOTED if alarm["memos"] and bare.exists(alarm["memos"]) else ""
    _count(tally, kind, len(calls), growth_in(payload, hearing["sized_keys"]), now)

    said = [_text(payload, hearing["reply_key"])] if kind == "stop" else []
    wants_replies = any(ring[2] for ring in rings)
    if alarm["transcript"] and not _follow(alarm, tally, kind, said if wants_replies else None):
        return False

    inputs = [_unpacked(call.get(hearing["input_key"])) for call in calls]
    given = list(_strings(inputs, _NOT_SEARCHED))
    text = "\n".join([prompt, *given, *_link_targets(given, tuple(alarm["tops"]))])
    replies = "\n".join(said)
    if max(len(text), len(replies) * wants_replies) > LONGEST_SEARCHED:
        return False
    text = as_a_shell_may_join_it(text)
    heard = states + spaced(text) + "".join(_tools_and_outcomes(hearing, calls))
    written = "\n".join(_strings(inputs)).casefold() if any(ring[3] for ring in rings) else ""
    replies = spaced(replies) if replies and wants_replies else ""
    ringing = {
        memo
        for counts, signs, in_replies, in_calls, memo in rings
        if all(map(heard.__contains__, signs))
        and all(map(replies.__contains__, in_replies))
        and (len(written) > _LONGEST_WRITTEN or all(map(written.__contains__, in_calls)))
        and all(tally[name] >= limit for name, limit in counts.items())
    }
    if "" in ringing or (
        kind != "stop" and _may_find_rules(alarm["subfolders"], alarm["tops"], text)
    ):
        return False
    if ringing:
        from context_refresh.door import memos

        memos.leave(alarm, payload, tally["calls"], ringing)
    return True


def size_in(row: object, fields: "Sequence[str]", where: "Mapping[str, str | None]") -> int:
    """Return the size of the request that a transcript's row reports; 0 if it reports none."""
    if any((_value(row, field) or None) != wanted for field, wanted in where.items()):
        return 0
    sizes = [_value(row, field) for field in fields]
    return sum([size for size in sizes if isinstance(size, int) and 0 < size < 10**10])


def growth_in(payload: "Data", keys: "Sequence[str]") -> int:
    return sum(len(_text(payload, key)) for key in keys) // 4


def mcp_name(call: "Data", keys: "Sequence[str]") -> str:
    """Return the name by which patterns know an MCP call in every host."""
    words = [_text(call, key) for key in keys]
    return "__".join(["mcp", *words]) if words and all(words) else ""


def _value(document: object, field: str) -> object:
    for key in field.split("."):
        document = document.get(key) if isinstance(document, dict) else None
    return document


def _text(document: object, field: str) -> str:
    value = _value(document, field)
    return value if isinstance(value, str) else ""


def _strings(value: object, skipped: "frozenset[str]" = frozenset()) -> "Iterator[str]":
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict):
        for key, inner in value.items():
            yield from () if key in skipped else _strings(inner, skipped)
    elif isinstance(value, list):
        for inner in value:
            yield from _strings(inner, skipped)


def _link_targets(given: "list[str]", tops: "tuple[str, ...]") -> "Iterator[str]":
    """A path outside the project may lead into it. Few calls have one, so few pay the import."""
    for text in given:
        if bare.is_local_path(text) and not text.replace("\\", "/").startswith(tops):
            from context_refresh.disk.pathnames import resolve

            yield resolve(text)


def as_a_shell_may_join_it(text: str) -> str:
    """Return the text, and then the same without its quotes and escapes."""
    joined = text
    for escape in "\\`^":
        joined = joined.replace(f"{escape}\r\n", "").replace(f"{escape}\n", "")
    joined = joined.translate(_UNQUOTED)
    return text if joined == text else f"{text}\n{joined}"


def _unpacked(given: object) -> object:
    """Some hosts pass a call's input as JSON in a string."""
    is_packed = isinstance(given, str) and files.parse(given.encode("utf-8", "replace"))
    return is_packed or given


def _is_as_it_was(alarm: "Data", payload: "Data") -> bool:
    is_steady = all(payload.get(key, "") in ("", *known) for key, known in alarm["steady"].items())
    return is_steady and all(bare.stamp(path) == seen for path, seen in alarm["stamps"].items())


def _calls(hearing: "Data", kind: str, payload: "Data") -> "list[Data]":
    if kind == "after_tools" and hearing["batch_key"]:
        return [dict(call) for call in payload[hearing["batch_key"]]]
    return [payload] if _text(payload, hearing["tool_key"]) else []


def _tools_and_outcomes(hearing: "Data", calls: "list[Data]") -> "Iterator[str]":
    for call in calls:
        own = call[hearing["tool_key"]]
        alias = mcp_name(call, hearing["server_keys"])
        for name in filter(None, (own, alias, *hearing["tool_names"].get(own, "").split())):
            yield f"<{name.lower()}>"
        result = _text(call, hearing["result_key"])
        yield from (
            sign for sign, how in hearing["outcomes"].items() if result.startswith(tuple(how))
        )


def mark_of_call(tool: str, call_id: str) -> str:
    return f"{tool} {call_id}"[:200]


def _follow_batch(tally: "Data", hearing: "Data", kind: str, calls: "list[Data]") -> str:
    tools = (
        hearing["tool_names"].get(it[hearing["tool_key"]], it[hearing["tool_key"]]) for it in calls
    )
    marks = [mark_of_call(tool, _text(it, "tool_use_id")) for tool, it in zip(tools, calls)]
    if kind == "before_tool":
        tally["asked_at"], tally["asked"] = tally["calls"], "".join(marks)
    is_asked = tally["asked_at"] == tally["calls"] and (not marks or tally["asked"] in marks)
    return ASKED if is_asked else UNASKED


def _count(tally: "Data", kind: str, calls: int, growth: int, now: float) -> None:
    if tally["last_event"]:
        tally["active"] += min(max(now - tally["last_event"], 0.0), LONGEST_GAP)
    tally["last_event"] = now
    tally["grown"] += growth
    tally["calls"] += calls if kind == "after_tools" else 0
    tally["prompts"] += kind == "prompt"
    tally["messages"] += kind in ("prompt", "stop")


def _follow(alarm: "Data", tally: "Data", kind: str, said: "list[str] | None") -> bool:
    """Take the sizes and replies from the transcript's new rows; False if there may be more."""
    hearing = alarm["hearing"]
    try:
        descriptor = bare.open_file(alarm["transcript"])
    except FileNotFoundError:
        return True
    with open(descriptor, "rb", TAIL) as file:
        size = file.seek(0, 2)
        doubts = (hearing["tail_mark"], hearing["feedback_mark"] if kind == "prompt" else "")
        tail = _before(file, size, TAIL) if any(doubts) else b""
        if any(mark and mark.encode() in tail for mark in doubts):
            return False
        if kind == "before_tool" or size in (0, tally["offset"]):
            return True
        if alarm["wants_rows"] or not 0 < size - tally["offset"] <= _MOST_UNREAD:
            return False
        bulk = tuple(start.encode() for start in hearing["bulk_rows"])
        file.seek(tally["offset"])
        while (line := file.readline(_LONGEST_ROW)).endswith(b"\n"):
            is_read = line.startswith(b"{") and not line.startswith(bulk)
            if is_read and not _read_row(alarm, tally, file, line, said):
                return False
            tally["offset"] += len(line)
        return len(line) < _LONGEST_ROW


def _read_row(
    alarm: "Data", tally: "Data", file: "BinaryIO", line: bytes, said: "list[str] | None"
) -> bool:
    hearing = alarm["hearing"]

    def has(mark: str) -> bool:
        return bool(mark) and mark.encode() in line

    if any(map(has, alarm["marks"])):
        return False
    is_reply = said is not None and has(hearing["reply_mark"])
    opens_turn = not has(hearing["result_mark"]) and any(map(has, hearing["turn_marks"]))
    row = files.parse(line) if is_reply or opens_turn or has(hearing["size_mark"]) else None
    if size := size_in(row, hearing["size_fields"], hearing["size_where"]):
        tally["grown"] += max(0, size - tally["context"]) if tally["context"] else 0
        tally["context"] = size
    if said is not None and is_reply:
        said += _strings(row)
    if not (opens_turn and alarm["landed"] and row and "parentUuid" in row):
        return True
    # A rewind matters only if it goes back before the latest of our deliveries.
    start, parent = tally["offset"], _text(row, "parentUuid").encode("utf-8", "replace")
    for length in (TAIL, _LONGEST_ROW):
        _, is_found, rest = _before(file, start, length).rpartition(b'"uuid":"%b"' % parent)
        if is_found:
            file.seek(start + len(line))
            return bool(start - len(rest.partition(b"\n")[2]) >= alarm["landed"])
    return False


def _before(file: "BinaryIO", end: int, length: int) -> bytes:
    start = file.seek(min(max(0, end - length), end))
    return file.read(end - start)


def _may_find_rules(subfolders: "Data", tops: "list[str]", text: str) -> bool:
    """Tell whether the text could name a path under a folder whose own rules are yet unread."""
    root, markers = tops[0], subfolders["markers"]
    text = spaced(f"{subfolders['here']}\n{text.replace(root, '/')}")
    is_ascii = text.isascii()
    folders = [""] if markers else []
    for count, folder in enumerate(folders):
        try:
            names = bare.system.listdir(f"{root}{folder}")
        except OSError:  # most are files
            continue
        is_new = folder not in subfolders["known"]
        if count > _MOST_FOLDERS or (
            is_new and any(bare.exists(f"{root}{folder}{name}") for name in markers)
        ):
            return True
        folders += [
            f"{folder}{name}/"
            for name in names
            if spaced(name).replace("  ", " ") in text or not (is_ascii or name.isascii())
            if name != "node_modules"
        ]
    return False
