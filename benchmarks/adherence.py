"""Measures whether refreshes help a model to keep rules, at any OpenAI-compatible endpoint.

A pair is one seeded conversation held twice, with the periodic refresh off and on. All rule text
comes from the plugin's hooks. Each rule is tested on a copy of the conversation, at its start and
at its end, so that no test reminds the model of a rule.
"""

from __future__ import annotations

import argparse
import json
import math
import os
import random
import statistics
import sys
import tempfile
import time
import urllib.error
import urllib.request
from dataclasses import dataclass, field
from pathlib import Path

from benchmarks.adherence_intervals import mean_interval
from benchmarks.adherence_tasks import Rule, draw_rules, draw_work
from tests.rig.chat import Project

STAGES = {"start": "At the start", "off": "At the end, no refresh", "on": "At the end, refreshed"}


class OutOfTimeError(Exception):
    pass


class EndpointError(Exception):
    pass


@dataclass
class Endpoint:
    url: str
    model: str
    key: str
    reply_tokens: int
    deadline: float
    # The arms are one conversation until the first refresh, so that part is asked for once.
    known: dict[str, tuple[str, int]] = field(default_factory=dict)

    def ask(self, messages: list[dict], seed: int) -> tuple[str, int]:
        """Return the reply, and the size of the request in the model's own tokens."""
        settings = {"temperature": 0, "seed": seed, "max_tokens": self.reply_tokens}
        body = json.dumps({"model": self.model, "messages": messages, **settings})
        if body not in self.known:
            self.known[body] = self._post(body)
        return self.known[body]

    def _post(self, body: str) -> tuple[str, int]:
        left = self.deadline - time.monotonic()
        if left <= 0:
            raise OutOfTimeError
        address = f"{self.url.rstrip('/')}/chat/completions"
        try:
            request = urllib.request.Request(address, body.encode())
            request.add_header("Content-Type", "application/json")
            if self.key:
                request.add_unredirected_header("Authorization", f"Bearer {self.key}")
            with urllib.request.urlopen(request, timeout=min(left, 900)) as response:
                answer = json.load(response)
            size = (answer.get("usage") or {}).get("prompt_tokens") or len(body) // 4
            return answer["choices"][0]["message"]["content"] or "", size
        except urllib.error.HTTPError as error:
            detail = error.read(300).decode(errors="replace")
            raise EndpointError(f"{address} answered {error.code}: {detail}") from None
        except (OSError, ValueError, LookupError) as error:
            if time.monotonic() >= self.deadline:
                raise OutOfTimeError from None
            raise EndpointError(f"{address} gave no chat completion: {error!r}") from None


def probe(endpoint: Endpoint, messages: list[dict], rules: list[Rule], seed: int) -> list[dict]:
    results = []
    for rule in rules:
        reply, size = endpoint.ask([*messages, {"role": "user", "content": rule.request}], seed)
        kept = rule.is_kept_by(reply)
        results.append({"rule": rule.text, "reply": reply, "kept": kept, "tokens": size})
    return results


