"""Fit morphs of new lengths on the timeline, and move as little else as possible."""

import itertools
import math
from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, field
from typing import NamedTuple

from ..base.warp import Warp
from ..plan.approving import is_as_approved
from ..plan.cues.planned_cue import PlannedCue

# In seconds: a hold gives up time to the morph before it while this much, or half, is left; and
# to an arrival that is fixed, while this much is.
_AMPLE, _BRIEF = 5.0, 1.0
# Of a hold that changes its length: the part in which keys keep their distance from the arrival.
_RIGID = 0.8


@dataclass
class Wishes:
    """What cues need, each by its list index."""

    durations: dict[int, float] = field(default_factory=dict)
    # Not by cue: factors on the frames between two keys, or of a fade.
    spans: dict[tuple[float, float], float] = field(default_factory=dict)
    # Those that must wait for the cues before them to arrive.
    waiting: set[int] = field(default_factory=set)

    def lengthen(self, cue: PlannedCue, duration: float) -> None:
        if duration > self.durations.get(cue.index, cue.settings.duration):
            self.durations[cue.index] = math.ceil(duration - 1e-6)


class Schedule(NamedTuple):
    """New starts and durations by list index, and how the frames around them move."""

    timings: dict[int, tuple[float, float]]
    # For the formation's keys, and for each cue's own.
    warp: Warp
    cue_warps: dict[int, Warp]
    # For each arrival that cannot be met, why.
    refusals: dict[int, str]


def keeps_arrival(cue: PlannedCue) -> bool:
    if cue.spec.starts_on_beat and not cue.spec.beats:
        return False
    return bool(cue.settings.locked or cue.settings.trigger == "marker" or cue.spec.beats)


def _due(cue: PlannedCue) -> float:
    """The end of its duration. Units that wait, as for a part's delay, arrive later."""
    return cue.start + cue.settings.duration


def _earlier_start(cue: PlannedCue, duration: float) -> float:
    """Where a morph must start to last so long. One that counts beats gets whole ones."""
    start, tempo = _due(cue) - duration, cue.snapshot.tempo
    if not cue.spec.beats:
        return start
    return tempo.after(cue.start, -math.ceil(max(tempo.beats_between(start, cue.start), 0)))


class _Block:
    """Cues that play at the same time, and so move and stretch as one."""

    def __init__(self, cues: list[PlannedCue], before: float, wishes: Wishes) -> None:
        self.cues = cues
        self.old_start = self.start = cues[0].start
        self.old_end = max(cue.end for cue in cues)
        self.hold = max(self.start - before, 0)
        self.factor = max(
            wishes.durations.get(cue.index, cue.settings.duration) / cue.settings.duration
            for cue in cues
        )
        self.locked = next(filter(keeps_arrival, cues), None)
        self.approved = next(filter(is_as_approved, cues), None)
        self.is_triggered = any(cue.settings.trigger not in ("frame", "marker") for cue in cues)
        self.is_pinned = any(cue.spec.starts_on_beat for cue in cues)
        # What counts beats neither moves nor stretches. Each morph can only start earlier.
        self.counted = next((cue for cue in cues if cue.spec.beats), None)
        self.starts = {
            cue: _earlier_start(cue, wishes.durations.get(cue.index, cue.settings.duration))
            if keeps_arrival(cue) or not cue.spec.starts_on_beat
            else cue.start
            for cue in cues * bool(self.counted)
        }
        if self.counted:
            self.start = min(self.starts.values())
            self.factor = (self.old_end - self.start) / (self.old_end - self.old_start)

    def keep(self) -> None:
        """Leave it as it is."""
        self.start, self.factor = self.old_start, 1.0
        self.starts = {cue: cue.start for cue in self.starts}

    def at(self, frame: float) -> float:
        return self.start + (frame - self.old_start) * self.factor

    @property
    def end(self) -> float:
        return self.at(self.old_end)

    def timing(self, cue: PlannedCue) -> tuple[float, float]:
        if self.counted:
            return self.starts[cue], cue.settings.duration + cue.start - self.starts[cue]
        duration = cue.settings.duration * self.factor
        start = _due(cue) - duration if keeps_arrival(cue) else self.at(cue.start)
        return start if cue.settings.trigger in ("frame", "marker") else cue.start, duration


def _together(cues: Sequence[PlannedCue], waiting: Set[int]) -> Iterator[list[PlannedCue]]:
    block: list[PlannedCue] = []
    for cue in cues:
        waits = cue.index in waiting and any((each.moves & cue.moves).any() for each in block)
        if block and (waits or cue.start > max(each.end for each in block) - 1e-3):
            yield block
            block = []
        block.append(cue)
    if block:
        yield block


def _lack_of_beats(run: Sequence[_Block], frames: float) -> str:
    last = run[-1]
    cue = min(last.starts, key=lambda each: last.starts[each] - each.start, default=last.cues[0])
    tempo = cue.snapshot.tempo
    own = round(tempo.beats_between(last.start, last.old_start))
    lacking = math.ceil(tempo.beats_between(last.start, last.start + frames))
    if not own or lacking > own:
        return f"The way to {cue.label} needs {lacking} more beat{'s' * (lacking != 1)}"
    room = f", and has room for {own - lacking}" * (lacking < own)
    return f"{cue.label} needs {own} more beat{'s' * (own != 1)}{room}"


