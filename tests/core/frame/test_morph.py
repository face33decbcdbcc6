import motion_rules as rules
import numpy as np
import pytest
from building import cue, keyed, positions, sample, show
from hypothesis import given
from hypothesis import strategies as st
from measures import close, closest_approach, largest_step, same_places, shared_file, spacing

from muster.core.base.cache import SHAPES, SOLUTIONS, TALLY
from muster.core.base.easing import EASINGS
from muster.core.base.signals import Signal
from muster.core.formats.points import read_points
from muster.core.kinds.layouts.ranks import grid
from muster.core.kinds.layouts.rings import ring


def test_grid_to_ring_is_optimal_and_keeps_its_distance():
    formation = show(cue("grid", count=100, spacing=3), cue("ring", radius=47.7543))
    before, after = sample(formation, [0, 10]).positions
    assert ((after - before) ** 2).sum() == pytest.approx(133_943, rel=1e-3)
    assert closest_approach(before, after) >= 2.121


def test_a_line_shifted_along_itself_steps_once():
    formation = show(cue("line", count=5, spacing=3), cue("line", spacing=3, offset=(3, 0, 0)))
    close(positions(formation, 10) - positions(formation, 0), (3, 0, 0))


def test_dino_to_star():
    table = read_points(shared_file("datasaurus.tsv").read_bytes(), "datasaurus.tsv")
    formation = show(cue("table", path=table, group="dino"), cue("table", path=table, group="star"))
    before, after = sample(formation, [0, 10]).positions
    assert len(before) == 142
    assert ((after - before) ** 2).sum() == pytest.approx(16_418.5, rel=1e-3)


def test_counts_go_down_and_up_without_a_jump():
    formation = show(cue("grid", count=100), cue("ring", 10, count=60), cue("grid", 30, count=100))
    poses = sample(formation, np.arange(0, 45, 0.1))
    middle = sample(formation, 25)
    assert middle.visible.sum() == 60
    assert same_places(middle.positions[middle.visible], ring(60).positions)
    assert poses.visible[-1].all() and same_places(poses.positions[-1], grid(100).positions)
    assert largest_step(poses.positions) < 0.3
    assert largest_step(poses.scales) < 0.03


def test_the_units_that_stay_come_from_all_over():
    poses = sample(show(cue("grid", count=900), cue("ring", count=300, offset=(90, 0, 0))), [0, 10])
    staying = poses.positions[0][poses.visible[1]]
    counts = np.histogram2d(*staying[:, :2].T, bins=3, range=[(-15, 15)] * 2)[0]
    close(counts, 300 / 9, 5)
    assert closest_approach(staying, poses.positions[1][poses.visible[1]]) >= 0.7071


@pytest.mark.parametrize("name", EASINGS)
def test_every_easing_starts_and_lands_exactly(name):
    formation = show(
        cue("line", count=2), cue("line", 2.25, 174.545, easing=name, offset=(0, 9, 0))
    )
    close(sample(formation, [-50, 2.25, 176.795, 900]).positions[:, 0, 1], [0, 0, 9, 9], 1e-9)
    assert largest_step(sample(formation, np.arange(180)).positions) < 0.3


def test_smooth_is_the_cubic():
    formation = show(cue("line", count=1), cue("line", offset=(1, 0, 0)))
    t = np.linspace(0, 1, 9)
    close(sample(formation, 10 * t).positions[:, 0, 0], 3 * t**2 - 2 * t**3)


@given(
    st.lists(
        st.tuples(
            st.sampled_from(["grid", "ring", "wedge"]),
            st.integers(0, 30),
            st.floats(0, 20),
            st.sampled_from(["hide", "park"]),
        ),
        min_size=1,
        max_size=4,
    )
)
def test_overlapping_cues_of_any_count_never_teleport(later):
    cues = [cue(name, start, count=count, spare=spare) for name, count, start, spare in later]
    formation = show(cue("line", count=12), *cues)
    poses = sample(formation, np.arange(-1, 32, 0.25))
    assert largest_step(poses.positions) < 0.1 * (np.ptp(poses.positions) + 1)
    assert spacing(poses.positions[-1][poses.visible[-1]]) > 0.8


