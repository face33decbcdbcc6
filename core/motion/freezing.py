"""Store a formation's poses up to a frame, play them, and go on from the last with no jump."""

import math
from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from ..base.arrays import Array, lengths, lerp, normalized, smoothstep, spread
from ..base.limits import refuse_too_many_poses
from ..base.signals import STEPS_PER_SECOND
from ..base.work import Progress, Work
from ..frame.fallen import who_topples
from ..geometry import quaternions
from ..model.frozen import POSES, Frozen, lasting_events
from ..plan.casualties.falls import Falls
from .ahead import yaws
from .world_poses import WorldPoses

if TYPE_CHECKING:
    from .player import Player

# In seconds: the least in which a turn, a size or a color goes over to that of the settings.
_FADE = 0.5
# The share of its turn speed from which a unit has none to spare for that.
_BUSY = 0.74
# What is only rounding, in all but places.
_SAME = 2e-3


def _arrays(poses: WorldPoses) -> dict[str, Array]:
    count, strides = len(poses.positions), poses.stride and poses.stride.paces
    every = (*poses[:5], strides)
    return {
        n: spread(rows, count) for n, rows in zip(POSES, every, strict=True) if rows is not None
    }


def frozen_from(player: "Player", first: int, until: int) -> Work[Frozen]:
    """The poses of some whole frames, as they now play."""
    frames, plan, poses = np.arange(first, until + 1.0), player.plan, dict[str, Array]()
    refuse_too_many_poses(len(frames), player.count)

    def keep(at: int, now: WorldPoses) -> None:
        if deck := plan.snapshot.deck:
            now = now.transformed(deck.on(frames[at]).inverted)
        for name, rows in _arrays(now).items():
            rows = rows.astype(np.float32)
            # One frame stands for all, until it changes.
            kept = poses.setdefault(name, rows[None].copy())
            if len(kept) == 1 and (kept[0] != rows).any():
                kept = poses[name] = np.repeat(kept, len(frames), axis=0)
            kept[at % len(kept)] = rows

    yield from player.play(frames, keep, "Freezing")
    falls = plan.falls or Falls.none(player.count)
    is_hit, own = falls.hit <= until, player.ways.falls(until) or falls
    record = {
        "hit": np.where(is_hit, falls.hit, np.inf),
        "down": np.where(is_hit, falls.down, np.inf),
        "event": np.array([*lasting_events(plan.snapshot.casualties), -1])[
            np.where(is_hit, falls.event, -1)
        ],
        "joins": np.zeros(player.count, bool),
        "closes": is_hit & falls.closes,
        "yaws": is_hit * yaws(player.targets.at(until).poses.rotations),
        "topples": is_hit & who_topples(plan.snapshot, falls),
        "fallen": np.where(own.hit <= until, player.down_frames(until), np.inf),
    }
    is_plain = not plan.frozen or plan.frozen.made_from == plan.keys.made_from(
        plan.frozen.first, plan.frozen.until
    )
    return Frozen(
        first, until, poses, record, plan.keys.made_from(first, until) if is_plain else ("", "")
    )


