"""Scores the choice of knowledge on model-labelled prompts: python -m benchmarks.knowledge

Each prompt meets an agent that holds nothing yet, and goes through the prefilter first, as it
does in a hook. Tokens are counted with a header line for each item.
"""

from __future__ import annotations

import argparse
import json
import shutil
import tempfile
from pathlib import Path

from context_refresh.config.project import find_project
from context_refresh.config.settings import Settings
from context_refresh.disk.reader import Reader
from context_refresh.sources.knowledge.cues import is_cued
from context_refresh.sources.knowledge.library import Library
from context_refresh.text.markdown import sections
from context_refresh.text.strings import count_tokens

DATA = Path(__file__).parent / "data"
PACKS = DATA / "knowledge" / ".claude" / "knowledge"


def needed_text(row: dict) -> str:
    text = (PACKS / row["pack"] / row["file"]).read_text(encoding="utf-8")
    (section,) = (found for found in sections(text) if found.title == row["section"])
    return text[section.start : section.end].strip()


def score(half: str) -> tuple[dict, list[str]]:
    """Return the figures, and a line for each prompt that got the wrong answer."""
    lines = (DATA / f"knowledge-{half}.jsonl").read_text(encoding="utf-8").splitlines()
    rows = [json.loads(line) for line in lines]
    everything = sum(count_tokens(file.read_text(encoding="utf-8")) for file in PACKS.rglob("*.md"))
    tasks = sum(bool(row["pack"]) for row in rows)
    found = loaded = cued = task_tokens = 0
    misses = []
    with tempfile.TemporaryDirectory() as folder:
        shutil.copytree(PACKS, Path(folder, ".claude", "knowledge"))
        project = find_project(Path(folder).as_posix())
        project.user_folder = f"{project.root}/no-user-files"
        library = Library(project, Settings(), Reader([project.root]), "")
        cues = library.cues()
        for row in rows:
            passes = is_cued(cues, row["prompt"])
            items = library.for_task(row["prompt"], {}) if passes else []
            if row["pack"]:
                is_right = any(needed_text(row) in item.text for item in items)
                found += is_right
                task_tokens += sum(count_tokens(f"## {i.path}\n{i.text}") for i in items)
            else:
                is_right = not items
                loaded += bool(items)
                cued += passes
            if not is_right:
                misses.append(f"{row['prompt']!r}: {row['section']} != {[i.path for i in items]}")
    figures = {
        "tasks": tasks,
        "needed_section_sent": found,
        "unrelated_prompts": len(rows) - tasks,
        "unrelated_loaded_anything": loaded,
        "unrelated_passed_prefilter": cued,
        "tokens_per_task": round(task_tokens / tasks),
        "tokens_of_everything": everything,
    }
    return figures, misses


def report(half: str, figures: dict) -> str:
    tasks, unrelated = figures["tasks"], figures["unrelated_prompts"]
    rows = [
        ("Needed section sent", figures["needed_section_sent"], tasks, "aim: 90% or more"),
        (
            "Unrelated prompt loaded anything",
            figures["unrelated_loaded_anything"],
            unrelated,
            "aim: under 5%",
        ),
        (
            "Unrelated prompt passed the prefilter",
            figures["unrelated_passed_prefilter"],
            unrelated,
            "costs time only",
        ),
        (
            "Tokens per task, against everything",
            figures["tokens_per_task"],
            figures["tokens_of_everything"],
            "aim: 25% or less",
        ),
    ]
    lines = [f"  {name:<39}{a:>4} of {b:<6}{a / b:>6.1%}  ({aim})" for name, a, b, aim in rows]
    return "\n".join([f"Knowledge, model-labelled prompts ({half})", *lines])


def main(argv: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--tune", action="store_true", help="score the tune half, with its misses")
    parser.add_argument("--json", action="store_true", help="print the figures as JSON")
    options = parser.parse_args(argv)
    half = "tune" if options.tune else "heldout"
    figures, misses = score(half)
    print(json.dumps(figures, indent=2) if options.json else report(half, figures))
    if options.tune and not options.json:
        print("\n".join(misses))
    return 0


if __name__ == "__main__":
    raise SystemExit(main())
