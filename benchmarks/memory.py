"""Measures working memory through the real hooks: python -m benchmarks.memory

Survival: each model-labelled conversation is played and then compacted. An instruction survives
if its labelled quote is among the standing instructions that the model is then sent. A kept line
is wrong if it overlaps no quote that still holds, so a withdrawn instruction counts as wrong.

Growth: the processor time of an event in a conversation of 5,000 prompts, over that in one of 50.
Every prompt is in the transcript and so reaches memory; to get there sooner, only every tenth also
runs the prompt hook, unless --hook-every says otherwise.
"""

from __future__ import annotations

import argparse
import json
import resource
import statistics
import subprocess
import tempfile
import uuid
from pathlib import Path

from tests.rig.chat import SHELL, Chat, Project, commands_for

DATA = Path(__file__).parent / "data"
ROUNDS, ROUNDS_PER_YOUNG_CHAT = 30, 3
PROMPTS = (
    "Next task: build the report{0} page",
    "Never import module{0} from a handler.",
    "We decided on library{0} for feature{0}.",
    *("why is query{0} slow?", "fix the total in row{0}", "add a test for case{0}") * 2,
    "go on",
)


def kept_instructions(prompts: list[str]) -> list[str]:
    with tempfile.TemporaryDirectory() as folder:
        chat = Project(Path(folder).resolve()).start_chat()
        for prompt in prompts:
            chat.add_row("user", message={"content": prompt})
        lines = chat.compact().to_model.partition("Standing instructions")[2].splitlines()[1:]
    end = next((n for n, line in enumerate(lines) if not line.startswith("- ")), len(lines))
    return [line[2:] for line in lines[:end]]


def survival(half: str) -> dict:
    counts = dict.fromkeys(("standing", "survived", "kept", "wrong", "withdrawn", "dropped"), 0)
    for line in (DATA / f"memory-{half}.jsonl").read_text(encoding="utf-8").splitlines():
        row = json.loads(line)
        kept = kept_instructions(row["prompts"])
        standing, withdrawn = ([e["quote"] for e in row[key]] for key in ("standing", "withdrawn"))
        counts["standing"] += len(standing)
        counts["survived"] += sum(quote in " ".join(kept) for quote in standing)
        counts["kept"] += len(kept)
        counts["wrong"] += sum(not any(q in text or text in q for q in standing) for text in kept)
        counts["withdrawn"] += len(withdrawn)
        counts["dropped"] += sum(quote not in " ".join(kept) for quote in withdrawn)
    shares = {
        "survived_share": counts["survived"] / counts["standing"],
        "wrong_share": counts["wrong"] / max(1, counts["kept"]),
    }
    return {**counts, **shares}


def processor_seconds() -> float:
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return used.ru_utime + used.ru_stime


def timed(chat: Chat, event: str, **fields: str) -> float:
    """Run the hook that does an event's work, and return its seconds."""
    payload = chat.payload(event, **fields)
    began = processor_seconds()
    done = subprocess.run(
        [SHELL, "-c", commands_for(event)[0]],
        input=payload,
        env=chat.env,
        capture_output=True,
        check=True,
    )
    seconds = processor_seconds() - began
    if "prompt" in fields:
        chat.add_row("user", message={"content": fields["prompt"]})
    if (
        text := json.loads(done.stdout or "{}")
        .get("hookSpecificOutput", {})
        .get("additionalContext")
    ):
        attachment = {"type": "hook_additional_context", "content": [text], "hookEvent": event}
        chat.add_row("attachment", attachment=attachment)
    return seconds


def prompt(chat: Chat, text: str) -> float:
    chat.turn = str(uuid.uuid4())
    seconds = timed(chat, "UserPromptSubmit", prompt=text)
    chat.model_says({"type": "text", "text": "Done."}, grows=0)
    return seconds


def aged_chat(folder: Path, prompts: int, hook_every: int) -> Chat:
    project = Project(folder)
    project.configure(core=False)  # so that one hook carries a whole refresh
    project.rule("style.md", "Prefer small functions.")
    chat = project.start_chat()
    for number in range(prompts):
        text = PROMPTS[number % len(PROMPTS)].format(number)
        if number % 250 == 0:
            prompt(chat, f"remember: fact{number} matters")
        elif number % hook_every == 0:
            prompt(chat, text)
        else:
            chat.add_row("user", message={"content": text})
    prompt(chat, PROMPTS[1].format(prompts))
    timed(chat, "Stop", last_assistant_message="Done.")  # captures what is left
    return chat


def one_round(chat: Chat, number: int) -> dict[str, float]:
    times = {"refresh": prompt(chat, "refresh context")}
    prompt(chat, "go on")  # finds the refresh in the transcript
    times["quiet"] = prompt(chat, f"Never rename column{number}.")
    times["capture"] = timed(chat, "Stop", last_assistant_message="Done.")
    return times


def growth(prompts: int, hook_every: int) -> dict[str, float]:
    """Return the median, for each sort of event, of ratios taken side by side."""
    ratios: dict[str, list[float]] = {}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name).resolve()
        old = aged_chat(folder / "old", prompts, hook_every)
        for number in range(ROUNDS):
            if number % ROUNDS_PER_YOUNG_CHAT == 0:
                young = aged_chat(folder / f"young{number}", 50, hook_every)
            order = (old, young) if number % 2 else (young, old)
            times = {chat: one_round(chat, number) for chat in order}
            for event, seconds in times[old].items():
                ratios.setdefault(event, []).append(seconds / times[young][event])
    return {event: statistics.median(found) for event, found in ratios.items()}


def main(argv: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--half", choices=("heldout", "tune"), default="heldout")
    parser.add_argument("--prompts", type=int, default=5000, help="0 leaves growth out")
    parser.add_argument("--hook-every", type=int, default=10, metavar="N")
    parser.add_argument("--json", action="store_true")
    options = parser.parse_args(argv)
    found = survival(options.half)
    ratios = growth(options.prompts, max(1, options.hook_every)) if options.prompts else {}
    if options.json:
        print(json.dumps({options.half: found, "growth": ratios}, indent=2))
        return 0
    print(f"Standing instructions ({options.half})")
    print("  survived: {survived} of {standing} ({survived_share:.0%}; aim 90%)".format(**found))
    print("  kept wrongly: {wrong} of {kept} ({wrong_share:.0%}; aim under 10%)".format(**found))
    print("  absent once withdrawn: {dropped} of {withdrawn}".format(**found))
    for event, ratio in ratios.items():
        print(f"A {event} event at {options.prompts:,} prompts: {ratio:.2f}x its cost at 50")
    return 0


if __name__ == "__main__":
    raise SystemExit(main())
