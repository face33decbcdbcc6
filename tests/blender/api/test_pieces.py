import bpy
import numpy as np
import pytest
from measures import close
from scenes import box, collection, go, linked, new, save
from sweeps import seeds


def text(body="Hi there\nyou", **settings):
    data = bpy.data.curves.new("Title", "FONT")
    data.body, data.extrude, data.resolution_u = body, 0.1, 3
    for name in "AB":
        data.materials.append(bpy.data.materials.new(name))
    data.body_format[1].material_index = 1
    return linked("Title", data, **settings)


def shown(obj):
    """For each mesh that an object shows: its faces' middles in the world, and their materials."""
    found = []
    for each in bpy.context.evaluated_depsgraph_get().object_instances:
        owner = (each.parent if each.is_instance else each.object).original
        if owner == obj and each.object.type == "MESH" and (faces := each.object.data.polygons):
            names = [e and e.name for e in each.object.data.materials] or [None]
            found.append([(*each.matrix_world @ f.center, names[f.material_index]) for f in faces])
    return found


def assert_alike(some, others):
    some, others = ([face for piece in each for face in piece] for each in (some, others))
    gaps = np.linalg.norm(
        np.array([f[:3] for f in some])[:, None] - [f[:3] for f in others], axis=2
    )
    assert len(some) == len(others) and gaps.min(1).max() < 1e-4 > gaps.min(0).max()
    assert [f[3] for f in some] == [others[at][3] for at in gaps.argmin(1)]


@pytest.mark.parametrize(("by", "count"), [("letters", 10), ("words", 3), ("islands", 11)])
def test_the_pieces_look_as_the_whole_did_live_and_baked(scene, tmp_path, by, count):
    source = text(location=(3, 1, 2), rotation_euler=(1.5, 0.2, 0.4), scale=(2, -1, 1.5))
    if by == "words":
        source.modifiers.new("Bend", "SIMPLE_DEFORM")
    go(1)
    whole = shown(source)
    title = scene.muster.split(source, by)
    title.assemble()
    assert source.hide_render and title.count == count and not title.check().findings
    go(1)
    assert not np.ptp(title.sample([-499, 0, 1]).positions, axis=0).any()
    assert np.abs(title.sample([1]).positions - title.sample([60]).positions).max() > 1
    go(60)
    pieces = shown(title.id_data)
    assert len(pieces) == count
    assert_alike(pieces, whole)
    units = title.bake(50, 60)
    go(60)
    assert_alike([piece for unit in units for piece in shown(unit)], whole)
    name = title.bake(50, 60, mode="cache").name
    bpy.ops.wm.open_mainfile(filepath=save(tmp_path))
    assert_alike(shown(bpy.data.objects[name]), whole)


def test_it_follows_its_text_and_goes_in_reading_order(scene):
    title = scene.muster.split(source := text("AB"))
    title.scatter(10, 20, stagger=16, stagger_order="letter", easing="linear")
    title.add_behavior("tint", color=(1, 0, 0), falloff_words="2")
    title.assemble(40, 10)
    source.data.body = "x" * 40 + "\n" + "y" * 41
    go(60)
    now = title.sample(np.arange(1, 32, 0.1))
    assert len(shown(title.id_data)) == 81 and len(title.cues) == 3
    assert (np.diff(now.positions[0, :40, 0]) > 0).all() and np.ptp(now.positions[0, 40:, 1]) < 1e-3
    assert np.ptp(now.positions[-1, :, 0]) > np.ptp(now.positions[0, :, 0])
    leaves = (np.abs(now.positions - now.positions[0]).max(2) > 1e-6).argmax(0)
    assert (np.diff(leaves) > 0).all()
    assert (now.colors[-1, :, 1] == 0).tolist() == [False] * 40 + [True] * 41
    home = title.sample([1, 60])
    close(home.positions[1], home.positions[0]), close(np.abs(home.rotations[..., 0]), 1)
    words = scene.muster.split(text("Hello big world"), "words")
    words.add_behavior("tint", color=(1, 0, 0), falloff_letters="1")
    assert words.sample([1]).colors[0, :, 1].tolist() == [0, 1, 1]
    for wrong, words in ((box(), "no text object"), (linked("Empty"), "text, mesh or curve")):
        with pytest.raises(ValueError, match=words):
            scene.muster.split(wrong, "letters")


