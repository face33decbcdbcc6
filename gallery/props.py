"""A model and a piece of music for the demos."""

from typing import Any

import numpy as np

RATE = 22_050


def shattered_vase() -> tuple[Any, Any]:
    """The vertices and faces of a wall of uneven three-sided shards."""
    rows, around, dice = 16, 22, np.random.default_rng(1)
    row, column = np.indices((rows + 1, around))
    inside = (row > 0) & (row < rows)
    up = (row + inside * dice.uniform(-0.3, 0.3, row.shape)) / rows
    turn = (column + row / 2 + dice.uniform(-0.3, 0.3, row.shape)) * 2 * np.pi / around
    radius = np.interp(up, (0, 0.15, 0.35, 0.55, 0.8, 1), (1.1, 2.2, 2.7, 2.1, 0.9, 1.5))
    walls = [
        np.dstack((r * np.cos(turn), r * np.sin(turn), 7 * up - 3.5))
        for r in (radius, radius - 0.12)
    ]
    own = (row * around + column)[:-1]
    right = np.roll(own, -1, 1)
    corners = np.r_[
        np.dstack((own, right, own + around)), np.dstack((right, right + around, own + around))
    ].reshape(-1, 3)
    vertices = np.concatenate([wall.reshape(-1, 3)[corners] for wall in walls], 1)
    sides = [(0, 1, 2), (5, 4, 3), (1, 0, 3, 4), (2, 1, 4, 5), (0, 2, 5, 3)]
    return vertices.reshape(-1, 3), [np.add(e, 6 * at) for at in range(len(corners)) for e in sides]


def groove() -> Any:
    """Eight seconds of samples: a kick, a bass, a run of notes and a hi-hat, at 120 beats."""
    at = np.arange(8 * RATE) / RATE

    def notes(every: float, steps: tuple[int, ...], root: float, decay: float) -> Any:
        count, since = np.divmod(at, every)
        hertz = root * 2 ** (np.take(steps, count.astype(int), mode="wrap") / 12)
        tones = sum(np.sin(2 * np.pi * hertz * k * since) / k for k in range(1, 9))
        return tones * np.exp(-decay * since) * np.minimum(since * 400, 1)

    beat, hiss = at % 0.5, np.diff(np.random.default_rng(0).normal(size=len(at) + 1))
    kick = np.sin(2 * np.pi * (48 * beat + 5 * (1 - np.exp(-25 * beat)))) * np.exp(-7 * beat)
    bass = notes(0.25, (0, 0, 12, 0, 3, 3, 15, 3, -2, -2, 10, -2, 5, 5, 7, 7), 82.4, 7)
    run = notes(0.125, (0, 7, 12, 15, 19, 15, 12, 10, 3, 10, 15, 17), 329.6, 12)
    return 0.4 * kick + 0.15 * bass + 0.1 * run + 0.05 * hiss * np.exp(-25 * ((at + 0.25) % 0.5))
