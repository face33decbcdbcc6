"""Where long bodies and the fallen reach into others."""

from collections.abc import Sequence

import numpy as np

from ..base.arrays import Array, lengths, spread
from ..geometry.neighbors import pairs_within
from ..geometry.segments import capsule_gaps
from .measures import SLACK
from .subjects import SampledFrames, Subject
from .violations import NearPairs

_MOST_LOOKS = 16


def spines_of(subject: Subject, stretch: SampledFrames) -> Array:
    """(samples, 2, 3, n): the ends of each unit's spine, counted from the unit."""
    if stretch.forward is None or stretch.reach is None:
        return np.zeros((len(stretch.positions), 2, 3, subject.count))
    ends = stretch.reach * np.array([[-1], [1]]) * stretch.presence[:, None]
    return np.asarray(ends[:, :, None] * stretch.forward[:, None])


def overlapping_spines(
    subjects: Sequence[Subject], stretches: Sequence[SampledFrames], frames: Array, lying: bool
) -> list[tuple[int, NearPairs]]:
    """By interval, the pairs with a spine that overlap, within a formation or between two.

    In each, either one unit is `lying`, or none.
    """
    plans = [each.player.plan for each in subjects]
    has_any = any(each.falls if lying else each.bodies.longest_half_spine for each in plans)
    if not has_any or all(each.reach is None for each in stretches):
        return []
    ends = np.concatenate(
        [spines_of(*each) for each in zip(subjects, stretches, strict=True)], axis=3
    )
    places, presence = (np.concatenate([e[at] for e in stretches], axis=-1) for at in (0, 1))
    radii = np.concatenate([each.radii for each in subjects])
    goes_on = np.concatenate([each.goes_on for each in stretches], axis=1)
    limit, first = max(each.limits.min_distance for each in subjects), subjects[0].count
    found: list[tuple[int, NearPairs]] = []
    for at in range(1, len(frames) - 1):
        is_as_before = at > 1 and all((e[at - 1 : at + 2] == e[at]).all() for e in (places, ends))
        if is_as_before:
            found += [(at, pairs) for earlier, pairs in found[-1:] if earlier == at - 1]
            continue
        long = np.sqrt((ends[at : at + 2] ** 2).sum(2)).max((0, 1))
        hit = np.concatenate([each.falling(frames[at + 1]) for each in subjects])
        moves = (places[at + 1] - places[at]) * goes_on[at]
        stray = lengths((moves - moves.mean(1, keepdims=True)).T).max()
        a, b = pairs_within(places[at].T, 2 * (long + radii).max() + limit + 2 * stray)
        kept = (long[a] + long[b] > 0) & (hit[a] * 1 + hit[b] == lying)
        kept &= (presence[at + 1, a] * presence[at + 1, b] > 0) & (
            (a < first) != (b < first) if subjects[1:] else True
        )
        kept &= goes_on[at, a] & goes_on[at, b]
        a, b = a[kept], b[kept]
        sizes = presence[at : at + 2].min(0)
        needed = (
            (sizes[a] + sizes[b]) / 2 * limit
            if limit
            else radii[a] * sizes[a] + radii[b] * sizes[b]
        )
        looks = int(np.clip(np.ceil(8 * stray / radii.max(initial=1e-3)), 1, _MOST_LOOKS))
        least = np.full(len(a), np.inf)
        for share in (np.arange(looks + (at == 1)) + (at > 1)) / looks:
            now, spines = ((1 - share) * e[at] + share * e[at + 1] for e in (places, ends))
            own, other = (spines[..., each].swapaxes(1, 2) for each in (a, b))
            least = np.minimum(least, lengths(capsule_gaps((now[:, a] - now[:, b]).T, own, other)))
        if (near := least < needed * (1 - SLACK)).any():
            when = spread(frames[at + 1 : at + 2], int(near.sum()))
            found.append((at, NearPairs(a[near], b[near], least[near], needed[near], when)))
    return found
