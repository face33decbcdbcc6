"""Another processor rounds the last digit of a sine differently. The poses must not follow it."""

import numpy as np
import pytest
from building import behavior, cue, positions, show
from measures import close

from muster.core.base.cache import SHAPES, SOLUTIONS, TALLY
from muster.core.base.work import finish
from muster.core.kinds.generator import PROCEDURAL
from muster.core.model.saved import SavedResults, flattened
from muster.core.motion.player import Player
from muster.core.schema.registry import LAYOUTS


def move_to_another_machine(monkeypatch):
    def off_by_a_digit(function):
        def other(*arguments):
            exact = function(*arguments)
            if not isinstance(exact, np.ndarray) or exact.dtype != float:
                return exact
            return exact * (1 + 2.3e-16 * (exact.view(np.int64) % 3 - 1))

        return other

    for name in ("sin", "cos", "tan", "arctan2", "arcsinh", "hypot", "exp", "log"):
        monkeypatch.setattr(np, name, off_by_a_digit(getattr(np, name)))
    SHAPES.clear(), SOLUTIONS.clear()


def assert_the_same_elsewhere(here, monkeypatch):
    frames = (0, 15, 25, 45)
    expected, saved = (
        [positions(here, frame) for frame in frames],
        flattened(finish(here.results(45))),
    )
    move_to_another_machine(monkeypatch)
    there, solved = Player(here.snapshot, SavedResults(saved)), TALLY["assignment"]
    try:
        close([positions(there, frame) for frame in frames], expected, 1e-5)
    finally:
        SHAPES.clear(), SOLUTIONS.clear()
    assert TALLY["assignment"] == solved


@pytest.mark.parametrize("count", [24, 200])
@pytest.mark.parametrize("name", PROCEDURAL)
def test_layouts_and_spares(name, count, monkeypatch):
    filled = {"filled": count == 200} if "filled" in LAYOUTS[name].params else {}
    here = show(
        cue(name, count=count, **filled),
        cue("ring", 10, 10, count=count // 2 + 1),
        cue(name, 30, 10, count=count, rotation=(0, 0, np.pi / 2), **filled),
    )
    assert_the_same_elsewhere(here, monkeypatch)


@pytest.mark.parametrize("name", ["circle", "hex_grid", "sphere"])
@pytest.mark.parametrize("kind", ["shuffle", "split", "orbit_rings", "phase_shift"])
def test_behaviors_that_group_slots(kind, name, monkeypatch):
    here = show(cue(name, count=127), behaviors=(behavior(kind),))
    assert_the_same_elsewhere(here, monkeypatch)


@pytest.mark.parametrize("name", ["circle", "ring", "hex_grid", "torus"])
@pytest.mark.parametrize("way", [{"assignment": "ranks"}, {"keep_within": 1.0}])
def test_other_assignments(way, name, monkeypatch):
    here = show(cue(name, count=120), cue("circle", 10, 10, rotation=(0, 0, np.pi), **way))
    assert_the_same_elsewhere(here, monkeypatch)
