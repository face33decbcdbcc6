"""Bring a formation within its limits, in rounds of finding what is wrong and mending it."""

import itertools
import math
from dataclasses import replace

from ..base.work import Work
from ..checks.motion import check_each_alone, check_frames, frames_between
from ..checks.report import Finding, Report
from ..checks.subjects import Subject
from ..model.limits import Limits
from ..model.playback import Playback
from ..motion.player import Player
from ..plan.approving import is_as_approved
from ..plan.cues.planned_cue import PlannedCue
from .causes import causes_of
from .costs import costs_of
from .editable import Changes, Editable
from .figures import PlacedFigure
from .hurrying import Hurrying
from .morph_limits import frames_needed
from .pad_legs import ground_behaviors, lower_counts, name_legs
from .remedies import Remedies, Tries, soften
from .scheduling import Wishes, scheduled, stretched

# Rounds on the planned ways are cheap. Those with detours are not.
_MOST_ROUNDS, _MOST_WITH_DETOURS, _MOST_FOR_FIGURES = 40, 10, 12
# The planned ways are sampled on every frame up to so many times in a morph or a hold, and at
# least so many times a second.
_LOOKS, _LEAST_RATE = 150, 6
_MOST_NOTED = 20


def _seated(show: Editable) -> Work[Player]:
    player = show.player()
    yield from player.plan.timeline.seat(player.plan.timeline.started()[-1])
    return player


def _planned_findings(
    player: Player, limits: Limits, playback: Playback
) -> Work[tuple[Player, list[Finding]]]:
    """A player with no detours, and the worst that its units do alone in each morph and hold."""
    snapshot, found = player.snapshot, list[Finding]()
    settings = snapshot.settings.replace(keep_apart="off")
    plain = Player(replace(snapshot, settings=settings, obstacles=()), player.plan.saved)
    cues = plain.plan.timeline.started()[1:]
    stops = {playback.first, playback.last, *(at for cue in cues for at in (cue.start, cue.end))}
    for first, last in itertools.pairwise(sorted(at for at in stops if at >= playback.first)):
        step = min(max((last - first) / _LOOKS, 1), snapshot.fps / _LEAST_RATE, (last - first) / 4)
        frames = frames_between(first, last, step)
        subject = Subject("", plain, limits, report := Report(""), playback)
        subject.pause = playback.fps
        yield from check_frames([subject], frames, check_each_alone)
        if subject.error:
            raise subject.error
        found += report.findings
    return plain, found


