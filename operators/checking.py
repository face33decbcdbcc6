"""Check, its list of findings, repairs, limits and Make Safe."""

import math
from contextlib import suppress
from typing import Any, NamedTuple

import bpy
from bpy.app.handlers import persistent
from bpy.props import BoolProperty, EnumProperty, FloatProperty, IntProperty, StringProperty

from ..api import checking, editor, pads, safety, site
from ..core.base.errors import MusterError
from ..core.base.work import Work
from ..core.checks.report import Finding, Report
from ..core.formats.reports import write_report
from ..core.model.limits import LIMIT_SETS
from ..core.schema.params import title
from ..host.blender import probe
from ..host.blender.paths import as_path
from ..host.live import checked, runtime
from ..host.read.company import Company
from ..host.read.reading import read
from ..host.stored import store
from ..host.stored.active import active_formation, active_object, select_only
from ..host.stored.fields import hidden
from ..overlays import highlights
from .base import Action, FormationAction, LongAction, show_frame
from .exchange import SaveDialog, glob


class Row(NamedTuple):
    """A finding, or without one the heading of a formation's."""

    uid: int
    report: Report
    finding: Finding | None


# The last check. It is no part of the file.
rows: list[Row] = []
# After these a formation may be gone.
_EVENTS = ("depsgraph_update_post", "undo_post", "redo_post", "load_post")


def _formation_of(row: Row) -> Any:
    found = next(
        (preview.obj for preview in runtime.previews() if preview.obj.session_uid == row.uid), None
    )
    if found is None:
        raise MusterError(f"{row.report.formation} is gone. Check again")
    return found


def _show(context: Any, objects: list[Any], reports: list[Any]) -> None:
    rows[:] = [
        Row(obj.session_uid, report, finding)
        for obj, report in zip(objects, reports, strict=True)
        for finding in (None, *report.findings)
    ]
    _list_rows(context)


@probe.session()
def _note_as_checked(context: Any, objects: list[Any]) -> None:
    company = Company(context.scene)
    with suppress(MusterError):
        checked.note([read(obj, context.scene, company=company) for obj in objects], context.scene)


def _drop_gone(*_: Any) -> None:
    """Findings go when their formation does."""
    if not rows:
        return
    there = {each.obj.session_uid for each in runtime.previews() if each.obj.users_collection}
    if any(row.uid not in there for row in rows):
        rows[:] = [row for row in rows if row.uid in there]
        _list_rows(bpy.context)


def forget(context: Any) -> None:
    rows.clear()
    _list_rows(context)


def _list_rows(context: Any) -> None:
    highlights.clear()
    highlights.findings = {row.uid: row.report.findings for row in rows}
    listed = context.window_manager.muster_findings
    listed.clear()
    for _ in rows:
        listed.add()


def selected_row(context: Any) -> Row | None:
    index = context.window_manager.muster_finding
    return (
        rows[index] if index < min(len(rows), len(context.window_manager.muster_findings)) else None
    )


def _go_to_finding(_self: Any, context: Any) -> None:
    highlights.clear()
    row = selected_row(context)
    obj = row and next(
        (preview.obj for preview in runtime.previews() if preview.obj.session_uid == row.uid), None
    )
    if row and obj:
        if context.mode == "OBJECT":
            select_only(context, obj)
        if row.finding and row.finding.frame is not None:
            show_frame(context.scene, row.finding.frame)
            highlights.show(obj, row.finding.units)


class MUSTER_PG_finding(bpy.types.PropertyGroup):
    """Stands for a row, so that Blender's list can show it"""


class MUSTER_OT_check(LongAction):
    """Look for broken set-ups and broken limits in every formation of the scene"""

    bl_idname = "muster.check"
    bl_label = "Check"
    bl_options = {"REGISTER"}

    require_baked: BoolProperty(
        name="Require Baked", description="Count an unbaked formation as an error"
    )

    @classmethod
    def poll(cls, context: Any) -> bool:
        cls.poll_message_set("There is no formation")
        return bool(runtime.previews())

    def work(self, context: Any) -> Work[Any]:
        return checking.check(context.scene, require_baked=self.require_baked)

    def done(self, context: Any, result: Any) -> None:
        _show(context, objects := checking.formations_in(context.scene), result)
        _note_as_checked(context, objects)
        count = sum(len(report.findings) for report in result)
        self.report({"INFO"}, f"Check: {count or 'no'} finding{'s' * (count != 1)}")


class MUSTER_OT_fix(Action):
    """Repair the selected finding"""

    bl_idname = "muster.fix"
    bl_label = "Fix"
    bl_options = {"UNDO", "INTERNAL"}

    def run(self, context: Any) -> None:
        row = selected_row(context)
        if row is None or row.finding is None:
            raise MusterError("Select a finding")
        checking.repair(_formation_of(row), row.finding)
        row.report.findings.remove(row.finding)
        headings = [each for each in rows if each.finding is None]
        _show(
            context, [_formation_of(each) for each in headings], [each.report for each in headings]
        )


class MUSTER_OT_dismiss(FormationAction):
    """Do not show this warning again for this formation"""

    bl_idname = "muster.dismiss"
    bl_label = "Dismiss"

    def run(self, context: Any) -> None:
        with store.editing(obj := active_object(context)) as edit:
            edit.put(obj.muster, "has_new_rules", False)


