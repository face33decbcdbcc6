import json
import zipfile
from math import pi, radians
from xml.etree import ElementTree

import bpy
import numpy as np
import printed_sheets
import pypdf
import pytest
import segno
from drone_shows import OUTDOOR, land, launched
from flight_judge import faults, show_json
from measures import close, spacing
from scenes import box, key, new, save
from sold_show import LOGO, UPRIGHT, audience, bird, globe, sold_show
from sweeps import long, seeds


def at_rest(show, cue, later=0):
    now = show.sample([cue.ends.frame + later])
    is_lit = now.colors[0, :, :3].max(1) > 0.02
    return now.positions[0, is_lit], now.colors[0, is_lit, :3]


def codes(report):
    return [each.code for each in report.findings]


def seen_from(camera, points):
    bpy.context.view_layer.update()
    own = np.c_[points, np.ones(len(points))] @ np.array(camera.matrix_world.inverted()).T
    return own[:, :2] / -own[:, 2:3]


def figure(show, layout, height=40, **settings):
    start = max(cue.ends.frame for cue in show.cues[1:]) + 120
    return show.add_cue(layout, start, 2400, rotation=UPRIGHT, offset=(0, 0, height), **settings)


@pytest.mark.parametrize(("text", "count", "most"), [("DREAM", 300, 190), ("Love", 120, 105)])
def test_spread_art_needs_less_room_and_is_saved(text, count, most, tmp_path):
    show = new("A", "text", text=text, count=count, size=150, spread=True)
    points = show.sample([1]).positions[0]
    assert np.ptp(points[:, 0]) * 3.15 / spacing(points) < most
    bpy.ops.wm.open_mainfile(filepath=str(save(tmp_path)))
    close(bpy.data.objects["A"].muster.sample([1]).positions[0], points, 1e-4)


def test_a_moving_mesh_is_spread_for_all_its_poses():
    source, least = bird(rise=25), []
    for spread in (False, True):
        show = new("A", "mesh", count=80, source=source, stick=True, spread=spread)
        least.append(min(map(spacing, show.sample(range(1, 240, 12)).positions)))
    assert least[1] > 1.2 * least[0]


def test_make_safe_keeps_sizes_together_heights_and_what_is_to_keep_its_size(tmp_path):
    (logo := tmp_path / "logo.svg").write_text(LOGO)
    show = launched(40)[0]
    digits = [figure(show, "text", text=each, size=25) for each in "81"]
    kept = figure(show, "text", text="HI", size=20, keep_size=True)
    art = figure(show, "svg", path=logo, size=60)
    lowest = at_rest(show, digits[1])[0][:, 2].min()
    report = land(show).make_safe()
    assert report.ok and codes(report).count("resized") == 3
    eight, one, word = (at_rest(show, cue)[0] for cue in (*digits, kept))
    assert np.ptp(eight[:, 2]) == pytest.approx(np.ptp(one[:, 2]), 0.05) and np.ptp(one[:, 2]) > 30
    close(one[:, 2].min(), lowest, 0.4)
    assert 18 < np.ptp(word[:, 0]) <= 20.01 and 8 < len(word) < 40 == len(at_rest(show, art)[0])
    art.set(color=(0, 0, 0))
    assert "dark_cue" in codes(show.check())


def test_a_climb_cruises():
    show, frame = launched(9, spacing=4)
    climb = show.add_cue("grid", frame, spacing=4, offset=(0, 0, 66))
    assert land(show).make_safe().ok and climb.easing == "cruise"
    assert 30.4 < climb.duration / 24 < 31.2


