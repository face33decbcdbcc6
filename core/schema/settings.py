"""The settings that every formation, cue, behavior, route and role has, whatever its kind."""

import math
from typing import Any

from ..base.arrays import Array
from ..base.easing import CRUISE
from ..base.limits import MAX_UNITS
from ..base.signals import Signal
from . import params as p
from .overrides import Override
from .params import Affects
from .values import Settings, Vector

# Names that the stored items and their handles use for themselves.
STRUCTURE = ("name", "label", "kind", "layout", "uid", "behaviors", "set", "key", "remove", "index")

_FACING, _LOOK = p.Affects.FACING, p.Affects.LOOK

ZERO = (0.0, 0.0, 0.0)
WHITE = (1.0, 1.0, 1.0, 1.0)

FACINGS = {
    "formation": "Face the way the formation faces",
    "travel": "Face the way each unit moves, and keep that heading when it stops",
    "target": "Face an object",
    "outward": "Face away from the layout's center",
    "inward": "Face the layout's center",
    "slot": "Follow the layout's own normal or tangent",
    "angle": "Face a given way",
}
# The name of a cue's own shape, among its parts.
FIRST_PART = "Part 1"


def _facing_angle() -> Any:
    tip = "The turn from the formation's front, counterclockwise"
    return p.angle(
        0, tip, keyable=False, label="Angle", when={"facing": ("angle",)}, affects=_FACING
    )


_AXES = {axis: f"The model faces {axis.upper()}" for axis in ("-y", "y", "x", "-x", "z", "-z")}


