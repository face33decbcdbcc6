"""Scaling a formation's timing gives the same poses at the scaled frames, for every kind."""

import random

import bpy
import numpy as np
import pytest
from measures import close
from scenes import box, curve, curves_of, key, linked, muster, new, rigged_walker

ORIGIN = 7
FRAMES = np.arange(ORIGIN, 260, 6.3)
KINDS = [
    (noun, name)
    for noun, registry in muster("core.schema.registry").REGISTRIES.items()
    for name, kind in registry.items()
    if noun != "layout" or any(param.time for param in kind.params.values())
]


def assert_scales(formation, dice, tolerance=2e-3, arrays=("positions", "scales", "colors")):
    """Rates and the keys of other objects are left alone, so this changes those by itself."""
    factor = dice.choice((0.5, dice.uniform(0.4, 0.9), dice.uniform(1.1, 3)))
    before = formation.sample(FRAMES)
    formation.scale_timing(factor)
    store = muster("host.stored.store")
    for item in muster("host.stored.links").items_in(formation):
        for name, (holder, param) in store.settings_of(item).items():
            if param.time == "rate":
                setattr(holder, name, getattr(holder, name) / factor)
    for obj in bpy.data.objects:
        for each in curves_of(obj) if obj != formation.id_data and obj.animation_data else ():
            for point in each.keyframe_points:
                point.co.x = ORIGIN + (point.co.x - ORIGIN) * factor
            each.update()
    after = formation.sample(ORIGIN + (FRAMES - ORIGIN) * factor)
    assert any(np.ptp(getattr(before, name), axis=0).max() > 0.1 for name in arrays)
    for name in arrays:
        close(getattr(after, name), getattr(before, name), tolerance)


def needs(kind, tmp_path):
    prey = linked("Prey")
    key(prey, "location", (ORIGIN, (4, -9, 0)), (90, (12, -3, 0)), (150, (12, 9, 0)))
    (path := tmp_path / "show.csv").write_text(
        "unit,time,x,y,z\n"
        + "".join(f"{n},{t},{n + t},{t * t / 9},0\n" for n in range(6) for t in range(9))
    )
    image = bpy.data.images.new("Picture", 4, 4)
    image.pixels = np.linspace(0, 1, 64)
    known = {"object": prey, "curve": curve([(0, 0), (0, -9), (9, -9)]), "image": image}
    known |= {"mesh": box("Source", (6, 6, 6)), "trajectories": path}
    own = {
        name: known[param.type]
        for name, param in kind.params.items()
        if param.type in known and not param.optional and (param.carries or not param.when)
    }
    return own | (
        {"points": [(0, 0), (0, -6), (5, -6)], "waits": [4, 9, 0]} if "waits" in kind.params else {}
    )


def busy_times(params, dice):
    """Another value than the usual for each time that is in use, but for rates."""
    values = {}
    for name, param in params.items():
        if param.type == "float" and param.time not in ("", "rate") and name not in ("lead",):
            span = (90, 200) if name == "end" else (15, 40) if param.unit == "frame" else (1.2, 2.5)
            values[name] = dice.uniform(*span)
    return values


@pytest.mark.parametrize(("noun", "name"), KINDS)
def test_every_kind(noun, name, tmp_path):
    dice, registry = random.Random(name), muster("core.schema.registry").REGISTRIES[noun]
    kind = registry[name]
    formation = new(count=6).set(time_origin=ORIGIN, keep_apart="off")
    morph = formation.add_cue("ring", 20, 50, stagger=9, dark=True)
    own = needs(kind, tmp_path) | busy_times(kind.params, dice)
    if noun == "layout":
        formation.add_cue(name, 80, 30, **own | ({"count": 6} if name != "recording" else {}))
    elif noun == "behavior":
        # Flocking is steering.
        own |= {"weight": 0} if kind.steers else {}
        shared = busy_times(registry.shared.PARAMS, dice)
        morph.add_behavior(name, **own, **shared, during="hold")
        formation.add_behavior(name, **own, during="morph")
    elif noun == "route":
        formation.set_route(name, **own, easing="smooth")
    else:
        if name == "engage":
            own["target"] = new("Foe", count=1, offset=(0, -300, 0)).id_data
        formation.add_order("move", to=(3, -4))
        formation.add_order(name, start=dice.uniform(30, 60), **own)
        formation.add_order("face", toward=(9, 9))
    # A spring's steps are those of real time.
    assert_scales(formation, dice, 0.05 if kind.springs else 2e-3)


@pytest.mark.parametrize("seed", range(3))
def test_a_battle_with_all_that_follows_something(seed, scene):
    dice, army = random.Random(seed), new(count=20).set(time_origin=ORIGIN, keep_apart="off")
    army.add_role("Horse", count=5, place="rear")
    first = army.add_order("move", to=(dice.uniform(-4, 4), -5), speed=4)
    army.add_order("about_face", start=first.ends + 7)
    turn = army.add_order("wheel", angle=1, speed=5)
    line = army.add_cue("wedge", start=first.begins + 10, speed=5)
    line.add_behavior("transform", offset=(0, 0, 1), start=30, end=line.ends + 40)
    army.add_casualties(start=line.ends + 3, duration=20, share=0.2)
    ride = army.add_cue("line", start=turn.begins - 5, duration=20, roles="Horse")
    ride.set_route("destination", goal=(9, 9), speed=6)
    army.cues[0].key(10, scale=1).key(50, scale=1.2)
    frames = [each.frames for each in army.orders]
    assert_scales(army, dice, 0.01)
    factor = army.time_scale
    close(
        [each.frames for each in army.orders], ORIGIN + (np.array(frames) - ORIGIN) * factor, 0.02
    )


def test_a_clip_comes_and_goes_at_the_scaled_frames():
    walker = rigged_walker()
    band = new(count=4, unit=walker.rig).set(time_origin=ORIGIN)
    clip = band.add_clip(walker.idle, 27, 67, blend=8, delay=10)
    band.scale_timing(1.5)
    close([clip.start, clip.end, clip.blend, clip.delay], [37, 97, 12, 15])


def test_steering_keeps_up_with_the_new_pace():
    steering = new().set_steering(max_speed=3, acceleration=6)
    steering.id_data.muster.scale_timing(0.5)
    close([steering.max_speed, steering.acceleration], [6, 24])
