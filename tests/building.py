"""Formations without Blender, for the core tests."""

import numpy as np

from muster.core import settings
from muster.core.geometry.splines import Curve, Polyline
from muster.core.registry import BEHAVIORS, LAYOUTS, ROUTES
from muster.core.show import Show
from muster.core.signals import Clock, Signal
from muster.core.snapshot import Cue, Item, Role, Snapshot, with_defaults
from muster.core.work import finish


def _parts(registry, name, values):
    kind = registry[name]
    shared = {key: values.pop(key) for key in list(values) if key in registry.shared}
    return (
        kind,
        with_defaults(registry.shared, **shared),
        with_defaults(kind.params, **values),
        name,
    )


def cue(layout, start=0, duration=10, behaviors=(), pins=(), swaps=(), **values):
    values = {"start": start, "duration": duration, "auto_count": "count" not in values, **values}
    return Cue(*_parts(LAYOUTS, layout, values), tuple(behaviors), tuple(pins), tuple(swaps))


def behavior(kind, **values):
    return Item(*_parts(BEHAVIORS, kind, values))


def route(kind, **values):
    return Item(*_parts(ROUTES, kind, values))


def role(name, **values):
    return Role(name, with_defaults(settings.ROLE, **values))


def show(*cues, fps=24, end=250, **values):
    """The scene starts on frame 0."""
    own = {key: values.pop(key) for key in list(values) if key in settings.FORMATION}
    return Show(
        Snapshot(cues, Clock(fps, 0, end), with_defaults(settings.FORMATION, **own), **values)
    )


def sample(formation, frames):
    return finish(formation.sample(np.atleast_1d(frames)))


def positions(formation, frame):
    return sample(formation, frame).positions[0]


def points3(points):
    points = np.array(points, float)
    return np.pad(points, ((0, 0), (0, 3 - points.shape[1])))


def curve(points, closed=False):
    return Curve((Polyline(points3(points), closed),))


def keyed(*keys):
    """Linear keys, each (frame, value)."""
    frames, values = zip(*keys, strict=True)
    return Signal(lambda frame: float(np.interp(frame, frames, values)), lambda: repr(keys))


def placed(position, scale=1.0):
    matrix = np.diag([scale, scale, scale, 1.0])
    matrix[:3, 3] = position
    return matrix


def moving(*keys):
    """An object's matrix from linear keys, each (frame, position)."""
    frames, places = [key[0] for key in keys], points3([key[1] for key in keys])
    return Signal(
        lambda frame: placed([np.interp(frame, frames, axis) for axis in places.T]),
        lambda: repr(keys),
    )
