import bpy
import numpy as np
import pytest
from measures import close, same_places
from scenes import (
    assert_live,
    box,
    census,
    curve,
    curves_of,
    go,
    linked,
    make_linear,
    muster,
    new,
    select,
    shown,
)


def test_add_formation_shows_25_markers_at_the_cursor(scene):
    scene.cursor.location = (3, 4, 5)
    bpy.ops.muster.add_formation()
    places = shown(bpy.context.object.muster)[:, :3, 3]
    assert same_places(places, [(x + 3, y + 4, 5) for x in range(-2, 3) for y in range(-2, 3)])
    assert scene.render.use_lock_interface


def test_the_five_lines(scene):
    army = scene.muster.new("Army", "grid", count=40, unit=box("Soldier"), columns=8, spacing=1.2)
    army.add_cue("wedge", start=10, duration=20, spacing=1.5)
    army.add_behavior("wave", amplitude=0.2)
    army.set_route(
        "path", curve=curve([(0, 0), (20, 5), (30, 30)], "BEZIER"), start=1, end=50, turn="snake"
    )
    assert_live(army, 50, 10, 20.5, 50)
    assert len(army.bake(1, 5)) == 40


def test_sample_has_the_documented_shapes_and_leaves_the_frame(scene):
    go(7)
    sample = new("A", count=6).sample(range(3))
    assert [
        a.shape
        for a in (sample.positions, sample.rotations, sample.scales, sample.colors, sample.visible)
    ] == [(3, 6, 3), (3, 6, 4), (3, 6, 3), (3, 6, 4), (3, 6)]
    close(sample.rotations, (1, 0, 0, 0))
    assert scene.frame_current == 7


def test_counts_come_from_the_cue_before_or_the_points():
    formation = new("A", count=12)
    ring = formation.add_cue("ring", 10)
    custom = formation.add_cue("custom", 80, points=[(0, 0), (1, 1, 5), (2, 0)])
    line = formation.add_cue("line", 150)
    formation.cues[0].set(count=30)
    assert [ring.count, custom.count, line.count, formation.count] == [30, 3, 3, 30]


def test_handles_stay_valid_while_lists_change():
    formation = new("A")
    late, wave = formation.add_cue("ring", 100, radius=4), formation.add_behavior("wave")
    for start in range(1, 40):
        formation.add_cue("line", start, 1)
        formation.add_behavior("noise")
    late.radius = 9
    assert (formation.cues[-1], late.radius, late.layout, wave.kind) == (late, 9, "ring", "wave")
    late.remove()
    with pytest.raises(ValueError, match="has been removed"):
        late.set(radius=1)


def test_set_route_replaces_every_setting_and_defaults_to_the_scene_range(scene):
    scene.frame_end = 90
    formation, road = new("A"), curve([(0, 0), (9, 0)])
    formation.set_route("path", curve=road, start=5, end=20, turn="snake")
    route = formation.set_route("path", curve=road)
    assert (route.start, route.end, route.turn) == (1, 90, "rigid")
    assert formation.set_route(None) is None
    close(formation.sample([90]).positions.mean(1), 0)


WRONG = {
    "Did you mean 'grid'": lambda f: new("B", "gird"),
    "Unknown grid setting 'radius'": lambda f: new("B", radius=2),
    "over the limit of 1,000,000": lambda f: new("B", count=1_000_001),
    "unit must be an object": lambda f: new("B", unit="Cube"),
    "There is no file": lambda f: new("B", "table", path="/nowhere/points.csv"),
    "no points": lambda f: new("B", "custom"),
    "spacing must be a number from": lambda f: f.cues[0].set(columns=2, spacing=-1),
    "duration must be": lambda f: f.add_cue("ring", 5, duration=0),
    "start must be a frame": lambda f: f.add_cue("ring"),
    "only 2 points": lambda f: f.add_cue("custom", 5, points=[(0, 0), (1, 1)], count=3),
    "points must be": lambda f: f.cues[0].set(layout="custom", points=[(0, float("nan"))]),
    "Unknown behavior": lambda f: f.add_behavior("dance"),
    "curve must be a curve object": lambda f: f.set_route("path", curve=bpy.data.objects["Empty"]),
    "pick a curve": lambda f: f.set_route("path", start=3),
    "must come after": lambda f: f.route.set(end=-4),
    "other than the formation": lambda f: f.set(unit=f.id_data),
    "Unknown facing": lambda f: f.set(unit_radius=2, facing="up"),
    "count cannot be keyed": lambda f: f.cues[0].key(5, count=3),
    "at least one cue": lambda f: f.cues[0].remove(),
    "frames must be": lambda f: f.sample([float("inf")]),
    "over the limit of 30,000,000": lambda f: f.bake(1, 300_000),
    "must not come before": lambda f: f.bake(9, 3),
    "step must be": lambda f: f.bake(step=0),
    "Unknown mode": lambda f: f.bake(mode="fast"),
    "Unknown kind": lambda f: bpy.context.scene.muster.kinds("shape"),
    "not a formation": lambda f: bpy.data.objects["Empty"].muster.add_cue("ring", 1),
}


