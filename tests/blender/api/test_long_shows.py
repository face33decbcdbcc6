"""Work that must not grow with the length of a show."""

import time

import bpy
import pytest
from measures import close
from scenes import box, muster, new, save, tally


def many_cues(count=12):
    formation = new("A", count=9)
    for at in range(1, count):
        formation.add_cue(("ring", "grid")[at % 2], 10 * at, 5)
    return formation


def test_adding_a_cue_reads_only_a_few(monkeypatch):
    formation, snapshots, read = many_cues(60), muster("host.read.snapshots"), []
    whole = snapshots._cue
    monkeypatch.setattr(snapshots, "_cue", lambda *given: read.append(given[2]) or whole(*given))
    formation.add_cue("ring", 900).set(spacing=2).add_behavior("wave")
    assert 60 in read and len(set(read)) <= 5 and len(formation.cues) == 61


@pytest.mark.parametrize("start", [15, 500])
def test_a_late_cue_is_refused_for_a_count_that_it_takes_from_an_early_one(start):
    formation = many_cues()
    with pytest.raises(ValueError, match="only 8 vertices"):
        formation.add_cue("mesh", start, source=box(), mode="vertices")
    assert len(formation.cues) == 12
    formation.cues[1].set(count=8)
    assert formation.add_cue("mesh", start, source=box(), mode="vertices").index == min(
        start // 8 + 1, 12
    )


def test_saving_stores_what_was_simulated_and_simulates_no_more(scene, tmp_path):
    scene.frame_end, formation = 15_000, new("A", count=300)
    formation.add_cue("ring", 1, 20)
    formation.set_steering()
    known, later = formation.sample([150]).positions, tally()
    path = save(tmp_path)
    bpy.ops.wm.open_mainfile(filepath=path)
    close(bpy.data.objects["A"].muster.sample([150]).positions, known, 0)
    assert not (tally() - later)["steering step"]


def test_an_edit_leaves_a_long_driven_bake_to_be_compared_later(scene):
    scene.frame_end, formation = 2000, new("A", count=3)
    path = formation.add_behavior("wave").data_path("amplitude")
    formation.id_data.driver_add(path).driver.expression = "frame / 999"
    formation.bake(mode="cache")
    formation.cues[0].set(spacing=2)
    bpy.context.view_layer.update()
    runtime = muster("host.live.runtime")
    preview = runtime.peek(formation.id_data, scene)
    assert preview.work and not preview.bake_is_stale
    for _ in range(100):
        time.sleep(runtime.work_in_background() or 0)
    assert preview.bake_is_stale and not preview.work


def test_the_detours_of_formations_that_meet_are_all_saved(scene, tmp_path):
    scene.frame_end = 60
    for name, side in (("A", 1), ("B", -1), ("C", 1.5)):
        formation = new(name, count=4, spacing=2).set(keep_apart="on")
        formation.add_cue("ring", 1, 20)
        formation.set_route("waypoints", points=[(4 * side, 0), (-4 * side, 0.1)], speed=4)
    known = formation.sample([60]).positions
    bpy.ops.wm.open_mainfile(filepath=save(tmp_path))
    before = tally()
    close([bpy.data.objects[name].muster.sample([60]).positions for name in "ABC"][-1], known, 0)
    assert not (tally() - before)["detour window"]
    for name in "ABC":
        assert muster("host.stored.vault").load(bpy.data.objects[name]).detours()


def test_cues_on_markers_are_checked_as_they_are_added(scene):
    formation = new("A", count=9)
    for at in range(12):
        scene.timeline_markers.new(f"Beat {at}", frame=200 - 10 * at)
        formation.add_cue("ring", marker=f"Beat {at}", duration=5)
    with pytest.raises(ValueError, match="only 8 vertices"):
        formation.add_cue("mesh", marker="Beat 3", source=box(), mode="vertices")
    with pytest.raises(ValueError, match="over the limit"):
        formation.sample(range(10**10))
