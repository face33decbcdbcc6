"""More of `every_feature`'s scene: what revisions, music, drills, crowds and games store."""

from typing import Any

import bpy
from characters import bird, gait, jump
from media import sound, strips_of
from scenes import box, collection, curve, linked, new, rigged_walker

_DRILL = "player,section,set,counts,x (steps),y (steps),shoe\n" + "".join(
    f"T{n},Trumpets,{page},{counts},{4 * n + counts},{counts},9\n"
    for page, counts in ((1, 0), (2, 8))
    for n in range(4)
)


def _at(formation: Any, x: float, y: float) -> Any:
    formation.id_data.location = (x, y, 0)
    return formation


def markers_between_frames() -> None:
    """In an empty scene, as a new frame rate moves all that is there."""
    scene = bpy.context.scene
    scene.render.fps = 30
    scene.muster.add_beat_markers(tempo=110, first=1, every=8)
    scene.muster.set_frame_rate(24)


def _parts() -> None:
    show = _at(new("Every Part", count=120), -60, 150)
    kinds = bpy.context.scene.muster.kinds("layout")
    sourced = ("custom", "table", "path", "svg", "image", "mesh", "pieces", "qr", "recording")
    for at, kind in enumerate(each for each in kinds if each not in (*sourced, "stairs")):
        show.cues[0].add_part(kind, count=4, offset=(0, 9 + 9 * at, 0), name=kind)


def _music() -> None:
    m = bpy.context.scene.muster
    m.set_tempo([(1, 150), (5, 150), (9, 120, "gradual")], meter=3, marks=[(2, "A")])
    show = _at(new("Parts", "wall", count=40), 0, 150)
    word = show.add_cue("text", m.bar("A"), m.beats(2), text="O K", size=9, stroke=True)
    word.set(auto_stroke=False, notes="On the drop", sort_sections=False)
    star = word.add_part("star", radius=3, offset=(-9, 0, 0), share=0.3, delay=m.beats(1))
    star.set(color=(1, 0.6, 0), facing="angle", facing_angle=0.5, name="Star")
    star.add_behavior("rotate")
    word.add_behavior("sparkle", falloff_part=star)
    show.add_selection("Dots", range(6), cue=word)
    vee = show.add_cue("v_shape", word.ends + m.beats(1), 20, count=30, mirror=True)
    vee.set(spare_place=(12, 4, 0), facing="angle", facing_angle=0.3)
    wings = linked("Wings", location=(-14, 150, 0))
    show.add_cue("line", vee.ends + 4, 20, count=20, spare_object=wings)
    beat = {"start": m.beat(2), "end": vee.ends + m.beats(1) + 2}
    lit = show.add_behavior("strobe", frequency=1, per_beat=True, falloff_letters="1", **beat)
    lit.add_falloff("words", blend="max", words="2")
    lit.add_falloff("index", blend="subtract", first=0, last=3)
    show.add_behavior("tint", falloff_color=(1, 0.6, 0), start=word.begins + 2, end=m.beat(9))
    show.add_behavior("spring", size=False, turn=True)
    show.set(facing="angle", facing_angle=0.2).add_panel("generator")
    road = curve([(0, 170), (9, 170)], name="Runway")
    times = {"start": m.beat(2), "end": vee.begins + m.beats(1) + 3}
    new("Timed", count=4).set_route("path", curve=road, **times)
    corners = {"points": [(0, 180), (9, 180)], "start": vee.begins + 1}
    new("Timed Points", count=4).set_route("waypoints", **corners)
    new("Timed Chase", count=4).set_route("target", target=wings, start=word.ends + 1)


def _revisions() -> None:
    band = _at(new("Signed", count=12, spacing=1.5), 40, 150).set(keep_apart="on")
    ring = band.add_cue("ring", 10, 50, spacing=1.5)
    ring.add_via([0], (-6, 0, 0))
    zone = box("Zone", (20, 4, 4), location=(40, 153, 0))
    band.add_cue("line", 80, 50, spacing=1.5, inside=zone, offset=(0, 7, 0))
    band.rename_unit(3, "Ana")
    band.approve()
    band.remove_units([7])
    band.add_units(["Ben"])
    band.scale_timing(0.9)
    band.freeze(30)
    ring.set(offset=(1, 0, 0))


def _drill() -> None:
    m = bpy.context.scene.muster
    m.set_venue("college")
    with open("drill.csv", "w") as file:
        file.write(_DRILL)
    band = _at(m.import_drill("//drill.csv"), -35, 0).set(show_names=True)
    band.cues[1].step_off([1], 2)
    band.set_limits(max_stride=1.2)


