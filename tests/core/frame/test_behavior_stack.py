"""What every behavior has: weight, timing, falloff, loops and order."""

import numpy as np
import pytest
from building import Blocks, behavior, cue, keyed, moving, placed, positions, role, sample, show
from hypothesis import given, settings
from hypothesis import strategies as st
from measures import close, largest_step, largest_turn, matrices

from muster.core.base.cache import SHAPES, SOLUTIONS
from muster.core.base.signals import Constant
from muster.core.schema.registry import BEHAVIORS

KINDS = [name for name in BEHAVIORS if name != "boids"]
RATES = [
    (name, key) for name in KINDS for key, param in BEHAVIORS[name].params.items() if param.period
]
NEEDS = {"attract": {"target": placed((1, 2, 3))}}
SWAY = moving((0, (0, 0)), (30, (9, 3)), (60, (0, 0)))


# What makes a rate act, where the defaults do not.
IN_MOTION = {
    ("ramp", "scroll"): {"scroll": 0.3},
    ("ramp", "frequency"): {"along": "time"},
    ("random", "frequency"): {"frequency": 0.5},
    ("project", "pace"): {"text": "AB", "font": Blocks(), "motion": "scroll"},
}


def made(kind, rate=None, **values):
    return behavior(kind, **NEEDS.get(kind, {}) | IN_MOTION.get((kind, rate), {}) | values)


def everything(formation, frames):
    poses = sample(formation, frames)
    return np.stack(
        [
            np.c_[matrices(poses, at).reshape(-1, 16), poses.colors[at]]
            for at in range(len(poses.frames))
        ]
    )


def plain(*behaviors, **values):
    return show(cue("circle", count=37), behaviors=behaviors, anchor=SWAY, **values)


@pytest.mark.parametrize("kind", KINDS)
def test_defaults_do_something_and_no_weight_does_nothing(kind):
    frames = [9, 17, 40]
    rest = everything(plain(), frames)
    assert np.abs(everything(plain(made(kind)), frames) - rest).max() > 0.2
    for off in ({"weight": 0}, {"mute": True}, {"use_range": True, "start": 50}):
        assert np.array_equal(everything(plain(made(kind, **off)), frames), rest)


@pytest.mark.parametrize("kind", KINDS)
def test_fading_is_smooth_and_lands_exactly_on_the_layout(kind):
    formation = plain(made(kind, use_range=True, start=5, end=700, fade_in=24, fade_out=24))
    assert np.array_equal(everything(formation, [5, 700]), everything(plain(), [5, 700]))
    close(everything(formation, [699.9]), everything(plain(), [699.9]), 0.01)
    for frames in (np.arange(0, 35, 0.25), np.arange(670, 705, 0.25)):
        assert largest_step(sample(formation, frames).positions) < 0.5


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("count", [0, 1, 2, 30])
def test_it_works_on_a_cue_and_through_a_morph_with_spares(kind, count):
    first = cue("sphere", count=count, behaviors=[made(kind)])
    formation = show(
        first,
        cue("line", 5, 40, count=count // 2, spare="park"),
        cue("grid", 50, 40, count=count // 3),
        behaviors=(made(kind),),
    )
    poses = sample(formation, np.arange(0, 95, 5))
    assert poses.positions.shape == (19, count, 3) and np.isfinite(poses.positions).all()
    assert np.allclose(np.linalg.norm(poses.rotations, axis=2), 1, atol=1e-5)


@pytest.mark.parametrize(("kind", "rate"), RATES)
@pytest.mark.parametrize("values", [{}, {"weight": 0.6}, "keyed"], ids=str)
def test_a_loop_ends_exactly_where_it_began(kind, rate, values):
    values = {rate: keyed((0, 0.3), (50, 1.1))} if values == "keyed" else values
    formation = show(cue("circle", count=37), behaviors=(made(kind, rate, **values),), loop=77)
    poses = everything(formation, [0, 77, 20.5, 97.5, 76.999])
    close(poses[[1, 3]], poses[[0, 2]], 2e-5)
    if kind != "strobe":
        close(poses[4], poses[0], 0.02)
    assert np.ptp(everything(formation, range(0, 77, 4)), axis=0).max() > 0.05


@pytest.mark.parametrize(("kind", "rate"), RATES)
def test_keying_a_rate_integrates_it(kind, rate):
    # Both have covered the same area by frame 1,010.
    ramp = show(
        cue("circle", count=37),
        behaviors=(made(kind, rate, **{rate: keyed((1000, 0.5), (1010, 1.5))}),),
    )
    steady = show(cue("circle", count=37), behaviors=(made(kind, rate, **{rate: 0.5}),))
    close(everything(ramp, [1010]), everything(steady, [1020]), 1e-4)


def test_order_matters_and_solo_silences_the_rest():
    wave, spin = made("wave"), made("rotate")
    assert not np.allclose(positions(plain(wave, spin), 30), positions(plain(spin, wave), 30))
    close(positions(plain(wave, made("rotate", solo=True)), 30), positions(plain(spin), 30), 0)


def test_a_cues_behavior_acts_before_the_morph_and_ends_with_its_cue():
    formation = show(
        cue("line", count=2, behaviors=[made("transform")]), cue("line", 10, easing="linear")
    )
    close(sample(formation, [0, 15, 20]).positions[:, 0, 2], [1, 0.5, 0])


def test_parked_units_are_left_alone():
    formation = show(
        cue("grid", count=9), cue("line", count=4, spare="park"), behaviors=(made("transform"),)
    )
    assert sorted(positions(formation, 10)[:, 2]) == [0] * 5 + [1] * 4


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        (
            {"falloff": "sphere", "falloff_object": placed((11, 0, 0), 2), "falloff_softness": 1},
            [0, 0, 0.5, 1, 0.5],
        ),
        (
            {"falloff": "box", "falloff_object": placed((9, 1.4, 0), 1.5), "falloff_softness": 0},
            [1, 1, 1, 0, 0],
        ),
        (
            {"falloff": "linear", "falloff_object": moving((0, (0, 0)), (10, (21, 0)))},
            [0, 0, 0.25, 0.75, 1],
        ),
        ({"falloff": "index", "falloff_first": 1, "falloff_last": 2}, [0, 1, 1, 0, 0]),
        ({"falloff": "role", "falloff_role": "Chief"}, [1, 1, 0, 0, 0]),
    ],
)
@pytest.mark.parametrize("invert", [False, True])
def test_falloffs(values, expected, invert):
    behaviors = (made("transform", falloff_invert=invert, **values),)
    formation = show(
        cue("line", count=5),
        behaviors=behaviors,
        roles=(role("Chief", count=2),),
        anchor=moving((0, (10, 0))),
    )
    close(positions(formation, 5)[:, 2], 1 - np.array(expected) if invert else expected)


