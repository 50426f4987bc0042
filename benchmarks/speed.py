"""What an event costs, all of its hooks together, as a ratio to `python3 -I -S -c pass`.

Rounds are shuffled, each figure is a median of CPU times, and the processes are started side
by side, as a host starts them.
"""

from __future__ import annotations

import argparse
import functools
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from tests.rig.chat import HOOK_PYTHON, PLUGIN, SHELL, Chat, Project, commands_for
from tests.rig.rules import write_rules

RESULT = "a line of tool output, as long as most are\n" * 700  # 30 KB
COMMAND = "cd src && grep -n total app/cart.py"
PROMPT = "Fix the rounding in app/cart.py, and add a test for an empty basket."
MODULES = 170  # about as many of the plugin's as a waking loads
GNU_TIME = "/usr/bin/time"
TEN_CHECKS = """\
- {name: format, rule: Format., before: Bash(git commit*), require: Bash(mise run fmt*)}
- {name: lint, rule: Lint., before: Bash(git commit*), require: Bash(mise run lint*)}
- {name: test, rule: Test., before: Bash(git commit*), require: Bash(go test*), after: Edit(*.go)}
- {name: build, rule: Build., before: stop, require: [Bash(go build*), Bash(go test*)]}
- {name: tidy, rule: Tidy., before: Bash(git push*), require: Bash(go mod*), after: Edit(go.mod)}
- {name: uv, rule: Use uv., forbid: Bash(pip install*)}
- {name: force, rule: No force., forbid: Bash(git push*), containing: [--force, -f]}
- {name: verify, rule: Keep the hooks., forbid: Bash(git commit*), containing: --no-verify}
- {name: logger, rule: Use the logger., forbid: Edit(*.go), containing: fmt.Println(}
- {name: vendor, rule: Leave it alone., forbid: Edit(vendor/**)}
"""


@dataclass
class Case:
    name: str
    chat: Chat
    act: Callable[[Chat], object]
    sends: bool = False  # whether the model must get text


class Meter:
    """Takes the place of Chat.send, to time the hooks and nothing else."""

    def __init__(self) -> None:
        self.seconds = 0.0

    def attach(self, chat: Chat) -> Chat:
        send = chat.send

        def timed(*arguments: object) -> object:
            before = children_cpu()
            answer = send(*arguments)
            self.seconds = children_cpu() - before
            return answer

        chat.send = timed
        return chat


def children_cpu() -> float:
    import resource

    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def project_with(folder: Path, characters: int = 8000, files: int = 4, scoped: int = 0) -> Project:
    project = Project(Path(tempfile.mkdtemp(dir=folder)).resolve())
    write_rules(project, characters, files)
    for number in range(scoped):
        paths, topics = f"area{number}/**/*.{{ts,tsx}}", f"subject{number}"
        project.rule(f"scoped{number}.md", f"Rule {number}.\n" * 20, paths=paths, topics=topics)
    project.write("CLAUDE.md", "Use tabs.\n")
    project.write("src/app/cart.py", "total = 0\n")
    project.configure(periodicRefresh={"interval": 100_000})  # the clocks run, but never out
    return project


def add_packs(project: Project, packs: int = 100, sections: int = 100) -> Project:
    for pack in range(packs):
        folder = f".claude/knowledge/pack{pack}"
        titles = [f"Topic p{pack}s{number}" for number in range(sections)]
        body = "".join(
            f"## {title}\n" + f"About {title} at length. " * 33 + "\n" for title in titles
        )
        index = "".join(
            f"  - {{keywords: [{title.split()[1]}], file: guide.md, sections: [{title}]}}\n"
            for title in titles[:40]
        )
        project.write(f"{folder}/guide.md", body)
        project.write(f"{folder}/manifest.yaml", f"id: pack{pack}\nsemantic_index:\n{index}")
    return project


