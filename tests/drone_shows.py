"""Random drone shows, built as a designer would before any thought of limits."""

import random
from math import pi
from typing import Any, NamedTuple

import bpy
import numpy as np
from flight_judge import OUTDOOR
from scenes import box, collection, curve, curves_of, linked, new

_FLAT = ("grid", "ring", "star", "wedge", "hex_grid", "phyllotaxis", "diamond")
_SOLID = ("sphere", "cube", "torus")
_BEHAVIORS = ("noise", "wave", "pulse", "flow", "rotate", "twist", "swirl")


class Show(NamedTuple):
    """A formation, the judge's limits, its fixed cues, and what the judge must know of its site."""

    formation: Any
    limits: dict
    arrivals: dict
    rooms: list
    ground: Any
    beside: list


def wings(dice):
    """An upright sheet whose ends beat to and fro for as long as the show lasts."""
    x, z = np.meshgrid(np.linspace(-12, 12, 9), np.linspace(-6, 6, 4), indexing="ij")
    mesh, first = bpy.data.meshes.new("Wings"), np.arange(36).reshape(9, 4)[:-1, :-1].ravel()
    faces = np.c_[first, first + 4, first + 5, first + 1]
    mesh.from_pydata(np.c_[x.ravel(), 0 * x.ravel(), z.ravel()].tolist(), [], faces.tolist())
    obj = linked("Wings", mesh, location=(0, 0, dice.uniform(20, 60)))
    obj.shape_key_add()
    beat, period = obj.shape_key_add(), dice.randint(60, 200)
    for point in beat.data:
        point.co.y = abs(point.co.x) ** 1.5 * 0.1
    for frame, value in ((1, 0), (1 + period, 1), (1 + 2 * period, 0)):
        beat.value = value
        beat.keyframe_insert("value", frame=frame)
    curves_of(mesh.shape_keys)[0].modifiers.new("CYCLES")
    return obj


def _figure(dice, side=0):
    layout = dice.choice(_FLAT + _SOLID)
    settings = {"layout": layout, "spacing": dice.uniform(1, 5)}
    settings |= {"ring": {"rings": dice.randint(3, 5)}, "star": {"filled": True}}.get(layout, {})
    turn = (dice.choice((pi / 2, pi / 2, 0, 1)), 0, dice.choice((0, 0, dice.uniform(-1, 1))))
    offset = (
        side * dice.uniform(5, 40) + dice.uniform(-9, 9),
        dice.uniform(-15, 15),
        dice.uniform(8, 90),
    )
    return settings | {"rotation": turn, "offset": offset, "color": [dice.random() for _ in "rgb"]}


def _fence(dice, show):
    reach = dice.uniform(70, 130)
    if dice.random() < 0.5:
        show.set_limits(geofence=box("Fence", (2 * reach, 2 * reach, 140), location=(0, 0, 70)))
        return lambda at: np.minimum(reach - np.abs(at[..., :2]).max(-1), 140 - at[..., 2])
    corners = 1.4 * reach * np.array([(1, 0), (0, 1), (-1, 0), (0, -1)])
    show.set_limits(geofence=curve(corners.tolist(), closed=True))
    return lambda at: (1.4 * reach - np.abs(at[..., :2]).sum(-1)) / 2**0.5


def tower(show, place, size):
    """Give a show an upright box to avoid. Returns a function for the room to it."""
    middle = np.array([*place, size[2] / 2])
    show.set(obstacles=collection("Site", box("Tower", size, location=middle.tolist())))
    return lambda at: np.linalg.norm((np.abs(at - middle) - np.divide(size, 2)).clip(0), axis=-1)


def bank(show, start, width, height, level=0.0):
    """Give a show a ground that rises toward +X. Returns a function for its height."""
    xs, zs = [-900, start, start + width, 900], np.add([0, 0, height, height], level)
    mesh = bpy.data.meshes.new("Field")
    corners = [(x, y, z) for x, z in zip(xs, zs, strict=True) for y in (-900, 900)]
    mesh.from_pydata(corners, [], [(at, at + 2, at + 3, at + 1) for at in (0, 2, 4)])
    show.set(ground=linked("Field", mesh))
    return lambda at: np.interp(at[..., 0], xs, zs)


def _second_fleet(dice, fps):
    """A few drones that fly from the side through the middle of the sky, and back."""
    fleet = new("Guest", "grid", count=dice.randint(2, 12), spacing=3.5, offset=(0, -45, 0))
    fleet.set_limits("outdoor_drones")
    aloft = 5 * fps + fleet.add_takeoff(5 * fps).duration
    place = (dice.uniform(-20, 20), dice.uniform(-10, 30), dice.uniform(10, 40))
    fleet.add_cue("ring", aloft, 35 * fps, spacing=4.5, offset=place)
    fleet.add_landing(aloft + dice.randint(36, 60) * fps, duration=35 * fps)
    fleet.id_data.hide_render = dice.random() < 0.5
    return fleet


