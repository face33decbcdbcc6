import csv
import json
import zipfile

import bpy
import numpy as np
import pytest
from measures import close, same_places, shared_file
from scenes import assert_live, box, census, go, linked, muster, new, select, world


def rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


@pytest.mark.parametrize("baked", [False, True])
@pytest.mark.parametrize("ending", ["glb", "fbx"])
def test_one_clip_comes_back_within_a_millimetre(scene, tmp_path, ending, baked):
    scene.frame_end = 48
    formation = new("A", count=20, unit=box())
    formation.add_cue("ring", 1, 47, offset=(0, 0, 2))
    if baked:
        formation.bake()
    select(formation.id_data)
    before, expected = census(), formation.sample([1, 20, 48]).positions
    formation.export(tmp_path / f"army.{ending}")
    assert census() == before and bpy.context.selected_objects == [formation.id_data]
    assert [path.name for path in tmp_path.iterdir()] == [f"army.{ending}"]
    data = (tmp_path / f"army.{ending}").read_bytes()
    bpy.ops.wm.read_homefile(use_empty=True)
    if ending == "glb":
        assert (
            len(json.loads(data[20 : 20 + int.from_bytes(data[12:16], "little")])["animations"])
            == 1
        )
        bpy.ops.import_scene.gltf(filepath=str(tmp_path / "army.glb"))
    else:
        assert data.count(b"\x00\x01AnimStack") == 1
        bpy.ops.import_scene.fbx(filepath=str(tmp_path / "army.fbx"), anim_offset=0)
    assert len(bpy.data.objects) == 20
    for frame, places in zip((1, 20, 48), expected, strict=True):
        go(frame - 1)
        close(world(bpy.data.objects[f"A {at}"] for at in range(20))[:, :3, 3], places, 1e-3)


def test_a_format_that_is_unknown_or_not_built_in_is_a_message(tmp_path):
    formation = new("A")
    with pytest.raises(ValueError, match="Unknown file ending"):
        formation.export(tmp_path / "a.obj")
    for ending, option in ((".abc", "alembic"), (".usdc", "usd")):
        if getattr(bpy.app.build_options, option):
            formation.export(tmp_path / f"a{ending}")
            assert (tmp_path / f"a{ending}").stat().st_size
        else:
            with pytest.raises(ValueError, match="no exporter"):
                formation.export(tmp_path / f"a{ending}")


def test_red_to_blue_at_four_samples_a_second(scene, tmp_path):
    scene.frame_start, scene.frame_end = 0, 24
    formation = new("Drone", count=11, color=(1, 0, 0))
    formation.add_cue("ring", 0, 24, color=(0, 0, 1))
    formation.export_trajectories(tmp_path / "show.zip")
    archive = zipfile.ZipFile(tmp_path / "show.zip")
    header, *lines = archive.read("Drone 10.csv").decode("ascii").splitlines()
    assert (
        header == "Time [msec],x [m],y [m],z [m],Red,Green,Blue" and len(archive.namelist()) == 11
    )
    assert [line.split(",")[0] for line in lines] == ["0", "250", "500", "750", "1000"]
    assert lines[0].endswith(",255,0,0") and lines[-1].endswith(",0,0,255")


def test_trajectories_come_back_with_their_names_and_no_spikes(scene, tmp_path):
    names = [*(f"F{at}" for at in range(1, 19)), "B1"]
    (tmp_path / "p.csv").write_text(
        "name,x,y\n" + "".join(f"{name},{3 * at},0\n" for at, name in enumerate(names))
    )
    formation = new("A", "table", path=tmp_path / "p.csv")
    formation.add_cue("sphere", 25, 192, radius=9, offset=(20, 0, 30))
    formation.export_trajectories(tmp_path / "show.zip")
    imported = scene.muster.import_trajectories(tmp_path / "show.zip")
    assert imported.unit_names == ["B1", *names[:-1]]
    before, after = (each.sample(range(1, 251)).positions for each in (formation, imported))
    before = np.roll(before, 1, axis=1)
    close(after[:-6:6], before[:-6:6], 1e-3)
    close(after, before, 0.01)
    peaks = [np.linalg.norm(np.diff(track, 2, axis=0), axis=2).max() for track in (before, after)]
    assert peaks[1] < 1.15 * peaks[0]
    assert_live(imported, 77)
    assert [obj.name for obj in imported.bake(1, 3)] == imported.unit_names