@pytest.mark.parametrize("order", ["list", "name", "x"])
def test_members_are_taken_in_order(order):
    kit, wanted = collection("Kit"), [3, 0, 4, 1, 5, 2]
    for at in range(6):
        rank = at if order == "list" else wanted[at]
        kit.objects.link(member := box(f"M{5 * rank if order == 'name' else 9 - at}"))
        member.location.x, member.scale = rank * (order == "x"), [rank + 1] * 3
    row = new("A", "line", count=8, unit=kit).set(member_order=order)
    close(row.sample([1]).scales[0, :, 0], [1, 2, 3, 4, 5, 6, 1, 2])


@pytest.mark.parametrize("seed", seeds(2))
def test_fitted_cubes_are_equally_dense_and_never_overlap(seed):
    dice = np.random.default_rng(seed)
    count, cube = int(dice.integers(400, 3000)), box(size=[side := dice.uniform(0.1, 3)] * 3)
    logo = new("A", template="logo_reveal", count=count, unit=cube)
    logo.cues[1].set(size=20, text="WORD")
    logo.add_cue("star", 200, 20, filled=True, radius=dice.uniform(1, 30))
    now = logo.sample([150, 210, 220])
    for places, scales in zip(now.positions[::2], now.scales[::2], strict=True):
        gaps = np.abs(places[:, None] - places) + 1e9 * np.eye(count)[..., None]
        widths = side * scales[:, 0]
        assert (gaps.max(2) > (widths[:, None] + widths) / 2).all()
        assert 0.6 < np.median(widths) / np.median(np.linalg.norm(gaps, axis=2).min(1)) < 0.75
    close(now.scales[1], now.scales[::2].mean(0))
    assert np.ptp(now.positions[0, :, 0]) == pytest.approx(20, 0.01)


def test_a_cloud_thins_out_toward_its_edge():
    for softness, outer in ((0, 0.4), (1, 0.08)):
        places = new("A", "cloud", count=3000, radius=5, softness=softness).sample([1]).positions[0]
        radii = np.linalg.norm(places, axis=1)
        close(radii.max(), 5), close((radii > 4.2).mean(), outer, 0.075)


@pytest.mark.parametrize("as_rig", [True, False])
def test_a_whole_character_shares_its_slots_by_area(as_rig):
    rig, kit = linked("Rig", bpy.data.armatures.new("Rig")), collection("Kit")
    parts = [box(size=[side] * 3, location=(5 * at, 0, 0)) for at, side in enumerate((1, 2, 3))]
    for part in parts:
        part.parent = rig
        kit.objects.link(part)
    parts[2].hide_render = True
    parts[1].data.materials.append(red := bpy.data.materials.new("Red"))
    red.diffuse_color = (1, 0, 0, 1)
    if red.node_tree:
        red.node_tree.nodes["Principled BSDF"].inputs[0].default_value = red.diffuse_color
    rig.keyframe_insert("location", frame=1)
    rig.location.z = 9
    rig.keyframe_insert("location", frame=20)
    figure = new("A", "mesh", count=500, source=rig if as_rig else kit, stick=True)
    now = figure.sample([1, 20])
    is_large = now.positions[0, :, 0] > 2
    close(is_large.mean(), 0.8, 0.03), close(now.positions[1] - now.positions[0], (0, 0, 9))
    assert now.positions[..., 0].max() < 7 and ((now.colors[0, :, 1] == 0) == is_large).all()
