import csv
import itertools

import bpy
import drills
import numpy as np
import printed_sheets
import pypdf
import pytest
from drills import STEP, colliding, on_counts
from measures import close
from printed_sheets import FRONT
from scenes import assert_live, go, new, save, select
from sweeps import first_case, long, seeds


def muster():
    return bpy.context.scene.muster


def band(count=8, **settings):
    spacing = {} if "points" in settings else {"spacing": 4 * STEP}
    made = new("Band", **{"layout": "line", "count": count, **spacing} | settings)
    made.set_limits("marching")
    return made


def crossing(**settings):
    """Two ranks that trade ground, head on."""
    points = [(4 * STEP * x, 6 * STEP * y, 0) for y in (-1, 1) for x in range(4)]
    made = band(layout="custom", count=None, points=points)
    made.add_cue("custom", points=points[4:] + points[:4], assignment="index", **settings)
    return made


def test_new_cues_are_linear_and_counted_and_a_number_is_still_frames():
    made = band()
    muster().set_tempo([(1, 100), (9, 160, "gradual")])
    first, second = made.add_cue("ring", radius=4), made.add_cue("grid", 400, 30, spacing=2)
    assert (first.start_frame, first.ends.frame) == (1, pytest.approx(muster().beat(17).frame))
    assert (second.easing, second.duration) == ("linear", 30)
    strides = np.linalg.norm(np.diff(on_counts(made)[:17], axis=0), axis=2)
    close(strides, strides[0], 1e-4)
    select(made.id_data)
    bpy.ops.muster.add_cue()
    for cue in (made.cues[-1], first.duplicate(), *made.generate(1)):
        assert (cue.easing, cue.duration_beats) == ("linear", 16)
    assert "cue_overlap" not in [each.code for each in made.check().findings]


def test_there_are_no_detours_and_check_names_each_pair_with_its_set_and_count():
    made = crossing().set(keep_apart="on")
    close(on_counts(made)[8, :4], on_counts(made)[8, 4:])
    found = made.check().errors
    assert sorted(each.units for each in found) == [(at, at + 4) for at in range(4)]
    assert all("on count 8 of the move to set 2" in each.message and not each.fix for each in found)
    assert "Band 0 and Band 4" in found[0].message
    made.cues[1].set(duration=muster().beats(4))
    (stride,) = (each for each in made.check().errors if each.code == "stride")
    assert stride.value == pytest.approx(3 * STEP) and "needs 6 even counts" in stride.message
    assert "never changes counts" in made.make_safe().notes[-1]


@pytest.mark.parametrize("mirror", [False, True])
def test_step_offs_and_vias_have_an_even_stride_on_each_leg(mirror, tmp_path):
    made = band()
    cue = made.add_cue("line", spacing=4 * STEP, offset=(0, 12 * STEP, 0), mirror=mirror)
    cue.step_off([0, 1], 4)
    cue.add_via(1, (-9, 3, 0), at=0.5)
    cue.add_via(2, (-1, 1, 0), at=0.25)
    made.remove_units([3, 4], respace=False)
    assert_live(made, 30, 100)
    bpy.ops.wm.open_mainfile(filepath=str(save(tmp_path)))
    way = on_counts(bpy.data.objects["Band"].muster)
    for unit, knots in ((0, [0, 4, 16]), (1, [0, 4, 8, 16]), (2, [0, 4, 16])):
        for axis in (0, 1):
            close(way[:, unit, axis], np.interp(range(17), knots, way[knots, unit, axis]), 1e-4)
    close(way[4, :2], way[0, :2])
    close([way[8, 1], way[4, 2]], [(-9, 3), (-1, 1)], 1e-4)
    assert np.allclose(way[:, ::-1] * (-1, 1), way, atol=1e-3) == mirror


@pytest.mark.parametrize("seed", seeds(4))
@first_case
def test_make_safe_keeps_sets_and_counts_and_tells_the_truth(seed):
    drills.judged(seed + 2)


@long
def test_make_safe_clears_nine_drills_in_ten():
    cleared = []
    for seed in seeds(20):
        bpy.ops.wm.read_homefile(use_empty=True)
        cleared.append(drills.judged(seed + 100)[0])
    assert np.mean(cleared) >= 0.9


