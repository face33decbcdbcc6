"""The clip of a glTF or FBX file, read without Muster and compared with the live motion."""

import json

import bpy
import numpy as np
import pytest
from io_scene_fbx import export_fbx_bin, parse_fbx
from mathutils import Quaternion
from measures import close
from scenes import box, census, new

FBX_SECOND = 46186158000


def gltf_clip(path):
    """Its name, and the seconds and values of each (node, property)."""
    data = path.read_bytes()
    end = 20 + int.from_bytes(data[12:16], "little")
    document = json.loads(data[20:end])

    def floats(number):
        view = document["bufferViews"][document["accessors"][number]["bufferView"]]
        return np.frombuffer(data, "<f4", view["byteLength"] // 4, end + 8 + view["byteOffset"])

    (clip,), curves = document["animations"], {}
    for channel in clip["channels"]:
        sampler, target = clip["samplers"][channel["sampler"]], channel["target"]
        times, node = floats(sampler["input"]), document["nodes"][target["node"]]["name"]
        curves[node, target["path"]] = times, floats(sampler["output"]).reshape(len(times), -1)
    return clip["name"], curves


def fbx_clip(path):
    def children(element, name):
        return [each for each in element.elems if each.id == name]

    (objects,) = children(parse_fbx.parse(str(path))[0], b"Objects")
    (take,), curves = children(objects, b"AnimationStack"), {}
    for at, curve in enumerate(children(objects, b"AnimationCurve")):
        times, values = (
            children(curve, name)[0].props[0] for name in (b"KeyTime", b"KeyValueFloat")
        )
        curves[at] = np.array(times) / FBX_SECOND, np.array(values)
    return take.props[1].partition(b"\0")[0].decode(), curves


def places(curves, name, seconds):
    times, values = curves[name, "translation"]
    x, up, back = (np.interp(seconds, times, each) for each in values.T)
    return np.c_[x, -back, up]


def swaying(count=4, **settings):
    formation = new("Crowd", "ring", count=count, unit=box(), radius=count)
    formation.add_behavior("rotate")
    formation.add_behavior("noise", amplitude=0.3)
    formation.set(**settings)
    return formation


@pytest.mark.parametrize(
    ("loop", "origin", "start", "end", "baked"),
    [
        (24, 1, 1, 60, False),
        (24, 1, 1, 60, True),
        (20.4, 1, 1, 30, True),
        (20.4, -7.5, 0, 30, False),
        (24, 9, 1, 60, False),
        (24, 1, 41, 50, True),
    ],
)
def test_a_loop_is_one_lap_with_no_seam(scene, tmp_path, loop, origin, start, end, baked):
    scene.frame_start, scene.frame_end = start, end
    formation = swaying(loop=loop, time_origin=origin)
    if baked:
        formation.bake()
    before = census()
    for ending, read in (("fbx", fbx_clip), ("glb", gltf_clip)):
        path = tmp_path / f"a.{ending}"
        lacks_frames = baked and end - start < loop
        assert ["lacks frames" in note for note in formation.export(path)] == [True] * lacks_frames
        name, curves = read(path)
        assert name == "Crowd-loop"
        for times, values in curves.values():
            close(times[[0, -1]], (0, loop / 24), 1e-5)
            assert (np.diff(times) > 0).all()
            if ending == "fbx":
                close((values[-1] - values[0] + 180) % 360, 180, 1e-3)
            else:
                close(values[-1] * np.sign(values[-1] @ values[0]), values[0], 1e-6)
    frames = np.r_[np.arange(loop), loop]
    wanted = formation.sample(start + frames).positions[:, 2]
    close(places(curves, "Crowd 2", frames / 24), wanted, 1e-4)
    assert (scene.frame_start, scene.frame_end, census()) == (start, end, before)


def test_adopted_objects_move_in_a_file_without_keys(scene, tmp_path):
    formation, scene.frame_end = scene.muster.adopt("Own", [box("A"), box("B")]), 9
    formation.add_cue("ring", 1, 8, radius=3)
    formation.export(tmp_path / "a.glb")
    wanted = formation.sample(range(1, 10)).positions[:, 1]
    close(places(gltf_clip(tmp_path / "a.glb")[1], "B", np.arange(9) / 24), wanted, 1e-4)
    assert not bpy.data.actions


def test_a_lap_keeps_its_time_in_a_stretched_scene_of_an_odd_rate(scene, tmp_path):
    render = scene.render
    render.fps, render.fps_base, render.frame_map_new, scene.frame_end = 30, 1.001, 200, 9
    swaying(loop=10).export(tmp_path / "a.glb")
    for times, _ in gltf_clip(tmp_path / "a.glb")[1].values():
        close(times[-1], 20 * 1.001 / 30, 1e-5)


@pytest.mark.parametrize(("ending", "read"), [("glb", gltf_clip), ("fbx", fbx_clip)])
def test_what_is_no_loop_is_not_called_one(scene, tmp_path, ending, read):
    formation, scene.frame_end, path = swaying(), 25, tmp_path / f"a.{ending}"

    def exported():
        notes = " ".join(formation.export(path))
        name, curves = read(path)
        return name, round(24 * max(times[-1] for times, _ in curves.values())), notes

    assert exported() == ("Crowd", 24, "")
    formation.set(loop=12)
    cue = formation.add_cue("line", start=15, duration=8)
    *clip, notes = exported()
    assert clip == ["Crowd-loop", 12] and "not the rest of the scene" in notes
    cue.set(start=2, duration=20)
    *clip, notes = exported()
    assert clip == ["Crowd", 24] and "no lap ends as it begins" in notes


@pytest.mark.parametrize("loop", [0, 96])
def test_a_tolerance_gives_a_smaller_file_that_keeps_to_it(scene, tmp_path, loop):
    formation, scene.frame_end, sizes = swaying(8, loop=loop), 121, []
    formation.behaviors[1].set(amplitude=0.05)
    for tolerance in (0, 0.3):
        formation.bake(tolerance=tolerance, angle_tolerance=0.05)
        formation.export(path := tmp_path / "a.glb")
        sizes.append(path.stat().st_size)
    assert sizes[1] < 0.7 * sizes[0]
    frames, curves = np.arange((loop or 120) + 1), gltf_clip(path)[1]
    live = formation.sample(1 + frames)
    for unit, name in enumerate(formation.unit_names):
        misses = places(curves, name, frames / 24) - live.positions[:, unit]
        assert np.linalg.norm(misses, axis=1).max() <= 0.3
        times, values = curves[name, "rotation"]
        turns = [Quaternion((w, x, -z, y)) for x, y, z, w in values]
        keys = np.interp(frames / 24, times, range(len(times)))
        for key, wanted in zip(keys, live.rotations[:, unit], strict=True):
            turn = turns[int(key)].slerp(turns[int(np.ceil(key))], key % 1)
            assert abs(np.dot(turn, wanted)) >= np.cos(0.05 / 2)


@pytest.mark.parametrize("change", ["gone", "arguments", "result"])
def test_an_fbx_exporter_that_has_changed_is_a_message(scene, tmp_path, monkeypatch, change):
    take, scene.frame_end = export_fbx_bin.fbx_animations_do, 2

    def with_more(scene_data, ref_id, f_start, f_end, start_zero):
        return (*take(scene_data, ref_id, f_start, f_end, start_zero), "more")

    if change == "gone":
        monkeypatch.delattr(export_fbx_bin, "_gen_vid_path")
    else:
        other = with_more if change == "result" else lambda scene_data, settings: None
        monkeypatch.setattr(export_fbx_bin, "fbx_animations_do", other)
    formation, before = swaying(), len(bpy.data.objects)
    with pytest.raises(ValueError, match=r"^This Blender's FBX exporter has changed"):
        formation.export(tmp_path / "a.fbx")
    assert not list(tmp_path.iterdir()) and len(bpy.data.objects) <= before
