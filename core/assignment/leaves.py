"""Lower bounds on what a leaf of neighboring slots can cost a unit, to prune the search."""

import numpy as np

from ..base.arrays import Array

LEAF = 32


class Leaves:
    """Runs of slots in kd order. Each has a box along its own axes and a plane under its prices.

    The box follows thin leaves, such as pieces of a circle, which a ball would bound too loosely.
    """

    def __init__(self, slots: Array, prices: Array) -> None:
        self.prices = prices
        self.count = -(-len(slots) // LEAF)
        places = np.arange(self.count * LEAF).reshape(self.count, LEAF)
        self.members = np.minimum(places, len(slots) - 1)
        self._padding = np.where(places < len(slots), 0.0, np.inf)
        points = slots[self.members]
        self._coordinates = np.ascontiguousarray(points.transpose(2, 0, 1))
        self._centers = points.mean(1)
        self._offsets = points - self._centers[:, None]
        axes = np.linalg.eigh(self._offsets.transpose(0, 2, 1) @ self._offsets)[1]
        reach = np.abs(self._offsets @ axes).max(1)
        self._half_axes = (axes * reach[:, None]).transpose(2, 0, 1)
        self._fitter = np.linalg.pinv(self._offsets, 1e-6)
        self._fit()

    def note_use(self, rows: int) -> None:
        """Count searches, and refit the planes once that pays. Old ones are valid but loose."""
        self._uses += rows
        if self._uses > self.count // 4:
            self._fit()

    def _fit(self) -> None:
        prices = self.prices[self.members]
        slopes = self._fitter @ (prices - prices.mean(1, keepdims=True))[..., None]
        heights = (prices - (self._offsets @ slopes)[..., 0]).min(1)
        self._at_center = np.r_[-self._centers.T, heights[None]]
        self._swings = [
            np.r_[axis.T, -(axis * slopes[..., 0]).sum(1)[None]] for axis in self._half_axes
        ]
        self._uses = 0

    def search(self, units: Array, searched: int) -> tuple[Array, Array, Array]:
        """The (n, m) slots in each unit's `searched` best leaves, their costs, and (n,) floors.

        No other slot costs a unit less than its floor.
        """
        bidders = np.ones((len(units), units.shape[1] + 1))
        bidders[:, :-1] = units
        bounds = bidders @ self._at_center
        for swing in self._swings:
            bounds -= np.abs(bidders @ swing)
        ranked = bounds.argpartition(searched, axis=1)
        floor = bounds[np.arange(len(units)), ranked[:, searched]]
        best = ranked[:, :searched]
        slots = self.members.take(best, 0)
        costs = self.prices.take(slots) + self._padding.take(best, 0)
        for along, coordinates in zip(units.T, self._coordinates, strict=True):
            costs -= along[:, None, None] * coordinates.take(best, 0)
        return slots.reshape(len(units), -1), costs.reshape(len(units), -1), floor
