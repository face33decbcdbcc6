"""Armies, squads and other things from games."""

import math
from typing import Any

import numpy as np

from . import walker
from .catalog import demo
from .stage import Stage, hidden

_STONE = (0.42, 0.4, 0.38)


def hills(x: Any, y: Any) -> Any:
    """The terrain's height at `x` and `y`, all in metres."""
    return 1.8 * np.sin(x / 13) * np.cos(y / 17) + 1.2 * np.sin(y / 11 + 1)


@demo("Army at a Gate", seconds=120, reach=70, highlight=52, view=(0.9, -1, 0.85), margin=0.62)
def army(stage: Stage) -> Any:
    """800 soldiers march over hills, bend with the road, narrow through a gate and re-form."""
    ground = stage.terrain("Hills", (140, 260), hills, (0.1, 0.17, 0.06))
    walls = [((side * 38, 0, 1), (70, 2, 9)) for side in (-1, 1)]
    towers = [((side * 5, 0, 3), (4, 4, 13)) for side in (-1, 1)]
    gate = stage.boxes("Gate", [*walls, *towers, ((0, 0, 6.5), (6, 2, 2))], _STONE)
    road = stage.curve("Road", [(-28, 72), (-8, 46), (0, 16), (0, -16), (6, -48), (22, -80)])
    soldier = walker.make(stage, "Soldier")
    army = stage.formation(
        "Army", "grid", count=800, columns=20, spacing=1.2, unit=hidden(soldier.rig)
    )
    army.add_role("Officers", count=20, place="front", color=(1, 0.7, 0.1))
    army.add_role("Ranks", share=1, color=(0.7, 0.06, 0.04))
    army.set(unit_radius=0.3, ground=ground, obstacles=stage.group("Walls", gate), facing="travel")
    army.set(walk_action=soldier.walk, idle_action=soldier.idle, stride=walker.STRIDE)
    army.set_route("path", curve=road, start=stage.frame(0), end=stage.frame(116), turn="snake")
    army.set_steering()
    return army


@demo("RTS Squad", seconds=21, reach=24, highlight=20, margin=2.2)
def squad(stage: Stage) -> Any:
    """On orders, a squad goes round the rocks, forms a wedge, and rings its target."""
    rocks = stage.boxes("Rocks", [((-4, 3, 0.8), (3, 7, 1.6)), ((3, -7, 0.6), (4, 3, 1.2))], _STONE)
    crystal = stage.gem("Target", 1.3, (1, 0.1, 0.2))
    crystal.location = stage.place((16, 2, 0))[0]
    squad = stage.formation("Squad", "column", at=(-17, 2), count=15, files=2, color=(0.1, 0.5, 1))
    squad.id_data.rotation_euler.z = math.pi / 2
    squad.set(
        obstacles=stage.group("Cover", rocks),
        facing="travel",
        facing_target=crystal,
        unit_scale=1.5,
    )
    squad.add_order("move", to=stage.place((4, -1.5))[0], speed=3)
    halt = squad.add_order("face", toward=crystal, speed=3)
    squad.add_order("wait", duration=stage.frames(1.5))
    close_in = squad.add_order("follow", target=crystal, surround=True, speed=3)
    squad.add_cue("wedge", duration=stage.frames(2), order=halt, spacing=1.2, color=(0.1, 0.5, 1))
    squad.add_cue(
        "ring",
        duration=stage.frames(2),
        trigger="order_end",
        order=close_in,
        radius=3.6,
        facing="target",
        color=(0.1, 1, 0.7),
    )
    return squad


@demo("Tower Defense", seconds=20, reach=22, highlight=9, margin=1.2)
def tower_defense(stage: Stage) -> Any:
    """A wave of creeps snakes along waypoints, and waits at the bridge."""
    stage.boxes(
        "Towers", [((x, y, 1.2), (1.8, 1.8, 2.4)) for x, y in ((-9, 3), (0, -2), (9, 3))], _STONE
    )
    corners = [(-14, 10), (-14, -4), (-4.5, -4), (-4.5, 6), (4.5, 6), (4.5, -4), (14, -4), (14, 10)]
    wave = stage.formation(
        "Wave",
        "column",
        count=60,
        files=2,
        pivot="front",
        color=(1, 0.8, 0),
        color_end=(1, 0, 0.3),
        gradient="y",
    )
    wave.set(unit_scale=1.5)
    wave.set_route(
        "waypoints",
        points=stage.place(*corners),
        start=stage.frame(0),
        speed=6,
        waits=[0, 0, 0, 0, stage.frames(1)],
        rounding=2.5,
        turn="snake",
        repeat="loop",
    )
    wave.add_behavior("wave", along="y", amplitude=0.15, frequency=2, wavelength=5)
    return wave


@demo("Bullet Pattern", seconds=8, reach=24, highlight=2.2, view=(0, -0.2, 1))
def bullets(stage: Stage) -> Any:
    """A boss's spiral of bullets streams outward, in a seamless loop."""
    stage.gem("Boss", 1.6, (1, 1, 1))
    shot = hidden(stage.gem("Bullet", 0.38))
    pattern = stage.formation("Bullets", "ring", count=7, unit=shot, radius=1, color=(1, 0.9, 0.2))
    flight = {"easing": "linear", "assignment": "index", "color": (1, 0, 0.6)}
    pattern.add_cue("ring", **stage.when(0, 4), radius=23, **flight)
    pattern.add_behavior("rotate", speed=-0.15)
    pattern.set(loop=stage.frames(8), unit_radius=0)
    pattern.set_emitter(stage.frames(1 / 12), stage.frames(4), turn=0.075)
    return pattern


@demo("Spell Circle", seconds=12, reach=12, highlight=3.5, view=(0, -0.7, 1))
def spell_circle(stage: Stage) -> Any:
    """Rings of sparks turn against each other round a star."""
    spark = hidden(stage.gem("Spark", 0.13))
    rings = stage.formation(
        "Spell Rings", "phyllotaxis", count=540, unit=spark, radius=1, color=(1, 1, 1)
    )
    rings.add_cue(
        "ring",
        **stage.when(0.2, 2),
        rings=3,
        radius=9,
        lift=3,
        color=(0.1, 0.9, 1),
        color_end=(0.5, 0.1, 1),
        gradient="center",
    )
    rings.add_behavior("orbit_rings", speed=0.5)
    rings.add_behavior("wave", along="radial", amplitude=0.25, wavelength=2)
    star = stage.formation(
        "Spell Star",
        "star",
        count=280,
        unit=spark,
        radius=7.6,
        tips=7,
        inner=0.5,
        color=(1, 0.6, 0.1),
    )
    star.add_behavior("phase_shift", speed=6)
    star.add_behavior("rotate", speed=-0.2)
    for formation in (rings, star):
        formation.set(unit_radius=0)
    return rings
