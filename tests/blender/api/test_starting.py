"""The starting points, the panels of the Add menu, and the verbs of the sidebar's buttons."""

import json

import bpy
import numpy as np
import pytest
from measures import close
from scenes import (
    assert_live,
    box,
    census,
    collection,
    curve,
    curves_of,
    go,
    muster,
    new,
    render,
    rigged_walker,
    select,
    top_camera,
)
from sweeps import share_of

PANELS = muster("api.panels").PANELS
SHOWN = {
    "blank": [],
    "logo_reveal": [],
    "army": ["orders", "world", "keep_apart"],
    "drone_show": ["check"],
}


@pytest.mark.parametrize("template", SHOWN)
@pytest.mark.parametrize(("fps", "metres"), share_of([(30, 0.01), (24, 1), (60, 2)], 3))
def test_a_starting_point_has_its_panels_and_passes_check(scene, template, fps, metres):
    scene.render.fps, scene.unit_settings.scale_length = fps, metres
    formation = new("A", template=template)
    assert formation.panels == SHOWN[template]
    assert formation.check().findings == []
    assert all(cue.start == round(cue.start) for cue in formation.cues)


@pytest.mark.parametrize("template", SHOWN)
def test_it_takes_the_selected_model_and_curve(scene, template):
    model, road = box("Model", (1.3, 1.3, 2)), curve([(0, 0), (0, -9), (6, -20)], "BEZIER")
    select(road, model)
    formation = new("A", template=template, count=20)
    assert (formation.unit_object, formation.route.curve, formation.count) == (model, road, 20)
    assert model.hide_get() and model.hide_render and not road.hide_get()
    assert formation.route.end <= scene.frame_end and formation.check().ok
    assert_live(formation, 30)
    if template == "drone_show":
        close(*formation.sample([1, scene.frame_end]).positions, 1e-3)


def test_a_given_unit_is_not_hidden_and_without_a_template_the_selection_does_not_count():
    given, selected = box("Given"), box("Selected")
    select(selected)
    assert new("A", template="army", unit=given).unit_object == given
    assert new("B", template="army", unit=None).unit_object is new("C").unit_object is None
    assert not (given.hide_get() or selected.hide_get())


def test_an_army_finds_the_walk_of_a_character_whose_skin_is_selected():
    walker = rigged_walker()
    prop = box("Spare Sword", parent=walker.rig, hide_render=True)
    select(next(each for each in walker.rig.children if each != prop))
    army = new("A", template="army")
    assert (army.unit_object, army.walk_action, army.idle_action) == (
        walker.rig,
        walker.walk,
        walker.idle,
    )
    assert "walk_cycle" in army.panels
    assert prop not in muster("host.read.reading").read(army.id_data).models[0].parts


@pytest.mark.parametrize("wrong", [{"template": "armee"}, {"template": "army", "spacin": 1}])
def test_a_wrong_start_changes_nothing(wrong):
    select(model := box())
    before = census()
    with pytest.raises(ValueError, match="Did you mean"):
        new("A", **wrong)
    assert census() == before and not model.hide_get()


USES = {
    "route": lambda f: f.set_route("waypoints", points=[(0, 0), (5, 5)]).key(9, speed=1),
    "orders": lambda f: f.add_order("move", to=(0, -9)),
    "world": lambda f: f.set(obstacles=box(location=(0, 0, 0)), tilt=1).key(5, tilt=0.5),
    "keep_apart": lambda f: f.set(priority=2),
    "steering": lambda f: f.set_steering(max_speed=9),
    "roles": lambda f: f.add_role("Few", color=(1, 0, 0)),
    "walk_cycle": lambda f: f.set(walk_action=bpy.data.actions["Walk"], in_step=False),
    "clips": lambda f: f.add_clip(bpy.data.actions["Walk"], 3),
    "casualties": lambda f: f.add_casualties(2, 9, count=2),
    "music": lambda f: bpy.context.scene.muster.set_tempo(90),
    "drill": lambda f: bpy.context.scene.muster.set_venue("gym"),
    "audience": lambda f: f.set(audience=box()).cues[1].set(face_audience=True),
    "pyro": lambda f: f.add_pyro(5, count=2),
    "lines": lambda f: f.set_trails().set_links(3).key(5, link_distance=2),
    "emitter": lambda f: f.set_emitter(5, 20, turn=1, aim=box()),
    "generator": lambda f: [cue.remove() for cue in f.generate(1, seed=4)],
    "check": lambda f: f.set_limits("marching"),
    "approval": lambda f: (f.approve(), f.freeze(9)),
    "bake": lambda f: f.set(bake_step=2).bake(1, 3),
}


@pytest.mark.parametrize("name", PANELS)
def test_a_panel_appears_once_it_is_in_use_and_removing_it_takes_that_back(name):
    walker = rigged_walker()
    walker.walk.name = "Walk"
    formation = new("A", count=9, spacing=2, unit=walker.rig)
    formation.add_cue("ring", 5, 20, spacing=2)
    before = formation.sample([1, 12, 40])
    USES[name](formation)
    assert formation.panels == [name]
    formation.remove_panel(name)
    assert formation.panels == [] and not (
        formation.id_data.animation_data and curves_of(formation.id_data)
    )
    after = formation.sample([1, 12, 40])
    for part in ("positions", "rotations", "colors"):
        close(getattr(after, part), getattr(before, part))
    formation.add_panel(name)
    assert formation.panels == [name]


