import numpy as np
import pytest
from building import cue, positions, show
from music import frames_of_beats, random_tempos
from sweeps import seeds

from muster.core.base.signals import Constant
from muster.core.base.tempo import PerBeat, Tempo, tapped
from muster.core.model.limits import Limits
from muster.core.model.when import When
from muster.core.schema.music import checked_changes, checked_meters


def random_map(seed):
    random = np.random.default_rng(seed)
    tempos, first = random_tempos(random), random.uniform(-20, 40)
    fps = float(random.choice([12, 23.976, 24, 25, 29.97, 60, 120]))
    return random, Tempo(checked_changes(tempos), first, fps), frames_of_beats(tempos, first, fps)


@pytest.mark.parametrize("seed", seeds(20))
def test_beats_fall_where_a_numerical_integral_has_them(seed):
    random, tempo, oracle = random_map(seed)
    for beat in random.uniform(1, 150, 20):
        assert tempo.frame_of(beat) == pytest.approx(oracle(beat), abs=1e-3)
        assert tempo.beat_at(tempo.frame_of(beat)) == pytest.approx(beat)


@pytest.mark.parametrize("seed", seeds(12))
def test_morphs_arrive_on_their_beats_and_every_count_has_the_same_step(seed):
    random, tempo, oracle = random_map(seed)
    beat, cues, spans = 1, [cue("line", count=3)], []
    for number in range(1, 5):
        hold, counts = int(random.integers(0, 9)), int(random.integers(1, 25))
        after = When("ends", noun="cue", uid=number - 1, beats=hold)
        start = When("beat", beats=beat + hold - 1) if number % 2 else after
        own = {"duration_beats": counts, "easing": "linear", "offset": (0, 7 * number, 0)}
        cues.append(cue("line", start, trigger="moment", uid=number, **own))
        spans.append((beat + hold, counts))
        beat += hold + counts
    band = show(*cues, fps=tempo.fps, tempo=tempo)
    for number, (first, counts) in enumerate(spans):
        assert band.view.listed[number + 1].end == pytest.approx(oracle(first + counts), abs=0.01)
        for count in range(counts + 1):
            y = positions(band, oracle(first + count))[:, 1]
            assert y == pytest.approx(7 * (number + count / counts), abs=1e-3)


def test_with_a_limit_on_acceleration_a_jump_of_tempo_gives_no_jolt():
    tempo = Tempo(checked_changes([(1, 90), (9, 150)]), 0)
    move = cue("line", 0, duration_beats=16, offset=(30, 0, 0))
    own = show(cue("line", count=1), move, tempo=tempo, limits=Limits(max_acceleration=9))
    x = np.array([positions(own, frame)[0, 0] for frame in range(210)])
    assert np.abs(np.diff(x, 2)).max() * 24**2 < 7
    assert x[-6] < 30 == pytest.approx(positions(own, tempo.frame_of(17))[0, 0])


@pytest.mark.parametrize("seed", seeds(5))
def test_a_rate_per_beat_has_made_so_many_cycles_on_each_beat(seed):
    _, tempo, oracle = random_map(seed)
    rate = PerBeat(Constant(0.5), tempo, tempo.fps)
    for beat in range(1, 120, 7):
        assert rate.integral(3, oracle(beat)) / tempo.fps == pytest.approx((beat - 1) / 2, abs=1e-4)


@pytest.mark.parametrize("seed", seeds(10))
def test_a_continued_map_keeps_its_earlier_beats(seed):
    random, tempo, oracle = random_map(seed)
    frame = oracle(random.uniform(3, 120))
    later = tempo.continued(beat := tempo.next_beat(frame), frame, 77)
    assert [later.frame_of(at) for at in range(1, beat)] == pytest.approx(
        [oracle(at) for at in range(1, beat)], abs=1e-3
    )
    assert later.frame_of(beat + 77) == pytest.approx(frame + 60 * tempo.fps)


def test_bars_count_through_changes_of_meter():
    tempo = Tempo(meters=checked_meters([(0, 1), (1, 4), (3, 3)]))
    counts = [(0, 1), *((bar, at) for bar in (1, 2) for at in range(1, 5)), (3, 1), (3, 2), (3, 3)]
    assert list(map(tempo.bar_of, range(1, 14))) == [*counts, (4, 1)]
    assert list(map(tempo.beat_of_bar, range(5))) == [1, 2, 6, 10, 13]


def test_taps_on_whole_frames_give_their_tempo_though_one_is_missed():
    first, tempo = tapped(np.delete(np.rint(7.3 + np.arange(17) * 24 * 60 / 132), 5).tolist(), 24)
    assert first == pytest.approx(7.3, abs=0.3) and tempo == pytest.approx(132, abs=0.3)


@pytest.mark.parametrize(
    "tempos",
    [
        [],
        "fast",
        0,
        [(2, 90)],
        [(1, 90), (1, 80)],
        [(1, 90, "gradual")],
        [(1, 9), (5, 9, "x")],
        [3],
    ],
)
def test_a_wrong_map_is_refused(tempos):
    with pytest.raises(ValueError, match="tempo"):
        checked_changes(tempos)
