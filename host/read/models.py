"""The objects and collections that units are copies of."""

import json
import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import bpy
import numpy as np

from ...core.base.arrays import Array
from ...core.base.digest import digest, rounded, without_defaults
from ...core.base.signals import Clock
from ...core.geometry import quaternions
from ...core.geometry.transform import Transform, decompose
from ...core.model.lists import with_others
from ...core.model.snapshot import Gait, Models
from ...core.motion.pose_table import FIRST_CLIP, IDLE, SIDES, WALK
from ...core.schema.settings import ClipSettings
from ..blender import shapes
from ..blender.cutting import Cut
from ..blender.marker import GLOW_NAME, GLOW_WIDTH, glow, marker
from ..blender.parts import constraints_of, pointers
from ..stored.options import SIDE_NAMES
from ..stored.references import bakes_within, is_formation
from .casting import Act, act_of, player_in
from .problems import Problem
from .reader import Reader

# Each is a quarter turn on from the one before.
_LEVEL_AXES = ("-y", "x", "y", "-x")
_ASIDE = 0.25
_WHOLE = (1.0, 1.0, 1.0)


def _action_print(action: Any) -> list[Any] | None:
    return action and [action.name, *action.frame_range]


def _part_print(part: Any, is_root: bool) -> dict[str, Any]:
    animation = part.animation_data
    instanced = part.instance_collection if part.instance_type == "COLLECTION" else None
    return without_defaults(
        data=(part.data and part.data.name, None),
        instances=(instanced and instanced.name, None),
        # Each copy has its own of these, which another object's may differ from.
        name=(part.name if part.modifiers or part.constraints else None, None),
        modifiers=([modifier.type for modifier in part.modifiers], []),
        materials=([slot.material and slot.material.name for slot in part.material_slots], []),
        action=(_action_print(animation.action) if animation else None, None),
        place=(None if is_root or animation else rounded(part.matrix_basis), None),
    )


class Model(NamedTuple):
    """What a unit is a copy of."""

    # An object, or a collection that is used whole.
    source: Any
    # The object and its children, or the collection's objects.
    parts: tuple[Any, ...]
    # For a rigged character: its actions, and how it walks.
    walk: Any = None
    idle: Any = None
    gait: Gait | None = None
    # In the order of `pose_table`: how it plays each action, or None.
    acts: tuple[Act | None, ...] = ()
    # Whether the source's children or instances stand in for many models, as frozen poses do.
    is_many: bool = False
    # The quarter turns about Z with which it faces as the formation's Forward says.
    quarters: int = 0
    # The height of its feet over its origin, at a scale of 1.
    feet: float = 0.0
    # Its radius, length and height, as shares of those of its formation or role.
    shares: tuple[float, ...] = _WHOLE
    # The material of the formation's object, which takes the place of its own.
    material: Any = None
    # If it stands for the pieces of its source.
    cut: Cut | None = None
    # If its source has an instance for each of those: their number, and the attributes they need.
    pieces: int = 0
    attributes: tuple[str, ...] = ()

    def fingerprint(self) -> dict[str, Any]:
        """What copies of the model are made from. Edits to the data that they share do not count.

        Bakes store its digest, so it goes by name and leaves out what is at its default.
        """
        return without_defaults(
            parts=([_part_print(part, part == self.source) for part in self.parts], []),
            collection=(self.source.name if self.is_collection else None, None),
            walk=(_action_print(self.walk), None),
            idle=(_action_print(self.idle), None),
            # These have shape keys of their own.
            shaped=(sorted(self.shaped), []),
            material=(self.material and self.material.name, None),
            pieces=(self.cut and self.cut.key, None),
        )

    def motion(self) -> str:
        """A digest of the keys that it plays, which frozen poses do not share with the actions."""
        # Bakes store it, so those that few have are left out where they are not used.
        acts = (act for at, act in enumerate(self.acts) if act or at not in SIDES)
        return digest(
            [act and act.keys() for act in acts],
            *([at] for at in SIDES if self.acts and self.acts[at]),
        )

    @property
    def shaped(self) -> set[int]:
        """The indices of the parts whose shape keys play."""
        playing = (share.part for act in self.acts if act for share in act.shares)
        return {at for at in playing if self.parts[at].type != "ARMATURE"}

    @property
    def is_collection(self) -> bool:
        return isinstance(self.source, bpy.types.Collection)

    @property
    def is_instanced(self) -> bool:
        """Whether a baked unit is an instance of it. One with a rig or a material is a copy."""
        return self.is_collection and not (self.gait or self.material)


def _hidings(obj: Any) -> set[int]:
    return {
        at for at, off in enumerate((obj.hide_render, obj.hide_viewport, obj.hide_get())) if off
    }


