"""Each unit's way behind it, from its poses on the frames before."""

from typing import NamedTuple

import numpy as np

from ..base.arrays import Array, spread
from ..base.errors import MusterError
from ..model.snapshot import Snapshot
from .live import Live
from .ways import AtHand
from .world_poses import WorldPoses

MOST_POINTS = 6_000_000
_ROW = np.dtype((np.void, 12))


class Strands(NamedTuple):
    """Curves of as many points each: (c, p, 3) places, and (c, p) radii."""

    points: Array
    radii: Array
    # (c, 4), or (c, p, 4) where they change along a curve.
    colors: Array


def length_of(snapshot: Snapshot) -> int:
    """The whole frames of a trail."""
    frames = snapshot.settings.trail_frames
    return max(round(frames), 1) if frames else 0


class Trails:
    """It keeps the frames of the last trail, most of which the next one has too."""

    def __init__(self, player: Live) -> None:
        self._player, self._length = player, length_of(player.snapshot)
        if (points := player.count * (self._length + 1)) > MOST_POINTS:
            raise MusterError(
                f"These trails have {points:,} points, over the limit of {MOST_POINTS:,}. "
                "Make them shorter"
            )
        self._kept = AtHand[tuple[Array, Array, Array | None]](3 * (self._length + 1))
        self._taper = np.linspace(player.snapshot.settings.trail_width / 2, 0, self._length + 1)
        self._radii: tuple[Array, Array] | None = None

    def _on(
        self, frame: float, poses: WorldPoses | None = None
    ) -> tuple[Array, Array, Array | None]:
        if (frame := round(frame, 6)) not in self._kept:
            poses = poses or self._player.frame_at(frame)
            places = poses.positions.astype(np.float32, order="C").view(_ROW)[:, 0]
            self._kept.keep(
                frame, (places, self._player.appearance.sizes(poses.scales), poses.lives)
            )
        return self._kept[frame]

    def at(self, frame: float, now: WorldPoses) -> Strands:
        count = self._player.count
        past = [self._on(frame - back) for back in range(self._length, 0, -1)]
        places, sizes, lives = zip(self._on(frame, now), *past[::-1], strict=True)
        points = np.stack(places, 1).view(np.float32).reshape(count, -1, 3)
        rows = max(map(len, sizes))
        size = np.array([spread(each, rows) for each in sizes]).T
        if now.lives is not None:
            size = size * (np.array(lives) == now.lives).T
        if not size.all():
            # A trail begins where its unit has appeared.
            ages = np.maximum(np.cumprod(size > 0, 1).sum(1) - 1, 0)
            back = spread(np.minimum(np.arange(size.shape[1]), ages[:, None]), count)
            points = np.take_along_axis(points, back[..., None], 1)
        if self._radii is None or not np.array_equal(self._radii[0], size[:, 0]):
            radii = spread(np.outer(size[:, 0], self._taper), count)
            self._radii = size[:, 0], radii.astype(np.float32, order="C")
        return Strands(points, self._radii[1], now.colors)
