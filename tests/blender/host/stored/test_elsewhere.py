"""A formation in another folder, or in another file."""

import os

import bpy
import pytest
from measures import close
from scenes import assert_live, box, census, collection, muster, new, save

SVG = (
    '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 9 9"><rect width="{}" height="2"/></svg>'
)


@pytest.fixture
def folders(tmp_path):
    """Each has files of the same names. A show in the first has read its own."""
    made = [tmp_path / "first", tmp_path / "other" / "second"]
    for width, folder in zip((4, 9), made, strict=True):
        folder.mkdir(parents=True)
        (folder / "points.csv").write_text(f"x,y\n0,0\n{width},0\n")
        (folder / "art.svg").write_text(SVG.format(width))
    save(made[0])
    new("A", "table", path="//points.csv").add_cue("svg", 5, path="//art.svg")
    save(made[0])
    return made


def assert_reads(folder):
    formation = bpy.data.objects["A"].muster
    for cue, name in zip(formation.cues, ("points.csv", "art.svg"), strict=True):
        assert os.path.samefile(bpy.path.abspath(cue.path), folder / name)
        assert cue.path.startswith("//")
    assert "changed_file" not in [each.code for each in formation.check().findings]
    formation.cues[0].reload()
    close(formation.sample([1]).positions[0, 1, 0], 4)


@pytest.mark.parametrize("copy", [False, True])
def test_save_as_remaps_relative_paths(folders, copy):
    path = str(folders[1] / "moved.blend")
    bpy.ops.wm.save_as_mainfile(filepath=path, copy=copy)
    assert_reads(folders[0])
    bpy.ops.wm.open_mainfile(filepath=path)
    assert_reads(folders[0])


def test_a_save_that_fails_changes_no_path(folders):
    with pytest.raises(RuntimeError):
        bpy.ops.wm.save_as_mainfile(filepath=str(folders[1] / "missing" / "moved.blend"))
    assert_reads(folders[0])


def test_appending_remaps_relative_paths(folders):
    bpy.ops.wm.read_homefile(use_empty=True)
    save(folders[1])
    bpy.ops.wm.append(directory=f"{folders[0]}/saved.blend/Object", filename="A")
    assert_reads(folders[0])


@pytest.mark.parametrize("from_older_file", [False, True])
@pytest.mark.parametrize("name", ["points.csv", "art.svg"])
def test_a_file_that_has_changed_is_a_warning_until_it_is_reloaded(folders, name, from_older_file):
    def changed():
        return [each for each in formation.check().findings if each.code == "changed_file"]

    formation = bpy.data.objects["A"].muster
    if from_older_file:
        formation.cue_list[0].table.path_digest = formation.cue_list[1].svg.path_digest = ""
    assert not changed()
    (folders[0] / name).write_bytes((folders[1] / name).read_bytes() + b"\n")
    [finding] = changed()
    assert finding.severity == "warning" and name in finding.message
    formation.fix(finding)
    assert not changed()
    (folders[0] / name).unlink()
    assert not changed()


@pytest.fixture(params=["live", "keyframes", "cache"])
def override(request, tmp_path):
    bpy.context.scene.frame_end = 12
    formation = new("A", count=4)
    formation.add_cue("ring", 2, 8).key(1, radius=2).key(9, radius=3)
    collection("Set", formation.id_data)
    if request.param != "live":
        formation.bake(mode=request.param)
    path = save(tmp_path, "library.blend")
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.context.scene.frame_end = 12
    with bpy.data.libraries.load(path, link=True) as (_, wanted):
        wanted.collections = ["Set"]
    scene, layer = bpy.context.scene, bpy.context.view_layer
    wanted.collections[0].override_hierarchy_create(scene, layer, do_fully_editable=True)
    return bpy.data.objects["A", None].muster


def test_an_override_refuses_every_edit(override, tmp_path):
    cue, own = override.cues[1], box()
    override.save_preset(preset := tmp_path / "preset.json")
    override.check()
    before = census()
    for edit in (
        *(lambda: override.cues[0].set(spacing=3), lambda: cue.key(1, scale=2), cue.remove),
        *(lambda: cue.pin(0, 1), lambda: cue.nudge([0], (1, 0, 0)), cue.duplicate, override.bake),
        *(lambda: override.add_behavior("wave"), lambda: override.apply_preset(preset)),
        *(override.make_safe, override.clear_bake, lambda: override.shift_timing(2)),
        *(lambda: override.add_objects([own]), lambda: override.add_selection("Few", [0])),
        override.generate,
    ):
        with pytest.raises(ValueError, match="Make it local"):
            edit()
    assert census() == before and override.cues[0].spacing == 1
    with bpy.context.temp_override(object=override.id_data):
        assert not bpy.ops.muster.bake.poll() and bpy.ops.muster.make_local.poll()


def test_an_override_that_is_made_local_keeps_its_edits(override, tmp_path):
    bake = muster("host.baking.records").bake_of(override.id_data)
    mode = bake and bake.muster.mode
    override.make_local()
    override.cues[0].set(spacing=3)
    override.cues[1].key(9, radius=5)
    override.bake(mode=mode or "keyframes")
    bpy.ops.wm.open_mainfile(filepath=save(tmp_path))
    [report], formation = bpy.context.scene.muster.check(), bpy.data.objects["A", None].muster
    assert {each.code for each in report.findings} <= {"unlocked_interface"}
    assert formation.cues[0].spacing == 3
    assert report.min_distance > 2.9
    formation.clear_bake()
    assert_live(formation, 1, 12)
    assert [each.name for each in bpy.context.scene.objects] == ["A"]
