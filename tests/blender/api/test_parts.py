import bpy
import numpy as np
import pytest
from scenes import assert_live, linked, new, save


def places(formation, frame):
    return formation.sample([frame]).positions[0]


def gaps(first, second):
    return np.linalg.norm(first[:, None] - second, axis=2)


def title():
    show = new(layout="wall", count=120)
    cue = show.add_cue("text", 10, 20, text="GO", size=20, offset=(12, 0, 0))
    return show, cue, cue.add_part("star", radius=6, offset=(-12, 0, 0), color=(1, 0, 0))


def test_a_part_takes_its_share_and_outlasts_files_presets_and_copies(tmp_path):
    show, cue, star = title()
    star.add_behavior("rotate")
    star.set(name="Logo", delay=5)
    assert cue.count == 120 and 20 < star.count == len(star.units) < 100
    assert star.behaviors[0].part == "Logo" and cue.ends.frame == 35
    before, names = places(show, 50), [show.id_data.name]
    assert (before[star.units, 0] < -5).all() and (before[:, 0] < -5).sum() == star.count
    assert_live(show, 20, 50)
    show.save_preset(path := tmp_path / "title.json")
    names.append(bpy.context.scene.muster.from_preset(path).id_data.name)
    assert cue.duplicate().parts[0].count == star.count
    bpy.ops.wm.open_mainfile(filepath=str(save(tmp_path)))
    for name in names:
        assert np.allclose(places(bpy.data.objects[name].muster, 50), before, atol=1e-3)


def test_wrong_parts_change_nothing_and_a_removed_one_takes_its_behaviors():
    _show, cue, star = title()
    for settings in (
        {"count": 500},
        {"name": "Part 2"},
        {"roles": "X"},
        {"units": [999]},
        {"lift": 1},
    ):
        with pytest.raises(ValueError, match=r"parts ask|name of its own|role|units|lift"):
            cue.add_part("ring", **settings)
    with pytest.raises(ValueError, match="Unknown part"):
        cue.add_behavior("tint", falloff_part="Logo")
    cue.add_behavior("tint", falloff_part=star)
    cue.add_behavior("wave")
    assert cue.add_part("line", units=[3, 4, 5], offset=(0, 20, 0)).units == [3, 4, 5]
    star.key(5, scale=2).remove()
    assert [each.kind for each in cue.behaviors] == ["wave"] and len(cue.parts) == 1


@pytest.mark.parametrize("limits", [{}, {"min_distance": 1.5}])
def test_parts_that_overlap_are_found_and_moved(limits):
    show = new(count=60, spacing=2)
    cue = show.add_cue("circle", 10, 150, radius=4)
    cue.add_part("grid", width=6, offset=(1, 0, 0))
    cue.add_part("ring", radius=3, offset=(2, 2, 0))
    assert "parts_overlap" in [each.code for each in show.check().findings]
    report = show.make_safe(**limits)
    assert report.ok and "parts_overlap" not in [each.code for each in report.findings]
    end = places(show, cue.ends.frame)
    assert gaps(*(end[each.units] for each in cue.parts)).min() > limits.get("min_distance", 0.7)


def test_a_nudge_is_mirrored_from_either_side_and_spares_go_to_an_object():
    band = new(layout="line", count=8)
    cue = band.add_cue(
        "line", 1, 10, count=6, mirror=True, spare_place=linked("Wings", location=(9, 5, 0))
    )
    rest = places(band, 20)
    left, right = (int(np.abs(rest - (x, 0, 0)).sum(1).argmin()) for x in (-0.5, 0.5))
    for unit in (right, left, left):
        cue.nudge([unit], (0.1, 1, 0))
    assert np.allclose(places(band, 20)[[left, right]], [(-0.4, 3, 0), (0.4, 3, 0)], atol=1e-5)
    cue.clear_touch_ups([left])
    assert np.allclose(places(band, 20), rest) and sorted(rest[rest[:, 1] > 4, 0]) == [-9, 9]


@pytest.mark.parametrize(("text", "count"), [("GO", 48), ("LET", 60), ("ЖУК", 70)])
def test_few_slots_go_along_the_middles_of_the_strokes(text, count):
    cue = (band := new(layout="text", text=text, count=6000, size=20)).cues[0]
    ink = places(band, 1)
    dots = places(cue.set(count=count).id_data.muster, 1)
    apart = np.sort(gaps(dots, dots), axis=1)[:, 1]
    assert apart.min() > 0.6 * np.median(apart)
    # The middles reach less far than the ink, and both are 20 m wide.
    inside = [
        np.median(
            np.linalg.norm(
                ink[np.argsort(gaps(dots * k, ink), axis=1)[:, :60]].mean(1) - dots * k, axis=1
            )
        )
        for k in np.linspace(0.9, 1, 11)
    ]
    assert min(inside) < 0.06
    line = places(cue.set(count=600, stroke=True).id_data.muster, 1)
    assert (
        np.median(np.sort(gaps(line, line), axis=1)[:, 1]) < 0.2
        and gaps(dots, line).min(1).max() < 0.4
    )


def test_the_sidebar_adds_a_part_beside_the_cue():
    show = new(count=40)
    bpy.context.view_layer.objects.active = show.id_data
    bpy.ops.muster.add_part(kind="ring")
    bpy.ops.muster.add_behavior(kind="rotate", on_cue=True)
    (ring,) = show.cues[0].parts
    assert len(ring.behaviors) == 1 and show.check().findings == []
    bpy.ops.muster.remove_part()
    assert show.cues[0].parts == show.cues[0].behaviors == []


def test_mirror_refuses_to_lay_one_part_into_another_and_a_preset_says_who_it_lacks(tmp_path):
    show = new(count=40)
    cue = show.add_cue("ring", 10, offset=(-8, 0, 0), radius=3)
    part = cue.add_part("box", offset=(8, 0, 0), width=6, depth=6, units=range(12))
    with pytest.raises(ValueError, match="Mirror copies"):
        cue.set(mirror=True)
    assert "The units of" in cue.save_preset(tmp_path / "cue.json")[0]
    part.remove()
    assert not show.selections


def test_diagonals_end_level_with_stems():
    dots = places(new(layout="text", text="IAIRI", count=150, size=20, stroke=True), 1)
    stem = dots[dots[:, 0] < dots[:, 0].min() + 0.1, 1]
    assert stem.min() - dots[:, 1].min() < 0.03 * np.ptp(stem)
