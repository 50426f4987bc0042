"""Measures the digest on public instruction files, through the hooks.

Each file is a project's only CLAUDE.md, and three clocks run in a row with no work between them.
A labelled line counts if the model gets it. FOLDER has each file that the labels name, at its
commit, as OWNER+REPOSITORY.md.
"""

from __future__ import annotations

import argparse
import json
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

from context_refresh.config.settings import Settings
from context_refresh.text.strings import count_tokens
from tests.rig.chat import Project

LABELS = Path(__file__).parent / "data/statements-heldout.jsonl"
DIRECTIVES, OTHERS = "directives", "other statements"
DIGESTS = 3
SIZES = (0, 2500, 4000, 6000)  # tokens, from which files are counted together


def digests_of(text: str, limit: int) -> list[str]:
    with tempfile.TemporaryDirectory() as folder:
        project = Project(Path(folder).resolve(), in_process=True)
        project.configure(core=False, digest=limit, periodicRefresh={"interval": 1})
        project.write("CLAUDE.md", text)
        return [answer.to_model for answer in project.start_chat().prompts(DIGESTS)]


def sized(least: int) -> str:
    return f"of them, in files from {least:,} tokens"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--labels", type=Path, default=LABELS)
    parser.add_argument("--digest", type=int, default=Settings.digest, help="the setting to try")
    parser.add_argument("--show", action="store_true", help="print the directives that are missed")
    given = parser.parse_args()
    by_file = defaultdict(list)
    for label in map(json.loads, given.labels.read_text("utf-8").splitlines()):
        by_file[label["repository"].replace("/", "+") + ".md"].append(label)

    counts: Counter[object] = Counter()
    for name, labels in by_file.items():
        text = (given.folder / name).read_text("utf-8")
        digests, lines = digests_of(text, given.digest), text.split("\n")
        counts.update(whole=count_tokens(text), digest=count_tokens(digests[0]))
        size = max(least for least in SIZES if least <= count_tokens(text))
        for label in labels:
            line, is_directive = lines[label["line"] - 1].strip(), label["directive"]
            held = [line in map(str.strip, digest.split("\n")) for digest in digests]
            for kind in (DIRECTIVES, sized(size)) if is_directive else (OTHERS,):
                counts.update(
                    {(kind, "all"): 1, (kind, "first"): held[0], (kind, "any"): any(held)}
                )
            if given.show and is_directive and not held[0]:
                print(f"{'later' if any(held) else 'never'} {name}:{label['line']} {line[:150]}")

    share = counts["digest"] / counts["whole"]
    print(f"{len(by_file)} files; a digest with its wrapper is {share:.0%} of their tokens")
    for kind in (DIRECTIVES, *map(sized, SIZES), OTHERS):
        total, first, some = (counts[kind, key] for key in ("all", "first", "any"))
        if total:
            print(
                f"{total} {kind}: {first} ({first / total:.1%}) in the first digest,"
                f" {some} ({some / total:.1%}) in {DIGESTS}"
            )


if __name__ == "__main__":
    main()
