"""Steps aside and back, and the keys that a clip has on whole objects."""

import math

import bpy
import numpy as np
import pytest
from characters import action_of, bodies, foot_slide, gait, jump
from measures import close
from scenes import box, collection, go, key, new, rigged_walker
from sweeps import first_case

MODES = ["live", "cache", "keyframes"]


def sidestep(rig, name, way, stride):
    """Each foot is planted for half the cycle, while the body goes along a (3,) way."""

    def pose(share):
        def foot(phase):
            along = np.interp(phase % 1, (0, 0.5, 1), (stride / 4, -stride / 4, stride / 4))
            return (way[0] * along, way[1] * along, 0.16 * max(-math.sin(math.tau * phase), 0))

        return {"Foot.L": foot(share), "Foot.R": foot(share + 0.5), "Body": (0, 0, 0)}

    return action_of(rig, name, 24, pose)


def shown_as(formation, mode, last):
    if mode != "live":
        formation.bake(mode=mode, start=1, end=last)


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize(
    ("name", "way"), [("left", (1, 0, 0)), ("right", (-1, 0, 0)), ("back", (0, 1, 0))]
)
@first_case
def test_feet_stay_planted_in_a_step_aside_or_back(mode, name, way):
    walker = rigged_walker()
    formation = new("A", count=1, unit=walker.rig).set(
        walk_action=walker.walk, idle_action=walker.idle
    )
    formation.id_data.location.x = 40
    formation.add_order("move", to=(40 + 5 * way[0], 5 * way[1], 0), speed=0.8, keep_facing=True)
    if name != "back":
        assert foot_slide(bodies(range(40, 80))) > 0.5
    formation.set(**{f"{name}_action": sidestep(walker.rig, name, way, 0.8)})
    close(getattr(formation, f"{name}_stride"), 0.8, 0.03)
    close(formation.sample([60]).sides[0, 0], np.array(["left", "right", "back"]) == name)
    shown_as(formation, mode, 90)
    assert foot_slide(bodies(range(40, 80))) < 0.1


def test_a_walker_that_joins_the_collection_later_is_measured_too():
    first, second = rigged_walker(), rigged_walker()
    kit = collection("Kit", first.rig, rigged_walker().rig)
    formation = new("A", "line", count=12, unit=kit).set(
        walk_action=gait(first.rig, "Walk", 1.2, 24)
    )
    formation.set_route("destination", goal=(0, -30, 0), speed=1.2, start=1)
    second.rig.scale, second.rig.rotation_euler.z = (2, 2, 2), math.pi / 2
    kit.objects.link(second.rig)
    played = formation.sample([100, 124])
    assert set(np.round(np.diff(played.phases, axis=0)[0], 1)) == {0.5, 1}
    close(np.abs(played.rotations[0, :, 0]), 1, 1e-3)


def swing(sword, name):
    """As importers keep a clip: a track of one name on all that it moves."""
    key(sword, "location", (0, (0.5, 0, 1)), (20, (0.5, -2, 1)))
    animation = sword.animation_data
    track = animation.nla_tracks.new()
    track.name = name
    track.strips.new(name, 0, animation.action)
    track.mute, animation.action, sword.location = True, None, (0.5, 0, 1)


def middles(size):
    found = (
        np.mean([each.matrix_world @ vertex.co for vertex in each.object.data.vertices], axis=0)
        for each in bpy.context.evaluated_depsgraph_get().object_instances
        if each.object.type == "MESH" and len(each.object.data.vertices) == size
    )
    return np.array([each for each in found if each[0] > 20])


@pytest.mark.parametrize("mode", MODES)
def test_a_clips_keys_on_the_rig_itself_and_on_a_prop_play(mode):
    walker = rigged_walker()
    rig, sword = walker.rig, box("Sword", parent=walker.rig)
    rig.location.x, clip = 5, jump(walker.rig)
    rig.animation_data.action = clip
    key(rig, "location", (0, (0, 0, 0)), (20, (3, 0, 0)))
    rig.animation_data.action, rig.location = None, (5, 0, 0)
    track = rig.animation_data.nla_tracks.new()
    track.name, track.mute = "Leap", True
    track.strips.new("Leap", 0, clip)
    swing(sword, "Leap")
    formation = new("A", count=1, unit=rig).set(walk_action=walker.walk, idle_action=walker.idle)
    formation.id_data.location.x = 40
    formation.add_clip(clip, start=10)
    shown_as(formation, mode, 50)
    for frame, share in ((5, 0), (20, 0.5), (45, 1)):
        go(frame)
        close(middles(48)[:, 0], 40 + 3 * share, 0.1)
        close(middles(8), (40.5 + 3 * share, -2 * share, 1), 0.1)
