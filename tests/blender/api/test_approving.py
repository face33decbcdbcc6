"""Approved cues keep their dots, through edits of other cues and of the roster."""

import itertools
import random

import bpy
import numpy as np
import pytest
from drone_shows import land, launched
from measures import close
from scenes import assert_live, box, key, muster, new, save
from sweeps import first_case, seeds

SHAPES = ("ring", "wedge", "line", "star", "hex_grid", "circle")


def band(count=24, dice=None):
    show = new("Band", count=count)
    show.add_cue("text", 50, 30, text="GO", size=9)
    for at, shape in enumerate(dice.sample(SHAPES, 3) if dice else SHAPES[:3]):
        show.add_cue(shape, 100 + 50 * at, 30)
    return show


def dots(show):
    """For each cue, the place of each unit that is seen, by name."""
    sample = show.sample([cue.ends.frame + 1 for cue in show.cues])
    return [
        {name: place for name, place, seen in zip(show.unit_names, *rows, strict=True) if seen}
        for rows in zip(sample.positions, sample.visible, strict=True)
    ]


def same(a, b):
    return a.keys() == b.keys() and all(np.allclose(a[name], b[name], atol=1e-5) for name in a)


def without(dots, *names):
    return {name: place for name, place in dots.items() if name not in names}


@pytest.mark.parametrize("seed", seeds(3))
def test_only_the_edited_cue_gets_other_dots(seed, tmp_path):
    dice = random.Random(seed)
    show = band(dice.randint(12, 60), dice)
    before = dots(show)
    show.approve()
    assert show.changes() == [] and all(map(same, dots(show), before))
    at = dice.choice((0, 1, 1, 2))
    show.cues[at].set(**{"text": "WIN"} if at == 1 else {"layout": "spiral"})
    bpy.ops.wm.open_mainfile(filepath=save(tmp_path))
    after = dots(show := bpy.data.objects["Band"].muster)
    assert [n for n in range(5) if not same(before[n], after[n])] == [at]
    (change,) = show.changes()
    moves = [np.linalg.norm(after[at][name] - before[at][name]) for name in show.unit_names]
    assert change.cue == show.cues[at] and change.shift == (0, 0)
    close(change.distances, np.array(moves)[change.units], 1e-4)
    close(change.distance, max(moves), 1e-4)
    show.approve()
    assert show.changes() == [] and all(map(same, dots(show), after))
    show.clear_approval()
    assert not show.is_approved and not all(map(same, dots(show), after))


@pytest.mark.parametrize(("first", "second"), [(30, 30), (10, 40), (45, 12)])
def test_an_edited_cue_is_matched_to_both_of_its_neighbors(first, second):
    show = new(count=7)
    middle = show.add_cue("line", 10, first)
    show.add_cue("poisson", 100, second, assignment="random", spacing=3)
    show.approve()
    middle.layout = "ring"
    a, p, b = show.sample([1, 90, 200]).positions
    costs = ((a[:, None] - p) ** 2).sum(2) / first**2 + ((b[:, None] - p) ** 2).sum(2) / second**2
    least = min(costs[range(7), order].sum() for order in itertools.permutations(range(7)))
    close(np.trace(costs), least, 1e-6)


def test_editing_a_later_cue_does_not_match_an_earlier_edited_one_again():
    (show := band()).approve()
    show.cues[1].text = "WIN"
    before = dots(show)
    show.cues[2].layout = "spiral"
    show.add_cue("diamond", 85, 10).remove()
    assert same(dots(show)[1], before[1])


def test_spacing_color_timing_and_a_pin_change_no_more_than_they_say():
    (show := band()).approve()
    before, ring = dots(show), show.cues[2]
    ring.set(spacing=2, color=(1, 0, 0), start=105, duration=35)
    assert same(dots(show)[2], {name: 2 * place for name, place in before[2].items()})
    ring.spacing = 1
    show.cues[3].pin(0, 5), show.cues[4].swap(1, 2), show.cues[4].nudge([3], (0, 0.5, 0))
    timed, pinned, swapped = show.changes()
    assert (timed.units, timed.shift, swapped.units) == ([], (5, 10), [1, 2, 3])
    assert len(pinned.units) == 2 and 0 in pinned.units
    show.cues[1].remove(), show.add_cue("grid", 400)
    assert [each.message.split(" is ")[-1] for each in show.changes()[-2:]] == ["new", "gone"]


