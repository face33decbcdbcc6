"""What the sidebar fits by itself: spacings to the model, and art to the view."""

import math
from collections.abc import Set
from typing import Any

import bpy
import numpy as np

from . import store

# In widths of the model.
SPACING, _ART_SPACING = 1.5, 1.1
_ART = ("text", "svg", "image")


def width_of(source: Any) -> float:
    """The larger side of a model's footprint, or of its largest variant's."""
    if isinstance(source, bpy.types.Collection):
        return max((width_of(obj) for obj in source.all_objects if not obj.parent), default=0.0)
    parts = (
        part
        for part in (source, *source.children_recursive)
        if part.type in ("MESH", "CURVE", "FONT", "SURFACE")
    )
    corners = [
        np.c_[part.bound_box, np.ones(8)] @ np.array(part.matrix_world)[:2].T for part in parts
    ]
    return float(np.ptp(np.concatenate(corners), axis=0).max()) if corners else 0.0


def _refit(holder: Any, name: str, default: float, share: float, before: float) -> None:
    """Change a value only if it is the default, or what the last model gave it."""
    width, now = holder.id_data.muster.fitted_width, getattr(holder, name)
    if any(math.isclose(now, each, rel_tol=1e-5) for each in (default, before * share)):
        setattr(holder, name, width * share if width else default)


def fit_cue(cue: Any, before: float = 0.0) -> None:
    if (kind := store.kind_of(cue)) and (param := kind.params.get("spacing")):
        _refit(getattr(cue, kind.name), "spacing", param.default, SPACING, before)
    elif kind and kind.name in _ART:
        is_unsized = getattr(cue, kind.name).size == kind.params["size"].default and cue.scale == 1
        if is_unsized or cue.min_spacing:
            _refit(cue, "min_spacing", 0, _ART_SPACING, before)


def held_larger(holder: Any, edited: Set[str]) -> Any:
    """The cue whose size was just set, if a Min Spacing that was fitted would overrule that."""
    if (
        not (holder.NOUN.startswith(("cue", "part")) and edited & {"size", "scale"})
        or "min_spacing" in edited
    ):
        return None
    cue = holder.id_data.path_resolve(holder.path_from_id().rpartition("]")[0] + "]")
    fitted = holder.id_data.muster.fitted_width * _ART_SPACING
    return cue if fitted and math.isclose(cue.min_spacing, fitted, rel_tol=1e-5) else None


def fit_to_model(formation: Any) -> None:
    source = getattr(formation, f"unit_{formation.unit_type}", None)
    has_size = source and not formation.fit_units
    fit_to_width(formation, width_of(source) * formation.unit_scale if has_size else 0)


def fit_to_width(formation: Any, width: float) -> None:
    before, formation.fitted_width = formation.fitted_width, width
    for cue in formation.cue_list:
        for shape in (cue, *cue.part_list):
            fit_cue(shape, before)


def fit_to_view(cue: Any, context: Any) -> None:
    """Stand art up, if it lies flat and is looked at from the front or a side."""
    view = getattr(context.space_data, "region_3d", None)
    if view and cue.kind in _ART and not any(cue.rotation):
        toward = np.array(view.view_rotation.to_matrix())[:, 2]
        x, y, z = toward @ np.array(cue.id_data.matrix_world.to_3x3().normalized())
        if abs(z) < 0.3:
            cue.rotation = (math.pi / 2, 0, math.pi / 2 * round(math.atan2(x, -y) / (math.pi / 2)))
