"""Read a formation into a Snapshot. What is broken is left out, and listed as a problem."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple, TypeVar

from ...core.base.errors import MusterError
from ...core.base.signals import Clock, Signal
from ...core.model.limits import Limits
from ...core.model.playback import Playback
from ...core.model.snapshot import BehaviorSpec, CueSpec, ItemSpec, RoleSpec, Snapshot
from ...core.plan.course import Anchor
from ...core.plan.plan import Plan
from ...core.schema.params import Affects
from ...core.schema.registry import Kind
from ...core.schema.settings import ClipSettings, FormationSettings, RoleSettings, SteeringSettings
from ...core.schema.values import Settings, Values
from ..stored import store, vault
from ..stored.properties import FORMAT_VERSION
from ..stored.references import accepts, bakes_within
from ..stored.store import display_name
from .adoption import Member, read_members
from .models import Model, ModelCollector
from .problems import Problem
from .reader import Reader
from .timing import timing_of

S = TypeVar("S", bound=Settings)

_ANY_MESH = FormationSettings.PARAMS["ground"]


class Taken(NamedTuple):
    """A snapshot, and the Blender data that its model numbers and own units stand for."""

    snapshot: Snapshot
    models: list[Model]
    members: list[Member | None]


def _settings(reader: Reader, holder: Any, declared: type[S], label: str) -> S:
    return declared(**reader.values(holder, declared.PARAMS, label))


def limits_in(obj: Any, reader: Reader, changes: Mapping[str, Any] | None = None) -> Limits:
    """A formation's limits in real metres and seconds, with some checked values in their place."""
    values = reader.values(obj.muster.limits_settings, Limits.PARAMS, "Limits")
    for name, value in (changes or {}).items():
        values[name] = reader.mesh(value) if name == "geofence" and value else value
    return Limits(**values)


def take(obj: Any, reader: Reader, followers: tuple[Any, ...] = ()) -> Taken:
    """A formation as it is now. `followers` are the formations that are waiting for its anchor."""
    formation = obj.muster
    if formation.version > FORMAT_VERSION:
        raise MusterError(f"{obj.name} was saved by a newer version of Muster. Update Muster")
    reader.anchor_of = lambda other: _anchor(other, reader, (*followers, obj))
    timing = timing_of(obj, reader.scene)
    clock = Clock(timing.fps, formation.time_origin)
    clips = _clips(reader, formation)
    collector = ModelCollector(reader, formation.whole_collection, clock, clips)
    default_models = collector.add(formation, "Formation")
    roles = tuple(
        RoleSpec(
            role.name,
            _settings(reader, role, RoleSettings, role.name),
            collector.add(role, f"Role {role.name}"),
        )
        for role in formation.role_list
    )
    for at, (action, _) in enumerate(clips):
        if not any(model.gait and model.gait.clip_frames[at] for model in collector.models):
            reason = f"no unit has an armature or shape keys that {action.name!r} moves"
            reader.problems.append(Problem.of("bad_setting", "Clip", reason))
    cues = [_cue(reader, cue, index) for index, cue in enumerate(formation.cue_list)]
    if not cues or None in cues:
        raise reader.problems[-1].error if cues else MusterError("The formation has no cue")
    members, rests = read_members(obj, reader)
    route = formation.route_settings
    limits = limits_in(obj, reader)
    snapshot = Snapshot(
        cues=tuple(filter(None, cues)),
        fps=clock.fps,
        settings=_settings(reader, formation, FormationSettings, "Formation"),
        behaviors=_behaviors(reader, formation, "Behavior"),
        route=None if route.kind == "none" else _item(reader, route, "Route"),
        roles=roles,
        models=collector.finish(
            default_models, rests, tuple(m.obj.name if m else "" for m in members)
        ),
        anchor=reader.matrix(obj),
        steering=_settings(reader, formation.steering_settings, SteeringSettings, "Steering"),
        obstacles=tuple(map(reader.mesh, obstacle_objects(reader, formation))),
        markers=timing.markers,
        clips=tuple(settings for _, settings in clips),
        limits=limits.in_scene(Playback(0, 0, timing.real_fps, 1, timing.metres), clock.fps),
    )
    if formation.selection_list:
        snapshot = replace(snapshot, selections=_selections_in_use(formation, snapshot))
    return Taken(snapshot, collector.models, members)


