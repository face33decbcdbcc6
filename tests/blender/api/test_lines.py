import bpy
import numpy as np
import pytest
from measures import close
from scenes import box, go, new, save
from sweeps import seeds


def curves(obj, each):
    """The places, radii and colors of the curves that an object shows."""
    for own in bpy.context.evaluated_depsgraph_get().object_instances:
        if (
            own.is_instance
            and own.parent.original == obj
            and isinstance(own.object.data, bpy.types.Curves)
        ):
            data, matrix = own.object.data.attributes, np.array(own.matrix_world)
            places = np.array([e.vector for e in data["position"].data]) @ matrix[:3, :3].T
            colors = np.array([e.color for e in data["line_color"].data])
            return (
                (places + matrix[:3, 3]).reshape(-1, each, 3),
                np.reshape([e.value for e in data["radius"].data], (-1, each)),
                colors.reshape(len(places) // each, -1, 4),
            )
    return None


def swarm(count, seed=0):
    group = new(
        "A",
        "cloud",
        count=count,
        seed=seed,
        unit=box(size=(1, 1, 1)),
        color=(1, 0, 0),
        color_end=(0, 0, 1),
    )
    group.add_behavior("noise", amplitude=0.6)
    group.id_data.location = (3, 0, 1)
    return group


def test_trails_are_right_on_any_frame_live_and_baked(tmp_path):
    group = swarm(12).set_trails(5, width=0.4)
    group.add_cue("ring", 20, 10, count=16)
    for mode in ("live", "keyframes", "cache", "modified"):
        obj = group.id_data
        if mode == "modified":
            obj.modifiers.new("Mine", "WELD")
        if mode != "live":
            made = group.bake(1, 50, mode="keyframes" if mode == "keyframes" else "cache")
            obj = obj if mode == "keyframes" else made
        for frame in (40, 9, 10, 41, 23):
            go(frame)
            (places, radii, colors), past = (
                curves(obj, 6),
                group.sample(range(frame, frame - 6, -1)),
            )
            is_there = past.visible.all(0)
            close(places[is_there], past.positions.transpose(1, 0, 2)[is_there], 1e-4)
            close(radii, np.outer(past.scales[0, :, 0], np.linspace(0.2, 0, 6)))
            close(colors[:, 0], past.colors[0])
            if frame == 23:
                close(places[~is_there, 2:], past.positions[2, ~is_there, None], 1e-4)
    assert not group.trails_holder.data.curves
    group.clear_bake(), group.remove_panel("lines"), go(2)
    assert not bpy.data.hair_curves and not any(e.get("muster_baked") for e in bpy.data.meshes)


def linked_pairs(places, reach, most):
    gaps = np.linalg.norm(places[:, None] - places, axis=2) + 1e9 * np.eye(len(places))
    is_near = (gaps <= reach) & (gaps.argsort(1).argsort(1) < most)
    return {*map(tuple, np.argwhere(np.triu(is_near & is_near.T)).tolist())}


@pytest.mark.parametrize("seed", seeds(3))
def test_links_join_the_nearest_and_fade(seed):
    dice = np.random.default_rng(seed)
    reach, most = dice.uniform(1.2, 2), int(dice.integers(1, 7))
    group = swarm(int(dice.integers(60, 120)), seed).set_links(reach, most)
    for is_cache in (False, True):
        obj = group.bake(1, 40, mode="cache") if is_cache else group.id_data
        for frame in (*range(1, 9), 33):
            go(frame)
            (ends, radii, colors), now = curves(obj, 2), group.sample([frame])
            units = np.linalg.norm(ends[:, :, None] - now.positions[0], axis=3).argmin(2)
            found, wanted = (
                {*map(tuple, np.sort(units).tolist())},
                linked_pairs(now.positions[0], reach, most),
            )
            # Lengths that all but agree count as equal.
            assert len(found ^ wanted) <= 2 and len(found) == len(ends) > 3
            strength = 1 - np.linalg.norm(ends[:, 0] - ends[:, 1], axis=1) / reach
            close(colors[..., 3].T, strength, 1e-4), close(radii.T**2, 0.01 * strength, 1e-5)
            close(colors[..., :3], now.colors[0, units, :3])


@pytest.mark.parametrize("spacing", [1e-4, 1])
def test_a_reach_that_takes_in_everybody_keeps_to_the_count(spacing):
    group = new("A", "grid", count=3000, spacing=spacing).set_links(1000, 4)
    go(2)
    ends = curves(group.id_data, 2)[0]
    assert 0 < np.unique(ends.reshape(-1, 3), axis=0, return_counts=True)[1].max() <= 4
    assert spacing < 1 or len(ends) > 5700


def test_a_duplicate_has_lines_of_its_own(scene, tmp_path):
    group = swarm(9).set_trails(3)
    go(5)
    scene.collection.objects.link(copy := group.id_data.copy())
    copy.location.x += 50
    go(6)
    bpy.ops.wm.open_mainfile(filepath=save(tmp_path))
    go(7)
    one, other = (curves(bpy.data.objects[name], 4)[0] for name in ("A", "A.001"))
    close(other - one, (50, 0, 0), 1e-4)
