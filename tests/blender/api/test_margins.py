"""OK means room to the fence, to obstacles and to every drone in the air."""

import random
from math import pi

import bpy
import numpy as np
import pytest
from drone_shows import bank, land, launched, tower
from flight_judge import OUTDOOR, faults, flights, show_json
from measures import close
from scenes import box, collection, curve, key, new
from sweeps import first_case, seeds


def codes(show, **limits):
    return {finding.code for finding in show.check(**limits).errors}


def judged(show, folder, **site):
    show.export_trajectories(folder / "show.skyc")
    return faults(folder / "show.skyc", OUTDOOR, **site)


@pytest.mark.parametrize("metres", [1, 0.01])
@first_case
def test_a_figure_keeps_the_margin_to_the_fence(scene, tmp_path, metres):
    scene.unit_settings.scale_length = metres
    show, aloft = launched(16, spacing=1.5 / metres)
    place = np.array([25.495, 0, 20]) / metres
    show.add_cue("grid", aloft, 300, count=9, spacing=4.5 / metres, offset=place.tolist())
    corners = np.array([(-30, -30), (30, -30), (30, 17), (-30, 17)]) / metres
    land(show).set_limits(geofence=curve(corners.tolist(), closed=True))
    report = show.check()
    assert "geofence" in codes(show) and "geofence" not in codes(show, fence_margin=0)
    assert report.min_fence_room == pytest.approx(0.005, abs=1e-3)
    assert show.make_safe().min_fence_room > 3

    def room(at):
        return np.minimum(30 - np.abs(at[..., :2]).max(-1), 17 - at[..., 1])

    assert judged(show, tmp_path, rooms=[room]) == {}


@pytest.mark.parametrize("seed", seeds(6))
def test_the_room_to_an_obstacle_is_exact_between_frames(scene, seed):
    dice, scene.frame_end = random.Random(seed), 40
    flyer = new("A", "line", count=3, spacing=4, offset=(-60, 0, 10)).set(keep_apart="off")
    flyer.add_cue("line", 1, dice.uniform(8, 39), spacing=4, offset=(60, dice.uniform(-2, 2), 12))
    mast = box(size=(0.2, 0.2, 40), location=(dice.uniform(-9, 9), dice.uniform(5, 9), 20))
    start, drift = np.array(mast.location), np.array([dice.uniform(-9, 9), 0, 0]) * (seed % 2)
    if seed % 2:
        for at in range(1, 41):
            key(mast, "location", (at, (start + drift * (at - 1) / 39).tolist()))
    frames = np.arange(1, 41)
    ways = flyer.sample(frames).positions - (start + drift * (frames[:, None] - 1) / 39)[:, None]
    dense = ways[:-1] + np.linspace(0, 1, 2000)[:, None, None, None] * np.diff(ways, axis=0)
    least = np.linalg.norm((np.abs(dense) - (0.1, 0.1, 20)).clip(0), axis=-1).min()
    report = flyer.set(obstacles=collection("Site", mast)).check(
        aircraft=True, min_distance=least + 0.01
    )
    assert report.min_obstacle_room == pytest.approx(least, abs=3e-3)
    assert "obstacle" in {each.code for each in report.errors}
    assert "obstacle" not in codes(flyer, aircraft=True, min_distance=least - 0.01)


@pytest.mark.parametrize("place", [(0, 16), (1, 31)], ids=["on the way", "in the figure"])
def test_aircraft_keep_their_distance_from_a_tower(tmp_path, place):
    show, aloft = launched(16)
    show.add_cue("grid", aloft, 500, spacing=4.5, offset=(0, 32, 20))
    room = tower(land(show), place, (3, 3, 60))
    assert show.make_safe().min_obstacle_room > 3 - 1e-3
    assert judged(show, tmp_path, rooms=[room]) == {}


