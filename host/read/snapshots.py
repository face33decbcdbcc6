"""Read a formation into a Snapshot. What is broken is left out, and listed as a problem."""

import itertools
from collections.abc import Iterable, Iterator, Mapping, Set
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple, TypeVar

from ...core.base.errors import MusterError
from ...core.base.signals import Clock, Signal
from ...core.base.tempo import PerBeat
from ...core.build.passes import anchor_of, frames_of
from ...core.kinds.scripted import missing_words
from ...core.model.emission import as_one_burst
from ...core.model.limits import Limits
from ...core.model.lists import PLAIN_LISTS, ItemList
from ...core.model.peers import Peer
from ...core.model.playback import Playback
from ...core.model.slots import Slots
from ...core.model.snapshot import (
    BehaviorSpec,
    CasualtySpec,
    CueSpec,
    ItemSpec,
    OrderSpec,
    PartSpec,
    RoleSpec,
    RouteSpec,
    Snapshot,
)
from ...core.model.when import EDGE_SETTINGS
from ...core.schema.params import Affects, Param
from ...core.schema.parts import PartSettings
from ...core.schema.registry import Kind
from ...core.schema.settings import (
    ClipSettings,
    FormationSettings,
    FurtherFalloffSettings,
    RoleSettings,
    SteeringSettings,
)
from ...core.schema.values import Settings, Values
from ..stored import scripts, store, vault
from ..stored.properties import FORMAT_VERSION
from ..stored.store import display_name
from .adoption import Member, read_members
from .decks import aboard_of, as_seen, deck_of
from .models import Model, ModelCollector
from .moments import Moments
from .problems import Problem
from .reader import Reader
from .selections import names_of, selection_of
from .timing import Timing, timing_of
from .world import obstacles_of, whole_ground

S = TypeVar("S", bound=Settings)


class Taken(NamedTuple):
    """A snapshot, and the Blender data that its model numbers and own units stand for."""

    snapshot: Snapshot
    models: list[Model]
    members: list[Member | None]


def moments_of(reader: Reader, skipped: Set[int] = frozenset()) -> Moments:
    return Moments(
        reader, lambda obj, own: frames_of(take(obj, own).snapshot, vault.load(obj)), skipped
    )


class _Items:
    """Reads the items of one formation."""

    def __init__(self, reader: Reader, moments: Moments, timing: Timing) -> None:
        self.reader, self.moments, self._timing = reader, moments, timing

    def per_beat(self, values: Values) -> Values:
        """A behavior's own settings, with its rates counted for each beat."""
        tempo, fps = self._timing.tempo, self._timing.fps
        rates = {n: PerBeat(values[n], tempo, fps) for n, e in values.params.items() if e.period}
        return Values(values.params, **{**values, **rates})

    def values(
        self, item: Any, holder: Any, params: Mapping[str, Param], label: str
    ) -> dict[str, Any]:
        values = self.reader.values(holder, params, label)
        for name in EDGE_SETTINGS:
            if name in params and params[name].follows and getattr(holder, f"{name}_follows"):
                time = self.moments.read(item, holder, params[name])
                values[name] = values[name] if time is None else time
        return values

    def settings(self, item: Any, declared: type[S], label: str) -> S:
        return declared(**self.values(item, item, declared.PARAMS, label))

    def listed(
        self, formation: Any, declared: ItemList
    ) -> Iterator[tuple[Any, Any, dict[str, Any]]]:
        """Of each item of a plain list that is whole: its label, its settings and its pointers."""
        for at, item in enumerate(getattr(formation, f"{declared.noun}_list")):
            label, known = f"{declared.label} {at + 1}", len(self.reader.problems)
            own = self.settings(item, declared.settings, label)
            more = {
                n: self.reader.pointer(item, param, label) for n, param in declared.more.items()
            }
            if len(self.reader.problems) == known:
                yield label, own, more


def limits_in(obj: Any, reader: Reader, changes: Mapping[str, Any] | None = None) -> Limits:
    """A formation's limits in real metres and seconds, with some checked values in their place."""
    values = reader.values(obj.muster.limits_settings, Limits.PARAMS, "Limits")
    for name, value in (changes or {}).items():
        values[name] = reader.mesh(value) if name == "geofence" and value else value
    return Limits(**values)


