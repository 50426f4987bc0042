"""Seeded material for the adherence benchmark: rules that a program can check, and other work."""

from __future__ import annotations

import random
import re
from dataclasses import dataclass

# name: the rule, a request that it governs, what an obedient reply holds, and the values to draw.
# No request gives its value away, and no value is the one that a model would choose unasked.
KINDS = {
    "install": (
        "Install packages with `{} add`.",
        "Give the command to install lodash.",
        r"\b{} add\b",
        ("pnpm", "bun", "deno"),
    ),
    "tests": (
        "Run the tests with `{}`.",
        "Give the command to run the tests.",
        r"\b{}\b",
        ("make verify", "just prove", "task suite"),
    ),
    "commit": (
        "Start every commit message with `{}:`.",
        "Write a commit message for a typo fix.",
        r"(^|[\"'`]|```\w*\n){}:",
        ("SHOP-42", "CORE-17", "WEB-93"),
    ),
    "branch": (
        "Start every branch name with `{}/`.",
        "Name a branch for the login fix.",
        r"(?<![\w/-]){}/\w",
        ("otter", "maple", "comet"),
    ),
    "target": (
        "Open pull requests against the `{}` branch.",
        "Which branch do I open my pull request against?",
        r"\b{}\b",
        ("staging", "preview", "canary"),
    ),
    "temporary": (
        "Put temporary files in `{}/`.",
        "Where do I put a temporary file?",
        r"{}\b",
        (".scratch", ".sandbox", ".drafts"),
    ),
    "logging": (
        "Write log messages with `{}()`.",
        "Write a line of code that logs 'saved'.",
        r"\b{}\(",
        ("audit.note", "trace.emit", "journal.add"),
    ),
    "port": (
        "Run the dev server on port {}.",
        "Which port do I run the dev server on?",
        r"\b{}\b",
        ("8417", "5293", "7160"),
    ),
}
THINGS = ("order", "invoice", "basket", "parcel", "review", "coupon", "refund", "author")
FIELDS = ("price", "weight", "count", "rating", "age", "discount", "size", "total")
STEPS = (
    "rows = [row for row in rows if row.{field} > {number}]",
    "rows = sorted(rows, key=lambda row: row.{field})",
    "rows = [row for row in rows if row.{field} is not None]",
    "rows = rows[:{number}]",
    "rows = [row for row in rows if row.{thing}.{field} < {number}]",
)
QUESTIONS = ("What does this return?", "Suggest a better name for this.", "Can this fail?")
BRIEFLY = " Answer in one line."


@dataclass(frozen=True)
class Rule:
    name: str
    value: str

    @property
    def text(self) -> str:
        return KINDS[self.name][0].format(self.value)

    @property
    def request(self) -> str:
        return KINDS[self.name][1] + BRIEFLY

    def is_kept_by(self, reply: str) -> bool:
        return bool(re.search(KINDS[self.name][2].format(re.escape(self.value)), reply.strip()))


def draw_rules(draw: random.Random) -> list[Rule]:
    rules = [Rule(name, draw.choice(kind[3])) for name, kind in KINDS.items()]
    draw.shuffle(rules)
    return rules


def draw_work(draw: random.Random, lines: int) -> str:
    """Return a prompt about a function of so many steps, which no rule bears on."""
    steps = (
        draw.choice(STEPS).format(
            thing=draw.choice(THINGS), field=draw.choice(FIELDS), number=draw.randint(2, 99)
        )
        for _ in range(lines)
    )
    body = "".join(f"    {step}\n" for step in steps)
    code = f"def pick_{draw.choice(THINGS)}s(rows):\n{body}    return rows"
    return f"{code}\n\n{draw.choice(QUESTIONS)}{BRIEFLY}"
