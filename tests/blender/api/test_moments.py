"""A start or an end follows a marker, or where another item begins or ends."""

import itertools
import random

import bpy
import numpy as np
import pytest
from measures import close
from scenes import assert_live, box, curve, muster, new, problems, rigged_walker, save
from sweeps import first_case, seeds


@pytest.fixture
def army():
    walker = rigged_walker()
    return new("Army", count=12, unit=walker.rig).set(keep_apart="off"), walker.idle


def lifted(formation, last=400):
    """The first and the last whole frame on which some unit is off the ground."""
    return np.flatnonzero(formation.sample(range(last)).positions[..., 2].max(1) > 0)[[0, -1]]


LIFT = {"kind": "transform", "offset": (0, 0, 1), "fade_in": 0, "fade_out": 0}


def test_a_clip_follows_an_order(army):
    army, cheer = army
    halt = army.add_order("move", to=(0, -20))
    clip = army.add_clip(cheer, start=halt.ends + 12)
    for speed in (2, 5):
        halt.speed = speed
        close([clip.start, clip.begins.frame], 1 + 24 * (20 / speed + 1) + 12, 0.01)
        player = muster("host.read.reading").player_of(army.id_data)
        close(player.acting.clip_times(0, clip.start), 0)


def test_a_range_follows_its_cue_and_a_marker(scene):
    chorus, show = scene.timeline_markers.new("Chorus", frame=200), new()
    word = show.add_cue("ring", 20, 30)
    word.add_behavior(**LIFT, start=word.ends, end=scene.muster.marker("Chorus") - 10)
    close(lifted(show), (50, 190))
    word.set(start=40, duration=45)
    chorus.frame = 300
    close(lifted(show), (85, 290))
    assert_live(show, 84, 86, 250)


@pytest.mark.parametrize("how", ["start", "typed", "marker", "order", "moment", "shift", "bar"])
def test_the_range_of_a_cues_own_behavior_moves_with_it(scene, how):
    marker, show = scene.timeline_markers.new("Drop", frame=30), new()
    wait = show.add_order("wait", duration=29)
    starts = {"marker": {"marker": "Drop"}, "order": {"trigger": "order_end", "order": wait}}
    starts["moment"] = {"start": wait.ends}
    cue = show.add_cue("ring", duration=10, **starts.get(how, {"start": 30}))
    lift = cue.add_behavior(**LIFT, start=50, end=90)
    marker.frame, wait.duration = 55, 54
    if how == "start":
        cue.start = 55
    elif how == "typed":
        show.cue_list[1].start = 55
    elif how == "shift":
        show.shift_timing(25, after=10)
    elif how == "bar":
        timing = muster("host.edits.timing")
        with muster("host.stored.store").editing(show.id_data) as edit:
            timing.move_cue(edit, timing.Span(1, 30, 40), 55, 65)
    close([lift.start, lift.end, *lifted(show)], (75, 115) * 2)


class Script:
    """Random items, each of which may follow an earlier one. It knows what each was told."""

    def __init__(self, dice, scene, action):
        self.dice, self.action, self.told = dice, action, []
        self.formations = [new(name, count=8, unit=bpy.data.objects["Walker"]) for name in "AB"]
        for each in self.formations:
            each.set(keep_apart="off").add_role("Few", count=2)
        self.marker = scene.timeline_markers.new("Go", frame=dice.randint(5, 50))
        self.moments, self.orders = [scene.muster.marker("Go")], {}

    def add(self):
        dice, formation = self.dice, self.dice.choice(self.formations)
        noun = dice.choice(("cue", "cue", "behavior", "clip", "casualty", "order", "order"))
        start = dice.choice(self.moments) + dice.uniform(0, 30)
        if noun == "cue":
            pace = dice.choice(({"duration": dice.uniform(5, 40)}, {"speed": dice.uniform(2, 5)}))
            item = formation.add_cue(dice.choice(("ring", "line", "wedge")), start, **pace)
        elif noun == "behavior":
            item = formation.add_behavior("wave", start=start, end=start + 30)
        elif noun == "clip":
            item = formation.add_clip(self.action, start)
        elif noun == "casualty":
            item = formation.add_casualties(start, 20, count=1)
        else:
            # Each waits for the one before, or they would cut each other short.
            start = self.orders[formation].ends + 5 if formation in self.orders else start
            goal = (dice.uniform(-6, 6), dice.uniform(-6, 6))
            item = self.orders[formation] = formation.add_order("move", start, to=goal, speed=4)
        self.told.append((item, start))
        self.moments += [item.begins, item.ends]