def take(
    obj: Any,
    reader: Reader,
    followers: tuple[Any, ...] = (),
    as_peer: bool = False,
    without_cues: Set[int] = frozenset(),
) -> Taken:
    """A formation as it is now. `followers` are the formations that are waiting for its anchor.

    `as_peer`, it has only what its orders go by, which leads to no other formation's plan.
    """
    formation = obj.muster
    if formation.version > FORMAT_VERSION:
        raise MusterError(f"{obj.name} was saved by a newer version of Muster. Update Muster")
    scripts.catch_up(obj)
    resume, reader.anchor_of = reader.anchor_of, partial(_other, reader, (*followers, obj), as_peer)
    aboard = reader.aboard
    try:
        reader.aboard = aboard_of(reader, obj)
        return _taken(obj, reader, as_peer, without_cues)
    finally:
        reader.anchor_of, reader.aboard = resume, aboard


def _taken(obj: Any, reader: Reader, as_peer: bool, without_cues: Set[int]) -> Taken:
    formation, timing = obj.muster, timing_of(obj, reader.scene, reader)
    clock = Clock(timing.fps, formation.time_origin)
    moments = moments_of(reader, {formation.cue_list[index].uid for index in without_cues})
    items = _Items(reader, moments, timing)
    listed = {
        each.plural: [] if as_peer and each.noun != "clip" else list(items.listed(formation, each))
        for each in PLAIN_LISTS
    }
    clips = [(_actions(more), own) for _, own, more in listed.pop("clips") if more["action"]]
    casualties = []
    for lot, (label, own, more) in zip(
        formation.casualty_list, listed.pop("casualties"), strict=False
    ):
        # Their actions join the clips, on top of the others.
        casualties.append(CasualtySpec(own, len(clips) if more["action"] else None, label, lot.uid))
        if more["action"]:
            clips.append((_actions(more), ClipSettings(start=own.start, delay=own.duration)))
    others: dict[str, Any] = {
        name: tuple(own for _, own, _ in rows) for name, rows in listed.items()
    }
    material = next(filter(None, (slot.material for slot in obj.material_slots)), None)
    collector = ModelCollector(reader, formation.whole_collection, clock, clips, material)
    default_models = collector.add(formation, "Formation")
    roles = tuple(
        RoleSpec(
            role.name,
            items.settings(role, RoleSettings, role.name),
            collector.add(role, f"Role {role.name}"),
            role.uid,
        )
        for role in formation.role_list
    )
    for at, ((action, *_), _) in enumerate(clips):
        if not any(model.gait and model.gait.clip_frames[at] for model in collector.models):
            reason = f"no unit has an armature or shape keys that {action.name!r} moves"
            reader.problems.append(Problem.of("bad_setting", "Clip", reason))
    indices = sorted(set(range(len(formation.cue_list))) - without_cues)
    cues = [_cue(items, formation.cue_list[index], index) for index in indices]
    if not cues or None in cues:
        raise reader.problems[-1].error if cues else MusterError("The formation has no cue")
    members, rests = read_members(obj, reader)
    limits, settings = (
        limits_in(obj, reader),
        items.settings(formation, FormationSettings, "Formation"),
    )
    snapshot = Snapshot(
        cues=tuple(replace(cue, behaviors=()) if as_peer else cue for cue in cues if cue),
        fps=clock.fps,
        settings=settings.replace(ground=whole_ground(reader, formation))
        if settings.more_ground
        else settings,
        behaviors=tuple(
            each
            for each in _behaviors(items, formation, "Behavior")
            if each.kind.steers or not as_peer
        ),
        route=_route(items, formation, "Route"),
        orders=_orders(items, formation),
        casualties=tuple(casualties),
        roles=roles,
        models=collector.finish(
            default_models, rests, tuple(m.obj.name if m else "" for m in members)
        ),
        anchor=reader.matrix(obj),
        steering=items.settings(formation.steering_settings, SteeringSettings, "Steering"),
        obstacles=obstacles_of(reader, formation),
        markers=timing.markers,
        tempo=timing.tempo,
        flashes=tuple((name, frame) for name, frame in timing.flashes),
        deck=deck_of(reader),
        uid=obj.session_uid,
        approval=vault.approval_of(obj),
        frozen=vault.frozen_of(obj),
        names=names_of(formation),
        clips=tuple(settings for _, settings in clips),
        limits=limits.in_scene(Playback(0, 0, timing.real_fps, 1, timing.metres), clock.fps),
        **others,
    )
    reader.problems += moments.problems
    if settings.fit_units or snapshot.has_lines:
        snapshot = replace(snapshot, models=replace(snapshot.models, width=collector.width()))
    if formation.selection_list:
        snapshot = _with_selections(formation, snapshot)
    snapshot = snapshot if as_peer else as_one_burst(snapshot)
    return Taken(reader.amend(obj, reader, snapshot), collector.models, members)


