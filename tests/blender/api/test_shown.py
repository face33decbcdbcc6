"""Check and the exports go by what the scene shows."""

import csv
import json
import zipfile

import bpy
import numpy as np
import pytest
from measures import close
from motion_rules import least_gap
from scenes import box, collection, curves_of, go, instances, key, linked, new, rigged_walker, world
from sweeps import seeds

MODES = pytest.mark.parametrize("mode", ["keyframes", "cache"])


@pytest.fixture
def show(scene):
    scene.frame_end = 25
    formation = new("Show", count=4, spacing=3, color=(1, 0, 0))
    formation.add_cue("ring", 1, 12, radius=4, offset=(0, 0, 2), color=(0, 0, 1))
    return formation


def found(formation, code, **limits):
    return [each for each in formation.check(**limits).findings if each.code == code]


def flown(formation, folder, **options):
    """By name: each unit's rows of an exported file, one for each frame."""
    formation.export_trajectories(path := folder / "show.zip", rate=24, **options)
    with zipfile.ZipFile(path) as archive:
        return {
            name.removesuffix(".csv"): np.loadtxt(archive.open(name), delimiter=",", skiprows=1)
            for name in archive.namelist()
        }


def ways(objects, frames):
    return np.array([go(frame) or world(objects)[:, :3, 3] for frame in frames])


def table(path):
    return list(csv.reader(path.read_text("utf-8-sig").splitlines()))[1:]


def test_a_key_of_the_users_is_checked_and_exported(show, tmp_path):
    unit = show.bake()[2]
    go(13)
    unit.location.z += 50
    unit.keyframe_insert("location")
    [finding] = found(show, "altitude", max_altitude=30)
    assert (finding.units, finding.frame) == ((2,), 13) and "by hand" in finding.message
    close(flown(show, tmp_path)["Show 2"][12, 3], 52, 1e-3)
    show.export_sheet(tmp_path / "sheet.csv"), show.cues[1].export(tmp_path / "cue.csv")
    close(float(table(tmp_path / "sheet.csv")[5][6]), 52, 1e-3)
    close(float(table(tmp_path / "cue.csv")[2][3]), 52, 1e-3)
    show.set_limits(max_altitude=30)
    with pytest.raises(ValueError, match="altitude of Show 2"):
        flown(show, tmp_path)
    show.cues[1].radius = 5
    for export, name in ((show.export, "show.glb"), (show.export_sheet, "show.pdf")):
        with pytest.raises(ValueError, match="out of date"):
            export(tmp_path / name)


def parented(units):
    stand = linked("Stand", rotation_euler=(0, 0, 0.5))
    key(stand, "location", (1, (0, 0, 0)), (25, (9, 0, 3)))
    for unit in units[:3]:
        unit.parent = stand


def constrained(units):
    units[1].constraints.new("COPY_LOCATION").target = linked("Beacon", location=(7, 7, 7))


def shaken(units):
    curves_of(units[0])[0].modifiers.new("NOISE").strength = 3


def shifted(units):
    units[3].delta_location.y = 8
    units[2].driver_add("location", 2).driver.expression = "frame / 2"


@pytest.mark.parametrize("edit", [parented, constrained, shaken, shifted])
@pytest.mark.parametrize("adopted", [False, True])
def test_the_exported_ways_are_those_of_the_baked_objects(show, scene, tmp_path, edit, adopted):
    if adopted:
        show = scene.muster.adopt("Own", [box(f"Show {n}", location=(n, 9, 0)) for n in range(4)])
        show.add_cue("ring", 1, 12, radius=4).add_behavior("rotate")
    units = show.bake(step=3)
    if not (adopted and edit is constrained):
        edit(units)
    rows = np.stack([rows for _, rows in sorted(flown(show, tmp_path).items())], 1)
    close(rows[..., 1:4], ways(units, 1 + rows[:, 0, 0] * 0.024), 1e-4)


@MODES
def test_a_stale_bake_is_judged_and_exported_as_it_is(show, tmp_path, mode):
    live = flown(show, tmp_path)
    show.bake(mode=mode)
    show.cues[1].set(offset=(0, 0, 40), count=9, color=(0, 1, 0))
    report = show.check(max_altitude=30)
    assert report.ok and [each.code for each in report.findings] == ["stale_bake"]
    for name, rows in flown(show, tmp_path).items():
        close(rows[:, :4], live.pop(name)[:, :4], 0.01)
        assert rows[[0, -1], 4:].tolist() == [[255, 0, 0], [0, 0, 255]]
    assert not live and "out of date" in str(show.export_trajectories(tmp_path / "a.skyc").notes)


