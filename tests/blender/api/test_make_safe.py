"""Make Safe changes as little as it can, and says what it did and what is left."""

import re
from math import pi

import bpy
import numpy as np
import pytest
from drone_shows import land, launched
from measures import close
from scenes import assert_live, curves_of, go, key, muster, new, select
from sweeps import first_case, long


def timing(cue):
    return cue.start_frame, cue.start_frame + cue.duration


def two_figures(hold, **second):
    """The first morph is far too fast."""
    show, aloft = launched(16)
    rushed = show.add_cue("grid", aloft, 20, spacing=4.5, offset=(0, 0, 30))
    place = {"duration": 1000, "spacing": 4.5, "offset": (20, 0, 30)}
    start = None if "marker" in second else aloft + 20 + hold
    return show, rushed, show.add_cue("ring", start, **place | second)


def test_what_passes_is_left_alone(scene):
    show, rushed, safe = two_figures(3600)
    before = [timing(cue) for cue in land(show).cues[3:]]
    report = show.make_safe()
    assert report.ok and [timing(cue) for cue in show.cues[3:]] == before
    assert all(note.startswith("Cue 3 (Grid) now") for note in report.notes)
    assert "now runs" in report.notes[-1]
    assert 0.9 < show.check(*timing(rushed)).max_speed_z / 2 < 0.998
    assert show.make_safe().notes == [] and show.keep_apart == "on"
    hold = safe.start - timing(rushed)[1]
    assert show.make_safe(shorten=True).ok
    assert safe.duration < 200 and safe.start - timing(rushed)[1] == hold


def test_keys_and_ranges_move_with_their_cue(scene):
    show, _, figure = two_figures(30)
    start, end = timing(figure)
    figure.key(end + 2, color=(1, 0, 0)).key(end + 6, color=(0, 0, 1))
    wave = show.add_behavior("wave", amplitude=0.1, frequency=0.1, start=start, end=end)
    select(land(show).id_data)
    go(end + 4)
    bpy.ops.muster.make_safe()
    new_start, new_end = timing(figure)
    assert new_start > start + 200 and show.check().ok
    close((wave.start, wave.end, wave.fade_in), (new_start, new_end, 12), 1e-2)
    colors = show.sample([new_end + 2, new_end + 6]).colors[:, 0, :3]
    close(colors, [(1, 0, 0), (0, 0, 1)], 1e-3)
    bpy.context.view_layer.update()
    close(
        muster("host.live.runtime").previews()[0].player.frame_at(new_end + 6).colors[0, :3],
        (0, 0, 1),
        1e-3,
    )
    assert_live(show, new_end)


@pytest.mark.parametrize("on_marker", [False, True])
@pytest.mark.parametrize("room", [4000, 300])
@first_case
def test_a_fixed_arrival_is_kept_or_refused(scene, on_marker, room):
    scene.timeline_markers.new("Drop", frame=363 + room)
    fixed = {"marker": "Drop"} if on_marker else {"locked": True}
    show, _, figure = two_figures(room, duration=10, **fixed)
    arrival = timing(figure)[1]
    report = land(show).make_safe()
    assert timing(figure)[1] == pytest.approx(arrival) and report.ok == (room > 300)
    assert figure.trigger == ("marker" if on_marker else "frame")
    if not report.ok:
        needs, has = map(int, re.search(r"needs (\d+) s, has (\d+)", str(report.notes)).groups())
        assert has == round((arrival - 1) / 24) < needs
        # With as many seconds as it asks for, it passes.
        later = (needs - has + 1) * 24
        scene.timeline_markers[0].frame += later
        for cue in show.cues[3 + on_marker :]:
            cue.set(start=cue.start + later)
        assert show.make_safe().ok


def test_limits_are_stored_and_detours_come_before_growth():
    show = new("A", count=64, spacing=3.2, offset=(0, 0, 30))
    wall = show.add_cue("sphere", 1, 240, spacing=3.2, offset=(0, 0, 30))
    before = show.sample([1, 241]).positions
    assert show.make_safe(min_distance=3).ok and show.limits["min_distance"] == 3
    close(show.sample([1, 241]).positions, before, 1e-3)
    assert wall.duration == 240


@long
def test_a_figure_is_not_grown_through_the_ceiling():
    show, aloft = launched(200)
    ring = show.add_cue("ring", aloft, 2000, spacing=1, offset=(0, 0, 50), rotation=(pi / 2, 0, 0))
    report = land(show).make_safe()
    assert not report.ok and (ring.scale, ring.min_spacing) == (1, 0)
    assert any("Cue 3 (Ring) needs 191 m of height, has 147.5" in note for note in report.notes)


