"""Color behaviors, keyed morphs, letters and the instances' attributes, in Blender."""

import bpy
import numpy as np
import pytest
from bpy_extras.object_utils import world_to_camera_view
from mathutils import Vector
from measures import close
from scenes import assert_live, box, go, key, linked, muster, new, render, select, top_camera


def gradient_image(width=64, height=36):
    """Red grows to the right, and green upward."""
    image = bpy.data.images.new("Gradient", width, height, float_buffer=True)
    y, x = (np.indices((height, width)).T + 0.5).T
    image.pixels[:] = np.stack([x / width, y / height, 0 * x, 0 * x + 1], axis=2).ravel()
    return image


@pytest.mark.parametrize(
    "own", [{}, {"type": "ORTHO", "ortho_scale": 14}, {"shift_x": 0.1, "sensor_fit": "VERTICAL"}]
)
def test_a_camera_throws_an_image_where_it_sees_the_units(scene, own):
    data = bpy.data.cameras.new("Lens")
    camera = linked(
        "Camera", data, location=(1, -14, 12), rotation_euler=(0.9, 0.1, 0), scale=(2, 2, 2)
    )
    for name, value in own.items():
        setattr(data, name, value)
    key(data, "lens", (1, 30), (21, 45))
    data.driver_add("shift_y").driver.expression = "frame / 300"
    formation = new("Screen", count=25)
    formation.add_behavior("project", image=gradient_image(), source=camera)
    sample = formation.sample([11])
    go(11)
    seen = [world_to_camera_view(scene, camera, Vector(each))[:2] for each in sample.positions[0]]
    close(sample.colors[0, :, :2], seen, 1e-4)


def test_a_strobe_and_a_wait_follow_markers_that_move(scene):
    formation, marker = new("Lights", count=4), scene.timeline_markers.new("Drop", frame=10)
    formation.add_behavior("strobe", on="markers")
    army = new("Army", count=4)
    army.add_order("wait", marker="Drop"), army.add_order("move", to=(0, -9))
    for frame, red in ((30, 0), (10, 1)):
        marker.frame = frame
        assert_live(army, 11, 20, 11)
        assert formation.id_data.data.attributes["color"].data[0].color[0] == red


def test_stops_are_edited_in_the_sidebar_and_saved_in_presets(scene, tmp_path):
    formation = new("Row", "line", count=5)
    ramp = formation.add_behavior("ramp", stops=[(0, 0, 0), (1, 1, 1)])
    select(formation.id_data)
    for _ in range(9):
        bpy.ops.muster.edit_stops(path=ramp.data_path("stops"), index=0)
    bpy.ops.muster.edit_stops(path=ramp.data_path("stops"), index=1, remove=True)
    stored = formation.behavior_list[0].ramp
    stored.stops_from, stored.stops_color_7, stored.stops_place_7 = 2, (1, 0, 0, 1), 0.75
    assert len(ramp.stops) == 10 and ramp.stops[-1] == (0.75, (1, 0, 0, 1))
    formation.save_preset(tmp_path / "row.json")
    colors = scene.muster.from_preset(tmp_path / "row.json").sample([1]).colors[0, :, 1]
    close(colors, [0, 0.25, 0.5, 0, 0])
    with pytest.raises(ValueError, match="A place in stops"):
        ramp.set(stops=[(2, (1, 0, 0))])


def test_progress_is_shaped_in_the_graph_editor_and_moves_with_the_show():
    formation = new("Row", "line", count=3)
    cue = formation.add_cue("line", 5, offset=(0, 0, 2)).key(20, progress=0).key(60, progress=1)
    curve = next(
        iter(muster("host.blender.compat").curves_in_use(formation.id_data.animation_data))
    )
    curve.keyframe_points[0].interpolation = "BACK"
    frames = np.arange(1, 80)
    heights = [2 * curve.evaluate(frame) for frame in frames]
    close(formation.sample(frames).positions[:, 0, 2], heights, 1e-5)
    assert (cue.easing, cue.start_frame) == ("keyed", 20) and max(heights) > 2.1
    formation.shift_timing(30)
    close(formation.sample(frames + 30).positions[:, 0, 2], heights, 1e-4)
    assert_live(formation, 70)


def test_presets_of_keyed_and_swept_morphs_play_as_plain_ones(scene, tmp_path):
    formation = new("Row", "line", count=7)
    formation.add_cue("line", 10, 20, falloff_object=linked("Wand"))
    formation.add_cue("ring", 40, 20).key(100, progress=0).key(160, progress=1)
    assert [each.code for each in formation.check().findings] == ["slots_not_reached"]
    formation.save_preset(tmp_path / "row.json")
    again = scene.muster.from_preset(tmp_path / "row.json")
    assert [(each.start_frame, each.duration) for each in again.cues[1:]] == [(10, 20), (100, 60)]


