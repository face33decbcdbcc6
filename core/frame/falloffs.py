"""How strongly a behavior acts on each unit."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ..base import seeded
from ..base.arrays import Array, lengths, smoothstep, spread
from ..base.cache import memoized
from ..base.streams import Stream
from ..geometry.noise import PACES, lattice_noise
from ..geometry.proximity import Solid, distances_to
from ..geometry.transform import Transform
from ..model import spectrum
from ..model.snapshot import BehaviorSpec
from ..model.sources import MeshShape, Picture
from ..model.who import Who
from ..plan.cues.planned_cue import PlannedCue, Playing
from ..plan.cues.sections import BY_SLOT, in_section
from ..plan.plan import Plan
from ..plan.seating.roster import Roster
from ..schema.settings import FalloffSettings
from .canvas import Canvas
from .pictures import looked_up

# The falloffs that go by who a unit is, and not by where.
BY_UNIT = ("role", "selection", "index", "random")
_BLENDS: dict[str, Callable[[Array, Array], Array]] = {
    "multiply": np.multiply,
    "add": np.add,
    "subtract": np.subtract,
    "min": np.minimum,
    "max": np.maximum,
}
# The share of a bar's full height over which its tip fades.
_BAR_TIP = 0.08
_BRIGHTNESS = np.array([0.2126, 0.7152, 0.0722])


@memoized()
def _turns(seed: int, roster: Roster) -> Array:
    return seeded.shuffled(seed, roster.next_id, stream=Stream.FALLOFF)[roster.ids]


@memoized()
def _solid(mesh: MeshShape, softness: float) -> Solid:
    half = np.ptp(mesh.vertices, axis=0).min() / 2
    return Solid(mesh.vertices[mesh.triangles], float(softness * half))


def falloff(behavior: BehaviorSpec, units: Canvas, own: PlannedCue | None = None) -> Array:
    """(n,) strengths from 0 to 1. `own` is the cue that the behavior belongs to, if any."""
    units.begin(behavior.settings, own)
    strength: Any = None
    for each in behavior.falloffs:
        more, blend = _one(each, units, own), each.values.get("blend")
        if strength is None:
            strength = 1 - more if blend == "subtract" else more
        else:
            strength = _BLENDS[blend or ""](strength, more).clip(0, 1)
    return np.asarray(strength)


def _one(settings: FalloffSettings, units: Canvas, own: PlannedCue | None) -> Array:
    if who := Who.of_falloff(settings, units.frame):
        strength = _by_unit(who, settings.falloff_seed, units.plan).astype(float)
    elif settings.falloff in BY_SLOT:
        strength = in_section(settings, [Playing(own, 1.0)] if own else units.playing, units.seats)
    elif settings.falloff == "sound":
        strength = _heard(settings, units)
    else:
        strength = _by_place(settings, units)
    return 1 - strength if settings.falloff_invert else strength


def plays(settings: FalloffSettings) -> bool:
    """Whether a falloff changes by itself."""
    is_video = settings.falloff == "image" and not isinstance(settings.falloff_image, Picture)
    return is_video or settings.falloff in ("noise", "sound")


def _heard(settings: FalloffSettings, units: Canvas) -> Array:
    levels = spectrum.levels_on(settings, units.frame, units.plan.snapshot.clock).astype(float)
    if (bands := len(levels)) > 1:
        band = (units.along(settings.falloff_along) * bands + 1e-6).astype(np.intp)
        levels = levels[band.clip(0, bands - 1)]
    if settings.falloff_bars != "none":
        levels = smoothstep(
            (levels * (1 + _BAR_TIP) - units.along(settings.falloff_bars)) / _BAR_TIP
        )
    return spread(levels, units.plan.count)


def _by_unit(who: Who, seed: int, plan: Plan) -> Array:
    if who.share is None:
        return plan.timeline.named(who)
    roster = plan.timeline.roster
    return np.asarray(_turns(seed, roster) < who.drawn_from(roster.next_id))


def _by_place(settings: FalloffSettings, units: Canvas) -> Array:
    shape, frame = settings.falloff, units.frame
    softness = max(settings.falloff_softness(frame), 1e-9)
    if shape == "noise":
        return _patches(settings, units, softness)
    if shape == "curve":
        assert settings.falloff_curve is not None
        reach = settings.falloff_distance(frame)
        gaps = distances_to(settings.falloff_curve(frame), units.world, reach)
        return np.asarray(smoothstep((1 - gaps / reach) / softness))
    if shape == "mesh":
        assert settings.falloff_mesh is not None
        if not len((mesh := settings.falloff_mesh(frame)).triangles):
            return np.zeros(len(units.world))
        return np.asarray(smoothstep(_solid(mesh, round(softness, 6)).depths(units.world)))
    assert settings.falloff_object is not None
    inside = Transform(settings.falloff_object(frame)).inverted.apply(units.world)
    if shape == "image":
        colors = looked_up(units.now(settings.falloff_image), inside[:, 0], inside[:, 1])
        return np.asarray((colors[:, :3] @ _BRIGHTNESS).clip(0, 1) * colors[:, 3])
    if shape == "linear":
        return np.asarray(np.clip((inside[:, 0] + 1) / 2, 0, 1))
    out = lengths(inside) if shape == "sphere" else np.abs(inside).max(1)
    return np.asarray(smoothstep((1 - out) / softness))


def _patches(settings: FalloffSettings, units: Canvas, softness: float) -> Array:
    frame, cycles = units.frame, units.rate(settings.falloff_frequency).cycles(PACES)
    field = lattice_noise(units.local / settings.falloff_size(frame), cycles, settings.falloff_seed)
    # Near enough to the value that such a share of the field is above.
    rest = 1 - 2 * settings.falloff_share(frame)
    level = rest * 0.68 + rest**9 * (0.32 + softness / 2)
    return np.asarray(smoothstep(0.5 + (field[0] - level) / softness), float)
