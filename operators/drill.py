"""The venue, places in its words, step-offs, and papers."""

from contextlib import suppress
from typing import Any

from bpy.props import (
    BoolProperty,
    EnumProperty,
    FloatProperty,
    FloatVectorProperty,
    StringProperty,
)

from ..api import drill, papers
from ..core.base.errors import MusterError
from ..core.drill.venue import VENUES, Venue
from ..core.drill.venue_settings import SETTINGS
from ..host.blender import probe
from ..host.stored.active import active_formation, select_only
from ..host.stored.venues import venue_of
from .base import Action, FormationAction, redraw
from .dialogs import Dialog, tell
from .exchange import FileDialog, SaveDialog, glob, paper_field
from .units import OnPicked, cue_on_screen, picked_units

KINDS = {
    "high_school": "High School",
    "college": "College",
    "nfl": "NFL",
    "gym": "Gym",
    "stage": "Stage",
}


def _change(scene: Any, **changes: Any) -> None:
    drill.needed_venue(scene)
    scene.muster.set_venue(**scene.muster.venue | changes)


class MUSTER_OT_set_venue(Action):
    """Say where the drill is. That replaces the venue's lines and bounds"""

    bl_idname = "muster.set_venue"
    bl_label = "Set Venue"

    kind: EnumProperty(
        name="Venue",
        description="The kind of venue",
        items=[
            (kind, label, "A football field" if VENUES[kind].hashes else "A floor of any size")
            for kind, label in KINDS.items()
        ],
    )

    def run(self, context: Any) -> None:
        context.scene.muster.set_venue(self.kind)
        redraw(context)


class MUSTER_OT_edit_venue(Dialog):
    """Change the venue's size, its step, and the names of its sides"""

    bl_idname = "muster.edit_venue"
    bl_label = "Edit Venue"

    size: FloatVectorProperty(
        name="Size (m)", description="The width and the depth within its bounds", size=2, min=0.5
    )
    step: FloatProperty(name="Step (m)", description=SETTINGS["step"].tip, min=0.01, precision=4)
    rounding: FloatProperty(name="Rounding", description=SETTINGS["rounding"].tip, min=0.01)
    left: StringProperty(name="Left Side", description="The name of the audience's left")
    right: StringProperty(name="Right Side", description="The name of the audience's right")

    def suggest(self, scene: Any) -> None:
        if venue := venue_of(scene):
            left, front, right, back = venue.bounds
            self.size, self.left, self.right = (right - left, back - front), *venue.sides
            self.step, self.rounding = venue.step, venue.rounding

    def run(self, context: Any) -> None:
        old, (width, depth) = drill.needed_venue(context.scene), (round(e, 4) for e in self.size)
        own = {"step": round(self.step, 6), "rounding": round(self.rounding, 6)}
        own |= {"sides": (self.left, self.right)}
        left, front, right, back = old.bounds
        if abs(right - left - width) + abs(back - front - depth) < 1e-3:
            _change(context.scene, **own)
        elif old.hashes:
            _change(context.scene, bounds=(-width / 2, -depth / 2, width / 2, depth / 2), **own)
        else:
            context.scene.muster.set_venue(old.kind, size=(width, depth), **own)


class MUSTER_OT_edit_venue_line(Dialog):
    """Add, move or rename one of the lines that places count from. An empty name removes it"""

    bl_idname = "muster.edit_venue_line"
    bl_label = "Venue Line"

    old: StringProperty(options={"HIDDEN", "SKIP_SAVE"})
    lines: EnumProperty(
        name="Runs",
        description="The way that it runs",
        items=[
            ("side_lines", "Front to Back", "On both sides, as a yard line"),
            ("depth_lines", "Side to Side", "As a sideline or a hash"),
        ],
    )
    name: StringProperty(name="Name", description="As sheets print it")
    steps: FloatProperty(name="Steps", description="From the middle, or behind the front bound")

    def _origin(self, venue: Venue) -> float:
        return venue.bounds[1] * (self.lines == "depth_lines")

    def suggest(self, scene: Any) -> None:
        self.name = self.old
        for lines in ("side_lines", "depth_lines") if (venue := venue_of(scene)) else ():
            if venue and (at := dict(getattr(venue, lines)).get(self.old)) is not None:
                self.lines = lines
                self.steps = (at - self._origin(venue)) / venue.step

    def run(self, context: Any) -> None:
        venue = drill.needed_venue(context.scene)
        own = {
            lines: {name: at for name, at in getattr(venue, lines) if name != self.old}
            for lines in ("side_lines", "depth_lines")
        }
        if self.name.strip():
            own[self.lines][self.name] = self._origin(venue) + round(self.steps, 4) * venue.step
        _change(context.scene, **own)


