"""Timing, memory, and the rows of the table."""

import statistics
import time
import tracemalloc
from functools import partial


def timed(function):
    """Seconds, and the result."""
    began = time.perf_counter()
    result = function()
    return time.perf_counter() - began, result


def interleaved(functions, arguments, run=8):
    """The median seconds of each function.

    They take turns, so that drift hits all alike, but a `run` of calls at a time, as in playback.
    """
    arguments, times = list(arguments), [[] for _ in functions]
    for first in range(0, len(arguments), run):
        for function, kept in zip(functions, times, strict=True):
            kept += [timed(partial(function, each))[0] for each in arguments[first : first + run]]
    return list(map(statistics.median, times))


def peak_megabytes(function):
    """The most that Python and numpy hold at once, in a run of its own."""
    tracemalloc.start()
    function()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 2**20


def duration(seconds):
    return f"{seconds:.3g} s" if seconds >= 1 else f"{1000 * seconds:.3g} ms"


def row(work, ours, theirs, ratio, goal="", holds=None):
    verdict = {None: "", True: "holds", False: "**missed**"}[None if holds is None else bool(holds)]
    print(f"| {work} | {ours} | {theirs} | {ratio} | {goal} | {verdict} |", flush=True)


def faster(work, ours, peer, theirs, goal=None):
    ratio = theirs / ours
    wanted = (f"at least {goal}", ratio >= goal) if goal else ()
    row(work, duration(ours), f"{peer}: {duration(theirs)}", f"{ratio:.1f} times as fast", *wanted)


def costs(work, ours, peer, theirs, goal=None, show=duration):
    ratio = ours / theirs
    wanted = (f"at most {goal}", ratio <= goal) if goal else ()
    row(work, show(ours), f"{peer}: {show(theirs)}", f"{ratio:.2f} times the cost", *wanted)


def megabytes(value):
    return f"{value:.3g} MB"


def growth(work, large, small):
    """Time and memory of a job that is ten times another. Each function sets one up, untimed."""
    times = [
        min(timed(prepare())[0] for _ in range(runs)) for prepare, runs in ((large, 1), (small, 2))
    ]
    costs(f"{work}: time", times[0], "a tenth", times[1], 13)
    peaks = [peak_megabytes(prepare()) for prepare in (large, small)]
    costs(f"{work}: memory", peaks[0], "a tenth", peaks[1], 11, megabytes)
