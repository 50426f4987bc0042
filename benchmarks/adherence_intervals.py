"""95% intervals with the conversation as the unit, since answers within one are not independent."""

from __future__ import annotations

import math
import statistics
from collections.abc import Sequence


def t_critical(degrees: int) -> float:
    """Return Student's two-sided 95% value.

    With t = sqrt(degrees) * tan(angle), the density is proportional to cos(angle)^(degrees - 1).
    """
    steps = 20_000
    width = math.pi / 2 / steps
    slices = [math.cos((step + 0.5) * width) ** (degrees - 1) for step in range(steps)]
    left, step = 0.95 * sum(slices), 0
    while left > slices[step]:
        left -= slices[step]
        step += 1
    return math.sqrt(degrees) * math.tan((step + left / slices[step]) * width)


def mean_interval(values: Sequence[float], lowest: float = 0.0) -> tuple[float, float, float]:
    """Return the mean and its bounds, given one value from `lowest` to 1 for each conversation."""
    mean, count = statistics.fmean(values), len(values)
    if count == 1:
        return mean, lowest, 1.0
    if max(values) - min(values) < 1e-9:
        # No spread is not certainty: this share of conversations could differ and go unseen.
        unseen = 1 - 0.025 ** (1 / count)
        return mean, mean - unseen * (mean - lowest), mean + unseen * (1 - mean)
    margin = t_critical(count - 1) * statistics.stdev(values) / math.sqrt(count)
    return mean, max(lowest, mean - margin), min(1.0, mean + margin)