def test_glowing_units_in_a_row_only_add_light(scene):
    scene.world = bpy.data.worlds.new("Sky")
    top_camera(2, (24, 24))
    scene.render.film_transparent = False
    sky = render()[..., :3]
    new("Row", "line", count=12, unit="glow", rotation=(0, np.pi / 2, 0), color=(1, 0, 0))
    added = render()[..., :3] - sky
    assert added.min() > -0.02 and added[12, 12, 0] > 0.5 > 0.05 > added[12, 3, 0]


@pytest.mark.parametrize("filled", [True, False])
@pytest.mark.parametrize(("order", "groups"), [("letter", 7), ("word", 3), ("line", 2)])
def test_a_text_forms_by_its_parts(order, groups, filled):
    formation = new("Word", count=300)
    own = {"text": "Hi! a\njé%", "filled": filled, "offset": (0, 0, 1)}
    formation.add_cue("text", 1, 100, stagger=30, stagger_order=order, **own)
    heights, places = formation.sample([50, 101]).positions
    ranks = np.unique(-heights[:, 2].round(6), return_inverse=True)[1]
    middles = np.array([places[ranks == rank].mean(0) for rank in range(ranks.max() + 1)])
    assert len(middles) == groups
    assert sorted(middles.tolist(), key=lambda each: (each[1] < 0, each[0])) == middles.tolist()


NAMES = {
    "id": "INT",
    "role": "INT",
    "letter": "INT",
    "progress": "FLOAT",
    "velocity": "FLOAT_VECTOR",
}


def read_by_nodes(obj):
    """A modifier that turns each instance into a vertex, which keeps its attributes."""
    nodes = muster("host.blender.nodes")
    build = nodes.Builder(nodes.new_tree("Reader"))
    cloud = build.out("GeometryNodeInstancesToPoints", build.geometry)
    for name, kind in NAMES.items():
        value = build.attribute(name, kind)
        cloud = build.out(
            "GeometryNodeStoreNamedAttribute", cloud, True, f"seen {name}", value, data_type=kind
        )
    build.finish(build.out("GeometryNodePointsToVertices", cloud))
    obj.modifiers.new("Reader", "NODES").node_group = build.tree


def seen(obj, name):
    data = (
        obj.evaluated_get(bpy.context.evaluated_depsgraph_get())
        .data.attributes[f"seen {name}"]
        .data
    )
    return np.array([each.vector if name == "velocity" else each.value for each in data])


@pytest.mark.parametrize("cached", [False, True])
def test_instances_carry_attributes(cached):
    formation = new("Word", count=40)
    formation.add_role("Few", count=3)
    formation.add_cue("text", 1, 48, text="I I", offset=(0, 0, 6), easing="linear")
    sample = formation.sample([13, 49])
    read_by_nodes(obj := formation.id_data)
    obj = formation.bake(1, 60, mode="cache") if cached else obj
    go(13)
    close(seen(obj, "id"), np.arange(40))
    close(seen(obj, "role"), [0] * 3 + [-1] * 37)
    close(seen(obj, "letter"), sample.positions[1, :, 0] > 0)
    close(seen(obj, "progress"), 0.25)
    close(seen(obj, "velocity"), np.diff(sample.positions, axis=0)[0] / 1.5, 1e-4)
    go(49), go(55)
    close(seen(obj, "velocity"), 0)


def test_only_what_a_material_reads_is_written():
    model, material = box(), bpy.data.materials.new("Paint")
    model.data.materials.append(material)
    formation, tree = new("Row", unit=model), muster("host.blender.compat").shader_tree(material)

    def written():
        go(bpy.context.scene.frame_current + 1)
        return NAMES.keys() & set(formation.id_data.data.attributes.keys())

    assert not written()
    node = tree.nodes.new("ShaderNodeAttribute")
    node.attribute_type, node.attribute_name = "INSTANCER", "velocity"
    tree.links.new(node.outputs["Color"], tree.nodes["Principled BSDF"].inputs["Base Color"])
    assert written() == {"velocity"}
    node.attribute_name = "role"
    assert written() == {"role"}
    formation.bake(mode="cache")
    assert formation.check().ok and not formation.check().findings
    node.attribute_name = "progress"
    assert [each.code for each in formation.check().findings] == ["stale_bake"]
