"""What the status line, the lanes, the labels and the overlays say."""

from types import SimpleNamespace

import bpy
import numpy as np
import pytest
from mathutils import Euler
from measures import close
from scenes import box, go, muster, new, select


def preview_of(formation):
    go(bpy.context.scene.frame_current)
    return muster("host.live.runtime").peek(formation.id_data, bpy.context.scene)


def test_the_status_follows_a_bake_an_edit_and_an_error():
    formation = new("A", count=4)

    def status():
        return muster("overlays.status").status_of(formation.id_data, preview_of(formation)).text

    assert status().startswith("Live")
    formation.bake()
    assert status() == "Baked"
    formation.cues[0].spacing = 3
    assert status() == "Baked and out of date"
    formation.clear_bake()
    formation.cue_list[0].kind = "svg"
    assert "Cue 1" in status()


def test_a_finding_of_check_is_on_its_frame_in_a_lane(scene):
    formation = new("A", "custom", points=[(-5, 0), (0, -5)])
    formation.add_cue("custom", 11, 8, points=[(5, 0), (0, 5)], assignment="index")
    select(formation.id_data)
    bpy.ops.muster.check()
    (finding,) = muster("overlays.lanes").lanes_of(formation, scene)[1]
    close(finding.start, 15, 0.01)


def test_a_zero_says_what_it_stands_for():
    cue, label = new("A").cue_list[0], muster("panels.widgets").word_beside
    assert label(cue.grid, cue.grid.PARAMS["columns"]) == "Auto"
    assert label(cue, cue.PARAMS["speed"]) == "Off"
    cue.grid.columns = 3
    assert label(cue.grid, cue.grid.PARAMS["columns"]) == ""


@pytest.mark.parametrize("view", [(90, 0, 0), (80, 0, 95), (90, 0, 180), (0, 0, 0)])
def test_a_word_faces_the_view_that_it_is_added_in(view):
    formation, turn = new("A", "text", count=40), Euler(np.radians(view)).to_quaternion()
    space = SimpleNamespace(region_3d=SimpleNamespace(view_rotation=turn))
    muster("host.stored.fitting").fit_to_view(
        formation.cue_list[0], SimpleNamespace(space_data=space)
    )
    normal = Euler(formation.cues[0].rotation).to_matrix().col[2]
    assert normal.dot(turn.to_matrix().col[2]) > 0.95


def test_the_marks_of_slots_thin_out():
    def segments(count):
        preview = preview_of(formation := new("A", count=count))
        return len(
            muster("overlays.sketch")._slots(formation, preview.player, 1, preview.poses).segments
        )

    assert segments(100) == 10 * segments(10) and segments(3000) < 4 * segments(100)


def test_each_shipped_preset_moves_the_units():
    paths = muster("host.blender.paths").shipped_presets("behaviors")
    assert len(paths) >= 3
    for path in paths:
        (formation := new("A")).apply_preset(path)
        assert np.ptp(formation.sample([5, 20, 47]).positions, axis=0).max() > 0.01, path.stem


@pytest.mark.parametrize(
    "edit",
    [
        lambda f: f.cues[0].set(spacing=0.1),
        lambda f: f.set_limits(min_distance=3),
        lambda f: setattr(bpy.context.scene, "frame_end", 9),
        lambda f: new("B"),
        lambda f: f.bake(1, 2),
    ],
)
def test_the_status_drops_the_result_of_check_after_an_edit_and_only_then(edit):
    select((formation := new("A", count=4)).id_data)
    formation.add_cue("ring", 5)

    def status():
        return muster("overlays.status").status_of(formation.id_data, preview_of(formation)).text

    bpy.ops.muster.check()
    formation.active_cue, formation.show_slots = 0, False
    go(30)
    assert status().endswith("Check: no errors")
    edit(formation)
    assert status().endswith("edited since Check")


def test_what_is_overridden_is_grayed_out_and_its_tooltip_says_by_what():
    formation = new("A", "text", count=40)
    cue, is_overridden = formation.cue_list[0], muster("panels.overrides").is_overridden
    ground = box(size=(90, 90, 1))
    for holder, name, words, edit in (
        (cue.text, "size", "Min Spacing", lambda: formation.cues[0].set(min_spacing=9)),
        (formation, "facing", "every cue", lambda: formation.cues[0].set(facing="inward")),
        (formation, "pitch", "ground", lambda: formation.set(ground=ground)),
        (formation, "priority", "Keep Apart", lambda: formation.set(keep_apart="off")),
        (formation, "turn_radius", "fly", lambda: formation.set(movement="fly")),
        (cue, "spare", "aircraft", lambda: formation.set_limits("outdoor_drones")),
    ):
        preview_of(formation)
        assert not is_overridden(holder, holder.PARAMS[name]), name
        edit()
        preview_of(formation)
        assert is_overridden(holder, holder.PARAMS[name]), name
        assert words in holder.bl_rna.properties[name].description.partition("No effect while")[2]
