"""What Check passes for aircraft can be flown."""

import random
from math import pi

import bpy
import numpy as np
import pytest
from drone_shows import land, launched
from flight_judge import INDOOR, OUTDOOR, faults, flights, least_distance
from measures import close
from scenes import box, curve, muster, new, select
from sweeps import first_case, long, seeds


def errors(show, **limits):
    return {finding.code for finding in show.check(**limits).errors}


def with_figure(**settings):
    show, aloft = launched(16)
    figure = {"spacing": 4.5, "offset": (0, 0, 20)} | settings
    show.add_cue("grid", aloft, 700, **figure)
    return land(show)


@pytest.mark.parametrize("seed", seeds(3))
@first_case
def test_spares_hover_dark_beside_the_figure(scene, tmp_path, seed):
    dice = random.Random(seed)
    count, spare = dice.randint(20, 50), ("hide", "park")[seed % 2]
    few, (show, aloft) = dice.randint(0, count - 1), launched(count)
    sky = {"spacing": 4.5, "offset": (0, 0, dice.uniform(20, 40)), "spare": spare}
    cues = [
        show.add_cue("sphere", aloft + 900 * at, 800, count=n, **sky)
        for at, n in enumerate((count, few, count))
    ]
    cues[1].add_behavior("swirl", speed=0.1)
    assert land(show).make_safe().ok
    assert show.sample(range(1, scene.frame_end, 50)).visible.all()
    held = show.sample([cues[1].start + cues[1].duration])
    spares = held.positions[0][held.colors[0, :, :3].max(1) == 0]
    assert len(spares) == count - few and spares[:, 2].min() > 3
    assert np.linalg.norm(spares - sky["offset"], axis=1).max() < 45
    show.export_trajectories(tmp_path / "show.zip")
    assert faults(tmp_path / "show.zip", OUTDOOR) == {}


def test_what_cannot_be_flown_is_an_error(scene):
    show = with_figure()
    assert errors(show) == set()
    figure, end = show.cues[2], scene.frame_end
    figure.set(offset=(0, 0, 4), rotation=(pi / 2, 0, 0))
    assert {"underground", "low_flight"} <= errors(show)
    figure.set(offset=(0, 0, 2), rotation=(0, 0, 0))
    assert "low_flight" in errors(show)
    figure.set(offset=(0, 0, 20))
    for scene.frame_end in (end - 30, 900):
        assert errors(show) == {"not_landed"}
    show.fix(show.check().errors[0])
    scene.frame_start = 100
    assert "starts_in_air" in errors(show)
    assert show.check(200, 400).ok


@long
def test_a_missing_takeoff_and_landing_are_added_by_their_fixes():
    show = new("A", count=9, spacing=1.5)
    show.add_cue("ring", 10, 400, spacing=4, offset=(0, 0, 15))
    for fix in ("add_takeoff", "add_landing"):
        report = show.make_safe(limits="outdoor_drones")
        show.fix(next(finding for finding in report.errors if finding.fix == fix))
    assert show.make_safe().ok


def test_drones_must_not_touch_below_the_floor():
    show = new("A", "custom", points=[(0, 0, 0), (0.02, 0, 0)])
    assert errors(show, limits="outdoor_drones") == {"overlap"}


def test_climb_and_descent_have_their_own_limits():
    show = with_figure()
    for limits, word in (({"max_speed_up": 1.9}, "climb"), ({"max_speed_down": 1.9}, "descent")):
        assert {word in each.message for each in show.check(**limits).errors} == {True}
    assert show.check(max_speed_z=1, max_speed_up=2, max_speed_down=2).ok


@pytest.mark.parametrize("shape", ["box", "low box", "outline", "face"])
@first_case
def test_the_fence_holds_the_figure(shape):
    show = with_figure(offset=(30, 0, 20))
    fences = {
        "box": lambda: box(size=(60, 60, 50), location=(0, 0, 25)),
        "low box": lambda: box(size=(90, 90, 18), location=(0, 0, 9)),
        "outline": lambda: curve([(-30, -30), (30, -30), (30, 30), (-30, 30)], closed=True),
        "face": lambda: (bpy.ops.mesh.primitive_plane_add(size=60), bpy.context.object)[1],
    }
    show.set_limits(geofence=fences[shape]())
    assert errors(show) == {"geofence"}
    assert show.make_safe().ok
    reached = show.sample(range(1, bpy.context.scene.frame_end, 9)).positions.max((0, 1))
    assert reached[2] < 18 if shape == "low box" else reached[0] < 30
    with pytest.raises(ValueError, match="geofence is open"):
        show.set_limits(geofence=curve([(0, 0), (9, 0), (9, 9)]))
    show.set_limits("indoor_drones")
    assert show.limits["geofence"]


