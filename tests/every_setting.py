"""For every declared setting, two small formations that differ in just that."""

from typing import NamedTuple

import numpy as np
from building import (
    SOURCES,
    behavior,
    block,
    casualties,
    cue,
    curve,
    moving,
    order,
    peer,
    picture,
    role,
    route,
    show,
    snapshot,
    terrain,
)

from muster.core.geometry.splines import Curve
from muster.core.model.sources import Pieces
from muster.core.model.spectrum import analysed
from muster.core.schema.registry import REGISTRIES
from muster.core.schema.settings import (
    CasualtySettings,
    FormationSettings,
    RoleSettings,
    SteeringSettings,
)

_OBJECTS = (moving((0, (3, 0, 0)), (40, (0, -2, 0))), moving((0, (-2, 1, 0)), (40, (1, 0, 1))))
_LINES = (curve([(0, 0), (0, -9), (9, -9)]).lines, curve([(0, 0), (4, -5), (0, -9)]).lines)
_CURVES = (Curve(_LINES[0] + _LINES[1] * 2), Curve(_LINES[1]))
_MESHES = (terrain(lambda x, y: x / 9, 20, 3), terrain(lambda x, y: y / 7, 20, 3))
_POINTS = np.random.default_rng(1).random((2, 12, 3)) * (9, 9, 0)
_COLORS = np.random.default_rng(2).random((2, len(SOURCES["custom"]["points"]), 3))
_TEXTS = {"roles": ("", "Few"), "falloff_role": ("Few", "Rest"), "marker": ("Drop", "Late")}
_TEXTS |= {
    "prefix": ("D", "L"),
    "falloff_selection": ("Left", "Right"),
    "selection": ("Left", "Right"),
}
# Values that keep a scene short and valid, where the default would not.
_USUAL = {"start": 4, "end": 30, "duration": 16, "count": 6, "fade_in": 5, "fade_out": 5}
_USUAL |= {"frames": np.arange(12.0) * 3}


_PEERS = [peer(snapshot(cue("line"), uid=1, orders=(order("wait", duration=n),))) for n in (5, 9)]
_NEEDED = {"object": _OBJECTS[0], "curve": _CURVES[0], "formation": _PEERS[0]}
_NEEDED |= {"volume": block((0, -9), (9, 9))}
_PICTURES = (picture([(1, 0, 0), (0, 0, 1)]), picture([(0, 1, 0)], [(1, 1, 1)]))

_LEVELS = analysed([np.random.default_rng(3).normal(0, 0.1, (16_000, 2))], 8000)


class Setting(NamedTuple):
    """`table` is "formation", "steering", "role", or a sort of item. `kind` has it, or all do."""

    table: str
    kind: str
    param: object

    def __str__(self):
        return ".".join(filter(None, (self.table, self.kind, self.param.name)))


def _all():
    tables = {"formation": FormationSettings, "steering": SteeringSettings, "role": RoleSettings}
    tables["casualties"] = CasualtySettings
    for table, declared in tables.items():
        yield from (Setting(table, "", param) for param in declared.PARAMS.values())
    for table, registry in REGISTRIES.items():
        yield from (Setting(table, "", param) for param in registry.shared.PARAMS.values())
        for kind in registry.values():
            yield from (Setting(table, kind.name, param) for param in kind.params.values())


SETTINGS = list(_all())