@pytest.mark.parametrize("words", WRONG)
def test_a_wrong_call_says_why_and_changes_nothing(words):
    formation = new("A")
    formation.set_route("path", curve=curve([(0, 0), (9, 9)]), end=60, turn="snake")
    linked("Empty")

    def state():
        return (
            census(),
            formation.sample([1, 30]).positions.tolist(),
            formation.unit_radius,
            formation.cues,
            formation.behaviors,
        )

    before = state()
    with pytest.raises(ValueError, match=words):
        WRONG[words](formation)
    assert state() == before


def test_moving_and_removing_behaviors_keeps_keys_and_drivers_with_them():
    formation = new("A")
    obj = formation.id_data
    spin, first, second = (formation.add_behavior(kind) for kind in ("rotate", "wave", "wave"))
    spin.key(1, speed=1)
    first.key(1, amplitude=0).key(11, amplitude=1)
    make_linear(obj)
    obj.driver_add(second.data_path("amplitude")).driver.expression = "frame * 2"
    reader = linked("Reader").driver_add("location", 0).driver
    reader.type, target = "SUM", reader.variables.new().targets[0]
    target.id, target.data_path = obj, first.data_path("amplitude")
    twin = obj.copy()
    bpy.context.scene.collection.objects.link(twin)
    twin_poses = twin.muster.sample([6]).positions
    second.move(0)
    select(obj)
    formation.active_behavior = spin.index
    bpy.ops.muster.remove_item(target="behavior")
    go(6)
    assert formation.behaviors == [second, first]
    close(
        [first.amplitude, second.amplitude, bpy.data.objects["Reader"].location.x], [0.5, 12, 0.5]
    )
    assert len(curves_of(obj)) == 1
    close(twin.muster.sample([6]).positions, twin_poses)


def test_every_verb_has_a_docstring():
    for cls in (muster("api.formation").FormationVerbs, muster("api.scene").SceneVerbs):
        assert [
            name for name, verb in vars(cls).items() if name[0] != "_" and not verb.__doc__
        ] == []


def test_table_content_is_stored_and_reloaded_on_request(tmp_path):
    path = tmp_path / "points.csv"
    path.write_text("name;x;y\nAda;1,5;2\nBob;3;4\n")
    formation = new("A", "table", path=path)
    path.write_text("x,y\n1,oops\n")
    with pytest.raises(ValueError, match=r"points\.csv, line 2"):
        formation.cues[0].reload()
    select(formation.id_data)
    with pytest.raises(RuntimeError, match="line 2"):
        bpy.ops.muster.reload()
    close(shown(formation)[:, :2, 3], [(1.5, 2), (3, 4)])
    assert formation.unit_names == ["Ada", "Bob"]
    path.write_text("7,8\n")
    bpy.ops.muster.reload()
    close(shown(formation)[:, :2, 3], np.array([(7, 8)]))


def test_picking_a_file_in_the_panel_loads_its_first_shape(tmp_path):
    (tmp_path / "two.tsv").write_text("shape\tx\ty\na\t0\t0\na\t1\t0\nb\t5\t5\n")
    formation = new("A", count=90)
    cue = formation.cue_list[0]
    cue.kind = "table"
    cue.table.path = str(tmp_path / "two.tsv")
    assert (cue.table.group, len(shown(formation))) == ("a", 2)
