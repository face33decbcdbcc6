"""Poses that are stored up to a frame, and play so whatever is edited."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from ..base.arrays import Array, lerp
from ..base.digest import digest
from ..geometry import quaternions

# What a unit has on the frames before it joined.
_ABSENT: dict[str, object] = {"rotations": (1, 0, 0, 0), "colors": 1, "event": -1, "joins": True}
_ABSENT |= dict.fromkeys(("hit", "down", "fallen"), np.inf)
POSES = ("positions", "rotations", "scales", "colors", "presence", "strides")


def lasting_events(lots: Sequence[Any]) -> list[int]:
    """A number for each lot of casualties that stays with it when their list changes."""
    return [lot.uid or at for at, lot in enumerate(lots)]


@dataclass(frozen=True)
class Frozen:
    """The whole frames from `first` to `until`. Files store its names, so they must not change."""

    first: int
    until: int
    # Each of `POSES` as (frames or 1, n, ...) single floats. Only characters have strides.
    poses: Mapping[str, Array]
    # Each is (n,). For those who are hit by then: "hit", "down" and "closes" as in `Falls`, which
    # go by slots; "event", one of `lasting_events`; "topples"; and "fallen", the frame from which
    # the unit itself is down. "joins" is who has joined since, and has no poses of her own.
    falls: Mapping[str, Array]
    # The keys of the plan that gave them, for the detours and for the look.
    made_from: tuple[str, ...]

    @cached_property
    def key(self) -> str:
        return digest(self.first, self.until, self.poses, self.falls)

    @property
    def count(self) -> int:
        return len(self.falls["hit"])

    @cached_property
    def bounds(self) -> tuple[Array, Array]:
        """The (3,) corners of a box around all its places."""
        return self.poses["positions"].min((0, 1)), self.poses["positions"].max((0, 1))

    def at(self, name: str, frame: float) -> Array:
        """One of `POSES` on a frame. Between two whole ones, units go straight."""
        rows = self.poses[name]
        place = min(max(frame - self.first, 0), len(rows) - 1)
        before, share = rows[math.floor(place)].astype(float, order="F"), place % 1
        if not share:
            return before
        after = rows[math.ceil(place)].astype(float, order="F")
        return (quaternions.blend if name == "rotations" else lerp)(before, after, share)

    def with_units(self, units: Array) -> "Frozen":
        """For other units: each of the (n,) `units` is an earlier one, or -1 for one who joins."""

        def picked(name: str, rows: Array, axis: int) -> Array:
            rows = np.take(rows, units.clip(0), axis)
            if name != "positions":
                np.moveaxis(rows, axis, 0)[units < 0] = _ABSENT.get(name, 0)
            return rows

        return replace(
            self,
            poses={name: picked(name, rows, 1) for name, rows in self.poses.items()},
            falls={name: picked(name, rows, 0) for name, rows in self.falls.items()},
        )

    def retimed(self, origin: float, factor: float) -> "Frozen":
        """For a frame rate that is so many times as high, at which the frame `origin` stays."""
        first = math.floor(origin + (self.first - origin) * factor)
        until = math.floor(origin + (self.until - origin) * factor + 1e-6)
        old = (origin + (np.arange(first, until + 1) - origin) / factor).tolist()
        poses = {
            name: np.array([self.at(name, at) for at in old], np.float32) if len(rows) > 1 else rows
            for name, rows in self.poses.items()
        }
        falls = {n: origin + (self.falls[n] - origin) * factor for n in ("hit", "down", "fallen")}
        return Frozen(first, until, poses, {**self.falls, **falls}, self.made_from)

    def results(self) -> dict[str, Mapping[str, Array]]:
        """As named arrays, to store."""
        about = {
            "frames": np.array([self.first, self.until]),
            "made_from": np.array(self.made_from),
        }
        return {"poses": self.poses, "falls": self.falls, "about": about}

    @staticmethod
    def of(results: Mapping[str, Mapping[str, Array]]) -> "Frozen":
        (first, until), made_from = (results["about"][n].tolist() for n in ("frames", "made_from"))
        return Frozen(first, until, results["poses"], results["falls"], tuple(made_from))
