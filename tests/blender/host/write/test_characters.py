from pathlib import Path

import bpy
import characters
import numpy as np
import pytest
from measures import close, forwards
from scenes import box, census, collection, go, in_fresh_blender, new, rigged_walker, save


def marching(count=4, as_collection=False, **settings):
    """Walks 7 m along X from frame 1 to 121, and stops."""
    walker = rigged_walker()
    unit = collection("Kit", walker.rig, *walker.rig.children) if as_collection else walker.rig
    for part in (walker.rig, *walker.rig.children):
        part.hide_viewport = True
    formation = new("A", "line", count=count, unit=unit)
    formation.set(walk_action=walker.walk, facing="travel", **settings)
    formation.set_route("waypoints", points=[(0, 0), (7, 0)], speed=1.4, easing="linear")
    bpy.context.scene.frame_end = 150
    return formation, walker


def left_toes():
    """The lowest front corner of the left foot, for every body that shows."""
    found = []
    for each in bpy.context.evaluated_depsgraph_get().object_instances:
        if each.object.type == "MESH" and len(each.object.data.vertices) == 48:
            found.append(np.array(each.matrix_world @ each.object.data.vertices[24].co))
    return np.array(sorted(found, key=lambda toe: toe[1]))


def toes_on(*frames):
    return np.array([go(frame) or left_toes() for frame in frames])


def test_seven_metres_are_five_cycles_and_then_it_stays():
    poses = marching(stride=1.4)[0].sample([61, 121, 140, 250])
    close(poses.phases[:, 0], [2.5, 5, 5, 5], 1e-4)
    close(poses.walking[[0, 2], 0], [1, 0])
    close(forwards(poses.rotations), (1, 0, 0))


def test_the_stride_is_measured_from_the_feet():
    formation, walker = marching(stride=3)
    walker.rig.scale = (2, 2, 2)
    before = census()
    close(formation.measure_stride(), 2.8, 0.02)
    assert census() == before
    formation.set(walk_action=walker.idle)
    with pytest.raises(ValueError, match="push back"):
        formation.measure_stride()


@pytest.mark.parametrize("as_collection", [False, True])
@pytest.mark.parametrize("mode", ["live", "keyframes", "cache"])
def test_feet_stay_planted_and_go_to_idle(mode, as_collection):
    formation, walker = marching(as_collection=as_collection, frozen_poses=24)
    formation.set(idle_action=walker.idle)
    if mode != "live":
        formation.bake(mode=mode)
    planted = toes_on(50, 53, 56, 60)
    assert planted.shape == (4, 4, 3)
    close(planted, planted[0], 0.01)
    swung = toes_on(67, 74)
    assert (swung[0, :, 2] > 0.1).all()
    close(swung[1] - planted[0], (1.4, 0, 0), 0.01)
    close(toes_on(140)[..., 0], 7.18, 0.01)


def test_baked_rigs_are_real_share_the_action_and_leave_nothing_behind():
    formation, walker = marching(in_step=False)
    go(2)
    before = census()
    rigs = formation.bake()
    assert all(
        rig.data == walker.rig.data
        and rig.animation_data.nla_tracks[0].strips[0].action == walker.walk
        for rig in rigs
    )
    assert np.ptp(toes_on(30)[0, :, 0]) > 0.1
    formation.clear_bake()
    go(3)
    assert census() == before
    formation.set(walk_action=None)
    go(4)
    assert not [name for name in census()["objects"] if "Pose" in name]


def test_a_cache_of_walkers_plays_without_muster(tmp_path):
    formation, _ = marching()
    live = toes_on(40)[0]
    formation.bake(mode="cache")
    program = f"""
        sys.path.append({str(Path(__file__).parent)!r})
        from test_characters import toes_on
        result = toes_on(40)[0]
    """
    close(in_fresh_blender(save(tmp_path), program, with_muster=False), live, 1e-4)


def test_wings_cycle_by_time_and_a_unit_without_a_rig_says_so():
    formation, _ = marching(cycle_rate=3)
    close(formation.sample([241]).phases, 30)
    with pytest.raises(ValueError, match="no armature or shape keys"):
        formation.set(unit=box())


@pytest.mark.parametrize("walks", [False, True])
def test_closing_the_eye_of_a_prop_shows_on_the_next_frame(walks):
    walker = characters.downloaded()
    formation = new(count=1, unit=walker.rig)
    formation.set(walk_action=walker.walk if walks else None)

    def vertices(frame):
        go(frame)
        shown = bpy.context.evaluated_depsgraph_get().object_instances
        return sum(len(e.object.data.vertices) for e in shown if e.is_instance and e.object.data)

    whole = vertices(2)
    for frame, hides in enumerate((True, False), 3):
        bpy.data.objects["Sword"].hide_set(hides)
        assert vertices(frame) == whole - 8 * hides


def test_the_only_character_of_a_collection_stands_on_its_slot():
    walker = rigged_walker()
    cast = collection("Cast", walker.rig, *walker.rig.children)
    walker.rig.location = (7, 3, 0)
    formation = new(count=1, unit=cast).set(walk_action=walker.walk)
    formation.id_data.location.x = 40
    close(characters.bodies([2])[0, 0].mean(0)[:2], (40, 0), 0.3)