def two_values(setting):
    """A usual value and another. Files, fonts and pictures are varied in the tests in Blender."""
    param, name = setting.param, setting.param.name
    usual = _USUAL.get(name, param.default) if param.type != "numbers" else 0
    if param.type in ("float", "int"):
        step = 2 if param.type == "int" else 0.3 * (abs(usual) or 1)
        usual = 1 if name == "count" and setting.table == "role" else usual
        return usual, usual + step if usual + step <= param.high else usual - step
    if param.type == "choice":
        return usual, next(each for each in param.choices if each != usual)
    if param.type in ("vector", "color"):
        return usual, tuple(0.3 + part / 2 for part in usual)
    if name == "vias":
        return np.array([1, 0.5, 3, 0, 0, 2]), np.array([1, 0.5, -3, 1, 0, 2])
    known = {
        "bool": (usual, not usual),
        "text": _TEXTS.get(name),
        "object": _OBJECTS,
        "projector": _OBJECTS,
        "image": _PICTURES if setting.table == "behavior" else None,
        "stops": (usual, ((0.0, (1, 0, 0, 1)), (1.0, (0, 1, 0, 1)))),
        "curve": _CURVES,
        "volume": (block((0, -9), (9, 9)), block((-9, 0), (9, 9))),
        "formation": _PEERS,
        "pieces": tuple(Pieces(each, np.zeros((12, 3), int)) for each in _POINTS),
        "mesh": (block((0, 0, 0), (9, 9, 9)), block((0, 0, 0), (9, 5, 2)))
        if setting.kind
        else _MESHES,
        "points": tuple(_COLORS if name in ("colors", "directions") else _POINTS),
        "numbers": (np.arange(12.0) * 3, np.arange(12.0) * 4),
    }
    return known.get(param.type)


def _needed(params, values):
    """The values with the switches and references that they need in order to act."""
    for name in list(values):
        values = {switch: allowed[-1] for switch, allowed in params[name].when.items()} | values
    for name, param in params.items():
        applies = param.applies(lambda other: values.get(other, params[other].default))
        if applies and not param.optional and param.type in _NEEDED:
            values.setdefault(name, _NEEDED[param.type])
    if "falloff" in values and "falloff_image" in params:
        own = {"falloff_image": _PICTURES[0], "falloff_levels": _LEVELS}
        return {"falloff_selection": "Left"} | own | values
    return values


def formation_with(setting, value, busy=True):
    """A `busy` one has steering, headings, a behavior and a route. Another rests from frame 20."""
    table, kind = setting.table, setting.kind

    def values(of, params, **usual):
        given = {setting.param.name: value} if table == of else {}
        return usual | _needed(params, given)

    def item(of, usual_kind, **usual):
        name = kind if table == of and kind else usual_kind
        params = {**REGISTRIES[of].shared.PARAMS, **REGISTRIES[of][name].params}
        own = {key: each for key, each in (_USUAL | usual).items() if key in params}
        return name, own | (SOURCES.get(name, {}) if of == "layout" else {}) | values(of, params)

    layout, later = item("layout", "circle", jitter=0.2, min_spacing=0.9, stagger=4)
    wanted, extra = item("behavior", "wave")
    way, along = item("route", "orders" if table == "order" else "waypoints", points=_POINTS[0])
    command, given = item("order", "wheel")
    lot = values("casualties", CasualtySettings.PARAMS, start=4, duration=16, count=2)
    few = values("role", RoleSettings.PARAMS, count=3, color=(1, 0, 0, 1))
    is_for_some = later.get("roles") or later.get("selection")
    facing = {"facing": "travel" if busy else "formation", "facing_target": _OBJECTS[0](0)}
    facing |= {"audience": _OBJECTS[1](0)} if {"perspective", "face_audience"} & {*later} else {}
    if layout == "qr":
        later.pop("count")
    return show(
        cue("grid", count=12),
        cue(layout, **later | ({"count": 2} if is_for_some else {})),
        roles=(role("Few", **few), role("Rest", count=4)),
        behaviors=(behavior(wanted, **extra),) if busy or table == "behavior" else (),
        route=route(way, **along) if busy or table in ("route", "order") else None,
        orders=(order(command, given.pop("start"), **given),) if way == "orders" else (),
        casualties=(casualties(**lot),) if table == "casualties" else (),
        steering=SteeringSettings(**values("steering", SteeringSettings.PARAMS, enabled=busy)),
        selections={"Left": np.arange(2), "Right": np.arange(5, 9)},
        markers={"Drop": 6, "Late": 12},
        **values("formation", FormationSettings.PARAMS, **facing),
    )
