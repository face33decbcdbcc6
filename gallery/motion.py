"""Motion design."""

import math
from typing import Any

from . import props
from .catalog import demo
from .stage import Stage, hidden

_UPRIGHT = (math.pi / 2, 0, 0)


@demo("Logo Reveal", seconds=10, reach=16, highlight=3.4, view=(0.12, -1, 0.12))
def logo_reveal(stage: Stage) -> Any:
    """Cubes tumble from a cloud into a word, letter by letter, turn into a star, and scatter."""
    cube = hidden(stage.boxes("Cube", [((0, 0, 0), (0.17, 0.17, 0.17))]))
    logo = stage.formation(
        "Logo",
        "sphere",
        at=(0, 0, 9),
        count=2500,
        unit=cube,
        radius=9,
        filled=True,
        jitter=0.6,
        color=(0.1, 0.15, 0.4),
    )
    logo.set(unit_radius=0)
    logo.cues[0].add_behavior("flow", amplitude=1.2)
    sweep = {"rotation": _UPRIGHT, "stagger": stage.frames(0.9)}
    word = logo.add_cue(
        "text",
        **stage.when(0.3, 2.4),
        **sweep,
        text="MUSTER",
        size=26,
        stagger_order="letter",
    )
    word.add_behavior("ramp", stops=[(1, 0.6, 0.02), (1, 0.02, 0.3), (0.4, 0.03, 1)])
    word.add_behavior("wipe", color=(1, 1, 1), width=0.1, during="hold", blend="screen")
    star = logo.add_cue(
        "star",
        **stage.when(4.2, 2),
        **sweep,
        filled=True,
        radius=8,
        unit_scale=1.3,
    )
    star.add_behavior("ramp", stops=[(1, 1, 1), (0, 0.6, 1), (0, 0.05, 0.8)], along="distance")
    star.add_behavior("sparkle", share=0.1)
    logo.add_cue(
        "sphere", **stage.when(7.6, 2.2), radius=9, filled=True, jitter=0.6, color=(0.1, 0.15, 0.4)
    )
    logo.add_behavior("random", rotation=(4, 4, 4), offset=(0.6, 0.6, 0.6), during="morph")
    logo.add_behavior("spring", frequency=2, damping=0.45)
    wand = stage.keyed(stage.object("Wand"), (2.6, (-18, 0, 9)), (4.4, (18, 0, 9)))
    wand.empty_display_type, wand.scale = "SPHERE", (3.5, 3.5, 3.5)
    logo.add_behavior(
        "transform", offset=(0, -1.2, 0), scale=1.6, falloff_object=wand, falloff_softness=1
    )
    return logo


@demo("Galaxy", seconds=20, reach=32, highlight=3, view=(0, -1, 0.75))
def galaxy(stage: Stage) -> Any:
    """Twelve thousand stars wind round their core."""
    star = hidden(stage.gem("Star", 0.1))
    arms = stage.formation(
        "Galaxy",
        "spiral",
        count=12_000,
        unit=star,
        arms=3,
        gap=260,
        radius=28,
        jitter=2.6,
        color=(1, 0.75, 0.35),
        color_end=(0.1, 0.25, 1),
        gradient="center",
    )
    arms.set(unit_radius=0, vary_scale=0.8)
    arms.add_behavior("swirl", speed=-0.25, angle=2, core=0.6)
    arms.add_behavior("noise", amplitude=0.7, size=1.5, frequency=0.05)
    return arms


@demo("Tunnel Flight", seconds=12, reach=30, highlight=1, view=(0.0, -1, 0.03))
def tunnel_flight(stage: Stage) -> Any:
    """Twisting rings stream past, over the edge of a small world."""
    tile = hidden(stage.boxes("Tile", [((0, 0, 0), (0.5, 0.5, 0.5))]))
    tunnel = stage.formation(
        "Tunnel",
        "tunnel",
        at=(0, 0, 30),
        count=2160,
        unit=tile,
        rings=60,
        sides=6,
        radius=6,
        length=120,
        twist=math.pi,
        color=(0, 1, 0.8),
        color_end=(0.8, 0, 1),
        gradient="y",
    )
    tunnel.add_behavior("phase_shift", speed=-36 * 5)
    tunnel.add_behavior("rotate", axis="y", speed=0.3)
    tunnel.add_behavior("bend", along="y", angle=1.1, sway=0)
    return tunnel


