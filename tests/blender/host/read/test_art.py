"""Layouts from text, SVG files, images and meshes."""

import struct
from pathlib import Path

import bpy
import numpy as np
import pytest
from mathutils.bvhtree import BVHTree
from measures import close, nearest_distances, shared_file, ups
from scenes import assert_live, box, census, curve, go, key, new, problems, save, shown


def slots(formation, frame=1):
    return formation.sample([frame]).positions[0]


def evenness(points):
    gaps = nearest_distances(points)
    return gaps.min() / np.median(gaps)


def svg(folder, body, attributes=""):
    path = folder / "art.svg"
    path.write_text(
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 24 24" {attributes}>{body}</svg>'
    )
    return path


def picture(paint, size=64):
    x, y = np.meshgrid(*[np.linspace(-1, 1, size)] * 2)
    image = bpy.data.images.new("Picture", size, size, alpha=True)
    image.pixels.foreach_set(
        np.dstack([channel + 0 * x for channel in paint(x, y)]).astype(np.float32).ravel()
    )
    return image


@pytest.mark.parametrize("count", [40, 300, 2000])
@pytest.mark.parametrize("filled", [True, False])
@pytest.mark.parametrize("text", ["HELLO", "Zoë día\nЖизнь 日本"])
def test_text_is_even_and_of_the_size_asked_for(text, filled, count):
    points = slots(new("A", "text", count=count, text=text, size=12, filled=filled))
    assert len(points) == count
    close(np.ptp(points, axis=0).max(), 12)
    assert evenness(points) >= (0.5 if filled else 0.4)


@pytest.mark.parametrize("filled", [True, False])
def test_no_letter_is_left_empty(filled):
    points = slots(new("A", "text", count=5, text="M . W i H", tracking=2, filled=filled))
    assert np.diff(np.sort(points[:, 0])).min() > 2


def test_text_stays_editable_and_its_font_is_packed():
    font = next(Path(bpy.utils.system_resource("DATAFILES", path="fonts")).glob("*Mono*"))
    formation = new("A", "text", count=60, text="I", font=font)
    before = census()
    tall = np.ptp(shown(formation)[:, :2, 3], axis=0)
    formation.cue_list[0].text.text = "wide words"
    wide = np.ptp(shown(formation)[:, :2, 3], axis=0)
    assert tall[1] > tall[0] and wide[0] > 3 * wide[1]
    assert formation.cues[0].font.packed_file and census() == before


def test_the_peace_logo_keeps_its_four_holes():
    path = shared_file("bootstrap_peace.svg")
    points = slots(new("A", "svg", count=300, path=path, size=16))[:, :2]
    x, y = points.T
    on_logo = (
        (np.hypot(x, y) > 6.9)
        | (np.abs(x) < 0.7)
        | ((y < 0.4) & (np.abs(np.abs(x) + y + 0.5) < 1.0))
    )
    assert on_logo.all() and evenness(points) >= 0.5
    spokes = np.array([(0, 4), (0, -4), (3, -3.5), (-3, -3.5), (7.5, 0), (-7.5, 0)])
    assert np.linalg.norm(points[:, None] - spokes, axis=2).min(0).max() < 0.6


def test_svg_colors_come_from_classes_groups_and_the_top_shape(tmp_path):
    body = """<style>.a{fill:#f00}</style><defs><circle id="dot" r="3"/></defs>
        <rect class="a" width="24" height="24"/><g fill="blue"><use href="#dot" x="6" y="6"/></g>
        <rect width="99" height="99" display="none"/>"""
    formation = new("A")
    before = census()
    formation.cues[0].set(layout="svg", count=400, path=svg(tmp_path, body), size=24)
    (tmp_path / "art.svg").unlink()
    poses = formation.sample([1])
    from_dot = np.linalg.norm(poses.positions[0] - (-6, 6, 0), axis=1)
    close(poses.colors[0, from_dot < 2.5], (0, 0, 1, 1))
    close(poses.colors[0, from_dot > 3.6], (1, 0, 0, 1))
    assert census() == before and evenness(poses.positions[0]) >= 0.5


