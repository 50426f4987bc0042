"""Rule distance: the tokens between a rule's latest current copy and the end of a request."""

from __future__ import annotations

import json
import statistics
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from benchmarks.drift_notes import notes

CHARACTERS_PER_TOKEN = 4
LONGEST_DISTANCE, LEAST_SAVING = 80_000, 0.9
PLUGIN_ARMS = ("plugin", "plugin-claude-md")
_NOTES = frozenset(notes().splitlines())


def rules_in(texts: Iterable[str]) -> list[str]:
    lines = (line for text in texts for line in text.splitlines() if line not in _NOTES)
    return [line[2:] for line in lines if line.startswith("- ")]


def serialise(request: dict) -> str:
    """Return a request in the order that the model reads it, as the JSON that the mock counts."""
    return json.dumps([request.get("system"), request["messages"]])


def distances(request: str, rules: Iterable[str]) -> list[int | None]:
    """Return each rule's distance in a serialised request, or None where it is absent."""
    found: list[int | None] = []
    for rule in rules:
        written = json.dumps(rule)[1:-1]
        at = request.rfind(written)
        found.append(None if at < 0 else (len(request) - at - len(written)) // CHARACTERS_PER_TOKEN)
    return found


@dataclass
class Request:
    agent: str
    distances: list[int | None]
    is_bare: bool = False  # of a subagent that the host gives no CLAUDE.md

    @property
    def lacks_a_rule(self) -> bool:
        return None in self.distances

    @property
    def present(self) -> list[int]:
        return [distance for distance in self.distances if distance is not None]


@dataclass
class Run:
    """One workload under one arm."""

    requests: Sequence[Request]
    injected: int
    compactions: int = 0

    @property
    def median(self) -> float:
        return statistics.median(self._present())

    @property
    def longest(self) -> int:
        return max(self._present())

    @property
    def lacking(self) -> int:
        return sum(request.lacks_a_rule for request in self.requests)

    def _present(self) -> list[int]:
        return [distance for request in self.requests for distance in request.present] or [0]


def saving(runs: Mapping[tuple[str, str], Run]) -> float | None:
    """Return the share of tokens saved on the short prompts, if both arms of that were run."""
    ours, theirs = runs.get(("prompts", "plugin")), runs.get(("prompts", "every-prompt"))
    return 1 - ours.injected / theirs.injected if ours and theirs else None


def misses(runs: Mapping[tuple[str, str], Run]) -> list[str]:
    """Return the targets that the plugin missed, given runs by workload and arm."""
    missed = []
    for (workload, arm), run in runs.items():
        if arm == "plugin" and run.lacking:
            missed.append(f"{workload}: {run.lacking} of {len(run.requests)} requests lack a rule")
        if arm == "plugin" and run.longest >= LONGEST_DISTANCE:
            missed.append(f"{workload}: a rule was {run.longest:,} tokens back")
        # A digest is all that a bare agent is meant to get, and it holds only some of the rules.
        owed = [request for request in run.requests if not request.is_bare]
        if arm == "plugin-claude-md" and (lacking := sum(it.lacks_a_rule for it in owed)):
            missed.append(f"{workload}: {lacking} requests lack a rule of the large CLAUDE.md")
    saved = saving(runs)
    if saved is not None and saved < LEAST_SAVING:
        missed.append(f"prompts: only {saved:.1%} fewer tokens than with every prompt")
    return missed
