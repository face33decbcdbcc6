import json
import random

import bpy
import characters
import numpy as np
import pytest
from instanced_reader import Export, rotated, z_up
from measures import close
from scenes import box, census, go, muster, new, read_picture, rigged_walker
from sweeps import seeds

MusterError = muster("core.base.errors").MusterError


def triangles_shown(formation):
    """(t, 3, 3) corners and their normals."""
    places, normals = [], []
    for each in bpy.context.evaluated_depsgraph_get().object_instances:
        if (
            each.is_instance
            and each.parent.original == formation.id_data
            and each.object.type == "MESH"
        ):
            mesh, matrix = each.object.data, each.matrix_world
            turn = matrix.to_3x3().inverted().transposed()
            for own in mesh.loop_triangles:
                places.append([matrix @ mesh.vertices[at].co for at in own.vertices])
                normals.append(
                    [(turn @ mesh.corner_normals[at].vector).normalized() for at in own.loops]
                )
    return np.array(places), np.array(normals)


def assert_same_picture(export, formation, frame, fps=24, metres=1):
    go(frame)
    seconds, units = (frame - 1) / fps, np.flatnonzero(formation.sample(frame).visible[0])
    places, normals = map(
        np.concatenate, zip(*(export.body(unit, seconds) for unit in units), strict=True)
    )
    wanted, wanted_normals = triangles_shown(formation)
    assert len(places) == len(wanted)
    keys = [
        np.c_[p.mean(1), 0.05 * n.mean(1)]
        for p, n in ((places, normals), (wanted * metres, wanted_normals))
    ]
    nearest = np.linalg.norm(keys[0][:, None] - keys[1], axis=2).argmin(1)
    close(places.mean(1), wanted[nearest].mean(1) * metres, 0.015)
    close(normals.mean(1), wanted_normals[nearest].mean(1), 0.04)
    faces = np.cross(places[:, 1] - places[:, 0], places[:, 2] - places[:, 0])
    assert ((faces * normals.mean(1)).sum(1) > -1e-6).all()


@pytest.mark.parametrize("seed", seeds(2))
def test_an_instanced_export_shows_what_blender_does(seed, tmp_path):
    dice, scene, walker = random.Random(seed), bpy.context.scene, characters.downloaded(seed % 4)
    scene.render.fps, scene.frame_end = dice.choice([24, 30]), 70
    group = new("A", count=7, unit=walker.rig, spacing=3, color=(1, 0, 0))
    group.add_role("Crates", count=2, unit=box("Crate", scale=(1, 2, 0.5)))
    group.set(walk_action=walker.walk, idle_action=walker.idle, vary_scale=0.2, keep_apart="off")
    group.add_cue("ring", 10, 50, count=6, radius=dice.uniform(3, 5), color=(0, 0, 1))
    group.add_clip(characters.jump(walker.rig), dice.randint(15, 25), 45, count=3)
    go(2)
    before = census()
    assert group.export_instanced(tmp_path / "game") == [] and census() == before
    export, fps = Export(tmp_path / "game"), scene.render.fps
    assert len(export.models) == 2 and not export.file["loop"]
    for frame in (1, 27, dice.randint(28, 60), 70):
        assert_same_picture(export, group, frame, fps)
    frames = [dice.uniform(1, 70) for _ in range(9)]
    played = group.sample(frames)
    for at, seconds in enumerate((np.array(frames) - 1) / fps):
        close(z_up(export.track("place", seconds)[:, :3]), played.positions[at], 0.01)
        close(export.track("color", seconds), played.colors[at], 0.01)
    assert "MIT" in (tmp_path / "game" / "muster-player.js").read_text()


def test_it_has_the_models_pictures_and_the_scenes_metres(tmp_path):
    crate, image = box("Crate"), bpy.data.images.new("../Paint", 2, 1)
    image.pixels = (1, 0, 0, 1, 0.2, 0.4, 0.6, 1)
    crate.data.materials.append(material := bpy.data.materials.new("Paint"))
    tree = muster("host.blender.compat").shader_tree(material)
    (texture := tree.nodes.new("ShaderNodeTexImage")).image = image
    for name in ("Base Color", "Roughness"):
        tree.links.new(texture.outputs[0], tree.nodes["Principled BSDF"].inputs[name])
    bpy.context.scene.unit_settings.scale_length = 0.5
    group = new("A", count=4, unit=crate)
    group.show_unit_colors()
    assert ["Roughness" in each for each in group.export_instanced(tmp_path)] == [True]
    own = (export := Export(tmp_path)).models[0]["surfaces"][0]["material"]
    assert own["tint"] == 1 and own["color"] == [1, 1, 1]
    close(read_picture(tmp_path / own["picture"]).ravel(), image.pixels[:], 0.005)
    assert_same_picture(export, group, 1, metres=0.5)


def test_an_emitters_loop_has_no_streak_and_goes_on_without_end(tmp_path):
    bullets = bpy.context.scene.muster.new("Bullets", template="emitter").set(loop=30)
    bullets.export_instanced(tmp_path)
    export = Export(tmp_path)
    assert export.file["loop"] and export.file["duration"] == 30 / 24
    for frame in (1, 12, 77):
        assert_same_picture(export, bullets, frame)
    for frame in (6.3, 6.7, 30.4, 30.9):
        places = z_up(export.track("place", (frame - 1) / 24)[:, :3])
        close(places, bullets.sample(frame).positions[0], 0.01)


