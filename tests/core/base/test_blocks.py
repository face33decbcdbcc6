import threading

import numpy as np
import pytest
from building import behavior, cue, curve, route, show

from muster.core.base import blocks
from muster.core.base.cache import SHAPES, SOLUTIONS
from muster.core.base.work import finish


@pytest.mark.parametrize("facing", ["formation", "travel"])
def test_poses_depend_on_neither_threads_nor_blocks(monkeypatch, facing):
    def poses(threads, rows):
        monkeypatch.setattr(blocks, "THREADS", threads)
        monkeypatch.setattr(blocks, "ROWS", rows)
        SHAPES.clear()
        SOLUTIONS.clear()
        player = show(
            cue("grid", count=1001),
            cue("ring", start=2, duration=9, stagger=3, assignment="index"),
            behaviors=(behavior("wave", along="radial"), behavior("noise")),
            route=route("path", curve=curve([(0, 0), (9, 0), (9, 9), (30, 20)]), turn="snake"),
            facing=facing,
            keep_apart="off",
        )
        sample = finish(player.sample([1, 4.5, 8, 14]))
        return np.concatenate((sample.positions, sample.rotations), axis=2)

    alone = poses(1, 90)
    assert np.array_equal(poses(2, 90), alone) and np.array_equal(poses(7, 90), alone)
    np.testing.assert_allclose(poses(1, 10_000), alone, atol=1e-5)


def test_an_error_in_any_block_is_raised():
    with pytest.raises(ZeroDivisionError):
        blocks.each(lambda part: 1 / part, [3, 2, 1, 0, 1])


def test_no_thread_outlives_the_call_that_started_it(monkeypatch):
    monkeypatch.setattr(blocks, "THREADS", 4)
    before, meeting = set(threading.enumerate()), threading.Barrier(4, timeout=30)

    def meet(_):
        meeting.wait()
        return threading.current_thread()

    assert len(set(blocks.each(meet, range(4)))) == 4
    with pytest.raises(ZeroDivisionError):
        blocks.each(lambda part: 1 / part, [0, 1, 2, 3])
    assert set(threading.enumerate()) == before