class FrozenPlay:
    """`live` gives the poses that the settings lead to, with the units on the frozen places."""

    def __init__(
        self, player: "Player", frozen: Frozen, live: Callable[[float], WorldPoses]
    ) -> None:
        self._player, self._frozen, self._live, self.until = player, frozen, live, frozen.until
        # For each step after the last frame, the (n,) frames for which units have waited to turn.
        self._waits = [np.zeros(frozen.count)]

    def _with_stride(self, poses: WorldPoses, frame: float, strides: Array | None) -> WorldPoses:
        if (acting := self._player.acting) is None:
            return poses
        strides = np.zeros((len(poses.positions), 6)) if strides is None else strides
        shares = strides[:, 1:].clip(0, 1)
        stride = acting.posed(frame, strides[:, 0], shares[:, 0], shares[:, 1], shares[:, 2:])
        return poses._replace(models=stride.poses, stride=stride)

    @cached_property
    def _joiners(self) -> Array:
        return np.flatnonzero(self._frozen.falls["joins"])

    @cached_property
    def _where_they_join(self) -> Array:
        return self._player.targets.at(self.until).poses.positions[self._joiners]

    def _stored(self, frame: float) -> WorldPoses:
        frozen, appearance = self._frozen, self._player.appearance
        positions, rotations, *rest = (frozen.at(name, frame) for name in POSES[:5])
        headings = quaternions.multiply(rotations, quaternions.conjugate(appearance.fit(frame)[0]))
        scales, colors, presence = rest
        if len(self._joiners):
            positions[self._joiners] = self._where_they_join
        poses = WorldPoses(
            positions,
            rotations,
            scales,
            colors,
            presence,
            headings,
            positions,
            appearance.models,
            None,
        )
        return self._with_stride(
            poses, frame, frozen.at("strides", frame) if "strides" in frozen.poses else None
        )

    def _gaps(self, frame: float, live: WorldPoses) -> dict[str, Array]:
        """What each live array lacks of the stored one, where they differ."""
        now, gaps = _arrays(live), {}
        for name in now.keys() & self._frozen.poses.keys():
            stored = self._frozen.at(name, frame)
            if name == "rotations":
                gap = normalized(quaternions.multiply(stored, quaternions.conjugate(now[name])))
                size = 2 * lengths(gap[:, 1:])
            else:
                size = np.abs(gap := stored - now[name]) - 3e-7 * np.abs(stored)
            if name != "presence":
                size = size.T * (self._frozen.at("presence", frame) > 0 if name != "scales" else 1)
            if size.max(initial=0) > _SAME:
                gaps[name] = gap
        return gaps

    @cached_property
    def _left(self) -> dict[str, Array]:
        gaps = self._gaps(self.until, self._live(self.until))
        if "positions" in gaps:
            # One who joins later grows where the settings have her.
            gaps["positions"] *= self._frozen.at("presence", self.until)[:, None] > 0
        return gaps

    @property
    def ends(self) -> float:
        """The frame from which it changes nothing more."""
        return self.until + 2 * self._fade

    def _waited(self, frame: float) -> Array:
        """(n,) frames. One that already turns as fast as it may makes up no turn meanwhile."""
        clock, most = self._player.snapshot.clock, self._player.snapshot.settings.turn_speed
        first = math.floor(clock.step_at(self.until))
        steps = clock.step_at(min(frame, self.ends)) - first
        while len(self._waits) <= steps + 1:
            ends = [clock.frame_of_step(first + len(self._waits) + at) for at in (-1, 0)]
            turns = quaternions.angles_between(*(self._live(at).headings for at in ends))
            is_busy = turns > _BUSY * most / STEPS_PER_SECOND
            self._waits.append(self._waits[-1] + (ends[1] - ends[0]) * is_busy)
        before, after = self._waits[int(steps) :][:2]
        return lerp(before, after, steps % 1).clip(max=self._fade)

    @cached_property
    def _fade(self) -> float:
        """The frames after the last in which all but the places go over to the settings'."""
        snapshot, seconds = self._player.snapshot, _FADE
        if "rotations" in self._left:
            angles = quaternions.angles_between(self._left["rotations"], quaternions.IDENTITY)
            seconds = max(seconds, 6 * float(angles.max()) / snapshot.settings.turn_speed)
        if "positions" in self._left:
            seconds = max(seconds, float(lengths(self._left["positions"]).max()))
        return seconds * snapshot.fps

    def at(self, frame: float) -> WorldPoses:
        if frame <= self.until:
            return self._stored(frame)
        left, live = self._left, self._live(frame)
        fading = 1 - float(smoothstep((frame - self.until) / self._fade))
        # The fallen stay as they lie.
        lies = self._frozen.falls["fallen"] < np.inf
        share = np.where(lies, 1.0, fading)
        if not left or not (frame < self.ends or lies.any() or "strides" in left):
            return live
        now: dict[str, Any] = _arrays(live)
        for name, gap in left.items():
            if name == "rotations":
                done = smoothstep((frame - self.until - self._waited(frame)) / self._fade)
                turn = quaternions.blend(quaternions.IDENTITY, gap, np.where(lies, 1.0, 1 - done))
                now[name] = quaternions.multiply(turn, now[name])
                live = live._replace(headings=quaternions.multiply(turn, live.headings))
            elif name == "strides":
                # A walk goes on from its phase for good.
                now[name] = now[name] + gap * np.r_[1, np.full(5, fading)]
            else:
                now[name] = now[name] + (gap.T * (fading if name == "colors" else share)).T
        strides = now.pop("strides", None)
        return self._with_stride(live._replace(**now), frame, strides)

    def first_difference(self) -> Work[float | None]:
        """The first frozen frame on which the settings would now give something else, if any."""
        frames = range(self._frozen.first + 1, self.until + 1)
        for done, frame in enumerate(frames):
            yield from self._player.prepare_live(frame)
            if self._player.has_departed(frame) or self._gaps(frame, self._live(frame)):
                return frame
            yield Progress("Comparing the frozen frames", done / len(frames))
        return None
