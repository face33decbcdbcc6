"""Layouts of rings and spirals."""

import math

import numpy as np

from ...base.arrays import GOLDEN_ANGLE, TAU, Array, apportion, places_in_runs
from ...model.slots import Slots
from ...schema import params as p
from ...schema.registry import LAYOUTS
from . import common

_GROUP = "Round"


def _rings(radii: Array, sizes: Array) -> Slots:
    """Rings that start on +X and run counterclockwise."""
    ring, place = places_in_runs(sizes)
    angles = TAU * place / sizes[ring]
    return Slots(
        common.polar(radii[ring], angles),
        directions=common.polar(1, angles + TAU / 4),
        strands=ring,
    )


@LAYOUTS(5, group=_GROUP, is_round=True)
def ring(
    count: int,
    *,
    radius: float = common.extent("Radius of the outer ring"),
    spacing: float = common.spacing_unless("radius"),
    rings: int = p.whole(1, "Number of concentric rings", low=1, soft=(1, 20), variety=(1, 4)),
) -> Slots:
    """A ring, or several inside each other."""
    # Each ring is one spacing inside the last, which makes it about six slots shorter.
    rings = max(1, min(rings, int(math.sqrt(count / math.pi))))
    circumferences = count / rings + TAU * ((rings - 1) / 2 - np.arange(rings))
    sizes = apportion(count, circumferences)
    radii = np.maximum(common.radius_for(sizes, 1) + np.arange(rings), 0).max() - np.arange(rings)
    return common.sized(_rings(radii, sizes), radius, spacing)


@LAYOUTS(6, group=_GROUP, is_round=True)
def circle(
    count: int,
    *,
    radius: float = common.extent("Radius of the outer ring"),
    spacing: float = common.spacing_unless("radius"),
) -> Slots:
    """A filled disc of whole rings."""
    # k rings around one unit hold about pi k (k + 1) more, one spacing apart.
    rings = round((math.sqrt(1 + 4 * (count - 1) / math.pi) - 1) / 2)
    if count < 6:
        sizes, radii = np.array([count]), np.array([common.radius_for(count, 1) * (count > 1)])
    else:
        steps = np.arange(1.0, max(rings, 1) + 1)
        sizes = np.r_[1, apportion(count - 1, steps)]
        radii = np.r_[0, steps * max(1.0, (common.radius_for(sizes[1:], 1) / steps).max())]
    return common.sized(_rings(radii, sizes), radius, spacing)


@LAYOUTS(13, group=_GROUP)
def arc(
    count: int,
    *,
    radius: float = common.extent("Radius of the outer row"),
    spacing: float = common.spacing_unless("radius"),
    angle: float = p.angle(math.pi, "How far round it reaches", low=0.01, high=TAU),
    rows: int = p.whole(1, "Number of concentric rows", low=1, soft=(1, 20)),
) -> Slots:
    """Part of a ring, bulging to the front."""
    rows = max(1, min(rows, int(math.sqrt(count / (angle + 2)))))
    sizes = apportion(count, count / rows + angle * ((rows - 1) / 2 - np.arange(rows)))
    # A full turn would put the last slot on the first.
    steps = np.minimum(angle / np.maximum(sizes - 1, 1), TAU / np.maximum(sizes, 2))
    radii = (0.5 / np.sin(steps / 2) + np.arange(rows)).max() - np.arange(rows)
    row, place = places_in_runs(sizes)
    angles = (place - (sizes[row] - 1) / 2) * steps[row] - TAU / 4
    slots = Slots(
        common.polar(radii[row], angles), directions=common.polar(1, angles + TAU / 4), strands=row
    )
    return common.sized(slots, radius, spacing)


@LAYOUTS(14, group=_GROUP, uneven=True)
def spiral(
    count: int,
    *,
    radius: float = common.extent("Distance to the outer end"),
    spacing: float = common.spacing_unless("radius"),
    arms: int = p.whole(1, "Number of arms", low=1, soft=(1, 12), variety=(1, 5)),
    gap: float = p.number(
        2, "Distance between neighboring turns, in spacings", low=1, soft=(1, 20)
    ),
) -> Slots:
    """Arms that wind outward, evenly spaced along their length."""
    arms = min(arms, count)
    arm, place = places_in_runs(apportion(count, np.ones(arms)))
    growth = arms * gap / TAU
    inner = max(0.75, float(common.radius_for(arms, 1))) / growth
    sweep = np.linspace(inner, inner + math.sqrt(2 * (place.max() + 1) / growth), 4096)
    lengths = growth / 2 * (sweep * np.hypot(1, sweep) + np.arcsinh(sweep))
    angles = np.interp(place, lengths - lengths[0], sweep)
    around = angles + TAU * arm / arms
    tangents = common.polar(1, around + np.arctan(angles))
    slots = Slots(common.polar(growth * angles, around), directions=tangents, strands=arm)
    return common.sized(slots, radius, spacing)


@LAYOUTS(15, group=_GROUP)
def radial(
    count: int,
    *,
    radius: float = common.extent("Distance to the ends of the spokes"),
    spacing: float = common.spacing_unless("radius"),
    spokes: int = p.whole(0, "Number of spokes. 0 suits the count", soft=(0, 64)),
) -> Slots:
    """Spokes from a hub."""
    suited = max(3, round(math.sqrt(count)))
    whole = (n for n in (suited, suited + 1, suited - 1, suited + 2) if n > 2 and count % n == 0)
    spokes = min(spokes or next(whole, suited), count)
    # The longer spokes are spread evenly round.
    spoke, place = places_in_runs(np.diff(np.arange(spokes + 1, dtype=np.int64) * count // spokes))
    outward = common.polar(1, TAU * spoke / spokes)
    positions = outward * (common.radius_for(spokes, 1) + place)[:, None]
    return common.sized(Slots(positions, directions=outward, strands=spoke), radius, spacing)


@LAYOUTS(16, group=_GROUP, uneven=True)
def phyllotaxis(
    count: int,
    *,
    radius: float = common.extent("Distance to the outermost slot"),
    spacing: float = common.spacing_unless("radius"),
    angle: float = p.angle(GOLDEN_ANGLE, "Turn from each slot to the next"),
) -> Slots:
    """The seeds of a sunflower."""
    index = np.arange(count)
    return common.sized(
        Slots(common.polar(0.6 * np.sqrt(index + 0.5), index * angle)), radius, spacing
    )