@pytest.mark.parametrize("fleets", [1, 2])
@pytest.mark.parametrize("hover", [0, 0.5, 2.0])
def test_nobody_crosses_close_over_a_drone_in_the_air(scene, fleets, hover):
    def fly(name, pads, tops, ends):
        show = new(name, "custom", points=pads).set(keep_apart="off")
        show.set_limits("outdoor_drones")
        for at, points in enumerate((tops, ends, [(x, y, 0) for x, y, _ in ends])):
            show.add_cue("custom", 130 + 220 * at, 200, points=points, assignment="index")
        return show

    scene.frame_end = 800
    ways = [[(0, 0, 0), (0, 0, hover), (0, 0, hover)], [(-20, 0, 0), (-20, 0, 2.55), (20, 0, 2.55)]]
    groups = [ways] if fleets == 1 else [[way] for way in ways]
    for show in [fly("A", *map(list, zip(*group, strict=True))) for group in groups]:
        report = show.check()
        assert {each.code for each in report.errors} == ({"distance"} if hover else set())
        assert not hover or report.min_distance == pytest.approx(2.55 - hover, abs=1e-3)


def test_the_pads_are_the_fleet(tmp_path):
    show, aloft = launched(25)
    figure = show.add_cue("ring", aloft, 500, count=25, rings=2, spacing=4, offset=(0, 0, 20))
    land(show).cues[0].set(count=20)
    assert show.count == 20 and "fleet" in codes(show)
    with pytest.raises(ValueError, match="25 slots for 20 drones"):
        show.export_trajectories(tmp_path / "a.zip")
    assert show.make_safe().ok and show.cue_list[figure.index].count == 20
    assert judged(show, tmp_path) == {} and flights(tmp_path / "show.skyc")[1].shape[1] == 20


def test_a_hidden_fleet_takes_part_and_exports_check_against_it(scene, tmp_path):
    fleets = []
    for side in (-1, 1):
        show, aloft = launched(4, spacing=4, offset=(20 * side, 0, 0))
        show.add_cue("grid", aloft, 400, spacing=4, offset=(-20 * side, 0.5, 8))
        fleets.append(land(show, duration=400))
    assert all(fleet.make_safe().ok for fleet in fleets)
    frames = range(1, scene.frame_end, 20)
    before = fleets[0].sample(frames).positions
    fleets[1].id_data.hide_render = True
    close(fleets[0].sample(frames).positions, before)
    fleets[1].export_trajectories(tmp_path / "other.skyc")
    assert judged(fleets[0], tmp_path, beside=[tmp_path / "other.skyc"]) == {}
    fleets[1].keep_apart = fleets[0].keep_apart = "off"
    for fleet in fleets:
        assert "distance" in codes(fleet)
        for name in ("a.skyc", "a.zip"):
            with pytest.raises(ValueError, match="come within"):
                fleet.export_trajectories(tmp_path / name)


def test_a_recording_that_comes_back_gives_each_drone_its_own_track(tmp_path):
    show, aloft = launched(12, spacing=4)
    show.add_cue("ring", aloft, 300, spacing=5, offset=(0, 0, 15)).add_behavior("rotate", speed=0.1)
    land(show, 1100, duration=300).make_safe()
    show.export_trajectories(path := tmp_path / "a.skyc")
    scene = bpy.data.scenes.new("Other")
    again = scene.muster.import_trajectories(path)
    again.add_cue("grid", aloft + 320, 300, spacing=5, offset=(0, 9, 20))
    again.add_cue("recording", aloft + 700, 400, path=path)
    assert again.make_safe().ok
    close(*again.sample([1, scene.frame_end]).positions, 1e-3)