class FormationSettings(Settings):
    """What holds for all of a formation's units."""

    unit_scale: Signal[float] = p.number(
        1, "Size of every unit, on top of the model's own", low=0, label="Scale", affects=_LOOK
    )
    unit_radius: float = p.distance(
        0.25,
        "Room that a unit needs. Picking a model measures it, unless you have set it",
        keyable=False,
        label="Radius",
    )
    unit_length: float = p.distance(
        0,
        "From nose to tail, for a body that is longer than it is wide. "
        "Picking a model measures it, unless you have set it",
        keyable=False,
        label="Length",
    )
    turn_radius: float = p.distance(
        0,
        "The tightest bend that a unit can make. 0 is no such limit",
        keyable=False,
        overridden_by=Override.FLYING,
    )
    unit_acceleration: float = p.number(
        4,
        "How hard bodies speed up, turn and brake. Flyers have no such limit until you set it",
        low=0.001,
        unit="acceleration",
        time="acceleration",
        keyable=False,
        label="Acceleration",
        overridden_by=Override.MARCHING,
    )
    discipline: Signal[float] = p.factor(
        1,
        "1 is a parade. Toward 0, each unit has its own reaction time, pace and place, as in a mob",
    )
    own_acceleration: bool = p.toggle(False, "Whether the user has set that", hidden=True)
    forward: str = p.choice(
        "-y",
        "The way the model faces as it stands in the scene",
        _AXES,
        affects=_LOOK,
    )
    whole_collection: bool = p.toggle(
        False,
        "Use the collection as one model, not each member as a variant",
        label="One Model",
        affects=_LOOK,
    )
    member_order: str = p.choice(
        "random",
        "Which member of a collection each unit is a copy of",
        {
            "random": "Any, by the seed",
            "list": "One after the other, as they were added to it",
            "name": "One after the other, by their names",
            "x": "One after the other, as they stand from left to right",
        },
        label="Members",
        affects=_LOOK,
    )
    fit_units: bool = p.toggle(
        False, "Size the units to each cue's spacing, so that they nearly touch", affects=_LOOK
    )
    vary_scale: Signal[float] = p.factor(
        0, "Random difference in size between units", affects=_LOOK
    )
    vary_turn: Signal[float] = p.angle(
        0, "Random turn of each unit about its upright axis", low=0, high=6.2832, affects=_LOOK
    )
    seed: int = p.seed("Picks other variants, sizes and turns", affects=_LOOK)
    facing: str = p.choice(
        "formation",
        "Where the units look",
        FACINGS,
        affects=_FACING,
        overridden_by=Override.CUES_FACE,
    )
    facing_angle: float = _facing_angle()
    own_facing: bool = p.toggle(False, "Whether the user has set that", hidden=True)
    facing_target: Signal[Array] | None = p.reference(
        "object",
        "The object that Target facing looks at",
        optional=True,
        label="Target",
        affects=_FACING,
    )
    audience: Signal[Array] | None = p.reference(
        "object", "A camera or another object where people stand and watch", optional=True
    )
    pitch: bool = p.toggle(
        True, "Point up and down too, as flyers do", affects=_FACING, overridden_by=Override.GROUND
    )
    bank: Signal[float] = p.factor(
        0,
        "Lean into turns: 1 is an aircraft's balanced turn",
        when={"pitch": (True,)},
        overridden_by=Override.GROUND,
        affects=_FACING,
    )
    turn_speed: float = p.angle(
        8,
        "Fastest turn of a unit, per second",
        low=0.01,
        time="speed",
        keyable=False,
        affects=_FACING,
    )
    least_move: float = p.distance(
        0.3,
        "With Travel facing, a unit does not turn round for a shorter move",
        keyable=False,
        affects=_FACING,
    )
    halt_facing: str = p.choice(
        "auto",
        "With Travel facing, where a unit looks once it has halted",
        {
            "auto": "To the front under orders, and else as it came",
            "keep": "As it came",
            "front": "To the formation's front",
        },
        label="At a Halt",
        affects=_FACING,
    )
    obstacles: bool | None = p.reference(
        "collection", "A collection of meshes that units keep out of", optional=True
    )
    ground: Signal[Any] | None = p.reference("mesh", "A terrain that units stand on", optional=True)
    more_ground: bool | None = p.reference(
        "collection", "More meshes to stand on, such as bridges", optional=True
    )
    max_slope: float = p.angle(
        math.pi / 4,
        "Steeper ground is an obstacle",
        low=0.01,
        high=1.5708,
        keyable=False,
        overridden_by=Override.FLYING,
    )
    tilt: Signal[float] = p.factor(
        0,
        "How much units lean with the ground's slope",
        affects=_LOOK,
        overridden_by=Override.FLYING,
    )
    unit_height: float = p.size(
        1.8, "A walker passes under anything higher", keyable=False, label="Height"
    )
    movement: str = p.choice(
        "auto",
        "How units avoid obstacles and each other",
        {
            "auto": "Fly if a layout has height or there are boids, and else walk",
            "walk": "On the level, or on the ground",
            "fly": "In three dimensions",
        },
    )
    time_origin: float = p.moment(
        1,
        "Frame on which behaviors, steering and walks begin, whatever the scene's range",
        follows=False,
    )
    time_scale: float = p.number(
        1,
        "Stretches the times that have no setting: setting off and halting under orders or in a "
        "chase, falling, closing ranks and switching lights",
        low=0.001,
        high=1000,
        time="length",
        keyable=False,
    )
    unit_ids: Array = p.numbers("Each unit's lasting number, once some have left or joined", low=0)
    next_unit_id: int = p.whole(0, "The next one to give out", keyable=False, hidden=True)
    unit_ids_for: int = p.whole(
        0, "The largest count of a cue when that was", high=MAX_UNITS, keyable=False, hidden=True
    )
    loop: float = p.length(0, "Frames after which every behavior repeats exactly. 0 is no loop")
    keep_apart: str = p.choice(
        "auto",
        "Plan small detours, so that units meet neither each other nor obstacles",
        {
            "auto": "On for bodies: with a character, a ground, obstacles, steering, orders, "
            "casualties, a detachment, a snaking route, a turn radius or a limit on distance",
            "on": "Always",
            "off": "Units keep to their ways, whatever they meet",
        },
        affects=Affects.DETOURS,
    )
    trail_frames: float = p.length(
        0,
        "Draw each unit's way of so many frames behind it. 0 is no trail",
        high=500,
        label="Trail",
        affects=_LOOK,
    )
    trail_width: float = p.number(
        0.5,
        "A trail's width, as a share of its unit's",
        low=0,
        soft=(0, 2),
        keyable=False,
        label="Width",
        affects=_LOOK,
    )
    link_distance: Signal[float] = p.distance(
        0,
        "Join units that are nearer than this with lines. 0 is no link",
        label="Links",
        affects=_LOOK,
    )
    link_count: int = p.whole(
        4,
        "The most links of one unit",
        low=1,
        high=16,
        keyable=False,
        label="Per Unit",
        affects=_LOOK,
    )
    link_width: float = p.number(
        0.2,
        "A link's width, as a share of its units'",
        low=0,
        soft=(0, 2),
        keyable=False,
        label="Width",
        affects=_LOOK,
    )
    emit_every: float = p.length(
        0,
        "Frames from one burst to the next. 0 is no emitter",
        label="Every",
        when={"emit_every_beats": (0.0,)},
        affects=_LOOK,
    )
    emit_every_beats: float = p.beats("Beats from one burst to the next", affects=_LOOK)
    emit_lifetime: float = p.length(
        48,
        "Frames after which a burst ends",
        low=0.01,
        label="Lifetime",
        when={"emit_lifetime_beats": (0.0,)},
        affects=_LOOK,
    )
    emit_lifetime_beats: float = p.beats("Beats after which a burst ends", affects=_LOOK)
    emit_bursts: int = p.whole(
        0, "How many bursts there are. 0 never ends", keyable=False, label="Bursts", affects=_LOOK
    )
    emit_turn: float = p.angle(
        0, "The turn from one burst to the next", keyable=False, label="Turn", affects=_LOOK
    )
    emit_aim: Signal[Array] | None = p.reference(
        "object",
        "Point each burst at this object as it starts",
        optional=True,
        label="Aim",
        affects=_LOOK,
    )
    priority: int = p.whole(
        0,
        "Where formations meet, the lower one gives way. Equals share the detour",
        low=-100,
        high=100,
        keyable=False,
        overridden_by=Override.NOT_APART,
        affects=Affects.DETOURS,
    )