class _Mending:
    """One run of Make Safe."""

    def __init__(self, show: Editable, limits: Limits) -> None:
        self._show, self._limits, self.changes, self._tries = show, limits, Changes(), Tries()
        self._keys_waited, self._hurry = False, Hurrying(show, self.changes)

    def shape(self) -> Work[Player]:
        """Mend the figures. Returns the seated player of the result."""
        for _ in range(_MOST_FOR_FIGURES):
            player = yield from _seated(self._show)
            cues, changed = player.plan.timeline.started(), set[PlannedCue]()
            for cue in cues:
                figure = PlacedFigure(self._show, player, cue, self.changes)
                waits = cue.root in changed or (
                    cue.is_for_some and changed.intersection(cue.companions)
                )
                if waits or (cue.number and soften(self._show, cue, self.changes)) | figure.mend():
                    changed.add(cue)
            if not changed:
                return player
        return (yield from _seated(self._show))

    def retime(self, player: Player, wishes: Wishes, shorten: bool = False) -> bool:
        """Returns whether any cue or key has moved."""
        show, playback, cues = self._show, self._show.playback(), player.plan.timeline.started()[1:]
        if not cues:
            return False
        schedule, slower = scheduled(cues, wishes, playback.first, playback.fps, shorten), None
        # Keys wait for the cues to move, but only once.
        is_their_turn = self._keys_waited or not schedule.timings
        self._keys_waited |= bool(wishes.spans)
        if is_their_turn and (slower := stretched(cues, wishes.spans)):
            schedule, self.changes.notes["keys"] = slower, "Keys or fades are now farther apart"
            self.changes.times("keys", max(wishes.spans.values()))
        has_moved = bool(schedule.timings) or schedule is slower
        self.changes.refusals |= {("time", at): why for at, why in schedule.refusals.items()}
        ends = {cue.index: cue.end for cue in cues}
        last_hold = min(max(playback.last - max(ends.values()), 0), playback.fps)
        for index, (start, duration) in schedule.timings.items():
            label, ends[index] = player.snapshot.cues[index].label, start + duration
            note = f"{label} now runs from frame {start:g} to {start + duration:g}"
            if player.snapshot.cues[index].beats:
                beats = player.snapshot.tempo.beats_between(start, start + duration)
                note = f"{label} now starts earlier, on frame {start:g}, and takes {beats:g} beats"
            self.changes.notes["timing", index] = note
        if (last_cue := cues[-1]).spec.params.get("in_point"):
            ends[last_cue.index] += last_cue.played_until - last_cue.end
        if has_moved:
            show.retime(schedule)
        if (end := max(ends.values())) > playback.last + 1e-6:
            show.play_to(end + last_hold)
            last = math.ceil(show.playback().last / playback.step - 1e-6)
            self.changes.notes["end"] = f"The scene now ends on frame {last}"
        return has_moved

    def remedy(self, player: Player, findings: list[Finding]) -> Work[bool]:
        remedies = Remedies(self._show, player, self.changes, self._tries)
        for finding in findings:
            # No edit changes a frozen frame, nor the step away from the last.
            if finding.frame is None or not player.is_frozen(finding.frame - 1):
                remedies.consider(finding)
        is_changed = remedies.apply()
        if hurried := self._hurry.due(player, remedies.wishes.durations):
            yield from self._hurry(hurried)
            return True
        return is_changed | self.retime(player, remedies.wishes)

    def run(self, shorten: bool) -> Work[Report]:
        show, checks = self._show, itertools.count(1)
        lower_counts(show, self.changes)
        name_legs(show, self.changes)
        player = yield from self.shape()
        if shorten:
            free = (c.index for c in player.plan.timeline.started() if not is_as_approved(c))
            yield from self._hurry(self._hurry.due(player, free))
            player = yield from _seated(show)
        shortest = {
            cue.index: float(needed)
            for cue in (player.plan.timeline.started()[1:] if shorten else ())
            if not (is_as_approved(cue) or cue.spec.beats)
            and (needed := frames_needed(cue, player.snapshot.limits))
        }
        self.retime(player, Wishes(shortest), shorten)
        for _ in range(_MOST_ROUNDS):
            ground_behaviors(show, self.changes)
            player = yield from self.shape()
            if not player.steers:
                planned = yield from _planned_findings(player, self._limits, show.playback())
                if (yield from self.remedy(*planned)):
                    continue
            report = yield from show.check()
            is_hopeless = self.changes.refusals or next(checks) >= _MOST_WITH_DETOURS
            if report.ok or is_hopeless or not (yield from self.remedy(player, report.errors)):
                return report
        return (yield from show.check())


def _as_approved(player: Player) -> dict[int, str]:
    return {
        cue.spec.uid: cue.label for cue in filter(is_as_approved, player.plan.timeline.started())
    }


def make_safe(show: Editable, limits: Limits, shorten: bool) -> Work[Report]:
    """The check after all edits, with notes on those and on what is left. `limits` are real."""
    mending, approved = _Mending(show, limits), _as_approved(show.player())
    report = yield from show.verdict((yield from mending.run(shorten)))
    report.notes[:0], player = mending.changes.notes.values(), show.player()
    for uid in sorted(approved.keys() - _as_approved(player).keys()):
        report.notes.append(f"{approved[uid]} was approved, and has changed: nothing else helped")
    report.findings += costs_of(player, mending.changes, show.playback().metres)
    for finding in report.errors:
        if finding.frame is not None and player.is_frozen(finding.frame - 1):
            finding.message += ". Make Safe cannot mend this: that frame is frozen"
        elif (
            finding.is_of_plan and finding.code != "duration" and finding.fix in ("", "keep_apart")
        ):
            cause = causes_of(player, finding)[0]
            keys = ((kind, cause.cue.index) for kind in ("figure", "time"))
            reason = next(filter(None, map(mending.changes.refusals.get, keys)), "")
            finding.message += f". Make Safe cannot mend this: it comes from {cause.words}"
            finding.message += f". {reason}" * bool(reason)
    if not report.ok:
        left = (finding.message for finding in report.errors[:_MOST_NOTED])
        report.notes += [*dict.fromkeys(mending.changes.refusals.values()), *left]
    return report
