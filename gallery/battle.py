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
    land = stage.terrain("Valley", (110, 170), _valley, (0.1, 0.17, 0.06))
    land.data.shade_flat()
    stage.boxes("River", [((0, 0, -4.6), (110, 9, 0.2))], (0.03, 0.12, 0.25))
    piers = [((0, y, -2.7), (5, 1, 4.6)) for y in (-2, 2)]
    rails = [((x, 0, 0.5), (0.3, 14, 1)) for x in (-3, 3)]
    bridge = stage.boxes(
        "Bridge", [((0, 0, -0.17), (6.3, 15, 0.46)), *piers, *rails], (0.42, 0.4, 0.38)
    )
    return stage.group("Field", land, bridge)


@demo("Bridge Battle", seconds=63, reach=48, highlight=47, view=(0.9, -0.75, 0.8), margin=1.9)
def battle(stage: Stage) -> Any:
    """One army crosses under fire and charges. Riders go round its flank, but their side breaks."""
    ground, soldier = _field(stage), walker.make(stage, "Fighter", armed=True)
    blows = walker.blows(hidden(soldier.rig))

    def army(name: str, at: tuple[float, float], count: int, **settings: Any) -> Any:
        made = stage.formation(
            name, "grid", at, count=count, spacing=1.2, unit=soldier.rig, **settings
        )
        made.set(ground=ground, unit_radius=0.3, walk_action=soldier.walk, idle_action=soldier.idle)
        made.add_clip(blows, stage.frame(0), during="engaged", loop=True)
        return made.set(stride=walker.STRIDE, facing="travel")

    red = army("Red Army", (-6, 24), 72, columns=12, color=_RED)
    blue = army("Blue Army", (4, -52), 60, columns=12)
    blue.id_data.rotation_euler.z = math.pi
    blue.add_role("Riders", count=12, place="rear", color=_GOLD, unit_scale=1.25)
    blue.add_role("Foot", share=1, color=_BLUE)

    crossing = red.add_order("move", to=stage.place((0, -19))[0], speed=2.2)
    red.add_order("face", toward=blue)
    red.add_order("engage", target=blue, speed=3)
    blue.add_order("wait", order=crossing)
    melee = blue.add_order("engage", target=red, speed=3, duration=stage.frames(15))
    blue.add_order("scatter", away_from=red, distance=22, speed=3.5)
    blue.discipline = 0.4
    red.key(stage.frame(25), discipline=1).key(stage.frame(27), discipline=0.5)
    flank = blue.add_cue("wedge", stage.frame(24), stage.frames(4), roles="Riders", spacing=1.5)
    way = stage.place((4, -57), (26, -57), (30, -36), (21, -33))
    flank.set_route("waypoints", points=way, speed=3, rounding=7)
    red.add_casualties(stage.frame(2), stage.frames(5), count=6)
    for each, count in ((red, 6), (blue, 16)):
        start = melee.frames[1] - stage.frames(11)
        each.add_casualties(start, stage.frames(10), count=count, during="engaged")
    return red
