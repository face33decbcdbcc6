"""Presets, and copying settings between formations."""

import json

import bpy
import numpy as np
import pytest
from measures import close
from scenes import box, census, curve, curves_of, linked, muster, new, select

FRAMES = [1, 17.5, 40, 75, 120]


def rich(folder):
    """Everything that a preset can carry."""
    table = folder / "shape.csv"
    table.write_text("name,x,y,color\n" + "".join(f"P{i},{i},{i % 3},#ff8000\n" for i in range(9)))
    formation = new("Rich", "wedge", count=15, spacing=1.3, jitter=0.1, cue_seed=4)
    formation.add_role("Lead", count=2, place="front", color=(1, 0, 0))
    ring = formation.add_cue("ring", 10, 20, radius=6, stagger=4, name="Crown")
    ring.add_behavior("rotate", speed=0.7)
    ring.pin(0, 3)
    ring.swap(4, 5)
    formation.add_cue("table", 40, 20, path=table, spare="park")
    formation.add_cue("text", 70, 20, text="\u00c5", count=15)
    formation.add_cue("home", 100, 10)
    formation.add_behavior("noise", seed=9, falloff="random", start=5, end=90)
    formation.set_route("waypoints", points=[(0, 0), (0, -9), (9, -9)], speed=3, turn="snake")
    formation.set(facing="travel", vary_scale=0.2, seed=3)
    formation.set_limits("marching")
    table.unlink()
    return formation


def assert_same_poses(a, b):
    for name in ("positions", "rotations", "scales", "colors"):
        close(getattr(a, name), getattr(b, name))


def saved(formation, folder, **options):
    path = folder / "preset.json"
    formation.save_preset(path, **options)
    return path


def test_a_formation_comes_back_in_another_file(tmp_path):
    formation = rich(tmp_path)
    before, path = formation.sample(FRAMES), tmp_path / "rich.json"
    assert formation.save_preset(path) == []
    bpy.ops.wm.read_homefile(use_empty=True)
    made = bpy.context.scene.muster.from_preset(path)
    assert_same_poses(made.sample(FRAMES), before)
    assert made.cues[1].name == "Crown" and made.limits["max_speed_xy"] == 2.5
    other = new("Other", "sphere", count=80)
    other.add_behavior("wave").key(3, amplitude=2)
    other.apply_preset(path)
    assert_same_poses(other.sample(FRAMES), before)
    assert curves_of(other.id_data) == []


@pytest.mark.parametrize("noun", ["layout", "behavior"])
def test_every_kind_that_needs_no_file_or_object_comes_back(scene, tmp_path, noun):
    needy = {"custom", "table", "path", "mesh", "svg", "image", "pieces", "attract"}
    for kind in set(scene.muster.kinds(noun)) - needy:
        formation = new(
            kind, kind if noun == "layout" else "circle", count=None if kind == "qr" else 30
        )
        if noun == "behavior":
            formation.add_behavior(kind)
        made = scene.muster.from_preset(saved(formation, tmp_path))
        assert_same_poses(made.sample([1, 9]), formation.sample([1, 9]))
        bpy.data.batch_remove([formation.id_data, made.id_data])


def test_stored_art_and_imported_shows_come_back(scene, tmp_path):
    art = tmp_path / "art.svg"
    art.write_text(
        """<svg xmlns="http://www.w3.org/2000/svg"><circle r="9" fill="red"/>
        <path d="M20 0L40 9" stroke="blue" fill="none"/></svg>"""
    )
    formation = new("Art", "svg", count=60, path=art)
    formation.add_behavior("wave")
    formation.export_trajectories(tmp_path / "show.zip")
    for each in (formation, scene.muster.import_trajectories(tmp_path / "show.zip")):
        made = scene.muster.from_preset(saved(each, tmp_path))
        assert_same_poses(made.sample(FRAMES), each.sample(FRAMES))


def test_a_cue_preset_replaces_one_cue_and_keeps_its_timing(tmp_path):
    source = rich(tmp_path).cues[1]
    target = new("Target", count=15)
    cue, last = target.add_cue("line", 5, 6), target.add_cue("circle", 30, 5).key(1, scale=2)
    cue.apply_preset(saved(source, tmp_path))
    assert (cue.layout, cue.radius, cue.start, cue.duration) == ("ring", 6, 5, 6)
    assert [each.kind for each in cue.behaviors] == ["rotate"] and cue.pins == {0: 3}
    assert [each.data_path for each in curves_of(target.id_data)] == [last.data_path("scale")]


def test_a_stack_goes_from_a_cue_to_a_formation_and_back(tmp_path):
    source, target = rich(tmp_path), new("Target")
    target.add_behavior("wave")
    target.apply_preset(saved(source.cues[1], tmp_path, behaviors_only=True))
    target.cues[0].apply_preset(saved(source, tmp_path, behaviors_only=True))
    assert [each.kind for each in target.behaviors] == ["rotate"]
    assert [each.seed for each in target.cues[0].behaviors] == [9]