def planned_start(item):
    """From the plan that plays, and not from the moment's own arithmetic."""
    player = muster("host.read.reading").player_of(item.id_data)
    noun, snapshot = type(item).__name__, player.snapshot
    if noun in ("Cue", "Order"):
        return item.start_frame if noun == "Cue" else item.frames[0]
    if noun == "Clip":
        return snapshot.clips[item.index].start
    return (snapshot.behaviors if noun == "Behavior" else snapshot.casualties)[
        item.index
    ].settings.start


@pytest.mark.parametrize("seed", seeds(4))
def test_random_chains_hold_through_edits_and_saving(seed, scene, tmp_path):
    walker = rigged_walker()
    walker.rig.name = "Walker"
    script = Script(dice := random.Random(seed), scene, walker.idle)
    for _ in range(7):
        script.add()
    script.marker.frame += dice.randint(1, 40)
    script.formations[0].cues[0].spacing = 1.7
    script.formations[1].scale_timing(1)
    for item, start in script.told:
        close([planned_start(item), item.begins.frame, item.start], start.frame, 0.01)
    frames = range(0, 400, 40)
    before = [each.sample(frames).positions for each in script.formations]
    bpy.ops.wm.open_mainfile(filepath=save(tmp_path))
    close([bpy.data.objects[name].muster.sample(frames).positions for name in "AB"], before, 1e-6)


def test_an_order_waits_for_a_morph_that_waits_for_an_order():
    army = new(count=16).set(keep_apart="off")
    first = army.add_order("move", to=(0, -6))
    line = army.add_cue("line", start=first.ends, speed=2)
    second = army.add_order("move", to=(0, -12), start=line.ends + 6)
    close(second.frames[0], first.frames[1] + line.duration + 6, 0.01)
    still = army.sample([line.ends.frame, second.frames[0], second.frames[0] + 9]).positions
    assert np.abs(still[1] - still[0]).max() < 1e-4 < np.abs(still[2] - still[1]).min(0)[1]


def test_routes_begin_and_end_and_follow():
    show = new(count=9).set(keep_apart="off")
    show.add_role("Scouts", count=2)
    ring = show.add_cue("ring", 10, 20)
    way = show.set_route("path", curve=curve([(0, 0), (9, 0)]), start=ring.ends, end=ring.ends + 50)
    away = show.add_cue("line", way.ends + 10, 10, roles="Scouts")
    ride = away.set_route("destination", goal=(9, 12), speed=4, easing="linear")
    back = show.add_cue("grid", ride.ends, 30)
    ring.start = 30
    close([way.begins.frame, way.ends.frame, away.start_frame], (50, 100, 110))
    assert show.state(49) != "moving" and show.state(75) == "moving"
    scouts = show.sample([back.start_frame]).positions[0, :2]
    close(scouts.mean(0)[:2], (9, 12), 1e-3)
    assert (
        np.linalg.norm(show.sample([back.start_frame - 3]).positions[0, :2].mean(0)[:2] - (9, 12))
        > 0.4
    )


def test_a_circle_is_an_error_and_changes_nothing():
    show, other = new("Show"), new("Other")
    first = show.add_cue("ring", 10)
    second, move = show.add_cue("line", first.ends), show.add_order("move")
    far = other.add_cue("ring", second.ends)
    wave = show.add_behavior("wave", start=far.begins, end=900)
    for item, start in (
        (first, second.begins),
        (first, first.ends),
        (first, wave.begins),
        (move, move.ends),
    ):
        with pytest.raises(ValueError, match="circle"):
            item.start = start
    show.add_order("wait")
    with pytest.raises(ValueError, match="cut that short"):
        show.orders[1].start = move.ends - 5
    assert (first.trigger, first.start, far.start_frame, problems(show)) == ("frame", 10, 106, "")


