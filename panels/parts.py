"""The parts of the selected cue, and the tabs of one of them."""

from contextlib import suppress
from typing import Any

from ..core.base.errors import MusterError
from ..core.motion.view import PlanView
from ..host.stored.parts import names_in
from . import widgets


def picker(layout: Any, cue: Any, number: int) -> None:
    """A button for each shape of a cue that has parts."""
    grid = layout.grid_flow(row_major=True, columns=3, even_columns=True, align=True)
    for at, name in enumerate(names_in(cue)):
        own = {"text": name, "translate": False, "depress": at == number}
        grid.operator("muster.show_part", **own).number = at


def add_button(layout: Any) -> None:
    layout.operator_menu_enum("muster.add_part", "kind", text="Add Part")


def _shape(layout: Any, part: Any, number: int, view: PlanView | None) -> None:
    formation, row = part.id_data.muster, layout.row(align=True)
    row.use_property_decorate = False
    row.prop(part, "label")
    row.operator("muster.remove_part", text="", icon="X")
    layout.prop(part, "kind")
    widgets.rows(layout, part, ("use_share", "count", "share"))
    with suppress(MusterError, IndexError):
        if view and (part.use_share or not part.count):
            widgets.figure(
                layout, "Slots", str(len(view.listed[formation.active_cue].part(number)))
            )
    used = {"roles": formation.role_list, "selection": formation.selection_list}
    widgets.rows(layout, part, [name for name in used if used[name] or getattr(part, name)])
    widgets.kind_rows(layout, part)
    widgets.rows(layout, part, ("min_spacing",))
    row = layout.row(align=True)
    row.operator("muster.upright")
    add_button(row)
    widgets.rare_rows(layout, part)
    if body := widgets.section(layout, "Placement"):
        widgets.rows(
            body, part, ("offset", "rotation", "scale", "jitter", *["cue_seed"] * bool(part.jitter))
        )


def tab(layout: Any, name: str, part: Any, number: int, view: PlanView | None) -> None:
    if name == "shape":
        _shape(layout, part, number, view)
    elif name == "timing":
        widgets.rows(layout, part, ("delay", "delay_beats", "way"))
    else:
        widgets.rows(
            layout, part, ("coloring", "color", "color_end", "gradient", "facing", "facing_angle")
        )