def _actions(pointers: Mapping[str, Any]) -> list[Any]:
    return list(filter(None, pointers.values()))


def _route(items: _Items, owner: Any, label: str) -> RouteSpec | None:
    route = owner.route_settings
    return None if route.kind == "none" else _item(items, route, label)


def _orders(items: _Items, formation: Any) -> tuple[OrderSpec, ...]:
    """The orders up to the first that is broken, as each goes on from the one before."""
    stored = formation.order_list if formation.route_settings.kind == "orders" else ()
    orders = [
        _item(items, item, f"Order {at + 1} ({display_name(item)})")
        for at, item in enumerate(stored)
    ]
    return tuple(filter(None, itertools.takewhile(bool, orders)))


def _with_selections(formation: Any, snapshot: Snapshot) -> Snapshot:
    """The snapshot with the stored selections that it uses."""

    def of(behaviors: Iterable[BehaviorSpec]) -> set[str]:
        falloffs = (own for each in behaviors for own in each.falloffs)
        return {own.falloff_selection for own in falloffs if own.falloff == "selection"}

    def stored(names: set[str]) -> dict[str, Any]:
        items = (item for item in formation.selection_list if item.name in names)
        return {item.name: selection_of(item, [cue.uid for cue in snapshot.cues]) for item in items}

    used = of(snapshot.moving_behaviors) | {role.settings.selection for role in snapshot.roles}
    plain = (item for each in PLAIN_LISTS for item in getattr(formation, f"{each.noun}_list"))
    used |= {item.selection for item in plain if item.NOUN != "pyro"}
    used |= {cue.settings.selection for cue in snapshot.cues[1:]}
    used |= {part.settings.selection for cue in snapshot.cues for part in cue.parts}
    for_colors = (of(snapshot.all_behaviors) | {each.selection for each in snapshot.pyro}) - used
    return replace(snapshot, selections=stored(used), color_selections=stored(for_colors))


def _other(
    reader: Reader, followers: tuple[Any, ...], as_peer: bool, obj: Any, param: Param
) -> Signal[Any]:
    """Another formation, for one of the settings of the last of the `followers`."""
    if param.peer:
        return _peer(obj, reader, followers)
    is_idle = as_peer or (len(followers) > 1 and param.affects > Affects.PLACES)
    if is_idle or obj.muster.route_settings.kind == "none":
        return reader.matrix(obj)
    return _anchor(obj, reader, followers)


def _peer(obj: Any, reader: Reader, followers: tuple[Any, ...]) -> Peer:
    if obj not in reader.peers:
        peer = reader.peers[obj] = Peer(vault.load(obj))
        try:
            peer.snapshot = take(obj, reader, followers, as_peer=True).snapshot
            if obj.muster.route_settings.kind not in ("none", "orders"):
                peer.anchor = _anchor(obj, reader, followers)
            elif (
                seen := as_seen(reader, own := peer.snapshot.anchor, peer.snapshot.deck)
            ) is not own:
                if peer.snapshot.orders:
                    raise MusterError(f"{obj.name} has orders too, but the two are not on one deck")
                peer.anchor = seen
        except MusterError:
            del reader.peers[obj]
            raise
    return reader.peers[obj]


def _anchor(obj: Any, reader: Reader, followers: tuple[Any, ...]) -> Signal[Any]:
    """The world matrix of another formation's anchor."""
    if obj in followers:
        raise MusterError(
            f"{followers[-1].name} and {obj.name} depend on each other in a circle. "
            "Formations that go after each other both need a follow order"
        )
    has_orders = obj.muster.route_settings.kind == "orders"
    snapshot = take(obj, reader, followers, as_peer=has_orders).snapshot
    return as_seen(reader, anchor_of(snapshot, vault.load(obj)), snapshot.deck)


