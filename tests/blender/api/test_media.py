import bpy
import numpy as np
import pytest
from measures import close
from media import frames_shown, sound, strips_of, video
from scenes import go, linked, new, save
from sweeps import seeds


def lifted(count=8, **falloff):
    row = new("A", "line", count=count)
    return row, row.add_behavior("transform", offset=(0, 0, 1), **falloff)


def heights(row, frames):
    now = row.sample(frames).positions
    return now[:, np.argsort(now[0, :, 0]), 2]


@pytest.mark.parametrize("seed", seeds(4))
def test_a_tone_moves_only_its_own_band_from_its_frame_on(scene, tmp_path, seed):
    dice = np.random.default_rng(seed)
    scene.render.fps = fps = [24, 60, 30, 25][seed % 4]
    bands = [8, 16, 5, 32][seed % 4]
    edges = np.geomspace(40, 16_000, bands + 1)
    band = int(dice.integers(bands // 3, bands)) if seed else 4
    hertz = np.sqrt(edges[band] * edges[band + 1]) if seed else 1000
    tone = sound(
        tmp_path / "a.wav",
        (hertz, 2, 3, dice.uniform(0.1, 0.9)),
        rate=[48_000, 44_100, 88_200][seed % 3],
    )
    row = lifted(bands, falloff="sound", falloff_sound=tone, falloff_bands=bands)[0]
    up = heights(row, range(1, 4 * fps))
    assert not np.delete(up, band, 1).any() and not up[: 2 * fps].any()
    assert up[2 * fps, band] > 0 and up[2 * fps + fps // 4 : 3 * fps - 1, band].min() > 0.9
    assert 0 < up[3 * fps + fps // 8, band] < 0.4 and up[-1, band] == 0


def test_loudness_a_range_and_bars(tmp_path):
    tones = sound(
        tmp_path / "a.wav", (200, 0, 1, 0.8), (200, 1, 2, 0.4), (5000, 2, 3, 0.4), channels=(1, -1)
    )
    row, lift = lifted(10, falloff_sound=tones)
    close(heights(row, [13, 40, 62]).T, (1, 0.5, 0.5), 0.04)
    lift.set(falloff_high=1000)
    close(heights(row, [40, 70]).T, (0.5, 0), 0.04)
    lift.set(falloff_bars="x")
    assert heights(row, [40])[0].round().tolist() == [1] * 5 + [0] * 5
    with pytest.raises(ValueError, match="low end"):
        lift.set(falloff_low=2000)


def test_it_follows_a_strip_and_plays_without_its_sound(scene, tmp_path):
    sound(path := tmp_path / "a.wav", (1000, 1, 3, 0.5))
    strip = strips_of(scene).new_sound("Song", str(path), 1, 11)
    row = lifted(2, falloff_sound=strip)[0]
    assert heights(row, [34, 35])[:, 0].astype(bool).tolist() == [False, True]
    go(60)
    strip.name, strip.frame_start, strip.frame_final_end = "Music", 41, 90
    go(61)
    assert row.id_data.data.vertices[0].co.z == 0
    before = heights(row, range(1, 120))
    assert np.flatnonzero(before[:, 0])[0] == 64 and before[87, 0] > 0.9 and not before[105:].any()
    row.save_preset(preset := tmp_path / "a.json")
    scene.sequence_editor_clear(), bpy.data.batch_remove(bpy.data.sounds), path.unlink()
    bpy.ops.wm.open_mainfile(filepath=save(tmp_path))
    for again in (bpy.data.objects["A"].muster, bpy.context.scene.muster.from_preset(preset)):
        close(heights(again, range(1, 120)), before)


def test_what_is_no_sound_is_refused(tmp_path):
    (text := tmp_path / "a.wav").write_text("no sound")
    for given, words in ((text, "cannot be read as a sound"), (tmp_path / "b.wav", "missing|read")):
        with pytest.raises(ValueError, match=words):
            lifted(falloff_sound=given)
    with pytest.raises(ValueError, match="pick a sound"):
        lifted(falloff="sound")
    assert not bpy.data.sounds and len(bpy.data.scenes) == 1


@pytest.mark.parametrize("is_movie", [True, False])
def test_a_video_plays_at_its_own_rate_from_a_moment(scene, tmp_path, is_movie):
    image, wall = video(tmp_path, is_movie=is_movie), new("A", "grid", count=9)
    film = wall.add_behavior("project", image=image, start=11, fade_in=0)
    frames = np.random.default_rng(0).permutation(np.arange(11, 80))
    played = np.floor((frames - 11) * (30 if is_movie else 24) / 24)
    close(frames_shown(wall.sample(frames).colors[:, 4]), played.clip(0, 29) + 1, 0.6 + is_movie)
    film.set(loop=True, frame_rate=12)
    shown = frames_shown(wall.sample(frames).colors[:, 4])
    close(shown, (frames - 11) // 2 % 30 + 1, 0.6 + is_movie)
    row = lifted(1, falloff_image=image, falloff_object=linked("Empty"))[0]
    assert (np.diff(heights(row, [2, 8, 16, 22])[:, 0]) > 0).all()
    still = new("B", "image", count=5, image=image, frame=24, by="alpha")
    close(frames_shown(still.sample([1, 50]).colors), 24, 1.1)
    with pytest.raises(ValueError, match="only 30 frames"):
        still.cues[0].set(frame=31)
    bpy.ops.wm.open_mainfile(filepath=save(tmp_path))
    wall = bpy.data.objects["A"].muster
    close(frames_shown(wall.sample(frames).colors[:, 4]), shown)
    assert len(bpy.data.images) < 3 and not bpy.data.movieclips
    (tmp_path / ("red.mp4" if is_movie else "red_0007.png")).unlink()
    assert "missing" in wall.check().errors[0].message


def test_a_sound_of_any_rate_keeps_time(tmp_path):
    tone = sound(tmp_path / "a.wav", (500, 30, 31, 0.5), seconds=32, rate=11_025)
    up = heights(lifted(1, falloff_sound=tone)[0], range(715, 725))
    assert np.flatnonzero(up)[0] == 30 * 24 + 1 - 715