def _clips(reader: Reader, formation: Any) -> list[tuple[Any, ClipSettings]]:
    """The action and the settings of each clip that has an action."""
    return [
        (action, _settings(reader, item, ClipSettings, "Clip"))
        for item in formation.clip_list
        if (action := reader.pointer(item, item.PARAMS["action"], "Clip"))
    ]


def _selections_in_use(formation: Any, snapshot: Snapshot) -> dict[str, Any]:
    own = (each.settings for each in snapshot.all_behaviors)
    used = {each.falloff_selection for each in own if each.falloff == "selection"}
    used |= {role.settings.selection for role in snapshot.roles}
    used |= {clip.selection for clip in snapshot.clips}
    items = (item for item in formation.selection_list if item.name in used)
    return {item.name: store.read(item, item.PARAMS["units"]) for item in items}


def _anchor(obj: Any, reader: Reader, followers: tuple[Any, ...]) -> Signal[Any]:
    """The world matrix of another formation's anchor."""
    if obj in followers:
        raise MusterError(f"{followers[-1].name} and {obj.name} depend on each other in a circle")
    resume = reader.anchor_of
    snapshot = take(obj, reader, followers)[0]
    reader.anchor_of = resume
    plan = Plan(snapshot, vault.load(obj))
    return Anchor(plan.course, lambda frames: plan.described(frames, Affects.PLACES))


def obstacle_objects(reader: Reader, formation: Any) -> list[Any]:
    """The objects among a formation's obstacles that have faces, and are not its own."""
    if not formation.obstacles:
        return []
    own = {formation.ground, formation.unit_object, *(m.target for m in formation.member_list)}
    own |= bakes_within(formation.obstacles)
    return [
        obj
        for obj in formation.obstacles.all_objects
        if accepts(_ANY_MESH, None, obj)
        and obj not in own
        and len(reader.own_mesh(obj)(formation.time_origin).triangles)
    ]


def _parts(
    reader: Reader, item: Any, label: str, unused: bool = False
) -> tuple[Kind, Any, Values] | None:
    kind, known = store.kind_of(item), len(reader.problems)
    if kind is None:
        reason = f"this version of Muster does not know its {item.REGISTRY.noun}. Update Muster"
        reader.problems.append(Problem.of("unknown_kind", label, reason))
        return None
    shared, own = (
        _settings(reader, item, item.REGISTRY.shared, label),
        {} if unused else kind.params,
    )
    params = Values(own, **reader.values(getattr(item, kind.name), own, label))
    return (kind, shared, params) if len(reader.problems) == known else None


def _item(reader: Reader, item: Any, label: str) -> ItemSpec[Any] | None:
    parts = _parts(reader, item, label)
    return ItemSpec(*parts, label, uid=getattr(item, "uid", 0)) if parts else None


def _behaviors(reader: Reader, owner: Any, prefix: str) -> tuple[BehaviorSpec, ...]:
    items = []
    for item in owner.behavior_list:
        known = len(reader.problems)
        items.append(_item(reader, item, f"{prefix} {display_name(item)}"))
        # One that is switched off for good may wait for its object.
        if (
            item.mute
            and store.kind_of(item)
            and item.path_from_id("mute") not in reader.channels(item.id_data).keyed
        ):
            del reader.problems[known:]
    return tuple(filter(None, items))


def _cue(reader: Reader, cue: Any, index: int) -> CueSpec | None:
    label = f"Cue {index + 1} ({display_name(cue)})"
    parts = _parts(reader, cue, label, unused=index > 0 and cue.reuse != "none")
    if parts is None:
        return None
    pins, swaps = (
        tuple((p.first, p.second) for p in pairs) for pairs in (cue.pin_list, cue.swap_list)
    )
    return CueSpec(
        *parts, label, _behaviors(reader, cue, f"{label}, behavior"), pins, swaps, uid=cue.uid
    )