def test_it_says_what_it_could_not_carry_and_still_works(scene, tmp_path):
    formation = new("A", count=8, unit=box("Crate"))
    formation.add_cue("mesh", 5, 10, source=box("Form", (4, 4, 4)), mode="vertices")
    places = formation.sample([20]).positions
    formation.add_behavior("attract", target=linked("Magnet"))
    formation.add_behavior("wave").key(1, amplitude=0)
    formation.set_route("path", curve=curve([(0, 0), (5, 5)]))
    notes = " ".join(formation.save_preset(tmp_path / "a.json"))
    for word in ("'Crate'", "'Form'", "'Magnet'", "'Road'", "keys or driver of amplitude"):
        assert word in notes
    made = scene.muster.from_preset(tmp_path / "a.json")
    close(made.sample([20]).positions, places)
    assert " ".join(new("B").apply_preset(tmp_path / "a.json")) == notes


def at(data, *steps):
    for step in ("formation", *steps):
        data = data[step]
    return data


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        (lambda d: d.update(version=4), "version is 4.*Update Muster"),
        (lambda d: d.update(format="other"), "not a Muster preset"),
        (lambda d: at(d).update(cues=[]), r"formation.cues is empty"),
        (lambda d: at(d, "cues", 1).update(kind="blob"), r"cues\[1\].kind.*blob"),
        (lambda d: at(d, "cues", 1, "settings").update(radius="x"), r"cues\[1\].settings.radius"),
        (lambda d: at(d, "cues", 1, "settings").update(radius=np.nan), r"settings.radius"),
        (lambda d: at(d, "cues", 1, "settings").update(radios=1), "radios.*radius"),
        (lambda d: at(d, "cues", 0, "settings").update(count=10**7), r"cues\[0\].settings.count"),
        (lambda d: at(d, "cues", 1).update(pins=[[1]]), r"pins\[0\]"),
        (lambda d: at(d, "cues", 1, "settings").update(roles="Nobody"), "Nobody"),
        (lambda d: at(d, "cues", 2, "settings", "path", "content").pop("positions"), "content"),
        (lambda d: at(d, "cues", 2, "settings", "path", "content")["names"].pop(), "content"),
        (lambda d: at(d, "behaviors", 0, "settings").update(__class__="os"), "__class__"),
        (lambda d: at(d, "route", "settings").update(points=[[1]]), r"route.settings.points"),
        (lambda d: at(d, "roles").append(at(d, "roles", 0)), r"roles\[1\].name"),
        (lambda d: at(d, "settings").update(unit_object="Cube"), "unit_object"),
    ],
)
def test_a_wrong_preset_names_the_field_and_changes_nothing(scene, tmp_path, damage, words):
    path = saved(rich(tmp_path), tmp_path)
    data = json.loads(path.read_text())
    damage(data)
    path.write_text(json.dumps(data))
    target = new("Target", count=5)
    target.add_behavior("wave").key(1, amplitude=0).key(20, amplitude=2)
    before, blocks = target.sample([10]), census()
    for use in (scene.muster.from_preset, target.apply_preset):
        with pytest.raises(ValueError, match=words):
            use(path)
    assert census() == blocks
    assert_same_poses(target.sample([10]), before)


def test_the_users_presets_are_kept_in_their_own_folder_and_never_replaced_unasked(scene):
    source, target = new("Source", "star", count=40), new("Target")
    presets, name = muster("host.blender.paths"), "../v1.2: final"
    select(source.id_data)
    bpy.ops.muster.save_preset(target="formation", name=name)
    (path,) = presets.user_presets("formation")
    try:
        assert path.parts[-3:-1] == ("presets", "formation") and ".user" in path.parts
        select(target.id_data)
        with pytest.raises(RuntimeError, match="There is a preset named"):
            bpy.ops.muster.save_preset(target="formation", name=name)
        bpy.ops.muster.apply_preset(target="formation", name=path.stem)
        assert target.cues[0].layout == "star" == scene.muster.from_preset(path.stem).cues[0].layout
        target.cues[0].set(layout="line")
        bpy.ops.muster.open_preset(filepath=str(path))
        assert target.cues[0].layout == "star"
    finally:
        bpy.ops.muster.delete_preset(target="formation", name=path.stem)
    assert presets.user_presets("formation") == []


def test_the_menu_of_a_cues_own_stack():
    formation = new("A")
    formation.cues[0].add_behavior("twist")
    select(formation.id_data)
    bpy.ops.muster.save_preset(target="cue_behaviors", name="Twist")
    for target in ("apply", "delete"):
        getattr(bpy.ops.muster, f"{target}_preset")(target="behaviors", name="Twist")
    assert [each.kind for each in formation.behaviors] == ["twist"]


def test_copy_to_selected_carries_references_too(tmp_path):
    source, a, b = rich(tmp_path), new("A"), new("B", "cube")
    source.set(unit=box("Crate"))
    source.set_route("path", curve=curve([(0, 0), (5, 5)]))
    select(source.id_data, a.id_data, b.id_data)
    bpy.ops.muster.copy_to_selected()
    for other in (a, b):
        assert_same_poses(other.sample(FRAMES), source.sample(FRAMES))
        assert other.unit_object.name == "Crate"


def test_a_copy_that_fails_for_one_changes_none():
    source, innocent, leader = new("Source", "ring"), new("Innocent"), new("Leader")
    source.set_route("leader", leader=leader.id_data)
    with pytest.raises(ValueError, match="Leader"):
        source.copy_to([innocent, leader])
    assert innocent.cues[0].layout == "grid" == leader.cues[0].layout