def _audience() -> None:
    bpy.context.scene.muster.set_site(47.5, 19.04, heading=1.2, altitude=100)
    seats = linked("Seats", bpy.data.cameras.new("Seats"), location=(80, 90, 2))
    show = _at(new("Screen", "qr", text="M3", spacing=0.5, correction="medium"), 80, 150)
    show.set(audience=seats).cues[0].set(face_audience=True, perspective=True, offset=(0, 0, 20))
    words = {"text": "3\n2", "motion": "lines", "pace": 2, "color": (1, 0.5, 0)}
    show.add_behavior("project", background=(0, 0, 0.1), sizing="fit", prefix="Beat", **words)
    models = collection("Figures", box("Head", (3, 3, 3)), box("Arm", (6, 1, 1)))
    solid = show.add_cue("mesh", 40, 40, collection=models, count=30, materials=False)
    solid.set(spread=True, keep_size=True, climb_weight=2, easing="cruise", ramp=0.2)
    solid.add_behavior("far_side", level=0.2, softness=0.4, blend="mix")
    drones = bpy.data.objects["Drones"].muster
    drones.set_limits(fence_margin=2, max_duration=300)
    timing = {"delay": 6, "order": "y", "reverse": True, "lead_time": 0.2, "burn_time": 1}
    figure = drones.cues[-1]
    drones.add_pyro(figure.begins + 4, 2, count=3, payload="Gerb", min_height=3, seed=4, **timing)
    drones.pyro[0].name = "Finale"
    cut = {"in_point": 1, "out_point": 5, "ease": 1, "straight": True}
    _at(new("Cut", count=3), 110, 150).add_cue("recording", 5, 20, path="//flight.csv", **cut)


def _motion_design() -> None:
    title = linked("Title", bpy.data.curves.new("Title", "FONT"), location=(0, 200, 0))
    title.data.body = "Go on"
    letters = bpy.context.scene.muster.split(title, by="letters")
    letters.assemble(1, 40)
    letters.scatter(90, 30)
    net = _at(new("Net", "cloud", count=24, softness=0.4, stretch=(2, 1, 1), seed=3), 30, 200)
    net.set(fit_units=True).set_trails(6, width=0.4).set_links(2, count=3, width=0.1)
    song = sound("song.wav", (200, 0.5, 2, 0.5), (2000, 1, 3, 0.4), seconds=3, rate=8000)
    heard = {"falloff_bands": 3, "falloff_along": "y", "falloff_bars": "z", "falloff_low": 100}
    heard |= {"falloff_high": 3000, "falloff_attack": 0.05, "falloff_release": 0.3}
    net.add_behavior("transform", offset=(0, 0, 1), falloff_sound=song, **heard)
    strip = strips_of(bpy.context.scene).new_sound("Song", "//song.wav", 1, 12)
    net.add_behavior("tint", falloff_sound=strip, loop=True, frame_rate=12)
    for each in bpy.data.sounds:
        each.filepath = "//song.wav"
    _at(new("Spelled", "line", count=4, unit=bpy.data.collections["Models"]), 60, 200).set(
        member_order="list"
    )


def _crowds() -> None:
    walker, beats = rigged_walker(), bpy.context.scene.muster.beats
    rig, walks = walker.rig, [walker.walk]
    walks += [gait(rig, f"Walk {n}", 1.2 + 0.1 * n, 20) for n in range(3)]
    idles = [walker.idle, *(jump(rig, 10 + n) for n in range(3))]
    aside = dict.fromkeys(("left_action", "right_action", "back_action"), walks[1])
    acts = {"walk_action": walks, "idle_action": idles, **aside}
    acts |= dict.fromkeys(("left_stride", "right_stride", "back_stride"), 0.7)
    ours = _at(new("Ours", "line", count=3, unit=rig, spacing=2), 0, 260)
    ours.cues[0].set(jitter=0.2)
    ours.set(discipline=0.6, frozen_poses=2, **acts)
    ours.add_role("Captain", count=1, unit=rig, unit_height=2, unit_length=0.8, **acts)
    theirs = _at(new("Theirs", "line", count=3, spacing=2.3), 0.47, 254)
    melee = ours.add_order("engage", target=theirs, speed=3, distance=1.3, duration=beats(6))
    ours.add_clip(idles, melee.begins + 2, melee.ends + 2, during="engaged", count=2, seed=1)
    ours.add_casualties(melee.begins + 90, beats(2), share=0.3, action=idles, during="engaged")
    theirs.add_order("about_face", duration=beats(1))
    theirs.add_order("wait", duration=beats(1))
    theirs.add_order("scatter", melee.begins + 120, away_from=ours, distance=9, spread=1, speed=3)
    body, flap = bird()
    birds = _at(new("Birds", "sphere", count=6, unit=body, spacing=2), 40, 260)
    birds.set(walk_action=flap, glide_action=flap, climb_effort=0.3, frozen_poses=2)
    birds.add_cue("line", 20, 90, offset=(44, 260, 5), space="world")
    cars = _at(new("Cars", count=2, spacing=6), 80, 260)
    cars.set(unit_radius=1, unit_length=4, turn_radius=6, unit_acceleration=3)
    cars.set(obstacle=box("Rock", (3, 3, 3), location=(80, 235, 1)))
    cars.set_route("destination", goal=(80, 210, 0), speed=8, start=melee.begins + 5)


def _emitters() -> None:
    m, prey = bpy.context.scene.muster, bpy.data.objects["Prey"]
    for name, times in (("Bullets", (9, 30)), ("Volleys", (m.beats(1), m.beats(3)))):
        bullets = _at(new(name, "ring", count=5), 0, 300).set(unit_radius=0)
        bullets.add_cue("ring", 1, 30, radius=9, easing="linear")
        bullets.set_emitter(*times, bursts=12, turn=0.2, aim=prey if name == "Volleys" else None)


JOBS = (_parts, _music, _revisions, _drill, _audience, _motion_design, _crowds, _emitters)