_STAGGER_ORDERS = {
    "x": "Along X",
    "y": "Along Y, from the front",
    "z": "From the bottom up",
    "center": "From the center outward",
    "index": "By unit number",
    "random": "In random order",
}
TEXT_PARTS = {
    part: f"By the {part}s of a text, and else along X" for part in ("letter", "word", "line")
}
_GRADIENT = {"coloring": ("gradient",)}
_SHAPED = {"falloff": ("sphere", "box", "linear")}


class WhoSettings(Settings):
    """Which units an item is for. With none of these, it is for all."""

    roles: str = p.text("", "Only the units of these roles, separated by commas")
    selection: str = p.text("", "Only the units of this stored selection")
    inside: Signal[Any] | None = p.reference(
        "volume", "Only those inside this closed mesh or empty, at the start", optional=True
    )


class ShareSettings(WhoSettings):
    """The same, or a random part of those."""

    count: int = p.whole(
        0,
        "How many of them. 0 is all",
        high=MAX_UNITS,
        keyable=False,
        when={"use_share": (False,)},
    )
    use_share: bool = p.toggle(False, "Take a share of them, not a count", label="By Share")
    share: float = p.factor(0.25, "Share of them", keyable=False, when={"use_share": (True,)})
    seed: int = p.seed("Picks other units")


