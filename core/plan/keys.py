"""The keys of a plan, under which its results are kept and stored."""

import math
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from ..base.arrays import Array
from ..base.digest import digest
from ..base.work import finish
from ..model.keys import Describer
from ..model.snapshot import Snapshot
from ..schema.params import Affects
from .keeping_apart import are_bodies_all_along

if TYPE_CHECKING:
    from .plan import Plan

# Seconds before the origin that a behavior can look back to.
_LOOK_BACK = 11
# The shares of a morph's time by which the tempo within it is known.
BEAT_LOOKS = np.linspace(0, 1, 17)
_FROZEN_FROM = (Affects.DETOURS, Affects.LOOK)


class PlanKeys:
    """Digests of one plan's inputs. Each is worked out once."""

    def __init__(self, plan: "Plan") -> None:
        self._plan, self._snapshot = plan, plan.snapshot
        self._keys: dict[tuple[Affects, float, float], str] = {}

    def key(self, affects: Affects, last: float, first: float = np.inf) -> str:
        """A digest of all that can change `affects`, from the origin or `first` up to `last`.

        It is the same in every release, and for every `last` unless a value is probed.
        """
        clock = self._snapshot.clock
        span = (min(first, clock.origin), clock.horizon(last))
        if (affects, *span) not in self._keys:
            described = self.described(self.frames(last, first), affects)
            self._keys[affects, *span] = digest(described | self._frozen(affects))
        return self._keys[affects, *span]

    def made_from(self, first: float, last: float) -> tuple[str, ...]:
        """Its keys for the detours and for the look of some frames, if it were not frozen."""
        frames = self.frames(last, first)
        return tuple(digest(self.described(frames, each)) for each in _FROZEN_FROM)

    def _frozen(self, affects: Affects) -> dict[str, str]:
        """Poses that were frozen make no difference until something is edited."""
        frozen, falls = self._snapshot.frozen, self._plan.falls
        if frozen is None or (
            affects < Affects.DETOURS and not (falls and falls.topples is not None)
        ):
            return {}
        at = affects > Affects.DETOURS
        is_same = self._made_from[at] == frozen.made_from[at]
        return {} if is_same else {"frozen": frozen.key}

    @cached_property
    def _made_from(self) -> tuple[str, ...]:
        assert self._snapshot.frozen is not None
        return self.made_from(self._snapshot.frozen.first, self._snapshot.frozen.until)

    def frames(self, last: float, first: float = np.inf) -> Array:
        """The frames by whose values a probed signal is known."""
        clock = self._snapshot.clock
        first = min(first, clock.origin) - _LOOK_BACK * clock.fps
        return np.arange(math.floor(first), clock.horizon(last) + 1)

    @cached_property
    def _with_laid_out_pads(self) -> Snapshot:
        """The snapshot without the pads behind the first cue, which the largest cue implies."""
        snapshot, first = self._snapshot, self._snapshot.cues[0]
        if not (snapshot.limits.aircraft and first.settings.pads_behind):
            return snapshot
        is_listed = first.kind.counts_itself and first.settings.auto_count
        count = first.settings.count if is_listed else self._plan.timeline.cues[0].count
        first = replace(first, settings=first.settings.replace(pads_behind=0, count=count))
        return replace(snapshot, cues=(first, *snapshot.cues[1:]))

    @cached_property
    def seated(self) -> str:
        """A digest of the cues' shapes, and of who stands where in them."""
        timeline = self._plan.timeline
        finish(timeline.seat(timeline.started()[-1]))
        seatings = (cue.seating for cue in timeline.started())
        rows = [(each.slot.astype(np.int32), each.present, each.moves) for each in seatings]
        return digest(timeline.seating_keys[-1], rows)

    def reaching(self, affects: Affects) -> Affects:
        """The settings that a stage depends on. Where a body is long, its heading takes room."""
        snapshot = self._snapshot
        lies = snapshot.casualties and affects >= Affects.DETOURS
        return max(affects, Affects.FACING) if lies or snapshot.bodies.are_driven.any() else affects

    def bodily(self, affects: Affects) -> dict[str, Any]:
        """What settings of later stages say about the bodies."""
        plan, snapshot, found = self._plan, self._snapshot, dict[str, Any]()
        if affects == Affects.PLACES and are_bodies_all_along(snapshot):
            found["momentum"] = (
                plan.surroundings.acceleration < math.inf,
                snapshot.models.has_characters,
            )
        if affects < Affects.LOOK and snapshot.models.shares:
            found["sizes"] = digest(plan.bodies.radius, plan.bodies.half_spine, plan.bodies.height)
        topples = [each.settings.topple and each.clip is None for each in snapshot.casualties]
        if Affects.DETOURS <= affects < Affects.LOOK and not all(topples):
            found["topples"] = topples
        return found

    def described(self, frames: Array, affects: Affects) -> dict[str, Any]:
        """The snapshot as data that has a digest, with probed values as they are on `frames`."""
        cues = self._plan.timeline.cues
        # Slots are matched as they are on these, however far off that is.
        matched = np.array([(cue.departure, cue.rest_frame) for cue in cues])
        ahead = np.arange(
            frames.max(), max(c.reads_until(frames.max()) for c in self._plan.all_courses())
        )
        frames = np.union1d(frames, np.rint([*matched.ravel(), *matched.mean(1), *ahead]))
        described = Describer(frames, self.reaching(affects))(self._with_laid_out_pads)
        described |= self.bodily(affects)
        if self._plan.count != max(
            cue.wanted if cue.number else cue.count for cue in cues if not cue.is_for_some
        ):
            described["fleet"] = self._plan.count
        if (approval := self._snapshot.approval) and (seated := self.seated) != approval.plain:
            described["approved"] = seated
        if (self._plan.keeps_apart and affects >= Affects.DETOURS) or any(
            cue.spare == "hover" or cue.settings.phase != "show" for cue in cues
        ):
            # The margin that aircraft usually have is left out, as other defaults are.
            limits = self._snapshot.limits
            usual = limits.min_distance * bool(limits.aircraft and limits.geofence)
            limits = limits.replace(fence_margin=limits.fence_margin - usual)
            described["apart"] = Describer(frames, affects)(limits)
        if counted := [cue.morph.by_counts(BEAT_LOOKS) for cue in cues if cue.spec.beats]:
            described["beats"] = np.round(counted, 6)
        if any(each.params.get("duration_beats") for each in self._snapshot.orders):
            described["tempo"] = self._snapshot.tempo.described()
        # A trigger may have watched its object for longer than those frames.
        triggered = [cue.start for cue in cues if cue.settings.trigger not in ("frame", "marker")]
        triggered += [cue.end for cue in cues if cue.morph.waits is not None]
        return described | {"triggered": np.round(triggered, 2)} if triggered else described
