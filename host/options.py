"""A formation's settings that do not affect its poses: its models, display and bake."""

from ..core import params as p

UNIT = p.table(
    unit_type=p.choice(
        "object",
        "What the units are made of",
        {
            "object": "An object and its children. With none, a built-in marker",
            "collection": "A collection, whose members are variants",
        },
        label="Unit",
    ),
    unit_object=p.reference(
        "object",
        "The object that each unit is a copy of. Empty gives a marker",
        label="Object",
        optional=True,
        when={"unit_type": ("object",)},
    ),
    unit_collection=p.reference(
        "collection",
        "The collection that the units are taken from",
        label="Collection",
        optional=True,
        when={"unit_type": ("collection",)},
    ),
)

DISPLAY = p.table(
    viewport_share=p.factor(
        1, "Share of the units to draw. Renders and bakes have all", keyable=False, label="Viewport"
    ),
    as_points=p.toggle(False, "Draw points in the viewport. Renders and bakes have the models"),
    show_slots=p.toggle(True, "Draw each unit's slot and facing", label="Slots"),
    show_numbers=p.toggle(False, "Draw the number of each slot", label="Slot Numbers"),
    show_units=p.toggle(False, "Draw the number of each unit", label="Unit Numbers"),
    show_anchor=p.toggle(True, "Draw the anchor and its forward arrow", label="Anchor"),
    show_route=p.toggle(True, "Draw the route", label="Route"),
    show_assignment=p.toggle(
        False, "Draw each unit's way into the selected cue", label="Assignment"
    ),
)

_OWN_RANGE = {"bake_scene_range": (False,)}
BAKE = p.table(
    bake_scene_range=p.toggle(True, "Bake the scene's frame range", label="Scene Range"),
    bake_start=p.frame(1, "First frame to bake", label="Start", when=_OWN_RANGE),
    bake_end=p.frame(250, "Last frame to bake", label="End", when=_OWN_RANGE),
    bake_step=p.frame(1, "Frames from one key to the next", low=0.01, label="Step"),
)