@pytest.mark.parametrize("seed", seeds(6))
def test_layers_keep_the_distance_and_bring_each_drone_home(scene, tmp_path, seed):
    dice = random.Random(seed)
    name, limits = (("outdoor_drones", OUTDOOR), ("indoor_drones", INDOOR))[seed % 3 == 2]
    spacing = limits["distance"] * (0.5 if seed < 2 else dice.uniform(0.4, 1.2))
    layout, own_pads = ("grid", "hex_grid", "poisson")[seed % 3 * (seed > 1)], seed % 2 == 0
    show, aloft = launched(dice.randint(9, 60), name, spacing, layout=layout, offset=(100, 50, 0))
    pads, up = show.sample([1, aloft]).positions
    close(up[:, :2], pads[:, :2])
    assert seed > 1 or len(np.unique(up[:, 2].round(3))) == 4
    climb = show.sample(np.linspace(1, aloft, 200)).positions
    assert least_distance(climb, limits["floor"]) > 0.9999 * limits["distance"]
    size = limits["distance"]
    show.add_cue("ring", aloft, 100, rings=3, spacing=1.5 * size, offset=(100, 50, 6 * size))
    assert len(land(show, own_pads=own_pads).cues) == 5 and show.make_safe().ok
    show.export_trajectories(tmp_path / "show.zip")
    assert faults(tmp_path / "show.zip", limits) == {}
    first, last = flights(tmp_path / "show.zip")[1][[0, -1]]
    close(first, pads, 1e-4)
    close(*((first, last) if own_pads else (np.sort(each, axis=0) for each in (first, last))), 1e-4)


@pytest.mark.parametrize("ending", [".zip", ".skyc"])
def test_export_writes_nothing_that_breaks_a_limit(tmp_path, ending, capfd):
    show, path = with_figure(), tmp_path / f"show{ending}"
    assert show.export_trajectories(path).ok
    good = path.read_bytes()
    show.cues[2].set(duration=5)
    with pytest.raises(ValueError, match=r"(?s)not written.*over the limit"):
        show.export_trajectories(path)
    select(show.id_data)
    with pytest.raises(RuntimeError, match="not written"):
        bpy.ops.muster.export_trajectories(filepath=str(path))
    assert path.read_bytes() == good and len(list(tmp_path.iterdir())) == 1
    assert not show.export_trajectories(path, force=True).ok and faults(path, OUTDOOR)
    show.set_limits("none")
    assert show.export_trajectories(path).findings[0].code == "unchecked"
    assert "Nothing was checked" in capfd.readouterr().out


def test_export_judges_the_straight_lines_between_its_rows(scene, tmp_path):
    scene.frame_end, pair = 200, new("A", "line", count=2, spacing=3.2)
    pair.add_behavior("rotate", speed=1)
    pair.set_limits(min_distance=3)
    assert pair.check().ok and pair.export_trajectories(tmp_path / "a.zip").ok
    with pytest.raises(ValueError, match=r"come within 2\.8"):
        pair.export_trajectories(tmp_path / "a.zip", rate=1)


@pytest.mark.parametrize("rate", [1, 7, 30, 200])
@first_case
def test_rounding_breaks_no_limit_at_any_rate(tmp_path, rate):
    with_figure().export_trajectories(tmp_path / "a.zip", rate)
    assert faults(tmp_path / "a.zip", OUTDOOR) == {}


def test_a_floor_in_a_format_1_preset_means_aircraft():
    upgrade = muster("core.formats.presets").MIGRATIONS[2]
    for has_floor in (True, False):
        preset = upgrade({"formation": {"limits": {"use_floor": has_floor}}})
        assert preset["formation"]["limits"]["aircraft"] == has_floor