def test_a_cache_that_was_moved_is_checked_where_it_is(show, tmp_path):
    show.cues[1].set(color=(1, 0, 0))
    show.bake(mode="cache").location.z = 100
    close(show.check().max_altitude, 102, 1e-3)
    close(flown(show, tmp_path)["Show 0"][-1, 3:], (102, 255, 0, 0), 1e-3)
    with pytest.raises(ValueError, match="was moved"):
        show.export(tmp_path / "show.glb")


def test_a_deleted_unit_is_neither_checked_nor_exported(show, tmp_path):
    bpy.data.objects.remove(show.bake()[1])
    assert sorted(flown(show, tmp_path)) == ["Show 0", "Show 2", "Show 3"]
    assert {*found(show, "altitude", max_altitude=1)[0].units} == {0, 2, 3}
    show.export(tmp_path / "show.gltf")
    assert len(json.loads((tmp_path / "show.gltf").read_text())["nodes"]) == 3


@pytest.mark.parametrize("seed", seeds(3))
def test_check_measures_the_ways_of_a_bake_that_dropped_keys(scene, seed):
    scene.frame_end = 60
    crowd = new("Crowd", count=25, spacing=0.6)
    crowd.add_cue("circle", 1, 58, spacing=0.6, assignment="random", cue_seed=seed)
    crowd.set(keep_apart="on")
    assert crowd.check().ok
    units = crowd.bake(**({"tolerance": 0.1}, {"step": 9}, {"tolerance": 0.3})[seed % 3])
    report = crowd.check()
    close(report.min_distance, least_gap(ways(units, range(1, 61)))[0], 1e-4)
    assert report.min_distance < 0.49 and "leaves keys out" in report.errors[0].message


@MODES
def test_a_bake_of_what_passes_passes_too(scene, mode):
    scene.frame_end, scene.render.fps, walker = 90, 60, rigged_walker()
    band = new("Band", count=6, spacing=0.5715, unit=walker.rig)
    band.set(walk_action=walker.walk, frozen_poses=4, in_step=False)
    band.set_route("waypoints", points=[(400, 0), (400, -9)], speed=1.4)
    band.add_cue("line", 80, 1, count=6, spacing=0.5715, reuse="previous")
    band.set_limits("marching", max_speed_xy=1.4, max_acceleration=0.1)
    assert band.check(5, 90).ok
    band.bake(mode=mode)
    assert [each.message for each in band.check(5, 90).errors] == []


@MODES
def test_make_safe_bakes_again(show, mode):
    show.bake(mode=mode)
    report = show.make_safe(max_speed_xy=1)
    assert report.ok and not report.findings and "It is baked again" in report.notes
    assert show.check().max_speed_xy <= 1


@pytest.mark.parametrize("baked", [False, True])
def test_a_modifier_of_the_users_stops_files_of_places_and_is_named_by_check(show, tmp_path, baked):
    holder = show.bake(mode="cache") if baked else show.id_data
    modifier = holder.modifiers.new("Lift", "DISPLACE")
    for export in (show.export_trajectories, show.export_sheet, show.cues[1].export):
        with pytest.raises(ValueError, match="modifier 'Lift'"):
            export(tmp_path / ("show.csv" if export == show.export_sheet else "show.zip"))
    with pytest.raises(ValueError, match="modifier"):
        show.export(tmp_path / "show.glb")
    [finding] = found(show, "unchecked")
    assert "'Lift'" in finding.message and not show.check(max_altitude=150).ok
    modifier.show_render = False
    assert not found(show, "unchecked") and flown(show, tmp_path)


def instance(kit, name, **settings):
    return linked(name, instance_type="COLLECTION", instance_collection=kit, **settings)


@pytest.mark.parametrize("mode", ["live", "keyframes", "cache"])
@pytest.mark.parametrize("source", ["unlinked", "excluded"])
def test_collection_instances_are_checked_where_they_are(show, scene, tmp_path, mode, source):
    kit = collection("Kit", show.id_data)
    if mode != "live":
        show.bake(mode=mode)
    if source == "unlinked":
        scene.collection.children.unlink(kit)
    else:
        bpy.context.view_layer.layer_collection.children["Kit"].exclude = True
    kit.instance_offset = (1, 2, 0)
    first = instance(kit, "Left", location=(0, 0, 20), rotation_euler=(0, 0, 1))
    go(25)
    seen = {(*m[:3, 3].astype(float).round(2),) for _, m in instances(first)}
    assert {(*rows[-1, 1:4].round(2),) for rows in flown(show, tmp_path).values()} <= seen
    assert show.check().ok and "in Left" in found(show, "altitude", max_altitude=9)[0].message
    outer = collection("Outer", instance(kit, "Inner", rotation_euler=(0, 0, 1)))
    scene.collection.children.unlink(outer)
    second = instance(outer, "Right", location=(0.1, 0, 20))
    overlaps = found(show, "overlap")
    close([each.value for each in overlaps], [0.1] * 4, 1e-4)
    assert "in Left" in overlaps[0].message and "in Inner in Right" in overlaps[0].message
    second.hide_render = True
    assert show.check().ok
    new("Other", count=1).id_data.location = sorted(seen)[0]
    assert not bpy.data.objects["Other"].muster.check().ok


