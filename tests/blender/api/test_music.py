import bpy
import numpy as np
import pytest
from music import frames_of_beats, midi, random_tempos
from scenes import box, curves_of, go, key, new, save, shown
from sweeps import seeds

TEMPOS = [(1, 120), (33, 152), (65, 152), (81, 90, "gradual")]


def scene():
    return bpy.context.scene


def music():
    return scene().muster


@pytest.mark.parametrize("seed", seeds(3))
def test_all_that_is_on_beats_follows_the_map_and_the_rate(seed):
    random, m, band = np.random.default_rng(seed), music(), new(count=6)
    first = band.add_cue("line", m.beat(5), m.beats(8))
    second = band.add_cue("ring", first.ends + m.beats(4), m.beats(16))
    wave = band.add_behavior("wave", start=second.begins + 7, end=m.beat(90))
    lot = band.add_casualties(wave.begins + m.beats(30), m.beats(3), count=1)
    wait = band.add_order("wait", m.beat(3), duration=m.beats(6))
    for fps in (24, 29.97, 50):
        m.set_frame_rate(fps)
        m.set_tempo(tempos := random_tempos(random), first=(frame := random.uniform(1, 30)))
        beat = frames_of_beats(tempos, frame, scene().render.fps / scene().render.fps_base)
        found = [first.start_frame, first.ends.frame, second.start_frame + second.duration]
        assert [*found, wave.end, *wait.frames] == pytest.approx(
            list(map(beat, (5, 13, 33, 90, 3, 9))), abs=0.01
        )
        later = np.interp(wave.start, list(map(beat, grid := np.arange(1, 60, 0.01))), grid)
        assert [lot.start, lot.ends.frame] == pytest.approx(
            [beat(later + 30), beat(later + 33)], abs=0.01
        )


def test_the_preview_follows_the_map_and_no_range_moves_the_beats():
    m, band = music(), new(count=1)
    band.add_cue("grid", m.beat(3), m.beats(4), easing="linear", offset=(8, 0, 0))
    scene().frame_start = 20
    go(49)
    assert shown(band)[0, 0, 3] == pytest.approx(4)
    m.set_tempo(90, first=1)
    bpy.context.view_layer.update()
    assert shown(band)[0, 0, 3] == pytest.approx(2)


def test_a_strobe_per_beat_flashes_on_each_beat():
    m, show = music(), new(count=1)
    m.set_tempo(TEMPOS, first=8)
    show.add_behavior("strobe", frequency=1, share=0.25, per_beat=True)
    for beat in (1, 20, 34, 70, 80, 99):
        lit = show.sample([m.beat(beat + at).frame for at in (-0.02, 0.02, 0.23, 0.27)]).colors
        assert lit[:, 0, 0].tolist() == [0, 1, 1, 0]


def test_beats_outlast_presets_files_and_a_duration_in_frames_replaces_them(tmp_path):
    m, band = music(), new(count=4)
    m.set_tempo(TEMPOS, meter=[(1, 4), (3, 3)], marks={4: "B"})
    band.add_cue("ring", m.bar("B"), m.beats(30))
    band.save_preset(path := tmp_path / "band.json")
    name = m.from_preset(path).id_data.name
    bpy.ops.wm.open_mainfile(filepath=str(save(tmp_path)))
    music().set_tempo(60)
    cue = bpy.data.objects[name].muster.cues[1]
    assert (cue.start_frame, cue.duration) == pytest.approx((1 + 11 * 24, 30 * 24))
    assert music().bar("B").frame == cue.start_frame and cue.set(duration=9).duration == 9
    with pytest.raises(ValueError, match="stagger"):
        cue.set(stagger=music().beats(1))


def test_a_midi_file_gives_tempos_meters_and_marks(tmp_path):
    (path := tmp_path / "a.mid").write_bytes(
        midi((0, 60), (0, (3, 4)), (3, (6, 8)), (3, "Trio"), (4.5, 90), (6, (2, 4)))
    )
    assert music().import_tempo(path, first=11) == []
    frames = [music().beat(at).frame for at in range(1, 9)]
    assert np.diff(frames) / 24 == pytest.approx([1, 1, 1, 1.5, 1, 2 / 3, 2 / 3], abs=1e-5)
    assert (frames[0], music().bar("Trio").frame, music().bar(3).frame) == (11, *frames[3:6:2])
    path.write_bytes(path.read_bytes()[:30])
    with pytest.raises(ValueError, match=r"a\.mid.*damaged"):
        music().import_tempo(path)
    assert music().beat(1).frame == 11


