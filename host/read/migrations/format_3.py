"""From format 2 to 3: a bake records what it has copied of its models, and marks its keys."""

import json
import math
from typing import Any

import numpy as np

from ...blender import compat
from ...blender.key_marks import keys_of, mark_of
from ...blender.parts import curves_on, strips_of
from ...stored.references import own_bake
from .. import snapshots
from ..adoption import WRITTEN
from ..animation import BAKE_STRIP
from ..carried import RENDER_DEFAULTS
from ..copied import copied_by_bake
from ..reader import Reader
from ..timing import Timing

_CONSTANT, _LINEAR = 0, 1
_POSE_PATHS = ("location", "rotation_quaternion", "scale", "color")


def _looks_baked(curve: Any, record: Any) -> bool:
    """Whether an F-curve's keys are of the kind, and on the frames, that a bake gives them."""
    frames, _, interpolation = keys_of(curve)
    if curve.data_path in RENDER_DEFAULTS:
        return interpolation == _CONSTANT
    (first, last), timing = record.frames, Timing(*json.loads(record.timing))
    step = json.loads(record.arguments)[2] * timing.real_fps / timing.fps
    off = np.abs(frames - first - np.rint((frames.astype(float) - first) / step) * step)
    is_on_step = (off < 2e-3 + 2e-7 * np.abs(frames)) | (np.abs(frames - last) < 2e-3)
    return interpolation == _LINEAR and bool(is_on_step.all())


def _marked(member: Any, record: Any) -> dict[str, Any]:
    """A member's record with a mark for each F-curve. Format 2 had the sum of all their values."""
    original = json.loads(member.original or "{}")
    total, keyed = original.pop("checksum", None), original.pop("keyed", None)
    strips = (strip for strip in strips_of(member.target) if strip.name == BAKE_STRIP)
    played = [
        *(c for strip in strips for c in compat.curves_in_use(strip)),
        *curves_on(member.target),
    ]
    curves = compat.curves_of(member.action) if member.action else played
    now = {(curve.data_path, curve.array_index): curve for curve in curves}
    if keyed is None:
        paths = WRITTEN if member.action else (*_POSE_PATHS, *RENDER_DEFAULTS)
        keyed, total = [each for each in now if each[0] in paths and record.mode != "cache"], None
    own = [now.get(tuple(channel)) for channel in keyed]
    is_whole = all(curve and _looks_baked(curve, record) for curve in own)
    if is_whole and total is not None:
        found = sum(keys_of(curve)[1].sum(dtype=float) for curve in own)
        # Blender merges the first two keys of a spare that grows from the first frame on.
        sums = (found, found + (["hide_render", 0] in keyed))
        is_whole = any(math.isclose(each, total, rel_tol=1e-9, abs_tol=1e-6) for each in sums)
    marks = [mark_of(curve) if is_whole else -1 for curve in own]
    return original | {"keyed": [[*each, mark] for each, mark in zip(keyed, marks, strict=True)]}


def store_settings(obj: Any, scene: Any) -> None:
    """Note which of a bake's keys are still its own."""
    if bake := own_bake(obj):
        for at, member in enumerate(bake.muster.members):
            if (member.target and member.action) or (
                not member.action and (member.unit >= 0 or not at)
            ):
                member.original = json.dumps(_marked(member, bake.muster))


def carry_results(obj: Any, scene: Any) -> None:
    """Take a bake's copies to be of the models as they are. Raises if those cannot be read."""
    if bake := own_bake(obj):
        reader = Reader(scene)
        models = snapshots.take(obj, reader).models
        for problem in reader.problems:
            raise problem.error
        bake.muster.copied = copied_by_bake(models, bake.muster.mode)
