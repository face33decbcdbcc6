"""Make figures large enough for their distance, and move them into the airspace."""

import itertools
from functools import cached_property

import numpy as np

from ..base.arrays import UP, Array, lengths, normalized
from ..checks.measures import SLACK
from ..geometry.neighbors import closest_pair, nearest_within, pairs_within, typical_spacing
from ..motion.player import Player
from ..plan.cues.planned_cue import PlannedCue, Playing
from ..plan.cues.spreading import are_black
from ..plan.flight.airspace import Airspace
from .editable import Changes, Editable
from .parts import grow_parts, items_of, part_the_parts

# In distances: the spacing that leaves detours room, and the least that is tried.
_ROOMY, _TIGHT = 1.05, 1.005
# In distances: what is left to the floor, the ceiling and the fence, and the least that is tried.
_MARGINS = (0.5, 0.15, 0.01)
# How much larger than its slots need a figure is made for the sake of its behaviors.
_MOST_FOR_BEHAVIORS = 1.5
_LOOKS = 13


def _pushed_into(airspace: Airspace, points: Array, shift: Array, margin: float) -> Array | None:
    """A (3,) shift that brings (m, 3) points within all bounds, found in steps from another."""
    for _ in range(12):
        heights = airspace.heights(points + shift)
        least, most = airspace.floor + margin - heights.min(), airspace.top - margin - heights.max()
        if least > most:
            return None
        shift = shift + np.ravel(UP) * min(max(0, least), most)
        room, way = airspace.room(points + shift)
        if room.min() > 0.9 * margin:
            return shift
        shift = shift + way[room.argmin()] * (margin - room.min())
    return None


def _shift_into(airspace: Airspace, points: Array, is_upright: bool = False) -> Array | None:
    """A short (3,) shift that brings (m, 3) points within all bounds, or None if none is found."""
    airspace, starts = airspace.over_pads if is_upright else airspace, [np.zeros(3)]
    if airspace.obstacles:
        # One in the middle of a figure pushes its points all ways.
        reaches = np.ptp(points, axis=0).max() * np.array([0.3, 0.6, 1.2]) + airspace.distance
        starts += [way * reach for reach in reaches for way in (*-np.eye(3)[1::-1], *np.eye(3))]
    for margin in airspace.distance * np.array(_MARGINS):
        for start in starts:
            if (shift := _pushed_into(airspace, points, start, margin)) is not None:
                return shift
    return None


def _least_gap(poses: Array) -> float:
    return min(closest_pair(each)[0] for each in poses)


def dimensions(cue: PlannedCue) -> int:
    """1 for slots along lines, 2 on a surface, and 3 in a volume."""
    points = cue.slots_at_rest.positions
    if len(points) < 8:
        return 1
    neighbors = 2 * len(pairs_within(points, 2.3 * typical_spacing(points))[0]) / len(points)
    return 1 if neighbors < 5.5 else 2 if neighbors < 24 else 3


def _type_size(cue: PlannedCue) -> object:
    """The same for texts that were set in one size and font."""
    own, frame = cue.spec.params, cue.rest_frame
    if not cue.spec.kind.writes or cue.spec.kind.cuts or cue.spec.parts or cue.reuses:
        return None
    return round(own["size"](frame), 4), getattr(own["font"], "key", "")


