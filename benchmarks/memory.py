"""Measures memory through the real hooks, on real conversations that you supply.

A folder of Claude Code transcripts is played, with the host's own summary at each compaction. It
counts the one-line prompts of 25 to 400 characters that come back, by whether the summary has them.

A JSON Lines file of {"conversation", "language", "text", "instructions": [{"rule", "words"}]} is
played and then compacted to nothing. A rule survives if the model gets any of its wordings.

Growth: the processor time of an event in a conversation of 5,000 prompts, over that in one of 50.
Every prompt is in the transcript and so reaches memory; to get there sooner, only every tenth also
runs the prompt hook, unless --hook-every says otherwise.
"""

from __future__ import annotations

import argparse
import json
import re
import resource
import statistics
import subprocess
import tempfile
import uuid
from collections import Counter, defaultdict
from pathlib import Path

from benchmarks.transcripts import rows_in, transcripts_in
from context_refresh.hosts import claude
from context_refresh.model import EntryKind
from context_refresh.text.strings import count_tokens
from tests.rig.chat import SHELL, Chat, Project, commands_for

ROW_KEYS = ("message", "timestamp", "isMeta", "origin", "toolUseResult", "permissionDecision")
ROUNDS, ROUNDS_PER_YOUNG_CHAT = 30, 3
PROMPTS = (
    "Next task: build the report{0} page",
    "Never import module{0} from a handler.",
    "We decided on library{0} for feature{0}.",
    *("why is query{0} slow?", "fix the total in row{0}", "add a test for case{0}") * 2,
    "go on",
)


def plain(text: str) -> str:
    return " ".join(re.findall(r"\w+", text.lower()))


def new_chat(folder: str) -> Chat:
    project = Project(Path(folder).resolve())
    project.configure(core=False)
    return project.start_chat()


def after_compaction(chat: Chat, summary: str) -> str:
    """Return what the model gets by its next step. The host's hook runs before its rows exist."""
    answer = chat.send("SessionStart", chat.payload("SessionStart", source="compact"))
    chat.add_row("system", subtype="compact_boundary")
    chat.add_row("user", isCompactSummary=True, message={"content": summary})
    return f"{chat.land('SessionStart', answer).to_model}\n{chat.bash().to_model}"


def restoring(rows: list[dict], counts: Counter, show: bool) -> None:
    with tempfile.TemporaryDirectory() as folder:
        chat, said = new_chat(folder), {}
        for row in rows:
            entries = {entry.kind: entry.text for entry in claude.read_row(row)}
            if EntryKind.SUMMARY in entries:
                sent = after_compaction(chat, entries[EntryKind.SUMMARY])
                summary, restored = plain(entries[EntryKind.SUMMARY]), plain(sent)
                for words in said:
                    kind = "quoted" if words in summary else "lacking"
                    counts.update({kind: 1, f"{kind} sent": int(words in restored)})
                counts.update(compactions=1, tokens=count_tokens(sent))
                print(f"{sent}\n" if show else "", end="")
            elif row.get("type") in ("user", "assistant"):
                chat.add_row(row["type"], **{key: row[key] for key in ROW_KEYS if key in row})
                text = entries.get(EntryKind.PROMPT, "")
                if 25 <= len(text) <= 400 and "\n" not in text:
                    said[plain(text)[:120]] = None


def report_transcripts(folder: Path, show: bool) -> dict[str, int]:
    counts = Counter()
    for rows in map(list, map(rows_in, transcripts_in(folder))):
        if any(row.get("isCompactSummary") for row in rows):
            restoring(rows, counts, show)
    return dict(counts)


def report_labelled(file: Path) -> dict[str, int]:
    counts, conversations = Counter(), defaultdict(list)
    for row in rows_in(file):
        conversations[row["conversation"], row["language"]].append(row)
    for (_, language), rows in conversations.items():
        with tempfile.TemporaryDirectory() as folder:
            chat = new_chat(folder)
            for row in rows:
                chat.add_row("user", message={"content": row["text"]})
            sent = plain(after_compaction(chat, ""))
        labels = [label for row in rows for label in row["instructions"]]
        counts[language] += len({label["rule"] for label in labels})
        counts[f"{language} sent"] += len(
            {it["rule"] for it in labels if plain(it["words"]) in sent}
        )
    return dict(counts)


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
    prompt(chat, f"We decided on index{number} for column{number}.")
    times["capture"] = timed(chat, "Stop", last_assistant_message="Done.")
    chat.add_row("system", subtype="compact_boundary")
    times["compaction"] = timed(chat, "SessionStart", source="compact")
    chat.prompts(2)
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
    parser = argparse.ArgumentParser(
        prog="scripts/bench memory",
        description=__doc__,
        formatter_class=argparse.RawTextHelpFormatter,
    )
    parser.add_argument("paths", nargs="*", type=Path, metavar="PATH")
    parser.add_argument("--show", action="store_true", help="print what the model gets")
    parser.add_argument("--prompts", type=int, default=5000, help="0 leaves growth out")
    parser.add_argument("--hook-every", type=int, default=10, metavar="N")
    parser.add_argument("--json", action="store_true")
    options = parser.parse_args(argv)
    found = {
        path.name: report_transcripts(path, options.show)
        if path.is_dir()
        else report_labelled(path)
        for path in options.paths
    }
    ratios = growth(options.prompts, max(1, options.hook_every)) if options.prompts else {}
    if options.json:
        print(json.dumps({**found, "growth": ratios}, indent=2))
        return 0
    for name, counts in found.items():
        print(f"{name}: " + ", ".join(f"{key} {count:,}" for key, count in sorted(counts.items())))
    for event, ratio in ratios.items():
        print(f"A {event} event at {options.prompts:,} prompts: {ratio:.2f}x its cost at 50")
    return 0


if __name__ == "__main__":
    raise SystemExit(main())