class MUSTER_OT_save_report(SaveDialog, Action):
    """Write the last check to a file"""

    bl_idname = "muster.save_report"
    bl_label = "Save Report"

    filter_glob: glob("*.html;*.csv")
    format: EnumProperty(
        name="Format",
        description="The kind of file",
        items=[(".html", "HTML", "One page with plots"), (".csv", "CSV", "A row for each finding")],
    )

    @property
    def ending(self) -> str:  # type: ignore[override]
        return str(self.format)

    @classmethod
    def poll(cls, context: Any) -> bool:
        cls.poll_message_set("Run Check first")
        return selected_row(context) is not None

    def suggested_name(self, context: Any) -> str:
        return "check"

    def run(self, context: Any) -> None:
        write_report(as_path(self.filepath), [row.report for row in rows if row.finding is None])


class MUSTER_OT_use_limits(FormationAction):
    """Replace the limits with a ready set"""

    bl_idname = "muster.use_limits"
    bl_label = "Ready Limits"

    limits: EnumProperty(
        name="Limits",
        description="The set",
        items=[
            (
                name,
                title(name),
                f"Limits for {title(name).lower()}" if name != "none" else "Only overlaps count",
            )
            for name in LIMIT_SETS
        ],
    )

    def run(self, context: Any) -> None:
        active_formation(context).set_limits(self.limits)


class MUSTER_OT_make_safe(LongAction):
    """Change as little as it takes to keep the limits, then check"""

    bl_idname = "muster.make_safe"
    bl_label = "Make Safe"

    shorten: BoolProperty(name="Shorten", description=safety.SHORTEN.tip, options={"SKIP_SAVE"})

    def work(self, context: Any) -> Work[Any]:
        return safety.make_safe(active_object(context), self.shorten, {})

    def done(self, context: Any, result: Any) -> None:
        _show(context, [active_object(context)], [result])
        _note_as_checked(context, checking.formations_in(context.scene))
        for note in result.notes:
            self.report({"INFO"}, note)
        self.report(
            {"INFO" if result.ok else "WARNING"},
            "Check passes" if result.ok else "Some findings could not be mended",
        )


class MUSTER_OT_set_site(Action):
    """Say where on Earth the scene's origin is, for .skyc files"""

    bl_idname = "muster.set_site"
    bl_label = "Set Site"

    place: StringProperty(
        name="Place", description="Latitude and longitude in degrees, such as 47.4979, 19.0402"
    )
    heading: FloatProperty(
        name="Heading", description="The angle from north to +X, clockwise", subtype="ANGLE"
    )
    altitude: StringProperty(name="Altitude", description="Metres above sea level, or empty")

    def invoke(self, context: Any, _event: Any) -> Any:
        now = site.site_of(context.scene)
        self.place, self.heading = (f"{now[0]}, {now[1]}", now.heading) if now else ("", 0)
        self.altitude = f"{now.altitude:g}" if now and now.altitude is not None else ""
        return context.window_manager.invoke_props_dialog(self)

    def run(self, context: Any) -> None:
        try:
            place: list[Any] = [float(part) for part in self.place.replace(",", " ").split()]
            altitude = float(self.altitude) if self.altitude.strip() else None
            latitude, longitude = place or (None, None)
        except ValueError:
            raise MusterError(
                "Give the place as 47.4979, 19.0402, and the altitude as 120"
            ) from None
        context.scene.muster.set_site(latitude, longitude, self.heading % math.tau, altitude)


class VerticalCue(FormationAction):
    """An operator that adds a takeoff or a landing of some height"""

    height: FloatProperty(
        name="Height",
        description="Height of the vertical part",
        default=6,
        min=0.01,
        subtype="DISTANCE",
        options={"SKIP_SAVE"},
    )

    def chosen_height(self, context: Any) -> float:
        given = self.height if self.properties.is_property_set("height") else None
        self.height = height = pads.checked_height(active_object(context), given)
        return height


class MUSTER_OT_add_takeoff(VerticalCue):
    """Add a cue in which every unit climbs straight up from its first slot"""

    bl_idname = "muster.add_takeoff"
    bl_label = "Add Takeoff"

    def run(self, context: Any) -> None:
        editor.add_takeoff(active_formation(context), self.chosen_height(context))


class MUSTER_OT_add_landing(VerticalCue):
    """Add two last cues: back over the first cue's slots, and straight down"""

    bl_idname = "muster.add_landing"
    bl_label = "Add Landing"

    own_pads: BoolProperty(name="Own Pads", description=pads.OWN_PADS.tip, default=True)

    def run(self, context: Any) -> None:
        editor.add_landing(active_formation(context), self.chosen_height(context), self.own_pads)


def register() -> None:
    for event in _EVENTS:
        getattr(bpy.app.handlers, event).append(persistent(_drop_gone))
    manager: Any = bpy.types.WindowManager
    manager.muster_findings = hidden(bpy.props.CollectionProperty, type=MUSTER_PG_finding)
    manager.muster_finding = IntProperty(
        name="Finding", description="Click to go to it", min=0, update=_go_to_finding
    )


def unregister() -> None:
    for event in _EVENTS:
        getattr(bpy.app.handlers, event).remove(_drop_gone)
    rows.clear()
    for name in ("muster_findings", "muster_finding"):
        delattr(bpy.types.WindowManager, name)


CLASSES = (
    MUSTER_PG_finding,
    MUSTER_OT_check,
    MUSTER_OT_fix,
    MUSTER_OT_dismiss,
    MUSTER_OT_save_report,
    MUSTER_OT_use_limits,
    MUSTER_OT_make_safe,
    MUSTER_OT_set_site,
    MUSTER_OT_add_takeoff,
    MUSTER_OT_add_landing,
)