def test_approving_and_freezing_leave_a_bake_up_to_date():
    show = band(9).set(keep_apart="on")
    stale = lambda: any(f.code == "stale_bake" for f in show.check(1, 9).findings)  # noqa: E731
    show.bake(1, 9)
    show.approve(), show.freeze(60)
    assert not stale()
    show.cues[1].text = "WIN"
    assert stale()
    show.bake(1, 9), show.approve()
    assert not stale()
    show.unfreeze()
    assert stale()


@pytest.mark.parametrize("seed", seeds(3))
def test_one_who_leaves_leaves_a_hole_and_all_else_stays_with_its_unit(seed, tmp_path):
    dice = random.Random(seed)
    show = band(count := dice.randint(20, 50), dice).set(vary_scale=0.3, vary_turn=1)
    show.add_role("Brass", share=0.4, color=(1, 1, 0)), show.add_role("Drums", share=1)
    gone, *some = dice.sample(range(count), 6)
    show.add_selection("Solo", [gone, *some[:2]])
    show.add_behavior("tint", falloff_selection="Solo"), show.add_behavior("sparkle")
    show.add_behavior("transform", offset=(0, 0, 1), falloff="random")
    show.add_behavior("random", falloff_first=3, falloff_last=11)
    ring = show.cues[2]
    ring.pin(some[0], 3), ring.swap(gone, some[1]), ring.swap(some[2], some[3])
    ring.nudge([some[4]], (0, 0, 2)), ring.add_via(some[:2], (9, 9, 0))
    show.approve()
    frames, names = np.arange(1, 260, 7), show.unit_names
    before = show.sample(frames)
    show.remove_units([names.pop(gone)])
    show.save_preset(tmp_path / "band.json")
    after = show.sample(frames)
    for name in ("positions", "rotations", "scales", "colors"):
        close(getattr(after, name), np.delete(getattr(before, name), gone, 1), 1e-5)
    assert show.unit_names == names and len(show.selections["Solo"]) == 2
    assert {(each.distance, *each.left) for each in show.changes()} == {(0, f"Band {gone}")}
    assert_live(show, 120)
    assert bpy.context.scene.muster.from_preset(tmp_path / "band.json").count == count - 1


def test_one_who_joins_is_spare_until_a_cue_takes_her():
    (show := band()).approve()
    before = dots(show)
    show.remove_units([5])
    assert show.add_units(["Ana", "Bo"]) == [23, 24] and show.unit_names[-3:] == [
        "Band 23",
        "Ana",
        "Bo",
    ]
    assert all(
        same(now, without(old, "Band 5")) for now, old in zip(dots(show), before, strict=True)
    )
    hole = int(
        np.linalg.norm(
            muster("api.handles").planned(show.cues[2])[1].slots_at_rest.positions
            - before[2]["Band 5"],
            axis=1,
        ).argmin()
    )
    show.cues[2].pin("Ana", hole)
    show.cues[3].layout = "spiral"
    now = dots(show)
    assert same(now[2], without(before[2], "Band 5") | {"Ana": before[2]["Band 5"]})
    assert [len(each) for each in now] == [23, 23, 24, 25, 23]
    show.clear_approval()
    assert show.count == 25


@pytest.mark.parametrize("seed", seeds(2))
def test_respacing_spreads_only_her_shapes_and_keeps_the_order(seed):
    show = new("Band", count=20)
    show.add_role("Few", count=6), show.add_role("Rest", share=1)
    (
        show.add_cue("line", 10, 10, length=19),
        show.add_cue("ring", 30, 10, roles="Few", offset=(0, 9, 0)),
    )
    show.add_cue("text", 50, 10, text="A", size=9)
    show.approve()
    before, gone = dots(show), f"Band {random.Random(seed).randint(6, 19)}"
    show.remove_units(gone, respace=True)
    after = dots(show)
    order = sorted(without(before[1], gone), key=lambda name: before[1][name][0])
    close([after[1][name][0] for name in order], np.linspace(-9.5, 9.5, 19), 1e-5)
    few = show.unit_names[:6]
    close([after[2][name] for name in few], [before[2][name] for name in few], 1e-6)
    assert [cue.count for cue in show.cues] == [19, 19, 6, 19]
    assert np.mean([np.linalg.norm(after[3][n] - before[3][n]) for n in after[3]]) < 1
    show.add_units("Ana", respace=True)
    assert [cue.count for cue in show.cues] == [20, 20, 6, 20] and "Ana" in dots(show)[1]


