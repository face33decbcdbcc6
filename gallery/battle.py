"""Two armies, a bridge, a charge, a detachment and casualties."""

import math
from typing import Any

import numpy as np

from . import walker
from .catalog import demo
from .stage import Stage, hidden

_RED, _BLUE, _GOLD = (0.7, 0.06, 0.04), (0.05, 0.2, 0.75), (1, 0.7, 0.1)


def _valley(x: Any, y: Any) -> Any:
    """Low hills, and a gorge along X."""
    hills = 0.9 * np.sin(x / 11) * np.sin(y / 14) * np.clip(np.abs(y) / 15 - 1, 0, 1)
    return hills - 5 * np.clip((6 - np.abs(y)) / 2, 0, 1)


def _field(stage: Stage) -> Any:
    """The collection of all that can be stood on."""
    land = stage.terrain("Valley", (90, 120), _valley, (0.1, 0.17, 0.06))
    land.data.shade_flat()
    stage.boxes("River", [((0, 0, -4.6), (90, 9, 0.2))], (0.03, 0.12, 0.25))
    piers = [((0, y, -2.7), (5, 1, 4.6)) for y in (-2, 2)]
    rails = [((x, 0, 0.5), (0.3, 14, 1)) for x in (-3, 3)]
    bridge = stage.boxes(
        "Bridge", [((0, 0, -0.17), (6.3, 15, 0.46)), *piers, *rails], (0.42, 0.4, 0.38)
    )
    return stage.group("Field", land, bridge)


@demo(
    "Battle at the Bridge", seconds=44, reach=48, highlight=37, view=(0.9, -0.75, 0.8), margin=1.9
)
def battle(stage: Stage) -> Any:
    """One army crosses under fire. Both charge, while riders go round the flank."""
    ground, soldier = _field(stage), walker.make(stage, "Fighter")
    hidden(soldier.rig)

    def army(name: str, at: tuple[float, float], count: int, **settings: Any) -> Any:
        made = stage.formation(
            name, "grid", at, count=count, spacing=1.2, unit=soldier.rig, **settings
        )
        made.set(ground=ground, unit_radius=0.3, walk_action=soldier.walk, idle_action=soldier.idle)
        return made.set(stride=walker.STRIDE, facing="travel")

    red = army("Red Army", (-6, 24), 96, columns=12, color=_RED)
    blue = army("Blue Army", (4, -48), 84, columns=14)
    blue.id_data.rotation_euler.z = math.pi
    blue.add_role("Riders", count=14, place="rear", color=_GOLD, unit_scale=1.25)
    blue.add_role("Foot", share=1, color=_BLUE)

    crossing = red.add_order("move", to=stage.place((0, -19))[0], speed=2.2)
    red.add_order("face", toward=blue)
    red.add_order("follow", target=blue, distance=0.9, speed=3)
    blue.add_order("wait", order=crossing)
    charge = blue.add_order("follow", target=red, distance=0.9, speed=3)

    flank = blue.add_cue("wedge", stage.frame(22), stage.frames(4), roles="Riders", spacing=1.5)
    way = stage.place((4, -53), (24, -53), (27, -30), (14, -29))
    flank.set_route("waypoints", points=way, speed=3, rounding=7, easing="smooth")

    red.add_casualties(stage.frame(20), stage.frames(7), count=10)
    clash = charge.frames[1]
    front = stage.object("Front Line", at=(2, -33))
    front.empty_display_type, front.scale = "CUBE", (15, 3.5, 3)
    for each, count in ((red, 16), (blue, 9)):
        each.add_casualties(clash, stage.frames(7), count=count, inside=front)
    return red