def test_a_match_is_solved_once_even_while_a_parameter_plays():
    SHAPES.clear(), SOLUTIONS.clear()
    formation = show(cue("grid", count=40), cue("ring", radius=keyed((0, 3), (40, 12))))
    before = TALLY["assignment"]
    poses = sample(formation, np.arange(41))
    assert TALLY["assignment"] == before + 1
    close(np.linalg.norm(poses.positions[-1], axis=1), 12)
    assert largest_step(poses.positions[10:]) == pytest.approx(9 / 40)


def test_editing_a_cue_solves_only_its_two_morphs_and_moving_it_none():
    def solves(**third):
        before = TALLY["assignment"]
        cues = [
            cue("grid", count=50),
            cue("ring", 10),
            cue("grid", 20, **third),
            cue("wedge", 30),
            cue("circle", 40),
        ]
        positions(show(*cues), 60)
        return TALLY["assignment"] - before

    SHAPES.clear(), SOLUTIONS.clear()
    assert solves(columns=5) == 4
    assert solves(columns=4) == 2
    assert solves(columns=4, spacing=2.7, offset=(5, 1, 2), scale=0.3) == 0


@pytest.mark.parametrize("angle", [0.3, 1.5, 3.0])
@pytest.mark.parametrize("count", [5, 12])
def test_units_turn_the_short_way_round(count, angle):
    ring = {"count": count, "assignment": "index", "facing": "outward"}
    formation = show(cue("ring", **ring), cue("ring", 0, 10, rotation=(0, 0, angle), **ring))
    rotations = sample(formation, np.linspace(0, 10, 41)).rotations
    agreement = np.minimum(np.abs((rotations[1:] * rotations[:-1]).sum(-1)), 1)
    close(2 * np.arccos(agreement).sum(0), angle, 1e-4)


def test_an_overshoot_makes_no_size_or_color_negative():
    formation = show(
        cue("grid", count=9, coloring="color", color=(1, 1, 1, 1)),
        cue("ring", 0, 10, count=4, easing="overshoot", coloring="color", color=(0, 0, 0, 1)),
    )
    poses = sample(formation, np.linspace(0, 10, 41))
    assert poses.scales.min() == 0 and poses.colors.min() == 0


def test_min_spacing_holds_after_the_jitter_is_edited():
    for jitter in (0.05, 0.2, 0.4):
        close(spacing(positions(show(cue("grid", count=25, jitter=jitter, min_spacing=3)), 0)), 3)


def test_the_way_round_follows_a_key_in_the_middle_of_the_morph():
    def turning(middle):
        turn = keyed((0, 0), (5, middle), (10, 0))
        rotation = Signal(lambda frame: (0, 0, turn(frame)), turn.describe)
        ring = {"count": 6, "facing": "outward"}
        return sample(
            show(cue("ring", **ring), cue("ring", 0, 10, rotation=rotation, **ring)), [3, 5]
        )

    turning(0.1)
    warm = turning(3.0)
    SHAPES.clear(), SOLUTIONS.clear()
    close(warm.rotations, turning(3.0).rotations, 0)


@pytest.mark.parametrize("stagger", [0, 40])
def test_a_cues_facing_takes_effect_as_its_units_step_off(stagger):
    aside = cue(
        "line", 10, 200, offset=(30, 0, 0), facing="travel", stagger=stagger, easing="linear"
    )
    poses = sample(show(cue("line", count=5), aside), np.arange(66))
    assert rules.angles_from(poses.rotations[10], (0, -1)).max() < 0.01
    assert rules.angles_from(poses.rotations[-1], (1, 0)).max() < 10