def _light(dice, cue):
    if (kind := dice.choice(("", "rainbow", "strobe", "sparkle"))) == "strobe":
        cue.add_behavior(kind, frequency=dice.uniform(1, 10), during="hold")
    elif kind:
        cue.add_behavior(kind, during="always" if kind == "rainbow" else "hold")


def _add_figures(dice, show, count, timing):
    trait = dice.choice(("plain", "fewer", "roles", "globe", "wings", "behavior", "pins"))
    timing |= {"stagger": dice.choice((0, 0, dice.uniform(10, 200)))}
    timing |= {"stagger_order": dice.choice(("x", "z", "center", "random"))}
    timing |= {"easing": dice.choice(("smooth", "smooth", "smoother", "linear"))}
    if trait == "roles":
        return [
            show.add_cue(roles=name, **_figure(dice, side), **timing)
            for name, side in (("Left", -1), ("Right", 1))
        ]
    figure = _figure(dice)
    if trait == "wings":
        figure = {"layout": "mesh", "source": wings(dice), "stick": True}
    elif trait == "globe":
        figure = {"layout": "sphere", "spacing": figure["spacing"], "offset": figure["offset"]}
    slots = dice.randint(count // 4, count - 1) if trait == "fewer" else count
    cue = show.add_cue(count=slots, spare=dice.choice(("hide", "park")), **figure, **timing)
    if trait == "globe":
        cue.add_behavior("rotate", speed=dice.uniform(0.05, 0.8))
    elif trait == "behavior":
        cue.add_behavior(dice.choice(_BEHAVIORS))
    elif trait == "pins":
        for unit, slot in zip(
            dice.sample(range(count), 3), dice.sample(range(count), 3), strict=True
        ):
            cue.pin(unit, slot)
    return [cue]


def launched(count=36, limits="outdoor_drones", spacing=1.5, **settings):
    """A formation that has taken off, and the frame on which it has."""
    show = new("Drone", count=count, spacing=spacing, **settings)
    show.set_limits(limits)
    return show, 1 + show.add_takeoff(1).duration


def land(show, hold=24, **settings):
    last = max(cue.start_frame + cue.duration for cue in show.cues[1:])
    landing = show.add_landing(last + hold, **settings)[1]
    bpy.context.scene.frame_end = int(landing.start + landing.duration) + 10
    return show


def random_show(seed, most=120):
    """One in twenty lasts 20 minutes."""
    dice, scene, is_long = random.Random(seed), bpy.context.scene, seed % 20 == 19
    scene.render.fps, count = (
        dice.choice((24, 25, 30, 60)),
        dice.randint(16, 24 if is_long else most),
    )
    fps, has_markers = scene.render.fps, dice.random() < 0.3
    show = new("Drone", "grid", count=count, spacing=1.5, offset=(dice.uniform(-20, 20), 0, 0))
    show.add_role("Left", share=dice.uniform(0.3, 0.7)), show.add_role("Right", share=1)
    up, down = dice.choice(((2, 2), (2, 2), (3, 1.5), (4, 3)))
    xy, push = dice.choice(((10, 4), (10, 4), (6, 2.5), (3.5, 1.5)))
    show.set_limits("outdoor_drones", max_speed_up=up, max_speed_down=down)
    show.set_limits(max_speed_xy=xy, max_acceleration=push)
    rooms, ground = [_fence(dice, show)] if dice.random() < 0.3 else [], None
    if dice.random() < 0.3:
        size = (dice.uniform(1, 8), dice.uniform(1, 8), dice.uniform(15, 90))
        rooms.append(tower(show, (dice.uniform(-25, 25), dice.uniform(14, 25) + size[1] / 2), size))
    beside = [_second_fleet(dice, fps)] if dice.random() < 0.2 else []
    if dice.random() < 0.2 and not beside:
        ground = bank(show, dice.uniform(-30, 30), dice.uniform(20, 60), dice.uniform(-3, 3), 3)
    frame, arrivals = 1 + show.add_takeoff(1).duration + dice.choice((-50, 0, 40)), {}
    for number in range(8 if is_long else dice.randint(1, 4)):
        timing = {"start": round(frame), "duration": round(fps * dice.uniform(2, 40))}
        if has_markers:
            frame = round(frame + fps * dice.uniform(20, 120))
            scene.timeline_markers.new(f"Beat {number}", frame=frame)
            timing = {"marker": f"Beat {number}", "duration": timing["duration"]}
        for cue in _add_figures(dice, show, count, timing):
            arrivals |= {cue: frame + cue.duration} if has_markers else {}
        if not is_long or number % 2:
            _light(dice, cue)
        frame += timing["duration"] + fps * dice.uniform(1, 10)
        frame = max(frame, fps * 150 * (number + 1) * is_long)
    show.add_landing(round(frame), own_pads=dice.random() < 0.8)
    if dice.random() < 0.2 and not is_long:
        show.add_behavior(dice.choice(("noise", "wave", "flow")))
    limits = OUTDOOR | {"up": up, "down": down, "xy": xy, "push": push}
    return Show(show, limits, arrivals, rooms, ground, beside)
