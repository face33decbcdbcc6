"""numpy 1.x on Windows makes 32-bit integers unless it is told otherwise. No result may differ."""

import functools

import numpy as np
import pytest
from building import behavior, cue, positions, show

from muster.core.base.cache import SHAPES, SOLUTIONS
from muster.core.kinds.generator import PROCEDURAL
from muster.core.model.sources import Picture
from muster.core.schema.registry import LAYOUTS


def _narrowed(function, follows_input):
    @functools.wraps(function)
    def narrow(*arguments, **named):
        result = function(*arguments, **named)
        given = [named.get("dtype"), *(each for each in arguments if isinstance(each, type))]
        is_asked = any(each not in (None, int) for each in given)
        first = arguments[0][0] if isinstance(arguments[0], list) and arguments[0] else arguments[0]
        is_wide = follows_input and getattr(first, "dtype", None) == np.int64
        return (
            result if is_asked or is_wide or result.dtype != np.int64 else result.astype(np.int32)
        )

    return narrow


SHADES = Picture(np.linspace(0.1, 1, 4 * 90 * 90).reshape(90, 90, 4))
JOBS = {
    "thinning": lambda: show(
        cue("grid", count=100_000), cue("grid", count=25_000, assignment="ranks")
    ),
    "spares": lambda: show(cue("grid", count=60_000), cue("grid", 50, count=100_000)),
    "shading": lambda: show(cue("image", count=15_000, image=SHADES, shading=True)),
    "shuffle": lambda: show(cue("grid", count=60_000), behaviors=(behavior("shuffle", beats=1),)),
    "split": lambda: show(
        cue("grid", count=70_000), behaviors=(behavior("split", clusters=40_000),)
    ),
    **{
        name: lambda name=name: show(cue(name, count=100_000))
        for name in PROCEDURAL
        if not LAYOUTS[name].samples
    },
}


@pytest.mark.parametrize("job", JOBS)
def test_large_jobs_give_the_same(job, monkeypatch):
    wide = positions(JOBS[job](), 12)
    SHAPES.clear(), SOLUTIONS.clear()
    for name in ("arange", "full", "zeros", "ones", "empty", "indices", "array", "cumsum"):
        monkeypatch.setattr(np, name, _narrowed(getattr(np, name), name in ("array", "cumsum")))
    assert np.arange(3).dtype == np.int32
    assert np.array_equal(positions(JOBS[job](), 12), wide)
