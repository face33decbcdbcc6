"""Birds that go round a tower, and land on a wire."""

import math
from typing import Any

import numpy as np

from .catalog import demo
from .rigs import action_of, rig_of, skin
from .stage import Stage, hidden

_TIP = 0.34


def _bird(stage: Stage) -> dict[str, Any]:
    """The settings that make a formation's units birds. Each wing stretches to its tip."""
    rig = rig_of(stage, "Bird", {"Body": (0, 0, 0), "Left": (_TIP, 0, 0), "Right": (-_TIP, 0, 0)})
    boxes: list[Any] = [((0, 0, 0.08), (0.11, 0.3, 0.13)), ((0, -0.17, 0.16), (0.08, 0.1, 0.08))]
    boxes += [((side * 0.19, 0, 0.12), (0.3, 0.17, 0.015)) for side in (1, -1)]
    boxes += [((0, 0.22, 0.08), (0.09, 0.16, 0.015))]
    skin(stage, rig, boxes, lambda v: ("Right", "Body", "Left")[1 + round(v.co.x / _TIP)])

    def wings(name: str, inward: float, back: float, swing: float) -> Any:
        def pose(t: float) -> dict[str, Any]:
            up = swing * math.sin(math.tau * t)
            return {"Left": (-inward, back, up), "Right": (inward, back, up)}

        return action_of(rig, name, pose)

    return {
        "unit": hidden(rig),
        "walk_action": wings("Flap", 0, 0, 0.2),
        "glide_action": wings("Glide", 0, 0.04, 0.01),
        "idle_action": wings("Sit", 0.27, 0.12, 0.005),
    }


@demo("Flock on a Wire", seconds=24, reach=34, highlight=15.5, view=(0.25, -1, 0.15), margin=2)
def flock(stage: Stage) -> Any:
    """Birds part round a tower, land on a wire, and take off again."""
    tower = stage.boxes("Tower", [((-6, 0, 9), (5, 5, 18))], (0.35, 0.3, 0.27))
    xs = np.linspace(-1, 1, 9).tolist()
    wire = stage.curve("Wire", [(14 + 13 * x, 0, 6 + 1.2 * x * x) for x in xs])
    wire.data.bevel_depth = 0.02
    stage.boxes("Poles", [((x, 0, 3.7), (0.25, 0.25, 7.4)) for x in (0.6, 27.4)], (0.2, 0.13, 0.08))
    keys = ((0, (-16, 0, 12)), (5, (14, 0, 14)), (8, (22, 12, 13)), (11, (14, 9, 10)))
    leader = stage.keyed(stage.object("Lead Bird"), *keys)
    birds = stage.formation("Birds", "sphere", at=(-28, 0, 12), count=50, filled=True, spacing=1.3)
    birds.set(**_bird(stage), obstacles=stage.group("Obstacles", tower))
    birds.set(cycle_by="time", cycle_rate=4, bank=0.6, unit_radius=0.2, unit_length=0)
    birds.add_behavior("boids", target=leader, speed=7)
    birds.add_cue("path", **stage.when(10, 5), source=wire, space="world")
    birds.add_cue("sphere", **stage.when(19, 4), filled=True, spacing=1.3, offset=(42, 8, 2))
    return birds
