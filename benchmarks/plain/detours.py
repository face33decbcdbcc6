"""Keep Apart: beside a dense solver of all units at once, beside steering and beside Check."""

import sys
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import report
from drone_show import drone_show

from muster.core.base.cache import SHAPES, SOLUTIONS
from muster.core.base.work import finish
from muster.core.checks.motion import check_motion
from muster.core.checks.report import Report
from muster.core.checks.subjects import Subject
from muster.core.model.limits import LIMIT_SETS, Limits
from muster.core.model.playback import Playback
from muster.core.model.saved import SavedResults, flattened
from muster.core.motion.player import Player

PROJECT = Path(report.__file__).resolve().parent.parent
STUDIES = PROJECT.parent / "shared" / "studies"
sys.path[:0] = [str(PROJECT / "tests"), str(STUDIES)]

from building import behavior, cue, curve, doorway, route, show, steering, together  # noqa: E402

DRONES = Limits(min_distance=3, max_speed_xy=10, max_acceleration=4)
WALKERS = Limits(min_distance=0.6, max_speed_xy=2.5, max_acceleration=2)


def changed(player, saved=None, **settings):
    snapshot = replace(player.snapshot, settings=player.snapshot.settings.replace(**settings))
    return Player(snapshot, saved or player.plan.saved)


def matched(player):
    """The player with its slots and matches saved, so that they are not timed."""
    results = finish(changed(player, keep_apart="off").results(0))
    return changed(player, SavedResults(flattened(results)))


def planning(players, last):
    """Plan the detours from nothing."""
    SHAPES.clear()
    SOLUTIONS.clear()
    fresh = together(*map(changed, players))
    finish(fresh[0].prepare(last))
    return fresh


def check(players, last, limits):
    playback = Playback(0, last, players[0].snapshot.fps)
    subjects = [Subject(str(at), p, limits, Report(""), playback) for at, p in enumerate(players)]
    finish(check_motion(subjects, 0, last))
    return subjects[0].report


def morph(limits, seconds, first, second, **how):
    later = cue(second[0], 2.4 * seconds, 20 * seconds, **second[1], **how)
    return [show(cue(first[0], **first[1]), later, limits=limits)], seconds


def armies(angle, reach):
    ends = [
        np.array([(-x, -y), (x, y)]) * reach for x, y in ((0, 1), (np.sin(angle), np.cos(angle)))
    ]
    block = cue("grid", count=200, columns=20, spacing=1.5)
    routes = (route("path", curve=curve(each), start=0, end=960) for each in ends)
    return [show(block, route=each, limits=WALKERS) for each in routes], 40


def cases():
    high = {"offset": (0, 0, 150)}

    def wall(count, columns, spacing, **more):
        return "wall", {"count": count, "columns": columns, "spacing": spacing, **high, **more}

    ball, turned = ("sphere", {"spacing": 3.15, **high}), wall(500, 25, 3.3, rotation=(0, 0.64, 0))
    wide = ("sphere", {"count": 500, "spacing": 4.25, **high})
    block, ring = ("grid", {"count": 120, "columns": 15, "spacing": 1.7}), {"spacing": 1.2}
    circle, across = ("ring", {"count": 250, **ring}), ("ring", {**ring, "rotation": (0, 0, np.pi)})
    return {
        "500 drones, wall to sphere": morph(DRONES, 30, wall(500, 25, 3.15), ball),
        "500 drones, a wall turns, staggered": morph(
            DRONES, 30, wall(500, 25, 3.3), turned, stagger=300
        ),
        "500 drones, at random": morph(DRONES, 40, wide, wall(500, 25, 4.25), assignment="random"),
        "120 marchers, block to ring by index": morph(
            WALKERS, 40, block, ("ring", ring), assignment="index"
        ),
        "2 x 200 pass through each other": armies(np.pi, 18),
        "2 x 200 cross": armies(np.pi / 2, 26),
        "250 swap across a circle": morph(WALKERS, 90, circle, across, assignment="index"),
        "5,000 drones, wall to sphere": morph(DRONES, 30, wall(5000, 80, 3.15), ball),
    }


def dense_solver(players, seconds):
    """A call of the study's solver on ready ways, where that is beside this checkout."""
    import keep_apart as study

    limits, flies = players[0].snapshot.limits, players[0].plan.flies
    step, width = (1 / 4, 6) if flies or seconds > 60 else (1 / 6, 4)
    frames = np.arange(seconds / step + 1) * step * 24
    ways = np.hstack(
        [finish(changed(p, keep_apart="off").sample(frames)).positions for p in players]
    )
    tops = {1: limits.max_speed_xy * step, 2: limits.max_acceleration * step**2}
    return partial(
        study.keep_apart, ways[..., : 2 + flies].copy(), limits.min_distance, width, tops
    )


for name, (players, seconds) in cases().items() if STUDIES.exists() else ():
    players = list(map(matched, players))
    ours, solved = report.timed(partial(planning, players, 24 * seconds))
    least = check(solved, 24 * seconds, players[0].snapshot.limits).min_distance
    theirs, _ = report.timed(dense_solver(players, seconds))
    report.costs(f"{name} ({least:.2f} m apart)", ours, "dense solver", theirs, 1)

road = route(
    "path", curve=curve([(0, 70), (0, -20), (12, -94)]), start=1, end=116 * 24, turn="snake"
)
walls = {"obstacles": doorway(6, 10, length=60), "unit_radius": 0.3}
army = show(
    cue("grid", count=800, columns=20, spacing=1.2), route=road, steering=steering(), **walls
)
steers, _ = report.timed(partial(planning, [changed(army, keep_apart="off")], 120 * 24))
both, _ = report.timed(partial(planning, [army], 120 * 24))
report.costs("Detours of 800 that steer through a gate", both - steers, "steering", steers, 3)

limits = Limits(**LIMIT_SETS["outdoor_drones"])
safe = matched(drone_show(500, 15_000, limits=limits))
ours, _ = report.timed(partial(planning, [safe], 15_000))
theirs, _ = report.timed(partial(check, [changed(safe, keep_apart="off")], 15_000, limits))
report.costs("A show of 500 x 15,000 with no conflict", ours, "Check", theirs, 1.5)
restless = show(
    cue("grid", count=200), behaviors=(behavior("noise", axes=(1, 1, 0)),), keep_apart="on"
)
report.growth(
    "Keep Apart, ten times the frames",
    *(lambda n=n: partial(planning, [restless], n) for n in (7500, 750)),
)
