"""How the triggers that read the user's prompt do on real conversations, which you supply."""

from __future__ import annotations

import argparse
import json
from collections.abc import Iterator, Sequence
from pathlib import Path

from benchmarks.transcripts import rows_in, transcripts_in
from context_refresh.hosts import claude
from context_refresh.model import EntryKind
from context_refresh.text.intents import RULE_SIGNS, TASK_SIGNS, Intent, read_intent
from context_refresh.text.words import shows_any

TRIGGERS = {
    Intent.REFRESH: "user_request",
    Intent.HINT: "user_indication",
    Intent.NEW_TASK: "task_transition",
}


def prompts_in(transcript: Path) -> Iterator[str]:
    """Yield what the user typed. A plan that the host hands over is not that."""
    for row in rows_in(transcript):
        yield from (it.text for it in claude.read_row(row) if it.kind is EntryKind.PROMPT)


def report_transcripts(folder: Path, width: int) -> None:
    files = transcripts_in(folder)
    prompts = [(file.relative_to(folder), text) for file in files for text in prompts_in(file)]
    print(f"{folder.name}: {len(prompts)} prompts in {len(files)} transcripts")
    report_signs([text for _, text in prompts])
    for intent, trigger in TRIGGERS.items():
        firings = [(file, text) for file, text in prompts if read_intent(text) is intent]
        print(f"{trigger:16} fired {len(firings)}")
        for file, text in firings:
            print(f"  {file}: {text[:width]!r}")


def report_labelled(file: Path, width: int) -> None:
    rows = [json.loads(line) for line in file.read_bytes().splitlines() if line.strip()]
    cases = [(row["text"], row["trigger"], TRIGGERS.get(read_intent(row["text"]))) for row in rows]
    print(f"{file.name}: {len(cases)} labelled prompts")
    report_signs([text for text, _, _ in cases])
    for trigger in TRIGGERS.values():
        firings = [(text, label) for text, label, found in cases if found == trigger]
        hits = sum(label == trigger for _, label in firings)
        wanted = sum(label == trigger for _, label, _ in cases)
        print(f"{trigger:16} precision {hits}/{len(firings)}  recall {hits}/{wanted}")
        for text, label in firings:
            print(f"  labelled {label or 'none'}: {text[:width]!r}")


def report_signs(prompts: Sequence[str]) -> None:
    """A prompt with a sign can wake the engine, whether or not a trigger then fires."""
    either, rules, tasks = (
        sum(shows_any(text, signs) for text in prompts)
        for signs in (RULE_SIGNS + TASK_SIGNS, RULE_SIGNS, TASK_SIGNS)
    )
    share = either / max(1, len(prompts))
    print(f"{'with a sign':16} {either} ({share:.0%}): {rules} of the rules, {tasks} of a task")


def main(argv: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="scripts/bench triggers", description=__doc__)
    parser.add_argument(
        "paths",
        nargs="*",
        type=Path,
        metavar="PATH",
        help="a folder of Claude Code transcripts (.jsonl or .jsonl.gz), to list the firings; or a "
        'JSON Lines file of {"text": PROMPT, "trigger": NAME or null}, for precision and recall',
    )
    parser.add_argument("--width", type=int, default=160, help="characters shown of each prompt")
    options = parser.parse_args(argv)
    if not options.paths:
        print("Nothing measured: the project holds no real prompts.")
        print("Try: scripts/bench triggers ~/.claude/projects")
    for path in options.paths:
        try:
            (report_transcripts if path.is_dir() else report_labelled)(path, options.width)
        except (OSError, EOFError) as error:
            parser.error(f"cannot read {path}: {error}")
        except (ValueError, KeyError, TypeError):
            parser.error(f'{path} is not a folder, nor JSON Lines with "text" and "trigger"')
    return 0


if __name__ == "__main__":
    raise SystemExit(main())
