"""The settings that only the host reads: a formation's models, its display and its bake."""

from ...core.model.lists import other_actions
from ...core.schema import params as p

UNIT = p.table(
    unit_type=p.choice(
        "object",
        "What the units are made of",
        {
            "object": "An object and its children. With none, a built-in marker",
            "collection": "A collection, whose members are variants",
            "glow": "A built-in ball of light with a halo, for night shows",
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

WORLD = p.table(
    obstacle=p.reference("mesh", "One object that units keep out of", optional=True),
)

SELECTION = p.table(
    units=p.numbers("The numbers of its units, as they were last known"),
    cue=p.whole(0, "The uid of the cue whose slots it is, or 0", keyable=False, hidden=True),
    slots=p.numbers("Those slots"),
    letters=p.numbers("The letters that those slots make up, if they are whole"),
)
NAMES = p.table(
    given_names=p.text("", "As JSON: the names of units, by their lasting numbers", hidden=True)
)

_SIDES = {"left": "steps to the left", "right": "steps to the right", "back": "steps back"}
SIDE_NAMES = tuple(_SIDES)
GAIT = p.table(
    walk_action=p.reference(
        "action",
        "One cycle of walking, or of flying. Picking one measures it",
        optional=True,
        label="Walk",
    ),
    run_action=p.reference(
        "action", "Takes over from the walk as a unit goes faster", optional=True, label="Run"
    ),
    **{
        f"{side}_action": p.reference(
            "action",
            f"One cycle of {steps}, for a unit that must",
            optional=True,
            label=side.title(),
        )
        for side, steps in _SIDES.items()
    },
    idle_action=p.reference(
        "action",
        "Plays while a unit stands. Empty holds the walk's pose",
        optional=True,
        label="Idle",
    ),
    **other_actions("walk_action"),
    **other_actions("idle_action"),
    glide_action=p.reference(
        "action",
        "Takes over from the wings' beat in a descent",
        optional=True,
        label="Glide",
        when={"cycle_by": ("time",)},
    ),
    climb_effort=p.factor(
        0.5,
        "How much faster wings beat in a steep climb. In a descent they are slower",
        keyable=False,
        label="Climb",
        when={"cycle_by": ("time",)},
    ),
    cycle_by=p.choice(
        "distance",
        "What advances the cycle",
        {
            "distance": "The distance walked, so that feet do not slide",
            "time": "Time, as for wings",
        },
    ),
    stride=p.size(
        1.4, "Distance that one whole cycle covers", keyable=False, when={"cycle_by": ("distance",)}
    ),
    run_stride=p.size(2.6, "The same for the run", keyable=False, when={"cycle_by": ("distance",)}),
    **{
        f"{side}_stride": p.size(0.8, f"The same for {steps}", keyable=False, hidden=True)
        for side, steps in _SIDES.items()
    },
    run_offset=p.factor(
        0,
        "The share of the run at which its feet are as at the walk's start",
        keyable=False,
        hidden=True,
    ),
    variant_gaits=p.text(
        "",
        "As JSON: each model's strides, as shares of those set, and the axis it faces",
        hidden=True,
    ),
    cycle_rate=p.number(
        2, "Cycles per second", low=0, keyable=False, label="Rate", when={"cycle_by": ("time",)}
    ),
    in_step=p.toggle(True, "Start every unit on the same foot. Off gives each a seeded phase"),
    auto_poses=p.toggle(
        True, "Freeze about one pose for each frame of the walk", label="Automatic Poses"
    ),
    frozen_poses=p.whole(
        16,
        "Poses per cycle in the preview and in a cache",
        low=2,
        high=64,
        keyable=False,
        label="Poses",
        when={"auto_poses": (False,)},
    ),
)

DISPLAY = p.table(
    viewport_share=p.factor(
        1, "Share of the units to draw. Renders and bakes have all", keyable=False, label="Viewport"
    ),
    as_points=p.toggle(False, "Draw points in the viewport. Renders and bakes have the models"),
    all_attributes=p.toggle(
        False,
        "Give the instances every attribute, also where no node or material is seen to read it",
    ),
    show_slots=p.toggle(True, "Draw each unit's slot and facing", label="Slots"),
    show_handles=p.toggle(
        True, "Show handles that move, turn and size the selected cue", label="Handles"
    ),
    show_ghost=p.toggle(True, "Draw the selected cue while another is on screen", label="Ghost"),
    show_colors=p.toggle(True, "In Solid shading, draw a dot of each unit's color", label="Colors"),
    show_bars=p.toggle(
        True, "Draw cues and ranges in the Timeline and the Dope Sheet", label="Timeline"
    ),
    show_numbers=p.toggle(False, "Draw the number of each slot", label="Slot Numbers"),
    show_units=p.toggle(False, "Draw the number of each unit", label="Unit Numbers"),
    show_names=p.toggle(False, "Draw the name of each unit", label="Names"),
    show_anchor=p.toggle(True, "Draw the anchor and its forward arrow", label="Anchor"),
    show_route=p.toggle(True, "Draw the route", label="Route"),
    show_detours=p.toggle(False, "Draw the detours that keep units apart", label="Detours"),
    show_violations=p.toggle(
        False, "Mark the units that break a limit on this frame", label="Broken Limits"
    ),
    show_assignment=p.toggle(
        False, "Draw each unit's way into the selected cue", label="Assignment"
    ),
)

_OWN_RANGE = {"bake_scene_range": (False,)}
_KEYED = {"bake_mode": ("keyframes",)}
BAKE = p.table(
    bake_mode=p.choice(
        "keyframes",
        "What the bake makes",
        {
            "keyframes": "A real, keyed object for each unit, to edit or export",
            "cache": "One object that plays stored poses, for any number of units",
        },
        label="Mode",
    ),
    bake_scene_range=p.toggle(True, "Bake the scene's frame range", label="Scene Range"),
    bake_start=p.frame(1, "First frame to bake", label="Start", when=_OWN_RANGE),
    bake_end=p.frame(250, "Last frame to bake", label="End", when=_OWN_RANGE),
    bake_step=p.frame(1, "Frames from one key to the next", low=0.01, label="Step"),
    bake_tolerance=p.distance(
        0,
        "Drop keys while units stay this near to their places. 0 keeps all",
        keyable=False,
        label="Tolerance",
        when=_KEYED,
    ),
    bake_angle_tolerance=p.angle(
        0.01, "The same for rotations", low=0, keyable=False, label="Angle", when=_KEYED
    ),
)