@pytest.mark.parametrize("count", [30, 301])
def test_stroked_svg(tmp_path, count):
    body = (
        '<circle cx="12" cy="12" r="10"/><line x1="2" y1="12" x2="22" y2="12"/><path d="M12 2v20"/>'
    )
    poses = new(
        "A", "svg", count=count, path=svg(tmp_path, body, 'fill="none" stroke="lime"'), size=20
    ).sample([1])
    x, y, _ = poses.positions[0].T
    off = np.abs([np.hypot(x, y) - 10, x, y])
    assert off.min(0).max() < 0.25 and set(off.argmin(0)) == {0, 1, 2}
    assert len(x) == count and evenness(poses.positions[0]) >= 0.4
    close(poses.colors, (0, 1, 0, 1))


@pytest.mark.parametrize(
    "paint",
    [
        lambda x, y: (1, 0.5, 0, np.abs(np.hypot(x, y) - 0.7) < 0.25),
        lambda x, y: [
            np.where(np.abs(np.hypot(x, y) - 0.7) < 0.25, ink, 1) for ink in (1, 0.5, 0, 1)
        ],
        lambda x, y: (
            [np.where(np.abs(np.hypot(x, y) - 0.7) < 0.25, ink, 0) for ink in (1, 0.5, 0)] + [1]
        ),
    ],
    ids=["alpha", "on white", "on black"],
)
def test_an_image_gives_its_shape_and_colors(paint):
    poses = new("A", "image", count=300, image=picture(paint), size=1.8).sample([1])
    close(np.linalg.norm(poses.positions[0], axis=1), 0.7, 0.29)
    close(poses.colors, (1, 0.214, 0, 1), 0.01)
    assert evenness(poses.positions[0]) >= 0.5


def test_shading_crowds_the_bright_side_and_an_image_file_is_stored(tmp_path):
    image = picture(lambda x, y: [(x + 1) / 2] * 3 + [1])
    image.save(filepath=str(tmp_path / "ramp.png"))
    formation = new(
        "A", "image", count=400, image=tmp_path / "ramp.png", by="brightness", shading=True
    )
    points = slots(formation)
    assert 0.65 < (points[:, 0] > 0).mean() < 0.85
    (tmp_path / "ramp.png").unlink()
    bpy.ops.wm.open_mainfile(filepath=save(tmp_path))
    close(slots(bpy.data.objects["A"].muster), points)


def test_a_painted_image_survives_saving(tmp_path):
    points = slots(new("A", "image", image=picture(lambda x, y: (1, 1, 1, x > y))))
    bpy.ops.wm.open_mainfile(filepath=save(tmp_path))
    close(slots(bpy.data.objects["A"].muster), points)


@pytest.mark.parametrize("mode", ["surface", "vertices", "edges", "volume"])
def test_a_hidden_mesh_with_modifiers_and_a_transform(mode):
    source = box(size=(4, 4, 4), location=(9, 0, 0), scale=(1, 2, 1))
    source.modifiers.new("Smooth", "SUBSURF").levels = 3
    mesh = source.evaluated_get(bpy.context.evaluated_depsgraph_get()).to_mesh()
    vertices = [source.matrix_world @ vertex.co for vertex in mesh.vertices]
    tree = BVHTree.FromPolygons(vertices, [list(face.vertices) for face in mesh.polygons])
    source.hide_viewport = True
    points = slots(new("A", "mesh", count=150, source=source, mode=mode))
    found = [tree.find_nearest(point) for point in points]
    if mode == "volume":
        assert all(
            np.dot(np.subtract(place, point), normal) > 0
            for point, (place, normal, *_) in zip(points, found, strict=True)
        )
    else:
        close([distance for *_, distance in found], 0, 0.01)
    if mode == "vertices":
        close(np.linalg.norm(points[:, None] - np.array(vertices), axis=2).min(1), 0, 1e-4)
    else:
        assert evenness(points) >= 0.5
    assert np.ptp(points[:, 1]) > 5