def test_a_random_falloff_takes_its_share():
    formation = show(
        cue("grid", count=100), behaviors=(made("transform", falloff="random", falloff_share=0.3),)
    )
    assert positions(formation, 0)[:, 2].sum() == 30


EDITS = st.one_of(
    st.tuples(st.just("layout"), st.sampled_from(["ring", "wedge", "sphere", "poisson"])),
    st.tuples(st.just("count"), st.integers(1, 40)),
    st.tuples(st.just("spacing"), st.floats(0.5, 3)),
    st.tuples(st.just("kind"), st.sampled_from(KINDS)),
    st.tuples(st.just("spare"), st.sampled_from(["hide", "park"])),
    st.tuples(st.just("stagger"), st.floats(0, 5)),
    st.tuples(st.just("min_spacing"), st.floats(0, 3)),
    st.tuples(st.just("start"), st.floats(0, 15)),
    st.tuples(st.just("facing"), st.sampled_from(["inherit", "travel", "outward"])),
)


@settings(max_examples=25)
@given(st.lists(EDITS, min_size=2, max_size=6))
def test_cached_equals_uncached_after_random_edits(edits):
    def build(layout, kind, **values):
        return show(
            cue("grid", count=20), cue(layout, **values), cue("line", 12), behaviors=(made(kind),)
        )

    state = {"layout": "ring", "kind": "wave"}
    for name, value in edits:
        state[name] = value
        cached = everything(build(**state), [20, 3, 9.5])
    SHAPES.clear(), SOLUTIONS.clear()
    close(cached, everything(build(**state), [3, 9.5, 20])[[2, 0, 1]], 1e-9)


@pytest.mark.parametrize("kind", ["rotate", "swirl", "orbit_rings"])
def test_units_at_the_edge_of_a_falloff_do_not_flip(kind):
    ball = Constant(placed((0, 0, 0), 4))
    turning = behavior(kind, falloff="sphere", falloff_object=ball)
    points = [
        (0.5, 0, 0),
        (2.5, 0, 0),
        (3, 0, 0),
        (3.4, 0, 0),
        (3.6, 0, 0),
        (-3.6, 0, 0),
        (-9, 0, 0),
        (9, 0, 0),
    ]
    rotations = sample(
        show(cue("custom", points=points), behaviors=(turning,)), range(400)
    ).rotations
    assert 0.03 < largest_turn(rotations) < 0.3
