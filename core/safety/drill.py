"""Make a drill safe, by edits that can be taught. Its counts and its sets stay as they are."""

from collections.abc import Callable, Iterable
from functools import cache

import numpy as np

from ..base.arrays import Array, spread
from ..base.errors import MusterError
from ..base.work import Work
from ..checks.report import Finding, Report
from ..drill.sets import sets_of
from ..drill.venue import INCH, Venue
from ..model.step_offs import as_pairs, step_offs_in
from ..model.vias import Via, as_numbers, vias_in
from ..motion.player import Player
from ..motion.world_poses import WorldPoses
from ..plan.cues.planned_cue import PlannedCue
from .drill_ways import Floor, Search, WayEdit
from .editable import Editable

_MOST_PLAYERS, _MOST_COUNTS, _MOST_NOTED = 2000, 256, 20
# A search is tried again with other luck, unless it has left this many collisions.
_SEARCHES, _HOPELESS = 3, 12
# Far from every field: where those are put who are not seen.
_AWAY = 1e4


def _flat(points: Array) -> Array:
    return np.asarray(points[..., 0] + 1j * points[..., 1])


def _places(player: Player, frames: Array, row: int) -> Work[Array]:
    places = np.empty((len(frames), player.count), complex)
    away = _AWAY * (1 + 1j * row) + 50 * np.arange(player.count)

    def keep(at: int, now: WorldPoses) -> None:
        places[at] = np.where(spread(now.presence, player.count) > 0, _flat(now.positions), np.nan)

    yield from player.play(frames, keep, "Counting")
    # One who comes or goes counts where it is nearest in time.
    for at in (*range(1, len(frames)), *range(-2, -len(frames) - 1, -1)):
        places[at] = np.where(np.isnan(places[at]), places[at - np.sign(at)], places[at])
    return np.where(np.isnan(places), away, places)


def _is_even(player: Player, own: PlannedCue) -> bool:
    """Whether all go straight from each count to the next."""
    cues, snapshot = player.plan.timeline.started()[1:], player.snapshot
    is_plain = all(
        cue.spec.beats
        and cue.settings.easing == "linear"
        and not cue.settings.stagger
        and all(each.settings.way == "straight" for each in cue.spec.shapes)
        for cue in cues
        if cue.start < own.end and cue.end > own.start
    )
    return is_plain and not (snapshot.route or any(True for _ in snapshot.all_behaviors))


def _times(cue: PlannedCue, is_even: bool) -> tuple[Array, Array, Array]:
    """Frames within its counts and at its ends, those counts, and the rows of whole ones."""
    tempo = cue.snapshot.tempo
    first, last = tempo.beat_at(cue.start), tempo.beat_at(cue.end)
    parts = 1 if is_even else 4
    beats = np.arange(np.floor(parts * first + 0.02) + 1, np.ceil(parts * last - 0.02)) / parts
    frames = np.array([cue.start, *map(tempo.frame_of, beats.tolist()), cue.end])
    return frames, np.r_[first, beats, last] - first, np.flatnonzero(beats % 1 == 0) + 1


def _goes_straight(cue: PlannedCue) -> Array:
    ways = np.array([each.settings.way == "straight" for each in cue.spec.shapes])
    return np.asarray(ways[cue.part_of_units()] & (not cue.settings.bow(cue.rest_frame)))


def _swap_groups(cue: PlannedCue, free: Array) -> Array:
    """Units trade slots only within their role and their part, and never against a wish."""
    own, later = cue.spec, cue.cues[cue.number + 1 :]
    is_listed = own.counts_itself and (
        own.kind.name == "table" or own.settings.assignment == "index"
    )
    is_approved = cue.kept or any(each.kept and each.root is cue for each in later)
    if is_approved or cue.reuses or is_listed or own.settings.mirror or own.settings.own_places:
        return np.full(len(free), -1)
    wished = [*(unit for unit, _ in own.pins), *np.ravel(own.swaps).tolist()]
    is_touched = cue.touch_ups.offsets.any(1) | cue.touch_ups.hidden
    is_free = free & ~is_touched & ~np.isin(np.arange(len(free)), wished)
    groups = cue.members.role_of * len(own.shapes) + cue.part_of_units()
    return np.where(is_free & (cue.seating.slot < cue.count), groups, -1)


def _snapping(venue: Venue | None, metres: float) -> Callable[[Array], Array]:
    def snapped(points: Array) -> Array:
        if venue is None:
            return np.round(points * metres, 2) / metres
        pairs = np.stack((points.real, points.imag), -1) * metres
        return _flat(venue.snapped(pairs, venue.rounding)) / metres

    return snapped


