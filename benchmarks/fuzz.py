"""Fuzzes the parsers: python -m benchmarks.fuzz [TARGET...] --seconds N

With atheris installed, coverage guides the inputs; without it they are drawn at random.
To fuzz something new, add a row to TARGETS in fuzz_targets.py.
"""

from __future__ import annotations

import argparse
import importlib.util
import multiprocessing
import os
import random
import sys
import time
import traceback
from pathlib import Path

from benchmarks.fuzz_targets import TARGETS, Target

MAX_INPUT_BYTES = 256
MAX_FINDS = 10
HANG_SECONDS = 20


class Run:
    """One target's inputs and finds. It ends its process, since atheris never returns."""

    def __init__(self, name: str, seconds: float, engine: str) -> None:
        self.name, self.engine, self.target = name, engine, TARGETS[name]
        self.started, self.seconds = time.monotonic(), seconds
        self.executions = 0
        self.finds: set[str] = set()

    def try_input(self, data: bytes) -> None:
        self.executions += 1
        if fault(self.target, data):
            data = shrink(self.target, data)
            text = spell(self.target, data)
            if text not in self.finds:
                self.finds.add(text)
                print(f"{self.name}: {text!r}\n    {fault(self.target, data)}", flush=True)
        elapsed = time.monotonic() - self.started
        if elapsed >= self.seconds or len(self.finds) >= MAX_FINDS:
            print(
                f"{self.name}: {self.executions:,} executions in {elapsed:.0f} s "
                f"({time.process_time():.0f} s of CPU, {self.engine}), {len(self.finds)} finds",
                flush=True,
            )
            os._exit(1 if self.finds else 0)


def spell(target: Target, data: bytes) -> str:
    """Return an input's text: an ASCII byte is itself, and any other is a word of the language."""
    return "".join(chr(b) if b < 128 else target.words[b % len(target.words)] for b in data)


def fault(target: Target, data: bytes) -> str:
    try:
        target.check(spell(target, data))
    except Exception as error:
        place = traceback.extract_tb(error.__traceback__)[-1]
        return f"{error!r} at {Path(place.filename).name}:{place.lineno}"
    return ""


def shrink(target: Target, data: bytes) -> bytes:
    for width in (16, 4, 2, 1, 1):
        for start in reversed(range(len(data))):
            shorter = data[:start] + data[start + width :]
            if fault(target, shorter):
                data = shorter
    return data


def fuzz_at_random(name: str, seconds: float, seed: int) -> None:
    run, chance = Run(name, seconds, "random"), random.Random(seed)
    while True:
        words = chance.sample(range(128, 256), chance.randint(3, 30))  # few words meet more often
        run.try_input(bytes(chance.choices(words, k=chance.randint(1, 24))))


def fuzz_by_coverage(name: str, seconds: float, seed: int) -> None:
    import atheris

    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)  # libFuzzer logs every step
    for module in list(sys.modules.values()):
        if module.__name__.startswith("context_refresh."):
            for function in _functions(module):
                atheris.instrument_func(function)
    options = [f"-seed={seed}", f"-max_len={MAX_INPUT_BYTES}", f"-timeout={HANG_SECONDS}"]
    atheris.Setup([name, *options], Run(name, seconds, "atheris").try_input)
    atheris.Fuzz()


def _functions(module: object) -> list[object]:
    members = list(vars(module).values())
    members += [m for owner in members if isinstance(owner, type) for m in vars(owner).values()]
    return [m for m in members if hasattr(m, "__code__") and m.__module__ == module.__name__]


def main(argv: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="fuzz", description="Fuzz the parsers.")
    parser.add_argument("targets", nargs="*", metavar="TARGET", help=", ".join(TARGETS))
    parser.add_argument("--seconds", type=float, default=60, help="for each target")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--random", action="store_true", help="do not use atheris")
    options = parser.parse_args(argv)
    if unknown := [name for name in options.targets if name not in TARGETS]:
        parser.error(f"no target {unknown[0]}; choose from {', '.join(TARGETS)}")
    guided = importlib.util.find_spec("atheris") and not options.random
    failed = False
    for name in options.targets or TARGETS:
        process = multiprocessing.get_context("spawn").Process(
            target=fuzz_by_coverage if guided else fuzz_at_random,
            args=(name, options.seconds, options.seed),
        )
        process.start()
        process.join()
        if process.exitcode not in (0, 1):
            print(f"{name}: hung or crashed; atheris saves the input in the current folder")
        failed = failed or process.exitcode != 0
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
