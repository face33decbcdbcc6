"""Pairs of point sets to match, at a spacing of about 1."""

import numpy as np

# HELLO on a 5-row bitmap.
WORD = ("X.X.XXX.X...X...XXX", "X.X.X...X...X...X.X", "XXX.XX..X...X...X.X",
        "X.X.X...X...X...X.X", "X.X.XXX.XXX.XXX.XXX")  # fmt: skip


def flat(x, y):
    return np.c_[x, y, np.zeros(len(x))]


def grid(count):
    side = int(np.ceil(np.sqrt(count)))
    index = np.arange(count)
    return flat(index % side, index // side) - (side / 2, side / 2, 0)


def ring(count):
    index = np.arange(count)
    radius, angle = np.sqrt((index + count) / np.pi), index * 2.399963
    return flat(radius * np.cos(angle), radius * np.sin(angle))


def thin_circle(count):
    angle = np.arange(count) * 2 * np.pi / count
    return flat(np.cos(angle), np.sin(angle)) * count / (2 * np.pi)


def text(count):
    inked = np.array([[cell == "X" for cell in row] for row in WORD])
    cell = int(np.ceil(np.sqrt(count / inked.sum())))
    y, x = np.nonzero(np.kron(inked, np.ones((cell, cell))))
    return flat(x, -y)[np.linspace(0, len(x) - 1, count).astype(int)]


def turned(points):
    half = np.sqrt(0.5)
    return points @ np.array([[half, half, 0], [-half, half, 0], [0, 0, 1]])


def sphere(count):
    z, angle = 1 - (2 * np.arange(count) + 1) / count, np.arange(count) * 2.399963
    around = np.sqrt(1 - z * z)
    return np.c_[around * np.cos(angle), around * np.sin(angle), z] * np.sqrt(count / (4 * np.pi))


def cube(count):
    side = int(np.ceil(count ** (1 / 3)))
    return np.stack(np.unravel_index(np.arange(count), (side,) * 3), axis=1).astype(float)


def scatter(count, seed):
    return flat(*np.random.default_rng(seed).random((2, count))) * np.sqrt(count)


PAIRS = {
    "grid to ring": lambda n: (grid(n), ring(n)),
    "grid to text": lambda n: (grid(n), text(n)),
    "grid to itself turned": lambda n: (grid(n), turned(grid(n))),
    "grid to thin circle": lambda n: (grid(n), thin_circle(n)),
    "sphere to cube": lambda n: (sphere(n), cube(n)),
    "random": lambda n: (scatter(n, 1), scatter(n, 2)),
}
