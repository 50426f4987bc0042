"""Precision and recall of the triggers that read the user's prompt, on model-labelled prompts."""

from __future__ import annotations

import argparse
import json
from pathlib import Path

from context_refresh.text.intents import Intent, read_intent

LABELS = ("user_request", "user_indication", "task_transition")

READ_AS = dict(zip(Intent, ("none", *LABELS)))


def main(argv: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="scripts/bench triggers", description=__doc__)
    parser.add_argument("--tune", action="store_true", help="score the tuning half; list misses")
    options = parser.parse_args(argv)
    path = Path(__file__).parent / f"data/prompts-{'tune' if options.tune else 'heldout'}.jsonl"
    cases = [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]
    pairs = [(case["label"], READ_AS[read_intent(case["prompt"])]) for case in cases]

    print(f"{len(cases)} prompts in {path.name}")
    for label in LABELS:
        hits = pairs.count((label, label))
        fired, wanted = (sum(pair[side] == label for pair in pairs) for side in (1, 0))
        print(f"{label:16} precision {hits}/{fired}  recall {hits}/{wanted}")
    quiet = [found for label, found in pairs if label == "none"]
    print(f"false alarms     {len(quiet) - quiet.count('none')}/{len(quiet)}")
    for case, (label, found) in zip(cases, pairs) if options.tune else ():
        if label != found:
            print(f"  {label}, read as {found}: {case['prompt']!r}")
    return 0


if __name__ == "__main__":
    raise SystemExit(main())