@pytest.mark.parametrize(("start", "level"), [(8, 0), (-3, 40), (-20, -7)])
@first_case
def test_a_bank_bends_no_figure(scene, tmp_path, start, level):
    show, aloft = launched(16)
    ground = bank(show, start, 5, 6, level)
    sky = {"spacing": 7, "offset": (0, 0, 35), "rotation": (pi / 2, 0, 0)}
    ring = show.add_cue("ring", aloft, 600, **sky)
    report = land(show).make_safe()
    assert report.ok
    pads, held = show.sample([1, ring.start + ring.duration]).positions
    close(pads[:, 2], ground(pads), 1e-4)
    close(held.mean(0), (0, 0, pads[:, 2].mean() + 35), 1e-3)
    assert np.ptp(np.linalg.norm(held - held.mean(0), axis=1)) < 1e-3
    assert judged(show, tmp_path, ground=ground) == {}
    places = flights(tmp_path / "show.skyc")[1]
    ceiling = show_json(tmp_path / "show.skyc")["settings"]["validation"]["maxAltitude"]
    assert ceiling == pytest.approx(150 + pads[:, 2].mean(), abs=1e-3)
    assert report.max_altitude == pytest.approx((places[..., 2] - ground(places)).max(), abs=0.03)


def test_the_time_in_the_air_is_measured_and_limited(scene, tmp_path):
    show, _ = launched(4, spacing=4)
    report = land(show, 24 * 100).check()
    frames = np.arange(1, scene.frame_end)
    seconds = (show.sample(frames).positions[:, 0, 2] > 0.02).sum() / 24
    assert report.ok and report.max_duration == pytest.approx(seconds, abs=0.1)
    assert show.check(max_duration=seconds + 1).ok
    (error,) = show.make_safe(max_duration=seconds - 1).errors
    assert error.code == "duration" and error.value == report.max_duration
    show.export_trajectories(tmp_path / "a.skyc", force=True)
    assert "forced" in show_json(tmp_path / "a.skyc")["meta"]["title"]


@pytest.mark.parametrize("kind", ["packed", "with slack", "imported", "from the sidebar"])
@first_case
def test_an_early_takeoff_is_a_warning_with_a_fix(scene, tmp_path, kind):
    def early(show):
        return [each for each in show.check().findings if each.code == "early_takeoff"]

    show, aloft = launched(9)
    if kind == "from the sidebar":
        show.cues[1].remove()
        with bpy.context.temp_override(object=show.id_data):
            bpy.ops.muster.add_takeoff()
        assert early(show) == []
        return
    ring = show.add_cue(
        "ring", aloft + 200 * (kind == "with slack"), 400, spacing=5, offset=(0, 0, 20)
    )
    assert land(show).make_safe().ok
    start = ring.start
    if kind == "imported":
        show.export_trajectories(tmp_path / "a.skyc")
        show = bpy.data.scenes.new("Other").muster.import_trajectories(tmp_path / "a.skyc")
    show.fix(*early(show))
    assert early(show) == [] and show.check().ok
    assert (ring.start == start) == (kind != "packed")


def test_detours_go_round_a_drone_that_hovers_low(scene):
    low, high = (new(name, count=1, offset=(x, 0, 0)) for name, x in (("Low", 0), ("High", -20)))
    for show, height in ((low, 2), (high, 3)):
        show.set_limits("outdoor_drones")
        show.add_takeoff(130, height)
    high.add_cue("grid", 250, 300, offset=(20, 0.2, 3))
    high.add_cue("grid", 560, 100, offset=(20, 0.2, 0))
    low.add_cue("grid", 560, 100)
    scene.frame_end = 670
    assert high.check().ok and high.check().min_distance < 4


@pytest.mark.parametrize(("start", "width", "height"), [(16.6, 0.1, 30), (7, 4, 12)])
def test_drones_keep_clear_of_a_cliff_and_arch_over_a_bank(tmp_path, start, width, height):
    show, aloft = launched(6, spacing=4)
    ground = bank(show, start, width, height)
    show.add_cue("ring", aloft, 400, radius=6, offset=(10 if height > 20 else 25, 0, 16))
    assert codes(land(show)) & {"obstacle", "low_flight"}
    assert show.make_safe().ok and judged(show, tmp_path, ground=ground) == {}
    places = flights(tmp_path / "show.skyc")[1]
    assert height < 20 or places[..., 0].max() < start - 2.5


def test_the_margin_follows_a_distance_that_is_given_with_a_set():
    show = new("A")
    show.set_limits("outdoor_drones", min_distance=5)
    assert show.limits["fence_margin"] == 5
