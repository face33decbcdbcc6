"""The optimal assignment, beside POT's exact network simplex."""

import statistics

import numpy as np
import ot
import report
from shapes import PAIRS

from muster.core.assignment import optimal_assignment


def standardized(points):
    """Centered and scaled, which is POT's best case."""
    points = points - points.mean(0)
    return points / np.sqrt((points**2).sum(1).mean())


def with_pot(a, b):
    weights = np.ones(len(a))
    return ot.emd(weights, weights, ot.dist(a, b), numItermax=10**9).argmax(1)


def crossing_pairs(a, b):
    """None means that the spacing bound holds. The solver rounds its points to 6e-8."""
    own = (a * b).sum(1)
    return sum(
        int(
            (
                own[at : at + 500, None] + own - a[at : at + 500] @ b.T - b[at : at + 500] @ a.T
                < -2e-7
            ).sum()
        )
        for at in range(0, len(a), 500)
    )


def measure(name, make):
    a, b = map(standardized, make(10_000))
    ours, match = report.timed(lambda: optimal_assignment(a, b))
    theirs, best = report.timed(lambda: with_pot(a, b))
    excess = ((a - b[match]) ** 2).sum() / ((a - b[best]) ** 2).sum() - 1
    assert excess < 1e-3 and not crossing_pairs(a, b[match]), name
    report.faster(
        f"Assign 10,000, {name} ({max(excess, 0):.4%} over the least)", ours, "POT", theirs, 15
    )
    large = make(50_000)
    seconds, _ = report.timed(lambda: optimal_assignment(*large))
    report.costs(f"Assign 50,000, {name}", seconds, "10,000", ours, 12)
    return theirs / ours


median = statistics.median(measure(name, make) for name, make in PAIRS.items())
report.row(
    "Assign 10,000, median of the shapes",
    "",
    "POT",
    f"{median:.1f} times as fast",
    "at least 60",
    median >= 60,
)
for count, limit in ((10_000, 500), (50_000, 1000)):
    pair = PAIRS["grid to thin circle"](count)
    peak = report.peak_megabytes(lambda pair=pair: optimal_assignment(*pair))
    report.row(
        f"Memory to assign {count:,}, thin circle",
        report.megabytes(peak),
        "",
        "",
        f"under {limit} MB",
        peak < limit,
    )