@pytest.mark.parametrize("keep_apart", ["off", "on"])
@pytest.mark.parametrize("after", [-1, 0.5])
def test_a_script_that_raises_fails_its_own_formation_alone(scene, keep_apart, after):
    def brittle(positions, seconds, *, after=0.0):
        if seconds > after:
            raise KeyError("gone")
        return positions

    scene.frame_end = 30
    scene.muster.register("behavior", brittle)
    broken, sound = (new(name, count=4, offset=(x, 0, 0)) for name, x in (("A", 0), ("B", 3)))
    for formation in (broken, sound):
        formation.set(keep_apart=keep_apart)
    broken.add_behavior("brittle", after=99.0).after = after
    first, second = scene.muster.check()
    assert "KeyError" in first.errors[0].message and second.ok and sound.check().ok
    close(second.min_distance, 1)
    assert sound.sample([30]).visible.all()


def test_a_unit_in_two_roles_is_named(show):
    show.add_selection("Front", [0, 1]), show.add_selection("Right", [1, 3])
    show.add_role("Lead", selection="Front"), show.add_role("Wing", selection="Right")
    assert [each.severity for each in found(show, "shared_units")] == ["warning"]
    show.add_cue("line", 14, 8, roles="Wing", offset=(9, 0, 0))
    [finding] = found(show, "shared_units")
    assert (finding.severity, finding.units) == ("error", (1,)) and "Show 1" in finding.message


@pytest.mark.parametrize("how", ["constraint", "parent", "delta", "delta keys"])
def test_a_unit_that_is_moved_besides_its_keys_counts_as_edited(show, tmp_path, how):
    unit, other = show.bake()[1:3]
    if how == "constraint":
        unit.constraints.new("COPY_LOCATION").target = other
    elif how == "parent":
        unit.parent = other
    elif how == "delta":
        unit.delta_location.z = 2
    else:
        key(unit, "delta_location", (1, (0, 0, 0)), (20, (0, 0, 7)))
        go(1)
    assert [each.units for each in found(show, "edited_keys")] == [(1,)]
    assert all("by hand" in each.message for each in found(show, "overlap"))
    show.cues[1].set(radius=5)
    with pytest.raises(ValueError, match="Bake again"):
        show.export(tmp_path / "a.glb")


def test_a_hidden_unit_and_keys_past_the_lap_are_not_exported_unseen(show, tmp_path):
    show.cues[1].remove()
    units = show.set(loop=12).bake()
    units[1].hide_render = True
    assert show.export(tmp_path / "a.gltf") == []
    names = {node["name"] for node in json.loads((tmp_path / "a.gltf").read_text())["nodes"]}
    assert names == {each.name for each in units} - {units[1].name}
    key(units[0], "location", (20, units[0].location[:]), (25, (0, 0, 7)))
    assert "not the rest of the scene" in show.export(tmp_path / "a.gltf")[0]


def test_the_least_distance_is_no_more_than_a_finding_gives():
    formation = new("A", count=49, spacing=0.7)
    formation.add_cue("ring", 5, 40, count=15, spacing=0.7)
    report = formation.check()
    assert report.min_distance <= min(each.value for each in report.errors)


@pytest.mark.parametrize("moved", ["object", "parent"])
def test_moving_an_adopted_object_outdates_its_bake(scene, moved):
    scene.frame_end, own, parent = 9, [box(location=(3 * n, 0, 0)) for n in range(2)], linked("P")
    own[0].parent = parent
    formation = scene.muster.adopt("Own", own)
    formation.bake()
    assert not found(formation, "stale_bake")
    (own[0] if moved == "object" else parent).location.z = 5
    formation.fix(*found(formation, "stale_bake"))
    assert not found(formation, "stale_bake")
    close(ways(own, [5]), formation.sample([5]).positions, 1e-5)
