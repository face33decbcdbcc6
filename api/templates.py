"""The starting points of Add > Formation."""

import math
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from ..core.base.errors import MusterError
from ..core.drill.venue import VENUES
from ..core.geometry.transform import Transform
from ..core.schema import validation
from ..core.schema.registry import LAYOUTS
from ..host.blender import scratch, selection, shapes
from ..host.blender.scenes import (
    collection_for,
    fps_of,
    metres_of,
    play_at_least_to,
    playback_of,
    scene_of,
)
from ..host.read.reading import player_of
from ..host.stored import fitting, venues
from ..host.stored.references import adopter_of, is_formation
from . import editor, pads
from .creation import with_first_cue

_UPRIGHT = (math.pi / 2, 0, 0)
# In metres: the sizes that the units of a logo and the drones of a show are scaled to.
_PIXEL, _DRONE = 0.07, 0.6
# In metres: between drones. In a straight morph they then keep the 3 m of outdoor shows.
_DRONE_SPACING = 4.5
# In m/s, along a selected curve.
_MARCH, _FLIGHT = 1.4, 2.0


class Template(NamedTuple):
    """A first cue, and what makes the rest of a formation, given any curve to go along."""

    label: str
    icon: str
    tip: str
    layout: str
    units: int
    finish: Callable[[Any, Any], None]
    # The direction to look at it from, if the view should change.
    view: tuple[float, float, float] | None = None
    margin: float = 1.6


class _Scale(NamedTuple):
    """A scene's first frame, its frames in a second, and its lengths in a metre."""

    first: float
    second: int
    metre: float

    @staticmethod
    def of(formation: Any) -> "_Scale":
        scene = scene_of(formation.id_data)
        return _Scale(playback_of(scene).first, round(fps_of(scene)), 1 / metres_of(scene))


def _model_of(formation: Any) -> Any:
    return getattr(formation, f"unit_{formation.unit_type}", None)


def _scale_units_to(formation: Any, size: float) -> None:
    if own := max(fitting.width_of(_model_of(formation)), formation.unit_height):
        formation.set(unit_scale=float(f"{size / own:.2g}"))


def _go_along(formation: Any, curve: Any, start: float, speed: float, **settings: Any) -> None:
    scale = _Scale.of(formation)
    length = (
        sum(each.calc_length() for each in curve.data.splines) * curve.matrix_world.median_scale
    )
    end = start + max(math.ceil(length / (speed * scale.metre)) + 1, 2) * scale.second
    formation.set_route("path", curve=curve, start=start, end=end, **settings)
    play_at_least_to(scene_of(formation.id_data), end + scale.second)


def _blank(formation: Any, curve: Any) -> None:
    fitting.fit_to_model(formation)
    if curve:
        formation.set_route("path", curve=curve)


def _logo_reveal(formation: Any, curve: Any) -> None:
    obj, (first, second, metre) = formation.id_data, _Scale.of(formation)
    if formation.unit_type == "object" and not formation.unit_object:
        cube = shapes.cube_object(f"{obj.name} Cube", _PIXEL * metre)
        collection_for(scene_of(obj), obj.users_collection).objects.link(cube)
        selection.hide(cube, scene_of(obj))
        formation.set(unit=cube)
    if _model_of(formation):
        formation.show_unit_colors()
    cloud = formation.set(fit_units=True).cues[0]
    if cloud.layout == "cloud":
        cloud.set(radius=cloud.radius or 3.5 * metre, unit_scale=0.5)
    if cloud.coloring == "layout":
        cloud.set(color=(0.1, 0.25, 0.8))
    colors = {"color": (1, 0.45, 0.02), "color_end": (0.9, 0.02, 0.3)}
    timing = {"stagger": second, "stagger_order": "letter"}
    start = first + second // 2
    formation.add_cue(
        "text",
        start,
        3 * second,
        name="Word",
        text="HELLO",
        size=6 * metre,
        rotation=_UPRIGHT,
        **colors,
        **timing,
    )
    formation.add_behavior("random", name="Tumble", rotation=(4, 4, 4), during="morph")
    # Its units may pass through each other.
    formation.set(show_slots=False, unit_radius=0)
    formation.active_cue = 1
    _blank(formation, curve)
    play_at_least_to(scene_of(obj), start + 4 * second)


