"""Which of many small segments or triangles can be the nearest to a point."""

import numpy as np

from ..base.arrays import Array, expand_runs, lengths
from .partition import kd_order

_FAN = 4


class SphereTree:
    """Spheres round (w, corners, d) shapes, round fours of those, and so on."""

    def __init__(self, shapes: Array) -> None:
        self._order = kd_order(shapes.mean(1))
        corners = shapes[self._order]
        # From the top down: the middles, the radii, and a place on a shape in each sphere.
        self._levels: list[tuple[Array, Array, Array]] = []
        size = 1
        while size < _FAN * len(shapes):
            firsts = np.arange(0, len(shapes), size)
            low, high = (
                end.reduceat(end.reduce(corners, 1), firsts) for end in (np.minimum, np.maximum)
            )
            middles = (low + high) / 2
            far = lengths(corners - middles.repeat(size, 0)[: len(shapes), None]).max(1)
            inner = corners[np.minimum(firsts + size // 2, len(shapes) - 1), 0]
            self._levels.insert(0, (middles, np.maximum.reduceat(far, firsts), inner))
            size *= _FAN

    def candidates(self, points: Array, reach: float) -> tuple[Array, Array]:
        """Rising pairs of a point and a shape, with each point's nearest shapes within `reach`."""
        point, node = np.arange(len(points)), np.zeros(len(points), np.intp)
        bound = np.full(len(points), reach)
        for middles, radii, inner in self._levels:
            pair, node = expand_runs(node * _FAN, np.minimum(len(radii) - node * _FAN, _FAN))
            if not len(point := point[pair]):
                break
            places, firsts = points.take(point, 0), np.flatnonzero(np.diff(point, prepend=-1))
            known = np.minimum.reduceat(lengths(places - inner.take(node, 0)), firsts)
            bound[point[firsts]] = np.minimum(bound[point[firsts]], known)
            near = lengths(places - middles.take(node, 0)) - radii[node] <= bound[point] + 1e-9
            point, node = point[near], node[near]
        order = np.lexsort((shape := self._order[node], point))
        return point[order], shape[order]