@pytest.mark.parametrize("gone", ["order", "marker", "cue's marker", "formation", "unlinked"])
def test_what_was_removed_is_an_error_with_a_fix(scene, gone):
    show, other, marker = new("Show"), new("Other"), scene.timeline_markers.new("Go", frame=49)
    wait = (show if gone == "order" else other).add_order("wait")
    start = (scene.muster.marker("Go") if "marker" in gone else wait.ends) + 11
    item = show.add_cue("ring", start) if "cue" in gone else show.add_behavior("wave", start=start)
    if "marker" in gone:
        scene.timeline_markers.remove(marker)
    elif gone == "order":
        wait.remove()
    elif gone == "formation":
        bpy.data.objects.remove(other.id_data)
    else:
        scene.collection.objects.unlink(other.id_data)
    with pytest.raises(ValueError, match=r"start follows .*(removed|deleted)"):
        show.sample([1])
    (finding,) = show.check().errors
    show.fix(finding)
    assert item.start == 60 and show.sample([1]).visible.all()
    if gone != "unlinked":
        with pytest.raises(ValueError, match=r"removed|Unknown marker"):
            show.add_cue("line", start)


@pytest.mark.parametrize("call", [lambda m: m + "a", lambda m: m - m, lambda m: m + float("nan")])
def test_only_frames_are_added_to_a_moment(call):
    with pytest.raises(ValueError, match="added to a moment"):
        call(new().add_cue("ring", 5).ends)


def test_only_a_start_or_an_end_follows():
    show = new()
    with pytest.raises(ValueError, match="Only a start or an end"):
        show.add_cue("ring", 5, stagger=show.cues[0].ends)


def test_what_follows_something_that_never_comes_is_a_warning(army):
    army, cheer = army
    never = army.add_cue("ring", marker="Not yet")
    army.add_clip(cheer, never.ends), army.add_casualties(never.ends, count=2)
    army.add_behavior("rotate", start=never.ends)
    army.set_route("destination", start=never.ends)
    assert never.ends.frame is None and np.ptp(army.sample([1, 250]).positions, axis=0).max() == 0
    assert [each.code for each in army.check().findings].count("never_starts") == 4


def chained():
    show = new("Show", count=9)
    move = show.add_order("move", to=(0, -5))
    ring = show.add_cue("ring", move.ends + 4, 20)
    ring.add_behavior(**LIFT, start=120, end=140)
    show.add_casualties(show.add_cue("line", ring.ends + 40, 20).ends, count=2)
    return show


@pytest.mark.parametrize("how", ["preset", "copy", "object"])
@first_case
def test_links_go_along_with_a_formation(scene, tmp_path, how):
    show = chained()
    if how == "preset":
        assert show.save_preset(tmp_path / "show.json") == []
        copy = scene.muster.from_preset(tmp_path / "show.json")
    elif how == "copy":
        show.copy_to([copy := new("Copy")])
    else:
        scene.collection.objects.link(copy := show.id_data.copy())
        copy = copy.muster
    copy.orders[0].speed = 1
    close(lifted(copy) - lifted(show), 60)
    close(copy.casualties[0].start - show.casualties[0].start, 60, 1e-3)


def test_a_cue_brings_its_ranges_to_wherever_it_is_put(tmp_path):
    show = chained()
    assert show.cues[1].save_preset(tmp_path / "cue.json") == [
        "Cue 2 (Ring): what its start follows"
    ]
    again, line = show.cues[1].duplicate(), show.cues[2]
    line.apply_preset(tmp_path / "cue.json")
    for cue in (again, line):
        close(cue.behaviors[0].start - cue.start_frame, 120 - 89, 1e-3)
    close([line.start_frame, show.casualties[0].start], (149, 169), 1e-3)


