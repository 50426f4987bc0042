"""What `audit` costs on a folder of real transcripts, repeated to a size and to ten times that.

The ratio is to a bare `json.loads` of every row, in the same run.
"""

from __future__ import annotations

import argparse
import itertools
import json
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.speed import GNU_TIME, TEN_CHECKS
from benchmarks.transcripts import transcripts_in
from tests.rig.chat import PLUGIN, Project

PARSE = """import json, pathlib, sys
for file in pathlib.Path(sys.argv[1]).iterdir():
    for row in file.open("rb"):
        try: json.loads(row)
        except ValueError: pass"""


def fill(folder: Path, files: list[Path], size: int) -> None:
    folder.mkdir()
    for number, file in enumerate(itertools.cycle(files)):
        if size <= 0:
            return
        (folder / f"{number}.jsonl").symlink_to(file.resolve())
        size -= file.stat().st_size


def cost(project: Project, *arguments: object) -> tuple[float, float, str]:
    """Return CPU seconds, MiB and the output."""
    words = [GNU_TIME, "-f", "%U %S %M", sys.executable, *map(str, arguments)]
    env = {**project.env, "PYTHONPATH": str(PLUGIN / "src")}
    done = subprocess.run(words, cwd=project.root, env=env, capture_output=True, check=True)
    user, system, memory = map(float, done.stderr.split()[-3:])
    return user + system, memory / 1024, done.stdout.decode()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="of Claude Code transcripts, not packed")
    parser.add_argument("--megabytes", type=int, default=100)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        project = Project(Path(scratch).resolve())
        project.write(".claude/checks.yml", TEN_CHECKS)
        for megabytes in (given.megabytes, 10 * given.megabytes):
            past = project.home / str(megabytes)
            fill(past, transcripts_in(given.folder), megabytes * 10**6)
            audit = ["-m", "context_refresh.cli", "audit", "--json", "--transcripts", past]
            seconds, memory, output = cost(project, *audit)
            ratio = seconds / cost(project, "-c", PARSE, past)[0]
            count = json.loads(output)["conversations"]
            figures = f"{seconds:.1f} s, {ratio:.1f}×, {memory:.0f} MiB"
            print(f"{megabytes} MB, {count} conversations: {figures}")


if __name__ == "__main__":
    main()