def test_a_baked_unit_that_was_moved_by_hand_is_exported_there(tmp_path):
    bpy.context.scene.frame_end = 5
    (group := new("A", count=4)).bake()[2].location.z = 7
    group.export_instanced(tmp_path)
    close(Export(tmp_path).track("place", 0.1)[:, 1], (0, 0, 7, 0), 1e-5)


def test_what_cannot_be_instanced_is_refused_and_leaves_an_earlier_export(tmp_path):
    new("A", count=2).export_instanced(tmp_path)
    files = {each.name: each.read_bytes() for each in tmp_path.iterdir()}
    empty = bpy.data.objects.new("Nothing", None)
    for group, words in (
        (
            bpy.context.scene.muster.adopt("Own", [box("One"), box("Two")]),
            "objects or pieces of their own",
        ),
        (new("B", unit=empty), "no faces"),
    ):
        with pytest.raises(MusterError, match=words):
            group.export_instanced(tmp_path)
    assert {each.name: each.read_bytes() for each in tmp_path.iterdir()} == files


def rebuilt(file, seconds):
    """The places and headings of a plain formation, by the manual's words alone."""
    places, turns = (
        np.array(file["cues"][0][name])[file["cues"][0]["slot_of_unit"]]
        for name in ("slots", "headings")
    )
    for cue in file["cues"][1:]:
        leaves, arrives = (
            np.array(cue.get(a, cue[b])) for a, b in (("leaves", "start"), ("arrives", "end"))
        )
        times = np.linspace(0, 1, len(cue["curve"]))
        shares = np.interp((seconds - leaves) / (arrives - leaves), times, cue["curve"]).reshape(
            -1, 1
        )
        places += (np.array(cue["slots"])[cue["slot_of_unit"]] - places) * shares
        turns = np.where(shares > 0.5, np.array(cue["headings"])[cue["slot_of_unit"]], turns)
    anchor = file["anchor"]
    at = min(round(seconds * anchor["rate"]), len(anchor["places"]) - 1)
    place, turn, size = (np.array(anchor[name][at]) for name in ("places", "turns", "sizes"))
    forward = np.array((0, 0, 1.0) if file["up"] == "y" else (0, -1.0, 0))
    return place + rotated(turn, places * size), rotated(turn, rotated(turns, forward))


@pytest.mark.parametrize("seed", seeds(4))
def test_a_plain_formation_is_rebuilt_from_its_layouts_file(seed, tmp_path):
    dice, up = random.Random(seed), "zy"[seed % 2]
    bpy.context.scene.render.fps = fps = dice.choice([24, 30, 60])
    group = new("A", "wedge", count=dice.randint(1, 40)).set(facing="outward")
    group.id_data.scale = (1.5, 1.5, 1.5)
    group.add_role("Lead", count=1, place="front")
    group.add_cue("ring", 10, 40, easing=dice.choice(["linear", "smooth", "overshoot"]))
    group.add_cue("sphere", 70, 50, stagger=dice.choice([0, 20]), offset=(1, 2, 3))
    group.set_route("waypoints", points=[(0, 0, 0), (4, -6, 1), (9, 0, 2)], start=1, speed=4)
    group.export_layouts(tmp_path / "a.json", up)
    file = json.loads((tmp_path / "a.json").read_text())
    for frame in (1, 60, 200, *dice.sample(range(1, 130), 8)):
        places, ways = map(z_up if up == "y" else np.array, rebuilt(file, (frame - 1) / fps))
        played = group.sample(frame)
        close(places, played.positions[0], 2e-3)
        if frame in (1, 60, 200):
            close(ways, rotated(np.roll(played.rotations[0], -1, 1), np.array((0, -1.0, 0))), 1e-4)
    assert {(each["from"], each["to"]) for each in file["matches"]} == {
        (a, b) for a in range(3) for b in range(3) if a != b
    }
    for match in file["matches"]:
        one, other = (np.array(file["cues"][match[end]]["roles"]) for end in ("from", "to"))
        assert (
            sorted(match["slots"]) == list(range(group.count))
            and (other[match["slots"]] == one).all()
        )


def test_a_rigs_meshes_are_stored_once_in_a_gltf(tmp_path):
    bpy.context.scene.frame_end, walker, counts = 12, rigged_walker(), []
    box("Helmet", parent=walker.rig, parent_type="BONE", parent_bone=walker.rig.pose.bones[0].name)
    for count in (1, 7):
        group = new("A", count=count, unit=walker.rig).set(walk_action=walker.walk, vary_scale=0.3)
        group.add_behavior("rotate")
        group.export(tmp_path / "a.gltf")
        meshes = json.loads((tmp_path / "a.gltf").read_text())["meshes"]
        counts.append(len({e["attributes"]["POSITION"] for m in meshes for e in m["primitives"]}))
    assert counts[0] == counts[1]
    group.add_cue("ring", 2, 6, count=9)
    group.export(tmp_path / "a.glb")

    def corners(frame, objects):
        go(frame)
        own = (each.evaluated_get(bpy.context.evaluated_depsgraph_get()) for each in objects)
        return np.array([each.matrix_world @ e.co for each in own for e in each.data.vertices])

    wanted = corners(12, [part for unit in group.bake() for part in unit.children])
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.import_scene.gltf(filepath=str(tmp_path / "a.glb"))
    found = corners(
        11, [each for each in bpy.data.objects if each.find_armature() and each.vertex_groups]
    )
    assert len(found) >= 9 * 48
    assert np.linalg.norm(found[:, None] - wanted, axis=2).min(1).max() < 0.002