def test_make_safe_makes_edits_that_can_be_seen_and_minds_another_drill():
    made = crossing()
    guard = band(1, layout="custom", points=[(-STEP, 0, 0)])
    report, cue = made.make_safe(), made.cues[1]
    assert report.ok and cue.vias and len(report.notes) == len(cue.vias) + len(cue.step_offs)
    assert all((via.at * 16) % 1 == pytest.approx(0, abs=1e-4) for via in cue.vias)
    places = on_counts(made)
    others = np.broadcast_to(guard.sample([1]).positions[..., :2], (len(places), 1, 2))
    assert not colliding(np.concatenate((places, others), axis=1))
    assert made.make_safe().notes == []
    made.add_cue("line", spacing=0.3)
    assert any("they stand that near in set 3" in each for each in made.make_safe().notes)


def test_places_in_words_and_the_bounds():
    muster().set_venue("college")
    made = band(3)
    cue = made.add_cue("line", duration=muster().beats(200), spacing=2)
    cue.place("Band 0", "side 1: 2 steps inside the 35 yard line, 4 steps behind front hash")
    close(made.sample([cue.ends.frame]).positions[0, 0], (-22 * STEP, FRONT + 36 * STEP, 0), 1e-4)
    cue.place(0, "3,5 steps in front of front sideline")
    assert (
        cue.place_of(0) == "Side 1: 2 steps inside 35 yd ln, 3.5 steps in front of front sideline"
    )
    bpy.context.scene.frame_end = 3000
    (found,) = made.check().findings
    assert (found.code, found.units, found.value) == ("outside_venue", (0,), pytest.approx(2, 0.01))
    cue.clear_touch_ups()
    muster().set_venue("stage", size=(10, 8))
    cue.set(count=1, spare_place=(9, 0, 0))
    made.add_cue("line", count=3, spacing=2)
    assert made.check().findings == []
    for wrong in ("2 steps inside quarter line", "On the moon", "On front edge, 2 behind x"):
        with pytest.raises(ValueError, match=r"needs a side|no place"):
            cue.place(0, wrong)
    muster().set_venue(**muster().venue | {"sides": ("Left", "Right")})
    assert made.cues[0].place_of(0).startswith(("Left", "Right"))
    for wrong in (
        {"size": 3},
        {"step": 0},
        {"depth_lines": {}},
        {"bounds": (1, 1, 0, 0)},
        {"x": 1},
    ):
        with pytest.raises(ValueError, match=next(iter(wrong))):
            muster().set_venue("gym", **wrong)


def test_the_printed_sheets_alone_lead_through_the_show(tmp_path):
    made = muster().from_preset("drill")
    assert len(made.cues) == 12 and len(muster().tempos) == 3
    assert not colliding(on_counts(made, 2), 0.998 * STEP)
    made.export_sheet(path := tmp_path / "sheets.PDF", paper="a4")
    walked, real = printed_sheets.walked(path, made.unit_names), on_counts(made)
    assert list(walked) == made.unit_names
    for unit, (way, sizes) in enumerate(walked.values()):
        close(way, real[:, unit], 0.19 * STEP)
        strides = np.linalg.norm(np.diff(real[:, unit], axis=0), axis=1)
        close(4.572 / sizes, strides, 0.02)


def test_charts_have_a_page_for_each_set_and_names_stay_text(tmp_path):
    muster().set_venue("nfl")
    names = ["山田", "שרה", "Zoë (Ж) \\", "{nb}", "**b**", "=1+1"]
    made = band(240, layout="grid", spacing=2 * STEP)
    for unit, name in enumerate(names):
        made.rename_unit(unit, name)
    made.add_cue("ring", rings=3, spacing=1.2 * STEP, notes="Horns up")
    made.export_charts(path := tmp_path / "charts.pdf")
    pages = list(printed_sheets.texts(path))
    assert len(pages) == 2 and "Horns up" in [text for *_, text in pages[1]]
    assert pypdf.PdfReader(path).pages[0].mediabox[2:] == [792, 612]
    made.export_charts(path, units=[7, "山田"])
    assert len(pypdf.PdfReader(path).pages) == 4
    made.export_sheet(path)
    printed = "".join(page.extract_text() for page in pypdf.PdfReader(path).pages[:2])
    assert [name for name in names if name not in printed] == []
    for export, name in itertools.product((made.export_sheet, made.export_charts), ("x.txt", "x")):
        with pytest.raises(ValueError, match=r"ends in \.pdf"):
            export(tmp_path / name)