class PlacedFigure:
    """One seated cue's slots in the world, from when it begins to form until it has gone."""

    def __init__(self, show: Editable, player: Player, cue: PlannedCue, changes: Changes) -> None:
        self._show, self._player, self.cue, self._changes = show, player, cue, changes
        limits, later = player.snapshot.limits, player.plan.timeline.started()[cue.number + 1 :]
        self._later, self._is_aircraft = later, limits.aircraft
        self._airspace = (
            cue.flight.airspace if limits.aircraft else cue.flight.airspace._replace(floor=-np.inf)
        )
        leaving = next((each for each in later if (each.moves & cue.moves).any()), None)
        playback, end = show.playback(), cue.rest_frame
        left, gone = (leaving.start, leaving.end) if leaving else (playback.last,) * 2
        self._hold, self._life = (end, max(left, end)), (cue.departure, max(gone, end))
        is_stacked = cue.flight.is_stacked and cue.root.flight.is_grounded
        self._units = np.flatnonzero(cue.seating.moves) if is_stacked else cue.seating.holders

    @property
    def _is_over_pads(self) -> bool:
        first = self._player.plan.timeline.cues[0]
        takes_off = any(cue.settings.phase == "takeoff" for cue in self._player.plan.timeline.cues)
        has_pads = first.flight.is_grounded and (
            self._player.snapshot.limits.use_floor or self._is_aircraft
        )
        return self.cue.root is first and (has_pads or takes_off)

    @property
    def _is_fixed(self) -> bool:
        """Whether it is pads or an imported show, which are left as they are."""
        cue, is_last = self.cue, self._is_aircraft and not self._later
        are_pads = cue.flight.is_grounded and (is_last or self._is_over_pads)
        return are_pads or cue.root.spec.kind.plays or not len(self._units)

    def _frames(self, span: tuple[float, float]) -> list[float]:
        cue, snapshot = self.cue, self._player.snapshot
        behaviors = (*cue.spec.behaviors, *snapshot.behaviors)
        if cue.slots.static and all(each.kind.paints for each in behaviors):
            return [self._hold[0]]
        # Unevenly, or a swing could be caught at the same point each time.
        return sorted({span[0] + (span[1] - span[0]) * (at * 0.618034 % 1) for at in range(_LOOKS)})

    def _poses(self, span: tuple[float, float]) -> Array:
        """(k, m, 3), with behaviors."""
        targets, alone = self._player.targets, [Playing(self.cue, 1.0)]
        return np.array(
            [targets.at(at, alone).poses.positions[self._units] for at in self._frames(span)]
        )

    @cached_property
    def _held(self) -> Array:
        return self._poses(self._hold)

    @cached_property
    def _swept(self) -> Array:
        return np.concatenate((self._held, self._poses(self._life)))

    def _slot_gap(self, span: tuple[float, float]) -> float:
        cue, frames = self.cue, self._frames(span)[: 1 if self.cue.slots.static else None]
        return _least_gap(
            np.array([cue.flight.airspace.in_world(cue.slots.at(at).positions) for at in frames])
        )

    def mend(self) -> bool:
        """Make one change that it needs, if it needs any."""
        if self._is_fixed or ("figure", self.cue.index) in self._changes.refusals:
            return False
        if self._is_over_pads:
            return self._fit()
        if self._spread() or self._thin_out():
            return True
        if self.cue.spec.parts:
            show, distance = self._show, self._airspace.distance / self._airspace.scale
            is_new = ("scale", self.cue.index) not in self._changes.notes
            if is_new and grow_parts(show, self.cue, self._changes, distance):
                return True
            if part_the_parts(show, self.cue, self._changes):
                return True
        return self._space() or self._keep_up() or self._fit() or self._part()

    @property
    def _is_tight(self) -> bool:
        return self._slot_gap(self._hold) < self._airspace.distance * (1 - SLACK)

    def _spread(self) -> bool:
        cue, own = self.cue, self.cue.settings
        if not self._is_aircraft or own.spread or not cue.slots.can_be_spread or own.mirror:
            return False
        wastes = own.coloring == "layout" and not cue.kept and are_black(cue.slots.art).any()
        # Pins and touch-ups are of the slots as they are.
        if not (wastes or self._is_tight) or cue.spec.pins or len(own.touch_ups):
            return False
        self._show.set(cue.spec, spread=True)
        note = "only where its art is lit" if wastes else "for wider gaps"
        self._changes.notes["spread", cue.index] = f"{cue.label} is spread again, {note}"
        return True

    def _thin_out(self) -> bool:
        """With `keep_size`, take slots away until the rest have room."""
        cue, distance = self.cue, self._airspace.distance
        own = cue.spec.params
        is_sized = cue.spec.kind.samples or any(
            own[name](cue.rest_frame) for name, e in own.params.items() if e.sizes
        )
        if (
            not (cue.settings.keep_size and is_sized and self._is_tight)
            or cue.reuses
            or cue.count < 2
        ):
            return False
        gap = min(self._slot_gap(self._hold), self._slot_gap(self._life))
        count = max(int(cue.count * np.clip(gap / (1.02 * distance), 0.5, 1) ** dimensions(cue)), 1)
        heirs = [
            e
            for e in self._later[:1]
            if e.settings.auto_count and not (e.reuses or e.spec.counts_itself)
        ]
        for heir in heirs:
            self._show.set(heir.spec, count=heir.count, auto_count=False)
        self._show.set(cue.spec, count=(count := min(count, cue.count - 1)), auto_count=False)
        self._changes.times(("count", cue.index), count / cue.count)
        self._changes.notes["count", cue.index] = (
            f"{cue.label} keeps its size, with a count of {count:,}"
        )
        return True

    def _keep_up(self) -> bool:
        """Grow as much as any other text of its size has."""
        cue, total = self.cue, self._changes.total
        if not (size := _type_size(cue)) or cue.kept or cue.settings.keep_size:
            return False
        others = (e for e in cue.cues if e.spec.kind.writes and _type_size(e) == size)
        factor = max(total(("scale", each.index)) for each in others) / total(("scale", cue.index))
        if has_grown := factor > 1.002 and self.grow(factor):
            self._changes.times(("with others", cue.index), factor)
        return has_grown

    def _space(self) -> bool:
        cue, distance = self.cue, self._airspace.distance
        if self._slot_gap(self._hold) >= distance * (1 - SLACK):
            # Behaviors are left to detours, unless the figure has had to grow anyway.
            if ("scale", cue.index) not in self._changes.notes:
                return False
            room = _MOST_FOR_BEHAVIORS * _ROOMY * distance / self._slot_gap(self._hold)
            factor = min(_ROOMY * distance / max(_least_gap(self._held), 1e-9), room)
            return factor > 1.04 and self.grow(factor)
        gap = min(self._slot_gap(self._hold), self._slot_gap(self._life))
        if gap < 1e-3 * distance:
            return self._refuse("has slots on one spot")
        if self.grow(_ROOMY * distance / gap) or self.grow(_TIGHT * distance / gap):
            return True
        self._refuse_size(distance / gap)
        if self._is_aircraft and cue.spec.kind.samples:
            fewer = int(cue.count * (gap / distance) ** dimensions(cue))
            self._changes.refusals["figure", cue.index] += f". Keep Size would use {fewer:,} drones"
        return False

    def _scaled(self, factor: float) -> tuple[Array, Array]:
        """Its (m, 3) swept points at another size, and the (3,) point that stays in place."""
        slots = self.cue.slots_at_rest
        is_off_center = lengths(slots.middle - slots.pivot) > slots.radius
        center = slots.middle if self._is_aircraft or is_off_center else slots.pivot
        about = self._airspace.in_world(center)
        return about + (self._swept.reshape(-1, 3) - about) * factor, center

    def grow(self, factor: float) -> bool:
        """Scale it, unless it would then not fit the airspace."""
        if self._is_fixed or self._is_over_pads:
            return False
        (points, center), cue, airspace = self._scaled(factor), self.cue, self._airspace
        # In the air, its lowest point keeps its height.
        rise = np.ravel(UP) * (self._swept[..., 2].min() - points[:, 2].min()) * self._is_aircraft
        if (shift := _shift_into(airspace, points + rise)) is None:
            return False
        shift = shift + rise
        if not self._is_aircraft:
            # It must not sink into the ground that it stood on.
            shift[2] += max(
                min(self._swept[..., 2].min(), cue.flight.airspace.floor) - points[:, 2].min(), 0
            )
        own = cue.settings
        if (
            cue.slots.static
            and factor > 1
            and not (cue.spec.parts or own.mirror or own.perspective)
        ):
            least = closest_pair(cue.slots_at_rest.positions)[0] * factor
            self._show.set(cue.spec, min_spacing=least)
        else:
            for item, name in itertools.product(items_of(cue), ("scale", "min_spacing")):
                self._show.adjust(item, name, factor)
        for item in items_of(cue):
            origin = np.array(item.settings.offset(cue.rest_frame))
            self._show.adjust(item, "offset", shift=(1 - factor) * (center - origin))
        total = self._changes.times(("scale", cue.index), factor)
        self._changes.notes["scale", cue.index] = f"{cue.label} is now {total:.3g} times as large"
        self.move(shift)
        return True

    def move(self, shift: Array) -> None:
        """Move it by a (3,) shift in the world."""
        cue, metres = self.cue, self._show.playback().metres
        if lengths(shift) < 1e-6:
            return
        local = np.linalg.lstsq(self._airspace.anchor[:3, :3], shift, rcond=None)[0]
        for item in items_of(cue):
            self._show.adjust(item, "offset", shift=local)
        for later in self._later:
            if later.reuses is cue and later.flight.is_grounded:
                self._show.adjust(later.spec, "offset", shift=-local)
        x, y, z = np.round(self._changes.plus(("offset", cue.index), shift * metres), 2) + 0.0
        self._changes.notes["offset", cue.index] = (
            f"{cue.label} is moved by ({x:g}, {y:g}, {z:g}) m"
        )

    def _fit(self) -> bool:
        airspace = self._airspace.over_pads if self._is_over_pads else self._airspace
        return not airspace.has_room(self._held.reshape(-1, 3), -1e-4).all() and self.bring_in()

    def bring_in(self) -> bool:
        """Move it within all bounds, or else shrink it as far as its spacing allows."""
        if self._is_fixed:
            return False
        shift = _shift_into(self._airspace, self._swept.reshape(-1, 3), self._is_over_pads)
        if shift is not None:
            self.move(shift)
            return bool(lengths(shift) > 1e-6)
        least = min(_ROOMY * self._airspace.distance / self._slot_gap(self._life), 1)
        factors = np.geomspace(1, max(least, 0.01), 24)[1:].tolist() if least < 1 else []
        return any(map(self.grow, factors)) or self._refuse_size(1 if self._is_over_pads else least)

    def _part(self) -> bool:
        """Move it clear of the units that its roles leave in other figures."""
        if not self.cue.is_for_some:
            return False
        distance, frames = self._airspace.distance, self._frames(self._hold)
        begun = self._player.plan.timeline.begun
        stays = ~self.cue.moves
        for each in begun(self._hold[0] + 1e-6):
            if each.end > self._hold[0] + 1e-6 or each.number > self.cue.number:
                stays = stays & ~each.moves
        placed = (self._player.targets.at(at).poses for at in frames)
        others = [each.positions[stays & (each.presence > 0)] for each in placed]

        def meets(shift: Array, reach: float) -> bool:
            pairs = zip(self._held, others, strict=True)
            return any(len(b) and nearest_within(a + shift, b, reach).max() >= 0 for a, b in pairs)

        if not meets(np.zeros(3), distance * (1 - SLACK)):
            return False
        away = (self._held.mean((0, 1)) - others[0].mean(0)) * (1, 1, self._is_aircraft)
        ways = [normalized(away), *np.eye(3)[: 2 + self._is_aircraft], *-np.eye(3)[:2]]
        points = self._swept.reshape(-1, 3)
        for length in (distance * 1.25 ** np.arange(24)).tolist():
            for shift in (way * length for way in ways):
                if (
                    not meets(shift, 1.4 * distance)
                    and self._airspace.has_room(points + shift, 0).all()
                ):
                    self.move(shift)
                    return True
        return self._refuse("has no room beside the other roles' figures")

    def _refuse_size(self, factor: float) -> bool:
        metres, airspace = self._show.playback().metres, self._airspace
        width, depth, height = np.ptp(self._swept, axis=(0, 1)) * factor * metres
        has = (airspace.top - max(airspace.floor, 0)) * metres
        if has <= 0:
            return self._refuse("has no room, because the ceiling is not above the floor")
        if (airspace.fence or airspace.obstacles) and height < 0.99 * has:
            where = (
                "the obstacles do not leave" if airspace.obstacles else "the geofence does not have"
            )
            return self._refuse(f"needs {width:.0f} by {depth:.0f} m, which {where}")
        return self._refuse(f"needs {height:.4g} m of height, has {has:.4g}")

    def _refuse(self, reason: str) -> bool:
        self._changes.refusals["figure", self.cue.index] = f"{self.cue.label} {reason}"
        return False