def _without_hidden(parts: tuple[Any, ...], source: Any) -> tuple[Any, ...]:
    """A model as a whole may be hidden. A part counts as hidden if it is more so than the body."""
    meshes = [part for part in parts if part.type == "MESH"]
    if len(meshes) < 2:
        return parts
    body = source if source in meshes else max(meshes, key=_bulk)
    holders = (each for part in parts for each in (*part.modifiers, *constraints_of(part)))
    if not (hidden := {part for part in meshes if _hidings(part) - _hidings(body)}):
        return parts
    needed = {part.parent for part in parts} | {to for each in holders for _, to in pointers(each)}
    return tuple(part for part in parts if part in needed or part not in hidden)


def _bulk(mesh: Any) -> tuple[bool, int]:
    return any(each.type == "ARMATURE" for each in mesh.modifiers), len(mesh.data.vertices)


def size_of(matrix: Array) -> float:
    """The scale of a model's (4, 4) matrix, as one number."""
    return float(abs(np.linalg.det(matrix[:3, :3])) ** (1 / 3))


def gait_name(holder: Any, model: Model) -> str:
    """That under which a model's walk is known among the measured ones."""
    at = [getattr(holder, name) for name in with_others("walk_action")].index(model.walk)
    return str(model.source.name) + f"/{at}" * bool(at)


def _measures(holder: Any, model: Model, size: float) -> dict[str, Any]:
    """What was measured of a model's walk, or else of the first one's, for the size it now has."""
    try:
        known = json.loads(holder.variant_gaits)
        own = known.get(gait_name(holder, model)) or next(iter(known.values()))
        growth = 1 if "stride" in holder.own_gait.split() else round(size / own["size"], 5)
        shares = {name: float(own[name]) * growth for name in own if "stride" in name}
        return {"forward": str(own["forward"])} | {n: v for n, v in shares.items() if 0 < v < 1e6}
    except (ValueError, KeyError, TypeError, AttributeError, StopIteration, ZeroDivisionError):
        # A preset can hold any text.
        return {}


def _with_sizes(holder: Any, model: Model) -> Model:
    try:
        own = json.loads(holder.model_sizes)["models"][model.source.name]
        radius, length, height = map(float, own["shares"])
        return model._replace(
            feet=float(own["feet"] / own["size"]), shares=(radius, length, height)
        )
    except (ValueError, KeyError, TypeError, ZeroDivisionError):
        return model


def _natural_name(model: Model) -> list[Any]:
    """So that 2 comes before 10."""
    runs = re.split(r"(\d+)", model.source.name.casefold())
    return [int(each) if at % 2 else each for at, each in enumerate(runs)]


def _model(source: Any) -> Model:
    if isinstance(source, bpy.types.Collection):
        return Model(source, tuple(source.all_objects))
    children = [
        c for c in source.children_recursive if c.users_collection or not source.users_collection
    ]
    return Model(source, (source, *(child for child in children if not is_formation(child))))


def _stands_aside(collection: Any) -> bool:
    """Whether it is one family of objects, which was moved out of the way as any member may be."""
    roots = [obj for obj in collection.all_objects if not obj.parent]
    is_one = len(roots) == 1 and not collection.children
    return is_one and (roots[0].location - collection.instance_offset).xy.length > _ASIDE