def _pick_actions(formation: Any) -> None:
    """A downloaded character's actions mostly say in their names what they are."""
    for gait in ("walk", "idle", "run"):
        word = re.compile(rf"(?i:{gait}(n?ing|cycle)?)(?![a-z])")
        for action in selection.actions_named(word):
            # That of another rig is refused.
            with suppress(MusterError):
                formation.set(**{f"{gait}_action": action})
                break
        if not formation.walk_action:
            return


def _army(formation: Any, curve: Any) -> None:
    scale = _Scale.of(formation)
    if selection.has_rig(_model_of(formation)):
        formation.add_panel("walk_cycle")
        _pick_actions(formation)
    if not _model_of(formation):
        formation.set(unit_scale=scale.metre, unit_radius=0.25 * scale.metre)
    if scale.metre != 1:
        formation.set(unit_acceleration=formation.unit_acceleration * scale.metre)
    formation.set(keep_apart="on")
    if not formation.walk_action:
        formation.set(facing="travel")
    fitting.fit_to_width(
        formation, max(2 * formation.unit_radius, formation.unit_length, 0.8 * scale.metre)
    )
    formation.add_panel("world")
    if curve:
        _go_along(formation, curve, scale.first, _MARCH, turn="snake")
    else:
        formation.add_panel("orders")


def _slowed_to_its_limits(formation: Any) -> float:
    """A wide figure swings round bends far faster than its middle. Gives the route's new end."""
    route, limits, scale = formation.route, formation.limits, _Scale.of(formation)
    frames, step = np.linspace(route.start, route.end, 400, retstep=True)
    places, seconds = formation.sample(frames).positions / scale.metre, step / scale.second
    velocities = np.diff(places, axis=0) / seconds
    pushes = np.diff(velocities, axis=0) / seconds
    excess = max(
        np.linalg.norm(velocities[..., :2], axis=2).max() / limits["max_speed_xy"],
        np.abs(velocities[..., 2]).max() / limits["max_speed_z"],
        math.sqrt(np.linalg.norm(pushes, axis=2).max() / limits["max_acceleration"]),
    )
    route.set(end=route.start + math.ceil((route.end - route.start) * max(1.25 * excess, 1)))
    return float(route.end)


def _drone_show(formation: Any, curve: Any) -> None:
    obj, (first, second, metre) = formation.id_data, _Scale.of(formation)
    if _model_of(formation):
        _scale_units_to(formation, _DRONE * metre)
        formation.show_unit_colors()
    else:
        formation.set(unit="glow", unit_scale=2 * metre)
    spacing = _DRONE_SPACING * metre
    formation.set(show_slots=False)
    formation.set_limits("outdoor_drones")
    formation.cues[0].set(name="Pads")
    fitting.fit_to_width(formation, spacing / fitting.SPACING)
    editor.add_takeoff(formation)
    # Clear of the ground, however many drones the figures are made of.
    place = {"rotation": _UPRIGHT, "offset": (0, 0, (10 * metre + spacing * formation.count**0.5))}
    for layout, own in (
        ("star", {"filled": True, "spacing": spacing, "color": (1, 0.7, 0.05)}),
        ("text", {"name": "Word", "text": "HI", "min_spacing": spacing, "color": (0.05, 0.4, 1)}),
    ):
        start = math.ceil(editor.end_of_morphs(obj)) + (second if layout == "star" else 6 * second)
        figure = pads.timed_cue(obj, start, None, layout, **place, **own)
    held_until: float = math.ceil(editor.end_of_morphs(obj)) + 6 * second
    if curve:
        _go_along(formation, curve, held_until, _FLIGHT, easing="cruise", level=True)
        held_until = _slowed_to_its_limits(formation) + second
    view = player_of(obj).view
    left_behind = Transform(view.anchor(held_until).inverted.matrix @ view.anchor(first).matrix)
    landing = pads.landing(obj, held_until, None, None, True, left_behind if curve else None)[1]
    formation.active_cue = figure.index
    play_at_least_to(scene_of(obj), landing.start + landing.duration + second)