def test_behaviors_are_slowed_and_kept_off_the_pads(scene):
    show, aloft = launched(30, offset=(100, 50, 0))
    pads = show.sample([1]).positions
    globe = show.add_cue("sphere", aloft, 600, spacing=4.5, offset=(100, 50, 20))
    spin, drift = globe.add_behavior("rotate", speed=3), show.add_behavior("noise", amplitude=0.1)
    report = land(show, 200).make_safe()
    assert report.ok and 0.3 < spin.speed < 1 and drift.use_range
    close(show.sample([1, scene.frame_end]).positions, np.repeat(pads, 2, axis=0))


@pytest.mark.parametrize("culprit", ["object", "behavior", "neighbor"])
@first_case
def test_the_cause_that_it_names_is_the_true_one(culprit):
    show = new("A", count=4, spacing=5)
    show.add_behavior("wave", amplitude=0.01)
    if culprit == "object":
        show.id_data.driver_add("location", 0).driver.expression = "frame"
    elif culprit == "behavior":
        turn = show.add_behavior("rotate")
        show.id_data.driver_add(turn.data_path("speed")).driver.expression = "9"
    else:
        new("B", count=4, spacing=5)
    words = {
        "object": "formation's object",
        "behavior": "rotate behavior",
        "neighbor": "formation, B",
    }
    errors = show.make_safe(max_speed_xy=5).errors
    assert len(errors) == (4 if culprit == "neighbor" else 1)
    assert all(words[culprit] in each.message and "wave" not in each.message for each in errors)


@pytest.mark.parametrize("keyed", ["offset", "rotation", "weight", "object"])
@pytest.mark.parametrize("hold", [100, 2000])
@first_case
def test_keys_that_are_too_fast_move_apart(scene, keyed, hold):
    show, aloft = launched(12)
    ring, at = show.add_cue("ring", aloft, 300, spacing=5, offset=(0, 0, 20)), aloft + 320
    if keyed == "object":
        keys = ((at, (0, 0, 0)), (at + 20, (9, 0, 0)), (at + 40, (0, 0, 0)))
        key(show.id_data, "location", *keys, linear=False)
    elif keyed == "weight":
        wave = ring.add_behavior("wave", amplitude=2, wavelength=99, frequency=0.05)
        wave.key(at, weight=0).key(at + 5, weight=1)
    else:
        before = getattr(ring, keyed)
        ring.key(at, **{keyed: before}).key(at + 40, **{keyed: np.add(before, (0, 0, 3))})
    land(show, hold)
    end = scene.frame_end
    report = show.make_safe()
    assert report.ok and scene.frame_end < end + (400 if hold == 100 else 100)
    assert not any("strongly" in note for note in report.notes)


def test_stopping_it_loses_nothing(scene):
    show, rushed, figure = two_figures(30)
    figure.key(figure.start, color=(1, 0, 0))

    def state():
        keys = [tuple(each.keyframe_points[0].co) for each in curves_of(show.id_data)]
        return keys, show.limits, show.keep_apart, scene.frame_end, list(map(timing, show.cues[1:]))

    before, work = state(), muster("api.safety").make_safe(show.id_data, False, {"max_speed_z": 1})
    while rushed.duration == 20:
        next(work)
    work.close()
    assert state() == before


def test_far_formations_are_not_played():
    new("Flock", count=50, offset=(900, 0, 0)).add_behavior("boids")
    tally = muster("core.base.cache").TALLY
    show, before = new("A", spacing=4), tally["steering step"]
    assert show.make_safe(min_distance=3).ok and tally["steering step"] == before
    assert show.check().ok and tally["steering step"] > before


def test_make_safe_leaves_a_recording_alone_and_names_another_formation(scene, tmp_path):
    path = tmp_path / "show.csv"
    path.write_text("id,t,x,y\n" + "".join(f"a,{t},0,0\nb,{t},{1 + t},0\n" for t in range(16)))
    recording = scene.muster.import_trajectories(path)
    assert scene.frame_end == 1 + 15 * 24
    before = recording.sample([1, 99, 300]).positions
    assert "imported slots" in recording.make_safe(min_distance=2).notes[-1]
    close(recording.sample([1, 99, 300]).positions, before)
    assert "from the other formation" in new("B", count=1).make_safe().notes[-1]
