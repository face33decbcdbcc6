"""Verbs work in any scene, and leave the user's settings and findings in order."""

import bpy
import pytest
from measures import close
from scenes import box, muster, new
from sweeps import first_case, share_of


@pytest.mark.parametrize("name", share_of(reversed(muster("gallery").DEMOS), 3))
@first_case
def test_a_demo_in_another_scene_does_not_move_with_its_start(scene, name):
    other = bpy.data.scenes.new("Other")
    formation = other.muster.from_preset(name)
    assert not scene.objects and bpy.context.scene == scene
    poses = formation.sample([90]).positions
    other.frame_start, other.frame_end = 80, 90
    close(formation.sample([90]).positions, poses)


def test_every_verb_in_another_scene(scene, tmp_path):
    other = bpy.data.scenes.new("Other")
    other.frame_end, other.render.fps = 20, 10
    formation = other.muster.new("A", "text", text="I", count=4)
    formation.add_cue("ring", 2, 9)
    formation.add_behavior("rotate", speed=1)
    formation.generate(1)
    formation.frame_camera()
    formation.make_safe(min_distance=0.01)
    for name in ("a.glb", "a.fbx"):
        formation.export(str(tmp_path / name))
    formation.export_trajectories(str(tmp_path / "a.zip"))
    other.muster.import_trajectories(str(tmp_path / "a.zip"))
    formation.save_preset(str(tmp_path / "a.json"))
    other.muster.from_preset(str(tmp_path / "a.json"))
    for mode in ("cache", "keyframes"):
        formation.bake(mode=mode)
    other.collection.objects.link(own := box())
    scene.collection.objects.unlink(own)
    other.muster.adopt("Own", [own]).release()
    assert len(other.muster.check()) >= 3
    assert not scene.objects and not scene.collection.children and scene.frame_end == 250
    assert bpy.context.scene == scene and other.camera and not scene.render.use_lock_interface


def test_lock_interface_is_turned_on_once(scene):
    formation = new("A")
    assert scene.render.use_lock_interface
    scene.render.use_lock_interface = False
    new("B", offset=(50, 0, 0)).sample([1])
    bpy.context.view_layer.update()
    assert not scene.render.use_lock_interface
    [warning] = formation.check().findings
    assert (warning.code, warning.severity) == ("unlocked_interface", "warning")
    formation.fix(warning)
    assert scene.render.use_lock_interface


def test_findings_go_with_their_formation():
    kept, gone = new("Kept"), new("Gone")
    bpy.ops.muster.check()
    rows = muster("operators.checking").rows
    assert {row.uid for row in rows} == {each.id_data.session_uid for each in (kept, gone)}
    bpy.data.objects.remove(gone.id_data)
    bpy.context.view_layer.update()
    assert {row.uid for row in rows} == {kept.id_data.session_uid}
    assert len(bpy.context.window_manager.muster_findings) == len(rows)


def test_arguments_of_the_wrong_sort_are_value_errors():
    formation, gone = new("A"), box()
    bpy.data.objects.remove(gone)
    for verb, argument in (("fix", "stale_bake"), ("copy_to", formation), ("measure_stride", 3)):
        with pytest.raises(ValueError, match="must be"):
            getattr(formation, verb)(argument)
    with pytest.raises(ValueError, match="deleted"):
        formation.set_route("destination", goal=gone)