@pytest.mark.parametrize("is_approved", [False, True])
def test_names_from_a_table_and_baked_objects_stay_with_their_units(tmp_path, is_approved):
    (path := tmp_path / "band.csv").write_text(
        "name,x,y\n" + "".join(f"P{n},{n},0\n" for n in range(6))
    )
    show = new("Band", "table", path=path, unit=box("Player"))
    show.add_cue("ring", 5, 10)
    objects = show.bake(1, 20)
    key(objects[4], "location", (8, (0, 0, 5)))
    objects[4]["instrument"] = "tuba"
    show.approve() if is_approved else None
    show.remove_units("P2"), show.rename_unit("P4", "Eve"), show.add_units(["Flo"])
    assert (
        show.unit_names == ["P0", "P1", "P3", "Eve", "P5", "Flo"] and "P2" not in bpy.data.objects
    )
    close(show.sample([1]).positions[0, :5, 0], (0, 1, 3, 4, 5))
    again = show.bake(1, 20)
    assert again[:5] == [*objects[:2], *objects[3:]] and again[3]["instrument"] == "tuba"
    assert [each.name for each in again] == show.unit_names
    for call in (
        lambda: show.rename_unit(0, "Eve"),
        lambda: show.add_units(["A", "A"]),
        lambda: show.remove_units(range(6)),
    ):
        with pytest.raises(ValueError, match=r"already|at least one"):
            call()


def test_adopted_objects_leave_an_approved_formation(scene):
    show = scene.muster.adopt("Own", [box(f"Own {n}", location=(2 * n, 0, 0)) for n in range(6)])
    show.add_cue("ring", 5, 10, spacing=2), show.approve(), show.freeze(9)
    before = show.sample([1, 8, 30]).positions
    show.remove_units("Own 2"), show.rename_unit(0, "First")
    close(show.sample([1, 8, 30]).positions, np.delete(before, 2, 1), 1e-5)
    assert "First" in bpy.data.objects


def safe_show():
    show, aloft = launched(16, spacing=3.3)
    for at, shape in enumerate(("ring", "grid", "wedge")):
        show.add_cue(shape, aloft + 600 + 900 * at, 400, spacing=4, offset=(0, 0, 20))
    assert land(show).make_safe().ok
    show.approve()
    return show


def test_make_safe_leaves_approved_cues_where_the_edited_one_can_give_way():
    show = safe_show()
    show.cues[3].set(offset=(0, 0, 38), start=show.cues[4].start - 130, duration=100)
    report = show.make_safe(shorten=True)
    assert report.ok and [each.cue.index for each in show.changes()] == [3]
    assert not any("approved" in note for note in report.notes)


def test_make_safe_says_when_an_approved_cue_had_to_change():
    show = safe_show()
    show.cues[3].offset = (0, 0, 90)
    report = show.make_safe()
    changed = {each.cue.index for each in show.changes()} - {3}
    assert report.ok and 4 in changed
    assert len([note for note in report.notes if "was approved" in note]) == len(changed)


@pytest.mark.parametrize("edit", [{"layout": "wedge"}, {"offset": (25, -9, 0)}, {"layout": "ring"}])
@first_case
def test_an_approved_file_keeps_its_dots_and_stays_a_file(edit):
    show = new("Band", count=15)
    line = show.add_cue("line", 10, 20, offset=(-12, 0, 0))
    show.add_cue("arc", 40, 200, way="follow", offset=(5, 9, 0), easing="linear")
    before = show.sample([240]).positions
    show.approve(), line.set(**edit)
    ways = show.sample(np.arange(40, 241)).positions
    close(ways[-1], before[0], 1e-6)
    # All pass the point at which the middle one is half way.
    middle = ways[100, np.linalg.norm(ways[100] - ways[100].mean(0), axis=1).argmin()]
    passing = np.linalg.norm(ways - middle, axis=2).min(0) < 0.2
    assert passing.sum() > 7


def test_a_pinned_newcomer_pushes_nobody_out_while_there_is_a_hole():
    show = new("Band", count=12)
    ring = show.add_cue("ring", 5, 10)
    show.approve(), show.remove_units(3), show.add_units("Ben")
    ring.pin("Ben", 0)
    assert show.sample([20]).visible.all()


def test_a_whole_preset_ends_the_approval_and_moves_nothing(tmp_path):
    show = new("Band", count=12)
    show.add_cue("ring", 5, 10)
    before = show.sample([1, 20]).positions
    show.approve(), show.save_preset(tmp_path / "a.json"), show.apply_preset(tmp_path / "a.json")
    assert not show.is_approved and np.array_equal(show.sample([1, 20]).positions, before)