def test_the_crazyswarm_table(scene):
    path = shared_file("crazyswarm_waypoints.csv")
    bpy.ops.muster.import_trajectories(filepath=str(path))
    formation = bpy.context.object.muster
    assert formation.unit_names == ["1", "2", "3"]
    for unit, x, y, z, seconds in np.loadtxt(path, delimiter=",", skiprows=1):
        close(formation.sample([1 + 24 * seconds]).positions[0, int(unit) - 1], (x, y, z))


def test_a_cue_and_the_sheet_keep_names_as_text_and_read_back(tmp_path):
    formation = new("A", "custom", points=[(0, 0), (1, 0), (-2, 0)], names='=SUM(A1)\nZoë, "Z"\n-1')
    formation.add_role("@Lead", count=1)
    cue = formation.add_cue("ring", 10, 20, radius=2, color=(1, 0.2, 0))
    cue.export(tmp_path / "cue.csv")
    assert rows(tmp_path / "cue.csv")[0] == ["Name", "x_m", "y_m", "z_m", "Red", "Green", "Blue"]
    again = new("B", "table", path=tmp_path / "cue.csv")
    assert again.unit_names == formation.unit_names
    close(again.sample([1]).positions, formation.sample([30]).positions, 1e-4)
    close(again.sample([1]).colors, (1, 0.2, 0, 1))
    select(formation.id_data)
    bpy.ops.muster.export_sheet(filepath=str(tmp_path / "sheet.csv"))
    sheet = rows(tmp_path / "sheet.csv")
    assert [row[:4] for row in sheet[1:3]] == [
        ["'=SUM(A1)", "'@Lead", "1 Custom", "1"],
        ["'=SUM(A1)", "'@Lead", "2 Ring", "30"],
    ]
    assert sheet[5][4] == "-2.0"
    assert same_places(
        [list(map(float, row[4:])) for row in sheet[2::2]],
        formation.sample([30]).positions[0],
        1e-3,
    )


def test_a_failed_or_cancelled_export_keeps_the_old_file(tmp_path):
    formation = new("A", count=3)
    (tmp_path / "show.zip").write_text("old")
    work = muster("api.flight_files").export(formation.id_data, tmp_path / "show.zip", 4, False)
    while next(work).label != "Writing trajectories":
        pass
    work.close()
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]
    with pytest.raises(ValueError, match="Cannot write"):
        formation.export_sheet(tmp_path / "nowhere" / "sheet.csv")


@pytest.mark.parametrize("first", [1, 1001])
def test_a_gltf_clip_starts_at_zero_and_has_lights_as_units(scene, tmp_path, first):
    scene.frame_end, scene.frame_start = first + 24, first
    lamp = linked("Lamp", bpy.data.lights.new("Lamp", "POINT"))
    formation = new("Lamps", "line", count=3, unit=lamp)
    formation.add_behavior("wave")
    formation.export(tmp_path / "lamps.gltf")
    document = json.loads((tmp_path / "lamps.gltf").read_text())
    times = [document["accessors"][each["input"]] for each in document["animations"][0]["samplers"]]
    close([(each["min"][0], each["max"][0]) for each in times], [(0, 1)] * len(times), 1e-4)
    assert (
        sum("KHR_lights_punctual" in each.get("extensions", ()) for each in document["nodes"]) == 3
    )


def test_an_fbx_file_holds_its_textures(scene, tmp_path):
    image, material, model = (
        bpy.data.images.new("Skin", 4, 4),
        bpy.data.materials.new("Skin"),
        box(),
    )
    image.filepath_raw = str(tmp_path / "skin.png")
    image.save()
    tree = muster("host.blender.compat").shader_tree(material)
    texture = tree.nodes.new("ShaderNodeTexImage")
    texture.image, model.active_material, scene.frame_end = image, material, 2
    tree.links.new(texture.outputs[0], tree.nodes["Principled BSDF"].inputs["Base Color"])
    (tmp_path / "out").mkdir()
    new("Boxes", count=2, unit=model).export(tmp_path / "out" / "boxes.fbx")
    assert (tmp_path / "skin.png").read_bytes() in (tmp_path / "out" / "boxes.fbx").read_bytes()
    assert str(tmp_path).encode() not in (tmp_path / "out" / "boxes.fbx").read_bytes()


