"""Import and export."""

from pathlib import Path
from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, FloatProperty, StringProperty

from ..api import flight_files, game_files, scene_files
from ..api.flight_files import FORCE, RATE
from ..api.papers import PAPER
from ..core.base.work import finish
from ..host.blender import exporters
from ..host.stored.active import active_formation, active_object, select_only
from .base import Action, FormationAction
from .items import selected_cue


class FileDialog:
    """`ending` is added to a name that is to be written."""

    ending = ""

    filepath: StringProperty(name="File Path", description="The file", subtype="FILE_PATH")

    def suggested_name(self, context: Any) -> str:
        return (
            str(bpy.path.clean_name(active_object(context).name))
            if active_formation(context)
            else "muster"
        )

    def invoke(self: Any, context: Any, event: Any) -> Any:
        if self.ending:
            self.filepath = str(
                Path(self.filepath or bpy.data.filepath).parent
                / (self.suggested_name(context) + self.ending)
            )
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def check(self, context: Any) -> bool:
        before = self.filepath
        if self.ending and Path(before).name:
            known = Path(before).suffix.lower() in (
                *exporters.FORMATS,
                ".zip",
                ".skyc",
                ".csv",
                ".pdf",
                ".kmz",
                self.ending,
            )
            self.filepath = (
                str(Path(before).with_suffix(self.ending)) if known else before + self.ending
            )
        return bool(self.filepath != before)


class SaveDialog(FileDialog):
    """A file dialog that warns before overwriting"""

    bl_options: Any = {"REGISTER"}

    check_existing: bpy.props.BoolProperty(
        name="Check Existing",
        description="Warn before overwriting",
        default=True,
        options={"HIDDEN"},
    )


def paper_field() -> Any:
    items = [(name, label, label) for name, label in PAPER.choices.items()]
    return EnumProperty(name="Paper", description=PAPER.tip, items=items)


def glob(pattern: str) -> Any:
    return StringProperty(
        name="Filter", description="The files to show", default=pattern, options={"HIDDEN"}
    )


class MUSTER_OT_import_trajectories(FileDialog, Action):
    """Make a formation from a .skyc file, a Skybrush ZIP, or a table of units, times and places"""

    bl_idname = "muster.import_trajectories"
    bl_label = "Import Trajectories"

    filter_glob: glob("*.skyc;*.zip;*.csv;*.tsv;*.txt")
    straight: BoolProperty(name="Straight", description="Go straight and evenly from row to row")

    def run(self, context: Any) -> None:
        formation = context.scene.muster.import_trajectories(self.filepath, self.straight)
        select_only(context, formation.id_data)


class MUSTER_OT_export_trajectories(SaveDialog, FormationAction):
    """Write the active formation's trajectories and lights for Skybrush, if they keep the limits"""

    bl_idname = "muster.export_trajectories"
    bl_label = "Export Trajectories"

    filter_glob: glob("*.zip;*.skyc")
    format: EnumProperty(
        name="Format",
        description="The kind of file",
        items=[
            (".zip", "ZIP of CSV Files", "Places and colors at one rate, for Skybrush Studio"),
            (".skyc", "Skybrush Show", "The whole show, with light programs, cues and limits"),
        ],
    )
    rate: FloatProperty(
        name="Rate", description=RATE.tip, default=RATE.default, min=RATE.low, max=RATE.high
    )
    force: BoolProperty(name="Force", description=FORCE.tip, options={"SKIP_SAVE"})
    yaw: BoolProperty(name="Yaw", description=flight_files.YAW.tip)

    @property
    def ending(self) -> str:  # type: ignore[override]
        return str(self.format)

    def run(self, context: Any) -> None:
        report = finish(
            flight_files.export(
                active_object(context), self.filepath, self.rate, self.force, self.yaw
            )
        )
        for note in report.notes:
            self.report({"WARNING"}, note)
        if not report.notes:
            self.report({"INFO"}, "The file keeps the limits")