def test_a_wrong_panel_is_named():
    with pytest.raises(ValueError, match="Did you mean 'orders'"):
        new().add_panel("order")


def test_obstacles_takes_one_object_or_a_collection():
    formation, wall = new(count=1), box("Wall", (4, 1, 3), location=(0, -6, 1))
    formation.add_order("move", to=(0, -12))

    def swerve():
        return np.abs(formation.sample(range(200)).positions[..., 0]).max()

    assert swerve() < 0.01
    for given in (wall, collection("Walls", box("Other", (4, 1, 3), location=(0, -6, 1)))):
        formation.set(obstacles=given)
        assert swerve() > 2.2
    formation.set(obstacles=None)
    assert swerve() < 0.01


@pytest.mark.parametrize("mode", [None, "keyframes", "cache"])
@pytest.mark.parametrize("unit", ["marker", "object", "collection"])
def test_a_material_on_the_formation_is_that_of_its_units(mode, unit):
    top_camera()
    model = box(size=(1, 1, 1), location=(90, 0, 0))
    given = {"marker": None, "object": model, "collection": collection("Set", box(size=(1, 1, 1)))}
    formation = new("A", "line", count=3, spacing=2, unit=given[unit], offset=(4, 0, 0))
    formation.set(whole_collection=True, unit_scale=2)
    paint = bpy.data.materials.new("Green")
    shader = muster("host.blender.compat").shader_tree(paint).nodes["Principled BSDF"].inputs
    shader["Emission Color"].default_value, shader["Emission Strength"].default_value = (
        (0, 1, 0, 1),
        1,
    )
    go(2)
    formation.id_data.data.materials.append(paint)
    if mode:
        formation.bake(1, 3, mode=mode)
    go(1)
    red, green, _, _ = np.moveaxis(render(), -1, 0)
    assert (green > red + 0.4).sum() > 12
    assert not any(slot.material for slot in model.material_slots)


def test_cues_are_inserted_and_reordered_from_the_console():
    show = new(count=9)
    ring, star = show.add_cue("ring", 20, 24), show.add_cue("star", 80, 24)
    go(30)
    line = show.insert_cue("line", duration=10, spacing=2)
    assert (line.start, line.duration, line.spacing, star.start) == (44, 10, 2, 80)
    wedge = show.insert_cue("wedge", 60)
    assert wedge.start == 60 and star.start >= wedge.ends.frame
    star.reorder(-3)
    assert sorted(show.cues[1:], key=lambda cue: cue.start) == [star, ring, line, wedge]
    with pytest.raises(ValueError, match="spacin"):
        show.insert_cue("line", 25, spacin=2)
    assert len(show.cues) == 5 and star.start == 20


def test_a_path_and_a_falloff_object_are_made_from_the_console():
    show = new(count=25)
    lift = show.add_behavior("transform", offset=(0, 0, 1))
    assert lift.add_falloff_object() == lift.falloff_object
    heights = show.sample([1]).positions[0, :, 2]
    assert heights.max() > 0.9 and heights.min() == 0
    assert show.add_path() == show.route.curve


@pytest.mark.parametrize(
    ("name", "use"),
    [
        ("roles", lambda f: f.add_behavior("wave", falloff_role="Few")),
        ("roles", lambda f: f.add_cue("ring", 9, roles="Few")),
        ("route", lambda f: f.add_cue("ring", f.route.ends)),
        ("route", lambda f: f.add_cue("ring", waypoint=1)),
        ("orders", lambda f: f.add_cue("ring", order=0)),
        ("casualties", lambda f: f.add_behavior("wave", start=f.casualties[0].ends)),
    ],
)
def test_a_panel_that_something_depends_on_stays_until_that_is_gone(name, use):
    USES[name](formation := new(count=9, spacing=2))
    user = use(formation)
    with pytest.raises(ValueError, match=rf"{user.name}.* depends on"):
        formation.remove_panel(name)
    user.remove()
    formation.remove_panel(name)
    assert formation.panels == []


def test_a_cue_that_is_inserted_before_one_on_a_marker_ends_in_time(scene):
    scene.timeline_markers.new("Drop", frame=80)
    show = new(count=9)
    show.add_cue("star", marker="Drop")
    ring = show.add_cue("ring", 200)
    assert (show.insert_cue("wedge", 60).ends.frame, ring.start) == (80, 200)
    with pytest.raises(ValueError, match="no time before Star"):
        show.insert_cue("line", 70)


def test_a_skinned_unit_is_exported_with_the_formations_material(tmp_path):
    walker = rigged_walker()
    formation = new(count=2, unit=walker.rig).set(walk_action=walker.walk)
    formation.id_data.data.materials.append(bpy.data.materials.new("Gold"))
    bpy.context.scene.frame_end = 3
    formation.export(tmp_path / "a.gltf")
    written = json.loads((tmp_path / "a.gltf").read_text())
    used = {each["material"] for mesh in written["meshes"] for each in mesh["primitives"]}
    assert [written["materials"][at]["name"] for at in used] == ["Gold"]
