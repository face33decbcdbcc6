"""What must hold for each declared setting, whenever one is added."""

import itertools

import numpy as np
import pytest
from building import keyed, sample
from every_setting import SETTINGS, formation_with, two_values
from sweeps import share_of

from muster.core.base.cache import SHAPES, SOLUTIONS, TALLY
from muster.core.base.signals import Signal
from muster.core.schema.params import Affects
from muster.core.schema.registry import REGISTRIES

FRAMES = (0, 7, 12.5, 21, 26)
ARRAYS = ("positions", "rotations", "scales", "colors", "visible")
# Units that bank count as flying, and others go round one that has toppled.
REACH_FURTHER = {"formation.bank": Affects.PLACES, "casualties.topple": Affects.DETOURS}
VARIED = [setting for setting in SETTINGS if two_values(setting)]


def test_only_files_fonts_pictures_and_their_texts_are_left_out():
    left_out = {setting.param.type for setting in SETTINGS if setting not in VARIED}
    assert left_out <= {
        "table",
        "svg",
        "trajectories",
        "font",
        "image",
        "collection",
        "text",
        "sound",
    }


@pytest.mark.parametrize("setting", share_of(VARIED, 17), ids=str)
def test_after_a_change_warm_caches_give_what_cold_ones_do(setting):
    first, second = two_values(setting)
    before = formation_with(setting, first)
    # Further than the other goes, because headings look ahead.
    sample(before, (*FRAMES, 30))
    solved, after = TALLY.copy(), formation_with(setting, second)
    warm = sample(after, FRAMES)
    solved = TALLY - solved
    SHAPES.clear(), SOLUTIONS.clear()
    cold = sample(formation_with(setting, second), FRAMES)
    for name in ARRAYS:
        np.testing.assert_array_equal(getattr(warm, name), getattr(cold, name), name)
    assert before.plan.key(Affects.LOOK, 40) != after.plan.key(Affects.LOOK, 40)
    kind = REGISTRIES[setting.table][setting.kind] if setting.kind else None
    affects = max(setting.param.affects, kind.affects if kind else 0)
    affects = min(affects, REACH_FURTHER.get(str(setting), affects))
    if affects > Affects.PLACES:
        assert not solved["steering step"] and not solved["assignment"]
    if affects > Affects.FACING:
        assert not solved["history step"]


def changing(setting):
    """A signal that goes from one value to another between frames 24 and 30."""
    first, second = two_values(setting)
    share = keyed((24, 0), (30, 1))
    if setting.param.type == "formation":
        return second
    if setting.param.type in ("object", "projector"):
        return Signal(lambda frame: first(frame * share(frame)), share.describe)
    if setting.param.type in ("float", "vector", "color"):
        first, second = np.array(first, float), np.array(second, float)
        plain = tuple if first.ndim else float
        return Signal(lambda frame: plain(first + (second - first) * share(frame)), share.describe)
    return Signal(lambda frame: second if frame > 27 else first, share.describe)


@pytest.mark.parametrize("setting", [each for each in VARIED if each.param.varies], ids=str)
def test_equal_state_means_equal_poses(setting):
    player = formation_with(setting, changing(setting), busy=False)
    frames = (21, 22, 25, 29, 33, 34)
    states, poses = [player.state(frame) for frame in frames], sample(player, frames)
    for at in np.flatnonzero([a == b for a, b in itertools.pairwise(states)]):
        for name in ARRAYS:
            np.testing.assert_array_equal(*getattr(poses, name)[at : at + 2], name)


def test_a_formation_at_rest_has_one_state():
    player = formation_with(SETTINGS[0], 1, busy=False)
    assert player.state(21) == player.state(34) != player.state(10)
