"""Scores the choice of knowledge, through the hooks. With no arguments, on five invented packs.

Each prompt opens a conversation of its own. Tokens are all that it brings, wrapper included.
"""

from __future__ import annotations

import argparse
import json
import re
import shutil
import tempfile
from pathlib import Path
from typing import NamedTuple

from context_refresh.text.markdown import sections
from context_refresh.text.strings import count_tokens
from tests.rig.chat import Project

DATA = Path(__file__).parent / "data"


class Outcome(NamedTuple):
    prompt: str
    is_labelled: bool
    is_sent: bool
    is_pointed_to: bool
    answer: str


def own_text(file: Path, line: int) -> str:
    """Return the text from the heading on this line to the next heading."""
    text = file.read_text(encoding="utf-8")
    start = sum(len(above) + 1 for above in text.split("\n")[: line - 1])
    end = next((found.start for found in sections(text) if found.start > start), len(text))
    return text[start:end].strip().removesuffix("\n\n---")


def play(project: Project, folder: str, row: dict) -> Outcome:
    prompt = row.get("prompt") or row["text"]
    answer = project.start_chat().prompt(prompt).to_model
    if "file" not in row:
        return Outcome(prompt, False, False, False, answer)
    path = f"{folder}/{row['file']}"
    ranges = re.findall(rf"^- {re.escape(path)}:(\d+)-(\d+)", answer, re.MULTILINE)
    is_sent = own_text(project.root / path, row["line"]) in answer
    is_pointed_to = any(int(first) <= row["line"] <= int(last) for first, last in ranges)
    return Outcome(prompt, True, is_sent, is_pointed_to and not is_sent, answer)


def play_all(source: Path, folder: str, tasks: Path) -> list[Outcome]:
    rows = [json.loads(line) for line in tasks.read_bytes().splitlines() if line.strip()]
    with tempfile.TemporaryDirectory() as scratch:
        project = Project(Path(scratch).resolve(), in_process=True)
        shutil.copytree(source, project.root / folder)
        named = [] if folder.startswith(".claude/") else [folder]
        project.configure(knowledge=named, core=False, memory={"enabled": False})
        return [play(project, folder, row) for row in rows]


def figures_of(outcomes: list[Outcome]) -> dict[str, int]:
    tasks = [outcome for outcome in outcomes if outcome.is_labelled]
    others = [outcome for outcome in outcomes if not outcome.is_labelled]
    figures = {}
    if tasks:
        tokens = [count_tokens(task.answer) for task in tasks]
        figures.update(
            tasks=len(tasks),
            needed_section_sent=sum(task.is_sent for task in tasks),
            needed_section_pointed_to=sum(task.is_pointed_to for task in tasks),
            tokens_per_task=round(sum(tokens) / len(tasks)),
            tasks_over_400_tokens=sum(count > 400 for count in tokens),
            most_tokens=max(tokens),
        )
    if others:
        with_text = sum("=== knowledge: " in other.answer for other in others)
        figures.update(
            other_prompts=len(others),
            others_sent_text=with_text,
            others_sent_only_pointers=sum(bool(other.answer) for other in others) - with_text,
            tokens_per_other=round(sum(count_tokens(o.answer) for o in others) / len(others)),
        )
    return figures


def main(argv: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("docs", nargs="?", type=Path, help="a folder of docs, used as one pack")
    parser.add_argument(
        "tasks",
        nargs="?",
        type=Path,
        help="JSON lines: `prompt` (or `text`) and, if it needs a section, that one's `file` "
        "in the folder and the `line` of its heading",
    )
    parser.add_argument("--show", action="store_true", help="print the misses and stray answers")
    parser.add_argument("--json", action="store_true", help="print the figures as JSON")
    options = parser.parse_args(argv)
    if options.docs and not options.tasks:
        parser.error("a folder of docs needs a file of tasks")
    if options.docs:
        outcomes = play_all(options.docs, "docs", options.tasks)
    else:
        packs = ".claude/knowledge"
        outcomes = play_all(DATA / "knowledge" / packs, packs, DATA / "knowledge-heldout.jsonl")
    for it in outcomes if options.show else ():
        if not (it.is_sent or it.is_pointed_to) and (it.is_labelled or it.answer):
            named = re.findall(r"^(?:=== knowledge: .*|- \S+:\d+-\d+.*)", it.answer, re.MULTILINE)
            print(f"{it.prompt[:150]!r} ({count_tokens(it.answer)} tokens)", *named, sep="\n    ")
    figures = figures_of(outcomes)
    lines = (f"{name.replace('_', ' '):<28}{figure:>6,}" for name, figure in figures.items())
    print(json.dumps(figures, indent=2) if options.json else "\n".join(lines))
    return 0


if __name__ == "__main__":
    raise SystemExit(main())
