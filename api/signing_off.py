"""Approve a formation's cues, and freeze its poses."""

import json
import math
from dataclasses import dataclass
from typing import Any

from ..core.base.errors import MusterError
from ..core.base.work import Work
from ..core.motion.freezing import frozen_from
from ..core.motion.view import Difference
from ..core.schema import validation
from ..host.blender.scenes import playback_of, scene_of
from ..host.read.reading import player_of
from ..host.stored import store, vault
from . import papers
from .cue import Cue
from .handles import FRAME
from .moments import Moment


@dataclass(frozen=True)
class Change:
    """How one cue differs from the approval."""

    # None if it has been removed, or never starts.
    cue: Cue | None
    # Those who stand elsewhere, or have come or gone, and how far each has moved.
    units: list[int]
    distances: list[float]
    # The first and the last frame of its morph: as approved, and now. None without one.
    approved_frames: tuple[float, float] | None
    frames: tuple[float, float] | None
    # The names of those who stood in it, and have left the formation.
    left: list[str]
    message: str

    @property
    def distance(self) -> float:
        """The farthest that a unit has moved."""
        return max(self.distances, default=0.0)

    @property
    def shift(self) -> tuple[float, float]:
        """The frames by which it begins and ends later."""
        was, now = self.approved_frames, self.frames
        return (now[0] - was[0], now[1] - was[1]) if was and now else (0.0, 0.0)

    def __repr__(self) -> str:
        return f"<Change: {self.message}>"


def _words(found: Difference) -> str:
    if not (found.was and found.now):
        return f"{found.label} is {'new' if found.now else 'gone'}"
    parts, moved = [], int((found.distances > 0).sum())
    if moved:
        parts.append(f"{_units(moved)} moved by up to {found.distances.max():.3g}")
    if others := len(found.units) - moved:
        parts.append(f"{_units(others)} came or went")
    if found.left:
        parts.append(f"{', '.join(found.left[:3])}{' and others' * bool(found.left[3:])} left")
    if found.is_retimed and not (math.isfinite(found.now[0]) and math.isfinite(found.was[0])):
        parts.append(f"it is {'no longer' if math.isfinite(found.now[0]) else 'now'} the first cue")
    elif found.is_retimed:
        parts.append(
            "it runs from frame {:g} to {:g}, not {:g} to {:g}".format(*found.now, *found.was)
        )
    return f"{found.label}: {', and '.join(parts)}"


def _frames(ends: tuple[float, float] | None) -> tuple[float, float] | None:
    return ends if ends and math.isfinite(ends[0]) else None


def _units(count: int) -> str:
    return f"{count:,} unit{'s' * (count != 1)}"


def approve(obj: Any) -> Work[None]:
    store.refuse_linked(obj)
    approval = yield from (player := player_of(obj)).view.approval()
    printed = json.dumps(papers.printed(obj, player)) * (player.count <= papers.MOST_PRINTED)
    with store.editing(obj):
        obj.muster.printed_text = printed
        vault.sign_off(obj, vault.APPROVAL, approval)


def take_back(obj: Any, part: str) -> None:
    """End the approval, or the freeze."""
    with store.editing(obj):
        vault.sign_off(obj, part, None)


def changes(obj: Any) -> Work[list[Change]]:
    if not obj.muster.approval_vault:
        raise MusterError(f"{obj.name} has not been approved. Call approve() first")
    cues, found = obj.muster.cues, (yield from player_of(obj).view.differences())
    return [
        Change(
            None if each.position is None else cues[each.position],
            each.units.tolist(),
            each.distances.tolist(),
            _frames(each.was),
            _frames(each.now),
            each.left,
            _words(each),
        )
        for each in found
    ]


def freeze(obj: Any, until: Any) -> Work[None]:
    store.refuse_linked(obj)
    until = until.frame if isinstance(until, Moment) else until
    until, player = math.floor(validation.checked(FRAME.named("until"), until)), player_of(obj)
    earlier = vault.frozen_of(obj)
    # With the frame before, which motion blur reads.
    first = math.floor(min(playback_of(scene_of(obj)).first, player.snapshot.clock.origin)) - 1
    first = min(first, earlier.first) if earlier else first
    if until <= first:
        raise validation.wrong("until", until, f"frame {first + 1} or later")
    if not player.count:
        raise MusterError(f"{obj.name} has no units")
    if player.snapshot.emission:
        raise MusterError("An emitter cannot be frozen, as all its bursts play alike. Bake it")
    frozen = yield from frozen_from(player, first, until)
    with store.editing(obj):
        vault.sign_off(obj, vault.FROZEN, frozen)
