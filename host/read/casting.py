"""Which of a character's rigs and shape keys play an action, and with which F-curves."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ...core.base.arrays import Array
from ..blender import compat, shapes
from ..blender.parts import tracks_of
from .dependencies import CHANNELS
from .stamps import key_values


class Share(NamedTuple):
    """What one part of a model, known by its index, plays of an action."""

    part: int
    action: Any
    slot: str

    @property
    def curves(self) -> list[Any]:
        curves = dict(compat.slots_of(self.action))[self.slot]
        return [curve for curve in curves if not curve.mute and curve.keyframe_points]


class Act(NamedTuple):
    """An action as one model plays it."""

    shares: tuple[Share, ...]
    first: float
    length: float
    # What moves whole objects, and no bone or shape key of theirs: a sword, or a rig that tips.
    props: tuple[Share, ...] = ()

    @property
    def everything(self) -> tuple[Share, ...]:
        return self.shares + self.props

    def time(self, phases: Any) -> Any:
        return self.first + phases * self.length

    def keys(self) -> list[Array]:
        return [key_values(curve) for share in self.everything for curve in share.curves]

    def covers(self, other: "Act") -> bool:
        """Whether it has keys for all that another moves."""
        own = {(share.part, curve.data_path) for share in self.shares for curve in share.curves}
        return not any(
            (share.part, curve.data_path) not in own
            and np.ptp(shapes.rows(curve.keyframe_points, "co", 2)[:, 1]) > 1e-3
            for share in other.shares
            for curve in share.curves
        )

    def drift(self, curve: Any) -> float:
        """How far a location has travelled by the end. Root motion is taken out by that."""
        if not curve.data_path.endswith(".location"):
            return 0.0
        return float(curve.evaluate(self.time(1)) - curve.evaluate(self.first))


def player_in(part: Any) -> Any:
    """The armature object, or the shape keys of another, or None."""
    return part if part.type == "ARMATURE" else getattr(part.data, "shape_keys", None)


def _fit(player: Any, curves: Any) -> int:
    """The number of a player's bones or shape keys that some F-curves move."""
    is_rig = hasattr(player, "pose")
    prefix, own = (
        ('pose.bones["', player.pose.bones) if is_rig else ('key_blocks["', player.key_blocks)
    )
    paths = (curve.data_path for curve in curves)
    names = {path[len(prefix) : path.rfind('"]')] for path in paths if path.startswith(prefix)}
    return len(names.intersection(own.keys()))


def _share(at: int, player: Any, action: Any, names: set[str]) -> Share | None:
    strips = [each for track in tracks_of(player) if track.name in names for each in track.strips]
    for strip in sorted(strips, key=lambda each: each.action != action):
        if _fit(player, compat.curves_in_use(strip) if strip.action else ()):
            return Share(at, strip.action, compat.slot_name(strip))
    owner = player.name if hasattr(player, "pose") else player.user.name
    fits = [
        (_fit(player, curves), slot[2:] == owner, slot) for slot, curves in compat.slots_of(action)
    ]
    fit, _, slot = max(fits, default=(0, False, ""))
    return Share(at, action, slot) if fit else None


def _moves_object(curves: Any) -> bool:
    return any(curve.data_path in CHANNELS for curve in curves)


def _prop(at: int, part: Any, action: Any, names: set[str]) -> Share | None:
    strips = [each for track in tracks_of(part) if track.name in names for each in track.strips]
    for strip in sorted(strips, key=lambda each: each.action != action):
        if strip.action and _moves_object(compat.curves_in_use(strip)):
            return Share(at, strip.action, compat.slot_name(strip))
    slots, animation = compat.slots_of(action), part.animation_data
    for slot, curves in slots:
        is_own = slot[2:] == part.name or (not slot and animation and animation.action == action)
        is_for_any = len(slots) == 1 and all(curve.data_path in CHANNELS for curve in curves)
        if _moves_object(curves) and (is_own or (is_for_any and part.pose and not names)):
            return Share(at, action, slot)
    return None


def act_of(action: Any, parts: Sequence[Any], company: Sequence[Any]) -> Act | None:
    """None if nothing in the model can play it. `company` has the parts of all its variants.

    Importers keep a clip as a track of one name on all that it moves. So a player that has such a
    track plays what is on it.
    """
    tracks = (t for part in company for each in {part, player_in(part)} for t in tracks_of(each))
    names = {track.name for track in tracks if any(s.action == action for s in track.strips)}
    players = ((at, player_in(part)) for at, part in enumerate(parts))
    shares = tuple(filter(None, (_share(at, each, action, names) for at, each in players if each)))
    rigs = {share.part for share in shares if parts[share.part].pose}
    others = (_prop(at, part, action, names) for at, part in enumerate(parts) if at not in rigs)
    if not (props := tuple(filter(None, others))) and not shares:
        return None
    ranges = np.array([share.action.frame_range for share in shares or props])
    return Act(shares, float(ranges.min()), max(float(np.ptp(ranges)), 1), props)
