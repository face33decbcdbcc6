"""Buttons that only hand on to a verb reach the right one, and panels report the right figures."""

import zipfile

import bpy
import numpy as np
import pytest
from measures import close
from scenes import box, curves_of, go, muster, new, rigged_walker, select, world

press = bpy.ops.muster


@pytest.fixture
def formation():
    made = new("A", count=4, spacing=4)
    select(made.id_data)
    return made


def test_limits_takeoff_and_landing(formation):
    ring = formation.add_cue("ring", 10, 20, offset=(0, 0, 9))
    press.use_limits(limits="outdoor_drones")
    press.add_takeoff(height=5)
    press.add_landing(height=5)
    takeoff, landing = formation.cues[1], formation.cues[-1]
    arrivals = [cue.start + cue.duration for cue in (takeoff, ring, landing)]
    close(formation.sample(arrivals).positions[..., 2].T, (5, 9, 0))
    # Five metres at 2 m/s, with a peak of 1.5 times the mean, after five seconds on the ground.
    assert ring.start == arrivals[0] == pytest.approx(121 + 1.5 * 5 / 2 * 24, abs=1.8)


def test_moving_a_behavior_and_clearing_pins(formation):
    formation.add_behavior("wave"), formation.add_behavior("noise")
    formation.active_behavior = 1
    press.move_item(target="behavior", by=-1)
    assert [each.kind for each in formation.behaviors] == ["noise", "wave"]
    formation.cues[0].pin(0, 3), formation.cues[0].swap(1, 2)
    press.clear_pins()
    assert (formation.cues[0].pins, formation.cues[0].swaps) == ({}, [])


def test_exports(formation, scene, tmp_path):
    scene.frame_end = 25
    press.export_trajectories(filepath=str(tmp_path / "a.zip"), rate=2)
    assert len(zipfile.ZipFile(tmp_path / "a.zip").read("A 3.csv").splitlines()) == 1 + 3
    press.export_cue(filepath=str(tmp_path / "a.csv"))
    again = new("B", "table", path=tmp_path / "a.csv")
    close(again.sample([1]).positions, formation.sample([1]).positions)
    press.export(filepath=str(tmp_path / "a.glb"))
    assert b'"A 3"' in (tmp_path / "a.glb").read_bytes()


def test_release(scene):
    ships = [box(location=(at, 0, 0)) for at in range(2)]
    fleet = scene.muster.adopt("A", ships)
    fleet.add_cue("column", 1, 5, offset=(0, 0, 9))
    go(9)
    close(world(ships)[:, 2, 3], 9)
    select(fleet.id_data)
    press.release()
    close(world(ships)[:, :3, 3], [(0, 0, 0), (1, 0, 0)])


def test_measuring_a_roles_stride(formation):
    walker = rigged_walker()
    role = formation.add_role("Walkers", unit=walker.rig, walk_action=walker.walk, stride=9)
    press.measure_stride(of_role=True)
    close(role.stride, muster("gallery.walker").STRIDE, 0.05)


def test_selecting_and_framing(formation, scene):
    far = new("Far", count=4, offset=(500, 0, 0))
    press.select_formation(uid=far.id_data.session_uid)
    press.frame_camera()
    camera = world([scene.camera])[0]
    toward = (500, 0, 0) - camera[:3, 3]
    assert -camera[:3, 2] @ toward > 0.99 * np.linalg.norm(toward)


def test_one_frame_bakes_to_objects_without_keys(formation):
    formation.add_behavior("wave")
    units = formation.bake(7, 7)
    close(world(units)[:, :3, 3], formation.sample([7]).positions[0], 1e-5)
    assert not any(unit.animation_data for unit in units)


def test_the_estimate_counts_a_bakes_keys_and_suggests_a_cache(formation, scene):
    estimate, scene.frame_end = muster("api.baking").estimate, 30
    formation.add_behavior("rotate"), formation.add_behavior("rotate", axis="x")
    keys = sum(len(each.keyframe_points) for unit in formation.bake() for each in curves_of(unit))
    assert estimate(formation.id_data, formation.count)[::2] == (keys, False)
    assert estimate(formation.id_data, 10_000)[2]
    formation.bake_mode = "cache"
    assert estimate(formation.id_data, 10_000)[::2] == (None, False)


@pytest.mark.parametrize("typed", ["in the panel", "in the console"])
def test_a_size_that_is_typed_overrules_a_spacing_that_was_fitted(typed):
    formation = new("A", count=300)
    formation.unit_object = box(size=(2, 2, 2))
    select(formation.id_data)
    bpy.ops.muster.add_cue(kind="text")

    def width():
        return np.ptp(formation.sample([900]).positions[0], axis=0).max()

    assert width() > 30
    (formation.cue_list[1].text if "panel" in typed else formation.cues[1]).size = 7
    close(width(), 7, 1e-3)
    formation.unit_object = box(size=(3, 3, 3))
    close(width(), 7, 1e-3)


def test_approving_freezing_and_the_roster(formation, scene):
    highlights, ring = muster("overlays.highlights"), formation.add_cue("ring", 10, 20, radius=5)
    press.approve()
    ring.nudge([2], (1, 0, 0))
    press.show_change(index=1)
    assert highlights.of(formation.id_data) == (2,) and scene.frame_current == 30
    press.freeze()
    assert formation.frozen_until == 30
    highlights.pick(formation.id_data, [1])
    press.rename_unit(name="Ana")
    highlights.pick(formation.id_data, [0])
    press.remove_units()
    press.add_units(names="Ben, Cy")
    assert formation.unit_names == ["Ana", "A 2", "A 3", "Ben", "Cy"]
    press.unfreeze(), press.clear_approval()
    assert formation.frozen_until is None and not formation.is_approved


def test_a_role_that_is_renamed_in_its_list_stays_in_use(formation):
    formation.add_role("Horse", count=2)
    ride = formation.add_cue("line", 5, 10, roles="Horse")
    tint = formation.add_behavior("tint", falloff_role="Horse")
    formation.role_list[0].label = "Cavalry"
    assert ride.roles == tint.falloff_role == "Cavalry" and ride.count == 2