class CueSettings(WhoSettings):
    """What every cue has, whatever its layout."""

    count: int = p.whole(25, "Number of slots", high=MAX_UNITS, soft=(1, 10_000), keyable=False)
    auto_count: bool = p.toggle(
        True, "Take the count from the layout's own points, or the cue before"
    )
    pads_behind: int = p.whole(
        0,
        "How many of an aircraft's pads stand in rows behind the first cue's layout",
        high=MAX_UNITS,
        keyable=False,
    )
    reuse: str = p.choice(
        "none",
        "Take the slots of another cue in place of a layout",
        {
            "none": "Use this cue's own layout",
            "home": "Return every unit to its own slot of the first cue",
            "first": "The first cue's slots, matched afresh",
            "previous": "Keep every unit in its slot of the cue before",
        },
    )
    start: float = p.moment(
        1, "Frame on which the morph begins", when={"trigger": ("frame", "moment")}
    )
    duration: float = p.length(
        48,
        "Frames that the morph takes",
        low=0.01,
        soft=(1, 500),
        when={"speed": (0.0,), **p.IN_FRAMES},
    )
    duration_beats: float = p.beats(
        "Beats that the morph takes. It advances by beats", when={"speed": (0.0,)}
    )
    speed: float = p.speed(
        0,
        "Top speed of the fastest unit, which then sets the duration. 0 is no such rule",
        keyable=False,
    )
    easing: str = p.choice(
        "smooth",
        "How the morph speeds up and slows down",
        {**p.easing("smooth", "").choices, "keyed": "As the keys of its progress say", **CRUISE},
    )
    overshoot: float = p.overshoot()
    ramp: float = p.number(
        0,
        "The share of its time in which it speeds up, and again brakes. 0 goes by the acceleration",
        low=0,
        high=0.5,
        keyable=False,
        when={"easing": ("cruise",)},
    )
    progress: Signal[float] = p.number(
        1,
        "How far the units have come. The morph lasts from its first key to its last",
        low=-1,
        high=2,
        soft=(0, 1),
        when={"easing": ("keyed",)},
    )
    way: str = p.choice(
        "straight",
        "How units travel to their slots",
        {
            "straight": "Each in a straight line",
            "turn": "Swing about a pivot, so that ranks keep their length",
            "follow": "Follow the leader, along the old shape and into the new",
        },
    )
    trigger: str = p.choice(
        "frame",
        "What starts the morph",
        {
            "frame": "A frame",
            "marker": "A timeline marker",
            "waypoint": "The group reaching a waypoint",
            "arrival": "The group reaching the end of its route",
            "proximity": "An object coming within a distance of the anchor",
            "order": "An order beginning",
            "order_end": "An order ending",
            "moment": "A beat, or the start or end of another item",
        },
    )
    marker: str = p.text("", "Name of the timeline marker", when={"trigger": ("marker",)})
    lead: float = p.frame(
        0,
        "Frames before the marker on which the morph begins",
        time="length",
        when={"trigger": ("marker",)},
    )
    locked: bool = p.toggle(False, "Make Safe keeps its arrival, as it does for a cue on a marker")
    phase: str = p.choice(
        "show",
        "Its part in a flight. Pads nearer than the limit on distance are flown in layers",
        {
            "show": "A figure",
            "takeoff": "Climb into layers, the highest first",
            "return": "Gather in layers",
            "landing": "Come down from layers, the lowest first",
        },
    )
    waypoint: int = p.whole(
        1, "Number of the waypoint, from 0", keyable=False, when={"trigger": ("waypoint",)}
    )
    order: int = p.whole(
        0,
        "Number of the order, from 0",
        low=-1,
        keyable=False,
        when={"trigger": ("order", "order_end")},
    )
    trigger_object: Signal[Array] | None = p.reference(
        "object", "The object to wait for", label="Object", when={"trigger": ("proximity",)}
    )
    trigger_distance: float = p.distance(
        5,
        "How near it must come",
        keyable=False,
        label="Distance",
        when={"trigger": ("proximity",)},
    )
    assignment: str = p.choice(
        "optimal",
        "Which unit takes which slot",
        {
            "optimal": "Least total travel. In a plain morph no two units collide",
            "index": "Unit 0 takes slot 0, and so on",
            "ranks": "Keep the order from front to back and from left to right",
            "random": "Shuffle the units",
        },
    )
    sort_sections: bool = p.toggle(
        True,
        "Sections take their runs of slots in the order of least travel, and not of their list",
    )
    mirror: bool = p.toggle(
        False, "Make the slots symmetric about the formation's Y axis, and mirror nudges and vias"
    )
    spread: bool = p.toggle(
        False, "Lay art or a mesh out for the widest least gap, and leave out what is black"
    )
    keep_size: bool = p.toggle(False, "Make Safe uses fewer drones in place of a larger figure")
    face_audience: bool = p.toggle(
        False, "Stand the figure upright, and turn it to the audience", label="Face"
    )
    perspective: bool = p.toggle(
        False, "Stretch the figure so that it has its true shape as the audience sees it"
    )
    climb_weight: float = p.number(
        1,
        "How many times as much a way up or down counts in the match",
        low=1,
        high=20,
        keyable=False,
        when={"assignment": ("optimal",)},
    )
    keep_within: float = p.distance(
        0, "A unit this near to a slot keeps it. 0 matches every unit", keyable=False
    )
    own_places: bool = p.toggle(
        False,
        "Give each unit the custom point with its number, as adopted objects have where they stood",
    )
    spare: str = p.choice(
        "hide",
        "What units without a slot do",
        {
            "hide": "Shrink away",
            "park": "Wait, dark, in a grid on the ground",
            "hover": "Wait, dark, in free air near the figure",
            "leave": "Wait, dark, at a place that you name, such as the wings",
        },
        overridden_by=Override.AIRCRAFT,
    )
    spare_place: Vector = p.vector(
        (10.0, 0.0, 0.0),
        "Where they wait, in the formation's own space. With Mirror, half wait on the other side",
        unit="distance",
        keyable=False,
        label="Place",
        or_object="spare_object",
        when={"spare": ("leave",)},
    )
    spare_object: Signal[Array] | None = p.reference(
        "object",
        "Wait at this object instead",
        optional=True,
        label="Object",
        when={"spare": ("leave",)},
    )
    stagger: float = p.length(
        0,
        "Frames between the first and the last unit to leave, up to 80% of the duration. "
        "Stagger gives up the no-collision bound",
    )
    stagger_order: str = p.choice(
        "x", "Who leaves first", _STAGGER_ORDERS | TEXT_PARTS, label="Order"
    )
    stagger_reverse: bool = p.toggle(False, "Leave in the opposite order", label="Reverse")
    falloff: str = p.choice(
        "none",
        "Each unit sets off when this shape first reaches its new slot. It replaces the stagger",
        {
            "none": "No shape",
            "sphere": "The object's unit sphere",
            "box": "The object's box, from -1 to 1",
            "linear": "All that is behind the object, along its X axis",
        },
        label="Swept By",
    )
    falloff_object: Signal[Array] | None = p.reference(
        "object", "The object that sweeps over the slots", label="Object", when=_SHAPED
    )
    lift: Signal[float] = p.distance(
        0, "Height that units rise to halfway through the morph", low=-p.HUGE
    )
    bow: Signal[float] = p.number(
        0, "Curve each unit's way sideways, as a share of its length", soft=(-1, 1)
    )
    space: str = p.choice(
        "formation",
        "What its slots go with",
        {
            "formation": "The formation's object and its route",
            "world": "Nothing: they stay where their source is. Flyers perch there",
        },
    )
    offset: Signal[Vector] = p.vector(ZERO, "Move the layout", unit="distance")
    rotation: Signal[Vector] = p.vector(ZERO, "Turn the layout", unit="angle")
    scale: Signal[float] = p.number(
        1, "Scale the layout", low=1e-4, overridden_by=Override.MIN_SPACING
    )
    unit_scale: Signal[float] = p.number(
        1, "Size of the units in this cue, on top of the formation's", low=0, affects=_LOOK
    )
    jitter: Signal[float] = p.distance(
        0, "Largest random shift of a slot, within the layout's own line or plane"
    )
    touch_ups: Array = p.numbers("Six numbers for each nudged or hidden unit")
    vias: Array = p.numbers("For each via: its number of units, its time, its point and its units")
    step_offs: Array = p.numbers("For each unit that steps off late: its number, and the counts")
    notes: str = p.text("", "What its chart says besides", affects=p.Affects.LOOK)
    touched_shape: str = p.text("", "The shape whose slots were touched up", hidden=True)
    cue_seed: int = p.seed(
        "Picks another jitter, random stagger and random assignment", label="Seed"
    )
    min_spacing: Signal[float] = p.distance(
        0, "Scale the layout up until no two slots are nearer than this"
    )
    coloring: str = p.choice(
        "layout",
        "Where the slots' colors come from",
        {
            "layout": "The layout's own colors, or else the roles'",
            "color": "One color",
            "gradient": "A gradient between two colors",
        },
        affects=_LOOK,
    )
    color: Signal[Vector] = p.color(
        WHITE, "Color of the slots", when={"coloring": ("color", "gradient")}, affects=_LOOK
    )
    color_end: Signal[Vector] = p.color(
        (0.05, 0.3, 1.0, 1.0), "Color at the far end", label="End", when=_GRADIENT, affects=_LOOK
    )
    gradient: str = p.choice(
        "x",
        "Direction of the gradient",
        _STAGGER_ORDERS,
        label="Along",
        when=_GRADIENT,
        affects=_LOOK,
    )
    dark: bool = p.toggle(
        False,
        "Switch each unit's light off while it flies into this cue",
        label="Dark in Flight",
        affects=_LOOK,
    )
    facing: str = p.choice(
        "inherit",
        "Where the units look in this cue",
        {"inherit": "As the formation says", **FACINGS},
        affects=_FACING,
    )
    facing_angle: float = _facing_angle()


