"""Bands, drones and jets."""

import colorsys
import math
from typing import Any

from . import walker
from .catalog import demo
from .stage import Stage, hidden

_STEP = 0.5715
_SECTIONS = ("Flutes", "Clarinets", "Saxes", "Trumpets", "Horns", "Baritones", "Tubas", "Drums")


@demo("Marching Band", seconds=38, reach=30, highlight=15)
def marching_band(stage: Stage) -> Any:
    """120 players in four sections march through their sets, sixteen counts each."""
    stage.boxes("Field", [((0, 0, -0.05), (56, 40, 0.1))], (0.03, 0.14, 0.04))
    stage.boxes(
        "Lines", [((x * 8 * _STEP, 0, 0), (0.1, 40, 0.02)) for x in range(-6, 7)], (0.5, 0.55, 0.5)
    )
    player = walker.make(stage, "Player")
    band = stage.formation(
        "Band", "grid", count=120, unit=hidden(player.rig), columns=15, spacing=3 * _STEP
    )
    sections = {
        "Flutes": (1, 1, 1),
        "Trumpets": (1, 0.7, 0.05),
        "Tubas": (0.9, 0.1, 0.05),
        "Drums": (0.1, 0.3, 1),
    }
    for name, color in sections.items():
        band.add_role(name, share=0.25, color=color)
    band.set(
        walk_action=player.walk, idle_action=player.idle, stride=walker.STRIDE, facing="travel"
    )
    band.set_limits("marching")
    counts = 16 * 60 / 132
    sets: list[Any] = [
        ("diamond", {}),
        ("ring", {"rings": 3}),
        ("star", {"filled": True}),
        ("wedge", {}),
        ("arc", {"rows": 5}),
    ]
    for at, (layout, settings) in enumerate(sets):
        band.add_cue(
            layout,
            **stage.when(at * (counts + 0.3), counts),
            easing="linear",
            spacing=2.4 * _STEP,
            **settings,
        )
    return band


