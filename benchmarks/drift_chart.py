"""Draws the drift benchmark: a panel for each workload and arm, and a scale for each workload."""

from __future__ import annotations

import math
from collections.abc import Mapping
from pathlib import Path

from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from benchmarks.drift_measure import LONGEST_DISTANCE, PLUGIN_ARMS, Run

OURS, THEIRS, ABSENT, QUIET = "#0b62c4", "#555c66", "#f6b9ae", "#8a9099"
STYLE = {
    "font.size": 9,
    "svg.fonttype": "none",
    "svg.hashsalt": "drift",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": QUIET,
}


def draw_panel(panel: Axes, run: Run, colour: str) -> None:
    count = len(run.requests)
    farthest = [max(request.present, default=math.nan) / 1000 for request in run.requests]
    panel.plot(range(1, count + 1), farthest, color=colour, linewidth=1.4)
    panel.axhline(LONGEST_DISTANCE / 1000, color=QUIET, linewidth=0.8, linestyle=":")
    start = 0
    for number, lacks in enumerate([*(request.lacks_a_rule for request in run.requests), False], 1):
        if lacks and not start:
            start = number
        elif start and not lacks:
            panel.axvspan(start - 0.5, number - 0.5, ymax=0.85, color=ABSENT, linewidth=0)
            start = 0
    note = f"{run.injected / 1000:,.0f}k tokens injected"
    panel.text(0.03, 0.97, note, transform=panel.transAxes, va="top", color=colour)
    panel.set_xlim(0, count)


def draw(
    runs: Mapping[tuple[str, str], Run],
    titles: Mapping[str, str],
    names: Mapping[str, str],
    file: Path,
) -> None:
    workloads, arms = (list(dict.fromkeys(keys)) for keys in zip(*runs))
    with rc_context(STYLE):
        size = (max(7, 2.4 * len(arms)), 0.8 + 1.8 * len(workloads))
        figure = Figure(figsize=size, layout="constrained")
        grid = figure.subplots(len(workloads), len(arms), sharey="row", squeeze=False)
        for (workload, arm), run in runs.items():
            row, column = workloads.index(workload), arms.index(arm)
            draw_panel(grid[row][column], run, OURS if arm in PLUGIN_ARMS else THEIRS)
            grid[0][column].set_title(names[arm].replace(", ", ",\n", 1), fontweight="bold")
            grid[row][0].set_ylabel(titles[workload].replace(", ", ",\n", 1))
            grid[-1][column].set_xlabel("model request")
        for first, *_ in grid:
            first.set_ylim(0, first.get_ylim()[1] * 1.15)  # room for the note
            first.yaxis.set_major_formatter("{x:.0f}k")
        keys = {
            "tokens back to the farthest rule": Line2D([], [], color=THEIRS),
            "target for the maximum": Line2D([], [], color=QUIET, linestyle=":"),
            "a rule is absent or out of date": Patch(color=ABSENT),
        }
        figure.legend(keys.values(), keys, loc="outside lower center", ncols=3, frameon=False)
        figure.savefig(file, metadata={"Date": None, "Creator": None})