_RANGED = {"use_range": (True,)}
FALLOFFS = {
    "none": "Every unit",
    "sphere": "Units inside the object's unit sphere",
    "box": "Units inside the object's box, from -1 to 1",
    "linear": "Fade in along the object's X axis, from -1 to 1",
    "role": "Units of a role",
    "index": "A range of unit numbers",
    "random": "A random share of the units",
    "selection": "The units of a stored selection",
    "noise": "Drifting patches",
    "image": "Where an image is bright. It lies in the object's XY plane, from -1 to 1",
    "curve": "Units near a curve",
    "mesh": "Units inside a closed mesh",
    "letters": "Units in some letters of a text",
    "words": "Units in some words of a text",
    "color": "Units in the slots of one color of the art",
    "part": "Units in one part of a cue",
    "sound": "All units by a sound's loudness, or each by its band of the spectrum",
}
_HEARD = {"falloff": ("sound",)}
_ALONG = {
    **{axis: f"Along {axis.upper()}" for axis in "xyz"},
    "distance": "From the middle outward",
    "index": "In the layout's own order",
}


class FalloffSettings(Settings):
    """How strongly a behavior acts on each unit."""

    falloff: str = p.choice("none", "Which units it acts on", FALLOFFS)
    falloff_object: Signal[Array] | None = p.reference(
        "object",
        "Its position, rotation and scale place the falloff",
        label="Object",
        when={"falloff": ("sphere", "box", "linear", "image")},
    )
    falloff_image: Any = p.reference(
        "image",
        "A picture, a movie or an image sequence",
        label="Image",
        when={"falloff": ("image",)},
    )
    falloff_curve: Signal[Any] | None = p.reference(
        "curve", "The curve to be near", label="Curve", when={"falloff": ("curve",)}
    )
    falloff_mesh: Signal[Any] | None = p.reference(
        "volume", "The mesh to be inside", label="Mesh", when={"falloff": ("mesh",)}
    )
    falloff_distance: Signal[float] = p.size(
        2,
        "Distance from the curve at which it has faded",
        label="Distance",
        when={"falloff": ("curve",)},
    )
    falloff_size: Signal[float] = p.size(
        4, "Width of a patch", label="Size", when={"falloff": ("noise",)}
    )
    falloff_frequency: Signal[float] = p.rate(
        0.2, "Swings per second", label="Frequency", when={"falloff": ("noise",)}
    )
    falloff_softness: Signal[float] = p.factor(
        0.5,
        "Share of the shape over which the effect fades",
        label="Softness",
        when={"falloff": ("sphere", "box", "noise", "curve", "mesh")},
    )
    falloff_role: str = p.text("", "Name of the role", label="Role", when={"falloff": ("role",)})
    falloff_selection: str = p.text(
        "", "Name of the selection", label="Selection", when={"falloff": ("selection",)}
    )
    falloff_letters: str = p.text(
        "1",
        "Such as 2, 5-7. They count from 1, without blanks",
        label="Letters",
        when={"falloff": ("letters",)},
    )
    falloff_words: str = p.text(
        "1", "Such as 1, 3-4. They count from 1", label="Words", when={"falloff": ("words",)}
    )
    falloff_color: tuple[float, ...] = p.color(
        (1.0, 0.0, 0.0, 1.0),
        "The art's color that is nearest to this is taken, if one is near",
        label="Art Color",
        keyable=False,
        when={"falloff": ("color",)},
    )
    falloff_part: str = p.text(
        FIRST_PART, "Name of the part", label="Part", when={"falloff": ("part",)}
    )
    falloff_first: Signal[int] = p.whole(
        0, "First unit of the range", label="First", when={"falloff": ("index",)}
    )
    falloff_last: Signal[int] = p.whole(
        9, "Last unit of the range", label="Last", when={"falloff": ("index",)}
    )
    falloff_share: Signal[float] = p.factor(
        0.5, "Share of the units", label="Share", when={"falloff": ("random", "noise")}
    )
    falloff_seed: int = p.seed(label="Seed", when={"falloff": ("random", "noise")})
    falloff_sound: None = p.reference(
        "sound",
        "It starts on the time origin. Its analysis is saved, so the file plays without it",
        optional=True,
        label="Sound",
        when=_HEARD,
    )
    falloff_strip: str = p.text(
        "",
        "A sound strip of the sequencer, whose sound and times count",
        label="Strip",
        when=_HEARD,
    )
    falloff_levels: str = p.text("", "The sound's analysis", hidden=True)
    falloff_error: str = p.text("", "Why there is none", hidden=True)
    falloff_span: Array = p.numbers("The frames on which a strip's sound begins, and is heard")
    falloff_bands: int = p.whole(
        1,
        "Split the frequencies into so many bands, from the lowest on",
        low=1,
        high=128,
        keyable=False,
        label="Bands",
        when=_HEARD,
    )
    falloff_along: str = p.choice("x", "Where the bands run", _ALONG, label="Along", when=_HEARD)
    falloff_bars: str = p.choice(
        "none",
        "Where bars rise: each band then acts fully, up to its level",
        {"none": "No bars", **_ALONG},
        label="Bars",
        when=_HEARD,
    )
    falloff_low: float = p.number(
        40,
        "The lowest frequency, in Hz",
        low=20,
        high=20_000,
        keyable=False,
        label="Low",
        when=_HEARD,
    )
    falloff_high: float = p.number(
        16_000, "The highest, in Hz", low=20, high=20_000, keyable=False, label="High", when=_HEARD
    )
    falloff_attack: float = p.number(
        0.01,
        "Seconds that it takes to rise",
        low=0,
        high=10,
        time="rate",
        keyable=False,
        label="Attack",
        when=_HEARD,
    )
    falloff_release: float = p.number(
        0.2,
        "Seconds that it takes to fall",
        low=0,
        high=10,
        time="rate",
        keyable=False,
        label="Release",
        when=_HEARD,
    )
    falloff_invert: bool = p.toggle(
        False, "Act on the other units", label="Invert", when={"falloff": tuple(FALLOFFS)[1:]}
    )