def _make_room(run: Sequence[_Block], opens: float, fps: float, real_fps: float) -> str:
    """Bring blocks forward so that the last keeps its arrival. Says why, if they cannot."""
    last = run[-1]
    if last.locked and not last.counted:
        last.start -= last.at(last.locked.end) - last.locked.end
    slack = last.start - opens - sum(block.end - block.start for block in run[:-1])
    if slack < -1e-3 and (last.counted or not last.locked):
        return _lack_of_beats(run, -slack)
    if slack < -1e-3 and last.locked:
        has = (last.locked.end - opens) / real_fps
        who = f"{'The way to ' * (len(run) > 1)}{last.locked.label}"
        needs = math.ceil(has - slack / real_fps)
        return f"{who} needs {needs} s, has {max(min(round(has), needs - 1), 0)}"
    for later, block in zip(run[:0:-1], run[-2::-1], strict=True):
        hold = math.floor(min(later.hold, _BRIEF * fps, max(slack, 0) / len(run)))
        block.start -= max(block.end + hold - later.start, 0)
    return ""


def _blamed(run: Sequence[_Block]) -> list[int]:
    """The list indices of the cues that a refusal is about."""
    last = run[-1]
    if last.locked and not last.counted:
        return [last.locked.index]
    return [cue.index for block in run if block.factor != 1 or block is last for cue in block.cues]


def scheduled(
    cues: Sequence[PlannedCue], wishes: Wishes, first: float, real_fps: float, shorten: bool
) -> Schedule:
    """`cues` are the morphs in time order, and `first` is the frame on which the scene begins.

    With `shorten` every hold keeps its length, so that what follows a shorter morph moves up.
    """
    blocks, refusals, fps = list[_Block](), dict[int, str](), cues[0].snapshot.fps
    run, opens = list[_Block](), min(first, cues[0].start)
    old_end = end = first = opens
    for together in _together(cues, wishes.waiting):
        block = _Block(together, old_end, wishes)
        stays = not shorten and block.start - end >= min(block.hold / 2, _AMPLE * fps)
        if not (block.is_triggered or stays or block.counted):
            block.start = end + block.hold
        blocks.append(block)
        run.append(block)
        if block.locked or block.is_pinned:
            if reason := _make_room(run, opens, fps, real_fps):
                refusals |= dict.fromkeys(_blamed(run), reason)
                for each in run:
                    each.keep()
            # One that only starts on a beat may end later, if the next leaves it room.
            run, opens = ([], block.end) if block.locked else ([block], block.start)
        elif block.approved and not block.is_triggered:
            # It keeps its arrival too, if the cues before it can make room.
            start, block.locked = block.start, block.approved
            if _make_room(run, opens, fps, real_fps):
                block.start = start
            else:
                run, opens = [], block.end
            block.locked = None
        old_end, end = max(old_end, block.old_end), block.end
    timings = {cue.index: block.timing(cue) for block in blocks for cue in block.cues}
    return _with_warps(cues, timings, [*_pairs(blocks), (first, first)], refusals)


def stretched(
    cues: Sequence[PlannedCue], spans: Mapping[tuple[float, float], float]
) -> Schedule | None:
    """Some spans lengthened: within their hold, or else by moving on all that comes later."""
    pairs, shift = list[tuple[float, float]](), 0
    for (first, last), factor in sorted(spans.items()):
        more, later = math.ceil((last - first) * (factor - 1)), [c for c in cues if c.end > first]
        closes = min((cue.start for cue in later), default=last)
        fits = more < (closes - last) / 2
        is_held = any(keeps_arrival(cue) or cue.settings.trigger != "frame" for cue in later)
        if (not pairs or first >= pairs[-1][0]) and (fits or not is_held):
            pairs += [(first, first + shift), (last, last + shift + more)]
            pairs += [(closes, closes + shift)] * fits
            shift += more * (not fits)
    warp = Warp(pairs)
    timings = {c.index: (float(warp(c.start)), float(warp(_due(c)) - warp(c.start))) for c in cues}
    return _with_warps(cues, timings, pairs, {}) if pairs else None


def _pairs(blocks: Sequence[_Block]) -> Iterator[tuple[float, float]]:
    for block in blocks:
        yield from ((block.old_end, block.end), (block.old_start, block.start))
    for block, later in itertools.pairwise(blocks):
        rigid = _RIGID * min(later.old_start - block.old_end, later.start - block.end)
        if rigid > 0:
            yield block.old_end + rigid, block.end + rigid


def _with_warps(
    cues: Sequence[PlannedCue],
    timings: Mapping[int, tuple[float, float]],
    pairs: Sequence[tuple[float, float]],
    refusals: dict[int, str],
) -> Schedule:
    warp, own, changed = Warp(pairs), {}, {}
    for cue in cues:
        start, duration = timings[cue.index]
        ends = [(_due(cue), start + duration), (cue.start, start)]
        fits = all(abs(warp(old) - new) < 1e-3 for old, new in ends)
        own[cue.index] = warp if fits else Warp([*ends, *pairs])
        if any(abs(old - new) > 1e-3 for old, new in ends):
            changed[cue.index] = (start, duration)
    return Schedule(changed, warp, own, refusals)