class ModelCollector:
    """Collects the models of a formation and its roles."""

    def __init__(
        self,
        reader: Reader,
        whole_collection: bool,
        clock: Clock,
        clips: Sequence[tuple[list[Any], ClipSettings]],
        material: Any,
    ) -> None:
        """`clips` has the actions and the settings of each of the formation's clips."""
        self.models: list[Model] = []
        self._clips, self._material = clips, material
        self._reader, self._whole, self._clock = reader, whole_collection, clock

    def add(self, holder: Any, label: str) -> tuple[int, ...]:
        """The indices of the models that a formation or role names."""
        if holder.unit_type == "glow":
            return (self._index(Model(glow(), (glow(),))),)
        source = self._reader.pointer(holder, holder.PARAMS[f"unit_{holder.unit_type}"], label)
        if source is None:
            return self._pieces(holder) if holder.NOUN == "formation" else ()
        idle, walk, *others = (
            self._reader.pointer(holder, holder.PARAMS[f"{name}_action"], label)
            for name in ("idle", "walk", "run", *SIDE_NAMES)
        )
        acts = bool(walk or self._clips)
        models = [model for model in map(_model, self._variants(source, acts)) if model.parts]
        if (order := holder.id_data.muster.member_order) in ("name", "x"):
            models.sort(key=self._left_end if order == "x" else _natural_name)
        if not models or any(holder.id_data in model.parts for model in models):
            trouble = "holds the formation itself" if models else "is empty"
            reason = f"the unit collection {source.name!r} {trouble}"
            self._reader.problems.append(Problem.of("missing_reference", label, reason))
            return ()
        company = [part for model in models for part in model.parts]
        if acts or not any(model.is_collection for model in models):
            self._reader.listened |= {part.session_uid: part for part in company}
        by_time, formation = bool(walk) and holder.cycle_by == "time", holder.id_data.muster
        if by_time:
            others = [
                self._reader.pointer(holder, holder.PARAMS["glide_action"], label),
                *[None] * 3,
            ]
        perches = any(cue.space == "world" for cue in formation.cue_list)
        choices = [
            self._with_others(holder, "idle_action", idle if perches or not by_time else None),
            self._with_others(holder, "walk_action", walk),
            *([each if walk else None] for each in others),
            *(actions for actions, _ in self._clips),
        ]
        # Each model is cast once for each mix of actions. A longer list elsewhere changes nobody's.
        count = math.lcm(*map(len, choices))
        mixes = [[own[at * len(own) // count] for own in choices] for at in range(count)]
        casts = [(model, mix) for model in models for mix in mixes]
        casts = casts if order == "random" else [(model, mix) for mix in mixes for model in models]
        models = [self._cast(model, holder, mix * acts, company) for model, mix in casts]
        for at, actions in enumerate(choices[:FIRST_CLIP] * bool(walk)):
            for action in filter(None, actions):
                players = (
                    e for e, (_, mix) in zip(models, casts, strict=True) if mix[at] == action
                )
                if not any(model.acts and model.acts[at] for model in players):
                    reason = f"has no armature or shape keys that {action.name!r} moves"
                    problem = Problem.of("bad_setting", label, f"{source.name!r} {reason}")
                    self._reader.problems.append(problem)
        return tuple(self._index(_with_sizes(holder, each)) for each in models)

    def _with_others(self, holder: Any, name: str, first: Any) -> list[Any]:
        others = (getattr(holder, each) for each in with_others(name)[1:] if first)
        return [first, *filter(None, others)]

    def _pieces(self, formation: Any) -> tuple[int, ...]:
        """Those of the first cue that has some, also once its slots were edited."""
        for cue in formation.cue_list:
            is_edited = cue.kind == "custom" and cue.edited_from and cue.is_property_set("pieces")
            if (cue.kind == "pieces" or is_edited) and (source := cue.pieces.source):
                cut = self._reader.cut(source, cue.pieces.by, self._clock.origin)
                return (self._index(Model(source, (source,), cut=cut)),)
        return ()

    def _left_end(self, model: Model) -> float:
        return min(float(self._reader.matrix(e)(self._clock.origin)[0, 3]) for e in model.parts)

    def width(self) -> float:
        """The longest side of any model, as it stands in the scene."""
        return round(max(map(self._width_of, self.models)), 5)

    def _width_of(self, model: Model) -> float:
        if model.cut:
            return model.cut.width
        if model.source == bpy.data.objects.get((GLOW_NAME, None)):
            return GLOW_WIDTH
        boxes = [
            Transform(self._reader.matrix(part)(self._clock.origin)).apply(shapes.outline_of(part))
            for part in model.parts
            if part.type in ("MESH", "CURVE", "FONT", "SURFACE", "META")
        ]
        return float(np.ptp(np.concatenate(boxes), axis=0).max() if boxes else 0) or 1.0

    def _variants(self, source: Any, acts: bool) -> list[Any]:
        """The objects and collections that units choose among."""
        if not isinstance(source, bpy.types.Collection):
            is_skin = acts and source.parent and source.parent.type == "ARMATURE"
            return [source.parent if is_skin else source]
        # A collection with one rig in it is one character, whatever is parented to what.
        is_character = acts and sum(obj.type == "ARMATURE" for obj in source.all_objects) == 1
        if self._whole or (is_character and not _stands_aside(source)):
            return [source]
        members, baked = set(source.objects), bakes_within(source)
        roots = [obj for obj in source.objects if obj.parent not in members]
        variants = [*(obj for obj in roots if not is_formation(obj)), *source.children]
        return [each for each in variants if each not in baked]

    def _cast(self, model: Model, holder: Any, actions: list[Any], company: list[Any]) -> Model:
        plays = actions and any(map(player_in, model.parts))
        if plays or not model.is_collection:
            if len(model.parts) > 1:
                self._reader.eyed |= {part.session_uid: part for part in model.parts}
            model = model._replace(parts=_without_hidden(model.parts, model.source))
        acts = tuple(each and act_of(each, model.parts, company) for each in actions if plays)
        acts = tuple(
            a if a and (a.shares or at >= FIRST_CLIP) else None for at, a in enumerate(acts)
        )
        if not any(acts[WALK:]):
            return model
        self._reader.watch(*(share.action for act in acts if act for share in act.everything))
        model = model._replace(walk=actions[WALK], idle=actions[IDLE])
        own = _measures(holder, model, size_of(self._matrix(model))) if acts[WALK] else {}
        formation, quarters = holder.id_data.muster, 0
        faces = (formation.forward, own.get("forward"))
        is_given = "forward" in formation.own_gait.split() or (
            holder != formation and holder.forward != "inherit"
        )
        if not is_given and set(faces) <= set(_LEVEL_AXES):
            quarters = _LEVEL_AXES.index(faces[0]) - _LEVEL_AXES.index(faces[1])
        gait = self._gait(holder, acts, own)
        return model._replace(gait=gait, acts=acts, quarters=quarters)

    def _clip_frames(self, formation: Any, clips: Sequence[Act | None]) -> Iterator[float]:
        """One that loops is made to fit the formation's loop a whole number of times."""
        for act, (_, clip) in zip(clips, self._clips, strict=True):
            length = act.length if act else 0
            if act and clip.loop and formation.loop:
                length = formation.loop / max(round(formation.loop / length), 1)
            yield length

    def _gait(self, holder: Any, acts: Sequence[Act | None], own: dict[str, Any]) -> Gait:
        (idle, walk, run, *sides), clips, fps = (
            acts[:FIRST_CLIP],
            acts[FIRST_CLIP:],
            self._clock.fps,
        )
        names = [f"{name}_stride" for name in SIDE_NAMES]
        by_time, poses = holder.cycle_by == "time", holder.frozen_poses
        idles = max(poses // 2, 1)
        stride, run_stride = (getattr(holder, n) * own.get(n, 1) for n in ("stride", "run_stride"))
        if holder.auto_poses:
            poses = int(np.clip(round(walk.length), 12, 32)) if walk else 0
            idles = int(np.clip(idle.length // 3, 8, 24)) if idle else 0
        gait = Gait(
            stride if walk and not by_time else 0,
            holder.cycle_rate if walk and by_time else 0,
            holder.in_step,
            poses if walk else 0,
            idles if idle else 0,
            idle.length / fps if idle else 1,
            clip_frames=tuple(self._clip_frames(holder.id_data.muster, clips)),
            partial_clips=tuple(
                at for at, each in enumerate(clips) if each and walk and not each.covers(walk)
            ),
            side_strides=tuple(
                getattr(holder, name) * own.get(name, 1) if act else 0.0
                for name, act in zip(names, sides, strict=True)
                if walk and any(sides)
            ),
        )
        if walk and by_time:
            return replace(gait, run_stride=float(bool(run)), climb_effort=holder.climb_effort)
        if not (walk and run):
            return gait
        return replace(
            gait,
            run_stride=run_stride,
            run_offset=holder.run_offset,
            walk_speed=stride * fps / walk.length,
            run_speed=run_stride * fps / run.length,
        )

    def _matrix(self, model: Model) -> Array:
        if model.is_collection or model.cut:
            return np.eye(4)
        return self._reader.matrix(model.source)(self._clock.origin)

    def _index(self, model: Model) -> int:
        if (model := model._replace(material=self._material)) not in self.models:
            self.models.append(model)
        return self.models.index(model)

    def finish(self, default: tuple[int, ...], own: Array, own_names: tuple[str, ...]) -> Models:
        """The collected models as plain data. `own` has adopted objects' (n, 4, 4) matrices."""
        default = default or (self._index(Model(marker(), (marker(),))),)
        self._reader.watch(*(model.source for model in self.models))
        matrices = list(map(self._matrix, self.models))
        _, rotations, scales = decompose(np.array(matrices))
        if any(quarters := [model.quarters for model in self.models]):
            turns = quaternions.about(2, np.multiply(quarters, np.pi / 2))
            rotations = quaternions.multiply(turns, rotations)
        gaits, shares = zip(*((model.gait, model.shares) for model in self.models), strict=True)
        feet = [round(m.feet * size_of(at), 5) for m, at in zip(self.models, matrices, strict=True)]
        return Models(
            rotations,
            scales,
            default,
            gaits if any(gaits) else (),
            *decompose(own)[1:],
            own_names,
            bool(own_names),
            tuple(feet) if any(feet) else (),
            shares if set(shares) != {_WHOLE} else (),
            pieces=len(cut.pieces.places) if (cut := self.models[0].cut) else 0,
        )
