"""Reading the real conversations that a benchmark is given."""

import gzip
import json
from collections.abc import Iterator
from pathlib import Path


def transcripts_in(folder: Path) -> list[Path]:
    return sorted([*folder.rglob("*.jsonl"), *folder.rglob("*.jsonl.gz")])


def rows_in(file: Path) -> Iterator[dict]:
    """Yield the main agent's rows."""
    with gzip.open(file) if file.suffix == ".gz" else file.open("rb") as lines:
        for line in lines:
            try:
                row = json.loads(line)
            except ValueError:
                continue
            if isinstance(row, dict) and not row.get("isSidechain"):
                yield row
