"""Random drills, and a judge of them by brute force."""

import itertools
import random

import bpy
import numpy as np
from scenes import new

STEP = 0.5715
SHAPES = (
    ("grid", {}),
    ("arc", {"rows": 2}),
    ("ring", {"rings": 2}),
    ("wedge", {}),
    ("diamond", {}),
    ("circle", {}),
    ("hex_grid", {}),
)


def on_counts(band, per_count=1):
    """The (times, n, 2) places from beat 1 to the end of the last morph."""
    m, end = bpy.context.scene.muster, max(cue.ends.frame for cue in band.cues[1:])
    frames, beat = [], 1.0
    while (frame := m.beat(beat).frame) < end + 1e-3:
        frames, beat = [*frames, frame], beat + 1 / per_count
    return band.sample(frames).positions[..., :2]


def colliding(places, distance=STEP):
    """The pairs that come nearer than a distance, on straight ways from row to row."""
    first, second = np.triu_indices(places.shape[1], 1)
    least = np.full(len(first), np.inf)
    for before, after in itertools.pairwise(places):
        start = before[first] - before[second]
        change = after[first] - after[second] - start
        share = (-(start * change).sum(1) / ((change**2).sum(1) + 1e-18)).clip(0, 1)
        least = np.minimum(least, np.linalg.norm(start + share[:, None] * change, axis=1))
    return {(int(first[at]), int(second[at])) for at in np.flatnonzero(least < distance)}


def random_drill(seed):
    """Its moves have counts enough for steps of 6 to 5."""
    dice, m = random.Random(seed), bpy.context.scene.muster
    bpy.context.scene.render.fps = dice.choice((24, 30))
    m.set_venue(dice.choice(("high_school", "college", "nfl")))
    m.set_tempo([(1, dice.uniform(90, 140)), (dice.randint(9, 50), dice.uniform(90, 140))])
    sections, size = dice.randint(2, 8), dice.randint(5, 12)
    band = new("Band", count=sections * size, spacing=dice.uniform(2, 4) * STEP)
    place = dice.choice(("section", "section", "any"))
    for at in range(sections):
        band.add_role(f"S{at}", count=size, **({} if place == "any" else {"place": place}))
    band.set_limits("marching")
    for _ in range(dice.randint(3, 5)):
        layout, settings = dice.choice((*SHAPES, ("home", {})))
        if layout != "home":
            settings = settings | {
                "spacing": dice.uniform(2, 3.5) * STEP,
                "offset": (dice.uniform(-8, 8), dice.uniform(-4, 4), 0),
                "rotation": (0, 0, dice.choice((0, 0, dice.uniform(-3, 3)))),
                "assignment": dice.choice(("optimal",) * 4 + ("ranks", "index")),
                "mirror": dice.random() < 0.1,
            }
        cue = band.add_cue(layout, **settings)
        if dice.random() < 0.3:
            cue.nudge([dice.randrange(band.count)], (dice.uniform(-9, 9), 22, 0))
        ends = band.sample([cue.start_frame, cue.ends.frame]).positions
        way = np.linalg.norm(ends[1] - ends[0], axis=1).max()
        cue.set(duration=m.beats(4 * max(np.ceil(way / 0.762 / 4), 2)))
    if dice.random() < 0.3:
        band.approve()
    return band


def judged(seed):
    """Whether Make Safe cleared a drill, and how many pairs collided. It must be truthful."""
    band = random_drill(seed)
    frames = [0, *(cue.ends.frame for cue in band.cues[1:])]
    dots, before = band.sample(frames).positions, colliding(on_counts(band, 2))
    report = band.make_safe()
    assert frames[1:] == [cue.ends.frame for cue in band.cues[1:]]
    for old, now in zip(dots, band.sample(frames).positions, strict=True):
        gaps = np.linalg.norm(old[:, None] - now, axis=2)
        assert max(gaps.min(0).max(), gaps.min(1).max()) < 1e-3
        assert not band.is_approved or np.diagonal(gaps).max() < 1e-3
    halves = on_counts(band, 2)
    assert np.abs(halves[1::2] - (halves[:-1:2] + halves[2::2]) / 2).max() < 1e-3
    listed = {tuple(sorted(each.units)) for each in report.errors if each.code == "distance"}
    assert colliding(halves, 0.998 * STEP) <= listed <= colliding(halves, 1.002 * STEP)
    assert all("cannot mend" in each.message for each in report.errors)
    assert not report.ok or np.linalg.norm(np.diff(halves[::2], axis=0), axis=2).max() < 1.145
    return report.ok, len(before)