def _pieces(
    items: _Items, item: Any, label: str, unused: bool = False
) -> tuple[Kind, Any, Values] | None:
    kind, known = store.kind_of(item), len(items.reader.problems)
    if kind is None:
        reason = f"this version of Muster does not know its {item.REGISTRY.noun}. Update Muster"
        items.reader.problems.append(Problem.of("unknown_kind", label, reason))
        return None
    shared, own = (
        items.settings(item, PartSettings if item.NOUN == "part" else item.REGISTRY.shared, label),
        {} if unused else kind.params,
    )
    params = Values(own, **items.values(item, getattr(item, kind.name), own, label))
    is_whole = len(items.reader.problems) == known
    if is_whole and shared.values.get("per_beat"):
        params = items.per_beat(params)
    # A layout plays its saved slots, which are those of one moment.
    if kind.is_missing and not (item.REGISTRY.noun == "layout" and params.static):
        items.reader.problems.append(Problem.of("unknown_kind", label, missing_words(kind.name)))
        is_whole &= item.REGISTRY.noun == "layout"
    return (kind, shared, params) if is_whole else None


def _item(items: _Items, item: Any, label: str) -> ItemSpec[Any] | None:
    pieces = _pieces(items, item, label)
    return ItemSpec(*pieces, label, uid=getattr(item, "uid", 0)) if pieces else None


def _behaviors(items: _Items, owner: Any, prefix: str) -> tuple[BehaviorSpec, ...]:
    specs = []
    for item in owner.behavior_list:
        known, label = len(items.reader.problems), f"{prefix} {display_name(item)}"
        spec = _item(items, item, label)
        more = tuple(items.settings(e, FurtherFalloffSettings, label) for e in item.falloff_list)
        for each in (e for e in (item, *item.falloff_list) if e.falloff == "sound"):
            items.reader.reads_strips |= bool(each.falloff_strip)
            if not each.falloff_levels:
                reason = each.falloff_error or "pick a sound or a strip as the falloff"
                items.reader.problems.append(Problem.of("missing_reference", label, reason))
        if spec and len(items.reader.problems) == known:
            specs.append(replace(spec, further_falloffs=more) if more else spec)
        # One that is switched off for good may wait for its object.
        if (
            item.mute
            and store.kind_of(item)
            and item.path_from_id("mute") not in items.reader.channels(item.id_data).keyed
        ):
            del items.reader.problems[known:]
    return tuple(specs)


def _parts(items: _Items, cue: Any, prefix: str) -> Iterator[PartSpec]:
    for part in cue.part_list:
        if pieces := _pieces(items, part, label := f"{prefix}, {part.name}"):
            yield PartSpec(*pieces, label, part.name, uid=part.uid)


def _grown(items: _Items, cue: Any, params: Values) -> Values:
    """The settings of a cloud that pieces scatter into, which grows as their text is retyped."""
    formation = cue.id_data.muster
    first = formation.cue_list[0]
    if first.kind != "pieces" or not first.pieces.source or not params["radius"].static:
        return params
    cut = items.reader.cut(first.pieces.source, first.pieces.by, formation.time_origin)
    growth = Slots(cut.pieces.places).radius / params["whole"] or 1
    return Values(params.params, **{**params, "radius": params["radius"](0) * round(growth, 4)})


def _cue(items: _Items, cue: Any, index: int) -> CueSpec | None:
    label = f"Cue {index + 1} ({display_name(cue)})"
    pieces = _pieces(items, cue, label, unused=index > 0 and cue.reuse != "none")
    if pieces is None:
        return None
    if cue.kind == "cloud" and pieces[2].get("whole"):
        pieces = (*pieces[:2], _grown(items, cue, pieces[2]))
    pins, swaps = (
        tuple((p.first, p.second) for p in pairs) for pairs in (cue.pin_list, cue.swap_list)
    )
    behaviors = _behaviors(items, cue, f"{label}, behavior")
    route = _route(items, cue, f"{label}, route") if index else None
    parts = () if index and cue.reuse != "none" else tuple(_parts(items, cue, label))
    on_beat = bool(index) and cue.trigger == "moment" and items.moments.is_on_beat(cue)
    return CueSpec(
        *pieces,
        label,
        behaviors,
        pins,
        swaps,
        route,
        uid=cue.uid,
        starts_on_beat=on_beat,
        parts=parts,
    )
