"""Masks of pixels: their pieces, their neighbors, and candidates on them."""

import numpy as np

from ..base.arrays import Array, columns
from ..geometry.components import components
from . import blue_noise, clouds


def grown(mask: Array, steps: int) -> Array:
    """The (h, w) mask with all pixels that are at most `steps` rows and columns from it."""
    for _ in range(steps):
        padded = np.pad(mask, 1)
        tall = padded[:-2] | padded[1:-1] | padded[2:]
        mask = tall[:, :-2] | tall[:, 1:-1] | tall[:, 2:]
    return mask


def width_of(lines: Array) -> float:
    """The mean width in pixels of the lines in a mask, from its area and its rim."""
    return float(2 * lines.sum() / max((grown(lines, 1) & ~lines).sum(), 1))


def differs(first: Array, second: Array, by: int) -> Array:
    """Where any channel of two (..., channels) arrays of bytes is more than `by` apart."""
    apart = np.maximum(first, second) - np.minimum(first, second) > by
    return np.asarray(np.logical_or.reduce([apart[..., at] for at in range(apart.shape[-1])]))


def pieces(mask: Array, colors: Array | None = None, step: int = 0) -> Array:
    """A number for each pixel of the mask, in reading order, equal for those that hang together.

    With (h, w, 3) `colors`, neighbors that are more than `step` apart do not hang together.
    """
    beside, above = mask[:, 1:] & mask[:, :-1], mask[1:] & mask[:-1]
    if colors is not None:
        beside &= ~differs(colors[:, 1:], colors[:, :-1], step)
        above &= ~differs(colors[1:], colors[:-1], step)
    # Runs along the rows are far fewer than pixels.
    begins = mask & ~np.pad(beside, ((0, 0), (1, 0)))
    run = np.cumsum(begins, dtype=np.int32).reshape(mask.shape) - 1
    above &= begins[1:] | begins[:-1] | ~np.roll(above, 1, axis=1)
    return np.asarray(components(int(begins.sum()), run[1:][above], run[:-1][above])[run[mask]])


def candidates(
    mask: Array, size: int, seed: int, weights: Array | None = None
) -> tuple[Array, Array]:
    """About (size, 3) points on the mask, in pixels, and the piece of each. None is left out."""
    row, column = np.nonzero(mask)
    piece = pieces(mask)
    pixel = clouds.strata(np.ones(len(row)) if weights is None else weights[mask], size, piece)
    within = blue_noise.even_sequence(len(pixel), 2, seed)
    return columns(column[pixel] + within[:, 0], row[pixel] + within[:, 1], 0), piece[pixel]


def at(image: Array, points: Array) -> Array:
    """The values of an (h, w, ...) image under (n, 2 or more) points, or at its nearest rim."""
    column, row = (
        points[:, axis].clip(0, image.shape[1 - axis] - 1).astype(np.intp) for axis in range(2)
    )
    return np.asarray(image[row, column])