@demo("Drill", seconds=121, reach=58, highlight=30, view=(0, -1, 1.2))
def drill(stage: Stage) -> Any:
    """96 players in eight sections march twelve sets at three tempos, ready to print."""
    m = stage.scene.muster
    # The venue and the tempo are the whole scene's, so only a demo that is alone sets them.
    if not stage.origin.any() and m.venue is None and m.tempos == [(1, 120)]:
        m.set_venue("high_school")
        m.set_tempo([(1, 132), (65, 108), (129, 144)], marks=[(17, "A"), (33, "B")])
        stage.collection.objects.link(field := m.add_venue_mesh())
        stage.scene.collection.objects.unlink(field)
    names = [f"{section[:2]}{at + 1}" for section in _SECTIONS for at in range(12)]
    # On whole steps from the front sideline.
    middle, gap = -2 / 3 * _STEP, 4 * _STEP
    dots = [((at % 12 - 5.5) * gap, (at // 12 - 3.5) * gap + middle, 0) for at in range(96)]
    band = stage.formation("Band", "custom", points=dots, names="\n".join(names))
    band.set(unit=hidden(stage.boxes("Player", [((0, 0, 0.85), (0.45, 0.3, 1.7))])))
    band.cues[0].set(name="Block")
    for at, section in enumerate(_SECTIONS):
        band.add_selection(section, range(12 * at, 12 * at + 12))
        band.add_role(section, selection=section, color=colorsys.hsv_to_rgb(at / 8, 0.85, 1))
    band.set_limits("marching")
    block = {"columns": 12, "spacing": gap, "offset": (0, middle, 0)}
    snake = {"roles": "Drums", "way": "follow", "spacing": gap, "offset": (20, 4, 0)}

    def ranks_passing(steps: float) -> dict[str, Any]:
        """Every other rank stands between the files, and so many steps farther back."""
        odd = (at // 12 % 2 for at in range(96))
        shifted = [
            (x + gap / 2 * k, y + steps * _STEP * (k - 0.5), 0)
            for (x, y, _), k in zip(dots, odd, strict=True)
        ]
        return {"points": shifted, "assignment": "index"}

    sets: list[Any] = [
        ("Arcs", "arc", 16, {"rows": 4, "spacing": 2.5 * _STEP}),
        ("Rings", "ring", 16, {"rings": 3, "spacing": 2.5 * _STEP}),
        ("Word", "text", 32, {"text": "GO", "size": 46}),
        ("Wedge", "wedge", 24, {"spacing": 3 * _STEP}),
        ("Home", "home", 32, {}),
        ("Snake", "arc", 40, snake | {"rotation": (0, 0, math.pi / 2)}),
        ("Home", "home", 32, {}),
        ("Open", "custom", 4, ranks_passing(0)),
        ("Pass Through", "custom", 12, ranks_passing(24)),
        ("Block", "grid", 16, block),
        ("Gate", "grid", 32, block | {"way": "turn", "rotation": (0, 0, math.pi / 2)}),
    ]
    for name, layout, counts, settings in sets:
        band.add_cue(layout, duration=m.beats(counts), name=name, **settings)
    band.make_safe()
    return band


@demo("Drone Show", seconds=254, reach=60, highlight=112, view=(0.15, -1, 0.1))
def drone_show(stage: Stage) -> Any:
    """300 drones take off in layers, fly three lit figures to music markers, and land."""
    show = stage.formation(
        "Drone", "grid", count=300, unit="glow", spacing=1.5, color=(0.6, 0.6, 0.6)
    )
    show.set(unit_scale=2.5)
    show.set_limits("outdoor_drones")
    show.add_takeoff(stage.frame(2.5))

    def figure(marker: str, second: float, length: float, layout: str, **settings: Any) -> Any:
        stage.scene.timeline_markers.new(marker, frame=round(stage.frame(second)))
        duration = stage.when(second, length)["duration"]
        return show.add_cue(layout, marker=marker, duration=duration, spacing=3.4, **settings)

    upright = {"rotation": (math.pi / 2, 0, 0), "offset": (0, 0, 46)}
    globe = figure("Intro", 20, 34, "sphere", offset=(0, 0, 28))
    globe.add_behavior("rotate", speed=0.1)
    globe.add_behavior("ramp", stops=[(0, 0.1, 1), (0, 1, 0.5), (1, 1, 1)], along="z", scroll=0.15)
    star = {"color": (1, 0.9, 0.2), "color_end": (1, 0.1, 0), "gradient": "center", **upright}
    cue = figure("Verse", 62, 46, "star", count=160, filled=True, dark=True, **star)
    cue.add_behavior("wave", axis="y", amplitude=2, wavelength=40, frequency=0.1)
    cue.add_behavior("sparkle", color=(1, 1, 1), frequency=1.5, during="hold")
    cue = figure("Chorus", 118, 44, "ring", count=300, rings=6, **upright)
    cue.add_behavior("rotate", axis="y", speed=0.015)
    cue.add_behavior("rainbow", along="distance", frequency=0.1)
    cue.add_behavior("wipe", color=(1, 1, 1), shape="clock", width=0.08, during="hold")
    show.add_landing(stage.frame(170))
    return show


@demo("Jet Fly-Past", seconds=14, reach=520, highlight=5.2, view=(0.35, -1, 0.25))
def fly_past(stage: Stage) -> Any:
    """Nine jets change from echelon to a V, and fly a vertical loop."""
    points = [
        (0, -7, 0),
        (5, 4, 0),
        (0, 3, -0.5),
        (-5, 4, 0),
        (0, 2, 0.9),
        (0, 5, 3),
        (0, 4.5, 0.3),
    ]
    faces = [(0, 1, 4), (1, 2, 4), (2, 3, 4), (3, 0, 4), (0, 2, 1), (0, 3, 2), (4, 6, 5)]
    jet = hidden(stage.mesh("Jet", points, faces))
    loop = [
        (150 * math.sin(turn), 12 * turn, 190 - 150 * math.cos(turn))
        for turn in (at * math.tau / 8 for at in range(9))
    ]
    line = stage.curve(
        "Flight Line", [(-380, -60, 40), (-170, -10, 40), *loop, (170, 85, 40), (380, 150, 40)]
    )
    jets = stage.formation("Jets", "echelon", count=9, unit=jet, spacing=16, pivot="front")
    jets.add_role("Leader", count=1, color=(1, 0.8, 0.1), place="front")
    jets.add_role("Wing", count=8, color=(0.9, 0.05, 0.05))
    jets.add_cue("v_shape", **stage.when(0.3, 3), spacing=16, pivot="front").pin(0, 0)
    jets.set(facing="travel", bank=0.6, unit_radius=4)
    jets.set_route("path", curve=line, start=stage.frame(0), end=stage.frame(14), turn="snake")
    return jets
