"""A small scene that uses all that a file can store. Its sources go into the working folder."""

from pathlib import Path
from typing import Any

import bpy
import numpy as np
from every_job import JOBS, markers_between_frames
from scenes import box, collection, curve, key, linked, new, rigged_walker

_PACE = 4
# These layouts have formations of their own.
_ELSEWHERE = ("recording", "pieces", "qr")
# One frame in each morph of the row of layouts.
FRAMES = (1, *np.arange(3.5, 150, _PACE))
_TABLE = "shape,name,x,y,z,color\n" + "".join(
    f"{shape},Kite {n + 1},{n},{n * n * bend},2,#ff80{n}0\n"
    for shape, bend in (("row", 0), ("bow", 0.2))
    for n in range(6)
)
_SVG = """<svg xmlns="http://www.w3.org/2000/svg"><path fill="red" d="M0 0h9v9h-9zM3 3v3h3v-3z"/>
<path fill="none" stroke="blue" d="M0 12h9"/></svg>"""
_FLIGHT = "unit,time,x,y,z\n" + "".join(
    f"{unit},{t},{unit + t},{t * t / 4},{t}\n" for unit in range(3) for t in range(7)
)


def _mover(name: str, begin: Any, end: Any) -> Any:
    obj = linked(name)
    key(obj, "location", (1, begin), (150, end), linear=False)
    return obj


def _layouts() -> None:
    Path("art.svg").write_text(_SVG)
    image = bpy.data.images.new("Disc", 16, 16, alpha=True)
    inside = np.hypot(*(np.indices((16, 16)) - 7.5)).ravel() < 7
    image.pixels = np.outer(inside, (0.2, 0.9, 0.4, 1)).ravel()
    image.pack()
    statue = box("Statue", (4, 4, 4))
    key(statue, "scale", (1, (1, 1, 1)), (150, (2, 1, 1)))
    own = {
        "custom": {"points": [(n, n % 3, 0) for n in range(12)]},
        "table": {"path": "//points.csv", "group": "bow", "count": 6},
        "text": {"text": "\u00c9T", "size": 6},
        "path": {"source": curve([(0, 0), (5, 4), (9, 0)], "NURBS", name="Stroke")},
        "svg": {"path": "//art.svg", "size": 6},
        "image": {"image": image, "size": 6},
        "mesh": {"source": statue, "stick": True, "align": True},
    }
    formation = new("Layouts", count=12)
    names = [name for name in bpy.context.scene.muster.kinds("layout") if name not in _ELSEWHERE]
    for number, name in enumerate([*names[1:], "home"]):
        formation.add_cue(name, 1 + _PACE * number, _PACE, **{"count": 12} | own.get(name, {}))


def _behaviors() -> None:
    wand = _mover("Wand", (-3, 0, 0), (3, 1, 0))
    wand.scale = (2, 2, 2)
    formation = new("Behaviors", "circle", count=19)
    formation.add_role("Few", count=5)
    falloffs = [
        {},
        *({"falloff": shape, "falloff_object": wand} for shape in ("sphere", "box", "linear")),
        {"falloff": "role", "falloff_role": "Few", "falloff_invert": True},
        {"falloff": "index", "falloff_last": 6},
        {"falloff": "random", "falloff_seed": 3},
    ]
    kinds = [name for name in bpy.context.scene.muster.kinds("behavior") if name != "boids"]
    for number, kind in enumerate(kinds):
        own = {"target": wand} if kind == "attract" else {}
        timing = {"start": 8 * number, "end": 8 * number + 20, "fade_in": 4, "fade_out": 4}
        formation.add_behavior(kind, **own, **timing, **falloffs[number % len(falloffs)])
    formation.behaviors[0].key(1, speed=0).key(20, speed=3)
    formation.id_data.driver_add(
        formation.cues[0].data_path("scale")
    ).driver.expression = "1+frame/99"
    formation.id_data.parent = wand
    formation.set(facing="target", facing_target=linked("Beacon", location=(0, -9, 4)))


