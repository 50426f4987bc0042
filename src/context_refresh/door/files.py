"""The door's two files for each agent: the alarm, which it reads, and the tally of its counts."""

import _json

from context_refresh.disk import bare

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

TALLY_FORMAT = 1


class _Options:
    """What `json` itself would give its scanner."""

    strict = False
    object_hook = object_pairs_hook = None
    parse_float = parse_constant = float
    parse_int = int


_scan = _json.make_scanner(_Options())  # type: ignore[arg-type]


def parse(data: bytes) -> "Any":
    """Return a JSON document's value; None if it is not one."""
    text = data.decode("utf-8", "replace").strip("\ufeff \t\r\n")
    try:
        value, end = _scan(text, 0)
    except Exception:  # its kind depends on whether `json` is loaded
        return None
    return value if end == len(text) else None


def read(path: str) -> bytes:
    try:
        with open(bare.open_file(path), "rb", buffering=0) as file:
            return file.readall()
    except FileNotFoundError:
        return b""


def alarm_file(folder: str, agent: str) -> str:
    return f"{folder}/alarm-{bare.file_name(agent)}.json"


def tally_file(folder: str, agent: str) -> str:
    return f"{folder}/tally-{bare.file_name(agent)}.json"


def read_tally(folder: str, agent: str, serial: str) -> "dict[str, Any] | None":
    """Return what the door has counted since the agent's record was saved with this serial."""
    line = read(tally_file(folder, agent)).partition(b"\n")[0]
    if not line:
        return None
    tally = parse(line)
    if not isinstance(tally, dict) or tally.get("format") != TALLY_FORMAT:
        raise ValueError("the tally is damaged")
    return tally if tally.get("serial") == serial else None


def write_tally(folder: str, agent: str, tally: "dict[str, Any]") -> None:
    """One small write over the first line, which no kill can leave half done."""
    _write(tally_file(folder, agent), tally, 0)
    bare.system.utime(folder)  # its time says which conversation was active last


def add_row(path: str, row: "dict[str, Any]") -> None:
    _write(path, row, bare.system.O_APPEND)


def _write(path: str, row: "dict[str, Any]", flags: int) -> None:
    text = _json.encode_basestring_ascii
    encode = _json.make_encoder(None, str, text, None, ":", ",", False, False, False)
    system = bare.system
    flags |= system.O_WRONLY | system.O_CREAT | getattr(system, "O_BINARY", 0)
    descriptor = bare.private(path, flags)
    try:
        system.write(descriptor, "".join([*encode(row, 0), "\n"]).encode())
    finally:
        system.close(descriptor)
