"""Measures how far the rules fall behind in the real Claude Code, run against a mock of its API.

Exits 1 if the plugin misses a target: no request lacks a rule, no rule is 80,000 tokens back, and
on the short prompts it injects 90% fewer tokens than a hook that sends all with every prompt.
With only a large CLAUDE.md, no request lacks a rule, unless its agent gets just the digest.
"""

from __future__ import annotations

import argparse
import importlib.util
import json
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks import drift_measure as measure
from benchmarks.drift_measure import CHARACTERS_PER_TOKEN, PLUGIN_ARMS, Request, Run
from benchmarks.drift_notes import large_file
from benchmarks.drift_workloads import TITLES, WORKLOADS, Prompt, Script, rule_files
from tests.rig.chat import PLUGIN, Project
from tests.rig.claude import Host, RigError, Turn
from tests.rig.claude_api import Tool

ARMS = {
    "claude-md": "CLAUDE.md alone",
    "every-prompt": "Hook, every prompt",
    "every-20": "Hook, every 20 prompts",
    "plugin": "context-refresh",
    "plugin-claude-md": "context-refresh, large CLAUDE.md",
}
HOOK_INTERVALS = {"every-prompt": 1, "every-20": 20}


def set_up(project: Project, arm: str) -> list[Path]:
    """Put the rules where this arm keeps them, and return their files."""
    subprocess.run(["git", "init", "-q"], cwd=project.root, env=project.env, check=True)
    if arm == "plugin":
        return [project.rule(name, text) for name, text in rule_files().items()]
    if arm == "plugin-claude-md":
        return [project.write("CLAUDE.md", large_file())]
    if arm in HOOK_INTERVALS:
        script = Path(__file__).with_name("drift_baseline.py")
        words = (sys.executable, "-I", "-S", script, HOOK_INTERVALS[arm], project.home / "count")
        hook = {"type": "command", "command": shlex.join(map(str, words))}
        settings = {"hooks": {"UserPromptSubmit": [{"hooks": [hook]}]}}
        project.write(".claude/settings.json", json.dumps(settings))
    return [project.write("CLAUDE.md", "".join(rule_files().values()))]


class Recorder:
    """Stands before the mock, and measures each request against the rules then on disk."""

    def __init__(self, host: Host, files: list[Path]) -> None:
        self.model, self.files = host.model, files
        self.requests: list[Request] = []
        self.compactions = 0
        self.loaded = 0  # characters of CLAUDE.md that the host itself put into a context
        self._copies: dict[str, int] = {}
        self._heading = json.dumps(f"Contents of {host.project / 'CLAUDE.md'}")[1:-1]
        self._answer, host.model.answer = host.model.answer, self.answer

    def answer(self, body: dict, agent: str | None) -> tuple[list[dict], int]:
        response = self._answer(body, agent)
        if self.model.log:  # empty after a side request, such as one to name the session
            who, kept = self.model.log.pop()
            texts, request = [file.read_text() for file in self.files], measure.serialise(body)
            distances = measure.distances(request, measure.rules_in(texts))
            copies = request.count(self._heading)
            self.requests.append(Request(who, distances, is_bare=who != "main" and not copies))
            self.loaded += max(0, copies - self._copies.get(who, 0)) * len(texts[0])
            self._copies[who] = copies if kept else 0
            self.compactions += not kept
        return response


def hook_characters(host: Host) -> int:
    """Return the size of all the text that hooks added, by the host's own transcripts."""
    sizes = {}
    for transcript in (host.home / ".claude/projects").rglob("*.jsonl"):
        with transcript.open(encoding="utf-8") as lines:
            for row in (json.loads(line) for line in lines if "hook_additional_context" in line):
                if row.get("attachment", {}).get("type") == "hook_additional_context":
                    sizes[row["uuid"]] = sum(map(len, row["attachment"]["content"]))
    return sum(sizes.values())


def count_calls(steps: list) -> int:
    calls = [call for step in steps for call in ([step] if isinstance(step, Tool) else step)]
    return sum(1 + count_calls(call.subagent or []) for call in calls)


def check_played(prompt: Prompt, turn: Turn) -> None:
    """Refuse figures from a workload that was not carried out as written."""
    if faults := [shown for shown in turn.shown if "internal error" in shown]:
        raise RigError(faults[0])
    if failed := [text for _, text, is_error in turn.tool_results if is_error]:
        raise RigError(f"a scripted call failed: {failed[0][:300]}")
    if len(turn.tool_results) != count_calls(prompt.tools):
        raise RigError(f"{len(turn.tool_results)} of {count_calls(prompt.tools)} calls were run")


def play(workload: str, arm: str) -> Run:
    with tempfile.TemporaryDirectory() as folder:
        project = Project(Path(folder).resolve())
        files = set_up(project, arm)
        env = {name: value for name, value in project.env.items() if name.startswith("CONTEXT_")}
        with Host(PLUGIN if arm in PLUGIN_ARMS else None, project.root, env=env) as host:
            host.timeout = 1800
            recorder = Recorder(host, files)
            for prompt in list(WORKLOADS[workload](Script(project.root, files[0]))):
                if prompt.edit:
                    files[0].write_text(files[0].read_text().replace(*prompt.edit))
                check_played(prompt, host.say(prompt.text, prompt.tools, reply=prompt.reply))
            host.stop()
            injected = (hook_characters(host) + recorder.loaded) // CHARACTERS_PER_TOKEN
    return Run(recorder.requests, injected, recorder.compactions)


def row_for(workload: str, arm: str, run: Run) -> str:
    share = run.lacking / len(run.requests)
    return (
        f"| {TITLES[workload]} | {ARMS[arm]} | {run.median:,.0f} | {run.longest:,}"
        f" | {share:.0%} ({run.lacking} of {len(run.requests)}) | {run.injected:,}"
        f" | {run.compactions} |"
    )


def main(argv: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="scripts/bench drift", description=__doc__)
    parser.add_argument("--workload", action="append", choices=WORKLOADS, help="default: all")
    parser.add_argument("--arm", action="append", choices=ARMS, help="default: all")
    parser.add_argument("--chart", type=Path, metavar="FILE", help="write a chart (.svg or .png)")
    options = parser.parse_args(argv)
    if options.chart and not importlib.util.find_spec("matplotlib"):
        parser.error("--chart needs matplotlib: pip install matplotlib")
    if options.chart and not (
        options.chart.parent.is_dir() and options.chart.suffix in (".svg", ".png")
    ):
        parser.error("--chart needs a .svg or .png file in a folder that exists")

    print("| Workload | Arm | Median | Maximum | Lack a rule | Tokens injected | Compactions |")
    print("|---|---|--:|--:|--:|--:|--:|")
    runs = {}
    for workload in options.workload or WORKLOADS:
        for arm in options.arm or ARMS:
            try:
                runs[workload, arm] = play(workload, arm)
            except RigError as error:
                print(f"{workload}, {arm}: {error}", file=sys.stderr)
                return 1
            print(row_for(workload, arm, runs[workload, arm]), flush=True)
    if (saved := measure.saving(runs)) is not None:
        print(f"\nOn the short prompts: {saved:.1%} fewer tokens than with every prompt.")
    if options.chart:
        from benchmarks.drift_chart import draw

        draw(runs, TITLES, ARMS, options.chart)
    missed = measure.misses(runs)
    for miss in missed:
        print(f"Missed: {miss}", file=sys.stderr)
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