class _Morph:
    """One cue's morph as a search sees it, and the edits that come of that."""

    def __init__(self, show: Editable, player: Player, cue: PlannedCue) -> None:
        self._show, self._player, self._cue = show, player, cue
        self._frames, self._counts, self._whole = _times(cue, _is_even(player, cue))
        self._passed = np.array(list(map(cue.morph.passed, self._frames.tolist())))
        self._turn = cue.anchor(cue.rest_frame).matrix[:3, :3]
        self._starts = cue.arrivals().positions

    def _shares(self, unit: int, row: int) -> Array:
        morph = self._cue.morph
        wait, frames = (np.ravel(each)[unit % np.size(each)] for each in morph.common_schedule)
        late = self._passed[row] * (self._passed[row] < 0.99 * frames)
        return np.asarray(morph.eased(((self._passed - wait - late) / (frames - late)).clip(0, 1)))

    def floor(self, may_swap: bool) -> Work[Floor]:
        cue, player, playback = self._cue, self._player, self._show.playback()
        everyone = []
        for row, each in enumerate([player, *self._show.other_drills()]):
            everyone.append((yield from _places(each, self._frames, row)))
        places, limits, venue = np.hstack(everyone), cue.snapshot.limits, self._show.venue()
        # From where they really stand, nudges and all.
        ends = ((0, self._starts), (-1, cue.goals()))
        start, end = (self._in_own_space(everyone[0][at], at, own[:, 2]) for at, own in ends)
        ways = _flat((end - start) @ self._turn.T)
        free = cue.moves & cue.seating.present & cue.arrivals().present & _goes_straight(cue)
        # What the user, or an earlier run, has given a way keeps it.
        free[cue.vias.units if cue.vias else []] = False
        free &= True if cue.morph.counts_waited is None else cue.morph.counts_waited == 0
        if cue.partners is not None:
            free &= np.where(cue.partners < 0, True, free[cue.partners])
        is_in_unison = not any(np.ndim(each) for each in cue.morph.common_schedule)
        speed = limits.max_speed_xy * np.diff(self._frames) / cue.snapshot.fps
        stride = np.minimum(
            (limits.max_stride or 45 * INCH / playback.metres) * np.diff(self._counts),
            speed if limits.max_speed_xy else np.inf,
        )
        more = (0, places.shape[1] - player.count)
        partners = np.full(player.count, -1) if cue.partners is None else cue.partners
        return Floor(
            self._counts,
            self._whole,
            places,
            np.pad(free, more),
            free & is_in_unison,
            np.pad(_swap_groups(cue, free & may_swap), more, constant_values=-1),
            partners,
            ways,
            cache(self._shares),
            limits.min_distance or 2 * cue.snapshot.bodies.largest_radius,
            0.999 * stride,
            (venue.step if venue else 22.5 * INCH) / playback.metres,
            _snapping(venue, playback.metres),
        )

    def _in_own_space(self, places: Array, row: int, heights: Array) -> Array:
        """(n, 3) from (n,) places in the world, for units so high in the formation's own space."""
        matrix = self._cue.anchor(float(self._frames[row])).matrix
        world = np.c_[places.real, places.imag] - matrix[:2, 3] - heights[:, None] * matrix[:2, 2]
        return np.asarray(np.c_[world @ np.linalg.pinv(matrix[:2, :2]).T, heights])

    def _via(self, unit: int, row: int, point: complex, goals: Array) -> Via:
        share, start = self._shares(unit, 0)[row], self._starts[unit, 2]
        height = start + share * (goals[unit, 2] - start)
        height += 4 * share * (1 - share) * self._cue.settings.lift(self._cue.rest_frame)
        (own,) = self._in_own_space(np.array([point]), row, np.array([height]))
        return Via([unit], tuple(own.tolist()), float(self._passed[row] / self._passed[-1]))

    def apply(self, search: Search, names: list[str]) -> list[str]:
        """Returns a sentence for each edit."""
        cue, goals, notes = self._cue, self._cue.goals().copy(), []
        vias, late = vias_in(cue.settings.vias), step_offs_in(cue.settings.step_offs)
        for one, other in search.swaps:
            goals[[one, other]] = goals[[other, one]]
            notes.append(f"{names[one]} and {names[other]} trade slots")
        for unit, edit in sorted(search.edits.items()):
            if edit.waits:
                late[unit] = round(float(self._counts[edit.waits]), 4)
                notes.append(f"{names[unit]} steps off on count {late[unit] + 1:g}")
            for row, point in edit.vias:
                vias.append(self._via(unit, row, point, goals))
                notes.append(f"{names[unit]} passes a via on count {self._counts[row]:.4g}")
        for unit, edit in search.edits.items() if cue.partners is not None else ():
            # A partner without one of its own would take the image.
            if cue.partners is not None and (partner := int(cue.partners[unit])) >= 0:
                late = {partner: 0.0} | late if edit.waits else late
                if edit.vias and not any(partner in via.units for via in vias):
                    # A via on its own way. If it steps off late, the via holds it back instead.
                    row = search.edits.get(partner, WayEdit()).waits or edit.vias[0][0]
                    vias.append(self._via(partner, row, search.places[row, partner], goals))
                    late.pop(partner, None)
        notes = [f"{cue.label}: {each}" for each in notes]
        if notes:
            self._show.swap(cue.spec, search.swaps)
            self._show.set(cue.spec, vias=as_numbers(vias), step_offs=as_pairs(late))
        return notes


