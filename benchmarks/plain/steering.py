"""A whole steering step, beside RVO2's. A block at 1.2 m reverses, through its own middle."""

import math
import sys
from pathlib import Path

import numpy as np
import pyrvo
import report
from scipy.spatial import cKDTree

from muster.core.base.work import finish
from muster.core.motion.steering.crowd import STEP

sys.path.append(str(Path(report.__file__).resolve().parent.parent / "tests"))

from building import cue, show, steering

RADIUS, SPEED = 0.4, 2.0
# As far as Muster looks for neighbors.
REACH = 4 * RADIUS


def ours(count, steps):
    """Seconds, and the (steps, n, 2) ways and the goals. It includes working out the slots."""
    block = {"count": count, "spacing": 1.2}
    turned = cue("grid", 1, 1, rotation=(0, 0, math.pi), assignment="index", **block)
    player = show(
        cue("grid", **block),
        turned,
        unit_radius=RADIUS,
        steering=steering(max_speed=SPEED),
        keep_apart="off",
    )
    seconds, _ = report.timed(lambda: finish(player.prepare(steps)))
    ways = np.array([player.frame_at(step).positions[:, :2] for step in range(steps)])
    return seconds, ways, player.targets.at(steps).poses.positions[:, :2]


def rvo2(starts, goals, steps):
    """Only its own step is timed, not the Python loop that gives it the wanted velocities."""
    simulator = pyrvo.RVOSimulator()
    simulator.set_time_step(STEP)
    simulator.set_agent_defaults(REACH, 10, 2.0, 2.0, RADIUS, SPEED)
    for start in starts.tolist():
        simulator.add_agent(tuple(start))
    seconds, ways = 0, []
    for _ in range(steps):
        ways.append([simulator.get_agent_position(at).to_tuple() for at in range(len(starts))])
        wanted = 2.5 * (goals - ways[-1])
        wanted *= np.minimum(1, SPEED / np.maximum(np.linalg.norm(wanted, axis=1), 1e-9))[:, None]
        for agent, velocity in enumerate(wanted.tolist()):
            simulator.set_agent_pref_velocity(agent, tuple(velocity))
        seconds += report.timed(simulator.do_step)[0]
    return seconds, np.array(ways)


def outcome(ways, goals):
    overlaps = np.mean([len(cKDTree(now).query_pairs(1.9 * RADIUS)) for now in ways[::8]])
    arrived = (np.linalg.norm(ways[-1] - goals, axis=1) < RADIUS).mean()
    return f"{overlaps:.0f} pairs overlap by 5%, {arrived:.0%} arrived"


for count, steps, goal in ((1000, 1800, None), (10_000, 240, 1.3)):
    seconds, ways, goals = ours(count, steps)
    theirs, their_ways = rvo2(ways[0], goals, steps)
    work = f"Steering step of {count:,}, mean of {steps:,}"
    report.faster(work, seconds / steps, "RVO2", theirs / steps, goal)
    report.row(
        "The same, in quality", outcome(ways, goals), f"RVO2: {outcome(their_ways, goals)}", ""
    )
