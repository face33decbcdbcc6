"""The place in the scene that the mouse points at, and dots to drag over it."""

from collections.abc import Mapping
from typing import Any

from bpy_extras import view3d_utils
from mathutils import Matrix, Vector, geometry

_MOST_DOTS = 200


def under_mouse(context: Any, mouse: Any, height: float, on_surfaces: bool = True) -> Any:
    """The surface under the mouse, or else a level plane. Instanced units do not count."""
    view = (context.region, context.region_data, mouse)
    origin, direction = (
        view3d_utils.region_2d_to_origin_3d(*view),
        view3d_utils.region_2d_to_vector_3d(*view),
    )
    depsgraph, nearest = context.evaluated_depsgraph_get(), None
    surfaces = context.visible_objects if on_surfaces else []
    for obj in surfaces:
        if obj.type == "MESH" and obj.data.polygons:
            inverse = obj.matrix_world.inverted_safe()
            hit, place, *_ = obj.ray_cast(
                inverse @ origin, inverse.to_3x3() @ direction, depsgraph=depsgraph
            )
            if hit and (
                nearest is None
                or (obj.matrix_world @ place - origin).length < (nearest - origin).length
            ):
                nearest = obj.matrix_world @ place
    on_plane = geometry.intersect_line_plane(origin, origin + direction, (0, 0, height), (0, 0, 1))
    return nearest or on_plane or view3d_utils.region_2d_to_location_3d(*view, (0, 0, height))


def show_dots(gizmos: Any, operator: str, points: Mapping[int, Any], active: int) -> None:
    """Keep a dot at each point, which runs an operator with that point's `index`."""
    while len(gizmos) <= min(max(points, default=-1), _MOST_DOTS):
        gizmo = gizmos.new("GIZMO_GT_move_3d")
        gizmo.draw_options, gizmo.scale_basis = {"FILL", "ALIGN_VIEW"}, 0.12
        gizmo.alpha, gizmo.color_highlight, gizmo.alpha_highlight = 0.8, (1, 1, 1), 1
        gizmo.target_set_operator(operator).index = len(gizmos) - 1
    for index, gizmo in enumerate(gizmos):
        gizmo.hide = index not in points
        if not gizmo.hide:
            gizmo.matrix_basis = Matrix.Translation(Vector(points[index]))
            gizmo.color = (1, 0.9, 0.3) if index == active else (0.35, 1, 0.5)