def _drill(formation: Any, curve: Any) -> None:
    scene, metre = scene_of(formation.id_data), _Scale.of(formation).metre
    venue = venues.venue_of(scene) or VENUES["high_school"]
    spacing = (3 if venue.hashes else 2) * venue.step * metre
    formation.set_limits("marching")
    formation.set(show_slots=False)
    first = formation.cues[0].set(name="Block")
    if first.layout == "grid" and first.spacing == 1:
        first.set(
            spacing=(4 if venue.hashes else 2) * venue.step * metre, columns=first.columns or 8
        )
        corner = formation.sample([0]).positions[0, 0, :2] / metre
        first.offset = np.add(first.offset, (*(venue.snapped(corner) - corner) * metre, 0))
    last = formation.add_cue("ring", rings=2, spacing=spacing)
    formation.active_cue = 1
    if curve:
        _go_along(formation, curve, last.ends.frame, _MARCH)
    play_at_least_to(scene, last.ends.frame)
    for name in ("music", "drill"):
        formation.add_panel(name)
    venues.put(scene, venue)


def _emitter(formation: Any, curve: Any) -> None:
    first, second, _ = _Scale.of(formation)
    fitting.fit_to_model(formation)
    formation.set(show_slots=False)
    if curve:
        _go_along(formation, curve, first, _MARCH, turn="snake")
        formation.set_emitter(10 * second, formation.route.end - first)
        return
    # Its units may pass through each other.
    formation.set(facing="outward", unit_radius=0)
    ring = formation.cues[0]
    if ring.coloring == "layout":
        ring.set(color=(1, 0.9, 0.2))
    formation.add_cue(
        ring.layout,
        first,
        3 * second,
        name="Grown",
        scale=8,
        easing="linear",
        color=(1, 0, 0.6),
        reuse="previous",
    )
    formation.set_emitter(max(second // 4, 1), 3 * second, turn=math.radians(7.5))


TEMPLATES = {
    "blank": Template("Blank", "MESH_GRID", "A grid of 25 units", "grid", 25, _blank),
    "logo_reveal": Template(
        "Logo Reveal",
        "OUTLINER_OB_FONT",
        "A cloud of cubes that becomes a colored word",
        "cloud",
        1200,
        _logo_reveal,
        (0.15, -1, 0.12),
    ),
    "army": Template(
        "Army",
        "COMMUNITY",
        "A block that takes orders, and keeps out of obstacles and of other armies",
        "grid",
        64,
        _army,
        (0.5, -1, 0.9),
        # With room to give orders in.
        4.0,
    ),
    "drone_show": Template(
        "Drone Show",
        "LIGHT_POINT",
        "A takeoff, two figures and a landing, within the limits of an outdoor show",
        "grid",
        100,
        _drone_show,
        (0.1, -1, 0.15),
    ),
    "drill": Template(
        "Drill",
        "SNAP_GRID",
        "A band on a field that marches by counts, with sheets and charts to print",
        "grid",
        48,
        _drill,
        (0, -1, 1.3),
        2.5,
    ),
    "emitter": Template(
        "Emitter",
        "PARTICLES",
        "A spiral of bullets, or with a curve a wave every ten seconds",
        "ring",
        12,
        _emitter,
        (0, -0.3, 1),
    ),
}


class _Selected:
    """Stands for a unit that was not given."""

    def __repr__(self) -> str:
        return "None"


SELECTED: Any = _Selected()


def from_template(scene: Any, name: str, which: Any, unit: Any, cue: Mapping[str, Any]) -> Any:
    """What is None in the first `cue` is the template's."""
    if not isinstance(which, str) or which not in TEMPLATES:
        raise validation.unknown("template", which, TEMPLATES)
    template, given = TEMPLATES[which], {k: v for k, v in cue.items() if v is not None}
    model, curve = selection.model_and_curve(
        scene, lambda obj: not (is_formation(obj) or adopter_of(obj))
    )
    counts_itself = "layout" in given and LAYOUTS.find(given["layout"]).counts_itself
    own = {"layout": template.layout} | ({} if counts_itself else {"count": template.units})
    formation = with_first_cue(scene, name, model if unit is SELECTED else unit, own | given)
    end, mesh = scene.frame_end, formation.id_data.data
    try:
        template.finish(formation, curve)
    except BaseException:
        scene.frame_end = end
        scratch.remove([formation.id_data, mesh])
        raise
    if model and unit is SELECTED:
        selection.hide(model, scene)
    return formation