def chat_in(project: Project, transcript_bytes: int = 0, prompts: int = 0) -> Chat:
    time.sleep(0.05)  # a file saved within the clock's last tick is read once more
    chat = project.start_chat()
    chat.prompt(PROMPT)
    while transcript_bytes and chat.transcript.stat().st_size < transcript_bytes:
        chat.add_row("user", message={"content": [{"tool_use_id": "t", "content": RESULT}]})
    # Memory reads a long transcript a slice every few prompts; let it catch up.
    for _ in range(max(prompts, 4, transcript_bytes // 2_000_000)):
        chat.prompt(PROMPT)
        chat.stop()
    return chat


def quiet_prompt(chat: Chat) -> object:
    return chat.prompt(PROMPT)


def quiet_call(chat: Chat) -> object:
    return chat.bash(COMMAND, result=RESULT)


def waking_call(chat: Chat) -> object:
    chat.cwd = chat.folder / "src" if chat.cwd == chat.folder else chat.folder
    return quiet_call(chat)


def refresh(chat: Chat) -> object:
    answer = chat.prompt("refresh context")
    Chat.send(chat, "Stop", chat.payload("Stop"))  # not timed
    return answer


def usual_cases(folder: Path) -> Iterator[Case]:
    small = project_with(folder)
    yield Case("quiet prompt, 2 KB of rules", chat_in(project_with(folder, 2000, 2)), quiet_prompt)
    yield Case("quiet prompt, 8 KB", chat_in(small), quiet_prompt)
    yield Case("quiet prompt, 36 KB", chat_in(project_with(folder, 36_000)), quiet_prompt)
    yield Case("quiet tool call, 30 KB result", chat_in(small), quiet_call)
    yield Case("before a tool call", chat_in(small), lambda c: c.before("Bash", command=COMMAND))
    yield Case("end of a turn", chat_in(small), Chat.stop)
    yield Case("a tool call that wakes the engine", chat_in(small), waking_call)
    yield Case("refresh, 8 KB", chat_in(small), refresh, sends=True)
    forgetful = project_with(folder)
    forgetful.configure("~/.claude/config.json", memory={"enabled": False})
    yield Case("refresh, 8 KB, memory off", chat_in(forgetful), refresh, sends=True)
    yield Case("refresh, 36 KB", chat_in(project_with(folder, 36_000)), refresh, sends=True)

    many = project_with(folder, files=25, scoped=25)
    many.rule("commit.md", "Sign it.", before="Bash(git commit*)")
    long = chat_in(many, transcript_bytes=50_000_000)
    yield Case("50 files, 50 MB transcript: quiet prompt", long, quiet_prompt)
    yield Case("50 files, 50 MB transcript: quiet tool call", chat_in(many, 50_000_000), quiet_call)
    yield Case(
        "50 files: before a tool call", chat_in(many), lambda c: c.before("Bash", command=COMMAND)
    )

    checked = project_with(folder)
    checked.write(".claude/checks.yml", TEN_CHECKS)
    for name, tool, given in (
        ("an edit", "Edit", {"file_path": "a.go", "new_string": RESULT}),
        ("a required run", "Bash", {"command": "go test ./..."}),
        ("a commit", "Bash", {"command": "git commit"}),
    ):
        act = functools.partial(Chat.before, name=tool, **given)
        yield Case(f"ten checks: before {name}", chat_in(checked), act)

    library = add_packs(project_with(folder))
    packs = iter(range(10**6))
    yield Case("100 packs, 10 MB: a prompt that loads nothing", chat_in(library), quiet_prompt)
    yield Case("100 packs, 10 MB: quiet tool call", chat_in(library), quiet_call)

    def load(chat: Chat) -> object:
        number = next(packs)
        return chat.prompt(f"Implement the change to p{number // 40}s{number % 40} today.")

    yield Case("100 packs, 10 MB: level 2 load", chat_in(library), load, sends=True)


def tenfold_cases(folder: Path) -> Iterator[Case]:
    sizes: dict[str, Callable[[int], Chat]] = {
        "{} files": lambda n: chat_in(project_with(folder, 8000, 10 * n, 10 * n)),
        "{} KB of rules": lambda n: chat_in(project_with(folder, 8000 * n)),
        "{} prompts": lambda n: chat_in(project_with(folder), prompts=50 * n),
        "{} MB transcript": lambda n: chat_in(project_with(folder), 5_000_000 * n),
    }
    for (name, make), usual in zip(sizes.items(), (20, 8, 50, 5)):
        for factor in (1, 10):
            label = name.format(usual * factor)
            yield Case(f"{label}: quiet tool call", make(factor), quiet_call)
            yield Case(f"{label}: refresh", make(factor), refresh, sends=True)


def status_line_case(folder: Path) -> Callable[[], None]:
    chat = chat_in(project_with(folder))
    command = f'plugin="{PLUGIN}"; set -- statusline full alone; . "$plugin/hooks/launch.sh"'
    payload = json.dumps({"session_id": chat.session}).encode()
    return lambda: subprocess.run(
        [SHELL, "-c", command], input=payload, env=chat.env, stdout=subprocess.PIPE, check=True
    )


def floors(folder: Path, python: str) -> Iterator[tuple[str, Callable[[], object]]]:
    """What a waking would cost if the plugin's own code were free."""
    package = folder / "hollow"
    package.mkdir()
    names = [f"m{number}" for number in range(MODULES)]
    for name in ("__init__", *names):
        (package / f"{name}.py").touch()
    library = "import gc; gc.disable(); import dataclasses, hashlib, json, os, re, sqlite3, typing"
    hollow = "import sys; sys.path.append('.'); import " + ", ".join(f"hollow.{n}" for n in names)
    for name, code in (
        ("the standard modules that a waking needs", library),
        (f"those, and {MODULES} empty modules", f"{library}; {hollow}"),
    ):
        command = [python, "-I", "-S", "-c", f"{code}; os._exit(0)"]
        yield name, functools.partial(subprocess.run, command, cwd=folder, check=True)


def peak_mebibytes(case: Case) -> float:
    """Ask GNU time, because a child's own figure from wait4 includes this process's memory."""
    report = case.chat.project.home / "peaks"

    def launch(event: str, tool: str = "") -> list[subprocess.Popen[bytes]]:
        timed = [GNU_TIME, "-a", "-o", str(report), "-f", "%M", SHELL, "-c"]
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        commands = commands_for(event, tool)
        return [subprocess.Popen([*timed, c], env=case.chat.env, **pipes) for c in commands]

    report.write_text("")
    case.chat.launch = launch
    case.act(case.chat)
    return max(map(int, report.read_text().split())) / 1024


def measure(cases: list[Case], others: dict[str, Callable[[], object]], rounds: int) -> None:
    meter = Meter()
    for case in cases:
        meter.attach(case.chat)
    samples: dict[str, list[float]] = {name: [] for name in [*(c.name for c in cases), *others]}
    order: list[Case | str] = [*cases, *others]
    shuffle = random.Random(1).shuffle
    for _ in range(rounds):
        shuffle(order)
        for case in order:
            if isinstance(case, str):
                before = children_cpu()
                others[case]()
                samples[case].append(children_cpu() - before)
                continue
            answer = case.act(case.chat)
            if bool(answer.parts) != case.sends or "Fix:" in answer.shown:
                raise SystemExit(f"{case.name} is not the event it claims to be: {answer}")
            samples[case.name].append(meter.seconds)

    bare = statistics.median(samples.pop("bare"))
    print(f"bare interpreter: {bare * 1000:.1f} ms of CPU; {rounds} rounds")
    peaks = {c.name: peak_mebibytes(c) for c in cases} if os.path.exists(GNU_TIME) else {}
    for name, seconds in samples.items():
        peak = f"{peaks[name]:6.1f} MiB" if name in peaks else ""
        print(f"{name:48} {statistics.median(seconds) / bare:5.2f}×{peak}")
    if not peaks:
        print(f"Memory was not measured: that needs {GNU_TIME} (GNU time).")


def main(argv: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="scripts/bench speed", description=__doc__)
    parser.add_argument("--rounds", type=int, default=60)
    parser.add_argument("--tenfold", action="store_true", help="compare usual and tenfold sizes")
    parser.add_argument("--only", default="", help="only the cases whose name holds this text")
    options = parser.parse_args(argv)
    if sys.platform != "linux":
        parser.error("this benchmark is for Linux")
    python = os.path.realpath(HOOK_PYTHON)
    print(subprocess.check_output([python, "-V"], text=True).strip())
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        cases = list((tenfold_cases if options.tenfold else usual_cases)(folder))
        bare = [python, "-I", "-S", "-c", "pass"]
        others = {"bare": lambda: subprocess.run(bare, env=cases[0].chat.env, check=True)}
        if not options.tenfold:
            others.update(floors(folder, python))
            others["status line"] = status_line_case(folder)
        measure([case for case in cases if options.only in case.name], others, options.rounds)
    return 0


if __name__ == "__main__":
    raise SystemExit(main())