class FurtherFalloffSettings(FalloffSettings):
    """One more falloff of a behavior."""

    blend: str = p.choice(
        "multiply",
        "How it joins the falloffs before it",
        {
            "multiply": "Only where both act",
            "add": "Where either acts",
            "subtract": "Take it away from them",
            "min": "The weaker of the two",
            "max": "The stronger of the two",
        },
    )


class BehaviorSettings(FalloffSettings):
    """What every behavior has: its weight, its frames and its falloff."""

    weight: Signal[float] = p.factor(1, "Strength. At 0 the behavior changes nothing")
    mute: Signal[bool] = p.toggle(False, "Switch this behavior off", keyable=True)
    solo: Signal[bool] = p.toggle(
        False, "Switch off the behaviors in this list that are not solo", keyable=True
    )
    use_range: bool = p.toggle(False, "Act only between two frames", label="Frame Range")
    start: float = p.moment(1, "Frame on which it begins to fade in", when=_RANGED)
    end: float = p.moment(250, "Frame by which it has faded out", when=_RANGED)
    fade_in: float = p.length(
        12, "Frames that it takes to reach full strength", since="start", when=_RANGED
    )
    fade_out: float = p.length(12, "Frames that it takes to die away", since="-end", when=_RANGED)
    during: str = p.choice(
        "always",
        "Tie it to its cue's morph or hold. On the formation, to that of every cue",
        {
            "always": "At all times",
            "morph": "While a unit is in flight",
            "hold": "While it is in place",
        },
    )
    during_fade: float = p.length(
        0,
        "Frames that it takes to come and go, within the morph. "
        "0 is a quarter of a second for a color, and half the flight for a motion",
        label="Fade",
        when={"during": ("morph", "hold")},
    )
    part: str = p.text("", "On a cue: act on its part of this name alone, about that part's middle")
    per_beat: bool = p.toggle(False, "Count its rates for each beat of the music, not each second")
    loop: bool = p.toggle(False, "Repeat its video. Otherwise that holds its last frame")
    frame_rate: float = p.number(
        0,
        "Frames of its video in a second. 0 is a movie's own, and for a sequence the scene's",
        low=0,
        high=1000,
        time="rate",
        keyable=False,
    )