def imported(path):
    bpy.ops.wm.read_homefile(use_empty=True)
    (bpy.ops.import_scene.fbx if path.suffix == ".fbx" else bpy.ops.import_scene.gltf)(
        filepath=str(path)
    )


@pytest.mark.parametrize("baked", [False, True])
@pytest.mark.parametrize("ending", ["glb", "gltf", "fbx"])
def test_unit_colors_arrive_and_their_animation_is_said_to_be_lost(scene, tmp_path, ending, baked):
    scene.frame_end, scene.frame_current, path = 9, 7, tmp_path / f"my row.{ending}"
    formation = new("A", "line", count=5, color=(1, 0, 0), color_end=(0, 0.5, 1))
    assert formation.export(path) == []
    formation.add_cue("ring", 2, 5, color=(0, 1, 0))
    if baked:
        formation.bake()
    wanted, before = formation.sample([1]).colors[0], census()
    assert "cannot animate colors" in formation.export(path)[0] and census() == before
    if baked:
        slot = bpy.data.objects["A 0"].material_slots[0]
        assert (slot.link, slot.material.name) == ("DATA", "Muster Color")
    imported(path)
    shaders = (
        bpy.data.objects[f"A {at}"].active_material.node_tree.nodes["Principled BSDF"]
        for at in range(5)
    )
    close([each.inputs["Base Color"].default_value[:] for each in shaders], wanted, 2e-3)


@pytest.mark.parametrize("ending", ["glb", "gltf", "fbx"])
def test_a_model_with_a_modifier_is_stored_once(scene, tmp_path, ending):
    model, scene.frame_end = box(), 3
    model.modifiers.new("Smooth", "SUBSURF").levels = 4
    new("A", count=60, unit=model).export(path := tmp_path / f"balls.{ending}")
    assert sum(each.stat().st_size for each in tmp_path.iterdir()) < (
        500_000 if ending == "fbx" else 300_000
    )
    imported(path)
    assert len(bpy.data.objects) == 60 and [len(each.polygons) for each in bpy.data.meshes] == [
        (6 if ending == "fbx" else 12) * 4**4
    ]


def test_an_fbx_clip_starts_at_zero_and_the_bake_stays_as_it_was(scene, tmp_path):
    scene.frame_end, scene.frame_start, model = 1025, 1001, box()
    model.modifiers.new("Round", "BEVEL")
    formation = new("A", "line", count=3, unit=model)
    formation.add_behavior("wave")
    formation.bake()
    unit, before = bpy.data.objects["A 0"], census()
    formation.export(path := tmp_path / "row.fbx")
    assert census() == before and unit.data == model.data and unit.modifiers[0].show_render
    imported(path)
    assert {tuple(action.frame_range) for action in bpy.data.actions} == {(1, 25)}


@pytest.mark.parametrize("textured", [False, True])
@pytest.mark.parametrize("ending", ["glb", "fbx"])
def test_a_model_with_a_material_and_a_modifier_keeps_its_look(scene, tmp_path, ending, textured):
    model, material, scene.frame_end = box(), bpy.data.materials.new("Skin"), 2
    tree = muster("host.blender.compat").shader_tree(material)
    model.data.materials.append(material)
    model.modifiers.new("Round", "BEVEL")
    if textured:
        (texture := tree.nodes.new("ShaderNodeTexImage")).image = bpy.data.images.new("Skin", 4, 4)
        texture.image.filepath_raw = str(tmp_path / "skin.png")
        texture.image.save()
        tree.links.new(texture.outputs[0], tree.nodes["Principled BSDF"].inputs["Base Color"])
    formation = new("A", count=3, unit=model, color=(1, 0, 0))
    formation.show_unit_colors()
    notes = formation.export(path := tmp_path / f"a.{ending}")
    assert bool(notes) == (textured and ending == "fbx")
    imported(path)
    nodes = bpy.data.objects["A 0"].active_material.node_tree.nodes
    assert any(node.type == "TEX_IMAGE" for node in nodes) == textured
    colors = [each.default_value[:] for n in nodes for each in n.inputs if each.type == "RGBA"]
    assert (1, 0, 0, 1) in colors
