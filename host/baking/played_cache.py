"""The poses that a cache plays, read back from its mesh."""

from typing import Any

import numpy as np

from ...core.base.arrays import Array, clamped, lengths, lerp, spread
from ...core.geometry import quaternions
from ...core.geometry.transform import Transform
from ...core.motion.live import Live
from ...core.motion.shown import BakedPoses
from ..read.reader import Reader
from . import cache_object

# Each attribute's field and width.
_FIELDS = {
    "position": ("vector", 3),
    "rotation": ("value", 4),
    "scale": ("vector", 3),
    "color": ("color", 4),
}


def _shared_color(nodes: Any) -> Array:
    """A color that all units always have is in the nodes alone."""
    stores = (each for each in nodes if each.bl_idname == "GeometryNodeStoreNamedAttribute")
    store = next(each for each in stores if each.inputs["Name"].default_value == "color")
    return np.array(store.inputs["Value"].default_value)


class PlayedCache:
    """A cache's world poses on any frame.

    Frozen poses stand a little ahead or behind, to keep their feet planted. With the `walkers`
    that it was baked from, that is taken out.
    """

    def __init__(
        self, cache: Any, ends: tuple[float, float], reader: Reader, walkers: Live | None
    ) -> None:
        mesh, *trees = cache_object.private_data(cache)
        cloud = next(each for each in trees[0].nodes if each.bl_idname == "GeometryNodePoints")
        self.count: int = cloud.inputs["Count"].default_value
        self._frames = np.linspace(*ends, max(len(mesh.vertices) // max(self.count, 1), 1))
        self._rows = {name: self._read(mesh, name) for name in _FIELDS if name in mesh.attributes}
        self._rows.setdefault("scale", np.ones((1, 1, 3)))
        self._rows.setdefault("color", _shared_color(trees[0].nodes)[None, None])
        # A second tree takes the object's own transform out.
        self._matrix = None if trees[1:] else reader.matrix(cache)
        self._lives = None
        if "life" in mesh.attributes and mesh.attributes["life"].domain == "POINT":
            self._lives = np.empty((len(self._frames), self.count), np.int32)
            mesh.attributes["life"].data.foreach_get("value", self._lives.ravel())
        self._walkers, self._corrected = walkers, np.zeros(len(self._frames), bool)
        scales = self._rows["scale"]
        sizes = lengths(scales.reshape(-1, 3)).reshape(scales.shape[:2])
        self.full_sizes: Array = spread(sizes.max(0) * (sizes.min(0) == 0), self.count)

    def _read(self, mesh: Any, name: str) -> Array:
        """(frames or 1, n, width) values."""
        (field, width), data = _FIELDS[name], mesh.attributes[name].data
        values = np.empty(len(data) * width, np.float32)
        data.foreach_get(field, values)
        return values.reshape(-1, self.count, width)

    def _stored(self, at: int) -> BakedPoses:
        if self._walkers and not self._corrected[at]:
            live = self._walkers.frame_at(float(self._frames[at]))
            self._rows["position"][at] -= live.instance_positions - live.positions
            self._corrected[at] = True
        rows = (self._rows[name] for name in _FIELDS)
        return BakedPoses(*(spread(r[min(at, len(r) - 1)].astype(float), self.count) for r in rows))

    def __call__(self, frame: float) -> BakedPoses:
        (first, last), steps = self._frames[[0, -1]], len(self._frames) - 1
        whole, share = divmod(round(steps * clamped((frame - first) / (last - first or 1)), 9), 1)
        now = self._stored(int(whole))
        if share:
            if self._lives is not None:
                goes_on = np.equal(*self._lives[int(whole) : int(whole) + 2])
                share = np.where(goes_on, share, share >= 0.5)
            mixes = zip(
                (lerp, quaternions.blend, lerp, lerp),
                now,
                self._stored(int(whole) + 1),
                strict=True,
            )
            now = BakedPoses(*(mix(before, after, share) for mix, before, after in mixes))
        if self._matrix is None:
            return now
        place = Transform(self._matrix(frame))
        turned = quaternions.multiply(place.rotation, now.rotations)
        return BakedPoses(place.apply(now.positions), turned, now.scales, now.colors)