class RouteSettings(Settings):
    """What every route has, whatever its kind."""

    turn: str = p.choice(
        "rigid",
        "How the formation takes a bend",
        {"rigid": "Turn as one body", "snake": "Each rank turns where the leader turned"},
        overridden_by=Override.SNAKES,
    )
    easing: str = p.choice(
        "auto",
        "How the group speeds up and slows down",
        {
            **p.easing("linear", "").choices,
            **CRUISE,
            "auto": "Cruise for bodies that walk. Else Linear, or for a detachment Smooth",
        },
        first_default="linear",
    )
    overshoot: float = p.overshoot()
    level: bool = p.toggle(
        False,
        "Keep the formation level where the route climbs or dives",
        overridden_by=Override.GROUND,
    )
    with_cue: bool = p.toggle(
        False, "For a cue's own route: set off when that cue starts, whatever the start says"
    )


class OrderSettings(Settings):
    """What every order has, whatever its kind."""

    use_start: bool = p.toggle(
        False, "Begin on a frame. Otherwise it begins when the one before ends", label="Own Start"
    )
    start: float = p.moment(1, "Frame on which it begins", when={"use_start": (True,)})


class CasualtySettings(ShareSettings):
    """Who falls, and when."""

    start: float = p.moment(1, "Frame on which the first may be hit")
    duration: float = p.length(
        48, "Frames by which the last is down", since="start", when=p.IN_FRAMES
    )
    duration_beats: float = p.beats("Beats by which the last is down")
    during: str = p.choice(
        "always",
        "When a unit can be hit",
        {"always": "At any time", "engaged": "Only while it stands face to face with an opponent"},
    )
    close_ranks: bool = p.toggle(True, "Those behind step up into the gaps")
    topple: bool = p.toggle(True, "Without an action, they tip over", affects=_LOOK)
    lying: Array = p.numbers(
        "How far behind and ahead of its place a body lies after its action, in heights",
        affects=Affects.DETOURS,
    )