def test_weights_colors_and_normals_of_a_mesh():
    bpy.ops.mesh.primitive_grid_add(size=10, rotation=(0, np.pi / 2, 0))
    source = bpy.context.object
    group = source.vertex_groups.new(name="Ramp")
    for vertex in source.data.vertices:
        group.add([vertex.index], max(vertex.co.y / 5, 0), "REPLACE")
    colors = source.data.color_attributes.new("Paint", "FLOAT_COLOR", "POINT")
    for vertex in source.data.vertices:
        colors.data[vertex.index].color = (0.5 + vertex.co.y / 10, 0, 0, 1)
    poses = new("A", "mesh", count=400, source=source, vertex_group="Ramp", align=True).sample([1])
    y = poses.positions[0, :, 1]
    assert y.min() >= 0 and 0.68 < (y > 2.5).mean() < 0.82
    close(poses.colors[0, :, 0], 0.5 + y / 10, 1e-4)
    close(ups(poses.rotations), (1, 0, 0))


@pytest.mark.parametrize("mode", ["surface", "volume"])
def test_slots_stick_to_a_deforming_mesh(mode):
    source = box(size=(2, 2, 2), hide_viewport=True)
    source.shape_key_add()
    tall = source.shape_key_add()
    for point in tall.data:
        point.co.z *= 3
    key(tall, "value", (1, 0), (11, 1))
    key(source, "location", (1, (0, 0, 0)), (11, (10, 0, 0)))
    formation = new("A", "mesh", count=40, source=source, stick=True, mode=mode)
    close(slots(formation, 6), slots(formation) * (1, 1, 2) + (5, 0, 0))
    assert_live(formation, 6, 8.5, 2)


def test_editing_a_source_updates_the_formation():
    source, line = box(size=(2, 2, 2)), curve([(0, 0), (4, 0)])
    on_mesh, on_curve = (
        new("A", "mesh", count=8, source=source, mode="vertices"),
        new("B", "path", count=5, source=line),
    )
    assert_live(on_mesh)
    source.data.vertices[0].co.x = -7
    source.data.update()
    line.data.splines[0].points[1].co.x = 8
    assert shown(on_mesh)[:, 0, 3].min() == -7
    close(shown(on_curve)[:, 0, 3], [0, 2, 4, 6, 8])
    bpy.context.view_layer.objects.active = source
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.mesh.select_all(action="SELECT")
    bpy.ops.transform.translate(value=(0, 0, 5))
    close(shown(on_mesh)[:, 2, 3].mean(), 5)
    bpy.ops.object.mode_set(mode="OBJECT")


def wire():
    source = box()
    source.data.clear_geometry()
    source.data.from_pydata([(0, 0, 0), (1, 0, 0)], [(0, 1)], [])
    return source