def _best(floor: Floor) -> Work[Search]:
    searches = list[Search]()
    while len(searches) < _SEARCHES and all(0 < each.left < _HOPELESS for each in searches):
        searches.append(Search(floor, len(searches)))
        yield from searches[-1].run()
    return min(searches, key=lambda each: each.left)


def _mend(show: Editable, name: str, may_swap: bool) -> Work[list[str]]:
    """Go through the cues in time order, since a swap changes the ways that come after it."""
    notes, player = list[str](), show.player()
    for number in range(1, len(player.plan.timeline.started())):
        yield from player.plan.timeline.seat(cue := player.plan.timeline.cues[number])
        counts = player.snapshot.tempo.beats_between(cue.start, cue.end)
        if player.is_frozen(cue.start + 1) or not 1 < counts <= _MOST_COUNTS or cue.spec.kind.plays:
            continue
        morph = _Morph(show, player, cue)
        search = yield from _best((yield from morph.floor(may_swap)))
        if own := morph.apply(search, player.unit_names(name)):
            notes, player = notes + own, show.player()
    return notes


def _help(finding: Finding, player: Player) -> str:
    if finding.frame is not None and player.is_frozen(finding.frame - 1):
        return "that frame is frozen"
    if finding.code in ("stride", "speed_xy"):
        return "it never changes counts. Give the move more of them, or bring its sets nearer"
    if finding.path or len(finding.units) < 2:
        return "it only changes ways. Move the sets, or give the move more counts"
    pair = list(finding.units[:2])
    needed = player.snapshot.limits.min_distance or 2 * player.snapshot.bodies.largest_radius
    sets, frame = sets_of(player), finding.frame or 0
    own = next((each for each in sets if each.frame >= frame - 1e-3), sets[-1])
    ends = [player.frame_at(each).positions[pair] for each in (own.since, own.frame)]
    for number, (one, other) in zip(
        (sets[max(sets.index(own) - 1, 0)].number, own.number), ends, strict=True
    ):
        if np.linalg.norm(one - other) < needed * 0.999:
            return f"they stand that near in set {number}. Raise its spacing, or move one of them"
    cues = [c for c in player.plan.timeline.started()[1:] if c.start <= frame <= c.end]
    if cues and not any((_goes_straight(cue) & cue.moves)[pair].any() for cue in cues):
        return "they are in a turn or a file. Leave that more room, or let it go straight"
    return "it finds no clear way. Give the move more counts, or the sets more spacing"


def _left(report: Report, player: Player) -> Iterable[str]:
    for finding in report.errors:
        if finding.is_of_plan or finding.code == "stride":
            finding.message += f". Make Safe cannot mend this: {_help(finding, player)}"
    return (each.message for each in report.errors[:_MOST_NOTED])


def make_safe(show: Editable, name: str) -> Work[Report]:
    """The check after all edits, with notes on those and on what is left."""
    notes, player = list[str](), show.player()
    if player.count > _MOST_PLAYERS:
        raise MusterError(
            f"Make Safe takes drills of up to {_MOST_PLAYERS:,} players", "over_limit"
        )
    end = sets_of(player)[-1].frame
    if end > show.playback().last + 1e-6:
        show.play_to(end)
        notes.append(f"The scene now ends on frame {np.ceil(end / show.playback().step):g}")
    report = yield from show.check()
    # A second round is for cues that overlap. Its swaps would spoil the later vias.
    for may_swap in (True, False):
        collides = any(each.code in ("distance", "overlap") for each in report.errors)
        if not (collides and (own := (yield from _mend(show, name, may_swap)))):
            break
        notes += own
        report = yield from show.check()
    report = yield from show.verdict(report)
    report.notes = [*notes, *report.notes, *_left(report, show.player())]
    return report
