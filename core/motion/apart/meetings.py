"""When formations first come near each other. Until then, each has detours of its own."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...base.arrays import Array, spread
from ...base.work import Progress, Work
from ...frame.footing import on_ground
from ...geometry.neighbors import nearest_within
from ...model.poses import SOLID
from .formation import ApartFormation

# In seconds: the time between two looks, and how long before they are near two formations join.
_STEP, _EARLY, _EARLY_IN_THE_AIR = 0.5, 3.5, 12.0
# What detours add to a formation's box: in its distances, and in metres round obstacles.
# Its `Reach` has more than that, so two that meet are always of one group.
_DETOURS, _ROUND = 7, 8


@dataclass(frozen=True)
class Meetings:
    """What the looks have found so far, for m formations."""

    # The number of the next look. Looks are counted from frame 0.
    step: int
    # (m, m) frames: when two were first seen near each other, and when two that began on top of
    # each other were first seen apart. Infinite if they have not been.
    seen: Array
    parted: Array


class Lookout:
    """Watches the pairs of a group that have one of its members in them."""

    def __init__(self, formations: Sequence[ApartFormation], members: int, frozen: int) -> None:
        """The last `frozen` would give way, and count only where they are in some unit's room."""
        self._yielding = np.arange(len(formations)) >= len(formations) - frozen
        self._formations, self._fps = formations, formations[0].clock.fps
        self._frames = _STEP * self._fps
        own = np.arange(len(formations)) < members
        self._watched = (own[:, None] | own) & ~np.eye(len(own), dtype=bool)

        def pairs(how: Callable[[Array, Array], Array], values: Sequence[object]) -> Array:
            return how(np.array(values)[:, None], np.array(values))

        self._firsts = pairs(np.minimum, [each.first_frame for each in formations])
        self._from = pairs(np.maximum, [each.plan.apart_from for each in formations])
        in_the_air = pairs(np.logical_and, [each.limits.aircraft for each in formations])
        self._early = np.where(in_the_air, _EARLY_IN_THE_AIR, _EARLY) * self._fps
        self._loop = pairs(np.logical_and, [bool(each.settings.loop) for each in formations])
        margins = [
            (_DETOURS - 1) * each.distance
            + each.span
            + _ROUND * each.plan.surroundings.has_obstacles
            for each in formations
        ]
        self._margins = pairs(np.add, margins)
        self._distances = pairs(np.maximum, [each.distance for each in formations])
        self._latest: dict[int, tuple[object, Array]] = {}

    def none(self) -> Meetings:
        """Before the first look."""
        never = np.full(self._watched.shape, np.inf)
        return Meetings(math.floor(self._firsts.min() / self._frames), never, -never)

    def known_before(self, meetings: Meetings, frame: float) -> Meetings:
        """What is left of some findings, if all from a frame on may have changed."""
        if frame <= self._firsts.max() + self._frames:
            return self.none()
        step = min(meetings.step, math.floor(min(frame, 1e12) / self._frames))
        late = (step - 0.5) * self._frames
        return Meetings(
            step, *(np.where(e > late, np.inf, e) for e in (meetings.seen, meetings.parted))
        )

    def joined(self, meetings: Meetings) -> Array:
        """(m, m): the frame from which two share their detours. Minus infinity for all along."""
        frames = meetings.seen - self._early
        loop = self._loop & self._watched & ~(self._yielding | self._yielding[:, None])
        frames[(frames <= self._firsts) | loop] = -np.inf
        return np.maximum(frames, self._from)

    def needs(self, frame: float) -> float:
        """How far it must have looked to know who has joined by a frame."""
        return frame + float(self._early.max())

    def looked(self, meetings: Meetings, frame: float) -> Work[Meetings]:
        """The findings after all looks up to a frame."""
        before = None
        while meetings.step * self._frames <= frame:
            is_open = self._watched & ((meetings.seen == np.inf) | (meetings.parted == np.inf))
            if not is_open.any():
                return replace(meetings, step=math.floor(frame / self._frames) + 1)
            now = meetings.step * self._frames
            for formation in self._formations:
                yield from formation.prepare(now)
            before = self._boxes(now - self._frames) if before is None else before
            boxes = self._boxes(now)
            meetings, before = self._after_look(meetings, now, before, boxes), boxes
            yield Progress("", 0)
        return meetings

    def _after_look(self, meetings: Meetings, now: float, before: Array, boxes: Array) -> Meetings:
        has_begun = self._watched & (now > self._firsts - self._frames)
        swept = np.array([np.minimum(before[0], boxes[0]), np.maximum(before[1], boxes[1])])
        is_new = has_begun & (meetings.seen == np.inf) & _overlap(swept, self._margins)
        for one, other in np.argwhere(is_new & self._yielding).tolist():
            frames = np.linspace(now - self._frames, now, 5).tolist()
            is_new[one, other] = is_new[other, one] = any(
                self._collide(one, other, at) for at in frames
            )
        parted = meetings.parted.copy()
        parted[(parted == np.inf) & ~_overlap(boxes, 1.5 * self._distances)] = now
        for one, other in np.argwhere(np.triu(is_new & (now <= self._firsts))).tolist():
            if self._collide(one, other, self._firsts[one, other]):
                parted[one, other] = parted[other, one] = np.inf
        return Meetings(meetings.step + 1, np.where(is_new, now, meetings.seen), parted)

    def _boxes(self, frame: float) -> Array:
        """(2, m, 3): the low and the high corner of each formation."""
        for at, formation in enumerate(self._formations):
            thaw = formation.ways.thaw
            state = frame if thaw else formation.ways.state(float(frame))
            if at not in self._latest or self._latest[at][0] != state:
                places = formation.steered(frame).poses.positions
                box = np.array([places.min(0), places.max(0)])
                if thaw and (off := thaw.offsets(frame)) is not None:
                    # Detours that were frozen lie within the margin, and so change no meeting.
                    margin, places = self._margins[at, at] / 2, places + off
                    box[0] = np.minimum(box[0], places.min(0) + margin)
                    box[1] = np.maximum(box[1], places.max(0) - margin)
                if formation.plan.surroundings.follows_ground:
                    box[:, 2] = -np.inf, np.inf
                self._latest[at] = state, box
        return np.stack([self._latest[at][1] for at in range(len(self._formations))], axis=1)

    def _collide(self, one: int, other: int, frame: float) -> bool:
        """Whether two formations have units in each other's room on a frame."""
        sides = []
        for at in (one, other):
            placed, poses, _ = (formation := self._formations[at]).steered(frame)
            if self._yielding[at] and (frozen := formation.plan.frozen):
                if frame > frozen.until:
                    return False
                poses = poses.moved(frozen.at("positions", frame))
            places, bodies = poses.positions, formation.plan.bodies
            if formation.plan.surroundings.follows_ground:
                places = on_ground(formation.ways.targets, places, placed, frame)
            heights = places[:, 2] - (
                formation.ground.heights(places, 0.0) if formation.ground else 0
            )
            there = (spread(poses.presence, len(places)) > SOLID) & (
                heights >= formation.floor - 1e-6
            )
            sides.append((places[there], bodies.radius[there], formation.limits.min_distance))
        (places, radii, limit), (others, other_radii, other_limit) = sides
        if not (len(places) and len(others)):
            return False
        nearest = nearest_within(places, others, self._distances[one, other])
        gaps = np.linalg.norm(places - others[nearest], axis=1)
        needed = max(limit, other_limit) or radii + other_radii[nearest]
        return bool(((nearest >= 0) & (gaps < 0.999 * needed)).any())


def _overlap(boxes: Array, reaches: Array) -> Array:
    """(m, m): which of (2, m, 3) boxes come within their (m, m) reaches of each other."""
    ahead = (boxes[0][:, None] < boxes[1] + reaches[..., None]).all(2)
    return np.asarray(ahead & ahead.T)
