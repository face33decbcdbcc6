"""When an emitter's bursts start, and which of them each place in its pool shows."""

import math
from typing import NamedTuple

import numpy as np

from ..base.arrays import Array
from ..base.errors import MusterError
from ..model.snapshot import Snapshot

# In frames: what is only rounding. Files hold a third of a frame in single precision.
_SAME = 2e-4
_MOST_LISTED = 200_000
# In frames: how long before its birth a hidden unit goes to where it will appear.
_GETTING_READY = 1.5


class Pool(NamedTuple):
    """What each of the b places of a pool shows on a frame."""

    # The bursts' numbers, and the frames since they started, within their lifetime.
    bursts: Array
    ages: Array
    is_alive: Array

    @property
    def lives(self) -> Array:
        """(b,) numbers that change with each birth and each death."""
        return np.asarray(2 * self.bursts + ~self.is_alive)


class Bursts:
    """Burst 0 starts on the time origin. Under a loop, there are bursts before it too."""

    def __init__(self, snapshot: Snapshot, rest: float = 0) -> None:
        """A unit stays hidden for at least `rest` frames before it is used again."""
        assert snapshot.emission is not None
        own, tempo = snapshot.settings, snapshot.tempo
        self.origin, self.loop = origin, loop = own.time_origin, snapshot.emission.loop
        self.lifetime = own.emit_lifetime
        if own.emit_lifetime_beats:
            self.lifetime = tempo.after(origin, own.emit_lifetime_beats) - origin
        step, beat = own.emit_every_beats or own.emit_every, tempo.beat_at(origin)
        listed, self._gap = 1, step
        if loop:
            lap = tempo.beat_at(origin + loop) - beat if own.emit_every_beats else loop
            listed = max(round(lap / step), 1)
            self.is_endless = not 0 < own.emit_bursts < listed
            listed, step = (listed, lap / listed) if self.is_endless else (own.emit_bursts, step)
        elif own.emit_every_beats:
            listed = max(math.ceil((tempo.changes[-1].beat - beat) / step), 0) + 1
            self._gap = step * 60 * tempo.fps / tempo.changes[-1].tempo
        if listed > _MOST_LISTED:
            raise MusterError(f"That is over the limit of {_MOST_LISTED:,} bursts", "over_limit")
        self._starts = np.arange(listed) * step
        if own.emit_every_beats:
            self._starts = np.array([tempo.frame_of(beat + at) for at in self._starts]) - origin
        self.in_a_lap = listed if loop else 0
        self._last = own.emit_bursts - 1 if own.emit_bursts and not loop else math.inf
        numbers = np.arange(min(listed, self._last + 1), dtype=np.int64)
        ends = self.starts(numbers) + self.lifetime + rest - 2 * _SAME
        self.size = int((self._latest(ends) - numbers).max()) + 1
        # Units trade places at a loop's seam, so that each ends a lap as it began it.
        self._trades = bool(loop) and not own.trail_frames and not rest

    def starts(self, bursts: Array) -> Array:
        """The frames on which some bursts start."""
        if self.loop:
            laps, within = np.divmod(bursts, self.in_a_lap)
            return np.asarray(self.origin + laps * self.loop + self._starts[within])
        within = bursts.clip(0, len(self._starts) - 1)
        return np.asarray(self.origin + self._starts[within] + (bursts - within) * self._gap)

    def _latest(self, frames: Array) -> Array:
        """The last burst that has started by each of some frames, or -1."""
        gone = frames - self.origin + _SAME
        if self.loop:
            laps, gone = np.divmod(gone, self.loop)
            found = laps * self.in_a_lap + np.searchsorted(self._starts, gone, "right") - 1
        else:
            beyond = ((gone - self._starts[-1]) // self._gap).clip(0)
            found = np.searchsorted(self._starts, gone, "right") - 1 + beyond
        return np.asarray(np.minimum(found, self._last).astype(np.int64))

    def pool_on(self, frame: float) -> Pool:
        latest, places = int(self._latest(np.array(frame))), np.arange(self.size)
        traded = latest // self.in_a_lap * self.in_a_lap if self._trades else 0
        bursts = latest - (latest - traded - places) % self.size
        is_born = (bursts >= 0) | bool(self.loop)
        ages = frame - self.starts(bursts)
        is_alive, coming = is_born & (ages < self.lifetime - _SAME), bursts + self.size
        is_ready = ~is_alive & (coming <= self._last)
        is_ready &= self.starts(coming) - frame < _GETTING_READY
        ages = np.where(is_ready | ~is_born, 0, ages.clip(0, self.lifetime))
        return Pool(np.where(is_ready, coming, bursts * is_born), ages.round(6), is_alive)

    def around_events(self, first: float, last: float, step: float) -> Array:
        """The multiples of `step` on both sides of each birth and death between two frames."""
        low, high = self._latest(np.array([first - self.lifetime, last])).tolist()
        starts = self.starts(np.arange(low, high + 1))
        after = np.ceil((np.r_[starts, starts + self.lifetime] - _SAME) / step)
        frames = np.union1d(after - 1, after) * step
        return np.asarray(frames[(frames > first) & (frames < last)])
