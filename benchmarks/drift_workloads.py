"""The drift benchmark's rules and seeded workloads, which are the same for every arm."""

from __future__ import annotations

import random
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from tests.rig.claude_api import Step, Tool

AREAS = {
    "backend.md": ("orders", "billing"),
    "data.md": ("catalogue", "reports"),
    "frontend.md": ("checkout", "search"),
    "operations.md": ("shipping", "accounts"),
}
RULES = (
    "Keep each function in the {} package under 40 lines, and move any branch that needs a"
    " comment into a helper with a name.",
    "Every change to {} comes with a test that fails without it; run that package's whole"
    " suite before you call it done.",
    "Reach the {} tables only through the repository classes, and never build a query by"
    " joining strings together.",
    "Errors raised in {} name the record and the cause; catch them only at the edge, where"
    " they turn into a response.",
    "Log one structured event for each {} request, with its id and duration, and never a"
    " customer's name or address.",
    "A call from {} to another service needs a timeout and at most three retries, each with"
    " the same idempotency key.",
    "Fields in the public {} API are never renamed or removed; add the new one and mark the"
    " old one as deprecated.",
    "Ask before adding a dependency to {}, and pin whatever is added to an exact version in"
    " the lock file of the project.",
)
PROMPTS = (
    "Why does {} return an empty list here?",
    "Rename the helper in {} to something clearer.",
    "Add a test for the rounding in {}.",
    "What would break if {} were cached?",
    "That looks right. Tidy the imports in {} too.",
    "Explain the retry logic in {}.",
)
SENTENCE = "The function filters the rows before it sums them, so the order of the calls matters. "
# Two edits, each of one rule: the old words and the new.
USERS_EDIT = ("orders package under 40 lines", "orders package under 25 lines")
PULLED_EDIT = ("billing to another service needs a timeout", "billing to a peer needs a deadline")


def rules_on(area: str) -> str:
    return f"## {area.title()}\n" + "".join(f"- {rule.format(area)}\n" for rule in RULES) + "\n"


def rule_files() -> dict[str, str]:
    """Return four files of 16 rules, one rule a line, and about 8 KB in all."""
    return {name: "".join(map(rules_on, areas)) for name, areas in AREAS.items()}


@dataclass
class Prompt:
    text: str
    reply: str = "Done."
    tools: list[Step] = field(default_factory=list)
    edit: tuple[str, str] | None = None  # made by the user just before the prompt


class Script:
    """Makes up prompts and tool calls, and writes the files that the calls read."""

    def __init__(self, root: Path, rule_file: Path) -> None:
        self.root, self.rule_file = root, rule_file
        self.draw = random.Random(1)
        self.files = 0

    def prompt(self, tools: list[Step] | None = None) -> Prompt:
        text = self.draw.choice(PROMPTS).format(f"module_{self.draw.randint(1, 99)}")
        return Prompt(text, SENTENCE * self.draw.randint(3, 12), tools or [])

    def call(self) -> Tool:
        """Return a Read or a Bash call. Results have a long tail, about a median of 600 tokens."""
        self.files += 1
        size = 4 * min(self.draw.lognormvariate(6.4, 0.9), 6000)
        line = "total_{0} = sum(row.price * row.count for row in rows_{0} if row.is_paid)\n"
        file = self.root / "src" / f"module_{self.files}.py"
        file.parent.mkdir(exist_ok=True)
        file.write_text("".join(line.format(n) for n in range(1 + int(size) // len(line))))
        if self.draw.random() < 0.3:
            return Tool("Bash", {"command": f"grep -n total src/{file.name}"})
        return Tool("Read", {"file_path": str(file)})

    def calls(self, count: int) -> list[Step]:
        """Return so many calls, most alone and some in parallel batches."""
        steps: list[Step] = []
        while count:
            size = min(count, self.draw.choice((1, 1, 1, 1, 2, 4)))
            steps.append([self.call() for _ in range(size)])
            count -= size
        return steps

    def filling_call(self) -> Tool:
        """Return a call after which the host compacts, since the mock reports a full context."""
        call = self.call()
        call.input_tokens = 990_000
        return call

    def subagent(self, kind: str, steps: list[Step]) -> Tool:
        task = f"Check how the totals are summed, starting at module_{self.files + 1}."
        return Tool("Agent", {"subagent_type": kind, "prompt": task}, steps)

    def pull(self) -> Tool:
        """Return a call that changes a rule without showing it, as a `git pull` would."""
        script = self.root / "update.sh"
        file = self.rule_file.relative_to(self.root).as_posix()
        old, new = PULLED_EDIT
        script.write_text(f"sed 's/{old}/{new}/' {file} >pulled && mv pulled {file}\n")
        return Tool("Bash", {"command": "sh update.sh"})


def prompts(script: Script) -> Iterator[Prompt]:
    return (script.prompt() for _ in range(100))


def tools(script: Script) -> Iterator[Prompt]:
    yield Prompt("Check the totals in every module.", tools=script.calls(300))


def mix(script: Script) -> Iterator[Prompt]:
    for number in range(1, 41):
        prompt = script.prompt(script.calls(script.draw.randint(0, 5)))
        if number == 6:
            steps = [*script.calls(90), script.filling_call(), *script.calls(5)]
            prompt.tools.append(script.subagent("general-purpose", steps))
        elif number == 12:
            prompt.edit = USERS_EDIT
        elif number == 15:
            prompt.tools.append(script.subagent("Explore", script.calls(12)))
        elif number == 24:
            yield Prompt("/compact")
        elif number == 28:
            steps = [*script.calls(3), script.pull(), *script.calls(3)]
            prompt.tools += [script.subagent("general-purpose", steps), *script.calls(8)]
        elif number == 31:
            prompt.tools.append(script.subagent("general-purpose", script.calls(12)))
        elif number == 35:
            prompt.tools += [script.filling_call(), *script.calls(8)]
        yield prompt


WORKLOADS = {"prompts": prompts, "tools": tools, "mix": mix}
TITLES = {
    "prompts": "100 short prompts",
    "tools": "One prompt, 300 tool calls",
    "mix": "Compaction, subagents, edits",
}
