"""Long deliveries to several agents at once, on a busy machine: none may lose or double a line.

The main agent repeats its payloads byte for byte, and an event's hooks start in a random order.
"""

from __future__ import annotations

import argparse
import random
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tests.rig.chat import Chat, Project, commands_for
from tests.rig.rules import assert_each_once, write_rules

CALLS = 20  # that run the tool clock out


def with_shuffled_hooks(chat: Chat, chance: random.Random) -> Chat:
    def launch(event: str, tool: str = "") -> list[subprocess.Popen[bytes]]:
        commands = commands_for(event, tool)
        return [chat.spawn(command) for command in chance.sample(commands, len(commands))]

    chat.launch = launch
    return chat


def deliver(chat: Chat, kind: str) -> str:
    if kind == "request":
        return chat.event("UserPromptSubmit", prompt="refresh context").to_model
    if kind == "compaction":
        chat.turn = "compacting"  # not the turn of the hook before it, whose text would be kept
        sent = chat.start("compact").to_model
        chat.turn = ""
        return sent
    if kind == "subagent":
        return chat.subagent().opening.to_model
    steps = [chat.bash(times=CALLS), *(chat.bash() for _ in range(4))]
    return "\n".join(step.to_model for step in steps)


def run(folder: Path, deliveries: int, agents: int, seed: int) -> Counter[str]:
    project = Project(folder)
    lines = write_rules(project, 36_000, 4)
    project.configure(periodicRefresh={"interval": 10**6, "toolCalls": CALLS})
    main = project.start_chat()
    chats = [main, *(main.subagent() for _ in range(agents - 1))]

    def converse(number: int) -> list[str]:
        chance = random.Random(f"{seed} {number}")
        chat = with_shuffled_hooks(chats[number], chance)
        kinds = ["compaction", "mid-turn", *(["request", "subagent"] if chat is main else [])]
        chosen = chance.choices(kinds, k=len(range(number, deliveries, agents)))
        for kind in chosen:
            assert_each_once(lines, deliver(chat, kind))
        if chat.bash().parts:
            raise AssertionError("a part was left over")
        return chosen

    with ThreadPoolExecutor(agents) as pool:
        kinds = Counter(kind for chosen in pool.map(converse, range(agents)) for kind in chosen)
    if (count := project.json("status")["interaction_count"]) != kinds["request"]:
        raise AssertionError(f"{kinds['request']} prompts were counted as {count}")
    return kinds


def main(argv: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="scripts/bench deliveries", description=__doc__)
    parser.add_argument("--deliveries", type=int, default=200)
    parser.add_argument("--agents", type=int, default=4)
    parser.add_argument("--load", type=int, default=4, help="processes that only burn CPU")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args(argv)
    busy = [
        subprocess.Popen([sys.executable, "-c", "while True: pass"]) for _ in range(options.load)
    ]
    try:
        with tempfile.TemporaryDirectory() as folder:
            kinds = run(Path(folder).resolve(), options.deliveries, options.agents, options.seed)
    finally:
        for process in busy:
            process.kill()
            process.wait()
    print(f"{sum(kinds.values())} deliveries, each line once: {dict(kinds)}")
    return 0


if __name__ == "__main__":
    raise SystemExit(main())
