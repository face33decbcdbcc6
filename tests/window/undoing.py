"""Every sort of field that the sidebar has takes an edit as one undo step."""

import bpy
from driving import drive, pixel, press, redraw, region, show_sidebar, type_in, window
from scenes import box, muster, new, select

widgets = muster("panels.widgets")
# Gives the group that the field shows, and the setting's name.
SHOWN = [lambda: None, ""]


class FieldPanel(bpy.types.Panel):
    """One field alone, so that its place is known"""

    bl_idname, bl_label, bl_category = "MUSTER_PT_field", "Field", "Field"
    bl_space_type, bl_region_type = "VIEW_3D", "UI"

    def draw(self, _context):
        if holder := SHOWN[0]():
            self.layout.use_property_split = True
            widgets.rows(self.layout, holder, SHOWN[1:])


def formation():
    return bpy.data.objects["A"].muster


def field(share=0.55, rows=0):
    side = region("UI")
    return pixel(side.x + side.width * share, side.y + side.height - 43 - 22 * rows)


def pick():
    yield from press("LEFTMOUSE", field(0.8))
    yield from press("RET", field(0.8))


def pick_object():
    for key in ("LEFTMOUSE", "DOWN_ARROW", "RET"):
        yield from press(key, field())


def choose():
    yield from press("LEFTMOUSE", field())
    yield from press("LEFTMOUSE", field(rows=3))


def behavior():
    return formation().behavior_list[0]


def cue():
    return formation().cue_list[1]


EDITS = [
    (behavior, "falloff_selection", pick),
    (lambda: formation().behavior_list[1], "falloff_role", pick),
    (cue, "marker", pick),
    (lambda: formation().cue_list[2].table, "group", pick),
    (cue, "marker", lambda: type_in(field(), "Drop")),
    (formation, "unit_object", pick_object),
    (formation, "facing", choose),
    (cue, "locked", lambda: press("LEFTMOUSE", field(0.42))),
    (cue, "duration", lambda: type_in(field(), "7")),
    (lambda: cue().text, "text", lambda: type_in(field(), "Word")),
]


def undo():
    yield from press("Z", ctrl=True)


def steps():
    yield from show_sidebar()
    made = new("A", count=6)
    made.add_selection("Few", [0, 1]), made.add_role("Lead", count=1), box("Model")
    window().scene.timeline_markers.new("Drop", frame=9)
    made.add_cue("text", 1, text="I")
    with open(path := f"{bpy.app.tempdir}shapes.csv", "w") as file:
        file.write("shape,x,y\na,0,0\na,1,0\nb,0,1\nb,1,1\n")
    made.add_cue("table", 90, path=path, group="a")
    made.cue_list[2].table.group = ""
    made.add_behavior("wave"), made.add_behavior("wave")
    behavior().falloff, made.behavior_list[1].falloff, cue().trigger = "selection", "role", "marker"
    select(made.id_data)
    bpy.utils.register_class(FieldPanel)
    redraw()
    region("UI").active_panel_category = "Field"
    wrong = []
    for holder, name, edit in EDITS:
        SHOWN[:] = holder, name
        before = getattr(holder(), name)
        for seed in (1, 2):
            formation().seed = seed
            with bpy.context.temp_override(window=window()):
                bpy.ops.ed.undo_push(message="Earlier")
        redraw()
        yield from edit()
        assert getattr(holder(), name) != before, f"{name} was not edited"
        yield from undo()
        if (getattr(holder(), name), formation().seed) != (before, 2):
            wrong.append(name)
    assert not wrong, wrong


drive(steps())
