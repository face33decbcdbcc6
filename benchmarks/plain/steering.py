"""A steering step, beside RVO2's. A block at 1.2 m reverses its slots, through its own middle."""

import numpy as np
import pyrvo
import report
import shapes

from muster.core.motion.steering.crowd import STEP, Crowd, SpeedLimits

RADIUS, SPEED = 0.4, 2.0


def ours(starts, goals, steps):
    crowd, limits = Crowd(starts, 0 * starts, RADIUS), SpeedLimits(SPEED, 8, 0.1)
    goals = np.asfortranarray(goals)
    seconds, _ = report.timed(
        lambda: [
            crowd.advance(crowd.wanted(goals, goals, limits), goals, limits) for _ in range(steps)
        ]
    )
    return seconds / steps


def rvo2(starts, goals, steps):
    """Only its own step is timed, not the Python loop that gives it the wanted velocities."""
    simulator = pyrvo.RVOSimulator()
    simulator.set_time_step(STEP)
    simulator.set_agent_defaults(4.0, 10, 2.0, 2.0, RADIUS, SPEED)
    for start in starts.tolist():
        simulator.add_agent(tuple(start))
    seconds = 0
    for _ in range(steps):
        here = np.array(
            [simulator.get_agent_position(agent).to_tuple() for agent in range(len(starts))]
        )
        wanted = 2.5 * (goals - here)
        wanted *= np.minimum(1, SPEED / np.maximum(np.linalg.norm(wanted, axis=1), 1e-9))[:, None]
        for agent, velocity in enumerate(wanted.tolist()):
            simulator.set_agent_pref_velocity(agent, tuple(velocity))
        seconds += report.timed(simulator.do_step)[0]
    return seconds / steps


for count, steps in ((1000, 600), (10_000, 240)):
    block = 1.2 * shapes.grid(count)[:, :2]
    job = (block, block[::-1], steps)
    report.faster(f"Steering step of {count:,}, mean of {steps}", ours(*job), "RVO2", rvo2(*job), 1)