@pytest.mark.parametrize(
    ("layout", "settings", "words"),
    [
        ("text", lambda _: {"text": "  "}, "the text is empty"),
        ("text", lambda _: {"text": "a\U00013000"}, r"no font has egyptian .*U\+13000"),
        ("svg", lambda at: {"path": svg(at, '<text y="9">\u0378</text>')}, "art.svg: no font has"),
        ("svg", lambda at: {"path": svg(at, "<flowRoot>Hi</flowRoot>")}, "flowed text"),
        ("text", lambda _: {"font": __file__}, "cannot read"),
        ("mesh", lambda _: {"source": wire()}, "no faces"),
        ("mesh", lambda _: {"source": box(), "vertex_group": "Hair"}, "no vertex group 'Hair'"),
        ("mesh", lambda _: {"source": box(), "mode": "vertices"}, "only 8 vertices"),
        ("mesh", lambda _: {"source": box(size=(1, 1, 0)), "mode": "volume"}, "no volume"),
        (
            "svg",
            lambda folder: {"path": svg(folder, "\n<path")},
            "art.svg, line 2: this is not a readable",
        ),
        ("svg", lambda folder: {"path": svg(folder, "<text> </text>")}, "no visible shapes"),
        ("svg", lambda folder: {"path": svg(folder, '<path d="M 0 0 C 1"/>')}, "art.svg has"),
        (
            "svg",
            lambda folder: {"path": svg(folder, '<g id="a"><use href="#a"/></g>')},
            "over the limit",
        ),
        ("image", lambda _: {"image": picture(lambda x, y: (1, 1, 1, 1))}, "blank"),
        ("image", lambda _: {"image": picture(lambda x, y: (1, 1, 1, 0))}, "blank"),
    ],
)
def test_useless_art_gives_a_clear_message(tmp_path, layout, settings, words):
    values = settings(tmp_path)
    before = census()
    with pytest.raises(ValueError, match=words):
        new("A", layout, **values)
    assert census() == before


def test_empty_text_in_the_panel_is_a_sentence_and_keeps_the_preview():
    formation = new("A", "text")
    go(2)
    formation.cue_list[0].text.text = ""
    assert problems(formation) == "Cue 1 (Text): the text is empty"
    assert len(shown(formation)) == 25


def test_units_stand_outside_a_mirrored_mesh():
    sample = new("A", "mesh", count=60, source=box(scale=(3, 1, -1)), align=True).sample([1])
    assert ((ups(sample.rotations) * sample.positions).sum(-1) > 0).all()


def test_a_color_as_bright_as_its_background_is_a_shape():
    image = picture(lambda x, y: (1, 1, np.hypot(x, y) > 0.5, 1))
    close(new("A", "image", count=40, image=image).sample([1]).colors, (1, 1, 0, 1))


@pytest.mark.parametrize("seed", range(3))
def test_pixel_art_on_a_grid_gets_one_slot_for_each_pixel(seed):
    dark = np.random.default_rng(seed).random((side := 9 + 6 * seed, side)) < 0.5
    image = picture(lambda x, y: (1, 0, 0, np.kron(dark, np.ones((5, 5)))), 5 * side)
    points = slots(new("A", "image", count=int(dark.sum()), image=image, size=side - 1, grid=True))
    column, row = (points[:, :2] + (side - 1) / 2).round().astype(int).T
    assert dark[row, column].all() and len({*zip(row, column, strict=True)}) == dark.sum()


# By EXIF's table: the signs of x and y at which the file's top left corner shows.
@pytest.mark.parametrize(
    ("turn", "corner"), list(enumerate([(-1, 1), (1, 1), (1, -1), (-1, -1)] * 2, 1))
)
def test_a_jpeg_is_turned_as_the_camera_was(tmp_path, turn, corner):
    image = picture(lambda x, y: ((x < -0.5) & (y > 0), 0, 0.5, 1))
    image.file_format, path = "JPEG", tmp_path / "photo.jpg"
    image.save(filepath=str(path))
    order, mark = (("<", b"II"), (">", b"MM"))[turn % 2]
    exif = b"Exif\0\0" + mark + struct.pack(f"{order}HIHHHIHHI", 42, 8, 1, 0x112, 3, 1, turn, 0, 0)
    data = path.read_bytes()
    path.write_bytes(data[:2] + b"\xff\xe1" + struct.pack(">H", len(exif) + 2) + exif + data[2:])
    poses = new("A", "image", count=400, image=path, by="alpha", size=2).sample([1])
    middle = poses.positions[0, poses.colors[0, :, 0] > 0.5, :2].mean(0)
    close(middle, np.multiply(corner, (0.5, 0.75) if turn > 4 else (0.75, 0.5)), 0.08)