@demo("Kinetic Type", seconds=8, reach=12, highlight=1.5, view=(0.25, -1, 0.15))
def kinetic_type(stage: Stage) -> Any:
    """The letters of a text fly in one by one, ripple, and scatter. Retype it, and they follow."""
    text = stage.text("Title", "MOTION\nIN TYPE", at=(0, 0, 6), size=3.5)
    title = stage.taken(stage.scene.muster.split(text, "letters"))
    home = title.assemble(**stage.when(0, 2.2))
    title.scatter(**stage.when(5.8, 2))
    title.add_behavior("ramp", stops=[(1, 0.45, 0.02), (1, 0.02, 0.25)], along="letter")
    sweep = stage.keyed(stage.object("Sweep"), (2.8, (-14, 0, 6)), (5.2, (14, 0, 6)))
    sweep.empty_display_type, sweep.scale = "CUBE", (3.5, 9, 9)
    hop = {"offset": (0, -1, 0.5), "rotation": (0, 0, 0.9), "scale": 1.25, "falloff_softness": 1}
    home.add_behavior("transform", falloff="box", falloff_object=sweep, **hop)
    title.add_behavior("spring", frequency=2, damping=0.4)
    return title


@demo("Shards Assemble", seconds=7, reach=10, highlight=2.2, view=(0.2, -1, 0.3))
def shards(stage: Stage) -> Any:
    """Hundreds of shards tumble together into a vase, from the bottom up."""
    vase = stage.mesh("Vase", *props.shattered_vase())
    vase.location = stage.place((0, 0, 6))[0]
    pieces = stage.taken(stage.scene.muster.split(vase, "islands"))
    pieces.assemble(**stage.when(0, 4), stagger=stage.frames(2.6), stagger_order="z")
    pieces.add_behavior("tint", color=(0.05, 0.35, 0.8))
    pieces.add_behavior("tint", color=(1, 0.5, 0.1), during="morph")
    pieces.add_behavior("rotate", speed=0.35)
    return pieces


@demo("Music Wall", seconds=8, reach=14, highlight=2.1, view=(0.35, -1, 0.2))
def music_wall(stage: Stage) -> Any:
    """A wall of tiles follows a piece of music, band by band. Pick a sound of your own."""
    tile = hidden(stage.boxes("Tile", [((0, 0, 0), (0.88, 0.88, 0.88))]))
    shape = {"count": 24 * 12, "columns": 24, "rotation": _UPRIGHT, "color": (0.015, 0.02, 0.05)}
    wall = stage.formation("Wall", "grid", at=(0, 0, 7), unit=tile, **shape).set(unit_radius=0)
    heard = {"falloff_sound": stage.sound("Groove", props.groove), "falloff_high": 9000}
    heard |= {"falloff_low": 45, "falloff_bands": 24, "falloff_bars": "z", "falloff_release": 0.7}
    wall.add_behavior("transform", offset=(0, -1, 0), **heard)
    wall.add_behavior(
        "ramp", stops=[(0, 0.8, 1), (0.6, 0.05, 1), (1, 0.05, 0.1)], along="z", **heard
    )
    return wall


@demo("Plexus", seconds=10, reach=12, highlight=5.2, view=(0.2, -1, 0.25))
def plexus(stage: Stage) -> Any:
    """Linked points drift in a cloud, and draw trails as they swing into a globe."""
    colors = {"color": (0, 0.6, 1), "color_end": (1, 0.1, 0.5), "gradient": "x"}
    net = stage.formation(
        "Plexus", "cloud", at=(0, 0, 11), count=260, unit="glow", radius=11, **colors
    )
    net.set(unit_radius=0, unit_scale=0.55).set_trails(stage.frames(0.5), width=0.4)
    net.set_links(3.2, count=5, width=0.3)
    net.add_cue(
        "sphere", **stage.when(3.5, 2.5), radius=7, bow=0.8, stagger=stage.frames(0.8), **colors
    )
    net.cues[0].add_behavior("flow", amplitude=1.2)
    net.add_behavior("rotate", speed=0.2)
    return net