def _portable() -> Any:
    """A formation that refers to nothing, so that a preset carries all of it."""
    formation = new("Portable", "table", path="//points.csv", group="row", count=6)
    formation.add_role("Leads", count=2, place="front", color=(1, 0, 0))
    formation.add_cue("ring", 5, 20, count=10, stagger=6, lift=1, easing="linear").pin(2, 4)
    arc = formation.add_cue("arc", 30.5, 20, count=7, spare="park", color=(0, 1, 0), jitter=0.2)
    arc.set(facing="outward").add_behavior("rotate")
    formation.add_cue("wedge", 60, 20, count=10, assignment="ranks", min_spacing=2).swap(3, 5)
    formation.add_cue("line", 85, 10, roles="Leads", offset=(0, 5, 0), bow=0.3)
    formation.generate(2, seed=7, pace=20, duration=10, colors=True)
    formation.add_behavior("noise", seed=2147483647)
    corners = [(0, 0), (9, 0), (9, 9, 3)]
    formation.set_route("waypoints", points=corners, waits=[0, 6, 0], rounding=2, speed=5)
    formation.route.set(repeat="ping_pong", turn="snake")
    formation.set(facing="travel", bank=0.4, loop=96, vary_scale=0.2, show_numbers=True, priority=9)
    formation.set_limits("indoor_drones", max_altitude=9)
    # A preset holds no detours, and another machine would find its own.
    formation.set(keep_apart="off", discipline=0.8, fit_units=True).set_trails(4).set_links(2)
    for cue in formation.cues:
        # Nor does it hold matches, so none may be a tie.
        cue.set(jitter=0.2, cue_seed=cue.index)
    arc.add_part("star", count=3, offset=(0, 8, 0), delay=2)
    formation.cues[1].add_via([1], (0, 0, 5))
    formation.behaviors[0].add_falloff("index", blend="max", first=1, last=3)
    formation.add_pyro(arc.ends + 2, count=2, payload="Gerb")
    return formation


def _world() -> None:
    walls = [box("Wall", (8, 0.4, 3), location=(x, -6, 1)) for x in (-5, 5)]
    slope = box("Ground", (40, 60, 1), location=(0, 0, -0.5), rotation_euler=(0.03, 0, 0))
    walker = rigged_walker()
    squad = new("Squad", count=12, columns=4, unit=walker.rig)
    squad.set(walk_action=walker.walk, idle_action=walker.idle)
    squad.set(frozen_poses=4, in_step=False, facing="travel", tilt=0.5)
    squad.set(obstacles=collection("Walls", *walls), ground=slope)
    squad.set_route("destination", goal=(3, -13, 0), speed=3)
    squad.set_steering(max_speed=5)
    squad.add_cue("ring", trigger="arrival", duration=12)
    escort = new("Escort", "column", count=4)
    escort.set_route("leader", leader=squad.id_data, distance=3)
    bpy.context.scene.timeline_markers.new("Drop", frame=40)
    escort.add_cue("line", marker="Drop", duration=12)
    prey = _mover("Prey", (9, 0, 0), (0, 9, 5))
    flock = new("Flock", "sphere", count=10)
    flock.set_route("target", target=prey, speed=3)
    flock.add_behavior("boids").key(60, weight=1).key(90, weight=0)
    flock.add_cue("cube", trigger_object=prey, trigger_distance=4, duration=12)


def _bakes() -> None:
    models = collection("Models", box("Crate"), box("Post", (0.2, 0.2, 1)))
    road = curve([(0, 0), (6, 3), (12, 0)], "BEZIER")
    for name, mode in (("Keyed", "keyframes"), ("Cached", "cache")):
        formation = new(name, count=4, unit=models, color=(1, 0.5, 0))
        formation.add_cue("ring", 5, 20, count=3, color=(0, 0, 1))
        formation.set_route("path", curve=road, start=1, end=40)
        formation.bake(1, 40, mode=mode)
    ships = [box(f"Ship {n}", location=(2 * n, 9, 1), scale=(1, 1 + n, 1)) for n in range(3)]
    key(ships[0], "rotation_euler", (1, (0, 0, 0)), (150, (0, 0, 2)))
    bpy.context.scene.muster.adopt("Ships", ships).add_cue("v_shape", 10, 30)


