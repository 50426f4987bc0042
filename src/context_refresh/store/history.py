"""A conversation's history: a JSON row a line, only ever added to."""

from collections.abc import Iterator, Sequence

from context_refresh.core.history import Delivery, Lost, PartTaken, Row
from context_refresh.disk import fileio
from context_refresh.parsers.fields import json_bytes, number_at, read_json
from context_refresh.store.records import from_json

FORMAT = 1
_KINDS: dict[str, type[Row]] = {"delivery": Delivery, "part_of": PartTaken, "lost": Lost}


def append(folder: str, rows: Sequence[Row]) -> None:
    if rows:  # each starts a new line, since a kill may have cut the last one short
        data = b"".join(b"\n" + json_bytes({"format": FORMAT, **row._asdict()}) for row in rows)
        fileio.write_private(f"{folder}/history.jsonl", data, append=True)


def read(folder: str) -> Iterator[Row]:
    try:
        lines = fileio.read_bytes(f"{folder}/history.jsonl").splitlines()
    except OSError:
        return
    for line in lines:
        try:
            fields = read_json(line)
            if number_at(fields, "format") == FORMAT:
                yield from [
                    from_json(kind, fields) for key, kind in _KINDS.items() if key in fields
                ]
        except ValueError:
            continue
