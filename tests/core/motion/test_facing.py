import numpy as np
import pytest
from building import behavior, cue, curve, moving, route, sample, show
from measures import close, forwards, largest_turn, turned, ups

from muster.core.base.arrays import UP
from muster.core.base.cache import SOLUTIONS
from muster.core.geometry import quaternions
from muster.core.motion import facing as turning
from muster.core.motion import history


def unit(vectors):
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


@pytest.mark.parametrize(("facing", "sign"), [("outward", 1), ("inward", -1)])
def test_outward_and_inward_hold_while_the_formation_turns(facing, sign):
    poses = sample(
        show(cue("sphere", count=30), behaviors=(behavior("rotate"),), facing=facing), [0, 31]
    )
    close(
        forwards(poses.rotations),
        sign * unit(poses.positions - poses.positions.mean(1, keepdims=True)),
    )


def test_slot_facing_follows_the_tangent():
    poses = sample(show(cue("ring", count=12), facing="slot"), 0)
    close(forwards(poses.rotations), np.cross((0, 0, 1), unit(poses.positions)))


def test_target_facing_watches_a_moving_object_and_does_not_flip_under_it():
    target = moving((0, (-9, 0, 3)), (60, (9, 0, 3)))
    poses = sample(show(cue("grid", count=9), facing="target", facing_target=target), np.arange(90))
    for frame in (0, 8, 89):
        close(
            forwards(poses.rotations[frame]),
            unit(target(frame)[:3, 3] - poses.positions[frame]),
            1e-4,
        )
    assert largest_turn(poses.rotations) < 0.4
    assert (ups(poses.rotations[-1])[:, 2] > 0.8).all()


def test_a_cue_overrides_the_facing_and_units_turn_smoothly_between():
    cues = [
        cue("ring", count=8),
        cue("ring", 10, 20, facing="inward"),
        cue("ring", 40, 20, facing="travel", offset=(30, 0, 0)),
    ]
    poses = sample(
        show(*cues, cue("ring", 80, 20, facing="formation"), facing="outward"), np.arange(120)
    )
    close(forwards(poses.rotations[0]), unit(poses.positions[0]))
    close(forwards(poses.rotations[39]), -unit(poses.positions[39]), 1e-4)
    close(forwards(poses.rotations[75]), (1, 0, 0), 0.01)
    close(forwards(poses.rotations[119]), (0, -1, 0), 1e-4)
    assert largest_turn(poses.rotations) < 0.45


@pytest.mark.parametrize(
    ("name", "axis"),
    [("y", (0, 1, 0)), ("x", (1, 0, 0)), ("-x", (-1, 0, 0)), ("z", (0, 0, 1)), ("-z", (0, 0, -1))],
)
def test_the_models_forward_axis_is_turned_to_the_front(name, axis):
    close(
        turned(sample(show(cue("grid"), forward=name), 0).rotations, np.array(axis, float)),
        (0, -1, 0),
    )


def test_a_reversal_is_a_level_turn_and_a_stop_keeps_the_heading():
    anchor = moving((0, (0, 0)), (20, (10, 0)), (40, (0, 0)))
    poses = sample(show(cue("line", count=1), anchor=anchor, facing="travel"), np.arange(200))
    close(forwards(poses.rotations[[0, 19, 39, 199], 0])[:, 0], [1, 1, -1, -1])
    close(ups(poses.rotations), (0, 0, 1))
    assert largest_turn(poses.rotations) <= 8 / 24 + 1e-3


@pytest.mark.parametrize("drift", [0, 8])
def test_jets_fly_a_vertical_loop_without_a_flip(drift):
    angles = np.linspace(0, 2 * np.pi, 800)
    loop = np.c_[drift * angles, -200 * np.sin(angles), 200 - 200 * np.cos(angles)]
    way = route("path", curve=curve(loop), start=0, end=250)
    poses = sample(
        show(cue("v_shape", count=9, spacing=12), route=way, facing="travel", bank=1),
        np.arange(250),
    )
    close(
        forwards(poses.rotations[3:-3]), unit(poses.positions[4:-2] - poses.positions[2:-4]), 0.01
    )
    assert largest_turn(poses.rotations[3:]) < 0.2
    assert (ups(poses.rotations[125])[:, 2] < -0.9).all() and (
        ups(poses.rotations[245])[:, 2] > 0.9
    ).all()


def test_flyers_bank_as_a_balanced_turn_needs_and_walkers_stay_upright():
    behaviors = (behavior("rotate", speed=1),)
    poses = sample(
        show(cue("ring", count=4, radius=9.81), behaviors=behaviors, facing="travel", bank=1), 48
    )
    close(ups(poses.rotations), unit((0, 0, 1) - unit(poses.positions)), 0.01)
    climbing = moving((0, (0, 0, 0)), (50, (9, 0, 9)))
    for pitch, heading in ((True, unit(np.array([1.0, 0, 1]))), (False, (1, 0, 0))):
        close(
            forwards(
                sample(
                    show(cue("grid"), anchor=climbing, facing="travel", pitch=pitch), 20
                ).rotations
            ),
            heading,
        )


def test_history_gives_one_answer_in_any_order_from_thinned_checkpoints(monkeypatch):
    monkeypatch.setattr(history, "_CHECKPOINT_BYTES", 0)
    formation = show(cue("grid", count=9), behaviors=(behavior("noise"),), facing="travel")
    frames = [90, 10, 50.5, 50, 3]
    scrubbed = [formation.frame_at(frame).rotations for frame in frames]
    SOLUTIONS.clear()
    played = show(cue("grid", count=9), behaviors=(behavior("noise"),), facing="travel")
    in_order = {frame: played.frame_at(frame).rotations for frame in np.arange(0, 91, 0.5)}
    close(scrubbed, [in_order[frame] for frame in frames], 0)


@pytest.mark.parametrize("kind", ["noise", "wave", "shuffle", "twist"])
def test_headings_close_a_loop_too(kind):
    looping = show(cue("circle", count=23), behaviors=(behavior(kind),), facing="travel", loop=72)
    rotations = sample(looping, np.arange(146)).rotations
    close(np.abs((rotations[0] * rotations[[72, 144]]).sum(-1)), 1)
    assert largest_turn(rotations) < 0.6


@pytest.mark.parametrize("most", [0.02, 0.33, 4])
def test_a_unit_turns_alike_among_few_and_among_many(most):
    random = np.random.default_rng(0)
    ways = random.normal(size=(6000, 3)) * (1, 1, 0.2)
    ways[:4] = (0, 1, 0), (0, -1, 0), (0, 0, 0), (0, 0, 1)
    errors = random.normal(size=(6000, 3)) * most * random.choice((0.02, 0.05, 0.5), (6000, 1))
    headings = quaternions.multiply(quaternions.looking(ways), quaternions.from_euler(errors))
    headings[::2] *= -1
    few = [
        turning.turned_toward(headings[at : at + 500], ways[at : at + 500], UP, most)
        for at in range(0, 6000, 500)
    ]
    close(turning.turned_toward(headings, ways, UP, most), np.concatenate(few), 2e-6)