def test_two_cues_of_a_chain_trade_places():
    show = new()
    cues = [show.add_cue("ring", 10, 20)]
    for layout, frames in (("line", 30), ("wedge", 40), ("arc", 10)):
        cues.append(show.add_cue(layout, cues[-1].ends + 5, frames))
    muster("host.edits.timing").reorder(show.id_data, 2, 1)
    close([cue.start_frame for cue in cues], (10, 80, 35, 115))


def test_the_sidebar_picks_a_moment_and_goes_back_to_a_frame():
    show = new()
    bpy.context.view_layer.objects.active = show.id_data
    ring, wave = show.add_cue("ring", 10, 20), show.add_behavior("wave", start=5, end=200)
    path = wave.data_path("start")
    bpy.ops.muster.follow(path=path, choice="Cue 2 (Ring) ends")
    show.behavior_list[0].start_offset, ring.start = 7, 20
    assert wave.start == 47
    bpy.ops.muster.follow(path=path, choice="A Frame")
    ring.start = 30
    assert wave.start == 47


def test_a_bake_is_out_of_date_when_what_it_follows_has_moved(scene):
    show, other, marker = (
        new("Show", count=2),
        new("Other"),
        scene.timeline_markers.new("Go", frame=9),
    )
    show.add_cue("line", other.add_cue("ring", scene.muster.marker("Go"), 5).ends, 5)
    show.bake(1, 30)
    stale = lambda: any(f.code == "stale_bake" for f in show.check(1, 30).findings)  # noqa: E731
    assert not stale()
    marker.frame = 12
    assert stale()


def test_make_safe_lengthens_a_chain_and_keeps_its_holds():
    show = new(count=16, spacing=3.2)
    cues = [show.add_cue("ring", 10, 10, spacing=4)]
    for layout in ("line", "wedge"):
        cues.append(show.add_cue(layout, cues[-1].ends + 24, 10, spacing=4))
    assert show.make_safe(min_distance=3, max_speed_xy=4).ok
    close([b.start_frame - a.ends.frame for a, b in itertools.pairwise(cues)], 24, 1e-3)


def test_a_cue_picks_those_inside_and_a_preset_keeps_them(scene, tmp_path):
    show = new(count=16)
    show.add_cue(
        "line", 5, 10, inside=box("Left", (4, 9, 3), location=(-2, 0, 0)), offset=(0, 0, 5)
    )
    show.save_preset(tmp_path / "show.json")
    for each in (show, scene.muster.from_preset(tmp_path / "show.json")):
        before, after = each.sample([1, 30]).positions
        assert np.array_equal(after[:, 2] > 4, before[:, 0] < 0)


@pytest.mark.parametrize("gone", ["marker", "cue's marker", "other's cue"])
def test_only_the_broken_link_is_an_error_and_its_fix_keeps_where_it_last_fell(scene, gone):
    show, other, marker = new("Show"), new("Other"), scene.timeline_markers.new("Go", frame=20)
    far = other.add_cue("ring", 10, 10)
    start = far.ends if gone == "other's cue" else scene.muster.marker("Go")
    if gone == "cue's marker":
        first = show.add_cue("wedge", start, 30)
    else:
        first = show.add_behavior("wave", start=start, end=900)
        first.end = first.begins + 30
    last = show.add_cue("ring", first.ends)
    marker.frame, far.start = 40, 30
    assert last.start_frame == 70
    far.remove() if gone == "other's cue" else scene.timeline_markers.remove(marker)
    (finding,) = show.check().errors
    show.fix(finding)
    assert (first.start, last.start_frame, last.trigger) == (40, 70, "moment")


def test_a_renamed_role_stays_in_all_that_names_it():
    show = new(count=9).set(keep_apart="off")
    few, more = show.add_role("Few", count=2), show.add_role("More", count=3)
    cue, lot = show.add_cue("ring", 5, roles=[few, "More"]), show.add_casualties(90, roles="Few")
    tint = show.add_behavior("tint", falloff="role", falloff_role="Few")
    few.name = "Guard"
    assert (cue.roles, lot.units, tint.falloff_role) == ("Guard, More", [0, 1], "Guard")
    assert more.name == "More" and problems(show) == ""