class SteeringSettings(Settings):
    """How units chase their slots."""

    enabled: bool = p.toggle(
        False, "Let units chase their slots, and avoid each other and obstacles", label="Steering"
    )
    max_speed: Signal[float] = p.speed(4, "Top speed, which stragglers use to catch up", low=0.001)
    acceleration: Signal[float] = p.number(
        8,
        "Fastest change of speed or direction",
        low=0.001,
        unit="acceleration",
        time="acceleration",
    )
    arrival: Signal[float] = p.distance(
        0.1, "This near to its slot, a unit stops giving way and settles in"
    )
    trade: bool = p.toggle(
        True, "Let stuck units of one role and size trade slots", label="Trade Slots"
    )


class ClipSettings(ShareSettings):
    """When characters play an action, and which of them."""

    start: float = p.moment(1, "Frame on which it begins to blend in")
    use_end: bool = p.toggle(
        False, "Have it end. Otherwise it loops or holds for good", label="Ends"
    )
    end: float = p.moment(49, "Frame on which it begins to blend out", when={"use_end": (True,)})
    during: str = p.choice(
        "always",
        "When a unit plays it, between its start and its end",
        {"always": "All the time", "engaged": "Only while it stands face to face with an opponent"},
    )
    stands: bool = p.toggle(
        False, "Whether its action is not made for moving, so that walkers leave it", hidden=True
    )
    loop: bool = p.toggle(False, "Repeat it. Otherwise it holds its last pose")
    blend: float = p.length(6, "Frames that it takes to blend in, and out", since="start")
    delay: float = p.length(
        0, "Frames from the first unit's start to the last one's", since="start"
    )
    order: str = p.choice("random", "Who starts first", _STAGGER_ORDERS)
    reverse: bool = p.toggle(False, "Start in the opposite order")


class PyroSettings(ShareSettings):
    """When some drones fire one of their channels, and what that is."""

    start: float = p.moment(1, "Frame on which it is first seen")
    channel: int = p.whole(1, "The channel, from 1", low=1, high=255, keyable=False)
    delay: float = p.length(0, "Frames from the first drone's shot to the last's", since="start")
    order: str = p.choice("x", "Who fires first", _STAGGER_ORDERS)
    reverse: bool = p.toggle(False, "Fire in the opposite order")
    payload: str = p.text("Gerb", "The name of what is fired")
    burn_time: float = p.number(
        10, "Seconds that it burns", low=0, keyable=False, label="Burns (s)"
    )
    lead_time: float = p.number(
        0, "Seconds from its ignition until it is seen", low=0, keyable=False, label="Lead (s)"
    )
    min_height: float = p.distance(
        10, "The least height at which it may be fired", keyable=False, real=True
    )


class RoleSettings(Settings):
    """The size, place and color of a role."""

    count: int = p.whole(
        1,
        "Number of units",
        high=MAX_UNITS,
        keyable=False,
        when={"use_share": (False,)},
        overridden_by=Override.SELECTION,
    )
    use_share: bool = p.toggle(
        False,
        "Give the size as a share of all units",
        label="By Share",
        overridden_by=Override.SELECTION,
    )
    share: float = p.factor(
        0.25,
        "Share of all units",
        keyable=False,
        overridden_by=Override.SELECTION,
        when={"use_share": (True,)},
    )
    selection: str = p.text("", "A stored selection that gives its units, in place of a count")
    place: str = p.choice(
        "any",
        "The slots that this role prefers. Roles choose in list order",
        {
            "any": "Whichever slots the matching gives",
            "front": "The front",
            "rear": "The rear",
            "center": "The center",
            "border": "The outer edge",
            "flanks": "The far left and right",
            "section": "The next run of slots in the layout's own order",
        },
    )
    unit_radius: float = p.distance(
        0, "Room that each of its units needs. 0 is the formation's", keyable=False, label="Radius"
    )
    unit_length: float = p.distance(
        0, "From nose to tail. 0 is the formation's", keyable=False, label="Length"
    )
    unit_height: float = p.distance(
        0, "They pass under anything higher. 0 is the formation's", keyable=False, label="Height"
    )
    unit_scale: Signal[float] = p.number(
        1, "Size of its units, on top of the formation's", low=0, label="Scale", affects=_LOOK
    )
    forward: str = p.choice(
        "inherit",
        "The way its model faces as it stands in the scene",
        {"inherit": "As the formation says", **_AXES},
        affects=_LOOK,
    )
    color: Signal[Vector] = p.color(
        WHITE, "Color of the role's units, where the cue gives none", affects=_LOOK
    )