def test_a_second_tempo_keeps_the_markers_before_it():
    scene().frame_end = 900
    music().add_beat_markers(tempo=180, first=7, every=4)
    cue = new(count=4).add_cue("ring", marker="Beat 17")
    later = music().add_beat_markers(tempo=60, first=263)
    assert cue.start_frame == 135
    assert [(each.name, each.frame) for each in later[:2]] == [("Beat 33", 263), ("Beat 34", 287)]


@pytest.mark.parametrize("room", [1, 40])
def test_make_safe_starts_a_morph_whole_beats_earlier_or_says_how_many_it_lacks(room):
    m, show = music(), new(count=4, spacing=4)
    m.set_tempo([(1, 100), (30, 140, "gradual")])
    scene().frame_end = 900
    first = show.add_cue("grid", m.beat(2), m.beats(8), spacing=5)
    second = show.add_cue("grid", m.beat(10 + room), m.beats(4), spacing=5, offset=(30, 0, 0))
    report = show.make_safe(max_speed_xy=5)
    ends = [first.start_frame, first.ends.frame, second.ends.frame]
    assert ends == pytest.approx([m.beat(at).frame for at in (2, 10, 14 + room)], abs=0.01)
    assert report.ok == (room > 1) and second.duration_beats % 1 == 0
    if report.ok:
        assert 9 <= second.duration / 24 < 9.7
    else:
        assert second.duration_beats == 4 and any("more beats" in each for each in report.notes)


@pytest.mark.parametrize("fps", [12, 29.97, 60])
def test_another_frame_rate_plays_the_same_in_seconds(fps):
    m, army, goal = music(), new(count=6), box("Goal")
    scene().frame_end = 200
    key(goal, "location", (1, (0, 0, 0)), (90, (9, -20, 0)))
    scene().timeline_markers.new("Go", frame=52)
    m.set_tempo(TEMPOS, first=9)
    army.add_cue("ring", 11, 30, stagger=6).key(20, lift=0).key(40, lift=2)
    army.add_cue("line", m.marker("Go") + 5, speed=3)
    army.add_cue("wedge", m.beat(12), m.beats(3))
    army.add_behavior("wave", start=30, end=150)
    army.set_route("waypoints", points=[(0, 0), (5, -9)], start=8, speed=2, waits=[12, 0])
    army.set(facing="target", facing_target=goal)
    army.approve()
    army.freeze(25)
    army.bake()
    seconds = np.arange(8.0)
    before = army.sample(1 + seconds * 24)
    assert m.set_frame_rate(fps) == []
    rate = scene().render.fps / scene().render.fps_base
    after = army.sample(1 + seconds * rate)
    assert rate == pytest.approx(fps, abs=1e-3) and scene().frame_end == np.ceil(
        1 + 199 * rate / 24
    )
    assert np.abs(after.positions - before.positions).max() < 2e-3
    assert np.abs(after.rotations - before.rotations).max() < 2e-3
    assert abs(scene().timeline_markers["Go"].frame - (1 + 51 * rate / 24)) <= 0.5
    assert army.changes() == [] and army.check().findings == []


def test_another_frame_rate_moves_nla_strips_and_noise():
    thing = box("Thing")
    key(thing, "location", (1, (0, 0, 0)), (25, (4, 0, 0)))
    data = thing.animation_data
    strips, action = data.nla_tracks.new().strips, data.action
    strips.new("a", 1, action).repeat = 2
    strips.new("b", 49, action).scale = 1.5
    data.action = None
    key(thing, "scale", (1, (1, 1, 1)))
    (noise := curves_of(thing)[0].modifiers.new("NOISE")).scale = 12

    def poses(fps):
        for frame in range(1, 4 * fps, fps // 6):
            go(frame)
            yield np.array(thing.matrix_world)

    before = list(poses(24))
    for fps in (60, 12):
        music().set_frame_rate(fps)
        gaps = np.abs(np.subtract(list(poses(fps)), before))
        assert gaps[..., 3].max() < 1e-3 and noise.scale == pytest.approx(fps / 2)


def test_a_new_tempo_keeps_the_first_beat_and_an_inserted_cue_ends_before_a_beat():
    m, band = music(), new(count=4)
    m.set_tempo(100, first=49)
    m.set_tempo(120)
    assert m.beat(1).frame == 49
    last = band.add_cue("ring", m.beat(5))
    assert band.insert_cue("line", 70).ends.frame == last.start_frame == 97
    with pytest.raises(ValueError, match=r"beats\(4\)"):
        band.add_cue("ring", 300, m.beat(4))
