"""A formation's cues as JSON, for a game that moves the units itself."""

import itertools
from typing import Any, NamedTuple

import numpy as np

from ..assignment.uneven import match_some
from ..base.arrays import Array, spread
from ..base.errors import MusterError
from ..base.work import Work
from ..geometry import quaternions
from ..geometry.transform import decompose
from ..model.playback import Playback
from ..motion.player import Player
from ..plan.cues.planned_cue import PlannedCue
from . import axes

VERSION = 1
_MOST_NUMBERS, _CURVE_STEPS = 20_000_000, 256


class _Laid(NamedTuple):
    """A cue, and the (s,) units in its slots with their (s, 3) places."""

    cue: PlannedCue
    units: Array
    places: Array


def _numbers(values: Any, digits: int = 5) -> Any:
    return (np.round(np.asarray(values, float), digits) + 0.0).tolist()


class LayoutsFile:
    """Lengths are metres, and times are seconds from the scene's first frame."""

    def __init__(self, player: Player, name: str, playback: Playback, is_y_up: bool) -> None:
        self._player, self._name, self._playback, self._is_y_up = player, name, playback, is_y_up
        timeline = player.plan.timeline
        self._cues, roles = timeline.started(), player.snapshot.roles
        frames = playback.last - playback.first
        if len(self._cues) ** 2 * player.count + 10 * frames > _MOST_NUMBERS:
            raise MusterError(
                f"{len(self._cues):,} cues of {player.count:,} units over {frames:,.0f} frames are "
                f"over the limit of {_MOST_NUMBERS:,} numbers",
                "over_limit",
            )
        self._roles = np.where(timeline.members.role_of < len(roles), timeline.members.role_of, -1)
        # A role that has a place keeps its own slots. All other units are alike.
        has_place = np.array([*(each.settings.place != "any" for each in roles), False])
        self._groups = np.where(has_place[self._roles], self._roles, -1)

    def _places(self, places: Array) -> Any:
        return _numbers((axes.y_up(places) if self._is_y_up else places) * self._playback.metres)

    def _turns(self, rotations: Array) -> Any:
        return _numbers(axes.xyzw(rotations, self._is_y_up), 6)

    def _seconds(self, frames: Any) -> Any:
        return _numbers((frames - self._playback.first) / self._playback.fps, 6)

    def _track(self, cue: PlannedCue | None) -> dict[str, Any]:
        """Of the anchor, or of the one that a cue's units go with."""
        playback, view = self._playback, self._player.view
        frames = playback.first + playback.step * np.arange(
            round((playback.last - playback.first) / playback.step) + 1
        )
        anchor = view.anchor if cue is None else lambda at: view.cues[cue.number].anchor(at, False)
        matrices = np.array([anchor(at).matrix for at in frames.tolist()])
        places, turns, sizes = decompose(
            matrices[:1] if (matrices == matrices[0]).all() else matrices
        )
        return {
            "rate": playback.fps / playback.step,
            "places": self._places(places),
            "turns": self._turns(quaternions.continuous(turns)),
            "sizes": _numbers(axes.y_up_sizes(sizes) if self._is_y_up else sizes),
        }

    def _timing(self, cue: PlannedCue) -> dict[str, Any]:
        morph, count = cue.morph, self._player.count
        waits, frames = (spread(np.atleast_1d(each), count) for each in morph.schedule)
        shares = np.linspace(0, 1, _CURVE_STEPS + 1)
        is_even = not (np.ptp(waits) or np.ptp(frames) or waits.any()) if count else True
        leaves, arrives = (
            np.vectorize(morph.frame_after, otypes=[float])(np.minimum(each, 1e9))
            for each in (waits, waits + frames)
        )
        return {
            "start": self._seconds(cue.start),
            "end": self._seconds(cue.end),
            "easing": cue.settings.easing,
            "curve": _numbers(morph.eased(morph.by_counts(shares) if is_even else shares), 6),
        } | (
            {} if is_even else {"leaves": self._seconds(leaves), "arrives": self._seconds(arrives)}
        )

    def _cue(self, cue: PlannedCue) -> tuple[_Laid, dict[str, Any]]:
        count, units = self._player.count, cue.seating.holders
        poses = self._player.targets.seated(cue, cue.rest_frame)
        units = units[spread(poses.presence, count)[units] > 0]
        slot_of = np.full(count, -1)
        slot_of[units] = np.arange(len(units))
        described = {
            "name": cue.label,
            "layout": cue.root.spec.kind.name,
            "facing": self._player.snapshot.facing_of(cue.spec),
            "slots": self._places(poses.positions[units]),
            "headings": self._turns(spread(poses.rotations, count)[units]),
            "colors": _numbers(spread(poses.colors, count)[units], 4),
            "roles": self._roles[units].tolist(),
            "slot_of_unit": slot_of.tolist(),
        }
        if len(spares := np.flatnonzero(cue.seating.moves & (slot_of < 0))):
            described["spares"] = {
                "units": spares.tolist(),
                "places": self._places(poses.positions[spares]),
                "hidden": (spread(poses.presence, count)[spares] == 0).tolist(),
            }
        described |= self._timing(cue) if cue.number else {}
        described |= {"units": np.flatnonzero(cue.moves).tolist()} if cue.is_for_some else {}
        described |= {"anchor": self._track(cue)} if cue.detached_by else {}
        return _Laid(cue, units, poses.positions[units]), described

    def _match(self, one: _Laid, other: _Laid) -> Work[Array]:
        match, places = np.full(len(one.units), -1), one.places
        if one.cue.detached_by is not other.cue.detached_by:
            frame = other.cue.departure
            places = other.cue.anchor(frame).inverted.apply(one.cue.anchor(frame).apply(places))
        for group in np.unique(self._groups).tolist():
            sources, targets = (
                np.flatnonzero(self._groups[e.units] == group) for e in (one, other)
            )
            own = yield from match_some(places[sources], other.places[targets])
            match[sources[own >= 0]] = targets[own[own >= 0]]
        return match

    def notes(self) -> list[str]:
        """What moves the units besides, and is left to the game."""
        player, morphs = self._player, self._cues[1:]
        own, bends = player.snapshot, (e for c in morphs for e in (c.settings.lift, c.settings.bow))
        left_out = {
            "behaviors": own.all_behaviors,
            "keys on layouts": not all(cue.slots.static for cue in self._cues),
            "ways that are not straight": any(not each.static or each(0) for each in bends)
            or any(cue.way or cue.vias for cue in morphs),
            "a ground": own.settings.ground,
            "snaking or narrowing": own.obstacles
            or (own.route and own.route.settings.turn == "snake"),
            "steering or detours": player.steers or player.apart,
            "loose or broken ranks": own.is_loose or own.may_break_ranks,
            "casualties": own.casualties,
            "an emitter's bursts": own.emission,
        }
        names = [name for name, holds in left_out.items() if holds]
        return [f"The file leaves these to the game: {', '.join(names)}"] * bool(names)

    def content(self) -> Work[dict[str, Any]]:
        player = self._player
        yield from player.plan.timeline.seat(self._cues[-1])
        laid, cues = zip(*map(self._cue, self._cues), strict=True)
        matches = []
        for (at, one), (to, other) in itertools.combinations(enumerate(laid), 2):
            match, back = (yield from self._match(one, other)), np.full(len(other.units), -1)
            back[match[match >= 0]] = np.flatnonzero(match >= 0)
            matches.append({"from": at, "to": to, "slots": match.tolist()})
            matches.append({"from": to, "to": at, "slots": back.tolist()})
        return {
            "format": "muster-layouts",
            "version": VERSION,
            "name": self._name,
            "up": "y" if self._is_y_up else "z",
            "duration": self._seconds(self._playback.last),
            "units": player.unit_names(self._name),
            "roles": [each.name for each in player.snapshot.roles],
            "role_of_unit": self._roles.tolist(),
            "cues": cues,
            "matches": matches,
            "anchor": self._track(None),
        }
