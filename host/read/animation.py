"""Keyed and driven values, and objects' matrices, as functions of the frame.

Plain keys are read from their F-curves, which is right in renders and for hidden objects too.
Anything else is left to Blender, through the probe.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from mathutils import Euler, Matrix, Quaternion

from ...core.base.arrays import Array
from ...core.base.digest import rounded
from ...core.base.errors import MusterError
from ...core.base.signals import Constant, Signal
from ...core.schema.params import Param
from ..blender import compat
from ..blender.parts import is_playing, strips_of
from ..stored.references import adopter_of
from . import dependencies, stamps

BAKE_STRIP = "Muster Bake"


class Channels:
    """The animation of one object. On `edit_frame`, an edit that is not keyed yet is honored."""

    def __init__(self, obj: Any, edit_frame: float | None) -> None:
        self.obj = obj
        self._edit_frame = edit_frame if edit_frame is not None and obj.visible_get() else None
        self.has_unkeyed_edit = False
        self.keyed: dict[str, dict[int, Any]] = {}
        self.computed: set[str] = set()
        animation = obj.animation_data
        if animation is None:
            return
        for curve in compat.curves_in_use(animation):
            if is_playing(curve):
                self.keyed.setdefault(curve.data_path, {})[curve.array_index] = curve
        self.computed = {curve.data_path for curve in animation.drivers if not curve.mute}
        # A bake's own strip, on an adopted object, is not the user's animation.
        strips = [strip for strip in strips_of(obj) if strip.name != BAKE_STRIP]
        if strips or animation.action_influence != 1 or animation.action_blend_type != "REPLACE":
            self.computed |= {
                *self.keyed,
                *(c.data_path for s in strips for c in compat.curves_in_use(s)),
            }

    def __bool__(self) -> bool:
        return bool(self.keyed or self.computed)

    def _components(self, path: str, values: list[float]) -> Callable[[float], list[float]]:
        curves = {i: c for i, c in self.keyed.get(path, {}).items() if i < len(values)}
        shifts = dict.fromkeys(curves, 0.0)
        if self._edit_frame is not None:
            for index, curve in curves.items():
                shift = values[index] - curve.evaluate(self._edit_frame)
                if abs(shift) > 1e-5 * max(1, abs(values[index])):
                    shifts[index], self.has_unkeyed_edit = shift, True

        def at(frame: float) -> list[float]:
            return [
                curves[index].evaluate(frame) + shifts[index] if index in curves else value
                for index, value in enumerate(values)
            ]

        return at

    def _signal(self, function: Callable[[float], Any], paths: tuple[str, ...]) -> Signal[Any]:
        curves = [curve for path in paths for _, curve in sorted(self.keyed.get(path, {}).items())]

        def describe(frames: Array) -> Any:
            # Modifiers have other settings in each version of Blender, so their effect counts.
            if any(curve.modifiers or curve.sampled_points for curve in curves):
                return rounded(list(map(function, frames.tolist())))
            # One value covers the parts that have no keys, and an edit that is not keyed yet.
            value = function(curves[0].range()[0] if curves else 0)
            return [rounded(value), *map(stamps.described_keys, curves)]

        settles = max(map(dependencies.curve_settles, curves), default=-math.inf)
        signal = Signal(function, describe, settles)
        frames = [frame for curve in curves for frame in curve.range()]
        if frames and min(frames) < max(frames):
            signal.keyed_span = (min(frames), max(frames))
        return signal

    def setting(self, path: str, param: Param | None, value: Any) -> Any:
        """A Signal if a setting has keys, and else its plain `value`. It must not be `computed`."""
        is_vector = isinstance(value, tuple)
        if path not in self.keyed:
            return value
        components = self._components(path, list(value) if is_vector else [value])

        def at(frame: float) -> Any:
            parts = components(frame)
            if param:
                parts = [min(max(part, param.low), param.high) for part in parts]
            if isinstance(value, bool):
                # As Blender does: only a full 1 is on.
                return parts[0] > 1 - 1e-7
            return tuple(parts) if is_vector else type(value)(parts[0])

        return self._signal(at, (path,))

    def basis(self) -> Signal[Any] | None:
        """The object's own matrix, before its parent. None where only Blender can work it out."""
        obj = self.obj
        paths = {*dependencies.CHANNELS, *dependencies.DELTAS, "rotation_mode"}
        if adopter_of(obj):
            raise MusterError(f"{obj.name} is a unit of a formation. Point at the formation itself")
        if self.computed & paths or (self.keyed.keys() & paths) - {*dependencies.CHANNELS}:
            return None
        if not self.keyed.keys() & paths:
            return Constant(np.array(obj.matrix_basis))
        mode = obj.rotation_mode
        turn = {"QUATERNION": "rotation_quaternion", "AXIS_ANGLE": "rotation_axis_angle"}
        names = ("location", turn.get(mode, "rotation_euler"), "scale")
        location, rotation, scale = (self._components(n, list(getattr(obj, n))) for n in names)
        shift, stretch = np.array(obj.delta_location), np.array(obj.delta_scale)
        extra_turn = (
            rotation_of(
                mode,
                obj.delta_rotation_quaternion if mode == "QUATERNION" else obj.delta_rotation_euler,
            )
            if mode != "AXIS_ANGLE"
            else Quaternion()
        )

        def at(frame: float) -> Any:
            turned = extra_turn @ rotation_of(mode, rotation(frame))
            return np.array(
                Matrix.LocRotScale(shift + location(frame), turned, stretch * scale(frame))
            )

        return self._signal(at, names)


def rotation_of(mode: str, values: Any) -> Any:
    if mode == "QUATERNION":
        return Quaternion(values).normalized()
    if mode == "AXIS_ANGLE":
        return Quaternion(values[1:], values[0])
    return Euler(values, mode).to_quaternion()


def combined(function: Callable[..., Any], *signals: Signal[Any]) -> Signal[Any]:
    """A Signal of `function` applied to other signals' values."""

    def describe(frames: Array) -> list[Any]:
        return [signal.describe(frames) for signal in signals]

    if all(signal.static for signal in signals):
        return Constant(function(*(signal(0) for signal in signals)), describe)
    settles = max(signal.settles for signal in signals)
    return Signal(lambda frame: function(*(s(frame) for s in signals)), describe, settles)
