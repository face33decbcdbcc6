"""Format-2 bakes keep their state. Release 0.2.0 saved `bakes.blend`, whose names say which."""

import json
import shutil

import bpy
import pytest
from measures import close
from scenes import curves_of, go, save, world
from schema import FIXTURES

FRESH = ("Plain", "Thinned", "Cache", "Edited", "Ships", "Wound", "East", "West")


@pytest.fixture(params=["opened", "saved again"])
def formations(request, tmp_path):
    bpy.ops.wm.open_mainfile(filepath=shutil.copy(FIXTURES / "format-2/bakes.blend", tmp_path))
    if request.param == "saved again":
        bpy.ops.wm.open_mainfile(filepath=save(tmp_path))
    return {name: bpy.data.objects[name].muster for name in (*FRESH, "Stale")}


def found(code):
    reports = bpy.context.scene.muster.check()
    return [(f.formation, *f.units) for each in reports for f in each.findings if f.code == code]


def test_a_bake_is_up_to_date_until_its_formation_is_edited(formations):
    assert found("stale_bake") == [("Stale",)]
    for formation in formations.values():
        formation.cues[-1].scale = 1.1
    assert {name for (name,) in found("stale_bake")} == set(formations)


def test_an_edit_of_the_model_is_noticed(formations):
    bpy.data.objects["Crate"].modifiers[0].levels = 3
    assert {name for (name,) in found("stale_bake")} == {
        *("Plain", "Thinned", "Edited", "Wound", "Stale")
    }


def test_keys_that_were_edited_before_are_known_and_kept(formations):
    assert found("edited_keys") == [("Edited", 1), ("Edited", 2)]
    units = [bpy.data.objects[f"Edited {n}"] for n in range(4)]
    before = [[key.co[:] for key in curves_of(unit)[0].keyframe_points] for unit in units[1:3]]
    formations["Edited"].cues[1].radius = 6
    units = formations["Edited"].bake()
    close([[key.co for key in curves_of(unit)[0].keyframe_points] for unit in units[1:3]], before)
    go(30)
    close(world(units)[[0, 3], :3, 3], formations["Edited"].sample([30]).positions[0, [0, 3]], 1e-4)


def test_the_range_of_a_cues_behavior_moves_with_it_from_now_on(tmp_path):
    bpy.ops.wm.open_mainfile(filepath=shutil.copy(FIXTURES / "format-2/ranges.blend", tmp_path))
    cues = [bpy.data.objects[name].muster.cues[1] for name in ("On a frame", "On a marker")]
    close([(cue.behaviors[0].start, cue.behaviors[0].end) for cue in cues], (50.1, 90.7), 1e-4)
    assert not found("stale_bake")
    cues[0].start += 5
    bpy.context.scene.timeline_markers["Drop"].frame += 5
    close([(cue.behaviors[0].start, cue.behaviors[0].end) for cue in cues], (55.1, 95.7), 1e-4)


@pytest.mark.parametrize(("start", "becomes"), [(400, "on"), (10, "auto")])
def test_late_casualties_of_an_old_preset_keep_its_first_morph_apart(
    scene, tmp_path, start, becomes
):
    ring = {"kind": "ring", "settings": {"start": 1, "duration": 200, "assignment": "random"}}
    own = {
        "cues": [{"kind": "grid", "settings": {"count": 16}}, ring],
        "casualties": [{"settings": {"start": start, "count": 1}}],
    }
    preset = {"format": "muster-preset", "version": 2, "type": "formation", "formation": own}
    (path := tmp_path / "old.json").write_text(json.dumps(preset))
    formation = scene.muster.from_preset(path)
    assert formation.keep_apart == becomes and formation.check(1, 200).min_distance > 0.499