def rows_of(made, path, **how):
    made.export_sheet(path, **how)
    with open(path, encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def test_a_set_is_all_that_arrives_on_a_count_and_changes_are_those_alone(tmp_path):
    muster().set_venue("high_school")
    made, path = band(), tmp_path / "sheet.csv"
    made.add_role("A", count=4), made.add_role("B", count=4)
    for role, start, x in (("A", 1, -6), ("B", 9, 6)):
        own = {"roles": role, "offset": (x, 3, 0), "spacing": 2}
        made.add_cue("line", muster().beat(start), muster().beats(17 - start), **own)
    last = made.add_cue("line", spacing=2, offset=(0, 6, 0))
    made.add_cue("line", spacing=2, offset=(0, 9, 0), facing="angle", facing_angle=np.pi / 2)
    rows = rows_of(made, path)
    assert [row["Set"] for row in rows[:5]] == ["1", "2", "2", "3", "4"]
    assert (rows[-4]["Step-off"], rows[1]["Step-off"], rows[-1]["Facing"]) == ("9", "", "Side 2")
    made.approve()
    with pytest.raises(ValueError, match="Nothing differs"):
        made.export_charts(tmp_path / "x.pdf", changed=True)
    made.cues[1].nudge([1], (0, 1, 0))
    last.step_off([6], 2)
    changed = {(row["Name"], row["Set"]) for row in rows_of(made, path, changed=True)}
    assert changed == {("Band 1", "2"), ("Band 1", "3"), ("Band 6", "3")}
    made.export_charts(tmp_path / "x.pdf", changed=True)
    assert len(pypdf.PdfReader(tmp_path / "x.pdf").pages) == 2
    for edit, count in (
        (lambda: muster().set_tempo(150), 0),
        (lambda: made.rename_unit(2, "Ana"), 5),
        (lambda: muster().set_venue("college"), 40),
        (lambda: setattr(made.id_data, "location", (1, 0, 0)), 40),
    ):
        made.approve()
        edit()
        assert len(rows_of(made, path, changed=True)) == count
    made.approve()
    last.set(notes="Horns up")
    made.export_charts(tmp_path / "x.pdf", changed=True)
    assert len(pypdf.PdfReader(tmp_path / "x.pdf").pages) == 1


def test_a_set_goes_between_two_others_and_a_typed_dot_stays_with_its_player():
    muster().set_venue("high_school")
    made = band(layout="grid")
    first, last = made.add_cue("line", spacing=2), made.add_cue("ring", spacing=2)
    last.place(5, words := "Side 1: On 40 yd ln, On front hash")
    first.step_off([0], 12)
    made.insert_cue("wedge", 100, spacing=2)
    assert last.start_frame == muster().beat(33).frame < bpy.context.scene.frame_end - 190
    first.set(layout="column", duration=muster().beats(8))
    assert last.place_of(5) == words
    steps = np.linalg.norm(np.diff(on_counts(made)[:9, 0], axis=0), axis=1)
    close(steps, steps[0], 1e-4)


def test_without_a_venue_the_papers_are_a_storyboard_in_metres(tmp_path):
    show = new("Show", "line", count=3, spacing=2)
    show.add_cue("line", 25, spacing=4, offset=(0, 0, 7))
    show.export_sheet(path := tmp_path / "x.pdf")
    assert "x 4.00 m | y 0.00 m, z 7.00 m | 7.28 m" in "\n".join(printed_sheets.lines(path))
    show.export_charts(path)
    assert "Frame 73, at 0:03.0" in pypdf.PdfReader(path).pages[1].extract_text()


@pytest.mark.parametrize("how", ["live", "baked"])
def test_names_follow_their_units_and_the_venue_is_a_mesh(how):
    muster().set_venue("gym", size=(20, 12))
    assert tuple(muster().add_venue_mesh().dimensions[:2]) == pytest.approx((24.877, 16.877), 1e-3)
    made = band(5)
    made.add_cue("line", count=4, spacing=5, offset=(0, 4, 0))
    made.bake(1, 200) if how == "baked" else None
    labels = made.add_name_labels()
    assert made.add_name_labels() == labels
    go(200)
    mesh = labels.evaluated_get(bpy.context.evaluated_depsgraph_get()).data
    units = np.array([each.value for each in mesh.attributes["unit"].data])
    points, now = np.array([each.co for each in mesh.vertices]), made.sample([200])
    for unit in np.flatnonzero(now.visible[0]):
        close(points[units == unit].mean(0)[:2], now.positions[0, unit, :2], 0.45)
    assert how == "baked" or len(set(units)) == 4


def test_the_starting_point_passes_check_on_whole_steps():
    made = new("Band", template="drill")
    assert made.check().findings == [] and {"drill", "music", "check"} <= set(made.panels)
    steps = (made.sample([0]).positions[0, :, :2] - (0, FRONT)) / STEP
    close(steps, steps.round(), 1e-3)
