"""Slots along the middles of a text's strokes."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from ...base.arrays import Array, columns
from ...base.cache import memoized
from ...geometry.splines import Polyline
from ...geometry.triangles import TriangleGrid, areas
from ...model.ink import Ink
from ...model.slots import Slots
from ...model.sources import lines_of
from ...sampling import pixels
from ...sampling.pen_lines import pen_lines
from ...sampling.strokes import Strokes, along

# The pixels across a stroke, unless the text would then have more than so many in all.
_WIDTH, _MOST_PIXELS = 12, 1_500_000
# Letters have at most this share of their ink where it is twice as thick as a stroke.
_BLOBS = 0.03


class _Letters(NamedTuple):
    """Each (h, w) pixel's row in the (k, 3) `numbers` of letters, or -1, and the strokes' width."""

    rows: Array
    numbers: Array
    width: float


@memoized()
def _measured(art: Ink | Mapping[str, Array]) -> tuple[float, float]:
    """The area of the ink, and the mean width of its strokes."""
    if isinstance(art, Ink):
        return float(art.shown.sum()), 1.15 * pixels.width_of(art.shown)
    area = float(areas(art["corners"]).sum()) if "triangle_letters" in art else 0.0
    return area, area and 2 * area / Strokes(lines_of(art)).length


@memoized()
def _drawn(art: Ink | Mapping[str, Array]) -> _Letters:
    width = _measured(art)[1]
    if isinstance(art, Ink):
        assert art.letters is not None
        colors = art.colors[:: (step := max(int(width / _WIDTH), 1)), ::step].astype(np.intp)
        index = (colors[..., 0] * 256 + colors[..., 1]).clip(max=len(art.letters) - 1)
        return _Letters(np.where(art.shown[::step, ::step], index, -1), art.letters, width / step)
    low, size = art["corners"].min((0, 1))[:2], np.ptp(art["corners"], axis=(0, 1))[:2]
    pixel = max(width / _WIDTH, float(np.sqrt(size.prod() / _MOST_PIXELS)))
    row, column = np.indices(np.ceil(size[::-1] / pixel).astype(int) + 1)
    points = columns(
        low[0] + (column.ravel() + 0.5) * pixel, low[1] + (row.ravel() + 0.5) * pixel, 0
    )
    index = TriangleGrid(art["corners"]).top(points)[0].reshape(row.shape)
    return _Letters(index, art["triangle_letters"], width / pixel)


def mask_of(art: Ink | Mapping[str, Array]) -> tuple[Array, float]:
    """The (h, w) ink without a margin, and a pixel's size, which compares within one font."""
    own = _drawn(art)
    pixel = (1 if isinstance(art, Ink) else _measured(art)[1]) / own.width
    x, y = (np.flatnonzero((own.rows >= 0).any(axis)) for axis in (0, 1))
    return own.rows[y[0] : y[-1] + 1, x[0] : x[-1] + 1] >= 0, pixel


@memoized()
def _lines(art: Ink | Mapping[str, Array]) -> list[Polyline]:
    own = _drawn(art)
    return pen_lines(own.rows >= 0, own.width)


@memoized()
def has_no_room_abreast(art: Ink | Mapping[str, Array], count: int) -> bool:
    """Whether it is all strokes, across which two of so many slots do not fit."""
    area, width = _measured(art)
    if not 0 < width**2 < 3 * area / count:
        return False
    own = _drawn(art)
    core = ~pixels.grown(np.pad(own.rows < 0, 1, constant_values=True), int(own.width) + 1)
    if own.width <= 2 or core.sum() >= _BLOBS * (own.rows >= 0).sum():
        return False
    # From very few slots, only the fill gives each letter one.
    letters = slots_on(art, count).letters
    return letters is not None and bool(np.isin(own.numbers[:, 0], letters[:, 0]).all())


def has_strokes(art: Ink | Mapping[str, Array]) -> bool:
    return _measured(art)[0] > 0


def slots_on(art: Ink | Mapping[str, Array], count: int) -> Slots:
    own, lines = _drawn(art), _lines(art)
    points = Strokes(lines).as_network(count) or along(lines, count)
    steps = np.array([(0, 0), *((x, y) for x in (-1, 0, 1) for y in (-1, 0, 1))]) * own.width / 2
    around = np.array([pixels.at(own.rows, points.positions[:, :2] + step) for step in steps])
    index = around[(around >= 0).argmax(0), np.arange(count)]
    letters = own.numbers[index.clip(0)]
    # In reading order, for sections and files.
    slots = Slots(
        points.positions, directions=points.tangents, strands=points.line, letters=letters
    )
    return slots.subset(np.argsort(letters[:, 0], kind="stable"))
