"""Thousands of events with faults injected: no hook may fail, stray, overrun or lose a count.

A killed hook may or may not have counted its prompt, and damaged state starts the count again;
every other prompt must add exactly one.
"""

from __future__ import annotations

import argparse
import json
import random
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tests.rig.chat import Chat, Project, feed, output_of
from tests.rig.rules import write_rules

LIMIT = 5.5  # seconds: the hook's five, and its start
FAULTS = ("kill", "payload", "rule", "config", "transcript", "catalog", "ledger", "memory", "lost")


class Run:
    def __init__(self, folder: Path, seed: int) -> None:
        self.random = random.Random(seed)
        self.project = Project(folder)
        write_rules(self.project, 20_000, 3)
        self.project.rule("sql.md", "About SQL.", paths="*.sql", watch="oops")
        self.project.rule("commit.md", "Sign it.", before="Bash(git commit*)")
        self.chat = self.project.start_chat()
        self.expected = {0}
        self.events = 0
        self.slowest = 0.0
        self.faults: Counter[str] = Counter()

    def step(self) -> None:
        if self.random.random() < 0.15:
            fault = self.random.choice(FAULTS)
            self.faults[fault] += 1
            getattr(self, f"inject_{fault}")()
        began = time.monotonic()
        self.act(self.chat)  # the rig checks each hook's exit status and output
        self.slowest = max(self.slowest, time.monotonic() - began)
        self.chat.loses_text = False
        self.events += 1
        count = (
            json.loads(self.state("ledger.json").read_bytes())["interactions"]
            if self.is_sound
            else 0
        )
        if self.is_sound and count not in self.expected:
            raise AssertionError(f"the count is {count}, not {self.expected}")
        self.expected = {count} if self.is_sound else self.expected

    @property
    def is_sound(self) -> bool:
        try:
            fields = json.loads(self.state("ledger.json").read_bytes())
        except ValueError:  # no hook has needed it since it was damaged
            return False
        return "interactions" in fields

    def act(self, chat: Chat) -> None:
        roll = self.random.random()
        if roll < 0.4:
            self.expected = {count + 1 for count in self.expected}
            prompts = ["go on"] * 9 + ["refresh context", "remember: use tabs", "Never touch db/."]
            chat.prompt(self.random.choice(prompts), reply=self.random.choice(["Done.", "oops"]))
        elif roll < 0.8:
            chat.bash(self.random.choice(["ls", "cat a.sql"]), times=self.random.randint(1, 4))
        elif roll < 0.88:
            chat.before("Bash", command="git commit")
        elif roll < 0.98:
            chat.stop()
        else:
            chat.compact() if roll < 0.99 else chat.subagent()

    def state(self, name: str) -> Path:
        return self.project.state / "conversations" / self.chat.session / name

    def junk(self) -> bytes:
        return self.random.randbytes(self.random.randint(1, 200))

    def inject_kill(self) -> None:
        hooks = self.chat.launch("UserPromptSubmit")
        payload = self.chat.payload("UserPromptSubmit", prompt=f"refresh context. {self.events}")
        for hook in hooks:
            feed(hook, payload)
        time.sleep(self.random.uniform(0, 0.12))
        self.random.choice([hooks[0], *hooks]).kill()
        with ThreadPoolExecutor(len(hooks)) as pool:
            list(pool.map(output_of, hooks))
        if any(hook.wait(LIMIT) not in (0, -9) for hook in hooks):
            raise AssertionError("a hook failed when its neighbour was killed")
        self.expected |= {count + 1 for count in self.expected}

    def inject_payload(self) -> None:
        whole = self.chat.payload("UserPromptSubmit", prompt="go on")
        self.chat.send("UserPromptSubmit", self.random.choice([self.junk(), whole[:-9], b""]))

    def inject_rule(self) -> None:
        self.project.rule(
            "moving.md", self.random.choice([self.junk(), b"---\npaths: [\n---\nx", b"y"])
        )

    def inject_config(self) -> None:
        good = b'{"context": {"periodicRefresh": {"interval": 7}}}'
        self.project.write(
            ".claude/config.json", self.random.choice([self.junk(), good, good[:30]])
        )

    def inject_transcript(self) -> None:
        with self.chat.transcript.open("ab") as file:
            if self.random.random() < 0.3:
                file.truncate(self.random.randint(0, file.tell()))
            file.write(self.junk() + b"\n")

    def inject_catalog(self) -> None:
        for cache in [self.state("catalog-0.json"), *self.state("").glob("parts-*")]:
            cache.write_bytes(self.junk())

    def inject_ledger(self) -> None:
        self.state("ledger.json").write_bytes(b"{" + self.junk())
        self.expected = {0}

    def inject_memory(self) -> None:
        for database in self.project.data.rglob("*.sqlite*"):
            with database.open("r+b") as file:
                file.seek(self.random.randint(0, database.stat().st_size))
                file.write(self.junk())

    def inject_lost(self) -> None:
        self.chat.loses_text = True


def main(argv: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="scripts/bench stress", description=__doc__)
    parser.add_argument("--events", type=int, default=10_000)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args(argv)
    with tempfile.TemporaryDirectory() as folder:
        run = Run(Path(folder).resolve(), options.seed)
        try:
            for _ in range(options.events):
                run.step()
        finally:
            for log in run.project.state.glob("fault.log"):
                print(log.read_text())
    print(f"{run.events:,} events, {sum(run.faults.values()):,} faults: {dict(run.faults)}")
    print(f"Every hook exited 0 with a valid reply; the slowest event took {run.slowest:.2f} s.")
    return int(run.slowest > LIMIT)


if __name__ == "__main__":
    raise SystemExit(main())
