"""What may mend each finding: a longer morph, a slower behavior, a larger figure."""

from collections.abc import Sequence
from typing import Any

from ..checks.report import Finding
from ..model.snapshot import BehaviorSpec, ItemSpec
from ..motion.player import Player
from ..plan.approving import is_as_approved
from ..plan.cues.pacing import peaks, slowed
from ..plan.cues.planned_cue import PlannedCue
from .causes import BOUNDS, GAPS, RATES, Cause, causes_of
from .editable import Changes, Editable
from .figures import PlacedFigure
from .morph_limits import AIMS, frames_needed, order_of
from .scheduling import Wishes

# Their speed starts or ends at once, which no limit on acceleration allows.
_ABRUPT = ("cruise", "linear", "ease_in", "ease_out", "bounce")
# Of a limit: with more than the first taken by other motion, no longer morph is worth it, and that
# motion is slowed to the second.
_CROWDED, _LEFT_TO_OTHERS = 0.8, 0.7
# Where detours find no way: how much longer a morph, and then larger its figures, are made.
_LONGER, _LARGER = 1.25, 1.12
_MOST_TRIES = 8
# With such ramps, a morph is as fast as a smooth one, and less hard.
_GENTLE = 0.333
# In seconds.
_LONG_SPAN, _LONGEST_STRETCH = 8, 300

# How often each trouble has been met, and by how much it last broke its limit.
Tries = dict[object, tuple[int, float]]


def soften(show: Editable, cue: PlannedCue, changes: Changes) -> bool:
    """Give a morph a smooth easing, if its own starts or stops harder than is allowed."""
    limit, own = cue.snapshot.limits.max_acceleration, cue.settings
    if not limit or own.easing not in _ABRUPT:
        return False
    if own.easing == "cruise" and (
        cue.snapshot.limits.aircraft or peaks(cue)["max_acceleration"] < limit
    ):
        return False
    if peaks(cue)["speed"] * cue.snapshot.fps < limit:
        return False
    show.set(cue.spec, easing="smooth")
    changes.notes["easing", cue.index] = f"{cue.label} now eases smoothly, to limit acceleration"
    return True


def _fade_around(behavior: BehaviorSpec, frame: float) -> str:
    """The name of the fade that a behavior is in on a frame, if it is in one."""
    own = behavior.settings
    fades = {"fade_in": frame - own.start, "fade_out": own.end - frame} if own.use_range else {}
    return next((name for name, inside in fades.items() if inside <= getattr(own, name) + 1), "")


