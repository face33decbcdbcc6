"""A digest by which a formation knows that its models have changed since they were measured."""

from typing import Any

from ...core.base.digest import digest, rounded
from ..stored.references import is_formation


def _print(obj: Any) -> list[Any]:
    """What its size goes by. A pose or a key on another frame changes none of that."""
    is_still = not (obj.animation_data or obj.constraints)
    is_rigid = obj.type == "MESH" and not (obj.modifiers or obj.data.shape_keys)
    turn = rounded(obj.matrix_basis.to_3x3()) if is_still else None
    return [
        obj.name,
        turn,
        obj.type == "MESH" and len(obj.data.vertices),
        is_rigid and rounded(obj.bound_box),
    ]


def print_of(holder: Any) -> str:
    """A digest of the models of a formation or role. Empty if it has none."""
    source = holder.unit_type != "glow" and getattr(holder, f"unit_{holder.unit_type}")
    if not source:
        return ""
    is_one = holder.unit_type == "object"
    objects = (source, *source.children_recursive) if is_one else source.all_objects
    return digest([_print(each) for each in objects if not is_formation(each)])