@pytest.mark.parametrize("seed", seeds(3))
@pytest.mark.parametrize("how", ["lying", "upright"])
def test_a_figure_faces_the_audience_and_looks_right_from_there(seed, how):
    dice = np.random.default_rng(seed)
    turn, far = dice.uniform(-pi, pi), dice.uniform(90, 200)
    camera = audience((far * np.sin(turn), -far * np.cos(turn), 2), 60)
    show = new("A", "grid", count=4).set(audience=camera)
    placed = {"offset": (0, 0, 60), "rotation": UPRIGHT if how == "upright" else (0, 0, 0)}
    cue = show.add_cue("qr", 1, text=f"Seed {seed}", spacing=2, face_audience=True, **placed)
    points = at_rest(show, cue)[0]
    close((points[:, :2] @ camera.location[:2]) / far, 0, 1e-3)
    picture = seen_from(camera, at_rest(show, cue.set(perspective=True))[0])
    modules = np.array([list(row) for row in segno.make_qr(f"Seed {seed}", error="l").matrix])
    cells = (picture - picture.min(0)) / np.ptp(picture[:, 0]) * (len(modules) - 1)
    close(cells, cells.round(), 0.01)
    found = np.zeros_like(modules)
    found[-1 - cells[:, 1].round().astype(int), cells[:, 0].round().astype(int)] = 1
    assert (found == modules).all()


def test_spares_hide_behind_the_figure_and_the_far_side_is_dim():
    show, frame = launched(120)
    show.set(audience=(camera := audience((200, 0, 2), 50)))
    ball = show.add_cue("mesh", frame, source=globe(20), count=90, offset=(0, 0, 50))
    now = show.sample([ball.ends.frame])
    points, colors = at_rest(show, ball)
    spares = now.positions[0, ~now.colors[0, :, :3].any(1)]
    assert len(spares) == 30 and spares[:, 0].max() < -15
    assert np.abs(seen_from(camera, spares)).max() < np.abs(seen_from(camera, points)).max()
    is_clear = np.abs(points[:, 2] - 50) > 1
    close(colors[is_clear], np.where(points[is_clear, 2:] > 50, (0, 1, 0), (0, 0, 1)), 0.01)
    ball.add_behavior("far_side", level=0)
    assert at_rest(show, ball)[0][:, 0].min() > -6


def test_a_mesh_takes_its_materials_colors_as_they_are_edited():
    (source := box()).data.materials.append(material := bpy.data.materials.new("Paint"))
    show = new("A", "mesh", count=9, source=source)
    for color in ((1, 0, 0, 1), (0, 0.5, 1, 1)):
        material.diffuse_color = color
        if material.node_tree:
            material.node_tree.nodes["Principled BSDF"].inputs[0].default_value = color
        close(show.sample([1]).colors[0], color)
    show.cues[0].set(materials=False)
    close(show.sample([1]).colors, 1)


def screen(**settings):
    show = new("A", "grid", count=41 * 15, columns=41, rotation=UPRIGHT)
    return show, show.cues[0].add_behavior("project", **settings)


def lit(show, frame):
    return show.sample([frame]).colors[0, :, 0].reshape(15, 41) > 0.5


def test_text_scrolls_and_sticks_to_its_figure():
    show = screen(text="I", motion="scroll", pace=1)[0]
    columns = [np.nonzero(lit(show, frame))[1].mean() for frame in (25, 49)]
    close(abs(columns[1] - columns[0]), 15, 0.8)
    first, later = (show.sample([frame]) for frame in (25, 49))
    xs = [each.positions[0, each.colors[0, :, 0] > 0.5, 0].mean() for each in (first, later)]
    assert xs[1] < xs[0] and lit(show, 25).any(1).all()
    before = lit(show, 37)
    show.id_data.rotation_euler.z = 2
    show.cues[0].set(rotation=(pi / 2, 0, 0.9)).add_behavior("rotate")
    assert (lit(show, 37) == before).all()