class MUSTER_OT_export_flight_plan(SaveDialog, FormationAction):
    """Write the fleet, the flown area, the limits and the findings, for a client or an authority"""

    bl_idname = "muster.export_flight_plan"
    bl_label = "Export Flight Plan"

    filter_glob: glob("*.pdf;*.kmz")
    format: EnumProperty(
        name="Format",
        description="The kind of file",
        items=[(".pdf", "PDF", "Pages to print"), (".kmz", "KMZ", "For a map. It needs the site")],
    )
    paper: paper_field()

    @property
    def ending(self) -> str:  # type: ignore[override]
        return str(self.format)

    def suggested_name(self, context: Any) -> str:
        return f"{SaveDialog.suggested_name(self, context)}-flight-plan"

    def run(self, context: Any) -> None:
        active_formation(context).export_flight_plan(self.filepath, self.paper)


class MUSTER_OT_export_cue(SaveDialog, FormationAction):
    """Write the selected cue's places and colors as a Skybrush formation CSV"""

    bl_idname = "muster.export_cue"
    bl_label = "Export Cue"
    ending = ".csv"

    filter_glob: glob("*.csv")

    def run(self, context: Any) -> None:
        selected_cue(context).export(self.filepath)


_FORMATS = [
    (".glb", "glTF Binary", "One .glb file"),
    (".gltf", "glTF Separate", "A .gltf file with its data beside it"),
    (".fbx", "FBX", "One .fbx file"),
    (".abc", "Alembic", "One .abc file"),
    (".usdc", "USD", "One .usdc file"),
]


class MUSTER_OT_export(SaveDialog, FormationAction):
    """Write the active formation's units as objects with one animation clip"""

    bl_idname = "muster.export"
    bl_label = "Export Animation"

    filter_glob: glob(";".join(f"*{ending}" for ending, *_ in _FORMATS))
    format: EnumProperty(
        name="Format",
        description="The kind of file",
        items=lambda _self, _context: [each for each in _FORMATS if exporters.exporter(each[0])],
    )

    @property
    def ending(self) -> str:  # type: ignore[override]
        return str(self.format)

    def run(self, context: Any) -> None:
        for note in finish(scene_files.scene_file(active_object(context), self.filepath)):
            self.report({"WARNING"}, note)


class MUSTER_OT_export_instanced(SaveDialog, FormationAction):
    """Write a folder that Godot and three.js play with one draw call for each material"""

    bl_idname = "muster.export_instanced"
    bl_label = "Export Instanced"

    def invoke(self, context: Any, event: Any) -> Any:
        beside = Path(self.filepath or bpy.data.filepath).parent
        self.filepath = str(beside / self.suggested_name(context))
        return SaveDialog.invoke(self, context, event)

    def run(self, context: Any) -> None:
        for note in finish(game_files.instanced_files(active_object(context), self.filepath)):
            self.report({"WARNING"}, note)


class MUSTER_OT_export_layouts(SaveDialog, FormationAction):
    """Write the cues' slots, timing and matches as JSON, for a game's own movement code"""

    bl_idname = "muster.export_layouts"
    bl_label = "Export Layouts"
    ending = ".json"

    filter_glob: glob("*.json")
    up: EnumProperty(
        name="Up",
        description=game_files.UP.tip,
        items=[(name, name.upper(), tip) for name, tip in game_files.UP.choices.items()],
    )

    def run(self, context: Any) -> None:
        for note in finish(game_files.layouts(active_object(context), self.filepath, self.up)):
            self.report({"WARNING"}, note)


CLASSES = (
    MUSTER_OT_import_trajectories,
    MUSTER_OT_export_trajectories,
    MUSTER_OT_export_flight_plan,
    MUSTER_OT_export_cue,
    MUSTER_OT_export,
    MUSTER_OT_export_instanced,
    MUSTER_OT_export_layouts,
)
