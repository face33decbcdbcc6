"""Read a formation into a Snapshot. What is broken is left out, and listed as a problem."""

from typing import Any, NamedTuple

from ...core.assignment.matcher import Matcher
from ...core.base.digest import digest
from ...core.base.errors import MusterError
from ...core.base.signals import Signal, Values
from ...core.frame.targets import Plan
from ...core.model.snapshot import CueSpec, ItemSpec, RoleSpec, Snapshot
from ...core.motion.player import Player
from ...core.schema import settings
from ...core.schema.registry import Kind
from ..stored import store, vault
from ..stored.properties import FORMAT_VERSION
from ..stored.references import accepts
from ..stored.store import display_name
from .adoption import Member, read_members
from .models import Model, ModelCollector
from .reader import Problem, Reader

_ANY_MESH = settings.FORMATION["ground"]


class Scan(NamedTuple):
    snapshot: Snapshot
    models: list[Model]
    members: list[Member | None]


class Reading(NamedTuple):
    """A formation that is ready to play."""

    player: Player
    models: list[Model]
    members: list[Member | None]

    def digest(self) -> str:
        """Changes whenever a bake would."""
        return digest(
            self.player.snapshot, [(len(model.parts), model.fingerprint()) for model in self.models]
        )


def take(obj: Any, scene: Any, reader: Reader, followers: tuple[Any, ...] = ()) -> Scan:
    formation = obj.muster
    if formation.version > FORMAT_VERSION:
        raise MusterError(f"{obj.name} was saved by a newer version of Muster. Update Muster")
    reader.anchor_of = lambda other: _anchor(other, scene, reader, (*followers, obj))
    collector = ModelCollector(reader, formation.whole_collection)
    default_models = collector.add(formation, "Formation")
    roles = tuple(
        RoleSpec(
            role.name,
            reader.values(role, settings.ROLE, role.name),
            collector.add(role, f"Role {role.name}"),
        )
        for role in formation.role_list
    )
    cues = [_cue(reader, cue, index) for index, cue in enumerate(formation.cue_list)]
    if not cues or None in cues:
        raise MusterError(reader.problems[-1].message if cues else "The formation has no cue")
    members, rests = read_members(obj, reader)
    route = formation.route_settings
    waited_for = {cue.marker for cue in formation.cue_list if cue.trigger == "marker"}
    snapshot = Snapshot(
        cues=tuple(filter(None, cues)),
        clock=reader.clock,
        settings=reader.values(formation, settings.FORMATION, "Formation"),
        behaviors=_behaviors(reader, formation, "Behavior"),
        route=None if route.kind == "none" else _item(reader, route, "Route"),
        roles=roles,
        models=collector.finish(
            default_models, rests, tuple(m.obj.name if m else "" for m in members)
        ),
        anchor=reader.matrix(obj),
        steering=reader.values(formation.steering_settings, settings.STEERING, "Steering"),
        obstacles=_obstacles(reader, formation),
        markers={name: frame for name, frame in markers_of(scene) if name in waited_for},
    )
    return Scan(snapshot, collector.models, members)


def _anchor(obj: Any, scene: Any, reader: Reader, followers: tuple[Any, ...]) -> Signal:
    """Where another formation's route takes it."""
    if obj in followers:
        raise MusterError(f"{followers[-1].name} and {obj.name} depend on each other in a circle")
    resume = reader.anchor_of
    snapshot = take(obj, scene, reader, followers)[0]
    reader.anchor_of = resume
    course = Plan(snapshot, Matcher(vault.load(obj))).course
    return Signal(lambda frame: course.anchor(frame).matrix, lambda: snapshot.key)


def _obstacles(reader: Reader, formation: Any) -> tuple[Signal, ...]:
    members = formation.obstacles.all_objects if formation.obstacles else ()
    harmless = (
        formation.ground,
        formation.unit_object,
        *(member.target for member in formation.member_list),
    )
    shapes = (
        reader.mesh(obj) for obj in members if accepts(_ANY_MESH, None, obj) and obj not in harmless
    )
    return tuple(shape for shape in shapes if len(shape(reader.clock.start).triangles))


def markers_of(scene: Any) -> list[tuple[str, int]]:
    """Latest first, so that of two markers with one name the earlier wins in a dictionary."""
    return sorted(((m.name, m.frame) for m in scene.timeline_markers), reverse=True)


def _parts(
    reader: Reader, item: Any, label: str, unused: bool = False
) -> tuple[Kind, Values, Values] | None:
    kind, known = store.kind_of(item), len(reader.problems)
    if kind is None:
        message = (
            f"{label}: this version of Muster does not know its {item.REGISTRY.noun}. Update Muster"
        )
        reader.problems.append(Problem("unknown_kind", message))
        return None
    shared = reader.values(item, item.PARAMS, label)
    params = reader.values(getattr(item, kind.name), {} if unused else kind.params, label)
    return (kind, shared, params) if len(reader.problems) == known else None


def _item(reader: Reader, item: Any, label: str) -> ItemSpec | None:
    parts = _parts(reader, item, label)
    return ItemSpec(*parts, label) if parts else None


def _behaviors(reader: Reader, owner: Any, prefix: str) -> tuple[ItemSpec, ...]:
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
    return CueSpec(*parts, label, _behaviors(reader, cue, f"{label}, behavior"), pins, swaps)