@pytest.mark.parametrize("on", ["beats", "markers"])
def test_a_countdown_steps_through_its_lines(scene, on):
    scene.muster.set_tempo([(1, 100), (6, 150)])
    frames = [scene.muster.beat(at).frame for at in (5, 7, 9)]
    for frame in frames:
        scene.timeline_markers.new("Count", frame=int(frame))
    timing = {"motion": "lines", "pace": 0.5, "per_beat": True, "start": scene.muster.beat(5)}
    timing["fade_in"] = 0
    show = screen(text="8\n-\n1", **timing if on == "beats" else {"motion": "markers"})[0]
    sizes = [(lit(show, at + 1).any(1).sum(), lit(show, at + 1).any(0).sum()) for at in frames]
    assert sizes[0][0] > 12 > 4 > sizes[1][0] > 0 and sizes[2][0] > 12 and sizes[2][1] < sizes[0][1]
    assert (lit(show, frames[1] - 1.5) == lit(show, frames[0] + 1)).all()


def test_lines_of_several_scripts_have_one_size_and_lost_markers_are_told():
    show, text = screen(text="\u0419\nF", motion="lines")
    assert lit(show, 30).any(1).sum() > 8 < lit(show, 2).any(1).sum()
    assert text.set(motion="markers") and "no_flashes" in codes(show.check())


def test_a_preset_that_faced_an_audience_plays_without_one(scene, tmp_path):
    show = new("A", "ring").set(audience=audience())
    show.cues[0].set(face_audience=True)
    lost = show.save_preset(path := tmp_path / "a.json")
    assert "audience" in lost[0]
    close(scene.muster.from_preset(path).sample([1]).positions[..., 2], 0)


def small_show():
    show, frame = launched(6, spacing=4)
    show.shift_timing(120)
    line = show.add_cue("line", frame + 120, 600, spacing=5, offset=(0, 0, 30))
    return land(show, 480), line


def drones_in(path):
    return [each["settings"] for each in show_json(path)["swarm"]["drones"]]


def test_pyro_and_yaw_are_checked_and_written_only_when_asked_for(tmp_path):
    (show, line), path = small_show(), tmp_path / "a.skyc"
    show.set(audience=(camera := audience())).make_safe()
    show.export_trajectories(path)
    assert not {"pyro", "yawControl"} & drones_in(path)[0].keys()
    close(show_json(path)["environment"]["cameras"][0]["position"], camera.location, 1e-3)
    salvo = show.add_pyro(line.ends + 24, 3, units=[1, 4], delay=48, payload="=Star", lead_time=0.5)
    key(
        show.id_data,
        "rotation_euler",
        (line.ends.frame, (0, 0, 0)),
        (line.ends.frame + 400, (0, 0, 0.5)),
    )
    show.export_trajectories(path, force=True, yaw=True)
    drones, second = drones_in(path), (line.ends.frame + 23) / 24
    assert salvo.units == [at for at, each in enumerate(drones) if "pyro" in each] == [1, 4]
    events = sorted(drones[at]["pyro"]["events"][0] for at in (1, 4))
    close([each[:2] for each in events], [(second, 2), (second + 2, 2)], 1e-3)
    payload = drones[1]["pyro"]["payloads"][events[0][2]]
    assert payload == {"name": "=Star", "duration": 10, "prefireTime": 0.5}
    close(radians(drones[0]["yawControl"]["setpoints"][-1][1]), -0.5, 1e-3)
    show.set_limits(max_turn_rate=0.01)
    assert "yaw" in codes(show.export_trajectories(path, force=True, yaw=True))
    times, yaws = np.transpose(drones_in(path)[0]["yawControl"]["setpoints"])
    assert np.abs(np.radians(np.diff(yaws)) / np.diff(times)).max() <= 0.01
    show.add_pyro(130, 3, count=6)
    errors = {each.code: each.units for each in show.check().errors}
    assert errors["pyro_twice"] == (1, 4) and len(errors["pyro_low"]) == 6
    close(salvo.ends.frame, salvo.start + 48 + 240)
    assert show.add_pyro(-50, 4) and "pyro_outside_range" in codes(show.check())
    show.set_limits("none")
    with pytest.raises(ValueError, match="channel 3"):
        show.export_trajectories(path)


