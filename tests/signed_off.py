"""A random scene is approved and frozen in part, and then edited anywhere."""

import random
from dataclasses import replace

import motion_rules as rules
import numpy as np
from building import sample
from late_edits import ARRAYS, last_frame, late_edit, played, random_scene

from muster.core.base.work import finish
from muster.core.model.approval import Approval
from muster.core.model.frozen import Frozen
from muster.core.motion.freezing import frozen_from


def with_uids(own):
    cues = (
        replace(cue, uid=cue.uid or 1000 * len(own.cues) + at) for at, cue in enumerate(own.cues)
    )
    return replace(own, cues=tuple(cues))


def signed(own, player, until):
    """As a file would give it back."""
    approval = Approval.of(finish(player.view.approval()).results())
    frozen = until and Frozen.of(finish(frozen_from(player, -1, until)).results())
    return replace(own, approval=approval, frozen=frozen or None)


def broken_rules(players, obstacles, until, apart_from=-np.inf):
    """Rules 1 to 5 of motion, from the frame on which the first is no longer frozen."""
    fps, faults = players[0].snapshot.fps, []
    ends = [last_frame(players), until, *(p.ways.thaw.ends for p in players if p.ways.thaw)]
    ends += [p.plan.falls.moments.max(initial=0) + 6 * fps for p in players if p.plan.falls]
    frames = np.arange(max(until - 2 * fps, 0) // 1, max(ends) + 14 * fps)
    samples = [sample(each, frames) for each in players]
    places, turns, fallen, scales = (
        np.hstack([getattr(s, n) for s in samples])
        for n in ("positions", "rotations", "fallen", "scales")
    )
    planned = np.hstack([[p.targets.at(at).poses.positions for at in frames] for p in players])
    limits, whole = players[0].snapshot.limits, scales.min(2) > 0.999

    def judge(name, value, most):
        if not value <= most:
            faults.append(f"{name} {value:.3f} > {most:.3f}")

    if all(each.plan.keeps_apart for each in players):
        later = frames >= max(apart_from, *(each.plan.apart_from for each in players))
        counted = (
            whole & (places[..., 2] >= limits.floor if limits.use_floor else True) & later[:, None]
        )
        gap, at = rules.least_gap(places, counted, limits.min_distance or 0.5)
        judge(f"overlap on frame {frames[at]:g}", 1 - gap, 1e-3)
    judge("in an obstacle", 0.25 - rules.least_room(places, obstacles), 2e-3)
    moving, level = whole[1:] & whole[:-1], (1, 1, limits.aircraft)
    before = [each.plan.frozen.poses["positions"] for each in players if each.plan.frozen]
    top = max(1.5, *(rules.speeds(each * level, fps).max(initial=0) for each in (planned, *before)))
    judge("speed", (rules.speeds(places * level, fps) * moving).max(), 3 * top)
    jolts = rules.accelerations(places * level, fps) * moving[1:] * moving[:-1] / fps
    judge(
        "jolt",
        jolts.max(),
        1.5 * rules.accelerations(planned * level, fps).max() / fps + top + 20 / fps,
    )
    is_hit = np.roll(fallen, -int(fps), 0)[1:] | fallen[-1]
    judge("turn rate", (rules.turn_rates(turns, fps) * ~is_hit * moving).max(), 8.08)
    judge("the fallen move", (rules.speeds(places, fps) * fallen[:-1]).max(), 1e-3)
    judge("jitter", rules.speeds(places[-int(fps) :], fps).max(), 1e-6)
    if not (obstacles or fallen.any()) and rules.least_gap(planned[-2:], whole[-2:])[0] > 0.9:
        off = np.linalg.norm((places[-1, :, None] - planned[-1]) * level, axis=2).min(1)
        judge("not in place", (off * whole[-1]).max(), 1e-4)
    return faults


def _dots(player):
    finish(player.plan.timeline.seat((cues := player.plan.timeline.started())[-1]))
    return {
        cue.spec.uid: np.where((cue.moves & cue.seating.present)[:, None], cue.goals(), np.nan)
        * ((-1, -1, 1) if cue.is_reversed else 1)
        for cue in cues
        if not cue.reuses
    }


def judged(seed):
    """What is wrong, in words, and what was done."""
    dice, (scene, obstacles) = random.Random(seed + 0.5), random_scene(seed)
    scene, faults = list(map(with_uids, scene)), []
    before, fps = played(scene), scene[0].fps
    last = last_frame(before)
    until, at = int(dice.uniform(0.15, 0.7) * last) + 1, dice.randrange(len(scene))
    ends = [until * (n == at or dice.random() < 0.5) for n in range(len(scene))]
    sealed = list(map(signed, scene, before, ends))
    frames = np.arange(0, until + 4 * fps, 2)
    for old, new in zip(before, played(sealed), strict=True):
        was, now = (sample(each, frames) for each in (old, new))
        if any(np.abs(getattr(was, n) * 1.0 - getattr(now, n)).max() > 1e-4 for n in ARRAYS):
            faults.append("signing off moves something")
    kept = [sample(each, frames[frames <= until]) for each in played(sealed)]
    for _ in range(9):
        edited, begins, kind = late_edit(
            dice, sealed[at], before[at], dice.uniform(0.05, 1) * last, 1
        )
        try:
            after = played([*sealed[:at], with_uids(edited), *sealed[at + 1 :]])
            dots = _dots(after[at])
            break
        except ValueError:
            continue
    for was, player in zip(kept, after, strict=True):
        now = player.plan.frozen and sample(player, was.frames)
        if now and not all(np.array_equal(getattr(was, n), getattr(now, n)) for n in ARRAYS):
            faults.append("a frozen pose has changed")
    same = {cue.uid for cue in edited.cues if any(cue.params is e.params for e in scene[at].cues)}
    for uid, old in _dots(before[at]).items():
        # Those who now fall before a cue leave holes in it, and those who no longer do are spare.
        if uid in same and uid in dots and np.nanmax(np.abs(dots[uid] - old), initial=0) > 1e-9:
            faults.append("an approved cue has other dots")
    # Frames that were frozen without Keep Apart have overlaps, which take a moment to end.
    was_apart = all(p.plan.keeps_apart and p.plan.apart_from < until - 2 * fps for p in before)
    if broken := broken_rules(after, obstacles, until, -np.inf if was_apart else until + fps):
        # An edit may ask for what cannot be done, frozen or not.
        plain = [replace(p.plan.unpaced, approval=None, frozen=None) for p in after]
        anyway = {each.split()[0] for each in broken_rules(played(plain), obstacles, 0)}
        faults += [each for each in broken if each.split()[0] not in anyway]
    return faults, f"{kind} on {begins:.0f}, frozen until {until}"
