"""The blend modes of color behaviors."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from ..base.arrays import Array, lerp


class Mode(NamedTuple):
    """A blend mode's tooltip, and what it makes of a unit's color and the paint."""

    tip: str
    combine: Callable[[Array, Array], Array]


# Files store a choice by its position: add new modes at the end.
MODES = {
    "mix": Mode("Replace the color", lambda _, paint: paint),
    "add": Mode("Add light", np.add),
    "multiply": Mode("Filter the color", np.multiply),
    "screen": Mode(
        "Add light, the less the brighter it is",
        lambda a, b: a + b - np.minimum(a, 1) * np.minimum(b, 1),
    ),
    "lighten": Mode("The brighter of the two, in each channel", np.maximum),
    "darken": Mode("The darker of the two, in each channel", np.minimum),
}


def blended(colors: Array, paint: Array, mode: str, cover: Any) -> Array:
    """(n or 1, 4) colors, painted over by one share or (n,). Only mixing changes the alpha."""
    result = MODES[mode].combine(colors, paint)
    if mode != "mix":
        result[:, 3] = colors[:, 3]
    return result if np.ndim(cover) == 0 and cover == 1 else lerp(colors, result, cover)