def test_a_figure_goes_into_an_imported_show_and_nothing_is_lost(scene, tmp_path):
    (show, line), path = small_show(), tmp_path / "a.skyc"
    show.add_pyro(line.ends + 240, count=1)
    scene.muster.set_site(60, 10, 0)
    show.make_safe(), show.export_trajectories(path)
    scene.muster.set_site(None, None, 0)
    cut, fired = 20, (line.ends.frame + 239) / 24
    bpy.data.objects.remove(show.id_data)
    made = scene.muster.import_trajectories(path)
    whole, first = made.sample(range(1, scene.frame_end)).positions, made.cues[0].set(out_point=cut)
    ring = made.add_cue("ring", first.played_until, 480, radius=9, offset=(0, 0, 30))
    rest = made.add_cue("recording", ring.ends + 48, 480, path=path, in_point=cut)
    close(made.sample([first.played_until]).positions[0], whole[24 * cut], 1e-3)
    later = rest.ends.frame + 48 + np.arange(48, len(whole) - 24 * cut)
    close(made.sample(later).positions, whole[24 * cut + 48 :], 1e-3)
    timing = ring.duration, rest.duration
    report = made.make_safe()
    assert report.ok and scene.frame_end >= rest.played_until > later[-1] - 48
    assert (ring.duration, rest.duration) == timing
    with pytest.raises(ValueError, match="past the show's end"):
        rest.set(in_point=900)
    made.export_flight_plan(plan := tmp_path / "plan.pdf")
    told = "\n".join(printed_sheets.lines(plan))
    assert "1 of Gerb, as imported" in told and "60.0000000, 10.0000000" in told
    made.export_trajectories(path, force=True)
    (event,) = (each["pyro"]["events"][0] for each in drones_in(path) if "pyro" in each)
    close(event[0], fired - cut + (rest.ends.frame + 47) / 24, 2e-3)


def test_the_storyboard_and_the_flight_plan(scene, tmp_path):
    show, line = small_show()
    show.set(audience=audience((0, -100, 2))).make_safe()
    show.rename_unit(0, "<b>A&B")
    show.export_charts(path := tmp_path / "x.pdf")
    pages = [page.extract_text() for page in pypdf.PdfReader(path).pages]
    seconds = (line.ends.frame - 1) / 24
    assert len(pages) == 5 and f"Complete 0:{seconds:04.1f}" in pages[2]
    show.export_flight_plan(path, paper="a4")
    told, report = "\n".join(printed_sheets.lines(path)), show.check()
    assert f"Top climb | 2.00 m/s | {report.max_speed_up:.2f} m/s" in told and "<b>A&B" in told
    flown = show.sample(range(1, scene.frame_end, 3)).positions.reshape(-1, 3)
    assert f"{np.linalg.norm(flown[:, :2] - (0, -100), axis=1).min():.0f}" in told
    with pytest.raises(ValueError, match="set_site"):
        show.export_flight_plan(path := tmp_path / "x.kmz")
    scene.muster.set_site(60, 10, 0)
    show.export_flight_plan(path)
    root = ElementTree.fromstring(zipfile.ZipFile(path).read("doc.kml"))
    places = {
        each.findtext("{*}name"): np.array(json.loads(f"[[{text.replace(' ', '],[')}]]"))
        for each in root.iterfind(".//{*}Placemark")
        for text in [each.findtext(".//{*}coordinates")]
    }
    # +X is north, so -Y is east. A degree has 55,800 m that way, and 111,412 m to the north.
    close(places["Audience"][0, :2], (10 + 100 / 55_800, 60), 1e-6)
    close((places["Flown area"][:, 1].max() - 60) * 111_412, flown[:, 0].max(), 0.2)
    assert "<b>A&B" in places


@long
def test_the_whole_show_passes_the_judge(tmp_path):
    show = sold_show(tmp_path)
    assert show.make_safe(shorten=True).ok
    show.export_trajectories(path := tmp_path / "show.skyc")
    assert not faults(path, OUTDOOR)