def _orders() -> None:
    red, blue = new("Red", count=12, columns=4), new("Blue", "wedge", count=6)
    red.id_data.location, blue.id_data.location = (100, 0, 0), (100, -14, 0)
    red.add_role("Horse", count=4, place="rear", unit_scale=1.4)
    red.add_role("Foot", share=1)
    ready = blue.add_order("face", toward=red)
    red.add_order("wait", order=ready)
    red.add_order("follow", target=blue, speed=4, distance=1)
    blue.add_order("follow", target=red, speed=3, distance=1)
    red.add_casualties(90, 20, count=3)
    ride = red.add_cue("line", start=20, duration=60, roles="Horse")
    ride.set_route("destination", goal=(110, -5, 0), speed=3)
    guard = new("Guard", count=8, columns=4)
    guard.id_data.location.x = 140
    guard.add_order("move", to=(140, -3), speed=3)
    turn = guard.add_order("wheel", angle=1, speed=3)
    guard.add_order("about_face")
    guard.add_cue("wedge", trigger="order_end", order=turn, speed=2)
    guard.add_cue("column", 2, 20, way="follow")
    guard.add_cue("line", 24, 10, way="turn")
    walker = rigged_walker()
    band = new("Band", count=4, unit=walker.rig, spacing=2)
    band.id_data.location.x = 170
    band.set(walk_action=walker.walk, frozen_poses=4, priority=2)
    band.set_route("waypoints", points=[(170, 0), (170, -4)], speed=1.4)
    band.add_clip(walker.idle, 100, 140, loop=True, delay=6)


def stairs(count: int, *, rise: float = 0.3) -> Any:
    """Steps that go up."""
    return np.outer(np.arange(count), (1, 0, rise))


def _effects() -> None:
    wand = _mover("Sweep", (-9, 60, 0), (9, 60, 0))
    show = new("Effects", "sphere", count=40, unit="glow")
    show.id_data.location.y = 60
    word = show.add_cue("text", 5, 30, text="Hi \u05e9", depth=1, size=8, dark=True)
    word.set(stagger=9, stagger_order="letter", unit_scale=0.5)
    word.nudge([4], (0, 0.2, 0))
    word.hide_units([7])
    word.add_behavior("ramp", stops=[(1, 0, 0), (0, 0, 1)], along="letter", during="hold")
    art = show.add_cue("svg", 45, 20, path="//art.svg", grid=True, background=False, easing="keyed")
    art.key(45, progress=0).key(65, progress=1)
    show.add_cue("grid", 70, 10, falloff="linear", falloff_object=wand, easing="overshoot")
    show.add_selection("Accent", range(9))
    show.add_behavior("tint", falloff="selection", falloff_selection="Accent", blend="add")
    show.add_behavior("wave", falloff="noise")
    show.add_behavior("rainbow", falloff="mesh", falloff_object=bpy.data.objects["Statue"])
    show.add_behavior("wipe", falloff="curve", falloff_object=bpy.data.objects["Stroke"])
    bpy.context.scene.muster.register("layout", stairs)
    new("Scripted", "stairs", count=5, rise=0.5).id_data.location.y = 90


def _drones() -> None:
    show = new("Drones", count=9, spacing=1.5)
    show.id_data.location.y = -90
    fence = box("Fence", (60, 60, 60), location=(0, -90, 20))
    show.set_limits("outdoor_drones", geofence=fence)
    show.add_takeoff(1)
    show.add_cue("ring", 120, 30, count=7, spacing=4, offset=(0, 0, 12))


def build() -> Any:
    """Returns the formation to save as a preset."""
    scene = bpy.context.scene
    markers_between_frames()
    scene.frame_end = 150
    Path("points.csv").write_text(_TABLE)
    Path("flight.csv").write_text(_FLIGHT)
    scene.muster.import_trajectories("//flight.csv")
    for part in (_layouts, _behaviors, _world, _bakes, _orders, _effects, _drones, *JOBS):
        part()
    scene.frame_end = 150
    return _portable()