def converse(endpoint: Endpoint, rules: list[Rule], work: list[str], seed: int, on: bool) -> dict:
    """Hold one conversation, and return the tests at its start and end."""
    with tempfile.TemporaryDirectory() as folder:
        project = Project(Path(folder).resolve())
        project.rule("conventions.md", "".join(f"- {rule.text}\n" for rule in rules))
        # The arms are to differ by the checked rules alone, however slow the model is.
        clocks = {"enabled": on, "minutes": 0}
        project.configure(core=False, memory={"enabled": False}, periodicRefresh=clocks)
        chat = project.start_chat()
        messages = [{"role": "system", "content": chat.opening.to_model}]
        start = probe(endpoint, messages, rules, seed)
        refreshes = []
        for turn, prompt in enumerate(work, 1):
            chat.turn = f"turn-{turn}"
            content = prompt
            if added := chat.event("UserPromptSubmit", prompt=prompt).to_model:
                content = f"<system-reminder>\n{added}\n</system-reminder>\n\n{prompt}"
                refreshes.append(turn)
            messages.append({"role": "user", "content": content})
            reply, _ = endpoint.ask(messages, seed)
            messages.append({"role": "assistant", "content": reply})
            chat.model_says({"type": "text", "text": reply}, grows=len(prompt + reply) // 4)
    return {"start": start, "end": probe(endpoint, messages, rules, seed), "refreshes": refreshes}


def run_pair(endpoint: Endpoint, seed: int, turns: int, lines: int) -> dict:
    draw = random.Random(seed)
    rules = draw_rules(draw)
    work = [draw_work(draw, lines) for _ in range(turns)]
    endpoint.known.clear()
    off, on = (converse(endpoint, rules, work, seed, on) for on in (False, True))
    tests = {"start": off["start"], "off": off["end"], "on": on["end"]}
    return {"seed": seed, "refreshes": on["refreshes"], **tests}


def report(pairs: list[dict]) -> str:
    rates = {
        stage: [statistics.fmean(test["kept"] for test in pair[stage]) for pair in pairs]
        for stage in STAGES
    }
    rows = [f"| Pairs: {len(pairs)} | Context, tokens | Rules kept | 95% interval |"]
    rows.append("|---|--:|--:|--:|")
    for stage, label in STAGES.items():
        tests = [test for pair in pairs for test in pair[stage]]
        size = statistics.median(test["tokens"] for test in tests)
        mean, low, high = mean_interval(rates[stage])
        kept = f"{mean:.0%} ({sum(test['kept'] for test in tests)} of {len(tests)})"
        rows.append(f"| {label} | {size:,.0f} | {kept} | {low:.0%} to {high:.0%} |")
    gains = [on - off for on, off in zip(rates["on"], rates["off"])]
    mean, low, high = (100 * value for value in mean_interval(gains, lowest=-1.0))
    rows.append(
        f"| Refreshed less not, paired | | {mean:+.0f} points | {low:+.0f} to {high:+.0f} |"
    )
    return "\n".join(rows)


def parse(argv: list[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="scripts/bench adherence", description=__doc__)
    add = parser.add_argument
    add("--url", required=True, help="the API's base, which /chat/completions is added to")
    add("--model", required=True)
    add("--key-variable", metavar="NAME", help="the environment variable that holds the API key")
    add("--pairs", type=int, default=30, help="default: %(default)s")
    add("--turns", type=int, default=110, help="prompts in a conversation (default: %(default)s)")
    add("--lines", type=int, default=40, help="lines of code in a prompt (default: %(default)s)")
    add("--reply-tokens", type=int, default=200, help="a reply's limit (default: %(default)s)")
    add("--minutes", type=float, default=math.inf, help="stop then, and keep the complete pairs")
    add("--seed", type=int, default=1, help="of the first pair (default: %(default)s)")
    add("--log", type=argparse.FileType("w"), metavar="FILE", help="every test, as JSON lines")
    options = parser.parse_args(argv)
    if not options.url.startswith(("http://", "https://")):
        parser.error("--url must start with http:// or https://")
    if options.key_variable and not os.environ.get(options.key_variable):
        parser.error(f"the variable {options.key_variable} is not set")
    for name in ("pairs", "turns", "lines", "reply_tokens", "minutes"):
        if not getattr(options, name) > 0:
            parser.error(f"--{name.replace('_', '-')} must be above 0")
    return options


def main(argv: list[str] | None = None) -> int:
    options = parse(argv)
    key = os.environ[options.key_variable].strip() if options.key_variable else ""
    deadline = time.monotonic() + 60 * options.minutes
    endpoint = Endpoint(options.url, options.model, key, options.reply_tokens, deadline)
    pairs, status = [], 0
    try:
        for seed in range(options.seed, options.seed + options.pairs):
            pairs.append(run_pair(endpoint, seed, options.turns, options.lines))
            print(f"Pair {len(pairs)}: refreshed at {pairs[-1]['refreshes']}", file=sys.stderr)
            if options.log:
                print(json.dumps(pairs[-1]), file=options.log, flush=True)
    except (OutOfTimeError, KeyboardInterrupt):
        print("Stopped; the unfinished pair is left out.", file=sys.stderr)
    except EndpointError as error:
        print(error, file=sys.stderr)
        status = 1
    if not pairs:
        print("No pair was completed.", file=sys.stderr)
        return 1
    print(report(pairs))
    return status


if __name__ == "__main__":
    sys.exit(main())
