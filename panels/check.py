"""Limits, the figures of this frame, and the findings."""

from typing import Any

import bpy

from ..api.site import site_of
from ..core.checks.measures import MEASURES, shown
from ..core.checks.report import ERROR
from ..host.live import checked, runtime
from ..host.live.preview import Preview
from ..host.stored.active import active_formation
from ..operators import checking
from . import widgets

_NOUNS = {measure.code: measure.noun for measure in MEASURES.values()} | {
    "speed_z": "vertical speed"
}


class MUSTER_UL_findings(widgets.ItemRows):
    """The findings of the last check, under their formations"""

    def show(self, context: Any, layout: Any, item: Any, index: int) -> None:
        if index >= len(checking.rows):
            return
        _, report, finding = checking.rows[index]
        if finding is None:
            layout.label(
                text=report.formation, icon="CHECKMARK" if report.ok else "OUTLINER_OB_POINTCLOUD"
            )
            return
        split = layout.split(factor=0.72)
        name = split.row()
        name.separator()
        name.label(
            text=_NOUNS.get(finding.code, finding.code).replace("_", " ").capitalize(),
            icon="CANCEL" if finding.severity == ERROR else "ERROR",
        )
        split.label(text="" if finding.frame is None else widgets.frame_text(finding.frame))


class MUSTER_PT_check(widgets.AddedPanel):
    feature = "check"
    is_for_all = True

    @classmethod
    def poll(cls, context: Any) -> bool:
        return super().poll(context) or any(row.finding for row in checking.rows)

    def draw(self, context: Any) -> None:
        formation = active_formation(context)
        self.show(
            self.body(), formation, formation and runtime.peek(formation.id_data, context.scene)
        )

    def show(self, layout: Any, formation: Any, preview: Preview | None) -> None:
        context = bpy.context
        running = (widgets.progress_of(layout, f"MUSTER_OT_{n}") for n in ("check", "make_safe"))
        if not any(running):
            row = layout.row(align=True)
            row.scale_y = 1.3
            row.operator("muster.check", icon="VIEWZOOM")
            row.operator("muster.make_safe", icon="FAKE_USER_ON")
            row.operator(
                "muster.make_safe", text="", icon="TRACKING_BACKWARDS_SINGLE"
            ).shorten = True
        if checking.rows and context.window_manager.muster_findings:
            _findings(layout, context)
        if formation and (body := widgets.section(layout, "Limits")):
            _limits(body, formation, context.scene)
        if formation and (body := widgets.section(layout, "This Frame")):
            _this_frame(body, formation, preview)


def _limits(layout: Any, formation: Any, scene: Any) -> None:
    limits = formation.limits_settings
    layout.operator_menu_enum("muster.use_limits", "limits")
    widgets.rows(
        layout, limits, [n for n in limits.PARAMS if n != "fence_margin" or limits.geofence]
    )
    row = layout.row(align=True)
    row.operator("muster.add_takeoff", text="Takeoff", icon="TRIA_UP_BAR")
    row.operator("muster.add_landing", text="Landing", icon="TRIA_DOWN_BAR")
    if limits.aircraft:
        now = site_of(scene)
        text = f"Site: {now.latitude:.4f}, {now.longitude:.4f}" if now else "Set Site"
        layout.operator("muster.set_site", text=text, icon="WORLD")


def _this_frame(layout: Any, formation: Any, preview: Any) -> None:
    layout.prop(formation, "show_violations")
    if now := preview and preview.instant():
        column = layout.column(align=True)
        if now.pair[0] >= 0:
            widgets.figure(
                column, "Closest", f"{shown(now.distance, 3)} m ({now.pair[0]}, {now.pair[1]})"
            )
        widgets.figure(column, "Top Speed", f"{shown(now.speed, 3)} m/s")
        widgets.figure(column, "Over a Limit", f"{len(now.breaking)} units")


def _findings(layout: Any, context: Any) -> None:
    manager = context.window_manager
    if not checked.is_current(context.scene):
        layout.label(text="Edited since. Check again", icon="FILE_REFRESH")
    layout.template_list(
        "MUSTER_UL_findings", "", manager, "muster_findings", manager, "muster_finding", rows=4
    )
    row = checking.selected_row(context)
    if row and row.finding:
        widgets.message(layout, row.finding.message, "INFO")
        if row.finding.fix:
            text = "Dismiss" if row.finding.fix == "dismiss" else "Fix"
            layout.operator("muster.fix", text=text, icon="TOOL_SETTINGS")
    elif row and row.report.series:
        column, report = layout.column(align=True), row.report
        widgets.figure(column, "Closest", f"{shown(report.min_distance, 3)} m")
        widgets.figure(
            column,
            "Speed XY, Z",
            f"{shown(report.max_speed_xy, 3)}, {shown(report.max_speed_z, 3)} m/s",
        )
        widgets.figure(column, "Acceleration", f"{shown(report.max_acceleration, 3)} m/s\u00b2")
        for name, figure in report.margins.items():
            widgets.figure(column, name, figure)
        if report.notes and (body := widgets.section(layout, "What Make Safe Did")):
            for note in report.notes:
                widgets.message(body, note, "DOT")
    layout.operator("muster.save_report", icon="EXPORT")


CLASSES = (
    MUSTER_UL_findings,
    MUSTER_PT_check,
    widgets.popover_of(MUSTER_PT_check, "MUSTER_PT_check_popover", 14),
)
