"""Thousands of events with faults injected: no hook may fail, stray, overrun or lose a count.

A killed hook may or may not have counted its prompt, and damaged state starts the count again;
every other prompt must add exactly one.
"""

from __future__ import annotations

import argparse
import random
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from context_refresh.store.conversation import Conversation
from tests.rig.chat import Chat, Project, feed, output_of
from tests.rig.rules import write_rules

LIMIT = 5.5  # seconds: the hook's five, and its start
FAULTS = ("kill", "payload", "rule", "config", "transcript", "cache", "ledger", "memory", "lost")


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
        count = self.count()
        if count is not None and count not in self.expected:
            raise AssertionError(f"the count is {count}, not {self.expected}")
        self.expected = self.expected if count is None else {count}

    def count(self) -> int | None:
        """Return the prompts counted; None if no hook has needed the ledger since its damage."""
        conversation = Conversation("", self.state("").as_posix())
        conversation.load()
        return None if conversation.was_damaged else conversation.ledger.main.clocks.prompts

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
        time.sleep(self.random.uniform(0, 0.25))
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

    def inject_cache(self) -> None:
        for cache in [self.state("alarm-main.json"), *self.state("").glob("part.*")]:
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