class Remedies:
    """Gathers what one round's findings ask for, and then makes the edits that come first."""

    def __init__(self, show: Editable, player: Player, changes: Changes, tries: Tries) -> None:
        self._show, self._player, self._changes, self._tries = show, player, changes, tries
        self.wishes = Wishes()
        # What would only be guessed too large while other motion is still too fast, and whether
        # it is among the last tries.
        self._guesses: list[tuple[PlannedCue, float, bool]] = []
        self._factors: dict[tuple[int, str], tuple[ItemSpec[Any], float, str]] = {}
        self._growths: dict[PlannedCue, float] = {}
        self._lifts: dict[PlannedCue, float] = {}
        self._ramps: dict[PlannedCue, float] = {}
        self._strays: set[PlannedCue] = set()
        self._met: dict[object, tuple[int, float]] = {}

    def consider(self, finding: Finding) -> None:
        if finding.frame is None or finding.fix in ("add_takeoff", "add_landing", "extend_range"):
            return
        if finding.code in ("fleet", "duration") or self._player.is_frozen(finding.frame):
            return
        causes = causes_of(self._player, finding)
        self._untangle(finding.frame)
        if finding.code in RATES and finding.limit:
            self._calm(finding, causes)
        elif (
            finding.code in GAPS
            and causes[0].kind != "other"
            and not causes[0].cue.morph.goes_by_layers
        ):
            self._make_way(finding, causes[0], causes[0] if causes[0].behavior else None)
        elif finding.code == "obstacle" and causes[0].kind == "detours":
            self._make_way(finding, causes[0], None)
        elif finding.code in (*BOUNDS, "obstacle"):
            self._confine(finding, causes[0])

    def _attempt(self, finding: Finding, cause: Cause, excess: float = 0) -> int | None:
        """How often a trouble has been met before, or None if mending it leads nowhere."""
        key = (
            finding.measure or finding.code,
            cause.kind,
            cause.cue.index,
            cause.behavior and cause.behavior.uid,
        )
        count, before = self._tries.get(key, (0, 0.0))
        self._met[key] = (count + 1, max(excess, self._met.get(key, (0, 0.0))[1]))
        # Keys wait for the cues to move first, so one round without a change is not the end.
        is_stuck = count > 1 and excess and abs(excess - before) < 1e-3 * excess
        return None if count >= _MOST_TRIES or is_stuck else count

    def _may_spare(self, cue: PlannedCue) -> bool:
        """Whether other remedies are still being tried, before an approved cue changes."""
        count = self._tries.get(key := ("approved", cue.index), (0, 0.0))[0]
        self._met[key] = (count + 1, 0.0)
        return count < 3

    def _untangle(self, frame: float) -> None:
        """Have a cue wait for one that has the same units, if they overlap around a frame."""
        cues = self._player.plan.timeline.started()[1:]
        for at, cue in enumerate(cues):
            for earlier in cues[:at]:
                overlaps = cue.start < earlier.end - 1e-3 and (cue.moves & earlier.moves).any()
                if overlaps and earlier.start <= frame <= max(cue.end, earlier.end):
                    self.wishes.waiting.add(cue.index)

    def _calm(self, finding: Finding, causes: Sequence[Cause]) -> None:
        assert finding.value is not None and finding.frame is not None
        excess, aim = finding.value / finding.limit, AIMS[finding.measure]
        root = 1 / order_of(finding.measure)
        morph, detours = (
            next(c for c in causes if c.kind == kind) for kind in ("morph", "detours")
        )
        # A morph that is too short by itself gets its time first.
        is_of_ramp = 0.1 < morph.share <= 1.01 / excess and excess * (1 - morph.share) < _CROWDED
        if finding.code == "acceleration" and is_of_ramp and self._ramp_up(morph.cue):
            return
        other, *more = (cause for cause in causes if cause.kind not in ("morph", "detours"))
        if detours.share > 0.01 and excess * (1 - detours.share) < 1:
            self._make_way(finding, detours, other if other.share > 0.1 else None)
            return
        cue, rest = morph.cue, max(excess * (1 - morph.share), 0)
        in_morph = cue.number and morph.share > 0.01
        if in_morph and excess * morph.share > aim:
            self.wishes.lengthen(cue, frames_needed(cue, cue.snapshot.limits))
        # What is not a part of an approved cue gives way first.
        is_spared = (
            other.behavior and other.share > 0.05 and is_as_approved(cue) and self._may_spare(cue)
        )
        if in_morph and rest <= _CROWDED and not (is_spared and excess * morph.share <= aim):
            if (count := self._attempt(finding, morph)) is not None:
                if count > 3:
                    self._weaken(other, 0.6)
                # The other motion may peak higher, once it meets the morph at another moment.
                factor = ((excess - rest) / (aim - min((1.02 + 0.06 * count) * rest, 0.85))) ** root
                self._guesses.append((cue, factor, count >= _MOST_TRIES - 2))
        elif other.share > 0.05 and (count := self._attempt(finding, other, excess)) is not None:
            wanted = _LEFT_TO_OTHERS if in_morph else 0.97 * aim
            wanted = (
                min(wanted, max(0.9 * (aim - excess * morph.share), 0.3 * rest))
                if is_spared
                else wanted
            )
            factor = min((wanted / rest) ** root, 0.95)
            # One motion can carry units through the field of another, which is then no slower for
            # a lower rate of its own.
            for cause in [other, *(each for each in more if count and each.share > 0.3)]:
                self._slow(cause, factor, finding.frame, count)
            # Keys that move apart lose nothing, so they get more tries.
            has_keys = other.behavior and self._show.keys_around(other.behavior, finding.frame)
            if count > (4 if has_keys else 1):
                self._weaken(other, factor ** order_of(finding.measure))

    def _ramp_up(self, cue: PlannedCue) -> bool:
        """Longer ramps cost a morph that cruises far less time than a slower pace does."""
        own = cue.settings
        if (
            has_room := own.easing == "cruise"
            and cue.number > 0
            and cue.morph.ramp < _GENTLE - 1e-3
        ):
            self._ramps[cue] = min(max(2 * cue.morph.ramp, 0.05), _GENTLE)
        return has_room

    def _weaken(self, cause: Cause, factor: float) -> None:
        """The last resort for a field that shakes the units as they fly through it."""
        behavior = cause.behavior
        if behavior and cause.share > 0.02 and not (behavior.kind.turns or behavior.kind.by_slot):
            self._scale(behavior, "weight", factor, "{} now acts {:.2g} times as strongly")

    def _slow(self, cause: Cause, factor: float, frame: float, count: int) -> None:
        behavior, source = cause.behavior, cause.cue.root.spec
        item = behavior or (cause.cue.spec if cause.kind == "slots" else None)
        keys = self._show.keys_around(item, frame) if item or cause.kind == "anchor" else None
        params = (behavior or source).params
        rates = [
            name for name, param in params.params.items() if param.period and params[name](frame)
        ]
        if behavior and behavior.settings.per_beat and rates:
            # It must stay in time with the music.
            self._weaken(cause, factor)
            return
        fade = _fade_around(behavior, frame) if behavior else ""
        span = (
            keys[1] - keys[0]
            if keys
            else getattr(behavior.settings, fade)
            if behavior and fade
            else 0
        )
        # Where either may be at fault, they take turns. A short span is suspected first.
        is_long = span > _LONG_SPAN * cause.cue.snapshot.fps
        may_be_rate = bool(rates) and count % 2 == 0 and (is_long or count > 3)
        if keys and not may_be_rate:
            self._stretch(keys, 1 / factor)
        elif behavior and fade and not may_be_rate:
            self._lengthen_fade(behavior, cause.cue, fade, 1 / factor)
        elif behavior:
            for name in rates:
                self._scale(behavior, name, factor, "{} now runs {:.2g} times as fast")
        elif item and any(
            each.carries and not params[name].static for name, each in params.params.items()
        ):
            self._scale(source, "pace", factor, "The mesh of {} now moves {:.2g} times as fast")

    def _lengthen_fade(
        self, behavior: BehaviorSpec, cue: PlannedCue, name: str, factor: float
    ) -> None:
        own, length = behavior.settings, getattr(behavior.settings, name)
        span = (own.start, own.start + length) if name == "fade_in" else (own.end - length, own.end)
        if (
            length >= 0.5 * cue.settings.duration
            and cue.start - 1 < span[0] < span[1] < cue.end + 1
        ):
            self.wishes.lengthen(cue, cue.settings.duration * factor)
        elif length * factor > (own.end - own.start) / 2:
            self._stretch(span, factor)
        elif length:
            self._scale(behavior, name, max(factor, 1.3), "{} now fades {:.2g} times as long")
        else:
            self._show.set(behavior, **{name: cue.snapshot.fps})
            self._scale(behavior, name, 1.0, "{} now fades")

    def _stretch(self, span: tuple[float, float], factor: float) -> None:
        if 0 < (span[1] - span[0]) * factor < _LONGEST_STRETCH * self._player.snapshot.fps:
            self.wishes.spans[span] = max(self.wishes.spans.get(span, 1), factor)

    def _scale(self, item: ItemSpec[Any], name: str, factor: float, note: str) -> None:
        known = self._factors.get((item.uid, name), (item, factor))[1]
        self._factors[item.uid, name] = (
            item,
            min(known, factor) if factor < 1 else max(known, factor),
            note,
        )

    def _make_way(self, finding: Finding, cause: Cause, mover: Cause | None) -> None:
        """Help detours that do not get by: with time first, and from the second try with room."""
        count, cue, frame = self._attempt(finding, cause), cause.cue, finding.frame or 0
        if count is None:
            return
        in_morph = cue.number and frame <= cue.end + 1
        if mover and is_as_approved(cue) and self._may_spare(cue):
            self._slow(mover, 0.75, frame, 1)
            return
        # A detour that is only a little too fast needs only a little more time.
        is_slight = finding.code in ("speed_xy", "speed_z") and finding.limit and count < 2
        excess = 1.04 * (finding.value or 0) / finding.limit if is_slight else _LONGER
        if in_morph:
            self.wishes.lengthen(cue, slowed(cue, min(excess, _LONGER)))
        if mover and (count or not in_morph):
            self._slow(mover, 0.75, frame, 1)
        if count or not (in_morph or mover):
            ends = (cue, cue.previous) if in_morph else (cue,)
            free = [each for each in ends if each and not is_as_approved(each)]
            chosen = free if free and count < 4 else filter(None, ends)
            self._growths |= {each: _LARGER for each in chosen if not each.settings.keep_size}

    def _confine(self, finding: Finding, cause: Cause) -> None:
        cue, count = cause.cue, self._attempt(finding, cause)
        if count is None or cause.kind == "other":
            return
        if cause.kind == "arch" and cue.settings.easing == "overshoot":
            self._show.set(cue.spec, easing="smooth")
            self._scale(cue.spec, "bow", 1, "{} no longer overshoots")
        elif cause.kind == "arch":
            for name in ("lift", "bow"):
                self._scale(
                    cue.spec,
                    name,
                    0.5 if count < 3 else 0,
                    "{} now arches {:.2g} times as far",
                )
        elif cause.kind == "ground":
            self._lifts[cue] = cue.flight.airspace.distance / cue.flight.airspace.scale * 1.3**count
        elif cause.kind == "detours":
            self.wishes.lengthen(cue, slowed(cue, _LONGER))
        else:
            self._strays |= set(filter(None, (cue, cue.previous)))

    def apply(self) -> bool:
        """Make the edits other than those of `wishes`. Returns whether there were any."""
        self._tries |= self._met
        figures = {
            cue: PlacedFigure(self._show, self._player, cue, self._changes)
            for cue in (*self._strays, *self._growths)
        }
        done = [figures[cue].bring_in() for cue in sorted(self._strays, key=lambda cue: cue.number)]
        done += [
            figures[cue].grow(by) for cue, by in self._growths.items() if cue not in self._strays
        ]
        is_calmer = any(factor < 0.9 for _, factor, _ in self._factors.values())
        known = set(self.wishes.durations)
        for cue, factor, is_overdue in self._guesses:
            if (is_overdue or not is_calmer) and cue.index not in known:
                self.wishes.lengthen(cue, slowed(cue, factor))
        for (uid, name), (item, factor, note) in self._factors.items():
            self._show.adjust(item, name, factor)
            self._changes.notes[uid, note] = note.format(
                item.label, self._changes.times((uid, name), factor)
            )
        for cue, ramp in self._ramps.items():
            self._show.set(cue.spec, ramp=round(ramp, 3))
            self._changes.notes.setdefault(
                ("easing", cue.index), f"{cue.label} now has longer ramps"
            )
        for cue, rise in self._lifts.items():
            self._show.adjust(cue.spec, "lift", shift=rise)
            self._changes.notes["lift", cue.index] = f"{cue.label} now arches over the ground"
        return any(done) or bool(self._factors or self._lifts or self._ramps)