class MUSTER_OT_add_venue_mesh(Action):
    """Add an object with the venue's floor and lines, for renders"""

    bl_idname = "muster.add_venue_mesh"
    bl_label = "Add Venue Mesh"

    def run(self, context: Any) -> None:
        context.scene.muster.add_venue_mesh()


class MUSTER_OT_add_name_labels(FormationAction):
    """Add an object with each unit's name over it, for renders, or bring that up to date"""

    bl_idname = "muster.add_name_labels"
    bl_label = "Add Name Labels"

    def run(self, context: Any) -> None:
        active_formation(context).add_name_labels()


def _one_picked(context: Any) -> int:
    if len(units := picked_units(context)) != 1:
        raise MusterError("Pick one unit")
    return int(units[0])


class MUSTER_OT_place_unit(OnPicked):
    """Type the picked unit's place in the cue on screen"""

    bl_idname = "muster.place_unit"
    bl_label = "Place"

    place: StringProperty(name="Place", description="In the venue's words. One phrase will do")

    def invoke(self, context: Any, event: Any) -> Any:
        with suppress(MusterError), probe.session():
            self.place = cue_on_screen(context).place_of(_one_picked(context))
        return context.window_manager.invoke_props_dialog(self, width=760)

    def run(self, context: Any) -> None:
        cue_on_screen(context).place(_one_picked(context), self.place)


class MUSTER_OT_step_off(OnPicked):
    """Have the picked units wait some counts before they set off into the cue on screen"""

    bl_idname = "muster.step_off"
    bl_label = "Step Off Late"

    counts: FloatProperty(name="Wait", description=drill.WAIT.tip, default=2, min=0, step=100)

    def invoke(self, context: Any, event: Any) -> Any:
        return context.window_manager.invoke_props_dialog(self)

    def run(self, context: Any) -> None:
        cue_on_screen(context).step_off(picked_units(context), self.counts)


class MUSTER_OT_import_drill(FileDialog, Action):
    """Make a formation from an OpenMarch or CalChart file, or a table of players and sets"""

    bl_idname = "muster.import_drill"
    bl_label = "Import Drill"

    filter_glob: glob("*.dots;*.shw;*.csv;*.tsv;*.txt")

    def run(self, context: Any) -> None:
        formation = context.scene.muster.import_drill(self.filepath)
        select_only(context, formation.id_data)
        tell(self, formation.import_notes)


class _PaperDialog(SaveDialog, FormationAction):
    """Writes sheets or charts"""

    changed: BoolProperty(
        name="Changes Only", description=papers.CHANGED.tip, options={"SKIP_SAVE"}
    )
    paper: paper_field()


class MUSTER_OT_export_sheet(_PaperDialog):
    """Write each unit's place in every set, to print or as a table"""

    bl_idname = "muster.export_sheet"
    bl_label = "Export Coordinate Sheet"

    filter_glob: glob("*.pdf;*.csv")
    format: EnumProperty(
        name="Format",
        description="The kind of file",
        items=[(".pdf", "PDF", "A card for each unit"), (".csv", "CSV", "One table")],
    )

    @property
    def ending(self) -> str:  # type: ignore[override]
        return str(self.format)

    def run(self, context: Any) -> None:
        active_formation(context).export_sheet(self.filepath, self.changed, self.paper)


class MUSTER_OT_export_charts(_PaperDialog):
    """Write a PDF with a page for each set"""

    bl_idname = "muster.export_charts"
    bl_label = "Export Charts"
    ending = ".pdf"

    filter_glob: glob("*.pdf")
    picked: BoolProperty(
        name="Picked Units", description="Each picked unit's own charts", options={"SKIP_SAVE"}
    )

    def suggested_name(self, context: Any) -> str:
        return f"{SaveDialog.suggested_name(self, context)}-charts"

    def run(self, context: Any) -> None:
        if self.picked and not len(picked_units(context)):
            raise MusterError("No unit is picked")
        units = picked_units(context) if self.picked else None
        active_formation(context).export_charts(self.filepath, units, self.changed, self.paper)


CLASSES = (
    MUSTER_OT_set_venue,
    MUSTER_OT_edit_venue,
    MUSTER_OT_edit_venue_line,
    MUSTER_OT_add_venue_mesh,
    MUSTER_OT_add_name_labels,
    MUSTER_OT_place_unit,
    MUSTER_OT_step_off,
    MUSTER_OT_import_drill,
    MUSTER_OT_export_sheet,
    MUSTER_OT_export_charts,
)
